"""Finds the kind of fog. It tries every plain one, and then changes the best, one thing at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from ..fog import FIELDS, SPACES, Fog, Mode
from .guesses import GUESSES
from .knobs import HIGHEST_POWER
from .pixels import FAINT, Pixels
from .solving import GUESSING_NOISE, Trial, misfit, refined, tried

CURVES: tuple[Mode, ...] = ("exp", "exp2", "linear", "smoothstep")
PBR_POWER = (2.2, 2.2, 2.2)  # to which Babylon.js raises f in a PBR material

_DISTANCES = ("planar", "radial", "cylindrical")
_MOST_ROUNDS = 6
_NEAR = 2.0  # a first attempt whose cost is this far behind the best gets a second
_CONTENDER = 0.2  # on few pixels, a cost this far behind may be chance
_MOST_CONTENDERS = 5

_LEAST_TINT = 0.2  # channels whose powers differ by less were only bending the wrong curve
_FLAT = 0.05  # of f

Change = Callable[[Fog, Pixels], Iterable[Fog]]


class _Contest:
    """The best trial of each kind of fog, on the same pixels."""

    def __init__(self, fog: Fog, pixels: Pixels) -> None:
        self.pixels, self.best = pixels, refined(fog, pixels)
        self.trials = {kind(fog): self.best}

    def enter(self, fogs: Iterable[Fog]) -> None:
        for fog in fogs:
            trial = refined(fog, self.pixels, max(2 * self.best.noise, 3), steps=8)
            if trial.cost() < self.best.cost() + _NEAR:
                trial = refined(trial.fog, self.pixels)
            self.trials[kind(fog)] = min(trial, self.trials.get(kind(fog), trial), key=Trial.cost)
            self.best = min(trial, self.best, key=Trial.cost)


def candidates(pixels: Pixels) -> list[Trial]:
    """The best fog and those that are one change away from it, best first."""
    contest = _Contest(refined(first_guess(pixels), pixels, GUESSING_NOISE).fog, pixels)
    plain = contest.best.fog
    for space in SPACES:
        contest.enter(_curves(replace(plain, space=space), pixels))
    adding = (partial(_with_feature, name) for name in GUESSES)
    changes_in_turn: list[Change] = [other_settings, _curves, *adding, other_settings, fewer_features]
    for _ in range(_MOST_ROUNDS):
        before = contest.best.fog
        contest = _Contest(before, pixels.without_overlays(before))
        for changes in changes_in_turn:
            contest.enter(changes(contest.best.fog, contest.pixels))
        if not _is_within(contest.best.fog, before):
            continue
        if not (tall := _hidden_height(contest.best.fog, pixels)):
            break
        contest = _Contest(tall, pixels)
    trials = sorted(contest.trials.values(), key=Trial.cost)
    sunless = [trial for trial in trials if not trial.fog.sun]
    return sunless if sunless and contest.pixels.is_matched_by(sunless[0].fog, FAINT) else trials


def rivals(trials: list[Trial], pixels: Pixels) -> list[Fog]:
    """Fogs that fit as well as the first, and are more than it with something added."""
    pixels = pixels.without_overlays(trials[0].fog)
    best, *others = (tried(trial.fog, pixels) for trial in trials)
    found = {kind(best.fog)[:3]: best.fog}
    for trial in others:
        if trial.ties_with(best):
            found.setdefault(kind(trial.fog)[:3], trial.fog)
    return list(found.values())[1:]


def settled(trials: list[Trial], pixels: Pixels) -> list[Trial]:
    """Those that might be the best, fitted again to more pixels, best first."""
    pixels = pixels.without_overlays(trials[0].fog)
    contenders = [trial for trial in trials if trial.cost() < trials[0].cost() + _CONTENDER]
    again = (refined(trial.fog, pixels) for trial in contenders[:_MOST_CONTENDERS])
    return sorted(again, key=Trial.cost)


def kind(fog: Fog) -> tuple[Any, ...]:
    """All of a fog but its numbers."""
    return fog.mode, fog.distance, fog.space, fog.extinction == PBR_POWER, *features(fog)


def _is_within(fog: Fog, other: Fog) -> bool:
    """Whether it is of the other's kind, or has only lost features."""
    return kind(fog)[:4] == kind(other)[:4] and set(features(fog)) <= set(features(other))


def first_guess(pixels: Pixels) -> Fog:
    """Plain exp fog, with the colour of the pixels that have changed most."""
    change = np.abs(pixels.foggy - pixels.clear).max(axis=1)
    foggiest = (-pixels.eye[:, 2] >= np.quantile(pixels.depth, 0.7)) | (change >= np.quantile(change, 0.9))
    color = tuple(np.median(pixels.foggy[foggiest], axis=0).clip(0, 1))
    return _with_curve(Fog(color=color), "exp", pixels)


def other_settings(fog: Fog, pixels: Pixels) -> Iterator[Fog]:
    changes: list[dict[str, Any]] = [{"space": space} for space in SPACES if space != fog.space]
    if pixels.camera:
        changes += [{"distance": distance} for distance in _DISTANCES if distance != fog.distance]
    return (replace(fog, **change) for change in changes)


def features(fog: Fog) -> list[str]:
    return [name for name in GUESSES if getattr(fog, name) != FIELDS[name].default]


def _lengths(pixels: Pixels) -> np.ndarray:
    seen = np.quantile(pixels.depth, (0.02, 0.2, 0.4, 0.6, 0.8, 0.97))
    return np.unique([*seen, *seen[-1] * np.array([1.5, 4, 15])])


def _ramps(pixels: Pixels) -> Iterable[tuple[float, float]]:
    lengths = _lengths(pixels)
    return combinations([lengths[0] / 4, *lengths[1:]], 2)


def _nearest(guesses: Iterable[Fog], pixels: Pixels) -> Fog:
    return min(guesses, key=lambda guess: misfit(guess, pixels))


def _with_curve(fog: Fog, mode: Mode, pixels: Pixels) -> Fog:
    """The best of a coarse grid of this mode's numbers."""
    plain = replace(fog, mode=mode, offset=0.0)
    if plain.ignores("end"):
        return _nearest((replace(plain, density=1 / length) for length in _lengths(pixels)), pixels)
    return _nearest((replace(plain, start=start, end=end) for start, end in _ramps(pixels)), pixels)


def _curves(fog: Fog, pixels: Pixels) -> Iterator[Fog]:
    """The same features under each curve."""
    f = pixels.factor(fog)
    # What the channels' powers have in common belongs to the curve.
    powers = (np.array(fog.extinction) / max(fog.extinction[1], 0.1)).clip(max=HIGHEST_POWER)
    fog = replace(fog, extinction=powers if np.ptp(powers) > _LEAST_TINT else (1, 1, 1))
    if np.ptp(f) < _FLAT and f.min() > _FLAT:  # it has found the cap alone, as an endless ramp
        fog = replace(fog, max_opacity=max(1 - f.min(), _FLAT))
    for mode in CURVES:
        yield _with_curve(fog, mode, pixels)
    if fog.space == "linear":  # under exp and exp2, a power is only another density
        yield _with_curve(replace(fog, extinction=PBR_POWER), "linear", pixels)
    if not fog.offset:  # exp fog with one looks more like a ramp than like exp fog without
        late = (
            replace(fog, mode="exp", offset=start, density=2 / (end - start)) for start, end in _ramps(pixels)
        )
        yield _nearest(late, pixels)


def _with_feature(name: str, fog: Fog, pixels: Pixels) -> list[Fog]:
    if name in features(fog) or pixels.is_matched_by(fog):
        return []
    return [replace(fog, **{name: guess}) for guess in GUESSES[name](fog, pixels)]


def _hidden_height(fog: Fog, pixels: Pixels) -> Fog | None:
    """Level ground fits without height, so all that stands on it may have been taken for overlays."""
    if len(pixels.without_overlays(fog).eye) == len(pixels.eye):
        return None
    for guess in _with_feature("height", fog, pixels):
        drawn_in = refined(guess, pixels, GUESSING_NOISE)
        trial = refined(drawn_in.fog, pixels)
        if trial.cost() < tried(fog, pixels).cost():
            return trial.fog
    return None


def fewer_features(fog: Fog, pixels: Pixels) -> Iterator[Fog]:
    return (replace(fog, **{name: FIELDS[name].default}) for name in features(fog))

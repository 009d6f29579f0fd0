"""The numbers of a fog that the solver may turn. A feature that is off has none."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..fog import FIELDS, MAX_SUN_BRIGHTNESS, Fog, Height, Sun

_RANGE = 12.0  # a number that is turned by its logarithm may change by exp(12) either way
HIGHEST_POWER = 16.0  # of a channel's extinction
_MOST_FREE_POINTS = 14  # a longer table stays as it was measured
_MOST_MOVING_POINTS = 10  # in a longer one, only f is turned
_DIGITS = 5  # an 8-bit picture tells about three
_FARTHEST_BASE = 10.0  # scale heights from y = 0


class Knob(NamedTuple):
    """Some numbers, each of a size near 1."""

    values: Sequence[float]
    low: float
    high: float
    fields: Callable[[np.ndarray], dict[str, Any]]


def knobs(fog: Fog, reach: float) -> Iterator[Knob]:
    """The colour comes first. `reach` is a typical distance in the picture."""
    if fog.mode == "off":
        return
    yield Knob(fog.color, 0, 1, lambda x: {"color": tuple(x.tolist())})
    if not fog.ignores("density"):
        yield _scaling(lambda by: {"density": fog.density * by})
    if not fog.ignores("end"):
        ends = fog.start / reach, fog.end / reach
        yield Knob(ends, -1e6, 1e6, lambda x: {"start": x[0] * reach, "end": x[1] * reach})
    if fog.table and len(fog.table) <= _MOST_FREE_POINTS:
        yield from _table_knobs(fog.table, reach)
    if fog.offset:
        yield Knob([fog.offset / reach], 0, 1e6, lambda x: {"offset": x[0] * reach})
    if fog.max_opacity < 1:
        yield Knob([fog.max_opacity], 0, 1, lambda x: {"max_opacity": x[0]})
    if height := fog.height:  # its base and the fog's density say the same thing
        yield _scaling(lambda by: {"height": replace(height, falloff=height.falloff * by)})
    if fog.sun:
        yield from _sun_knobs(fog.sun)
    if len(set(fog.extinction)) > 1:
        red, green, blue = fog.extinction
        if fog.ignores("density"):
            yield Knob(fog.extinction, 0, HIGHEST_POWER, lambda x: {"extinction": tuple(x.tolist())})
        else:  # the density is green's
            yield Knob((red, blue), 0, HIGHEST_POWER, lambda x: {"extinction": (x[0], green, x[1])})


def turned(fog: Fog, knobs: Sequence[Knob], numbers: np.ndarray) -> Fog:
    changes: dict[str, Any] = {}
    for knob in knobs:
        changes |= knob.fields(numbers[: len(knob.values)])
        numbers = numbers[len(knob.values) :]
    if fog.sun:
        changes["sun"] = Sun(*(changes.pop(f"sun_{name}") for name in ("direction", "color", "exponent")))
    if "table_factors" in changes:
        distances = changes.pop("table_distances", [distance for distance, _ in fog.table or ()])
        changes["table"] = list(zip(sorted(distances), changes.pop("table_factors"), strict=True))
    return replace(fog, **changes)


def published(fog: Fog) -> Fog:
    """With short numbers, and with its density stated at y = 0 if that is not far from its base."""
    if fog.height and abs(fog.height.falloff * fog.height.base) < _FARTHEST_BASE:
        thicker = math.exp(fog.height.falloff * fog.height.base)
        curve: dict[str, Any] = {
            "density": fog.density * thicker,
            "start": fog.start / thicker,
            "end": fog.end / thicker,
        }
        fog = replace(fog, height=Height(fog.height.falloff), **curve)
    if fog.sun:
        unit = np.divide(fog.sun.direction, math.hypot(*fog.sun.direction))
        fog = replace(
            fog, sun=Sun(tuple(unit.round(4)), tuple(np.round(fog.sun.color, 4)), _short(fog.sun.exponent))
        )
    if fog.height:
        fog = replace(fog, height=Height(_short(fog.height.falloff), fog.height.base))
    if fog.table:
        fog = replace(fog, table=tuple((_short(distance), round(f, 4)) for distance, f in fog.table))
    unused = {name: FIELDS[name].default for name in FIELDS if fog.ignores(name)}
    numbers: dict[str, Any] = {
        name: _short(value) for name, value in vars(fog).items() if type(value) is float
    }
    numbers |= {name: np.round(getattr(fog, name), 4) for name in ("color", "extinction")}
    return replace(fog, **numbers | unused)


def _short(number: float) -> float:
    return float(f"{number:.{_DIGITS}g}")


def _scaling(fields: Callable[[float], dict[str, Any]]) -> Knob:
    # It starts from 1, not from 0, since the solver's first step is as long as its numbers are.
    return Knob([1.0], 1 - _RANGE, 1 + _RANGE, lambda x: fields(math.exp(x[0] - 1)))


def _sun_knobs(sun: Sun) -> Iterator[Knob]:
    toward = np.divide(sun.direction, math.hypot(*sun.direction))
    across = np.linalg.svd(toward[None])[2][1:]  # two directions at right angles to it
    yield Knob((0, 0), -10, 10, lambda x: {"sun_direction": tuple((toward + x @ across).tolist())})
    yield Knob(sun.color, 0, MAX_SUN_BRIGHTNESS, lambda x: {"sun_color": tuple(x.tolist())})
    # Below 1, a glow is as wide as the picture, and stands in for the fog's own colour.
    yield Knob([math.log(sun.exponent)], 0, math.log(1e4), lambda x: {"sun_exponent": math.exp(x[0])})


def _table_knobs(table: Sequence[tuple[float, float]], reach: float) -> Iterator[Knob]:
    distances, factors = np.transpose(table)
    yield Knob(factors, 0, 1, lambda x: {"table_factors": x.tolist()})
    if len(table) <= _MOST_MOVING_POINTS:
        yield Knob(distances / reach, 0, np.inf, lambda x: {"table_distances": (x * reach).tolist()})

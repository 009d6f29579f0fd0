"""The sky shows the fog's colour best, if the fog reaches it. Many engines leave their skybox alone."""

from dataclasses import replace

import numpy as np

from ..fog import Fog
from .pixels import Pixels
from .search import candidates, settled
from .solving import Trial, refined, tried

_HARM = 0.05  # to the surfaces' score, that agreeing with the sky may do


def with_sky(trials: list[Trial], few: Pixels, more: Pixels, sky: Pixels) -> tuple[list[Trial], bool]:
    """The best trial fitted to the sky as well, if one fog suits both; and whether the sky was left out."""
    best, *others = trials
    if not len(sky.eye) or best.fog.mode == "off":
        return trials, False
    surfaces = more.without_overlays(best.fog)
    background = replace(sky, is_background=np.ones(len(sky.eye), bool))
    readings = sorted((sky, background), key=lambda reading: reading.median_error(best.fog))

    def suits_both(trial: Trial, reading: Pixels) -> bool:
        harm = tried(trial.fog, surfaces).score - tried(best.fog, surfaces).score
        return harm < _HARM and reading.median_error(trial.fog) < 2 * best.noise

    for reading in readings:
        drawn_in = refined(best.fog, surfaces + reading, max(best.noise, reading.median_error(best.fog)))
        trial = refined(drawn_in.fog, surfaces + reading)
        if suits_both(trial, reading):
            return [trial, *others], False
    if suits_both(best, readings[0]):
        return trials, False
    if sky.median_error(Fog("off")) > 2 * best.noise:  # something fogs it: the surfaces may have misled
        again = settled(candidates(few + background), more + background)
        if suits_both(again[0], background):
            return again, False
    return trials, True

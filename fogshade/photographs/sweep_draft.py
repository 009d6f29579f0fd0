"""The draft of a LiDAR's depth: its returns, and a guess for where it has none."""

import numpy as np

from .beyond import Background
from .draft import GUESSED, Draft, Guess
from .guided import Samples, local_mean, ramp, resized
from .lidar import Sweep
from .open_sky import WIDEST_POLE
from .sky import sky_of_sweep

_RETURN_REACH = 2.5  # pixels, among returns that agree
_MIXED_REACH = 0.015  # of the longer side, where near and far returns mingle
_JUMP = 0.15  # in log depth, from the mean of a few pixels around: more than a surface has
_NO_RETURN = 0.06  # the weight of a guess where a beam has passed and met nothing


def draft_of_sweep(guide: np.ndarray, sweep: Sweep, given_sky: np.ndarray | None) -> Draft:
    background = Background.of(sweep)
    sky = sky_of_sweep(guide, sweep, background) if given_sky is None else given_sky
    is_mixed = _mixed_returns(sweep, background)
    return Draft(
        sweep.inverse,
        sweep.weights / (1 + 3 * is_mixed),
        _RETURN_REACH + _MIXED_REACH * max(sky.shape) * is_mixed,
        sky,
        _guess(sweep, background, sky),
        detail_trust=sweep.support * (1 - is_mixed / 2),
    )


def _mixed_returns(sweep: Sweep, background: Background) -> np.ndarray:
    """From 0 to 1: whether near and far mingle, as they do in a tree, or where beams graze a pole."""
    from scipy import ndimage

    log_inverse = sweep.support * np.log(sweep.inverse) + (1 - sweep.support) * np.log(background.inverse)
    jumps = np.maximum(np.abs(log_inverse - ndimage.uniform_filter(log_inverse, 7)) - _JUMP, 0)
    weights = np.maximum(sweep.support, 0.5)
    return resized(ramp(local_mean(jumps, weights, 0.01), 0.005, 0.065), jumps.shape)


def _guess(sweep: Sweep, background: Background, sky: np.ndarray) -> Guess:
    from scipy import ndimage

    weights = (1 - sweep.support) * (GUESSED + _NO_RETURN * background.no_return)
    # A pole or a mast's arm against the sky takes the depth of its own returns, however far away they are.
    sky_and_poles = ndimage.grey_closing(sky, round(WIDEST_POLE * max(sky.shape)) + 1)
    weights *= np.maximum(1 - sky_and_poles, 1e-3)
    log_inverse = np.log(background.limited_in_height(sky))
    # The higher a pixel lies above the returns, the less its own column tells.
    reach = 0.6 * np.maximum(sweep.rise, 0) / max(sky.shape)
    return Guess(Samples(log_inverse * weights, weights), reach)

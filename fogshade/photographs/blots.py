"""Evening out the changes of depth that the picture does not show, which would be blots in the fog.

After smoothing along the picture, depth steps sharply at each outline that the picture confirms. A soft
change is either a measured slope, or a few returns that spread into their surroundings. So the depth is
smoothed once more, with itself as the guide, except where it was measured well.
"""

from typing import NamedTuple

import numpy as np

from .guided import Samples, Smoother, local_mean, ramp, resized

# Shares of the picture's longer side.
_REACH = 0.03
_BLOT_WIDTH = 0.012
_FADE = 0.008

_OUTLINE = 0.045  # a step in log depth between two pixels that weakens their tie by a factor e
_BENT = 0.025, 0.07  # mean departures from a plane, in log depth: those of a wall, and of a tree
_COARSE = 5.5, 10.5  # rows between returns: they show a thing's shape, and they do not
_GUESSED = 0.45, 0.1  # the measured share of the surroundings
_MEASURED = 4  # the weight of a well-measured pixel, over that of a pixel that may be a blot


class Coverage(NamedTuple):
    """How closely a LiDAR measured the picture."""

    support: np.ndarray  # 1 among its returns, and 0 away from them
    no_return: np.ndarray  # 1 where a beam met nothing, which is a measurement too
    line_gap: float  # rows between two lines of returns


def without_blots(log_inverse: np.ndarray, solidity: np.ndarray, coverage: Coverage) -> np.ndarray:
    """Gives log inverse depth too. `solidity` is a weight that is near 0 in the sky."""
    is_blot = _blot_likelihood(log_inverse, solidity, coverage)
    is_measured = np.maximum(1 - is_blot, coverage.no_return / 2)
    weights = solidity * (1 + (_MEASURED - 1) * is_measured)
    smooth = Smoother(log_inverse / _OUTLINE, _REACH * max(log_inverse.shape) * is_blot, 3, blur=0.1)
    even = Samples(*smooth(log_inverse * weights, weights)).means
    return (log_inverse + is_blot * (even - log_inverse)).astype(np.float32)


def _blot_likelihood(log_inverse: np.ndarray, solidity: np.ndarray, coverage: Coverage) -> np.ndarray:
    """From 0 to 1: whether depth is guessed, or uneven between returns that lie far apart."""
    from scipy import ndimage

    window = 2 * round(_BLOT_WIDTH * max(log_inverse.shape) / 2) + 1
    inverse = np.exp(log_inverse)  # on a plane it is linear, and so equals its mean
    mean = ndimage.uniform_filter(inverse, window, mode="nearest")
    plane = np.log(np.maximum(mean, inverse / window**2))  # the filter's running sum can round to 0
    bend = local_mean(np.abs(log_inverse - plane), solidity, _FADE)
    measured = local_mean(coverage.support, solidity, _FADE)
    is_coarse = ramp(coverage.line_gap / np.maximum(measured, 0.01), *_COARSE)
    return resized(np.maximum(ramp(bend * is_coarse, *_BENT), ramp(measured, *_GUESSED)), log_inverse.shape)

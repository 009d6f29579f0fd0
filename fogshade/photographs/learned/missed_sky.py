"""The sky that a depth network did not find.

Where such a network found the sky, its outlines are finer than the model's, so they stay.
"""

import numpy as np

from ..guided import blurred, ramp, resized
from ..patches import patch_grid

_MISSED = 0.5, 0.8  # the share of a patch that only the model takes for sky: an outline, and a stretch of sky
_REACH = 2  # patches around missed sky, beyond which the model's outlines give way to the network's
_WITHOUT_TAILS = 0.1, 0.9  # of a blur, which never quite reaches the 1 that an opaque sky needs


def missed_sky(sky: np.ndarray, found: np.ndarray) -> np.ndarray:
    """The model's `sky`, in and around the stretches of it that are not in the network's, `found`."""
    from scipy import ndimage

    missed = ramp(resized(sky * (1 - resized(found, sky.shape)), patch_grid(sky.shape)), *_MISSED)
    around_missed = blurred(ndimage.maximum_filter(missed, 2 * _REACH + 1), _REACH / 2)
    return sky * ramp(resized(around_missed, sky.shape), *_WITHOUT_TAILS)

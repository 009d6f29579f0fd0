"""The sky that a depth network did not find.

Where such a network tells a thing from the sky, its outline is finer than the model's, so it stays.
"""

import numpy as np

from ..guided import Samples, nearest, ramp, resized
from ..patches import patch_grid, patch_size

_OPEN = 0.9  # the share of sky in a patch whose depth is the sky's
_REACH = 2  # patches, within which the sky's nearest depth counts
_NEARER = 1.3, 2  # times the inverse depth of the sky around a pixel: it may be sky, and it is a thing


def missed_sky(sky: np.ndarray, inverse: np.ndarray) -> np.ndarray:
    """The model's `sky`, less what the network's `inverse` depth puts well in front of the sky around it."""
    from scipy import ndimage

    grid = patch_grid(sky.shape)
    is_open = resized(sky, grid) > _OPEN
    if not is_open.any():
        return np.zeros_like(sky)
    window = round(patch_size(sky.shape, grid)) + 1
    farthest_in_patch = nearest(ndimage.minimum_filter(inverse, window), grid)
    sky_inverse = Samples(farthest_in_patch * is_open, is_open).with_nearest
    sky_inverse = resized(ndimage.maximum_filter(sky_inverse, 2 * _REACH + 1), sky.shape)
    with np.errstate(over="ignore"):  # it is 0 where the network found the sky
        times_nearer = inverse / np.maximum(sky_inverse, np.finfo(np.float32).tiny)
    return sky * (1 - ramp(times_nearer, *_NEARER))

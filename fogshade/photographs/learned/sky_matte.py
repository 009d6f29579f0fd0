"""From the share of sky in each patch to that in each pixel.

A patch's share goes to those of its pixels that have the colour of the sky nearby. So the gaps in a tree are
sky, while a white wall, whose patches have no share, is not.
"""

import numpy as np

from ..guided import Samples, Smoother, blurred, ramp, resized
from ..patches import patch_size
from .sky_likeness import sky_likeness

_ANY_SKY = -1, 1  # the highest logit in the picture: it has no sky, and it has
_PARTIAL = 0.7  # a power that raises a small share, which repair would otherwise treat as a mere doubt

# The model's share of sky over that of sky-coloured pixels: none of them is sky, and all are.
_CONFIRMED = 0.02, 0.35
# Its share of things over that of the other pixels: they are things, and they are clouds.
_DENIED = 0.5, 0.15


def sky_matte(guide: np.ndarray, logit: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each pixel, given the `logit` of each patch's share."""
    from scipy.special import expit

    shape = guide.shape[:2]
    steady_logit = blurred(logit, 0.6)
    has_sky = ramp(steady_logit.max(), *_ANY_SKY)
    if not has_sky:
        return np.zeros(shape, np.float32)
    likeness = sky_likeness(guide, steady_logit)
    share = blurred(expit(logit), 0.7)
    like_share = blurred(resized(likeness, logit.shape), 0.7)

    confirmed = resized(has_sky * ramp(share / (like_share + 0.03), *_CONFIRMED), shape)
    # A stretch of even colour is sky, or is not, as a whole.
    along_colors = Smoother(guide, 2 * patch_size(shape, logit.shape), 2, blur=1)
    weights = likeness + 1e-4
    confirmed = ramp(Samples(*along_colors(confirmed * weights, weights)).means, 0.1, 0.85)

    clouds = ramp((1 - share) / (1.02 - like_share), *_DENIED) * ramp(steady_logit, 0, 2)
    likeness = likeness**_PARTIAL
    return (likeness * confirmed + (1 - likeness) * resized(clouds, shape)).astype(np.float32)

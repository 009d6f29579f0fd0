"""From the share of sky in each patch to that in each pixel.

A patch's share goes to those of its pixels that have the colour of the sky nearby. So the gaps in a tree are
sky, while a white wall, whose patches have no share, is not.
"""

from itertools import combinations_with_replacement

import numpy as np

from ..guided import Samples, Smoother, around, blurred, difference, falloff, ramp, resized
from ..patches import patch_distances, patch_size

_ANY_SKY = -1, 1  # the highest logit in the picture: it has no sky, and it has
_SURE = 1  # a logit from which a patch shows the sky's colour
_SMOOTH = 20  # the range of colours around a pixel, beyond which it may be a wire or an outline
_COLOR_REACH = 2  # patches

# The least variance of the sky's colour, in 8-bit levels: in each channel, and in all three together.
_LEAST_COVARIANCE = 5**2 * np.eye(3) + 2**2
_BEHIND_TWIGS = 0.3  # the standard deviation of a pure blue's brightness, as a share of it
_SKY_COLORED = 4.2, 1.2  # standard deviations from its mean: a pixel is unlike the sky, and like it
_OPEN = 3, 5  # logits, between which an odd colour becomes more likely a cloud or noise than a thing
_THING_NEARBY = 1.0  # patches, within which a thing shows its own colour, unmixed with the sky's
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
    likeness = _likeness(guide, steady_logit)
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


def _likeness(guide: np.ndarray, logit: np.ndarray) -> np.ndarray:
    """From 0 to 1: whether a pixel has the sky's colour. On an outline, it is the pixel's share of that."""
    from scipy import ndimage
    from scipy.special import expit

    channels = np.moveaxis(guide, 2, 0).astype(np.float32, order="C")
    color_range = difference(around(guide, np.maximum), around(guide, np.minimum))
    weights = expit(2 * (resized(logit, guide.shape[:2]) - _SURE)) * falloff(color_range, _SMOOTH, 4)
    nearness = falloff(patch_distances(logit.shape), _COLOR_REACH).astype(np.float64) ** 2
    deviations = _deviations(channels, weights, nearness, logit.shape)
    # The first estimate of the sky's colour still includes the things that stand against it.
    deviations = _deviations(channels, weights * falloff(deviations, 2.5, 4), nearness, logit.shape)
    tolerance = 1 + resized(ramp(logit, *_OPEN), deviations.shape)
    unlike, like = (tolerance * each for each in _SKY_COLORED)
    window = round(_THING_NEARBY * patch_size(guide.shape, logit.shape)) | 1
    thing = ndimage.uniform_filter(ndimage.maximum_filter(deviations, window), window)
    return ramp(deviations, np.maximum(0.8 * thing, unlike), like)


def _deviations(
    channels: np.ndarray, weights: np.ndarray, nearness: np.ndarray, grid: tuple[int, ...]
) -> np.ndarray:
    """Each pixel's Mahalanobis distance from the weighted colours around it."""
    shape = weights.shape
    total = nearness @ resized(weights, grid).ravel()

    def local_mean(values: np.ndarray) -> np.ndarray:
        return (nearness @ resized(values * weights, grid).ravel() / total).reshape(grid)

    means = [local_mean(channel) for channel in channels]
    pairs = list(combinations_with_replacement(range(3), 2))
    covariance = np.empty((*grid, 3, 3))
    for i, j in pairs:
        covariance[..., i, j] = local_mean(channels[i] * channels[j]) - means[i] * means[j]
        covariance[..., j, i] = covariance[..., i, j]
    # Fine twigs darken a blue sky, and leave its hue.
    darkening = (
        np.stack(means, axis=-1) * (_BEHIND_TWIGS * (1 - means[1] / (means[2] + 1)).clip(0))[..., None]
    )
    covariance += darkening[..., :, None] * darkening[..., None, :]
    precision = np.linalg.inv(covariance + _LEAST_COVARIANCE)
    offsets = [channel - resized(mean, shape) for channel, mean in zip(channels, means, strict=True)]
    squares = sum(
        resized((1 + (i != j)) * precision[..., i, j], shape) * offsets[i] * offsets[j] for i, j in pairs
    )
    return np.sqrt(np.maximum(squares, 0))

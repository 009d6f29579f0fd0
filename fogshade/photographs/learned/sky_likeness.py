"""How much each pixel looks like the sky nearby, whose colours are taken to have a normal distribution."""

from itertools import combinations_with_replacement

import numpy as np

from ..guided import Shape, around, difference, falloff, ramp, resized
from ..patches import patch_distances, patch_size

# Which pixels show the sky's colour. Colours are in 8-bit levels.
_SURE = 1  # the logit of their patch
_SMOOTH = 20  # the range of colours around one, beyond which it may be a wire or an outline
_DARKER = 60  # than the brightest pixel nearby: it is likely a trunk or a pole
_REACH = 2  # patches

# The least variance of that colour: in each channel, and in all three together.
_LEAST_COVARIANCE = 5**2 * np.eye(3) + 2**2
_BEHIND_TWIGS = 0.3  # the standard deviation of a pure blue's brightness, as a share of it

_SKY_COLORED = 4.2, 1.2  # standard deviations from the mean: a pixel is unlike the sky, and like it
_OPEN = 3, 5  # logits, between which those double, since an odd colour is then a cloud or noise
_LIGHTENED = 10, 50  # above the darkest pixel nearby: a pixel holds no sky, and it may


def sky_likeness(guide: np.ndarray, logit: np.ndarray) -> np.ndarray:
    """From 0 to 1. On an outline it is the pixel's share of sky. `logit` is that of each patch's share."""
    from scipy import ndimage
    from scipy.special import expit

    shape = guide.shape[:2]
    window = round(patch_size(shape, logit.shape)) | 1  # odd, so that it has a centre
    channels = np.moveaxis(guide, 2, 0).astype(np.float32, order="C")
    brightness = channels.mean(axis=0)

    weights = expit(2 * (resized(logit, shape) - _SURE))
    weights *= falloff(difference(around(guide, np.maximum), around(guide, np.minimum)), _SMOOTH, 4)
    weights *= falloff(ndimage.maximum_filter(brightness, 2 * window + 1) - brightness, _DARKER, 4)
    # It has a long tail, so that the sky's colour reaches every patch.
    nearness = falloff(patch_distances(logit.shape), _REACH).astype(np.float64) ** 2
    deviations = _deviations(channels, weights, nearness, logit.shape)
    # That estimate of the sky's colour still includes things that stand against it.
    deviations = _deviations(channels, weights * falloff(deviations, 2.5, 4), nearness, logit.shape)

    tolerance = 1 + resized(ramp(logit, *_OPEN), shape)
    unlike, like = (tolerance * each for each in _SKY_COLORED)
    # A pixel may be a mix of the sky and a thing nearby, unless it is as dark as any such thing.
    thing = ndimage.uniform_filter(ndimage.maximum_filter(deviations, window), window)
    may_be_mixed = ramp(brightness - ndimage.minimum_filter(brightness, window), *_LIGHTENED)
    return ramp(deviations, np.maximum(0.8 * thing * may_be_mixed, unlike), like)


def _deviations(channels: np.ndarray, weights: np.ndarray, nearness: np.ndarray, grid: Shape) -> np.ndarray:
    """Each pixel's Mahalanobis distance from the weighted colours around it.

    `nearness` has a weight for each two patches.
    """
    shape = weights.shape
    total = nearness @ resized(weights, grid).ravel()

    def mean_nearby(values: np.ndarray) -> np.ndarray:
        return (nearness @ resized(values * weights, grid).ravel() / total).reshape(grid)

    mean = np.stack([mean_nearby(channel) for channel in channels], axis=-1)
    pairs = list(combinations_with_replacement(range(3), 2))
    covariance = np.empty((*grid, 3, 3))
    for i, j in pairs:
        covariance[..., i, j] = mean_nearby(channels[i] * channels[j]) - mean[..., i] * mean[..., j]
        covariance[..., j, i] = covariance[..., i, j]
    precision = np.linalg.inv(covariance + _covariance_behind_twigs(mean) + _LEAST_COVARIANCE)

    offsets = [channels[i] - resized(mean[..., i], shape) for i in range(3)]
    squares = np.zeros(shape, np.float32)
    for i, j in pairs:
        squares += resized((1 if i == j else 2) * precision[..., i, j], shape) * offsets[i] * offsets[j]
    return np.sqrt(np.maximum(squares, 0))


def _covariance_behind_twigs(mean: np.ndarray) -> np.ndarray:
    """Fine twigs darken a blue sky, and leave its hue. A darker grey could as well be a wall."""
    blueness = np.maximum(1 - mean[..., 1:2] / (mean[..., 2:] + 1), 0)
    darkening = _BEHIND_TWIGS * blueness * mean
    return darkening[..., :, None] * darkening[..., None, :]

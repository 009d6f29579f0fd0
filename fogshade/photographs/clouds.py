"""Clouds, whose edges cut the sky into pieces that are too small or too white to count by themselves."""

import numpy as np

from .guided import Samples, around, difference, ramp
from .sky_colors import Palette
from .sky_regions import IN_DOUBT, ROUGH, SURE, Evidence, color_steps, components

# An edge is sharp if one pixel makes this share of the change across a few, or this many levels of colour.
_SHARP_SHARE = 0.4
_SHARP = 70
_EDGE_WIDTH = 7  # pixels
_BLEND = 13  # pixels: the widest edge between a cloud and the sky

_LEAST_PIXELS = 21
_WHITE_CLOUD = 50  # levels above the sky's dark parts: a patch need be no brighter than that
_DARKEST = 0.85  # of the darkest part of the open sky

# Pairs of values at which a patch is no cloud, and may be one.
_GRAIN = 1.8, 1.5  # levels by which a pixel differs from the mean of its neighbours
_SHADE = -20, -12  # levels above the sky beside it: a thing in haze is darker
_IN_THE_OPEN = 0.2, 0.3  # the share of its outline that meets the sky
_THICKNESS = 4, 5  # its area over its outline, in pixels: windows cut a wall into thin strips


def find_clouds(guide: np.ndarray, is_sky: np.ndarray, evidence: Evidence, horizon: int) -> np.ndarray:
    """From 0 to 1: empty, pale patches that no sharp edge parts from the sky, and that have no fine grain.

    A patch that is lit like a cloud, but has the grain or the shape of a wall, stays in doubt.
    """
    from scipy import ndimage

    clouds = np.zeros(is_sky.shape, np.float32)
    samples = guide[::3, ::3][is_sky[::3, ::3]]
    if not len(samples):
        return clouds
    guide = guide[:horizon]
    is_sky = is_sky[:horizon]
    blue = guide[..., 2].astype(np.float32)
    darkest, dark = np.percentile(samples[:, 2], (2, 10))
    is_soft = Palette.of(samples).contains(guide) & (blue >= _DARKEST * darkest) & ~_is_sharp(guide) & ~is_sky
    meets_sky = is_soft & around(is_sky, np.maximum)
    is_outline = is_soft & ~around(is_soft, np.minimum)
    grain = np.abs(blue - ndimage.uniform_filter(blue, 3))
    weights = is_sky.astype(np.float32)
    sky_beside = Samples(*(ndimage.uniform_filter(each, 15) for each in (blue * weights, weights))).means

    for pixels in components(is_soft, _LEAST_PIXELS):
        rim = pixels[meets_sky.take(pixels)]
        if not rim.size or evidence.emptiness(pixels) < SURE:
            continue
        outline = np.count_nonzero(is_outline.take(pixels))
        level = np.median(blue.take(pixels))
        is_lit = ramp(level - min(np.median(sky_beside.take(rim)), dark + _WHITE_CLOUD), *_SHADE)
        has_cloud_shape = max(
            ramp(len(rim) / outline, *_IN_THE_OPEN), ramp(len(pixels) / outline, *_THICKNESS)
        )
        has_no_grain = ramp(grain.take(pixels).mean(), *_GRAIN)
        clouds.put(pixels, is_lit * max(has_cloud_shape * has_no_grain, IN_DOUBT))
    return clouds


def _is_sharp(guide: np.ndarray) -> np.ndarray:
    least = most = guide
    for _ in range(_EDGE_WIDTH // 2):
        least, most = around(least, np.minimum), around(most, np.maximum)
    change = difference(most, least)
    return around(color_steps(guide) > np.clip(np.float32(_SHARP_SHARE) * change, ROUGH, _SHARP), np.maximum)


def edges_of_clouds(guide: np.ndarray, sky: np.ndarray) -> np.ndarray:
    """They have sky on both sides and, unlike a wire or a white pole, a colour between those of the sides."""
    from scipy import ndimage

    is_sky = sky > 0.5
    excess = np.zeros(sky.shape, np.float32)
    for channel in (guide[..., 0], guide[..., 2]):
        least = ndimage.minimum_filter(np.where(is_sky, channel, 255), _BLEND)
        most = ndimage.maximum_filter(channel * is_sky, _BLEND)
        values = channel.astype(np.float32)
        excess = np.maximum.reduce([excess, least - values, values - most])
    return ndimage.grey_closing(sky, _BLEND) * ramp(excess, 20, 8)


def small_clouds(guide: np.ndarray, sky: np.ndarray) -> np.ndarray:
    """Islands that touch nothing but the sky and, unlike a lamp on a wire, are no darker than it."""
    from scipy import ndimage

    islands, _ = ndimage.label(sky < 0.95, np.ones((3, 3)))
    at_border = np.concatenate([islands[0], islands[-1], islands[:, 0], islands[:, -1]])
    is_enclosed = (islands > 0) & ~np.isin(islands, at_border)
    green = guide[..., 1]  # stands for lightness
    darkest = np.percentile(green[sky > 0.5][::5], 2)
    return is_enclosed * ramp(green.astype(np.float32), darkest - 30, darkest)

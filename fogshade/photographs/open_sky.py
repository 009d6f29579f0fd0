"""The open sky: large, smooth and pale regions of a picture, in which a sensor found no surface."""

from typing import NamedTuple

import numpy as np

from .clouds import find_clouds
from .guided import Shape, difference, ramp
from .sky_colors import blueness, brightness, tint
from .sky_regions import IN_DOUBT, Evidence, Region, pale_regions

# Differences of colour, in 8-bit levels that are summed over the three channels.
_SAME_SKY = 20  # the most that the sky differs on the two sides of a pole
_SIMILAR_SKY = 35  # and the most that a new part differs from the most similar part

WIDEST_POLE = 0.025  # of the picture's longer side
_WIDEST_TREE = 0.3
_GROWTH_ROUNDS = 3  # each crosses one more pole, wire or tree

_LOWEST_TOP = 0.3  # of the height: a region that starts lower may be snow, or a sunlit road

# Shares of the picture's area.
_LEAST_BLUE_SKY = 0.004
_LEAST_WHITE_SKY = 0.02  # more, because a sunlit wall is as white
_LEAST_SKY_INDOORS = 0.15
_TOO_LARGE_FOR_A_SIGN = 0.002, 0.008
_TOO_LARGE_FOR_A_WALL = 0.03, 0.08  # a wall has windows or joints that cut it into smaller regions
_TOO_LARGE_FOR_AN_AWNING = 0.06, 0.15

_LIKE_THE_SKY = 0.67  # the likelihood of a region in doubt, if the sky elsewhere has its colour


class NearestSky(NamedTuple):
    """For each pixel, the closest one that is more likely sky than not."""

    distance: np.ndarray  # as a share of the picture's longer side
    color_difference: np.ndarray  # between the two pixels
    colors: np.ndarray  # of about a thousand of the sky's pixels

    @classmethod
    def of(cls, guide: np.ndarray, sky: np.ndarray) -> "NearestSky":
        from scipy import ndimage

        distance, (rows, columns) = ndimage.distance_transform_cdt(sky <= 0.5, return_indices=True)
        colors = guide.reshape(-1, 3).take(rows * sky.shape[1] + columns, 0)
        pixels = np.flatnonzero(distance == 0)
        return cls(
            distance.astype(np.float32) / max(sky.shape),
            difference(guide, colors).astype(np.float32),
            guide.reshape(-1, 3)[pixels[:: 1 + len(pixels) // 1000]],
        )


class OpenSky(NamedTuple):
    likelihood: np.ndarray  # from 0 to 1
    nearest: NearestSky | None  # None if no pixel is likely to be sky


def find_open_sky(guide: np.ndarray, allowed: np.ndarray, evidence: Evidence) -> OpenSky:
    """It starts from the regions that are sky by their own looks, and grows across what cuts it up."""
    regions = list(pale_regions(guide, allowed, evidence))
    sky = _seeds(guide.shape[:2], regions, evidence.is_indoors)
    if sky.max() <= 0.5:
        return OpenSky(sky, None)
    _grow(sky, guide, regions)
    horizon = np.flatnonzero(allowed.any(axis=1))[-1] + 1  # no sky is allowed from this row down
    sky = np.maximum(sky, find_clouds(guide, sky > 0.9, evidence, horizon))
    nearest = NearestSky.of(guide, sky)
    is_doubtful_but_alike = (sky <= IN_DOUBT) & (nearest.color_difference < _SAME_SKY)
    sky[is_doubtful_but_alike] *= _LIKE_THE_SKY / IN_DOUBT
    return OpenSky(sky, nearest)


def _grow(sky: np.ndarray, guide: np.ndarray, regions: list[Region]) -> None:
    """Adds to `sky` the regions that continue it."""
    for _ in range(_GROWTH_ROUNDS):
        undecided = [each for each in regions if sky.flat[each.pixels[0]] < _likelihood_beside_sky(each)]
        if not undecided:
            return
        nearest = NearestSky.of(guide, sky)
        joining = [each for each in undecided if _continues_sky(each, nearest)]
        if not joining:
            return
        for region in joining:
            sky.put(region.pixels, _likelihood_beside_sky(region))


def _seeds(shape: Shape, regions: list[Region], is_indoors: bool) -> np.ndarray:
    """Regions count as far as they look like sky, and like the best of them in colour."""
    sky = np.zeros(shape, np.float32)
    if not regions:
        return sky
    best = max(regions, key=lambda each: _likelihood(each, is_indoors) * each.share)
    for region in regions:
        is_as_bright = ramp((region.color[2] + 1) / (best.color[2] + 1), 0.7, 0.85)
        is_alike = ramp(np.abs(region.color - best.color).sum(), 110, 50)
        fits = is_as_bright * max(is_alike, ramp(region.share, *_TOO_LARGE_FOR_A_WALL), 0.4)
        sky.put(region.pixels, _likelihood(region, is_indoors) * fits)
    return sky


def _likelihood(region: Region, is_indoors: bool) -> float:
    """An empty region needs two of three signs: a vivid colour, a large size, and a place at the top."""
    if region.top > _LOWEST_TOP or not region.is_pale:
        return 0
    is_vivid = max(blueness(region.color), brightness(region.color), region.is_obvious)
    is_large = ramp(region.share, *_TOO_LARGE_FOR_A_WALL)
    has_two_signs = np.median([is_vivid, is_large, region.is_at_top])  # high only if two of the three are
    if is_indoors:
        is_enough = ramp(region.share, _LEAST_SKY_INDOORS / 4, _LEAST_SKY_INDOORS)
    else:
        enough = np.interp(blueness(region.color), (0, 1), (_LEAST_WHITE_SKY, _LEAST_BLUE_SKY))
        is_enough = ramp(region.share, _LEAST_BLUE_SKY / 4, float(enough))
    is_no_paint = max(region.openness, region.bluest, ramp(region.share, *_TOO_LARGE_FOR_AN_AWNING))
    return float(region.emptiness * has_two_signs * is_enough * max(is_no_paint, IN_DOUBT))


def _likelihood_beside_sky(region: Region) -> np.float32:
    """A white region over a near wall may be that wall's paint, even where it meets a white sky."""
    is_no_paint = max(region.openness, float(tint(region.color)), region.bluest)
    return np.float32(region.emptiness * max(is_no_paint, _LIKE_THE_SKY))


def _continues_sky(region: Region, nearest: NearestSky) -> bool:
    """Whether only something narrow parts the region from sky of its colour.

    The less it looks like paint, the wider that thing may be. Its colour may then be that of any part of the
    sky, because a cloud may lie beside it.
    """
    is_large = ramp(region.share, *_TOO_LARGE_FOR_A_SIGN)
    is_blue = tint(region.color)
    is_high = region.is_unobstructed and region.top <= _LOWEST_TOP
    width = max(WIDEST_POLE, _WIDEST_TREE * is_large * max(is_high, is_blue))
    facing = region.pixels[nearest.distance.take(region.pixels) < width]
    if len(facing) <= min(len(region.pixels) / 10, 200):  # they only meet at a corner
        return False
    if np.median(nearest.color_difference.take(facing)) < _SAME_SKY:
        return True
    is_wide = region.is_at_top and region.is_unobstructed and region.share > _LEAST_WHITE_SKY
    is_no_paint = max(is_blue * max(is_large, region.is_at_top), is_wide)
    from_any_part = np.percentile(np.abs(nearest.colors - region.color).sum(axis=1), 2)
    return bool(from_any_part < _SIMILAR_SKY * is_no_paint)

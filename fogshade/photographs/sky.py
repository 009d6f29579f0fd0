"""Telling the sky from a sensor's other holes, by the picture.

The answer is a share from 0 to 1, so that a pixel in doubt gets somewhat more fog, and not all or none.
It is found from large to small: the open sky, the gaps in trees, and the pixels that outlines partly cover.
"""

from typing import NamedTuple

import numpy as np

from .beyond import Background
from .clouds import edges_of_clouds, small_clouds
from .guided import Samples, ramp, resized, shape_within
from .lidar import Sweep
from .night_sky import find_night_sky
from .open_sky import WIDEST_POLE, NearestSky, OpenSky, find_open_sky
from .sky_colors import blueness, brightness, tint
from .sky_regions import Evidence, is_smooth

_INDOORS = 12  # metres: an RGB-D camera sees no farther
_OPEN_VIEW = 15, 35  # metres to the highest returns: a near wall, and a view
_TOO_HIGH_FOR_AN_AWNING = 2, 4  # camera heights above the camera, at the depth of the returns below
_UNMEASURED = 0.02  # a region with a smaller share of measured pixels is a hole
_SKY_COLORED = 60, 20  # differences from the nearest sky's colour: a pixel is unlike it, and like it
_GAP_DISTANCE = 0.25, 0.08  # from the open sky, of the longer side: a gap is too far, and near enough
_FRINGE = 3  # pixels, over which an outline blends with the sky
_WALL_PIXELS = 10_000  # of the grid on which walls are looked for


class _Surfaces(NamedTuple):
    """What a sensor found."""

    cover: np.ndarray  # from 0 to 1: whether a pixel lies on or between its measurements
    hits: np.ndarray  # at each measurement, the number of pixels that it stands for
    horizon: int  # no sky lies below this row


def sky_of_sweep(guide: np.ndarray, sweep: Sweep, background: Background) -> np.ndarray:
    """A LiDAR gets no return from the sky, and seldom one from above it."""
    among_returns = sweep.cover
    area_of_return = among_returns.sum() / np.count_nonzero(sweep.returns)
    hits = sweep.returns * area_of_return

    def emptiness(pixels: np.ndarray) -> float:
        # The beams can miss a small wall by chance, so there the returns around it count too.
        chance = 3 * area_of_return / (3 * area_of_return + len(pixels))
        solidity = chance * among_returns.take(pixels).mean() + (1 - chance) * hits.take(pixels).mean()
        return float(ramp(solidity, 0.3, 0.1))

    is_open = np.maximum(background.no_return, ramp(1 / background.inverse, *_OPEN_VIEW))
    is_no_wall = np.maximum(is_open, ramp(background.ceiling / background.inverse, *_TOO_HIGH_FOR_AN_AWNING))
    evidence = Evidence(
        emptiness,
        lambda pixels: float(np.percentile(is_no_wall.take(pixels[::7]), 80)),
        _is_indoors(sweep.inverse[sweep.returns]),
    )
    smooth = is_smooth(guide)
    smooth[sweep.horizon :] = False
    open_sky = find_open_sky(guide, smooth, evidence)
    if open_sky.nearest is None and not evidence.is_indoors:
        at_night = find_night_sky(guide, among_returns, is_open, sweep.horizon)
        if at_night is not None:
            return at_night
    sky = _with_details(guide, smooth, open_sky, _Surfaces(among_returns, hits, sweep.horizon))
    return sky * off_measured_walls(open_sky.likelihood, among_returns)


def off_measured_walls(open_sky: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """0 on a white wall that meets a white sky with no edge between them, and 1 away from it."""
    from scipy import ndimage

    coarse = shape_within(cover.shape, _WALL_PIXELS)
    window = round(WIDEST_POLE * max(coarse)) + 1
    measured = resized(cover, coarse)
    walls = ndimage.grey_opening(measured * resized(open_sky > 0, coarse), window)
    near_wall = ndimage.gaussian_filter(ndimage.maximum_filter(ramp(walls, 0.7, 0.9), 2 * window), window / 2)
    return resized(1 - near_wall, cover.shape)


def sky_of_dense_depth(guide: np.ndarray, measured: Samples) -> np.ndarray:
    """A camera reads the sky as holes, zeros, and far values that disagree. A wall's values agree."""
    inverse = measured.means
    solid = inverse > 0
    typical = np.median(inverse[solid])

    def emptiness(pixels: np.ndarray) -> float:
        weights = measured.weights.take(pixels)
        if weights.mean() < _UNMEASURED:
            return 1
        low, middle, high = np.percentile(inverse.take(pixels)[weights > 0], (10, 50, 90))
        blank = 1 - (weights * solid.take(pixels)).mean()
        return float(blank > 0.15 and middle < typical / 2 and high >= 2.5 * low)

    smooth = is_smooth(guide)
    evidence = Evidence(emptiness, openness=lambda pixels: 1, is_indoors=_is_indoors(inverse[solid]))
    open_sky = find_open_sky(guide, smooth, evidence)
    if open_sky.nearest is None:
        return open_sky.likelihood
    # Stereo spreads an outline's depth into the sky beside it, so only a near value proves a surface.
    is_misread = measured.weights[open_sky.likelihood > 0].mean() >= _UNMEASURED
    surface = ramp(inverse, typical, 2 * typical) if is_misread else measured.weights * solid
    lowest_sky = np.flatnonzero(open_sky.likelihood.max(axis=1) > 0.5)[-1]
    horizon = int(lowest_sky + _FRINGE + 0.1 * len(guide))
    sky = _with_details(guide, smooth, open_sky, _Surfaces(surface, surface, horizon))
    return np.maximum(open_sky.likelihood, sky * (1 - surface))


def _is_indoors(inverse: np.ndarray) -> bool:
    return bool(np.percentile(inverse, 2) > 1 / _INDOORS)


def _with_details(
    guide: np.ndarray, smooth: np.ndarray, open_sky: OpenSky, surfaces: _Surfaces
) -> np.ndarray:
    """The open sky, with the gaps in trees, the fringes of outlines, and the clouds."""
    nearest = open_sky.nearest
    if nearest is None:
        return open_sky.likelihood
    likeness = ramp(nearest.color_difference, *_SKY_COLORED)
    likeness[surfaces.horizon :] = 0
    is_close = ramp(nearest.distance * (1 - 0.6 * tint(guide)), *_GAP_DISTANCE)
    gaps = likeness * is_close * _may_be_a_gap(guide, nearest, surfaces)
    gaps *= _far_from_walls(likeness * smooth * surfaces.hits, nearest.distance == 0)
    sky = np.maximum(open_sky.likelihood, gaps)
    clouds = np.maximum(edges_of_clouds(guide, sky), small_clouds(guide, sky) * (1 - surfaces.cover))
    return np.maximum.reduce([sky, _fringe(sky, nearest), clouds])


def _may_be_a_gap(guide: np.ndarray, nearest: NearestSky, surfaces: _Surfaces) -> np.ndarray:
    """From 0 to 1, for a pixel of the sky's colour. Only blue is ever certain, as white or grey may be paint.

    Low down, a measured surface is a car or a wall. Higher up, it may be twigs with the sky between them.
    """
    is_blue = blueness(guide)
    rows = np.arange(len(guide), dtype=np.float32)[:, None]
    is_low = ramp((surfaces.horizon - rows) / len(guide), 0.16, 0.08)
    is_free = 1 - surfaces.cover * np.maximum(is_low, 0.3 * (1 - is_blue))
    is_bright_or_exact = np.maximum(brightness(guide), ramp(nearest.color_difference, 20, 8))
    return is_free * np.maximum(is_blue, 0.4 + 0.4 * is_bright_or_exact)


def _far_from_walls(walls: np.ndarray, is_sky: np.ndarray) -> np.ndarray:
    """0 where measured walls of the sky's colour are common, beside the sky itself, and 1 elsewhere."""
    from scipy import ndimage

    coarse = shape_within(walls.shape, _WALL_PIXELS)
    reach = 0.12 * max(coarse), 0.03 * max(coarse)  # walls stand upright, so they go on above a LiDAR's beams
    wall_share, sky_share = (
        ndimage.gaussian_filter(resized(each, coarse), reach, mode="constant")
        for each in (walls * ~is_sky, is_sky)
    )
    return resized(ramp(wall_share / (0.1 * sky_share + 0.005), 1, 0.2), walls.shape)


def _fringe(sky: np.ndarray, nearest: NearestSky) -> np.ndarray:
    """A pixel beside the sky is a mix of it and the most different colour nearby. This is its alpha matte."""
    from scipy import ndimage

    window = 2 * _FRINGE + 1
    contrast = np.maximum(ndimage.maximum_filter(nearest.color_difference, window), 80)
    return ramp(nearest.color_difference / contrast, 0.85, 0.15) * ndimage.maximum_filter(sky, window)

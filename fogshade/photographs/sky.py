"""Telling the sky from a sensor's other holes, by the picture."""

import numpy as np

from .guided import difference

_LEAST_BLUE = 110  # of 255: a dark cloud
_ROUGH = 36  # the colour difference between neighbours, over three channels, that ends a region
_SAME_COLOR = 45  # and that between the open sky and a gap in a tree
_INDOORS = 12  # metres: an RGB-D camera sees no farther
_LEAST_SHARE, _LEAST_SHARE_INDOORS = 0.001, 0.1  # of the picture


def find_sky(guide: np.ndarray, inverse: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """True for the sky, given each pixel's inverse depth and the share of it that was `measured`.

    The open sky is a smooth region, from white to blue, that touches the top edge, and in which the sensor
    found no surface. Gaps in trees and between wires have its colour, and lie no lower.
    """
    from scipy import ndimage

    solid = (measured > 0) & (inverse > 0)
    farthest, typical = np.percentile(inverse[solid], (2, 50)) if solid.any() else (0, 0)
    least = guide[..., 0].size * (_LEAST_SHARE_INDOORS if farthest > 1 / _INDOORS else _LEAST_SHARE)
    usual_cover = measured[solid.any(axis=1)].mean() if solid.any() else 1

    red, green, blue = np.moveaxis(guide, 2, 0)
    pale = (blue >= _LEAST_BLUE) & (blue >= 0.85 * np.maximum(red, green))
    regions, _ = ndimage.label(pale & ~_rough(guide))
    sizes = np.bincount(regions.ravel())
    sky = np.zeros(inverse.shape, bool)
    is_misread = False
    for label in np.unique(regions[: 1 + len(regions) // 50]):  # rectifying may spoil the very first rows
        if label and sizes[label] >= least:
            region = regions == label
            is_empty = measured[region].mean() < 0.02 * usual_cover
            if is_empty or _is_noise(inverse[region], measured[region], typical):
                sky |= region
                is_misread |= not is_empty
    if not sky.any():
        return sky

    # A LiDAR has no returns above the sky. Stereo has, and there only a near one proves a surface.
    free = inverse < typical if is_misread else ~np.logical_or.accumulate(solid, axis=0)
    free[np.flatnonzero(sky.any(axis=1))[-1] + 2 :] = False
    closest = ndimage.distance_transform_cdt(~sky, return_distances=False, return_indices=True)
    alike = pale & free & (difference(guide, guide[tuple(closest)]) < _SAME_COLOR)
    return sky | alike


def _rough(guide: np.ndarray) -> np.ndarray:
    rough = np.zeros(guide.shape[:2], bool)
    rough[:-1] = difference(guide[1:], guide[:-1]) > _ROUGH
    rough[:, :-1] |= difference(guide[:, 1:], guide[:, :-1]) > _ROUGH
    return rough


def _is_noise(inverse: np.ndarray, measured: np.ndarray, typical: float) -> bool:
    """Stereo reads the sky as holes, zeros, and far values that disagree. A wall's values agree."""
    low, middle, high = np.percentile(inverse[measured > 0], (10, 50, 90))
    blank = 1 - (measured * (inverse > 0)).mean()
    return blank > 0.15 and middle < typical / 2 and high >= 2.5 * low

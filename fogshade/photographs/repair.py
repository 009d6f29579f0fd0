"""A sensor's depth, made whole and brought to the picture's size along the picture's edges.

The work is done in inverse depth, which is linear across a plane, and in which the sky is 0.
"""

from typing import Any, NamedTuple

import numpy as np

from ..depth import checked_depth, find_holes
from ..errors import FogError
from ..files.pixels import checked_image
from .guided import Shape, Smoother, around, enlarged, guide_of, nearest, resized, shape_within
from .sky import find_sky

SAME_SHAPE = 0.02  # by which the ratio of the sides may differ, for their rounding

# Wide questions, such as what surrounds a pixel, are settled on a coarse grid, and edges on a fine one.
_COARSE_PIXELS, _FINE_PIXELS = 40_000, 480_000
_WIDE_REACH = 0.02  # of the picture's longer side
_FINE_REACH = 4  # pixels of the fine grid: about what lies between a LiDAR's lines
_FAINT = 1e-4  # where less than this share of the fine neighbourhood was measured, the wide one decides
_OUTLIER, _OUTLIER_AMONG_HOLES = 0.35, 0.65  # of the inverse depth around it
_NEAREST = np.float32(1e-20)  # keeps sums of inverse depth finite
_SKY = np.float32(np.inf)


def repair_depth(
    color: Any, depth: Any, sky: Any = None, *, linear: bool = False, stretch: float = SAME_SHAPE
) -> np.ndarray:
    """Float32 depth of the picture's size, with no holes, and with inf for the sky.

    `depth` is floats, in which 0, negative and NaN are holes. Without holes, it is kept as it is. It may
    have another resolution than `color`, if the ratio of its sides is the same to within `stretch`.
    `sky` is true where the sky is; without it, the picture tells the sky from other holes.
    `linear` says that `color` is light, and not sRGB.
    """
    color, depth = checked_image("color", color), checked_depth(depth)
    shape = color.shape[:2]
    check_shapes("color", shape, "depth", depth.shape, stretch)
    if sky is not None:
        sky = np.asarray(sky, bool)
        check_shapes("color", shape, "sky", sky.shape)
    if depth.size > shape[0] * shape[1]:
        depth = nearest(depth, shape)
    holes = find_holes(depth)
    if holes.all():
        raise FogError("depth has nothing to fill its holes from: every value is 0, negative or NaN.")

    if holes.any() or depth.shape != shape:
        guide = guide_of(color, linear)
        own_guide = resized(guide, depth.shape)
        if holes.any():
            depth = _whole(own_guide, depth, sky)
        if depth.shape != shape:
            depth = _reciprocal(enlarged(_inverse(depth), own_guide, guide))
    return depth if sky is None else np.where(nearest(sky, shape), _SKY, depth)


def check_shapes(
    picture: object, wanted: Shape, name: object, shape: Shape, stretch: float = SAME_SHAPE
) -> None:
    """Raises unless the map called `name` can be brought to the picture's size."""
    if len(shape) != 2 or 0 in shape:
        raise FogError(f"{name} must have shape (H, W), with pixels; got {shape}.")
    if abs(shape[1] / shape[0] * wanted[0] / wanted[1] - 1) > stretch:
        raise FogError(
            f"{picture} is {wanted[1]}×{wanted[0]} and {name} is {shape[1]}×{shape[0]}. "
            "They must show the same view, so their sides must be in the same ratio."
        )


def _inverse(depth: np.ndarray) -> np.ndarray:
    """0 in the holes too."""
    return 1 / np.where(depth > 0, np.maximum(depth, _NEAREST), _SKY)


def _reciprocal(values: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore", over="ignore"):
        return 1 / values


def _whole(guide: np.ndarray, depth: np.ndarray, given_sky: np.ndarray | None) -> np.ndarray:
    known, inverse = depth > 0, _inverse(depth)
    fine, coarse = (shape_within(depth.shape, pixels) for pixels in (_FINE_PIXELS, _COARSE_PIXELS))
    fine_guide = resized(guide, fine)
    coarse_guide = resized(fine_guide, coarse)

    measured = _Samples(inverse, known).resized(fine)
    sky = (
        find_sky(fine_guide, measured.means, measured.shares)
        if given_sky is None
        else nearest(given_sky, fine)
    )
    known[:, : _unmatched_columns(inverse, known)] = False
    known &= inverse >= nearest(_least_credible(measured.resized(coarse)), depth.shape)

    solid = known & (inverse > 0)
    surfaces = _Samples(inverse * solid, solid).resized(fine)
    filled = _spread(_Samples(surfaces.sums * ~sky, surfaces.shares * ~sky), fine_guide, coarse_guide)
    if given_sky is not None:  # it is put in later, to the pixel
        return np.where(known, depth, _reciprocal(enlarged(filled, fine_guide, guide, ~known)))

    measured_sky = known & ~solid
    if measured_sky.any():  # a hole is sky if most of what surrounds it is
        among_sky = _spread(_Samples(measured_sky, known).resized(fine), fine_guide, coarse_guide) > 0.5
        filled[among_sky] = 0
    filled[sky] = 0
    doubted = nearest(around(sky, np.maximum), depth.shape)
    result = enlarged(filled, fine_guide, guide, ~known | doubted)
    return np.where(known & ~(doubted & (result == 0)), depth, _reciprocal(result))


class _Samples(NamedTuple):
    """A map with holes, in a form that can be averaged."""

    sums: np.ndarray  # 0 in a hole
    shares: np.ndarray  # how much of each pixel is known

    def resized(self, shape: Shape) -> "_Samples":
        return _Samples(*(resized(each, shape) for each in self))

    @property
    def means(self) -> np.ndarray:
        return np.divide(self.sums, self.shares, np.zeros_like(self.sums), where=self.shares > 0)


def _unmatched_columns(inverse: np.ndarray, known: np.ndarray) -> int:
    """The width of the left edge that a stereo pair's other camera does not see, if it was read as far away.

    It shows in the lowest third, where the rest of the picture is near.
    """
    low = np.s_[len(known) * 2 // 3 :: 1 + len(known) // 100]
    inverse, known = inverse[low], known[low]
    if not known.any():
        return 0
    wrong = (known & (inverse < np.median(inverse[known]) / 20)).sum(axis=0)
    first_sound = int(np.argmax(known.sum(axis=0) > 2 * wrong))
    return first_sound if wrong[:first_sound].any() and first_sound < known.shape[1] / 8 else 0


def _least_credible(samples: _Samples) -> np.ndarray:
    """Stereo leaves specks and strips that are far too distant where it loses its match, beside holes.

    They are judged by the farthest of the well-measured surfaces around them.
    """
    from scipy import ndimage

    shape = samples.shares.shape
    reach = max(1, round(_WIDE_REACH * max(shape)))
    window = 2 * reach + 1
    smooth = Smoother(np.zeros((*shape, 3), np.uint8), reach / 2, 2)
    is_dense = np.median(samples.shares[samples.shares > 0]) > 0.5
    ratios = (_OUTLIER_AMONG_HOLES if is_dense else _OUTLIER), _OUTLIER  # a LiDAR's lone returns are sound
    floor = np.zeros(shape)
    for _ in range(3):  # each round uncovers the outliers that the last ones hid
        kept = samples.means >= floor
        cover = ndimage.uniform_filter(samples.shares * kept, window, np.float64, mode="constant")
        # Trust falls steeply where holes are commoner than they are in the picture as a whole.
        trust = kept * np.minimum(cover / np.median(cover[samples.shares * kept > 0]), 1) ** 8
        surroundings = _Samples(*smooth(samples.sums * trust, samples.shares * trust)).means
        floor = np.interp(trust, (0, 0.05), ratios) * ndimage.minimum_filter(surroundings, window)
    beside_holes = ndimage.minimum_filter(samples.shares, window) < 0.999
    return (floor * beside_holes).astype(np.float32)


def _spread(samples: _Samples, fine_guide: np.ndarray, coarse_guide: np.ndarray) -> np.ndarray:
    """A value for every pixel of the fine grid."""
    coarse = coarse_guide.shape[:2]
    wide = _Samples(*Smoother(coarse_guide, _WIDE_REACH * max(coarse), 3)(*samples.resized(coarse))).means
    sums, shares = Smoother(fine_guide, _FINE_REACH, 2)(*samples)
    return ((sums + _FAINT * resized(wide, sums.shape)) / (shares + _FAINT)).astype(np.float32)

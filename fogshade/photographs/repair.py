"""A sensor's or a model's depth, made whole and brought to the picture's size along the picture's edges.

The depth of surfaces and the likelihood of sky are found on a grid of limited size. The sky then pushes each
pixel away, and the result is enlarged.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..depth import checked_depth, find_holes
from ..errors import FogError
from ..files.pixels import checked_image
from .completion import complete
from .guided import Shape, enlarged, guide_of, nearest, resized, shape_within

SAME_SHAPE = 0.02  # by which the ratio of the sides may differ, for their rounding
_FINE_PIXELS = 600_000  # of the grid on which the work is done

_NEAREST = np.float32(1e-20)  # keeps sums of inverse depth finite
_SKY = np.float32(np.inf)


def repair_depth(
    color: ArrayLike,
    depth: ArrayLike,
    sky: ArrayLike | None = None,
    *,
    linear: bool = False,
    stretch: float = SAME_SHAPE,
    refine: bool | None = None,
    repair_model: str | None = None,
) -> np.ndarray:
    """Float32 depth of the picture's size, with no holes, and with inf for the sky.

    `depth` is floats, in which 0, negative and NaN are holes. Without holes, it is kept as it is. It may
    have another resolution than `color`, if the ratio of its sides is the same to within `stretch`.
    `sky` is true where the sky is; without it, the picture tells the sky from other holes.
    `linear` says that `color` is light, and not sRGB.
    `refine` removes noise and speckles, and moves outlines to the picture's. By default, that is done to
    depth that has both holes and noise, as stereo's or an RGB-D camera's has.
    `repair_model` is "facebook/dinov2-small", or a folder with a copy of it. It helps to repair and refine.
    """
    color = checked_image("color", color)
    depth = checked_depth(depth)
    shape = color.shape[:2]
    check_shapes("color", shape, "depth", depth.shape, stretch)
    mask = None if sky is None else np.asarray(sky, bool)
    if mask is not None:
        check_shapes("color", shape, "sky", mask.shape)
    if depth.size > shape[0] * shape[1]:
        depth = nearest(depth, shape)
    holes = find_holes(depth)
    if holes.all():
        raise FogError("depth has nothing to fill its holes from: every value is 0, negative or NaN.")

    if holes.any() or refine or depth.shape != shape:
        guide = guide_of(color, linear)
        if holes.any():
            depth = _completed(resized(guide, depth.shape), depth, mask, refine, repair_model)
        if depth.shape != shape:
            depth = _reciprocal(enlarged(inverse_of(depth), resized(guide, depth.shape), guide))
        if refine and not holes.any():
            depth = _completed(guide, depth, mask, refine, repair_model)
    return depth if mask is None else np.where(nearest(mask, shape), _SKY, depth)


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


def inverse_of(depth: np.ndarray) -> np.ndarray:
    """0 in the holes too."""
    return 1 / np.where(depth > 0, np.maximum(depth, _NEAREST), _SKY)


def _reciprocal(values: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore", over="ignore"):
        return 1 / values


def _completed(
    guide: np.ndarray,
    depth: np.ndarray,
    mask: np.ndarray | None,
    refine: bool | None,
    model: str | None,
) -> np.ndarray:
    """Depth without holes, of the same size."""
    inverse = inverse_of(depth)
    if not inverse.any():
        return np.full_like(depth, _SKY)
    fine_guide = resized(guide, shape_within(depth.shape, _FINE_PIXELS))
    given_sky = None if mask is None else resized(mask, fine_guide.shape[:2])
    result, sky, kept = complete(fine_guide, inverse, depth > 0, given_sky, refine, model)
    if mask is None:  # a given sky is put in later, to the pixel
        result = _pushed_away(result, sky)
    return np.where(kept, depth, _reciprocal(enlarged(result, fine_guide, guide, ~kept)))


def _pushed_away(inverse: np.ndarray, sky: np.ndarray) -> np.ndarray:
    """Adds a distance that is small for a little sky, and infinite for a pixel that is all sky.

    The distance is sky² / (1 - sky) times that of the scene's far things, so the sky in a near tree fades as
    well as that in a far one.
    """
    far = np.percentile(inverse[::4, ::4], 10)
    clear = 1 - sky
    return inverse * (clear / (clear + sky**2 * (inverse / far))).astype(np.float32)

"""From one depth for each patch of a picture to one for each pixel.

Single measurements are unreliable in trees and beside outlines, where each would leave a blot. So a patch's
depth comes first. Its outlines move to the picture's, and a measurement adds detail as far as it agrees.
"""

import numpy as np

from .guided import Samples, Smoother, blurred, falloff, resized
from .patches import Measurements, patch_size

# Lengths are in patches, and depths are logarithms.
_OUTLINE_REACH = 1.2
_DETAIL_REACH = 0.5
_BLUR = 0.12  # over which depth crosses even the sharpest edge

_BEND = 0.03  # a departure from a plane that halves the weight of a patch's depth
_FARTHER = 0.25  # than the patches around it, which multiplies that weight by e
_PLANE = 0.015  # with less, the patches' slope is kept, whatever edges are painted on it
_STRAY = 0.15  # a distance from the depths of all patches nearby that halves a measurement's weight
_DETAIL = 0.1  # a departure from the smooth depth that is small enough to be a surface's own shape

# Weights, beside 1 for a pixel of a flat patch.
_AT_OUTLINE = 0.07
_MEASUREMENT = 10  # of one that stands alone. Many close together weigh 1 for each pixel
_MEASURED_DETAIL = 30


def sharpened(
    patches: np.ndarray, guide: np.ndarray, measured: Measurements, solidity: np.ndarray
) -> np.ndarray:
    """Log depth for each pixel, from that of `patches`. `solidity` is a weight that is near 0 in the sky."""
    patch = patch_size(guide.shape, patches.shape)
    smooth = _upsampled(patches, guide, measured, solidity, patch)
    detailed = smooth + _detail(smooth, guide, measured, solidity, patch)
    nearest = measured.log_depth[measured.places].min()
    return np.maximum(detailed, nearest).astype(np.float32)


def _upsampled(
    patches: np.ndarray, guide: np.ndarray, measured: Measurements, solidity: np.ndarray, patch: float
) -> np.ndarray:
    """The patches and the measurements that agree with them, smoothed along the picture."""
    shape = guide.shape[:2]
    rough = resized(patches, shape)
    bend = _bend(patches)

    # A near thing spreads into the patches around it, which would give it a dark halo.
    far_bias = np.exp(np.clip((patches - blurred(patches, 1)) / _FARTHER, -3, 3))
    patch_weights = solidity * resized((falloff(bend, _BEND) + _AT_OUTLINE) * far_bias, shape)
    density = resized(resized(measured.places, patches.shape), shape)
    agreement = measured.places * falloff(_stray(patches, measured), _STRAY)
    measured_weights = solidity * agreement / (1 / _MEASUREMENT + density)

    along_outlines = Smoother(guide, _OUTLINE_REACH * patch, 3, blur=_BLUR * patch)
    sums = rough * patch_weights + measured.log_depth * measured_weights
    smooth = Samples(*along_outlines(sums, patch_weights + measured_weights)).means
    is_plane = resized(falloff(blurred(bend, 0.5), _PLANE), shape)
    return smooth + is_plane * (rough - smooth)


def _detail(
    smooth: np.ndarray, guide: np.ndarray, measured: Measurements, solidity: np.ndarray, patch: float
) -> np.ndarray:
    """The measurements' small departures from `smooth`. It fades to 0 away from them."""
    nearby = Smoother(guide, _DETAIL_REACH * patch, 2, blur=2 * _BLUR * patch)
    residuals = measured.log_depth - smooth
    weights = _MEASURED_DETAIL * solidity * measured.places * falloff(residuals, _DETAIL, 4)
    sums, total_weights = nearby(residuals * weights, weights)
    return sums / (total_weights + 1)


def _bend(log_depth: np.ndarray) -> np.ndarray:
    """The departure from a plane, on which inverse depth is linear, and so equals its mean."""
    return np.abs(log_depth + np.log(blurred(np.exp(-log_depth.astype(np.float64)), 0.6)))


def _stray(patches: np.ndarray, measured: Measurements) -> np.ndarray:
    """How far each measurement lies outside the depths of the patches around it."""
    from scipy import ndimage

    shape = measured.places.shape
    least = resized(ndimage.minimum_filter(patches, 3), shape)
    most = resized(ndimage.maximum_filter(patches, 3), shape)
    return measured.log_depth - measured.log_depth.clip(least, most)

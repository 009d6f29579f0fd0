"""Telling a sensor's noisy depth from a renderer's or a scanner's exact depth."""

import numpy as np

_BLOCK = 16  # pixels
_LEAST_BLOCKS = 16  # fewer could all lie on outlines

# The standard deviation from a smooth surface, as a share of the depth. In the smoothest 15% of a map,
# half floats and Middlebury's scans give up to 3.7e-4, and RGB-D cameras and stereo give 6.8e-4 or more.
_ROUGH = 5e-4
_LEAST_SMOOTH = 0.15  # of the blocks


def is_noisy(inverse: np.ndarray) -> bool:
    """Whether a map of inverse depth, with 0 in its holes, is rough in most places and smooth in hardly any.

    A level block counts as neither: it may be a wall that faces the camera, or one step of whole disparities.
    """
    rows, columns = (side // _BLOCK for side in inverse.shape)
    grid = inverse[: rows * _BLOCK, : columns * _BLOCK].reshape(rows, _BLOCK, columns, _BLOCK)
    blocks = grid.swapaxes(1, 2).reshape(-1, _BLOCK**2)
    blocks = blocks[blocks.all(axis=1)]
    if len(blocks) < _LEAST_BLOCKS:
        return False
    blocks /= blocks.max(axis=1, keepdims=True)
    is_rough = _residuals(blocks).std(axis=1) > _ROUGH
    is_smooth = ~is_rough & (blocks.min(axis=1) < 1)
    return bool(is_rough.mean() > 0.5 and is_smooth.mean() < _LEAST_SMOOTH)


def _residuals(blocks: np.ndarray) -> np.ndarray:
    """From the quadratic surface that fits each block best, so that a curved thing is smooth too."""
    y, x = np.indices((_BLOCK, _BLOCK), np.float32).reshape(2, -1)
    basis = np.linalg.qr(np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=1)).Q
    return blocks - blocks @ basis @ basis.T

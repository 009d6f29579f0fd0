"""A mesh's texture, and a pixel block's pixels."""

import moderngl
import numpy as np

from ...errors import FogError
from ...mesh import Mesh, PixelBlock, with_alpha
from ..gl.entry_points import EntryPoints
from .targets import FORMATS

_WIDENED_PIXELS = 8192**2  # past this, twice the memory matters more than a level


def texture(
    ctx: moderngl.Context, gl: EntryPoints, pixels: np.ndarray, max_side: int, software: bool = False
) -> moderngl.Texture:
    height, width, channels = pixels.shape
    if max(width, height) > max_side:
        raise FogError(f"a texture must be at most {max_side:,} pixels a side here; got {width}×{height}.")
    if software and pixels.dtype == np.uint8 and width * height <= _WIDENED_PIXELS:
        # llvmpipe filters bytes in fixed point: a level off, and barely faster.
        pixels = pixels * np.uint16(257)
    made = ctx.texture((width, height), channels, pixels, dtype=FORMATS[pixels.dtype.char][0])
    made.filter = moderngl.LINEAR, moderngl.LINEAR
    return gl.check_memory(made)


class Block:
    """A pixel block as a quad whose four corners all stand at the raster position."""

    def __init__(
        self, ctx: moderngl.Context, gl: EntryPoints, block: PixelBlock, indexed: bool, max_side: int
    ) -> None:
        pixels = block.pixels
        texels = np.empty((*pixels.shape[:2], 4), np.float32)
        texels[...] = with_alpha(pixels).clip(0, 1) if pixels.ndim == 3 else block.color
        if indexed:
            texels[..., 0] = pixels if pixels.ndim == 2 and pixels.dtype != bool else block.color_index
        if pixels.dtype == bool:
            texels[~pixels, 3] = -1
        self.texture = texture(ctx, gl, texels, max_side)
        self.texture.filter = moderngl.NEAREST, moderngl.NEAREST
        self.quad = Mesh(
            np.array([block.position] * 4),
            np.array([0, 1, 2, 2, 1, 3]),
            uvs=np.array([(0, 0), (1, 0), (0, 1), (1, 1)]),
            fog_coords=block.fog_coord,
            blend=block.blend,
        )

    def release(self) -> None:
        self.texture.release()

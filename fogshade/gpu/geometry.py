"""A mesh's arrays on the GPU. Meshes that share an array share its buffer."""

from dataclasses import dataclass
from typing import Any

import moderngl
import numpy as np

from ..errors import FogError
from ..mesh import Mesh, PixelBlock, with_alpha
from .caches import WhileAlive
from .programs import Program, matrix_bytes
from .targets import FORMATS

_MODES: dict[str, Any] = {"triangles": moderngl.TRIANGLES, "lines": moderngl.LINES, "points": moderngl.POINTS}
_WIDENED_PIXELS = 8192**2  # past this, twice the memory matters more than a level
_LAST_ROW = [0.0, 0.0, 0.0, 1.0]


@dataclass
class _Positions:
    buffer: moderngl.Buffer
    origin: np.ndarray  # the translation that was taken out of them

    def release(self) -> None:
        self.buffer.release()


class Geometry:
    """What it takes to draw one mesh. It never holds the mesh, whose end is what releases it."""

    def __init__(self, ctx: moderngl.Context, shared: WhileAlive, mesh: Mesh) -> None:
        self._ctx, self._shared = ctx, shared
        self._arrays: dict[Program, moderngl.VertexArray] = {}
        self._positions = shared.get(mesh.positions, lambda: self._centred(mesh.positions), "positions")
        self._instances: moderngl.Buffer | None = None
        transform = mesh.transform @ self._positions.origin
        self.count, self._mode = len(transform) if transform.ndim == 3 else 1, _MODES[mesh.primitive]
        self.projective = mesh.positions.shape[1] == 4 or not is_affine(transform)
        if transform.ndim == 3:
            instances, transform = transform, _translation(_far_centre(transform[:, :3, 3]))
            self._instances = ctx.buffer(matrix_bytes(_translation(-transform[:3, 3]) @ instances))
        moved = (transform != np.eye(4)).any()
        self.matrices = np.stack([transform, transform, normal_matrix(transform)]) if moved else None
        self.defines = {
            "HOMOGENEOUS": mesh.positions.shape[1] == 4,
            "INSTANCED": self._instances is not None,
            "TRANSLUCENT": mesh.colors.shape[-1] == 4,
            "LIT": mesh.normals is not None,
            "TEXTURED": mesh.texture is not None,
            "CUTOFF": mesh.alpha_cutoff > 0,
            "CLAMPED": not (_in_range(mesh.colors) and (mesh.texture is None or _in_range(mesh.texture))),
            "FLAT": mesh.flat,
        }

    def _centred(self, positions: np.ndarray) -> _Positions:
        centre = _far_centre(positions) if positions.shape[1] == 3 else np.zeros(3)
        shifted = positions - centre if centre.any() else positions
        return _Positions(self._ctx.buffer(shifted.astype(np.float32, copy=False)), _translation(centre))

    def _buffer(self, array: np.ndarray) -> moderngl.Buffer:
        return self._shared.get(array, lambda: self._ctx.buffer(array))

    def draw(self, mesh: Mesh, program: Program) -> None:
        array = self._arrays.get(program)
        if array is None:
            array = self._arrays[program] = self._vertex_array(mesh, program.native)
        array.render(self._mode, instances=self.count)

    def _vertex_array(self, mesh: Mesh, program: moderngl.Program) -> moderngl.VertexArray:
        content = [(self._positions.buffer, f"{mesh.positions.shape[1]}f", "in_position")]
        if self._instances:
            content.append((self._instances, "16f/i", "in_instance"))
        for name, array, axes in (
            ("in_color", mesh.colors, 2),
            ("in_normal", mesh.normals, 2),
            ("in_uv", mesh.uvs, 2),
            ("in_coord", mesh.fog_coords, 1),
            ("in_index", mesh.color_indices, 1),
        ):
            if array is not None and program.get(name, None) is not None:
                layout = f"{array.shape[-1] if axes == 2 else 1}f{'' if array.ndim == axes else '/r'}"
                content.append((self._buffer(array), layout, name))
        indices = None if mesh.indices is None else self._buffer(mesh.indices)
        return self._ctx.vertex_array(program, content, index_buffer=indices)

    def release(self) -> None:
        for owned in filter(None, [*self._arrays.values(), self._instances]):
            owned.release()


def texture(
    ctx: moderngl.Context, pixels: np.ndarray, max_side: int, software: bool = False
) -> moderngl.Texture:
    height, width, channels = pixels.shape
    if max(width, height) > max_side:
        raise FogError(f"a texture must be at most {max_side:,} pixels a side here; got {width}×{height}.")
    if software and pixels.dtype == np.uint8 and width * height <= _WIDENED_PIXELS:
        pixels = pixels * np.uint16(
            257
        )  # llvmpipe filters bytes in fixed point: a level off, and barely faster
    made = ctx.texture((width, height), channels, pixels, dtype=FORMATS[pixels.dtype.char][0])
    made.filter = moderngl.LINEAR, moderngl.LINEAR
    return made


class Block:
    """A pixel block as a quad whose four corners all stand at the raster position."""

    def __init__(self, ctx: moderngl.Context, block: PixelBlock, indexed: bool, max_side: int) -> None:
        pixels = block.pixels
        texels = np.empty((*pixels.shape[:2], 4), np.float32)
        texels[...] = with_alpha(pixels).clip(0, 1) if pixels.ndim == 3 else block.color
        if indexed:
            texels[..., 0] = pixels if pixels.ndim == 2 and pixels.dtype != bool else block.color_index
        if pixels.dtype == bool:
            texels[~pixels, 3] = -1
        self.texture = texture(ctx, texels, max_side)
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


def is_affine(matrices: np.ndarray) -> bool:
    return all(row == _LAST_ROW for row in matrices.reshape(-1, 4, 4)[:, 3].tolist())


def normal_matrix(matrix: np.ndarray) -> np.ndarray:
    """The inverse transpose up to a positive scale, from cofactors, so that it exists for every matrix."""
    scale = float(np.abs(matrix[:3, :3]).max()) or 1.0
    (a, b, c), (d, e, f), (g, h, i) = (matrix[:3, :3] / scale).tolist()
    rows = [
        [e * i - f * h, f * g - d * i, d * h - e * g, 0],
        [c * h - b * i, a * i - c * g, b * g - a * h, 0],
        [b * f - c * e, c * d - a * f, a * e - b * d, 0],
        [0, 0, 0, 0],
    ]
    return np.array(rows) * (-1 if a * rows[0][0] + b * rows[0][1] + c * rows[0][2] < 0 else 1)


def _far_centre(points: np.ndarray) -> np.ndarray:
    """A point among these if they lie far from the origin, where float32 would blur them; or else zero."""
    some = points[:: max(len(points) // 256, 1)].astype(float)
    return some[0] if np.abs(some[0]).max() > 16 * np.abs(some - some[0]).max() else np.zeros(3)


def _translation(offset: np.ndarray) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def _in_range(colors: np.ndarray) -> bool:
    return colors.dtype == np.uint8 or bool(colors.min() >= 0 and colors.max() <= 1)

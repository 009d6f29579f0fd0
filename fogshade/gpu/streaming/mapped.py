"""The fast paths of OpenGL 4.4: transfers through mapped buffers, and a compute shader over packed pixels.

Work is started and waited for in separate steps, so that a stream keeps the GPU and the host busy together.
"""

import ctypes
import weakref
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...fog import needs
from ...shading.variants import Variant, variant
from ..gl import enums as GL
from ..gl.context import Context
from ..gl.memory import DEVICE, DOWNLOAD, UPLOAD, Buffer, Lease, Pool, wrapped
from ..passes.images import Fogging
from ..passes.programs import Programs, levels
from ..passes.targets import Target
from .copying import Copier

_GROUP = 256  # invocations
# An invocation's pixels are written out one by one, so the longer a fog's maths, in characters, the fewer it
# takes: sixteen run a fifth faster than four on llvmpipe, and take four times as long to compile.
_SHORT_MATHS, _LONG_MATHS = 2_500, 15_000
_MANY_PIXELS = 1 << 17
_BYTE, _FLOAT = np.dtype(np.uint8), np.dtype(np.float32)


@dataclass
class Source:
    """A picture and its depth, in buffers. For the factor alone there is no colour."""

    color: Lease | None
    depth: Lease
    staged: "Source | None" = None  # the host buffers that fill these, held until the GPU has read them


@dataclass
class Pending:
    """A picture that the GPU is still writing."""

    result: Lease
    shape: tuple[int, ...]
    source: Source | None = None  # held until the GPU has read it


class Mapped:
    def __init__(self, context: Context, programs: Programs) -> None:
        self._gl, self._programs, self._software = context.gl, programs, programs.software
        self._downloads: weakref.WeakSet[Buffer] = weakref.WeakSet()

        def download(size: int) -> Buffer:
            self._downloads.add(buffer := Buffer(context, size, DOWNLOAD))
            return buffer

        self._down = Pool(download, writeable=False)
        self._up = Pool(lambda size: Buffer(context, size, UPLOAD))
        self._device = Pool(lambda size: Buffer(context, size, DEVICE))
        # Hardware drivers with this extension take only whole pages, and are slow to pin them.
        extensions = context.ctx.extensions if "llvmpipe" in context.driver else ()
        self._wraps_arrays = "GL_AMD_pinned_memory" in extensions
        self._textures = (ctypes.c_uint * 2)()
        self._gl.GenTextures(2, self._textures)

    def reads_in_place(self, color: np.ndarray, depth: np.ndarray) -> bool:
        """Whether `fog_in_place` can take these arrays: whole texels, where SIMD loads may fetch them."""
        arrays = all(array.flags.c_contiguous and array.ctypes.data % 16 == 0 for array in (color, depth))
        return arrays and depth.dtype == _FLOAT and depth.size % 4 == 0 and self._wraps_arrays

    def fog_in_place(
        self, color: np.ndarray, depth: np.ndarray, out: np.ndarray, fogging: Fogging
    ) -> np.ndarray:
        """Fogs the caller's arrays straight into `out`, and is done with all three when it returns."""
        gl = self._gl
        with wrapped(gl, color) as pixels, wrapped(gl, depth) as depths, wrapped(gl, out) as result:
            self._dispatch(Source(pixels, depths), fogging, result)
            gl.Finish()
        return out

    def upload(self, color: np.ndarray | None, depth: np.ndarray, copier: Copier) -> Source:
        """Copies a picture to where the GPU can reach it."""
        host = self._source(self._up, depth.shape, color)
        pairs = [(np.asarray(to), given) for to, given in ((host.color, color), (host.depth, depth)) if to]
        copier.copy(*pairs)  # type: ignore[arg-type]
        if self._software:
            return host
        # A real GPU's shaders are slow to read across the bus, and its copy engines are fast.
        device = self._source(self._device, depth.shape, color)
        for to, given in ((device.color, host.color), (device.depth, host.depth)):
            if to and given:
                to.block.copy_from(given.block)
        return Source(device.color, device.depth, host)

    def _source(self, pool: Pool, shape: tuple[int, ...], color: np.ndarray | None) -> Source:
        depth = _padded(pool, (*shape[:2], 1), _FLOAT)
        return Source(
            None if color is None else _padded(pool, (*shape[:2], color.shape[2]), color.dtype), depth
        )

    def capture(self, target: Target, shape: tuple[int, ...]) -> Source:
        """Keeps a view's unfogged colour and its depth, to be fogged many times."""
        source = self._source(self._device, shape, np.empty((0, 0, 4), _BYTE))
        for layer, lease in enumerate(filter(None, (source.color, source.depth))):
            target.read(0, lease.shape[2], lease.dtype, lease.block.name, layer)
        return source

    def start_download(self, target: Target, shape: tuple[int, ...], dtype: np.dtype) -> Pending:
        result = self._down.lease(shape, dtype)
        target.read(0, shape[2] if len(shape) == 3 else 1, dtype, result.block.name)
        result.block.fence()
        return Pending(result, shape)

    def start_fog(self, source: Source, fogging: Fogging, shape: tuple[int, ...]) -> Pending:
        like = source.color or source.depth
        result = _padded(self._down, like.shape, like.dtype)
        written = result if self._software else _padded(self._device, like.shape, like.dtype)
        self._dispatch(source, fogging, written)
        if written is not result:
            result.block.copy_from(written.block)
        result.block.fence()
        return Pending(result, shape, source)

    def _dispatch(self, source: Source, fogging: Fogging, written: Lease) -> None:
        gl, like = self._gl, source.color or source.depth
        height, width, count = like.shape
        length = _maths_length(variant(fogging.fog))
        is_long_picture = height * width >= _MANY_PIXELS and height * width % 16 == 0
        pixels = 16 if self._software and is_long_picture and length < _SHORT_MATHS else 4
        defines = {
            "GROUP": _GROUP,
            "PIXELS": pixels,
            "KEEPS_LOOP": length > _LONG_MATHS,
            "CHANNELS": count,
            "BITS": like.dtype.itemsize * 8,
            "LEVELS": levels(like.dtype),
            "BRIGHTENED": needs(fogging.fog, "glow"),
        }
        program = fogging.program(self._programs, "packed", defines)
        program.set("u_width", width)
        program.set("u_runs", runs := -(-height * width // pixels))
        words = GL.RGBA32UI if pixels == 16 else GL.R32UI
        for unit, (lease, layout) in enumerate(((like, words), (source.depth, GL.RGBA32F))):
            gl.ActiveTexture(GL.TEXTURE0 + unit)
            gl.BindTexture(GL.TEXTURE_BUFFER, self._textures[unit])
            gl.TexBuffer(GL.TEXTURE_BUFFER, layout, lease.block.name)
        gl.BindBufferBase(GL.SHADER_STORAGE_BUFFER, 0, written.block.name)
        program.native.run(-(-runs // _GROUP))
        gl.MemoryBarrier(GL.BUFFER_UPDATE_BARRIER_BIT | GL.CLIENT_MAPPED_BUFFER_BARRIER_BIT)

    @property
    def lent(self) -> int:
        """How many buffers for results exist, in the pool or in users' hands."""
        return len(self._downloads)

    def release(self) -> None:
        self._gl.DeleteTextures(2, self._textures)
        self.empty_pools()

    def empty_pools(self) -> None:
        for pool in (self._down, self._up, self._device):
            pool.release()


@lru_cache(maxsize=256)
def _maths_length(shading: Variant) -> int:
    return len(shading.library(("fog_factor_at", "fog_blend_at")).code)


def _padded(pool: Pool, shape: tuple[int, ...], dtype: np.dtype) -> Lease:
    """A lease with room for whole groups of four pixels."""
    return pool.lease(shape, dtype, -(shape[0] * shape[1]) % 4 * shape[2] * dtype.itemsize)

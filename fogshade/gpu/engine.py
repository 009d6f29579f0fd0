"""All that a renderer holds on the GPU, and the order in which a frame is drawn.

Its methods run where the context is current, one call at a time, through `run`.
"""

import ctypes
import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ..errors import ContextError
from .gl import enums as GL
from .gl import state
from .gl.context import Context, describe, is_software
from .gl.host import HostContext
from .gl.memory import HostBlock, Pool
from .passes.frame import Frame
from .passes.images import ImagePass
from .passes.meshes import MeshPass
from .passes.programs import Programs
from .passes.targets import Target, Targets
from .streaming.copying import Copier
from .streaming.mapped import Mapped, Pending

T = TypeVar("T")

_LARGE_FRAME = 1 << 19  # pixels, from which a GPU's time outweighs a few more calls from Python
_MAX_LENT = 24  # borrowed pictures are pinned memory; past this many, keepers get copies
_FAR, _NEARLY_FAR = (ctypes.c_float * 1)(1), 1 - 2**-22
_BYTE, _SHORT, _FLOAT = map(np.dtype, (np.uint8, np.uint16, np.float32))


class Engine:
    def __init__(self, context: Context | HostContext, tunable: bool, fast_paths: bool) -> None:
        ctx, gl = context.ctx, context.gl
        state.prepare(gl)
        self._gl, self.driver = gl, describe(gl)
        self._is_guest, self._is_closed = isinstance(context, HostContext), False
        self.software = is_software(self.driver)
        self.programs = Programs(ctx, self.software)
        self.targets = Targets(ctx, gl)
        self.meshes = MeshPass(ctx, gl, self.programs, self.targets.max_side, tunable)
        self.images = ImagePass(ctx, gl, self.programs, self.targets, tunable)
        self._results, self.copier = Pool(HostBlock), Copier()
        self.mapped: Mapped | None = None
        if isinstance(context, Context) and fast_paths and ctx.version_code >= 440:
            self.mapped = Mapped(context, self.programs)

    def run(self, function: Callable[..., T], *args: Any) -> T:
        """A call that fails may leave anything half done, so nothing that it could have touched is kept."""
        if self._is_closed:
            raise ContextError("this renderer is closed.")
        try:
            result = function(*args)
            if not self._is_guest:  # a host's errors are for the host to read
                self._gl.check_memory()
            return result
        except BaseException:
            self._start_afresh()
            raise

    def _start_afresh(self) -> None:
        self._gl.Finish()  # with memory that is about to be freed
        state.prepare(self._gl)
        self.programs.forget_uniforms()
        for cache in (self.meshes, self.images, self.targets, self._results):
            cache.release()
        if self.mapped:
            self.mapped.empty_pools()

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._start_afresh()
            self.programs.release()
            self.copier.release()
            if self.mapped:
                self.mapped.release()

    def render(self, frame: Frame, out: np.ndarray | None = None) -> np.ndarray:
        """Draws first, so that finding memory for the result overlaps with the GPU's work."""
        target = self.draw_offscreen(frame)
        if out is None:
            lease = self._results.lease(frame.options.shape(frame.camera), frame.options.dtype)
            out, address = np.asarray(lease), lease.block.address
        else:
            address = out.ctypes.data
        target.read(address, frame.channels, out.dtype)
        return out

    def draw_offscreen(self, frame: Frame) -> Target:
        dtype, is_premultiplied = frame.options.dtype, frame.is_premultiplied
        if is_premultiplied and dtype == _BYTE:
            dtype = _SHORT  # dividing by alpha would magnify a byte's steps
        layers: Any = ((4, _BYTE), (1, _FLOAT)) if frame.surface else ((frame.channels, dtype),)
        target = self.targets.bind(frame.camera.size, layers, frame.options.samples)
        self.draw(frame)
        return self.images.straighten(frame, target) if is_premultiplied else target

    def draw(self, frame: Frame, clear: bool = True) -> None:
        opaque, blended = self.meshes.sorted(frame)
        gl = self._gl
        if clear:
            gl.ClearBufferfv(GL.DEPTH, 0, _FAR)
        if clear and self._paints_last(frame):
            gl.DepthRange(0, _NEARLY_FAR)  # so that a surface on the far plane is not painted over
            self.meshes.draw(frame, opaque)
            if not self.software:
                gl.Flush()  # the GPU need not wait for the rest
            gl.DepthRange(1, 1)
            self.images.paint(frame)
            gl.DepthRange(0, _NEARLY_FAR)
            self.meshes.draw(frame, blended)
            gl.DepthRange(0, 1)
            return
        if clear and (frame.has_sky or frame.dithers):
            self.images.paint(frame)
        elif clear:
            self.images.clear(frame)
        self.meshes.draw(frame, opaque + blended)

    def _paints_last(self, frame: Frame) -> bool:
        """Painting only what the meshes left is cheaper for a sky, and on GPUs that have no fast clear."""
        is_large_on_a_gpu = not self.software and math.prod(frame.camera.size) >= _LARGE_FRAME
        if not (frame.has_sky or is_large_on_a_gpu):
            return False
        is_final_color = frame.options.output == "color" and not (frame.surface or frame.is_premultiplied)
        return is_final_color and frame.owns_depth and frame.fog.distance != "window_z"  # it moves window z

    def array(self, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
        return np.asarray(self._results.lease(shape, dtype))

    def copy(self, array: np.ndarray, dtype: np.dtype) -> np.ndarray:
        copy = self.array(array.shape, dtype)
        self.copier.copy((copy, array))
        return copy

    def finish(self, started: np.ndarray | Pending, borrow: bool = False) -> np.ndarray:
        """Waits for a picture, and gives it as the user gets it."""
        if isinstance(started, Pending):
            started.result.block.wait()
            picture = np.asarray(started.result).reshape(started.shape)
            if not (borrow and self.mapped and self.mapped.lent <= _MAX_LENT):
                picture = self.copy(picture, picture.dtype)
        else:
            picture = started
        if borrow:
            picture.flags.writeable = False
        return picture

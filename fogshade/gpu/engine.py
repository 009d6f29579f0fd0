"""The plain path, which needs OpenGL 3.3 alone. Its methods run where the context is current."""

import ctypes
import math
from typing import Any

import moderngl
import numpy as np

from . import enums as GL
from . import state
from .context import describe, is_software
from .entry_points import EntryPoints
from .image_pass import ImagePass
from .mesh_pass import Frame, MeshPass
from .programs import Programs
from .targets import Target, Targets

_LARGE_FRAME = 1 << 19  # pixels, from which a GPU's time outweighs a few more calls from Python
_FAR, _NEARLY_FAR = (ctypes.c_float * 1)(1), 1 - 2**-22
_SURFACE_LAYERS = (4, np.dtype(np.uint8)), (1, np.dtype(np.float32))


class Engine:
    def __init__(self, ctx: moderngl.Context, gl: EntryPoints, tunable: bool) -> None:
        state.prepare(gl)
        self._gl, self.driver = gl, describe(gl)
        self.software = is_software(self.driver)
        self.programs = Programs(ctx, self.software)
        self.targets = Targets(ctx, gl)
        self.meshes = MeshPass(ctx, gl, self.programs, self.targets.max_side, tunable)
        self.images = ImagePass(ctx, gl, self.programs, self.targets, tunable)

    def draw(self, frame: Frame, clear: bool = True) -> None:
        opaque, blended = self.meshes.sorted(frame)
        gl = self._gl
        if clear:
            gl.ClearBufferfv(GL.DEPTH, 0, _FAR)
        if not (clear and self._paints_last(frame)):
            if clear:
                (self.images.paint if frame.has_sky else self.images.clear)(frame)
            return self.meshes.draw(frame, opaque + blended)
        try:
            gl.DepthRange(0, _NEARLY_FAR)  # so that a surface on the far plane is not painted over
            self.meshes.draw(frame, opaque)
            if not self.software:
                gl.Flush()  # the GPU need not wait for the rest
            gl.DepthRange(1, 1)
            self.images.paint(frame)
            gl.DepthRange(0, _NEARLY_FAR)
            self.meshes.draw(frame, blended)
        finally:
            gl.DepthRange(0, 1)

    def _paints_last(self, frame: Frame) -> bool:
        """Painting only what the meshes left is cheaper for a sky, and on GPUs that have no fast clear."""
        if (
            frame.surface
            or not frame.flipped
            or frame.options.output != "color"
            or frame.fog.distance == "window_z"
        ):
            return False
        return frame.has_sky or (not self.software and math.prod(frame.camera.size) >= _LARGE_FRAME)

    def draw_offscreen(self, frame: Frame) -> Target:
        layers: Any = _SURFACE_LAYERS if frame.surface else ((channels(frame), frame.options.dtype),)
        target = self.targets.bind(frame.camera.size, layers, frame.options.samples)
        self.draw(frame)
        return target

    def render(self, frame: Frame, out: np.ndarray | None, allocate: Any) -> np.ndarray:
        """Draws first, so that finding memory for the result overlaps with the GPU's work."""
        target = self.draw_offscreen(frame)
        if out is None:
            lease = allocate(frame.options.shape(frame.camera), frame.options.dtype)
            out, address = np.asarray(lease), lease.block.address
        else:
            address = out.ctypes.data
        target.read(address, channels(frame), out.dtype)
        return out

    def release(self) -> None:
        for part in (self.meshes, self.images, self.targets, self.programs):
            part.release()


def channels(frame: Frame) -> int:
    return 4 if frame.options.output == "color" else 1

"""The plain path, which needs OpenGL 3.3 alone. Its methods run where the context is current."""

from typing import Any

import moderngl
import numpy as np

from . import state
from .entry_points import EntryPoints
from .image_pass import ImagePass
from .mesh_pass import Frame, MeshPass
from .programs import Programs
from .targets import Target, Targets

_SURFACE_LAYERS = (4, np.dtype(np.uint8)), (1, np.dtype(np.float32))


class Engine:
    def __init__(self, ctx: moderngl.Context, gl: EntryPoints, tunable: bool) -> None:
        state.prepare(gl)
        self.programs = Programs(ctx)
        self.targets = Targets(ctx, gl)
        self.meshes = MeshPass(ctx, gl, self.programs, self.targets.max_side, tunable)
        self.images = ImagePass(ctx, gl, self.programs, self.targets, tunable)

    def draw(self, frame: Frame, clear: bool = True) -> None:
        if clear:
            self.images.backdrop(frame)
        self.meshes.draw(frame)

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

"""Draws meshes and pixel blocks into the bound framebuffer."""

import math
from dataclasses import dataclass
from typing import Any

import moderngl
import numpy as np

from ..camera import Camera
from ..fog import Fog
from ..job import Options, opaque_and_blended
from ..mesh import Drawable, Mesh, PixelBlock
from ..shading.variants import variant
from . import enums as GL
from .batches import batched
from .caches import WhileAlive
from .entry_points import EntryPoints
from .geometry import Block, Geometry, is_affine, normal_matrix, texture
from .programs import Defines, Program, Programs, matrix_bytes

# Source and destination factors for colour, then for alpha.
_BLEND_FACTORS = {
    "alpha": (GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA, GL.ONE, GL.ONE_MINUS_SRC_ALPHA),
    "premultiplied": (GL.ONE, GL.ONE_MINUS_SRC_ALPHA, GL.ONE, GL.ONE_MINUS_SRC_ALPHA),
    "additive": (GL.SRC_ALPHA, GL.ONE, GL.ZERO, GL.ONE),
    "multiply": (GL.ZERO, GL.SRC_COLOR, GL.ZERO, GL.ONE),
}


@dataclass
class Frame:
    """One picture to draw."""

    things: tuple[Drawable, ...]
    camera: Camera
    fog: Fog
    options: Options
    levels: int  # of the framebuffer, or 0 to leave rounding to it
    flipped: bool = True  # row 0 is the top, as in our own targets
    surface: bool = False  # write unfogged colour and signed depth, to be fogged later

    @property
    def has_sky(self) -> bool:
        """Whether the pixels that nothing covers differ with their rays, or at least with the fog's curve."""
        if self.options.output != "color":
            return self.options.output == "factor"
        return not self.surface and self.options.sky_color(self.fog) is not None


class _View:
    """What a camera adds to every mesh's matrices."""

    def __init__(self, camera: Camera, flipped: bool) -> None:
        clip = camera.projection @ camera.view
        clip[1] *= -1 if flipped else 1
        self.matrices = np.array([clip, camera.view, normal_matrix(camera.view)])
        self.unplaced = matrix_bytes(self.matrices)  # for a mesh with no transform
        self.projective = not is_affine(camera.view)

    def release(self) -> None:
        """It holds nothing on the GPU."""


class MeshPass:
    def __init__(
        self, ctx: moderngl.Context, gl: EntryPoints, programs: Programs, max_side: int, tunable: bool
    ) -> None:
        self._ctx, self._gl, self._programs = ctx, gl, programs
        self._max_side, self._tunable = max_side, tunable
        self._cache = WhileAlive()

    def sorted(self, frame: Frame) -> tuple[tuple[Drawable, ...], tuple[Drawable, ...]]:
        """What to draw, in as few calls as may be: the opaque things, and the blended ones."""
        self._cache.sweep()
        return opaque_and_blended(batched(frame.things, self._cache), frame.options.output)

    def draw(self, frame: Frame, things: tuple[Drawable, ...]) -> None:
        gl, camera, colored = self._gl, frame.camera, frame.options.output == "color"
        view = self._cache.get(camera, lambda: _View(camera, frame.flipped), frame.flipped)
        defines = {
            f"OUTPUT_{'SURFACE' if frame.surface else frame.options.output.upper()}": True,
            "LEVELS": frame.levels,
            "MULTISAMPLED": frame.options.samples > 1,
        }
        blending = False
        try:
            for thing in things:
                if colored and thing.blend != "opaque":
                    blending = True
                    gl.Enable(GL.BLEND)
                    gl.DepthMask(False)
                    gl.BlendFuncSeparate(*_BLEND_FACTORS[thing.blend])
                if isinstance(thing, PixelBlock):
                    self._block(thing, frame, view, defines)
                elif (
                    len(thing.positions)
                    and len(thing.transform)
                    and (thing.indices is None or len(thing.indices))
                ):
                    self._mesh(thing, frame, view, defines)
        finally:
            if blending:
                gl.Disable(GL.BLEND)
                gl.DepthMask(True)

    def _mesh(self, mesh: Mesh, frame: Frame, view: _View, defines: Defines, **uniforms: Any) -> None:
        geometry = self._cache.get(mesh, lambda: Geometry(self._ctx, self._cache, mesh))
        program = self._program(
            mesh, frame, {**geometry.defines, **defines, "PROJECTIVE": geometry.projective or view.projective}
        )
        placed = geometry.matrices
        program.set("u_matrices", view.unplaced if placed is None else matrix_bytes(view.matrices @ placed))
        for name, value in uniforms.items():
            program.set(name, value)
        if (pixels := mesh.texture) is not None:
            self._cache.get(
                pixels, lambda: texture(self._ctx, pixels, self._max_side, self._programs.software), "texture"
            ).use(0)
        geometry.draw(mesh, program)

    def _program(self, mesh: Mesh, frame: Frame, defines: Defines) -> Program:
        program = self._programs.get(
            "mesh", variant(frame.fog, tunable=self._tunable, blend=mesh.blend), defines
        )
        program.set_fog(frame.fog, frame.camera.view)
        program.set("u_light", frame.options.eye_light(frame.camera))
        program.set("u_alpha_cutoff", mesh.alpha_cutoff)
        return program

    def _block(self, block: PixelBlock, frame: Frame, view: _View, defines: Defines) -> None:
        camera, indexed = frame.camera, frame.options.output == "index"
        x, y, z, w = camera.projection @ camera.view @ (*block.position, 1)
        if w <= 0 or max(abs(x), abs(y), abs(z)) > w:
            return
        drawn = self._cache.get(block, lambda: Block(self._ctx, block, indexed, self._max_side), indexed)
        drawn.texture.use(0)
        # The block starts at the first pixel whose centre is not before the raster position.
        left, bottom = (
            math.ceil((at / w + 1) * side / 2 - 0.5) * 2 / side - 1
            for at, side in zip((x, y), camera.size, strict=True)
        )
        width, height = (
            2 * count / side for count, side in zip(block.pixels.shape[1::-1], camera.size, strict=True)
        )
        up = -1 if frame.flipped else 1
        defines = {**defines, "BLOCK": True, "TEXTURED": True}
        self._mesh(drawn.quad, frame, view, defines, u_block=(left, bottom * up, width, height * up))

    def release(self) -> None:
        self._cache.release()

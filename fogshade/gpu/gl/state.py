"""The OpenGL state that our passes rely on, and how a host program gets its own back."""

import ctypes
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from . import enums as GL
from .entry_points import EntryPoints

_TEXTURE_UNITS = 2
_OFF = (GL.BLEND, GL.CULL_FACE, GL.DITHER, GL.PROGRAM_POINT_SIZE, GL.RASTERIZER_DISCARD)
# A host that has us draw into its framebuffer means these. In our own framebuffers they are off.
_OFF_OFFSCREEN = (GL.SCISSOR_TEST, GL.STENCIL_TEST, GL.FRAMEBUFFER_SRGB)
_PIXEL_STORE = {GL.PACK_ALIGNMENT: 1, GL.PACK_ROW_LENGTH: 0, GL.UNPACK_ALIGNMENT: 1, GL.UNPACK_ROW_LENGTH: 0}


def prepare(gl: EntryPoints, offscreen: bool = True) -> None:
    for capability in _OFF + _OFF_OFFSCREEN * offscreen:
        gl.Disable(capability)
    if offscreen:
        gl.PolygonMode(GL.FRONT_AND_BACK, GL.FILL)
        gl.DepthRange(0, 1)
        gl.ColorMask(True, True, True, True)
    gl.Enable(GL.DEPTH_TEST)
    gl.DepthFunc(GL.LEQUAL)
    gl.DepthMask(True)
    gl.BlendEquationSeparate(GL.FUNC_ADD, GL.FUNC_ADD)
    gl.ProvokingVertex(GL.LAST_VERTEX_CONVENTION)
    gl.CullFace(GL.BACK)
    gl.BindBuffer(GL.PIXEL_PACK_BUFFER, 0)
    gl.BindBuffer(GL.PIXEL_UNPACK_BUFFER, 0)
    for name, value in _PIXEL_STORE.items():
        gl.PixelStorei(name, value)
    for unit in range(_TEXTURE_UNITS):
        gl.BindSampler(unit, 0)


@contextmanager
def borrowed(gl: EntryPoints, offscreen: bool) -> Iterator[None]:
    """Prepares a host's context, and afterwards leaves it as it was found."""

    def get(*names: int) -> list[int]:
        return [gl.integers(name)[0] for name in names]

    with ExitStack() as stack:
        later = stack.callback
        for capability in (GL.DEPTH_TEST, *_OFF, *_OFF_OFFSCREEN):
            later(gl.Enable if gl.IsEnabled(capability) else gl.Disable, capability)
        later(gl.Viewport, *gl.integers(GL.VIEWPORT, 4))
        later(gl.ColorMask, *gl.integers(GL.COLOR_WRITEMASK, 4))
        later(gl.PolygonMode, GL.FRONT_AND_BACK, gl.integers(GL.POLYGON_MODE, 2)[0])
        gl.GetDoublev(GL.DEPTH_RANGE, depth_range := (ctypes.c_double * 2)())
        later(gl.DepthRange, *depth_range)
        gl.GetDoublev(GL.POINT_SIZE, point_size := (ctypes.c_double * 1)())
        later(gl.PointSize, *point_size)
        later(gl.CullFace, *get(GL.CULL_FACE_MODE))
        later(gl.FrontFace, *get(GL.FRONT_FACE))
        later(gl.DepthFunc, *get(GL.DEPTH_FUNC))
        later(gl.DepthMask, *get(GL.DEPTH_WRITEMASK))
        later(gl.BlendEquationSeparate, *get(GL.BLEND_EQUATION_RGB, GL.BLEND_EQUATION_ALPHA))
        later(
            gl.BlendFuncSeparate,
            *get(GL.BLEND_SRC_RGB, GL.BLEND_DST_RGB, GL.BLEND_SRC_ALPHA, GL.BLEND_DST_ALPHA),
        )
        later(gl.ProvokingVertex, *get(GL.PROVOKING_VERTEX))
        later(gl.UseProgram, *get(GL.CURRENT_PROGRAM))
        later(gl.BindVertexArray, *get(GL.VERTEX_ARRAY_BINDING))
        later(gl.BindBuffer, GL.ARRAY_BUFFER, *get(GL.ARRAY_BUFFER_BINDING))
        later(gl.BindBuffer, GL.PIXEL_PACK_BUFFER, *get(GL.PIXEL_PACK_BUFFER_BINDING))
        later(gl.BindBuffer, GL.PIXEL_UNPACK_BUFFER, *get(GL.PIXEL_UNPACK_BUFFER_BINDING))
        later(gl.BindFramebuffer, GL.DRAW_FRAMEBUFFER, *get(GL.DRAW_FRAMEBUFFER_BINDING))
        later(gl.BindFramebuffer, GL.READ_FRAMEBUFFER, *get(GL.READ_FRAMEBUFFER_BINDING))
        for name in _PIXEL_STORE:
            later(gl.PixelStorei, name, *get(name))
        later(gl.ActiveTexture, *get(GL.ACTIVE_TEXTURE))
        for unit in range(_TEXTURE_UNITS):
            gl.ActiveTexture(GL.TEXTURE0 + unit)
            later(gl.BindSampler, unit, *get(GL.SAMPLER_BINDING))
            later(gl.BindTexture, GL.TEXTURE_2D, *get(GL.TEXTURE_BINDING_2D))
            later(gl.ActiveTexture, GL.TEXTURE0 + unit)
        prepare(gl, offscreen)
        yield

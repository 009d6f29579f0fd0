"""Other ways to get the same pixels, each in the fastest form that we found.

Each draws upside down where that saves a flip, keeps its geometry on the GPU, and reuses its result array.
"""

import ctypes
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from fogshade import Camera, Fog, Mesh
from fogshade.gpu.gl import egl

Draw = Callable[[Camera, Fog], np.ndarray]
Apply = Callable[[np.ndarray, np.ndarray, Fog], np.ndarray]

_UPSIDE_DOWN = np.diag([1.0, -1, 1, 1])


class FixedFunction:
    """The driver's glFog through PyOpenGL, with error checking off, current on the calling thread."""

    def __init__(self, mesh: Mesh, size: tuple[int, int]) -> None:
        os.environ["PYOPENGL_PLATFORM"] = "egl"
        import OpenGL

        OpenGL.ERROR_CHECKING = False
        from OpenGL import GL

        self.gl, self.size, self.count = GL, size, mesh.elements.size
        self.context = egl.Backend(egl.adapters()[0], "compatibility")
        self.picture = np.empty((*size[::-1], 4), np.uint8)
        self.matrices: dict[Camera, tuple[bytes, bytes]] = {}
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, GL.glGenFramebuffers(1))
        for layout, place in (
            (GL.GL_RGBA8, GL.GL_COLOR_ATTACHMENT0),
            (GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_ATTACHMENT),
        ):
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, name := GL.glGenRenderbuffers(1))
            GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, layout, *size)
            GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, place, GL.GL_RENDERBUFFER, name)
        for array, kind, point in (
            (mesh.positions, GL.GL_VERTEX_ARRAY, GL.glVertexPointer),
            (mesh.colors, GL.GL_COLOR_ARRAY, GL.glColorPointer),
        ):
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, GL.glGenBuffers(1))
            GL.glBufferData(GL.GL_ARRAY_BUFFER, array, GL.GL_STATIC_DRAW)
            GL.glEnableClientState(kind)
            point(3, GL.GL_FLOAT, 0, None)
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, GL.glGenBuffers(1))
        GL.glBufferData(GL.GL_ELEMENT_ARRAY_BUFFER, mesh.elements, GL.GL_STATIC_DRAW)
        GL.glViewport(0, 0, *size)
        GL.glDisable(GL.GL_DITHER)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_FOG)
        GL.glFogi(GL.GL_FOG_MODE, GL.GL_EXP2)

    def draw(self, camera: Camera, fog: Fog) -> None:
        GL = self.gl
        GL.glMatrixMode(GL.GL_PROJECTION)
        GL.glLoadMatrixf((_UPSIDE_DOWN @ camera.projection).T.astype(np.float32, order="C"))
        GL.glMatrixMode(GL.GL_MODELVIEW)
        GL.glLoadMatrixf(camera.view.T.astype(np.float32, order="C"))
        GL.glFogf(GL.GL_FOG_DENSITY, fog.density)
        GL.glFogfv(GL.GL_FOG_COLOR, (ctypes.c_float * 4)(*fog.color, 1))
        GL.glClearColor(*fog.color, 1)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        GL.glDrawElements(GL.GL_TRIANGLES, self.count, GL.GL_UNSIGNED_INT, None)

    def read(self) -> np.ndarray:
        self.gl.glReadPixels(0, 0, *self.size, self.gl.GL_RGBA, self.gl.GL_UNSIGNED_BYTE, self.picture)
        return self.picture


def gl_fog(mesh: Mesh, size: tuple[int, int]) -> Draw:
    peer = FixedFunction(mesh, size)

    def draw(camera: Camera, fog: Fog) -> np.ndarray:
        peer.draw(camera, fog)
        return peer.read()

    return draw


def bare_draw(mesh: Mesh, size: tuple[int, int]) -> Callable[[Camera, Fog], None]:
    """A floor: the same triangles with no fog, and nothing read back."""
    peer = FixedFunction(mesh, size)
    peer.gl.glDisable(peer.gl.GL_FOG)

    def draw(camera: Camera, fog: Fog) -> None:
        peer.draw(camera, fog)
        peer.gl.glFinish()

    return draw


def panda3d(mesh: Mesh, size: tuple[int, int]) -> Draw:
    from .panda_peer import Panda

    return Panda(mesh.positions, mesh.colors, mesh.elements, size).draw


def pygfx(mesh: Mesh, size: tuple[int, int]) -> Draw:
    """It has no fog at all, so this is the bare scene, with anti-aliasing off."""
    import pygfx as gfx
    from rendercanvas.offscreen import RenderCanvas

    canvas = RenderCanvas(size=size, pixel_ratio=1)
    renderer = gfx.WgpuRenderer(canvas, pixel_ratio=1, pixel_filter="nearest", ppaa="none")
    geometry = gfx.Geometry(
        positions=mesh.positions.copy(), indices=mesh.elements.copy(), colors=mesh.colors.copy()
    )
    scene = gfx.Mesh(geometry, gfx.MeshBasicMaterial(color_mode="vertex"))
    eye = gfx.PerspectiveCamera(60, size[0] / size[1], depth_range=(1, 200))

    def draw(camera: Camera, fog: Fog) -> np.ndarray:
        eye.local.matrix = camera.inverse_view
        return np.asarray(canvas.draw())

    canvas.request_draw(lambda: renderer.render(scene, eye))
    return draw


def numpy_plain(size: tuple[int, int]) -> Apply:
    """As it is usually written: whole arrays, in float32."""

    def apply(color: np.ndarray, depth: np.ndarray, fog: Fog) -> np.ndarray:
        f, haze = np.exp(-np.square(depth * np.float32(fog.density))), np.float32(fog.color) * 255
        return ((color - haze) * f[..., None] + (haze + np.float32(0.5))).astype(np.uint8)

    return apply


def numpy_apply(size: tuple[int, int]) -> Apply:
    """float32, in place, in bands that stay in the cache."""
    width, height = size
    out, rows = np.empty((height, width, 3), np.uint8), max(32768 // width, 1)

    def apply(color: np.ndarray, depth: np.ndarray, fog: Fog) -> np.ndarray:
        haze = np.tile(np.float32(fog.color) * 255, (width, 1))
        for first in range(0, height, rows):
            f = depth[first : first + rows] * np.float32(fog.density)
            np.exp(-np.square(f, out=f), out=f)
            band = color[first : first + rows] - haze
            for channel in range(3):
                band[..., channel] *= f
            band += haze + np.float32(0.5)
            out[first : first + rows] = band
        return out

    return apply


def opencv_apply(size: tuple[int, int]) -> Apply:
    import cv2

    f, rest = np.empty((2, *size[::-1]), np.float32)
    out = np.empty((*size[::-1], 3), np.uint8)
    hazes: dict[Any, np.ndarray] = {}

    def apply(color: np.ndarray, depth: np.ndarray, fog: Fog) -> np.ndarray:
        if fog.color not in hazes:
            hazes[fog.color] = np.full(out.shape, np.rint(np.array(fog.color) * 255), np.uint8)
        cv2.exp(cv2.multiply(depth, depth, f, -(fog.density**2)), f)
        return cv2.blendLinear(color, hazes[fog.color], f, cv2.subtract(1.0, f, rest), out)

    return apply


def torch_apply(size: tuple[int, int]) -> Apply:
    """Through pinned staging tensors that PyTorch's own threads fill, with the result left in one."""
    import torch

    shape = size[::-1]
    given, out = (torch.empty((*shape, 3), dtype=torch.uint8, pin_memory=True) for _ in range(2))
    given_depth = torch.empty(shape, pin_memory=True)
    hazes: dict[Any, Any] = {}

    def apply(color: np.ndarray, depth: np.ndarray, fog: Fog) -> np.ndarray:
        if fog.color not in hazes:
            hazes[fog.color] = torch.tensor(fog.color, device="cuda") * 255
        surface = given.copy_(torch.from_numpy(color)).to("cuda", non_blocking=True)
        f = given_depth.copy_(torch.from_numpy(depth)).to("cuda", non_blocking=True)
        f.square_().mul_(-(fog.density**2)).exp_()
        out.copy_(torch.lerp(hazes[fog.color], surface.float(), f[..., None]).round_().byte())
        return out.numpy()

    return apply


def torch_plain(size: tuple[int, int]) -> Apply:
    """As it is usually written, with ordinary host memory."""
    import torch

    def apply(color: np.ndarray, depth: np.ndarray, fog: Fog) -> np.ndarray:
        f = torch.exp(-((torch.from_numpy(depth).cuda() * fog.density) ** 2))
        haze = torch.tensor(fog.color, device="cuda") * 255
        return (
            torch.lerp(haze, torch.from_numpy(color).cuda().float(), f[..., None])
            .round()
            .byte()
            .cpu()
            .numpy()
        )

    return apply


def torch_transfer(size: tuple[int, int]) -> Callable[[Any, Any, Fog], None]:
    """A floor: a picture and its depth to the GPU, and a picture back, all in pinned memory."""
    import torch

    pixels = size[0] * size[1]
    host = torch.empty(7 * pixels, dtype=torch.uint8, pin_memory=True)
    device = host.cuda()

    def move(color: Any, depth: Any, fog: Fog) -> None:
        device.copy_(host, non_blocking=True)
        host[: 3 * pixels].copy_(device[: 3 * pixels])

    return move

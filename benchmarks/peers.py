"""Other ways to get the same pixels, each in the fastest form that we found.

Each draws upside down where that saves a flip, keeps its geometry on the GPU, and reuses its result array.
"""

import ctypes
import os
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

import numpy as np

from fogshade import Camera, Fog, Mesh
from fogshade.gpu.gl import egl

from .picture_peers import opencv_apply

Draw = Callable[[Camera, Fog], np.ndarray]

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


def gl_fog_ring(mesh: Mesh, size: tuple[int, int]) -> Callable[[list[Camera], Fog], Iterator[np.ndarray]]:
    """Reads back through a ring of mapped pixel buffers, one frame behind the drawing."""
    peer, ring = FixedFunction(mesh, size), []
    GL = peer.gl
    access = GL.GL_MAP_READ_BIT | GL.GL_MAP_PERSISTENT_BIT | GL.GL_MAP_COHERENT_BIT
    for name in GL.glGenBuffers(3):
        GL.glBindBuffer(GL.GL_PIXEL_PACK_BUFFER, name)
        GL.glBufferStorage(
            GL.GL_PIXEL_PACK_BUFFER, peer.picture.nbytes, None, access | GL.GL_CLIENT_STORAGE_BIT
        )
        address = GL.glMapBufferRange(GL.GL_PIXEL_PACK_BUFFER, 0, peer.picture.nbytes, access)
        ring.append(
            (
                name,
                np.ctypeslib.as_array(
                    ctypes.cast(address, ctypes.POINTER(ctypes.c_uint8)), peer.picture.shape
                ),
            )
        )

    def finished(fence: Any, picture: np.ndarray) -> np.ndarray:
        GL.glClientWaitSync(fence, GL.GL_SYNC_FLUSH_COMMANDS_BIT, 10**10)
        GL.glDeleteSync(fence)
        return picture

    def stream(cameras: list[Camera], fog: Fog) -> Iterator[np.ndarray]:
        pending = []
        for camera, (name, picture) in zip(cameras, cycle(ring)):
            peer.draw(camera, fog)
            GL.glBindBuffer(GL.GL_PIXEL_PACK_BUFFER, name)
            GL.glReadPixels(0, 0, *size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, ctypes.c_void_p(0))
            pending.append((GL.glFenceSync(GL.GL_SYNC_GPU_COMMANDS_COMPLETE, 0), picture))
            GL.glFlush()
            if len(pending) > 1:
                yield finished(*pending.pop(0))
        yield finished(*pending.pop())

    return stream


def drawn_once(mesh: Mesh, size: tuple[int, int]) -> Callable[[Camera, list[Fog]], Iterator[np.ndarray]]:
    """Draws with no fog, reads colour and depth, and has OpenCV fog that for each fog."""
    peer, apply = FixedFunction(mesh, size), opencv_apply(size)
    GL, stored = peer.gl, np.empty(size[::-1], np.float32)
    GL.glDisable(GL.GL_FOG)

    def sweep(camera: Camera, fogs: list[Fog]) -> Iterator[np.ndarray]:
        peer.draw(camera, fogs[0])
        color = np.ascontiguousarray(peer.read()[..., :3])
        GL.glReadPixels(0, 0, *size, GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT, stored)
        by_z, base = camera.projection[2, 2:].astype(np.float32)
        depth = base / (2 * stored - 1 + by_z)
        return (apply(color, depth, fog) for fog in fogs)

    return sweep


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

"""The picture in the window. The renderer draws layers, and each is kept until what it shows has changed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import moderngl
import numpy as np

from ..camera import Camera, Size
from ..fog import Fog
from ..gpu.gl.caches import Recent
from ..gpu.gl.context import is_software
from ..gpu.renderer import Renderer
from ..options import Output
from ..scenes.scene import SAMPLES, Scene
from .controls import MAX_GAIN, Controls
from .painter import program

_BLACK, _WHITE = Fog("off", cue_color=(0, 0, 0)), Fog("off", cue_color=(1, 1, 1))


@dataclass(frozen=True)
class Reading:
    """What lies under the cursor."""

    distance: float  # of the fog's own kind; infinite for the sky
    factors: tuple[float, ...]  # for each of `Controls.fogs`


class _Layer:
    def __init__(self, ctx: moderngl.Context, size: Size, is_map: bool, samples: int) -> None:
        self.texture = ctx.texture(size, 1 if is_map else 4, dtype="f4" if is_map else "f1")
        self.texture.filter = moderngl.NEAREST, moderngl.NEAREST
        depth = ctx.depth_renderbuffer(size, samples)
        color: Any = ctx.renderbuffer(size, samples=samples) if samples else self.texture
        self.drawn = ctx.framebuffer(color, depth)
        self.resolved = ctx.framebuffer(self.texture) if samples else self.drawn
        self._parts = self.resolved, self.drawn, color, depth, self.texture
        self.content: Any = None  # what decides the pixels that it now holds

    def release(self) -> None:
        for part in self._parts:
            part.release()


class Stage:
    def __init__(self, ctx: moderngl.Context, renderer: Renderer) -> None:
        self._ctx, self._renderer = ctx, renderer
        self._software = is_software(renderer.driver)
        self._layers = Recent(count=9, budget=1 << 30)  # two hints and the wires, plain and antialiased
        self._screens: dict[str, moderngl.VertexArray] = {}
        self._palette = ctx.texture((256, 1), 3)
        self._probed: tuple[Any, Any] = None, None

    def show(self, controls: Controls, size: Size, target: moderngl.Framebuffer, still: bool = True) -> None:
        """Fills the lower left `size` of `target`. A software driver antialiases only a `still` picture."""
        scene, fogs = controls.scene, controls.fogs
        samples = min(SAMPLES, self._renderer.max_samples) if still or not self._software else 0
        options = scene.options("factor" if controls.view in ("difference", "factor") else "color")
        kind, seen = options["output"], (scene, controls.viewpoint, size)
        layers = [self._layer(slot, *seen, samples, fog, options) for slot, fog in enumerate(fogs)]
        if controls.view == "difference":
            controls.gain = controls.gain or _fitting_gain(*layers)
            self._cover(target, "difference", size, *layers, gain=controls.gain)
        else:
            if kind == "index":
                self._palette.write(scene.palette(controls.fog))
            self._cover(target, kind, size, layers[-1], self._palette)
            if controls.view == "compare":
                self._cover(
                    target, kind, (round(size[0] * controls.divider), size[1]), layers[0], self._palette
                )
        if controls.wireframe:
            self._cover(target, "wires", size, self._layer(2, *seen, samples, None, {"output": "color"}))

    def picture(self, controls: Controls, size: Size) -> np.ndarray:
        """What `show` shows, as (H, W, 3) uint8."""
        layer = _Layer(self._ctx, size, is_map=False, samples=0)
        try:
            self.show(controls, size, layer.drawn)
            return np.frombuffer(layer.drawn.read(), np.uint8).reshape(*size[::-1], 3)[::-1]
        finally:
            self._ctx.screen.use()
            layer.release()

    def probe(self, controls: Controls, size: Size, pixel: Size) -> Reading:
        """Asks the renderer itself, by drawing that one pixel."""
        question = controls.scene, controls.viewpoint, controls.fogs, size, pixel
        if self._probed[0] != question:
            camera = _one_pixel(controls.viewpoint.camera(size), pixel)
            value = partial(_value, self._renderer, controls.scene, camera)
            distance = value(Fog("off"), "depth")
            if np.isfinite(distance) and controls.fog.distance != "planar":
                # A linear fog that spans every distance in sight reads as a ruler.
                span = 2 if controls.fog.distance == "window_z" else 64 * max(distance, controls.reach)
                ruler = Fog.linear(span, -span, distance=controls.fog.distance)
                distance = span * (2 * value(ruler, "factor") - 1)
            self._probed = question, Reading(distance, tuple(value(fog, "factor") for fog in controls.fogs))
        return self._probed[1]

    def _layer(
        self, slot: int, scene: Scene, viewpoint: Any, size: Size, samples: int, fog: Fog | None, options: Any
    ) -> moderngl.Texture:
        """The scene in `fog`, or with None its edges."""
        is_map = options["output"] != "color"
        form = size, is_map, 0 if is_map else samples
        # A layer is never the oldest while a frame still needs it, unless the budget is spent.
        used = 8 * size[0] * size[1] * (1 + form[2])
        layer = self._layers.get((slot, *form), min(used, 1 << 28), partial(_Layer, self._ctx, *form))
        if layer.content != (content := (scene, viewpoint, fog, options)):
            layer.drawn.use()
            # Shaders for several samples serve one as well, so that starting a drag compiles nothing.
            draw: Any = partial(
                self._renderer.draw, scene.meshes, viewpoint.camera(size), samples=SAMPLES, **options
            )
            if fog:
                draw(fog, clear=True, rgb_only=True)
            else:
                self._edges(draw)
            if layer.resolved is not layer.drawn:
                self._ctx.copy_framebuffer(layer.resolved, layer.drawn)
            layer.content = content
        return layer.texture

    def _edges(self, draw: Callable[..., None]) -> None:
        """White edges, over black faces that hide the edges behind them."""
        self._ctx.polygon_offset = 1.0, 1.0
        draw(_BLACK, clear=True)
        self._ctx.polygon_offset, self._ctx.wireframe = (0.0, 0.0), True
        draw(_WHITE)
        self._ctx.wireframe = False

    def _cover(
        self,
        target: moderngl.Framebuffer,
        kind: str,
        size: Size,
        *textures: moderngl.Texture,
        gain: float = 1,
    ) -> None:
        if kind not in self._screens:
            shown = program(
                self._ctx, "passes/screen.vert", "viewer/show.frag", f"#define SHOW_{kind.upper()}"
            )
            self._screens[kind] = self._ctx.vertex_array(shown, [])
        screen = self._screens[kind]
        for name, value in (("u_other", 1), ("u_gain", gain)):
            if screen.program.get(name, None):
                screen.program[name] = value
        for unit, texture in enumerate(textures):
            texture.use(unit)
        target.use()
        target.viewport = 0, 0, *size
        self._ctx.enable_only(moderngl.BLEND if kind == "wires" else moderngl.NOTHING)
        screen.render(moderngl.TRIANGLES, 3)


def _fitting_gain(*factors: moderngl.Texture) -> float:
    """The gain at which all but the worst few pixels are short of full colour."""
    fastest, nicest = (np.frombuffer(texture.read(), np.float32) for texture in factors)
    return max(round(1 / max(float(np.quantile(np.abs(fastest - nicest), 0.998)), 1 / MAX_GAIN)), 1)


def _value(renderer: Renderer, scene: Scene, camera: Camera, fog: Fog, output: Output) -> float:
    return float(renderer.render(scene.meshes, camera, fog, output=output)[1, 1])


def _one_pixel(camera: Camera, pixel: Size) -> Camera:
    """Sees the 3×3 pixels around `pixel`, whose border lets a line that crosses it be drawn."""
    (width, height), (x, y) = camera.size, pixel
    crop = np.diag([width / 3, height / 3, 1, 1])
    crop[:2, 3] = (width - 2 * x - 1) / 3, (2 * y + 1 - height) / 3
    return replace(camera, size=(3, 3), projection=crop @ camera.projection)

"""The renderer's public face: it checks arguments, and hands the work to its session."""

from collections.abc import Iterable, Iterator, Sized
from typing import Any

import moderngl
import numpy as np

from .. import job
from ..camera import Camera
from ..errors import ContextError, FogError
from ..fog import Fog, checked_fog
from ..mesh import Drawables, drawables
from . import frames, pictures
from .mesh_pass import Frame
from .programs import levels
from .session import Session


class Renderer:
    """Draws fog on the GPU. Any thread may call it, and it leaves a host program's OpenGL as it found it.

    `device` is a number from `fogshade.devices()`; by default the first that works, hardware before software.
    With `ctx`, it works in your moderngl context, which must be current in each call. `tunable` keeps offset
    and max_opacity in every shader, so that no number can cause a compile. `fast_paths=False` keeps to
    OpenGL 3.3.
    """

    def __init__(
        self,
        device: int | None = None,
        ctx: moderngl.Context | None = None,
        *,
        tunable: bool = False,
        fast_paths: bool = True,
    ) -> None:
        if ctx is not None and (device is not None or not isinstance(ctx, moderngl.Context)):
            raise FogError("ctx must be a moderngl context, and then there is no device to choose.")
        self._session, self._hosted = Session(device, ctx, tunable, fast_paths), ctx is not None
        self.driver: str = self._session.engine.driver
        self.max_samples: int = self._session.engine.targets.max_samples

    def render(
        self, meshes: Drawables, camera: Camera, fog: Fog, *, out: Any = None, **options: Any
    ) -> np.ndarray:
        """One picture, (H, W, 4), or an (H, W) float32 map. It is yours for good.

        The options are `background`, `sky`, `light`, `dtype`, `samples` and `output`.
        `out` is an array to fill instead of a new one.
        """
        chosen = job.render_options(options)
        frame = Frame(
            drawables(meshes), job.checked_camera(camera), checked_fog(fog), chosen, levels(chosen.dtype)
        )
        if out is not None:
            job.check_out(out, chosen.shape(camera), chosen.dtype)
        session = self._session
        return session.call(session.engine.render, frame, out, session.results.lease)

    def render_many(
        self, meshes: Drawables, cameras: Any, fogs: Any, *, borrow: bool = False, **options: Any
    ) -> Iterator[np.ndarray]:
        """A picture for each camera and fog; each is one value or a sequence.

        With `borrow`, pictures are read-only and hold their content until the next one, which saves a copy.
        """
        things, chosen = drawables(meshes), job.render_options(options)
        several = isinstance(fogs, Iterable) and not (isinstance(fogs, Sized) and len(fogs) < 2)
        shared = several and isinstance(cameras, Camera)
        steps = frames.steps(self._session, things, job.views(cameras, fogs), chosen, borrow, shared)
        return self._session.stream(steps, borrow)

    def draw(
        self, meshes: Drawables, camera: Camera, fog: Fog, *, clear: bool = False, **options: Any
    ) -> None:
        """Draws into the bound framebuffer of your `ctx`. With `clear`, the background or sky comes first."""
        if not self._hosted:
            raise FogError(
                "draw needs your own framebuffer: make the renderer with Renderer(ctx=...), or use render."
            )
        chosen = job.render_options(options)
        frame = Frame(
            drawables(meshes), job.checked_camera(camera), checked_fog(fog), chosen, 0, flipped=False
        )
        self._session.call(self._session.engine.draw, frame, clear, offscreen=False)

    def apply(
        self, color: Any, depth: Any, fog: Fog, camera: Camera | None = None, *, output: str = "color"
    ) -> np.ndarray:
        """Fogs a picture by its planar depth, keeping its shape, dtype and alpha; or gives the factor map."""
        (result,) = self.apply_many([(color, depth)], checked_fog(fog), camera, output=output)
        return result

    def apply_many(
        self,
        pairs: Iterable[tuple[Any, Any]],
        fogs: Any,
        camera: Camera | None = None,
        *,
        output: str = "color",
        borrow: bool = False,
    ) -> Iterator[np.ndarray]:
        """Each fog in turn for each (color, depth). `borrow` is as for `render_many`."""
        fogs = [checked_fog(fog) for fog in (fogs if isinstance(fogs, Iterable) else [fogs])]
        return self._session.stream(pictures.steps(self._session, iter(pairs), fogs, camera, output), borrow)

    def close(self) -> None:
        """Frees everything on the GPU. Arrays that were returned stay valid."""
        self._session.close()

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise ContextError("a renderer cannot be copied or sent to another process. Make one in each worker.")

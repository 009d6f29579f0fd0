"""The renderer: checks arguments, picks a path, and hands work to the context."""

import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import moderngl
import numpy as np

from .. import job
from ..camera import Camera
from ..errors import ContextError, FogError
from ..fog import Fog, checked_fog
from ..mesh import Drawable, Drawables, drawables
from . import state
from .context import Context, check_not_forked, entry_points
from .copier import Copier
from .engine import Engine
from .image_pass import Fogging
from .mapped import Mapped
from .memory import HostBlock, Lease, Pool
from .mesh_pass import Frame
from .programs import levels
from .refog import Refog
from .streams import Step, one_ahead

T = TypeVar("T")

_TILE_PIXELS = 1 << 23  # 4K in one piece; as float RGBA, the 128 MiB storage buffer that OpenGL guarantees
_MAX_LENT = 24  # borrowed pictures are pinned memory; past this many, keepers get copies
_FLOAT = np.dtype(np.float32)
_NO_FOG = Fog("off")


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
        check_not_forked()
        if ctx is not None and (device is not None or not isinstance(ctx, moderngl.Context)):
            raise FogError("ctx must be a moderngl context, and then there is no device to choose.")
        self._closed, self._lock = False, threading.RLock()
        self._context: Context | None = None
        if ctx is None:
            self._context = Context(device)
            ctx = self._context.ctx
        self._gl = entry_points(ctx)
        self._engine: Engine = self._call(Engine, ctx, self._gl, tunable)
        self.driver: str = self._engine.driver
        self.max_samples: int = self._engine.targets.max_samples
        self._results, self._copier = Pool(HostBlock), Copier()
        self._mapped: Mapped | None = None
        if self._context and fast_paths and self._context.ctx.version_code >= 440:
            self._mapped = Mapped(self._context, self._engine)
        self._parts = list(filter(None, (self._mapped, self._engine, self._results, self._copier)))
        if self._context:  # a host's context may not be current when the collector runs, so it is left alone
            self._forgotten = weakref.finalize(self, self._context.submit, _release, self._parts)
            self._forgotten.atexit = False

    def _call(self, function: Callable[..., T], *args: Any, offscreen: bool = True) -> T:
        check_not_forked()
        with self._lock:
            self._check_open()
            if self._context:
                return self._context.call(function, *args)
            with state.borrowed(self._gl, offscreen):
                return function(*args)

    def _check_open(self) -> None:
        if self._closed:
            raise ContextError("this renderer is closed.")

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
        return self._call(self._engine.render, frame, out, self._results.lease)

    def render_many(
        self, meshes: Drawables, cameras: Any, fogs: Any, *, borrow: bool = False, **options: Any
    ) -> Iterator[np.ndarray]:
        """A picture for each camera and fog; each is one value or a sequence.

        With `borrow`, pictures are read-only and hold their content until the next one, which saves a copy.
        """
        things, chosen = drawables(meshes), job.render_options(options)
        refog = None
        several = isinstance(fogs, Iterable) and not (isinstance(fogs, Sized) and len(fogs) < 2)
        if self._mapped and several and isinstance(cameras, Camera):
            refog = Refog(things, cameras, chosen, self._mapped.software)
        return self._stream(self._frames(things, job.views(cameras, fogs), chosen, refog, borrow), borrow)

    def draw(
        self, meshes: Drawables, camera: Camera, fog: Fog, *, clear: bool = False, **options: Any
    ) -> None:
        """Draws into the bound framebuffer of your `ctx`. With `clear`, the background or sky comes first."""
        if self._context:
            raise FogError(
                "draw needs your own framebuffer: make the renderer with Renderer(ctx=...), or use render."
            )
        chosen = job.render_options(options)
        frame = Frame(
            drawables(meshes), job.checked_camera(camera), checked_fog(fog), chosen, 0, flipped=False
        )
        self._call(self._engine.draw, frame, clear, offscreen=False)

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
        return self._stream(self._pictures(iter(pairs), fogs, camera, output), borrow)

    def _frames(
        self,
        things: tuple[Drawable, ...],
        views: Iterator[tuple[Camera, Fog]],
        options: job.Options,
        refog: Refog | None,
        borrow: bool,
    ) -> Iterator[Step]:
        mapped, captured = self._mapped, None
        for camera, fog in views:
            frame = Frame(things, camera, fog, options, levels(options.dtype))
            shape = options.shape(camera)
            if mapped and refog and refog.serves(fog):
                captured = captured or self._call(mapped.capture, replace(frame, fog=_NO_FOG, surface=True))
                yield Step(partial(mapped.start_fog, captured, Fogging(fog, camera, backdrop=options)), shape)
            elif mapped and (borrow or not mapped.software):
                yield Step(partial(mapped.start_frame, frame), shape)
            else:
                yield Step(partial(self._engine.render, frame, None, self._results.lease), shape)

    def _pictures(
        self, pairs: Iterator[Any], fogs: list[Fog], camera: Camera | None, output: str
    ) -> Iterator[Step]:
        for pair in pairs:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise FogError(f"each pair must be (color, depth); got {type(pair).__name__}.")
            picture = job.Picture.checked(*pair)
            for fog in fogs:
                picture.check(fog, camera, output)
            color = None if output == "factor" else picture.color
            shape = picture.depth.shape if color is None else picture.shape
            tiles = _tiles(picture.depth.shape, self._engine.targets.max_side)
            if len(tiles) == 1:
                start = self._tile(color, picture.depth, once=len(fogs) == 1)
                yield from (Step(partial(start, Fogging(fog, camera, output)), shape) for fog in fogs)
                continue
            for fog in fogs:
                whole = self._tiled(color, picture.depth, tiles, Fogging(fog, camera, output))
                yield Step(partial(np.asarray, whole), shape)

    def _tile(
        self, color: np.ndarray | None, depth: np.ndarray, once: bool = True
    ) -> Callable[[Fogging], Any]:
        """The call that starts fogging a tile. Unless it comes at once and `once` only, a copy is taken."""
        check_not_forked()
        with self._lock:
            self._check_open()
            if self._mapped and once and color is not None and self._mapped.reads_in_place(color, depth):
                return partial(self._mapped.fog_in_place, color, depth)
            if self._mapped:
                return partial(
                    self._mapped.start_fog, self._mapped.upload(color, depth[..., None], self._copier)
                )
            depth = self._copy(depth[..., None], _FLOAT)
            color = depth if color is None else self._copy(color, color.dtype)

        def start(fogging: Fogging) -> np.ndarray:
            out = np.asarray(self._results.lease(color.shape, color.dtype))
            self._engine.images.apply(color, depth, fogging, out)
            return out

        return start

    def _tiled(
        self, color: np.ndarray | None, depth: np.ndarray, tiles: list[Any], fogging: Fogging
    ) -> np.ndarray:
        shape, dtype = ((*depth.shape, 1), _FLOAT) if color is None else (color.shape, color.dtype)
        whole = np.asarray(self._results.lease(shape, dtype))

        def steps() -> Iterator[Step]:
            for tile in tiles:
                start = self._tile(None if color is None else color[tile], depth[tile])
                corner = tile[1].start, tile[0].start
                yield Step(partial(start, replace(fogging, corner=corner)), whole[tile].shape)

        for tile, pixels in zip(tiles, self._stream(steps(), borrow=True), strict=True):
            self._copier.copy((whole[tile], pixels))
        return whole

    def _stream(self, steps: Iterator[Step], borrow: bool) -> Iterator[np.ndarray]:
        for result, shape in one_ahead(steps, self._call):
            array = np.asarray(result).reshape(shape)
            if isinstance(result, Lease) and not (borrow and self._mapped and self._mapped.lent <= _MAX_LENT):
                array = self._copy(array, array.dtype)
            if borrow:
                array.flags.writeable = False
            del result
            yield array

    def _copy(self, array: np.ndarray, dtype: np.dtype) -> np.ndarray:
        copy = np.asarray(self._results.lease(array.shape, dtype))
        self._copier.copy((copy, array))
        return copy

    def close(self) -> None:
        """Frees everything on the GPU. Arrays that were returned stay valid."""
        try:
            check_not_forked()
        except ContextError:
            return  # it is the parent's to close
        with self._lock:
            if self._closed:
                return
            self._call(_release, self._parts)
            self._closed = True
            if self._context:
                self._forgotten.detach()
                if not (self._mapped and self._mapped.lent):  # or else it ends with the last borrowed array
                    self._context.close()
            self._context = self._mapped = None

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise ContextError("a renderer cannot be copied or sent to another process. Make one in each worker.")


def _release(parts: list[Any]) -> None:
    while parts:
        parts.pop(0).release()


def _tiles(shape: tuple[int, ...], max_side: int) -> list[tuple[slice, slice]]:
    height, width = shape
    columns = min(width, max_side)
    rows = min(_TILE_PIXELS // columns, max_side)
    return [
        np.s_[y : y + rows, x : x + columns] for y in range(0, height, rows) for x in range(0, width, columns)
    ]

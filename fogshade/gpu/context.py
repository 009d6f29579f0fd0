"""A headless OpenGL context that any thread may use, without touching a host program's own.

OpenGL calls go to whichever context is current on the calling thread. Under EGL, a caller that has none
borrows ours for one call. Every other call runs on a thread that the context keeps for itself.
"""

import atexit
import ctypes
import os
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, partial
from queue import SimpleQueue
from typing import Any, TypeVar

import moderngl

from ..errors import ContextError, FogError
from . import egl
from . import enums as GL
from .cores import spread_new_workers
from .entry_points import EntryPoints
from .tasks import Task, serve

T = TypeVar("T")

_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")
_FORKED = (
    "OpenGL was in use before this process was forked, and drivers hang in a forked child. Start "
    "workers with multiprocessing.get_context('spawn'), or use fogshade.reference there."
)

_TAKEN: Any = object()
_opening = threading.Lock()
_first_process: list[int] = []  # the id of the process that first used OpenGL
_running: dict[threading.Thread, SimpleQueue] = {}


def check_not_forked() -> None:
    if not _first_process:
        _first_process.append(os.getpid())
    if _first_process[0] != os.getpid():
        raise ContextError(_FORKED)


class _Seat:
    """Who is using a context. It knows nothing of the Context, whose end it serves."""

    def __init__(self) -> None:
        self.backend: Any = None
        self.release: Callable[[], None] | None = None
        self.roams = False  # the context is current nowhere between calls
        self.user: int | None = None  # the thread that is in a call
        self.turn = threading.Lock()

    def run(self, function: Callable[..., T], args: tuple[Any, ...]) -> T:
        """Runs a call on this thread, or returns _TAKEN if the thread has another context."""
        with self.turn:
            roams = self.roams
            if roams and not self.backend.take():
                return _TAKEN
            try:
                self.user = threading.get_ident()
                return function(*args)
            finally:
                self.user = None
                if roams:
                    self.backend.leave()


class Context:
    """Runs functions that use `ctx` (moderngl) and `gl` (raw calls). It ends when nothing holds it."""

    ctx: moderngl.Context
    gl: EntryPoints
    driver: str

    def __init__(self, device: int | None = None, profile: str = "core") -> None:
        check_not_forked()
        self._tasks: SimpleQueue = SimpleQueue()
        self._seat = _Seat()
        self._thread = threading.Thread(
            target=_serve, args=(self._tasks, self._seat), name="fogshade", daemon=True
        )
        _running[self._thread] = self._tasks
        self._thread.start()
        self._stop = weakref.finalize(self, self._tasks.put, None)
        self._stop.atexit = False
        try:
            self.ctx, self.gl, self.driver = self.call(_open, device, profile, self._seat)
        except BaseException:
            self._stop()
            raise

    def submit(self, function: Callable[..., T], *args: Any) -> Task[T]:
        """Queues a call for the context's thread. This is safe in a finalizer."""
        task = Task(self._seat.run, (function, args))
        self._tasks.put(task)
        return task

    def start(self, function: Callable[..., T], *args: Any) -> Task[T]:
        """As `submit`, for a call whose result will be waited for."""
        self._check_open()
        return self.submit(function, *args)

    def _check_open(self) -> None:
        if not self._stop.alive or self._thread not in _running:
            raise ContextError("this context is closed.")

    def call(self, function: Callable[..., T], *args: Any) -> T:
        check_not_forked()
        seat = self._seat
        if seat.user == threading.get_ident():
            return function(*args)
        self._check_open()
        result = seat.run(function, args) if seat.roams else _TAKEN
        if result is _TAKEN:
            result = self.submit(function, *args).result()
        if result is _TAKEN:
            raise ContextError("the driver no longer accepts its context.")
        return result

    def close(self) -> None:
        self._stop()
        if self._seat.user != threading.get_ident():
            self._thread.join()

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _serve(tasks: SimpleQueue, seat: _Seat) -> None:
    serve(tasks)
    if _running.pop(threading.current_thread(), None) and seat.release:
        with seat.turn:
            seat.release()


@atexit.register
def _rest() -> None:
    """Lets calls in flight end before the driver unloads. Contexts stay whole: arrays may point into them."""
    while _running:
        thread, tasks = _running.popitem()
        tasks.put(None)
        thread.join()


def _open(device: int | None, profile: str, seat: _Seat) -> tuple[Any, EntryPoints, str]:
    seat.backend = (
        _egl_backend(device, profile) if sys.platform == "linux" else _native_backend(device, profile)
    )
    seat.release = seat.backend.release
    with _opening:
        # moderngl makes every new context the one that `get_context` returns, which belongs to the host.
        store = moderngl._store  # type: ignore[attr-defined]
        hosts = store.default_context
        try:
            ctx = moderngl.create_context(300, standalone=True, context=seat.backend)
        finally:
            store.default_context = hosts
    seat.release = ctx.release  # which releases the backend
    gl = entry_points(ctx)
    driver = describe(gl)
    if isinstance(seat.backend, egl.Backend):
        if "NVIDIA" in driver:
            _shield_from_children()
        seat.backend.leave()
        seat.roams = True
    return ctx, gl, driver


@cache
def _shield_from_children() -> None:
    """NVIDIA's exit handler, run by a forked child, hangs the parent. So children _exit before it."""
    libc = ctypes.CDLL(None)
    os.register_at_fork(after_in_child=partial(libc.on_exit, libc._exit, None))


def _native_backend(device: int | None, profile: str) -> Any:
    """CGL on macOS, and WGL on Windows."""
    import glcontext

    if device or profile != "core":
        raise ContextError("only Linux offers a choice of device, and compatibility and ES contexts.")
    try:
        return glcontext.default_backend()(mode="standalone", glversion=330)
    except Exception as error:
        raise ContextError(f"no OpenGL 3.3 context: {error}. Install your GPU's driver.") from None


def _egl_backend(device: int | None, profile: str) -> Any:
    adapters = egl.adapters()
    if device is not None and (type(device) is not int or not 0 <= device < len(adapters)):
        listed = "; ".join(map(str, devices()))
        raise NoSuchDevice(f"device {device!r} does not exist. The devices are {listed}.")
    failures = []
    for number in range(len(adapters)) if device is None else [device]:
        try:
            with spread_new_workers() if adapters[number].software else nullcontext():
                return egl.Backend(adapters[number], profile)
        except ContextError as error:
            failures.append(f"device {number}: {error}")
    raise ContextError(f"no usable OpenGL ({'; '.join(failures)}). {egl.INSTALL}")


class NoSuchDevice(ContextError, FogError):
    """Both a context that cannot be had, and a mistake in the input."""


def entry_points(ctx: moderngl.Context) -> EntryPoints:
    loader = ctx.mglo._context
    return EntryPoints(getattr(loader, "load_opengl_function", None) or loader.load)


def describe(gl: EntryPoints) -> str:
    return ", ".join(gl.GetString(name).decode() for name in (GL.RENDERER, GL.VERSION))


def is_software(driver: str) -> bool:
    return any(word in driver.lower() for word in _SOFTWARE)


@dataclass(frozen=True)
class Device:
    number: int  # for Renderer(device=...)
    driver: str  # or why it cannot be used
    usable: bool

    def __str__(self) -> str:
        return f"{self.number}: {self.driver}"


def devices() -> list[Device]:
    """Every device, in the order in which a renderer tries them: hardware first."""
    check_not_forked()
    found = []
    for number in range(len(egl.adapters()) if sys.platform == "linux" else 1):
        try:
            with Context(number) as context:
                found.append(Device(number, context.driver, True))
        except ContextError as error:
            found.append(Device(number, str(error), False))
    return found

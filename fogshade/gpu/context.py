"""A headless OpenGL context on a thread of its own.

OpenGL calls go to whichever context is current on the calling thread. With a thread each, our contexts are
always current, any thread may call, and a host program's context is never touched.
"""

import atexit
import os
import sys
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

import moderngl

from ..errors import ContextError, FogError
from . import egl
from . import enums as GL
from .entry_points import EntryPoints

T = TypeVar("T")

_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")
_FORKED = (
    "OpenGL was in use before this process was forked, and drivers hang in a forked child. Start workers with "
    "multiprocessing.get_context('spawn'), or use fogshade.reference there, which needs no OpenGL."
)

_opening = threading.Lock()
_first_process: list[int] = []  # the id of the process that first used OpenGL
_running: dict[threading.Thread, SimpleQueue] = {}


def check_not_forked() -> None:
    if not _first_process:
        _first_process.append(os.getpid())
    if _first_process[0] != os.getpid():
        raise ContextError(_FORKED)


class Task(Generic[T]):
    """A call on its way to the context's thread. Half the cost of a Future, which a small frame notices."""

    def __init__(self, function: Callable[..., T], args: tuple[Any, ...]) -> None:
        self._call: Any = function, args
        self._error: BaseException | None = None
        self._done = threading.Lock()
        self._done.acquire()

    def run(self) -> None:
        try:
            self._value: T = self._call[0](*self._call[1])
        except BaseException as error:
            self._error = error
        self._call = None
        self._done.release()

    def result(self) -> T:
        """Waits for the value, and hands it over: call this once."""
        self._done.acquire()
        if self._error:
            raise vars(self).pop("_error")
        return vars(self).pop("_value")


class Context:
    """Runs functions where `ctx` (moderngl) and `gl` (raw calls) may be used. It ends when nothing holds it."""

    ctx: moderngl.Context
    gl: EntryPoints
    driver: str

    def __init__(self, device: int | None = None, profile: str = "core") -> None:
        check_not_forked()
        self._tasks: SimpleQueue = SimpleQueue()
        cleanups: list[Callable[[], None]] = []
        self._thread = threading.Thread(
            target=_serve, args=(self._tasks, cleanups), name="fogshade", daemon=True
        )
        _running[self._thread] = self._tasks
        self._thread.start()
        self._stop = weakref.finalize(self, self._tasks.put, None)
        self._stop.atexit = False
        try:
            self.ctx, self.gl = self.call(_open, device, profile, cleanups)
        except BaseException:
            self._stop()
            raise
        self.driver = self.call(describe, self.gl)

    def submit(self, function: Callable[..., T], *args: Any) -> Task[T]:
        """Queues a call. Calls run in order. This is safe in a finalizer."""
        task = Task(function, args)
        self._tasks.put(task)
        return task

    def call(self, function: Callable[..., T], *args: Any) -> T:
        check_not_forked()
        if threading.current_thread() is self._thread:
            return function(*args)
        if not self._stop.alive or self._thread not in _running:
            raise ContextError("this context is closed.")
        return self.submit(function, *args).result()

    def close(self) -> None:
        self._stop()
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _serve(tasks: SimpleQueue, cleanups: list[Callable[[], None]]) -> None:
    while task := tasks.get():
        task.run()
        del task  # its result must not outlive the caller's interest
    if _running.pop(threading.current_thread(), None):
        for cleanup in cleanups:
            cleanup()


@atexit.register
def _rest() -> None:
    """Lets calls in flight end before the driver unloads. Contexts are left whole: arrays may point into them."""
    while _running:
        thread, tasks = _running.popitem()
        tasks.put(None)
        thread.join()


def _open(device: int | None, profile: str, cleanups: list[Callable[[], None]]) -> tuple[Any, EntryPoints]:
    if sys.platform == "linux":
        backend = _egl_backend(device, profile)
    elif device or profile != "core":
        raise ContextError("only Linux offers a choice of device, and compatibility and ES contexts.")
    else:
        import glcontext

        try:
            backend = glcontext.default_backend()(mode="standalone", glversion=330)
        except Exception as error:
            raise ContextError(f"no OpenGL 3.3 context: {error}. Install your GPU's driver.") from None
    cleanups.append(backend.release)
    with _opening:
        # moderngl makes every new context the one that `get_context` returns, which belongs to the host.
        store = moderngl._store  # type: ignore[attr-defined]
        hosts = store.default_context
        try:
            ctx = moderngl.create_context(300, standalone=True, context=backend)
        finally:
            store.default_context = hosts
    cleanups[:] = [ctx.release]  # which releases the backend
    return ctx, entry_points(ctx)


def _egl_backend(device: int | None, profile: str) -> Any:
    adapters = egl.adapters()
    if device is not None and (type(device) is not int or not 0 <= device < len(adapters)):
        listed = "; ".join(map(str, devices()))
        raise NoSuchDevice(f"device {device!r} does not exist. The devices are {listed}.")
    failures = []
    for number in range(len(adapters)) if device is None else [device]:
        try:
            return egl.Backend(adapters[number], profile)
        except ContextError as error:
            failures.append(f"device {number}: {error}")
    raise ContextError(f"no usable OpenGL ({'; '.join(failures)}). {egl.INSTALL}")


class NoSuchDevice(ContextError, FogError):
    """Both a context that cannot be had, and a mistake in the input."""


def entry_points(ctx: moderngl.Context) -> EntryPoints:
    loader = ctx.mglo._context  # type: ignore[attr-defined]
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

"""What a renderer holds while it is open: a context, the passes in it, and memory for results."""

import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import moderngl
import numpy as np

from ..errors import ContextError
from . import state
from .context import Context, check_not_forked, entry_points
from .copier import Copier
from .engine import Engine
from .mapped import Mapped
from .memory import HostBlock, Lease, Pool
from .streams import Step, in_turn
from .tasks import Task

T = TypeVar("T")

_MAX_LENT = 24  # borrowed pictures are pinned memory; past this many, keepers get copies
_NOT_CURRENT = (
    "this renderer's ctx is not current on this thread, or has been released. Make it current, "
    "or use a Renderer() with a context of its own, which any thread may call."
)


class Session:
    def __init__(
        self, device: int | None, ctx: moderngl.Context | None, tunable: bool, fast_paths: bool
    ) -> None:
        check_not_forked()
        self._closed, self._lock = False, threading.RLock()
        self.context: Context | None = None  # or else the host's is used
        if ctx is None:
            self.context = Context(device)
            ctx = self.context.ctx
        self._gl = entry_points(ctx)
        self._mark = None if self.context else state.Mark(self._gl)
        self.engine = self.call(Engine, ctx, self._gl, tunable)
        self.results, self.copier = Pool(HostBlock), Copier()
        self.mapped: Mapped | None = None
        if self.context and fast_paths and ctx.version_code >= 440:
            self.mapped = Mapped(self.context, self.engine)
        self._parts = list(filter(None, (self.mapped, self.engine, self.results, self.copier)))
        if self.context:  # a host's context may not be current when the collector runs, so it is left alone
            self._forgotten = weakref.finalize(self, self.context.submit, _release, self._parts)
            self._forgotten.atexit = False

    def call(self, function: Callable[..., T], *args: Any, offscreen: bool = True) -> T:
        """Runs a function where OpenGL may be used."""
        check_not_forked()
        with self._lock:
            self._check_open()
            if self.context:
                return self.context.call(function, *args)
            if not (self._mark and self._mark.is_current()):
                raise ContextError(_NOT_CURRENT)
            with state.borrowed(self._gl, offscreen):
                return function(*args)

    def _start(self, function: Callable[..., T], *args: Any) -> Task[T]:
        with self.held():
            assert self.context, "only a context of our own has a thread"
            return self.context.start(function, *args)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps other threads from closing it, for work on mapped memory."""
        check_not_forked()
        with self._lock:
            self._check_open()
            yield

    def _check_open(self) -> None:
        if self._closed:
            raise ContextError("this renderer is closed.")

    def array(self, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
        return np.asarray(self.results.lease(shape, dtype))

    def copy(self, array: np.ndarray, dtype: np.dtype) -> np.ndarray:
        copy = self.array(array.shape, dtype)
        self.copier.copy((copy, array))
        return copy

    def stream(self, steps: Iterator[Step], borrow: bool) -> Iterator[np.ndarray]:
        for step in in_turn(steps, self.call, self._start):
            array = np.asarray(step.result).reshape(step.shape)
            if isinstance(step.result, Lease) and not (
                borrow and self.mapped and self.mapped.lent <= _MAX_LENT
            ):
                array = self.copy(array, array.dtype)
            if borrow:
                array.flags.writeable = False
            yield array

    def close(self) -> None:
        # It may be closed already, or be a forked child's copy, which is the parent's to close.
        with suppress(ContextError), self.held():
            if self.context:
                self.context.start(_release, self._parts).result()  # after all that streams have started
                self._forgotten.detach()
                if not (self.mapped and self.mapped.lent):  # or else it ends with the last borrowed array
                    self.context.close()
            else:
                self.call(_release, [*self._parts, self._mark])
            self._closed = True
            self.context = self.mapped = None


def _release(parts: list[Any]) -> None:
    while parts:
        parts.pop(0).release()

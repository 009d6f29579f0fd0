"""Calls handed to another thread, at a fraction of a Future's cost, which small frames notice."""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Task(Generic[T]):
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


def serve(tasks: SimpleQueue) -> None:
    """Runs tasks until it is handed None."""
    while task := tasks.get():
        task.run()
        del task  # its result must not outlive the caller's interest

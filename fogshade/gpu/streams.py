"""Keeps the GPU one picture ahead of whoever is reading a stream."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .memory import Lease


@dataclass
class Step:
    start: Callable[[], Any]  # gives a finished array, or a lease on a buffer that the GPU is still filling
    shape: tuple[int, ...]
    result: Any = None

    def begin(self) -> None:
        self.result = self.start()

    def finish(self) -> None:
        if isinstance(self.result, Lease):
            self.result.block.wait()


def one_ahead(steps: Iterator[Step], call: Callable[..., Any]) -> Iterator[tuple[Any, tuple[int, ...]]]:
    """Each step's result and shape. A step that fails raises in its own turn, after those before it."""
    waiting: Step | None = None
    while True:
        try:
            step = next(steps, None)
            if step or waiting:
                call(_advance, step, waiting)
        except Exception:
            if waiting:
                call(waiting.finish)
                yield waiting.result, waiting.shape
            raise
        if waiting:
            yield waiting.result, waiting.shape
        if step is None:
            return
        waiting = step
        if not isinstance(step.result, Lease):  # finished already, so there is nothing to overlap
            waiting = None
            yield step.result, step.shape


def _advance(step: Step | None, waiting: Step | None) -> None:
    if step:
        step.begin()
    if waiting:
        waiting.finish()

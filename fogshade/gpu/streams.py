"""Keeps the GPU ahead of whoever is reading a stream."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .context import check_not_forked
from .memory import Lease
from .tasks import Task


@dataclass
class Step:
    start: Callable[[], Any]  # gives a finished array, or a lease on a buffer that the GPU is still filling
    shape: tuple[int, ...] = ()
    background: bool = False  # start it on the context's thread, while the caller prepares the next
    result: Any = None
    error: Exception | None = None
    done: bool = False


def in_turn(steps: Iterator[Step], call: Callable[..., Any], start: Callable[..., Task]) -> Iterator[Step]:
    """The steps, each once it is done. One that fails raises in its own turn, after those before it."""
    queue: deque[Step] = deque()
    task = None
    for step in _until_failure(steps):
        if task:
            check_not_forked()
            task.result()
        task, previous = None, queue[-1] if queue else None
        if step and step.background and previous:
            task = start(_advance, step, previous)
        elif step or previous:
            call(_advance, step, previous)
        if step:
            queue.append(step)
        while queue and queue[0].done:
            if queue[0].error:
                raise queue[0].error
            yield queue.popleft()


def _until_failure(steps: Iterator[Step]) -> Iterator[Step | None]:
    try:
        yield from steps
    except Exception as error:
        yield Step(lambda: None, error=error)
    yield None


def _advance(step: Step | None, previous: Step | None) -> None:
    """Starts one step before waiting for the last, so that the GPU is never idle."""
    if step:
        try:
            step.result = step.start()
        except Exception as error:
            step.error = error
        step.done = not isinstance(step.result, Lease)
    if previous and not previous.done:
        previous.result.block.wait()
        previous.done = True

"""Copies large arrays on several threads, since one cannot fill the memory bus."""

import threading
import weakref
from queue import SimpleQueue

import numpy as np

from .cores import usable_cores
from .tasks import Task, serve

_BYTES_PER_THREAD = 1 << 20  # below this, waking a thread costs more than it saves
_MAX_THREADS = 8  # more only queue up for Python's lock


class Copier:
    def __init__(self) -> None:
        self._limit = min(usable_cores(), _MAX_THREADS)
        self._tasks: SimpleQueue = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()
        self._stop = weakref.finalize(self, _stop, self._tasks, self._threads)

    def copy(self, *pairs: tuple[np.ndarray, np.ndarray]) -> None:
        """Each pair is a destination, and a source of the same shape."""
        total = sum(to.nbytes for to, _ in pairs)
        threads = min(self._limit, total // _BYTES_PER_THREAD)
        pieces = []
        for to, source in pairs:
            step = -(-len(to) // max(round(threads * to.nbytes / total), 1))
            pieces += [(to[at : at + step], source[at : at + step]) for at in range(0, len(to), step)]
        with self._lock:
            shared = [Task(_copy, piece) for piece in pieces[1:threads] if self._stop.alive]
            while len(self._threads) < len(shared):
                self._threads.append(threading.Thread(target=serve, args=(self._tasks,), daemon=True))
                self._threads[-1].start()
            for task in shared:
                self._tasks.put(task)
        for piece in [pieces[0], *pieces[1 + len(shared) :]]:
            _copy(*piece)
        for task in shared:
            task.result()

    def release(self) -> None:
        with self._lock:
            self._stop()
        for thread in self._threads:
            thread.join()


def _stop(tasks: SimpleQueue, threads: list[threading.Thread]) -> None:
    for _ in threads:
        tasks.put(None)


def _copy(to: np.ndarray, source: np.ndarray) -> None:
    if source.dtype == to.dtype:
        return np.copyto(to, source)
    with np.errstate(over="ignore"):  # a float64 depth past float32's range becomes infinite, which is sky
        np.copyto(to, source)

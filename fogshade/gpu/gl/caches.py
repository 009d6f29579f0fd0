"""Two ways to keep GPU objects for reuse without ever leaking them."""

import weakref
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from typing import Any


class WhileAlive:
    """Keeps what was made from an immutable value for as long as that value lives."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[weakref.ref, Any]] = {}
        self._dead: deque[tuple[Hashable, weakref.ref]] = deque()  # filled on any thread, by the collector

    def get(self, value: Any, make: Callable[[], Any], purpose: Hashable = None) -> Any:
        key = id(value), purpose
        entry = self._kept.get(key)
        if entry is None or entry[0]() is not value:
            self.sweep()
            dead = self._dead
            entry = self._kept[key] = weakref.ref(value, lambda ref: dead.append((key, ref))), make()
        return entry[1]

    def sweep(self) -> None:
        while self._dead:
            key, ref = self._dead.popleft()
            if key in self._kept and self._kept[key][0] is ref:
                self._kept.pop(key)[1].release()

    def release(self) -> None:
        while self._kept:
            self._kept.popitem()[1][1].release()


class Recent:
    """Keeps the few things used last, within a budget of bytes. The very last is always kept."""

    def __init__(self, count: int = 6, budget: int = 1 << 29) -> None:
        self._count, self._budget = count, budget
        self._kept: dict[Hashable, tuple[int, Any]] = {}

    def get(self, key: Hashable, size: int, make: Callable[[], Any]) -> Any:
        entry = self._kept.pop(key, None)
        if entry is None:
            while self._kept and not self._has_room(size):
                self._kept.pop(next(iter(self._kept)))[1].release()
            entry = size, make()
        self._kept[key] = entry
        return entry[1]

    def _has_room(self, size: int) -> bool:
        total = size + sum(used for used, _ in self._kept.values())
        return len(self._kept) < self._count and total <= self._budget

    def __iter__(self) -> Iterator[Any]:
        return (thing for _, thing in self._kept.values())

    def release(self) -> None:
        while self._kept:
            self._kept.popitem()[1][1].release()

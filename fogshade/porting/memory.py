"""One way through the code: what its variables hold, which conditions it has passed, and its fog."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from . import limits
from .devices import MANY, Device
from .program import Variable
from .values import (
    Pointer,
    Record,
    Unknown,
    Value,
    blurred,
    converted,
    held_as,
    joined,
    reinterpreted,
    scalar,
)

_CHANNELS = {name: at for names in ("rgba", "RGBA", "xyzw", "XYZW") for at, name in enumerate(names)}


class Local(NamedTuple):
    depth: int  # of its function's call
    number: int
    name: str


class Fact(NamedTuple):
    depth: int  # 0 if it names no local variable
    text: str


@dataclass
class Path:
    """A global that it holds no value for has the one that is sure of the whole program."""

    values: dict[Hashable, Value] = field(default_factory=dict)
    facts: dict[Fact, Value] = field(default_factory=dict)
    device: Device = field(default_factory=Device)
    jump: str = ""  # that it is in the middle of
    result: "Value | None" = None

    def copy(self) -> "Path":
        facts = dict(list(self.facts.items())[-limits.FACTS :])
        return Path(dict(self.values), facts, self.device, self.jump, self.result)

    @property
    def key(self) -> tuple[Hashable, ...]:
        """Equal for paths that differ only in what is not known."""
        known = ((one, held) for one, value in self.values.items() if (held := _known(value)) is not None)
        return self.jump, self.device.key, _known(self.result), frozenset(known)

    def widen(self, before: "list[Path]") -> None:
        """After one of an unknown number of passes through a loop, what the pass changed is unknown."""
        for variable, value in self.values.items():
            earlier = [path.values[variable] for path in before if variable in path.values]
            if earlier and value not in earlier:
                self.values[variable] = blurred(earlier[0], name_of(variable))
        self.facts = {fact: held for fact, held in self.facts.items() if fact in before[0].facts}

    def returned(self, depth: int) -> "Path":
        """Without what belonged to the function that it leaves."""
        result = self.result
        if isinstance(result, Pointer) and getattr(result.variable, "depth", 0) == depth:
            result = None if result.keys else self.values.get(result.variable)
        values = {one: value for one, value in self.values.items() if getattr(one, "depth", 0) < depth}
        facts = {fact: held for fact, held in self.facts.items() if fact.depth < depth}
        return Path(values, facts, self.device, "", result)

    def forget(self, names: set[str] | None = None) -> None:
        """After code that is not followed has set these globals and members, or any."""
        for variable, value in list(self.values.items()):
            is_shared = isinstance(variable, Variable) and (names is None or variable.name in names)
            if is_shared or (isinstance(value, Record) and value.kind == "seen" and names is None):
                del self.values[variable]
        # A test for equality no longer gives its value. Other outcomes stay, to keep branches alike.
        stale = [
            fact
            for fact in self.facts
            if fact.text.endswith("==") and (not fact.depth or re.search(r"\.|->", fact.text))
        ]
        for fact in stale:
            if names is None or not names.isdisjoint(re.findall(r"\w+", fact.text)):
                del self.facts[fact]


def merged(paths: list[Path]) -> list[Path]:
    """Without repeats. Of too many, the variables in which they differ become unknown, then the settings."""
    for level, most in enumerate((1, limits.PATHS, limits.DEVICES)):
        if len(paths) <= most:
            break
        kept: dict[Hashable, Path] = {}
        for path in paths:
            if (twin := kept.setdefault(path.key[: (None, 2, 1)[level]], path)) is not path:
                _absorb(twin, path)
        paths = list(kept.values())
    return paths


def _known(value: "Value | None") -> Hashable:
    if isinstance(value, Record):
        return (
            tuple((key, held) for key, one in value.items.items() if (held := _known(one)) is not None)
            or None
        )
    return None if isinstance(value, Unknown) else value[:2] if isinstance(value, Pointer) else value


def _absorb(path: Path, other: Path) -> None:
    path.facts = {fact: value for fact, value in path.facts.items() if other.facts.get(fact) == value}
    if path.values != other.values:
        shared = (one for one in path.values if one in other.values)
        path.values = {one: joined([path.values[one], other.values[one]], name_of(one)) for one in shared}
    if path.result != other.result:
        path.result = Unknown("")
    mine, theirs = path.device.slots, other.device.slots
    if mine != theirs:
        differing = {key: one for key, one in (theirs | mine).items() if mine.get(key) != theirs.get(key)}
        lost = {key: replace(one, unresolved=MANY) for key, one in differing.items() if key[1] != "enabled"}
        lit = {key: one for key, one in theirs.items() if key[1] == "enabled" and one.value}
        path.device = replace(path.device, slots=mine | lost | lit)
    elif not path.device.pending:
        path.device = other.device


def name_of(variable: Hashable) -> str:
    return getattr(variable, "name", "")


class Memory:
    """Reads and writes a path's variables. `shared` gives a global's value, and `watch` sees each write."""

    def __init__(
        self, path: Path, shared: Callable[[Variable], Value], watch: Callable[[Pointer, Value, Value], None]
    ) -> None:
        self.path, self._shared, self._watch = path, shared, watch

    def _whole(self, variable: Hashable) -> "Value | None":
        if variable not in self.path.values and isinstance(variable, Variable):
            return self._shared(variable)
        return self.path.values.get(variable)

    def load(self, place: Pointer) -> "Value | None":
        value = self._whole(place.variable)
        for key in place.keys:
            value = value.items.get(_key(value, key)) if isinstance(value, Record) else None
        if (kind := scalar(place.type.name)) and not place.type.is_pointer and value is not None:
            if place.is_view and type(value) is float:  # half of a double
                return Unknown(name_of(place.variable), is_float=True)
            value = reinterpreted(value, kind.is_float) if place.is_view else value
            return value if isinstance(value, Record) else converted(value, kind)
        return value

    def store(self, place: Pointer, value: Value, is_c: bool) -> None:
        if not is_c:  # a name that is bound anew leaves its old array to the others
            for other, held in self.path.values.items():
                if isinstance(held, Pointer) and held.is_alias and held[:2] == place[:2]:
                    self.path.values[other] = self.load(place) or Unknown(name_of(other))
        self.change(place, held_as(value, place.type, is_c))

    def change(self, place: Pointer, value: Value) -> None:
        whole = _put(self._whole(place.variable) if place.keys else None, place.keys, value)
        self.path.values[place.variable] = whole
        self._watch(place, value, whole)
        names = {name_of(place.variable), *place.keys}
        facts = self.path.facts.items()
        self.path.facts = {
            fact: held for fact, held in facts if names.isdisjoint(re.findall(r"\w+", fact.text))
        }

    def blur(self, place: Pointer, text: str) -> None:
        """Something unknown may write there, or anywhere in the array that it is part of."""
        if place.keys and (isinstance(place.keys[-1], int) or place.keys[-1] in _CHANNELS):
            place = place._replace(keys=place.keys[:-1])
        held = self.load(place._replace(is_view=False))
        text = text if place.keys else name_of(place.variable) or text
        if isinstance(held, Pointer) and held[:2] != place[:2]:
            self.path.values[place.variable] = _put(self._whole(place.variable), place.keys, Unknown(text))
            self.blur(held, text)
        self.change(place, blurred(held, text))
        self._watch(place, Unknown(text), Unknown(text))

    def elements(self, start: Pointer) -> "list[Value | None]":
        """What a function that is handed a pointer reads through it."""
        held = self.load(start._replace(is_view=False))
        holder, first = held, 0
        if not isinstance(held, Record) and start.keys:
            holder = self.load(Pointer(start.variable, start.keys[:-1]))
            first = start.keys[-1]  # type: ignore[assignment]
        if not isinstance(holder, Record):
            return [held]
        keys = list(holder.items)
        if holder.kind == "struct":
            found = [holder.items[key] for key in keys[keys.index(first) if first in keys else 0 :]]
            return list(found[0].items.values() if found and isinstance(found[0], Record) else found)
        first = _key(holder, first)  # type: ignore[assignment]
        if not isinstance(first, int):
            return [held]
        count = len(keys) if holder.kind != "seen" else first + 16
        return [holder.items.get(at) for at in range(first, min(count, first + 16))] or [None]


def _key(record: Record, key: Hashable) -> Hashable:
    return _CHANNELS.get(key, key) if record.kind == "vector" and isinstance(key, str) else key


def _put(whole: "Value | None", keys: tuple[Hashable, ...], value: Value) -> Value:
    if not keys:
        return value
    record = whole if isinstance(whole, Record) else Record(kind="seen")
    key = _key(record, keys[0])
    return record.put(key, _put(record.items.get(key), keys[1:], value))

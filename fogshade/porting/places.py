"""Reads and assigns variables, members, elements and pointers. What has no value becomes an Unknown."""

import re
import struct
from dataclasses import replace
from typing import Any

from ..legacy import gl
from ..spelling import LONGEST_QUOTE, inert, shortest
from . import limits
from .branching import Branching
from .expressions import Expression, Type
from .findings import Findings
from .names import constant
from .slicer import Slice
from .values import Location, Pointer, Record, Unknown, array, reinterpreted, scalar

Span = tuple[int, int]

_PLACES = ("name", "member", "index")


class Places(Branching):
    """A subclass adds a method for each other kind of expression."""

    def __init__(self, kept: Slice, findings: Findings) -> None:
        super().__init__(
            kept.outline.language, limits.MAX_STEPS + limits.STEPS_PER_STATEMENT * len(kept.spans)
        )
        self.slice, self.code, self.findings = kept, kept.outline.code, findings
        self.python = self.language == "python"
        # In code that runs an unknown number of times: the variables that this pass has given a fresh value.
        self.settled: set[Any] | None = None

    def value(self, node: Expression) -> Any:
        if node[0] in _PLACES:
            return self.reach(node)[1]
        return getattr(self, f"_{node[0]}")(*node[1:])

    def unknown(self, span: Span, *operands: tuple[Expression, Any]) -> Unknown:
        """The source text, with each operand replaced by what it is known to be."""
        pieces, (done, end) = [], span
        for node, value in operands:
            start, stop = node[1]
            if (
                node[0] != "const"
                and done <= start < stop <= end
                and isinstance(value, Unknown | int | float)
            ):
                text = (
                    value.text
                    if isinstance(value, Unknown)
                    else repr(value if isinstance(value, int) else shortest(value))
                )
                if text != inert(self.code[start:stop]):
                    is_compound = " " in re.sub(r"\(.*\)", "", text) and self.code[start - 1 : start] != "("
                    pieces += [self.code[done:start], f"({text})" if is_compound else text]
                    done = stop
        text = "".join([*pieces, self.code[done : min(end, done + 4 * LONGEST_QUOTE)]])
        is_float = any(isinstance(value, float) or getattr(value, "is_float", False) for _, value in operands)
        return Unknown(
            inert(text if len(text) < LONGEST_QUOTE else self.code[slice(*span)]), is_float=is_float
        )

    def reach(self, node: Expression) -> tuple[Location | None, Any]:
        """Where an expression lives, if anywhere, and its value."""
        kind, span = node[:2]
        if kind == "name":
            return self._reach_name(span, node[2])
        if kind == "unary" and node[2] == "*":
            return self._reach_target(span, node[3])
        if kind not in _PLACES:
            return None, self.value(node)
        source, key = node[2:]
        scope = source[-1] if source[0] in _PLACES[:2] else ""
        if kind == "member" and (known := constant(key, scope)) is not None:
            own = self.read((scope, key))  # the file may have its own FogMode
            return None, own if isinstance(own, int) else known
        location, whole = self.pointed(*(first := self.reach(source)))
        operands = [(source, first[1])]
        if kind == "index":
            key = self._key(index := self.refined(self.value(key)), whole)
            operands.append((node[3], index))
            if isinstance(first[1], Pointer) and not (isinstance(whole, Record) and whole.is_array):
                location = moved(location, key)  # the pointer is to one element of an array
                whole = self.read(location) if location else None
                return location, _viewed(first[1], self._or_unknown(whole, location, span, operands))
        elif not isinstance(whole, Record) and (location == () or self.code.startswith("::", source[1][1])):
            # A namespace, or a method without its class.
            return self._reach_name(span, key, self.global_in(key, scope))
        elif key in ("length", "Length") and isinstance(whole, Record) and whole.is_array:
            return None, whole.size or len(whole.keys)
        if not isinstance(key, int | str):
            return location and (*location, None), self.unknown(span, *operands)
        if self.python and isinstance(key, int) and key < 0 and isinstance(whole, Record):
            key += len(whole.keys)
        location = location and (*location, key)
        return location, self._or_unknown(self.part(whole, key), location, span, operands)

    def _or_unknown(self, value: Any, location: Location | None, span: Span, operands: Any = ()) -> Any:
        if value is not None:
            return value
        kind = self.type_at(location) if location else Type()
        unknown = replace(self.unknown(span, *operands), is_float=False)
        return self.shaped(unknown, kind)

    def _reach_name(
        self, span: Span, name: str, location: Location | None = None
    ) -> tuple[Location | None, Any]:
        if name == "this" or (name == "self" and name not in self.frame.scope):
            return None, Pointer(self.frame.this)
        location = location or self.locate(name)
        value = self.read(location)
        if value is None and (known := "__main__" if name == "__name__" else constant(name)) is not None:
            return None, known
        return location, self._or_unknown(value, location, span)

    def _reach_target(self, span: Span, operand: Expression) -> tuple[Location | None, Any]:
        location, pointer = self.reach(operand)
        location, value = (
            (pointer.location, self.read(pointer.location))
            if isinstance(pointer, Pointer)
            else (location, pointer)
        )
        if isinstance(value, Record) and value.is_array and not value.kind:
            location, value = location and (*location, 0), value.get(0)
        elif isinstance(pointer, Unknown):
            address = re.fullmatch(r"&\s*(.*)", pointer.text)
            return None, Unknown(address[1]) if address else self.unknown(span, (operand, pointer))
        if value is None:
            taken = re.search(r"&\s*(\(*)\s*([\w.>\[\]-]+)", self.code[slice(*span)])
            value = Unknown(inert(taken[2])) if taken else self.unknown(span)
        is_bits = (
            location and isinstance(value, float) and scalar(getattr(pointer, "view", "")) == scalar("DWORD")
        )
        if is_bits and self.scalar_of(self.type_at(location or ())) == scalar("double"):
            advice = "this reads half of a double's bits, which is not its value. Make it a float."
            self.findings.notes.add(self.line, "not_float_bits", advice)
            value = struct.unpack("<II", struct.pack("<d", value))[0]
        return location, _viewed(pointer, value)

    def _key(self, index: Any, table: Any) -> Any:
        """A run-time index into a small table of modes or presets gives a branch for each row."""
        is_small = isinstance(table, Record) and 0 < len(table.keys) <= limits.LOOP_PASSES
        if isinstance(index, Unknown) and is_small and _holds_modes(table):
            return self.pick(index, index.choices if index.closed else table.keys)
        return index

    def store(
        self, target: Expression, value: Any, origin: Location | None = None, fresh: bool = True
    ) -> Any:
        if target[0] == "list":
            table = self.target(value)
            for at, node in enumerate(target[2]):
                item = self.part(table, at)
                self.store(
                    node, Unknown(inert(f"{getattr(value, 'text', '')}[{at}]")) if item is None else item
                )
            return value
        if target[0] == "call" and target[2]:
            return self._store_through(target[2], target[3], target[4], value)
        frame = self.frame
        name = target[2] if self.python and target[0] == "name" and target[2] not in frame.scope else None
        if name and (frame.defining or (frame.function and self.slice.is_local(frame.function, name))):
            self.declare(name, Type(), 0)
        if target[0] == "member":
            self._loosen_instances(*target[2:])
        location = self.reach(target)[0]
        if not location:
            return value
        if None in location:  # any element may have changed
            self.forget(location[: location.index(None)])
            return value
        value = self.held(value, origin, location, self.type_at(location))
        if self.language != "c" and isinstance(old := self.read(location), Record):
            for key, other in self.path.variables.items():  # those that shared the old array keep it
                if other == Pointer(location):
                    self.write((key,), old)
        self.write(location, value)
        if fresh and self.settled is not None and len(location) == 1:
            self.settled.add(location[0])
        return value

    def _loosen_instances(self, receiver: Expression, member: str) -> None:
        """Setting a member of some other object may set it on the one that event handlers run on."""
        location, whole = self.pointed(*self.reach(receiver)) if receiver[0] in _PLACES else (None, None)
        if location is None or location == self.frame.this:
            return
        kinds = {getattr(whole, "kind", "") or self.resolved(self.type_at(location)).name}
        if self.python and isinstance(whole, Unknown) and "(" not in whole.text:  # it may be of any class
            kinds = self.slice.fog_classes
        for kind in kinds & self.slice.fog_classes:
            this = self.instance(kind)
            if this != location and self.read((*this, member)) is not None:
                self.loosen((*this, member), member)

    def _store_through(self, receiver: Expression, method: str, nodes: Any, value: Any) -> Any:
        """Assign to a slice, or to what a method such as at(0) gives."""
        location, whole = self.pointed(*self.reach(receiver))
        new, bounds = self.target(value), nodes[0][2] if method == "[:]" else ()
        is_known = len(bounds) == 2 and all(bound == "" or isinstance(bound, int) for bound in bounds)
        if location and is_known and isinstance(whole, Record) and isinstance(new, Record):
            items = list(whole.values)
            items[slice(*(None if bound == "" else bound for bound in bounds))] = new.values
            self.write(location, array(items, whole.kind))
        elif location and isinstance(whole, Record):
            self.forget(location)
        return value

    def held(self, value: Any, origin: Location | None, location: Location, kind: Type) -> Any:
        """What a variable keeps. A local may share an array; anything longer-lived takes a copy."""
        is_local = len(location) == 1 and (isinstance(location[0], tuple) or not self.frame.function)
        is_shared = is_local if self.language != "c" else kind.pointer or kind.reference
        if isinstance(value, Record) and origin and origin[0] != location[0] and is_shared:
            return Pointer(origin)
        if isinstance(value, Pointer) and self.language != "c" and not is_local:
            value = self.target(value)
        return self.shaped(value, kind)


def _viewed(pointer: Any, value: Any) -> Any:
    kind = scalar(pointer.view) if isinstance(pointer, Pointer) else None
    return reinterpreted(value, kind.is_float) if kind else value


def moved(location: Location | None, steps: Any) -> Location | None:
    """Pointer arithmetic."""
    if steps == 0 or not location:
        return location
    is_element = len(location) > 1 and isinstance(location[-1], int) and isinstance(steps, int)
    return (*location[:-1], location[-1] + steps) if is_element else None


def _holds_modes(value: Any) -> bool:
    if isinstance(value, Record):
        return any(map(_holds_modes, value.values))
    return isinstance(value, int) and (
        value in gl.MODES or value in gl.CHOICES[gl.GL_FOG_HINT] or 0 < value < 8
    )

"""Works out the value of an expression on one path."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

from ..legacy import gl
from . import apis, limits
from .apis.calls import operand
from .memory import Fact, Local, Memory, Path, name_of
from .outline import Unit
from .program import SELF, Program
from .slices import Slice
from .syntax import (
    NOTHING,
    Assign,
    Call,
    Cast,
    Declare,
    Index,
    Items,
    Keyed,
    Later,
    Literal,
    Member,
    Name,
    Node,
    Operation,
    Type,
    is_local,
)
from .values import Pointer, Record, Unknown, Value, blurred, converted, operated, scalar

Option = TypeVar("Option")
_FRACTION = re.compile(r"\b\d+\.|\.\d")
_OPPOSITES = {"!=": "==", ">=": "<", "<=": ">"}


@dataclass(eq=False)
class Frame:
    """One call of a function."""

    unit: Unit
    slice: Slice
    depth: int = 1
    caller: "tuple[Frame, Call] | None" = None
    initial: dict[Hashable, str] = field(default_factory=dict)  # its variables that rest on initial values


class Host(Protocol):
    """What an expression needs of the code around it."""

    program: Program
    is_deciding: bool

    def choose(self, options: Callable[[], Sequence[Option]]) -> Option:
        """One of them. The statement is run again for each of the others."""

    def call(self, node: Call, evaluator: "Evaluator") -> Value: ...

    def later(self, node: Later, evaluator: "Evaluator") -> None: ...

    def memory(self, path: Path, evaluator: "Evaluator") -> Memory: ...


class Evaluator:
    def __init__(self, host: Host, frame: Frame, path: Path) -> None:
        self.host, self.frame, self.memory = host, frame, host.memory(path, self)
        self.language = frame.unit.source.language
        self.has_references = self.language == "c" and frame.unit.source.path.suffix != ".c"
        self.initial = ""  # a variable that has been read, and that code outside the input could change
        self.is_open = False  # a condition has been met whose outcome is not known

    def value(self, node: Node) -> Any:
        found = self.passed(node)
        if isinstance(found, Pointer) and found.is_alias:
            return self._or_unknown(self.memory.load(found), node)
        return found

    def passed(self, node: Node) -> Value:
        """Its value as it is handed on: an array or an object stays where it is."""
        match node:
            case Literal():
                return node.value
            case Name() | Member() if not is_local(node) and (known := apis.constant(node.text)) is not None:
                return known
            case Member(name="length" | "Length") if self.language in ("java", "csharp"):
                return self.host.call(Call(node.text, (NOTHING, *node.parts), "len"), self)
            case Name() | Member() | Index() | Operation(operator="*", parts=(_,)):
                return self._read(node)
            case Operation(operator="&", parts=(target,)):
                return self.place(target)
            case Operation():
                return self._operation(node)
            case Cast():
                return self._cast(node)
            case Assign():
                return self._assign(*node.parts)
            case Declare():
                self._declare(node)
            case Items():
                return self._items(node)
            case Call():
                return self.host.call(node, self)
            case Later():
                self.host.later(node, self)
            case _:
                for part in node.parts:
                    if part.has_effect or isinstance(part, Operation):
                        self.escape(part)
        return Unknown(node.text)

    def returned(self, node: Node) -> Value:
        unit = self.frame.unit
        if unit.returns_reference or unit.is_decorated:
            self.escape(node, is_by_reference=unit.returns_reference)
            return Unknown(node.text)
        value = self.passed(node)
        self.frame.initial["return"] = self.initial
        if isinstance(value, Pointer) and not self.frame.caller:  # to a caller that is not followed
            self.memory.blur(value, node.text)
        return value

    def _or_unknown(self, value: "Value | None", node: Node) -> Value:
        return Unknown(node.text) if value is None else value

    def _read(self, node: Node) -> Value:
        place = self.place(node)
        value = self.memory.load(place)
        while place.is_view and isinstance(node, Cast | Operation):  # the float in *(DWORD *)&end
            node = node.parts[0]
        value = self._or_unknown(value, node)
        if not isinstance(value, Unknown):
            self.initial = self.initial or self.frame.initial.get(place.variable, "")
        if isinstance(value, Record) and value.kind != "tuple":
            is_copied = self.language == "c" and not place.type.rank and value.kind != "array"
            return value if is_copied else place._replace(is_alias=True)
        if isinstance(value, Unknown):
            fact = self.memory.path.facts.get(self._fact(node, "=="))
            if isinstance(fact, int | float):
                return fact
            is_own_text = isinstance(place.variable, Local) and not place.keys and value.text
            return value if is_own_text else replace(value, text=node.text)
        return value

    def escape(self, node: Node, is_by_reference: bool = False) -> Value:
        """Its value, as it is handed to something unknown that may write through it."""
        found = self.passed(node)
        is_pointing = isinstance(node, Operation) and (node.operator, len(node.parts)) in (("*", 1), ("?", 3))
        is_place = (is_pointing or isinstance(node, Name | Member | Index)) and apis.constant(
            node.text
        ) is None
        if isinstance(found, Pointer):
            self.memory.blur(found, node.text.lstrip("&"))
        elif is_place and is_by_reference and node.text not in SELF:
            self.memory.blur(self.place(node), node.text)
        return found

    def place(self, node: Node) -> Pointer:
        program, unit = self.host.program, self.frame.unit
        is_far = not (self.host.is_deciding and program.is_large)
        match node:
            case Name(local=number) if number:
                local = Local(self.frame.depth, number, node.name)
                return Pointer(local, (), program.resolved(node.type, unit))
            case Name() | Member() if variable := program.named(node, unit, is_far):
                kind = variable.declaration.type if variable.declaration else Type()
                return Pointer(variable, (), program.resolved(kind, variable.unit))
            case Member(parts=(owner,)):
                base = self.followed(owner)
                kind = next((one.type for one in base.type.fields if one.name == node.name), Type())
                keys = *base.keys, "<union>" if base.type.is_union else node.name
                return Pointer(base.variable, keys, program.resolved(kind, unit), is_view=base.type.is_union)
            case Index(parts=(table, index)):
                return self._element(self.followed(table), self._index(table, index))
            case Operation(operator="*", parts=(pointer,)):
                base = self.followed(pointer)
                is_array = base.is_alias and not (isinstance(pointer, Name) and pointer.type.is_reference)
                return self._element(base, 0) if is_array else base._replace(is_alias=False)
            case Operation(operator="?", parts=(test, yes, no)) if self.has_references:
                return self.place(yes if self.holds(test) else no)
        place = Pointer(Local(self.frame.depth, -id(node), ""))
        self.memory.path.values[place.variable] = self.passed(node)
        return place

    def followed(self, node: Node) -> Pointer:
        """Where an array, an object or a pointer's target is."""
        place = self.place(node)
        self.initial = self.initial or self.frame.initial.get(place.variable, "")
        held = self.memory.load(place)
        return held if isinstance(held, Pointer) else place._replace(is_alias=True)

    def _index(self, table: Node, index: Node) -> Value:
        """An unknown index into a table that holds fog modes is taken to be each of its rows in turn."""
        at, fact = self.value(index), self._fact(index, "[]")
        is_open = isinstance(at, Unknown) and not table.calls and fact not in self.memory.path.facts
        rows = self.value(table) if is_open else None
        if isinstance(rows, Record) and 0 in rows.items and _has_mode(rows):
            self.memory.path.facts[fact] = self.host.choose(lambda: range(len(rows.items)))
        return self.memory.path.facts.get(fact, at) if isinstance(at, Unknown) else at

    def _element(self, base: Pointer, at: Value) -> Pointer:
        kind = base.type._replace(rank=max(0, base.type.rank - 1), is_pointer=False)
        keys: tuple[Any, ...] = base.keys
        is_overloaded = base.is_alias and base.type.fields and not (base.type.rank or base.type.is_pointer)
        key = at if isinstance(at, int | str) and not is_overloaded else "<unknown>"
        if not base.is_alias and at != 0:
            is_counted = isinstance(at, int) and keys and isinstance(keys[-1], int)
            keys, key = keys[:-1], keys[-1] + at if is_counted else "<unknown>"
        elif not base.is_alias:
            return base
        if isinstance(key, int) and key < 0:
            held = self.memory.load(base)
            key = key + len(held.items) if isinstance(held, Record) and held.kind != "seen" else "<unknown>"
        return Pointer(base.variable, (*keys, key), kind, False, base.is_view)

    def _declare(self, node: Declare) -> None:
        target, given = node.parts
        if "typedef" in node.words or (given is NOTHING and not is_local(target)):
            return
        place = self.place(target)
        if place.type.is_reference:
            if is_local(target) and node.type.is_reference:  # and not by a typedef
                self.memory.change(place, self.place(given))
            else:
                self.escape(given, is_by_reference=True)
            return
        value = self._shaped(None if given is NOTHING else self.passed(given), place.type, node.name)
        if "static" in node.words and is_local(target) and "const" not in node.words:
            value = blurred(value, node.name) if self.frame.slice.is_changed(node.name) else value
        self.store(place, value)

    def _shaped(self, value: "Value | None", kind: Type, name: str) -> Value:
        """A list of values, as the array or the struct that it initialises."""
        items = value.items if isinstance(value, Record) and value.kind == "array" else None
        if kind.rank and isinstance(value, Record) and items is not None:
            inner = kind._replace(rank=kind.rank - 1)
            shaped = {key: self._shaped(item, inner, name) for key, item in items.items()}
            zeros: dict[Hashable, Value] = dict.fromkeys(range(kind.size * (kind.rank == 1)), 0)
            return Record(zeros | shaped if scalar(kind.name) else shaped)
        if kind.is_union and items:
            return Record({"<union>": self._shaped(items.get(0), kind.fields[0].type, name)}, "struct")
        is_struct = kind.fields and not (kind.rank or kind.is_pointer or kind.is_union)
        if is_struct and (value is None or items is not None):
            given = items if items and not kind.is_constructed else {}
            struct = Record(kind="struct")
            for at, one in enumerate(kind.fields):
                item = given.get(one.name, given.get(at))
                struct = struct.put(one.name, self._shaped(item, one.type, f"{name}.{one.name}"))
            return struct
        if value is None:
            return Record(kind="seen") if kind.rank else Unknown(name)
        if items and len(items) == 1 and scalar(kind.name):  # float a{2}
            value = next(iter(items.values()))
        number = None if kind.is_pointer else scalar(kind.name)
        if number and not number.is_float and isinstance(value, Unknown) and _FRACTION.search(value.text):
            value = replace(value, text=name)  # its expression would not show that it is truncated
        return converted(value, number)

    def _assign(self, target: Node, given: Node) -> Value:
        if isinstance(target, Items):  # a, b = ...
            values = self.value(given)
            is_whole = isinstance(values, Record) and len(values.items) == len(target.parts)
            for at, part in enumerate(target.parts):
                self.store(self.place(part), (values.items if is_whole else {}).get(at, Unknown(part.text)))
            return values
        value, place = self.passed(given), self.place(target)
        self.store(place, value)
        return value if isinstance(value, Pointer) else converted(value, scalar(place.type.name))

    def store(self, place: Pointer, value: Value) -> None:
        name = name_of(place.variable)
        if place.keys or not isinstance(place.variable, Local):
            value = self._kept(value, name)
        if "<unknown>" in place.keys:
            self.memory.blur(Pointer(place.variable, (*place.keys[: place.keys.index("<unknown>")], 0)), name)
            return
        is_imported = name in self.frame.unit.outline.imported and not isinstance(place.variable, Local)
        if is_imported or name in self.frame.slice.volatile:
            value = blurred(value, name)
        if self.initial:
            self.frame.initial[place.variable] = self.initial
        self.memory.store(place, value, self.language == "c")

    def _kept(self, value: Value, text: str) -> Value:
        """What is left of a value that is stored where a pointer cannot be followed."""
        if not isinstance(value, Pointer):
            return value
        left = blurred(self.memory.load(value), text) if value.is_alias else Unknown(text)
        self.memory.blur(value, text)
        return left

    def _items(self, node: Items) -> Value:
        items: dict[Hashable, Value] = {}
        at = 0
        for part in node.parts:
            key, given = (self.value(part.parts[0]), part.parts[1]) if isinstance(part, Keyed) else (at, part)
            if not isinstance(key, int | str):
                return Unknown(node.text)
            if isinstance(part, Operation) and part.operator == "...":
                spread = self.value(part.parts[0])
                if not (isinstance(spread, Record) and spread.kind in ("array", "tuple", "vector")):
                    return Unknown(node.text)
                items |= dict(enumerate(spread.items.values(), at))
                at += len(spread.items)
            else:
                items[key] = self._item(given)
                at = key + 1 if isinstance(key, int) else at
        return Record(items, node.kind or "array")

    def _item(self, node: Node) -> Value:
        value = self._kept(self.passed(node), node.text.lstrip("&"))
        return Unknown(node.text) if _depth(value) > 2 else value

    def _cast(self, node: Cast) -> Value:
        kind = self.host.program.resolved(node.type, self.frame.unit)
        if kind.is_reference and scalar(kind.name):  # (DWORD &)f, or bit_cast
            view = self.place(node.parts[0])._replace(type=Type(kind.name), is_view=True)
            return self._or_unknown(self.memory.load(view), node.parts[0])
        value = self.passed(node.parts[0])
        if isinstance(value, Pointer):
            is_number = scalar(kind.name) and not kind.rank
            return value._replace(type=Type(kind.name), is_view=True) if is_number else value
        return self._shaped(value, kind, node.text)

    def _operation(self, node: Operation) -> Value:
        sign, first, last = node.operator, node.parts[0], node.parts[-1]
        if sign == "?":
            return self._choice(node, *node.parts)
        if sign in ("&&", "||") and self.language == "python":  # which gives one of its operands
            return self._choice(node, first, *((first, last) if sign == "||" else (last, first)))
        if sign in ("&&", "||") and node.has_effect:
            return int(self.holds(node))
        start = self.passed(first) if sign == "+" and self.language == "c" else self.value(first)
        if sign == "+" and isinstance(start, Pointer):
            return self._element(start, self.value(last))
        values = [start, *map(self.value, node.parts[1:])]
        if sign == ">>" and self.has_references and isinstance(start, Unknown):
            is_number = isinstance(first, Name) and scalar(self.place(first).type.name)
            self.escape(last, is_by_reference=not is_number)  # anything else may be a stream
        result = operated(sign, values, self.language == "python")
        return Unknown(_spelled(node, values)) if result is None else result

    def _choice(self, node: Node, test: Node, yes: Node, no: Node) -> Value:
        """It is a branch only if both arms are known, or do something."""
        is_plain = not (yes.calls or no.calls or node.targets)
        is_vague = is_plain and any(isinstance(self.value(arm), Unknown) for arm in (yes, no))
        if is_vague and isinstance(self.value(test), Unknown):
            return Unknown(node.text)
        return self.passed(yes if self.holds(test) else no)

    def _fact(self, node: Node, suffix: str = "") -> Fact:
        has_locals = any(map(is_local, node.nodes))
        return Fact(self.frame.depth * has_locals, re.sub(r"\s", "", node.text) + suffix)

    def holds(self, node: Node) -> bool:
        """Whether a condition holds. If that is not known, it does on one path and does not on another."""
        facts = self.memory.path.facts
        match node:
            case Operation(operator="!"):
                return not self.holds(node.parts[0])
            case Operation(operator="&&" | "||"):
                fact = self._fact(node)
                if fact in facts:
                    return bool(facts[fact])
                outcome = (all if node.operator == "&&" else any)(map(self.holds, node.parts))
                if self.is_open and node.text and not node.has_effect:
                    self.memory.path.facts[fact] = outcome
                return outcome
            case Operation(operator="==", parts=(a, b)) if {a.text, b.text} in self.frame.slice.caches:
                return False  # a state cache skips only calls that would change nothing
            case Operation(operator="!=" | ">=" | "<=" as sign):
                return not self.holds(Operation("", node.parts, _OPPOSITES[sign]))
        before, self.initial = self.initial, ""
        value = self.value(node)
        is_sure, self.initial = isinstance(value, int | float) and not self.initial, before
        if is_sure:
            return bool(value)
        if isinstance(node, Operation) and len(node.parts) == 2:
            node = Operation(node.operator.join(part.text for part in node.parts), node.parts, node.operator)
        subject, other = self._compared(node)
        facts = self.memory.path.facts
        if subject in facts:
            return facts[subject] == other
        if (fact := self._fact(node)) not in facts:
            self.is_open = True
            holds = self.host.choose(lambda: (1, 0))
            if node.has_effect:
                return bool(holds)
            self.memory.path.facts |= {fact: holds} | ({subject: other} if holds and subject.text else {})
        return bool(self.memory.path.facts[fact])

    def _compared(self, node: Node) -> tuple[Fact, Value]:
        """Of `a == 2` or `A == a`, the fact that names a, and the constant."""
        if isinstance(node, Operation) and node.operator == "==" and not node.has_effect:
            for subject, other in (node.parts, node.parts[::-1]):
                value = self.value(other)
                is_constant = isinstance(value, int | float | str) or (
                    isinstance(value, Unknown) and not is_local(other)
                )
                if is_constant and isinstance(self.value(subject), Unknown):
                    return self._fact(subject, "=="), value
        return Fact(0, ""), 0


def _depth(value: Value) -> int:
    return 1 + max(map(_depth, value.items.values()), default=0) if isinstance(value, Record) else 0


def _has_mode(value: Value) -> bool:
    if isinstance(value, Record):
        return len(value.items) <= limits.LOOP_PASSES and any(map(_has_mode, value.items.values()))
    return isinstance(value, int) and value in gl.MODES


def _spelled(node: Operation, values: list[Any]) -> str:
    """The operation with what is known of its variables put in, and bracketed so as to keep its meaning."""
    texts = [part.text for part in node.parts]
    for at, (part, value) in enumerate(zip(node.parts, values, strict=True)):
        if isinstance(value, Unknown):
            texts[at] = value.text or part.text
        elif isinstance(value, int | float) and any(map(is_local, part.nodes)):
            texts[at] = repr(value)
    if texts == [part.text for part in node.parts] or sum(map(len, texts)) > 120:
        return node.text
    texts = list(map(operand, texts))
    return f" {node.operator} ".join(texts) if len(texts) > 1 else node.operator + texts[0]

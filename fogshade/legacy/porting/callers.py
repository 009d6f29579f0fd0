"""Evaluates calls: to the old APIs, to the file's own functions, and to libraries."""

import re
from dataclasses import replace
from typing import Any

from . import library, limits
from .apis import Apis, Elements
from .branching import Outcome
from .evaluator import Evaluator
from .expressions import Expression, Type
from .findings import Findings
from .memory import named
from .names import DRAW_NAME, READ_ONLY, WRAPPER_CLASSES, WRAPPERS, entry_point
from .outline import Function
from .paths import Path
from .places import Span
from .slicer import Slice
from .statements import Statements
from .values import Location, Pointer, Record, Unknown, array, is_number, reinterpreted, scalar

Argument = tuple[Any, Location | None, Any]  # its keyword or None, its location, its value

_CTYPES_ARRAY = re.compile(r"[\w.]*float \* \d+")


class Caller(Evaluator):
    """A subclass adds `invoke`."""

    def __init__(self, kept: Slice, findings: Findings) -> None:
        super().__init__(kept)
        self.findings = findings
        self.statements = Statements(kept, findings.notes)
        self._calls = Apis(findings, typed=self.language == "c")

    def invoke(self, function: Function, this: Location, arguments: list[Argument]) -> list[Outcome]:
        raise NotImplementedError

    def _call(self, span: Span, receiver: Expression | None, name: str, nodes: tuple[Expression, ...]) -> Any:
        line, spelled = self.line, self.code[slice(*receiver[1])][-40:] if receiver else ""
        if call := entry_point(name, spelled):
            return self._api_call(call, [], nodes, line)
        if name in WRAPPERS and spelled.endswith(WRAPPER_CLASSES):
            return self._api_call(WRAPPERS[name][0], [WRAPPERS[name][1]], nodes, line)
        location, owner = self.pointed(*self.reach(receiver)) if receiver else (None, None)
        arguments = self.items(nodes)
        if name in self.layouts:
            return self._construct(span, name, arguments)
        if function := self._function(name, receiver, location, owner, len(arguments)):
            this = self._this(function, location, owner)
            return self._or_unknown(self.choose(lambda: self.invoke(function, this, arguments)), None, span)
        values = [self.target(value) for key, _, value in arguments if key is None]
        if name == "dict" and arguments and not values:
            return self._list(span, nodes)
        if isinstance(owner, Record) and (changed := library.mutated(name, owner, values)):
            self.write(location or (), changed)
            return Pointer(location) if location else changed
        result = self._builtin(name, owner, arguments, values)
        if result is not None:
            return result
        self._external(name, location if isinstance(owner, Record) else None, arguments)
        return replace(self.unknown(span, *zip(nodes, values, strict=False)), is_float=False)

    def _opaque(self, span: Span, *_: Any) -> Unknown:
        if self.slice.sites_within(*span):
            self.findings.notes.add(
                self.line, "unreadable", "a fog call here is not understood, and is left out."
            )
        return self.unknown(span)

    def _builtin(self, name: str, owner: Any, arguments: list[Argument], values: list[Any]) -> Any:
        if name in self.aliases and len(values) == 1:
            return self.shaped(values[0], Type(name))
        if name == "sizeof" and values:
            return _size(values[0])
        target = _target(arguments[0]) if arguments else None
        if target and (matrix := library.projection(name)):
            self.write(target, matrix)
            return Pointer(target)
        if target and name in ("memcpy", "memmove", "CopyMemory") and len(values) == 3:
            kind = self.scalar_of(self.type_at(target))
            is_bits = kind and not isinstance(values[1], Record)
            source = named(_target(arguments[1]) or ()) if values[1] is None else values[1]
            self.write(target, reinterpreted(source, kind.is_float) if is_bits else source)
            return Pointer(target)
        if target and re.fullmatch(r"Vector4?Set", name):  # Quake's macros
            self.write(target, self.shaped(array(values[1:]), Type("float", sizes=(None,))))
            return 0
        if re.fullmatch(r"Vector4?Copy", name) and len(values) == 2 and (target := _target(arguments[1])):
            self.write(target, values[0])
            return 0
        if self.python and _CTYPES_ARRAY.fullmatch(getattr(self.read(self.locate(name)), "text", "")):
            return array(values)  # a ctypes array type under a name
        result = library.computed(name, owner, values, self.python)
        return None if isinstance(result, Record) and None in result.values else result

    def _external(self, name: str, receiver: Location | None, arguments: list[Argument]) -> None:
        """A function that is not in the file may draw, and may change what it is handed."""
        if DRAW_NAME.fullmatch(name):
            self.findings.drawn(self.path.devices, surely=True)
        if receiver and re.match(r"(?i)set|load|read|put|fill|update|assign|insert|extend|scale|mul", name):
            self.forget(receiver)
        if not READ_ONLY.match(name):
            for target in filter(None, map(_target, arguments)):
                is_fixed = target[:1] in self.constants or (self.python and str(target[-1]).isupper())
                if not is_fixed and None not in target:
                    self.forget(target[:-1] if isinstance(target[-1], int) else target)

    def _function(self, name: str, receiver: Any, location: Any, owner: Any, count: int) -> Function | None:
        """Of the functions with this name, the one that the call most likely means."""
        mine = self.frame.function.owner if self.frame.function else ""
        is_own = not receiver or (location is not None and location == self.frame.this)
        wanted = mine if is_own else getattr(owner, "kind", None)
        is_scope = receiver and self.code.startswith("::", receiver[1][1])
        found = [
            function
            for function in self.slice.outline.named.get(name, ())[: limits.LOOP_PASSES]
            if is_own or is_scope or function.owner == wanted or (function.roles and function.owner != mine)
        ]
        best = max(found, default=None, key=lambda one: (one.owner == wanted, self._takes(one, count)))
        return best if best and best.kept else None

    def _takes(self, function: Function, count: int) -> bool:
        return function.kept and len(self.statements.function(function)[0]) == count

    def _this(self, function: Function, location: Location | None, owner: Any) -> Location:
        if location and isinstance(owner, Record):
            return location
        is_sibling = self.frame.function and self.frame.function.owner == function.owner
        return self.frame.this if is_sibling else self.instance(function.owner)

    def instance(self, owner: str) -> Location:
        """The object that a method runs on when nothing says which: the last one made, or else the class."""
        return ((owner, "made"),) if (owner, "made") in self.path.variables else (owner,) if owner else ()

    def _new(
        self, span: Span, kind: Type, nodes: tuple[Expression, ...], members: tuple[Expression, ...]
    ) -> Any:
        real = self.resolved(kind)
        if real.sizes:
            size = self.value(real.sizes[0]) if real.sizes[0] else None
            table = replace(
                self._list(span, nodes), fill=0, size=size if isinstance(size, int) else len(nodes) or None
            )
            return self.shaped(table, kind if not self.python else Type())
        arguments = self.items(nodes)
        if real.name in self.layouts or members:
            given = [(target[-1], *self.reach(value)) for *_, target, value in members]
            made = self._construct(span, real.name, arguments)
            for key, _, value in given:
                made = made.put(key, self.shaped(value, self.type_at((real.name, key))))
            return made
        values = [self.target(value) for _, _, value in arguments]
        is_list = self.code[span[1] - 1 : span[1]] == "}" or not kind.name
        result = array(values) if is_list else library.computed(real.name, None, values, self.python)
        return self.unknown(span, *zip(nodes, values, strict=False)) if result is None else result

    def _construct(self, span: Span, name: str, arguments: list[Argument]) -> Record:
        constructors = [function for function in self.slice.outline.named.get(name, ()) if function.kept]
        if not constructors:
            keys = tuple(at if key is None else key for at, (key, _, _) in enumerate(arguments))
            record = self.shaped(Record(keys, tuple(value for _, _, value in arguments)), Type(name))
            return record if isinstance(record, Record) else Record()
        constructor = max(constructors, key=lambda function: self._takes(function, len(arguments)))
        self.write(this := ((name, "made"),), Record(kind=name))
        self.choose(lambda: self.invoke(constructor, this, arguments))
        return made if isinstance(made := self.read(this), Record) else Record()

    def _api_call(self, name: str, first: list[Any], nodes: tuple[Expression, ...], line: int) -> Any:
        args = list(first)
        for node in nodes:
            node = node[3] if node[0] == "named" else node
            value = self.refined(self.value(node))
            if isinstance(value, Unknown) and value.closed and all(type(one) is int for one in value.choices):
                value = self.pick(value, value.choices)
            args.append(self._elements(node, value) if isinstance(value, Record | Pointer | str) else value)
        if name.startswith("glFog") and len(args) == 3 and isinstance(args[1], Elements):  # JOGL's offset
            offset = args.pop()
            args[1] = Elements(args[1].values[offset:], args[1].text) if isinstance(offset, int) else offset
        is_integers = args[1:] and isinstance(args[1], Elements) and {*map(type, args[1].values)} == {int}
        if name == "glFog" and is_integers and not self.python:  # the overload for int[]
            name = "glFogiv"
        variables, facts, devices = self.path
        self.path = Path(variables, facts, self._calls.replay(devices, name, args, line))
        return 0  # D3D_OK

    def _elements(self, node: Expression, value: Any) -> Elements | Unknown:
        """What an API reads through a pointer."""
        text = re.sub(r"^(?:\([\w\s]+\*\s*\)|[&\s])+", "", self.unknown(node[1]).text)
        location, whole = self.pointed(None, value)
        start = 0
        if location and len(location) > 1 and not isinstance(whole, Record):  # &color[0], or &color.r
            parent = self.read(location[:-1])
            if isinstance(parent, Record) and parent.get(location[-1]) is not None:
                key, whole = location[-1], parent
                start = key if isinstance(key, int) else parent.keys.index(key) if key in parent.keys else 0
        if isinstance(whole, Record):
            return Elements(tuple(self._leaves(whole, text)[start:]), text)
        if is_number(whole):
            return Elements((whole,), text)
        return whole if isinstance(whole, Unknown) else Unknown(text)

    def _leaves(self, record: Record, text: str, depth: int = 0) -> list[Any]:
        """The numbers in memory order, as many as any API reads."""
        if record.kind in self.layouts and (fields := self.layouts[record.kind].fields):
            parts = [self.part(record, field.name) for field in fields]
        elif record.is_array:
            count = 64 if record.size is None or record.kind == library.BUFFER else min(record.size, 64)
            found = dict(zip(record.keys, record.values, strict=True))
            parts = [found.get(at, record.fill) for at in range(count)]
        else:
            parts = list(record.values)
        leaves: list[Any] = []
        for at, part in enumerate(parts[:64]):
            if isinstance(part, Record) and depth < 2:
                leaves += self._leaves(part, text, depth + 1)
            else:
                leaves.append(part if isinstance(part, int | float | Unknown) else Unknown(f"{text}[{at}]"))
        return leaves[:64]


def _target(argument: Argument) -> Location | None:
    """What a function could change through this argument."""
    _, location, value = argument
    return value.location if isinstance(value, Pointer) else location if isinstance(value, Record) else None


def _size(value: Any) -> int | None:
    """sizeof, for counting a table's rows: every number is taken for four bytes."""
    if not isinstance(value, Record):
        is_type = isinstance(value, Unknown) and scalar(value.text)
        return 4 if is_number(value) or is_type else None
    row = _size(value.values[0]) if value.values and value.is_array else None
    if value.is_array:
        return row and row * (value.size or len(value.keys))
    return sum(_size(item) or 4 for item in value.values)

"""Evaluates calls: to the old APIs, to the file's own functions, and to libraries."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..legacy import d3d9
from . import library, limits, writers
from .apis import Apis, Elements
from .branching import Outcome
from .evaluator import Evaluator
from .expressions import Expression, Type
from .findings import Findings
from .names import DRAW_NAME, FILLS, READ_ONLY, WRAPPER_CLASSES, WRAPPERS, entry_point
from .outline import Function
from .paths import Path
from .places import Span
from .slicer import Slice
from .statements import Statements
from .values import Location, Pointer, Record, Unknown, array, is_number, reinterpreted, scalar
from .writers import Argument, target_of

_STATEMENT_START = re.compile(r"(?:^|[;{}]|\belse|\bif\s*\(!?|\)\s)\s*$")
_CHANGES_RECEIVER = re.compile(
    r"(?i)set|load|read|put|fill|update|assign|insert|extend|scale|mul|reverse|sort|pop|remove|erase|resize"
    r"|normali[sz]e$|lerp"
)
_FIRST_KEYWORDS = ("pname", "target")
_CTYPES_ARRAY = re.compile(r"[\w.]*float \* \d+")


class Caller(Evaluator):
    """A subclass adds `invoke`."""

    def __init__(self, kept: Slice, findings: Findings) -> None:
        super().__init__(kept, findings)
        self.statements = Statements(kept, findings.notes)
        self._calls = Apis(findings, typed=self.language == "c")

    @abstractmethod
    def invoke(self, function: Function, this: Location, arguments: list[Argument]) -> list[Outcome]:
        """Runs one of the file's own functions."""

    def _call(self, span: Span, receiver: Expression | None, name: str, nodes: tuple[Expression, ...]) -> Any:
        line, spelled = self.line, self.code[slice(*receiver[1])][-40:] if receiver else ""
        if call := entry_point(name, spelled):
            return self._api_call(call, [], nodes, line)
        if name in WRAPPERS and spelled.endswith(WRAPPER_CLASSES):
            return self._api_call(WRAPPERS[name][0], [WRAPPERS[name][1]], nodes, line)
        if (call := self.slice.wrappers.get(name)) and self.slice.sites_within(*span):
            if len(nodes) > 2:
                return self._opaque(span)
            self.findings.notes.add(line, "wrapper", f"{name} is not in this file; it is read as {call}.")
            return self._api_call(call, [], nodes, line, is_wrapped=True)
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
        if (
            self.language == "c"
            and FILLS.match(name)
            and _STATEMENT_START.search(self.code[max(0, span[0] - 80) : span[0]])
        ):
            arguments = [
                (key, at, Pointer(at) if at and is_number(value) else value) for key, at, value in arguments
            ]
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
        target = target_of(arguments[0]) if arguments else None
        if writers.written(self, name, arguments, values):
            return Pointer(target) if target else 0
        if self.python and _CTYPES_ARRAY.fullmatch(getattr(self.read(self.locate(name)), "text", "")):
            return array(values)  # a ctypes array type under a name
        result = library.computed(name, owner, values, self.python)
        return None if isinstance(result, Record) and None in result.values else result

    def _external(self, name: str, receiver: Location | None, arguments: list[Argument]) -> None:
        """A function that is not in the file may draw, and may change what it is handed."""
        if DRAW_NAME.fullmatch(name):
            self.findings.drawn(self.path.devices, surely=True)
        if receiver and _CHANGES_RECEIVER.match(name):
            self.forget(receiver)
        if not READ_ONLY.match(name):
            for target in filter(None, map(target_of, arguments)):
                is_fixed = target[:1] in self.constants or (self.python and str(target[-1]).isupper())
                if not is_fixed and None not in target:
                    self.forget(target[:-1] if isinstance(target[-1], int) else target)

    def _function(self, name: str, receiver: Any, location: Any, owner: Any, count: int) -> Function | None:
        """Of the functions with this name, the one that the call most likely means."""
        mine = self.frame.function.owner if self.frame.function else ""
        is_own = not receiver or (location is not None and location == self.frame.this)
        candidates = self.slice.outline.named.get(name, ())[: limits.LOOP_PASSES]
        wanted = getattr(self.read(self.frame.this) if is_own else owner, "kind", None)
        if is_own and not any(function.owner == wanted for function in candidates):  # nothing overrides it
            wanted = mine
        is_scope = receiver and self.code.startswith("::", receiver[1][1])
        found = [
            function
            for function in candidates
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
        is_override = function.owner == getattr(self.read(self.frame.this), "kind", None)
        return self.frame.this if is_sibling or is_override else self.instance(function.owner)

    def _new(
        self, span: Span, kind: Type, nodes: tuple[Expression, ...], members: tuple[Expression, ...]
    ) -> Any:
        real = self.resolved(kind)
        if real.sizes:
            if (
                nodes and not self.python and self.code[span[1] - 1] == ")"
            ):  # a vector's or a list's constructor
                return self._container(span, kind, [self.target(value) for _, _, value in self.items(nodes)])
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

    def _container(self, span: Span, kind: Type, values: list[Any]) -> Any:
        first, fill = (*values, 0)[:2]
        if isinstance(first, int) and first <= limits.ARRAY_SIZE:  # outside C++, it is only a capacity
            return self.shaped(array([fill] * first if self.language == "c" else ()), kind)
        return first if isinstance(first, Record) and len(values) == 1 else self.unknown(span)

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

    def _api_call(
        self, name: str, first: list[Any], nodes: tuple[Expression, ...], line: int, is_wrapped: bool = False
    ) -> Any:
        args = list(first)
        for node in sorted(nodes, key=lambda node: node[0] == "named" and node[2] not in _FIRST_KEYWORDS):
            if node[0] == "spread":
                args += [
                    self._elements(node, item) if isinstance(item, Record) else item
                    for _, _, item in self.items((node,))[:2]
                ]
                continue
            node = node[3] if node[0] == "named" else node
            value = self.refined(self.value(node))
            if isinstance(value, Unknown) and value.closed and all(type(one) is int for one in value.choices):
                value = self.pick(value, value.choices)
            args.append(self._elements(node, value) if isinstance(value, Record | Pointer | str) else value)
        if is_wrapped and name == "SetRenderState" and args and args[0] in d3d9.FLOAT_STATES:
            args[-1] = reinterpreted(args[-1], as_float=False)  # it may well take a float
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
        start = None
        if location and len(location) > 1 and not isinstance(whole, Record):  # &color[0], or &color.r
            parent = self.read(location[:-1])
            if isinstance(parent, Record) and parent.get(location[-1]) is not None:
                start, whole = location[-1], parent
        if isinstance(whole, Record):
            return Elements(tuple(self._leaves(whole, text, start)), text)
        if is_number(whole):
            return Elements((whole,), text)
        return whole if isinstance(whole, Unknown) else Unknown(text)

    def _leaves(self, record: Record, text: str, start: Any = None, depth: int = 0) -> list[Any]:
        """The numbers in memory order from the member or element `start`, as many as any API reads."""
        keys: Sequence[Any] = record.keys
        if record.kind in self.layouts and (fields := self.layouts[record.kind].fields):
            keys = [field.name for field in fields]
        elif record.is_array:
            keys = range(
                limits.ARRAY_SIZE if record.size is None or record.kind == library.BUFFER else record.size
            )
        leaves: list[Any] = []
        found = dict(zip(record.keys, record.values, strict=True))
        for at, key in enumerate(
            keys[keys.index(start) if start is not None and start in keys else 0 :][:64]
        ):
            part = found.get(key, record.fill) if isinstance(key, int) else self.part(record, key)
            if isinstance(part, Record) and depth < 2:
                leaves += self._leaves(part, text, None, depth + 1)
            else:
                leaves.append(part if isinstance(part, int | float | Unknown) else Unknown(f"{text}[{at}]"))
        return leaves[:64]


def _size(value: Any) -> int | None:
    """sizeof, for counting a table's rows: every number is taken for four bytes."""
    if not isinstance(value, Record):
        is_type = isinstance(value, Unknown) and scalar(value.text)
        return 4 if is_number(value) or is_type else None
    row = _size(value.values[0]) if value.values and value.is_array else None
    if value.is_array:
        return row and row * (value.size or len(value.keys))
    return sum(_size(item) or 4 for item in value.values)

"""Computes expressions on one path."""

import re
from dataclasses import replace
from functools import cached_property
from typing import Any

from ..spelling import inert
from .branching import Outcome
from .declarations import Layout, Variable
from .expressions import Expression, Type
from .names import constant
from .paths import run_time
from .places import Places, Span, moved
from .values import (
    COMPARISONS,
    MAPPING,
    Location,
    Pointer,
    Record,
    Unknown,
    array,
    binary,
    converted,
    is_number,
    iterated,
    reinterpreted,
    scalar,
    unary,
)

_EFFECT = re.compile(r"\w\s*\(|[^=!<>]=[^=]|\+\+|--")

_PRINT_STATEMENT = re.compile(r'(?m)^[ \t]*print[ \t]+["\w]')
_TRUE_DIVISION = re.compile(r"__future__ import[\w\s,(]*\bdivision")


class Evaluator(Places):
    """A subclass adds `_call` and `_new`."""

    def truth(self, node: Expression) -> bool:
        """Whether a condition holds; the code branches here if that is known only at run time."""
        if node[0] == "unary" and node[2] == "!":
            return not self.truth(node[3])
        if node[0] == "binary" and node[2] in ("&&", "||"):
            return self.choose(lambda: self._compound(node))
        if node[0] == "binary" and (node[2] in COMPARISONS or node[2] == "in"):
            left, right = self.value(node[3]), self.value(node[4])
            if Unknown in (type(left), type(right)) and self._is_cache_test(*node[1:]):
                return node[2] == "!="
            return self.holds(left, node[2], right)
        value = self.value(node)
        if isinstance(value, Unknown) and (negated := re.fullmatch(r"(?:!|not )(\S+)", value.text)):
            return self.holds(Unknown(negated[1]), "==", 0)
        return bool(value) if isinstance(value, str) else self.holds(value, "!=", 0)

    def _is_cache_test(self, span: Span, op: str, left: Expression, right: Expression) -> bool:
        """As in if (last != value) { last = value; ... }: it skips only what changes nothing."""
        if op not in ("==", "!=") or "const" in (left[0], right[0]):
            return False
        a, b = (self.code[slice(*node[1])] for node in (left, right))
        after = "".join(self.code[span[1] : span[1] + 300].split())
        is_guard = after.startswith((")return", "){return") if op == "==" else ")") and "else" not in after
        return is_guard and any(
            value.isidentifier()
            and not value.isupper()
            and f"{kept}={value};" in after
            and f"{value})" in after
            for kept, value in ((a, b), (b, a))
        )

    def _compound(self, node: Expression) -> list[Outcome]:
        """Each answer to a && b or a || b. The whole is remembered too: joining forgets which part failed."""

        def answer() -> bool:
            whole = None if _EFFECT.search(self.code[slice(*node[1])]) else self.value(node)
            key = (whole.text,) if isinstance(whole, Unknown) else None
            if key in self.path.facts:
                return self.path.facts[key]
            found = self.truth(node[3])
            found = self.truth(node[4]) if found == (node[2] == "&&") else found
            self.path = self.assuming({key: found} if key else {})
            return found

        outcomes = self.outcomes(self.path, answer)
        if len(outcomes) <= 8:
            return outcomes
        return [
            (path, one) for one in (True, False) for path in self.joined([p for p, a in outcomes if a == one])
        ]

    def _const(self, span: Span, value: Any) -> Any:
        return value

    def _opaque(self, span: Span, *_: Any) -> Unknown:
        return self.unknown(span)

    _named = _spread = _opaque

    def _unary(self, span: Span, op: str, operand: Expression) -> Any:
        if op == "*":
            return self._reach_target(span, operand)[1]
        location, value = self.reach(operand)
        if op == "&" and location:
            return Pointer(location)
        if op == "&":
            self.write(location := (("temporary", span[0], 0),), value)
            return Pointer(location)
        result = unary(op, value)
        return self.unknown(span, (operand, value)) if result is None else result

    def _binary(self, span: Span, op: str, left: Expression, right: Expression) -> Any:
        location, a = self.reach(left)
        if op in ("&&", "||") and is_number(a) and bool(a) == (op == "||"):
            return a if self.python else int(bool(a))
        b = self.value(right)
        if op == ",":
            return b
        if op == ">>" and isinstance(a, Unknown) and re.match(r"[\w:]*(?:in|ile|eam|ss)\b", a.text):
            self.store(right, self.unknown(right[1]))  # a C++ stream reads into it
            return a
        if op in "+-" and self.language == "c" and isinstance(b, int) and isinstance(a, Pointer | Record):
            location, whole = self.pointed(location, a)
            if location and not getattr(whole, "kind", ""):
                start = (*location, 0) if isinstance(whole, Record) else location
                return Pointer(moved(start, b if op == "+" else -b) or ())
        result = self._arithmetic(op, self.target(a), self.target(b))
        return self.unknown(span, (left, a), (right, b)) if result is None else result

    def _arithmetic(self, op: str, a: Any, b: Any) -> Any:
        is_whole = op == "/" and self._is_python_2 and isinstance(a, int) and isinstance(b, int)
        return binary("//" if is_whole else op, a, b, self.python)

    @cached_property
    def _is_python_2(self) -> bool:
        text = self.slice.outline.skeleton
        return self.python and bool(_PRINT_STATEMENT.search(text)) and not _TRUE_DIVISION.search(text)

    def _choose(self, span: Span, condition: Expression, yes: Expression, no: Expression) -> Any:
        text = self.code[slice(*span)]
        if not _EFFECT.search(text) and text.count("?") < 2:
            parts = [(node, self.value(node)) for node in (condition, yes, no)]
            is_open, *arms = (isinstance(value, Unknown) for _, value in parts)
            if is_open and any(arms):  # a clamp of a run-time value is one expression, not two states
                return self.unknown(span, *sorted(parts, key=lambda part: part[0][1]))
        return self.value(yes if self.truth(condition) else no)

    def _cast(self, span: Span, kind: Type, operand: Expression) -> Any:
        kind = self.resolved(kind)
        location, value = self.reach(operand)
        number = scalar(kind.name)
        if kind.pointer and isinstance(value, Record) and location:
            value = Pointer(location)
        if kind.pointer:
            return replace(value, view=kind.name) if isinstance(value, Pointer) else value
        if kind.reference and number:
            return reinterpreted(value, number.is_float)
        if isinstance(value, Unknown) and value.is_float and number and not number.is_float:
            return self.unknown(span, (operand, value))
        return value if isinstance(value, Record) else converted(value, number)

    def items(self, nodes: tuple[Expression, ...]) -> list[tuple[Any, Location | None, Any]]:
        """The key or None, the location and the value of each argument or element."""
        found: list[tuple[Any, Location | None, Any]] = []
        for node in nodes:
            if node[0] == "named":
                found.append(
                    (node[2] if isinstance(node[2], str) else self.value(node[2]), *self.reach(node[3]))
                )
            elif node[0] != "spread":
                found.append((None, *self.reach(node)))
            elif isinstance(table := self.target(self.value(node[2])), Record):
                found += [
                    (None if table.is_array else key, None, item)
                    for key, item in zip(table.keys, table.values, strict=True)
                ]
            else:  # how many it stands for is unknown; four covers a colour
                found += [(None, None, self.unknown(node[1]))] * 4
        return found

    def _list(self, span: Span, nodes: tuple[Expression, ...]) -> Record:
        entries: dict[Any, Any] = {}
        position = 0
        for key, _, value in self.items(nodes):
            key = position if key is None else key
            entries[key] = value if self.language == "c" else self.target(value)
            position = key + 1 if isinstance(key, int) else position + 1
        if any(isinstance(value, str) for value in entries.values()):  # {"-density", &density}: an option
            for item in entries.values():
                if isinstance(item, Pointer) and is_number(self.read(item.location)):
                    self.loosen(item.location)
        if self.python and any(node[0] == "named" for node in nodes):
            return Record(tuple(entries), tuple(entries.values()), MAPPING)
        is_array = all(isinstance(key, int) for key in entries)
        size = max(entries, default=-1) + 1 if is_array else None
        return Record(tuple(entries), tuple(entries.values()), size=size)

    def _each(self, span: Span, target: Expression, source: Expression, body: Expression) -> Any:
        items = iterated(self.target(self.value(source)))
        if items is None:
            return self.unknown(span)
        results = []
        with self.inside(depth=self.frame.depth + 1, defining=""):
            for name in re.findall(r"\w+", self.code[slice(*target[1])]):
                self.declare(name, Type(), span[0])
            for item in items:
                self.spend()
                self.store(target, item)
                results.append(self.value(body))
        return array(results)

    def _later(self, span: Span, target: Expression) -> Unknown:
        """A callback that assigns to `target`."""
        self.loosen(self.reach(target)[0] or ())
        return self._opaque(span)

    def _assign(self, span: Span, op: str, target: Expression, source: Expression) -> Any:
        origin, value = self.reach(source)
        text = inert(self.code[slice(*target[1])]) if self.settled is not None else ""
        if not op and not (
            text and re.search(rf"(?<![\w.>]){re.escape(text)}(?!\w)", self.code[slice(*source[1])])
        ):
            return self.store(target, value, origin)
        location, old = self.reach(target)
        if self.settled is not None and location and location[0] not in self.settled:
            value = replace(run_time(text, [old, None]), is_float=False)  # it changes with every pass
            facts = {key: fact for key, fact in self.path.facts.items() if text not in str(key)}
            self.path = self.path._replace(facts=facts)
        elif op and (result := self._arithmetic(op, self.target(old), value)) is not None:
            value = result
        elif op:
            a, b = (
                self.unknown(node[1], (node, part)).text for node, part in ((target, old), (source, value))
            )
            value = Unknown(inert(f"{a} {op} {b or 1}"))
        return self.store(target, value, fresh=False)

    def _declare(self, span: Span, variable: Variable) -> None:
        origin, value = self.reach(variable.value) if variable.value else (None, None)
        kind = self.resolved(variable.type)
        is_kept = variable.is_static and self.frame.depth > 0
        location = self.declare(variable.name, variable.type, span[0])
        if is_kept:  # a static local keeps its value between calls
            self.frame.owned.discard(location[0])
        elif self.settled is not None:
            self.settled.add(location[0])
        if variable.is_const:
            self.constants.add(location)
        if (is_kept or (value is None and len(location) + self.frame.depth < 2)) and self.read(
            location
        ) is not None:
            return
        if kind.reference and origin and None not in origin and not isinstance(value, Record):
            self.frame.scope[variable.name] = origin
            return
        if isinstance(value, Record) and kind.sizes and kind.sizes[0] and not value.kind:
            size = self.value(kind.sizes[0])
            value = replace(value, fill=0, size=size if isinstance(size, int) else None)  # as C fills it
        elif value is None and kind.sizes:
            value = Record()
        elif value is None and kind.name in self.layouts and not kind.pointer:
            value = Record(kind=kind.name)
        self.write(location, self.held(value, origin, location, variable.type))

    def _define(self, span: Span, name: str, layout: Layout) -> None:
        self.define(name, layout)

    def _alias(self, span: Span, name: str, kind: Type) -> None:
        if name != kind.name:
            self.aliases[name] = self.resolved(kind)

    def _within(self, span: Span, name: str, declaration: Expression) -> None:
        with self.inside(defining=name):
            self.value(declaration)

    def _enumerate(self, span: Span, enum: str, name: str, node: Expression) -> None:
        value = self.value(node)
        self.write((enum, name), value)
        if constant(name) is None or is_number(value):
            self.write((name,), value)

"""A file as a list of units: its functions, and the statements outside them. Each is read when needed."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from tree_sitter import Node as Parsed

from .. import limits
from .nodes import Assign, Name, Node
from .parsing import Code, child, declarators
from .sources import Source
from .statements import CLASS, FUNCTION, Statements

_CONTAINER = r"\w*(?:namespace_\w+|_list|_body|_body_declarations)|template_declaration|ERROR"
_CONTAINER += "|linkage_specification|global_statement|decorated_definition|preproc_(?:if|else|elif)"


@dataclass(eq=False)
class Unit:
    source: Source
    code: Code
    node: Parsed
    scope: tuple[str, ...] = ()  # the namespaces and classes around it
    is_member: bool = False
    name: str = ""  # of a function
    start: int = 0  # where the code begins that is in no unit before it

    @cached_property
    def _read(self) -> tuple[list[Assign], Node]:
        reader = Statements(self.code)
        return reader.function(self.node) if self.name else ([], reader.statement(self.node))

    @property
    def parameters(self) -> list[Assign]:
        return [one for one in self._read[0] if one.text not in ("self", "cls", "void")]

    @property
    def body(self) -> Node:
        return self._read[1]

    @property
    def is_helper(self) -> bool:
        """It is short, and has no decorator that may change what it does."""
        is_decorated = re.match("@(?!staticmethod|classmethod)", self.code.quote(self.node.prev_sibling))
        return self.node.end_point.row - self.node.start_point.row <= limits.HELPER_LINES and not is_decorated

    @cached_property
    def declarations(self) -> dict[str, Name]:
        """What a unit outside functions declares."""
        found = [] if self.name else self.body.assignments
        found = [one for one in found if one.declared or self.source.language == "python"]
        return {name.name: name for one in found for name in one.variables if not name.is_local}

    def qualified(self, name: str) -> str:
        return f"{self.scope[-1]}.{name}" if self.is_member else name

    @property
    def is_private(self) -> bool:
        """Whether only its own file can name the function, or the variables that it declares."""
        words = re.findall(r"\w+", re.split("[(=]", self.code.quote(self.node))[0])
        if self.source.language != "c":
            return "private" in words and "partial class" not in self.source.text
        return "static" in words and not self.is_member and not self.source.is_header


class Outline:
    def __init__(self, source: Source, text: str) -> None:
        """`text` is the source's, with its macros expanded."""
        code, scope = Code(text, source.language), (source.path.stem,) if source.language == "python" else ()
        self.script = Unit(source, code, code.root, scope)  # all that is outside functions
        self._units = list(_within(self.script))
        self._functions = [unit for unit in self._units if unit.name]

    def function_on(self, line: int) -> str:
        count = bisect_right(self._functions, line, key=lambda one: one.code.line(one.node))
        last = self._functions[count - 1] if count else None
        return last.name if last and last.node.end_point.row >= line - 1 else ""

    def units_with(self, pattern: str) -> list[Unit]:
        """Those whose code matches."""
        starts = [found.start() for found in re.finditer(pattern, self.script.code.text)]
        near = [bisect_right(self._units, start, key=lambda one: one.start) - 1 for start in starts]
        return [self._units[at] for at in dict.fromkeys(near) if at >= 0]


def _within(around: Unit) -> Iterator[Unit]:
    quote, scope = around.code.quote, around.scope
    for node in around.node.named_children:
        unit, defined = replace(around, node=node, start=node.start_byte), child(node, "type") or node
        if FUNCTION.fullmatch(node.type) and (child(node, "body") or node.type == "static_initializer"):
            named = child(node, "name") or declarators(child(node, "declarator") or node.children[0])[-1]
            *owners, name = re.sub(r"<.*>|\s", "", quote(named)).split("::")
            name = scope[-1] if name == "__init__" else name or "?"
            yield replace(unit, scope=(*scope, *owners), is_member=unit.is_member or bool(owners), name=name)
        elif re.fullmatch(_CONTAINER, node.type) and node.named_child_count:
            names = re.findall(r"\w+", quote(child(node, "name"))) if "namespace_def" in node.type else []
            yield from _within(replace(unit, scope=(*scope, *names)))
        elif CLASS.fullmatch(defined.type) and (body := child(defined, "body")):
            inner = replace(unit, node=body, scope=(*scope, quote(child(defined, "name"))), is_member=True)
            yield from [inner] if body.type.startswith(("enumerator", "enum_m")) else _within(inner)
            if child(node, "declarator"):  # struct { ... } table[] = ...
                yield replace(unit, start=body.end_byte)
        else:
            yield unit
            if accessors := child(node, "accessors"):
                yield from _within(replace(unit, node=accessors))

"""A file as a list of units: its functions, and the statements outside them. Each is read when needed."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from tree_sitter import Node as Parsed

from . import limits
from .apis.calls import Place
from .expressions import child, parse
from .sources import Source
from .statements import CLASS, FUNCTION, Statements, declarators, parameter_list
from .syntax import Block, Declare, Node, Type
from .text import prepared

_CONTAINER = re.compile(
    r"\w*(?:namespace_\w+|_list|_body|_body_declarations)|linkage_specification|template_declaration"
    r"|global_statement|decorated_definition|preproc_(?:if|ifdef|else|elif)|ERROR"
)
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from|import static|using namespace|using static) ([\w.:]+)")

_SETS_ANY = re.compile(r"from (?!OpenGL|pyglet|pygame|ctypes|math)\S+ import \*|globals\(\)(?:\.update|\[)")


@dataclass(eq=False)
class Unit:
    outline: "Outline"
    node: Parsed
    scope: tuple[str, ...] = ()  # the namespaces and classes around it
    bases: frozenset[str] = frozenset()  # of its class
    name: str = ""  # of a function
    is_member: bool = False

    @cached_property
    def _read(self) -> tuple[list[Declare], Node]:
        reader = Statements(self.outline.code, self.source.language, self.outline.line)
        if self.name:
            return reader.function(self.node)
        if self.node.type in ("enumerator_list", "enum_member_declaration_list"):
            return [], Block("", tuple(reader.enumerators(self.node)))
        return [], reader.statement(self.node)

    @property
    def parameters(self) -> list[Declare]:
        """Without Python's self."""
        return [one for one in self._read[0] if not (self.is_member and one.name in ("self", "cls"))]

    @property
    def body(self) -> Node:
        return self._read[1]

    @property
    def source(self) -> Source:
        return self.outline.source

    @property
    def place(self) -> Place:
        return Place(self.source.filename, self.outline.line(self.node.start_byte))

    @property
    def is_short(self) -> bool:
        return self.node.end_point.row - self.node.start_point.row <= limits.HELPER_LINES

    @cached_property
    def head(self) -> str:
        """What stands before a function's name: its type, and words such as static."""
        end = (parameter_list(self.node) or self.node).start_byte
        return self.outline.code[self.node.start_byte : end].rpartition(self.name)[0]

    @cached_property
    def result_type(self) -> Type:
        written = child(self.node, "type", "returns")
        return Type("" if "*" in self.head else self.outline.text(written))

    @cached_property
    def returns_reference(self) -> bool:
        """One through which its caller may write."""
        signature = self.outline.text(child(self.node, "declarator"))
        result = self.head + signature.partition("->")[2]
        return bool(re.search(r"&|\bref\b", result)) and not re.search(r"\b(?:const|readonly)\b", result)

    @cached_property
    def is_decorated(self) -> bool:
        """By something that may change its result."""
        parent = self.node.parent
        parts = parent.named_children if parent and parent.type == "decorated_definition" else []
        return any(self.outline.text(one) not in ("@staticmethod", "@classmethod") for one in parts[:-1])

    def qualified(self, name: str) -> str:
        """With its class, if it has one."""
        return f"{self.scope[-1]}.{name}" if self.is_member else name

    @cached_property
    def declarations(self) -> dict[str, Declare]:
        """What a unit outside functions declares."""
        return {} if self.name else {one.name: one for one in self.body.nodes if isinstance(one, Declare)}


class Outline:
    def __init__(self, source: Source, code: str) -> None:
        """`code` is the source's, with its macros expanded."""
        self.source = source
        self.code, self.skeleton = prepared(code, source.language)
        self._line_ends = [found.end() for found in re.finditer("\n", self.code)]
        self.imports = {word for line in _IMPORT.findall(self.code) for word in re.findall(r"\w+", line)}
        taken = " ".join(re.findall(r"(?m)^[ \t]*from \S+ import (\([^)]*|.*)", self.code))
        self.imported = set(re.findall(r"\w+", taken))  # by Python, over any value that this file gives them
        last = max((found.start() for found in _SETS_ANY.finditer(self.code)), default=0)
        self.imported.update(re.findall(r"(?m)^(\w+) *=", self.code[:last]))
        scope = (source.path.stem,) if source.language == "python" else ()
        self.script = Unit(self, parse(self.skeleton, source.language), scope)  # all outside functions
        self._units = list(self._within(self.script.node, self.script))
        # A C struct is a unit that holds others.
        self._outer = [a for a, b in pairwise(self._units) if a.node.end_byte > b.node.start_byte]
        self._starts = [unit.node.start_byte for unit in self._units]

    def line(self, offset: int) -> int:
        return bisect_right(self._line_ends, offset) + 1

    def function_on(self, line: int) -> str:
        end = self._line_ends[min(line, len(self._line_ends)) - 1] if self._line_ends else len(self.code)
        found = self._units[: bisect_right(self._starts, end - 1)][-1:]
        return "".join(unit.name for unit in found if self.line(unit.node.end_byte) >= line)

    def units_with(self, pattern: str | re.Pattern[str]) -> list[Unit]:
        """Those whose code matches."""
        found: dict[Unit, None] = {}
        for match in re.finditer(pattern, self.code):
            at = bisect_right(self._starts, match.start())
            near = self._units[max(0, at - 1) : at] + self._outer
            found |= {one: None for one in near if one.node.start_byte <= match.start() < one.node.end_byte}
        return list(found)

    def text(self, node: Parsed | None) -> str:
        return self.code[node.start_byte : node.end_byte] if node else ""

    def _within(self, parent: Parsed, around: Unit) -> Iterator[Unit]:
        scope, bases, is_member = around.scope, around.bases, around.is_member
        for node in parent.named_children:
            kind = node.type
            if FUNCTION.fullmatch(kind) and (child(node, "body") or kind == "static_initializer"):
                named = child(node, "name") or declarators(child(node, "declarator") or node.children[0])[-1]
                *owners, name = re.sub(r"<.*>|\s", "", self.text(named)).split("::")
                name = scope[-1] if name == "__init__" and scope else name or "?"
                yield Unit(self, node, (*scope, *owners), bases, name, is_member or bool(owners))
            elif _CONTAINER.fullmatch(kind) and not (node.is_error and not node.named_child_count):
                names = re.findall(r"\w+", self.text(child(node, "name"))) if "namespace_def" in kind else []
                yield from self._within(node, Unit(self, node, (*scope, *names), bases, "", is_member))
            else:
                defined = node if CLASS.fullmatch(kind) else child(node, "type") or node
                body = child(defined, "body") if CLASS.fullmatch(defined.type) else None
                if not body or self.source.language == "c":
                    yield Unit(self, node, scope, bases, "", is_member)
                if accessors := child(node, "accessors"):
                    yield from self._within(accessors, around)
                if body:
                    name = self.text(child(defined, "name")) or "<unnamed>"
                    head = self.code[(child(defined, "name") or body).end_byte : body.start_byte]
                    inner = Unit(self, body, (*scope, name), frozenset(re.findall(r"\w+", head)), "", True)
                    is_enum = body.type.startswith(("enumerator", "enum_m"))
                    yield from [inner] if is_enum else self._within(body, inner)

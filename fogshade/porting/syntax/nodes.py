"""The one small syntax that C, C++, Java, C# and Python are all read into."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..values.numbers import scalar


@dataclass(frozen=True)
class Type:
    name: str = ""
    is_array: bool = False  # or a pointer
    size: int = 0  # of its last dimension, where that is a literal
    is_reference: bool = False

    @property
    def number(self) -> Any:
        return None if self.is_array else scalar(self.name)


@dataclass(eq=False)
class Node:
    """By itself, something that is not understood. Each kind below says what its parts are."""

    text: str
    parts: "tuple[Node, ...]" = ()

    @cached_property
    def nodes(self) -> "list[Node]":
        """Itself and all within it, in the order written."""
        return [self, *[node for part in self.parts for node in part.nodes]]

    @cached_property
    def calls(self) -> "list[Call]":
        return [node for node in self.nodes if isinstance(node, Call)]

    @cached_property
    def assignments(self) -> "list[Assign]":
        return [node for node in self.nodes if isinstance(node, Assign)]

    @cached_property
    def names(self) -> set[str]:
        return {node.name for node in self.nodes if isinstance(node, Name | Call)}


@dataclass(eq=False)
class Literal(Node):
    value: float = 0


@dataclass(eq=False)
class Name(Node):
    """A variable, or with its owner as a part, a member."""

    name: str = ""
    is_local: bool = False  # then each use of it is the same node
    type: Type = Type()
    words: frozenset[str] = frozenset()  # that declare it, such as static, const and private

    @property
    def is_constant(self) -> bool:
        """Java's final and C#'s readonly leave an array open to change."""
        return bool(self.words & {"const", "constexpr", *(("final", "readonly") if self.type.number else ())})


@dataclass(eq=False)
class Operation(Node):
    operator: str = ""  # besides C's: "[]", "?", ":" for a named argument, and "lend" for an unseen change


@dataclass(eq=False)
class Cast(Node):
    type: Type = Type()


@dataclass(eq=False)
class Call(Node):
    name: str = ""  # its parts are the receiver, which may be NOTHING, then the arguments
    line: int = 0


@dataclass(eq=False)
class Items(Node):
    is_tuple: bool = False


@dataclass(eq=False)
class Assign(Node):
    declared: Name | None = None  # its parts are the target and the value, which may then be NOTHING

    @property
    def variables(self) -> list[Name]:
        """Those that it sets as a whole: one, or those of `a, b = ...`."""
        targets = self.parts[0].parts if isinstance(self.parts[0], Items) else self.parts[:1]
        return [one for one in targets if isinstance(one, Name) and not one.parts]


class Block(Node):
    """Statements. Its text is a Jump's, "repeated" in a loop, or "unordered" if they may run at any time."""


class If(Node):
    """A condition and its statement for each arm. That of an else is TRUE."""


class Jump(Node):
    """To the Label, or the end of the nearest Block, that has its text, such as return. Or else it exits."""


class Label(Node):
    """Where a case of a switch begins."""


NOTHING = Node("")
TRUE = Literal("1", value=1)


def is_local(node: Node) -> bool:
    return isinstance(node, Name) and node.is_local


def sign_of(node: Node) -> str:
    return node.operator if isinstance(node, Operation) else ""


def path_to(node: Node) -> list[Name]:
    """The variable and the members in `a.b[i]`, `&a`, `(T *)a` or `a + 1`, through which code may write."""
    is_pointing = isinstance(node, Name | Cast | Call) or sign_of(node) in ("&", "+", "[]")
    inner = path_to(node.parts[0]) if is_pointing and node.parts else []
    return [*inner, node] if isinstance(node, Name) else inner

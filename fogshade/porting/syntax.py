"""The one small syntax that C, C++, Java, C# and Python are all read into."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class Type(NamedTuple):
    name: str = ""
    is_pointer: bool = False
    is_reference: bool = False
    rank: int = 0  # the dimensions of an array
    size: int = 0  # of its last one, where that is a literal
    fields: "tuple[Declare, ...]" = ()  # of a struct, in order
    is_union: bool = False
    is_constructed: bool = False  # a constructor or a base class takes the values in its braces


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
    def names(self) -> set[str]:
        return {node.name for node in self.nodes if isinstance(node, Name | Member)}

    @cached_property
    def targets(self) -> "list[Node]":
        """What it assigns to."""
        return [node.parts[0] for node in self.nodes if isinstance(node, Assign | Declare)]

    @property
    def has_effect(self) -> bool:
        return bool(self.calls or self.targets)


@dataclass(eq=False)
class Literal(Node):
    value: int | float | str = 0


@dataclass(eq=False)
class Name(Node):
    name: str = ""
    local: int = 0  # tells a function's variables apart; 0 for a name from outside it
    type: Type = Type()  # noqa: RUF009 (a tuple)


@dataclass(eq=False)
class Member(Node):
    """The owner."""

    name: str = ""


class Index(Node):
    """The table and the index."""


@dataclass(eq=False)
class Operation(Node):
    """One operand, two, or the three of `a ? b : c`."""

    operator: str = ""


class Assign(Node):
    """The target and the value."""


@dataclass(eq=False)
class Cast(Node):
    """The operand."""

    type: Type = Type()  # noqa: RUF009


@dataclass(eq=False)
class Call(Node):
    """The receiver, which may be NOTHING, then the arguments."""

    name: str = ""
    line: int = 0

    @property
    def arguments(self) -> tuple[Node, ...]:
        return self.parts[1:]


@dataclass(eq=False)
class Items(Node):
    """The items of a list, a struct or a dictionary."""

    kind: str = ""


class Keyed(Node):
    """The key and the value of an item or an argument."""


@dataclass(eq=False)
class Declare(Node):
    """The Name and its value, which may be NOTHING."""

    name: str = ""
    type: Type = Type()  # noqa: RUF009
    words: frozenset[str] = frozenset()  # such as static, const, private and typedef


class Block(Node):
    """Statements."""


class Later(Block):
    """The body of a lambda or an inner function, which may run at any time."""


class If(Node):
    """A condition and its statement for each arm. That of an else is TRUE."""


@dataclass(eq=False)
class Switch(Node):
    """For each case, its condition and its statement. That of the default is TRUE."""

    falls_through: bool = True


class Loop(Node):
    """The condition, the body and the step."""


class Jump(Node):
    """Its text is return, break, continue, exit or goto. A return may have a value."""


NOTHING = Node("")
TRUE = Literal("1", value=1)


def lent(node: Node) -> Node:
    """`&node`, which stands for handing it to code that may change it."""
    return Operation(node.text, (node,), "&")


def is_local(node: Node) -> bool:
    return isinstance(node, Name) and bool(node.local)


def path_to(node: Node) -> list[str]:
    """The variable and the members in `a.b[i]`, `&a`, `(T *)a` or `a + 1`, through which code may write."""
    if isinstance(node, Keyed):
        return path_to(node.parts[1])
    form = (node.operator, len(node.parts)) if isinstance(node, Operation) else None
    is_pointing = form in (("&", 1), ("*", 1), ("+", 2))
    inner = path_to(node.parts[0]) if is_pointing or isinstance(node, Member | Index | Cast | Call) else []
    return [*inner, node.name] if isinstance(node, Name | Member) else inner

"""Picks the statements of a function that the fog depends on."""

from collections.abc import Callable, Iterable, Iterator

from . import library, limits
from .syntax import (
    Assign,
    Block,
    Call,
    Declare,
    If,
    Items,
    Jump,
    Later,
    Loop,
    Member,
    Name,
    Node,
    Operation,
    Switch,
    is_local,
    path_to,
)
from .values import scalar

_COMPOUND = Block, If, Switch, Loop


class Slice:
    """`wanted` names what is asked for besides the calls that `matters` picks; "return" is the result.

    `takes` picks those of the calls whose arguments reach the fog.
    """

    def __init__(
        self,
        body: Node,
        wanted: Iterable[str],
        matters: Callable[[Call], bool],
        takes: Callable[[Call], bool],
    ) -> None:
        self.needed = set(wanted)  # names whose values may reach the fog
        self.valued: set[Node] = set()  # the statements that work those out
        self.kept: set[Node] = set()  # with those that decide whether they run, and all around them
        self._touching: dict[str, list[Node]] = {}
        first: dict[Node, None] = {}
        for node in _simple(body):
            for name in _touched(node):
                self._touching.setdefault(name, []).append(node)
            if any(map(matters, node.calls)) or (isinstance(node, Jump) and "return" in self.needed):
                first[node] = None
        self._first, self._takes = first, takes
        self._grow(first, self.needed, self.valued)
        self.kept, self.deciding = set(self.valued), set(self.needed)
        self._keep(body, self.deciding)
        self.kept.update(node for name in self.deciding for node in self._touching.get(name, ()))
        self._keep(body, set())
        # The two sides of `last = value`, where the value is local and the fog depends on it.
        copies = (node.parts for node in body.nodes if isinstance(node, Assign) and node.names & self.needed)
        self.caches = [{a.text, b.text} for a, b in copies if not is_local(a) and any(map(is_local, b.nodes))]
        # Variables that change in ways that replaying in order does not see.
        has_goto = any(isinstance(node, Jump) and node.text == "goto" for node in body.nodes)
        late = [body] if has_goto else [node for node in body.nodes if isinstance(node, Later)]
        assigned = (node for part in late for node in part.nodes if isinstance(node, Assign))
        self.volatile = {name for node in assigned for name in path_to(node.parts[0])}

    def unsettled_by(self, node: Node) -> list[Node] | None:
        """Of a long statement that sets no fog, the variables that it may change. None of any other."""
        is_idle_loop = isinstance(node, Loop) and node not in self.valued
        is_long = is_idle_loop or len(node.nodes) > limits.STATEMENT_SIZE
        if not is_long or not self._first.keys().isdisjoint(node.nodes):
            return None
        names = self.deciding & _touched(node)
        found = {one.text: one for one in node.nodes if isinstance(one, Name | Member) and one.name in names}
        return [*found.values()]

    def is_changed(self, name: str) -> bool:
        """Whether anything but its declaration may write to a variable."""
        return any(
            not isinstance(node, Declare) or node.name != name for node in self._touching.get(name, ())
        )

    def _grow(self, first: dict[Node, None], names: set[str], found: set[Node]) -> None:
        waiting = [*first, *(node for name in names for node in self._touching.get(name, ()))]
        while waiting:
            if (node := waiting.pop()) not in found:
                found.add(node)
                used = _used(node, is_wanted=node in first and any(map(self._takes, node.calls)))
                waiting += [other for name in used - names for other in self._touching.get(name, ())]
                names |= used

    def _keep(self, node: Node, deciding: set[str]) -> set[str]:
        """Keeps what holds a kept statement, or a jump out of itself. Gives those jumps."""
        if isinstance(node, Jump):
            self.kept.add(node)
            return {node.text}
        if not isinstance(node, _COMPOUND):
            for inner in (part for part in node.nodes if isinstance(part, Later) and node in self.kept):
                self._keep(inner, deciding)
            return set()
        jumps = set[str]().union(*[self._keep(part, deciding) for part in node.parts])
        if isinstance(node, Loop | Switch):
            jumps -= {"break", "continue" * isinstance(node, Loop)}
        if any(part in self.valued for part in node.parts):
            self.valued.add(node)
        if jumps or any(part in self.kept and not isinstance(part, Jump) for part in node.parts):
            self.kept.add(node)
            tests = node.parts[:1] if isinstance(node, Loop) else node.parts[::2]
            deciding.update(*(test.names for test in tests if not isinstance(node, Block)))
        return jumps


def _is_number(node: Node) -> bool:
    kind = node.type if isinstance(node, Name) else None
    return bool(kind and scalar(kind.name) and not (kind.rank or kind.is_pointer or kind.is_reference))


def _simple(body: Node) -> Iterator[Node]:
    """The statements and conditions that hold no others, with those of its lambdas."""
    waiting = [body]
    while waiting:
        node = waiting.pop()
        if isinstance(node, _COMPOUND):
            waiting += node.parts
        else:
            yield node
            waiting += [part for part in node.nodes if isinstance(part, Later)]


def _used(statement: Node, is_wanted: bool) -> set[str]:
    """The variables that it reads. Those of a call that is only handed a needed one are left out."""
    if isinstance(statement, Call) and not library.is_buffer_method(statement):
        if not (is_wanted or statement.name == "memcpy"):
            return set()
        statement = Node("", statement.arguments)
    found = (one for one in statement.nodes if isinstance(one, Name | Member))
    return {one.name for one in found if not one.parts or one.parts[0].text in ("this", "self")}


def _touched(statement: Node) -> set[str]:
    """The names that it may write to, or make another name for."""
    places = list(statement.targets)
    for node in statement.nodes:
        is_copy = isinstance(node, Assign | Declare) and not _is_number(node.parts[0])
        is_handed = isinstance(node, Call) and not library.is_harmless(node.name, node.parts[0].text)
        if is_copy or is_handed or isinstance(node, Jump | Items):
            places += node.parts
        elif isinstance(node, Operation) and node.operator in ("&", ">>", "?"):
            places += node.parts[-2 if node.operator == "?" else -1 :]
    return {name for place in places for name in path_to(place)} - {"this", "self"}

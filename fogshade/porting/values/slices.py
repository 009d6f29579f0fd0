"""Which names a piece of code may change, and which of them the fog depends on."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .. import apis
from ..syntax.nodes import Assign, Call, If, Items, Jump, Name, Node, Operation, is_local, path_to
from ..syntax.outline import Unit
from . import library


@dataclass
class Foggy:
    units: set[Unit]  # the functions that set fog, and their callers
    passing_on: set[str] = field(default_factory=set)  # those whose fog depends on their parameters

    def handed(self, calls: Iterable[Call]) -> set[str]:
        """The names whose values these calls take to the fog."""
        taking = (call for call in calls if call.name in self.passing_on or apis.is_fog_call(call))
        return {name for call in taking for argument in call.parts[1:] for name in inputs(argument)}


def touched(code: Node) -> dict[str, list[Node]]:
    """The names that it may write to or make another name for, each with the nodes that do so."""
    found: dict[str, list[Node]] = {}
    for node in code.nodes:
        for name in {one.name for place in _places(node) for one in path_to(place)}:
            found.setdefault(name, []).append(node)
    return found


def _places(node: Node) -> tuple[Node, ...]:
    match node:
        case Assign(parts=(Name() as target, _)) if target.type.number:
            return (target,)
        case Call() if library.is_harmless(node):
            return ()
        case Assign():
            return *node.variables, *node.parts
        case Call() | Items() | Operation(operator="&" | "?" | ":" | ">>" | "lend"):
            return node.parts
    return node.parts if type(node) is Node else ()


def inputs(node: Node) -> set[str]:
    """The variables and functions that its value can be known from. A member behind a pointer has none."""
    if isinstance(node, Name) and "->" in node.text.removeprefix("this->"):
        return set()
    own = {node.name} if isinstance(node, Name | Call) else set()
    return own.union(*map(inputs, node.parts)) - {"this", "self", "return"}


def needed(wanted: Iterable[str], touching: dict[str, list[Node]]) -> set[str]:
    """These names, and those that their values come from."""
    found, waiting = set[str](), list(wanted)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            for node in touching.get(name, ()):
                if not isinstance(node, Call) or node.name == "memcpy" or library.is_buffer_method(node):
                    waiting += inputs(node)
    return found


class Slice:
    """What has to be replayed of a function, for these calls and the values of these names."""

    def __init__(self, body: Node, calls: list[Call], wanted: set[str], reads_globals: bool) -> None:
        self.touching = touched(body)
        self.valued = needed(wanted, self.touching)
        self.needed = set(self.valued)  # with the names that decide which statements run
        changes = [one.parts for one in body.assignments if not one.declared]
        # The two sides of `last = value`, in a state cache.
        copies = ((last, new) for last, new in changes if is_local(new) and not is_local(last))
        self.caches = [{last.text, new.text} for last, new in copies if new.text in self.needed]
        self._kept: set[Node] = {*calls, *(node for node in body.nodes if isinstance(node, Jump))}
        self._kept.update(*(self.touching.get(name, ()) for name in self.needed))
        branches = (node for node in body.nodes if isinstance(node, If) and not self.is_idle(node))
        read = (one for node in branches for test in node.parts[::2] for one in test.nodes)
        deciding = {one.name for one in read if isinstance(one, Name) and (one.is_local or reads_globals)}
        self.needed |= needed(deciding, self.touching) if reads_globals else deciding
        self._kept.update(*(self.touching.get(name, ()) for name in self.needed))
        # Variables that change in ways that replaying in order does not see.
        unordered = set[str]().union(*(node.names for node in body.nodes if node.text == "unordered"))
        self.volatile = {one.name for target, _ in changes for one in path_to(target)} & unordered

    def is_idle(self, node: Node) -> bool:
        return self._kept.isdisjoint(node.nodes)

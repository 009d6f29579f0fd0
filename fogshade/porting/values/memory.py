"""What is sure at one place in the code: its variables, and the fog on each way that leads there."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

from .. import limits
from ..devices import Device
from ..syntax.nodes import Name
from .kinds import Array, Unknown, Value, blurred, converted, joined

# The words and the local variables of a condition; or after "=", those of an expression whose value is known.
Fact = tuple[Any, ...]
SHARED = "<shared>"  # a word of each fact that reads more than local variables


class Local(NamedTuple):
    name: str
    declared: Name
    depth: int  # of its function's call


def _holding(variable: Any) -> Fact:
    return "=", variable.name, variable.declared if isinstance(variable, Local) else SHARED


class Way(NamedTuple):
    device: Device
    facts: dict[Fact, Any]

    @property
    def shown(self) -> frozenset[Any]:
        return frozenset(item for item in self.facts.items() if item[0][0] == "=")


@dataclass
class Flow:
    values: dict[Any, Value] = field(default_factory=dict)  # a global that is not here has its lasting value
    ways: list[Way] = field(default_factory=list)  # none if the place is never reached
    is_later: bool = False  # it is not the one that the initial values lead to

    def where(self, fact: Fact, outcome: Any) -> "Flow":
        """A copy, less the ways on which the fact is known to be otherwise."""
        new, ways = {fact: outcome} if fact else {}, []
        for device, facts in self.ways:
            if facts.get(fact, outcome) == outcome:
                ways.append(Way(device, dict([*facts.items()][-limits.FACTS :]) | new))
        return Flow(dict(self.values), ways)

    def apart(self) -> "Iterator[Flow]":
        """One for each way, with the values that its variables have on that way."""
        for way in self.ways:
            known = ((one, way.facts[_holding(one)]) for one in self.values if _holding(one) in way.facts)
            values = {one: converted(value, one.declared.type.number) for one, value in known}
            yield Flow(self.values | values, [way])

    def change(self, step: Callable[[Device], Device]) -> None:
        self.ways = [Way(step(device), facts) for device, facts in self.ways]

    def forget(self, name: str = "") -> None:
        """After code that is not followed has set the globals and members of this name, or any."""
        for variable in list(self.values):
            if not isinstance(variable, Local) and name in ("", variable.name):
                self.drop(variable)
        self._doubt(name or SHARED)

    def drop(self, variable: Any) -> None:
        """Loses all that rests on a variable's value."""
        self.values.pop(variable, None)
        self._doubt(variable.name)
        for other, value in self.values.items():
            if isinstance(value, Array) and variable in value.owners:
                self.values[other] = blurred(value, other.name)
                self._doubt(other.name)

    def _doubt(self, word: str) -> None:
        kept = ({fact: one for fact, one in way.facts.items() if word not in fact} for way in self.ways)
        self.ways = [Way(way.device, facts) for way, facts in zip(self.ways, kept, strict=True)]


def met(*flows: Flow) -> Flow:
    """What is sure where they come together. Each way remembers the values in which they differ."""
    live = [flow for flow in flows if flow.ways]
    if len(live) < 2:
        return live[0] if live else Flow()
    held = {one: [flow.values.get(one) for flow in live] for flow in live for one in flow.values}
    held = {one: each for one, each in held.items() if isinstance(one, Local) or None not in each}
    # The last flow is the one that has taken no branch, and so has any initial value.
    values, ways = {one: joined(each[::-1], one.name) for one, each in held.items()}, []
    for flow in live:
        own = ((one, flow.values[one]) for one in held if None not in held[one])
        known = {_holding(one): value for one, value in own if value != values[one] and _is_known(value)}
        ways += [Way(device, facts | known) for device, facts in flow.ways]
    ways = _distinct(ways, lambda way: (way.device.key, way.shown))
    if len(ways) > limits.VALUE_WAYS:
        ways = _distinct(ways, lambda way: way.device.key)
    if len(ways) > limits.WAYS:
        ways = [Way(reduce(Device.merged, (way.device for way in ways)), {})]
    return Flow(values, ways)


def _is_known(value: Value) -> bool:
    return all(map(_is_known, value.items)) if isinstance(value, Array) else not isinstance(value, Unknown)


def _distinct(ways: list[Way], key: Callable[[Way], object]) -> list[Way]:
    kept: dict[object, Way] = {}
    for way in ways:
        if (twin := kept.setdefault(key(way), way)) is not way:
            device = twin.device if twin.device.pending else way.device
            kept[key(way)] = Way(device, dict(twin.facts.items() & way.facts.items()))
    return list(kept.values())


class Memory:
    """`lasting` gives a global's value, and its name if code outside the input can change it."""

    def __init__(self, lasting: Callable[[Any], tuple[Value, str]]) -> None:
        self.flow, self._lasting = Flow(ways=[Way(Device(), {})]), lasting
        self.writes: list[tuple[Any, Value]] = []
        self.initial = ""  # the variable on whose initial value the statement in hand rests
        self._origins: dict[Any, str] = {}  # the same, for each variable
        self._lent: set[Any] = set()

    def load(self, variable: Any) -> Value:
        value, origin = self.flow.values.get(variable, Unknown("")), self._origins.get(variable, "")
        if variable not in self.flow.values and not isinstance(variable, Local):
            value, origin = self._lasting(variable)
        if not isinstance(value, Unknown):
            self.initial = self.initial or origin
        return blurred(value, variable.name) if variable in self._lent else value

    def store(self, variable: Any, value: Value) -> None:
        self.flow.drop(variable)
        if not isinstance(variable, Local):
            self.flow.forget(variable.name)  # another object's member may be this one
        self.flow.values[variable], self._origins[variable] = value, self.initial
        self.writes.append((variable, value))

    def lend(self, variable: Any) -> None:
        """Code that is not followed may change it, or what it points to, from now on."""
        for one in {variable, *getattr(self.flow.values.get(variable), "owners", ())} - self._lent:
            if not one.declared.is_constant:
                self._lent.add(one)
                self.store(one, self.load(one))
                self.writes.append((one, Unknown(one.name)))

    def released(self, value: Any) -> Any:
        """What is left of a value that goes where it is not followed."""
        owners = [one for one in getattr(value, "owners", ()) if not one.declared.is_constant]
        for owner in owners:
            self.lend(owner)
        return blurred(value, "") if owners else value

"""Replays one call of a function. Each statement is visited on all the ways that lead to it at once."""

import re
from collections.abc import Callable
from typing import Any, Protocol

from ..syntax import nodes
from ..syntax.nodes import Assign, Block, Call, If, Jump, Name, Node, Operation, sign_of
from ..syntax.outline import Unit
from ..syntax.program import Variable
from .evaluator import Evaluator
from .kinds import Unknown, Value, blurred, choices_of, joined
from .memory import SHARED, Fact, Flow, Local, Memory, met
from .numbers import Untyped
from .slices import Slice, touched


class Host(Protocol):
    """What lies outside one function."""

    memory: Memory

    def variable(self, node: Name, runner: "Runner") -> Any: ...

    def call(self, node: Call, runner: "Runner") -> Value: ...

    def pass_over(self, node: Call, is_sure: bool) -> None: ...

    def replay_later(self, work: Callable[[], None]) -> None: ...


class Runner:
    def __init__(self, host: Host, unit: Unit, sliced: Slice, depth: int) -> None:
        self._host, self._memory, self.unit, self.slice, self.depth = host, host.memory, unit, sliced, depth
        self._jumped: dict[str, Flow] = {}  # on their way to the end of a block
        self._is_looping = False
        self.evaluator = Evaluator(host.memory, unit.source, sliced, self._variable, self._effect)

    def statement(self, node: Node) -> None:
        memory, flow = self._memory, self._memory.flow
        memory.initial = ""
        match node:
            case nodes.Label():
                memory.flow = met(flow, self._jumped.pop(node.text, Flow()))
            case _ if not flow.ways:
                pass
            case _ if self.slice.is_idle(node):
                self._skip(node)
            case Jump():
                self._jumped[node.text], memory.flow = met(self._jumped.get(node.text, Flow()), flow), Flow()
            case If():
                self._if(node)
            case Block(text="repeated"):
                self._loop(node)
            case Block():
                self._block(node)
            case _:
                self.evaluator.value(node)

    def _skip(self, node: Node) -> None:
        """Code that the fog does not depend on may still set globals, and draw."""
        for target in (one.parts[0] for one in node.assignments):
            if not isinstance(target, Name) or target.parts or target.type.is_reference:
                self._memory.flow.forget()
            elif not target.is_local:
                self._memory.flow.forget(target.name)
        for call in node.calls:
            self._host.pass_over(call, is_sure=call is node)

    def _variable(self, node: Node) -> Any:
        if not isinstance(node, Name):
            return None
        return Local(node.name, node, self.depth) if node.is_local else self._host.variable(node, self)

    def _effect(self, node: Node) -> Value:
        match node:
            case Call():
                return self._host.call(node, self)
            case Assign(declared=Name() as name, parts=(_, nodes.NOTHING)):
                if name.is_local or (name.type.size and "extern" not in name.words):
                    self.evaluator.assign(name, Unknown(""))
            case Assign(declared=name, parts=(target, given)):
                value = self.evaluator.value(given)
                is_static = name and name.is_local and "static" in name.words
                if name and is_static and len(self.slice.touching[name.name]) > 1:
                    value = blurred(value, name.name)  # an earlier call may have changed it
                return self.evaluator.assign(target, value)
            case Operation(operator="lend", parts=(target,)):
                self.evaluator.lend(target)
            case Operation(operator="?", parts=(test, *arms)):
                return self.choose(test, arms, self.evaluator.value, node.text)
            case Operation():  # && or ||, which in Python give one of their operands
                truth = self.choose(node, [1, 0], int, node.text)
                return Unknown(node.text) if self.unit.source.language == "python" else truth
            case Block():  # a lambda
                self._host.replay_later(lambda: self.statement(node))
            case _:
                for part in node.parts:
                    self._memory.released(self.evaluator.value(part))
        return Unknown(node.text)

    def _if(self, node: If) -> None:
        memory, done, last = self._memory, Flow(), Flow()
        for test, body in zip(node.parts[::2], node.parts[1::2], strict=True):
            memory.flow, rest = self._split(test)
            is_later = memory.flow.is_later
            self.statement(body)
            done, last = (done, met(last, memory.flow)) if is_later else (met(done, memory.flow), last)
            memory.flow = rest
        memory.flow = met(done, memory.flow, last)

    def _block(self, node: Block) -> None:
        memory, outer = self._memory, self._jumped.pop(node.text, Flow())
        for part in node.parts:
            self.statement(part)
        memory.flow = met(self._jumped.get(node.text, Flow()), memory.flow)
        self._jumped[node.text] = outer

    def _loop(self, node: Block) -> None:
        """Earlier passes may have changed whatever it touches. A second draws with what the first leaves."""
        memory, names, is_outermost = self._memory, touched(node), not self._is_looping
        memory.flow.forget()
        for variable, value in list(memory.flow.values.items()):
            if variable.name in names and variable.depth == self.depth:
                memory.store(variable, blurred(memory.released(value), variable.name))
        before, self._is_looping = {way.device.key for way in memory.flow.ways}, True
        self._block(node)
        if is_outermost and any(way.device.key not in before for way in memory.flow.ways):
            self._block(node)
        self._is_looping = not is_outermost

    def choose(self, test: Node, arms: list[Any], work: Callable[[Any], Any], text: str) -> Value:
        """What is sure of the work's result, when it is done on the arm that the test picks."""
        results, ends = [], []
        sides = zip(arms, self._split(test), strict=True)
        for arm, flow in sorted(sides, key=lambda side: side[1].is_later):
            self._memory.flow = flow
            if flow.ways:
                results.append(work(arm))
            ends.append(self._memory.flow)
        self._memory.flow = met(*ends)
        return joined(results or [Unknown(text)], text)

    def _split(self, test: Node) -> tuple[Flow, Flow]:
        """The flow where a condition holds, and the flow where it does not."""
        memory, sign = self._memory, sign_of(test)
        if sign == "!":
            return self._split(test.parts[0])[::-1]
        if not memory.flow.ways:
            return Flow(), Flow()
        if sign in ("&&", "||"):
            decided = Flow()
            for part in test.parts:
                early, memory.flow = self._split(part) if sign == "||" else self._split(part)[::-1]
                decided = met(decided, early)
            yes, no = (decided, memory.flow) if sign == "||" else (memory.flow, decided)
            return yes.where(fact(test), True), no.where(fact(test), False)
        if sign == "==" and {part.text for part in test.parts} in self.slice.caches:
            return Flow(), memory.flow  # a state cache skips only calls that would change nothing
        before, memory.initial = memory.initial, ""
        value = self.evaluator.value(test)
        # Code outside the input may flip a switch. A value that reaches the fog is shown as an initial one.
        is_open, memory.initial = memory.initial and test.names.isdisjoint(self.slice.valued), before
        if isinstance(value, int | float) and not is_open:
            return (memory.flow, Flow()) if value else (Flow(), memory.flow)
        yes, no = self._compared(test)
        yes, no = yes.where(fact(test), True), no.where(fact(test), False)
        if test.text and (first := (*choices_of(value), 0 if self._is_looping else None)[0]) is not None:
            yes.is_later, no.is_later = not first, bool(first)  # in a loop, a branch is taken for an event
        return yes, no

    def _compared(self, test: Node) -> tuple[Flow, Flow]:
        """Where `a == 2` or `a == WET` holds, a has that value and no other."""
        flow, value = self._memory.flow, self.evaluator.value
        for subject, other in (test.parts, test.parts[::-1]) if sign_of(test) == "==" and fact(test) else ():
            constant, shown = value(other), ("=", *fact(subject))
            named = self._variable(other)  # one that the input does not declare is taken for a constant
            is_constant = isinstance(constant, int) or (isinstance(named, Variable) and not named.unit)
            if is_constant and isinstance(value(subject), Unknown):
                others = [way for way in flow.ways if way.facts.get(shown) != constant]
                constant = Untyped(constant) if isinstance(constant, int) else constant
                return flow.where(shown, constant), Flow(flow.values, others)
        return flow, flow


def fact(node: Node) -> Fact:
    """Empty if it may give another value each time."""
    if not node.text or node.calls or node.assignments:
        return ()
    names = [one for one in node.nodes if isinstance(one, Name)]
    is_shared = not all(one.is_local for one in names) or any(sign_of(one) == "[]" for one in node.nodes)
    return *re.findall(r"\w+|\S", node.text), *(one for one in names if one.is_local), *[SHARED] * is_shared

"""One replay, and what each call in it does: to the fog, in the input, in a library, or in unknown code."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from .. import apis, limits
from ..apis.calls import FogCall, Place
from ..devices import Device, Entry
from ..findings import Findings
from ..syntax.nodes import Call, Cast, Name, Node, sign_of
from ..syntax.outline import Unit
from ..syntax.program import SELF, Program, Variable
from . import library
from .kinds import Array, Unknown, Value, blurred, choices_of
from .memory import Flow, Local, Memory, Way, met
from .numbers import scalar
from .runner import Runner, fact
from .slices import Foggy, Slice


class Run:
    """`foggy` is empty in a run that is for a variable, and not for the fog."""

    def __init__(
        self, program: Program, lasting: Callable[[Variable], Any], foggy: Foggy, findings: Findings
    ) -> None:
        self._program, self.memory, self._findings = program, Memory(lasting), findings
        self._foggy, self._foggy_names = foggy, {one.name for one in foggy.units}
        self.unfollowed: list[Unit] = []  # the foggy functions that a call could not be followed into
        self._stack: list[tuple[Unit, Call]] = []
        self._nodes = 0  # in the functions followed so far

    def replay(self, unit: Unit, watched: Variable | None = None) -> None:
        """Each write that may be to the watched variable is taken to be one."""
        self._watched, is_start = watched, unit.name in ("", "main", "Main", "WinMain")
        # What it sets before a call that is not followed counts as another function's.
        self._earlier, self._entry = Entry(unit.source, is_start), Entry(unit.source, is_start)
        self._findings.entries += [self._earlier, self._entry]
        runner = self._runner(unit, {watched.name} if watched else set())
        for parameter in unit.parameters:
            runner.evaluator.assign(parameter.parts[0], Unknown(parameter.text))
        runner.statement(unit.body)
        for variable, value in list(self.memory.flow.values.items()):
            if variable.name == "return":  # to a caller that is not followed
                self.memory.released(value)
        self._entry.left += [way.device.slots for way in self.memory.flow.ways]

    def replay_later(self, work: Callable[[], None]) -> None:
        """A lambda's fog counts as another function's."""
        memory, flow, entry = self.memory, self.memory.flow, self._entry
        memory.flow, self._entry = Flow(dict(flow.values), [Way(Device(), {})]), Entry(entry.source)
        memory.flow.forget()
        work()
        self._entry.left += [way.device.slots for way in memory.flow.ways]
        self._findings.entries.append(self._entry)
        memory.flow, self._entry = flow, entry

    def _runner(self, unit: Unit, wanted: set[str]) -> Runner:
        calls = list(filter(self._is_fog, unit.body.calls))
        wanted = wanted | self._foggy.handed(calls)
        sliced = Slice(unit.body, calls, wanted, reads_globals=not self._program.is_large)
        return Runner(self, unit, sliced, len(self._stack))

    def _is_fog(self, node: Call) -> bool:
        return bool(self._foggy.units) and (node.name in self._foggy_names or apis.is_fog_call(node))

    def variable(self, node: Name, runner: Runner) -> Variable | None:
        owner = getattr(node.parts[0], "name", "?") if node.parts else ""
        if node.name not in runner.slice.needed:
            return Variable(node.name) if owner in SELF else None
        found, watched = self._program.variable(node.name, owner, runner.unit), self._watched
        return watched if watched and watched.name == node.name and watched.may_be(found) else found

    def call(self, node: Call, runner: Runner) -> Value:
        (receiver, *texts), is_fog = [one.text for one in node.parts], self._is_fog(node)
        is_api = apis.recognised(node.name, receiver, []) or re.match("q?gl[A-Z]", node.name)
        found = self._program.callees(node, runner.unit) if is_fog and not is_api else []
        if is_fog and (meant := apis.recognised(node.name, receiver, texts, may_wrap=not found)):
            place = Place(runner.unit.source.filename, node.line)
            if not is_api:
                advice = f"{node.name} is not in the input, and is read as {meant.name}."
                self._findings.note(place, "wrapper", advice)
            meant = meant._replace(place=place, language=runner.unit.source.language if is_api else "")
            given = sorted(node.parts[1:], key=lambda one: sign_of(one) == ":" and one.text[:5] == "param")
            self._fog_call(node, meant, [one.text for one in given], runner, given)
            return 0 if meant.api is apis.direct3d.API else Unknown(node.text)  # D3D_OK
        values = [runner.evaluator.value(part) for part in node.parts]
        if foggy := [one for one in found if one in self._foggy.units or apis.is_fog_call(node)]:
            has_room = len(self.memory.flow.ways) <= limits.CALLING_WAYS or apis.is_fog_call(node)
            if has_room and self._may_follow(found, runner):
                return self._follow(node, found[0], values[1:], runner)
            self.unfollowed += foggy  # what it leaves is worked out apart, like what any other leaves
            self._earlier.left += [way.device.slots for way in self.memory.flow.ways if way.device.slots]
            self.memory.flow.change(lambda _: Device())
        elif not (is_api or library.is_buffer_method(node)) and _is_of_use(node, values, runner):
            found = self._program.callees(node, runner.unit)
            if self._may_follow(found, runner) and found[0].is_helper and _is_meant(found[0], node, runner):
                return self._follow(node, found[0], values[1:], runner)
        if (result := None if found else library.call(node, values, runner.evaluator)) is None:
            self._unknown_call(node, values, runner)
        return Unknown(node.text) if result is None else result

    def _may_follow(self, found: list[Unit], runner: Runner) -> bool:
        is_running = runner.unit in found or any(unit in found for unit, _ in self._stack)
        has_room = len(self._stack) < limits.CALL_DEPTH and self._nodes < limits.NODES
        return len(found) == 1 and has_room and not is_running

    def _fog_call(
        self, node: Call, meant: FogCall, texts: list[str], runner: Runner, given: list[Node]
    ) -> None:
        for at, argument in enumerate(given):
            if choice := _choice(argument):  # a call for each arm
                arms = [[*given[:at], arm, *given[at + 1 :]] for arm in choice[1:]]
                runner.choose(choice[0], arms, partial(self._fog_call, node, meant, texts, runner), "")
                return
        memory, ends = self.memory, []
        for flow in memory.flow.apart():
            memory.flow = flow
            call = meant.given(texts, list(map(runner.evaluator.value, given)))
            call, site = self._at_site(call._replace(initial=memory.initial), node)
            for one in call.for_each_mode():
                mode = one.values[-1] if one is not call else None
                is_shown = isinstance(mode, int) and fact(given[-1])
                ends.append(memory.flow.where(("=", *fact(given[-1])) if is_shown else (), mode))
                ends[-1].change(partial(self._findings.apply, one, self._entry, site))
        memory.flow = met(*ends)

    def _at_site(self, call: FogCall, node: Call) -> tuple[FogCall, Call]:
        """In an engine's own wrapper, the site is the call that names the state."""
        for unit, outer in reversed(self._stack) if call.field and not apis.constant(call.texts[0]) else ():
            if any(apis.FOG_STATE.fullmatch(one.text) for one in outer.parts):
                texts = [one.text for one in outer.parts[1:]][-len(call.values) :]
                return call._replace(texts=texts, place=Place(unit.source.filename, outer.line)), outer
        return call, node

    def _follow(self, node: Call, callee: Unit, values: list[Any], runner: Runner) -> Value:
        memory, initial, bound = self.memory, self.memory.initial, _bound(node, callee, values)
        self._stack.append((runner.unit, node))
        self._nodes += len(callee.body.nodes)
        inner = self._runner(callee, {"return", *(name for name in bound if isinstance(bound[name], Array))})
        is_hidden = self._program.is_whole or callee.is_private or apis.is_fog_call(node)
        for parameter, argument in zip(callee.parameters, node.parts[1:], strict=False):
            if parameter.variables[0].type.is_reference:
                runner.evaluator.lend(argument)
        for parameter in callee.parameters:
            if callee in self._foggy.units and not is_hidden:
                memory.initial = initial or f"{callee.qualified(callee.name)}'s {parameter.text}"
            target, default = parameter.parts
            value = bound[parameter.text] if parameter.text in bound else inner.evaluator.value(default)
            inner.evaluator.assign(target, value)
        is_other_object = node.parts[0].text not in SELF  # whose members are not those of this one
        if is_other_object:
            memory.flow.forget()
        inner.statement(callee.body)
        own = [one for one in memory.flow.values if isinstance(one, Local) and one.depth == inner.depth]
        memory.initial = initial
        result = next((memory.load(one) for one in own if one.name == "return"), Unknown(""))
        for variable in own:
            memory.flow.drop(variable)
        if is_other_object:
            memory.flow.forget()
        self._stack.pop()
        return replace(result, text=node.text) if isinstance(result, Unknown) else result

    def _unknown_call(self, node: Call, values: list[Any], runner: Runner) -> None:
        """It may write through any pointer that it is handed, and in C++ or as a macro to any variable."""
        source = runner.unit.source
        may_refer = source.has_references or (source.language == "c" and node.name.isupper())
        for part, value in () if library.is_harmless(node) else zip(node.parts, values, strict=True):
            self.memory.released(value)
            if may_refer and sign_of(part) in ("", "[]"):
                runner.evaluator.lend(part)
        self.pass_over(node, is_sure=True)

    def pass_over(self, node: Call, is_sure: bool) -> None:
        """A call that is not followed may draw, and may change any global."""
        flow, name = self.memory.flow, apis.opengl.in_c(node.name, node.parts[0].text)
        if apis.DRAWS.fullmatch(name) or name.endswith("glEnd"):
            for way in flow.ways:
                self._entry.draw(way.device.slots)
            flow.change(partial(replace, is_drawing=is_sure and name.endswith("glBegin")))
        elif not library.is_harmless(node):
            flow.forget()
            flow.change(lambda device: device.after_unknown_call(self._entry))


def _choice(node: Node) -> tuple[Node, ...]:
    """The test and the arms of `a ? b : c`, each with any cast that is around it."""
    if isinstance(node, Cast) or (isinstance(node, Call) and scalar(node.name) and len(node.parts) == 2):
        test, *arms = _choice(node.parts[-1]) or (None,)
        return (test, *(replace(node, parts=(*node.parts[:-1], arm)) for arm in arms)) if test else ()
    return node.parts if sign_of(node) == "?" else ()


def _is_of_use(node: Call, values: list[Any], runner: Runner) -> bool:
    """Whether its result is needed, or it is handed something needed that it could change."""
    pairs = zip(node.parts, values, strict=True)
    handed = [value for part, value in pairs if part.names & runner.slice.needed]
    may_refer = runner.unit.source.has_references and any(map(choices_of, handed))
    return node.name in runner.slice.needed or may_refer or any(isinstance(one, Array) for one in handed)


def _is_meant(callee: Unit, node: Call, runner: Runner) -> bool:
    """Whether more than its name says that the call is to this function: another class may have one too."""
    receiver = node.parts[0]
    variable = runner.evaluator.variable(receiver)
    owner = variable.declared.type.name if variable else getattr(receiver, "name", "")
    return receiver.text in SELF or owner in callee.scope


def _bound(node: Call, callee: Unit, values: list[Any]) -> dict[str, Any]:
    """The values of the parameters that are given one."""
    if any(sign_of(one) == "*" and len(one.parts) == 1 for one in node.parts):  # f(*pair)
        return {one.text: Unknown("") for one in callee.parameters}
    bound = {}
    for at, (given, parameter) in enumerate(zip(node.parts[1:], callee.parameters, strict=False)):
        name = re.split(r"\W", given.text)[0] if sign_of(given) == ":" else parameter.text
        bound[name] = values[at]
        if parameter.variables[0].type.name == "...":  # an array there may stand for its items, or be one
            is_plain = not any(isinstance(one, Array) for one in values[at:])
            bound[name] = Array(tuple(values[at:]), is_tuple=True) if is_plain else blurred(values[at], name)
    return bound

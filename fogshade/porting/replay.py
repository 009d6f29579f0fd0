"""Follows calls and shared variables across the program, and replays each function where its fog begins."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache

from . import apis, fog_calls, library, limits, outside, sites
from .devices import Device, Entry
from .evaluator import Evaluator, Frame
from .findings import Findings
from .fog_calls import is_fog_call
from .memory import Local, Path, merged
from .outline import Unit
from .program import SELF, Program, Variable
from .runner import Runner, TooIntricate
from .slices import Slice
from .syntax import NOTHING, Assign, Block, Call, Keyed, Node, Operation, path_to
from .values import Pointer, Record, Unknown, Value, array, blurred, held_as, joined


class Knowledge:
    """What has been worked out about a program, and is the same for every run."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.foggy: dict[Unit, None] = {}  # the functions that set fog, and those that call them
        self.foggy_names: set[str] = set()
        self.passing_on: set[str] = set()  # those of them whose fog depends on their parameters
        self.slice = cache(self._slice)
        self._values: dict[Variable, Value] = {}
        self._depth = 0
        self.replayed: set[tuple[Unit, bool]] = set()

    def _slice(self, unit: Unit, wanted: frozenset[str], for_fog: bool) -> Slice:
        def takes(call: Call) -> bool:
            return call.name in self.passing_on or is_fog_call(call)

        return Slice(
            unit.body, wanted, lambda call: for_fog and (call.name in self.foggy_names or takes(call)), takes
        )

    def value(self, variable: Variable) -> Value:
        """What is sure of a variable wherever it is read: the same value from every write in the input."""
        if variable not in self._values:
            if self._depth == limits.VARIABLE_DEPTH:
                return Unknown(variable.name)
            self._values[variable] = Unknown(variable.name)  # while it depends on itself
            self._depth += 1
            self._values[variable] = self._written(variable)
            self._depth -= 1
        return self._values[variable]

    def _written(self, variable: Variable) -> Value:
        name, home, declared = variable.name, variable.unit, variable.declaration
        has_value = declared is not None and declared.parts[1] is not NOTHING
        writes = Run(self, Entry(home.source), None, variable)
        is_sure = not has_value or writes.replay(home) is not None
        if writes.written and isinstance(first := writes.written[0], Record):
            self._values[variable] = Record(kind=first.kind)
        if not (has_value and variable.is_constant):
            files = self.program.files_writing(variable)
            units = self.program.units_with(name, files or [home.source])
            is_sure &= files is not None and len(units) <= 8 * limits.WRITERS
            units = [one for one in units if is_sure and self.slice(one, frozenset([name]), False).valued]
            is_sure &= sum(bool(one.name) for one in units) <= limits.WRITERS
            for unit in units:
                count = len(writes.written)
                is_sure = is_sure and ((has_value and unit is home) or writes.replay(unit) is not None)
                is_sure &= not any(isinstance(one, Unknown) for one in writes.written) or not has_value
                # One that only a function sets holds something else until that function runs.
                has_value |= len(writes.written) > count and self._initialises(unit, name)
        is_declared = declared is not None or home.source.language == "python"
        is_sure &= name not in home.outline.imported
        value = joined(writes.written, name, is_partial=True) if writes.written else Unknown(name)
        return value if is_sure and has_value and is_declared else blurred(value, name)

    def _initialises(self, unit: Unit, name: str) -> bool:
        """Whether it runs before all else; of a constructor, whether every one always sets `name`."""
        if (unit.name,) != unit.scope[-1:]:
            return unit.name in ("", "static")
        constructors = (one for one in self.program.units_in(unit.source, unit.name) if one.name == unit.name)
        return all(_always_sets(one.body, name) for one in constructors)


def _always_sets(node: Node, name: str) -> bool:
    if isinstance(node, Block):
        return any(_always_sets(part, name) for part in node.parts)
    return isinstance(node, Assign) and name in path_to(node.parts[0])


class Run:
    """One replay: for the fog if it has `findings`, or else for the writes to one variable."""

    def __init__(
        self, known: Knowledge, entry: Entry, findings: Findings | None, watched: Variable | None = None
    ) -> None:
        self._known, self._program, self._findings, self._watched = known, known.program, findings, watched
        self.entry, self.written = entry, list[Value]()
        self.takes_every_branch = False
        self.follows_fog = True
        self._calls: Counter[Unit] = Counter()
        self.unfollowed: dict[Unit, None] = {}  # the fog functions that a call could not be followed into

    def replay(self, unit: Unit, steps: int = limits.HELPER_STEPS) -> list[Path] | None:
        """The paths at its end; None if it has too many steps."""
        wanted = frozenset([self._watched.name] if self._watched else [])
        frame = Frame(unit, self._known.slice(unit, wanted, bool(self._findings)))
        runner = Runner(self._program, self, steps + (unit.node.end_byte - unit.node.start_byte) // 8)
        try:
            return runner.run(unit.body, frame, [Path()])
        except TooIntricate:
            return None

    def watch(self, place: Pointer, value: Value, whole: Value) -> None:
        watched, variable = self._watched, place.variable
        if watched and isinstance(variable, Variable) and watched.may_be(variable):
            self.written.append(whole)
        elif watched and watched.scope and watched.name in place.keys:  # of some object
            self.written.append(value if place.keys[-1] == watched.name else Unknown(watched.name))

    def is_brief(self, frame: Frame) -> bool:
        """Whether a large program's other files are left unread. They are for a variable's writers."""
        return bool(self._watched and frame.unit.name)

    def shared(self, variable: Variable, evaluator: Evaluator) -> Value:
        if self._watched and self._watched.may_be(variable):
            return self._known.value(self._watched)
        if evaluator.host.is_deciding and self._program.is_large and not variable.is_constant:
            return Unknown(variable.name)
        value = self._known.value(variable)
        if not isinstance(value, Unknown) and self._program.is_exposed(variable):
            evaluator.initial = evaluator.initial or variable.unit.qualified(variable.name)
        return value

    def call(self, node: Call, evaluator: Evaluator, runner: Runner) -> Value:
        receiver, frame = node.parts[0].text, evaluator.frame
        is_api = apis.entry_point(node.name, receiver) or receiver in ("GlStateManager", "RenderSystem")
        is_fog = self._findings is not None and (node.name in self._known.foggy_names or is_fog_call(node))
        is_looked_up = is_fog or not (runner.is_deciding and self._program.is_large)
        is_library = is_api or re.match("q?gl[A-Z]", node.name) or library.is_buffer_method(node)
        found = self._program.callees(node, frame.unit) if is_looked_up and not is_library else []
        meant = sites.recognised(node.name, receiver, [one.text for one in node.arguments], bool(found))
        if meant and meant[1] not in ("glBegin", "glEnd"):
            if self._findings and is_fog:
                call = fog_calls.evaluated(node, meant, evaluator, is_wrapper=not is_api)
                fog_calls.record(call, node, evaluator, self._findings, self.entry)
                if not is_api:
                    advice = f"{node.name} is not in the input, and is read as {call.name}."
                    self._findings.note(call.place, "wrapper", advice)
            return Unknown(node.text)
        is_followed = len(found) == 1 and frame.depth < limits.CALL_DEPTH and not _is_running(found[0], frame)
        if foggy := [one for one in found if is_fog and (one in self._known.foggy or is_fog_call(node))]:
            self._calls[foggy[0]] += 1
            is_followed &= self.follows_fog and self._calls[foggy[0]] <= limits.CALLS
        elif is_followed:
            is_followed = found[0].is_short and (frame.depth > 1 or runner.steps > limits.HELPER_STEPS // 2)
        if is_followed and foggy:
            return self._follow(node, found[0], evaluator, runner, is_fog=True)
        if is_followed:
            with suppress(TooIntricate):
                return self._follow(node, found[0], evaluator, runner, is_fog=False)
        if foggy:  # what it leaves is worked out apart, like what any other function leaves
            self.unfollowed |= dict.fromkeys(foggy)
            path = evaluator.memory.path
            self.entry.left += [path.device.slots] * bool(path.device.slots)
            path.device = Device()
        result = None if found else outside.library_call(node, evaluator)
        if result is None:
            outside.unknown_call(node, evaluator, found)
            runner.pass_over(node, evaluator.memory.path, is_sure=True)
        return Unknown(node.text) if result is None else result

    def _follow(self, node: Call, callee: Unit, evaluator: Evaluator, runner: Runner, is_fog: bool) -> Value:
        frame, memory, program = evaluator.frame, evaluator.memory, self._program
        bound = _bound(node, callee, evaluator)
        wanted = {local.name for local, value in bound.items() if isinstance(value, Pointer)}
        wanted |= {"return"} if node not in frame.slice.kept else set()
        inner = Frame(
            callee, self._known.slice(callee, frozenset(wanted), is_fog), frame.depth + 1, (frame, node)
        )
        is_public = is_fog and not (
            is_fog_call(node) or program.is_whole or program.is_private(callee, callee.name)
        )
        for local in bound if evaluator.initial or is_public else ():
            inner.initial[local] = evaluator.initial or f"{callee.qualified(callee.name)}'s {local.name}"
        is_other_object = node.parts[0].text not in ("", *SELF)

        def ways() -> list[Path]:
            start = memory.path.copy()
            if is_other_object:
                start.forget()
            start.values.update(bound.items())
            after = (runner.run if is_fog else runner.run_briefly)(callee.body, inner, [start])
            ends = [path.returned(inner.depth) for path in after]
            if ends and not is_fog:  # one answer, so that a helper's branches make no states
                result = joined([Unknown("") if end.result is None else end.result for end in ends], "")
                ends = [replace(end, result=result) for end in ends]
            return merged(ends) or [replace(start, jump="exit")]

        memory.path = runner.choose(ways).copy()
        result, memory.path.result = memory.path.result, None
        if is_other_object and not isinstance(result, Pointer):
            memory.path.forget()
            outside.unsettle_receiver(node, evaluator)
        evaluator.initial = evaluator.initial or inner.initial.get("return", "")
        if result is None or isinstance(result, Unknown):
            return replace(result or Unknown(""), text=node.text)
        return held_as(result, program.resolved(callee.result_type, callee), evaluator.language == "c")


def _bound(node: Call, callee: Unit, evaluator: Evaluator) -> dict[Local, Value]:
    """The values of a function's parameters in one call."""
    plain = [one for one in node.arguments if not isinstance(one, Keyed)]
    named = {
        one.text.partition("=")[0].partition(":")[0].strip(): one.parts[-1]
        for one in node.arguments
        if isinstance(one, Keyed)
    }
    if any(isinstance(one, Operation) and one.operator == "..." for one in plain):
        return {}
    bound: dict[Local, Value] = {}
    for at, parameter in enumerate(callee.parameters):
        (name, default), kind = parameter.parts, parameter.type
        given = (
            plain[at] if at < len(plain) else named.get(parameter.name, NOTHING if default.names else default)
        )
        if kind.name == "...":
            value: Value = array(map(evaluator.value, plain[at:]), "tuple")
        elif kind.is_reference and evaluator.language == "c":
            value = evaluator.place(given)
        else:
            value = evaluator.passed(given)
        local = Local(evaluator.frame.depth + 1, getattr(name, "local", 0), parameter.name)
        bound[local] = held_as(value, kind, evaluator.language == "c")
    return bound


def _is_running(unit: Unit, frame: Frame) -> bool:
    return frame.unit is unit or (frame.caller is not None and _is_running(unit, frame.caller[0]))

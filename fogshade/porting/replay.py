"""Follows calls and shared variables across the program, and replays each function where its fog begins."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from ..legacy import gl
from . import apis, library, limits, sites
from .apis.calls import Elements, Place
from .devices import Device, Entry
from .evaluator import Evaluator, Frame
from .findings import Findings, FogCall
from .memory import Local, Path, merged
from .outline import Unit
from .program import SELF, Program, Variable
from .runner import Runner, TooIntricate
from .slices import Slice
from .syntax import NOTHING, Call, Keyed, Node, Operation, Type
from .values import Pointer, Record, Unknown, Value, array, blurred, converted, joined, scalar


def is_fog_call(call: Call) -> bool:
    """Whether it is one, or may be once its arguments are known."""
    texts = [one.text for one in call.arguments]
    if found := sites.recognised(call.name, call.parts[0].text, texts, is_defined=True):
        if found[1] in ("glEnable", "glDisable", "glHint", "SetRenderState", "SetTransform") and not found[2]:
            state = call.arguments[-2:][0] if found[1][0] == "S" and texts else (*call.arguments, NOTHING)[0]
            is_other = re.fullmatch(r"(?:\w+\.)*(?:GL_|D3D)\w+|(?:EnableCap|RenderState)\.\w+", state.text)
            return not is_other or apis.constant(state.text) is not None
        return found[1] not in ("glBegin", "glEnd")
    return (
        any(map(apis.FOG_STATE.fullmatch, texts))
        and not library.is_harmless(call.name, "")
        and "Get" not in call.name
    )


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
            is_private = declared and self.program.is_private(home, name)
            files = (
                [home.source]
                if is_private
                else self.program.files_with(name, home.source, "".join(variable.scope[-1:]))
            )
            units = self.program.units_with(name, files or [home.source])
            is_sure &= files is not None and len(units) <= 8 * limits.WRITERS
            units = [one for one in units if is_sure and self.slice(one, frozenset([name]), False).valued]
            is_sure &= sum(bool(one.name) for one in units) <= limits.WRITERS
            for unit in units:
                count = len(writes.written)
                is_sure = is_sure and ((has_value and unit is home) or writes.replay(unit) is not None)
                is_sure &= not any(isinstance(one, Unknown) for one in writes.written) or not has_value
                # One that only a function sets holds something else until that function runs.
                has_value |= len(writes.written) > count and unit.name in ("", "static", *variable.scope[-1:])
        is_declared = declared is not None or home.source.language == "python"
        value = joined(writes.written, name, is_partial=True) if writes.written else Unknown(name)
        return value if is_sure and has_value and is_declared else blurred(value, name)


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
            evaluator.initial = evaluator.initial or ".".join(
                (*variable.scope[-1:] * variable.unit.is_member, variable.name)
            )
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
                self._fog_call(node, meant, evaluator, self._findings, is_wrapper=not is_api)
            return Unknown(node.text)
        is_followed = len(found) == 1 and frame.depth < limits.CALL_DEPTH and not _is_running(found[0], frame)
        if foggy := [one for one in found if is_fog and (one in self._known.foggy or is_fog_call(node))]:
            self._calls[foggy[0]] += 1
            is_followed &= self.follows_fog and self._calls[foggy[0]] <= limits.CALLS
        elif is_followed:
            is_followed = found[0].is_short and (frame.depth > 1 or runner.steps > limits.HELPER_STEPS // 2)
        if is_followed and foggy:
            return self._follow(node, found[0], evaluator, runner)
        if is_followed:
            with suppress(TooIntricate):
                return self._follow(node, found[0], evaluator, runner)
        if foggy:  # what it leaves is worked out apart, like what any other function leaves
            self.unfollowed |= dict.fromkeys(foggy)
            path = evaluator.memory.path
            self.entry.left += [path.device.slots] * bool(path.device.slots)
            path.device = Device()
        result = None if found else self._library(node, evaluator)
        if result is None:
            self._unknown_call(node, evaluator, found)
            runner.pass_over(node, evaluator.memory.path, is_sure=True)
        return Unknown(node.text) if result is None else result

    def _fog_call(
        self, node: Call, meant: Any, evaluator: Evaluator, findings: Findings, is_wrapper: bool
    ) -> None:
        (api, name, before), frame, given = meant, evaluator.frame, list(node.arguments)
        given.sort(key=lambda one: one.text.startswith("param"))  # Python's keywords may come in any order
        given = [one.parts[1] if isinstance(one, Keyed) else one for one in given]
        is_c = evaluator.language == "c"
        values = [*map(int, before), *(_argument(one, evaluator) for one in given)]
        texts = [*before, *(one.text for one in given)]
        if name.startswith("glFog") and len(values) == 3 and isinstance(values[1], Elements):  # JOGL's offset
            rest = values[1].values[values[2] :] if isinstance(values[2], int) else (Unknown(texts[1]),)
            values = [values[0], Elements(rest, texts[1])]
        if name == "glFog" and len(values) == 2 and isinstance(values[1], Elements) and not is_c:
            name += "iv" * (
                evaluator.language != "python" and all(isinstance(one, int) for one in values[1].values)
            )
        if is_wrapper and name == "glEnable" and len(values) == 2:  # SetState(GL_FOG, on)
            name, values, texts = "glDisable" if values[1] == 0 else name, values[:1], texts[1:]
        if (
            values
            and isinstance(last := values[-1], Unknown)
            and last.is_closed
            and set(last.choices) <= set(gl.MODES)
        ):
            values[-1] = evaluator.host.choose(lambda: last.choices)
        place = Place(frame.unit.source.filename, node.line)
        call = FogCall(
            api,
            name,
            values,
            texts,
            place,
            is_c and not (is_wrapper and name[0] == "S" and isinstance(values[-1], float)),
            evaluator.initial,
        )
        if is_wrapper:
            findings.note(place, "wrapper", f"{node.name} is not in the input, and is read as {name}.")
        if call.field == "unknown":
            findings.note(
                place, "unreadable", f"which parameter {call.expression} sets is known only at run time."
            )
        path, key = evaluator.memory.path, node
        while call.field and frame.caller and not any(apis.constant(text) for text in texts[-2:][:1]):
            if name.startswith("glFog"):
                findings.apply(call, path.device, Entry(self.entry.source), key)
            frame, key = frame.caller  # the site is where the state is named
            texts = [one.text for one in key.arguments]
            if any(map(apis.FOG_STATE.fullmatch, texts)):
                call = call._replace(
                    place=Place(frame.unit.source.filename, key.line), texts=texts[-len(values) :]
                )
                break
        else:
            key = node
        path.device = findings.apply(call, path.device, self.entry, key)

    def _follow(self, node: Call, callee: Unit, evaluator: Evaluator, runner: Runner) -> Value:
        frame, memory = evaluator.frame, evaluator.memory
        plain = [one for one in node.arguments if not isinstance(one, Keyed)]
        named = {one.parts[0].value: one.parts[1] for one in node.arguments if isinstance(one, Keyed)}  # type: ignore[attr-defined]
        is_spread = any(isinstance(one, Operation) and one.operator == "..." for one in plain)
        bound: dict[Any, Value] = {}
        for at, parameter in enumerate(callee.parameters):
            given = plain[at] if at < len(plain) else named.get(parameter.name, parameter.parts[1])
            if is_spread or (given is parameter.parts[1] and given.names) or given is NOTHING:
                continue
            if parameter.type.name == "...":
                value: Value = array(map(evaluator.value, plain[at:]), "tuple")
            elif parameter.type.is_reference and not (isinstance(given, Operation) and given.operator == "&"):
                value = evaluator.place(given)
            else:
                value = evaluator.passed(given)
            bound[Local(frame.depth + 1, parameter.parts[0].local, parameter.name)] = (  # type: ignore[attr-defined]
                value if parameter.type.is_pointer else converted(value, scalar(parameter.type.name))
            )
        wanted = {local.name for local, value in bound.items() if isinstance(value, Pointer)}
        wanted |= {"return"} if node not in frame.slice.kept else set()
        is_fog = self._findings is not None and (callee in self._known.foggy or is_fog_call(node))
        inner = Frame(
            callee, self._known.slice(callee, frozenset(wanted), is_fog), frame.depth + 1, (frame, node)
        )
        is_open = not self._program.is_private(callee, callee.name) and not self._program.is_whole
        is_open &= not is_fog_call(node) and callee in self._known.foggy
        inner.initial = {
            one: origin
            for one in bound
            if (
                origin := evaluator.initial
                or is_open * f"{'.'.join((*callee.scope[-1:], callee.name))}'s {one.name}"
            )
        }
        is_other_object = node.parts[0].text not in ("", *SELF)

        def ways() -> list[Path]:
            start = memory.path.copy()
            if is_other_object:
                start.forget()
            start.values |= bound
            after = (runner.run if is_fog else runner.run_briefly)(callee.body, inner, [start])
            ends = [_returned(path, inner, node.text) for path in after]
            if not is_fog and len(ends) > 1:  # one answer, so that a helper's branches make no states
                result = joined(
                    [Unknown("") if end.result is None else end.result for end in ends], node.text
                )
                ends = [replace(end, result=result) for end in ends]
            return merged(ends) or [replace(start, jump="exit")]

        memory.path = runner.choose(ways).copy()
        result, memory.path.result = memory.path.result, None
        if is_other_object and not isinstance(result, Pointer):
            memory.path.forget()
            self._blur_receiver(node, evaluator)
        evaluator.initial = evaluator.initial or inner.initial.get("return", "")
        if result is None or isinstance(result, Unknown):
            return replace(result or Unknown(""), text=node.text)
        kind = (
            Type()
            if "*" in callee.head
            else self._program.resolved(
                Type(
                    "".join(
                        re.findall(r"\w+", callee.head.rpartition("::")[0].rpartition(" ")[0] or callee.head)[
                            -1:
                        ]
                    )
                ),
                callee,
            )
        )
        return converted(result, scalar(kind.name))

    def _library(self, node: Call, evaluator: Evaluator) -> "Value | None":
        receiver, given, memory = node.parts[0], node.arguments, evaluator.memory
        if (
            (matrix := library.projection(node.name))
            and given
            and isinstance(target := evaluator.passed(given[0]), Pointer)
        ):
            memory.change(target, matrix)
            return target
        if node.name == "memcpy" and len(given) == 3:
            return _copied(given, evaluator)
        if any(one.targets for one in given):
            return None
        owner = evaluator.passed(receiver) if receiver is not NOTHING and _is_object(node) else None
        held = memory.load(owner) if isinstance(owner, Pointer) else owner
        if not (isinstance(held, Record) or library.is_known(node.name)):
            return None
        values = [evaluator.value(one) for one in given if not isinstance(one, Keyed)]
        if isinstance(held, Record) and held.kind == "buffer" and library.is_buffer_method(node):
            changed = library.after_method(node.name, held, values)
            if changed and isinstance(owner, Pointer):
                memory.change(owner, changed)
                return owner
            return changed
        return library.result(
            node.name, [held] * isinstance(held, Record) + values, evaluator.language == "python"
        )

    def _unknown_call(self, node: Call, evaluator: Evaluator, found: list[Unit]) -> None:
        """It may write through any pointer that it is handed, and in C++ or as a macro to any variable."""
        if library.is_harmless(node.name, node.parts[0].text):
            for one in node.arguments:
                evaluator.passed(one if one.calls or one.targets else NOTHING)
            return
        source = evaluator.frame.unit.source
        may_refer = source.language == "c" and (source.path.suffix != ".c" or node.name.isupper())
        may_refer &= not found or any(one.type.is_reference for unit in found for one in unit.parameters)
        for one in node.arguments:
            if one.calls or one.targets or one.names & evaluator.frame.slice.deciding:
                evaluator.escape(one.parts[1] if isinstance(one, Keyed) else one, is_by_reference=may_refer)
        self._blur_receiver(node, evaluator)

    def _blur_receiver(self, node: Call, evaluator: Evaluator) -> None:
        receiver = node.parts[0]
        if receiver.text not in ("", *SELF) and (
            receiver.calls or receiver.names & evaluator.frame.slice.needed
        ):
            evaluator.escape(receiver, is_by_reference=evaluator.language == "c")


def _is_object(node: Call) -> bool:
    return library.is_buffer_method(node) or (library.is_known(node.name) and not node.arguments)


def _is_running(unit: Unit, frame: Frame) -> bool:
    return frame.unit is unit or (frame.caller is not None and _is_running(unit, frame.caller[0]))


def _returned(path: Path, frame: Frame, text: str) -> Path:
    """The path without what belonged to the function that it leaves."""
    result = path.result
    if (
        isinstance(result, Pointer)
        and isinstance(result.variable, Local)
        and result.variable.depth == frame.depth
    ):
        result = path.values.get(result.variable) if not result.keys else Unknown(text)
    values = {one: value for one, value in path.values.items() if getattr(one, "depth", 0) < frame.depth}
    facts = {fact: held for fact, held in path.facts.items() if fact.depth < frame.depth}
    return Path(values, facts, path.device, "", result)


def _argument(node: Node, evaluator: Evaluator) -> Any:
    """Its value as an API reads it."""
    value = evaluator.passed(node)
    if isinstance(value, Record):
        evaluator.memory.path.values[Local(0, 0, "")], value = value, Pointer(Local(0, 0, ""))
    if not isinstance(value, Pointer):
        return value
    items = evaluator.memory.elements(value)
    evaluator.memory.path.values.pop(Local(0, 0, ""), None)
    known = (Unknown(f"{node.text}[{at}]") if one is None else one for at, one in enumerate(items))
    return Elements(tuple(known), node.text)


def _copied(given: tuple[Node, ...], evaluator: Evaluator) -> "Value | None":
    """memcpy of one number's bits, or of a whole array."""
    target, source = map(evaluator.passed, given[:2])
    if not (isinstance(target, Pointer) and isinstance(source, Pointer)):
        return None
    is_one = not (target.is_alias or source.is_alias or target.keys) and scalar(target.type.name)
    is_all = (
        target.is_alias
        and source.is_alias
        and re.fullmatch(r"sizeof\W+(\w+)\)?", given[2].text)
        and given[2].names & (given[0].names | given[1].names)
    )
    value = evaluator.memory.load(source._replace(type=target.type, is_view=True) if is_one else source)
    if value is None or not (is_one or is_all):
        return None
    evaluator.memory.change(target, value)
    return target

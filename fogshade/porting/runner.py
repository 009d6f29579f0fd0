"""Replays statements along every path at once."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from . import limits
from .branching import Outcome
from .callers import Caller
from .expressions import Expression
from .findings import Findings
from .memory import Frame
from .outline import Function
from .paths import Path, merged, run_time
from .slicer import Slice
from .statements import Statement
from .values import Location, Pointer, Record, Unknown, array, iterated
from .writers import Argument


class Runner(Caller):
    def __init__(self, kept: Slice, findings: Findings, every_branch: bool = False) -> None:
        """With `every_branch`, an arm is followed even where its condition is known to be false."""
        super().__init__(kept, findings)
        self.every_branch = every_branch
        # The paths that have left, by their way out.
        self._jumps: dict[str, list[Outcome]] = defaultdict(list)
        self.entered: set[Function] = set()
        self._hurried_calls: Counter[Function] = Counter()
        self._stack: list[Function] = []

    def repeated(self, paths: list[Path], once: Callable[[list[Path]], list[Path]]) -> list[Path]:
        """Run code that repeats an unknown number of times, until its variables take no new values."""
        outer, seen, left = self.settled, {path.variables_key() for path in paths}, []
        waiting = paths
        for _ in range(3):  # enough to go round the three modes
            self.settled = set()
            left += (results := once(waiting))
            waiting = [path._replace(facts={}) for path in results if path.variables_key() not in seen]
            seen |= {path.variables_key() for path in waiting}
            if not waiting or (self.is_hurried and outer is not None):
                break
        self.settled = outer
        return self.joined(left)

    def invoke(
        self, function: Function, this: Location, arguments: list[Argument], is_root: bool = False
    ) -> list[Outcome]:
        if self._stack.count(function) > 1 or len(self._stack) >= limits.CALL_DEPTH:
            if function.roles and function not in self._stack:
                self.findings.notes.add(
                    self.line, "unreadable", f"calls over {limits.CALL_DEPTH} deep are not followed."
                )
            return [(self.path, None)]
        if self.is_hurried:
            advice = "the code is too intricate to follow in full: check the states, or port less of it."
            self.findings.notes.add_once(self.line, "simplified", advice)
            self._hurried_calls[function] += 1
            if not function.roles or self._hurried_calls[function] > 2:
                return [(self.path, None)]
        self.entered.add(function)
        self._stack.append(function)
        saved = self.frame, self._jumps, self.line, self.path
        self.frame = Frame(function, this, len(self._stack), namespace=function.namespace)
        self._jumps = defaultdict(list, exit=self._jumps["exit"])
        starts = self.outcomes(self.path, lambda: self._bind(function, this, arguments, is_root))
        ends = self.run(self.statements.function(function)[1], [path for path, _ in starts])
        results: dict[Any, list[Path]] = defaultdict(list)
        left = [outcome for way, outcomes in self._jumps.items() if way != "exit" for outcome in outcomes]
        for self.path, value in [*left, *((end, None) for end in ends)]:
            if isinstance(value, Pointer) and value.location[:1] and value.location[0] in self.frame.owned:
                value = self.target(value)
            results[value].append(self.path.without(self.frame.owned))
        self.frame, self._jumps, self.line, self.path = saved
        self._stack.pop()
        outcomes = [(path, value) for value, paths in results.items() for path in self.joined(paths)]
        if len(outcomes) > 1 and any(isinstance(value, Unknown) for value in results) and not function.roles:
            # A helper that clamps a run-time value is one expression, not several states.
            return [(self.path, None)]
        return outcomes

    def _bind(self, function: Function, this: Location, arguments: list[Argument], is_root: bool) -> None:
        parameters = self.statements.function(function)[0]
        given = [(location, value) for key, location, value in arguments if key is None]
        named = {key: (location, value) for key, location, value in arguments if key is not None}
        if self.python and parameters and parameters[0].name in ("self", "cls"):
            given.insert(0, (None, Pointer(this)))
        for at, parameter in enumerate(parameters):
            origin, value = given[at] if at < len(given) else named.get(parameter.name, (None, None))
            if (
                parameter.is_rest
                and not is_root
                and not (self.language == "java" and isinstance(value, Record))
            ):
                origin, value = None, array(item for _, item in given[at:])
            elif value is None and parameter.value:
                value = self.value(parameter.value)
                value = run_time(parameter.name, [value, None]) if is_root else value
            if parameter.type.reference and isinstance(value, Pointer) and self.language == "csharp":
                origin = value.location
            if parameter.type.reference and origin and None not in origin:
                self.frame.scope[parameter.name] = origin
                continue
            kind = parameter.type._replace(pointer=True, sizes=()) if parameter.type.sizes else parameter.type
            location = self.declare(parameter.name, kind, 0)
            self.write(location, self.held(value, origin, location, kind))
            if self.settled is not None:
                self.settled.add(location[0])

    def run(self, statement: Statement, paths: list[Path]) -> list[Path]:
        """The paths that come out at the statement's end."""
        self.line = statement[1] or self.line
        return getattr(self, f"_run_{statement[0]}")(paths, *statement[2:])

    def _split(self, paths: list[Path], test: Callable[[], bool]) -> tuple[list[Path], list[Path]]:
        outcomes = [outcome for path in paths for outcome in self.outcomes(path, test)]
        yes, no = ([path for path, answer in outcomes if answer == wanted] for wanted in (True, False))
        return self.joined(yes), self.joined(no)

    def _run_do(self, paths: list[Path], expression: Expression) -> list[Path]:
        ends = [end for path in paths for end, _ in self.outcomes(path, lambda: self.value(expression))]
        return self.joined(ends) if len(ends) > len(paths) else ends

    def _run_block(self, paths: list[Path], steps: tuple[Statement, ...], scoped: bool) -> list[Path]:
        outer = self.frame
        if scoped:
            self.frame = replace(
                outer, scope=dict(outer.scope), owned=set(), depth=outer.depth or 1, defining=""
            )
        for step in steps:
            if paths or step[0] in ("block", "label"):
                paths = self.run(step, paths)
        if scoped and (owned := self.frame.owned):
            outer.owned |= owned  # for the paths that jumped out
            paths = self.joined([path.without(owned) for path in paths])
        self.frame = outer
        return paths

    def _run_class(self, paths: list[Path], name: str, body: Statement) -> list[Path]:
        with self.inside(function=None, this=(name,), depth=0, owned=set(), defining=name):
            return self.run(body, paths)

    def _run_namespace(self, paths: list[Path], name: str, body: Statement) -> list[Path]:
        with self.inside(namespace=name or self.frame.namespace):
            return self.run(body, paths)

    def _run_nested(self, paths: list[Path], body: Statement) -> list[Path]:
        outer = self._jumps, self.settled
        ends = []
        for path in paths:  # what it changes is known only at run time: it may run often, or never
            self._jumps, self.settled = defaultdict(list), set()
            ends += [merged([end], before=path) for end in self.run(body, [path]) + self.left()]
        self._jumps, self.settled = outer
        return self.joined(ends)

    def _run_if(self, paths: list[Path], arms: tuple[tuple[Expression | None, Statement], ...]) -> list[Path]:
        ends = []
        for condition, body in arms:
            if condition and self.every_branch:
                taken = paths
            else:
                taken, paths = (
                    self._split(paths, partial(self.truth, condition)) if condition else (paths, [])
                )
            ends += self.run(body, taken) if taken else []
            ends = self.joined(ends) if len(ends) > 2 * limits.MAX_BRANCHES else ends
        return self.joined(ends + paths)

    def _run_switch(
        self, paths: list[Path], subject: Expression, cases: tuple[Any, ...], falls: bool
    ) -> list[Path]:
        entering: list[list[Path]] = [[] for _ in cases]
        unmatched: list[Path] = []
        for start in paths:
            for path, value in self.outcomes(start, partial(self.value, subject)):
                rest = [path]
                for at, (labels, _) in enumerate(cases):
                    for label in labels:
                        taken, rest = self._split(rest, partial(self._matches, value, label))
                        entering[at] += [path] if self.every_branch else taken
                default = next((at for at, (labels, _) in enumerate(cases) if not labels), None)
                (unmatched if default is None else entering[default]).extend(rest)
        outer = self._jumps.pop("break", [])
        ends: list[Path] = []
        carried: list[Path] = []
        for taken, (_, body) in zip(entering, cases, strict=True):
            carried = self.run(body, self.joined(carried + taken))
            ends += self.left("break") + ([] if falls else carried)
            carried = carried if falls else []
        self._jumps["break"] = outer
        return self.joined(ends + carried + unmatched)

    def _matches(self, value: Any, label: Expression) -> bool:
        return self.holds(value, "==", self.value(label))

    def left(self, *ways: str) -> list[Path]:
        """Take the paths that jumped out in these ways; with none named, in any way but an exit."""
        ways = ways or tuple(way for way in self._jumps if way != "exit")
        return [path for way in ways for path, _ in self._jumps.pop(way, ())]

    def _run_loop(
        self, paths: list[Path], condition: Expression, body: Statement, step: Statement, body_first: bool
    ) -> list[Path]:
        outer = {way: self._jumps.pop(way, []) for way in ("break", "continue")}
        ends: list[Path] = []

        def tested(some: list[Path]) -> list[Path]:
            inside, outside = self._split(some, partial(self.truth, condition))
            ends.extend(outside)
            return inside

        def once(some: list[Path]) -> list[Path]:
            return tested(self.run(step, self.joined(self.run(body, some) + self.left("continue"))))

        paths = paths if body_first else tested(paths)
        is_counted = condition[0] in ("binary", "index", "member") and not self.is_hurried
        for _ in range(limits.LOOP_PASSES if is_counted else 0):
            if ends or not paths:  # it has ended, or its condition has branched
                break
            paths = once(paths)
        if paths:
            left = self.repeated(paths, once)
            ends += [] if ends or self._jumps["break"] else left  # an endless loop is the program's last act
        ends += self.left("break")
        self._jumps.update(outer)
        return self.joined(ends)

    def _run_each(
        self, paths: list[Path], target: Expression, source: Expression, body: Statement, is_reference: bool
    ) -> list[Path]:
        outer = {way: self._jumps.pop(way, []) for way in ("break", "continue")}

        def once(some: list[Path], item: Any) -> list[Path]:
            some = [end for path in some for end, _ in self.outcomes(path, lambda: self.store(target, item))]
            return self.joined(self.run(body, some) + self.left("continue"))

        ends = []
        for start in paths:
            for path, (location, table) in self.outcomes(start, lambda: self.pointed(*self.reach(source))):
                some, items = [path], None if self.is_hurried else iterated(table)
                for at, item in enumerate(items or ()):
                    if is_reference and location:
                        self.frame.scope[target[2]] = (*location, at)
                    some = once(some, item)
                if items is None:
                    some = self.repeated(some, lambda some: once(some, self.unknown(target[1])))
                ends += some
        ends += self.left("break")
        self._jumps.update(outer)
        return self.joined(ends)

    def _run_jump(self, paths: list[Path], way: str, value: Expression | None) -> list[Path]:
        for path in paths:
            self._jumps[way] += self.outcomes(path, lambda: value and self.value(value))
        return []

    def _run_label(self, paths: list[Path], name: str) -> list[Path]:
        return self.joined(self.left(name) + paths)

    def _run_draw(self, paths: list[Path], surely: bool) -> list[Path]:
        self.spend(len(paths) - 1)
        return [path._replace(devices=self.findings.drawn(path.devices, surely)) for path in paths]

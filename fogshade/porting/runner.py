"""Replays the kept statements of a function on every path through it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, Protocol

from . import apis, library, limits
from .devices import Entry
from .evaluator import Evaluator, Frame, Option
from .memory import Local, Memory, Path, merged
from .program import Program, Variable
from .syntax import Block, Call, If, Jump, Later, Loop, Node, Operation, Switch, path_to
from .values import Pointer, Value


class TooIntricate(Exception):
    """The steps allowed for one function are spent."""


class Purpose(Protocol):
    """What a run is for: the fog, or the values of one variable."""

    entry: Entry
    takes_every_branch: bool

    def call(self, node: Call, evaluator: Evaluator, runner: "Runner") -> Value: ...

    def is_brief(self, frame: Frame) -> bool: ...

    def shared(self, variable: Variable, evaluator: Evaluator) -> Value: ...

    def watch(self, place: Pointer, value: Value, whole: Value) -> None: ...


class Runner:
    def __init__(self, program: Program, purpose: Purpose, steps: int) -> None:
        self.program, self._purpose, self.steps = program, purpose, steps
        self.is_deciding = False  # the statement in hand bears only on which branches run
        # For the statement in hand: each choice's options and the one taken, and how many have been met.
        self._choices: list[tuple[Sequence[Any], int]] = []
        self._met = 0

    def choose(self, options: Callable[[], Sequence[Option]]) -> Option:
        choices, met = self._choices, self._met
        if met == len(choices):
            choices.append((options(), 0))
        self._choices, self._met = choices, met + 1
        found, taken = choices[met]
        return found[taken]

    def call(self, node: Call, evaluator: Evaluator) -> Value:
        return self._purpose.call(node, evaluator, self)

    def memory(self, path: Path, evaluator: Evaluator) -> Memory:
        return Memory(path, lambda variable: self._purpose.shared(variable, evaluator), self._purpose.watch)

    def later(self, node: Later, evaluator: Evaluator) -> None:
        def ways() -> list[Path]:
            before = evaluator.memory.path
            after = self.run(node.parts[0], evaluator.frame, [before.copy()])
            return merged([*(replace(path, jump="", result=None) for path in after), before.copy()])

        evaluator.memory.path = self.choose(ways).copy()

    def _each(
        self, frame: Frame, node: Node, path: Path, work: Callable[[Evaluator], Any]
    ) -> list[tuple[Path, Any]]:
        """Does the work once for each way that its choices can fall."""
        results: list[tuple[Path, Any]] = []
        choices: list[tuple[Sequence[Any], int]] = []
        outer = self._choices, self._met, self.is_deciding
        while True:
            self.steps -= 1
            if self.steps < 0:
                raise TooIntricate
            self._choices, self._met = choices, 0
            self.is_deciding = node not in frame.slice.valued or self._purpose.is_brief(frame)
            evaluator = Evaluator(self, frame, path.copy())
            outcome = work(evaluator)
            results.append((evaluator.memory.path, outcome))
            while choices and choices[-1][1] + 1 == len(choices[-1][0]):
                choices.pop()
            if not choices:
                self._choices, self._met, self.is_deciding = outer
                return results
            choices[-1] = choices[-1][0], choices[-1][1] + 1

    def _split(self, test: Node, frame: Frame, paths: list[Path]) -> tuple[list[Path], list[Path], bool]:
        """The paths on which a condition holds, those on which it does not, and whether that was open."""
        outcomes = [
            one
            for path in paths
            for one in self._each(frame, test, path, lambda it: (it.holds(test), it.is_open))
        ]
        yes, no = ([path for path, (holds, _) in outcomes if holds == side] for side in (True, False))
        return merged(yes), merged(no), any(is_open for _, (_, is_open) in outcomes)

    def run_briefly(self, node: Node, frame: Frame, paths: list[Path]) -> list[Path]:
        """With few steps, which leaves this runner able to go on if they are too few."""
        brief = Runner(self.program, self._purpose, allowed := min(self.steps, limits.HELPER_STEPS))
        try:
            return brief.run(node, frame, paths)
        finally:
            self.steps -= allowed - max(0, brief.steps)

    def run(self, node: Node, frame: Frame, paths: list[Path]) -> list[Path]:
        """Paths that are in the middle of a jump pass by."""
        live, passing = [path for path in paths if not path.jump], [path for path in paths if path.jump]
        if not live or node not in frame.slice.kept:
            for path in live:
                self._skip(node, frame, path)
            return paths
        match node:
            case If() | Switch() | Loop() if (changed := frame.slice.unsettled_by(node)) is not None:
                live = self._roughly(node, changed, frame, live)
            case Later():
                live = self._simple(node, frame, live)
            case Block():
                for part in node.parts:
                    live = self.run(part, frame, live)
            case If():
                live = self._if(node, frame, live)
            case Switch():
                live = self._switch(node, frame, live)
            case Loop():
                live = self._loop(node, frame, live)
            case Jump():
                live = self._jump(node, frame, live)
            case _:
                live = self._simple(node, frame, live)
        return merged(passing + [path for path in live if path.jump != "exit"])

    def _simple(self, node: Node, frame: Frame, paths: list[Path]) -> list[Path]:
        for path in paths if node not in frame.slice.valued else ():
            path.forget(_written(node))
        return [
            after for path in paths for after, _ in self._each(frame, node, path, lambda it: it.passed(node))
        ]

    def _roughly(self, node: Node, changed: list[Node], frame: Frame, paths: list[Path]) -> list[Path]:
        """It makes some variables unknown, and may jump out."""

        def unsettle(evaluator: Evaluator) -> None:
            self._skip(node, frame, evaluator.memory.path)
            for one in changed:
                evaluator.escape(one, is_by_reference=True)

        paths = [after for path in paths for after, _ in self._each(frame, node, path, unsettle)]
        jumps = {one.text for one in node.nodes if isinstance(one, Jump)} - {"goto"}
        jumps &= {"return"} if isinstance(node, Loop) else jumps - {"break" * isinstance(node, Switch)}
        return paths + [replace(path.copy(), jump=jump) for jump in sorted(jumps) for path in paths]

    def _skip(self, node: Node, frame: Frame, path: Path) -> None:
        """Code that the fog does not depend on may still draw, and may set globals and untracked locals."""
        for variable in [one for one in path.values if isinstance(one, Local) and one.depth == frame.depth]:
            if variable.name in node.names and variable.name not in frame.slice.deciding:
                del path.values[variable]
        if node.targets and (path.values or path.facts):
            path.forget(_written(node))
        for call in node.calls if path.values or path.facts or path.device.slots else ():
            self.pass_over(call, path, is_sure=call is node)

    def pass_over(self, call: Call, path: Path, is_sure: bool) -> None:
        """A call that is not followed."""
        device, receiver = path.device, call.parts[0].text
        name = (apis.entry_point(call.name, receiver) or (None, call.name))[1]
        if apis.DRAWS.fullmatch(name):
            self._purpose.entry.draw(device.slots)
            path.device = replace(device, is_drawing=name == "glBegin" and is_sure)
        elif name == "glEnd":
            path.device = replace(device, is_drawing=False)
        elif not library.is_harmless(call.name, receiver) and not library.is_buffer_method(call):
            path.forget()
            if device.pending is not device.slots or device.is_drawing:
                path.device = replace(device, pending=device.slots, is_drawing=False)

    def _if(self, node: If, frame: Frame, paths: list[Path]) -> list[Path]:
        done: list[Path] = []
        for test, body in zip(node.parts[::2], node.parts[1::2], strict=True):
            yes, no, _ = self._split(test, frame, paths)
            if self._purpose.takes_every_branch:
                yes, no = yes or [path.copy() for path in no], no or [path.copy() for path in yes]
            done, paths = merged(done + self.run(body, frame, yes)), no
        return done + paths

    def _switch(self, node: Switch, frame: Frame, paths: list[Path]) -> list[Path]:
        entering = []
        for test in node.parts[::2]:
            yes, paths, _ = ([], paths, False) if test.text == "1" else self._split(test, frame, paths)
            entering.append(yes)
        for at, test in enumerate(node.parts[::2]):
            if test.text == "1":  # the default
                entering[at], paths = paths, []
        done: list[Path] = []
        falling: list[Path] = []
        for yes, body in zip(entering, node.parts[1::2], strict=True):
            after = self.run(body, frame, falling + yes)
            falling = [path for path in after if not path.jump and node.falls_through]
            done += [path for path in after if path.jump or not node.falls_through]
        return _landed(done + falling, "break") + paths

    def _loop(self, node: Loop, frame: Frame, paths: list[Path]) -> list[Path]:
        """It is counted out while that is possible and of use. After that, what it changes is unknown."""
        test, body, step = node.parts
        is_counted = not frame.slice.needed.isdisjoint(test.names)
        done: list[Path] = []
        seen: set[Hashable] = set()
        rough_passes = 0
        for count in range(limits.LOOP_PASSES + 3):
            before = [path.copy() for path in paths]
            seen.update(path.key for path in paths)
            paths, ended, is_open = self._split(test, frame, paths)
            after = self.run(step, frame, _landed(self.run(body, frame, paths), "continue"))
            done += ended + [path for path in after if path.jump]
            paths = [path for path in after if not path.jump]
            if is_open or rough_passes or not is_counted or count >= limits.LOOP_PASSES:
                rough_passes += 1
                for path in paths:
                    path.widen(before)
                if rough_passes == 3 or all(path.key in seen for path in paths):
                    break
            elif not paths:
                break
        return _landed(done + paths, "break")

    def _jump(self, node: Jump, frame: Frame, paths: list[Path]) -> list[Path]:
        if node.text == "goto":  # it may skip anything, and what it may skip is volatile
            return paths + [replace(path.copy(), jump="return") for path in paths]
        if not node.parts or node not in frame.slice.valued:
            for path in paths:
                self._skip(node, frame, path)
            return [replace(path, jump=node.text) for path in paths]
        outcomes = (
            one
            for path in paths
            for one in self._each(frame, node, path, lambda it: it.returned(node.parts[0]))
        )
        return [replace(path, jump="return", result=result) for path, result in outcomes]


def _written(node: Node) -> set[str] | None:
    """The names that it assigns to. None if it writes through a pointer or a reference, and so to any."""
    if any(isinstance(target, Operation) for target in node.targets):
        return None
    return {name for target in node.targets for name in path_to(target)}


def _landed(paths: list[Path], jump: str) -> list[Path]:
    return [replace(path, jump="") if path.jump == jump else path for path in paths]

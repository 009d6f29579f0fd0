"""Decides in what order a file's functions run: start-up code once, and then the rest as events."""

import re
from collections.abc import Callable
from enum import IntEnum
from functools import partial

from .outline import Function
from .paths import Path, merged
from .runner import Runner
from .slicer import FOG, SETS, WRITES

_START_UP = re.compile(
    r"(?i)(?!.*frame)(?:\w*_|\w|on|my|gl|opengl)?(?:set_?up|create|load|start|config|surfacecreated)"
)
_MAIN = re.compile(r"(?i)(?:_t|w)?(?:win)?main")


class _Phase(IntEnum):
    CONSTRUCTOR = 0
    INIT = 1
    START_UP = 2
    MAIN = 3
    SETTER = 4  # an event that only changes variables
    EVENT = 5
    UNMATCHED = 6  # a method called through some object: it runs last, if no call turned out to mean it


def replay(runner: Runner) -> None:
    program = runner.statements.program()
    paths = _enter(runner, lambda path: runner.run(program, [path]) + runner.left(), [runner.path])
    for function in sorted((one for one in runner.slice.outline.functions if one.roles), key=_order):
        if function in runner.entered or (function.called and not runner.every_branch):
            continue
        call = partial(_call, runner, function)
        if _phase(function) <= _Phase.MAIN:
            paths = _enter(runner, call, paths)
        elif FOG in function.roles:
            paths = runner.repeated(paths, partial(_enter, runner, call))
        else:  # it may run any number of times, or never
            runner.settled = set()
            paths = [merged(call(path) or [path], before=path) for path in paths]
            runner.settled = None
            runner.left("exit")
    runner.findings.finish(device for path in paths for device in path.devices.values())


def _phase(function: Function) -> _Phase:
    if _MAIN.fullmatch(function.name):
        return _Phase.MAIN
    if function.mentioned:
        return _Phase.UNMATCHED
    if function.name == function.owner:
        return _Phase.CONSTRUCTOR
    if "init" in function.name.lower():
        return _Phase.INIT
    if _START_UP.match(function.name):
        return _Phase.START_UP
    return _Phase.EVENT if FOG in function.roles else _Phase.SETTER


def _order(function: Function) -> tuple[_Phase, bool, bool]:
    """Within a phase, those that prepare fog come before those that only use it."""
    return _phase(function), WRITES not in function.roles, SETS not in function.roles


def _call(runner: Runner, function: Function, path: Path) -> list[Path]:
    runner.path = path
    return [end for end, _ in runner.invoke(function, runner.instance(function.owner), [], is_root=True)]


def _enter(runner: Runner, run: Callable[[Path], list[Path]], paths: list[Path]) -> list[Path]:
    """Run an entry point on each path. Whatever follows it may draw."""
    results = []
    for path in paths:
        ends = run(path._replace(facts={}))
        exits = runner.left("exit")
        ends, before = ends or exits or [path], path.devices
        switched = {
            api
            for end in ends
            for api, device in end.devices.items()
            if device.switched != (before[api].switched if api in before else 0)
        }
        for end in ends:
            changed = {
                api: device.awaiting(is_complete=True, assumed_on=api not in switched)
                for api, device in end.devices.items()
                if device.lines and device is not before.get(api)
            }
            results.append(end._replace(devices=end.devices | changed))
    # A path that gave up before setting any fog would only lend its defaults to later settings.
    return runner.joined(
        [path for path in results if any(one.lines for one in path.devices.values())] or results
    )

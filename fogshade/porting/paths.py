"""One way through the code: its variables, what its branches have assumed, and its fog."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from ..errors import FogError
from ..spelling import inert
from . import limits
from .apis import Devices
from .values import Record, Unknown


class Path(NamedTuple):
    """The dictionaries are shared between paths, and never changed in place."""

    variables: dict[Any, Any]
    facts: dict[Any, Any]  # a comparison's outcome, or the value that an expression was found equal to
    devices: Devices

    def fog_key(self) -> tuple[Any, ...]:
        return tuple(device.key for device in self.devices.values())

    def variables_key(self) -> frozenset[Any]:
        return frozenset(self.variables.items())

    def without(self, keys: set[Any]) -> "Path":
        return self._replace(
            variables={key: value for key, value in self.variables.items() if key not in keys}
        )


def joined(paths: list[Path], most: int) -> list[Path]:
    """Where branches meet, paths that are alike become one. Paths with different fog never do.

    If more than `most` are left, all that have the same fog are merged.
    """
    if len(paths) < 2:
        return paths
    distinct: dict[Any, Path] = {}
    for path in paths:
        first = distinct.setdefault(key := (path.fog_key(), path.variables_key()), path)
        if first.facts is not path.facts:
            distinct[key] = first._replace(facts=dict(first.facts.items() & path.facts.items()))
    if len(distinct) <= most:
        return list(distinct.values())
    groups: dict[Any, list[Path]] = {}
    for (fog, _), path in distinct.items():
        groups.setdefault(fog, []).append(path)
    if len(groups) > limits.MAX_BRANCHES:
        raise FogError(
            f"the branches give over {limits.MAX_BRANCHES} fog states at once. Port a smaller part."
        )
    return [merged(group) for group in groups.values()]


def merged(paths: list[Path], before: Path | None = None) -> Path:
    """One path in which each variable that differs is known only at run time.

    A variable with a value on `before` may have that one too.
    """
    if len(paths) == 1 and not before:
        return paths[0]
    variables = {}
    for key in {key: None for path in paths for key in path.variables}:
        name = key[0] if isinstance(key, tuple) else key
        earlier = before.variables.get(key) if before else None
        variables[key] = _either(name, earlier, [path.variables.get(key) for path in paths])
    return Path(variables, {}, paths[0].devices)


def _either(name: str, earlier: Any, values: list[Any]) -> Any:
    if all(value == earlier for value in values):
        return earlier
    if all(isinstance(value, Record) for value in values):
        old = earlier if isinstance(earlier, Record) else Record()
        keys = tuple({key: None for value in values for key in value.keys})
        parts = (
            _either(_part(name, key, values[0]), old.get(key), [value.get(key) for value in values])
            for key in keys
        )
        return replace(values[0], keys=keys, values=tuple(parts))
    options = list(dict.fromkeys(values if earlier is None else [earlier, *values]))
    if len(options) == 1 and not isinstance(options[0], Unknown):
        return options[0]
    return run_time(name, options)


def _part(name: str, key: Any, record: Record) -> str:
    if isinstance(key, int):
        return f"{name}[{key}]"
    return key if name == record.kind else f"{name}.{key}"


def run_time(name: str, options: Iterable[Any]) -> Unknown:
    """A variable that takes each of these values. None among them stands for any other."""
    choices: list[Any] = []
    closed = True
    for option in options:
        is_known = isinstance(option, int | float | str)
        choices += option.choices if isinstance(option, Unknown) else [option] * is_known
        closed &= option.closed if isinstance(option, Unknown) else is_known
    choices = list(dict.fromkeys(choices))
    is_float = any(isinstance(choice, float) for choice in choices)
    return Unknown(
        inert(name),
        tuple(choices[: limits.LOOP_PASSES]),
        closed and len(choices) <= limits.LOOP_PASSES,
        is_float,
    )

"""Runs one statement once for each way that its run-time choices can go, and keeps those ways consistent."""

import re
from collections.abc import Callable
from itertools import islice
from typing import Any

from ..errors import FogError
from . import limits
from .memory import Memory
from .paths import Path, joined
from .text import Language
from .values import Unknown, binary, is_number

Outcome = tuple[Path, Any]

_OPPOSITES = {"!=": "==", ">=": "<", "<=": ">"}
_CONSTANT_NAME = re.compile(r"(?:\w+(?:\.|::))*[A-Z][A-Z\d_]+|\w+::\w+")
_CHANGING = re.compile(r"(?i)rand|next|read|poll|getc")  # calls that answer differently each time


class _Fork(Exception):
    """The statement must be run again for each of these."""

    def __init__(self, outcomes: list[Outcome]) -> None:
        self.outcomes = outcomes


class Branching(Memory):
    def __init__(self, language: Language, steps: int) -> None:
        super().__init__(language)
        self._steps, self._allowed = 0, steps
        self.line = 0
        self._script: list[Outcome] = []  # the choices of this run
        self._cursor = 0

    @property
    def is_hurried(self) -> bool:
        """So many steps are spent that detail must go: it costs known values, which become run-time ones."""
        return self._steps > self._allowed * limits.CAREFUL_SHARE

    def joined(self, paths: list[Path]) -> list[Path]:
        return joined(paths, 1 if self.is_hurried else limits.DISTINCT_PATHS)

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > self._allowed:
            raise FogError(
                f"line {self.line}: the loops, calls and branches take too many steps. Port a smaller part."
            )

    def outcomes(self, path: Path, action: Callable[[], Any]) -> list[Outcome]:
        """Run `action` from `path`, once for each way that its choices can go."""
        saved = self.path, self._script, self._cursor
        scripts: list[list[Outcome]] = [[]]
        found: list[Outcome] = []
        while scripts:
            self.spend(1 + len(scripts[-1]))
            if len(found) > limits.MAX_BRANCHES * 4:
                raise FogError(
                    f"line {self.line}: one statement may branch {limits.MAX_BRANCHES * 4:,} ways."
                )
            self.path, self._script, self._cursor = path, scripts.pop(), 0
            try:
                value = action()
                found.append((self.path, value))
            except _Fork as fork:
                scripts += [[*self._script, outcome] for outcome in reversed(fork.outcomes)]
        self.path, self._script, self._cursor = saved
        return found

    def choose(self, options: Callable[[], list[Outcome]]) -> Any:
        """Go on with one of several outcomes. A choice already made in this run is not computed again."""
        if self._cursor == len(self._script):
            found = options()
            if len(found) != 1:
                raise _Fork(found)
            self._script.append(found[0])
        self.path, value = self._script[self._cursor]
        self._cursor += 1
        return value

    def assuming(self, facts: dict[Any, Any]) -> Path:
        known = self.path.facts | facts
        return self.path._replace(facts=dict(islice(known.items(), max(0, len(known) - limits.FACTS), None)))

    def pick(self, unknown: Unknown, values: Any) -> Any:
        """Branch on each of the values that `unknown` can have."""
        return self.choose(lambda: [(self.assuming({unknown.text: value}), value) for value in values])

    def refined(self, value: Any) -> Any:
        """The value that this path's branches have found it to have."""
        return self.path.facts.get(value.text, value) if isinstance(value, Unknown) else value

    def holds(self, left: Any, op: str, right: Any) -> bool:
        """Compare, agreeing with what this path has already assumed."""
        left, right = self.refined(left), self.refined(right)
        if (known := binary(op, left, right)) is not None and is_number(known):
            return bool(known)
        if op in _OPPOSITES:
            return not self._assume(left, _OPPOSITES[op], right, first=False)
        return self._assume(left, op, right, first=True)

    def _assume(self, left: Any, op: str, right: Any, first: bool) -> bool:
        """`first` is the answer to follow first, so that states come in the order of the source."""
        if op == "==" and _is_constant(left) and not _is_constant(right):
            left, right = right, left
        if op == "==" and not isinstance(left, Unknown) and not isinstance(right, Unknown):
            return left == right
        if op == "==" and _is_constant(left) and isinstance(left, Unknown) and isinstance(right, Unknown):
            return left.text == right.text
        key = getattr(left, "text", left), op, getattr(right, "text", right)
        if key in self.path.facts:
            return self.path.facts[key]
        facts: dict[bool, dict[Any, Any]] = {answer: {key: answer} for answer in (first, not first)}
        if op == "==" and isinstance(left, Unknown) and _is_constant(right):
            facts[True][left.text] = right
            if left.closed and not isinstance(right, Unknown):
                return self.pick(left, left.choices) == right
        is_fleeting = not key[0] or ("(" in str(key[0]) and _CHANGING.search(str(key[0])))
        return self.choose(
            lambda: [(self.assuming({} if is_fleeting else facts[answer]), answer) for answer in facts]
        )


def _is_constant(value: Any) -> bool:
    """A known value, or what looks like a constant from a header."""
    return bool(_CONSTANT_NAME.fullmatch(value.text)) if isinstance(value, Unknown) else True

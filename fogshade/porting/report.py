"""What the porter returns."""

from collections import Counter
from dataclasses import dataclass, fields
from typing import Any

from ..fog import Fog
from ..spelling import inert

NOTES_OF_A_KIND = 20  # a trace can repeat one mistake in every frame
STATES_SHOWN = 20


@dataclass(frozen=True)
class Note:
    filename: str
    line: int
    code: str  # a stable name for the kind of note, such as "never_enabled"
    message: str

    def __str__(self) -> str:
        return f"{self.filename}:{self.line}: {self.message}"


class Notes:
    """Collects each note once, however many branches pass its line."""

    def __init__(self, filename: str) -> None:
        self._filename = inert(filename)
        self._notes: dict[tuple[int, str, str], Note] = {}
        self._counts: Counter[str] = Counter()

    def add(self, line: int, code: str, message: str) -> None:
        if (line, code, message) in self._notes or self._counts[code] == NOTES_OF_A_KIND:
            return
        self._counts[code] += 1
        more = " Further notes of this kind are left out." * (self._counts[code] == NOTES_OF_A_KIND)
        self._notes[line, code, message] = Note(self._filename, line, code, message + more)

    def add_once(self, line: int, code: str, message: str) -> None:
        if not self._counts[code]:
            self.add(line, code, message)

    def in_order(self) -> list[Note]:
        return sorted(self._notes.values(), key=lambda note: note.line)


@dataclass(frozen=True)
class State:
    """One fog that the code can draw with."""

    fog: Fog  # a field known only at run time holds its initial value if it has one, or else the default
    api: str  # "OpenGL", "Direct3D" or "IRIS GL"
    unresolved: dict[str, str]  # field: expression
    lines: dict[str, int]  # field: the line that sets it

    def summary(self) -> str:
        rows = []
        for field in fields(Fog):
            name, value = field.name, getattr(self.fog, field.name)
            is_usual = name in ("mode", "density", "start", "end", "color", "hint", "distance")
            is_used = not self.fog.ignores(name) or ("mode" in self.unresolved and name in self.lines)
            if is_used and (is_usual or value != field.default or name in self.unresolved):
                shown = f"at run time: {self.unresolved[name]}" if name in self.unresolved else _shown(value)
                place = f"line {self.lines[name]}" if name in self.lines else ""
                rows.append(f"  {name:<10}{shown:<30}  {place}".rstrip())
        return "\n".join(rows)


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(f"{channel:.4g}" for channel in value)
    return f"{value:.7g}" if isinstance(value, float) else value


@dataclass(frozen=True)
class Ported:
    details: list[State]  # at least one
    notes: list[Note]

    @property
    def states(self) -> list[Fog]:
        """Each fog that the code can draw with, in order."""
        return [state.fog for state in self.details]

    @property
    def fog(self) -> Fog:
        return self.details[0].fog

    @property
    def unresolved(self) -> dict[str, str]:
        """The fields that any state knows only at run time. `details` has them state by state."""
        found: dict[str, str] = {}
        for state in self.details:
            found = found | state.unresolved | found
        return found

    def summary(self) -> str:
        count = len(self.details)
        parts = [
            f"{state.api} fog{f', state {number} of {count:,}' * (count > 1)}\n{state.summary()}\n"
            for number, state in enumerate(self.details[:STATES_SHOWN], 1)
        ]
        return "\n".join(parts + [f"... and {count - STATES_SHOWN:,} more.\n"] * (count > STATES_SHOWN))

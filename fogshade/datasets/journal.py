"""The record of finished outputs, by which a killed run resumes.

Each line is a digest of one output's settings and of the state on disk of its two inputs and of itself. If
any of them changes, or the line was never written, the digest is not found and the output is made again.
A second line says whether that output is a picture or a factor map. A digest may carry a note, which holds
what was learnt only from the picture itself.
"""

import hashlib
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from ..errors import FogError

NAME, LOCK_NAME = ".fogshade-done", ".fogshade-lock"

# Version 1 of the record: a tag, and how many fields of each value it always spells out. Any later field
# counts only where it is not at its default, so that a finished data set stays finished.
_TAG = "0.1.0"
_ALWAYS_SPELLED = {"Recipe": 3, "DepthFormat": 5, "Lens": 4, "Fog": 1, "Height": 2, "Sun": 3}

# A record that begins without this line is from before depth was repaired by default.
_REPAIRS = b"repairs"
_LINE = re.compile(rb"(?:\(([!-~]*)\))?([0-9a-f]{32})")
_CHANGED = re.compile(r", 'changed (\d+)'")  # in a stamp on Windows. Version 0.1.0 recorded none


def spelled(value: Any) -> str:
    """Settings as the record has them."""
    if not is_dataclass(value):
        return repr(value)
    name = type(value).__name__
    shown = [
        f"{field.name}={spelled(getattr(value, field.name))}"
        for at, field in enumerate(fields(value))
        if at < _ALWAYS_SPELLED.get(name, 0) or getattr(value, field.name) != field.default
    ]
    return f"{name}({', '.join(shown)})"


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Refuses a folder that another run is writing. The system frees the lock of one that is killed."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(folder / LOCK_NAME, timeout=0).acquire()
    except Timeout:
        raise FogError(
            f"another run is writing into {folder}. Let it end, or choose another folder."
        ) from None
    except OSError as error:
        raise FogError(f"cannot write into {folder}: {error.strerror}.") from None
    with held:
        yield


def stamp(path: Path) -> tuple[int | str, ...] | None:
    """What changes whenever a file's content does, also if its modification time is put back."""
    try:
        status = path.stat()
        times = status.st_mtime_ns, status.st_ctime_ns
        if sys.platform == "win32":
            from .change_time import change_time

            return status.st_size, *times, f"changed {change_time(path)}"
    except OSError:
        return None
    return status.st_size, *times


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / NAME
        lines = self._path.read_bytes().split() if self._path.is_file() else []
        self._is_begun = bool(lines)
        self.predates_repair = self._is_begun and lines[0] != _REPAIRS
        entries = (_LINE.fullmatch(line) for line in lines)
        self._notes = {entry[2]: entry[1] or b"" for entry in entries if entry}

    def has(self, output: Path, origin: str) -> bool:
        """Whether `output` is as it was when it was made from `origin`, a text of settings and stamps."""
        return self.note(output, origin) is not None

    def note(self, output: Path, origin: str) -> str | None:
        state = stamp(output)
        note = self._notes.get(self._digest(output, state, origin))
        if note is None and state and (made := _CHANGED.search(repr(state))):
            # An older line still counts, if no input has changed since the output did.
            if any(int(changed) > int(made[1]) for changed in _CHANGED.findall(origin)):
                return None
            note = self._notes.get(self._digest(output, state[:3], _CHANGED.sub("", origin)))
        return None if note is None else note.decode()

    def add(self, output: Path, origin: str, note: str = "") -> None:
        """The note has no spaces."""
        digest = self._digest(output, stamp(output), origin)
        line = b"(%s)%s" % (note.encode(), digest) if note else digest
        with self._path.open("ab") as file:
            file.write((b"" if self._is_begun else _REPAIRS) + b"\n" + line)  # a torn line spoils only itself
        self._is_begun = True

    def _digest(self, output: Path, state: Any, origin: str) -> bytes:
        text = ascii((_TAG, output.relative_to(self._folder).as_posix(), state, origin))
        return hashlib.blake2b(text.encode(), digest_size=16).hexdigest().encode()

"""The record of finished outputs, by which a killed run resumes.

Each line is a digest of one output's settings and of the state on disk of its two inputs and of itself. If
any of them changes, or the line was never written, the digest is not found and the output is made again.
"""

import hashlib
from pathlib import Path

from .. import __version__

NAME = ".fogshade-done"


def stamp(path: Path) -> tuple[int, ...] | None:
    """What changes whenever a file's content does, also if its modification time is put back."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / NAME
        self._done = set(self._path.read_bytes().split()) if self._path.is_file() else set()

    def has(self, output: Path, origin: str) -> bool:
        """Whether `output` is as it was when it was made from `origin`, a text of settings and stamps."""
        return self._digest(output, origin) in self._done

    def add(self, output: Path, origin: str) -> None:
        with self._path.open("ab") as file:
            file.write(b"\n" + self._digest(output, origin))  # a torn line spoils only itself

    def _digest(self, output: Path, origin: str) -> bytes:
        text = ascii((__version__, output.relative_to(self._folder).as_posix(), stamp(output), origin))
        return hashlib.blake2b(text.encode(), digest_size=16).hexdigest().encode()

"""A forked child has its parent's driver but none of the driver's threads, so it would wait for ever."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ...errors import ContextError

_FORKED_WITHOUT_EXEC = 0x40  # among the flags in /proc/self/stat
_MESA_THREAD = re.compile(rb"llvmpipe-\d+|.*:(?:disk\$|sh|gdrv|cs)\d+")  # its rasterisers and its queues

_first_process: list[int] = []  # the id of the process in which we first used OpenGL


class Forked(ContextError):
    def __init__(self, *_: object) -> None:
        super().__init__(
            "OpenGL was in use before this process was forked, and drivers hang in a forked child. Start "
            "workers with multiprocessing.get_context('spawn'), or use fogshade.reference there."
        )


def check_not_forked() -> None:
    if not _first_process:
        _first_process.append(os.getpid())
    if _first_process[0] != os.getpid():
        raise Forked


def check_mesa_has_its_threads() -> None:
    """For a Mesa display that was started before we came to it: by the host, and perhaps before a fork."""
    names = []
    with suppress(OSError):
        flags = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6])
        for task in Path("/proc/self/task").iterdir():
            with suppress(OSError):  # it has just ended
                names.append((task / "comm").read_bytes().strip())
        if flags & _FORKED_WITHOUT_EXEC and not any(map(_MESA_THREAD.fullmatch, names)):
            raise Forked

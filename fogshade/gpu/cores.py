"""The cores that this process may use, and the spreading of llvmpipe's workers over them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_NAME = "fogshade-gl"  # compute workers are not named, and so take the name of the thread that starts them
_TASKS = Path("/proc/self/task")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def spread_new_workers() -> Iterator[None]:
    """Pins the workers that the block starts, if there is one for each core. It renames this thread.

    They are woken together many times a frame, and Linux often queues them on one core while another idles.
    """
    before = None
    with suppress(OSError):
        Path("/proc/thread-self/comm").write_text(_NAME)
        before = set(_TASKS.iterdir())
    yield
    if before is None:
        return
    with suppress(OSError):
        cores = sorted(os.sched_getaffinity(0))
        names = {int(task.name): (task / "comm").read_text() for task in set(_TASKS.iterdir()) - before}
        # There are two pools, started one after the other. A rasteriser renames itself once it runs.
        workers = sorted(
            thread for thread, name in names.items() if name.strip() == _NAME or name.startswith("llvmpipe")
        )
        if len(workers) == 2 * len(cores):
            for thread, core in zip(workers, cores * 2, strict=True):
                os.sched_setaffinity(thread, {core})

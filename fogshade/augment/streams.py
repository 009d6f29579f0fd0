"""Names for draws, which differ between calls, workers and epochs, and are the same in each run."""

import multiprocessing
import sys
from collections import Counter


class Streams:
    """A worker gets a copy of this, so the count alone would repeat in every worker and every epoch."""

    def __init__(self) -> None:
        self._drawn: Counter[str] = Counter()

    def next_key(self) -> str:
        stream = _this_stream()
        self._drawn[stream] += 1
        return f"{stream}, draw {self._drawn[stream]}"


def _this_stream() -> str:
    loaders = sys.modules.get("torch.utils.data")
    if worker := loaders and loaders.get_worker_info():
        return f"worker {worker.id} with seed {worker.seed}"  # a loader draws a new seed for each epoch
    # A process's name ends in its number among its parent's children, and begins with how it was started.
    return f"process {multiprocessing.current_process().name.rpartition('-')[2]}"

"""Times contestants in turns, each in a process of its own, and prints how they compare."""

import multiprocessing
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fogshade import read_image

ROUNDS = 9
MIN_ROUND_SECONDS = 0.5
# Rasterisers may give an edge pixel to either triangle; everything else must agree to a level.
MAX_SHARE_DIFFERING = 0.002

Work = Callable[[], Any]  # does a row's items, and returns the last picture or its file


@dataclass(frozen=True)
class Contestant:
    name: str
    prepare: Callable[[], Work]  # picklable; it runs in the contestant's process
    role: str = "peer"  # or "ours" or "floor": only peers count toward a target
    same_pixels: bool = True


@dataclass(frozen=True)
class Row:
    title: str
    items: int
    contestants: list[Contestant]
    target: float = 1.0  # times the speed of the best peer, or of the one named
    against: str | None = None


def _serve(pipe: Any, prepare: Callable[[], Work]) -> None:
    os.environ.setdefault("XDG_RUNTIME_DIR", tempfile.gettempdir())  # or Mesa's Vulkan complains
    work = prepare()
    work()
    picture = work()
    pipe.send(
        None if picture is None else np.array(read_image(picture) if isinstance(picture, Path) else picture)
    )
    del picture
    while pipe.recv():
        start, repeats = time.perf_counter(), 0
        while (spent := time.perf_counter() - start) < MIN_ROUND_SECONDS:
            work()
            repeats += 1
        pipe.send(spent / repeats)


def run(row: Row) -> None:
    """Taking turns spreads the machine's moods over everyone, and each ratio compares neighbouring rounds."""
    context = multiprocessing.get_context("spawn")
    pipes, processes, ours = {}, [], row.contestants[0]
    for contestant in row.contestants:
        pipes[contestant], theirs = context.Pipe()
        processes.append(context.Process(target=_serve, args=(theirs, contestant.prepare), daemon=True))
        processes[-1].start()
        theirs.close()
        picture = pipes[contestant].recv()
        if contestant is ours:
            expected = picture
        elif contestant.role != "floor" and contestant.same_pixels:
            share = (np.abs(picture[..., :3].astype(int) - expected[..., :3]).max(axis=-1) > 1).mean()
            if share > MAX_SHARE_DIFFERING:
                raise SystemExit(f"{contestant.name} differs from fogshade in {share:.2%} of its pixels")
    times: dict[Contestant, list[float]] = {contestant: [] for contestant in pipes}
    for _ in range(ROUNDS):
        for contestant, pipe in pipes.items():
            pipe.send(True)
            times[contestant].append(pipe.recv() / row.items * 1000)
            time.sleep(0.02)  # lets thread pools that spin after their work fall asleep
    for pipe, process in zip(pipes.values(), processes, strict=True):
        pipe.send(False)
        process.join()
    _report(row, times)


def _report(row: Row, times: dict[Contestant, list[float]]) -> None:
    print(f"\n{row.title}")
    ours, leads = times[row.contestants[0]], {}
    for contestant, own in times.items():
        low, ratio, high = statistics.quantiles(np.divide(own, ours), n=4)
        compared = "" if own is ours else f"{ratio:6.2f}× fogshade's time ({low:.2f} to {high:.2f})"
        label = f"floor: {contestant.name}" if contestant.role == "floor" else contestant.name
        print(f"  {label:<38}{statistics.median(own):9.2f} ms  {compared}".rstrip())
        if contestant.role == "peer":
            leads[contestant.name] = ratio
    rival = row.against or min(leads, key=leads.__getitem__)
    verdict = "met" if leads[rival] >= row.target else "MISSED"
    print(f"  target {row.target:.3g}× {rival}: {verdict} at {leads[rival]:.2f}×", flush=True)

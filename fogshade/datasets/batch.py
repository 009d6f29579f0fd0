"""Folders of pairs: what to write, what is done already, and the loop that keeps the workers fed."""

import errno
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .. import checks
from ..errors import FogError
from ..files import images
from ..files.depth import MissingScale
from ..files.disk import SCRATCH_NAME, PathLike
from ..files.formats import format_for
from ..fog import Fog, checked_fog
from .cluster import ClusterLost, cluster_workers
from .journal import Journal, sole_use, spelled, stamp
from .pairing import Pair, find_pairs
from .recipe import Recipe
from .workers import Workers, local_workers

_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)  # later pairs would meet them too
_KINDS = ("fogged picture", "factor map")


@dataclass
class Summary:
    """A run so far. `pairs` is `fogged + skipped + failed` at its end."""

    pairs: int = 0
    fogged: int = 0
    skipped: int = 0  # done by an earlier run
    failed: int = 0
    holes: float = 0.0  # their mean share of the depth, over the fogged pairs
    problems: list[str] = field(default_factory=list)  # one for each failed pair or unpaired file


class _Task(NamedTuple):
    pair: Pair
    outputs: dict[Path, Fog]
    origin: str  # all that an output depends on, apart from its fog
    kind: str


def fog_folders(
    color: PathLike,
    depth: PathLike,
    out: PathLike,
    fogs: Fog | Mapping[str, Fog],
    recipe: Recipe | None = None,
    *,
    format: str | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    device: int | None = None,
    progress: Callable[[Summary], None] = lambda summary: None,
) -> Summary:
    """Fog each picture under `color` by its file under `depth`, into the same place under `out`.

    `fogs` is one Fog, or one for each subfolder of `out`. `format` is a suffix, such as "png"; by default a
    picture keeps its own. A bad or unpaired file is noted in the summary, and the rest go on.
    """
    color, depth, out = Path(color).absolute(), Path(depth).absolute(), Path(out).absolute()
    recipe = recipe or Recipe()
    targets = {out / name: fog for name, fog in fogs.items()} if isinstance(fogs, Mapping) else {out: fogs}
    for folder, fog in targets.items():
        recipe.check(checked_fog(fog))
        _check_folders(color, depth, folder)
    if threads is not None:
        checks.integer("threads", threads, 1, 256)
    format = format or ("png" if recipe.factor else None)
    suffix = format and images.checked_suffix(f"name.{format.lstrip('.')}")

    pairs, problems = find_pairs(color, depth)
    names = [_output_name(pair.color.relative_to(color), suffix) for pair in pairs]
    with ExitStack() as stack:
        for folder in sorted({out, *targets}):
            stack.enter_context(sole_use(folder))
        summary, journal = Summary(len(pairs), problems=problems), Journal(out)
        tasks = _plan(pairs, names, targets, recipe, journal, summary)
        progress(summary)
        if not tasks:
            return summary
        for folder in {path.parent for task in tasks for path in task.outputs}:
            for scratch in folder.glob(SCRATCH_NAME.format("*")):  # what a killed run was writing
                scratch.unlink(missing_ok=True)
        pool = (
            cluster_workers(recipe, scheduler, device)
            if scheduler
            else local_workers(recipe, threads, device)
        )
        for task, future in _finished(stack.enter_context(pool), iter(tasks)):
            _settle(task, future, journal, summary)
            progress(summary)
    return summary


def _check_folders(color: Path, depth: Path, out: Path) -> None:
    if any(path.exists() and not path.is_dir() for path in (out, *out.parents)):
        raise FogError(f"the output for two folders must be a folder; got {out}, where a file is in the way.")
    for source in (color, depth):
        if not source.is_dir():
            raise FogError(f"{source} is not a folder.")
        if any(path.exists() and path.samefile(source) for path in (out.resolve(), *out.resolve().parents)):
            raise FogError(f"the output {out} is within the input {source}. Choose a folder outside it.")


def _output_name(name: Path, suffix: str | None) -> Path:
    return name.with_suffix(suffix or (name.suffix if name.suffix.lower() in images.SUFFIXES else ".png"))


def _plan(
    pairs: list[Pair],
    names: list[Path],
    targets: dict[Path, Fog],
    recipe: Recipe,
    journal: Journal,
    summary: Summary,
) -> list[_Task]:
    """The work that is left. Inputs are stamped before they are read, so one that changes is not done."""
    inputs = {path.resolve() for pair in pairs for path in pair}
    folders = {path.parent for path in inputs}
    settings, kind = spelled(recipe).encode("ascii", "backslashreplace").decode(), _KINDS[recipe.factor]
    tasks = []
    for pair, name in zip(pairs, names, strict=True):
        origin = f"({settings}, {[(path.name, stamp(path)) for path in pair]!a})"
        wanted = {folder / name: fog for folder, fog in targets.items()}
        left = {path: fog for path, fog in wanted.items() if not journal.has(path, f"{spelled(fog)}{origin}")}
        for path in left:
            if path.resolve() in inputs or (path.resolve().parent in folders and path.exists()):
                raise FogError(f"the output {path} would replace an input. Choose another folder.")
            if path.exists() and (found := _kind_of(path, pair, journal) or kind) != kind:
                raise FogError(f"{path} is a {found}, which a {kind} would replace. Choose another folder.")
        if left:
            tasks.append(_Task(pair, left, origin, kind))
    summary.skipped = len(pairs) - len(tasks)
    return tasks


def _kind_of(output: Path, pair: Pair, journal: Journal) -> str | None:
    """By the record; or else by its pixels, since a picture keeps its channels and a map is grey and fine."""
    for kind in _KINDS:
        if journal.has(output, kind):
            return kind
    try:
        existing, source = images.read_image(output), images.read_image(pair.color)
    except FogError:
        return None
    if existing.ndim == 3 or source.ndim == 3:
        has_grey = output.suffix.lower() not in (".hdr", ".webp")
        return _KINDS[existing.ndim == 2] if has_grey else None
    is_as_coarse = existing.dtype == source.dtype == np.uint8 and format_for(output).types[-1] != np.uint8
    return _KINDS[0] if is_as_coarse else None


def _finished(workers: Workers, tasks: Iterator[_Task]) -> Iterator[tuple[_Task, Future]]:
    running: dict[Future, _Task] = {}
    while True:
        for task in islice(tasks, 2 * workers.slots - len(running)):
            running[workers.submit(task.pair, task.outputs)] = task
        if not running:
            return
        for future in workers.first_done(running):
            yield running.pop(future), future


def _settle(task: _Task, future: Future, journal: Journal, summary: Summary) -> None:
    try:
        holes = future.result()
    except FogError as error:
        hopeless = isinstance(error, MissingScale) and not summary.fogged + summary.skipped
        is_disk_full = getattr(error.__context__, "errno", None) in _DISK_ERRORS
        if hopeless or is_disk_full or isinstance(error, ClusterLost):
            raise
        summary.failed += 1
        summary.problems.append(str(error))
        return
    for path, fog in task.outputs.items():
        journal.add(path, f"{spelled(fog)}{task.origin}")
        journal.add(path, task.kind)
    summary.fogged += 1
    summary.holes += (holes - summary.holes) / summary.fogged

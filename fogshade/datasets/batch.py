"""Folders of pairs: what to write, what is done already, and the loop that keeps the workers fed."""

import errno
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from .. import checks
from ..errors import FogError
from ..files import images
from ..files.depth import MissingScale
from ..files.disk import SCRATCH_NAME, PathLike
from ..fog import Fog, checked_fog
from .journal import Journal, stamp
from .pairing import Pair, find_pairs
from .recipe import Recipe
from .workers import Workers, cluster_workers, local_workers

_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)  # later pairs would meet them too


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
    summary, journal = Summary(len(pairs), problems=problems), Journal(out)
    names = [_output_name(pair.color.relative_to(color), suffix) for pair in pairs]
    tasks = _plan(pairs, names, targets, recipe, journal, summary)
    progress(summary)
    if not tasks:
        return summary
    for folder in {path.parent for task in tasks for path in task.outputs}:
        for scratch in folder.glob(SCRATCH_NAME.format("*")):  # what a killed run was writing
            scratch.unlink(missing_ok=True)
    pool = cluster_workers(recipe, scheduler, device) if scheduler else local_workers(recipe, threads, device)
    with pool as workers:
        for task, future in _finished(workers, iter(tasks)):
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
    tasks = []
    for pair, name in zip(pairs, names, strict=True):
        origin = ascii((recipe, [(path.name, stamp(path)) for path in pair]))
        wanted = {folder / name: fog for folder, fog in targets.items()}
        left = {path: fog for path, fog in wanted.items() if not journal.has(path, f"{fog!r}{origin}")}
        for path in left:
            if path.resolve() in inputs or (path.resolve().parent in folders and path.exists()):
                raise FogError(f"the output {path} would replace an input. Choose another folder.")
        if left:
            tasks.append(_Task(pair, left, origin))
    summary.skipped = len(pairs) - len(tasks)
    return tasks


def _finished(workers: Workers, tasks: Iterator[_Task]) -> Iterator[tuple[_Task, Future]]:
    running: dict[Future, _Task] = {}
    while True:
        for task in islice(tasks, 2 * workers.slots - len(running)):
            running[workers.submit(task.pair, task.outputs)] = task
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future


def _settle(task: _Task, future: Future, journal: Journal, summary: Summary) -> None:
    try:
        holes = future.result()
    except FogError as error:
        hopeless = isinstance(error, MissingScale) and not summary.fogged + summary.skipped
        if hopeless or getattr(error.__context__, "errno", None) in _DISK_ERRORS:
            raise
        summary.failed += 1
        summary.problems.append(str(error))
        return
    for path, fog in task.outputs.items():
        journal.add(path, f"{fog!r}{task.origin}")
    summary.fogged += 1
    summary.holes += (holes - summary.holes) / summary.fogged

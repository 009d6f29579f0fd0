"""fogshade apply: fog one picture, or folders of them, by their depth."""

import argparse
import math
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from .. import presets
from ..datasets import FogRanges, Recipe, Summary, fog_folders
from ..datasets.sharing import draw_key
from ..datasets.sources import find_sources
from ..depth import scene_depths
from ..errors import FogError
from ..files.depth import MissingFlag
from ..files.disk import check_not_input
from ..files.images import checked_suffix
from ..fog import CURVE_FIELDS, Fog
from ..photographs.depth_model import DEFAULT_MODEL, DEFAULT_RANGE
from ..photographs.depth_reading import Inputs
from ..photographs.fog_ranges import HAZE
from ..photographs.reading import Reader
from .depth_flags import add_depth_flags, chosen_reader, holes_note, refuse, sky_note
from .device_flag import add_device_flag
from .main import BAD_INPUT
from .range_flags import AUTO, add_range_flags, chosen_ranges

_REACH_IN_FAR_DISTANCES = math.log(0.05) / math.log(0.5)  # 5% of the contrast is left there, and half at 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("color_path", type=Path, nargs="?", metavar="COLOR", help="a picture, or a folder of them")
    add(
        "depth_path",
        type=Path,
        nargs="?",
        metavar="DEPTH",
        help="its depth file, or a folder of them; leave it out if COLOR holds the depth too",
    )
    add("-o", "--out", type=Path, required=True, help="the picture or folder to write")
    add(
        "--depth-model",
        nargs="?",
        const=DEFAULT_MODEL,
        metavar="NAME",
        help=f"estimate depth with a model from the Hugging Face hub or a folder (default {DEFAULT_MODEL}); "
        f"--inverse-depth places it (default {DEFAULT_RANGE[0]:g},{DEFAULT_RANGE[1]:g})",
    )
    add("--factor", action="store_true", help="write the transmittance f instead of the picture")
    add("--with-factor", action="store_true", help="write it beside the picture, as NAME-factor.png")
    add("--dither", action="store_true", help="remove the banding of 8-bit colour, with a fixed pattern")
    add_device_flag(add)
    add_range_flags(parser)
    add_depth_flags(parser)

    add = parser.add_argument_group("folders").add_argument
    add(
        "--pairs",
        type=Path,
        metavar="FILE",
        help="a picture and its depth file on each line, below COLOR and DEPTH or beside this file",
    )
    add(
        "--format",
        type=str.lower,
        metavar="SUFFIX",
        help="such as png; by default each picture keeps its own",
    )
    add(
        "--same-fog",
        type=lambda text: int(text) if text.isdecimal() else text.lower(),
        metavar="folder|name|N",
        help="one fog for the pictures that agree in their folder, their name, or their first N folders",
    )
    add("--threads", type=int, metavar="N", help="pairs in progress at once (default: cores + 1)")
    add("--scheduler", metavar="ADDRESS", help="run on a Dask cluster whose workers see the same folders")


def run(args: argparse.Namespace) -> int:
    paths = [path for path in (*args.later_paths, args.color_path, args.depth_path) if path]
    if args.pairs and not paths:
        paths = [args.pairs.parent]
    if args.depth_model and len(paths) != 1:
        raise FogError(
            "--depth-model takes one picture or folder, and no DEPTH: fogshade apply COLOR --depth-model."
        )
    if len(paths) not in (1, 2):
        got = ", ".join(map(str, paths)) or "neither"
        raise FogError(f"apply takes COLOR and DEPTH, or --pairs FILE; got {got}.")
    color, depth = checked_paths(paths * 2 if args.depth_model else paths)
    reader = chosen_reader(args)
    recipe = Recipe(
        reader.format,
        reader.lens,
        factor=args.factor,
        with_factor=args.with_factor,
        auto_color=args.color == AUTO,
        dither=args.dither,
        dataset=reader.dataset,
        sky_label=reader.sky_label,
        depth_model=args.depth_model,
    )
    if color.is_dir():
        return _run_folders(args, color, depth, recipe)
    return _run_pair(args, color, depth, recipe)


def checked_paths(paths: list[Path]) -> tuple[Path, Path]:
    """COLOR and DEPTH, from both or from one that holds both."""
    for path in paths:
        if not path.exists():
            raise FogError(f"cannot read {path}: No such file or directory.")
    color = paths[0]
    depth = paths[-1]
    if color.is_dir() != depth.is_dir():
        raise FogError(f"COLOR and DEPTH must be two files or two folders; got {color} and {depth}.")
    if len(paths) == 1 and not color.is_dir() and color.suffix.lower() != ".exr":
        raise FogError(f"{color} needs a DEPTH file. Only EXR holds both.")
    return color, depth


def _run_pair(args: argparse.Namespace, color: Path, depth: Path, recipe: Recipe) -> int:
    from ..gpu.renderer import Renderer

    refuse(args, ("pairs", "same_fog", "format", "threads", "scheduler"), "for one picture")
    checked_suffix(args.out)
    inputs = recipe.reader.inputs(color, depth, args.sky)
    fogs, note = _fogs(args, recipe, lambda: [inputs])
    outputs = {}
    for name, ranges in fogs.items():
        output = args.out.with_stem(f"{args.out.stem}-{name}") if name else args.out
        outputs[output] = ranges.draw(draw_key(Path(color.name)))
    written = [path for output in outputs for path in (output, recipe.factor_path(output)) if path]
    for path in written:
        check_not_input(path, *inputs, args.fog)
    with Renderer(device=args.device) as renderer:
        outcome = recipe.run(renderer, inputs, outputs)
    _say(note, _depth_note(recipe, outcome.holes, outcome.sky), outcome.warning)
    print(*written, sep="\n")
    return 0


def _run_folders(args: argparse.Namespace, color: Path, depth: Path, recipe: Recipe) -> int:
    def photographs() -> list[Inputs]:
        found = find_sources(color, depth, recipe.reader, args.pairs, None)
        return [inputs for _, inputs in found.photographs]

    fogs, note = _fogs(args, recipe, photographs)
    options = {
        name: getattr(args, name)
        for name in ("pairs", "sky", "same_fog", "format", "threads", "scheduler", "device")
    }
    progress = _Progress(note)
    try:
        summary = fog_folders(color, depth, args.out, fogs, recipe, progress=progress.show, **options)
    finally:
        progress.close()
    if summary.fogged:
        _say(_depth_note(recipe, summary.holes, summary.sky))
    unpaired = len(summary.problems) - summary.failed
    others = {
        "already done": summary.skipped,
        "failed": summary.failed,
        "unpaired": unpaired,
        "perhaps backwards": summary.doubted,
    }
    rest = "".join(f", {count:,} {state}" for state, count in others.items() if count)
    print(f"{args.out}: {summary.fogged:,} of {summary.pairs:,} pairs fogged{rest}.")
    return BAD_INPUT if summary.problems else 0


def _depth_note(recipe: Recipe, holes: float, sky: float) -> str:
    return sky_note(sky) if recipe.depth_model else holes_note(recipe.depth, holes, sky)


class _Progress:
    """Each note and problem as it comes, above a bar that a log file gets only now and then."""

    def __init__(self, heading: str) -> None:
        from tqdm import tqdm

        pace = {} if sys.stderr.isatty() else {"mininterval": 10, "maxinterval": 60, "delay": 2}
        self._open = partial(tqdm, unit="pair", leave=False, **pace)
        self._bar: tqdm | None = None
        self._heading = heading
        self._notes_shown = 0
        self._problems_shown = 0

    def show(self, summary: Summary) -> None:
        if self._bar is None:
            _say(self._heading)
            self._bar = self._open(total=summary.pairs, initial=summary.skipped)
        problems = [f"fogshade: {problem}" for problem in summary.problems[self._problems_shown :]]
        for line in summary.notes[self._notes_shown :] + problems:
            if sys.stderr.isatty():
                self._bar.clear()
            _say(line)
        self._notes_shown = len(summary.notes)
        self._problems_shown = len(summary.problems)
        self._bar.update(summary.skipped + summary.fogged + summary.failed - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _fogs(
    args: argparse.Namespace, recipe: Recipe, photographs: Callable[[], list[Inputs]]
) -> tuple[dict[str, FogRanges], str]:
    """Each fog by the name that its output gets, and a note if the depth chose its thickness."""
    fogs = chosen_ranges(args, Fog(color=HAZE))
    first = next(iter(fogs.values()))
    recipe.check(first.draw(""))
    needed = {"density", "end"}.intersection(CURVE_FIELDS[first.fog.mode])
    if args.fog or args.visibility or not needed or any(getattr(args, name) is not None for name in needed):
        return fogs, ""
    reach = suitable_reach(recipe.reader, photographs())
    if args.preset and "density" in needed:
        visibility = presets.visibility(args.preset, far_distance=reach / _REACH_IN_FAR_DISTANCES)
        scaled = argparse.Namespace(**vars(args) | {"visibility": [visibility]})
        return chosen_ranges(scaled, Fog(color=HAZE)), f"Chose --visibility {visibility:g} to suit the depth."
    if "end" in needed:
        fog = replace(first.fog, end=first.fog.start + reach)
        note = f"Chose --end {fog.end:g} to suit the depth."
    else:
        fog = replace(first.fog, density=Fog.from_visibility(reach, mode=first.fog.mode).density)
        note = f"Chose --visibility {reach:g} to suit the depth."
    return {name: replace(ranges, fog=fog) for name, ranges in fogs.items()}, note


def suitable_reach(reader: Reader, photographs: list[Inputs]) -> float:
    """A visibility that leaves half of the contrast in the far parts of the first readable depth map."""
    problem = FogError("no picture has a depth file of the same name.")
    for inputs in photographs:
        try:
            solid = scene_depths(reader.measured(inputs).depth)
        except MissingFlag:
            raise
        except FogError as error:
            problem = error
            continue
        if solid.size:
            far = np.percentile(solid, 90)
            visibility = far * _REACH_IN_FAR_DISTANCES
            return float(f"{visibility:.2g}")
        problem = FogError(f"{inputs.depth} has no depth to suit the fog to. Pass --visibility.")
    raise problem


def _say(*notes: str) -> None:
    for note in filter(None, notes):
        print(note, file=sys.stderr)

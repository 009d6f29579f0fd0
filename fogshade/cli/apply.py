"""fogshade apply: fog one picture, or folders of them, by their depth."""

import argparse
import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ..datasets import DepthFormat, Lens, Recipe, Summary, fog_folders
from ..datasets.pairing import Pair, find_pairs
from ..errors import FogError
from ..files.depth import HOLES, MissingScale
from ..files.disk import check_not_input
from ..files.images import checked_suffix
from ..fog import CURVE_FIELDS, Fog
from .device_flag import add_device_flag
from .fog_flags import add_fog_flags, chosen_fog, flag, numbers, visibility_fogs
from .main import BAD_INPUT

HAZE = (0.78, 0.81, 0.85)  # the fog colour, unless a flag gives one
RENDERED_SKY = 65504  # the largest half float; renderers write this or more where a ray hits nothing
BUFFERS = ("perspective", "reversed", "orthographic", "reversed_orthographic")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("color_path", type=Path, metavar="COLOR", help="a picture, or a folder of them")
    add(
        "depth_path",
        type=Path,
        nargs="?",
        metavar="DEPTH",
        help="its depth file, or a folder of them; leave it out if COLOR holds the depth too",
    )
    add("-o", "--out", type=Path, required=True, help="the picture or folder to write")
    add("--factor", action="store_true", help="write the transmittance f instead of the picture")
    add_device_flag(add)
    add_fog_flags(parser, several=True)

    add = parser.add_argument_group("depth").add_argument
    add("--depth-scale", type=float, metavar="S", help="for millimetres in an integer file: 0.001, or 1000")
    add(
        "--holes",
        type=str.lower,
        choices=HOLES,
        default="fill",
        help="fill from neighbours (default), or sky",
    )
    add("--depth-channel", metavar="NAME", help="the EXR channel or NPZ array that holds depth")
    add("--disparity", type=numbers, metavar="FOCAL,BASELINE", help="the file holds disparity in pixels")
    add("--depth-buffer", choices=BUFFERS, metavar="KIND", help=f"the file holds one: {', '.join(BUFFERS)}")
    add("--near", type=float, metavar="D", help="of the depth buffer")
    add("--far", type=float, metavar="D", help="of the depth buffer; may be inf")

    add = parser.add_argument_group("camera, for height, sun, radial and cylindrical fog").add_argument
    add("--intrinsics", type=numbers, metavar="FX,FY,CX,CY", help="in pixels")
    add("--fov-y", type=float, metavar="DEGREES", help="the vertical field of view, instead of intrinsics")
    add("--camera-height", type=float, metavar="Y", help="above y = 0 (default 0)")
    add("--camera-pitch", type=float, metavar="DEGREES", help="above level (default 0)")

    add = parser.add_argument_group("folders").add_argument
    add(
        "--format",
        type=str.lower,
        metavar="SUFFIX",
        help="such as png; by default each picture keeps its own",
    )
    add("--threads", type=int, metavar="N", help="pairs in progress at once (default: cores + 1)")
    add("--scheduler", metavar="ADDRESS", help="run on a Dask cluster whose workers see the same folders")


def run(args: argparse.Namespace) -> int:
    sources = Pair(args.color_path, args.depth_path or args.color_path)
    for path in sources:
        if not path.exists():
            raise FogError(f"cannot read {path}: No such file or directory.")
    if sources.color.is_dir() != sources.depth.is_dir():
        raise FogError(
            f"COLOR and DEPTH must be two files or two folders; got {sources.color} and {sources.depth}."
        )
    recipe = Recipe(_depth_format(args), _lens(args), args.factor)
    return (_run_folders if sources.color.is_dir() else _run_pair)(args, sources, recipe)


def _run_pair(args: argparse.Namespace, pair: Pair, recipe: Recipe) -> int:
    from ..gpu.renderer import Renderer

    _refuse(args, ("format", "threads", "scheduler"), "for one picture")
    if not args.depth_path and pair.color.suffix.lower() != ".exr":
        raise FogError(f"{pair.color} needs a DEPTH file. Only EXR holds both.")
    checked_suffix(args.out)
    fogs, note = _fogs(args, recipe, lambda: [pair])
    outputs = {
        args.out.with_stem(f"{args.out.stem}-{name}") if name else args.out: fog for name, fog in fogs.items()
    }
    for path in outputs:
        check_not_input(path, *pair, args.fog)
    with Renderer(device=args.device) as renderer:
        holes = recipe.run(renderer, pair, outputs)
    _say(note, _holes_note(args, holes))
    print(*outputs, sep="\n")
    return 0


def _run_folders(args: argparse.Namespace, folders: Pair, recipe: Recipe) -> int:
    fogs, note = _fogs(args, recipe, lambda: find_pairs(*folders)[0])
    options = {name: getattr(args, name) for name in ("format", "threads", "scheduler", "device")}
    progress = _Progress(note)
    try:
        summary = fog_folders(*folders, args.out, fogs, recipe, progress=progress.show, **options)
    finally:
        progress.close()
    _say(_holes_note(args, summary.holes))
    unpaired = len(summary.problems) - summary.failed
    others = {"already done": summary.skipped, "failed": summary.failed, "unpaired": unpaired}
    rest = "".join(f", {count:,} {state}" for state, count in others.items() if count)
    print(f"{args.out}: {summary.fogged:,} of {summary.pairs:,} pairs fogged{rest}.")
    return BAD_INPUT if summary.problems else 0


class _Progress:
    """Each problem as it comes, above a bar that a log file gets only now and then."""

    def __init__(self, heading: str) -> None:
        from tqdm import tqdm

        pace = {} if sys.stderr.isatty() else {"mininterval": 10, "maxinterval": 60, "delay": 2}
        self._open = partial(tqdm, unit="pair", leave=False, **pace)
        self._bar: tqdm | None = None
        self._heading, self._told = heading, 0

    def show(self, summary: Summary) -> None:
        if self._bar is None:
            _say(self._heading)
            self._bar = self._open(total=summary.pairs, initial=summary.skipped)
        for problem in summary.problems[self._told :]:
            if sys.stderr.isatty():
                self._bar.clear()
            _say(f"fogshade: {problem}")
        self._told = len(summary.problems)
        self._bar.update(summary.skipped + summary.fogged + summary.failed - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _fogs(
    args: argparse.Namespace, recipe: Recipe, pairs: Callable[[], list[Pair]]
) -> tuple[dict[str, Fog], str]:
    """Each fog by the name that its output gets, and a note if the depth chose its thickness."""
    fog, note = chosen_fog(args, Fog(color=HAZE)), ""
    recipe.check(fog)
    if args.visibility and len(args.visibility) > 1:
        names = (f"visibility-{distance:.12g}" for distance in args.visibility)
        return dict(zip(names, visibility_fogs(args, fog), strict=True)), note
    needed = CURVE_FIELDS[fog.mode][-1:]  # density, or end
    if needed and not (args.fog or args.visibility) and getattr(args, needed[0]) is None:
        reach = _reach(recipe.depth, pairs())
        if needed == ("end",):
            fog = replace(fog, end=fog.start + reach)
            note = f"Chose --end {fog.end:g} to suit the depth."
        else:
            fog = replace(fog, density=Fog.from_visibility(reach, mode=fog.mode).density)
            note = f"Chose --visibility {reach:g} to suit the depth."
    return {"": fog}, note


def _reach(depth_format: DepthFormat, pairs: list[Pair]) -> float:
    """A visibility that leaves half of the contrast in the far parts of the first readable depth map."""
    problem = FogError("no picture has a depth file of the same name.")
    for pair in pairs:
        try:
            depth, _ = replace(depth_format, holes="far").read(pair.depth)
        except MissingScale:
            raise
        except FogError as error:
            problem = error
            continue
        solid = depth[depth < RENDERED_SKY]
        if solid.size:
            return float(f"{np.percentile(solid, 90) * math.log(0.05) / math.log(0.5):.2g}")
        problem = FogError(f"{pair.depth} has no depth to suit the fog to. Pass --visibility.")
    raise problem


def _depth_format(args: argparse.Namespace) -> DepthFormat:
    buffer = None
    if not args.depth_buffer:
        _refuse(args, ("near", "far"), "without --depth-buffer")
    elif args.near is None or args.far is None:
        raise FogError("--depth-buffer needs --near and --far.")
    else:
        projection = "orthographic" if "orthographic" in args.depth_buffer else "perspective"
        buffer = args.near, args.far, projection, "reversed" in args.depth_buffer
    if args.disparity and len(args.disparity) not in (2, 3):
        raise FogError(f"--disparity must be FOCAL,BASELINE or FOCAL,BASELINE,OFFSET; got {args.disparity}.")
    return DepthFormat(args.depth_scale, args.holes, args.depth_channel, args.disparity, buffer)


def _lens(args: argparse.Namespace) -> Lens | None:
    if all(value is None for value in (args.intrinsics, args.fov_y, args.camera_height, args.camera_pitch)):
        return None
    return Lens(args.intrinsics, args.fov_y, args.camera_height or 0.0, args.camera_pitch or 0.0)


def _refuse(args: argparse.Namespace, names: Iterable[str], when: str) -> None:
    for name in names:
        if getattr(args, name) is not None:
            raise FogError(f"{flag(name)} has no effect {when}.")


def _holes_note(args: argparse.Namespace, share: float) -> str:
    fate = (
        "filled from their neighbours; --holes far makes them sky" if args.holes == "fill" else "taken as sky"
    )
    return f"{100 * share:.3g}% of the depth is holes, {fate}." if share else ""


def _say(*notes: str) -> None:
    for note in filter(None, notes):
        print(note, file=sys.stderr)

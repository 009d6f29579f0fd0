"""`fogshade demo [SCENE]`, and `fogshade demo COLOR DEPTH`."""

import argparse
import sys
from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..datasets import Recipe
from ..datasets.sources import find_sources
from ..errors import ContextError, FogError
from ..exporting.commands import flag, flag_value
from ..files.images import SUFFIXES
from ..fog import Fog
from ..photographs.fog_ranges import HAZE
from ..scenes import NAMES, Scene, Viewpoint
from ..signals import deferred
from .apply import checked_paths, suitable_reach
from .demo_output import first_fog, keep_fogs, saved_fog
from .depth_flags import add_depth_flags, chosen_reader, holes_note
from .fog_flags import add_fog_flags
from .scene_flags import add_scene_flags, chosen_brightness, chosen_scene

if TYPE_CHECKING:
    from ..viewer.app import Opener

_FLAGS_FOR_BOTH = "scene", "size", "near", "far"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Press ? in the window for its keys. Without -o, it prints the fog's JSON on exit."
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="the fog's JSON is saved here on Ctrl+S and on exit. If FILE exists, its fog is opened",
    )
    parser.conflict_handler = "resolve"
    add_scene_flags(parser)
    add_depth_flags(parser)
    parser.add_argument(
        "depth_path",
        type=Path,
        nargs="?",
        metavar="DEPTH",
        help="its depth, if SCENE is a picture or a folder of them, as for apply",
    )
    add = parser.add_argument_group("for both").add_argument
    for name in ("--near", "--far"):
        add(name, type=float, metavar="D", help="of a scene's camera, or of a picture's --depth-buffer")


def run(args: argparse.Namespace) -> int:
    try:
        from ..viewer.app import SIZE, Viewer
    except ImportError as error:  # glfw raises this when its library cannot be loaded
        raise ContextError(f"cannot open a window ({error}). `fogshade render` needs none.") from None

    opener = _photo_opener(args) if _is_photo(args) else _scene_opener(args)
    scene = opener(None)
    saved = saved_fog(args)
    fog = first_fog(args, scene, saved)
    size = args.size or SIZE
    with Viewer(scene, args.scene, fog, size, opener, args.output, chosen_brightness(args)) as viewer:
        if saved and saved != fog:
            viewer.controls.history.past.append(viewer.controls.settings._replace(fog=saved))
        try:
            # In the middle of a frame, the panel's library may swallow an interrupt, or crash on it.
            with deferred() as signals:
                viewer.run(until=lambda: bool(signals))
        finally:  # even Ctrl-C does not lose what was tuned
            keep_fogs(viewer.controls, args.output)
    return 0


def _is_photo(args: argparse.Namespace) -> bool:
    path = Path(args.scene)
    is_folder = args.scene not in NAMES and path.is_dir()
    return bool(args.depth_path) or is_folder or path.suffix.lower() in SUFFIXES


def _scene_opener(args: argparse.Namespace) -> "Opener":
    _refuse_flags(_given_flags(args, add_depth_flags), "without a picture and its depth")

    def open_(camera: int | None) -> Scene:
        if camera is None:
            return chosen_scene(args)
        no_viewpoint_flags = {each.name: None for each in fields(Viewpoint)}  # without --eye and its like
        return chosen_scene(argparse.Namespace(**vars(args) | no_viewpoint_flags | {"camera": str(camera)}))

    return open_


def _photo_opener(args: argparse.Namespace) -> "Opener":
    from ..viewer.photo import Photo

    _refuse_flags(
        _given_flags(args, add_scene_flags).keys() - _given_flags(args, add_fog_flags), "on a picture"
    )
    paths = [path for path in (Path(args.scene), args.depth_path) if path]
    color, depth = checked_paths(paths)
    reader = chosen_reader(args)
    if color.is_dir():
        found = find_sources(color, depth, reader, None, args.sky)
        photographs = [inputs for _, inputs in found.photographs]
    else:
        photographs = [reader.inputs(color, depth, args.sky)]
    reach = suitable_reach(reader, photographs)
    fog = Fog.from_visibility(reach, end=reach, color=HAZE)
    words = [*map(str, paths), "-o", "fogged" if color.is_dir() else "fog.png"]
    for name, value in _given_flags(args, add_depth_flags).items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
            continue
        words += [flag(name), str(value) if isinstance(value, Path | str) else flag_value(value)]

    def open_(number: int | None) -> Scene:
        inputs = photographs[number or 0]
        photograph = reader.read(inputs)
        for note in filter(
            None, (holes_note(reader.format, photograph.holes, photograph.sky), photograph.warning)
        ):
            print(f"{inputs.color}: {note}", file=sys.stderr)
        # A data set gives cameras only for the pictures that have a camera file.
        recipe = Recipe(reader.format, reader.lens, dataset=reader.dataset if photograph.camera else None)
        photo = Photo.of(photograph, fog, recipe.check, tuple(words), len(photographs))
        return replace(photo, files=tuple(inputs.paths))

    return open_


def _given_flags(
    args: argparse.Namespace, add_flags: Callable[[argparse.ArgumentParser], None]
) -> dict[str, object]:
    """Those of one set of flags that are not at their defaults."""
    parser = argparse.ArgumentParser()
    add_flags(parser)
    defaults = vars(parser.parse_args([]))
    return {name: getattr(args, name) for name in defaults if getattr(args, name) != defaults[name]}


def _refuse_flags(names: Iterable[str], when: str) -> None:
    if unusable := set(names).difference(_FLAGS_FOR_BOTH):
        raise FogError(f"{flag(min(unusable))} has no effect {when}.")

"""`fogshade demo [SCENE]`."""

import argparse

from ..errors import ContextError
from ..signals import deferred
from .fog_flags import chosen_fog
from .scene_flags import add_scene_flags, chosen_scene


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Press ? in the window for its keys. On exit it prints the fog's JSON, which --fog reads."
    add_scene_flags(parser)


def run(args: argparse.Namespace) -> int:
    scene = chosen_scene(args)
    fog = chosen_fog(args, scene.fog)
    try:
        from ..viewer.app import SIZE, Viewer
    except ImportError as error:  # glfw raises this when its library cannot be loaded
        raise ContextError(f"cannot open a window ({error}). `fogshade render` needs none.") from None

    with Viewer(scene, args.scene, fog, args.size or SIZE) as viewer:
        try:
            # In the middle of a frame, the panel's library may swallow an interrupt, or crash on it.
            with deferred() as signals:
                viewer.run(until=lambda: bool(signals))
        finally:  # even Ctrl-C does not lose what was tuned
            print(viewer.controls.fog.to_json(), flush=True)
    return 0

"""The flags of `render --frames`, and the camera and fog that they give each frame."""

import argparse
from collections.abc import Iterator

import numpy as np

from .. import checks
from ..camera import Camera, Size
from ..declarations import Number, leaves
from ..errors import FogError
from ..files.animation import MAX_FRAMES
from ..fog import Fog
from ..scenes import Scene
from .fog_flags import chosen_fog, flag

_SWEPT = (*(field.path for field in leaves(Fog) if isinstance(field.about.kind, Number)), "visibility")


def add_motion_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "animation", "FILE is then a .gif, an .mp4, a folder, or a picture's name to number."
    ).add_argument
    add("--frames", type=int, metavar="N", help=f"at most {MAX_FRAMES:,}")
    add("--orbit", type=float, metavar="DEGREES", help="about the target; default: 360, or 0 with --sweep")
    add(
        "--sweep",
        nargs=3,
        action="append",
        default=[],
        metavar=("FIELD", "FROM", "TO"),
        help=f"may be repeated; FIELD is one of {', '.join(flag(name)[2:] for name in _SWEPT)}",
    )
    add("--fps", type=float, help="of a GIF or MP4; default: 25")


def sweeps(args: argparse.Namespace) -> dict[str, tuple[float, float]]:
    """The first and last value of each swept flag."""
    found: dict[str, tuple[float, float]] = {}
    for spelled, *ends in args.sweep:
        name = checks.choice("--sweep's field", spelled.replace("-", "_"), _SWEPT)
        if name in found or getattr(args, name) is not None:
            raise FogError(f"{flag(name)} is set twice: --sweep gives it for every frame.")
        try:
            first, last = map(float, ends)
        except ValueError:
            raise FogError(f"--sweep {spelled} needs two numbers; got {' and '.join(ends)}.") from None
        found[name] = checks.number(spelled, first), checks.number(spelled, last)
    return found


def fogs(args: argparse.Namespace, default: Fog) -> Fog | Iterator[Fog]:
    """The one fog, or with --sweep each frame's, as if its values had been given as flags."""
    ranges = sweeps(args)

    def at(share: float, base: Fog, **flags: None) -> Fog:
        values = {name: first * (1 - share) + last * share for name, (first, last) in ranges.items()}
        given = {name: [value] if name == "visibility" else value for name, value in values.items()}
        return chosen_fog(argparse.Namespace(**vars(args) | given | flags), base)

    first = at(0, default)
    if not ranges:
        return first
    at(1, first, fog=None)  # so that a bad last value is refused before any frame is drawn
    return (at(share, first, fog=None) for share in np.linspace(0, 1, args.frames))


def cameras(args: argparse.Namespace, scene: Scene, size: Size) -> Camera | Iterator[Camera]:
    if args.frames is None or (args.sweep and not args.orbit):
        return scene.camera(size)
    degrees = 360 if args.orbit is None else checks.number("--orbit", args.orbit)
    # After whole turns the first frame comes round again, so the last stops a step short.
    angles = np.linspace(0, degrees, args.frames, endpoint=degrees % 360 != 0)
    return (scene.viewpoint.orbited(angle).camera(size) for angle in angles)

"""The flags that say how a photograph's depth, sky and camera are read."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from ..depth import Projection
from ..errors import FogError
from ..files.depth import DISTANCES, HOLES, BufferSettings, DepthFormat
from ..photographs.learned.backbone import REPAIR_MODEL
from ..photographs.lens import Lens
from ..photographs.public_datasets import DATASETS
from ..photographs.reading import Reader
from .fog_flags import flag, numbers

BUFFERS = ("perspective", "reversed", "orthographic", "reversed_orthographic")
_HOLE_NOTES = {
    "repair": "repaired along the picture's edges; --holes far makes them sky",
    "fill": "filled from their neighbours; --holes far makes them sky",
    "far": "taken as sky",
}


def add_depth_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("depth").add_argument
    add("--dataset", metavar="NAME", help=f"its encoding, pairing and cameras: {', '.join(DATASETS)}")
    add("--depth-scale", type=float, metavar="S", help="for millimetres in an integer file: 0.001, or 1000")
    add(
        "--holes",
        type=str.lower,
        choices=HOLES,
        default="repair",
        help="repair them by the picture (default), fill them from their neighbours alone, or make them sky",
    )
    add(
        "--repair-model",
        nargs="?",
        const=REPAIR_MODEL,
        type=_model,
        metavar="FOLDER",
        help=f"better but slower repair outdoors, by {REPAIR_MODEL} from the Hugging Face hub or a folder",
    )
    add(
        "--refine",
        action=argparse.BooleanOptionalAction,
        help="remove the depth's noise, and move its outlines to the picture's (default: unless it is exact)",
    )
    add("--depth-channel", metavar="NAME", help="the EXR channel or NPZ array that holds depth")
    add("--disparity", type=numbers, metavar="FOCAL,BASELINE", help="the file holds disparity in pixels")
    add(
        "--inverse-depth",
        type=numbers,
        metavar="NEAR,FAR",
        help="the file holds a model's output: its largest value is at NEAR, its smallest at FAR",
    )
    add("--depth-is", type=str.lower, choices=DISTANCES, help="the file holds this kind of distance")
    add("--depth-buffer", choices=BUFFERS, metavar="KIND", help=f"the file holds one: {', '.join(BUFFERS)}")
    add("--near", type=float, metavar="D", help="of the depth buffer")
    add("--far", type=float, metavar="D", help="of the depth buffer; may be inf")
    add("--sky", type=Path, metavar="MASK", help="a mask or a picture of labels, or a folder of them")
    add("--sky-label", type=_label, metavar="LABEL", help="the sky's number in it, or its colour as R,G,B")

    add = parser.add_argument_group("camera, for fog that depends on each pixel's ray").add_argument
    add("--intrinsics", type=numbers, metavar="FX,FY,CX,CY", help="in pixels")
    add("--fov-y", type=float, metavar="DEGREES", help="the vertical field of view, instead of intrinsics")
    add("--camera-height", type=float, metavar="Y", help="above y = 0 (default 0)")
    add("--camera-pitch", type=float, metavar="DEGREES", help="above the horizontal (default 0)")


def chosen_reader(args: argparse.Namespace) -> Reader:
    if not args.sky:
        refuse(args, ["sky_label"], "without --sky")
    return Reader(_depth_format(args), _lens(args), args.dataset, args.sky_label)


def holes_note(format: DepthFormat, share: float, sky: float) -> str:
    """`share` is that of the holes in the depth, and `sky` that of the sky in the picture."""
    if not share:
        return sky_note(sky) if format.repair_model else ""
    note = f"{100 * share:.3g}% of the depth is holes, {_HOLE_NOTES[format.holes]}."
    if format.holes != "repair":
        return note
    advice = " Outdoors, --repair-model gives better pictures." if sky and not format.repair_model else ""
    return f"{note} {sky_note(sky)}{advice}"


def sky_note(sky: float) -> str:
    return f"{100 * sky:.1f}% of the picture is taken for sky."


def refuse(args: argparse.Namespace, names: Iterable[str], when: str) -> None:
    for name in names:
        if getattr(args, name) is not None:
            raise FogError(f"{flag(name)} has no effect {when}.")


def _model(name: str) -> str:
    if Path(name).exists() and not Path(name, "config.json").is_file():
        raise argparse.ArgumentTypeError(f"{name} holds no model. If it is COLOR, put this flag after DEPTH")
    return name


def _label(text: str) -> tuple[float, ...]:
    return tuple(int(part) if part.is_integer() else part for part in numbers(text))


def _buffer_settings(args: argparse.Namespace) -> BufferSettings | None:
    if not args.depth_buffer:
        refuse(args, ("near", "far"), "without --depth-buffer")
        return None
    if args.near is None or args.far is None:
        raise FogError("--depth-buffer needs --near and --far.")
    projection: Projection = "orthographic" if "orthographic" in args.depth_buffer else "perspective"
    return args.near, args.far, projection, "reversed" in args.depth_buffer


def _depth_format(args: argparse.Namespace) -> DepthFormat:
    if args.disparity and len(args.disparity) not in (2, 3):
        raise FogError(f"--disparity must be FOCAL,BASELINE or FOCAL,BASELINE,OFFSET; got {args.disparity}.")
    return DepthFormat(
        scale=args.depth_scale,
        holes=args.holes,
        channel=args.depth_channel,
        disparity=args.disparity,
        buffer=_buffer_settings(args),
        inverse=args.inverse_depth,
        distance=args.depth_is,
        refine=args.refine,
        repair_model=args.repair_model,
    )


def _lens(args: argparse.Namespace) -> Lens | None:
    if all(value is None for value in (args.intrinsics, args.fov_y, args.camera_height, args.camera_pitch)):
        return None
    return Lens(args.intrinsics, args.fov_y, args.camera_height or 0.0, args.camera_pitch or 0.0)

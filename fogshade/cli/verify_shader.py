"""`fogshade verify --shader FILE`."""

import argparse
import sys
from pathlib import Path

from ..files.disk import read_bytes
from .fog_flags import add_fog_flags, chosen_fog, numbers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("your own shader").add_argument
    add("--shader", type=Path, metavar="FILE", help="check a GLSL function in this file, not the GPU")
    add(
        "--call",
        metavar="GLSL",
        help="the factor, as in 'myFog(d)'; it may use d, eye, density, start, end, offset and max_opacity",
    )
    add(
        "--set",
        type=_assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="give one of the shader's uniforms a value; may be repeated",
    )
    add("--tolerance", type=float, metavar="T", help="the largest error in the factor; default: 1e-5")
    add_fog_flags(parser)


def run(args: argparse.Namespace) -> int:
    from ..testing.shader_check import MAX_SHADER_SIZE, TOLERANCE, check_shader

    result = check_shader(
        # Only comments may hold other characters than ASCII, so their encoding does not matter.
        read_bytes(args.shader, MAX_SHADER_SIZE).decode("utf-8-sig", "replace"),
        args.call,
        chosen_fog(args),
        filename=str(args.shader),
        uniforms=dict(args.set),
        tolerance=TOLERANCE if args.tolerance is None else args.tolerance,
        device=getattr(args, "device", None),
    )
    for note in result.notes:
        print(note, file=sys.stderr)
    print(result)
    return 0 if result.passed else 1


def _assignment(text: str) -> tuple[str, tuple[float, ...]]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE; got {text!r}")
    return name.strip(), numbers(value)

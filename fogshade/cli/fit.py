"""fogshade fit: the fog between a clear picture and a foggy one."""

import argparse
import sys
from pathlib import Path

from ..files.disk import check_not_input, write_bytes
from ..files.images import read_picture
from ..files.pixels import SRGB, converted
from .depth_flags import add_depth_flags, chosen_reader, holes_note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("clear_path", type=Path, metavar="CLEAR", help="the picture without fog")
    add("foggy_path", type=Path, metavar="FOGGY", help="the same view with fog")
    add("depth_path", type=Path, metavar="DEPTH", help="its depth file")
    add("-o", "--out", type=Path, help="write the fog's JSON here, not to stdout")
    add_depth_flags(parser)


def run(args: argparse.Namespace) -> int:
    from ..fitting import fit

    if args.out:
        check_not_input(args.out, args.clear_path, args.foggy_path, args.depth_path, args.sky)
    reader = chosen_reader(args)
    photo = reader.read(reader.inputs(args.clear_path, args.depth_path, args.sky))
    foggy, foggy_meaning = read_picture(args.foggy_path)
    clear = converted(photo.color, photo.meaning, SRGB)
    result = fit(clear, converted(foggy, foggy_meaning, SRGB), photo.depth, photo.camera)
    for message in (photo.warning, holes_note(reader.format, photo.holes, photo.sky), result):
        if message:
            print(message, file=sys.stderr)
    if args.out:
        write_bytes(args.out, f"{result.fog.to_json()}\n".encode())
    else:
        print(result.fog.to_json())
    return 0

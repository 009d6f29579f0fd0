"""fogshade compare: the golden-image comparison, for two files or two folders."""

import argparse
import sys
from pathlib import Path

from ..errors import FogError
from ..files.disk import check_not_input
from ..files.folders import find_files
from ..files.images import SUFFIXES, read_picture, write_image
from ..files.pixels import SRGB, converted
from ..testing import FAILURES, TOLERANCE
from ..testing.comparison import compare
from .main import BAD_INPUT

DIFFERENT = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("expected", type=Path, metavar="EXPECTED", help="a picture, or a folder of them")
    add("actual", type=Path, metavar="ACTUAL")
    add(
        "--tolerance",
        type=float,
        default=TOLERANCE,
        metavar="LEVELS",
        help=f"how far a channel may be off, in 8-bit levels (default {TOLERANCE})",
    )
    add(
        "--outliers",
        type=float,
        metavar="N",
        help="how many pixels may be further off: a count, or a share below 1 (default: a few, along edges)",
    )
    add("-o", "--out", type=Path, default=Path(FAILURES), help=f"folder for differences (default {FAILURES})")


def run(args: argparse.Namespace) -> int:
    expected, actual = args.expected, args.actual
    compare([[0.0]], [[0.0]], args.tolerance, args.outliers)  # a bad flag is said once, not for each file
    if expected.exists() and actual.exists() and expected.is_dir() != actual.is_dir():
        raise FogError(f"EXPECTED and ACTUAL must be two files or two folders; got {expected} and {actual}.")
    if not (expected.is_dir() or actual.is_dir()):
        same, verdict = _compare(args, expected, actual, Path(actual.name))
        print(f"{actual}: {verdict}")
        return 0 if same else DIFFERENT

    wanted, found = (
        set(find_files(folder, SUFFIXES, skip=_own(args, folder))) for folder in (expected, actual)
    )
    names, matches, unreadable = sorted(wanted | found), 0, False
    if not names:
        raise FogError(f"{expected} and {actual} have no pictures.")
    for name in names:
        same, verdict = False, f"is missing from {actual if name in wanted else expected}."
        try:
            if name in wanted and name in found:
                same, verdict = _compare(args, expected / name, actual / name, name)
        except FogError as error:
            print(f"fogshade: {error}", file=sys.stderr)
            unreadable = True
            continue
        matches += same
        if not same:
            print(f"{name}: {verdict}")
    print(f"{matches:,} of {len(names):,} pictures match.")
    return BAD_INPUT if unreadable else 0 if matches == len(names) else DIFFERENT


def _own(args: argparse.Namespace, folder: Path) -> Path | None:
    """Differences that an earlier run wrote below an input are not pictures to compare."""
    return None if args.out.resolve() == folder.resolve() else args.out


def _compare(args: argparse.Namespace, expected: Path, actual: Path, name: Path) -> tuple[bool, str]:
    pictures = read_picture(expected), read_picture(actual)
    # Two kinds of file meet in sRGB, whose levels the tolerance counts.
    common = pictures[0][1] if pictures[0][1] == pictures[1][1] else SRGB
    old, new = (converted(image, meaning, common) for image, meaning in pictures)
    result = compare(old, new, args.tolerance, args.outliers, premultiplied=common.premultiplied)
    if result.passed or result.errors is None:
        return result.passed, str(result)
    path = args.out / f"{name}-diff.png"
    try:
        check_not_input(path, expected, actual)
        write_image(path, result.picture())
    except FogError as error:  # the verdict matters more than its picture
        return False, f"{result} No difference picture: {error}"
    return False, f"{result} See {path}."

"""Finding each picture's depth file by its name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import NamedTuple

from ..errors import FogError
from ..files import depth, images
from ..files.folders import find_files

_COLOR_WORDS = {"rgb", "rgba", "color", "colour", "colors", "image", "images", "img", "im", "left", "frame"}
_DEPTH_WORDS = {"depth", "depths", "depthmap", "disparity", "disp", "dpt"}
_ROLE_WORDS = _COLOR_WORDS | _DEPTH_WORDS | {"leftimg8bit", "groundtruth", "gt", "sync"}


class Pair(NamedTuple):
    color: Path
    depth: Path


def find_pairs(color_folder: Path, depth_folder: Path) -> tuple[list[Pair], list[str]]:
    """The pairs, and a message for each file that is in none. The two folders may be the same."""
    if color_folder.samefile(depth_folder):
        found = find_files(color_folder, {*images.SUFFIXES, *depth.SUFFIXES})
        if all(path.suffix.lower() == ".exr" and not _is_depth(path) for path in found):
            colors = depths = found  # each holds its own Z
        else:
            colors, depths = [p for p in found if not _is_depth(p)], [p for p in found if _is_depth(p)]
    else:
        colors = find_files(color_folder, (*images.SUFFIXES, ".pgm"), skip=depth_folder)
        depths = find_files(depth_folder, depth.SUFFIXES, skip=color_folder)
    for folder, files, kind in ((color_folder, colors, "pictures"), (depth_folder, depths, "depth files")):
        if not files:
            raise FogError(f"{folder} has no {kind}.")

    partners: dict[Path, Path] = {}
    for key in (_stem, _subject):
        taken = set(partners.values())
        offered = _grouped([path for path in depths if path not in taken], key)
        waiting = _grouped([path for path in colors if path not in partners], key)
        partners |= {
            files[0]: offered[name][0]
            for name, files in waiting.items()
            if len(files) == len(offered[name]) == 1
        }

    problems = []
    for name in waiting.keys() | offered.keys():
        paths = [color_folder / p for p in waiting[name]] + [depth_folder / p for p in offered[name]]
        if not offered[name]:
            problems += [f"{path} has no depth file." for path in paths]
        elif not waiting[name]:
            problems += [f"{path} has no picture." for path in paths]
        elif len(paths) > 2:
            problems.append(f"{', '.join(map(str, paths))} could pair in more than one way.")
    return [Pair(color_folder / c, depth_folder / d) for c, d in sorted(partners.items())], sorted(problems)


def _grouped(paths: list[Path], key: Callable[[Path], Hashable]) -> dict[Hashable, list[Path]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return groups


def _stem(path: Path) -> str:
    return unicodedata.normalize("NFC", path.with_suffix("").as_posix())  # macOS takes accents apart


def _words(path: Path) -> list[str]:
    """Runs of letters, runs of digits, and the signs that carry meaning: 0.5 and -0.5 are two names."""
    return re.findall(r"leftimg8bit|[^\W\d_]+|(?<![^\W_])-\d+|\d+|[^\w\s.-]", _stem(path).casefold())


def _subject(path: Path) -> tuple[str, ...]:
    """What is left of a path without the words that tell colour from depth."""
    return tuple(word for word in _words(path) if word not in _ROLE_WORDS and word != "/")


def _is_depth(path: Path) -> bool:
    return not _DEPTH_WORDS.isdisjoint(_words(path))

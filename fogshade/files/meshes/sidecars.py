"""The files that a mesh file names: buffers, materials and textures.

They are read from the mesh's folder and below, and never from the network, so that a stranger's model
cannot copy a private file into a picture.
"""

import logging
import posixpath
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from ...errors import FogError
from ..disk import parsing, read_bytes
from ..images import decode_picture
from ..pixels import SRGB, as_rgb, converted

MAX_FILE_SIZE = 2 << 30  # five million triangles take about 0.6 GB as OBJ text

T = TypeVar("T")


class MissingFile(FogError):
    pass


class Folder:
    """The folder of a mesh file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.files: list[Path] = []  # those that have been read

    def read(self, name: str) -> bytes:
        """Letter case and backslashes are forgiven, and an author's own path is tried by its last part."""
        parts = posixpath.normpath(name.replace("\\", "/")).split("/")
        for route in (parts, parts[-1:]):
            if path := _find(self._path, route):
                self.files.append(path)
                return read_bytes(path, MAX_FILE_SIZE)
        raise MissingFile(f"{name[:200]} is not in the mesh's folder or below it, and nothing else is read.")

    def texture(self, name: str) -> np.ndarray:
        return decode_texture(self.read(name), name)


def _find(path: Path, route: list[str]) -> Path | None:
    for part in route:
        if part in ("", "..") or ":" in part or not path.is_dir():
            return None
        if (path / part).exists():
            path /= part
        else:
            path = next((p for p in sorted(path.iterdir()) if p.name.lower() == part.lower()), path / part)
    return path if path.is_file() else None


def optional(read: Callable[[str], T], name: str) -> T | None:
    """OBJ and PLY files are often passed around without their materials. The shape is still whole."""
    try:
        return read(name)
    except MissingFile as error:
        logging.getLogger("fogshade").warning("%s Drawing without it.", error)
        return None


def decode_texture(data: bytes, name: str, alpha: bool = True) -> np.ndarray:
    """Read-only, so that all the meshes that use it share one array."""
    with parsing(name, "a picture"):
        texture = as_rgb(converted(*decode_picture(data), SRGB))[..., : 4 if alpha else 3].copy()
    texture.flags.writeable = False
    return texture

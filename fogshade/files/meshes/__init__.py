"""Mesh files: glTF, GLB, OBJ, PLY and STL."""

from importlib import import_module
from pathlib import Path

import numpy as np

from ...errors import FogError
from ...mesh import Mesh
from ..disk import PathLike, parsing, read_bytes
from .sidecars import MAX_FILE_SIZE, Folder

_READERS = {".gltf": "gltf", ".glb": "gltf", ".obj": "obj", ".ply": "ply", ".stl": "stl"}
SUFFIXES = tuple(_READERS)


def read_meshes(path: PathLike) -> list[Mesh]:
    """Everything that a file draws, opaque meshes first. Colours come out sRGB-encoded, as pictures are."""
    return read_model(path)[0]


def read_model(path: PathLike) -> tuple[list[Mesh], tuple[Path, ...]]:
    """A file's meshes, and every file that they were read from."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in _READERS:
        raise FogError(f"a mesh file's name must end in one of {', '.join(SUFFIXES)}; got {path}.")
    reader = import_module(f"{__name__}.{_READERS[suffix]}")
    data, folder = read_bytes(path, MAX_FILE_SIZE), Folder(path.parent)
    # Mesh refuses what is not finite, so numpy need not warn of it on the way.
    with parsing(path, suffix[1:].upper()), np.errstate(all="ignore"):
        meshes = [mesh for mesh in reader.read(data, folder) if len(mesh.elements)]
    if not meshes:
        raise FogError(f"{path} has nothing to draw.")
    return sorted(meshes, key=lambda mesh: mesh.blend != "opaque"), (path, *folder.files)

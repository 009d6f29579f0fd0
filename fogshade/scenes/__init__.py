"""Things to look at: the built-in scenes, and any mesh file with a camera and a fog that suit it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..errors import FogError
from ..files.disk import PathLike
from ..files.meshes import SUFFIXES, read_model
from . import classics, outdoors
from .scene import Scene
from .viewpoint import Viewpoint

__all__ = ["DEFAULT", "NAMES", "Scene", "Viewpoint", "load"]

_BUILT_IN: dict[str, Callable[[], Scene]] = {
    "landscape": outdoors.landscape,
    "valley": outdoors.valley,
    "floor": classics.floor,
    "depth-cue": classics.depth_cue,
    "five-spheres": classics.five_spheres,
    "index-fog": classics.index_fog,
}
NAMES = tuple(_BUILT_IN)
DEFAULT = NAMES[0]


def load(source: PathLike = DEFAULT) -> Scene:
    """One of `NAMES`, or a mesh file."""
    if isinstance(source, str) and source in _BUILT_IN:
        return _BUILT_IN[source]()
    if not Path(source).suffix:
        raise FogError(
            f"a scene must be {', '.join(NAMES)}, or a {', '.join(SUFFIXES)} file; got {str(source)!r}."
        )
    meshes, files = read_model(source)
    return replace(Scene.around(meshes), files=files)

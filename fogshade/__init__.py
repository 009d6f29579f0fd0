"""glFog for modern graphics APIs: render it, export it, port it, prove it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names load on first use, so that `fogshade export` and the pytest plugin never pay for numpy or OpenGL.
_HOMES = {
    "Camera": "camera",
    "ContextError": "errors",
    "Fog": "fog",
    "FogError": "errors",
    "Height": "fog",
    "Lamp": "lamps",
    "Mesh": "mesh",
    "Patches": "patches",
    "PixelBlock": "mesh",
    "Renderer": "gpu.renderer",
    "Sun": "fog",
    "Volume": "volumes",
    "devices": "gpu.gl.context",
    "export": "exporting.targets",
    "fit": "fitting",
    "opaque_distance": "opacity",
    "port": "porting",
    "port_paths": "porting",
    "read_depth": "files.depth",
    "read_image": "files.images",
    "read_meshes": "files.meshes",
    "read_photograph": "photographs.reading",
    "repair_depth": "photographs.repair",
    "uniform_layout": "shading.exports",
    "variant": "shading.variants",
    "write_image": "files.images",
}
_MODULES = ("augment", "depth", "legacy", "reference", "scenes")
__all__ = [*_HOMES, *_MODULES]

if TYPE_CHECKING:
    from . import augment as augment
    from . import depth as depth
    from . import legacy as legacy
    from . import reference as reference
    from . import scenes as scenes
    from .camera import Camera as Camera
    from .errors import ContextError as ContextError
    from .errors import FogError as FogError
    from .exporting.targets import export as export
    from .files.depth import read_depth as read_depth
    from .files.images import read_image as read_image
    from .files.images import write_image as write_image
    from .files.meshes import read_meshes as read_meshes
    from .fitting import fit as fit
    from .fog import Fog as Fog
    from .fog import Height as Height
    from .fog import Sun as Sun
    from .gpu.gl.context import devices as devices
    from .gpu.renderer import Renderer as Renderer
    from .lamps import Lamp as Lamp
    from .mesh import Mesh as Mesh
    from .mesh import PixelBlock as PixelBlock
    from .opacity import opaque_distance as opaque_distance
    from .patches import Patches as Patches
    from .photographs.reading import read_photograph as read_photograph
    from .photographs.repair import repair_depth as repair_depth
    from .porting import port as port
    from .porting import port_paths as port_paths
    from .shading.exports import uniform_layout as uniform_layout
    from .shading.variants import variant as variant
    from .volumes import Volume as Volume


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)

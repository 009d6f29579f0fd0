"""The arguments of `render` and `apply`, checked once for the renderer and the reference alike."""

import math
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from itertools import repeat
from numbers import Real
from typing import Any, Literal

import numpy as np

from . import checks
from .camera import Camera
from .checks import Vec3
from .errors import FogError
from .fog import Fog, checked_fog
from .mesh import Drawable, as_array

Output = Literal["color", "depth", "factor", "index"]
OUTPUTS = ("color", "depth", "factor", "index")
MAX_SAMPLES = 32
MAX_IMAGE_PIXELS = 1 << 30

# The light: this share of a colour is always seen, and the rest follows Lambert's cosine.
AMBIENT = 0.3
SHOULDER_LIGHT = (-2 / 11, 6 / 11, 9 / 11)  # in eye space, of unit length


@dataclass(frozen=True)
class Options:
    """How a picture is drawn. These are the keyword arguments of `render`."""

    background: Any = None  # never fogged; by default the fog colour. A number, for output="index"
    sky: Vec3 | None = None  # instead of a background: the colour at infinity, seen through the fog
    light: Vec3 | None = None  # toward the light, in world space; by default over the camera's left shoulder
    dtype: Any = None  # "uint8" or "float32"; the maps are always float32
    samples: int = 1  # for colour; a map holds the value at each pixel's centre
    output: Output = "color"

    def __post_init__(self) -> None:
        colored = checks.choice("output", self.output, OUTPUTS) == "color"
        if self.background is not None and self.sky is not None:
            raise FogError("background is never fogged and sky is: give only one of them.")
        background = checks.number if self.output == "index" else checks.rgba
        vars(self).update(
            background=None if self.background is None else background("background", self.background),
            sky=None if self.sky is None else checks.rgb("sky", self.sky),
            light=None if self.light is None else checks.direction("light", self.light),
            dtype=_dtype(self.dtype) if colored else _FLOAT,
            samples=max(checks.integer("samples", self.samples, 0, MAX_SAMPLES) * colored, 1),
        )
        if self.samples.bit_count() > 1:
            raise FogError(f"samples must be a power of two, such as 1, 2 or 4; got {self.samples}.")

    def shape(self, camera: Camera) -> tuple[int, ...]:
        return (*camera.size[::-1], 4) if self.output == "color" else camera.size[::-1]

    def sky_color(self, fog: Fog) -> Vec3 | None:
        """The colour to fog as a ray to infinity, or None where the picture is simply cleared."""
        if self.sky is None and self.background is None and fog.sun:
            return fog.color  # without a sun, this colour would be fogged into itself
        return self.sky

    def clear_color(self, fog: Fog) -> tuple[float, ...]:
        return self.background or (*fog.color, 1.0)

    def eye_light(self, camera: Camera) -> Vec3:
        if self.light is None:
            return SHOULDER_LIGHT
        x, y, z = (camera.view[:3, :3] @ self.light).tolist()
        length = math.hypot(x, y, z) or 1.0
        return x / length, y / length, z / length


_BYTE, _FLOAT = np.dtype(np.uint8), np.dtype(np.float32)


def _dtype(value: Any) -> np.dtype:
    for known in (_BYTE, _FLOAT):
        if value is None or any(value is form or value == form for form in (known.name, known.type, known)):
            return known
    raise FogError(f"dtype must be uint8 or float32; got {value!r}.")


_DEFAULT_OPTIONS = Options()


def render_options(given: dict[str, Any]) -> Options:
    return Options(**given) if given else _DEFAULT_OPTIONS


def checked_camera(camera: Any) -> Camera:
    if not isinstance(camera, Camera):
        raise FogError(f"camera must be a fogshade.Camera; got {type(camera).__name__}.")
    return camera


def check_out(out: Any, shape: tuple[int, ...], dtype: np.dtype) -> None:
    if not isinstance(out, np.ndarray) or out.shape != shape or out.dtype != dtype:
        found = f"{out.dtype} {out.shape}" if isinstance(out, np.ndarray) else type(out).__name__
        raise FogError(f"out must be a {dtype} array of shape {shape}; got {found}.")
    if not (out.flags.c_contiguous and out.flags.writeable):
        raise FogError("out must be C-contiguous and writeable.")


def opaque_and_blended(
    meshes: tuple[Drawable, ...], output: Output
) -> tuple[tuple[Drawable, ...], tuple[Drawable, ...]]:
    """Opaque things are drawn first, then blended ones as given. In a map everything counts as opaque."""
    blended = tuple(mesh for mesh in meshes if mesh.blend != "opaque") if output == "color" else ()
    return tuple(mesh for mesh in meshes if mesh.blend == "opaque") if blended else meshes, blended


def views(cameras: Any, fogs: Any) -> Iterator[tuple[Camera, Fog]]:
    """Pairs cameras with fogs. Each is one value or a sequence, and two sequences must be equally long."""
    many_cameras, many_fogs = (isinstance(value, Iterable) for value in (cameras, fogs))
    if isinstance(cameras, Sized) and isinstance(fogs, Sized) and len(cameras) != len(fogs):
        raise FogError(f"cameras and fogs must be equally many; got {len(cameras)} and {len(fogs)}.")
    cameras = cameras if many_cameras else repeat(checked_camera(cameras))
    fogs = fogs if many_fogs else repeat(checked_fog(fogs), *([] if many_cameras else [1]))
    return _paired(iter(cameras), iter(fogs), many_cameras and many_fogs)


def _paired(cameras: Iterator[Any], fogs: Iterator[Any], equally_many: bool) -> Iterator[tuple[Camera, Fog]]:
    done = object()
    while True:
        camera, fog = next(cameras, done), next(fogs, done)
        if camera is done or fog is done:
            if equally_many and camera is not fog:
                raise FogError("cameras and fogs must be equally many; one ran out before the other.")
            return
        yield checked_camera(camera), checked_fog(fog)


@dataclass(frozen=True)
class Picture:
    """An existing image with its depth, as `apply` takes them."""

    color: np.ndarray  # (H, W, channels), in any stride
    depth: np.ndarray  # (H, W) floats, in any stride
    shape: tuple[int, ...]  # of the caller's colour array

    @classmethod
    def checked(cls, color: Any, depth: Any) -> "Picture":
        color = as_array("color", color)
        shape = color.shape
        if color.ndim not in (2, 3) or shape[2:] not in ((), (1,), (3,), (4,)) or not color.size:
            raise FogError(f"color must have shape (H, W), (H, W, 3) or (H, W, 4), with pixels; got {shape}.")
        if shape[0] * shape[1] > MAX_IMAGE_PIXELS:
            raise FogError(f"color must have at most {MAX_IMAGE_PIXELS:,} pixels; got shape {shape}.")
        if color.dtype not in (np.uint8, np.uint16, np.float32):
            advice = "color.astype('float32')" if color.dtype.kind == "f" else "the right one with astype"
            raise FogError(f"color must be uint8, uint16 or float32; got {color.dtype}. Pass {advice}.")
        if hasattr(depth, "filled"):  # a masked array; what it hides is no depth
            depth = depth.filled(0)
        depth = as_array("depth", float(depth) if isinstance(depth, Real) else depth)
        if depth.dtype.kind != "f":
            raise FogError(
                f"depth must be floats in scene units; got {depth.dtype}. "
                "For millimetres, pass depth * 0.001."
            )
        if depth.shape not in ((), shape[:2], (*shape[:2], 1)):
            raise FogError(
                f"depth must be one number or have the colour's shape {shape[:2]}; got {depth.shape}."
            )
        depth = depth[..., 0] if depth.ndim == 3 else np.broadcast_to(depth, shape[:2])
        return cls(color if color.ndim == 3 else color[..., None], depth, shape)

    def check(self, fog: Fog, camera: Camera | None, output: str) -> None:
        """Raises unless this picture can be fogged with these arguments."""
        checks.choice("output", output, ("color", "factor"))
        if camera is None:
            if needs_ray(checked_fog(fog)):
                kind = "height" if fog.height else "sun" if fog.sun else fog.distance
                raise FogError(
                    f"{kind} fog needs the camera that took the picture. "
                    "Pass camera=Camera.from_intrinsics(size, fx, fy, cx, cy)."
                )
        elif checked_camera(camera).size != self.shape[1::-1]:
            raise FogError(f"camera size must be the picture's, {self.shape[1::-1]}; got {camera.size}.")
        checked_fog(fog)


def needs_ray(fog: Fog) -> bool:
    """Whether planar depth alone is too little to fog a pixel."""
    by_position = fog.distance in ("radial", "cylindrical", "window_z")
    return fog.mode != "off" and bool(by_position or fog.height or fog.sun)

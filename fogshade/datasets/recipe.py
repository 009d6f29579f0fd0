"""What is done to one pair of files. A Recipe is a value, so it can travel to a cluster and be compared."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import checks
from ..camera import Camera, Size
from ..errors import FogError
from ..files.depth import DepthFormat
from ..files.images import FLOAT_SUFFIXES, read_image, write_image
from ..files.pixels import as_float, linear_from_srgb, srgb_from_linear
from ..fog import MAX_SUN_BRIGHTNESS, Fog
from ..job import needs_ray
from .pairing import Pair

_LINEAR_SUFFIXES = (".exr", ".hdr", ".pfm")


@dataclass(frozen=True)
class Lens:
    """The camera that took the pictures: `intrinsics` or `fov_y`. It looks along -z from (0, height, 0)."""

    intrinsics: tuple[float, ...] | None = None  # fx, fy, cx, cy, in pixels
    fov_y: float | None = None  # degrees
    height: float = 0.0
    pitch: float = 0.0  # degrees above level

    def __post_init__(self) -> None:
        if (self.intrinsics is None) == (self.fov_y is None):
            raise FogError("a camera needs either --intrinsics FX,FY,CX,CY or --fov-y DEGREES.")
        if self.intrinsics is not None and len(self.intrinsics) != 4:
            raise FogError(f"intrinsics must be four numbers, FX,FY,CX,CY; got {self.intrinsics}.")
        checks.number("camera height", self.height)
        checks.number("camera pitch", self.pitch, -90, 90)
        self.camera((1, 1))

    def camera(self, size: Size) -> Camera:
        pitch, eye = math.radians(self.pitch), np.array([0, self.height, 0])
        target = eye + np.array([0, math.sin(pitch), -math.cos(pitch)])
        posed = Camera.perspective(size, eye, target, 45 if self.fov_y is None else self.fov_y)
        if self.intrinsics is None:
            return posed
        fx, fy, cx, cy = self.intrinsics
        return Camera.from_intrinsics(size, fx, fy, cx, cy, view=posed.view)


@dataclass(frozen=True)
class Recipe:
    depth: DepthFormat = field(default_factory=DepthFormat)
    lens: Lens | None = None
    factor: bool = False  # write the transmittance, not the picture

    def check(self, fog: Fog) -> None:
        if fog.distance in ("window_z", "coord", "signed") and fog.mode != "off":
            raise FogError(f"a depth file gives no {fog.distance} distance. Use --distance planar or radial.")
        if needs_ray(fog) and not self.lens:
            raise FogError(
                "height, sun, radial and cylindrical fog need the camera that took the picture. "
                "Pass --intrinsics FX,FY,CX,CY or --fov-y DEGREES."
            )

    def run(self, renderer: Any, pair: Pair, outputs: Mapping[Path, Fog]) -> float:
        """Writes the pair in each fog. Returns the share of its depth that was holes."""
        color, (depth, holes) = read_image(pair.color), self.depth.read(pair.depth)
        (height, width), floats = color.shape[:2], color.dtype.kind == "f"
        if depth.shape != (height, width):
            raise FogError(
                f"{pair.color} is {width}×{height} and {pair.depth} is {depth.shape[1]}×{depth.shape[0]}. "
                "Depth must be registered to the picture, at the same size."
            )
        if floats and not np.isfinite(color).all():
            raise FogError(
                f"{pair.color} has {np.count_nonzero(~np.isfinite(color)):,} values that are not finite."
            )
        camera = self.lens.camera((width, height)) if self.lens else None
        for path, fog in outputs.items():
            if self.factor:
                result = renderer.apply(color, depth, fog, camera, output="factor")
            else:
                source = _Storage.of(pair.color, floats)
                target = _Storage.of(path, source.linear)
                result = _fogged(renderer, color, depth, fog, camera, source, target)
            write_image(path, result)
        return holes


@dataclass(frozen=True)
class _Storage:
    """What a file's values mean, by the custom of its format."""

    linear: bool  # light, not sRGB
    premultiplied: bool
    bounded: bool  # to 0..1

    @classmethod
    def of(cls, path: Path, floats: bool) -> "_Storage":
        suffix = path.suffix.lower()
        linear = suffix in _LINEAR_SUFFIXES or (floats and suffix in (".tif", ".tiff"))
        return cls(linear, suffix == ".exr", suffix not in FLOAT_SUFFIXES)


def _fogged(
    renderer: Any,
    color: np.ndarray,
    depth: np.ndarray,
    fog: Fog,
    camera: Any,
    source: _Storage,
    target: _Storage,
) -> np.ndarray:
    if source.linear and (fog.space == "linear" or not target.linear):
        fog = _decoded(fog)
    result = renderer.apply(color, depth, fog, camera)
    alpha = as_float(color[..., 3:]) if color.shape[2:] == (4,) else None
    if source.premultiplied and alpha is not None and alpha.min() < 1:
        # Fog's own light counts only as far as the pixel is covered.
        result[..., :3] -= (1 - alpha) * renderer.apply(np.zeros_like(color[..., :3]), depth, fog, camera)
    if (source.linear, source.premultiplied) != (target.linear, target.premultiplied):
        result = _converted(as_float(result), source, target)
    return result.clip(0, 1) if target.bounded and result.dtype.kind == "f" else result


def _decoded(fog: Fog) -> Fog:
    """The same sRGB colours as light, for a picture that needs no decoding."""
    color = linear_from_srgb(fog.color)
    changes: dict[str, Any] = {"space": "encoded", "color": color.clip(0, 1)}
    if fog.cue_color:
        changes["cue_color"] = linear_from_srgb(fog.cue_color).clip(0, 1)
    if fog.sun:  # it adds to the fog colour, so its light is what it adds to the decoded sum
        glow = linear_from_srgb(np.add(fog.color, fog.sun.color)) - color
        changes["sun"] = replace(fog.sun, color=glow.clip(0, MAX_SUN_BRIGHTNESS))
    return replace(fog, **changes)


def _converted(image: np.ndarray, source: _Storage, target: _Storage) -> np.ndarray:
    values, alpha = (image[..., :3], image[..., 3:]) if image.shape[2:] == (4,) else (image, np.float32(1))
    if source.premultiplied:
        values /= np.where(alpha > 0, alpha, 1)
    if source.linear != target.linear:
        values[...] = linear_from_srgb(values) if target.linear else srgb_from_linear(values)
    if target.premultiplied:
        values *= alpha
    return image

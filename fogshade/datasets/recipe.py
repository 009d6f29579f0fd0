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
from ..files.formats import format_for
from ..files.images import read_picture, write_image, write_picture
from ..files.pixels import Meaning, linear_from_srgb
from ..fog import MAX_SUN_BRIGHTNESS, Fog, needs
from .pairing import Pair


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
        if needs(fog, "ray") and not self.lens:
            raise FogError(
                "height, sun, radial and cylindrical fog need the camera that took the picture. "
                "Pass --intrinsics FX,FY,CX,CY or --fov-y DEGREES."
            )

    def run(self, renderer: Any, pair: Pair, outputs: Mapping[Path, Fog]) -> float:
        """Writes the pair in each fog. Returns the share of its depth that was holes."""
        (color, meaning), (depth, holes) = read_picture(pair.color), self.depth.read(pair.depth)
        height, width = color.shape[:2]
        if depth.shape != (height, width):
            raise FogError(
                f"{pair.color} is {width}×{height} and {pair.depth} is {depth.shape[1]}×{depth.shape[0]}. "
                "Depth must be registered to the picture, at the same size."
            )
        camera = self.lens.camera((width, height)) if self.lens else None
        for path, fog in outputs.items():
            if self.factor:
                write_image(path, renderer.apply(color, depth, fog, camera, output="factor"))
                continue
            format = format_for(path)
            stays_light = format.meaning(format.stored_type(color.dtype)).linear
            is_srgb_fog = meaning.linear and (fog.space == "linear" or not stays_light)
            write_picture(
                path,
                _fogged(renderer, color, depth, _decoded(fog) if is_srgb_fog else fog, camera, meaning),
                meaning,
            )
        return holes


def _fogged(
    renderer: Any, color: np.ndarray, depth: np.ndarray, fog: Fog, camera: Camera | None, meaning: Meaning
) -> np.ndarray:
    """Under the picture's own meaning. A value that is not finite stays, unless the fog hides it wholly."""
    odd = ~np.isfinite(color) if color.dtype.kind == "f" else np.False_
    result = renderer.apply(np.where(odd, 0, color) if odd.any() else color, depth, fog, camera)
    if meaning.premultiplied and color.shape[2:] == (4,) and (alpha := color[..., 3:]).min() < 1:
        # Fog's own light counts only as far as the pixel is covered.
        result[..., :3] -= (1 - alpha) * renderer.apply(np.zeros_like(color[..., :3]), depth, fog, camera)
    if odd.any():
        shows = renderer.apply(color, depth, fog, camera, output="factor") > 0
        np.copyto(result, color, where=odd & (shows[..., None] if color.ndim == 3 else shows))
    return result


def _decoded(fog: Fog) -> Fog:
    """The same sRGB colours as light, for a picture that needs no decoding."""
    color = linear_from_srgb(fog.color)
    changes: dict[str, Any] = {"space": "encoded", "color": color.clip(0, 1)}
    if fog.cue_color:
        changes["cue_color"] = linear_from_srgb(fog.cue_color).clip(0, 1)
    if fog.gradient:
        changes["gradient"] = [(at, linear_from_srgb(stop).clip(0, 1)) for at, stop in fog.gradient]
    changes["volumes"] = [
        replace(one, color=tuple(linear_from_srgb(one.color).clip(0, 1))) if one.color else one
        for one in fog.volumes
    ]
    if fog.sun:  # it adds to the fog colour, so its light is what it adds to the decoded sum
        glow = linear_from_srgb(np.add(fog.color, fog.sun.color)) - color
        changes["sun"] = replace(fog.sun, color=glow.clip(0, MAX_SUN_BRIGHTNESS))
    return replace(fog, **changes)

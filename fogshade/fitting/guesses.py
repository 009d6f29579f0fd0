"""The features that a fit looks for, and the values from which the solver starts on each."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..fog import Fog, Height, Sun
from .pixels import Pixels


def _heights(fog: Fog, pixels: Pixels) -> list[Height]:
    """A gentle falloff about the camera's own height, which changes the picture little."""
    if not pixels.camera:
        return []
    rise = np.quantile(np.abs(pixels.eye @ pixels.camera.inverse_view[1, :3]), 0.9)
    return [Height(0.3 / rise, pixels.camera.eye[1])] if rise else []


def _suns(fog: Fog, pixels: Pixels) -> list[Sun]:
    """A faint one and a bright one, where the fog is brighter than it is drawn."""
    if not pixels.camera:
        return []
    rays = pixels.eye @ pixels.camera.inverse_view[:3, :3].T
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    missing_light = (-pixels.errors(fog).sum(axis=1)).clip(1e-6, 60) * (1.001 - pixels.factor(fog))
    return [Sun(missing_light**2 @ rays, (glow,) * 3) for glow in (0.05, 0.3)]


def _offsets(fog: Fog, pixels: Pixels) -> list[float]:
    has_a_start = not fog.ignores("start")
    return [] if has_a_start else [float(np.quantile(pixels.depth, 0.05)) / 2]


def _caps(fog: Fog, pixels: Pixels) -> list[float]:
    """Each holds for some of the pixels, or the solver could not feel it."""
    return list((0.99 - np.quantile(pixels.factor(fog), (0.1, 0.4))).clip(0.01))


GUESSES: dict[str, Callable[[Fog, Pixels], list[Any]]] = {
    "height": _heights,
    "sun": _suns,
    "max_opacity": _caps,
    "offset": _offsets,
    "extinction": lambda fog, pixels: [(1.05, 1.0, 0.95)],
}

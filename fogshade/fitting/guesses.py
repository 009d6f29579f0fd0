"""The features that a fit looks for, and the values from which the solver starts on each."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..fog import Fog, Height, Sun
from ..reference.height import mean_density
from .pixels import Pixels
from .solving import misfit


def _heights(fog: Fog, pixels: Pixels) -> list[Height]:
    """The best of several falloffs, each with the base that leaves a typical ray as thick as it was."""
    if not pixels.camera:
        return []
    rises = pixels.eye[~pixels.is_background] @ pixels.camera.inverse_view[1, :3]
    level, extent = pixels.camera.eye[1], np.quantile(np.abs(rises), 0.9)
    heights = []
    for falloff in np.array([0.3, 1, 2.5, 6, 15]) / extent if extent else ():
        typical = np.median(mean_density(Height(falloff, level), level + 0 * rises, level + rises))
        heights.append(Height(falloff, level - np.log(typical) / falloff))
    return sorted(heights, key=lambda height: misfit(replace(fog, height=height), pixels))[:1]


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

"""The stages that join the features. Arrays broadcast; points and colours lie along the last axis."""

from typing import Any

import numpy as np

from .. import checks
from ..fog import BLENDS, Blend, Fog, checked_fog
from .curves import curve, times
from .distances import distance_to, past_offset, to_world
from .height import escape_path, mean_density
from .sun import glow


def factor(fog: Fog, distance: Any) -> Any:
    """The share of the surface colour left at `distance`. Height fog also needs a ray: see `factor_at`."""
    return curve(checked_fog(fog), past_offset(fog, np.asarray(distance, float)))


def factor_at(fog: Fog, eye: Any, supplied: Any = None, view: Any = None) -> Any:
    """The factor at points in eye space. `supplied` is their coord, window_z or clip_w, if it is used."""
    eye = np.asarray(eye, float)
    distance = distance_to(checked_fog(fog), eye, supplied, view)
    path = past_offset(fog, distance)
    if fog.height:
        world = to_world(view)
        rise = eye @ world[1, :3]
        fogged_share = np.divide(path, distance, out=np.ones_like(path), where=distance != 0)
        start = world[1, 3] + rise * (1 - fogged_share)
        path = times(path, mean_density(fog.height, start, world[1, 3] + rise))
    return curve(fog, path)


def sky_factor(fog: Fog, ray: Any, view: Any = None) -> Any:
    """The limit of `factor_at` along rays in eye space."""
    ray = np.asarray(ray, float)
    ray = ray / np.linalg.norm(ray, axis=-1, keepdims=True)
    # The distance gained per unit along the ray. The sky's coord and clip w grow as its planar depth does.
    pace = distance_to(fog, ray, np.abs(ray[..., 2]), view)
    bounded = fog.distance == "window_z"
    path = past_offset(fog, np.ones_like(pace) if bounded else times(pace, np.inf))
    if fog.height and fog.height.falloff:
        world = to_world(view)
        climb = ray @ world[1, :3]
        with np.errstate(all="ignore"):
            start = world[1, 3] + climb * fog.offset / np.abs(pace)
            escape = pace * escape_path(fog.height, start, climb)
        path = np.where((climb > 0) & (pace != 0), 0 if bounded else escape, times(path, np.inf))
    return curve(fog, path)


def blend(fog: Fog, color: Any, f: Any, eye: Any = None, view: Any = None, surface: Blend = "opaque") -> Any:
    """Fogs RGB or RGBA colours by `f`. The sun shines only where `eye` says which way they lie."""
    result = np.asarray(color, float)
    alpha = result[..., 3:] if result.shape[-1] == 4 else 1.0
    goal = haze(checked_fog(fog), eye, view)
    special = {"additive": 0 * goal, "multiply": 0 * goal + 1, "premultiplied": goal * alpha}
    goal = special.get(checks.choice("surface", surface, BLENDS), goal)
    rgb = mix(fog, goal, result[..., :3] if fog.cue_color is None else 0 * result[..., :3] + fog.cue_color, f)
    if result.shape[-1] == 3:
        return rgb
    return np.concatenate([rgb, np.broadcast_to(alpha, (*rgb.shape[:-1], 1))], axis=-1)


def haze(fog: Fog, eye: Any, view: Any) -> np.ndarray:
    """The fog colour toward points in eye space."""
    if fog.sun is None or eye is None or fog.mode == "off":
        return np.array(fog.color)
    return fog.color + glow(fog.sun, np.asarray(eye, float), view)


def mix(fog: Fog, goal: np.ndarray, surface: Any, f: Any) -> np.ndarray:
    f = np.asarray(f, float)[..., None]
    if fog.space == "encoded":
        return f * surface + (1 - f) * goal
    light = f * _decode(np.asarray(surface)) + (1 - f) * _decode(goal)
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * np.abs(light) ** (1 / 2.4) - 0.055)


def _decode(stored: np.ndarray) -> np.ndarray:
    return np.where(stored < 0.04045, stored / 12.92, (np.abs(stored + 0.055) / 1.055) ** 2.4)

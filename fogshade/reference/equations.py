"""The equations. Arrays broadcast; points and colours lie along the last axis."""

from typing import Any

import numpy as np

from .. import checks
from ..camera import inverse
from ..errors import FogError
from ..fog import BLENDS, Blend, Fog, Height, checked_fog


def factor(fog: Fog, distance: Any) -> Any:
    """The share of the surface colour left at `distance`. Height fog also needs a ray: see `factor_at`."""
    return _curve(checked_fog(fog), _past_offset(fog, np.asarray(distance, float)))


def factor_at(fog: Fog, eye: Any, supplied: Any = None, view: Any = None) -> Any:
    """The factor at points in eye space. `supplied` is their coord, window_z or clip_w, if it is used."""
    eye = np.asarray(eye, float)
    distance = _distance(checked_fog(fog), eye, supplied, view)
    path = _past_offset(fog, distance)
    if fog.height:
        to_world = _to_world(view)
        rise = eye @ to_world[1, :3]
        fogged_share = np.divide(path, distance, out=np.ones_like(path), where=distance != 0)
        start = to_world[1, 3] + rise * (1 - fogged_share)
        path = _times(path, _mean_density(fog.height, start, to_world[1, 3] + rise))
    return _curve(fog, path)


def sky_factor(fog: Fog, ray: Any, view: Any = None) -> Any:
    """The limit of `factor_at` along rays in eye space."""
    ray = np.asarray(ray, float)
    ray = ray / np.linalg.norm(ray, axis=-1, keepdims=True)
    # The distance gained per unit along the ray. The sky's coord and clip w grow as its planar depth does.
    pace = _distance(fog, ray, np.abs(ray[..., 2]), view)
    bounded = fog.distance == "window_z"
    path = _past_offset(fog, np.ones_like(pace) if bounded else _times(pace, np.inf))
    if fog.height and fog.height.falloff:
        to_world = _to_world(view)
        climb = ray @ to_world[1, :3]
        with np.errstate(all="ignore"):
            start = to_world[1, 3] + climb * fog.offset / np.abs(pace)
            escape = (
                pace * np.exp(-fog.height.falloff * (start - fog.height.base)) / (fog.height.falloff * climb)
            )
        path = np.where((climb > 0) & (pace != 0), 0 if bounded else escape, _times(path, np.inf))
    return _curve(fog, path)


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
    ray = np.asarray(eye, float) @ _to_world(view)[:3, :3].T
    lengths = np.linalg.norm(ray, axis=-1) * np.linalg.norm(fog.sun.direction)
    cosine = ray @ fog.sun.direction / np.where(lengths == 0, 1, lengths)
    return fog.color + np.multiply.outer(np.maximum(cosine, 0) ** fog.sun.exponent, fog.sun.color)


def mix(fog: Fog, goal: np.ndarray, surface: Any, f: Any) -> np.ndarray:
    f = np.asarray(f, float)[..., None]
    if fog.space == "encoded":
        return f * surface + (1 - f) * goal
    light = f * _decode(np.asarray(surface)) + (1 - f) * _decode(goal)
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * np.abs(light) ** (1 / 2.4) - 0.055)


def _decode(stored: np.ndarray) -> np.ndarray:
    return np.where(stored < 0.04045, stored / 12.92, (np.abs(stored + 0.055) / 1.055) ** 2.4)


def _curve(fog: Fog, d: np.ndarray) -> Any:
    with np.errstate(over="ignore"):
        if fog.mode == "off":
            f = np.ones_like(d)
        elif fog.mode == "exp":
            f = np.exp(-_times(fog.density, d))
        elif fog.mode == "exp2":
            f = np.exp(-(_times(fog.density, d) ** 2))
        elif fog.start == fog.end:
            f = np.heaviside(fog.end - d, 0)
        else:
            f = (fog.end - d) / (fog.end - fog.start)
    f = np.clip(f, 0, 1)
    if fog.mode == "smoothstep":
        f = 3 * f**2 - 2 * f**3
    return np.maximum(f, 1 - fog.max_opacity)


def _times(a: Any, b: Any) -> np.ndarray:
    """A product in which no air, over an endless ray, is no fog."""
    with np.errstate(invalid="ignore", over="ignore"):
        return np.where((a == 0) | (b == 0), 0.0, a * b)


def _past_offset(fog: Fog, distance: np.ndarray) -> np.ndarray:
    return np.asarray(np.sign(distance) * np.maximum(np.abs(distance) - fog.offset, 0))


def _to_world(view: Any) -> np.ndarray:
    if view is None:
        return np.eye(4)
    to_world = inverse("view", np.asarray(view, float))
    return to_world / to_world[3, 3]


def _distance(fog: Fog, eye: np.ndarray, supplied: Any, view: Any) -> np.ndarray:
    if fog.distance == "planar":
        return np.abs(eye[..., 2])
    if fog.distance == "signed":
        return eye[..., 2]
    if fog.distance == "radial":
        return np.linalg.norm(eye, axis=-1)
    if fog.distance == "cylindrical":
        up = _to_world(view)[1, :3]
        return np.linalg.norm(eye - np.multiply.outer(eye @ up / (up @ up), up), axis=-1)
    if supplied is None:
        raise FogError(f"{fog.distance} distance does not follow from the eye position: pass supplied.")
    return supplied + np.zeros(eye.shape[:-1])


def _mean_density(height: Height, y0: np.ndarray, y1: np.ndarray) -> np.ndarray:
    span = height.falloff * np.abs(y1 - y0)
    shape = np.divide(-np.expm1(-span), span, out=np.ones_like(span), where=span > 0)
    with np.errstate(over="ignore"):
        return np.exp(-height.falloff * (np.minimum(y0, y1) - height.base)) * shape

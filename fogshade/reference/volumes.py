"""Ellipsoids and boxes of fog."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..volumes import Volume
from .air import OPAQUE
from .rays import dot

# Along a line a profile has degree 6 at most, for which four Gauss points are exact.
_GAUSS = [(float(x + 1) / 2, float(w) / 2) for x, w in zip(*np.polynomial.legendre.leggauss(4), strict=True)]


def _local(volume: Volume, vectors: np.ndarray) -> np.ndarray:
    """In the volume's own space, where it reaches from -1 to 1."""
    cos, sin = volume.turn
    return vectors @ np.array([(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)]) / np.asarray(volume.size)


def _inner_density(volume: Volume, u: np.ndarray) -> np.ndarray:
    across = 1 - np.clip(u, -1, 1) ** 2
    is_box = volume.shape == "box"
    profile = across[..., 0] * across[..., 1] * across[..., 2] if is_box else np.maximum(1 - dot(u, u), 0)
    return volume.density * (1 - volume.softness + volume.softness * profile)


def density(volume: Volume, points: np.ndarray) -> np.ndarray:
    u = _local(volume, points - np.asarray(volume.center))
    reach = np.max(np.abs(u), axis=-1) if volume.shape == "box" else dot(u, u)
    return np.where(reach <= 1, _inner_density(volume, u), 0.0)


def chord(volume: Volume, start: np.ndarray, direction: np.ndarray, length: Any) -> tuple[Any, Any]:
    """How far along rays they enter and leave it. The two are equal where a ray misses."""
    o, d = _local(volume, start - np.asarray(volume.center)), _local(volume, direction)
    if volume.shape == "box":
        d = np.where(np.abs(d) < 1e-30, 1e-30, d)
        low, high = (-1 - o) / d, (1 - o) / d
        enters, leaves = np.max(np.minimum(low, high), axis=-1), np.min(np.maximum(low, high), axis=-1)
    else:
        pace = np.maximum(dot(d, d), 1e-30)
        middle = -dot(o, d) / pace
        nearest = o + d * middle[..., None]
        square = (1 - dot(nearest, nearest)) / pace
        reach = np.where(square > 0, np.sqrt(np.where(square > 0, square, 1.0)), 0.0)
        enters, leaves = middle - reach, middle + reach
    enters = np.clip(enters, 0, length)
    return enters, np.clip(leaves, enters, length)


def depth(volumes: Iterable[Volume], start: np.ndarray, direction: np.ndarray, length: Any) -> Any:
    """Their optical depth along rays."""
    total = 0 * length
    for volume in volumes:
        enters, leaves = chord(volume, start, direction, length)
        o, d = _local(volume, start - np.asarray(volume.center)), _local(volume, direction)
        mean = sum(
            weight * _inner_density(volume, o + d * (enters + place * (leaves - enters))[..., None])
            for place, weight in _GAUSS
        )
        total = total + np.minimum(mean * (leaves - enters), OPAQUE)
    return total

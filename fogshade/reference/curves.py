"""From a path's length to f."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from ..fog import Fog, Mode


def times(a: Any, b: Any) -> np.ndarray:
    """A product in which no air, over an endless ray, is no fog."""
    with np.errstate(invalid="ignore", over="ignore"):
        return np.where((a == 0) | (b == 0), 0.0, a * b)


def _linear(fog: Fog, d: np.ndarray) -> np.ndarray:
    if fog.start == fog.end:
        return np.heaviside(fog.end - d, 0)
    return np.clip((fog.end - d) / (fog.end - fog.start), 0, 1)


def _smoothstep(fog: Fog, d: np.ndarray) -> np.ndarray:
    t = _linear(fog, d)
    return 3 * t**2 - 2 * t**3


def joined(stops: Any, d: np.ndarray) -> Any:
    """Straight lines between (distance, value) stops, flat beyond the ends. Values may be colours."""
    first = np.asarray(stops[0][1])
    d = d[..., None] if first.ndim else d
    result = first + np.zeros_like(d)
    for (near, before), (far, after) in pairwise(stops):
        share = (np.clip(d, near, far) - near) / (far - near) if far > near else np.where(d < far, 0.0, 1.0)
        result = np.where(d < near, result, (1 - share) * np.asarray(before) + share * np.asarray(after))
    return result


CURVES: dict[Mode, Callable[[Fog, np.ndarray], np.ndarray]] = {
    "off": lambda fog, d: np.ones_like(d),
    "linear": _linear,
    "exp": lambda fog, d: np.exp(-times(fog.density, d)),
    "exp2": lambda fog, d: np.exp(-(times(fog.density, d) ** 2)),
    "smoothstep": _smoothstep,
    "table": lambda fog, d: joined(fog.table, d),
}


def curve(fog: Fog, d: np.ndarray) -> Any:
    with np.errstate(over="ignore"):
        return np.clip(CURVES[fog.mode](fog, d), 0, 1)


def capped(fog: Fog, f: Any) -> Any:
    return np.maximum(f, 1 - fog.max_opacity)

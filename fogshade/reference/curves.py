"""From a path's length to f."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from ..fog import Fog, Mode
from .arrays import Array, like, namespace


def times(a: Any, b: Any) -> Array:
    """A product in which no air, over an endless ray, is no fog."""
    with np.errstate(invalid="ignore", over="ignore"):
        if isinstance(a, float) and 0 < a < np.inf:  # a density, mostly
            return a * b
        return namespace(a, b).where((a == 0) | (b == 0), 0.0, a * b)


def _linear(fog: Fog, d: Array) -> Array:
    xp = namespace(d)
    if fog.start == fog.end:
        return xp.ceil(xp.clip(fog.end - d, 0, 1))
    return xp.clip((fog.end - d) / (fog.end - fog.start), 0, 1)


def _exp(fog: Fog, d: Array) -> Array:
    xp = namespace(d)
    return xp.exp(-xp.maximum(times(fog.density, d), 0))  # a signed distance must not overflow


def _smoothstep(fog: Fog, d: Array) -> Array:
    t = _linear(fog, d)
    return 3 * t**2 - 2 * t**3


def joined(stops: Any, d: Array) -> Any:
    """Straight lines between (distance, value) stops, flat beyond the ends. Values may be colours."""
    xp, first = namespace(d), like(stops[0][1], d)
    d = d[..., None] if first.ndim else d
    result = first + xp.zeros_like(d)
    for (near, before), (far, after) in pairwise(stops):
        share = (xp.clip(d, near, far) - near) / (far - near) if far > near else xp.where(d < far, 0.0, 1.0)
        result = xp.where(d < near, result, (1 - share) * like(before, d) + share * like(after, d))
    return result


CURVES: dict[Mode, Callable[[Fog, Array], Array]] = {
    "off": lambda fog, d: namespace(d).ones_like(d),
    "linear": _linear,
    "exp": _exp,
    "exp2": lambda fog, d: namespace(d).exp(-(times(fog.density, d) ** 2)),
    "smoothstep": _smoothstep,
    "table": lambda fog, d: joined(fog.table, d),
}


def curve(fog: Fog, d: Array) -> Any:
    with np.errstate(over="ignore"):
        return namespace(d).clip(CURVES[fog.mode](fog, d), 0, 1)


def capped(fog: Fog, f: Any) -> Any:
    return namespace(f).maximum(f, 1 - fog.max_opacity)

"""Banks of mist: n = |sum of N waves|² / N, which is 1 plus a cosine for each pair of waves."""

import math
from itertools import combinations
from typing import Any

import numpy as np

from ..fog import Height
from ..patches import WAVE_COUNT, Patches


def _phases(patches: Patches, points: np.ndarray) -> list[np.ndarray]:
    moved = points - np.asarray(patches.shift)
    return [math.tau * (moved @ np.asarray(wave[:3]) + wave[3]) for wave in patches.waves((0, 0, 0))]


def scale(patches: Patches, points: np.ndarray) -> np.ndarray:
    """What multiplies the air's density at world points."""
    phases = _phases(patches, points)
    n: Any = (sum(map(np.cos, phases)) ** 2 + sum(map(np.sin, phases)) ** 2) / WAVE_COUNT
    return 1 - patches.strength + patches.strength * n


def mean(patches: Patches, height: Height | None, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The mean of that between world points, in which denser air counts for more."""
    thinning = (height.falloff if height else 0.0) * (other[..., 1] - one[..., 1])
    falls, a = (thinning < 0)[..., None], np.abs(thinning)
    lower, upper = (
        _phases(patches, np.where(falls, other, one)),
        _phases(patches, np.where(falls, one, other)),
    )
    total = sum(
        _damped_cosine(a, lower[i] - lower[j], upper[i] - upper[j])
        for i, j in combinations(range(WAVE_COUNT), 2)
    )
    ripple = 2 * total / (WAVE_COUNT * _damped_cosine(a, 0 * a, 0 * a))
    return np.maximum(1 + patches.strength * ripple, 1e-12)  # rounding must not make an endless ray clear


def _damped_cosine(a: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The mean of exp(-a s) cos(first + (last - first) s) for s in 0..1."""
    b, fade = last - first, np.exp(-a)
    is_short = a**2 + b**2 < 1e-8  # where the quotient cancels, and the midpoint is good to 1e-9
    change = a * (np.cos(first) - fade * np.cos(last)) + b * (fade * np.sin(last) - np.sin(first))
    middle = np.exp(-a / 2) * np.cos(first + b / 2)
    return np.where(is_short, middle, change / np.where(is_short, 1.0, a**2 + b**2))

"""The glow around the sun."""

from typing import Any

import numpy as np

from ..fog import Sun
from .distances import to_world


def glow(sun: Sun, eye: np.ndarray, view: Any) -> np.ndarray:
    """Toward points in eye space. The angle is taken there, as the fog's distances are."""
    toward = np.linalg.solve(to_world(view)[:3, :3], sun.direction)
    lengths = np.linalg.norm(eye, axis=-1) * np.linalg.norm(toward)
    cosine = eye @ toward / np.where(lengths == 0, 1, lengths)
    return np.multiply.outer(np.maximum(cosine, 0) ** sun.exponent, sun.color)

"""Air that thins with height."""

import numpy as np

from ..fog import Height


def mean_density(height: Height, y0: np.ndarray, y1: np.ndarray) -> np.ndarray:
    """Along a ray between two heights, as a share of the density at the base."""
    span = height.falloff * np.abs(y1 - y0)
    shape = np.divide(-np.expm1(-span), span, out=np.ones_like(span), where=span > 0)
    with np.errstate(over="ignore"):
        return np.exp(-height.falloff * (np.minimum(y0, y1) - height.base)) * shape


def escape_path(height: Height, y0: np.ndarray, climb: np.ndarray) -> np.ndarray:
    """The length of base air that equals an endless ray from y0, which rises by `climb` for each unit."""
    return np.exp(-height.falloff * (y0 - height.base)) / (height.falloff * climb)

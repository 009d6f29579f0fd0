"""Colours as they are stored, and as a fog blends them."""

from typing import Any

import numpy as np

from ..fog import Fog


def light(fog: Fog, stored: Any) -> np.ndarray:
    stored = np.asarray(stored)
    if fog.space == "encoded":
        return stored
    return np.where(stored < 0.04045, stored / 12.92, (np.abs(stored + 0.055) / 1.055) ** 2.4)


def shown(fog: Fog, light: np.ndarray) -> np.ndarray:
    if fog.space == "encoded":
        return light
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * np.maximum(light, 0.003) ** (1 / 2.4) - 0.055)


def left(fog: Fog, depth: np.ndarray) -> np.ndarray:
    """The share of each channel that is left after an optical depth."""
    return np.exp(-depth[..., None] * np.asarray(fog.extinction))

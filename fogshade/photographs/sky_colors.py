"""The colours that a sky can have, in 8-bit levels. The last axis of an array is red, green and blue."""

from typing import NamedTuple

import numpy as np

from .guided import ramp

_LEAST_BLUE = 110  # a dark cloud
_LEAST_DEEP_BLUE = 50  # a blue sky in the corners, which a lens darkens
_LEAST_COOLNESS = 0.85  # blue, over the greater of red and green
_LEAST_AT_DUSK = 60  # in its brightest channel. A darker sky cannot be told from an unlit wall
_VERY_BRIGHT = 235  # a colour this bright may be the sky at sunrise, whatever its hue
_TINT = 12, 30  # more blue than red: a grey, and a pale blue


class Palette(NamedTuple):
    """How dark and how warm the sky of one picture may be."""

    least_blue: float = _LEAST_BLUE
    least_coolness: float = _LEAST_COOLNESS

    @classmethod
    def of(cls, samples: np.ndarray) -> "Palette":
        """The usual one, widened to hold some colours that are surely sky, as those of a sunset."""
        if not len(samples) or np.percentile(samples.max(axis=1), 5) < _LEAST_AT_DUSK:
            return cls()
        blue = samples[:, 2]
        coolness = blue / np.maximum(_warmth(samples), 1)
        return cls(
            min(_LEAST_BLUE, 0.9 * float(np.percentile(blue, 5))),
            min(_LEAST_COOLNESS, 0.95 * float(np.percentile(coolness, 5))),
        )

    def contains(self, colors: np.ndarray) -> np.ndarray:
        blue, warm = colors[..., 2], _warmth(colors)
        is_cool = blue >= np.float32(self.least_coolness) * warm
        return (blue >= np.float32(self.least_blue)) & (is_cool | (warm >= _VERY_BRIGHT))


def _warmth(colors: np.ndarray) -> np.ndarray:
    return np.maximum(colors[..., 0], colors[..., 1])


def is_deep_blue(colors: np.ndarray) -> np.ndarray:
    blue = colors[..., 2]
    return (blue >= _LEAST_DEEP_BLUE) & (blue >= np.float32(1.15) * _warmth(colors))


def blueness(colors: np.ndarray) -> np.ndarray:
    """From 0 to 1: whether colours are bluer than walls usually are."""
    return ramp(colors[..., 2].astype(np.float32) - colors[..., 0], 30, 55)


def tint(colors: np.ndarray) -> np.ndarray:
    """From 0 to 1: whether colours are at least pale blue, and so less like paint."""
    return ramp(colors[..., 2].astype(np.float32) - colors[..., 0], *_TINT)


def brightness(colors: np.ndarray) -> np.ndarray:
    """From 0 to 1: whether colours are brighter than walls usually are."""
    return ramp(colors[..., 2].astype(np.float32), 180, 225)

"""The smooth regions of a picture that may be sky, each with what a sensor says of it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from .guided import difference
from .sky_colors import Palette, blueness, is_deep_blue

# Differences of colour, in 8-bit levels that are summed over the three channels.
ROUGH = 24  # the difference between neighbours that ends a region
_HAZY_EDGE = 30  # and that over four pixels

SURE = 0.9  # emptiness or openness that leaves no doubt
IN_DOUBT = 0.5  # the likelihood of sky for what may be a white wall or an awning
_TOP_EDGE = 0.02  # of the picture's height: rectifying may spoil the very first rows

# Shares of the picture's area.
_LEAST_PATCH = 0.0005
_LARGE = 0.03
_HUGE = 0.15


class Evidence(NamedTuple):
    """What a sensor says of a region. Each function takes its flat indices, and answers from 0 to 1."""

    emptiness: Callable[[np.ndarray], float]  # it found no surface there
    openness: Callable[[np.ndarray], float]  # no near wall below it is likely to reach so high
    is_indoors: bool


class Region(NamedTuple):
    pixels: np.ndarray  # flat indices
    share: float  # of the picture's area
    color: np.ndarray  # the median
    bluest: float  # the `blueness` of its bluest part
    is_pale: bool  # at least in part. One that is all deep blue can only continue a sky
    is_obvious: bool  # it is sky whatever its hue
    emptiness: float
    openness: float
    top: float  # its first row, as a share of the picture's height

    @property
    def is_at_top(self) -> bool:
        return self.top <= _TOP_EDGE

    @property
    def is_unobstructed(self) -> bool:
        """The sensor gives no sign of a wall, either in it or below it."""
        return min(self.emptiness, self.openness) > SURE


def color_steps(guide: np.ndarray) -> np.ndarray:
    """The greater of each pixel's differences from the next one down and the next one to the right."""
    steps = np.zeros(guide.shape[:2], np.uint16)
    steps[:-1] = difference(guide[1:], guide[:-1])
    steps[:, :-1] = np.maximum(steps[:, :-1], difference(guide[:, 1:], guide[:, :-1]))
    return steps


def is_smooth(guide: np.ndarray) -> np.ndarray:
    """False at sharp edges, and at the soft ones of things in haze."""
    from scipy import ndimage

    rough = color_steps(guide) > ROUGH
    soft = ndimage.uniform_filter(guide, (3, 3, 1), mode="nearest")
    rough[2:-2] |= difference(soft[4:], soft[:-4]) > _HAZY_EDGE
    rough[:, 2:-2] |= difference(soft[:, 4:], soft[:, :-4]) > _HAZY_EDGE
    return ~rough


def components(mask: np.ndarray, least_pixels: float) -> list[np.ndarray]:
    """The flat indices of each connected component that is large enough."""
    from scipy import ndimage

    labels = ndimage.label(mask)[0].ravel()
    is_large = np.bincount(labels) >= least_pixels
    return [pixels for (pixels,) in ndimage.value_indices(labels * is_large[labels], ignore_value=0).values()]


def pale_regions(guide: np.ndarray, allowed: np.ndarray, evidence: Evidence) -> Iterator[Region]:
    """Connected `allowed` pixels that have a sky's colour."""
    is_obvious = _obvious_sky(guide, allowed, evidence)
    samples = guide[::3, ::3][is_obvious[::3, ::3]]
    pale = Palette.of(samples).contains(guide)
    for pixels in components((pale | is_deep_blue(guide)) & allowed, _LEAST_PATCH * allowed.size):
        colors = guide.reshape(-1, 3)[pixels[:: 1 + len(pixels) // 1000]]
        yield Region(
            pixels,
            share=len(pixels) / allowed.size,
            color=np.median(colors, axis=0),
            bluest=float(np.percentile(blueness(colors), 90)),
            is_pale=bool(pale.take(pixels).mean() > 0.1),
            is_obvious=bool(is_obvious.take(pixels).mean() > 0.5),
            emptiness=evidence.emptiness(pixels),
            openness=evidence.openness(pixels),
            top=pixels.min() // pale.shape[1] / len(pale),
        )


def _obvious_sky(guide: np.ndarray, allowed: np.ndarray, evidence: Evidence) -> np.ndarray:
    """True in a region that is sky whatever its hue, if there is one.

    It is at the top edge, empty, over an open view, and either huge, or large and the brightest thing.
    """
    from scipy import ndimage

    none = np.zeros_like(allowed)
    labels = ndimage.label(allowed)[0]
    at_top = np.setdiff1d(labels[: round(_TOP_EDGE * len(labels)) + 1], 0)
    if evidence.is_indoors or not at_top.size:
        return none
    is_inside = labels == at_top[np.bincount(labels.ravel())[at_top].argmax()]
    pixels = np.flatnonzero(is_inside)
    if is_inside.mean() < _LARGE or min(evidence.emptiness(pixels), evidence.openness(pixels)) < SURE:
        return none
    green = guide[..., 1]  # stands for lightness
    is_brightest = np.median(green[is_inside]) > 0.92 * np.percentile(green[::3, ::3], 98)
    return is_inside if is_brightest or is_inside.mean() > _HUGE else none

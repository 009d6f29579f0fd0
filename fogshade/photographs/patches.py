"""The grid of patches on which a sensor's depth is first judged, and its measurements on that grid."""

import math
from typing import NamedTuple

import numpy as np

from .guided import Samples, Shape

_PATCHES = 1800  # in a picture of any size
_MOST_ALONG_A_SIDE = 128


def patch_grid(shape: Shape) -> Shape:
    """The rows and columns of patches, which are about square."""
    scale = min(math.sqrt(_PATCHES / (shape[0] * shape[1])), _MOST_ALONG_A_SIDE / max(shape[:2]))
    return tuple(max(round(side * scale), 1) for side in shape[:2])


def patch_size(shape: Shape, grid: Shape) -> float:
    """In pixels."""
    return math.sqrt(shape[0] * shape[1] / (grid[0] * grid[1]))


def patch_distances(grid: Shape) -> np.ndarray:
    """Between each two patches, which are numbered along the rows."""
    rows, columns = np.indices(grid, np.float32).reshape(2, -1)
    return np.sqrt((rows[:, None] - rows) ** 2 + (columns[:, None] - columns) ** 2)


class PatchDepth(NamedTuple):
    """Of the log depth in each patch. The mean and variance are 0 where the count is."""

    counts: np.ndarray
    mean: np.ndarray
    variance: np.ndarray


class Measurements(NamedTuple):
    """Maps of the guide's shape."""

    log_depth: np.ndarray  # 0 where there is none
    places: np.ndarray  # true at each

    @classmethod
    def of(cls, inverse: np.ndarray) -> "Measurements":
        """`inverse` is 0 where there is none."""
        places = inverse > 0
        return cls(-np.log(inverse, out=np.zeros_like(inverse), where=places), places)

    @classmethod
    def off_the_sky(cls, inverse: np.ndarray, sky: np.ndarray) -> "Measurements":
        """Those in the sky are false, or misplaced. If there are no others, they still give the unit."""
        on_things = inverse * (sky < 0.5)
        return cls.of(on_things if on_things.any() else inverse)

    def in_patches(self, grid: Shape) -> PatchDepth:
        values = Samples(self.log_depth, self.places).resized(grid)
        squares = Samples(self.log_depth**2, self.places).resized(grid)
        counts = values.weights * (self.places.size / values.weights.size)
        return PatchDepth(counts, values.means, np.maximum(squares.means - values.means**2, 0))

"""A camera, as a mesh file stores it."""

from typing import NamedTuple

import numpy as np


class FileCamera(NamedTuple):
    names: tuple[str, ...]  # its node's and its own, where it has them
    pose: np.ndarray  # (4, 4), to the world from a space in which it looks down -z with +y up
    is_perspective: bool
    height: float  # of the view: at a distance of 1 in perspective, or else everywhere
    aspect: float | None  # width over height
    near: float
    far: float | None

"""Depth as people have it, turned into ours: positive planar eye distance as float32, with inf for sky."""

import math
from typing import Any, Literal

import numpy as np

from . import checks
from .errors import FogError

Projection = Literal["perspective", "orthographic"]
PROJECTIONS = ("perspective", "orthographic")


def _floats(name: str, value: Any, advice: str) -> np.ndarray:
    array = np.asarray(value)
    if array.dtype.kind != "f":
        raise FogError(f"{name} must be floats; got {array.dtype}. {advice}")
    return array


def from_disparity(disparity: Any, focal: float, baseline: float, offset: float = 0.0) -> np.ndarray:
    """focal * baseline / (disparity + offset), in the baseline's unit. The others are in pixels.

    `offset` is the gap between the two principal points. Zero is sky, and a negative disparity a hole.
    """
    disparity = _floats("disparity", disparity, "Divide by the file's scale, such as 256.")
    product = checks.positive("focal", focal) * checks.positive("baseline", baseline)
    shift = disparity.astype(np.float64) + checks.number("offset", offset)
    with np.errstate(divide="ignore", over="ignore"):
        return np.where(shift >= 0, product / shift, np.nan).astype(np.float32)


def from_buffer(
    stored: Any,
    near: float,
    far: float = math.inf,
    projection: Projection = "perspective",
    reversed: bool = False,
) -> np.ndarray:
    """Depth from a depth buffer's values in 0..1. The cleared value (1, or 0 if reversed) is sky.

    `near` and `far` are the distances of the two planes, nearer first, also in a reversed buffer.
    """
    stored = _floats("a depth buffer", stored, "Divide by its largest value, such as 65535.").astype(
        np.float64
    )
    if ((stored < 0) | (stored > 1)).any():
        low, high = np.nanmin(stored), np.nanmax(stored)
        raise FogError(f"a depth buffer must hold values in 0..1; got {low:g} to {high:g}.")
    perspective = checks.choice("projection", projection, PROJECTIONS) == "perspective"
    near = checks.positive("near", near) if perspective else checks.number("near", near)
    far = far if perspective and far == math.inf else checks.number("far", far)
    if far <= near:
        raise FogError(f"far must be beyond near; got near {near:g} and far {far:g}.")
    # The weights of the two planes. A reversed buffer's small values must not pass through 1 - x.
    of_near, of_far = (stored, 1 - stored) if reversed else (1 - stored, stored)
    with np.errstate(divide="ignore", over="ignore"):
        depth = 1 / (of_near / near + of_far / far) if perspective else of_near * near + of_far * far
        return np.where(of_near == 0, np.inf, depth).astype(np.float32)


def find_holes(depth: Any) -> np.ndarray:
    """True where nothing was measured: 0, negative or NaN. Sky is no hole."""
    return ~(np.asarray(depth) > 0)


def fill_holes(depth: Any) -> np.ndarray:
    """A copy in which each hole blends the depths around it, or is sky if most of its border is."""
    depth = _floats("depth", depth, "For millimetres, pass depth * 0.001.").astype(np.float32, order="C")
    if depth.ndim != 2:
        raise FogError(f"depth must have shape (H, W); got {depth.shape}.")
    holes = find_holes(depth)
    if holes.all():
        raise FogError("depth has nothing to fill its holes from: every value is 0, negative or NaN.")
    if holes.any():
        sky = depth == np.inf
        solid, places = ~(holes | sky), np.flatnonzero(holes)
        values = _spread(np.where(solid, depth, 0), solid, places) if solid.any() else np.inf
        if sky.any():
            values = np.where(_spread(sky.astype(np.float32), ~holes, places) > 0.5, np.inf, values)
        depth.ravel()[places] = values
    return depth


def _spread(values: np.ndarray, known: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Values for the flat indices `places`, from the known ones; `values` is 0 where it is not known.

    Pull-push: average the known pixels to half the size, fill that in the same way, and interpolate.
    """
    counts = _halved(known.view(np.uint8))
    coarse = _halved(values / 4) / np.maximum(counts, 1) * 4  # quartered first, so that no sum overflows
    if not counts.all():
        gaps = np.flatnonzero(counts == 0)
        coarse.ravel()[gaps] = _spread(coarse, counts > 0, gaps)

    # A pixel's centre is a quarter of a coarse pixel from its own, toward one neighbour on each axis.
    padded, stride = np.pad(coarse, 1, "edge").ravel(), coarse.shape[1] + 2
    places = places.astype(np.int32 if values.size < 1 << 30 else np.int64)  # half the memory traffic
    rows = places // values.shape[1]
    columns = places - rows * values.shape[1]
    own = (rows >> 1) * stride + (columns >> 1) + (stride + 1)
    across, down = (columns & 1) * 2 - 1, ((rows & 1) * 2 - 1) * stride
    level, other = (
        0.75 * padded.take(start) + 0.25 * padded.take(start + across) for start in (own, own + down)
    )
    return 0.75 * level + 0.25 * other


def _halved(values: np.ndarray) -> np.ndarray:
    """Sums over blocks of 2×2."""
    height, width = values.shape
    if height % 2 or width % 2:
        values = np.pad(values, ((0, height % 2), (0, width % 2)))
    rows = values[::2] + values[1::2]
    return rows[:, ::2] + rows[:, 1::2]

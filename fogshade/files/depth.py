"""Depth maps from files, and the ways in which their numbers stand for distance."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .. import checks
from ..depth import Projection, fill_holes, find_holes, from_buffer, from_disparity, from_inverse
from ..errors import FogError
from .depth_channels import read_depth_values
from .disk import PathLike, parsing

Holes = Literal["repair", "fill", "far"]
HOLES = ("repair", "fill", "far")
DISTANCES = ("planar", "radial")
SUFFIXES = (".png", ".tif", ".tiff", ".pfm", ".exr", ".npy", ".npz", ".pgm", ".dpt")

# Tools state an integer file's scale both ways: millimetres are 0.001 to RealSense and 1000 to Open3D.
# No depth map has steps of 100 scene units, so a scale from there up counts the steps in one unit.
STEPS_FROM = 100

# The arguments of `from_buffer` after the first: near, far, the projection, and whether it is reversed.
BufferSettings = (
    tuple[float]
    | tuple[float, float]
    | tuple[float, float, Projection]
    | tuple[float, float, Projection, bool]
)


class MissingFlag(FogError):
    """Every file of the set would fail in the same way."""


def read_depth(
    path: PathLike, scale: float | None = None, *, holes: Holes = "fill", channel: str | None = None
) -> np.ndarray:
    """(H, W) float32 depth in scene units: the stored values times `scale`.

    An integer file does not tell its unit. Without a scale its integers are returned, which `apply` refuses.
    Holes (0, negative or NaN) are filled from their neighbours, or become sky with holes="far".
    `channel` picks an EXR channel or an NPZ array.
    """
    checks.choice("holes, without the picture,", holes, ("fill", "far"))
    stored = read_depth_values(path, channel)
    if scale is not None or stored.dtype.kind == "f":
        return without_holes(DepthFormat(scale).measure(stored, path), holes, path)
    filled = without_holes(stored.astype(np.float32), holes, path)
    rounded = np.rint(np.nan_to_num(filled, posinf=0))  # integers have only 0 for the sky
    return np.where(find_holes(stored), rounded, stored).astype(stored.dtype)


def without_holes(depth: np.ndarray, holes: Holes, path: PathLike) -> np.ndarray:
    """Fills the holes or makes them sky. Neither needs the picture."""
    with parsing(path, "depth"):
        return fill_holes(depth) if holes == "fill" else np.where(find_holes(depth), np.inf, depth)


@dataclass(frozen=True)
class DepthFormat:
    """How to read the depth files of one data set."""

    scale: float | None = None
    holes: Holes = "repair"
    channel: str | None = None
    disparity: tuple[float, ...] | None = None  # the files hold disparity: focal, baseline and any offset
    buffer: BufferSettings | None = None  # the files hold a depth buffer
    inverse: tuple[float, ...] | None = None  # the files hold relative inverse depth: its near and far
    distance: str | None = None  # they surely hold distance: "planar", or "radial" from the camera
    sky_from: float | None = None  # a depth from which on everything is sky
    refine: bool | None = None  # remove noise, and move outlines to the picture's. None: unless it is exact
    repair_model: str | None = None  # helps to repair holes: a name on the Hugging Face hub, or a folder

    def __post_init__(self) -> None:
        checks.choice("holes", self.holes, HOLES)
        if self.repair_model and self.holes != "repair":
            raise FogError(f"--repair-model has no effect with --holes {self.holes}.")
        if self.scale is not None:
            checks.positive("depth scale", self.scale)
        if self.distance is not None:
            checks.choice("depth distance", self.distance, DISTANCES)
        if sum(map(bool, (self.disparity, self.buffer, self.inverse, self.distance))) > 1:
            raise FogError(
                "a file holds distance, disparity, inverse depth or a depth buffer: give only one of them."
            )
        if self.inverse and len(self.inverse) != 2:
            raise FogError(f"inverse depth needs two distances, NEAR,FAR; got {self.inverse}.")
        self._decode(np.empty(0), 1)  # a bad argument is found before any file is read

    @property
    def is_stated(self) -> bool:
        """Whether it is said what the numbers are, and not only assumed that they are distances."""
        return any((self.disparity, self.buffer, self.inverse, self.distance))

    def measure(self, stored: np.ndarray, path: PathLike) -> np.ndarray:
        """Depth, with its holes still in it."""
        scale = self._multiplier(stored, path)
        with parsing(path, "depth"), np.errstate(over="ignore"):
            depth = self._decode(stored, scale)
        if self.sky_from:
            depth[depth >= self.sky_from] = np.inf
        return depth

    def _multiplier(self, stored: np.ndarray, path: PathLike) -> float:
        """What the stored values are multiplied by."""
        scale = self.scale or 1
        if stored.dtype.kind == "f":
            if scale >= STEPS_FROM:
                raise FogError(
                    f"{path} holds floats, where a scale of {scale:g} could multiply or divide. "
                    f"To divide, pass {1 / scale:g}; to multiply, scale the file or the fog instead."
                )
            return scale
        if self.scale is None and not self.inverse:
            raise MissingFlag(
                f"{path} holds integers (up to {stored.max():,}) and does not tell their unit. "
                + self._scale_advice(stored)
            )
        return 1 / scale if scale >= STEPS_FROM else scale

    def _scale_advice(self, stored: np.ndarray) -> str:
        if self.disparity:
            return "Pass --depth-scale: 256 if there are that many steps in a pixel."
        if self.buffer:
            return f"Pass --depth-scale {np.iinfo(stored.dtype).max} if they fill their type."
        if stored.itemsize == 1:
            return "Pass --depth-scale with the length of one step, or --inverse-depth for a model's output."
        return "Pass --depth-scale: 0.001 for millimetres in a scene of metres."

    def _decode(self, stored: np.ndarray, scale: float) -> np.ndarray:
        if self.inverse:
            return from_inverse(stored, *self.inverse)
        if self.buffer:
            return from_buffer(stored.astype(np.float64) * scale, *self.buffer)
        values = np.multiply(stored, scale, dtype=np.float32, order="C")
        if self.disparity:
            values[stored == 0] = np.nan  # stereo matchers and data sets write 0 where they found no match
            return from_disparity(values, *self.disparity)
        if _is_saturated(stored):
            values[stored == stored.max()] = np.inf
        return values


def _is_saturated(stored: np.ndarray) -> bool:
    """Whether integers ran out, so that the largest stands for all that is too far to store."""
    if stored.dtype.kind == "f" or stored.max() < np.iinfo(stored.dtype).max:
        return False
    # Eight bits are so few that depth is often scaled to fill them. Then 255 is no commoner than the rest.
    return stored.itemsize > 1 or bool(np.mean(stored[stored >= 240] == 255) > 0.5)

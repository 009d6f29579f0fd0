"""Depth maps from PNG, TIFF, PFM, EXR, NPY and NPZ files."""

import io
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .. import checks
from ..depth import fill_holes, find_holes, from_buffer, from_disparity
from ..errors import FogError
from .decoding import EXR_MAGIC, MAX_FILE_SIZE, npy
from .disk import PathLike, parsing, read_bytes
from .formats import decode

Holes = Literal["fill", "far"]
HOLES = ("fill", "far")
SUFFIXES = (".png", ".tif", ".tiff", ".pfm", ".exr", ".npy", ".npz", ".pgm")

# Tools state an integer file's scale both ways: millimetres are 0.001 to RealSense and 1000 to Open3D.
# No depth map has steps of 100 scene units, so a scale from there up counts the steps in one unit.
STEPS_FROM = 100

_DEPTH_NAMES = ("z", "depth", "disparity")


def read_depth(
    path: PathLike, scale: float | None = None, *, holes: Holes = "fill", channel: str | None = None
) -> np.ndarray:
    """(H, W) float32 depth in scene units: the stored values times `scale`.

    An integer file does not tell its unit. Without a scale its integers are returned, which `apply` refuses.
    Holes (0, negative or NaN) are filled from their neighbours, or become sky with holes="far".
    `channel` picks an EXR channel or an NPZ array.
    """
    stored = _read_stored(path, channel)
    if scale is None and stored.dtype.kind != "f":
        depth, _ = DepthFormat(1, holes).measure(stored, path)
        return np.where(find_holes(stored), np.rint(np.nan_to_num(depth, posinf=0)), stored).astype(
            stored.dtype
        )
    return DepthFormat(scale, holes).measure(stored, path)[0]


@dataclass(frozen=True)
class DepthFormat:
    """How to read the depth files of one data set."""

    scale: float | None = None
    holes: Holes = "fill"
    channel: str | None = None
    disparity: tuple[Any, ...] | None = None  # the files hold disparity: from_disparity's other arguments
    buffer: tuple[Any, ...] | None = None  # the files hold a depth buffer: from_buffer's other arguments

    def __post_init__(self) -> None:
        checks.choice("holes", self.holes, HOLES)
        if self.scale is not None:
            checks.positive("depth scale", self.scale)
        if self.disparity and self.buffer:
            raise FogError("a file holds disparity or a depth buffer: give only one of them.")
        self._depth(np.empty(0), 1)  # a bad argument is found before any file is read

    def read(self, path: PathLike) -> tuple[np.ndarray, float]:
        """The depth, and the share of it that was holes."""
        return self.measure(_read_stored(path, self.channel), path)

    def measure(self, stored: np.ndarray, path: PathLike) -> tuple[np.ndarray, float]:
        scale = self.scale or 1
        if stored.dtype.kind != "f":
            if self.scale is None:
                raise MissingScale(
                    f"{path} holds integers (up to {stored.max():,}) and does not tell their unit. "
                    "Pass --depth-scale: 0.001 for millimetres in a scene of metres."
                )
            scale = 1 / scale if scale >= STEPS_FROM else scale
        elif scale >= STEPS_FROM:
            raise FogError(
                f"{path} holds floats, where a scale of {scale:g} could multiply or divide. "
                f"To divide, pass {1 / scale:g}; to multiply, scale the file or the fog instead."
            )
        with parsing(path, "depth"), np.errstate(over="ignore"):
            depth = self._depth(stored, scale)
            missing = find_holes(depth)
            share = np.count_nonzero(missing) / missing.size
            if share and self.holes == "fill":
                return fill_holes(depth), share
        depth[missing] = np.inf
        return depth, share

    def _depth(self, stored: np.ndarray, scale: float) -> np.ndarray:
        if self.buffer:
            return from_buffer(stored.astype(np.float64) * scale, *self.buffer)
        values = np.multiply(stored, scale, dtype=np.float32, order="C")
        if self.disparity:  # in a file, 0 means that no match was found
            return from_disparity(np.where(stored == 0, np.nan, values), *self.disparity)
        return values


class MissingScale(FogError):
    """Every file of the set would fail in the same way."""


def _read_stored(path: PathLike, channel: str | None) -> np.ndarray:
    data = read_bytes(path, MAX_FILE_SIZE)
    with parsing(path, "a depth map"):
        if data.startswith(b"PK"):
            return _one_channel(_npz(data, channel))
        if data.startswith(EXR_MAGIC):
            return _one_channel(_exr(data, channel))
        if channel is not None:
            raise FogError(f"only EXR and NPZ files have named channels; got channel {channel!r}.")
        return _one_channel(decode(data)[1].values)


def _npz(data: bytes, channel: str | None) -> np.ndarray:
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name.removesuffix(".npy"): name for name in archive.namelist()}
        with archive.open(members[_chosen(members, channel)]) as member:
            return npy(member)


def _exr(data: bytes, channel: str | None) -> np.ndarray:
    from . import exr

    channels = exr.read_channels(data)
    if channel is None and set(channels) <= set("RGBAY"):
        return exr.color(channels)
    return channels[_chosen(channels, channel)]


def _chosen(names: Collection[str], channel: str | None) -> str:
    if channel is not None:
        return checks.choice("depth channel", channel, names)
    # Best first: the whole name, a layer called Depth, a layer's own Z, the only one there is.
    for found in (
        [name for name in names if name.lower() in _DEPTH_NAMES],
        [name for name in names if "depth" in name.lower().split(".")],
        [name for name in names if name.endswith(".Z") and name[:-1] + "X" not in names],
        list(names),
    ):
        if len(found) == 1:
            return found[0]
    raise FogError(f"it does not tell which of {', '.join(names)} is depth. Name one with --depth-channel.")


def _one_channel(stored: np.ndarray) -> np.ndarray:
    if stored.ndim == 4 and stored.shape[:2] == (1, 1):  # a network's batch and channel axes
        stored = stored[0, 0]
    while stored.ndim > 2 and len(stored) == 1 and (stored.ndim > 3 or stored.shape[2] > 4):
        stored = stored[0]
    if stored.ndim == 3 and 0 < stored.shape[2] <= 4:
        grey = stored[..., 0]
        if stored.shape[2] >= 3 and not all(
            np.array_equal(grey, stored[..., c], equal_nan=True) for c in (1, 2)
        ):
            raise FogError(
                "its red, green and blue differ, so it is a photograph or a colour-mapped picture of depth, "
                "which has lost the distances. Use the one-channel file that it was made from."
            )
        stored = grey
    if stored.ndim != 2 or not stored.size:
        raise FogError(f"a depth map must have shape (H, W), with pixels; got {stored.shape}.")
    return stored

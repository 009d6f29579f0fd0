"""Depth maps from files, and the ways in which their numbers stand for distance."""

import io
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .. import checks
from ..depth import fill_holes, find_holes, from_buffer, from_disparity, from_inverse
from ..errors import FogError
from .decoding import DPT_MAGIC, EXR_MAGIC, MAX_FILE_SIZE, dpt, npy
from .disk import PathLike, parsing, read_bytes
from .formats import decode

Holes = Literal["repair", "fill", "far"]
HOLES = ("repair", "fill", "far")
DISTANCES = ("planar", "radial")
SUFFIXES = (".png", ".tif", ".tiff", ".pfm", ".exr", ".npy", ".npz", ".pgm", ".dpt")
LOSSY_SUFFIXES = (".jpg", ".jpeg", ".webp")

# Tools state an integer file's scale both ways: millimetres are 0.001 to RealSense and 1000 to Open3D.
# No depth map has steps of 100 scene units, so a scale from there up counts the steps in one unit.
STEPS_FROM = 100

_DEPTH_NAMES = ("z", "depth", "disparity")
_HDF5_MAGIC = b"\x89HDF"
_LOSSY_TINT = 12  # 8-bit levels by which compression may part the channels of a grey picture


def read_depth(
    path: PathLike, scale: float | None = None, *, holes: Holes = "fill", channel: str | None = None
) -> np.ndarray:
    """(H, W) float32 depth in scene units: the stored values times `scale`.

    An integer file does not tell its unit. Without a scale its integers are returned, which `apply` refuses.
    Holes (0, negative or NaN) are filled from their neighbours, or become sky with holes="far".
    `channel` picks an EXR channel or an NPZ array.
    """
    checks.choice("holes, without the picture,", holes, ("fill", "far"))
    stored = _read_stored(path, channel)
    if scale is None and stored.dtype.kind != "f":
        depth = without_holes(stored.astype(np.float32), holes, path)
        return np.where(find_holes(stored), np.rint(np.nan_to_num(depth, posinf=0)), stored).astype(
            stored.dtype
        )
    return without_holes(DepthFormat(scale).measure(stored, path), holes, path)


def without_holes(depth: np.ndarray, holes: Holes, path: PathLike) -> np.ndarray:
    """The two ways that need no picture."""
    with parsing(path, "depth"):
        return fill_holes(depth) if holes == "fill" else np.where(find_holes(depth), np.inf, depth)


@dataclass(frozen=True)
class DepthFormat:
    """How to read the depth files of one data set."""

    scale: float | None = None
    holes: Holes = "repair"
    channel: str | None = None
    disparity: tuple[Any, ...] | None = None  # the files hold disparity: from_disparity's other arguments
    buffer: tuple[Any, ...] | None = None  # the files hold a depth buffer: from_buffer's other arguments
    inverse: tuple[float, ...] | None = None  # the files hold relative inverse depth: its near and far
    distance: str | None = None  # they surely hold distance: "planar", or "radial" from the camera
    packed: bool = False  # each value is 24 bits, from the lowest in red to the highest in blue
    sky_from: float | None = None  # a depth from which on everything is sky

    def __post_init__(self) -> None:
        checks.choice("holes", self.holes, HOLES)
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
        self._depth(np.empty(0), 1)  # a bad argument is found before any file is read

    @property
    def is_stated(self) -> bool:
        """Whether it is said what the numbers are, and not only assumed that they are distances."""
        return any((self.disparity, self.buffer, self.inverse, self.distance))

    def stored(self, path: PathLike) -> np.ndarray:
        """The file's own numbers, as (H, W)."""
        return _read_stored(path, self.channel, self.packed)

    def measure(self, stored: np.ndarray, path: PathLike) -> np.ndarray:
        """Depth, with its holes still in it."""
        scale = self.scale or 1
        if stored.dtype.kind != "f":
            if self.scale is None and not self.inverse:
                raise MissingFlag(
                    f"{path} holds integers (up to {stored.max():,}) and does not tell their unit. "
                    "Pass --dataset, or --depth-scale: 0.001 for millimetres in a scene of metres."
                )
            scale = 1 / scale if scale >= STEPS_FROM else scale
        elif scale >= STEPS_FROM:
            raise FogError(
                f"{path} holds floats, where a scale of {scale:g} could multiply or divide. "
                f"To divide, pass {1 / scale:g}; to multiply, scale the file or the fog instead."
            )
        with parsing(path, "depth"), np.errstate(over="ignore"):
            depth = self._depth(stored, scale)
        if self.sky_from:
            depth[depth >= self.sky_from] = np.inf
        return depth

    def _depth(self, stored: np.ndarray, scale: float) -> np.ndarray:
        if self.inverse:
            return from_inverse(stored, *self.inverse)
        if self.buffer:
            return from_buffer(stored.astype(np.float64) * scale, *self.buffer)
        values = np.multiply(stored, scale, dtype=np.float32, order="C")
        if self.disparity:
            if stored.dtype.kind != "f":  # integers have no NaN, so their 0 says that no match was found
                values[stored == 0] = np.nan
            return from_disparity(values, *self.disparity)
        if is_saturated(stored):
            values[stored == stored.max()] = np.inf
        return values


def is_saturated(stored: np.ndarray) -> bool:
    """Whether integers ran out, so that the largest stands for all that is too far to store."""
    if stored.dtype.kind == "f" or stored.max() < np.iinfo(stored.dtype).max:
        return False
    # Eight bits are so few that depth is often scaled to fill them. Then 255 is no commoner than the rest.
    return stored.itemsize > 1 or bool(np.mean(stored[stored >= 240] == 255) > 0.5)


class MissingFlag(FogError):
    """Every file of the set would fail in the same way."""


def _read_stored(path: PathLike, channel: str | None, packed: bool = False) -> np.ndarray:
    data = read_bytes(path, MAX_FILE_SIZE)
    with parsing(path, "a depth map"):
        if data.startswith(b"PK"):
            return _one_channel(_npz(data, channel))
        if data.startswith(EXR_MAGIC):
            return _one_channel(_exr(data, channel))
        if data.startswith(_HDF5_MAGIC):
            raise FogError("it is an HDF5 file, which is not read. Save its depth with numpy.save.")
        if channel is not None:
            raise FogError(f"only EXR and NPZ files have named channels; got channel {channel!r}.")
        if data.startswith(DPT_MAGIC):
            return _one_channel(dpt(data))
        format, decoded = decode(data)
        if packed:
            return _unpacked(decoded.values)
        return _one_channel(decoded.values, is_lossy=format.suffixes[0] in LOSSY_SUFFIXES)


def _unpacked(stored: np.ndarray) -> np.ndarray:
    if stored.dtype != np.uint8 or stored.shape[2:] not in ((3,), (4,)):
        raise FogError(f"packed depth must be 8-bit RGB; got {stored.dtype} of shape {stored.shape}.")
    red, green, blue = np.moveaxis(stored[..., :3].astype(np.uint32), 2, 0)
    if np.array_equal(red, green) and np.array_equal(red, blue) and red.min() < red.max():
        raise FogError("it is a grey preview, and not packed depth. Save it with CARLA's Raw converter.")
    return red | green << 8 | blue << 16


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


def _one_channel(stored: np.ndarray, is_lossy: bool = False) -> np.ndarray:
    if stored.ndim == 4 and stored.shape[:2] == (1, 1):  # a network's batch and channel axes
        stored = stored[0, 0]
    while stored.ndim > 2 and len(stored) == 1 and (stored.ndim > 3 or stored.shape[2] > 4):
        stored = stored[0]
    if stored.ndim == 3 and 0 < stored.shape[2] <= 4:
        stored = _grey(stored[..., :3], is_lossy) if stored.shape[2] >= 3 else stored[..., 0]
    if stored.ndim != 2 or not stored.size:
        raise FogError(f"a depth map must have shape (H, W), with pixels; got {stored.shape}.")
    return stored


def _grey(rgb: np.ndarray, is_lossy: bool) -> np.ndarray:
    if all(np.array_equal(rgb[..., 0], rgb[..., c], equal_nan=True) for c in (1, 2)):
        return rgb[..., 0]
    if is_lossy and np.percentile(np.ptp(rgb, axis=2), 99) <= _LOSSY_TINT:
        return np.rint(rgb @ (0.299, 0.587, 0.114)).astype(rgb.dtype)  # the luma, which is kept best
    raise FogError(
        "its red, green and blue differ. If they pack 24 bits of depth, pass --dataset carla. A photograph "
        "or a colour-mapped picture of depth has no distances: use the file that it was made from."
    )

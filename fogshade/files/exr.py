"""OpenEXR files as named channels."""

import io
import struct

import numpy as np
import OpenEXR

from ..errors import FogError
from .decoding import check_size
from .muting import muted

_TILED, _DEEP, _MULTIPART = 0x200, 0x800, 0x1000  # flags in the version field


@muted()
def read_channels(data: bytes) -> dict[str, np.ndarray]:
    """Every channel by name, over the display window. Pixels outside the data window are 0."""
    _check_whole(data)
    headers = OpenEXR.File(io.BytesIO(data), header_only=True)
    for part in headers.parts:
        if any(channel.xSampling * channel.ySampling > 1 for channel in part.header["channels"]):
            raise FogError("it has subsampled channels, as luminance and chroma files do. Save it as RGB.")
        for low, high in (part.header["dataWindow"], part.header["displayWindow"]):
            check_size(*(int(high[axis]) - int(low[axis]) + 1 for axis in (1, 0)))
    file = OpenEXR.File(io.BytesIO(data), separate_channels=True)
    if len(file.parts) < len(headers.parts):
        raise ValueError("its pixels cannot be read")
    channels: dict[str, np.ndarray] = {}
    for part in file.parts:
        (low, high), (first, last) = np.array([part.header["dataWindow"], part.header["displayWindow"]], int)
        start, stop = np.maximum(low, first), np.minimum(high, last) + 1
        source, target = (
            tuple(map(slice, (start - origin)[::-1], (np.maximum(start, stop) - origin)[::-1]))
            for origin in (low, first)
        )
        for name, channel in part.channels.items():
            values = np.zeros((last - first + 1)[::-1], channel.pixels.dtype)
            values[target] = channel.pixels[source]
            channels.setdefault(name, values)
    return channels


def color(channels: dict[str, np.ndarray]) -> np.ndarray:
    """The unnamed layer, else Blender's Combined pass, else the first layer with a red channel."""
    layers = [name[:-1] for name in channels if name == "R" or name.endswith(".R")]
    if layers:
        layer = min(layers, key=lambda name: (name != "", "Combined" not in name))
        return np.dstack([channels[layer + c] for c in ("RGBA" if layer + "A" in channels else "RGB")])
    if "Y" in channels and "RY" not in channels:
        return np.dstack([channels[name] for name in "YA" if name in channels])
    if len(channels) > 1:
        raise FogError(f"a picture needs channels R, G and B, or Y; got {', '.join(channels)}.")
    return next(iter(channels.values()))


def _check_whole(data: bytes) -> None:
    """On a file that is cut short, OpenEXR prints a line for each lost chunk. Find the last chunk first."""
    (flags,), at = struct.unpack_from("<I", data, 4), 8
    if flags & _DEEP:
        raise FogError("it has deep pixels. Flatten it first.")
    if flags & _MULTIPART:
        return
    while data[at]:  # an attribute: name, type, size, value
        at = data.index(0, data.index(0, at) + 1) + 1
        at += 4 + struct.unpack_from("<I", data, at)[0]
    at, first, last = at + 1, len(data), 0
    while at < first:  # the table of chunk offsets ends where the first chunk begins
        (offset,) = struct.unpack_from("<Q", data, at)
        at, first, last = at + 8, min(first, offset), max(last, offset)
    pixels = last + (20 if flags & _TILED else 8)  # after the chunk's position and size
    if not first or pixels + int.from_bytes(data[pixels - 4 : pixels], "little") > len(data):
        raise ValueError("its last pixels are missing")

"""From a file's bytes to its stored values. The content tells the format, whatever the file is called."""

import io
import logging
import math
import re
import struct
from typing import Any

import numpy as np

from ..camera import MAX_SIDE
from ..errors import FogError

MAX_PIXELS = MAX_SIDE**2
MAX_FILE_SIZE = 16 * MAX_PIXELS + (1 << 20)  # that many float RGBA pixels, and a header
EXR_MAGIC = b"\x76\x2f\x31\x01"

# PFM, and PGM or PPM with more than 8 bits: a few words, then raw values.
_RAW_HEADER = re.compile(rb"P([Ff56])" + rb"(?:\s|#[^\n]*\n)+([-+.\deE]+)" * 3 + rb"\r?\s")

# These log remarks on metadata that is not used here, such as colour profiles. Real faults are raised.
for _library in ("imagecodecs", "tifffile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def check_size(*shape: int) -> None:
    """Called with what a header claims, before anything is allocated for it."""
    if math.prod(shape[:2]) > MAX_PIXELS or math.prod(shape) > 4 * MAX_PIXELS:
        raise FogError(f"a picture may have {MAX_PIXELS:,} pixels; this one has shape {shape}.")


def decode(data: bytes) -> np.ndarray:
    """Each decoder is imported on first use."""
    if data.startswith(b"\x89PNG"):
        return _png(data)
    if data.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        return _tiff(data)
    if data.startswith(EXR_MAGIC):
        from . import exr

        return exr.color(exr.read_channels(data))
    if data.startswith(b"#?"):
        return _radiance(data)
    if data.startswith(b"\x93NUMPY"):
        return npy(io.BytesIO(data))
    if (header := _RAW_HEADER.match(data)) and (header[1] in b"Ff" or int(header[4]) > 255):
        return _raw(data, header)
    return _pillow(data)


def _png(data: bytes) -> np.ndarray:
    import imagecodecs  # Pillow reads 16-bit RGB as 8-bit

    check_size(*struct.unpack_from(">II", data, 16)[::-1])
    return imagecodecs.png_decode(data)


def _tiff(data: bytes) -> np.ndarray:
    import tifffile

    with tifffile.TiffFile(io.BytesIO(data)) as file:
        page = file.pages.first
        if page.photometric not in (tifffile.PHOTOMETRIC.MINISBLACK, tifffile.PHOTOMETRIC.RGB):
            return _pillow(data)  # palettes, CMYK and the like
        check_size(page.imagelength, page.imagewidth, page.imagedepth * page.samplesperpixel)
        return np.moveaxis(page.asarray(), 0, -1) if page.axes[0] == "S" else page.asarray()


def _radiance(data: bytes) -> np.ndarray:
    import imagecodecs

    size = re.search(rb"\n-Y (\d+) \+X (\d+)", data)
    if not size:
        raise ValueError("the header gives no size")
    check_size(*map(int, size.groups()))
    return imagecodecs.rgbe_decode(data)


def npy(stream: Any) -> np.ndarray:
    version = np.lib.format.read_magic(stream)
    header = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    shape, _, dtype = header(stream)
    if dtype.kind not in "iuf":
        raise FogError(f"the array must hold numbers; got {dtype}.")
    check_size(*shape)
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)


def _raw(data: bytes, header: re.Match[bytes]) -> np.ndarray:
    shape = int(header[3]), int(header[2]), 3 if header[1] in b"F6" else 1
    check_size(*shape)
    floats = header[1] in b"Ff"
    dtype = ("<f4" if float(header[4]) < 0 else ">f4") if floats else ">u2"
    values = np.frombuffer(data, dtype, math.prod(shape), header.end()).reshape(shape)
    return (values[::-1] if floats else values).copy()  # PFM's first row is the bottom one


def _pillow(data: bytes) -> np.ndarray:
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        image = Image.open(io.BytesIO(data), formats=("JPEG", "WEBP", "BMP", "GIF", "PPM", "TIFF", "TGA"))
    except UnidentifiedImageError:
        raise ValueError(
            "it is none of PNG, JPEG, TIFF, EXR, HDR, PFM, NPY, WebP, BMP, GIF, PPM or TGA"
        ) from None
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode in ("L", "RGB", "RGBA", "I", "I;16", "I;16B", "F"):
        return np.array(image)
    return np.array(image.convert("RGBA" if image.has_transparency_data else "RGB"))

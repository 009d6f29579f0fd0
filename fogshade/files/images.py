"""Pictures, at the precision that they have. No transfer curve is applied on the way in or out."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import FogError
from .decoding import MAX_FILE_SIZE, decode
from .disk import PathLike, parsing, read_bytes, write_bytes
from .pixels import as_float, as_integer, as_rgb, checked_image

FLOAT_SUFFIXES = (".exr", ".hdr", ".pfm", ".tif", ".tiff", ".npy")
_ROUNDING = 1e-3  # a float picture may overshoot 0..1 by a quarter of an 8-bit level


def read_image(path: PathLike) -> np.ndarray:
    """(H, W) grey, (H, W, 3) or (H, W, 4), as uint8, uint16 or float32, with row 0 at the top."""
    data = read_bytes(path, MAX_FILE_SIZE)
    with parsing(path, "a picture"):
        return decode_image(data)


def decode_image(data: bytes) -> np.ndarray:
    image = decode(data)
    return checked_image("a picture", image[..., [0, 0, 0, 1]] if image.shape[2:] == (2,) else image)


def write_image(path: PathLike, image: Any) -> None:
    """Write the format that the suffix names, leaving either the whole new file or the old one.

    PNG takes floats in 0..1 as 16 bits. JPEG, HDR, PFM and PPM have no alpha.
    """
    write_bytes(path, encode_image(path, image))


def encode_image(path: PathLike, image: Any) -> bytes:
    """The content that `write_image` gives the file."""
    suffix, image = checked_suffix(path), checked_image("image", image)
    if image.dtype.kind == "f" and suffix not in FLOAT_SUFFIXES:
        low, high = image.min(), image.max()
        if not -_ROUNDING <= low <= high <= 1 + _ROUNDING:
            raise FogError(
                f"{path} can hold values in 0..1; got {low:g} to {high:g}. Write .exr, .tif or .npy instead."
            )
    try:
        return _ENCODERS[suffix](image)
    except (OSError, ValueError, RuntimeError) as error:  # such as a side too long for the format
        raise FogError(f"cannot write {path}: {error}.") from None


def checked_suffix(path: PathLike) -> str:
    """The format that `path` asks for. Call it before the work that would be lost."""
    suffix = Path(path).suffix.lower()
    if suffix not in _ENCODERS:
        raise FogError(f"a picture's name must end in one of {', '.join(_ENCODERS)}; got {path}.")
    return suffix


def _png(image: np.ndarray) -> bytes:
    from imagecodecs import PNG, png_encode

    # On photographs, Paeth with run lengths is as small as zlib's default search, in a tenth of the time.
    image = image if image.dtype == np.uint8 else as_integer(image, np.uint16)
    return bytes(png_encode(image, level=1, strategy=PNG.STRATEGY.RLE, filter=PNG.FILTER.PAETH))


def _saved(save: Callable[..., Any], **options: Any) -> bytes:
    stream = io.BytesIO()
    save(stream, **options)
    return stream.getvalue()


def _without_alpha(image: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(image[..., :3]) if image.ndim == 3 else image


def _pillow(image: np.ndarray, format: str, **options: Any) -> bytes:
    from PIL import Image

    image = as_integer(_without_alpha(image) if format in ("JPEG", "PPM") else image, np.uint8)
    return _saved(Image.fromarray(image).save, format=format, **options)


def _tiff(image: np.ndarray) -> bytes:
    import tifffile

    photometric = "rgb" if image.ndim == 3 else "minisblack"
    options = {"compression": "zlib", "compressionargs": {"level": 1}, "metadata": None}
    return _saved(tifffile.imwrite, data=image, photometric=photometric, **options)


def _exr(image: np.ndarray) -> bytes:
    import OpenEXR

    name = "RGBA"[: image.shape[2]] if image.ndim == 3 else "Y"
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    return _saved(OpenEXR.File(header, {name: as_float(image)}).write)


def _radiance(image: np.ndarray) -> bytes:
    from imagecodecs import rgbe_encode

    return bytes(rgbe_encode(as_float(_without_alpha(as_rgb(image))).clip(0)))


def _pfm(image: np.ndarray) -> bytes:
    header = f"P{'F' if image.ndim == 3 else 'f'}\n{image.shape[1]} {image.shape[0]}\n-1.0\n"
    return header.encode() + as_float(_without_alpha(image))[::-1].astype("<f4").tobytes()


_jpeg = partial(_pillow, format="JPEG", quality=95, subsampling=0)  # fog's smooth ramps show every artefact
_ENCODERS: dict[str, Callable[[np.ndarray], bytes]] = {
    ".png": _png,
    ".jpg": _jpeg,
    ".jpeg": _jpeg,
    ".webp": partial(_pillow, format="WEBP", lossless=True, exact=True, method=0),
    ".bmp": partial(_pillow, format="BMP"),
    ".tga": partial(_pillow, format="TGA"),
    ".ppm": partial(_pillow, format="PPM"),
    ".tif": _tiff,
    ".tiff": _tiff,
    ".exr": _exr,
    ".hdr": _radiance,
    ".pfm": _pfm,
    ".npy": lambda image: _saved(np.save, arr=image),
}
SUFFIXES = tuple(_ENCODERS)

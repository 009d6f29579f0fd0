import io
import struct
import zlib

import numpy as np
import OpenEXR
import pytest
import tifffile
from PIL import Image

from fogshade import FogError, read_image, write_image
from fogshade.files.images import SUFFIXES
from fogshade.files.pixels import linear_from_srgb, srgb_from_linear


def noise(dtype, *channels):
    rng, shape = np.random.default_rng(1), (24, 31, *channels)
    if dtype == "float32":
        return rng.uniform(0, 500, shape).astype(dtype)
    return rng.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def png(width, height, bits, color_type, rows):
    """Assembled from the specification, with no image library."""
    header = struct.pack(">IIBBBBB", width, height, bits, color_type, 0, 0, 0)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows)), b"IEND"
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize("channels", [(), (3,), (4,)])
@pytest.mark.parametrize(
    "kind",
    ["png uint8", "PNG uint16", "tif uint8", "tif uint16", "tiff float32", "exr float32", "npy float32"],
)
def test_lossless_formats_keep_every_value(tmp_path, kind, channels):
    suffix, dtype = kind.split()
    image, path = noise(dtype, *channels)[::-1, ::2], tmp_path / f"névoa densa.{suffix}"
    write_image(path, image)
    np.testing.assert_array_equal(read_image(path), image, strict=True)


@pytest.mark.parametrize("suffix", ["png", "webp", "bmp", "tga", "ppm", "tif"])
def test_pillow_sees_the_pixels_that_were_written(tmp_path, suffix):
    write_image(tmp_path / f"a.{suffix}", noise("uint8", 3))
    with Image.open(tmp_path / f"a.{suffix}") as image:
        np.testing.assert_array_equal(image.convert("RGB"), noise("uint8", 3))


def test_16_bit_rgb_png_keeps_its_low_bytes(tmp_path):
    (tmp_path / "a.png").write_bytes(png(1, 1, 16, 2, [struct.pack(">3H", 1, 258, 65535)]))
    assert read_image(tmp_path / "a.png").tolist() == [[[1, 258, 65535]]]


def test_floats_go_into_png_as_16_bits_and_are_never_clipped_silently(tmp_path):
    write_image(tmp_path / "a.png", [[0.0, 0.25, 1.0]])
    for beyond in (2.0, -1.0, np.nan):
        with pytest.raises(FogError, match=r"0\.\.1.*\.exr"):
            write_image(tmp_path / "a.png", [[0.0, beyond]])
    assert read_image(tmp_path / "a.png").tolist() == [[0, 16384, 65535]]


def test_radiance_keeps_high_values(tmp_path):
    write_image(tmp_path / "a.hdr", noise("float32", 3))
    # Three channels share one exponent and have 8 bits each: a step is 2 for values up to 512.
    np.testing.assert_allclose(read_image(tmp_path / "a.hdr"), noise("float32", 3), atol=2)


@pytest.mark.parametrize(("scale", "order"), [(b"-1.0", "<"), (b"1.0", ">")])
def test_pfm_starts_at_the_bottom_in_either_byte_order(tmp_path, scale, order):
    (tmp_path / "a.pfm").write_bytes(b"PF\n1 2\n" + scale + b"\n" + struct.pack(order + "6f", *range(6)))
    write_image(tmp_path / "b.pfm", read_image(tmp_path / "a.pfm"))
    for name in ("a.pfm", "b.pfm"):
        assert read_image(tmp_path / name).tolist() == [[[3, 4, 5]], [[0, 1, 2]]]


@pytest.mark.parametrize(("mode", "seen"), [("P", "RGB"), ("LA", "RGBA"), ("1", "L")])
def test_palettes_and_low_depths_are_expanded(tmp_path, mode, seen):
    image = Image.fromarray(noise("uint8", 3)).convert(mode)
    image.save(tmp_path / "a.png")
    np.testing.assert_array_equal(read_image(tmp_path / "a.png"), image.convert(seen))


def test_planar_tiff_comes_back_interleaved(tmp_path):
    image = noise("uint16", 3)
    tifffile.imwrite(tmp_path / "a.tif", image.transpose(2, 0, 1), photometric="rgb", planarconfig="separate")
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif"), image)


def test_a_phone_jpeg_stands_upright_whatever_it_is_called(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # a quarter turn
    Image.new("RGB", (8, 4)).save(tmp_path / "a.png", "JPEG", exif=exif)
    assert read_image(tmp_path / "a.png").shape == (8, 4, 3)


def test_exr_data_window_is_placed_in_the_display_window(tmp_path):
    corners = np.array([[0, 0], [3, 2], [2, -1], [4, 0]], np.int32)
    header = {"displayWindow": tuple(corners[:2]), "dataWindow": tuple(corners[2:])}
    OpenEXR.File(header, {"Y": np.float16([[1, 2, 3], [4, 5, 6]])}).write(str(tmp_path / "a.exr"))
    assert read_image(tmp_path / "a.exr").tolist() == [[0, 0, 4, 5], [0] * 4, [0] * 4]


def test_tiled_exr_is_read_whole_or_not_at_all(tmp_path):
    tiles, path = OpenEXR.TileDescription(), tmp_path / "a.exr"
    tiles.xSize = tiles.ySize = 8
    OpenEXR.File({"type": OpenEXR.tiledimage, "tiles": tiles}, {"RGB": noise("float32", 3)}).write(str(path))
    np.testing.assert_array_equal(read_image(path), noise("float32", 3))
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(FogError, match="last pixels"):
        read_image(path)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_truncated_picture_is_one_error_and_no_other_noise(tmp_path, suffix, capfd, caplog):
    path = tmp_path / f"a{suffix}"
    write_image(path, noise("uint8", 3))
    whole = path.read_bytes()
    for length in (0, 3, 12, 40, len(whole) // 2, len(whole) - 60):
        path.write_bytes(whole[:length])
        with pytest.raises(FogError, match=path.name):
            read_image(path)
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


def test_a_header_that_claims_too_much_is_refused(tmp_path):
    npy = io.BytesIO()
    np.lib.format.write_array_header_1_0(npy, {"descr": "<f4", "fortran_order": False, "shape": (10**6,) * 2})
    for data in (
        png(10**5, 10**5, 8, 2, []),
        b"Pf\n99999 99999\n-1\n",
        b"#?RGBE\n\n-Y 99999 +X 99999\n",
        npy.getvalue(),
    ):
        (tmp_path / "a").write_bytes(data)
        with pytest.raises(FogError, match="may have 268,435,456 pixels"):
            read_image(tmp_path / "a")


@pytest.mark.parametrize(
    ("name", "image", "message"),
    [
        ("a.txt", np.zeros((2, 2)), "must end in"),
        ("a.png", np.zeros((2, 2, 5)), "shape"),
        ("a.png", np.zeros((2, 2), np.int64), "int64"),
        ("a.webp", np.zeros((1, 17000), np.uint8), "cannot write"),
    ],
)
def test_a_failed_write_leaves_the_old_file(tmp_path, name, image, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(FogError, match=message):
        write_image(tmp_path / name, image)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_half_the_light_is_level_188():
    assert round(255 * float(srgb_from_linear(0.5))) == 188
    levels = np.arange(256) / 255
    np.testing.assert_allclose(srgb_from_linear(linear_from_srgb(levels)), levels, atol=1e-12)  # float64

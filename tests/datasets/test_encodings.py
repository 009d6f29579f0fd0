"""Depth as data sets and models store it. Each file is written here as its makers describe it."""

import json
import re
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from fogshade import FogError, read_depth, read_image, write_image
from fogshade.datasets import DepthFormat, Lens
from fogshade.depth import from_inverse
from fogshade.photographs.public_datasets import DATASETS
from fogshade.photographs.reading import read_photograph

# A road from 2 m at the bottom to 12 m, under four rows of sky.
GROUND = np.tile(np.linspace(12, 2, 20, dtype=np.float32)[:, None], 32)
SCENE = np.vstack([np.full((4, 32), np.inf, np.float32), GROUND])
SKY = np.isinf(SCENE)
KITTI_DISPARITY = np.uint16(np.rint(721.5 * 0.54 / SCENE * 256))
NOISE = np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)
COLOR_MAPPED = np.uint8(np.dstack([GROUND * 20, GROUND * 9, 255 - GROUND * 20]))
CAMERA = {
    "intrinsic": {"fx": 40.0, "fy": 40.0, "u0": 10.0, "v0": 6.0},
    "extrinsic": {"baseline": 0.25, "pitch": 0.1, "z": 1.2},
}


@pytest.fixture(autouse=True)
def _picture(data):
    write_image("a.png", np.full((24, 32, 3), 30, np.uint8))


def put(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, bytes):
        Path(name).write_bytes(content)
    elif name.endswith(".npy"):
        np.save(name, content)
    else:
        Image.fromarray(content).save(name)
    return name


def steps(per_metre, sky=65535):
    return np.where(SKY, sky, np.rint(SCENE * per_metre)).astype(np.uint16)


def dpt(depth):
    return struct.pack("<fii", 202021.25, 32, 24) + depth.astype("<f4").tobytes()


def tartanair_v2():
    """Its devkit views OpenCV's BGRA bytes as a little-endian float."""
    return np.minimum(SCENE, 9900).astype("<f4")[..., None].view(np.uint8)[..., [2, 1, 0, 3]]


def carla():
    number = np.rint(np.minimum(SCENE.astype(float), 1000) / 1000 * (256**3 - 1)).astype(int)
    return np.uint8(np.dstack([number % 256, number // 256 % 256, number // 65536, number * 0 + 255]))


@pytest.mark.parametrize(
    ("dataset", "name", "content"),
    [
        ("kitti", "d.png", steps(256)),
        ("NYU", "d.png", steps(1000)),
        ("nyu", "d.npy", SCENE),
        ("tum", "d.png", steps(5000)),
        ("Virtual KITTI 2", "d.png", steps(100)),
        ("tartanair", "d.npy", np.minimum(SCENE, 9900)),
        ("tartanair", "d.png", tartanair_v2()),
        ("sintel", "d.dpt", dpt(np.minimum(SCENE, 1e11))),
        ("carla", "d.png", carla()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_data_set_gives_metres_and_sky(dataset, name, content):
    depth = read_photograph("a.png", put(name, content), dataset=dataset).depth
    np.testing.assert_allclose(depth, SCENE, atol=0.0051)  # half of the coarsest step


@pytest.mark.parametrize(
    ("disparity", "camera"),
    [
        ("disparity/val/ulm/ulm_1_2_disparity.png", "camera/val/ulm/ulm_1_2_camera.json"),
        ("disparity_all/disparity/ulm_1_2_disparity.png", "camera_all/camera/ulm_1_2_camera.json"),
        ("ulm_1_2_disparity.png", "ulm_1_2_camera.json"),
    ],
)
def test_cityscapes_goes_by_each_picture_s_camera(disparity, camera):
    put(disparity, np.uint16(np.rint(10 / SCENE * 256) + 1))
    with pytest.raises(FogError, match="no camera file"):
        read_photograph("a.png", disparity, dataset="cityscapes")
    put(camera, json.dumps(CAMERA).encode("utf-8-sig"))
    photograph = read_photograph("a.png", disparity, dataset="cityscapes")
    np.testing.assert_allclose(photograph.depth, SCENE, rtol=0.0024)  # half a step in 213
    np.testing.assert_allclose(photograph.camera.eye, (0, 1.2, 0), atol=1e-9)
    assert photograph.camera.view[2, 1] == pytest.approx(np.sin(0.1)), "a positive pitch looks down"
    put(camera, json.dumps(CAMERA).replace("0.1", '"0.1"').encode())
    with pytest.raises(FogError, match="pitch must be a number"):
        read_photograph("a.png", disparity, dataset="cityscapes")


def test_sintel_s_camera_is_found():
    put("camdata_left/cave/frame_1.cam", struct.pack("<f21d", 202021.25, 64, 0, 15.5, 0, 64, 11.5, *[0] * 15))
    photograph = read_photograph("a.png", put("depth/cave/frame_1.dpt", dpt(SCENE)), dataset="sintel")
    assert photograph.camera.projection[0, 0] == 4


@pytest.mark.parametrize("lens", [Lens((12, 12, 15.5, 11.5)), Lens(fov_y=90)])
def test_radial_distance_becomes_planar(lens):
    rows, columns = np.indices(SCENE.shape)
    put("d.npy", SCENE * np.sqrt(144 + (rows - 11.5) ** 2 + (columns - 15.5) ** 2) / 12)
    depth = read_photograph("a.png", "d.npy", DepthFormat(distance="radial"), lens=lens).depth
    np.testing.assert_allclose(depth, SCENE, rtol=1e-6)


@pytest.mark.parametrize(("scale", "shift", "dtype"), [(1, 0, "f4"), (700, -200, "f8"), (1e5, 9, "u2")])
def test_inverse_depth_has_any_scale_and_shift_and_its_zero_is_sky(scale, shift, dtype):
    name = put("d.npy", np.where(SKY, 0, scale / SCENE + shift).astype(dtype))
    depth = read_photograph("a.png", name, DepthFormat(inverse=(2, 12), refine=False)).depth
    np.testing.assert_allclose(depth, SCENE, rtol=2e-4)  # one step of the integers


@pytest.mark.parametrize("border", [False, True])
def test_a_model_s_sky_is_far_though_enlarging_made_its_outlines_ring(border):
    small = np.full((96, 384), 20, np.float32)
    small[40:, : 384 if border else 200] = 900
    large = np.asarray(Image.fromarray(small).resize((1152, 288), Image.Resampling.BICUBIC))
    assert large.min() < -20, "this case does not ring"
    depth = from_inverse(large, 3, 200)
    assert depth[:115] == pytest.approx(200, rel=1e-3)


@pytest.mark.parametrize("shape", [(40, 3000), (3000, 40), (600, 600)])
def test_a_slope_of_inverse_depth_is_not_taken_for_ringing(shape):
    inverse = np.linspace(1 / 200, 1 / 3, shape[0])[:, None] + np.zeros(shape)
    inverse[5:9, 5:9] = np.nan
    np.testing.assert_allclose(from_inverse(7 * inverse + 1, 3, 200), 1 / inverse, rtol=1e-6)


def test_zero_disparity_is_a_hole_in_floats_as_in_integers():
    sparse = np.uint16(1000 / SCENE) * (np.random.default_rng(0).random(SCENE.shape) < 0.3)
    format = DepthFormat(1, disparity=(1000, 1))
    from_floats = read_photograph("a.png", put("d.npy", np.float32(sparse)), format).depth
    assert np.array_equal(from_floats, read_photograph("a.png", put("d.png", sparse), format).depth)
    assert from_floats.max() < 13


@pytest.mark.parametrize("folder", ["disp_occ_0", "disp_noc_0", "disp_occ", "disp_noc"])
def test_kitti_s_stereo_sets_hold_disparity(folder):
    name = put(f"{folder}/000000_10.png", KITTI_DISPARITY)
    depth = read_photograph("a.png", name, DepthFormat(refine=False), dataset="kitti").depth
    np.testing.assert_allclose(depth[4:], GROUND, rtol=1e-4)  # half a step in 8,000


@pytest.mark.parametrize("dataset", ["nyu", "tum"])
def test_naming_a_set_keeps_the_warning_of_backwards_depth(dataset):
    assert "backwards" in read_photograph("a.png", put("d.png", KITTI_DISPARITY), dataset=dataset).warning


def test_distance_that_is_said_to_be_disparity_is_doubted():
    photograph = read_photograph(
        "a.png", put("d.npy", GROUND.repeat(2, 0)[:24] ** 2), DepthFormat(disparity=(9, 1))
    )
    assert "backwards" in photograph.warning


@pytest.mark.parametrize(
    ("content", "fits"),
    [
        (carla(), "carla"),
        (tartanair_v2(), "tartanair"),
        (NOISE, None),
        (COLOR_MAPPED, None),
        (COLOR_MAPPED * np.uint8([1, 1, 0]), None),
    ],
    ids=["carla", "tartanair", "photograph", "colour map", "map without blue"],
)
def test_a_set_is_advised_and_accepted_only_if_the_file_fits_it(content, fits):
    put("d.png", content)
    for dataset in {None, *DATASETS} - {fits} if fits else {None, *DATASETS}:
        with pytest.raises(FogError) as refusal:
            read_photograph("a.png", "d.png", dataset=dataset)
        assert re.findall(r"--dataset (\w+)", str(refusal.value)) == ([fits] if fits else [])


@pytest.mark.parametrize(
    ("name", "content", "flags", "status"),
    [
        ("d.npy", np.tile(np.linspace(1, 0, 32) ** 4, (24, 1)), "", 2),
        ("d.npy", 1 / SCENE - 0.3 + np.linspace(0, 0.01, 32), "", 2),
        ("d_disparity.png", steps(256), "--depth-scale 256", 2),
        ("disp_occ_1/d.png", steps(256), "--depth-scale 256", 2),
        ("d.npy", 900 / SCENE, "", 0),
        ("d.png", np.uint16(np.linspace(0, 65535, 768).reshape(32, 24).T), "--depth-scale 1000", 0),
    ],
    ids=["0 to 1", "negative", "name", "folder", "raw", "0 to 65535"],
)
def test_inverse_depth_is_never_fogged_backwards_without_a_word(cli, name, content, flags, status):
    command = "apply", "a.png", put(name, content), "-o", "b.png", *flags.split()
    found, _, said = cli(*command)
    assert (found, Path("b.png").exists()) == (status, status == 0)
    assert "backwards" in said and "--inverse-depth" in said
    found, _, said = cli(*command, "--depth-is", "planar")
    assert found == 0 and "backwards" not in said


@pytest.mark.parametrize("depth", [SCENE, np.minimum(SCENE, 12) / 12, np.where(SKY, -1, SCENE)])
def test_distance_is_not_doubted(depth):
    assert read_photograph("a.png", put("display/dispatch.npy", depth)).warning == ""


@pytest.mark.parametrize("sky", [10000, 1000, 655.35, 65504, 1e10])
def test_the_default_fog_suits_the_scene_and_not_its_sky(cli, sky):
    said = cli("apply", "a.png", put("d.npy", np.minimum(SCENE, sky)), "-o", "b.png")[2]
    assert "--visibility 48 " in said  # 11 m, the 90th percentile, times ln 20 / ln 2


def test_only_a_plateau_of_255_is_saturated():
    ramp = np.arange(1, 256, dtype=np.uint8)[None]
    assert read_depth(put("d.png", ramp), 1).max() == 255
    assert read_depth(put("d.png", np.pad(ramp, ((0, 0), (0, 99)), "edge")), 1).max() == np.inf


def test_grey_depth_in_a_colour_jpeg_is_read():
    grey = np.uint8(np.minimum(SCENE, 13) * 15)
    tinted = np.dstack([grey] * 3) + np.random.default_rng(0).integers(0, 3, (24, 32, 3), np.uint8)
    Image.fromarray(tinted).save("d.jpg", quality=98, subsampling=0)
    np.testing.assert_allclose(read_depth("d.jpg", 1), grey + 1, atol=3)  # the tint, and JPEG's own error


@pytest.mark.parametrize(
    ("name", "content", "flags", "message"),
    [
        ("d.png", carla(), "", "--dataset carla"),
        ("d.png", np.uint8(np.dstack([steps(9, 255)] * 3)), "--dataset carla", "grey preview"),
        ("disp_occ_0/d.png", KITTI_DISPARITY, "--depth-scale 256", "Pass --dataset kitti"),
        ("disp_occ_0/d.png", KITTI_DISPARITY, "--dataset kitti --depth-is planar", "Leave out --depth-is"),
        ("disp_occ_1/d.png", KITTI_DISPARITY, "--dataset kitti", "named as disparity"),
        ("d.png", KITTI_DISPARITY, "--dataset kitti", "backwards"),
        ("d_disparity.png", KITTI_DISPARITY, "--dataset nyu", "Pass --disparity"),
        ("d.png", np.uint8(steps(20, 255)), "--dataset nyu", "8-bit integers"),
        ("depth/1305031102.160407.png", steps(5000), "", "--dataset tum"),
        ("d.png", steps(256), "--dataset sintel", "stores floats"),
        ("d.npy", SCENE * 1000, "--dataset nyu", "--depth-scale 0.001"),
        ("d.dpt", dpt(SCENE)[:99], "", "cut short"),
        ("d.hdf5", b"\x89HDF\r\n\x1a\n", "", "HDF5"),
        ("d.npy", SCENE, "--dataset waymo", "kitti, cityscapes"),
        ("d.npy", SCENE, "--inverse-depth 9,2", "beyond near"),
        ("d.npy", SCENE, "--inverse-depth 9", "NEAR,FAR"),
        ("d.npy", SCENE, "--inverse-depth 1,9 --disparity 1,1", "only one"),
        ("d.npy", SCENE, "--depth-is radial", "--intrinsics"),
        ("d.npy", SCENE, "--dataset sintel --distance radial", "no camera file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_gives_the_true_reason(cli, name, content, flags, message):
    status, _, said = cli("apply", "a.png", put(name, content), "-o", "b.png", *flags.split())
    assert (status, said.count("\n")) == (2, 1) and message in said


@pytest.mark.parametrize(
    ("name", "sky", "rest", "flags"),
    [
        ("m.png", 255, 0, ""),
        ("m.png", 1, 0, ""),
        ("m.jpg", 255, 0, ""),
        ("m_gtFine_labelIds.png", 23, 7, ""),
        ("m_labelTrainIds.png", 10, 0, ""),
        ("m.png", 23, 7, "--dataset kitti"),
        ("m.png", 2, 9, "--sky-label 2"),
        ("m.png", (70, 130, 180), (128, 64, 128), ""),
        ("m.png", (6, 230, 230), (1, 2, 3), "--sky-label 6,230,230"),
    ],
)
def test_the_sky_comes_from_a_mask_or_from_labels(cli, name, sky, rest, flags):
    put(name, np.uint8(np.where(SKY[..., None], sky, rest).squeeze()))
    command = "apply", "a.png", put("d.npy", np.minimum(SCENE, 12)), "-o", "f.npy", "--factor", "--sky", name
    assert cli(*command, *flags.split())[0] == 0
    np.testing.assert_array_equal(read_image("f.npy") == 0, SKY)


def test_labels_may_be_a_palette_s_indices_and_are_never_guessed():
    labels = Image.fromarray(np.uint8(np.where(SKY, 2, 5)))
    labels.save("grey.png")
    labels.putpalette(range(18))
    labels.save("palette.png")
    put("d.npy", np.minimum(SCENE, 12))
    assert np.array_equal(read_photograph("a.png", "d.npy", sky="palette.png", sky_label=2).depth, SCENE)
    for name in ("grey.png", "palette.png"):
        with pytest.raises(FogError, match="--sky-label"):
            read_photograph("a.png", "d.npy", sky=name)


@pytest.mark.parametrize("is_disparity", [False, True])
@pytest.mark.parametrize(
    ("noise", "has_holes", "refine", "is_kept"),
    [
        (0.05, True, None, False),
        (0.05, True, False, True),
        (0.05, False, None, True),
        (0.05, False, True, False),
        (0, True, None, True),
    ],
)
def test_only_a_sensor_s_depth_is_refined_unless_the_user_says_so(
    is_disparity, noise, has_holes, refine, is_kept
):
    write_image("a.png", np.full((96, 128, 3), 30, np.uint8))
    road = np.linspace(0.1, 0.5, 96)[:, None] * np.random.default_rng(0).normal(1, noise, (96, 128))
    stored = np.float32(road if is_disparity else 1 / road)
    stored[0, 0] *= not has_holes
    format = DepthFormat(disparity=(1, 1) if is_disparity else None, refine=refine)
    depth = read_photograph("a.png", put("d.npy", stored), format).depth
    assert np.allclose(depth[1:], 1 / road[1:], rtol=1e-5) == is_kept


def test_the_command_says_how_much_it_took_for_sky(cli):
    write_image("a.png", np.uint8(np.where(SKY[..., None], (130, 180, 240), 30)))
    depth = put("d.npy", np.where(SKY, 0, 5 * SCENE))
    assert "16.7% of the picture is taken for sky" in cli("apply", "a.png", depth, "-o", "b.png")[2]

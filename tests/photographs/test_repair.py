"""Depth repair, against depth that is known."""

import middlebury
import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from streets import street

from fogshade import FogError
from fogshade.depth import fill_holes
from fogshade.photographs.repair import repair_depth


@pytest.mark.parametrize(("spoil", "limit"), [(middlebury.lidar, 1.1), (middlebury.stereo, 2)])
def test_a_spoiled_real_scene_comes_back(spoil, limit):
    color, truth = middlebury.motorcycle()
    spoiled = spoil(truth, seed=11)
    assert middlebury.error(fill_holes(spoiled), truth) > 1.8 * limit, "this case is too easy"
    assert middlebury.error(repair_depth(color, spoiled), truth) <= limit


@pytest.mark.parametrize("holes", [False, True])
def test_refining_moves_a_torn_outline_to_the_picture_s_without_a_halo(holes):
    color, truth = street(3)
    truth = np.minimum(truth, 90)
    torn = truth.copy()
    random = np.random.default_rng(0)
    for row in range(45, 170, 5):  # the house's edge, in steps that are up to 5 pixels too wide
        torn[row : row + 5, 330 : 330 + random.integers(6)] = 30
    if holes:
        torn[-9:] = 0

    def error(refine):
        return abs(np.exp(-0.02 * repair_depth(color, torn, refine=refine)) - np.exp(-0.02 * truth))[60:160]

    assert error(False)[:, 330:335].max() > 0.3
    assert error(True)[:, 300:370].max() < 0.08, "the outline itself is blurred by under a pixel"
    assert error(True)[:, np.r_[300:324, 336:370]].max() < 0.038, "a tenth of the step in f"


@pytest.mark.parametrize("spoil", [middlebury.lidar, middlebury.stereo])
def test_repair_beats_the_nearest_neighbour(spoil):
    color, truth = middlebury.motorcycle()
    spoiled = spoil(truth, seed=12)
    nearest = middlebury.error(middlebury.nearest_neighbour(spoiled), truth)
    assert middlebury.error(repair_depth(color, spoiled), truth) < 0.8 * nearest


def test_depth_without_holes_is_kept_whatever_the_picture_shows():
    color, truth = street()
    depth = np.where(np.isinf(truth), np.float32(70), truth)
    depth[100, 100] = 1e4
    np.testing.assert_array_equal(repair_depth(color, depth), depth, strict=True)


@pytest.mark.parametrize("size", [(107, 53), (80, 40)])
def test_small_depth_is_enlarged_along_the_picture_s_edges(size):
    color, truth = street()
    small = np.array(Image.fromarray(truth).resize(size, Image.Resampling.NEAREST))
    blocky = np.array(Image.fromarray(small).resize((320, 160), Image.Resampling.NEAREST))
    wrong = [
        np.mean(abs(np.exp(-d / 30) - np.exp(-truth / 30)) > 0.15)
        for d in (repair_depth(color, small), blocky)
    ]
    assert wrong[0] < wrong[1] / 5


def test_light_guides_as_its_srgb_does():
    color, truth = street()
    returns = middlebury.lidar(np.where(np.isinf(truth), 0, truth))
    encoded = color / 255
    light = np.where(encoded < 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    np.testing.assert_array_equal(repair_depth(light, returns, linear=True), repair_depth(color, returns))


@pytest.mark.filterwarnings("error")
@given(
    arrays(
        np.float32,
        array_shapes(min_dims=2, max_dims=2, max_side=19),
        elements=st.sampled_from([0, -1, np.nan, np.inf, 2.0**-9, 1, 7, 2.0**100]),
    ),
    st.sampled_from([(), (3,), (4,)]),
    st.integers(1, 3),
    st.integers(0, 255),
    st.sampled_from([None, True]),
)
@example(np.ones((1, 1), np.float32), (3,), 1, 0, True)
def test_any_depth_comes_back_whole_and_no_nearer_than_it_was(depth, channels, scale, darkest, refine):
    assume((depth > 0).any())
    shape = depth.shape[0] * scale, depth.shape[1] * scale
    color = np.random.default_rng(0).integers(darkest, 256, (*shape, *channels), np.uint8)
    repaired = repair_depth(color, depth, refine=refine)
    assert repaired.shape == shape and repaired.dtype == np.float32
    assert repaired.min() >= depth[depth > 0].min() * 0.9999  # float32 sums


@pytest.mark.parametrize(
    ("depth", "message"),
    [
        (np.ones((4, 4)), "same ratio"),
        (np.zeros((4, 8)), "nothing to fill"),
        (np.ones((4, 8), int), "floats"),
    ],
)
def test_what_cannot_be_repaired_is_refused(depth, message):
    with pytest.raises(FogError, match=message):
        repair_depth(np.zeros((4, 8, 3), np.uint8), depth)

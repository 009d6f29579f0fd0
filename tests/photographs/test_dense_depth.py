"""Which dense depth is refined, and what that does to a sensor's faults."""

import cv2
import middlebury
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage.data import stereo_motorcycle
from streets import street

from fogshade.photographs.guided import Samples
from fogshade.photographs.repair import repair_depth
from fogshade.photographs.speckles import speckle_weights


def measured(truth, seed=0):
    """With noise of 0.3% and a few small holes, as from an RGB-D camera."""
    depth = truth * np.random.default_rng(seed).normal(1, 0.003, truth.shape).astype(np.float32)
    depth[5::40, 5::40] = 0
    return depth


def yard():
    """A street whose sky is a wall, so that every pixel has a depth."""
    color, truth = street(2, (90, 80, 70))
    return color, np.minimum(truth, 45)


def matched_by(matcher):
    left, right = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in stereo_motorcycle()[:2])
    disparity = matcher.compute(left, right) / np.float32(16)
    return np.divide(300, disparity, np.zeros_like(disparity), where=disparity > 0)


@pytest.mark.parametrize(
    "matcher",
    [cv2.StereoBM.create(64, 9), cv2.StereoSGBM.create(0, 64, 5, P1=200, P2=800, uniquenessRatio=10)],
    ids=["blocks", "semi-global"],
)
def test_a_real_matcher_s_depth_is_refined_and_beats_the_nearest_neighbour(matcher):
    color, truth = middlebury.motorcycle()
    depth = matched_by(matcher)
    default, unrefined, nearest = (
        middlebury.error(each, truth)
        for each in (
            repair_depth(color, depth),
            repair_depth(color, depth, refine=False),
            middlebury.nearest_neighbour(depth),
        )
    )
    assert default < unrefined < nearest


@pytest.mark.parametrize("stored_as", [np.float32, np.float16])
def test_a_scanner_s_exact_depth_is_kept_around_its_holes(stored_as):
    color, truth = middlebury.motorcycle()
    truth = truth.astype(stored_as).astype(np.float32)
    changed = (repair_depth(color, truth) != truth)[truth > 0]
    assert changed.mean() < 1e-4, "a few far pixels between holes are taken for false matches"


@settings(max_examples=20)
@given(st.floats(0.01, 1e4), st.floats(1.5, 20), st.integers(40, 150))
def test_a_rendered_ball_on_an_empty_background_is_kept(unit, distance, radius):
    y, x = (np.indices((160, 240)) - np.reshape((80, 120), (2, 1, 1))) / radius
    is_ball = x * x + y * y < 0.98
    is_ball[0, 0] = False
    depth = np.float32(is_ball * unit * (distance - np.sqrt(np.maximum(1 - x * x - y * y, 0))))
    repaired = repair_depth(np.full((160, 240, 3), 40, np.uint8), depth)
    np.testing.assert_array_equal(repaired[is_ball], depth[is_ball])


def test_whole_disparities_are_noise_though_some_steps_are_wide():
    color, truth = yard()
    steps = 300 / np.rint(300 / truth)
    steps[:60] = 0
    repaired = repair_depth(color, steps)
    assert middlebury.error(repaired[130:], truth[130:]) < middlebury.error(steps[130:], truth[130:])


def test_noisy_depth_without_holes_is_kept():
    color, truth = yard()
    depth = np.where(measured(truth) > 0, measured(truth), truth)
    np.testing.assert_array_equal(repair_depth(color, depth), depth)


@pytest.mark.parametrize("false_depth", [3, 150])
def test_a_speckle_that_the_picture_does_not_show_is_removed(false_depth):
    color, truth = yard()
    truth[:122] = 20
    color[:122] = color[0, 0]
    depth = measured(truth)
    depth[45:70, 400:425] = false_depth
    assert repair_depth(color, depth)[40:75, 395:430] == pytest.approx(20, rel=0.05)


def test_a_pole_a_sign_over_it_and_a_thing_that_the_picture_shows_are_no_speckles():
    color, truth = yard()
    pole, sign, lamp, speckle = (
        np.s_[35:110, 400:410],
        np.s_[12:30, 395:415],
        np.s_[45:65, 300:320],
        np.s_[45:65, 500:520],
    )
    for part in (pole, sign, lamp, speckle):
        truth[part] = 8
    color[lamp] = (200, 30, 30)
    everywhere = np.ones_like(truth)
    weights = speckle_weights(color, Samples(1 / truth, everywhere), 1 / truth, everywhere, 0 * everywhere)
    assert min(np.median(weights[part]) for part in (pole, sign, lamp)) > 0.5
    assert weights[speckle].max() < 0.01

"""Stereo's false depth below a road, and real drops, which stay."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from streets import street

from fogshade import repair_depth
from fogshade.photographs.ground import raised_to_ground

SHAPE = 240, 400
PATCH = np.s_[170:230, 220:380]


def road(horizon=100, roll=0.0):
    """Inverse depth, with a wall at 100 m."""
    rows, columns = np.indices(SHAPE, np.float32)
    return np.maximum((rows - horizon + roll * (columns - 200)) / 700, 0.01)


def noisy(values):
    return values * np.random.default_rng(0).normal(1, 0.01, values.shape).astype(np.float32)


def scraps(shape, seed=0):
    """True in about half of the pixels, in blobs."""
    return ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 2) > 0


@settings(max_examples=25)
@given(st.integers(30, 130), st.floats(-0.1, 0.1), st.floats(0.1, 0.6), st.floats(1e-3, 1e3))
def test_scraps_below_any_road_are_put_on_it(horizon, roll, false_share, unit):
    truth = unit * road(horizon, roll)
    measured = noisy(truth)
    measured[PATCH] *= false_share * scraps(SHAPE)[PATCH]
    result = raised_to_ground(measured)
    np.testing.assert_allclose(result, truth * (measured > 0), rtol=0.06)  # the noise reaches 5%
    result[PATCH] = measured[PATCH]
    np.testing.assert_array_equal(result, measured)


def test_a_drop_that_was_measured_whole_stays_though_its_rim_has_holes():
    measured = noisy(road())
    measured[164:236, 214:386] = 0
    measured[PATCH] = noisy(road())[PATCH] / 2
    np.testing.assert_array_equal(raised_to_ground(measured), measured)


def test_scraps_of_floor_beyond_a_table_that_is_seen_from_above_stay():
    measured = noisy(road(horizon=-150))
    measured[:60] *= scraps(SHAPE)[:60] / 2
    np.testing.assert_array_equal(raised_to_ground(measured), measured)


@pytest.mark.parametrize("seed", range(3))
def test_a_thicket_has_no_ground(seed):
    random = np.random.default_rng(seed)
    leaves = random.uniform(0.05, 0.5, (30, 50)).repeat(8, 0).repeat(8, 1)
    measured = np.float32(leaves * scraps(SHAPE, seed))
    np.testing.assert_array_equal(raised_to_ground(measured), measured)


def test_repair_leaves_no_blotch_on_a_falsely_matched_road_unless_it_may_not_refine():
    color, truth = street(2)
    patch = np.s_[215:310, 60:330]
    depth = noisy(np.where(truth < np.inf, truth, 0))
    depth[patch] *= scraps(depth.shape)[patch]
    matched_rightly = repair_depth(color, depth)
    depth[patch] *= 16 / truth[patch]
    np.testing.assert_allclose(repair_depth(color, depth)[patch], matched_rightly[patch], rtol=0.02)
    assert np.median(repair_depth(color, depth, refine=False)[patch]) > 15

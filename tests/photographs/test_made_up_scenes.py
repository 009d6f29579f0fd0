"""The scenes and the sensors that scripts/fitting makes up. A wrong label there would be learned silently."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from scripts.fitting import sensors
from scripts.fitting.props import with_prop
from scripts.fitting.scenes import empty_plain, reframed

seeds = st.integers(0, 10_000)


@settings(max_examples=8)
@given(seeds)
def test_a_prop_changes_the_picture_only_where_it_changes_the_labels(seed):
    random = np.random.default_rng(seed)
    before = reframed(empty_plain(random), random)
    after = with_prop(before, random)
    is_relabelled = (after.sky != before.sky) | (after.depth != before.depth)
    assert is_relabelled.any()
    assert np.array_equal(after.color[~is_relabelled], before.color[~is_relabelled])
    assert (after.sky >= -1e-6).all() and (after.sky <= before.sky + 1e-6).all()
    assert np.isfinite(after.depth).all() and after.depth.min() > 0


@settings(max_examples=8)
@given(seeds)
def test_a_lidar_measures_the_ground_and_not_the_sky(seed):
    random = np.random.default_rng(seed)
    scene = empty_plain(random)
    returns = sensors.lidar(scene, random)
    assert not returns[ndimage.minimum_filter(scene.sky, 61) == 1].any()  # beams miss by under 30 pixels
    assert 0.8 < np.median(returns[returns > 0] / scene.depth[returns > 0]) < 1.25


@settings(max_examples=8)
@given(seeds)
def test_stereo_is_right_for_most_of_the_ground(seed):
    random = np.random.default_rng(seed)
    scene = empty_plain(random)
    depth = sensors.stereo(scene, random)
    on_ground = (depth > 0) & (scene.sky == 0)
    assert np.isfinite(depth).all() and depth.min() == 0
    assert 0.8 < np.median(depth[on_ground] / scene.depth[on_ground]) < 1.25

"""The steps around the model, on patches that the tests make up."""

import numpy as np
import pytest
from scipy.special import logit

from fogshade.photographs.guided import resized
from fogshade.photographs.learned.alignment import aligned
from fogshade.photographs.learned.head import Prediction
from fogshade.photographs.learned.sky_matte import sky_matte
from fogshade.photographs.patches import Measurements

GRID, SHAPE = (20, 30), (200, 300)
WALL, TREE, CAR = np.s_[:12, :15], np.s_[:12, 15:], np.s_[12:]


def scene():
    """Each patch's true depth, and the patches as a model without faults would read them."""
    depth, features = np.empty(GRID, np.float32), np.empty((*GRID, 3), np.float32)
    for place, distance, kind in zip((WALL, TREE, CAR), (20, 60, 8), np.eye(3), strict=True):
        depth[place], features[place] = distance, kind
    return depth, Prediction(np.full(GRID, -9, np.float32), np.log(depth / 5), features)


def returns_of(depth, top=0):
    inverse = np.zeros(SHAPE, np.float32)
    inverse[top::5, ::3] = np.kron(1 / depth, np.ones((10, 10)))[top::5, ::3]
    return Measurements.of(inverse)


def test_what_no_beam_reaches_keeps_the_model_s_depth_in_the_sensor_s_unit():
    depth, prediction = scene()
    result = np.exp(aligned(prediction, returns_of(depth, top=120)))
    np.testing.assert_allclose(result[CAR], 8, rtol=0.02)
    np.testing.assert_allclose(result, depth, rtol=0.25)  # the model's contrast is raised by a tenth


def test_a_few_beams_correct_the_whole_of_a_thing_that_the_model_misjudged():
    depth, prediction = scene()
    prediction.log_depth[WALL] += np.log(1.5)
    result = np.exp(aligned(prediction, returns_of(depth, top=70)))
    np.testing.assert_allclose(result[7:], depth[7:], rtol=0.06)
    assert np.median(result[4:7, :15]) < 22.5, "three quarters of the error of 10 m are gone"


def test_a_false_patch_of_measurements_is_outvoted():
    depth, prediction = scene()
    spoiled = depth.copy()
    spoiled[5, 5] = 200
    assert np.exp(aligned(prediction, returns_of(spoiled)))[5, 5] == pytest.approx(20, rel=0.05)


def test_a_patch_s_sky_goes_to_the_gaps_in_a_tree_and_not_to_a_wall_of_the_same_colour():
    color, is_sky = np.full((*SHAPE, 3), 235, np.uint8), np.zeros(SHAPE, bool)
    is_sky[:80] = True
    color[80:, :150] = 30, 50, 30
    gaps = np.s_[100:160:4, 20:120:4]
    color[gaps], is_sky[gaps] = 235, True
    color[80:84, 150:] = 90  # the wall's roof
    color[20:80, 203:206], is_sky[20:80, 203:206] = 40, False  # a mast
    matte = sky_matte(color, logit(resized(is_sky, GRID).clip(1e-3, 1 - 1e-3)))
    assert matte[is_sky].min() > 0.9
    assert matte[~is_sky].max() < 0.2, "which would add a twentieth of the scene's far distance"


def test_a_pixel_that_a_twig_half_covers_is_partly_sky():
    color = np.full((*SHAPE, 3), 220, np.uint8)
    color[:, 100:103], color[:, 103] = 20, 120
    matte = sky_matte(color, logit(resized((color[..., 0] - 20) / 200, GRID).clip(1e-3, 1 - 1e-3)))
    assert matte[:, 101].max() < 0.05 and matte[:, 105].min() == 1
    assert 0.4 < matte[:, 103].min() <= matte[:, 103].max() < 0.7


def test_a_smooth_trunk_among_twigs_is_not_taken_for_the_sky_s_colour():
    color, is_sky = np.full((*SHAPE, 3), (130, 170, 240), np.uint8), np.ones(SHAPE, bool)
    for thing in (np.s_[:, :280:4], np.s_[:, 147:154]):
        color[thing], is_sky[thing] = 50, False
    matte = sky_matte(color, np.full(GRID, logit(is_sky.mean())))
    assert matte[:, 148:153].max() < 0.2 and matte[is_sky].min() > 0.9


def test_a_dark_sign_is_no_mix_of_the_sky_and_its_vivid_letters():
    color, is_sky = np.full((*SHAPE, 3), (150, 150, 165), np.uint8), np.ones(SHAPE, bool)
    color[:] += np.linspace(0, 80, SHAPE[1], dtype=np.uint8)[:, None]
    sign = np.s_[85:115, 105:195]
    color[sign], is_sky[sign] = (70, 70, 100), False
    color[90:110, 110:190:8] = 230, 210, 30
    assert sky_matte(color, logit(resized(is_sky, GRID).clip(0.2, 1 - 1e-3)))[sign].max() < 0.2

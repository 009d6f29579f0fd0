"""The network of --repair-model, with its real weights, on scenes whose depth is known exactly."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fogshade.photographs.guided import resized
from fogshade.photographs.learned.evidence import Reading
from fogshade.photographs.learned.fusion import fused
from fogshade.photographs.learned.head import Prediction
from fogshade.photographs.lidar import Sweep

pytestmark = pytest.mark.linux

GRID, SHAPE = (16, 24), (240, 360)


def completed(color, truth, returns):
    """The model is taken to know each patch's mean depth, and to see no sky."""
    features = resized(color, GRID) + np.random.default_rng(0).normal(0, 3, (*GRID, 3))
    prediction = Prediction(np.full(GRID, -9, np.float32), resized(np.log(truth), GRID), features)
    inverse = np.divide(1, returns, out=np.zeros(SHAPE, np.float32), where=returns > 0)
    reading = Reading.of_sweep(Sweep.of(inverse, SHAPE))
    return 1 / fused(color, prediction, np.zeros(SHAPE, np.float32), reading)


def scanned(depth):
    returns = np.zeros_like(depth)
    returns[3::8, ::3] = depth[3::8, ::3]
    return returns


def grainy(color):
    return np.random.default_rng(1).normal(color, 3, (*SHAPE, 3)).astype(np.uint8)


def test_a_pole_that_is_thinner_than_a_patch_stays_near():
    color, truth = grainy((70, 90, 60)), np.full(SHAPE, 40, np.float32)
    color[:, 178:186], truth[:, 178:186] = (190, 190, 200), 10
    result = completed(color, truth, scanned(truth))
    assert np.median(result[:, 179:185]) < 20, "nearer to the pole than to the wall, in ratio"
    np.testing.assert_allclose(result[:, np.r_[:170, 194:360]], 40, rtol=0.1)


def test_returns_that_land_beside_a_sign_leave_no_halo():
    color, truth = grainy((70, 90, 60)), np.full(SHAPE, 40, np.float32)
    color[80:160, 140:220], truth[80:160, 140:220] = (40, 70, 200), 10
    result = completed(color, truth, scanned(np.roll(truth, 5, axis=1)))
    assert np.median(result[90:150, 221:225]) > 20 > np.median(result[90:150, 141:145])


def test_paint_on_a_wall_does_not_show_in_its_depth():
    color = grainy((150, 140, 130))
    color[np.indices(SHAPE).sum(axis=0) % 50 < 15] = 30
    truth = np.broadcast_to(1 / np.linspace(1 / 10, 1 / 20, SHAPE[1], dtype=np.float32), SHAPE)
    # 3% of such depths is under 3 levels of f in any fog.
    np.testing.assert_allclose(completed(color, truth, scanned(truth)), truth, rtol=0.03)


@settings(max_examples=15)
@given(st.integers(1, 5), st.integers(1, 6), st.integers(0, 99))
def test_the_mean_stays_within_its_values_and_its_gradient_is_that_of_finite_differences(rows, columns, seed):
    import torch

    from fogshade.photographs.learned.smoothing import weighted_mean

    random = np.random.default_rng(seed)
    values, weights, across, down = torch.tensor(np.exp(random.normal(0, 1.5, (4, 2, rows, columns))))
    mean = weighted_mean(values * weights, weights, across, down)
    for own, of_picture in zip(mean, values, strict=True):  # the pictures of a batch do not mix
        assert of_picture.min() - 1e-9 <= own.min() and own.max() <= of_picture.max() + 1e-9
    inputs = [each.clone().requires_grad_() for each in (values, weights, across, down)]
    assert torch.autograd.gradcheck(weighted_mean, inputs, fast_mode=True)

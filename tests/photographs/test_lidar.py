"""The depth that repair gives to things between, above and beyond a LiDAR's returns."""

import middlebury
import numpy as np
import pytest
from scipy import ndimage
from streets import street, sweep_of, under_a_gantry, with_more_above

from fogshade.photographs.repair import repair_depth


def test_trees_beyond_the_lidar_s_range_do_not_take_the_depth_of_a_dark_car_below_them():
    color, truth = street(2)
    color[60:122, 230:], truth[60:122, 230:] = (30, 40, 30), 150
    color[122:210, 400:500], truth[122:210, 400:500] = (28, 34, 30), 9
    depth = repair_depth(color, sweep_of(truth, 60))
    # No edge parts the two, so the depth passes softly from one to the other.
    assert depth[62:108, 400:500].min() > 15 and np.median(depth[62:120, 400:500]) > 30
    assert depth[135:200, 410:490].max() < 10


def test_a_pole_against_the_sky_keeps_its_depth_above_the_beams():
    color, truth = under_a_gantry()
    depth = repair_depth(color, sweep_of(truth, 60))
    assert depth[30:60, 302:306] == pytest.approx(15, rel=0.2)


def test_a_tower_out_of_range_does_not_take_the_depth_of_a_crossbar_over_it():
    color, truth = under_a_gantry()
    color[85:122, 340:400], truth[85:122, 340:400] = (100, 90, 80), 400
    assert repair_depth(color, sweep_of(truth, 0))[90:112, 345:395].min() > 50, "beyond the road"


def test_returns_from_a_wire_leave_no_blots_on_the_wood_behind_it():
    color, truth = street(2)
    color[:122], truth[:122] = (30, 45, 30), 50
    truth[50, 300:360] = 12
    assert repair_depth(color, sweep_of(truth, 0))[:100].min() > 45


def test_lone_returns_high_in_a_wood_leave_no_streaks():
    color, truth = street(2)
    color[:122], truth[:122] = (30, 45, 30), 50
    returns = sweep_of(truth, 95)
    returns[30:60:9, 20::45] = 50
    f = np.exp(-0.02 * repair_depth(color, returns))
    assert abs(f[:95, 4:] - f[:95, :-4]).max() < 0.05


def test_returns_from_the_lidar_s_own_housing_are_dropped():
    color, truth = street(2)
    color[:122], truth[:122] = (90, 80, 70), 40
    returns = sweep_of(truth, 60)
    returns[30:50:8, ::7] = 0.4
    assert repair_depth(color, returns)[:110].min() > 30


def test_branches_that_the_picture_does_not_show_are_evened_out():
    color, truth = street(2)
    random = np.random.default_rng(0)
    leaves, branches = (ndimage.gaussian_filter(random.standard_normal((122, 640)), size) for size in (1, 3))
    color[:122] = (leaves[..., None] * 40 + (40, 55, 40)).clip(0, 255)
    truth[:122] = np.where(branches > np.quantile(branches, 0.85), 25, 55)
    returns = np.zeros_like(truth)
    returns[::15, ::4] = np.where(truth < 60, truth, 0)[::15, ::4]
    repaired, true = (np.exp(-0.02 * each[:100]) for each in (repair_depth(color, returns), truth))
    assert repaired.std() < true.std() / 2 and repaired.mean() == pytest.approx(true.mean(), abs=0.03)


def test_a_traffic_light_that_hangs_above_the_beams_stays_near():
    color, truth = street(2)
    color[:30, 380:410], truth[:30, 380:410] = (40, 40, 40), 25
    # The camera is 1.6 m up if its focal length is 560 pixels. The light then hangs 4.3 m higher.
    assert 12 < np.median(repair_depth(color, sweep_of(truth, 60))[:28, 383:407]) < 50


def test_a_hill_behind_a_long_guard_rail_is_far():
    color, truth = street(2)
    color[:140, 60:220], truth[:140, 60:220] = color[0, 0], np.inf
    color[80:150, 300:], truth[80:150, 300:] = (60, 90, 50), 400
    color[150:170, 300:], truth[150:170, 300:] = (150, 140, 120), 15
    assert np.median(repair_depth(color, sweep_of(truth, 60))[85:140, 380:]) > 50


def test_returns_that_graze_a_pole_leave_no_dark_fringe_on_the_wood_behind_it():
    color, truth = street(2)
    color[:122], truth[:122] = (30, 45, 30), 55
    color[:200, 400:405], truth[:200, 396:409] = (120, 120, 120), 10  # the beams are wider than the pixels
    f = np.exp(-0.02 * repair_depth(color, sweep_of(truth, 0)))
    assert f[20:100, [397, 407]].max() - np.exp(-0.02 * 55) < 0.24, "half of the step in f"
    assert f[20:100, 402].min() > 0.7


@pytest.mark.filterwarnings("error")
def test_returns_of_wildly_different_sizes_give_no_nan():
    color, truth = street(2)
    truth[:, :320] *= 1e-12
    truth[:, 320:] *= 1e18
    assert (repair_depth(color, middlebury.lidar(np.where(np.isinf(truth), 0, truth))) > 0).all()


def test_a_distant_tower_is_as_far_at_its_top_as_at_its_foot():
    color, truth = street(2)
    color[:122, 400:480], truth[:122, 400:480] = (70, 60, 60), 400
    color, truth = (with_more_above(each) for each in (color, truth))
    depth = repair_depth(color, sweep_of(truth, 260))[:, 420:460]
    assert np.median(depth[:10]) > 0.9 * np.median(depth[270:300])


def test_a_near_hedge_on_which_the_beams_show_higher_does_not_put_a_wood_out_of_range():
    color, truth = street(2)
    color[:122], truth[:122] = (30, 45, 30), 15
    color[:250, :200], truth[:250, :200] = (90, 130, 60), 4
    returns = sweep_of(truth, 20)
    returns[:70, 200:] = 0
    assert repair_depth(color, returns)[:70, 280:].max() < 20


def test_the_top_floor_of_a_tall_house_is_not_out_of_range_for_lying_between_two_beams():
    color, truth = map(with_more_above, street(2))
    color[:330, :200], truth[:330, :200] = (110, 50, 40), 30
    color[60:325, 380:], truth[60:325, 380:] = (90, 80, 70), 55
    color[60:325:6, 380:] = 30  # its storeys
    returns = sweep_of(truth, 0)
    returns[:90, 380:] = 0
    assert repair_depth(color, returns)[62:90, 420:].max() < 70

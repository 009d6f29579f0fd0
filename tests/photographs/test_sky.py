"""Telling the sky from a sensor's other holes."""

import middlebury
import numpy as np
import pytest
from streets import BLUE, WHITE, street, sweep_of, under_a_gantry, with_more_above

from fogshade.photographs.repair import repair_depth


@pytest.mark.parametrize("scale", [1, 4])  # the larger is worked on at a lower resolution
@pytest.mark.parametrize("sky", [BLUE, WHITE])
def test_a_lidar_s_sky_is_sky_and_its_other_holes_are_not(scale, sky):
    color, truth = street(scale, sky)
    returns = middlebury.lidar(np.where(np.isinf(truth), 0, truth))
    returns[: 45 * scale] = 0  # it does not see the house's upper floors
    returns[75 * scale : 95 * scale, 210 * scale : 240 * scale] = 0  # nor the van's shiny side
    depth = repair_depth(color, returns)
    assert np.mean(np.isinf(depth) != np.isinf(truth)) < 0.003  # less than one row along the outline
    assert depth[25 * scale, 70 * scale] == pytest.approx(30, rel=0.1)
    assert depth[85 * scale, 225 * scale] == pytest.approx(9, rel=0.05)


@pytest.mark.parametrize("band", [6, 30, 50])
def test_stereo_s_zeros_leave_the_near_road_and_its_noise_leaves_the_sky(band):
    color, truth = street(2, WHITE)
    random = np.random.default_rng(1)
    noise = random.choice([0, np.inf, 40, 90, 300], truth.shape)
    spoiled = np.where(np.isinf(truth), noise, truth).astype(np.float32)
    spoiled[:, :30], spoiled[-20:], spoiled[:, :band] = 0, 0, np.inf
    spoiled[-22:-20, 100:160] = 400
    depth = repair_depth(color, spoiled)
    assert depth[240:].max() < 8, "the road is at most 7 m away there"
    assert np.isinf(depth[np.isinf(truth)]).mean() > 0.98


@pytest.mark.parametrize("unit", [1, 1000])
def test_a_white_wall_behind_a_border_of_holes_is_no_sky(unit):
    color, truth = street(sky=WHITE)
    room = np.where(np.isinf(truth), 6, truth / 15).astype(np.float32) * unit
    room[:14] = room[:, :12] = 0
    assert repair_depth(color, room).max() < 6.1 * unit


def test_a_sunlit_road_in_which_stereo_finds_no_match_is_no_sky():
    color, truth = street()
    color[115:, 40:280], truth[115:, 40:280] = 255, 0
    assert repair_depth(color, np.where(np.isinf(truth), 0, truth))[115:].max() < 10


def test_a_grey_wall_above_the_beams_gets_no_hole():
    color, truth = street(2)
    color[:120], truth[:120] = (90, 80, 70), 20
    color[:50, 300:400] = (150, 158, 170)  # a panel that catches the light
    assert repair_depth(color, sweep_of(truth, 60)).max() < 100
    assert repair_depth(color, sweep_of(truth, 60))[:50, 300:400].max() < 25


def test_a_white_house_under_a_blue_sky_is_never_opaque():
    color, truth = street(2)
    color[:140, 60:220], truth[:140, 60:220] = (110, 50, 40), 30
    color[:40, 100:180] = 255
    depth = repair_depth(color, sweep_of(truth, 80))
    assert depth[:40, 100:180].max() < 60 and np.isinf(depth[:100, 300:]).all()


@pytest.mark.parametrize("sky", [BLUE, WHITE, (140, 165, 160), (250, 170, 120)])
def test_sky_that_poles_cut_off_is_sky_in_any_daylight(sky):
    color, truth = under_a_gantry(sky)
    depth = repair_depth(color, sweep_of(truth, 60))
    assert np.isinf(depth[32:110, 316:552]).all() and np.isinf(depth[:15]).all()


def test_a_hazy_sky_is_sky_though_it_has_no_edge_against_the_road():
    color, truth = street(2, (190, 200, 205))
    haze = np.clip((200 - np.arange(122, 320)) / 78, 0, 1)[:, None, None]
    color[122:] = haze * (190, 200, 205) + (1 - haze) * (150, 160, 165)
    depth = repair_depth(color, sweep_of(truth, 60))
    assert np.isinf(depth[:110, 240:]).all() and depth[170:].max() < 20


def test_a_cloud_leaves_no_outline_in_the_sky():
    color, truth = street(2)
    color[30:70, 350:500] = 250
    color[:50, 500:] = 250
    color[10:30, 480:520] = 250
    assert repair_depth(color, sweep_of(truth, 60))[:110, 240:].min() > 1000


def test_a_small_cloud_is_sky_and_a_white_pole_is_not():
    color, truth = street(2)
    color[30:50, 350:370] = np.random.default_rng(0).integers(225, 256, (20, 20, 1))
    color[10:170, 560:568], truth[10:170, 560:568] = 250, 15
    depth = repair_depth(color, sweep_of(truth, 60))
    assert depth[25:55, 345:375].min() > 300 and depth[40:110, 562:566].max() < 20


def test_a_dull_sky_shows_through_a_tree():
    grey = (140, 150, 165)
    color, truth = street(2, grey)
    color[:122, 400:560], truth[:122, 400:560] = (30, 45, 30), 15
    color[40:52, 460:472], truth[40:52, 460:472] = grey, np.inf
    assert repair_depth(color, sweep_of(truth, 30))[42:50, 462:470].min() > 40


def test_a_car_of_the_sky_s_colour_is_no_gap_in_a_tree():
    color, truth = street(2)
    color[112:150, 300:340], truth[112:150, 300:340] = (40, 40, 40), 12
    color[117:140, 305:335] = BLUE
    assert repair_depth(color, sweep_of(truth, 60))[118:138, 308:332].max() < 20


@pytest.mark.parametrize("sky", [BLUE, WHITE])
def test_a_white_awning_on_a_near_house_is_no_hole(sky):
    color, truth = street(2, sky)
    color[:190, 440:], truth[:190, 440:] = (90, 80, 70), 7
    color[:45, 470:630] = 255
    depth = repair_depth(color, sweep_of(truth, 60))
    assert depth[:45, 470:630].max() < 40 and np.isinf(depth[:100, 250:420]).all()


def test_a_white_sky_over_a_near_roof_gets_much_fog_if_the_open_sky_is_white_too():
    color, truth = street(2, WHITE)
    color[40:190, 420:], truth[40:190, 420:] = (90, 80, 70), 7
    color[:40, 420:470], truth[:40, 420:470] = (30, 45, 30), 7  # a tree parts it from the open sky
    color[:122][np.isinf(truth[:122])] = 255
    assert repair_depth(color, sweep_of(truth, 60))[:36, 480:].min() > 45


def test_a_blue_sky_is_sky_in_the_corner_that_the_lens_darkens():
    color, truth = street(2)
    shade = np.clip((640 - np.arange(640)) / 250, 0.3, 1)[:, None]
    color[:] = color * shade
    assert np.isinf(repair_depth(color, sweep_of(truth, 60))[:100, 260:]).all()


def test_a_dull_blue_sky_goes_on_past_a_wide_mast():
    color, truth = street(2, (108, 120, 135))
    color[:140, 560:600], truth[:140, 560:600] = (120, 60, 50), 20
    assert np.isinf(repair_depth(color, sweep_of(truth, 60))[:110, 605:]).all()


def test_the_sky_reaches_down_to_a_wall_though_the_farthest_returns_are_high_above_it():
    color, truth = street(2)
    color[:140], truth[:140] = BLUE, np.inf
    color[30:70, 60:220], truth[30:70, 60:220] = (110, 50, 40), 50
    color[70:100, 60:220], truth[70:100, 60:220] = (30, 45, 30), 25
    color[100:170], truth[100:170] = (90, 80, 70), 15
    assert np.isinf(repair_depth(color, sweep_of(truth, 30))[:96, 240:]).all()


def test_a_white_wall_that_meets_a_white_sky_keeps_its_measured_depth():
    color, truth = street(2, (255, 255, 255))
    color[80:160, 520:], truth[80:160, 520:] = 255, 11
    depth = repair_depth(color, sweep_of(truth, 60))
    # The picture shows no outline, so the wall's rim fades softly into the sky.
    assert depth[90:150, 530:620] == pytest.approx(11, rel=0.1) and depth[80:160, 520:].max() < 50
    assert depth[:30].min() > 200


def test_the_night_sky_is_sky_and_an_unlit_wall_has_no_holes():
    color, truth = street(2, (12, 12, 18))
    color[:190, :130], truth[:190, :130] = (35, 28, 22), 9
    color[20:26, 400:406] = 255  # a lamp
    depth = repair_depth(color, sweep_of(truth, 60))
    assert depth[30:100, 260:].min() > 150 and depth[:190, :120].max() < 20
    assert np.isfinite(depth[21:25, 401:405]).all()


def test_a_renderer_s_sky_stays_around_a_few_holes_even_at_night():
    color, truth = street(sky=(5, 5, 12))
    holed = truth.copy()
    holed[20:30, 200:215] = holed[120:130, 50:60] = np.nan
    depth = repair_depth(color, holed)
    np.testing.assert_array_equal(np.isinf(depth), np.isinf(truth))
    np.testing.assert_array_equal(depth[holed > 0], truth[holed > 0])


def test_a_given_sky_is_the_only_sky():
    color, truth = street()
    mask = np.zeros(truth.shape, bool)
    mask[:40, 150:] = True
    depth = repair_depth(color, np.where(np.isinf(truth), 0, truth), mask)
    np.testing.assert_array_equal(np.isinf(depth), mask)


def test_a_dark_wood_over_a_sunlit_road_is_no_night_sky():
    color, truth = street(2)
    color[:122], truth[:122] = (15, 20, 15), 45
    color[200:] = 230
    assert repair_depth(color, sweep_of(truth, 80))[:110].max() < 70


@pytest.mark.parametrize("sky", [(210, 150, 90), (200, 90, 0), (85, 85, 90)], ids=["sunset", "red", "dusk"])
@pytest.mark.parametrize("sensor", ["lidar", "stereo"])
def test_a_wide_sky_is_sky_whatever_its_hue(sky, sensor):
    color, truth = under_a_gantry(sky)
    color[122:] = color[122:] // 2 + 100  # lit, so that it is not night
    depth = sweep_of(truth, 60) if sensor == "lidar" else np.where(np.isinf(truth), 0, truth)
    depth = repair_depth(color, depth)
    assert np.isinf(depth[:15]).all() and np.isinf(depth[40:100, 320:540]).all()
    assert depth[40:130, 70:210].max() < 45


def test_a_huge_yellow_wall_that_the_beams_reach_is_no_sunset():
    color, truth = street(2)
    color[:122], truth[:122] = (210, 170, 90), 40
    assert repair_depth(color, sweep_of(truth, 90)).max() < 100


@pytest.mark.parametrize("sky", [BLUE, WHITE])
def test_the_sky_goes_on_behind_a_wide_tree(sky):
    color, truth = street(2, sky)
    for tree in (np.s_[:130, 450:560], np.s_[:30, 560:]):
        color[tree], truth[tree] = (30, 45, 30), 40
    assert np.isinf(repair_depth(color, sweep_of(truth, 60))[36:110, 566:]).all()


def test_a_white_sky_high_above_a_near_hedge_is_no_awning():
    color, truth = map(with_more_above, street(2, WHITE))
    color[50:390], truth[50:390] = (30, 45, 30), 13
    assert np.isinf(repair_depth(color, sweep_of(truth, 260))[:45]).all()


def test_a_near_white_wall_that_meets_a_white_sky_above_the_beams_is_not_opaque():
    color, truth = street(2, (255, 255, 255))
    color[:190, 440:], truth[:190, 440:] = (90, 80, 70), 7
    color[:45, 442:630] = 255
    assert np.isfinite(repair_depth(color, sweep_of(truth, 60))[:40, 470:620]).all()


def with_a_bank_of_cloud(color, truth):
    """It rests on the horizon, and reaches the right edge."""
    rows, columns = np.indices(truth.shape)
    cloud = np.clip((rows - 70 + 8 * np.sin(columns / 20)) / 6, 0, 1) * np.clip((columns - 300) / 6, 0, 1)
    cloud = (cloud * np.isinf(truth))[..., None]
    return np.uint8(color + cloud * (250.0 - color))


@pytest.mark.parametrize("sky", [BLUE, (150, 152, 156)])
def test_a_bank_of_cloud_is_sky(sky):
    color, truth = street(2, sky)
    assert np.isinf(repair_depth(with_a_bank_of_cloud(color, truth), sweep_of(truth, 60))[:112, 260:]).all()


def test_a_white_hill_with_the_soft_edge_of_a_cloud_keeps_its_measured_depth():
    color, truth = street(2)
    color = with_a_bank_of_cloud(color, truth)
    truth[color[..., 0] > 200] = np.minimum(truth, 40)[color[..., 0] > 200]
    assert repair_depth(color, sweep_of(truth, 60))[90:112, 320:].max() < 60


def test_blue_sky_beside_a_mast_is_sky_though_it_is_white_on_the_other_side():
    color, truth = street(2)
    color[:122, 400:420], truth[:122, 400:420] = (60, 60, 60), 30
    color[:122, 260:400] = np.linspace(BLUE, WHITE, 140)  # it turns white toward the mast
    color[:95, 420:], truth[:95, 420:] = (60, 60, 60), 30
    assert np.isinf(repair_depth(color, sweep_of(truth, 60))[101:114, 426:]).all()


def test_a_white_gable_with_a_soft_edge_is_no_cloud_if_the_beams_reach_its_foot():
    color, truth = street(2)
    color[:190, 420:], truth[:190, 420:] = (60, 60, 60), 9
    color[20:80, 420:540] = np.linspace(BLUE, (255, 255, 255), 7)[np.arange(120).clip(max=6)]
    assert repair_depth(color, sweep_of(truth, 70))[24:76, 480:536].max() < 20

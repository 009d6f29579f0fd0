"""--repair-model, with the real weights from the hub, on photographs that its networks were not fitted to.

The photographs are those that scikit-image ships.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import middlebury
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage
from skimage import data

from fogshade import read_image, repair_depth, write_image

MODEL = "facebook/dinov2-small"

pytestmark = [pytest.mark.linux, pytest.mark.usefixtures("torchvision")]


def cameraman():
    """A man at 3.3 m before a lawn and a far town, as a LiDAR with a range of 25 m measures them."""
    color = data.camera()
    rows, columns = np.indices(color.shape)
    depth = np.where(rows > 235, 1100 / np.maximum(rows - 190, 1), 0)
    depth[(color < 60) & (rows > 60) & (columns < 300)] = 3.3
    is_return = (rows >= 100) & (rows % 16 == 4) & (columns % 4 == 0)
    return color, (depth * is_return).astype(np.float32)


@pytest.fixture(scope="module")
def repaired(torchvision):
    return repair_depth(*cameraman(), repair_model=MODEL)


def test_a_grey_sky_is_opaque_and_a_collar_of_its_colour_is_not(repaired):
    assert np.isinf(repaired[:55]).all() and np.isinf(repaired[:110, 300:]).all()
    np.testing.assert_allclose(repaired[165:185, 170:180], 3.3, rtol=0.1)


def test_a_town_beyond_the_lidar_s_range_is_farther_than_every_return(repaired):
    assert repaired[205:220, 370:].min() > 1.5 * cameraman()[1].max()


def test_a_head_above_the_highest_beam_is_as_near_as_its_body(repaired):
    np.testing.assert_allclose(repaired[80:95, 195:230], 3.3, atol=1)  # the town behind it is past 37 m


def test_the_lawn_between_the_beams_keeps_its_slope(repaired):
    lawn = np.s_[280:500, 430:510]
    truth = 1100 / (np.indices(repaired.shape)[0][lawn] - 190)
    steps = middlebury.nearest_neighbour(cameraman()[1])
    assert middlebury.error(repaired[lawn], truth) < middlebury.error(steps[lawn], truth) / 2


def test_a_dusk_sky_is_found_between_lattice_masts():
    color = data.rocket()
    depth = np.zeros(color.shape[:2], np.float32)
    depth[410::8, 300:360:4] = depth[200:400:8, 320:324] = 40
    result = repair_depth(color, depth, repair_model=MODEL)
    assert np.isinf(result[:300, 100:170]).all() and np.isinf(result[:100, 100:540]).all()
    assert np.median(result[250:380, 318:326]) == pytest.approx(40, rel=0.2)


def test_a_garage_has_no_sky_and_exact_depth_stays():
    color, truth = middlebury.motorcycle()
    result = repair_depth(color, truth, repair_model=MODEL)
    assert np.isfinite(result).all()
    assert np.mean(result[truth > 0] == truth[truth > 0]) > 0.999  # a few far values beside holes are dropped


def test_stereo_s_false_match_on_a_floor_is_removed():
    color, truth = middlebury.motorcycle()
    spoiled = middlebury.stereo(truth)
    floor = np.s_[440:490, 300:360]
    spoiled[floor] = 4 * truth[floor]
    result = repair_depth(color, spoiled, refine=True, repair_model=MODEL)
    assert middlebury.error(result[floor], truth[floor]) < middlebury.error(spoiled[floor], truth[floor]) / 10


@pytest.mark.parametrize("found", [np.s_[:0], np.s_[0, 0], np.s_[:20]], ids=["none", "one pixel", "a part"])
def test_a_network_s_depth_gets_the_sky_that_it_missed(found):
    """A map that is scaled to the range from 0 to 1 always has one pixel of sky."""
    color = data.camera()
    depth = np.full(color.shape, 30, np.float32)
    depth[found] = np.inf
    result = repair_depth(color, depth, refine=True, repair_model=MODEL)
    assert np.isinf(result[:55]).all() and np.isinf(result[:110, 300:]).all()
    np.testing.assert_allclose(result[250:], 30, rtol=1e-3)


def test_a_network_that_found_the_sky_keeps_its_own_outlines(repaired):
    color = data.camera()
    found = ndimage.binary_erosion(repaired > 100, iterations=2, border_value=1)
    depth = np.where(found, np.float32(np.inf), np.float32(30))
    with_model = repair_depth(color, depth, refine=True, repair_model=MODEL)
    assert np.array_equal(with_model, repair_depth(color, depth, refine=True))


def test_a_pale_mast_that_a_network_put_in_front_of_the_sky_stays():
    color = data.camera().copy()
    depth = np.full(color.shape, 200, np.float32)
    mast = np.s_[:150, 400:410]
    color[mast], depth[mast] = 235, 5
    result = repair_depth(color, depth, refine=True, repair_model=MODEL)
    without_model = repair_depth(color, depth, refine=True)
    assert np.array_equal(result[:100, 402:408], without_model[:100, 402:408])
    assert np.isinf(result[:55, :350]).all()


def test_what_looks_like_sky_is_a_wall_where_a_lidar_measured_it():
    color, returns = cameraman()
    returns[4:100:16, 380::4] = 20
    result = repair_depth(color, returns, repair_model=MODEL)
    assert np.median(result[10:80, 420:]) == pytest.approx(20, rel=0.1)
    assert np.isinf(result[:55, :250]).all()


def test_a_given_sky_replaces_the_model_s():
    color, returns = cameraman()
    sky = np.zeros(color.shape, bool)
    sky[:20] = True
    assert np.array_equal(np.isinf(repair_depth(color, returns, sky, repair_model=MODEL)), sky)


def test_the_unit_of_depth_does_not_matter(repaired):
    color, returns = cameraman()
    in_millimetres = repair_depth(color, 1000 * returns, repair_model=MODEL)
    np.testing.assert_allclose(1000 / in_millimetres, 1 / repaired, atol=1e-4)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=10)
@given(st.integers(1, 300), st.sampled_from([2, 9, 700]), st.sampled_from([0, 0.02, 0.9]), st.integers(0, 99))
def test_any_depth_comes_back_whole_and_no_nearer_than_it_was(height, width, known_share, seed):
    random = np.random.default_rng(seed)
    color = np.array(Image.fromarray(data.rocket()).resize((width, height)))
    depth = random.choice([2.0**-9, 1, 7, 2.0**100, np.inf], (height, width)).astype(np.float32)
    depth[random.random(depth.shape) >= known_share] = 0
    depth[0, :2] = 5, np.nan
    result = repair_depth(color, depth, refine=True, repair_model=MODEL)
    assert result.shape == depth.shape and result.dtype == np.float32
    assert result.min() >= depth[depth > 0].min() * 0.9999  # float32 sums


@pytest.fixture
def pair(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    color, returns = cameraman()
    write_image("in/a.png", color)
    write_image("depth/a.npy", returns)
    return "in/a.png", "depth/a.npy"


def test_a_folder_is_repaired_by_a_copy_of_the_model_and_resumes(cli, pair, repaired):
    from transformers import AutoModel

    AutoModel.from_pretrained(MODEL).save_pretrained("my cöpy")
    command = "apply", "in", "depth", "-o", "out", "--density", 0.02, "--factor"
    status, printed, said = cli(*command, "--repair-model", "my cöpy")
    assert status == 0 and "1 of 1 pairs fogged" in printed
    assert f"{100 * np.isinf(repaired).mean():.1f}% of the picture is taken for sky" in said
    np.testing.assert_allclose(read_image("out/a.png") / 65535, np.exp(-0.02 * repaired), atol=1e-4)
    assert "1 already done" in cli(*command, "--repair-model", "my cöpy")[1]
    assert "1 of 1 pairs fogged" in cli(*command)[1]


def test_other_weights_are_refused(cli, pair):
    from transformers import Dinov2Config, Dinov2Model

    Dinov2Model(Dinov2Config(hidden_size=384, num_attention_heads=6, mlp_ratio=1)).save_pretrained("other")
    status, _, said = cli("apply", *pair, "-o", "b.png", "--repair-model", "other")
    assert status == 2 and f"other is not a copy of {MODEL}" in said


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--repair-model", "in"), "in holds no model"),
        (("--repair-model", "no/such/folder"), "cannot load the repair model no/such/folder"),
        (("--repair-model", "bert"), "it is a bert model"),
        (("--repair-model", "--holes", "far"), "no effect with --holes far"),
    ],
)
def test_mistakes_get_one_line(cli, pair, flags, message):
    Path("bert").mkdir()
    Path("bert/config.json").write_text(json.dumps({"model_type": "bert"}))
    status, _, said = cli("apply", *pair, "-o", "b.png", *flags)
    assert status == 2 and message in said and said.count("\n") == 1


def test_without_the_extra_only_this_flag_fails(pair):
    script = "import sys; sys.modules['torch'] = None; from fogshade.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", script, "apply", *pair, "-o", "b.png"]
    assert subprocess.run(command, capture_output=True).returncode == 0
    result = subprocess.run([*command, "--repair-model"], capture_output=True, text=True)
    assert result.returncode == 2 and "pip install 'fogshade[model]'" in result.stderr


def test_the_script_fits_weights_that_repair_can_read(tmp_path, monkeypatch):
    from fogshade.photographs.learned import fusion, head
    from scripts.fitting import __main__ as fitting
    from scripts.fitting import head as head_fitting
    from scripts.fitting import network

    color, returns = (each[::2, ::2] for each in cameraman())
    labels = np.zeros((*color.shape, 2), np.uint8)
    labels[:27, :, 1] = labels[200:, :, 1] = labels[200:, :, 0] = 255  # the sky is below, for once
    folder = tmp_path / "scenes" / "man"
    folder.mkdir(parents=True)
    Image.fromarray(color).save(folder / "color.png")
    Image.fromarray(labels).save(folder / "sky.png")
    np.save(folder / "depth.npy", returns)
    np.save(folder / "guess.npy", middlebury.nearest_neighbour(returns))
    shutil.copytree(folder, folder.with_name("another"))  # each is read by a head that did not see it
    for module in (head, fitting):
        monkeypatch.setattr(module, "HEAD_FILE", tmp_path / "head.npz")
    for module in (fusion, fitting):
        monkeypatch.setattr(module, "NETWORK_FILE", tmp_path / "network.npz")
    monkeypatch.setattr(head, "_head_for", head._head_for.__wrapped__)
    monkeypatch.setattr(fusion, "_network", fusion._network.__wrapped__)
    monkeypatch.setattr(fitting, "PLAINS", 0)
    monkeypatch.setattr(head_fitting, "STEPS", 60)
    monkeypatch.setattr(network, "STEPS", 40)
    fitting.main(folder.parent)

    logit = head.predict(MODEL, np.dstack([color] * 3)).sky_logit
    assert logit[:3].max() < 0 < logit[-6:].min()
    assert fusion._network().outputs.weight.any(), "they are 0 before fitting"
    result = repair_depth(color, returns, np.zeros(color.shape), repair_model=MODEL)
    assert np.median(result[110:190, 20:90]) == pytest.approx(3.3, rel=0.1)

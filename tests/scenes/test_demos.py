import re
import runpy
from pathlib import Path

import numpy as np
import pytest

from fogshade import read_image, reference, scenes


@pytest.fixture
def demo(tmp_path, monkeypatch):
    def run(name):
        monkeypatch.setattr("sys.argv", [name, str(tmp_path / "out.png")])
        runpy.run_path(str(Path(__file__).parents[2] / "demos" / name), run_name="__main__")
        return read_image(tmp_path / "out.png").astype(int)

    return run


def test_depth_cue_fades_its_lines_from_the_nearest_corner_to_the_farthest(demo):
    picture = demo("depth_cue.py")
    greys = picture[..., 0][picture[..., 0] > 0]
    # The nearest edge is level, at 236. The farthest, at 19, lies behind it; its neighbours rise from there.
    assert picture.shape == (400, 400, 4) and greys.max() == 236 and 19 <= greys.min() <= 22


def test_five_spheres_has_a_row_for_each_mode(demo):
    green = demo("five_spheres.py")[60::120, 60::120, 1]  # red has none, so this is the fog's share alone
    d = np.arange(1, 6) - 0.4
    f = np.array([np.exp(-0.35 * d), np.exp(-((0.35 * d) ** 2)), np.clip((5 - d) / 4, 0, 1)])
    assert green == pytest.approx(127.5 * (1 - f), abs=1)  # one 8-bit level


def test_fastest_vs_nicest_shows_and_measures_the_difference(demo, capsys):
    fastest, nicest = np.hsplit(demo("fastest_vs_nicest.py"), 2)
    assert np.abs(fastest - nicest).max() > 30
    # The widest gap between the curve and its chord, across the far half of the floor.
    scene = scenes.load("floor")
    depths = [-(scene.camera().view @ (0, 0, z, 1))[2] for z in np.linspace(0, -120, 200)]
    f = reference.factor(scene.fog, depths)
    worst = (np.linspace(f[0], f[-1], 200) - f).max()
    assert f"up to {worst:.2f} " in capsys.readouterr().out


def test_the_gallery_has_a_command_for_each_of_its_pictures():
    docs = Path(__file__).parents[2] / "docs"
    made = {words[-1] for words in runpy.run_path(str(docs / "gallery.py"))["commands"]()}
    shown = set(re.findall(r"\(images/(.*?)\)", (docs / "gallery.md").read_text(encoding="utf-8")))
    assert made == shown and len(made) > 5 and all((docs / "images" / name).exists() for name in made)

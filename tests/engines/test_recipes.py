"""The raylib and Panda3D recipes, in those engines."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from fogshade import Camera, Fog, Height, Mesh, Sun, read_image, reference

pytestmark = pytest.mark.linux


@pytest.mark.parametrize("engine", ["raylib", "panda3d"])
def test_the_recipe_fogs_its_field(engine, tmp_path):
    demo = Path(__file__).parents[2] / "demos" / f"embed_{engine}.py"
    command = "xvfb-run", "--auto-servernum", sys.executable, demo, tmp_path / "field.png"
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    fog = Fog.exp(0.08, color="#8899aa", height=Height(0.3), sun=Sun((0.3, 0.1, -1), (0.4, 0.3, 0.1)))
    corners = [(-100, 0, -100), (100, 0, -100), (-100, 0, 100), (100, 0, 100)]
    field = Mesh(corners, [0, 1, 2, 2, 1, 3], colors=(0.2, 0.4, 0.2))
    expected = reference.render(field, Camera.perspective((640, 360), (0, 3, 10), (0, 1, 0)), fog)
    # Below the horizon, to one level for rounding to 8 bits.
    np.testing.assert_allclose(read_image(tmp_path / "field.png")[110:, :, :3], expected[110:, :, :3], 0, 1)

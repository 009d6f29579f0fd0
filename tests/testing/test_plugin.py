"""The installed plugin, in a user's own project."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from fogshade import read_image

SUITE = """
import os
import numpy as np
import pytest
from fogshade import Camera, Fog, Mesh

DENSITY = float(os.environ.get("DENSITY", 0.1))

def flat(level):
    return np.full((4, 4), level, np.uint8)

def test_floor(fog_renderer, fog_golden):
    floor = Mesh([(-50, -1, 0), (50, -1, 0), (0, -1, -50)])
    fog_golden(fog_renderer.render(floor, Camera.perspective((32, 32)), Fog.exp(DENSITY)))

@pytest.mark.parametrize("level", range(0, 250, 50), ids=["a", "A", "../a", ".. a", "a" * 300])
def test_cases(fog_golden, level):
    fog_golden(flat(level))
    fog_golden(flat(level + 10))
    fog_golden(flat(level + 20), name="../side")

class TestMaps:
    def test_floor(self, fog_golden):
        fog_golden([[np.inf, 300.5]])
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "test_scene.py").write_text(SUITE)

    def run(*argv, **environment):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", *argv]
        return subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
        ).stdout

    return run


def test_goldens_are_written_only_on_request_and_then_guard_the_picture(run, tmp_path, renderer):
    said = run()
    assert "7 failed" in said and "golden is missing" in said and "--fog-update" in said
    assert not (tmp_path / "goldens").exists()

    assert "7 passed" in run("--fog-update", "-n", "2")
    goldens = {path: path.read_bytes() for path in (tmp_path / "goldens/test_scene").iterdir()}
    assert len({path.name.lower() for path in goldens}) == 1 + 5 * 3 + 1
    assert "7 passed" in run("-n", "2")
    assert not list(tmp_path.glob("fog-failures/*/*"))

    said = run(DENSITY="0.11")
    assert "1 failed, 6 passed" in said
    assert all(part in said for part in ("of 1024 pixels differ", "at row", renderer.driver))
    for kind in ("actual", "diff"):
        assert read_image(tmp_path / f"fog-failures/test_scene/test_floor-{kind}.png").any()
    assert goldens == {path: path.read_bytes() for path in goldens}


def test_without_opengl_the_test_fails_and_is_not_skipped(run, tmp_path):
    (tmp_path / "conftest.py").write_text(
        "import fogshade.gpu.renderer as module\n"
        "def refuse():\n    raise __import__('fogshade').ContextError('install libegl1')\n"
        "module.Renderer = refuse\n"
    )
    said = run("test_scene.py::test_floor")
    assert "1 error" in said and "install libegl1" in said


def test_a_run_that_uses_no_fixture_loads_nothing_heavy(run, tmp_path):
    (tmp_path / "test_scene.py").write_text(
        "import sys\ndef test():\n    assert 'fogshade.testing.plugin' in sys.modules\n"
        "    assert not {'numpy', 'moderngl', 'PIL', 'imagecodecs'} & set(sys.modules)\n"
    )
    assert "1 passed" in run()


def test_the_demo_matches_its_golden(run):
    assert "2 passed" in run("-p", "no:cacheprovider", Path(__file__).parents[2] / "demos/test_fog_in_ci.py")

"""A user's tests. Release 0.1.0 wrote the fog files and the goldens beside this one."""

from pathlib import Path

import pytest

from fogshade import Camera, Fog, Mesh

ROAD = Mesh([(-4, 0, 0), (4, 0, 0), (0, 0, -60)], colors="#35523a")
CAMERA = Camera.perspective((64, 48), eye=(0, 3, 4), target=(0, 0, -12))


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
@pytest.mark.parametrize("name", ["classic", "atmosphere"])
def test_road(fog_renderer, fog_golden, name, dtype):
    fog = Fog.from_json(Path(__file__).with_name(f"{name}.json").read_text())
    fog_golden(fog_renderer.render(ROAD, CAMERA, fog, dtype=dtype))

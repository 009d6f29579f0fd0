"""Golden-image tests of fog. Run `pytest demos/test_fog_in_ci.py`; add --fog-update after a wanted change."""

import pytest

from fogshade import Camera, Fog, Mesh

# One long quad: it has too few vertices for per-vertex fog, so the two hints give different pictures.
ROAD = Mesh([(-4, 0, 0), (4, 0, 0), (4, 0, -60), (-4, 0, -60)], [0, 1, 2, 0, 2, 3], colors="#35523a")
CAMERA = Camera.perspective((160, 120), eye=(0, 3, 4), target=(0, 0, -12))


@pytest.mark.parametrize("hint", ["nicest", "fastest"])
def test_road(fog_renderer, fog_golden, hint):
    fog = Fog.exp2(0.05, color="#c7cfd9", hint=hint)
    fog_golden(fog_renderer.render(ROAD, CAMERA, fog))

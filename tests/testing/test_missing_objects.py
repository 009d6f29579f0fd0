"""A golden lets edges move by a pixel, and lets nothing vanish."""

from dataclasses import replace

import numpy as np
import pytest

from fogshade import Camera, Fog, Mesh, PixelBlock, reference, scenes
from fogshade.testing import compare

ROAD = Mesh([(-4, 0, 0), (4, 0, 0), (0, 0, -60)], colors="#35523a")
CAMERA, FOG = Camera.perspective((320, 240), (0, 3, 4), (0, 0, -12)), Fog.exp2(0.05, color="#c7cfd9")


@pytest.mark.parametrize("shape", [(8, 8), (2, 2), (1, 30), (1, 1)])
@pytest.mark.parametrize("place", [(0, 1, -5), (-4, 0, -4), (0, 4, -9)])
def test_an_object_of_any_size_may_neither_go_nor_come(renderer, shape, place):
    label = PixelBlock(np.ones(shape, bool), place, color="#ff0000")
    without, whole = (renderer.render(things, CAMERA, FOG) for things in (ROAD, [ROAD, label]))
    for result in (compare(whole, without), compare(without, whole)):
        assert not result and result.differing <= result.allowed
        assert "only along edges" in str(result)
    assert compare(whole, without, outliers=64)


@pytest.mark.parametrize("output", ["color", "factor"])
def test_ties_along_edges_pass(renderer, output):
    nudged = replace(ROAD, positions=ROAD.positions + np.array([2e-3, 0, 0]))
    result = compare(*(renderer.render(road, CAMERA, FOG, output=output) for road in (ROAD, nudged)))
    assert result and result.differing > 5


def test_two_rasterisers_agree_on_a_whole_scene(renderer):
    scene = scenes.load("five-spheres")
    job = scene.meshes, scene.camera((400, 400)), scene.fog
    result = compare(reference.render(*job), renderer.render(*job))
    assert result, result

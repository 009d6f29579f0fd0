from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

from fogshade import Camera, Fog, scenes


class View(NamedTuple):
    scene: scenes.Scene
    camera: Camera
    clear: np.ndarray
    depth: np.ndarray
    draw: object  # from a fog to the picture


@pytest.fixture
def view(renderer):
    @cache
    def of(name="floor"):
        scene = scenes.load(name)
        camera = scene.camera((320, 180))

        def draw(fog, **options):
            return renderer.render(scene.meshes, camera, fog, sky=scene.sky, **options)

        depth = renderer.render(scene.meshes, camera, Fog("off"), output="depth")
        return View(scene, camera, draw(Fog("off")), depth, draw)

    return of

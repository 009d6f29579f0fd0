import math
from dataclasses import replace

import numpy as np
import pytest

from fogshade import Camera, FogError, Mesh

TRIANGLE = np.array([(0.0, 0, 0), (1, 0, 0), (0, 1, 0)])


def device_coordinates(camera, points):
    clip = np.c_[points, np.ones(len(points))] @ (camera.projection @ camera.view).T
    return clip[:, :3] / clip[:, 3:]


def test_perspective_is_glu_perspective():
    camera = Camera.perspective((200, 100), fov_y=90, near=1, far=3)
    assert np.allclose(camera.projection, [[0.5, 0, 0, 0], [0, 1, 0, 0], [0, 0, -2, -3], [0, 0, -1, 0]])


def test_intrinsics_put_a_point_where_opencv_does():
    camera = Camera.from_intrinsics((640, 480), 500, 400, 300, 250, far=math.inf)
    x, y, _ = device_coordinates(camera, [(1, -0.5, -4)])[0]
    assert ((x + 1) * 320 - 0.5, (1 - y) * 240 - 0.5) == pytest.approx((300 + 500 / 4, 250 + 400 / 8))


def test_a_camera_may_look_straight_down():
    camera = Camera.perspective((8, 8), eye=(0, 5, 0), target=(0, 0, 0))
    assert device_coordinates(camera, [(0, 0, 0)])[0, :2] == pytest.approx((0, 0))


@pytest.mark.parametrize("scale", [1e-6, 1, 1e9])
@pytest.mark.parametrize("size", [(300, 100), (100, 300)])
def test_fit_shows_everything_and_not_much_more(scale, size):
    points = np.random.default_rng(0).uniform(5, 6, (300, 3)) * scale
    placed = np.abs(device_coordinates(Camera.fit(Mesh(points), size), points))
    assert 0.6 < placed[:, :2].max() < 1
    assert placed[:, 2].max() < 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"size": (0, 4)}, "width"),
        ({"size": (4, 10**6)}, "height"),
        ({"size": 4}, "size"),
        ({"near": 0}, "near"),
        ({"near": 5, "far": 5}, "far"),
        ({"fov_y": 180}, "fov_y"),
        ({"target": (0, 0, 0)}, "eye - target"),
        ({"eye": (0, math.nan, 0)}, "eye"),
        ({"up": (0, 0, 1)}, "up"),
    ],
)
def test_a_bad_camera_is_refused(arguments, cause):
    with pytest.raises(FogError, match=f"^{cause} must"):
        Camera.perspective(**{"size": (4, 4), **arguments})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"positions": TRIANGLE[:, :2]}, "positions must have shape"),
        ({"positions": TRIANGLE + np.inf}, "positions must be finite"),
        ({"positions": TRIANGLE[:2]}, "multiple of 3"),
        ({"positions": [(0, 0, 0), (1, 1)]}, "regular array"),
        ({"indices": [0, 1, 3]}, "from 0 to 2"),
        ({"indices": [0, 1, -1]}, "from 0 to 2"),
        ({"indices": [0, 1]}, "shape"),
        ({"indices": [0.0, 1.0, 2.0]}, "integers"),
        ({"colors": (255, 0, 0)}, "0..1"),
        ({"colors": np.ones((2, 3))}, "colors must have shape"),
        ({"texture": np.ones((2, 2, 3))}, "needs uvs"),
        ({"transform": np.eye(3)}, "transform"),
        ({"primitive": "quads"}, "primitive"),
    ],
)
def test_a_bad_mesh_is_refused(arguments, cause):
    with pytest.raises(FogError, match=cause):
        Mesh(**{"positions": TRIANGLE, **arguments})


def test_a_mesh_keeps_its_own_arrays_and_shares_them_with_its_copies():
    positions = TRIANGLE.copy()
    mesh = Mesh(positions, [0, 1, 2])
    positions += 1
    assert (mesh.positions == TRIANGLE).all()
    moved = replace(mesh, transform=np.diag([2, 2, 2, 1]))
    assert moved.positions is mesh.positions
    assert moved.indices is mesh.indices
    with pytest.raises(ValueError, match="read-only"):
        mesh.positions[0] = 1

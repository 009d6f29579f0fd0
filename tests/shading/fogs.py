"""The fogs, the camera and the surface that the shader tests share."""

from itertools import product

import numpy as np
from hypothesis import strategies as st

from fogshade import Camera, Fog, Height, Mesh, Sun, reference
from fogshade.fog import DISTANCES, HINTS, MODES, SPACES

HAZE = (0.55, 0.6, 0.7)
MIST = Height(0.12, base=1.0)
SUN = Sun((0.3, 0.25, -1), (0.5, 0.35, 0.2), 6)
CAMERA = Camera.perspective((16, 8), eye=(1, 4, 2), target=(3, 2.5, -9), near=2, far=80, up=(0.2, 1, 0))


def classic(mode, distance="planar", hint="nicest", **fields):
    """A fog whose whole curve lies within reach of the tests' points."""
    reach = 1 if distance == "window_z" else 40
    start = -0.5 if distance == "signed" else 0.125
    return Fog(mode, 2 / reach, start * reach, reach, HAZE, hint=hint, distance=distance, **fields)


CLASSIC_MODES = [mode for mode in MODES if mode != "table"]
CLASSIC = [classic(*choices) for choices in product(CLASSIC_MODES[1:], DISTANCES, HINTS)]
EVERYTHING = classic(
    "exp", "radial", space="linear", offset=3, max_opacity=0.9, height=MIST, sun=SUN, cue_color=(1, 0.9, 0.2)
)


def _floats(low, high):
    return st.floats(low, high, allow_subnormal=False)


_colors = st.tuples(*[_floats(0, 1)] * 3)
any_fog = st.builds(
    Fog,
    mode=st.sampled_from(MODES),
    density=_floats(0, 0.2),
    start=_floats(-10, 10),
    end=_floats(20, 60),
    color=_colors | st.just("#8899aa"),
    index=st.sampled_from([0, 32]),
    hint=st.sampled_from(HINTS),
    distance=st.sampled_from(DISTANCES),
    space=st.sampled_from(SPACES),
    offset=st.just(0) | _floats(0, 10),
    max_opacity=st.just(1) | _floats(0, 1),
    height=st.none() | st.builds(Height, _floats(0, 0.2), _floats(-5, 5)),
    sun=st.none()
    | st.builds(Sun, st.tuples(_floats(-1, 1), _floats(-1, 1), st.just(-1)), _colors, _floats(1, 16)),
    cue_color=st.none() | _colors,
    table=st.just(((2, 1), (20, 0.4), (50, 0))),
)


def _wall():
    """Two triangles with their corners on the picture's own, so that no rasteriser has to round them."""
    corners = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)])
    focal = CAMERA.projection.diagonal()[:2]
    eye = np.column_stack([corners / focal, -np.ones(4)]) * np.array([[4], [9], [30], [45]])
    world = np.column_stack([eye, np.ones(4)]) @ CAMERA.inverse_view.T
    colors = np.array([(1, 0, 0.2, 1), (0.1, 0.9, 0, 0.5), (0, 0.3, 1, 0.75), (1, 1, 1, 0.25)])
    order = [0, 1, 2, 2, 1, 3]
    return {
        "position": world[order, :3],
        "color": colors[order],
        "coord": np.array([[2.0], [50], [11], [27]])[order],
    }


WALL = _wall()


def wall_picture(fog):
    mesh = Mesh(WALL["position"], colors=WALL["color"], fog_coords=WALL["coord"].ravel())
    return reference.render(mesh, CAMERA, fog, dtype="float32")

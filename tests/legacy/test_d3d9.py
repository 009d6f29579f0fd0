import json
import math
import struct
from pathlib import Path

import numpy as np
import pytest

from fogshade import Camera, Fog, FogError, Mesh, reference
from fogshade.legacy import d3d9

DATA = json.loads((Path(__file__).parent / "cases/d3d9.json").read_text())
WIDTH, HEIGHT = DATA["about"]["viewport"]
# Clip z from Direct3D's 0..w to OpenGL's -w..w.
TO_OPENGL = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 2, -1], [0, 0, 0, 1]], float)


def device_with(**states):
    device = d3d9.D3D9State()
    for name, value in {"FOGENABLE": True, **states}.items():
        if isinstance(value, str):
            value = int(value, 16) if name == "FOGCOLOR" else getattr(d3d9, f"D3DFOG_{value}", None)
        elif isinstance(value, float):
            (value,) = struct.unpack("<I", struct.pack("<f", value))
        if hasattr(d3d9, f"D3DRS_{name}"):
            device.SetRenderState(getattr(d3d9, f"D3DRS_{name}"), value)
    return device


def scene(case):
    """The mesh, the view, and the projection to Direct3D's clip space, for column vectors."""
    geometry, kind = DATA["geometries"][case["geometry"]], case["vertex_kind"]
    world, view, projection = (
        np.array(DATA["matrices"][case[name]], float).T for name in ("world", "view", "projection")
    )
    points = np.array([[*point, 1][:4] for point in geometry["positions"]], float)
    if kind == "xyzrhw":
        x, y, z, rhw = points.T
        w = 1 / np.where(rhw == 0, 1, rhw)
        points = np.stack([(2 * x / WIDTH - 1) * w, (1 - 2 * y / HEIGHT) * w, z * w, w], axis=1)
    if kind != "xyz":
        world = view = projection = np.eye(4)
    # Direct3D does not divide the eye position by its w, so the view's w moves into the projection.
    projection, view = projection @ np.diag([1, 1, 1, view[3, 3]]), np.vstack([view[:3], [0, 0, 0, 1]])
    factors = np.divide(geometry.get("specular_alpha8", 0), 255)
    if kind == "shader":
        factors = geometry.get("ofog", geometry.get("shader_specular_alpha", 0))
    mesh = Mesh(
        points,
        geometry["triangles"],
        colors=np.divide(case["source_rgb8"], 255),
        fog_coords=factors,
        transform=world,
        flat=case["states"]["SHADEMODE"] == "FLAT",
    )
    return mesh, view, projection


def at_pixel(projection, pixel):
    """Centres a 1×1 picture on Direct3D's sample point for this pixel, which has no half offset."""
    x, y = 2 * pixel[0] / WIDTH - 1, 1 - 2 * pixel[1] / HEIGHT
    x, y = x + 1e-5, y - 1e-5  # the top-left rule: a sample on an edge belongs to the triangle right or below
    return (
        np.array([[WIDTH, 0, 0, -x * WIDTH], [0, HEIGHT, 0, -y * HEIGHT], [0, 0, 1, 0], [0, 0, 0, 1]])
        @ projection
    )


@pytest.mark.parametrize("case", DATA["cases"], ids=lambda case: case["id"])
def test_wines_conformance_cases_through_the_renderer(renderer, case):
    device = device_with(**case["states"])
    device.SetTransform(d3d9.D3DTS_PROJECTION, DATA["matrices"][case["projection"]])
    device.SetFVF(d3d9.D3DFVF_XYZRHW if case["vertex_kind"] == "xyzrhw" else d3d9.D3DFVF_XYZ)
    device.SetVertexShader("a shader" if case["vertex_kind"] == "shader" else None)
    fog, bias = device.fog, case["states"]["DEPTHBIAS"]
    mesh, view, projection = scene(case)
    clip = mesh.positions @ (projection @ view @ mesh.transform).T
    is_inside = np.all((clip[:, 2] >= 0) & (clip[:, 2] <= clip[:, 3]))
    # The cases do not clip depth, so it is squeezed into range where the fog does not read it.
    squeeze = 1 if fog.distance == "window_z" and is_inside else 1 / 16
    depth = np.diag([1, 1, squeeze, 1]) @ TO_OPENGL @ projection
    for probe in case["probes"]:
        camera = Camera((1, 1), view, at_pixel(depth, probe["pixel"]))
        if fog.distance == "window_z" and (bias or not is_inside):
            # A depth bias and unclipped depth are rasteriser state: the renderer finds z, and no more.
            squeezed = renderer.render(mesh, camera, Fog.linear(1, 0, distance="window_z"), output="factor")
            f = reference.factor(fog, (float(squeezed[0, 0]) - 0.5) / squeeze + 0.5 + bias)
            color = f * np.array(case["source_rgb8"]) + (1 - f) * 255 * np.array(fog.color)
        else:
            color = renderer.render(mesh, camera, fog, background=(0.3, 0.3, 0.3))[0, 0, :3]
        accepted = np.array([probe["rgb8"], *probe.get("also_accepted_rgb8", ())])
        assert np.abs(accepted - np.rint(color)).max(axis=1).min() <= probe["tolerance8"], (color, probe)


@pytest.mark.parametrize("case", DATA["vertex_factor_cases"], ids=lambda case: case["id"])
def test_wines_vertex_factors_through_the_renderer(renderer, case):
    fog = device_with(**case["states"] | {"FOGTABLEMODE": "NONE"}).fog  # ProcessVertices has no pixel stage
    x, y, z = case["eye_position"]
    point = Mesh([(x, y, z)], primitive="points", fog_coords=case["lit_specular_alpha"])
    centred = [[1, 0, 0, -x], [0, 1, 0, -y], [0, 0, 1, 0], [0, 0, 0, 1]]
    f = renderer.render(point, Camera((1, 1), np.eye(4), centred), fog, output="factor")[0, 0]
    assert abs(255 * f - case["factor8"]) <= case["tolerance8"]


# D3DXMatrixPerspectiveFovLH at 90 degrees, from 1 to 100.
PERSPECTIVE = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 100 / 99, 1], [0, 0, -100 / 99, 0]]


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        ({"FOGTABLEMODE": "LINEAR", "FOGEND": 20.0}, 0.5),  # Z fog would give 0.955
        ({"FOGTABLEMODE": "EXP2", "FOGDENSITY": 0.05, "RANGEFOGENABLE": True}, math.exp(-0.25)),
        ({"FOGTABLEMODE": "EXP2", "FOGDENSITY": -0.2}, math.exp(-4)),
        ({"FOGTABLEMODE": "EXP", "FOGDENSITY": -0.0032}, 1),
        ({"FOGVERTEXMODE": "EXP2", "FOGDENSITY": 0.15}, math.exp(-2.25)),
        ({"FOGVERTEXMODE": "EXP2", "FOGDENSITY": 0.05, "RANGEFOGENABLE": True}, math.exp(-0.75)),
        ({"FOGVERTEXMODE": "LINEAR", "FOGSTART": 50.0, "FOGEND": 50.0}, 0),
        ({"FOGTABLEMODE": "LINEAR", "FOGSTART": 50.0, "FOGEND": 50.0}, 1),
    ],
)
def test_a_wall_at_ten_under_a_true_perspective(renderer, states, expected):
    device = device_with(**states)
    device.SetTransform(d3d9.D3DTS_PROJECTION, np.ravel(PERSPECTIVE))
    wall = Mesh([(-10, -10, 10), (10, -10, 10), (-10, 10, 10), (10, 10, 10)], [0, 1, 2, 2, 1, 3])
    camera = Camera((3, 3), np.eye(4), TO_OPENGL @ np.transpose(PERSPECTIVE))
    # 1e-5 allows for float32 and the driver's exp().
    assert renderer.render(wall, camera, device.fog, output="factor")[1, 1] == pytest.approx(
        expected, abs=1e-5
    )


def test_an_int_is_a_dword_and_a_float_is_its_value():
    device = device_with(FOGTABLEMODE="LINEAR")
    device.SetRenderState(d3d9.D3DRS_FOGEND, 0x42C80000)
    device.SetRenderState(d3d9.D3DRS_FOGSTART, -2.5)
    device.SetRenderState(d3d9.D3DRS_FOGCOLOR, -0xCC9967)  # 0xFF336699, held in a signed int
    assert device.fog == Fog.linear(-2.5, 100, color="#336699")
    assert [device.GetRenderState(state) for state in (36, 37, 38, 34)] == [
        0xC0200000,
        0x42C80000,
        0x3F800000,
        0xFF336699,
    ]


@pytest.mark.parametrize(
    ("call", "args", "words"),
    [
        ("SetRenderState", (7, 1), "state must be one of"),
        ("SetRenderState", (d3d9.D3DRS_FOGEND, 0x7FC00000), "finite"),
        ("SetRenderState", (d3d9.D3DRS_FOGEND, 1 << 32), "DWORD"),
        ("SetRenderState", (d3d9.D3DRS_FOGCOLOR, 0.5), "DWORD"),
        ("SetRenderState", (d3d9.D3DRS_FOGTABLEMODE, 0x2601), "D3DFOG_NONE"),
        ("SetTransform", (d3d9.D3DTS_PROJECTION, np.eye(3)), "4×4"),
        ("SetTransform", (d3d9.D3DTS_PROJECTION, None), "4×4"),
    ],
)
def test_a_bad_call_is_named_and_changes_nothing(call, args, words):
    device = device_with(FOGTABLEMODE="LINEAR")
    with pytest.raises(FogError, match=words):
        getattr(device, call)(*args)
    assert device.fog == Fog.linear(0, 1)

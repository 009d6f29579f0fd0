"""Real glFog: recorded from Mesa 22, Mesa 26 and NVIDIA 580, and live from this machine's driver."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fogshade import Camera, Fog, FogError, Mesh, reference
from fogshade.legacy import gl
from fogshade.testing import verification
from fogshade.testing.fixed_function import DriverFog
from fogshade.testing.verification import CAMERA, POINT_TOLERANCE

CASES = json.loads((Path(__file__).parent / "gl_drivers.json").read_text())["cases"]


def replayed(case):
    state = gl.GLState()
    if case["enabled"]:
        state.glEnable(gl.GL_FOG)
    for name in ("density", "start", "end"):
        state.glFogf(getattr(gl, f"GL_FOG_{name.upper()}"), np.float32(float(case[name])))
    for name, key in (
        (gl.GL_FOG_MODE, "mode"),
        (gl.GL_FOG_COORD_SRC, "coord_source"),
        (gl.GL_FOG_DISTANCE_MODE_NV, "distance_mode"),
    ):
        state.glFogi(name, getattr(gl, case[key]))
    state.glFogfv(gl.GL_FOG_COLOR, [float(part) for part in case["fog_color"]])
    state.glHint(gl.GL_FOG_HINT, getattr(gl, case["hint"]))
    return state.fog


def drawn(render, case):
    """The case's colour from a point, which the camera is aimed at by its projection alone."""
    x, y, z = np.float32(case["eye_position"]).tolist()
    point = Mesh(
        [(x, y, z)], colors=case["src_color"], fog_coords=float(case["fog_coord"]), primitive="points"
    )
    scale = 1 / (max(abs(x), abs(y), abs(z)) or 1)
    projection = np.diag([scale, scale, scale, 1])
    projection[:3, 3] = -x * scale, -y * scale, -z * scale
    return render(point, Camera((1, 1), np.eye(4), projection), replayed(case), dtype="float32")[0, 0]


@pytest.mark.parametrize("judged", ["gpu", "reference"])
def test_every_case_that_the_specification_defines(renderer, judged):
    # Only clamped colour is modelled: it is all that an 8-bit framebuffer ever had.
    cases = [case for case in CASES if case["spec_rgba"] and case["clamp_fragment_color"]]
    assert len(cases) > 290
    for case in cases:
        color = drawn(renderer.render if judged == "gpu" else reference.render, case)
        for expected in [case["spec_rgba"], *(case["measured"].values() if case["agreed"] else [])]:
            assert color == pytest.approx(expected, abs=POINT_TOLERANCE), case


def test_undefined_cases_are_refused_or_follow_the_reference(renderer):
    for case in (case for case in CASES if case["spec_rgba"] is None):
        if case["edge"].startswith("nonfinite"):
            with pytest.raises(FogError, match="finite"):
                drawn(renderer.render, case)
        else:
            assert drawn(renderer.render, case) == pytest.approx(
                drawn(reference.render, case), abs=POINT_TOLERANCE
            ), case


@pytest.fixture(scope="module")
def driver():
    with DriverFog() as opened:
        yield opened


@pytest.mark.linux
def test_the_live_driver_agrees_at_points(renderer, driver):
    gaps = [row.driver for row in verification.compare(renderer, driver) if row.driver is not None]
    assert len(gaps) == 25
    assert max(gaps) < POINT_TOLERANCE


@pytest.mark.parametrize(
    "fog", [Fog.linear(3, 25), Fog.exp(0.08), Fog.exp2(0.08), Fog.exp(0.08, distance="coord")]
)
@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.linux
def test_the_live_driver_agrees_over_a_picture(renderer, driver, fog, flat):
    wall, fog = replace(verification.probe_surfaces()[1], flat=flat), replace(fog, color=(0.2, 0.5, 0.8))
    ours = renderer.render(wall, CAMERA, fog, dtype="float32")
    assert np.abs(ours - driver.render([wall], CAMERA, fog)).max() < 1 / 255

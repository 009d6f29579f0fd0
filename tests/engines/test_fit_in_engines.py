"""`fit` names the fog that each engine is known to draw, from that engine's own pictures."""

import numpy as np
import pytest

from fogshade import Fog, Mesh, fit, reference

from .stage import PERSPECTIVE, TRIANGLES, job
from .test_web import run

pytestmark = pytest.mark.linux

HAZE = 0.55, 0.6, 0.7
THREE_HAZE = f"new THREE.Color().setRGB({str(HAZE)[1:-1]}, THREE.SRGBColorSpace)"
# Colours from dark to bright, which tell the two spaces apart.
COLORS = np.random.default_rng(1).integers(0, 2, (len(TRIANGLES), 3)) * 0.9 + 0.02


def fits(script, cases, folder):
    """For each case, the fog between its picture and one drawn without its code."""
    jobs = {}
    for name, (code, how) in cases.items():
        painted = {"colors": COLORS.ravel().tolist(), "color": (1, 1, 1), **how}
        jobs |= {(name, "clear"): job("", **painted), (name, "foggy"): job(code, **painted)}
    pictures = run(script, jobs, folder)
    depth = reference.render(Mesh(TRIANGLES), PERSPECTIVE, Fog("off"), output="depth")
    return [fit(pictures[name, "clear"], pictures[name, "foggy"], depth, PERSPECTIVE).fog for name in cases]


def kind(fog):
    return fog.mode, fog.distance, fog.space


def test_three_js_linear_fog_is_a_smoothstep_and_its_composer_blends_light(tmp_path):
    cases = {
        "canvas": (f"scene.fog = new THREE.Fog({THREE_HAZE}, 5, 30);", {"path": "canvas", "mesh": "basic"}),
        "composer": (
            f"scene.fog = new THREE.FogExp2({THREE_HAZE}, 0.06);",
            {"path": "composer", "mesh": "basic"},
        ),
    }
    ramp, curve = fits("three.js", cases, tmp_path)
    assert (kind(ramp), kind(curve)) == (("smoothstep", "planar", "encoded"), ("exp2", "planar", "linear"))
    # 3% of any of these moves a picture by about 2 levels.
    assert (ramp.start, ramp.end, curve.density) == pytest.approx((5, 30, 0.06), rel=0.03)
    assert ramp.color == pytest.approx(HAZE, abs=2 / 255)


def test_babylons_fog_is_radial_and_its_pbr_material_raises_f_to_2_2_in_light(tmp_path):
    code = f"scene.fogMode = 1; scene.fogDensity = 0.04; scene.fogColor = new BABYLON.Color3{HAZE};"
    cases = {name: (code, {"material": name}) for name in ("standard", "unlit pbr")}
    standard, pbr = fits("babylon.js", cases, tmp_path)
    assert (kind(standard), kind(pbr)) == (("exp", "radial", "encoded"), ("exp", "radial", "linear"))
    assert (standard.density, pbr.density) == pytest.approx((0.04, 0.04 * 2.2), rel=0.03)

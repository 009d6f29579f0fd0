"""A fit names what other renderers do: the driver's own glFog, and engines' equations written out here."""

from dataclasses import replace

import numpy as np
import pytest

from fogshade import Fog, Mesh, fit
from fogshade.testing.fixed_function import DriverFog

HAZE = np.array([0.6, 0.66, 0.74])


def stored(values):
    return np.rint(255 * values.clip(0, 1)).astype(np.uint8)


@pytest.mark.parametrize(
    "fog", [Fog.linear(8, 45), Fog.exp(0.04), Fog.exp2(0.03), Fog.exp(0.04, hint="fastest")], ids=str
)
@pytest.mark.linux
def test_the_drivers_own_fog_is_planar_and_blends_stored_values(view, renderer, mesa, fog):
    """Mesa ignores the hint, so even its fastest fog is found at each pixel."""
    camera, fog = view().camera, replace(fog, color=HAZE)
    corners = np.array([(-1, 0, 0), (1, 0, 0), (1, 0, -1), (-1, 0, -1)]) * 70.0
    corners[:, 2] += camera.eye[2] - 1  # Mesa's fog is wrong on a floor that crosses the eye plane
    colors = [(0.9, 0.1, 0.1), (0.1, 0.8, 0.1), (0.1, 0.1, 0.9), (0.9, 0.9, 0.1)]
    meshes = [Mesh(corners, indices=[(0, 1, 2), (0, 2, 3)], colors=colors)]
    with DriverFog(mesa) as driver:
        clear, foggy = (stored(driver.render(meshes, camera, each)) for each in (Fog("off"), fog))
    result = fit(clear, foggy, renderer.render(meshes, camera, fog, output="depth"), camera)
    found = result.fog
    assert (found.mode, found.distance, found.space) == (fog.mode, "planar", "encoded")
    assert (found.density, found.start, found.end) == pytest.approx(
        (fog.density, fog.start, fog.end), rel=0.01
    )
    assert found.color == pytest.approx(HAZE, abs=1 / 255)
    assert f"glFog draws GL_{fog.mode.upper()}" in str(result)


def on_the_canvas(clear, f):
    return f * clear + (1 - f) * HAZE


def in_a_render_target(clear, f):
    surface, haze = (np.where(c < 0.04045, c / 12.92, ((c + 0.055) / 1.055) ** 2.4) for c in (clear, HAZE))
    light = f * surface + (1 - f) * haze
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def on_a_pbr_material(clear, f):
    """By default Babylon.js takes sRGB for a plain power."""
    return (f**2.2 * clear**2.2 + (1 - f**2.2) * HAZE**2.2) ** (1 / 2.2)


def ramp(d):
    return ((60 - d) / 52).clip(0, 1)


def eased(d):
    return ramp(d) ** 2 * (3 - 2 * ramp(d))


def exp(d):
    return np.exp(-0.02 * d)


def exp2(d):
    return np.exp(-((0.02 * d) ** 2))


@pytest.mark.parametrize(
    ("curve", "blend", "fog", "words"),
    [
        (eased, on_the_canvas, Fog.smoothstep(8, 60), "three.js draws its Fog on the canvas"),
        (exp2, on_the_canvas, Fog.exp2(0.02), "FogExp2 on the canvas"),
        (eased, in_a_render_target, Fog.smoothstep(8, 60, space="linear"), "render target"),
        (exp2, in_a_render_target, Fog.exp2(0.02, space="linear"), "render target"),
        (ramp, on_the_canvas, Fog.linear(8, 60, distance="radial"), "standard material"),
        (exp, on_the_canvas, Fog.exp(0.02, distance="radial"), "standard material"),
        (ramp, on_a_pbr_material, Fog.linear(8, 60, distance="radial", space="linear"), "power 2.2"),
        (exp, on_a_pbr_material, Fog.exp(0.044, distance="radial", space="linear"), "fogDensity would be"),
        (exp2, on_a_pbr_material, Fog.exp2(0.02966, distance="radial", space="linear"), "power 2.2"),
    ],
)
def test_an_engines_known_behaviour_is_named(view, curve, blend, fog, words):
    floor = view()
    (width, height), focal = floor.camera.size, floor.camera.projection.diagonal()
    x, y = np.meshgrid(*((np.arange(n) + 0.5) * 2 / n - 1 for n in (width, height)))
    stretch = np.sqrt(1 + (x / focal[0]) ** 2 + (y / focal[1]) ** 2) if fog.distance == "radial" else 1
    foggy = stored(blend(floor.clear[..., :3] / 255, curve(floor.depth * stretch)[..., None]))
    result = fit(floor.clear, foggy, floor.depth, floor.camera)
    found = result.fog
    assert (found.mode, found.distance, found.space) == (fog.mode, fog.distance, fog.space)
    assert found.extinction == ((2.2,) * 3 if (curve, blend) == (ramp, on_a_pbr_material) else (1, 1, 1))
    # 3% allows for a plain power in place of the sRGB curve.
    assert (found.density, found.start, found.end) == pytest.approx(
        (fog.density, fog.start, fog.end), rel=0.03
    )
    assert words in str(result)

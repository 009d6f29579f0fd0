"""A fog as an engine's own settings."""

import math
from dataclasses import replace

from ...checks import Vec3
from ...fog import CURVE_FIELDS, Fog
from ..settings import Settings, Written, basic, color_numbers, number
from .gaps import levels_off, levels_off_in_light, sunlight

_FALLOFFS = {"linear": "Linear", "exp": "Exponential", "exp2": "ExponentialSquared"}
# URP's exp fog is 2^(-d density / sqrt(ln 2)), which is exp(-d density sqrt(ln 2)).
_URP_EXP_SCALE = 1 / math.sqrt(math.log(2))
_BEVY_SUNLIGHT = 10_000 * 2**-9.7 / 1.2  # a DirectionalLight's default lux, at the default EV100 of 9.7


def three_color(color: Vec3) -> str:
    return f"new THREE.Color().setRGB({color_numbers(color, '')}, THREE.SRGBColorSpace)"


def _threejs(fog: Fog) -> Written:
    color, remarks = three_color(fog.color), []
    if fog.mode in ("exp", "exp2"):
        code, mode = f"scene.fog = new THREE.FogExp2({color}, {number(fog.density, '')});", "exp2"
    else:
        code = f"scene.fog = new THREE.Fog({color}, {number(fog.start, '')}, {number(fog.end, '')});"
        mode = "smoothstep"
        remarks += ["smoothstep() is undefined where start is beyond end."] * (fog.start > fog.end)
    drawn = basic(fog, mode=mode)
    right, wrong = "on the canvas", "through a render target, EffectComposer or WebGPURenderer"
    if fog.space == "linear":
        right, wrong = wrong, right
    remarks.append(f"this blend is right {right}, and up to {levels_off_in_light(drawn)} levels off {wrong}.")
    return Written([code], replace(drawn, space=fog.space), tuple(remarks))


def _babylonjs(fog: Fog) -> Written:
    fog = basic(fog, distance="radial")
    code = [f"scene.fogMode = BABYLON.Scene.FOGMODE_{fog.mode.upper()};"]
    code += [
        f"scene.fog{name.title()} = {number(getattr(fog, name), '')};" for name in CURVE_FIELDS[fog.mode]
    ]
    code += [f"scene.fogColor = new BABYLON.Color3({color_numbers(fog.color, '')});"]
    remark = (
        "this is for StandardMaterial. PBRMaterial, which glTF models get, raises f to 2.2 and blends light: "
        f"up to about {levels_off_in_light(fog, 2.2)} levels off."
    )
    return Written(code, fog, (remark,))


def _unity(fog: Fog) -> Written:
    fog = basic(fog, space=fog.space)
    names = {"density": "fogDensity", "start": "fogStartDistance", "end": "fogEndDistance"}
    code = ["RenderSettings.fog = true;", f"RenderSettings.fogMode = FogMode.{_FALLOFFS[fog.mode]};"]
    code += [
        f"RenderSettings.{names[name]} = {number(getattr(fog, name))};" for name in CURVE_FIELDS[fog.mode]
    ]
    code += [f"RenderSettings.fogColor = new Color({color_numbers(fog.color)});"]
    in_urp = {
        "linear": [
            f"RenderSettings.{names[name]} -= Camera.main.nearClipPlane;" for name in ("start", "end")
        ],
        "exp": [f"RenderSettings.fogDensity *= {number(_URP_EXP_SCALE)};"],
    }.get(fog.mode)
    if in_urp:
        code += ["if (UnityEngine.Rendering.GraphicsSettings.currentRenderPipeline != null) {  // URP"]
        code += [*(f"    {line}" for line in in_urp), "}"]
    space = "Linear" if fog.space == "linear" else "Gamma"
    other = levels_off_in_light(replace(fog, space="encoded"))
    remarks = [f"this blend needs the project's Color Space to be {space}, or is up to {other} levels off."]
    if fog.mode != "linear":
        remarks += [
            f"URP measures from the near plane, which moves f by up to {fog.density:.3g} times its distance."
        ]
    remarks += ["HDRP ignores these settings. For any fog in URP, exactly, export urp."]
    return Written(code, fog, tuple(remarks))


def _bevy(fog: Fog) -> Written:
    kept = {name: getattr(fog, name) for name in ("max_opacity", "sun", "extinction")}
    fog = basic(fog, distance="radial", space="linear", **kept)
    numbers = ", ".join(f"{name}: {number(getattr(fog, name), '')}" for name in CURVE_FIELDS[fog.mode])
    falloff = f"{_FALLOFFS[fog.mode]} {{ {numbers} }}"
    if fog.extinction != (1, 1, 1):
        each = f"Vec3::new({', '.join(number(fog.density * part, '') for part in fog.extinction)})"
        falloff = f"Atmospheric {{ extinction: {each}, inscattering: {each} }}"
    members = [f"color: Color::srgba({color_numbers(fog.color, '')}, {number(fog.max_opacity, '')})"]
    members += [f"falloff: FogFalloff::{falloff}"]
    code, remarks = [], []
    if fog.max_opacity < 1:
        gap = fog.max_opacity * (1 - fog.max_opacity)
        remarks += [f"alpha scales the fog, while max_opacity only caps it: f differs by up to {gap:.2g}."]
    if fog.sun:
        added, gap = sunlight(fog)
        code += [
            f"let sunlight = {_BEVY_SUNLIGHT:.4g}; // your light's illuminance times your camera's exposure()"
        ]
        parts = ", ".join(f"{number(part, '')} / sunlight" for part in added)
        members += [f"directional_light_color: Color::linear_rgb({parts})"]
        members += [f"directional_light_exponent: {number(fog.sun.exponent, '')}"]
        remarks += [
            f"the sun is one white DirectionalLight, shining from ({color_numbers(fog.sun.direction, '')}). "
            f"Bevy adds its glow as light: right at the centre, and up to {gap} levels off around it."
        ]
    body = [f"    {member}," for member in members] + ["    ..default()"] * (not fog.sun)
    return Written([*code, "commands.entity(camera).insert(DistanceFog {", *body, "});"], fog, tuple(remarks))


threejs = Settings("three.js", _threejs, "scene.fog = null;", measure=levels_off)
babylonjs = Settings(
    "Babylon.js", _babylonjs, "scene.fogMode = BABYLON.Scene.FOGMODE_NONE;", measure=levels_off
)
unity = Settings("Unity", _unity, "RenderSettings.fog = false;", measure=levels_off)
bevy = Settings(
    "Bevy",
    _bevy,
    "commands.entity(camera).remove::<DistanceFog>();",
    measure=levels_off,
    per_channel=("exp",),
)

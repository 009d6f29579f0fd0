"""A fog as an engine's own settings."""

from ..fog import CURVE_FIELDS, Fog
from .settings import Settings, Written, basic, color_numbers, number


def _threejs(fog: Fog) -> Written:
    color = f"new THREE.Color().setRGB({color_numbers(fog.color, '')}, THREE.SRGBColorSpace)"
    if fog.mode in ("exp", "exp2"):
        return Written(
            [f"scene.fog = new THREE.FogExp2({color}, {number(fog.density, '')});"], basic(fog, mode="exp2")
        )
    code = f"scene.fog = new THREE.Fog({color}, {number(fog.start, '')}, {number(fog.end, '')});"
    remarks = ("smoothstep() is undefined where start is beyond end.",) * (fog.start > fog.end)
    return Written([code], basic(fog, mode="smoothstep"), remarks)


def _babylonjs(fog: Fog) -> Written:
    fog = basic(fog, distance="radial")
    code = [f"scene.fogMode = BABYLON.Scene.FOGMODE_{fog.mode.upper()};"]
    code += [
        f"scene.fog{name.title()} = {number(getattr(fog, name), '')};" for name in CURVE_FIELDS[fog.mode]
    ]
    return Written([*code, f"scene.fogColor = new BABYLON.Color3({color_numbers(fog.color, '')});"], fog)


def _unity(fog: Fog) -> Written:
    fog = basic(fog, space=fog.space)
    mode = {"linear": "Linear", "exp": "Exponential", "exp2": "ExponentialSquared"}[fog.mode]
    names = {"density": "fogDensity", "start": "fogStartDistance", "end": "fogEndDistance"}
    code = ["RenderSettings.fog = true;", f"RenderSettings.fogMode = FogMode.{mode};"]
    code += [
        f"RenderSettings.{names[name]} = {number(getattr(fog, name))};" for name in CURVE_FIELDS[fog.mode]
    ]
    code += [f"RenderSettings.fogColor = new Color({color_numbers(fog.color)});"]
    space = "Linear" if fog.space == "linear" else "Gamma"
    return Written(code, fog, (f"this fog's blend needs the project's Color Space to be {space}.",))


def _bevy(fog: Fog) -> Written:
    fog = basic(fog, distance="radial", space="linear", max_opacity=fog.max_opacity, sun=fog.sun)
    falloff = {"linear": "Linear", "exp": "Exponential", "exp2": "ExponentialSquared"}[fog.mode]
    numbers = ", ".join(f"{name}: {number(getattr(fog, name), '')}" for name in CURVE_FIELDS[fog.mode])
    members = [f"color: Color::srgba({color_numbers(fog.color, '')}, {number(fog.max_opacity, '')})"]
    members += [f"falloff: FogFalloff::{falloff} {{ {numbers} }}"]
    remarks = ["alpha scales the fog at every distance, while max_opacity only caps it."] * (
        fog.max_opacity < 1
    )
    if fog.sun:
        members += [f"directional_light_color: Color::srgb({color_numbers(fog.sun.color, '')})"]
        members += [f"directional_light_exponent: {number(fog.sun.exponent, '')}"]
        direction = color_numbers(fog.sun.direction, "")
        remarks += [f"the sun is a DirectionalLight shining from ({direction}); its colour scales the glow."]
    body = [f"    {member}," for member in members] + ["    ..default()"] * (not fog.sun)
    return Written(["commands.entity(camera).insert(DistanceFog {", *body, "});"], fog, tuple(remarks))


threejs = Settings("three.js", _threejs, "scene.fog = null;")
babylonjs = Settings("Babylon.js", _babylonjs, "scene.fogMode = BABYLON.Scene.FOGMODE_NONE;")
unity = Settings("Unity", _unity, "RenderSettings.fog = false;")
bevy = Settings("Bevy", _bevy, "commands.entity(camera).remove::<DistanceFog>();")

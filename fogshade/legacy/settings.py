"""A Fog written as legacy calls or engine settings, with a note wherever the target cannot match it."""

from collections.abc import Callable
from dataclasses import replace
from textwrap import wrap
from typing import NamedTuple

from .. import checks
from ..fog import CURVE_FIELDS, Fog, checked_fog
from . import d3d9, gl, iris
from .floats import shortest

_BY_VERTEX = {"mode": "linear", "start": 1, "end": 0, "distance": "coord"}  # f is the vertex's own value


class _Written(NamedTuple):
    code: list[str]
    matches: Fog  # what that code gives: each field that differs gets a note
    remarks: tuple[str, ...] = ()


def _number(value: float, suffix: str = "f") -> str:
    return repr(shortest(value)) + suffix


def _color(color: checks.Vec3, suffix: str = "f") -> str:
    return ", ".join(_number(channel, suffix) for channel in color)


def _levels(color: checks.Vec3) -> tuple[str, checks.Vec3]:
    """A colour in 0..255, and the colour that gives."""
    red, green, blue = (round(channel * 255) for channel in color)
    return f"{red}, {green}, {blue}", (red / 255, green / 255, blue / 255)


def _basic(fog: Fog, **kept: object) -> Fog:
    """The nearest fog with one of OpenGL's three curves, and of the other fields only those in `kept`."""
    mode = "linear" if fog.mode == "smoothstep" else fog.mode
    return replace(Fog(mode, fog.density, fog.start, fog.end, fog.color), **kept)  # type: ignore[arg-type]


def _opengl(fog: Fog) -> _Written:
    distances = {name: number for number, name in gl.DISTANCES.items()}
    distance = fog.distance if fog.distance in (*distances, "coord") else "planar"
    fog = _basic(
        fog, hint=fog.hint, distance="radial" if fog.distance == "cylindrical" else distance, index=fog.index
    )
    code = [f"static const GLfloat fog_color[4] = {{{_color(fog.color)}, 1.0f}};"]
    code += [f"glFogi(GL_FOG_MODE, GL_{fog.mode.upper()});"]
    for name in CURVE_FIELDS[fog.mode] + ("index",) * bool(fog.index):
        code += [f"glFogf(GL_FOG_{name.upper()}, {_number(getattr(fog, name))});"]
    code += ["glFogfv(GL_FOG_COLOR, fog_color);", f"glHint(GL_FOG_HINT, GL_{fog.hint.upper()});"]
    remarks = ["drivers are free to ignore GL_FASTEST, and most do."] * (fog.hint == "fastest")
    if fog.distance == "coord":
        code += ["glFogi(GL_FOG_COORD_SRC, GL_FOG_COORD);"]
    elif fog.distance != "planar":
        code += [f"glFogi(GL_FOG_DISTANCE_MODE_NV, {gl.NAMES[distances[fog.distance]]});"]
        remarks += ["this distance needs the NV_fog_distance extension."]
    return _Written([*code, "glEnable(GL_FOG);"], fog, tuple(remarks))


def _d3d9(fog: Fog) -> _Written:
    levels, color = _levels(fog.color)
    is_step = fog.mode in ("linear", "smoothstep") and fog.start == fog.end != 0  # vertex mode has none
    by_vertex = (fog.hint == "fastest" and fog.distance not in ("window_z", "clip_w")) or fog.distance in (
        "radial",
        "cylindrical",
    )
    mode = f"D3DFOG_{_basic(fog).mode.upper()}"
    names, remarks = CURVE_FIELDS[fog.mode], []
    if all(getattr(fog, name) == value for name, value in _BY_VERTEX.items()):
        fog, names, modes = _basic(fog, hint="fastest", distance="coord"), (), ("D3DFOG_NONE", "D3DFOG_NONE")
        remarks = ["give each vertex its factor as specular alpha, or as a vertex shader's oFog."]
    elif by_vertex and not is_step:
        distance = "radial" if fog.distance in ("radial", "cylindrical") else "planar"
        fog, modes = _basic(fog, hint="fastest", distance=distance), ("D3DFOG_NONE", mode)
    else:
        distance = fog.distance if fog.distance in ("window_z", "clip_w") else "planar"
        fog, modes = _basic(fog, distance=distance), (mode, "D3DFOG_NONE")
        needed = (
            "an affine projection, whose fourth column is (0, 0, 0, 1)"
            if distance == "window_z"
            else "a perspective projection"
        )
        remarks = [f"table fog takes its distance from the projection: for {distance}, set {needed}."]
    states = {
        d3d9.D3DRS_FOGCOLOR: f"D3DCOLOR_XRGB({levels})",
        d3d9.D3DRS_FOGTABLEMODE: modes[0],
        d3d9.D3DRS_FOGVERTEXMODE: modes[1],
        **{getattr(d3d9, f"D3DRS_FOG{name.upper()}"): f"*(const DWORD *)&fog_{name}" for name in names},
        d3d9.D3DRS_RANGEFOGENABLE: str(fog.distance == "radial").upper(),
        d3d9.D3DRS_FOGENABLE: "TRUE",
    }
    code = [f"const float fog_{name} = {_number(getattr(fog, name))};" for name in names]
    code += [f"device->SetRenderState({d3d9.NAMES[state]}, {value});" for state, value in states.items()]
    return _Written(code, replace(fog, color=color), tuple(remarks))


def _irisgl(fog: Fog) -> _Written:
    if fog.mode == "linear" and fog.distance == "window_z" and max(abs(fog.start), abs(fog.end)) < 256:
        depths = ", ".join(str(round(depth * iris.Z_MAX)) for depth in (fog.start, fog.end))
        code = [f"lsetdepth(0, 0x{iris.Z_MAX:X});", "depthcue(TRUE);"]
        if fog.cue_color:
            (far, color), (near, cue_color) = _levels(fog.color), _levels(fog.cue_color)
            code.insert(1, f"lRGBrange({far}, {near}, {depths});")
            return _Written(code, _basic(fog, distance="window_z", color=color, cue_color=cue_color))
        if 0 < abs(index := round(fog.index)) <= 0xFFFF:
            code.insert(1, f"lshaderange({max(index, 0)}, {max(-index, 0)}, {depths});")
            remark = "add the first index of your ramp to both indices."
            return _Written(code, _basic(fog, distance="window_z", color=(0, 0, 0), index=index), (remark,))
    fog = _basic(fog, hint=fog.hint)
    mode = next(number for number, meaning in iris.MODES.items() if meaning == (fog.mode, fog.hint))
    numbers = (fog.start, fog.end) if fog.mode == "linear" else (fog.density / iris.DENSITY_SCALE[fog.mode],)
    code = [f"static float fog_params[] = {{{', '.join(map(_number, numbers))}, {_color(fog.color)}}};"]
    return _Written([*code, f"fogvertex({iris.NAMES[mode]}, fog_params);", "fogvertex(FG_ON, NULL);"], fog)


def _threejs(fog: Fog) -> _Written:
    color = f"new THREE.Color().setRGB({_color(fog.color, '')}, THREE.SRGBColorSpace)"
    if fog.mode in ("exp", "exp2"):
        return _Written(
            [f"scene.fog = new THREE.FogExp2({color}, {_number(fog.density, '')});"], _basic(fog, mode="exp2")
        )
    code = f"scene.fog = new THREE.Fog({color}, {_number(fog.start, '')}, {_number(fog.end, '')});"
    remarks = ("smoothstep() is undefined where start is beyond end.",) * (fog.start > fog.end)
    return _Written([code], _basic(fog, mode="smoothstep"), remarks)


def _babylonjs(fog: Fog) -> _Written:
    fog = _basic(fog, distance="radial")
    code = [f"scene.fogMode = BABYLON.Scene.FOGMODE_{fog.mode.upper()};"]
    code += [
        f"scene.fog{name.title()} = {_number(getattr(fog, name), '')};" for name in CURVE_FIELDS[fog.mode]
    ]
    return _Written([*code, f"scene.fogColor = new BABYLON.Color3({_color(fog.color, '')});"], fog)


def _unity(fog: Fog) -> _Written:
    fog = _basic(fog, space=fog.space)
    mode = {"linear": "Linear", "exp": "Exponential", "exp2": "ExponentialSquared"}[fog.mode]
    names = {"density": "fogDensity", "start": "fogStartDistance", "end": "fogEndDistance"}
    code = ["RenderSettings.fog = true;", f"RenderSettings.fogMode = FogMode.{mode};"]
    code += [
        f"RenderSettings.{names[name]} = {_number(getattr(fog, name))};" for name in CURVE_FIELDS[fog.mode]
    ]
    code += [f"RenderSettings.fogColor = new Color({_color(fog.color)});"]
    space = "Linear" if fog.space == "linear" else "Gamma"
    return _Written(code, fog, (f"this fog's blend needs the project's Color Space to be {space}.",))


def _bevy(fog: Fog) -> _Written:
    fog = _basic(fog, distance="radial", space="linear", max_opacity=fog.max_opacity, sun=fog.sun)
    falloff = {"linear": "Linear", "exp": "Exponential", "exp2": "ExponentialSquared"}[fog.mode]
    numbers = ", ".join(f"{name}: {_number(getattr(fog, name), '')}" for name in CURVE_FIELDS[fog.mode])
    members = [f"color: Color::srgba({_color(fog.color, '')}, {_number(fog.max_opacity, '')})"]
    members += [f"falloff: FogFalloff::{falloff} {{ {numbers} }}"]
    remarks = ["alpha scales the fog at every distance, while max_opacity only caps it."] * (
        fog.max_opacity < 1
    )
    if fog.sun:
        members += [f"directional_light_color: Color::srgb({_color(fog.sun.color, '')})"]
        members += [f"directional_light_exponent: {_number(fog.sun.exponent, '')}"]
        direction = _color(fog.sun.direction, "")
        remarks += [f"the sun is a DirectionalLight shining from ({direction}); its colour scales the glow."]
    body = [f"    {member}," for member in members] + ["    ..default()"] * (not fog.sun)
    return _Written(["commands.entity(camera).insert(DistanceFog {", *body, "});"], fog, tuple(remarks))


class _Target(NamedTuple):
    name: str
    write: Callable[[Fog], _Written]
    off: str
    comment: str = "// {}"


_TARGETS = {
    "opengl": _Target("OpenGL", _opengl, "glDisable(GL_FOG);", "/* {} */"),
    "d3d9": _Target("Direct3D 9", _d3d9, "device->SetRenderState(D3DRS_FOGENABLE, FALSE);"),
    "irisgl": _Target("IRIS GL", _irisgl, "fogvertex(FG_OFF, NULL);", "/* {} */"),
    "threejs": _Target("three.js", _threejs, "scene.fog = null;"),
    "babylonjs": _Target("Babylon.js", _babylonjs, "scene.fogMode = BABYLON.Scene.FOGMODE_NONE;"),
    "unity": _Target("Unity", _unity, "RenderSettings.fog = false;"),
    "bevy": _Target("Bevy", _bevy, "commands.entity(camera).remove::<DistanceFog>();"),
}
TARGETS = tuple(_TARGETS)

_CURVES = {  # how far apart two curves with the same numbers get
    frozenset(("linear", "smoothstep")): "f differs by up to 0.096",
    frozenset(("exp", "exp2")): "they agree at distance 1 / density, and f differs by up to 0.18",
}


def _differences(fog: Fog, given: Fog, name: str) -> list[str]:
    notes = []
    for field, wanted in vars(fog).items():
        got = getattr(given, field)
        if got == wanted or (fog.ignores(field) and field != "cue_color"):
            continue
        if field == "mode":
            notes += [f"{name} has no {wanted} mode, so this is {got}: {_CURVES[frozenset((wanted, got))]}."]
        elif isinstance(wanted, str):
            notes += [f"{name} cannot match {field}={wanted} here, so this has {field}={got}."]
        elif not got or field == "max_opacity" or (got == (0, 0, 0) and max(wanted) > 0.5 / 255):
            notes += [f"{name} cannot match {field} here, so it is left out."]
        elif field == "index" or max(abs(a - b) for a, b in zip(wanted, got, strict=True)) > 1e-6:
            notes += [f"{name} rounds {field} to {'a whole number' if field == 'index' else '8 bits'}."]
    if fog.mode in ("linear", "smoothstep") and fog.start == fog.end and name != "Direct3D 9":
        notes += [f"start equals end: fogshade draws a step, where {name} divides by zero."]
    return notes


def write_settings(fog: Fog, target: str) -> str:
    """Code that sets `fog` in one of TARGETS, starting from that target's defaults."""
    fog, chosen = checked_fog(fog), _TARGETS[checks.choice("target", target, TARGETS)]
    if (
        fog.mode in ("linear", "smoothstep")
        and 0 <= fog.start < fog.end < 1e37 > fog.offset
        and not fog.height
    ):
        fog = replace(fog, start=fog.start + fog.offset, end=fog.end + fog.offset, offset=0)  # the same curve
    written = _Written([chosen.off], Fog("off", color=fog.color)) if fog.mode == "off" else chosen.write(fog)
    notes = [*_differences(fog, written.matches, chosen.name), *written.remarks]
    comments = [chosen.comment.format(line) for note in notes for line in wrap(f"Note: {note}", 104)]
    return "\n".join([*comments, *written.code]) + "\n"

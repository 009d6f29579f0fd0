"""A fog as calls to OpenGL, Direct3D 9 and IRIS GL."""

from dataclasses import replace

from .. import checks
from ..fog import CURVE_FIELDS, Fog
from ..legacy import d3d9, gl, iris
from .settings import Settings, Written, basic, color_numbers, number

_BY_VERTEX = {"mode": "linear", "start": 1, "end": 0, "distance": "coord"}  # f is the vertex's own value


def _levels(color: checks.Vec3) -> tuple[str, checks.Vec3]:
    """A colour in 0..255, and the colour that gives."""
    red, green, blue = (round(channel * 255) for channel in color)
    return f"{red}, {green}, {blue}", (red / 255, green / 255, blue / 255)


def _opengl(fog: Fog) -> Written:
    distances = {name: enum for enum, name in gl.DISTANCES.items()}
    distance = fog.distance if fog.distance in (*distances, "coord") else "planar"
    fog = basic(
        fog, hint=fog.hint, distance="radial" if fog.distance == "cylindrical" else distance, index=fog.index
    )
    code = [f"static const GLfloat fog_color[4] = {{{color_numbers(fog.color)}, 1.0f}};"]
    code += [f"glFogi(GL_FOG_MODE, GL_{fog.mode.upper()});"]
    for name in CURVE_FIELDS[fog.mode] + ("index",) * bool(fog.index):
        code += [f"glFogf(GL_FOG_{name.upper()}, {number(getattr(fog, name))});"]
    code += ["glFogfv(GL_FOG_COLOR, fog_color);", f"glHint(GL_FOG_HINT, GL_{fog.hint.upper()});"]
    remarks = ["drivers are free to ignore GL_FASTEST, and most do."] * (fog.hint == "fastest")
    if fog.distance == "coord":
        code += ["glFogi(GL_FOG_COORD_SRC, GL_FOG_COORD);"]
    elif fog.distance != "planar":
        code += [f"glFogi(GL_FOG_DISTANCE_MODE_NV, {gl.NAMES[distances[fog.distance]]});"]
        remarks += ["this distance needs the NV_fog_distance extension."]
    return Written([*code, "glEnable(GL_FOG);"], fog, tuple(remarks))


def _d3d9(fog: Fog) -> Written:
    levels, color = _levels(fog.color)
    is_step = fog.mode in ("linear", "smoothstep") and fog.start == fog.end != 0  # vertex mode has none
    by_range, by_table = fog.distance in ("radial", "cylindrical"), fog.distance in ("window_z", "clip_w")
    by_vertex = by_range or (fog.hint == "fastest" and not by_table)
    mode = f"D3DFOG_{basic(fog).mode.upper()}"
    names, remarks = CURVE_FIELDS[fog.mode], []
    if all(getattr(fog, name) == value for name, value in _BY_VERTEX.items()):
        fog, names, modes = basic(fog, hint="fastest", distance="coord"), (), ("D3DFOG_NONE", "D3DFOG_NONE")
        remarks = ["give each vertex its factor as specular alpha, or as a vertex shader's oFog."]
    elif by_vertex and not is_step:
        distance = "radial" if by_range else "planar"
        fog, modes = basic(fog, hint="fastest", distance=distance), ("D3DFOG_NONE", mode)
    else:
        distance = fog.distance if by_table else "planar"
        fog, modes = basic(fog, distance=distance), (mode, "D3DFOG_NONE")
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
    code = [f"const float fog_{name} = {number(getattr(fog, name))};" for name in names]
    code += [f"device->SetRenderState({d3d9.NAMES[state]}, {value});" for state, value in states.items()]
    return Written(code, replace(fog, color=color), tuple(remarks))


def _irisgl(fog: Fog) -> Written:
    if fog.mode == "linear" and fog.distance == "window_z" and max(abs(fog.start), abs(fog.end)) < 256:
        depths = ", ".join(str(round(depth * iris.Z_MAX)) for depth in (fog.start, fog.end))
        code = [f"lsetdepth(0, 0x{iris.Z_MAX:X});", "depthcue(TRUE);"]
        if fog.cue_color:
            (far, color), (near, cue_color) = _levels(fog.color), _levels(fog.cue_color)
            code.insert(1, f"lRGBrange({far}, {near}, {depths});")
            return Written(code, basic(fog, distance="window_z", color=color, cue_color=cue_color))
        if 0 < abs(index := round(fog.index)) <= 0xFFFF:
            code.insert(1, f"lshaderange({max(index, 0)}, {max(-index, 0)}, {depths});")
            remark = "add the first index of your ramp to both indices."
            return Written(code, basic(fog, distance="window_z", color=(0, 0, 0), index=index), (remark,))
    fog = basic(fog, hint=fog.hint)
    mode = next(enum for enum, meaning in iris.MODES.items() if meaning == (fog.mode, fog.hint))
    numbers = (fog.start, fog.end) if fog.mode == "linear" else (fog.density / iris.DENSITY_SCALE[fog.mode],)
    code = [f"static float fog_params[] = {{{', '.join(map(number, numbers))}, {color_numbers(fog.color)}}};"]
    return Written([*code, f"fogvertex({iris.NAMES[mode]}, fog_params);", "fogvertex(FG_ON, NULL);"], fog)


opengl = Settings("OpenGL", _opengl, "glDisable(GL_FOG);", "/* {} */")
direct3d = Settings("Direct3D 9", _d3d9, "device->SetRenderState(D3DRS_FOGENABLE, FALSE);")
irisgl = Settings("IRIS GL", _irisgl, "fogvertex(FG_OFF, NULL);", "/* {} */")

"""How the old APIs' calls and constants are spelled, in every binding."""

import math
import re
from functools import lru_cache

from ..legacy import d3d9, gl, iris

CONSTANTS: dict[str, int | float] = {
    name: value
    for module in (gl, d3d9, iris)
    for name, value in vars(module).items()
    if re.match(r"GL_|D3D(RS|FOG|TS|FVF)_|FG_", name)
}
# Direct3D 7 and earlier.
CONSTANTS |= {name.replace("D3DRS", "D3DRENDERSTATE"): state for state, name in d3d9.NAMES.items()}
CONSTANTS |= {
    f"D3DRENDERSTATE_FOGTABLE{end}": CONSTANTS[f"D3DRS_FOG{end}"] for end in ("START", "END", "DENSITY")
}
CONSTANTS |= {"D3DTRANSFORMSTATE_PROJECTION": d3d9.D3DTS_PROJECTION, "D3DFVF_TLVERTEX": d3d9.D3DFVF_XYZRHW}
CONSTANTS |= dict.fromkeys(("TRUE", "True", "true"), 1)
CONSTANTS |= dict.fromkeys(("FALSE", "False", "false", "NULL", "nullptr", "null", "None"), 0)
CONSTANTS |= dict.fromkeys(("M_PI", "D3DX_PI", "Math.PI", "math.pi", "MathF.PI"), math.pi)
CONSTANTS |= dict.fromkeys(("INT_MAX", "Integer.MAX_VALUE", "int.MaxValue"), gl.INT_MAX)

_SQUASHED = {name.replace("_", "").removeprefix("GL"): value for name, value in CONSTANTS.items()}
# The enumerations of OpenTK and its relatives, and the prefix that the C name has after GL_.
_ENUMERATIONS = dict.fromkeys(
    ("All", "GLEnum", "EnableCap", "AttribMask", "HintTarget", "HintMode", "FogParameter", "FogPName"), ""
) | {"FogMode": "", "FogCoordSrc": "", "NvFogDistance": "", "RenderState": "D3DRS"}


@lru_cache(maxsize=4096)
def constant(name: str, scope: str = "") -> int | float | None:
    """The value of GL_FOG, GL11.GL_FOG or EnableCap.Fog. `scope` is the word before the dot."""
    if scope in _ENUMERATIONS and not name.startswith(("GL_", "D3D")):
        return _SQUASHED.get(_ENUMERATIONS[scope] + name.upper().replace("_", ""))
    if scope and not re.match(r"GL_|D3D|FG_", name):
        return CONSTANTS.get(f"{scope}.{name}")
    if name not in CONSTANTS and re.fullmatch(r"D3DFVF_(TEX\d|PSIZE)|GL_\w+_BIT", name):
        return 0  # a flag that has nothing to do with fog
    return CONSTANTS.get(name)


# Minecraft's GlStateManager, through which most decompiled Java sets its fog: the call and first argument.
WRAPPERS = {
    "enableFog": ("glEnable", gl.GL_FOG),
    "disableFog": ("glDisable", gl.GL_FOG),
    **dict.fromkeys(("setFog", "fogMode"), ("glFogi", gl.GL_FOG_MODE)),
    **dict.fromkeys(("setFogDensity", "fogDensity"), ("glFogf", gl.GL_FOG_DENSITY)),
    **dict.fromkeys(("setFogStart", "fogStart"), ("glFogf", gl.GL_FOG_START)),
    **dict.fromkeys(("setFogEnd", "fogEnd"), ("glFogf", gl.GL_FOG_END)),
}
WRAPPER_CLASSES = ("GlStateManager", "RenderSystem")

# The ordinary calls to which these constants are the first argument.
SETTINGS = {name: "SetRenderState" for name in CONSTANTS if re.match(r"D3DR\w+_(RANGE)?FOG", name)}
SETTINGS |= {f"GL_FOG_{name}": "glFog" for name in ("MODE", "DENSITY", "START", "END", "COLOR")}
SETTINGS["GL_FOG"] = "glEnable"
_SETTER = re.compile(r"(?i)(?!.*(?:get|^is|check|assert|expect|test|name|print)).*(?:set|save|state|fog|rs$)")
_SWITCH = re.compile(r"(?i).*(?:(en)|dis)able(?:_?(?:cap|state))?")
_SHORT_DEPTHS = {
    name: f"l{name}" for name in ("setdepth", "RGBrange", "shaderange")
}  # IRIS GL's 16-bit forms

_GL_CALLS = r"Fog(?:[fix]v?)?|Enable|Disable|Hint|PushAttrib|PopAttrib|Begin|End"
_CALL = re.compile(
    rf"(?P<prefix>\w*?(?:gl|GL|Gl)_?)?(?P<gl>{_GL_CALLS})(?:OES|EXT)?"
    r"|\w*?(?P<other>SetRenderState|SetTransform|SetFVF|SetVertexShader)"
    r"|(?P<iris>fogvertex|depthcue|l?setdepth|l?RGBrange|l?shaderange)"
)


@lru_cache(maxsize=4096)
def entry_point(name: str, receiver: str = "") -> str | None:
    """The API call behind a name such as qglFogf, GL.Fog or IDirect3DDevice8_SetRenderState."""
    found = _CALL.fullmatch(name) if len(name) < 80 else None
    if not found:
        return None
    if not found["gl"]:
        return found["other"] or _SHORT_DEPTHS.get(name, name)
    is_gl = found["prefix"] or "gl" in receiver.lower() or found["gl"][:4] in ("Fogf", "Fogi", "Fogx")
    return "gl" + found["gl"] if is_gl else None


@lru_cache(maxsize=4096)
def wrapped_call(name: str, setting: str) -> str | None:
    """The call that an engine's own function stands for, by its name and the constant that it is handed."""
    if entry_point(name, "gl") or name in WRAPPERS:
        return None
    if setting == "GL_FOG":
        switch = _SWITCH.fullmatch(name)
        return ("glEnable" if switch[1] else "glDisable") if switch else None
    return SETTINGS[setting] if _SETTER.match(name) else None


_NOT_DRAWING = r"(?!_?(?i:state|target|func|buffer|mode|dist|er\b|setting))"
_DRAWS = (
    r"(?:\w{0,24}_|q?gl(?:Multi)?|on|On|do)?(?:[dD]raw|[rR]ender|[pP]aint|[dD]isplay)" + _NOT_DRAWING + r"\w*"
    r"|q?gl(?:Begin|CallLists?|Rect\w+|Bitmap|Vertex[234]\w+)|(?:glut|aux)(?:Solid|Wire)\w+|\w{0,24}Swap[bB]uffers"
    r"|glu(?:Sphere|Cylinder|Disk)|Present|Begin|bgn[a-z]+|swapbuffers|callobj"
)
DRAW_NAME = re.compile(_DRAWS)
DRAW_CALL = re.compile(rf"\b(?:{_DRAWS})[ \t]*\(")
# A statement that calls something of the program's own, which may draw.
OTHER_CALL = re.compile(
    r"(?m)(?:^|[;{}])[ \t]*(?!(?:if|elif|for|while|switch|return|assert|q?gl\w*|GL\d*|System|Console"
    r"|\w{0,8}print\w*|[lL]og\w*|mem\w+)\b)(?:\w+(?:\.|->|::))*(?!Set[A-Z])(\w++)[ \t]*\("
)
# Calls that leave alone the arrays and pointers that they are given.
READ_ONLY = re.compile(
    r"(?i)(?!.*get|.*set[34f]*$|reset)(?:\w{0,4}gl[A-Z_]|\w*set(?!ting)|draw|render|clear|\w*print|log|len$|str$|apply|use|upload"
    r"|c[34]f$|light|material|color[34fv]*$|format|write|assert)"
)
# C++ functions and macros that change a plain variable, if the call is a statement of its own.
FILLS = re.compile(r"(?i)(?:\w+_)?(?:get|read|parse|query|clamp|limit|bound|swap)")

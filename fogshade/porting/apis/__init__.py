"""Which calls and constants belong to the three APIs, in any binding."""

import math
import re
from functools import lru_cache

from . import direct3d, irisgl, opengl
from .calls import Api

APIS = opengl.API, direct3d.API, irisgl.API
_CONSTANTS: dict[str, int | float] = opengl.CONSTANTS | direct3d.CONSTANTS | irisgl.CONSTANTS
_CONSTANTS |= dict.fromkeys(("TRUE", "True", "true"), 1)
_CONSTANTS |= dict.fromkeys(("FALSE", "False", "false", "NULL", "nullptr", "null", "None"), 0)
_CONSTANTS |= dict.fromkeys(("M_PI", "D3DX_PI", "Math.PI", "math.pi", "MathF.PI"), math.pi)
_CONSTANTS |= dict.fromkeys(("INT_MAX", "Integer.MAX_VALUE", "int.MaxValue"), 2**31 - 1)
_SQUASHED = {name.replace("_", "").removeprefix("GL"): value for name, value in _CONSTANTS.items()}
# The enumerations of OpenTK and its relatives, and the prefix that the C name has after GL_.
_ENUMERATIONS = dict.fromkeys(
    ("All", "GLEnum", "EnableCap", "AttribMask", "HintTarget", "HintMode", "FogParameter", "FogPName"), ""
) | {"FogMode": "", "FogCoordSrc": "", "NvFogDistance": "", "RenderState": "D3DRS", "RenderStates": "D3DRS"}

# A constant that names a piece of fog state.
FOG_STATE = re.compile(r"(?:\w+\.)*(GL_FOG(?:_(?:MODE|DENSITY|START|END|COLOR))?|D3DR\w+_(?:RANGE)?FOG\w+)")
_SETTER = re.compile(
    r"(?i)(?!.*(?:get|^is|check|assert|expect|test|name|print)).*(?:set|save|state|fog|rs$|able)"
)
DRAWS = re.compile(
    r"q?gl(?:Multi)?(?:Draw(?!Buffer)\w+|Begin|CallLists?|Rect\w+|Bitmap)|(?:glut|aux)(?:Solid|Wire)\w+"
    r"|glu(?:Sphere|Cylinder|Disk)|\w*Draw(?:Indexed)?Primitive\w*|Draw(?:Arrays|Elements)|bgn[a-z]+|callobj"
)


@lru_cache(maxsize=4096)
def constant(text: str) -> int | float | None:
    """The value of GL_FOG, GL11.GL_FOG or EnableCap.Fog."""
    *_, scope, name = "", *text.split(".")
    if re.match(r"GL_|D3D|FG_", name):
        return _CONSTANTS.get(name)
    if scope in _ENUMERATIONS:
        return _SQUASHED.get(_ENUMERATIONS[scope] + name.upper().replace("_", ""))
    return _CONSTANTS.get(text)


@lru_cache(maxsize=4096)
def entry_point(name: str, receiver: str = "") -> tuple[Api, str] | None:
    """The API call behind a name such as qglFogf, GL.Fog or IDirect3DDevice8_SetRenderState."""
    for module in (opengl, direct3d, irisgl) if len(name) < 80 else ():
        if call := module.entry_point(name, receiver):
            return module.API, call
    return None


def is_known(name: str) -> bool:
    return name in _CONSTANTS or bool(opengl.entry_point(name, ""))


def wrapped_call(name: str, state: str, count: int) -> tuple[Api, str] | None:
    """The call that a function outside the input stands for, if it is handed fog state and `count` more."""
    found = FOG_STATE.fullmatch(state)
    if not found or not _SETTER.match(name):
        return None
    if found[1] == "GL_FOG":
        return opengl.API, "glDisable" if "disable" in name.lower() else "glEnable"
    return (
        ((opengl.API, "glFog") if found[1][0] == "G" else (direct3d.API, "SetRenderState")) if count else None
    )

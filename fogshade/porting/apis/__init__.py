"""Which calls and constants belong to the three APIs, in any binding."""

import math
import re
from functools import lru_cache

from ..syntax.nodes import Call
from ..values.kinds import Unknown, Value
from ..values.numbers import number_literal
from . import direct3d, irisgl, opengl
from .calls import Api, FogCall

APIS = opengl.API, direct3d.API, irisgl.API
SIGN = re.compile("|".join((opengl.SIGN, direct3d.SIGN, irisgl.SIGN)))  # every fog call has one in it
DRAWS = re.compile("|".join((opengl.DRAWS, direct3d.DRAWS, irisgl.DRAWS)))
FOG_STATE = re.compile(rf"(?:\w+\.)*(?:{opengl.STATE}|{direct3d.STATE})")
_CONSTANTS: dict[str, float] = opengl.CONSTANTS | direct3d.CONSTANTS | irisgl.CONSTANTS
_CONSTANTS |= {"TRUE": 1, "True": 1, "true": 1, "FALSE": 0, "False": 0, "false": 0, "NULL": 0}
_CONSTANTS |= dict.fromkeys(("M_PI", "D3DX_PI", "Math.PI", "math.pi"), math.pi)
_SQUASHED = {name.replace("_", "").removeprefix("GL"): value for name, value in _CONSTANTS.items()}
_SETTER = (
    r"(?i)(?!.*(?:get|^is|isenabled|check|assert|expect|test|name|print)).*(?:set|save|state|fog|rs$|able)"
)


@lru_cache(maxsize=4096)
def constant(text: str) -> float | None:
    """The value of GL_FOG, GL11.GL_FOG or EnableCap.Fog."""
    *_, scope, name = "", *text.split(".")
    if re.match("GL_|D3D|FG_", name):
        return _CONSTANTS.get(name)
    if re.fullmatch(f"{opengl.ENUMERATIONS}|RenderStates?", scope):
        return _SQUASHED.get("D3DRS" * scope.startswith("Render") + name.upper().replace("_", ""))
    return _CONSTANTS.get(text)


def literal(text: str) -> Value:
    """A number or a constant, after any cast. Basic marks a float with # or !."""
    plain = re.sub(r"^\(\w+\)\s*", "", text)
    value = number_literal(text.rstrip("#!")) if re.match(r"[-+.\d]", text) else constant(plain)
    return Unknown(text) if value is None else value


def is_known(name: str) -> bool:
    return name in _CONSTANTS or bool(opengl.entry_point(name, ""))


@lru_cache(maxsize=4096)
def _entry_point(name: str, receiver: str) -> tuple[Api, tuple[str, *tuple[int, ...]]] | None:
    found = ((api, api.entry_point(name, receiver)) for api in APIS if len(name) < 80)
    return next(((api, call) for api, call in found if call), None)


def recognised(name: str, receiver: str, texts: list[str], may_wrap: bool = False) -> FogCall | None:
    """The API call behind a name such as qglFogf or GL.Fog, with any arguments that come before its own.

    With `may_wrap`, a function that is handed fog state, as in SaveState(D3DRS_FOGEND, end), is one too.
    """
    if found := _entry_point(name, receiver):
        api, (call, *added) = found
        return FogCall(api, call, list(map(str, added)), added)
    if not (may_wrap and texts and FOG_STATE.fullmatch(texts[0]) and re.match(_SETTER, name)):
        return None
    if texts[0].endswith("GL_FOG"):
        return recognised("glDisable" if "disable" in name.lower() else "glEnable", "", [])
    return recognised("glFog" if "GL_" in texts[0] else "SetRenderState", "", []) if texts[1:] else None


def is_fog_call(call: Call) -> bool:
    """Whether it is one, or may be once its arguments are known."""
    receiver, *texts = (one.text for one in call.parts)
    if not (found := recognised(call.name, receiver, texts)):
        return any(map(FOG_STATE.fullmatch, texts)) and not re.search("Get|^q?gl[A-Z]", call.name)
    state = "".join(found.texts + texts[-2:][:1])
    is_named = re.fullmatch(r"(?:\w+\.)*(?:GL_|D3D)\w+|(?:EnableCap|RenderState)\.\w+", state)
    return not (is_named and constant(state) is None and re.search("able|Hint|State|Transform", found.name))

"""OpenGL's fog calls: how each binding spells them, what they set, and the mistakes that show in one call."""

import re
from dataclasses import replace
from typing import Any

from ...errors import FogError
from ...fog import Fog
from ...legacy import gl
from ...legacy.floats import bits_float
from ..values import Single, Unknown
from .calls import (
    Api,
    Elements,
    Noter,
    Setting,
    Settings,
    check_color,
    color_text,
    known,
    known_channel,
    run_time_text,
)

CONSTANTS = {name: value for name, value in vars(gl).items() if name.startswith("GL_")}
# The other attribute bits. Decompilers also print them for enums of the same value.
_BITS = "CURRENT POINT LINE POLYGON POLYGON_STIPPLE PIXEL_MODE LIGHTING FOG DEPTH_BUFFER ACCUM_BUFFER"
_BITS += " STENCIL_BUFFER VIEWPORT TRANSFORM ENABLE COLOR_BUFFER HINT EVAL LIST TEXTURE SCISSOR"
CONSTANTS |= {f"GL_{name}_BIT": 1 << shift for shift, name in enumerate(_BITS.split())}
SLOTS = {
    gl.GL_FOG: "enabled",
    gl.GL_FOG_MODE: "mode",
    gl.GL_FOG_DENSITY: "density",
    gl.GL_FOG_START: "start",
    gl.GL_FOG_END: "end",
    gl.GL_FOG_COLOR: "color",
    gl.GL_FOG_INDEX: "index",
    gl.GL_FOG_HINT: "hint",
    gl.GL_FOG_COORD_SRC: "source distance",
    gl.GL_FOG_DISTANCE_MODE_NV: "distance",
}
# Minecraft's GlStateManager, through which most decompiled Java sets its fog: the call and first argument.
MINECRAFT = {
    "enableFog": ("glEnable", gl.GL_FOG),
    "disableFog": ("glDisable", gl.GL_FOG),
    **dict.fromkeys(("setFog", "fogMode"), ("glFogi", gl.GL_FOG_MODE)),
    **dict.fromkeys(("setFogDensity", "fogDensity"), ("glFogf", gl.GL_FOG_DENSITY)),
    **dict.fromkeys(("setFogStart", "fogStart"), ("glFogf", gl.GL_FOG_START)),
    **dict.fromkeys(("setFogEnd", "fogEnd"), ("glFogf", gl.GL_FOG_END)),
}
_CALL = re.compile(
    r"(\w*?(?:gl|GL|Gl)_?)?(Fog(?:[fix]v?|FuncSGIS)?|Enable|Disable|Hint|P(?:ush|op)Attrib|Begin|End)(?:OES|EXT)?"
)
_LIKELY_BITS = range(0x30000000, 0x50000000)  # 4.7e-10 to 8.6e9


def entry_point(name: str, receiver: str) -> str | None:
    """The call behind a name such as qglFogf or GL.Fog."""
    found = _CALL.fullmatch(name)
    is_gl = found and (found[1] or "gl" in receiver.lower() or re.match("Fog[fix]", name))
    return f"gl{found[2]}" if found and is_gl else None


def pushed_slots(mask: Any) -> frozenset[str]:
    bits = int(known(mask, gl.GL_ALL_ATTRIB_BITS))
    groups = (group for bit, group in gl.ATTRIBUTE_GROUPS.items() if bits & bit)
    return frozenset(SLOTS[key] for group in groups for key in group if key in SLOTS)


def _slot(name: str, args: list[Any]) -> str | None:
    match name, args:
        case ("glEnable" | "glDisable", [gl.GL_FOG]) | ("glHint", [gl.GL_FOG_HINT, _]):
            return SLOTS[args[0]]
        case "glFogFuncSGIS", _:
            return "table"
        case _, [pname, *_] if name.startswith("glFog"):
            return SLOTS.get(pname, "unknown") if isinstance(pname, int) else "unknown"
    return None


def _settings(name: str, args: list[Any], typed: bool, note: Noter) -> Settings:
    first = args[0] if args else None
    if name in ("glEnable", "glDisable"):
        return {"enabled": Setting(name == "glEnable")} if args == [gl.GL_FOG] else {}
    if name == "glFogFuncSGIS":
        return {"table": Setting(None, getattr(args[-1], "text", name) if args else name)}
    if not name.startswith("glFog") and (name, first) != ("glHint", gl.GL_FOG_HINT):
        return {}
    _refuse_misspelt(name, first)
    if len(args) < 2 or not isinstance(first, int | float):  # it may set any of them
        text = f"whatever {name}({getattr(first, 'text', '')}, ...) sets"
        slots = ("mode", "density", "start", "end", "color") if args else ()
        return {slot: Setting(getattr(Fog(), slot), text) for slot in slots}
    return _parameter(name, int(first), args[1], typed, note)


def _refuse_misspelt(name: str, value: Any) -> None:
    found = isinstance(value, Unknown) and re.fullmatch(r"(?:\w+\.)?(GL_[A-Z\d_]+)", value.text)
    if found and not re.search("_(?:BIT|SGI[SX]|NV|EXT|ARB)$", found[1]):
        raise gl.GLError(f"{name}: GL_INVALID_ENUM, {found[1]} is no fog enum.", gl.GL_INVALID_ENUM)


def _parameter(name: str, pname: int, param: Any, typed: bool, note: Noter) -> Settings:
    slot, is_enum = SLOTS.get(pname, ""), pname in gl.CHOICES
    if slot == "mode" and param == gl.GL_FOG_FUNC_SGIS:  # the points of its table are not read
        param = Unknown("GL_FOG_FUNC_SGIS")
    values = list(param.values) if isinstance(param, Elements) else [param]
    if name == "glFog":  # an overload
        name += "fv" if slot == "color" or isinstance(param, Elements) else "f"
    if name.endswith("v") and slot == "color" and isinstance(param, int | float):
        raise FogError(f"{name}(GL_FOG_COLOR) needs four numbers; got {gl.NAMES.get(param, param)}.")
    if slot == "color" and len(values) == 3:
        note("short_color", "the colour has three elements, and OpenGL reads four.")
    if is_enum:
        _refuse_misspelt(name, param)
    values = (values + [Unknown(getattr(param, "text", ""))] * 3)[: 3 if slot == "color" else 1]
    if name[5] == "f" and typed and any(isinstance(v, int) and int(v) in _LIKELY_BITS for v in values):
        note("read_as_bits", "these integers are read as the bits of floats, as decompilers print them.")
        values = [Single(bits_float(v)) if isinstance(v, int) else v for v in values]
    if slot == "color":
        text = color_text(values, param.text) if isinstance(param, Elements) else run_time_text(param)
        numbers = [*map(known_channel, values), 1]
    else:
        is_fixed = name[5] == "x" and not is_enum
        text = run_time_text(values[0], " / 65536.0" * is_fixed)
        default = gl.PARAMETERS.get(pname, gl.GL_DONT_CARE) * (gl.FIXED_ONE if is_fixed else 1)
        numbers = [known(values[0], default)]
        if text and (
            numbers[0] not in gl.CHOICES[pname] if is_enum else slot == "density" and numbers[0] < 0
        ):
            numbers = [default]  # an initial value that OpenGL would reject says nothing of later ones
    machine = gl.GLState()
    machine.glEnable(gl.GL_FOG)
    getattr(machine, name)(pname, numbers if name.endswith("v") else numbers[0])
    if not is_enum and not text:
        _check_numbers(name, slot, numbers[:3], note)
    return {slot: Setting(getattr(machine.fog, slot.split()[-1]), text)}


def _check_numbers(name: str, slot: str, numbers: list[float], note: Noter) -> None:
    kind, shown, largest = name[5], ", ".join(f"{number:g}" for number in numbers), max(numbers)
    if kind != "f" and any(number != int(number) for number in numbers):
        whole = ", ".join(str(int(number)) for number in numbers)
        note("truncated_to_int", f"{name} takes integers, so {shown} is truncated to {whole}. Use glFogf.")
    elif kind == "i" and slot == "color" and 0 < largest <= 255:
        advice = "an integer colour spans 0..INT_MAX, not 0..255"
        note("integer_color_near_zero", f"{advice}, so ({shown}) is black. Use glFogfv and 0..1.")
    elif kind == "x" and 0 < largest < 256 and slot != "density":
        note("not_fixed_point", f"{name} takes 16.16 fixed point: {shown} is almost 0. Multiply by 65536.")
    elif kind == "f" and slot == "color":
        check_color(numbers, note)


def _fog(values: dict[str, Any]) -> tuple[Fog, set[str]]:
    fields = {slot: value for slot, value in values.items() if slot not in ("source distance", "table")}
    if values.get("source distance") == "coord":
        return replace(Fog(**fields), distance="coord"), {"distance", "table"}
    return Fog(**fields), {"table"}


API = Api("OpenGL", "glEnable(GL_FOG)", _slot, _settings, _fog)

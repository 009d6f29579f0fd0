"""Passes OpenGL calls to their state machine, and notes the mistakes that show in one call."""

import re
from typing import Any

from ...errors import FogError
from ...legacy import gl
from ...legacy.floats import bits_float
from ..devices import OPENGL, Device
from ..values import Single, Unknown, is_number
from .calls import Calls, Elements, color_text, known, known_channel, run_time_text

_GL_SLOTS = {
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
_LIKELY_BITS = range(0x30000000, 0x50000000)  # 4.7e-10 to 8.6e9


class OpenGLCalls(Calls):
    api = OPENGL

    def _apply(self, device: Device, name: str, args: list[Any]) -> Device | None:
        first = args[0] if args else None
        if name in ("glEnable", "glDisable"):
            is_fog = first == gl.GL_FOG and len(args) == 1
            return self._switch(device, device.after(name, first), name == "glEnable") if is_fog else None
        if name in ("glBegin", "glEnd"):
            self._findings.record(device)
            return device.but(machine=device.after(name))
        if name == "glPushAttrib":
            mask = known(first, gl.GL_ALL_ATTRIB_BITS)
            machine = device.after(name, mask)
            keys = (key for bit, group in gl.ATTRIBUTE_GROUPS.items() if mask & bit for key in group)
            saved = frozenset(_GL_SLOTS.get(key, "") for key in keys), device.lines, device.unknown
            return device.but(machine=machine, pushed=(*device.pushed, saved))
        if name == "glPopAttrib":
            return self._pop(device) if device.pushed else None  # a fragment may begin after the push
        if len(args) == 1 and name != "glHint":
            self._note("unreadable", f"{name} needs two arguments here, and is left out.")
        if len(args) < 2 or (name == "glHint" and first != gl.GL_FOG_HINT):
            return None
        if isinstance(first, Unknown):
            self._refuse_misspelt(name, first)
            self._note("unreadable", f"which parameter {first.text} names is known only at run time.")
            return None
        return self._fog(device, name, first, args[1])

    def _pop(self, device: Device) -> Device:
        machine = device.after("glPopAttrib")
        self._findings.record(device)
        slots, lines, unknown = device.pushed[-1]

        def restored(now: dict[str, Any], then: dict[str, Any]) -> dict[str, Any]:
            kept = {slot: value for slot, value in now.items() if slot not in slots}
            return kept | {slot: value for slot, value in then.items() if slot in slots}

        lines, unknown = restored(device.lines, lines), restored(device.unknown, unknown)
        return device.but(
            machine=machine, lines=lines, unknown=unknown, pushed=device.pushed[:-1], pending=None
        )

    def _refuse_misspelt(self, name: str, value: Any) -> None:
        if isinstance(value, Unknown) and (found := re.fullmatch(r"(?:\w+\.)?(GL_[A-Z\d_]+)", value.text)):
            raise gl.GLError(f"{name}: GL_INVALID_ENUM, {found[1]} is no fog enum.", gl.GL_INVALID_ENUM)

    def _fog(self, device: Device, name: str, pname: Any, param: Any) -> Device:
        slot = _GL_SLOTS.get(pname, "") if is_number(pname) else ""
        is_enum, is_color = bool(slot) and pname in gl.CHOICES, slot == "color"
        values = list(param.values) if isinstance(param, Elements) else [param]
        if name == "glFog":  # an overload
            name += "fv" if is_color or isinstance(param, Elements) else "f"
        if name.endswith("v") and is_color and is_number(param):
            raise FogError(f"{name}(GL_FOG_COLOR) needs four numbers; got {gl.NAMES.get(param, param)}.")
        if is_color and isinstance(param, Elements) and len(values) == 3:
            self._note("short_color", "the colour has three elements, and OpenGL reads four.")
        if slot == "mode" and values[:1] == [gl.GL_FOG_FUNC_SGIS]:
            self._note("unreadable", "the points of glFogFuncSGIS are not read. Give them with --table.")
        if is_enum:
            self._refuse_misspelt(name, param)
        values = (values + [0] * 4)[: 3 if is_color else 1]
        if name[5:6] == "f" and self._typed and any(type(v) is int and v in _LIKELY_BITS for v in values):
            self._note(
                "read_as_bits", "these integers are read as the bits of floats, as decompilers print them."
            )
            values = [Single(bits_float(v)) if type(v) is int else v for v in values]
        if is_color:
            text = color_text(values, param.text) if isinstance(param, Elements) else run_time_text(param)
            numbers = [*map(known_channel, values), 1]
        else:
            is_fixed = name[5:6] == "x" and not is_enum
            text = run_time_text(values[0], " / 65536.0" * is_fixed)
            default = gl.PARAMETERS.get(pname, gl.GL_DONT_CARE) if slot else 0
            numbers = [known(values[0], default * (gl.FIXED_ONE if is_fixed else 1))]
        machine = device.after(name, pname, numbers if name.endswith("v") else numbers[0])
        if not is_enum:
            self._check_numbers(name, slot, numbers[:3])
        return self._set(device, machine, {slot: text})

    def _check_numbers(self, name: str, slot: str, numbers: list[float]) -> None:
        kind, shown, largest = name[5], ", ".join(f"{number:g}" for number in numbers), max(numbers)
        if kind != "f" and any(number != int(number) for number in numbers):
            whole = ", ".join(str(int(number)) for number in numbers)
            self._note(
                "truncated_to_int", f"{name} takes integers, so {shown} is truncated to {whole}. Use glFogf."
            )
        elif kind == "i" and slot == "color" and 0 < largest <= 255:
            advice = "an integer colour spans 0..INT_MAX, not 0..255"
            self._note("integer_color_near_zero", f"{advice}, so ({shown}) is black. Use glFogfv and 0..1.")
        elif kind == "x" and 0 < largest < 256 and slot != "density":
            self._note(
                "not_fixed_point", f"{name} takes 16.16 fixed point: {shown} is almost 0. Multiply by 65536."
            )
        elif kind == "f" and slot == "color":
            self._check_color(numbers)

"""Passes Direct3D calls to their state machine, and notes the mistakes that show in one call."""

import math
from typing import Any

from ...legacy import d3d9, gl
from ...legacy.floats import bits_float, float_bits
from ...spelling import shortest
from ..devices import DIRECT3D, Device
from ..values import Unknown, is_number
from .calls import Calls, Elements, known, run_time_text

_D3D_SLOTS = {
    d3d9.D3DRS_FOGTABLEMODE: "table mode",
    d3d9.D3DRS_FOGVERTEXMODE: "vertex mode",
    d3d9.D3DRS_FOGDENSITY: "density",
    d3d9.D3DRS_FOGSTART: "start",
    d3d9.D3DRS_FOGEND: "end",
    d3d9.D3DRS_FOGCOLOR: "color",
    d3d9.D3DRS_RANGEFOGENABLE: "vertex distance",
}
_D3D_MODES = {mode: number for number, mode in d3d9.MODES.items()}
_SMALLEST_NORMAL = 0x00800000  # the bits of 1.2e-38: a smaller DWORD is no float that anyone meant


class Direct3DCalls(Calls):
    api = DIRECT3D

    def _apply(self, device: Device, name: str, args: list[Any]) -> Device | None:
        if not args:
            return None
        if name in ("SetFVF", "SetVertexShader"):
            return self._vertex_format(device, name, args[-1])
        state: Any = args[-2] if len(args) > 1 and is_number(args[-2]) else None
        value = args[-1]
        if name == "SetTransform":
            matrix = [number for number in getattr(value, "values", ())[:16] if is_number(number)]
            is_known = state == d3d9.D3DTS_PROJECTION and len(matrix) == 16
            return device.but(machine=device.after(name, state, matrix)) if is_known else None
        if state not in d3d9.NAMES:
            return None
        slot, text = _D3D_SLOTS.get(state, ""), run_time_text(value)
        if state in d3d9.FLOAT_STATES:
            number = self._float_state(state, value)
        elif slot == "color" and isinstance(value, Elements):  # a D3DXCOLOR converts itself
            levels = (known(channel, 0) for channel in (*value.values, 0, 0, 0)[:3])
            number = d3d9.D3DCOLOR_XRGB(*(int(min(max(0, level), 1) * 255 + 0.5) for level in levels))
        else:
            number = known(value, d3d9.D3DFOG_EXP if "mode" in slot else 0) if slot or not text else 1
            if "mode" in slot and not self._typed and number in gl.MODES:  # FogMode.Linear, in C#
                number = _D3D_MODES[gl.MODES[number]]
            number = int(number) & d3d9.DWORD_MAX if math.isfinite(number) else number
        machine = device.after(name, state, number)
        return self._set(device, machine, {slot: text}) if slot else self._switch(device, machine, value)

    def _float_state(self, state: int, value: Any) -> float:
        number = known(value, float_bits(d3d9.FLOAT_STATES[state]))
        if isinstance(number, float) and (not self._typed or not math.isfinite(number)):
            return number
        is_value = isinstance(number, float) or 0 < number < _SMALLEST_NORMAL
        if is_value or (self._typed and isinstance(value, Unknown) and value.is_float):
            given = value.text if isinstance(value, Unknown) else f"{number:g}"
            self._note(
                "not_float_bits",
                f"{d3d9.NAMES[state]} wants a float's bits, but {given} is passed as an integer,"
                " which reads as almost 0. Pass *(DWORD *)&value.",
            )
        return shortest(bits_float(int(number)))

    def _vertex_format(self, device: Device, name: str, value: Any) -> Device:
        """Direct3D 8 passes a vertex format to SetVertexShader, where a shader's handle is odd."""
        is_format = type(value) is int and value % 2 == 0 and value < 1 << 16
        is_format |= isinstance(value, Unknown) and "FVF" in value.text.upper()
        if name == "SetVertexShader":
            device = device.but(machine=device.after(name, None if is_format else value))
        if name == "SetFVF" or (is_format and value != 0):
            device = device.but(machine=device.after("SetFVF", value if type(value) is int else 0))
        return device

"""Direct3D's fog states: how they are spelled, what they set, and the mistakes that show in one call."""

import math
import re
from typing import Any

from ...fog import Fog
from ...legacy import d3d9, gl
from ...legacy.floats import bits_float, float_bits
from ...spelling import shortest
from ..values import Unknown
from .calls import Api, Elements, Noter, Setting, Settings, known, run_time_text

CONSTANTS = {name: value for name, value in vars(d3d9).items() if re.match("D3D(RS|FOG|TS|FVF)_", name)}
# Direct3D 7 and earlier.
CONSTANTS |= {name.replace("D3DRS", "D3DRENDERSTATE"): state for state, name in d3d9.NAMES.items()}
CONSTANTS |= {
    f"D3DRENDERSTATE_FOGTABLE{end}": CONSTANTS[f"D3DRS_FOG{end}"] for end in ("START", "END", "DENSITY")
}
CONSTANTS |= {"D3DTRANSFORMSTATE_PROJECTION": d3d9.D3DTS_PROJECTION, "D3DFVF_TLVERTEX": d3d9.D3DFVF_XYZRHW}
CONSTANTS |= {f"D3DFVF_TEX{count}": count << 8 for count in range(9)}
SLOTS = {
    d3d9.D3DRS_FOGENABLE: "enabled",
    d3d9.D3DRS_FOGTABLEMODE: "table mode",
    d3d9.D3DRS_FOGVERTEXMODE: "vertex mode",
    d3d9.D3DRS_FOGDENSITY: "density",
    d3d9.D3DRS_FOGSTART: "start",
    d3d9.D3DRS_FOGEND: "end",
    d3d9.D3DRS_FOGCOLOR: "color",
    d3d9.D3DRS_RANGEFOGENABLE: "vertex distance",
}
# These bear on the fog without being fog calls. Each is a slot of its own name.
SURROUNDINGS = "SetTransform", "SetFVF", "SetVertexShader"
_MODES: dict[Any, Any] = {mode: number for number, mode in d3d9.MODES.items()} | {"none": d3d9.D3DFOG_NONE}
_SMALLEST_NORMAL = 0x00800000  # the bits of 1.2e-38: a smaller DWORD is no float that anyone meant


def entry_point(name: str, receiver: str) -> str | None:
    return next((call for call in ("SetRenderState", *SURROUNDINGS) if name.endswith(call)), None)


def _slot(name: str, args: list[Any]) -> str | None:
    *_, state, _ = None, None, *args
    return SLOTS.get(state) if name == "SetRenderState" and isinstance(state, int) else None


def _settings(name: str, args: list[Any], typed: bool, note: Noter) -> Settings:
    *_, state, value = None, None, *args
    if name in SURROUNDINGS:
        return _surroundings(name, state, value)
    if not isinstance(state, int) or state not in SLOTS:
        return {}
    slot, text = SLOTS[state], run_time_text(value)
    if state in d3d9.FLOAT_STATES:
        number = _float_state(state, value, typed, note)
    elif slot == "color" and isinstance(value, Elements):  # a D3DXCOLOR converts itself
        channels = (*value.values, 0, 0, 0)[:3]
        text = value.text if len(value.values) < 3 or any(map(run_time_text, channels)) else None
        number = d3d9.D3DCOLOR_XRGB(*(int(min(max(0, known(one, 0)), 1) * 255 + 0.5) for one in channels))
    else:
        number = known(value, d3d9.D3DFOG_EXP if "mode" in slot else 0)
        if "mode" in slot and not typed and number in gl.MODES:  # FogMode.Linear, in C#
            number = _MODES[gl.MODES[number]]
        if "mode" in slot and text and number not in d3d9.MODES:
            number = d3d9.D3DFOG_EXP
        number = int(number) & d3d9.DWORD_MAX if math.isfinite(number) else number
    machine = d3d9.D3D9State()
    machine.SetRenderState(state, number)
    meanings = {
        "enabled": bool(number or text),
        "color": machine.fog.color,
        "vertex distance": "radial" if number else "planar",
        **dict.fromkeys(("table mode", "vertex mode"), d3d9.MODES.get(number, "none")),
    }
    return {slot: Setting(meanings.get(slot, number), text)}


def _float_state(state: int, value: Any, typed: bool, note: Noter) -> Any:
    number = known(value, float_bits(d3d9.FLOAT_STATES[state]))
    if isinstance(number, float) and (not typed or not math.isfinite(number)):
        return number
    is_value = isinstance(number, float) or 0 < number < _SMALLEST_NORMAL
    if is_value or (typed and isinstance(value, Unknown) and value.is_float):
        given = value.text if isinstance(value, Unknown) else f"{number:g}"
        problem = f"{d3d9.NAMES[state]} wants a float's bits, but {given} is passed as an integer"
        note("not_float_bits", f"{problem}, which reads as almost 0. Pass *(DWORD *)&value.")
    return shortest(bits_float(int(number)))


def _surroundings(name: str, state: Any, value: Any) -> Settings:
    """A slot holds None where the call's argument is not known, and is then passed over."""
    if name == "SetTransform":
        matrix = tuple(one for one in getattr(value, "values", ())[:16] if isinstance(one, int | float))
        return (
            {name: Setting(matrix if len(matrix) == 16 else None)} if state == d3d9.D3DTS_PROJECTION else {}
        )
    if name == "SetFVF" or (isinstance(value, int) and value % 2 == 0 and 0 < value < 1 << 16):
        # Direct3D 8 passes a vertex format to SetVertexShader, where a shader's handle is odd.
        return {name: Setting(None), "SetFVF": Setting(value if isinstance(value, int) else None)}
    return {name: Setting(value if isinstance(value, int) and value else None)}


def _fog(values: dict[str, Any]) -> tuple[Fog, set[str]]:
    machine = d3d9.D3D9State()
    numbers: dict[str, Any] = values | {
        "enabled": 1,
        "vertex distance": values.get("vertex distance") == "radial",
    }
    numbers["color"] = d3d9.D3DCOLOR_XRGB(*(round(255 * level) for level in values.get("color", (0, 0, 0))))
    for state, slot in SLOTS.items():
        if slot in numbers:
            machine.SetRenderState(state, _MODES.get(numbers[slot], numbers[slot]))
    for name in SURROUNDINGS:
        if values.get(name):
            getattr(machine, name)(*[d3d9.D3DTS_PROJECTION] * (name == "SetTransform"), values[name])
    fog = machine.fog
    idle = {"vertex mode", "vertex distance"} if fog.hint == "nicest" else {"table mode"}
    if fog.distance == "coord":
        idle |= {"density", "start", "end", "vertex distance"}
    return fog, idle | set(SURROUNDINGS)


API = Api("Direct3D", "SetRenderState(D3DRS_FOGENABLE, TRUE)", _slot, _settings, _fog)

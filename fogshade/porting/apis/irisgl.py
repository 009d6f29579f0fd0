"""IRIS GL's fog and depth-cue calls, and what they set."""

import re
from typing import Any

from ...fog import Fog
from ...legacy import iris
from ..values.kinds import Unknown
from .calls import Api, FogCall, Noter, Setting, Settings, check_color, color, known, run_time_text

SIGN, DRAWS = "fogvertex|depthcue|RGBrange|shaderange", "bgn[a-z]+|callobj"
CONSTANTS = {name: value for name, value in vars(iris).items() if name.startswith("FG_")}
CONSTANTS |= {"GD_ZMAX": iris.Z_MAX, "GD_ZMIN": -iris.Z_MAX - 1}  # what getgdesc gives for them
_DEPTHS = 0, iris.Z_MAX
# Each depth-cue call's slot, and its arguments' defaults.
_CUES = {"lsetdepth": ("depths end", _DEPTHS), "lshaderange": ("cue index", (0, 1, *_DEPTHS))}
_CUES["lRGBrange"] = "cue color", (0, 0, 0, 255, 255, 255, *_DEPTHS)


def entry_point(name: str, receiver: str) -> tuple[Any, ...] | None:
    found = re.fullmatch("fogvertex|depthcue|l?(setdepth|RGBrange|shaderange)", name)  # no l: 16-bit depths
    return (f"l{found[1]}" if found[1] else name,) if found else None


def _slot(call: FogCall) -> str | None:
    if call.name == "fogvertex" and call.values:
        return "enabled" if call.values[0] in (iris.FG_OFF, iris.FG_ON) else "mode"
    slots = {"depthcue": "enabled", "lRGBrange": "color", "lshaderange": "index"}
    return slots.get(call.name) if call.values else None


def _settings(call: FogCall, note: Noter) -> Settings:
    if (slot := _slot(call)) == "enabled":
        return {"enabled": Setting(call.values[0] != 0, run_time_text(call.values[0]))}
    if slot == "mode":
        return _fogvertex(call.values[0], call.values[-1], call.texts[-1], note)
    slot, defaults = _CUES.get(call.name, ("", ()))
    if not call.values or len(call.values) != len(defaults):
        return {}
    numbers = tuple(map(known, call.values, defaults))
    getattr(iris.IrisState(), call.name)(*numbers)
    text = f"{call.name}: {call.expression}" if any(map(run_time_text, call.values)) else None
    ends = {f"{slot.split()[0]} {end}": Setting(numbers[-2:], text) for end in ("start", "end")}
    return {slot: Setting(numbers[:-2], text)} | ends


def _fogvertex(mode: Any, params: Any, written: str, note: Noter) -> Settings:
    number = mode if isinstance(mode, int) else iris.FG_VTX_EXP
    curve = iris.MODES.get(number, ("exp",))[0]
    names = ("start", "end") if curve == "linear" else ("density",)
    values = list(getattr(params, "items", ())) if isinstance(mode, int) else []
    values += [Unknown(f"{written}[{at}]") for at in range(len(values), 5)]
    channels, text = color(values[len(names) :][:3], "")
    check_color(channels, note)
    numbers = [known(value, name != "start") * 1.0 for value, name in zip(values, names, strict=False)]
    (machine := iris.IrisState()).fogvertex(number, numbers + [min(max(0, level), 1) for level in channels])
    machine.fogvertex(iris.FG_ON)
    scale = "" if curve == "linear" else f" * {iris.DENSITY_SCALE[curve]:.7g}"
    texts = {"mode": run_time_text(mode), "hint": None, "color": text}
    texts |= {name: run_time_text(value, scale) for name, value in zip(names, values, strict=False)}
    return {name: Setting(getattr(machine.fog, name), text) for name, text in texts.items()}


def _fog(values: dict[str, Any]) -> tuple[Fog, set[str]]:
    if "mode" in values or "cue end" not in values:
        defined = {slot: value for slot, value in values.items() if " " not in slot}
        return (Fog(**defined) if defined else Fog.exp(0, hint="fastest")), set(values) - set(defined)
    (machine := iris.IrisState()).lsetdepth(*values.get("depths end", _DEPTHS))
    call, slot = ("lRGBrange", "cue color") if "cue color" in values else ("lshaderange", "cue index")
    getattr(machine, call)(*values[slot], *values["cue end"])
    machine.depthcue(True)
    return machine.fog, set()


API = Api("IRIS GL", "fogvertex(FG_ON) or depthcue(TRUE)", entry_point, _slot, _settings, _fog)

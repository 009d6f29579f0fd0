"""IRIS GL's fog and depth-cue calls, and what they set."""

import re
from typing import Any

from ...fog import Fog
from ...legacy import iris
from ..values import Unknown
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

CONSTANTS = {name: value for name, value in vars(iris).items() if name.startswith("FG_")}
CONSTANTS |= {"GD_ZMAX": iris.Z_MAX, "GD_ZMIN": -iris.Z_MAX - 1}  # what getgdesc gives for them
_DEPTHS = 0, iris.Z_MAX
# Each depth-cue call's slot, and its arguments' defaults.
_CUES = {
    "lsetdepth": ("depths end", _DEPTHS),
    "lshaderange": ("cue index", (0, 1, *_DEPTHS)),
    "lRGBrange": ("cue color", (0, 0, 0, 255, 255, 255, *_DEPTHS)),
}


def entry_point(name: str, receiver: str) -> str | None:
    if re.fullmatch("l?(?:setdepth|RGBrange|shaderange)", name):  # without the l, for 16-bit depths
        return "l" + name.removeprefix("l")
    return name if name in ("fogvertex", "depthcue") else None


def _slot(name: str, args: list[Any]) -> str | None:
    if name == "fogvertex" and args:
        return "enabled" if args[0] in (iris.FG_OFF, iris.FG_ON) else "mode"
    return {"depthcue": "enabled", "lRGBrange": "color", "lshaderange": "index"}.get(name) if args else None


def _settings(name: str, args: list[Any], typed: bool, note: Noter) -> Settings:
    if name == "depthcue" and args:
        return {"enabled": Setting(args[0] != 0, run_time_text(args[0]))}
    if name == "fogvertex" and args:
        if args[0] in (iris.FG_OFF, iris.FG_ON):
            return {"enabled": Setting(args[0] == iris.FG_ON)}
        return _fogvertex(args[0], args[-1], note)
    slot, defaults = _CUES.get(name, ("", ()))
    if not args or len(args) != len(defaults):
        return {}
    numbers = tuple(known(arg, default) for arg, default in zip(args, defaults, strict=True))
    getattr(iris.IrisState(), name)(*numbers)
    shown = f"{name}: " + ", ".join(run_time_text(arg) or f"{arg:g}" for arg in args)
    texts = [shown if any(map(run_time_text, part)) else None for part in (args[:-2], args[-2:], args[-2:])]
    ends = [f"{slot.split()[0]} {end}" for end in ("start", "end")]
    ranges = {end: Setting(numbers[-2:], text) for end, text in zip(ends, texts[1:], strict=True)}
    return ranges if name == "lsetdepth" else {slot: Setting(numbers[:-2], texts[0])} | ranges


def _fogvertex(mode: Any, params: Any, note: Noter) -> Settings:
    number = known(mode, iris.FG_VTX_EXP) if isinstance(mode, int) else iris.FG_VTX_EXP
    curve = iris.MODES.get(number, ("exp",))[0]
    names = ("start", "end") if curve == "linear" else ("density",)
    values = list(params.values) if isinstance(params, Elements) and isinstance(mode, int) else []
    values += [Unknown(f"{getattr(params, 'text', params)}[{at}]") for at in range(len(values), 5)]
    channels = values[len(names) : len(names) + 3]
    color = [known_channel(value) for value in channels]
    check_color(color, note)
    machine = iris.IrisState()
    numbers = [known(value, name != "start") * 1.0 for value, name in zip(values, names, strict=False)]
    machine.fogvertex(number, numbers + [min(max(0, level), 1) for level in color])
    machine.fogvertex(iris.FG_ON)
    scale = "" if curve == "linear" else f" * {iris.DENSITY_SCALE[curve]:.7g}"
    texts = {"mode": run_time_text(mode), "hint": None, "color": color_text(channels, "")}
    texts |= {name: run_time_text(value, scale) for name, value in zip(names, values, strict=False)}
    return {name: Setting(getattr(machine.fog, name), text) for name, text in texts.items()}


def _fog(values: dict[str, Any]) -> tuple[Fog, set[str]]:
    cues = {slot for slot in values if " " in slot}
    if "mode" in values or "cue end" not in values:
        defined = {slot: value for slot, value in values.items() if slot not in cues}
        return (Fog(**defined) if defined else Fog.exp(0, hint="fastest")), cues
    machine = iris.IrisState()
    machine.lsetdepth(*values.get("depths end", _DEPTHS))
    call, slot = ("lRGBrange", "cue color") if "cue color" in values else ("lshaderange", "cue index")
    getattr(machine, call)(*values[slot], *values["cue end"])
    machine.depthcue(True)
    return machine.fog, set()


API = Api("IRIS GL", "fogvertex(FG_ON) or depthcue(TRUE)", _slot, _settings, _fog)

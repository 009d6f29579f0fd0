"""Passes IRIS GL calls to their state machine, and notes the mistakes that show in one call."""

from typing import Any

from ...legacy import iris
from ...spelling import inert
from ..devices import IRIS, Device
from ..values import Unknown
from .calls import Calls, Elements, color_text, known, known_channel, run_time_text


class IrisCalls(Calls):
    api = IRIS

    def _apply(self, device: Device, name: str, args: list[Any]) -> Device | None:
        if name == "fogvertex" and args:
            return self._fogvertex(device, args[0], args[1] if len(args) > 1 else None)
        if name == "depthcue" and args:
            return self._switch(device, device.after(name, args[0] != 0), args[0])
        depths = ("cue start", 0), ("cue end", iris.Z_MAX)
        meanings = {
            "lsetdepth": depths,
            "lshaderange": (("cue index", 0), ("cue index", 1), *depths),
            "lRGBrange": (*[("cue color", 0)] * 3, *[("cue cue_color", 255)] * 3, *depths),
        }.get(name, ())
        if not args or len(args) != len(meanings):
            return None
        machine = device.after(
            name, *(known(arg, default) for arg, (_, default) in zip(args, meanings, strict=True))
        )
        slots: dict[str, str | None] = {}
        for slot in dict(meanings):
            given = [arg for arg, meaning in zip(args, meanings, strict=True) if meaning[0] == slot]
            shown = ", ".join(run_time_text(arg) or f"{known(arg, 0):g}" for arg in given)
            slots[slot] = f"{name}: {shown}" if any(map(run_time_text, given)) else None
        if name == "lsetdepth":  # it scales both ends, and sets neither
            return device.but(machine=machine, unknown=device.unknown | _depth_range(slots))
        return self._set(device, machine, slots)

    def _fogvertex(self, device: Device, mode: Any, params: Any) -> Device:
        if mode in (iris.FG_OFF, iris.FG_ON):
            return self._switch(device, device.after("fogvertex", mode), mode)
        number = known(mode, iris.FG_VTX_EXP)
        curve = iris.MODES.get(number, ("exp",))[0]
        names = ("start", "end") if curve == "linear" else ("density",)
        count = len(names)
        if isinstance(params, Unknown):
            params = Elements(tuple(Unknown(f"{params.text}[{at}]") for at in range(count + 3)), params.text)
        values = params.values[: count + 3] if isinstance(params, Elements) else ()
        color = [known_channel(value) for value in values[count:]]
        numbers = [known(value, name != "start") * 1.0 for value, name in zip(values, names, strict=False)]
        machine = device.after("fogvertex", number, numbers + [min(max(0, level), 1) for level in color])
        self._check_color(color)
        scale = "" if curve == "linear" else f" * {iris.DENSITY_SCALE[curve]:.7g}"
        slots = {name: run_time_text(value, scale) for name, value in zip(names, values, strict=False)}
        slots["color"] = color_text(values[count:], "")
        return self._set(device, machine, slots | {"mode": run_time_text(mode), "hint": None})


def _depth_range(slots: dict[str, str | None]) -> dict[str, str]:
    text = next((text for text in slots.values() if text), None)
    return dict.fromkeys(("cue range start", "cue range end"), inert(text)) if text else {}

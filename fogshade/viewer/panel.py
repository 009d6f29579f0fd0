"""The side panel: the scene picker, the plot, and a widget for each field of the fog."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from slimgui import imgui

from ..fog import DISTANCES, HINTS, SPACES, Height, Sun
from ..scenes import NAMES
from . import graph, widgets
from .controls import MODE_ORDER, Controls
from .stage import Reading

WIDTH = 330.0
_LABELS = 104.0  # where the widgets begin

_NOTES = {
    "density": "Thickness per unit of distance. At 1 / density, 37% of the surface is left.",
    "start": "The air is clear up to here.",
    "end": "Nothing is seen from here on.",
    "color": "What surfaces fade to. It is also the background.",
    "hint": "nicest finds f at each pixel. fastest finds it at each vertex, and interpolates.",
    "distance": "planar is depth, as in glFog. radial holds still as the camera turns. cylindrical leaves"
    " out height. The others serve old APIs; coord is 0 in these scenes.",
    "space": "encoded blends the stored values, as old APIs do. linear blends light.",
    "offset": "The fog begins this far along the ray.",
    "max_opacity": "f never falls below 1 minus this.",
    "index": "In colour-index mode, full fog adds this to the index. See the index-fog scene.",
    "height": "Air that thins as it rises.",
    "falloff": "The air thins by exp(-falloff (y - base)).",
    "base": "The height at which the air has the fog's own density.",
    "sun": "A glow in the fog, toward the sun.",
    "direction": "Degrees to the right of -z, and above the horizon.",
    "glow": "This colour is added to the fog's, toward the sun.",
    "exponent": "The larger, the tighter the glow.",
    "cue_color": "Replaces every surface's colour, as IRIS GL's depth cueing does.",
}


def draw(controls: Controls, reading: Reading | None, left: float, height: float) -> None:
    with widgets.box("panel", (left, 0), (WIDTH, height), flags=widgets.BARE):
        _scene(controls)
        if mode := widgets.segments(MODE_ORDER, controls.fog.mode, imgui.get_content_region_avail()[0]):
            controls.change(mode=mode)
        graph.draw(controls, reading)
        imgui.spacing()
        imgui.begin_child("fields")
        _classic(controls)
        _atmosphere(controls)
        imgui.end_child()


def _scene(controls: Controls) -> None:
    names = list(dict.fromkeys([*NAMES, *controls.tuned, controls.name]))
    imgui.set_next_item_width(-82)
    if name := widgets.menu(
        "scene", names, controls.name, [f"{Path(n).name}##{n}" for n in map(widgets.printable, names)]
    ):
        controls.ask_to_open(name)
    widgets.note("Or drop a mesh file on the window.")
    imgui.same_line()
    if imgui.button("reset fog", (-1, 0)):
        controls.fog = controls.scene.fog


def _classic(controls: Controls) -> None:
    row, reach = partial(_row, controls), controls.reach
    row("density", widgets.slider, 0, 50 / reach, True)
    row("start", widgets.slider, 0, 2 * reach)
    row("end", widgets.slider, 0, 2 * reach)
    row("color", _color)
    row("hint", _choice, HINTS[::-1])
    row("distance", lambda name, value: widgets.menu(name, DISTANCES, value))
    row("index", widgets.slider, 0, 255)


def _atmosphere(controls: Controls) -> None:
    row, reach, home = partial(_row, controls), controls.reach, controls.scene.viewpoint
    imgui.separator_text("Atmosphere")
    row("space", _choice, SPACES)
    row("offset", widgets.slider, 0, reach)
    row("max_opacity", widgets.slider, 0, 1)
    if _switch(controls, "height", Height(float(f"{3 / home.distance:.2g}"), widgets.tidy(home.target[1]))):
        row("falloff", widgets.slider, 0, 100 / home.distance, True, part="height")
        row("base", _around, home.target[1], home.distance, part="height")
    if _switch(controls, "sun", Sun((0.3, 0.2, -1), (0.4, 0.25, 0.1))):
        row("direction", _direction, part="sun")
        row("color", _color, part="sun", label="glow")
        row("exponent", widgets.slider, 1, 500, True, part="sun")
    if _switch(controls, "cue_color", (1, 1, 1)):
        _beside_label()
        if color := _color("cue_color", controls.fog.cue_color):
            controls.change(cue_color=color)


def _unused(controls: Controls, field: str) -> str | None:
    """Why a field would change nothing, if that is so."""
    if controls.fog.ignores(field):
        return f"The {controls.fog.mode} mode ignores this."
    if field in (("space", "sun", "cue_color") if controls.scene.indexed else ("index",)):
        return "This scene ignores it."
    return "This view shows both." if field == "hint" and controls.compares else None


def _row(
    controls: Controls,
    field: str,
    widget: Callable[..., Any],
    *args: Any,
    part: str | None = None,
    label: str = "",
) -> None:
    label, unused = label or field, _unused(controls, part or field)
    with widgets.greyed(bool(unused)):
        imgui.begin_group()
        imgui.align_text_to_frame_padding()
        imgui.text(" " * 8 * bool(part) + label)
        widgets.note(f"{_NOTES[label]} {unused or ''}")
        _beside_label()
        value = widget(label, getattr(getattr(controls.fog, part) if part else controls.fog, field), *args)
        imgui.end_group()
    if value is not None:
        controls.change(part, **{field: value})


def _switch(controls: Controls, part: str, first: Any) -> bool:
    """A checkbox, since turning a part on compiles a shader, which no slider does."""
    unused = _unused(controls, part)
    with widgets.greyed(bool(unused)):
        if imgui.checkbox(part, getattr(controls.fog, part) is not None)[0]:
            controls.switch(part, first)
        widgets.note(f"{_NOTES[part]} {unused or ''}")
    return getattr(controls.fog, part) is not None


def _beside_label() -> None:
    imgui.same_line(_LABELS)
    imgui.set_next_item_width(-1)


def _choice(_name: str, value: str, choices: tuple[str, ...]) -> str | None:
    return widgets.segments(choices, value, imgui.get_content_region_avail()[0] - 1)


def _around(name: str, value: float, middle: float, reach: float) -> float | None:
    return widgets.slider(name, value, middle - reach, middle + reach)


def _color(name: str, value: Any) -> tuple[float, ...] | None:
    changed, color = imgui.color_edit3(f"##{name}", value, imgui.ColorEditFlags.FLOAT)
    return tuple(round(channel, 3) for channel in color) if changed else None


def _direction(name: str, value: Any) -> tuple[float, ...] | None:
    x, y, z = value
    angles = math.degrees(math.atan2(x, -z)), math.degrees(math.atan2(y, math.hypot(x, z)))
    changed, angles = imgui.drag_float2(f"##{name}", angles, 0.25, format="%.1f")
    if not changed:
        return None
    right, up = math.radians(angles[0]), math.radians(min(max(angles[1], -89), 89))
    toward = math.cos(up) * math.sin(right), math.sin(up), -math.cos(up) * math.cos(right)
    return tuple(round(part, 4) for part in toward)

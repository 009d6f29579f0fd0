"""The side panel: the scene picker, the plot, and a widget for each field of the fog."""

import math
from pathlib import Path
from typing import Any

from slimgui import imgui

from ..declarations import Choice, Color, Direction, Field, Number, Part, Span
from ..fog import FIELDS
from ..scenes import NAMES
from . import graph, widgets
from .controls import GAITS, MODE_ORDER, Controls
from .stage import Reading

WIDTH = 330.0
_LABELS = 104.0  # where the widgets begin
_BUTTON = 90.0  # the room for one at the end of a row

_FIRST_OF_THE_ATMOSPHERE = "space"  # the fields before it are the old APIs'


def draw(controls: Controls, reading: Reading | None, left: float, height: float) -> None:
    with widgets.box("panel", (left, 0), (WIDTH, height), flags=widgets.BARE):
        _scene(controls)
        _camera(controls)
        if mode := widgets.segments(MODE_ORDER, controls.fog.mode, imgui.get_content_region_avail()[0]):
            controls.change(mode=mode)
        graph.draw(controls, reading)
        imgui.spacing()
        imgui.begin_child("fields")
        _fields(controls)
        imgui.end_child()


def _scene(controls: Controls) -> None:
    names = list(dict.fromkeys([*NAMES, *controls.tuned, controls.name]))
    imgui.set_next_item_width(-_BUTTON)
    if name := widgets.menu(
        "scene", names, controls.name, [f"{Path(n).name}##{n}" for n in map(widgets.printable, names)]
    ):
        controls.ask_to_open(name)
    widgets.note("Or drop a mesh file on the window.")
    imgui.same_line()
    if imgui.button("reset fog", (-1, 0)):
        controls.fog = controls.scene.fog


def _camera(controls: Controls) -> None:
    width = imgui.get_content_region_avail()[0] - _BUTTON
    controls.gait = widgets.segments(GAITS, controls.gait, width) or controls.gait
    widgets.note("Fly or walk with w, a, s and d, and drag to look around. The wheel sets the speed.")
    imgui.same_line()
    if imgui.button("reset view", (-1, 0)):
        controls.go_home()


def _fields(controls: Controls) -> None:
    for field in FIELDS.values():
        if not field.about.always_saved:  # fog with shape has no widgets yet
            continue
        if field.name == _FIRST_OF_THE_ATMOSPHERE:
            imgui.separator_text("Atmosphere")
        if field.default is None:
            _optional(controls, field)
        elif field.name != "mode":  # which stands above the plot
            _row(controls, field)


def _unused(controls: Controls, field: Field) -> str | None:
    """Why a field would change nothing, if that is so."""
    if controls.fog.ignores(field.name):
        return f"The {controls.fog.mode} mode ignores this."
    # A colour-index scene's palette fades to the fog's colour.
    if field.about.affects == ("color" if controls.scene.indexed else "index") and field.name != "color":
        return "This scene ignores it."
    return "This view shows both." if field.name == "hint" and controls.compares else None


def _row(controls: Controls, field: Field) -> None:
    unused, part = _unused(controls, field.top), field.part.name if field.part else None
    with widgets.greyed(bool(unused)):
        imgui.begin_group()
        imgui.align_text_to_frame_padding()
        imgui.text(f"{' ' * 8}{field.name}" if part else field.name)
        widgets.note(f"{field.about.help} {unused or ''}")
        _beside_label()
        value = _widget(
            controls, field, getattr(getattr(controls.fog, part) if part else controls.fog, field.name)
        )
        imgui.end_group()
    if value is not None:
        controls.change(part, **{field.name: value})


def _optional(controls: Controls, field: Field) -> None:
    """A checkbox, since turning a field on compiles a shader, which no slider does."""
    unused = _unused(controls, field)
    with widgets.greyed(bool(unused)):
        if imgui.checkbox(field.name, getattr(controls.fog, field.name) is not None)[0]:
            controls.switch(field.name, _suggested(controls, field))
        widgets.note(f"{field.about.help} {unused or ''}")
    if (current := getattr(controls.fog, field.name)) is None:
        return
    for member in field.members:
        _row(controls, member)
    if not field.members:
        _beside_label()
        if (value := _widget(controls, field, current)) is not None:
            controls.change(**{field.name: value})


def _widget(controls: Controls, field: Field, value: Any) -> Any:
    """The user's new value, or None."""
    span = field.about.span
    match field.about.kind:
        case Number() if span:
            low, high = (_scaled(controls, span, end) for end in (span.low, span.high))
            return widgets.slider(field.path, value, low, high, span.logarithmic)
        case Choice(options) if len(options) == 2:
            return widgets.segments(sorted(options), value, imgui.get_content_region_avail()[0] - 1)
        case Choice(options):
            return widgets.menu(field.path, options, value)
        case Color():
            return _color(field.path, value)
        case Direction():
            return _direction(field.path, value)
    raise TypeError(f"no widget can show {field.path}")


def _scaled(controls: Controls, span: Span, multiple: float) -> float:
    home = controls.scene.viewpoint
    if span.unit == "level":
        return home.target[1] + multiple * home.distance
    reach, size = controls.reach, home.distance
    return (
        multiple
        * {"1": 1, "reach": reach, "1 / reach": 1 / reach, "size": size, "1 / size": 1 / size}[span.unit]
    )


def _suggested(controls: Controls, field: Field) -> Any:
    about = field.about
    if isinstance(about.kind, Part):
        return about.kind.type(**{member.name: _suggested(controls, member) for member in field.members})
    if about.suggested is None:
        return field.default
    return widgets.tidy(_scaled(controls, about.span, about.suggested)) if about.span else about.suggested


def _beside_label() -> None:
    imgui.same_line(_LABELS)
    imgui.set_next_item_width(-1)


def _color(name: str, value: Any) -> tuple[float, ...] | None:
    changed, color = imgui.color_edit3(f"##{name}", value, imgui.ColorEditFlags.FLOAT)
    return tuple(round(channel, 3) for channel in color) if changed else None


def _direction(name: str, value: Any) -> tuple[float, ...] | None:
    x, y, z = value
    angles = math.degrees(math.atan2(x, -z)), math.degrees(math.atan2(y, math.hypot(x, z)))
    changed, angles = imgui.drag_float2(f"##{name}", angles, 0.25, format="%.1f")
    widgets.note("Degrees to the right of -z, and above the horizon.")
    if not changed:
        return None
    right, up = math.radians(angles[0]), math.radians(min(max(angles[1], -89), 89))
    toward = math.cos(up) * math.sin(right), math.sin(up), -math.cos(up) * math.cos(right)
    return tuple(round(part, 4) for part in toward)

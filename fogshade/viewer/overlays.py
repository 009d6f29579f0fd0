"""What lies on the picture: the mouse's moves, the toolbar, labels, the help and messages."""

import math
import time

from slimgui import imgui

from . import theme, widgets
from .controls import MAX_GAIN, VIEWS, Controls
from .stage import Reading
from .theme import MARGIN
from .widgets import PASSIVE, Point, box

HELP = {
    "drag": "orbit",
    "right drag, or shift and drag": "pan",
    "wheel": "zoom",
    "ctrl and click a slider": "type a number",
    "drop a file": "open a mesh, or a fog's JSON",
    "m": "next mode",
    "h": "fastest or nicest",
    "v": "next view",
    "w": "wireframe",
    "c": "code",
    "r": "reset the camera",
    "s": "save a screenshot",
    "?": "this help",
    "Esc": "quit, and print the fog's JSON",
}
_BELOW_TOOLBAR = 62
_DEGREES_PER_UNIT, _ZOOM_PER_NOTCH = 0.25, 1.12
_GRIP = 8  # how near the divider a drag takes hold of it


def steer(controls: Controls, size: Point) -> Point | None:
    """Lets the mouse move the camera and the divider. Returns where it rests on the picture, if it does."""
    io, buttons = imgui.get_io(), imgui.ButtonFlags
    with box(
        "picture",
        (0, 0),
        size,
        flags=widgets.BARE | imgui.WindowFlags.NO_SCROLLBAR | imgui.WindowFlags.NO_SCROLL_WITH_MOUSE,
    ):
        if controls.view == "compare":
            _divider(controls, size)
        imgui.set_cursor_pos((0, 0))
        any_button = buttons.MOUSE_BUTTON_LEFT | buttons.MOUSE_BUTTON_RIGHT | buttons.MOUSE_BUTTON_MIDDLE
        imgui.invisible_button("camera", size, any_button)
        held, hovered = imgui.is_item_active(), imgui.is_item_hovered()
        if imgui.is_item_activated():
            held = False  # the move that brought the mouse here is no part of the drag
    right, down = io.mouse_delta
    if held and (right or down):
        if imgui.is_mouse_down(imgui.MouseButton.LEFT) and not io.key_shift:
            controls.viewpoint = controls.viewpoint.orbited(
                -right * _DEGREES_PER_UNIT, down * _DEGREES_PER_UNIT
            )
        else:
            controls.viewpoint = controls.viewpoint.panned(-right / min(size), down / min(size))
    if hovered and io.mouse_wheel:
        controls.viewpoint = controls.viewpoint.zoomed(_ZOOM_PER_NOTCH**io.mouse_wheel)
    return io.mouse_pos if hovered and not held and not io.mouse_wheel else None


def _divider(controls: Controls, size: Point) -> None:
    imgui.set_cursor_pos((size[0] * controls.divider - _GRIP, 0))
    imgui.invisible_button("divider", (2 * _GRIP, size[1]))
    if imgui.is_item_active():
        controls.divider = min(max(imgui.get_io().mouse_pos[0] / size[0], 0.01), 0.99)
    if imgui.is_item_active() or imgui.is_item_hovered():
        imgui.set_mouse_cursor(imgui.MouseCursor.RESIZE_EW)
    x, pen = size[0] * controls.divider, imgui.get_window_draw_list()
    light, dark = imgui.get_color_u32(theme.TEXT), imgui.get_color_u32(theme.PANEL)
    pen.push_clip_rect((0, 0), size)
    pen.add_rect_filled((x - 1, 0), (x + 1, size[1]), dark)
    pen.add_circle_filled((x, middle := size[1] / 2), 14, dark)
    for side in (-1, 1):
        pen.add_triangle_filled(
            (x + 9 * side, middle),
            (x + 3 * side, middle + 5 * side),
            (x + 3 * side, middle - 5 * side),
            light,
        )
    pen.pop_clip_rect()


def toolbar(controls: Controls, size: Point) -> None:
    imgui.set_next_window_size_constraints(
        (0, 0), (max(size[0] - MARGIN, 1), size[1])
    )  # never over the panel
    with box("toolbar", (MARGIN, MARGIN), flags=imgui.WindowFlags.NO_SCROLLBAR):
        controls.view = widgets.segments(VIEWS, controls.view) or controls.view
        for number, name in enumerate(("wireframe", "code", "help")):
            imgui.same_line(spacing=2 if number else 14)
            if widgets.toggle(name, getattr(controls, name)):
                setattr(controls, name, not getattr(controls, name))


def legend(controls: Controls, size: Point) -> None:
    """Says how to read the view."""
    if controls.view == "compare":
        x = size[0] * controls.divider
        for text, side in (("FASTEST: f at each vertex", -1), ("NICEST: f at each pixel", 1)):
            if (x if side < 0 else size[0] - x) > imgui.calc_text_size(text)[0] + 3 * MARGIN:
                with box(text, (x + side * MARGIN, _BELOW_TOOLBAR), pivot=((1 - side) / 2, 0), flags=PASSIVE):
                    imgui.text(text)
    elif controls.view == "difference":
        with box("difference", (MARGIN, _BELOW_TOOLBAR)):
            imgui.text_colored(theme.WARM, "FASTEST is too clear")
            imgui.same_line(spacing=14)
            imgui.text_colored(theme.ACCENT, "FASTEST is too foggy")
            imgui.set_next_item_width(imgui.get_item_rect_max()[0] - 2 * MARGIN)
            flags = imgui.SliderFlags.LOGARITHMIC | imgui.SliderFlags.ALWAYS_CLAMP
            moved, gain = imgui.slider_float(
                "##gain", controls.gain or 1, 1, MAX_GAIN, "amplified %.0f times", flags
            )
            if moved:
                controls.gain = gain
    elif controls.view == "factor":
        with box("factor", (MARGIN, _BELOW_TOOLBAR), flags=PASSIVE):
            imgui.text("White is clear air, f = 1. Black is pure fog, f = 0.")


def readout(controls: Controls, reading: Reading, size: Point) -> None:
    # In a corner that the code leaves free, and below the toolbar if there is no room beside it.
    top = MARGIN if size[0] > 800 else _BELOW_TOOLBAR + 40
    with box("readout", (size[0] - MARGIN, top), pivot=(1, 0), flags=PASSIVE):
        names = [f"f {fog.hint}" if controls.compares else "f" for fog in controls.fogs]
        distance = f"{reading.distance:.5g}" if math.isfinite(reading.distance) else "infinite"
        pairs = [("distance", distance), *zip(names, (f"{f:.3f}" for f in reading.factors), strict=True)]
        imgui.align_text_to_frame_padding()
        for name, value in pairs:
            imgui.text_disabled(name)
            imgui.same_line()
            imgui.text_colored(theme.WARM, value)
            imgui.same_line(spacing=16)


def help_(size: Point) -> None:
    imgui.set_next_window_focus()
    with box("help", (size[0] / 2, size[1] / 2), pivot=(0.5, 0.5), flags=PASSIVE):
        for action, effect in HELP.items():
            imgui.text_colored(theme.ACCENT, action)
            imgui.same_line(215)
            imgui.text(effect)


def message(controls: Controls, size: Point) -> None:
    said = controls.message
    if time.monotonic() < said.until:
        with box("message", (size[0] / 2, _BELOW_TOOLBAR + 48), pivot=(0.5, 0), flags=PASSIVE):
            color = theme.ERROR if said.is_error else theme.TEXT
            widgets.paragraph(widgets.printable(said.text), max(0.7 * size[0], 100), color)

"""The side panel: the scene, the camera, the mode and the plot, above the fog's rows."""

from pathlib import Path

from slimgui import imgui

from ..scenes import NAMES
from . import graph, rows, widgets
from .controls import GAITS, MODE_ORDER, PAGES, Controls
from .stage import Reading

WIDTH = 330.0
_BUTTON = 90.0  # the room for one at the end of a row


def draw(controls: Controls, reading: Reading | None, left: float, height: float) -> None:
    with widgets.box("panel", (left, 0), (WIDTH, height), flags=widgets.BARE):
        _scene(controls)
        _camera(controls)
        width = imgui.get_content_region_avail()[0]
        if mode := widgets.segments(MODE_ORDER, controls.fog.mode, width):
            controls.set_mode(mode)
        graph.draw(controls, reading)
        controls.page = widgets.segments(PAGES, controls.page, width) or controls.page
        imgui.spacing()
        imgui.begin_child(controls.page)
        rows.draw(controls)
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
        controls.fog, controls.chosen = controls.scene.fog, None


def _camera(controls: Controls) -> None:
    width = imgui.get_content_region_avail()[0] - _BUTTON
    controls.gait = widgets.segments(GAITS, controls.gait, width) or controls.gait
    widgets.note("Fly or walk with w, a, s and d, and drag to look around. The wheel sets the speed.")
    imgui.same_line()
    if imgui.button("reset view", (-1, 0)):
        controls.go_home()

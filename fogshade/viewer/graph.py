"""The live plot of f against distance."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
from slimgui import imgui, implot

from .. import plots
from ..fog import Fog
from . import theme
from .controls import MODE_ORDER, Controls
from .stage import Reading

_HEIGHT = 136
_MOST_STEPS = 4  # between the labels of the distance axis
_ROOM = 1.09  # the axis runs on past its last label, so that the label is whole
_FORMULAS = {
    "off": "f = 1",
    "linear": "f = (end - d) / (end - start)",
    "exp": "f = exp(-density * d)",
    "exp2": "f = exp(-(density * d)^2)",
    "smoothstep": "f = the linear ramp, eased at both ends",
}


@lru_cache(maxsize=1)
def _curves(
    fog: Fog, first: float, last: float, eye_height: float
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    distances = np.linspace(first, first + _ROOM * (last - first), 161)
    return distances, {
        mode: plots.curve(replace(fog, mode=mode), distances, eye_height) for mode in MODE_ORDER
    }


def ticks(fog: Fog, eye_height: float, scene_size: float) -> np.ndarray:
    """Round distances from 0 to where the curve has shown its whole shape, few enough to be read.

    The axis moves in steps, so that the curve is seen to move under a slider.
    """
    reach = plots.reach(fog, eye_height)
    if fog.height:  # high above the mist, a level ray is clear for far longer than the scene lasts
        reach = min(reach, max(plots.reach(replace(fog, height=None)), scene_size))
    reach = 1.0 if fog.distance == "window_z" else reach or scene_size
    power = 10.0 ** math.floor(math.log10(reach / _MOST_STEPS))
    step = next(power * each for each in (1, 2, 5, 10) if power * each * _MOST_STEPS >= reach)
    ahead = step * np.arange(math.ceil(reach / step) + 1)
    # Signed distance is negative in front of the eye.
    return np.array([-1, 0, 1]) * ahead[-1] if fog.distance == "signed" else ahead


def label(distance: float) -> str:
    """Short at any scale: 0.002, 1500, 20k, 3e12."""
    if 1e4 <= abs(distance) < 1e9:
        return f"{distance / 1e3:.3g}k" if abs(distance) < 1e6 else f"{distance / 1e6:.3g}M"
    return f"{distance:.4g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")


def draw(controls: Controls, reading: Reading | None) -> None:
    """The fog's curve, with the other modes' behind it, and a dot for what is under the cursor."""
    fog = controls.fog
    eye_height = controls.viewpoint.eye[1] if fog.height else 0.0
    marks = ticks(fog, eye_height, 2 * controls.scene.viewpoint.radius)
    first, last = marks[0], marks[-1]
    distances, curves = _curves(fog, first, last, eye_height)
    if implot.begin_plot(
        "##factor", (-1, _HEIGHT), implot.PlotFlags.CANVAS_ONLY | implot.PlotFlags.NO_INPUTS
    ):
        implot.setup_axes_limits(first, first + _ROOM * (last - first), -0.03, 1.03, implot.Cond.ALWAYS)
        implot.setup_axis_ticks(implot.Axis.X1, marks, [label(mark) for mark in marks])
        for mode in MODE_ORDER[:3]:
            implot.plot_line(
                mode, distances, curves[mode], implot.PlotSpec(line_color=(*theme.FAINT[:3], 0.4))
            )
        own = implot.PlotSpec(line_color=theme.ACCENT, line_weight=2.5)
        implot.plot_line("f", distances, curves[fog.mode], own)
        if reading and math.isfinite(reading.distance):
            dot = implot.PlotSpec(line_color=theme.WARM, fill_color=theme.WARM, marker=implot.Marker.CIRCLE)
            factors = np.array(reading.factors)
            implot.plot_scatter("cursor", np.full_like(factors, reading.distance), factors, dot)
        implot.end_plot()
    imgui.text_disabled(
        _FORMULAS[fog.mode] + (", on a level ray" if fog.height and fog.mode != "off" else "")
    )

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
_FORMULAS = {
    "off": "f = 1",
    "linear": "f = (end - d) / (end - start)",
    "exp": "f = exp(-density * d)",
    "exp2": "f = exp(-(density * d)^2)",
    "smoothstep": "f = the linear ramp, eased at both ends",
}


@lru_cache(maxsize=1)
def _curves(fog: Fog, reach: float, eye_height: float) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    distances = np.linspace(-reach if fog.distance == "signed" else 0, reach, 161)
    return distances, {
        mode: plots.curve(replace(fog, mode=mode), distances, eye_height) for mode in MODE_ORDER
    }


def draw(controls: Controls, reading: Reading | None) -> None:
    """The fog's curve, with the other modes' behind it, and a dot for what is under the cursor."""
    fog = controls.fog
    reach = controls.reach * (1 if fog.distance == "window_z" else 4 if fog.height else 1.4)
    distances, curves = _curves(fog, reach, controls.viewpoint.eye[1] if fog.height else 0.0)
    if implot.begin_plot(
        "##factor", (-1, _HEIGHT), implot.PlotFlags.CANVAS_ONLY | implot.PlotFlags.NO_INPUTS
    ):
        implot.setup_axes_limits(distances[0], reach, -0.03, 1.03, implot.Cond.ALWAYS)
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

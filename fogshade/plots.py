"""The factor against distance: as numbers for the window, and as a figure. Needs no OpenGL."""

import io
import math
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from . import checks, reference
from .errors import FogError
from .files.disk import PathLike, write_bytes
from .fog import CURVE_FIELDS, Fog

SUFFIXES = (".png", ".svg", ".pdf")
MAX_CURVES = 10  # as many as have colours of their own
_FAINT = 0.01  # a plot runs until this much of an exponential curve is left


def curve(fog: Fog, distances: np.ndarray, eye_height: float = 0.0) -> np.ndarray:
    """f at each distance; for height fog, along a level ray."""
    view = np.eye(4)
    view[1, 3] = -eye_height
    ahead = np.multiply.outer(distances, (0, 0, -1))
    return reference.factor_at(replace(fog, distance="coord"), ahead, distances, view)


def reach(fog: Fog, eye_height: float = 0.0) -> float:
    """A distance by which the whole shape of the curve has shown itself, or 0 if it is flat."""
    if fog.mode in ("linear", "smoothstep"):
        length = 1.15 * max(abs(fog.start), abs(fog.end))
    elif fog.mode != "off" and fog.density:
        length = Fog.from_visibility(1, _FAINT, mode=fog.mode).density / fog.density
    else:
        return 0.0
    if fog.height:
        length *= math.exp(np.clip(fog.height.falloff * (eye_height - fog.height.base), -40, 40))
    return min(fog.offset + length, checks.FLOAT32_MAX)


def describe(fog: Fog) -> str:
    """The mode, and the numbers that shape its curve."""
    names = [
        *CURVE_FIELDS[fog.mode],
        *(n for n in ("offset", "max_opacity") if getattr(fog, n) != getattr(Fog, n)),
    ]
    parts = [f"{name} {getattr(fog, name):.4g}" for name in names]
    if fog.height:
        parts.append(f"height falloff {fog.height.falloff:.4g}")
    return ", ".join([fog.mode, *parts])


def write_plot(
    path: PathLike, fogs: Mapping[str, Fog], to: float | None = None, eye_height: float = 0.0
) -> None:
    """A curve for each labelled fog, and under them a strip of what each does to dark and light surfaces."""
    suffix = checks.choice("a plot's suffix", Path(path).suffix.lower(), SUFFIXES)
    checks.integer("the number of fogs in a plot", len(fogs), 1, MAX_CURVES)
    eye_height = checks.number("eye height", eye_height)
    if to is None:
        to = (
            max(1.0 if fog.distance == "window_z" else reach(fog, eye_height) for fog in fogs.values()) or 1.0
        )
    to = checks.positive("the plot's farthest distance", to)
    kinds = {fog.distance for fog in fogs.values()}
    # Signed distance is negative in front of the eye.
    distances = np.linspace(-to if "signed" in kinds else 0, to, 1001)
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise FogError("plots need the plot extra: pip install 'fogshade[plot]'.") from None

    figure = Figure(figsize=(8, 4.2 + 0.3 * len(fogs)), dpi=125, layout="constrained")
    top, *strips = figure.subplots(1 + len(fogs), sharex=True, height_ratios=[14] + [1] * len(fogs))
    lines = []
    for fog, strip in zip(fogs.values(), strips, strict=True):
        f = curve(fog, distances, eye_height)
        lines += top.plot(distances, f, linewidth=2.2)
        surfaces = reference.blend(fog, np.array([1.0, 0.0])[:, None, None] * np.ones((len(f), 3)), f)
        strip.imshow(
            surfaces.clip(0, 1), aspect="auto", interpolation="nearest", extent=(*distances[[0, -1]], 0, 1)
        )
        strip.set_yticks([])
        strip.spines[:].set(color=lines[-1].get_color(), linewidth=1.8)
    top.set(ylim=(-0.02, 1.02), ylabel="f: the share of the surface colour left")
    top.spines[["top", "right"]].set_visible(False)
    top.grid(alpha=0.25)
    # A file's name may hold bytes that are not text, and dollars that are not maths.
    labels = [label.encode(errors="replace").decode().replace("$", r"\$") for label in fogs]
    top.legend(lines, labels, frameon=False)
    level = (
        f", along a level ray at height {eye_height:g}" if any(fog.height for fog in fogs.values()) else ""
    )
    strips[-1].set_xlabel(f"{' or '.join(sorted(kinds))} distance{level}")
    stream = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the legend shows a box in its place
        figure.savefig(stream, format=suffix[1:])
    write_bytes(path, stream.getvalue())

"""The factor against distance: as numbers for the window, and as a figure. Needs no OpenGL."""

import io
import math
import textwrap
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
_LEGEND_WIDTH = 80  # characters
_FAINT = 0.01  # a plot runs until this much of an exponential curve is left


def curve(fog: Fog, distances: np.ndarray, eye_height: float = 0.0) -> np.ndarray:
    """f at each distance; where it matters, along a level ray from (0, eye_height, 0) down -z."""
    ahead, view = _level_ray(distances, eye_height)
    return reference.factor_at(replace(fog, distance="coord"), ahead, distances, view)


def _level_ray(distances: np.ndarray, eye_height: float) -> tuple[np.ndarray, np.ndarray]:
    """Its points in eye space, and the view."""
    view = np.eye(4)
    view[1, 3] = -eye_height
    return np.multiply.outer(distances, (0, 0, -1)), view


def _strip(fog: Fog, distances: np.ndarray, f: np.ndarray, eye_height: float) -> np.ndarray:
    """A white and a black surface at each distance."""
    surfaces = np.array([1.0, 0.0])[:, None, None] * np.ones((len(f), 3))
    fog = replace(fog, distance="coord", hint="nicest", sun=None)
    return reference.blend(fog, surfaces, f, *_level_ray(distances, eye_height), supplied=distances).clip(
        0, 1
    )


def is_placed(fog: Fog) -> bool:
    """Whether its plot depends on where the ray runs."""
    return bool(fog.height or fog.patches or fog.volumes or fog.lamps)


def reach(fog: Fog, eye_height: float = 0.0) -> float:
    """A distance by which the whole shape of the curve has shown itself, or 0 if it is flat."""
    marks = [distance for distance, _ in fog.gradient or ()] + [-lamp.position[2] for lamp in fog.lamps]
    marks += [max(volume.size[::2]) - volume.center[2] for volume in fog.volumes]
    return min(max([_air_reach(fog, eye_height), *(1.15 * mark for mark in marks)]), checks.FLOAT32_MAX)


def _air_reach(fog: Fog, eye_height: float) -> float:
    if fog.mode == "table" and fog.table:
        length = 1.15 * max(abs(distance) for distance, _ in fog.table)
    elif fog.mode in ("linear", "smoothstep"):
        length = 1.15 * max(abs(fog.start), abs(fog.end))
    elif fog.mode != "off" and fog.density:
        length = Fog.from_visibility(1, _FAINT, mode=fog.mode).density / fog.density
    else:
        return 0.0
    if fog.height:
        length *= math.exp(np.clip(fog.height.falloff * (eye_height - fog.height.base), -40, 40))
    return fog.offset + length


def describe(fog: Fog) -> str:
    """The mode, and the numbers that shape its curve."""
    names = [
        *CURVE_FIELDS[fog.mode],
        *(n for n in ("offset", "max_opacity") if getattr(fog, n) != getattr(Fog, n)),
    ]
    parts = [f"{name} {getattr(fog, name):.4g}" for name in names if name != "table"]
    if fog.height:
        parts.append(f"height falloff {fog.height.falloff:.4g}")
    if fog.patches:
        parts.append(f"patches size {fog.patches.size:.4g}")
    if fog.extinction != Fog.extinction:
        parts.append("extinction {:.3g} {:.3g} {:.3g}".format(*fog.extinction))
    parts += [name for name in ("gradient", "volumes", "lamps") if getattr(fog, name)]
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
        if fog.extinction != Fog.extinction:
            for power, channel in zip(fog.extinction, ("red", "green", "blue"), strict=True):
                top.plot(distances, f**power, color=channel, linewidth=1, linestyle="--")
        surfaces = _strip(fog, distances, f, eye_height)
        strip.imshow(surfaces, aspect="auto", interpolation="nearest", extent=(*distances[[0, -1]], 0, 1))
        strip.set_yticks([])
        strip.spines[:].set(color=lines[-1].get_color(), linewidth=1.8)
    top.set(ylim=(-0.02, 1.02), ylabel="f: the share of the surface colour left")
    top.spines[["top", "right"]].set_visible(False)
    top.grid(alpha=0.25)
    # A file's name may hold bytes that are not text, and dollars that are not maths.
    labels = [label.encode(errors="replace").decode() for label in fogs]
    labels = [textwrap.fill(label, _LEGEND_WIDTH).replace("$", r"\$") for label in labels]
    top.legend(lines, labels, frameon=False)
    level = f", along a level ray at height {eye_height:g}" if any(map(is_placed, fogs.values())) else ""
    strips[-1].set_xlabel(f"{' or '.join(sorted(kinds))} distance{level}")
    stream = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the legend shows a box in its place
        figure.savefig(stream, format=suffix[1:])
    write_bytes(path, stream.getvalue())

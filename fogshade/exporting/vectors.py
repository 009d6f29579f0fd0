"""Points at which to test an implementation of a fog, with the reference's answers."""

import json
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import checks, reference
from ..fog import Blend, Fog
from ..shading.uniforms import checked_view

FORMATS = ("json", "csv")
TOLERANCE = 1e-5  # allows for float32 and a driver's exp(); one 8-bit level is 4e-3
SHAPED_TOLERANCE = 1e-4  # float32 also places each point, by a wave or an edge; times a glow that passes 1

# Straight ahead, then up, down and sideways, so that planar, radial and cylindrical distance all differ.
_RAYS = np.array([(0, 0, -1), (0.75, 0, -1), (-0.5, 0.25, -1), (0.25, -0.5, -1), (0, 0.75, -1)])
_COLORS = np.array([(1, 1, 1, 1), (0, 0, 0, 1), (0.875, 0.5, 0.125, 0.5), (0.03125, 0.25, 0.125, 0.25)])
_ASIDE = np.array([(0.1, -0.05, 0), (0.4, 0.3, -0.2)])
_FARTHEST = 1e15  # its square still fits a float


@dataclass(frozen=True)
class Samples:
    distance: np.ndarray  # (N,), each exact in float32; also the coord, window_z or clip_w
    eye: np.ndarray  # (N, 3), a point at that distance
    factor: np.ndarray  # (N,)


def samples(fog: Fog, count: int, view: Any = None) -> Samples:
    """About `count` distances through the fog's curve, with its corners and both flat ends."""
    if fog.mode == "table" and fog.table:
        corners = np.clip([distance for distance, _ in fog.table], -_FARTHEST, _FARTHEST)
    elif fog.ignores("end"):
        # Past a thickness of 12, or 3.5 squared, f is below the tolerance.
        reach = (3.5 if fog.mode == "exp2" else 12) / fog.density if fog.density else 1
        corners = np.array([0.0, min(reach, _FARTHEST)])
    else:
        corners = np.clip(sorted((fog.start, fog.end)), -_FARTHEST, _FARTHEST)
    corners = corners + np.copysign(fog.offset, corners)
    low, high = corners[[0, -1]]
    span = (high - low) or abs(high) or 1
    outside = [0, low / 2, low - span / 8, high + span / 8, high + span, high + 100 * span]
    spread = np.concatenate([np.linspace(low, high, count - len(outside)), outside, corners[1:-1]])
    spread = (
        np.append(spread, -spread[:: math.isqrt(count)]) if fog.distance == "signed" else spread[spread >= 0]
    )
    stops = np.clip([distance for distance, _ in fog.gradient or ()], -_FARTHEST, _FARTHEST)
    spread = np.append(spread, stops if fog.distance == "signed" else stops[stops >= 0])
    distance = np.unique(spread.astype(np.float32)).astype(float)
    rays = np.resize(_RAYS, (len(distance), 3))
    rays[np.isin(distance, corners.astype(np.float32))] = _RAYS[0]  # no rounding at a step's edge
    if len(aimed := _aimed(fog, view)):
        lengths = np.linalg.norm(aimed, axis=1)
        toward = aimed / np.maximum(lengths, 1e-30)[:, None]
        farther = np.clip(lengths * _pace(fog, toward, view), -_FARTHEST, _FARTHEST).astype(np.float32)
        distance, rays = np.append(distance, farther), np.vstack([rays, toward])
    pace = _pace(fog, rays, view)
    eye = rays * (distance / np.where(np.abs(pace) < 1e-9, 1, pace))[:, None] + 0.0
    return Samples(distance, eye, reference.factor_at(fog, eye, distance, view))


def _pace(fog: Fog, rays: np.ndarray, view: Any) -> np.ndarray:
    """The distance that each ray covers, read off a ramp that spans them all."""
    return 2 - 4 * reference.factor_at(Fog.linear(-2, 2, distance=fog.distance), rays, 1.0, view)


def _aimed(fog: Fog, view: Any) -> np.ndarray:
    """Points in eye space before, in and behind each volume and lamp, which the other rays might miss."""
    places = [np.add(one.center, _ASIDE * min(one.size)) for one in fog.volumes]
    places += [np.add(one.position, _ASIDE * 10 * one.radius) for one in fog.lamps]
    view = np.eye(4) if view is None else view
    eye = np.reshape(places, (-1, 3)) @ view[:3, :3].T + view[:3, 3]
    return np.multiply.outer((0.5, 0.9, 1, 1.1, 2), eye).reshape(-1, 3)


def _tolerance(fog: Fog, fogged: np.ndarray) -> float:
    if fog.patches or fog.volumes or fog.lamps:
        return SHAPED_TOLERANCE * max(float(fogged.max()), 1)
    return TOLERANCE


def write_vectors(fog: Fog, format: str = "json", blend: Blend = "opaque", view: Any = None) -> str:
    checks.choice("format", format, FORMATS)
    view = np.eye(4) if view is None else checked_view(view)
    found = samples(fog, 64, view)
    colors = np.resize(_COLORS, (len(found.distance), 4))
    columns = {
        "distance": found.distance,
        "factor": found.factor.round(12),
        "eye": found.eye,
        "color": colors,
        "fogged": reference.blend(fog, colors, found.factor, found.eye, view, blend, found.distance).round(
            12
        ),
    }
    if format == "csv":
        parts = {"eye": "xyz", "color": "rgba", "fogged": "rgba"}
        names = ["distance", "factor", *(f"{name}_{part}" for name in parts for part in parts[name])]
        rows = [names, *np.column_stack(list(columns.values())).tolist()]
        return "".join(",".join(map(str, row)) + "\n" for row in rows)
    about = {
        "fog": json.loads(fog.to_json()),
        "blend": blend,
        "view": view.tolist(),
        "tolerance": _tolerance(fog, columns["fogged"]),
    }
    head = "".join(f'  "{name}": {json.dumps(value)},\n' for name, value in about.items())
    cases = ({name: column[at].tolist() for name, column in columns.items()} for at in range(len(colors)))
    return (
        f'{{\n{head}  "cases": [\n' + ",\n".join(f"    {json.dumps(case)}" for case in cases) + "\n  ]\n}\n"
    )

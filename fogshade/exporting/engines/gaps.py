"""How far an engine's picture is from the right one, in 8-bit levels, by the reference.

Every figure is the worst over black, grey and white surfaces at all distances, as a camera at the origin
sees them in a 16:9 view 60 degrees high, looking down -z.
"""

from dataclasses import replace

import numpy as np

from ... import reference
from ...fog import Fog
from ...reference.spaces import light, shown

_GREYS = np.linspace(0, 1, 9)[:, None, None, None] * np.ones(3)
_IN_LIGHT = Fog(space="linear")


def _points(fog: Fog) -> np.ndarray:
    top = np.tan(np.radians(30))
    rays = np.array([(x * top * 16 / 9, y * top, -1) for x in (-1, -0.5, 0, 0.5, 1) for y in (-1, 0, 1)])
    start, end = (
        (fog.table[0][0], fog.table[-1][0]) if fog.table and fog.mode == "table" else (fog.start, fog.end)
    )
    depths = np.append(np.geomspace(1e-3, 1e7, 200), np.abs(np.linspace(start, end, 33)))
    return rays[:, None] * depths[:, None]


def _drawn(fog: Fog, eye: np.ndarray, colors: np.ndarray = _GREYS) -> np.ndarray:
    depth = -eye[..., 2]
    with np.errstate(all="ignore"):
        return reference.blend(fog, colors, reference.factor_at(fog, eye, depth), eye, supplied=depth)


def _levels(one: np.ndarray, other: np.ndarray) -> int:
    return round(255 * np.nan_to_num(np.abs(one.clip(0, 1) - other.clip(0, 1))).max())


def levels_off(fog: Fog, drawn: Fog) -> int:
    eye = _points(fog)
    return _levels(_drawn(fog, eye), _drawn(drawn, eye))


def levels_off_in_light(fog: Fog, power: float = 1) -> int:
    """Where the engine blends this fog in linear light, with f raised to a power."""
    return levels_off(fog, replace(fog, space="linear", extinction=(power, power, power)))


def levels_off_when_lit(fog: Fog) -> int:
    """Where the fog is the one layer of light that fog_layer makes for a white albedo."""
    eye = _points(fog)
    right = _drawn(fog, eye)
    black, white = light(_IN_LIGHT, right[0]), light(_IN_LIGHT, right[-1])
    kept = (white - black).mean(axis=-1, keepdims=True).clip(0, 1)
    return _levels(right, shown(_IN_LIGHT, white + kept * (light(_IN_LIGHT, _GREYS) - 1)))


def sunlight(fog: Fog) -> tuple[tuple[float, ...], int]:
    """The light that the sun adds at its centre, and how far off its glow is if that is what falls away."""
    assert fog.sun
    color, share = np.array(fog.color), np.linspace(0, 1, 256)[:, None]
    added = light(_IN_LIGHT, color + fog.sun.color) - light(_IN_LIGHT, color)
    drawn = shown(_IN_LIGHT, light(_IN_LIGHT, color) + share * added)
    return tuple(added.tolist()), _levels(drawn, color + share * fog.sun.color)

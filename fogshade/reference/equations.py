"""The stages that join the features. Arrays broadcast; points and colours lie along the last axis."""

from typing import Any

import numpy as np

from .. import checks
from ..errors import FogError
from ..fog import BLENDS, Blend, Fog, checked_fog
from . import air, lamps, patches, sun, tints, volumes
from .arrays import Array, floats, like, namespace, norm, power, product
from .curves import capped, curve, joined, times
from .distances import distance_to, past_offset, to_world
from .height import escape_path, mean_density
from .rays import SKY, Rays
from .spaces import light, shown


def factor(fog: Fog, distance: Any) -> Any:
    """The share of the surface colour left at `distance`. Height, patches and volumes need `factor_at`."""
    return by_distance(checked_fog(fog), floats(distance))


def by_distance(fog: Fog, distance: Array) -> Array:
    """`factor`, in the precision of `distance`."""
    return capped(fog, curve(fog, past_offset(fog, distance)))


def factor_at(fog: Fog, eye: Any, supplied: Any = None, view: Any = None) -> Any:
    """The factor at points in eye space. `supplied` is their coord, window_z or clip_w, if it is used."""
    rays = Rays(floats(eye), supplied, view)
    return _through(checked_fog(fog), air.path(fog, rays), rays)


def _through(fog: Fog, path: Array, rays: Rays) -> Any:
    f = curve(fog, path)
    if fog.volumes and fog.mode != "off":
        f = f * namespace(f).exp(-volumes.depth(fog.volumes, rays.start, rays.direction, rays.length))
    return capped(fog, f)


def sky_factor(fog: Fog, ray: Any, view: Any = None, origin: Any = 0.0) -> Any:
    """The limit of `factor_at` along rays in eye space, which start at `origin`."""
    xp, ray = namespace(ray), floats(ray)
    ray = ray / norm(ray)[..., None]
    # The distance gained per unit along the ray. The sky's coord and clip w grow as its planar depth does.
    pace = distance_to(fog, ray, xp.abs(ray[..., 2]), view)
    bounded = fog.distance == "window_z"
    path = past_offset(fog, xp.ones_like(pace) if bounded else times(pace, np.inf))
    if fog.height and fog.height.falloff:
        world = to_world(view)
        climb = product(ray, world[1, :3])
        with np.errstate(all="ignore"):
            start = float(world[1, 3]) + climb * fog.offset / xp.abs(pace)
            escape = pace * escape_path(fog.height, start, climb)
        path = xp.where((climb > 0) & (pace != 0), 0 if bounded else escape, times(path, np.inf))
    far = Rays(origin + ray * SKY, 1.0 if bounded else xp.abs(ray[..., 2]) * SKY, view)
    return _through(fog, path * air.patchiness(fog, far), far)


def blend(
    fog: Fog,
    color: Any,
    f: Any,
    eye: Any = None,
    view: Any = None,
    surface: Blend = "opaque",
    supplied: Any = None,
) -> Any:
    """Fogs RGB or RGBA colours by `f`. The sun, a gradient, volumes' colours and lamps need their `eye`."""
    xp, result = namespace(color), floats(color)
    alpha = result[..., 3:] if result.shape[-1] == 4 else 1.0
    if eye is not None and checked_fog(fog).hint == "fastest" and fog.distance in ("coord", "clip_w"):
        supplied = abs(floats(eye)[..., 2])  # a vertex passes f on in its place
    goal = like(haze(checked_fog(fog), eye, view, supplied), result)
    special = {"additive": 0 * goal, "multiply": 0 * goal + 1, "premultiplied": goal * alpha}
    goal = special.get(checks.choice("surface", surface, BLENDS), goal)
    glow = None
    if fog.lamps and fog.mode != "off" and eye is not None and surface not in ("additive", "multiply"):
        glow = lamps.glow(fog, Rays(floats(eye), supplied, view))
        glow = glow * alpha if surface == "premultiplied" else glow
    seen = result[..., :3] if fog.cue_color is None else 0 * result[..., :3] + like(fog.cue_color, result)
    rgb = mix(fog, goal, seen, like(f, result), glow)
    if result.shape[-1] == 3:
        return rgb
    return xp.concat([rgb, xp.broadcast_to(alpha, (*rgb.shape[:-1], 1))], axis=-1)


def haze(fog: Fog, eye: Any, view: Any, supplied: Any = None) -> Array:
    """The fog colour toward points in eye space."""
    if eye is None or fog.mode == "off":
        return np.array(fog.far_color)
    rays = Rays(floats(eye), supplied, view)
    color = like(fog.color, rays.eye)
    if fog.gradient:
        color = joined(fog.gradient, distance_to(fog, rays.eye, supplied, view))
    if fog.sun:
        color = color + sun.glow(fog.sun, rays.eye, view)
    return tints.tinted(fog, color, rays) if any(volume.color for volume in fog.volumes) else color


def mix(fog: Fog, goal: Array, surface: Array, f: Array, glow: Array = None) -> Array:
    kept = f[..., None]
    if fog.extinction != (1, 1, 1):
        kept = power(kept, fog.extinction)
    mixed = kept * light(fog, surface) + (1 - kept) * light(fog, goal)
    return shown(fog, mixed if glow is None else mixed + glow)


def density(fog: Fog, points: Any) -> Any:
    """The extinction per unit length at points in the world, for `exp` fog: the air's and the volumes'."""
    checks.choice("mode, for a density,", checked_fog(fog).mode, ("exp",))
    points = np.asarray(points, float)
    if points.shape[-1:] != (3,):
        raise FogError(f"points must have shape (..., 3); got {points.shape}.")
    result = fog.density + np.zeros(points.shape[:-1])
    if fog.height:
        result = times(result, mean_density(fog.height, points[..., 1], points[..., 1]))
    if fog.patches:
        result = times(result, patches.scale(fog.patches, points))
    return result + sum(volumes.density(volume, points) for volume in fog.volumes)

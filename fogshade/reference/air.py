"""How much air lies along a ray, as a distance for the fog's curve."""

from typing import Any

from ..fog import Fog
from . import patches
from .arrays import Array, namespace, product
from .curves import curve, times
from .distances import distance_to, past_offset
from .height import mean_density
from .rays import Rays

OPAQUE = 1e4  # an optical depth that stands for any greater one


def _past_offset(fog: Fog, rays: Rays) -> tuple[Array, Array]:
    """The distance beyond the offset, and the share of the whole that lies before it."""
    distance = distance_to(fog, rays.eye, rays.supplied, rays.view)
    path = past_offset(fog, distance)
    xp = namespace(path)
    if fog.offset and path.dtype != xp.float64:  # in which the difference below would lose a short offset
        return path, fog.offset / xp.maximum(xp.abs(distance), fog.offset)
    return path, 1 - path / xp.where(distance == 0, 1.0, distance)


def smooth_path(fog: Fog, rays: Rays) -> Array:
    """Leaving out the patches."""
    path, clear = _past_offset(fog, rays)
    if not fog.height:
        return path
    level, rise = float(rays.world[1, 3]), product(rays.eye, rays.world[1, :3])
    return times(path, mean_density(fog.height, level + rise * clear, level + rise))


def patchiness(fog: Fog, rays: Rays) -> Any:
    if not fog.patches:
        return 1.0
    _, clear = _past_offset(fog, rays)
    return patches.mean(
        fog.patches, fog.height, rays.in_world(rays.eye * clear[..., None]), rays.in_world(rays.eye)
    )


def path(fog: Fog, rays: Rays) -> Array:
    return smooth_path(fog, rays) * patchiness(fog, rays)


def depth(fog: Fog, path: Array) -> Array:
    """The optical depth of a path: -log(f), kept finite."""
    xp = namespace(path)
    if fog.mode == "exp":
        return xp.clip(times(fog.density, path), 0, OPAQUE)
    return -xp.log(xp.maximum(curve(fog, path), 1e-30))

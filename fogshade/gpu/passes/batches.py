"""Joins runs of small, similar meshes, since a draw call costs more than a few hundred vertices do."""

import weakref
from itertools import groupby
from typing import Any

import numpy as np

from ...mesh import Drawable, Mesh, with_alpha
from ..gl.caches import WhileAlive
from .matrices import is_affine, normal_matrix

_MANY = 16  # fewer meshes than this are drawn as they are
_CHUNK = 256  # meshes joined at a time, which bounds the work when one of them is replaced
_SMALL = 1024  # vertices
_SPREAD = 4096  # a join this many times its smallest member's size still places it to 1/4096 in float32


class _Plan:
    """A chunk's meshes in order: joined ones, and the places of those left alone. It holds no member."""

    def __init__(self) -> None:
        self.members: list[weakref.ref] = []
        self.steps: list[Mesh | int] = []

    def release(self) -> None:
        self.steps = []


def batched(things: tuple[Drawable, ...], cache: WhileAlive) -> tuple[Drawable, ...]:
    if len(things) < _MANY:
        return things
    result: list[Drawable] = []
    for first in range(0, len(things), _CHUNK):
        chunk = things[first : first + _CHUNK]
        plan, members = cache.get(chunk[0], _Plan, "plan"), list(map(weakref.ref, chunk))
        if plan.members != members:
            plan.members, plan.steps = members, _steps(chunk)
        result += [chunk[step] if isinstance(step, int) else step for step in plan.steps]
    return tuple(result)


def _steps(chunk: tuple[Any, ...]) -> list[Mesh | int]:
    steps: list[Mesh | int] = []
    for kind, run in groupby(range(len(chunk)), lambda at: _kind(chunk[at])):
        places = list(run)
        joined = _joined([chunk[at] for at in places]) if kind and len(places) > 1 else None
        steps += [joined] if joined else places
    return steps


def _kind(thing: Drawable) -> tuple[Any, ...] | None:
    """Equal for meshes that one call can draw; None for one that stays alone."""
    if not isinstance(thing, Mesh) or thing.transform.ndim == 3 or not is_affine(thing.transform):
        return None
    if thing.positions.shape[1] == 4 or not 0 < len(thing.positions) <= _SMALL:
        return None
    return (
        thing.primitive,
        thing.flat,
        thing.blend,
        thing.alpha_cutoff,
        id(thing.texture),
        thing.normals is None,
    )


def _joined(meshes: list[Any]) -> Mesh | None:
    first, counts = meshes[0], np.array([len(mesh.positions) for mesh in meshes])
    starts = counts.cumsum() - counts
    positions = np.concatenate(
        [mesh.positions @ mesh.transform[:3, :3].T + mesh.transform[:3, 3] for mesh in meshes]
    )
    sizes = (np.maximum.reduceat(positions, starts) - np.minimum.reduceat(positions, starts)).max(axis=1)
    if np.ptp(positions, axis=0).max() > _SPREAD * sizes.min(initial=np.inf, where=sizes > 0):
        return None

    def per_vertex(parts: list[np.ndarray], *width: int) -> np.ndarray:
        whole = np.empty((len(positions), *width), np.float32)
        for start, count, part in zip(starts.tolist(), counts.tolist(), parts, strict=True):
            whole[start : start + count] = part
        return whole

    lit, textured = first.normals is not None, first.texture is not None
    return Mesh(
        positions,
        np.concatenate([mesh.elements + start for mesh, start in zip(meshes, starts.tolist(), strict=True)]),
        colors=per_vertex([with_alpha(mesh.colors) for mesh in meshes], 4),
        normals=per_vertex([m.normals @ normal_matrix(m.transform)[:3, :3].T for m in meshes], 3)
        if lit
        else None,
        uvs=per_vertex([mesh.uvs for mesh in meshes], 2) if textured else None,
        fog_coords=per_vertex([mesh.fog_coords for mesh in meshes]),
        color_indices=per_vertex([mesh.color_indices for mesh in meshes]),
        **{name: getattr(first, name) for name in ("texture", "primitive", "flat", "blend", "alpha_cutoff")},
    )

"""Draws sorted blended meshes whose instances lie among each other, without a new mesh for each run of them.

Instances that one call could draw are joined, once. A frame then only puts their primitives in order.
"""

import weakref

import numpy as np

from ...camera import Camera
from ...mesh import Mesh
from ...ordering import Order, changed
from ..gl.caches import WhileAlive
from .batches import batched, joined, kind
from .chunks import Part, Shown
from .matrices import Eye
from .placement import HUGE

_MANY_RUNS = 16
_PRIMITIVES_PER_RUN = 256  # sorting more than these takes longer than making a mesh for the run


class _Stock:
    """Every instance of some meshes, in one mesh for each kind. It holds none of the first."""

    def __init__(self) -> None:
        self.members: list[weakref.ref] = []
        self.meshes: list[Mesh] = []  # none if they cannot be joined

    def fill(self, order: Order) -> None:
        placed = [
            changed(mesh, transform=each)
            for mesh in order.meshes
            for each in mesh.transform.reshape(-1, 4, 4)
        ]
        kinds: dict[object, list[int]] = {}
        for number, instance in enumerate(placed):
            kinds.setdefault(kind(instance), []).append(number)
        found = [None] if None in kinds else [joined([placed[at] for at in each]) for each in kinds.values()]
        self.meshes = list(filter(None, found)) if all(found) else []
        if self.meshes:
            # These have a row for each primitive of those meshes, one mesh after another.
            numbers = np.concatenate(list(kinds.values()))
            centres = [order.layers[owner].centres for owner in order.owners[numbers]]
            self._instances, self._centres = numbers.repeat(list(map(len, centres))), np.concatenate(centres)
            counts = np.array([len(mesh.elements) for mesh in self.meshes])
            self._kinds, self._firsts = np.arange(len(counts)).repeat(counts), counts.cumsum() - counts
            self._turns = np.array([instance.transform[:3, :3] for instance in placed])
            self.largest = max(
                float(np.ptp(mesh.positions[mesh.elements], axis=1).max()) for mesh in self.meshes
            )

    def in_order(self, order: Order) -> list[Shown]:
        ranks = np.argsort(order.instances)[self._instances]
        nearest = order.instances[
            order.run_ends[order.run_ends.searchsorted(ranks, "right")] - 1
        ]  # of its run
        depths = np.einsum(
            "pi,pi->p", self._centres, (order.backward @ self._turns).astype(np.float32)[nearest]
        )
        primitives = np.lexsort((depths, ranks))
        kinds = self._kinds[primitives]
        rows = [primitives[kinds == at] - first for at, first in enumerate(self._firsts)]
        starts = np.flatnonzero(np.diff(kinds, prepend=-1))
        shown: list[Shown] = []
        drawn = [0] * len(rows)
        for at, count in zip(
            kinds[starts].tolist(), np.diff(starts, append=len(kinds)).tolist(), strict=True
        ):
            shown.append((self.meshes[at], Part(rows[at], window=range(drawn[at], drawn[at] + count))))
            drawn[at] += count
        return shown

    def release(self) -> None:
        self.meshes = []


def interleaved(meshes: list[Mesh], camera: Camera, eye: Eye, cache: WhileAlive) -> list[Shown]:
    """As `Order.arranged`, in as few calls as may be."""
    order = Order(meshes, camera)
    runs, primitives = len(order.run_ends), sum(len(each.centres) * len(each.places) for each in order.layers)
    if runs >= _MANY_RUNS and primitives <= runs * _PRIMITIVES_PER_RUN:
        stock, members = cache.get(meshes[0], _Stock, "stock"), list(map(weakref.ref, meshes))
        if stock.members != members:
            stock.fill(order)
            stock.members = members
        if (
            stock.meshes and stock.largest < HUGE * eye.least_span
        ):  # clipped pieces would not keep their place
            return stock.in_order(order)
    return [(mesh, None) for mesh in batched(tuple(order.arranged()), cache)]

"""Leaves out the meshes, instances and primitives that could not change a frame.

A mesh is drawn whole in its first frame, and nothing is found out about it before its second.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ...mesh import CORNERS, MAX_POINT_SIZE, Drawable, Mesh, PixelBlock
from ..gl import enums as GL
from ..gl.caches import WhileAlive
from ..gl.entry_points import EntryPoints
from .chunks import Chunks, Shown
from .frame import Frame
from .matrices import is_affine
from .visibility import Contents, Visibility

# Costs, as the number of primitives that a software driver takes in that time. One takes about 50 ns.
_DRAW_CALL = 1024
_BUSY_FRAME = 1 << 14  # five times what it costs to find that everything is in sight
_LARGE_MESH = 2048  # about what it costs to test a mesh's chunks
_GATHERING = 1 / 8  # of one primitive or instance, with its upload
_GPU_SPEED = 32  # a modest GPU's, over a software driver's

_EVERYWHERE = np.repeat([-1e100, 1e100], 3)
_BOX_CORNERS = np.array([2 * picks for picks in product((0, 3), (1, 4), (2, 5))])  # each as a box itself


class _Known:
    """What has been found out about one thing, which it never holds."""

    def __init__(self, thing: Drawable, frame_number: int) -> None:
        self.first_frame = frame_number
        self.primitives = _primitives(thing) if isinstance(thing, Mesh) else 1
        self.is_triangles = isinstance(thing, Mesh) and thing.primitive == "triangles"
        self.box: np.ndarray | None = None
        self.chunks: Chunks | None = None
        self.is_bounded = self.primitives > 0 and _is_bounded(thing)

    def measure(self, thing: Drawable) -> np.ndarray:
        if self.box is None:
            self.box = np.concatenate([thing.corners.min(axis=0), thing.corners.max(axis=0)])
        return self.box

    def release(self) -> None:
        """It holds nothing on the GPU."""


class _Alpha:
    def __init__(self, colors: np.ndarray) -> None:
        self.is_partial = bool((colors[..., 3] < (255 if colors.dtype == np.uint8 else 1)).any())

    def release(self) -> None:
        """It holds nothing on the GPU."""


class Culling:
    def __init__(self, gl: EntryPoints, cache: WhileAlive, software: bool) -> None:
        self._gl, self._cache, self._speed = gl, cache, 1 if software else _GPU_SPEED
        self._frame_number = 0

    def shown(self, frame: Frame, wanted: list[Shown]) -> list[Shown | None]:
        """What is left of each thing, if anything is. Parts are left as they are."""
        things = [thing for thing, _ in wanted]
        self._frame_number += 1
        known = [self._known(thing) for thing in things]
        work = sum(each.primitives for each in known) / self._speed + len(things) * _DRAW_CALL
        shown: list[Shown | None] = list(wanted)
        if work < _BUSY_FRAME:
            return shown
        tested = [
            at
            for at, each in enumerate(known)
            if each.is_bounded and each.first_frame < self._frame_number and wanted[at][1] is None
        ]
        if tested:
            clips_depth = not self._gl.IsEnabled(GL.DEPTH_CLAMP)  # a host may have it on
            visibility = Visibility(frame, self._contents(things, known), clips_depth)
            boxes = np.array([known[at].measure(things[at]) for at in tested])
            is_seen = visibility.sees(boxes)
            # What can be seen is convex, or nearly: it holds a box if it holds its corners.
            is_inside = visibility.sees(boxes[:, _BOX_CORNERS].reshape(-1, 6)).reshape(-1, 8).min(axis=1)
            for at, seen, inside in zip(tested, is_seen.tolist(), is_inside.tolist(), strict=True):
                if not seen:
                    shown[at] = None
                elif not inside and known[at].primitives >= _LARGE_MESH * self._speed:
                    shown[at] = self._partly(things[at], known[at], visibility)
        return shown

    def _known(self, thing: Drawable) -> _Known:
        return self._cache.get(thing, lambda: _Known(thing, self._frame_number), "culling")

    def _partly(self, mesh: Drawable, known: _Known, visibility: Visibility) -> Shown | None:
        assert isinstance(mesh, Mesh)
        chunks = known.chunks = known.chunks or Chunks(mesh)
        is_seen = visibility.sees(chunks.boxes)
        share = chunks.share(is_seen)
        if not share:
            return None
        rows = len(mesh.transform) if chunks.of_instances else known.primitives
        pays = (1 - share) * known.primitives / self._speed > share * rows * _GATHERING
        return mesh, chunks.part(is_seen) if pays else None

    def _contents(self, things: list[Drawable], known: list[_Known]) -> Contents:
        pairs = list(zip(things, known, strict=True))
        return Contents(
            spill=0 if all(each.is_triangles for each in known) else (MAX_POINT_SIZE + 1) / 2,
            layers=sum(each.primitives for thing, each in pairs if thing.blend not in ("opaque", "alpha")),
            writes_alpha=any(self._has_alpha(thing) for thing in things if thing.blend == "opaque"),
            unhidden=np.array(list(_unhidden(pairs))).reshape(-1, 6),
        )

    def _has_alpha(self, thing: Drawable) -> bool:
        if isinstance(thing, PixelBlock):
            return thing.color[3] < 1 or (thing.pixels.ndim == 3 and self._is_partial(thing.pixels))
        return self._is_partial(thing.colors) or self._is_partial(thing.texture)

    def _is_partial(self, colors: np.ndarray | None) -> bool:
        if colors is None or colors.shape[-1] < 4:
            return False
        return self._cache.get(colors, lambda: _Alpha(colors), "alpha").is_partial


def _unhidden(pairs: list[tuple[Drawable, _Known]]) -> Iterator[np.ndarray]:
    """The boxes of what may show however deep in fog it is.

    A blended surface puts the fog's colour over any nearer blended one that was drawn before it. A line that
    points at the camera takes its distance from far beyond its ends.
    """
    is_first = True
    for thing, known in pairs:
        is_line = isinstance(thing, Mesh) and thing.primitive == "lines"
        if is_line or thing.blend in ("alpha", "premultiplied"):
            box = known.measure(thing) if known.is_bounded else _EVERYWHERE
            is_one_sheet = known.is_triangles and (box[:3] == box[3:]).any()  # such as water
            if not (is_first and is_one_sheet):
                yield box
        is_first &= thing.blend == "opaque"


def _primitives(mesh: Mesh) -> int:
    each = len(mesh.positions) // CORNERS[mesh.primitive] if mesh.indices is None else len(mesh.indices)
    return each * (mesh.transform.size // 16)


def _is_bounded(thing: Drawable) -> bool:
    """Whether a box around its corners holds it. A projective mesh may pass through infinity."""
    return isinstance(thing, Mesh) and thing.positions.shape[1] == 3 and is_affine(thing.transform)

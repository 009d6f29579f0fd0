"""The steps of `apply_many`: which path each picture takes, and in what tiles."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..camera import Camera
from ..errors import FogError
from ..fog import Fog
from ..job import Picture
from .image_pass import Fogging
from .session import Session
from .streams import Step

_TILE_PIXELS = 1 << 23  # 4K in one piece; as float RGBA, the 128 MiB storage buffer that llvmpipe allows
_FLOAT = np.dtype(np.float32)

_Tile = tuple[slice, slice]


def steps(
    session: Session, pairs: Iterator[Any], fogs: list[Fog], camera: Camera | None, output: str
) -> Iterator[Step]:
    uploads = bool(session.mapped and not session.engine.software)  # which keep the caller busy copying
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise FogError(f"each pair must be (color, depth); got {type(pair).__name__}.")
        picture = Picture.checked(*pair)
        for fog in fogs:
            picture.check(fog, camera, output)
        color, depth = None if output == "factor" else picture.color, picture.depth[..., None]
        tiles = _tiles(depth.shape, session.engine.targets.max_side)
        if len(tiles) == 1:
            start = _starter(session, color, depth, reused=len(fogs) > 1)
        for fog in fogs:
            fogging = Fogging(fog, camera, output)
            if len(tiles) == 1:
                call = partial(start, fogging)
            else:
                call = partial(np.asarray, _tiled(session, color, depth, tiles, fogging))
            yield Step(call, picture.depth.shape if color is None else picture.shape, uploads)


def _starter(
    session: Session, color: np.ndarray | None, depth: np.ndarray, reused: bool = False
) -> Callable[[Fogging], Any]:
    """The call that starts fogging a tile. One that is `reused` must not depend on the caller's arrays."""
    with session.held():
        mapped = session.mapped
        if mapped and not reused and color is not None and mapped.reads_in_place(color, depth):
            return partial(mapped.fog_in_place, color, depth, session.array(color.shape, color.dtype))
        if mapped:
            return partial(mapped.start_fog, mapped.upload(color, depth, session.copier))
    depths = session.copy(depth, _FLOAT)
    colors = depths if color is None else session.copy(color, color.dtype)
    return lambda fogging: session.engine.images.apply(
        colors, depths, fogging, session.array(colors.shape, colors.dtype)
    )


def _tiled(
    session: Session, color: np.ndarray | None, depth: np.ndarray, tiles: list[_Tile], fogging: Fogging
) -> np.ndarray:
    whole = session.array(depth.shape, _FLOAT) if color is None else session.array(color.shape, color.dtype)

    def step(tile: _Tile) -> Step:
        start = _starter(session, None if color is None else color[tile], depth[tile])
        return Step(
            partial(start, replace(fogging, corner=(tile[1].start, tile[0].start))), whole[tile].shape
        )

    for tile, pixels in zip(tiles, session.stream(map(step, tiles), borrow=True), strict=True):
        session.copier.copy((whole[tile], pixels))
    return whole


def _tiles(shape: tuple[int, ...], max_side: int) -> list[_Tile]:
    height, width = shape[:2]
    columns = min(width, max_side)
    rows = min(_TILE_PIXELS // columns, max_side)
    return [
        np.s_[y : y + rows, x : x + columns] for y in range(0, height, rows) for x in range(0, width, columns)
    ]

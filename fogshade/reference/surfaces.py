"""Turns a mesh or a pixel block into fogged fragments, in the order in which they are drawn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..camera import Camera
from ..fog import Fog
from ..mesh import Drawable, Mesh, PixelBlock, with_alpha
from ..options import AMBIENT, Options
from . import equations
from .raster import rasterise


@dataclass(frozen=True)
class Shaded:
    pixel: np.ndarray  # (F,) row * width + column
    depth: np.ndarray  # (F,) window z
    value: np.ndarray  # (F, 4) colours, or (F, 1) values of a map


@dataclass(frozen=True)
class Shader:
    camera: Camera
    fog: Fog
    options: Options
    sample: tuple[float, float]

    def fragments(self, thing: Drawable) -> Iterator[Shaded]:
        if isinstance(thing, PixelBlock):
            yield from self._block(thing)
        else:
            for transform in thing.transform.reshape(-1, 4, 4):
                yield from self._mesh(thing, self.camera.view @ transform)

    def _mesh(self, mesh: Mesh, to_eye: np.ndarray) -> Iterator[Shaded]:
        count, elements = len(mesh.positions), mesh.elements
        eye = with_alpha(mesh.positions.astype(float)) @ to_eye.T
        coords, indices = (np.broadcast_to(part, count) for part in (mesh.fog_coords, mesh.color_indices))
        colors = np.broadcast_to(with_alpha(mesh.colors), (count, 4)).astype(float)
        if mesh.normals is not None:
            normals = mesh.normals @ np.linalg.pinv(to_eye[:3, :3])
            lengths = np.linalg.norm(normals, axis=1)
            cosine = normals @ self.options.eye_light(self.camera) / np.where(lengths == 0, 1, lengths)
            colors[:, :3] *= AMBIENT + (1 - AMBIENT) * np.maximum(cosine, 0)[:, None]
        at_vertices = self._factor(eye, coords)
        for found in rasterise((eye @ self.camera.projection.T)[elements], self.camera.size, self.sample):
            corners = elements[found.primitive]
            point, coord, f = (_between(part[corners], found.weights) for part in (eye, coords, at_vertices))
            color, index = (
                part[corners[:, -1]] if mesh.flat else _between(part[corners], found.weights)
                for part in (colors, indices)
            )
            if mesh.texture is not None and mesh.uvs is not None:
                color = color * _bilinear(mesh.texture, _between(mesh.uvs[corners], found.centred))
            if self.fog.hint == "nicest":
                f = self._factor(point, coord)
            kept = color[:, 3].clip(0, 1) >= mesh.alpha_cutoff
            yield Shaded(
                found.pixel[kept], found.depth[kept], self._value(mesh, color, index, f, point, coord)[kept]
            )

    def _block(self, block: PixelBlock) -> Iterator[Shaded]:
        eye = np.array([[*block.position, 1]]) @ self.camera.view.T
        x, y, z, w = self.camera.projection @ eye[0]
        if w <= 0 or max(abs(x), abs(y), abs(z)) > w:
            return
        (width, height), pixels = self.camera.size, block.pixels
        rows, columns = np.mgrid[: len(pixels), : pixels.shape[1]]
        columns = columns + int(np.ceil((x / w + 1) * width / 2 - 0.5))
        rows = rows + height - len(pixels) - int(np.ceil((y / w + 1) * height / 2 - 0.5))
        seen = (rows >= 0) & (columns < width) & (pixels if pixels.dtype == bool else True)
        count = int(seen.sum())
        color = with_alpha(pixels[seen]) if pixels.ndim == 3 else np.tile(block.color, (count, 1))
        index = (
            pixels[seen] if pixels.ndim == 2 and pixels.dtype != bool else np.full(count, block.color_index)
        )
        eye = eye.repeat(count, axis=0)
        value = self._value(block, color, index, self._factor(eye, block.fog_coord), eye, block.fog_coord)
        yield Shaded((rows * width + columns)[seen], np.full(count, z / w / 2 + 0.5), value)

    def _supplied(self, eye: np.ndarray, coord: np.ndarray | float) -> np.ndarray | float:
        _, _, z, w = (eye @ self.camera.projection.T).T
        with np.errstate(divide="ignore", invalid="ignore"):
            return {"window_z": z / w / 2 + 0.5, "clip_w": w}.get(self.fog.distance, coord)

    def _factor(self, eye: np.ndarray, coord: np.ndarray | float) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return equations.factor_at(self.fog, _divided(eye), self._supplied(eye, coord), self.camera)

    def _value(
        self,
        thing: Drawable,
        color: np.ndarray,
        index: np.ndarray,
        f: np.ndarray,
        eye: np.ndarray,
        coord: np.ndarray | float,
    ) -> np.ndarray:
        if self.options.output == "color":
            return equations.blend(
                self.fog,
                color.clip(0, 1),
                f,
                _divided(eye),
                self.camera,
                thing.blend,
                self._supplied(eye, coord),
            )
        maps = {"depth": np.abs(_divided(eye)[:, 2]), "factor": f, "index": index + (1 - f) * self.fog.index}
        return maps[self.options.output][:, None]


def _divided(eye: np.ndarray) -> np.ndarray:
    """Homogeneous points in three dimensions. One at infinity lands merely very far away."""
    return eye[:, :3] / np.where(eye[:, 3:] == 0, 1e-100, eye[:, 3:])


def _between(corners: np.ndarray, weights: np.ndarray) -> np.ndarray:
    # Weighing the differences keeps a constant exact, which a step in the fog can tell.
    return corners[:, 0] + np.einsum("fc...,fc->f...", corners - corners[:, :1].astype(float), weights)


def _bilinear(texture: np.ndarray, uv: np.ndarray) -> np.ndarray:
    height, width = texture.shape[:2]
    place = uv * (width, height) - 0.5
    corner = np.floor(place).astype(int)
    total = np.zeros((len(uv), texture.shape[2]))
    for step in ((0, 0), (0, 1), (1, 0), (1, 1)):
        weight = (1 - np.abs(place - corner - step)).prod(axis=1, keepdims=True)
        total += weight * texture[(corner[:, 1] + step[1]) % height, (corner[:, 0] + step[0]) % width]
    return with_alpha(total / (255 if texture.dtype == np.uint8 else 1))

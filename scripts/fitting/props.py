"""Made-up things that are pasted into a scene. Their outlines and depth are exact, which no sensor's are."""

import math

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw
from scipy import ndimage

from .scenes import Scene, log_uniform, noise

_SAMPLES = 3  # along each side of a pixel
_BESIDE_A_PROP = 0.9  # the weight of the depth there. The loss takes depth above 0.5 to be exact
Point = complex  # its real part points right, and its imaginary part up


class Stencil:
    """The outline of a prop that is 1 high, and whose foot is at 0."""

    def __init__(self, shape: tuple[int, ...], foot: tuple[int, int], height: float) -> None:
        self._image = Image.new("L", (shape[1] * _SAMPLES, shape[0] * _SAMPLES))
        self._draw = ImageDraw.Draw(self._image)
        self._foot, self._height = foot, height

    def line(self, start: Point, end: Point, width: float) -> None:
        pixels = max(round(width * self._height * _SAMPLES), 1)
        self._draw.line([self._place(start), self._place(end)], 255, pixels)

    def disc(self, centre: Point, radius: float) -> None:
        self._draw.circle(self._place(centre), radius * self._height * _SAMPLES, 255)

    def cover(self) -> np.ndarray:
        return np.asarray(self._image.reduce(_SAMPLES), np.float32) / 255

    def _place(self, point: Point) -> tuple[float, float]:
        row, column = self._foot
        return _SAMPLES * (column + self._height * point.real), _SAMPLES * (row - self._height * point.imag)


def _pole(stencil: Stencil, random: Generator) -> None:
    """With an arm, signs or wires."""
    width = log_uniform(0.007, 0.04, random)
    top = 1j + random.normal(0, 0.02)
    stencil.line(0, top, width)
    end = top + random.choice([0, 1]) * (random.uniform(-0.9, 0.9) + random.uniform(0, 0.1) * 1j)
    stencil.line(top, end, 0.6 * width)
    for _ in range(random.integers(3)):
        centre = top * random.uniform(0.5, 1) if random.random() < 0.5 else end
        if random.random() < 0.3:
            stencil.disc(centre, random.uniform(0.03, 0.1))
        else:
            half = random.uniform(0.03, 0.12) * 1j
            stencil.line(centre - half, centre + half, random.uniform(0.05, 0.3))
    for _ in range(random.choice([0, 0, 0, 3])):
        start = top * random.uniform(0.8, 1)
        stencil.line(start, start + random.uniform(-3, 3) + random.uniform(0, 0.5) * 1j, 0.004)


def _lattice(stencil: Stencil, random: Generator) -> None:
    """A pylon, a crane's tower, or on its side a gantry or a railing."""
    base, bar = random.uniform(0.03, 0.14), log_uniform(0.003, 0.012, random)
    heights = np.linspace(0, 1, random.integers(6, 20))
    half_widths = base * (1 - random.choice([0, 0.85]) * heights)
    left, right = 1j * heights - half_widths, 1j * heights + half_widths
    if random.random() < 0.35:
        level = random.choice([base, 0.8]) * 1j
        stencil.line(0, level + base * 1j, 3 * bar)
        left, right = (level + random.uniform(0.95, 1.05) * 1j * each for each in (left, right))
    for side, other in ((left, right), (right, left)):
        stencil.line(side[0], side[-1], 1.6 * bar)
        for start, beside, above in zip(side, other, other[1:], strict=False):
            stencil.line(start, beside, bar)
            stencil.line(start, above, bar)


def _tree(stencil: Stencil, random: Generator) -> None:
    """Bare, or with few leaves or many."""
    leaves, leaf = random.choice([0, 0, 2, 6, 16, 40]), log_uniform(0.004, 0.014, random)
    spread = random.uniform(0.3, 0.6)

    def grow(start: Point, growth: Point, width: float, forks: int) -> None:
        end = start + growth
        stencil.line(start, end, width)
        for _ in range(leaves if forks < 3 else 0):
            stencil.disc(end + complex(*random.normal(0, 0.03, 2)), leaf * random.uniform(0.5, 1.5))
        for side in (-1, 1) if forks else ():
            turn = np.exp(1j * random.normal(side * spread * 0.8, spread / 2))
            grow(end, growth * turn * random.uniform(0.6, 0.85), 0.65 * width, forks - 1)

    grow(0, 0.3j + random.normal(0, 0.02), log_uniform(0.015, 0.05, random), int(random.integers(6, 9)))


def _block(stencil: Stencil, random: Generator) -> None:
    """A wall, a tower or a truck."""
    for _ in range(random.integers(1, 4)):
        start = random.normal(0, 0.15)
        stencil.line(start, start + random.uniform(0.4, 1) * 1j, log_uniform(0.12, 0.9, random))


def with_prop(scene: Scene, random: Generator) -> Scene:
    """It stands on a surface, and is smaller the farther away that is."""
    shape = scene.depth.shape
    nearness = np.median(scene.depth) / scene.depth
    standing = (1 - scene.sky) / np.maximum(nearness, 0.3) * np.linspace(0, 1, shape[0])[:, None] ** 2 + 1e-9
    row, column = np.unravel_index(random.choice(standing.size, p=standing.ravel() / standing.sum()), shape)
    distance = scene.depth[row, column] * random.uniform(0.6, 1)
    height = (
        math.sqrt(scene.depth.size) * log_uniform(0.18, 0.8, random) * min(nearness[row, column], 1.5) ** 0.5
    )

    draw = [_pole, _lattice, _tree, _block][random.choice(4, p=[0.33, 0.17, 0.3, 0.2])]
    stencil = Stencil(shape, (int(row), int(column)), height)
    draw(stencil, random)
    cover = stencil.cover()
    is_covered = (cover > 0) & (scene.sky < 0.5)
    if scene.measured.any() and is_covered.any():
        # Guessed depth has soft outlines, which would cut the prop where the picture shows no edge.
        distance = min(distance, np.percentile(scene.depth[is_covered], 10))
    else:
        cover *= ~is_covered | (scene.depth > distance)
    cover = ndimage.gaussian_filter(cover, random.uniform(0.3, 0.9))
    depth = distance * np.exp((0.06 if draw is _tree else 0.01) * noise(shape, height / 6, random))

    paint = _paint(scene, draw is _tree, random)
    if draw is _block and scene.sky.max() == 1 and random.random() < 0.3:  # a wall of the sky's colour
        is_sky = scene.sky == 1
        sky_color = np.where(is_sky[..., None], scene.color, np.median(scene.color[is_sky], axis=0))
        paint = np.minimum(sky_color + random.normal(0, 4), 255)
    color = scene.color + cover[..., None] * (paint - scene.color)
    solid = cover + (1 - cover) * (1 - scene.sky)
    share = cover / np.maximum(solid, 1e-3)
    is_beside = ndimage.maximum_filter(cover > 0.1, 15)
    return scene._replace(
        color=color.round().astype(np.uint8),
        depth=(scene.depth * (depth / scene.depth) ** share).astype(np.float32),
        depth_weights=np.maximum(
            scene.depth_weights, _BESIDE_A_PROP * is_beside * (scene.depth_weights > 0), dtype=np.float32
        ),
        sky=1 - solid,
        sky_weights=np.maximum(scene.sky_weights, cover > 0.5),
    )


def _paint(scene: Scene, is_plant: bool, random: Generator) -> np.ndarray:
    """One of the scene's colours, or a pale or vivid one, with shading and perhaps a texture."""
    shape = scene.depth.shape
    solids = scene.color[::8, ::8][scene.sky[::8, ::8] <= scene.sky.min() + 0.1]
    choices = [random.choice(solids), np.full(3, random.uniform(140, 235)), random.uniform(20, 230, 3)]
    color = choices[random.choice(3, p=[0.7, 0.2, 0.1])].astype(np.float32)
    if is_plant:
        color = random.uniform(0.25, 0.9) * solids.mean() * random.uniform((0.8, 0.9, 0.5), (1.2, 1.2, 0.9))
    grain = random.uniform(0.1, 0.4) if is_plant else random.uniform(0, 0.04)
    shading = np.exp(grain * (noise(shape, 2.5, random) + noise(shape, 12, random)))
    paint = color * shading[..., None]
    if not is_plant:
        lower_half = np.resize(np.arange(shape[0] // 2, shape[0]), shape[0])
        texture = np.roll(scene.color[lower_half], random.integers(0, shape), (0, 1))
        paint += random.choice([0, 0.2, 0.8]) * (texture - paint)
        is_marked = noise(shape, log_uniform(3, 12, random), random) > random.uniform(0.7, 4)  # as by letters
        paint[is_marked] = random.uniform(0, 255, 3)
    return paint.clip(0, 255).astype(np.float32)

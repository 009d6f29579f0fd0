"""A picture with its labels, and new views of it."""

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image

from fogshade.photographs.guided import Samples

_GUESSED = 0.2  # the weight of guessed depth, beside 1 for true depth


class Scene(NamedTuple):
    """Maps of one size."""

    color: np.ndarray
    measured: np.ndarray  # a real sensor's depth, with 0 in its holes. All 0 for a render
    depth: np.ndarray  # true or guessed, and above 0 everywhere
    depth_weights: np.ndarray
    sky: np.ndarray  # each pixel's share
    sky_weights: np.ndarray


def read(folder: Path) -> Scene:
    color = np.array(Image.open(folder / "color.png").convert("RGB"))
    sky, sky_weights = np.moveaxis(
        np.array(Image.open(folder / "sky.png").convert("LA"), np.float32) / 255, 2, 0
    )
    depth = np.load(folder / "depth.npy").astype(np.float32)
    if (folder / "guess.npy").exists():
        guess = np.load(folder / "guess.npy").astype(np.float32)
        return Scene(color, depth, guess, np.full_like(guess, _GUESSED), sky, sky_weights)
    truth = Samples(depth, np.sign(depth))
    return Scene(color, np.zeros_like(depth), truth.with_nearest, truth.weights, sky, sky_weights)


def empty_plain(random: Generator) -> Scene:
    """Flat ground under a made-up sky. With props on it, every label is exact."""
    shape = int(random.integers(260, 520)), int(random.integers(500, 900))
    below_horizon = np.linspace(0, 1, shape[0])[:, None] - random.uniform(0.45, 0.8) + np.zeros(shape[1])
    sky = (below_horizon < 0).astype(np.float32)
    depth = (1 / np.maximum(below_horizon, 0.02)).astype(np.float32)

    low = random.uniform(130, 270) * random.uniform(0.92, 1.05, 3)
    high = low * np.array([0.5, 0.7, 1]) ** random.choice([0, random.uniform(0, 1.2)])
    heights = np.linspace(1, 0, shape[0])[:, None, None] ** random.uniform(0, 1)
    clouds = sum(size / 120 * noise(shape, size, random) for size in (120, 50, 20, 8)) - random.uniform(0, 5)
    color = low + heights * (high - low)
    color = color + np.clip(clouds, 0, 1)[..., None] * (random.uniform(0.75, 1.15) * low.mean() - color)
    grain = np.exp(random.uniform(0, 0.2) * (noise(shape, 3, random) + noise(shape, 30, random)))
    ground = random.uniform(40, 150) * random.uniform(0.7, 1.2, 3) * grain[..., None]
    color = np.where(sky[..., None] == 1, color, ground).clip(0, 255).astype(np.uint8)
    return Scene(color, np.zeros_like(depth), depth, np.ones_like(depth), sky, np.ones_like(depth))


def reframed(scene: Scene, random: Generator) -> Scene:
    """Cropped, and perhaps mirrored."""
    shape = np.array(scene.depth.shape)
    height, width = size = (shape * random.uniform(0.7, 1, 2)).astype(int)
    down, across = random.random(2)
    top, left = ((shape - size) * (down**2, across)).astype(int)  # mostly high up, where the sky is
    direction = random.choice([-1, 1])
    return Scene(*(each[top : top + height, left : left + width][:, ::direction].copy() for each in scene))


def photographed(scene: Scene, random: Generator) -> Scene:
    """As another camera would show it. It often overexposes, so that walls are as white as the sky."""
    gain = np.exp(random.uniform(-0.3, 0.55)) * random.uniform(0.93, 1.07, 3)
    color = gain * (scene.color / np.float32(255)) ** random.uniform(0.7, 1.4)
    if random.random() < 0.1:
        color[:] = color.mean(axis=2, keepdims=True)
    color += random.normal(0, random.uniform(0, 0.008), (*color.shape[:2], 1))
    file = io.BytesIO()
    picture = Image.fromarray((255 * color.clip(0, 1)).round().astype(np.uint8))
    picture.save(file, "JPEG", quality=int(random.integers(75, 100)))
    return scene._replace(color=np.array(Image.open(file)))


def noise(shape: tuple[int, ...], size: float, random: Generator) -> np.ndarray:
    """Blotches of about `size` pixels, with a standard deviation of about 1."""
    cells = random.standard_normal([int(side / size) + 2 for side in shape], np.float32)
    return np.asarray(Image.fromarray(cells).resize(shape[::-1], Image.Resampling.BICUBIC))


def log_uniform(least: float, most: float, random: Generator) -> float:
    return float(np.exp(random.uniform(np.log(least), np.log(most))))

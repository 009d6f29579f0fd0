"""Depth as sensors would measure it. Each function returns a map with 0 in its holes."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from .scenes import Scene, log_uniform, noise


def lidar(scene: Scene, random: Generator) -> np.ndarray:
    """Of any number of beams, with a limited range, and blind to some surfaces."""
    shape = scene.depth.shape
    rows, columns = _beams(shape, random)

    surfaces = np.where(scene.sky < random.uniform(0.4, 0.9, shape), scene.depth, np.inf)
    if random.random() < 0.2:  # as in a cleaned set, or a simulator's
        depth = _at(surfaces, rows, columns)
    else:
        depth = _misregistered(surfaces, rows, columns, float(np.median(scene.depth)), random)

    reach = np.median(scene.depth[scene.sky < 0.5]) * log_uniform(3, 15, random)
    answers = depth < reach * random.uniform(random.uniform(0.4, 1), 1, len(rows))
    answers &= random.random(len(rows)) > random.uniform(0, 0.2)
    absorption = noise(shape, log_uniform(10, 60, random), random)  # as by dark paint
    answers &= _at(absorption, rows, columns) < random.uniform(1, 3)
    result = np.zeros(shape, np.float32)
    depth *= 1 + random.normal(0, 0.003, len(rows))
    result[rows[answers].astype(int), columns[answers].astype(int)] = depth[answers]
    return result


def _misregistered(
    surfaces: np.ndarray, rows: np.ndarray, columns: np.ndarray, typical: float, random: Generator
) -> np.ndarray:
    """The depth that each beam returns, which is not quite that of its pixel."""
    # A beam is wide, and the nearest thing that it touches answers.
    surfaces = ndimage.minimum_filter(surfaces, [int(log_uniform(1, most, random)) for most in (6, 14)])
    down, across = random.normal(0, log_uniform(0.3, 6, random), 2)
    rows, columns = rows + down, columns + across
    # The vehicle moves between the sweep and the picture, which shifts near things most.
    motion = random.normal(0, log_uniform(0.3, 6, random)) * typical / _at(surfaces, rows, columns)
    columns = columns + motion.clip(-20, 20)
    depth = _at(surfaces, rows, columns)

    # From where the LiDAR is, some beams pass a near thing that the camera sees in their place.
    parallax = typical / depth * log_uniform(0.5, 10, random)
    behind = _at(surfaces, rows - parallax, columns + parallax * random.normal(0, 0.7))
    passes = (behind > 1.3 * depth) & (behind < np.inf) & (random.random(len(rows)) < 0.4)
    return np.where(passes, behind, depth)


def _at(values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return ndimage.map_coordinates(values, [rows - 0.5, columns - 0.5], order=0, mode="nearest")


def _beams(shape: tuple[int, ...], random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns at which they meet the picture."""
    height, width = shape
    gap, step = log_uniform(3.5, min(45, max(height / 10, 4)), random), log_uniform(1.5, 7, random)
    top = random.uniform(-0.1, 0.45) * height
    crowding = random.choice([1, 1, 1.5])  # toward the top, where the horizon is
    lines = (
        top
        + 1.2 * (height - top) * np.linspace(0, 1, int(1.2 * (height - top) / gap) + 2)[:, None] ** crowding
    )
    columns = np.arange(0, width, step) + random.uniform(0, step, lines.shape)
    side = columns / width - 0.5
    rows = height / 2 + (lines - height / 2) * np.sqrt(1 + (random.uniform(0, 2) * side) ** 2)
    rows += random.normal(0, 0.015) * width * side
    if random.random() < 0.1:  # one that draws no lines
        rows += random.uniform(0, gap, rows.shape)
    is_inside = (rows >= 0) & (rows < height) & (columns < width)
    return rows[is_inside], columns[is_inside]


def stereo(scene: Scene, random: Generator) -> np.ndarray:
    """Near things grow, outlines wander, and matches fail or are false, above all in the sky."""
    shape = scene.depth.shape
    true_inverse = (scene.sky < 0.5) / scene.depth
    typical = np.median(1 / scene.depth)
    inverse = ndimage.maximum_filter(true_inverse, random.integers(1, 9))
    wander = random.uniform(0.3, 3)
    places = [each + wander * noise(shape, log_uniform(3, 15, random), random) for each in np.indices(shape)]
    inverse = ndimage.map_coordinates(inverse, places, order=random.integers(2), mode="nearest")
    is_sky = inverse == 0

    spilled = ndimage.maximum_filter(inverse, random.integers(5, 60))
    false = typical * np.exp(noise(shape, 40, random) - 1)
    inverse = np.where(is_sky, spilled if random.random() < 0.5 else false, inverse)
    inverse += typical * log_uniform(0.003, 0.05, random) * noise(shape, log_uniform(1.5, 12, random), random)

    specks = noise(shape, log_uniform(3, 12, random), random)
    failure = specks + noise(shape, log_uniform(20, 90, random), random)
    failure += random.uniform(1, 6) * is_sky
    threshold = random.uniform(1, 3)
    inverse = np.where(failure > threshold - random.uniform(0, 0.4), false, inverse)
    # A whole stretch can match falsely, and agree with itself, above all where the picture is blank.
    brightness = scene.color.mean(axis=2)
    is_blank = ndimage.uniform_filter(np.abs(ndimage.laplace(brightness)), 15) < 4
    blots = (
        noise(shape, log_uniform(15, 70, random), random)
        + random.uniform(0, 0.3) * noise(shape, 5, random)
        + 0.7 * is_blank
    )
    is_blot = blots > random.uniform(1.6, 3)
    inverse *= np.exp(is_blot * (0.8 * noise(shape, 200, random) - 0.6))
    is_occluded = ndimage.maximum_filter1d(inverse, 9, origin=-4) > inverse + 0.4 * typical
    is_hole = (failure > threshold) | (is_occluded & (random.random() < 0.7)) | (inverse < 0.02 * typical)
    return np.divide(1, inverse, out=np.zeros(shape, np.float32), where=~is_hole)


def hidden_returns(shape: tuple[int, ...], random: Generator) -> np.ndarray:
    """Where a real LiDAR's returns are kept back, to be predicted: alone, and in boxes."""
    is_hidden = random.random(shape) < 0.08
    for _ in range(2):
        height, width = (int(log_uniform(5, most, random)) for most in (30, 60))
        boxes = random.random((shape[0] // height + 1, shape[1] // width + 1)) < 0.06
        is_hidden |= boxes.repeat(height, 0).repeat(width, 1)[: shape[0], : shape[1]]
    return is_hidden

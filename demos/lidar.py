"""A clear picture, its depth as a LiDAR would measure it, the repaired depth, and the fog that this gives.

python demos/lidar.py lidar.jpg
"""

import sys

import numpy as np

from fogshade import Fog, Renderer, repair_depth, scenes, write_image

SIZE, ROWS = (640, 360), 250  # down to the shore: a reflection is farther than the water that shows it
SKY = "#8db4e8"


def as_lidar(depth: np.ndarray) -> np.ndarray:
    """Half of the pixels of every fourth row, 1% off, with no return from the sky."""
    random = np.random.default_rng(0)
    returns = (np.arange(len(depth))[:, None] % 4 == 0) & (random.random(depth.shape) < 0.5)
    return np.where(returns & np.isfinite(depth), depth * random.normal(1, 0.01, depth.shape), 0)


def shown(depth: np.ndarray, middle: float) -> np.ndarray:
    """Yellow where near, blue where far, and black where nothing was measured."""
    nearness = (middle / (middle + depth))[..., None]
    color = nearness * (255, 220, 40) + (1 - nearness) * (40, 90, 255)
    return (color * (depth > 0)[..., None]).astype(np.uint8)


def main(path: str = "lidar.jpg") -> None:
    scene = scenes.load("landscape", size=SIZE)
    with Renderer() as renderer:
        clear = scene.render(renderer, fog=Fog("off"), background=SKY)[:ROWS, :, :3]
        depth = renderer.render(scene.meshes, scene.camera(), Fog("off"), output="depth")
        sparse = as_lidar(depth[:ROWS])
        repaired = repair_depth(clear, sparse)
        middle = float(np.median(sparse[sparse > 0]))
        foggy = renderer.apply(clear, repaired, Fog.from_visibility(5 * middle, color="#d5dae0"))
    top, bottom = np.hstack([clear, shown(sparse, middle)]), np.hstack([foggy, shown(repaired, middle)])
    write_image(path, np.vstack([top, bottom]))


if __name__ == "__main__":
    main(*sys.argv[1:])

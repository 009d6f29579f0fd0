"""The scenes, pictures and fogs that every contestant gets."""

from dataclasses import replace

import numpy as np

from fogshade import Camera, Fog, Height, Mesh, Sun

FULL_HD = (1920, 1080)
LIGHT, HEAVY = 32, 512  # vertices a side: 1,922 and 522,242 triangles
# Whole 8-bit levels, so that every driver clears to the same bytes.
FOG = Fog.exp2(0.02, color="#99a6bf")
ATMOSPHERE = Fog.exp(
    0.03,
    color="#99a6bf",
    distance="radial",
    space="linear",
    height=Height(0.1),
    sun=Sun((0.3, 0.2, -1), (0.4, 0.3, 0.1)),
)


def terrain(side: int) -> Mesh:
    """Coloured hills, all in front of the camera, where every driver's glFog is right."""
    x, z = np.meshgrid(np.linspace(-60, 60, side), np.linspace(-100, -2, side))
    y = 3 * np.sin(x / 7) * np.cos(z / 9) + np.sin(x / 2.3 + z / 3.1)
    corner = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).ravel()
    triangles = corner[:, None] + np.array([0, side, 1, 1, side, side + 1])
    colors = np.stack([0.35 + y / 16, 0.55 + y / 20, 0.25 + x / 400], axis=-1)
    positions = np.stack([x, y, z], axis=-1).reshape(-1, 3).astype(np.float32)
    return Mesh(positions, triangles.ravel(), colors=colors.reshape(-1, 3))


def cameras(size: tuple[int, int], count: int) -> list[Camera]:
    return [
        Camera.perspective(size, (x, 14, 2), (0, 0, -40), near=1, far=200)
        for x in np.linspace(-0.5, 0.5, count)
    ]


def fogs(count: int) -> list[Fog]:
    return [replace(FOG, density=density) for density in np.linspace(0.01, 0.04, count)]


def photograph(size: tuple[int, int], seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """RGB bytes with a sensor's noise, so that PNG has real work to do, and depth in metres."""
    random = np.random.default_rng(seed)
    y, x = np.indices(size[::-1]) / size[1]
    waves = np.stack([np.sin(7 * x + seed + k) * np.cos(5 * y + 2 * k) for k in range(3)], axis=-1)
    color = (128 + 90 * waves + random.normal(0, 3, waves.shape)).clip(0, 255).astype(np.uint8)
    return color, (2 + 55 * (1 - y) + np.sin(9 * x) + random.normal(0, 0.005, x.shape)).astype(np.float32)

"""A marsh at moonrise. Its unit is the metre."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..fog import Fog, Height, Sun
from ..mesh import Mesh
from ..patches import Patches
from .plants import bare_tree, blades
from .scene import Scene
from .shapes import grid_faces
from .solids import Part, baked, box, gable, lathe, moved, panel, sheet
from .terrain import Daylight, Dice, disc, ease, mixed, noise
from .viewpoint import Viewpoint

_MOON = np.array((0.2, 0.125, -1.0))
_SKY = 900  # the dome's radius
_LIGHT = Daylight((0.5, 0.6, -0.6), sun=(0.7, 0.75, 0.7), shade=(0.3, 0.42, 0.6))
_WOOD, _BARK = (0.42, 0.38, 0.34), (0.07, 0.08, 0.09)
_HUT = (7, 0, -14)
_TREES = ((-15, 4, 15), (-27, -30, 13), (30, -34, 14), (38, -44, 10), (-8, -70, 12), (-52, -75, 14), (62, -95, 14))


def _sky() -> Mesh:
    """A dome, with the moon's halo and thin cloud in its colours."""
    up, turn = np.meshgrid(np.linspace(0, 1, 44) ** 2.2 * math.pi / 2, np.linspace(0, math.tau, 140, False), indexing="ij")
    turn = turn - 0.7 * np.sin(turn)  # finer toward the moon
    ways = np.stack([np.cos(up) * np.sin(turn), np.sin(up), -np.cos(up) * np.cos(turn)], axis=-1).reshape(-1, 3)
    x, y, z = ways.T
    off = np.linalg.norm(ways - _MOON / np.linalg.norm(_MOON), axis=1)
    colors = mixed((0.03, 0.07, 0.17), (0.24, 0.36, 0.5), np.exp(-7 * y))
    colors += np.outer(np.exp(-off / 0.2), (0.42, 0.4, 0.3))
    cloud = ease(0, 0.8, noise(4 * x + 2 * z, 34 * y + z, 3) + 0.4 * noise(11 * x, 80 * y, 4))
    return Mesh(_SKY * ways, grid_faces(*up.shape, closed=True), colors=colors * (1 - 0.2 * cloud[:, None]))


def _lights() -> Iterator[Part]:
    yield moved(lathe([(17, 0), (0, 0)], 40), 0.95 * _SKY * _MOON, 90, 90), (1, 1, 0.9)
    for x, y in np.ndindex(2, 2):
        pane = panel((0.3 + 0.45 * x, 0.68 + 0.45 * x), (2.6 + 0.5 * y, 3.03 + 0.5 * y), 2.03)
        for yaw in (-25, 155):
            yield moved(pane, _HUT, yaw), (1, 0.72, 0.28)


def _woods() -> Iterator[Part]:
    """Rings of distant woods. They stand above the mist, so their haze is in their colours."""
    turn = np.linspace(0, math.tau, 1300)
    for radius, tall, color in ((230, 9, (0.09, 0.17, 0.26)), (420, 19, (0.17, 0.27, 0.38)), (700, 44, (0.23, 0.34, 0.47))):
        x, z = radius * np.sin(turn), -radius * np.cos(turn)
        crowns = 2.6 * abs(noise(x / 7, z / 7, 2)) + 0.9 * noise(x / 1.7, z / 1.7, 3)
        top = np.maximum(tall * (0.8 + noise(3 * x / radius, 3 * z / radius, radius)) + crowns, 0)
        yield sheet(np.array([np.column_stack([x, y, z]) for y in (0 * top, top)])), color


def _land(x: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Above 0 where reeds grow."""
    pool = ease(20, 6, np.hypot(x - 5, 0.6 * (z - 2)))
    return noise(x / 19, z / 12, 5) + 0.35 * noise(x / 5, z / 4, 6) - 0.12 - 0.5 * pool


def _reeds() -> Iterator[Part]:
    dice = Dice(1)
    for near, far, tries, wide in ((0, 45, 30_000, 0.07), (45, 130, 22_000, 0.22)):
        away, turn = np.sqrt(dice.uniform(near**2, far**2, tries)), dice.uniform(0, math.tau, tries)
        turn -= 0.6 * np.sin(turn) * (near > 0)
        x, z = away * np.sin(turn), -away * np.cos(turn)
        growth = _land(x, z)
        x, z, growth = x[growth > 0], z[growth > 0], growth[growth > 0]
        tall = (0.6 + 1.3 * ease(0, 0.3, growth)) * dice.uniform(0.5, 1.15, len(x))
        reeds = blades(np.column_stack([x, 0 * x, z]), tall, wide, 1)
        yield reeds, mixed((0.015, 0.04, 0.05), (0.12, 0.19, 0.18), reeds[..., 1] / 2)


def _islets() -> Mesh:
    x, z, faces = disc(np.r_[np.linspace(0, 50, 45)[:-1], np.geomspace(50, 230, 36)], 170, crowding=0.4)
    y = 0.5 * _land(x, z)
    points = np.column_stack([x, y.clip(-0.02, None), z])
    return Mesh(points, faces[y[faces].max(axis=1) > 0], colors=(0.02, 0.05, 0.06))


def _built() -> Iterator[Part]:
    dice = Dice(2)
    hut = [box((0, 1.5, 0), (4, 2.6, 4)), gable((0, 4.1, 0), (4, 1.7, 4)), box((0, 1.3, 0.4), (5.2, 0.2, 5.8))]
    hut += [box((x, 0, z), (0.2, 1.4, 0.2)) for x in (-2.2, 0, 2.2) for z in (-2, 3)]
    hut += [moved(box((1.7, 0, 0), (3.4, 0.15, 4.8)), (0, 5.85, 0), yaw, -40) for yaw in (0, 180)]
    hut.append(box((1, 4.5, -0.8), (0.35, 1.9, 0.35)))
    yield moved(np.vstack(hut), _HUT, -25), 0.6 * np.array(_WOOD)
    for plank, z in enumerate(np.arange(-11, 36, 0.42)):
        x, yaw = 2.3 + 3.2 * math.sin((z + 22) / 7), math.degrees(math.atan(0.46 * math.cos((z + 22) / 7)))
        walk = [box((dice.normal(0, 0.05), 0.7, 0), (1.6, 0.06, 0.37))]
        if plank % 7 == 0:
            walk += [box((side, 0, 0), (0.13, dice.uniform(1.2, 1.7), 0.13)) for side in (-0.8, 0.8)]
        yield moved(np.vstack(walk), (x, 0, z), yaw), dice.uniform(0.6, 1) * np.array(_WOOD)
    for seed, (x, z, tall) in enumerate(_TREES):
        yield bare_tree(tall, 9 if seed == 0 else 7, seed + 11) + (x, 0, z), _BARK
    for seed, turn in enumerate(np.linspace(1.1, 5.2, 9)):  # behind the first view
        away = dice.uniform(45, 90)
        yield bare_tree(13, 6, seed) + (away * math.sin(turn), 0, -away * math.cos(turn)), _BARK


def marsh() -> Scene:
    """Patches in a thin layer of height fog. Sweep their shift to make them drift."""
    standing = [baked(_lights()), baked(_built(), lambda colors, _, normals: _LIGHT.on(colors, normals), cull=True), baked(_reeds())]
    mirrored = [replace(mesh, transform=np.diag([1.0, -1, 1, 1])) for mesh in standing[:2]]
    x, z, faces = disc(np.array([0, 60, 200, _SKY]), 24, crowding=0, uneven=0)
    water = Mesh(np.column_stack([x, 0 * x, z]), faces, colors=(0.02, 0.06, 0.12, 0.8), blend="alpha")
    fog = Fog.exp(
        0.05,
        start=0,
        end=40,
        color=(0.42, 0.55, 0.68),
        distance="radial",
        height=Height(0.55),
        sun=Sun(tuple(_MOON), (0.45, 0.38, 0.22), 14),
        patches=Patches(13),
    )
    return Scene(
        (*standing, _islets(), baked(_woods()), _sky(), *mirrored, water),
        Viewpoint((0, 7.5, 32), (0, 5.2, 0), centre=(0, 0, 0), radius=1.02 * _SKY, fov=40),
        fog,
        sky=(0.03, 0.07, 0.17),
    )

"""Bare trees, reeds and weed, as the quads of `solids`."""

import math

import numpy as np

from .solids import sheet
from .terrain import Dice


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def bare_tree(tall: float, forks: int, seed: int) -> np.ndarray:
    """A tree at the origin, each of whose limbs bends once and then forks."""
    dice, limbs = Dice(seed), []
    starts, ways = np.zeros((1, 3)), np.array([(0.03, 1, 0.02)])
    lengths, radii = np.array([[0.25 * tall]]), np.array([[0.024 * tall]])
    for fork in range(forks + 1):
        ends = starts + ways * lengths
        bends = (starts + ends) / 2 + dice.normal(0, 0.055, starts.shape) * lengths
        across = _unit(np.cross(ways, (0.9, 0.1, 0.4)))
        turn = np.linspace(0, math.tau, 7 if fork < 2 else 4)[:, None]
        ring = across[:, None] * np.cos(turn) + np.cross(ways, across)[:, None] * np.sin(turn)
        ring *= radii[:, None]
        if fork == 0:
            stations = [(starts, 1.35), (bends, 0.85), (ends, 0.66)]
        elif fork < 4:  # it starts inside its parent, to close the joint
            stations = [(starts - ways * radii, 1), (bends, 0.85), (ends, 0.66)]
        else:  # a twig is too small for its bend to show
            stations = [(starts, 1), (ends, 0.7)]
        limbs.append(sheet(np.stack([at[:, None] + ring * share for at, share in stations], axis=1)))
        aside = _unit(np.cross(ways, dice.normal(size=ways.shape)))
        ways = np.vstack([ways + 0.35 * aside, ways - 0.8 * aside])
        ways[:, 1] += 0.07  # toward the light
        ways = _unit(ways)
        starts, radii = np.vstack([ends, ends]), np.vstack([0.74 * radii, 0.6 * radii])
        lengths = np.vstack([lengths, lengths]) * dice.uniform(0.62, 0.92, radii.shape)
    return np.vstack(limbs)


def blades(roots: np.ndarray, tall: np.ndarray, wide: float, joints: int, waves: float = 0.0) -> np.ndarray:
    """A tapering ribbon at each root. It arches over, and ripples by the share `waves` of its height."""
    dice = Dice(joints)
    along = np.linspace(0, 1, joints + 1)
    turn, phase = dice.uniform(0, math.tau, (2, len(roots), 1))
    lean = dice.normal((0.1, 0, 0), (0.17, 0, 0.17), (len(roots), 1, 3))
    spine = lean * along[:, None] ** 2 + np.outer(along, (0, 1, 0))
    spine[..., 0] += waves * along * np.sin(11 * along + phase)
    spine = roots[:, None] + spine * tall[:, None, None]
    turn = turn + 50 * waves * along
    edge = np.stack([np.cos(turn), 0 * turn, np.sin(turn)], axis=-1) * (wide / 2 * (1 - along**3))[:, None]
    return sheet(np.stack([spine - edge, spine + edge], axis=2))

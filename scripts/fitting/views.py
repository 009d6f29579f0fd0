"""What both networks are fitted to: views of a scene, each with a sensor's reading and the right answer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator

from fogshade.photographs.learned.backbone import REPAIR_MODEL, patch_features
from fogshade.photographs.learned.evidence import Reading
from fogshade.photographs.lidar import Sweep, is_sparse
from fogshade.photographs.repair import inverse_of

from . import sensors
from .props import with_prop
from .scenes import Scene, photographed, reframed

_VIEWS_OF_TRUTH = 10
_VIEWS_OF_A_GUESS = 5
_LEAST_MEASUREMENTS = 200


class View(NamedTuple):
    scene: Scene  # of a LiDAR's returns, `measured` holds those that the camera can see
    reading: Reading
    features: np.ndarray  # DINOv2's


def views_of(whole: Scene, random: Generator) -> Iterator[View]:
    """The first is the scene as it is. The first one or two have the real sensor's depth, if there is one."""
    known = whole.measured > 0
    is_lidar = known.any() and is_sparse(known, known)
    for number in range(_VIEWS_OF_A_GUESS if known.any() else _VIEWS_OF_TRUTH):
        scene = reframed(whole, random) if number else whole
        returns = np.zeros_like(scene.measured)
        if is_lidar and number < 2 and scene.measured.any():
            depth = scene.measured * ~sensors.hidden_returns(returns.shape, random)
            returns = scene.measured * Sweep.of(inverse_of(scene.measured), returns.shape).returns
        elif known.any() and number == 0:
            depth = scene.measured
        else:
            for _ in range(random.integers(2, 9) if number else 0):
                scene = with_prop(scene, random)
            depth = (sensors.lidar if random.random() < 0.75 else sensors.stereo)(scene, random)
        if np.count_nonzero(depth) >= _LEAST_MEASUREMENTS:
            scene = photographed(scene, random) if number else scene
            with torch.autocast("cpu"):
                features = patch_features(REPAIR_MODEL, scene.color).astype(np.float16)
            yield View(scene._replace(measured=returns), _reading_of(inverse_of(depth)), features)


def _reading_of(inverse: np.ndarray) -> Reading:
    known = inverse > 0
    if is_sparse(known, known):
        return Reading.of_sweep(Sweep.of(inverse, inverse.shape))
    return Reading.of_dense_depth(inverse, known, inverse.shape)

"""How far a point is, by each of the fog's measures."""

from typing import Any

import numpy as np

from ..camera import Camera, inverse
from ..errors import FogError
from ..fog import Fog


def to_world(view: Any) -> np.ndarray:
    if view is None:
        return np.eye(4)
    matrix = inverse("view", view.view if isinstance(view, Camera) else np.asarray(view, float))
    return matrix / matrix[3, 3]


def distance_to(fog: Fog, eye: np.ndarray, supplied: Any, view: Any) -> np.ndarray:
    if fog.distance == "planar":
        return np.abs(eye[..., 2])
    if fog.distance == "signed":
        return eye[..., 2]
    if fog.distance == "radial":
        return np.linalg.norm(eye, axis=-1)
    if fog.distance == "cylindrical":
        up = to_world(view)[1, :3]
        return np.linalg.norm(eye - np.multiply.outer(eye @ up / (up @ up), up), axis=-1)
    if supplied is None:
        raise FogError(f"{fog.distance} distance does not follow from the eye position: pass supplied.")
    return supplied + np.zeros(eye.shape[:-1])


def past_offset(fog: Fog, distance: np.ndarray) -> np.ndarray:
    return np.asarray(np.sign(distance) * np.maximum(np.abs(distance) - fog.offset, 0))

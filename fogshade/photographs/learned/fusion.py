"""Depth for every pixel, from the model's prediction and a sensor's reading."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..model_loading import ONE_AT_A_TIME
from .evidence import Reading, gather
from .head import Prediction

NETWORK_FILE = Path(__file__).with_name("network.npz")


def fused(guide: np.ndarray, prediction: Prediction, sky: np.ndarray, reading: Reading) -> np.ndarray:
    """The inverse depth of surfaces. It is nowhere nearer than the nearest measurement."""
    import torch

    evidence, origin = gather(guide, prediction, sky, reading)
    with ONE_AT_A_TIME:
        log_depth = _network()(torch.from_numpy(evidence)[None])[0].numpy()
    return np.minimum(np.exp(-(log_depth + origin)), reading.inverse.max())


@cache
def _network() -> Any:
    import torch

    from .network import Network

    network = Network()
    with np.load(NETWORK_FILE) as file:
        network.load_state_dict({key: torch.from_numpy(values) for key, values in file.items()})
    return network.requires_grad_(False)

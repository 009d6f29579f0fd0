"""What the model makes of each patch. A small network, the head, reads sky and depth from its features.

scripts/fitting makes the head's weights.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...files.depth import MissingFlag
from .backbone import REPAIR_MODEL, fingerprint, patch_features

HEAD_FILE = Path(__file__).with_name("head.npz")


class Prediction(NamedTuple):
    """Each is a grid with an entry for each patch."""

    sky_logit: np.ndarray  # of the share of the patch that is sky
    log_depth: np.ndarray  # of what is not sky, in an unknown unit
    features: np.ndarray  # vectors, which point the same way on things of one kind


def predict(name: str, picture: np.ndarray) -> Prediction:
    """`picture` is 8-bit sRGB. `name` is a model on the Hugging Face hub, or a folder."""
    return apply_head(_head_for(name), patch_features(name, picture))


def apply_head(head: dict[str, np.ndarray], features: np.ndarray) -> Prediction:
    inputs = features.reshape(*features.shape[:2], -1)
    hidden = np.maximum(inputs @ head["hidden_weights"].T + head["hidden_bias"], 0)
    outputs = hidden @ head["output_weights"].T + head["output_bias"]
    return Prediction(outputs[..., 0], outputs[..., 1], features[:, :, -1])


@cache
def _head_for(name: str) -> dict[str, np.ndarray]:
    with np.load(HEAD_FILE) as file:
        head = {key: values.astype(np.float32) for key, values in file.items()}
    found, expected = fingerprint(name), head["backbone"]
    # A copy may have been saved with 16 bits.
    if found.shape != expected.shape or not np.allclose(found, expected, rtol=1e-2, atol=1e-5):
        raise MissingFlag(f"{name} is not a copy of {REPAIR_MODEL}, the only model that repair can read.")
    return head

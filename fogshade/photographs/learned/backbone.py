"""DINOv2 (Oquab and others, 2023), which describes each small square of a picture by a vector of features."""

from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from ...files.depth import MissingFlag
from ..model_loading import ONE_AT_A_TIME, loading
from ..patches import patch_grid

REPAIR_MODEL = "facebook/dinov2-small"
_LAYERS = [9, 12]
_PATCH = 14  # pixels

# Of ImageNet's colours, by which the model's inputs were normalised.
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


def patch_features(name: str, picture: np.ndarray) -> np.ndarray:
    """(rows, columns, layers, features), for 8-bit sRGB. `name` is on the Hugging Face hub, or a folder."""
    rows, columns = patch_grid(picture.shape)
    scaled = Image.fromarray(picture).resize((columns * _PATCH, rows * _PATCH), Image.Resampling.BICUBIC)
    normalised = (np.asarray(scaled, np.float32) / 255 - _MEAN) / _DEVIATION
    with ONE_AT_A_TIME:
        model = _load(name)
        import torch

        layers = model(torch.from_numpy(normalised).permute(2, 0, 1)[None]).feature_maps
        return torch.cat(layers).permute(2, 3, 0, 1).float().numpy()


def fingerprint(name: str) -> np.ndarray:
    """A few of the model's weights, which tell it from any other."""
    with ONE_AT_A_TIME:
        return _load(name).get_input_embeddings().projection.bias.numpy()


@cache
def _load(name: str) -> Any:
    """It runs no code that comes with the model's files."""
    with loading("repair", name):
        import torch
        from transformers import AutoConfig, Dinov2Backbone

        family = AutoConfig.from_pretrained(name, trust_remote_code=False).model_type
        if family != "dinov2":
            raise MissingFlag(f"it is a {family} model, and not a copy of {REPAIR_MODEL}.")
        model = Dinov2Backbone.from_pretrained(name, out_indices=_LAYERS, dtype=torch.float32)
    return model.requires_grad_(False)

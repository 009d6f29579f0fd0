"""Depth from the picture alone, by a model that the transformers library loads."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..files.depth import MissingFlag
from .guided import resized
from .model_loading import ONE_AT_A_TIME, loading

DEFAULT_MODEL = "depth-anything/Depth-Anything-V2-Small-hf"
DEFAULT_RANGE = (3.0, 200.0)  # metres to the nearest and the farthest thing, as in a street
_FAMILIES = ("depth_anything", "dpt")  # the raw output of the others means something else
_MOST_OBLONG = 6  # the ratio of a picture's sides, beyond which it is squeezed for the model


class Estimate(NamedTuple):
    values: np.ndarray  # at the model's own resolution
    is_metric: bool  # metres. Otherwise it is inverse depth, with an unknown scale and shift


def estimate_depth(name: str, picture: np.ndarray) -> Estimate:
    """`picture` is 8-bit sRGB. `name` is a model on the Hugging Face hub, or a folder."""
    height, width = picture.shape[:2]
    if max(height, width) > _MOST_OBLONG * min(height, width):  # the processor could round a side to 0
        picture = resized(picture, (min(height, _MOST_OBLONG * width), min(width, _MOST_OBLONG * height)))
    with ONE_AT_A_TIME:
        processor, model = _load(name)
        inputs = processor(images=picture, input_data_format="channels_last", return_tensors="pt")
        values = model(**inputs).predicted_depth[0].numpy()
    return Estimate(values, getattr(model.config, "depth_estimation_type", None) == "metric")


@cache
def _load(name: str) -> tuple[Any, Any]:
    """The processor and the model. Neither runs code that comes with the model's files."""
    with loading("depth", name):
        import torch
        from transformers import AutoImageProcessor, AutoModelForDepthEstimation

        model = AutoModelForDepthEstimation.from_pretrained(
            name, dtype=torch.float32, trust_remote_code=False
        )
        processor = AutoImageProcessor.from_pretrained(name, backend="pil", trust_remote_code=False)
    if model.config.model_type not in _FAMILIES:
        raise MissingFlag(
            f"{name} is a {model.config.model_type} model; --depth-model runs Depth Anything and DPT. "
            "Save its depth to a file, and pass that."
        )
    return processor, model.requires_grad_(False)

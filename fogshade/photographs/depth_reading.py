"""Reading a depth file by the user's flags and its data set, and refusing one that does not fit."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..depth import from_inverse
from ..errors import FogError
from ..files.depth import DepthFormat, MissingFlag
from ..files.depth_channels import read_depth_values
from .depth_direction import check_distance, is_farthest_at_bottom, is_named_as_disparity
from .depth_model import DEFAULT_RANGE, estimate_depth
from .public_datasets import DATASETS, Dataset, Disparity, match_ending


class Inputs(NamedTuple):
    """The files of one photograph."""

    color: Path
    depth: Path
    sky: Path | None = None
    camera: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return [path for path in self if path]


class MeasuredDepth(NamedTuple):
    depth: np.ndarray  # float32, at the file's resolution, with its holes still in it
    warning: str  # if it may be backwards; otherwise empty
    is_from_model: bool  # so its outlines are not exact, though it has no holes or noise


def read_measured_depth(inputs: Inputs, format: DepthFormat, dataset_name: str | None) -> MeasuredDepth:
    path = inputs.depth
    if format.inverse or format.buffer:
        dataset_name = None  # a model or a renderer made this file, so the set says nothing about it
    dataset = DATASETS[dataset_name] if dataset_name else Dataset()
    stored = read_depth_values(path, format.channel, dataset.packing, holds_color=path == inputs.color)
    if dataset_name:
        _check_type(stored, path, format, dataset_name)
        format = _completed_format(format, dataset, stored, inputs)

    is_read_as_distance = not (format.disparity or format.inverse or format.buffer)
    is_sets_disparity = dataset.names_as_disparity(path)
    if is_read_as_distance and is_named_as_disparity(path) and (is_sets_disparity or not format.distance):
        raise MissingFlag(
            f"{path} is named as disparity, which falls with distance, so the fog would be backwards. "
            + _disparity_advice(path, dataset)
        )
    warning = "" if format.is_stated else check_distance(stored, path)
    if not format.is_stated and format.scale is None and stored.dtype == np.uint16:
        _advise_dataset(path)
    depth = format.measure(stored, path)

    if not (format.distance or format.buffer) and is_farthest_at_bottom(depth):
        problem = f"{path} would put the bottom of the picture far behind its top, and so fog backwards."
        if dataset.looks_along_road:
            likely = "distance, and not disparity" if format.disparity else "disparity, and not distance"
            raise FogError(f"{problem} It seems to hold {likely}. If it is right, leave out --dataset.")
        if not is_read_as_distance:
            warning = f"{problem} It may hold distance, and not its inverse."
    return MeasuredDepth(depth, warning, bool(format.inverse))


def model_depth(model: str, picture: np.ndarray, format: DepthFormat) -> MeasuredDepth:
    """`picture` is 8-bit sRGB."""
    values, is_metric = estimate_depth(model, picture)
    if is_metric and format.inverse:
        raise MissingFlag(f"{model} gives metres, so --inverse-depth has no effect.")
    depth = values if is_metric else from_inverse(values, *(format.inverse or DEFAULT_RANGE))
    return MeasuredDepth(depth, "", True)


def _check_type(stored: np.ndarray, path: Path, format: DepthFormat, dataset_name: str) -> None:
    """Floats are taken as already decoded. Integers must be as wide as the set's own."""
    steps = DATASETS[dataset_name].steps_per_unit
    if stored.dtype.kind != "f":
        if steps is None or stored.itemsize == 1:
            expected = "floats" if steps is None else "16-bit integers"
            raise FogError(
                f"{path} holds {8 * stored.itemsize}-bit integers, but {dataset_name} stores {expected}. "
                "Leave out --dataset, and give their unit with --depth-scale."
            )
    elif steps and format.scale is None:
        measured = stored[np.isfinite(stored) & (stored > 0)]
        largest_possible = max(np.iinfo(np.uint16).max / steps, DATASETS[dataset_name].sky_from or 0)
        if measured.size and measured.min() > largest_possible:
            raise FogError(
                f"{path} holds floats from {measured.min():g} up, beyond the range of {dataset_name}. "
                f"If they are its stored integers, pass --depth-scale {1 / steps:.8g}."
            )


def _completed_format(
    format: DepthFormat, dataset: Dataset, stored: np.ndarray, inputs: Inputs
) -> DepthFormat:
    """What the user gave, and the set's own values for the rest."""
    holds_integers = stored.dtype.kind != "f"
    format = replace(format, sky_from=dataset.sky_from)
    if holds_integers and dataset.steps_per_unit and format.scale is None:
        format = replace(format, scale=1 / dataset.steps_per_unit)
    disparity = dataset.disparity
    if format.is_stated or not disparity:
        return format
    if not (disparity.is_only_kind or dataset.names_as_disparity(inputs.depth)):
        return format
    offset = -disparity.stored_zero * (format.scale or 1) if holds_integers else 0
    return replace(format, disparity=(*_stereo_rig(dataset, disparity, inputs), offset))


def _stereo_rig(dataset: Dataset, disparity: Disparity, inputs: Inputs) -> tuple[float, float]:
    rig = dataset.cameras.read(inputs.camera).stereo if dataset.cameras and inputs.camera else disparity.rig
    if rig is None:
        raise FogError(
            f"{inputs.depth} has no camera file. Put the set's camera folder beside its disparity "
            "folder, or pass --disparity FOCAL,BASELINE."
        )
    return rig


def _advise_dataset(path: Path) -> None:
    """For 16-bit depth with no unit. Raises if the file lies where a known set keeps such depth."""
    for name, dataset in DATASETS.items():
        patterns = [pattern for layout in dataset.layouts for pattern in layout.depths]
        if dataset.steps_per_unit and any(match_ending(pattern, path) for pattern in patterns):
            raise MissingFlag(
                f"{path} holds integers and does not tell their unit. "
                f"If it is from {name}, as its name suggests, pass --dataset {name}; if not, --depth-scale."
            )


def _disparity_advice(path: Path, given: Dataset) -> str:
    if given.names_as_disparity(path):
        return "Leave out --depth-is."
    for name, dataset in DATASETS.items():
        if dataset.names_as_disparity(path):
            return f"Pass --dataset {name}, or --disparity FOCAL,BASELINE."
    return (
        "Pass --disparity FOCAL,BASELINE or, for a model's output, --inverse-depth NEAR,FAR. "
        "If it does hold distance, pass --depth-is planar."
    )

"""From a picture's files to all that fog needs: its colours, whole depth of the same size, and its camera."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..depth import find_holes, from_radial
from ..errors import FogError
from ..files.depth import DepthFormat, without_holes
from ..files.disk import PathLike
from ..files.images import read_picture
from ..files.pixels import Meaning
from ..geometry.camera import Camera, Size
from .depth_reading import Inputs, MeasuredDepth, model_depth, read_measured_depth
from .guided import guide_of
from .lens import Lens, centred_intrinsics
from .public_datasets import DATASETS, Dataset, dataset_name
from .repair import SAME_SHAPE, check_shapes, repair_depth
from .sky_masks import Label, checked_label, read_sky

LENS_FLAGS = "--intrinsics FX,FY,CX,CY or --fov-y DEGREES"
_MODEL_STRETCH = 0.15  # a depth model rounds each side to a multiple of 14 or 32


class Photograph(NamedTuple):
    color: np.ndarray  # as `read_image` gives it
    depth: np.ndarray  # float32 planar depth of the same size, with no holes, and with inf for the sky
    camera: Camera | None
    meaning: Meaning  # of the colour's values
    holes: float  # their share of the depth file
    warning: str  # if the depth may be backwards; otherwise empty

    @property
    def sky(self) -> float:
        """Its share of the picture."""
        return np.count_nonzero(np.isinf(self.depth)) / self.depth.size


def read_photograph(
    color: PathLike,
    depth: PathLike | None = None,
    format: DepthFormat | None = None,
    *,
    lens: Lens | None = None,
    dataset: str | None = None,
    sky: PathLike | None = None,
    sky_label: Label | None = None,
    depth_model: str | None = None,
) -> Photograph:
    """A picture with its repaired depth, as `fogshade apply` reads them. An EXR may hold both."""
    reader = Reader(format or DepthFormat(), lens, dataset, sky_label, depth_model)
    if depth and depth_model:
        raise FogError("give a depth file or a depth model, not both.")
    return reader.read(reader.inputs(Path(color), Path(depth or color), Path(sky) if sky else None))


@dataclass(frozen=True)
class Reader:
    """How the photographs of one set are read. What is given here goes before what `dataset` says."""

    format: DepthFormat = field(default_factory=DepthFormat)
    lens: Lens | None = None
    dataset: str | None = None
    sky_label: Label | None = None
    depth_model: str | None = None  # gives the depth in place of a file

    def __post_init__(self) -> None:
        if self.dataset is not None:
            object.__setattr__(self, "dataset", dataset_name(self.dataset))
        if self.sky_label is not None:
            object.__setattr__(self, "sky_label", checked_label(self.sky_label))
        of_files = replace(self.format, holes="repair", inverse=None, refine=None, repair_model=None)
        if self.depth_model and of_files != DepthFormat():
            raise FogError(
                "--depth-model reads no depth file, so only --inverse-depth can describe its depth."
            )
        if self.format.distance == "radial" and not self.may_have_lens:
            raise FogError(f"radial distance needs the camera that took the picture. Pass {LENS_FLAGS}.")

    @property
    def _conventions(self) -> Dataset:
        return DATASETS[self.dataset] if self.dataset else Dataset()

    @property
    def may_have_lens(self) -> bool:
        return bool(self.lens or self._conventions.focal or self._conventions.cameras)

    def inputs(self, color: Path, depth: Path, sky: Path | None = None) -> Inputs:
        """With the data set's camera file, if there is one."""
        cameras = self._conventions.cameras
        return Inputs(color, depth, sky, cameras.find(depth) if cameras else None)

    def read(self, inputs: Inputs) -> Photograph:
        color, meaning = read_picture(inputs.color)
        depth, warning, is_from_model = self.measured(inputs, (color, meaning))
        holes = int(np.count_nonzero(find_holes(depth))) / depth.size
        if holes == 1 and self.format.holes != "far":
            raise FogError(
                f"{inputs.depth} has nothing to fill its holes from: every value is 0, negative or NaN."
            )
        if holes and self.format.holes != "repair":
            depth = without_holes(depth, self.format.holes, inputs.depth)
        sky = read_sky(inputs.sky, self.sky_label, self._conventions.sky_label) if inputs.sky else None
        stretch = _MODEL_STRETCH if self.format.inverse else SAME_SHAPE
        if self.depth_model:
            stretch = math.inf  # it saw this very picture, perhaps squeezed into a square
        check_shapes(inputs.color, color.shape, inputs.depth, depth.shape, stretch)
        if sky is not None:
            check_shapes(inputs.color, color.shape, inputs.sky, sky.shape)
        refine = self.format.refine
        if refine is None and is_from_model and self.format.holes == "repair":
            refine = True
        depth = repair_depth(
            color,
            depth,
            sky,
            linear=meaning.linear,
            stretch=stretch,
            refine=refine,
            repair_model=self.format.repair_model,
        )

        size = color.shape[1], color.shape[0]
        lens = self._lens(inputs, size)
        if self.format.distance == "radial":
            if not lens:
                raise FogError(f"{inputs.depth} has no camera file, which radial distance needs.")
            depth = from_radial(depth, *lens.pinhole(size))
        return Photograph(color, depth, lens.camera(size) if lens else None, meaning, holes, warning)

    def measured(self, inputs: Inputs, picture: tuple[np.ndarray, Meaning] | None = None) -> MeasuredDepth:
        """`picture` saves reading it again, if a model needs it."""
        if self.depth_model:
            color, meaning = picture or read_picture(inputs.color)
            return model_depth(self.depth_model, guide_of(color, meaning.linear), self.format)
        return read_measured_depth(inputs, self.format, self.dataset)

    def _lens(self, inputs: Inputs, size: Size) -> Lens | None:
        """The user's, or else the camera file's, or else the set's usual one."""
        if self.lens:
            return self.lens
        dataset = self._conventions
        if dataset.cameras and inputs.camera:
            return dataset.cameras.read(inputs.camera).lens
        if dataset.focal:
            return Lens(centred_intrinsics(size, dataset.focal * size[0]), height=dataset.camera_height)
        return None

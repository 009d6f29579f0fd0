"""Fog on picture files with depth: one pair, or folders of them."""

from ..files.depth import DepthFormat
from ..photographs.draws import FogRanges
from ..photographs.lens import Lens
from .batch import Summary, fog_folders
from .recipe import Recipe

__all__ = ["DepthFormat", "FogRanges", "Lens", "Recipe", "Summary", "fog_folders"]

"""Fog on picture files with depth: one pair, or folders of them."""

from ..files.depth import DepthFormat
from .batch import Summary, fog_folders
from .recipe import Lens, Recipe

__all__ = ["DepthFormat", "Lens", "Recipe", "Summary", "fog_folders"]

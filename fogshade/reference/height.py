"""Air that thins with height."""

import math

from ..fog import Height
from .arrays import Array, namespace


def mean_density(height: Height, y0: Array, y1: Array) -> Array:
    """Along a ray between two heights, as a share of the density at the base."""
    xp = namespace(y1)
    span = height.falloff * xp.abs(y1 - y0)
    shape = xp.where(span > 0, -xp.expm1(-span) / xp.where(span > 0, span, 1.0), 1.0)
    most = math.log(xp.finfo(span.dtype).max) / 2  # opaque long before, and an overflow would have no slope
    return xp.exp(xp.minimum(-height.falloff * (xp.minimum(y0, y1) - height.base), most)) * shape


def escape_path(height: Height, y0: Array, climb: Array) -> Array:
    """The length of base air that equals an endless ray from y0, which rises by `climb` for each unit."""
    return namespace(y0).exp(-height.falloff * (y0 - height.base)) / (height.falloff * climb)

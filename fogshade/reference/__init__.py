"""The fog equations and a small rasteriser in float64 numpy: the judge of every shader. Needs no OpenGL.

This is the one deliberate second statement of the maths. It shares no arithmetic with the GPU path.
"""

from .equations import blend, density, factor, factor_at
from .pictures import apply, render

__all__ = ["apply", "blend", "density", "factor", "factor_at", "render"]

"""A fog's numbers, as the fields of FogParams hold them."""

import math
from typing import Any

from ..errors import FogError
from ..fog import DISTANCES, MODES, Fog

# The fields that depend on where the camera is.
VIEW_FIELDS = ("up", "sun_direction", "eye_height")
# Programs pass FLT_MAX to mean "never". GPUs divide through the reciprocal, which would flush to zero,
# and compute exp(x) as exp2(1.44 x), which would overflow.
_LARGEST = 1e37


def field_values(fog: Fog, view: Any = None) -> dict[str, Any]:
    """Every field that `fog` gives a value. Without `view`, eye space is taken to be the world."""
    values: dict[str, Any] = {
        "color": fog.color,
        "density": min(fog.density, _LARGEST),
        "start": min(max(fog.start, -_LARGEST), _LARGEST),
        "end": min(max(fog.end, -_LARGEST), _LARGEST),
        "offset": fog.offset,
        "max_opacity": fog.max_opacity,
        "index": fog.index,
        "mode": MODES.index(fog.mode),
        "distance": DISTANCES.index(fog.distance),
        "up": (0.0, 1.0, 0.0),
        "eye_height": 0.0,
    }
    toward_sun = fog.sun and fog.sun.direction
    if view is not None and needs_view(fog):
        from ..camera import inverse

        view = checked_view(view)
        *up, values["eye_height"] = inverse("view", view)[1].tolist()
        values["up"] = tuple(up)
        toward_sun = fog.sun and (view[:3, :3] @ fog.sun.direction).tolist()
    if fog.cue_color:
        values["cue_color"] = fog.cue_color
    if fog.height:
        values |= {"height_falloff": fog.height.falloff, "height_base": fog.height.base}
    if fog.sun and toward_sun:
        values["sun_direction"] = tuple(part / math.hypot(*toward_sun) for part in toward_sun)
        values |= {"sun_color": fog.sun.color, "sun_exponent": fog.sun.exponent}
    return values


def checked_view(view: Any) -> Any:
    from ..mesh import frozen

    view = frozen("view", view, float, (4, 4))
    if view[3, :3].any() or view[3, 3] == 0:
        raise FogError(f"view must end in the row (0, 0, 0, 1); got {view[3].tolist()}. Is it transposed?")
    return view / view[3, 3]


def needs_view(fog: Fog) -> bool:
    """Whether the fog depends on which way the world's axes point."""
    return fog.mode != "off" and bool(fog.height or fog.sun or fog.distance == "cylindrical")

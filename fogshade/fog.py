"""Fog as a value, and its JSON form."""

import json
import math
from dataclasses import MISSING, asdict, dataclass, fields
from reprlib import repr as brief
from typing import Any, Literal, get_args

from . import checks
from .checks import Vec3
from .errors import FogError

Mode = Literal["off", "linear", "exp", "exp2", "smoothstep"]
Hint = Literal["nicest", "fastest"]
Distance = Literal["planar", "radial", "cylindrical", "signed", "coord", "window_z", "clip_w"]
Space = Literal["encoded", "linear"]
Blend = Literal["opaque", "alpha", "premultiplied", "additive", "multiply"]

MODES: tuple[Mode, ...] = get_args(Mode)
HINTS: tuple[Hint, ...] = get_args(Hint)
DISTANCES: tuple[Distance, ...] = get_args(Distance)
SPACES: tuple[Space, ...] = get_args(Space)
BLENDS: tuple[Blend, ...] = get_args(Blend)

# The numbers that shape each mode's curve. A mode ignores the others.
CURVE_FIELDS: dict[Mode, tuple[str, ...]] = {
    "off": (),
    "linear": ("start", "end"),
    "exp": ("density",),
    "exp2": ("density",),
    "smoothstep": ("start", "end"),
}

JSON_VERSION = 1
MAX_JSON_SIZE = 1 << 20  # a fog takes about 400 bytes
MAX_SUN_BRIGHTNESS = 16.0  # room for HDR, while a colour in 0..255 is still caught


@dataclass(frozen=True)
class Height:
    """Air that thins by exp(-falloff * (y - base)), with y the world's up axis."""

    falloff: float
    base: float = 0.0

    def __post_init__(self) -> None:
        vars(self).update(
            falloff=checks.number("height falloff", self.falloff, low=0),
            base=checks.number("height base", self.base),
        )


@dataclass(frozen=True)
class Sun:
    """Adds color * max(dot(ray, direction), 0) ** exponent to the fog colour."""

    direction: Vec3  # toward the sun, in world space, of any length
    color: Vec3
    exponent: float = 8.0

    def __post_init__(self) -> None:
        vars(self).update(
            direction=checks.direction("sun direction", self.direction),
            color=checks.rgb("sun color", self.color, MAX_SUN_BRIGHTNESS),
            exponent=checks.positive("sun exponent", self.exponent),
        )


@dataclass(frozen=True)
class Fog:
    """One fog state. Its factor f is the share of the surface colour that survives: 1 is clear air.

    Change one with `dataclasses.replace`.
    """

    mode: Mode = "exp"
    density: float = 1.0  # exp: f = exp(-density d); exp2: f = exp(-(density d)²)
    start: float = 0.0  # linear: f = (end - d) / (end - start); a step if they are equal
    end: float = 1.0
    color: Vec3 = (0.0, 0.0, 0.0)
    index: float = 0.0  # colour-index rendering adds (1 - f) index
    hint: Hint = "nicest"  # f per pixel, or per vertex
    distance: Distance = "planar"
    space: Space = "encoded"  # "linear" decodes sRGB, blends, and encodes
    offset: float = 0.0  # fog begins this far along the ray
    max_opacity: float = 1.0  # f never falls below 1 - max_opacity
    height: Height | None = None
    sun: Sun | None = None
    cue_color: Vec3 | None = None  # replaces the surface colour, as IRIS GL depth cueing does

    def __post_init__(self) -> None:
        for name, kind in (("height", Height), ("sun", Sun)):
            value = getattr(self, name)
            if value is not None and not isinstance(value, kind):
                raise FogError(f"{name} must be a fogshade.{kind.__name__} or None; got {brief(value)}.")
        vars(self).update(
            mode=checks.choice("mode", self.mode, MODES),
            density=checks.number("density", self.density, low=0),
            start=checks.number("start", self.start),
            end=checks.number("end", self.end),
            color=checks.rgb("color", self.color),
            index=checks.number("index", self.index),
            hint=checks.choice("hint", self.hint, HINTS),
            distance=checks.choice("distance", self.distance, DISTANCES),
            space=checks.choice("space", self.space, SPACES),
            offset=checks.number("offset", self.offset, low=0),
            max_opacity=checks.number("max_opacity", self.max_opacity, 0, 1),
            cue_color=None if self.cue_color is None else checks.rgb("cue_color", self.cue_color),
        )

    @classmethod
    def linear(cls, start: float, end: float, **fields: Any) -> "Fog":
        return cls("linear", start=start, end=end, **fields)

    @classmethod
    def smoothstep(cls, start: float, end: float, **fields: Any) -> "Fog":
        return cls("smoothstep", start=start, end=end, **fields)

    @classmethod
    def exp(cls, density: float, **fields: Any) -> "Fog":
        return cls("exp", density, **fields)

    @classmethod
    def exp2(cls, density: float, **fields: Any) -> "Fog":
        return cls("exp2", density, **fields)

    @classmethod
    def from_visibility(
        cls, distance: float | None = None, /, contrast: float = 0.05, **fields: Any
    ) -> "Fog":
        """The fog whose curve falls to `contrast` at `distance`. Meteorologists use 0.05 or 0.02.

        After a positional distance, `distance=` is the field of that name, such as "radial".
        """
        distance = checks.positive(
            "visibility", fields.pop("distance", None) if distance is None else distance
        )
        if not 0 < checks.number("contrast", contrast) < 1:
            raise FogError(f"contrast must be between 0 and 1; got {contrast:g}.")
        mode = checks.choice("mode, with a visibility,", fields.pop("mode", "exp"), ("exp", "exp2"))
        if "density" in fields:
            raise FogError("visibility sets the density: give only one of them.")
        thickness = -math.log(contrast)
        return cls(mode, (math.sqrt(thickness) if mode == "exp2" else thickness) / distance, **fields)

    def ignores(self, field: str) -> bool:
        """Whether this fog's mode makes no use of a field."""
        if field in ("density", "start", "end"):
            return field not in CURVE_FIELDS[self.mode]
        return self.mode == "off" and field not in ("mode", "color", "cue_color")

    def __repr__(self) -> str:
        """Python that rebuilds this fog, leaving out the defaults."""
        shown = (f for f in fields(self) if f.name == "mode" or getattr(self, f.name) != f.default)
        return f"Fog({', '.join(f'{f.name}={getattr(self, f.name)!r}' for f in shown)})"

    def to_json(self) -> str:
        members = {"version": JSON_VERSION, **asdict(self)}
        return "{\n" + ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in members.items()) + "\n}"

    @classmethod
    def from_json(cls, text: str | bytes) -> "Fog":
        """Read what `to_json` wrote, or a hand-typed object with any of the fields."""
        if not isinstance(text, str | bytes):
            raise FogError(f"fog JSON must be text; got {type(text).__name__}.")
        if len(text) > MAX_JSON_SIZE:
            raise FogError(f"fog JSON must be at most {MAX_JSON_SIZE:,} bytes; got {len(text):,}.")
        try:
            members = json.loads(text.encode() if isinstance(text, str) else text, object_pairs_hook=_members)
        except (ValueError, RecursionError) as error:
            raise FogError(f"fog JSON is not valid: {error}.") from None
        if isinstance(members, dict):
            version = members.pop("version", JSON_VERSION)
            if isinstance(version, bool) or version != JSON_VERSION:
                raise FogError(f"this fogshade reads fog JSON version {JSON_VERSION}; got {brief(version)}.")
            for name, kind in (("height", Height), ("sun", Sun)):
                if members.get(name) is not None:
                    members[name] = _build(kind, members[name])
        return _build(cls, members)


def checked_fog(value: Any) -> Fog:
    if not isinstance(value, Fog):
        advice = " Pass its .fog." if hasattr(value, "fog") else ' For no fog, pass Fog("off").'
        raise FogError(f"fog must be a fogshade.Fog; got {type(value).__name__}.{advice}")
    return value


def _members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object, forgiving letter case and stray spaces but not a repeated name."""
    members: dict[str, Any] = {}
    for key, value in pairs:
        name = key.strip().lower()
        if name in members:
            raise FogError(f"{brief(name)} is given twice")
        members[name] = value.strip().lower() if isinstance(value, str) else value
    return members


def _build(kind: Any, members: Any) -> Any:
    label = kind.__name__.lower()
    if not isinstance(members, dict):
        raise FogError(f"{label} must be a JSON object; got {brief(members)}.")
    for name in members:
        checks.choice(f"a field of {label}", name, [field.name for field in fields(kind)])
    for field in fields(kind):
        if field.default is MISSING and field.name not in members:
            raise FogError(f"{label} needs {field.name}.")
    return kind(**members)

"""A fog as command-line words."""

from typing import Any

from ..declarations import Color
from ..fog import CURVE_FIELDS, FIELDS, Fog


def fog_flags(fog: Fog, every_curve: bool = False) -> list[str]:
    """The command-line words that give this fog. `every_curve` keeps numbers that only other modes use."""
    words = ["--mode", fog.mode]
    for name, field in FIELDS.items():
        value = getattr(fog, name)
        is_unused = fog.ignores(name) and not every_curve
        is_default = value == field.default and name not in CURVE_FIELDS[fog.mode]
        if name == "mode" or is_unused or is_default:
            continue
        for leaf in field.members or [field]:
            given = getattr(value, leaf.name) if leaf.part else value
            words += [
                flag(leaf.path),
                _color(given) if isinstance(leaf.about.kind, Color) else flag_value(given),
            ]
    return words


def flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def flag_value(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(flag_value, value))
    return value if isinstance(value, str) else repr(value + 0.0).removesuffix(".0")


def _color(color: tuple[float, ...]) -> str:
    levels = [min(round(part * 255), 255) for part in color]
    exact = tuple(level / 255 for level in levels) == color
    return f"#{bytes(levels).hex()}" if exact else flag_value(color)

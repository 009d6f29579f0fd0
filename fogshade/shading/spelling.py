"""How values are spelled in generated text: number literals, command-line flags, and a user's own words."""

import re
import struct
from dataclasses import asdict, fields
from typing import Any

from ..fog import CURVE_FIELDS, Fog

_LARGEST = 3.4e38  # the shortest spelling of FLT_MAX lies above it, which WGSL refuses


def literal(value: Any) -> str:
    """A float or a vec3 in the portable subset, in the fewest digits that give the same 32-bit float."""
    if isinstance(value, tuple):
        return f"vec3({', '.join(map(literal, value))})"
    (single,) = struct.unpack("f", bits := struct.pack("f", min(max(value, -_LARGEST), _LARGEST)))
    rounded = (float(f"{single:.{digits}g}") for digits in range(1, 10))
    return repr(next(near for near in rounded if struct.pack("f", near) == bits) + 0.0)


def inert(text: str) -> str:
    """Text that cannot leave a line comment, even after the shader is pasted into a JavaScript string."""
    text = re.sub(r"[^ -~]", "?", " ".join(text.split())).replace("\\", "/").replace("`", "'")
    text = re.sub(r"#[# ]*(?=include)", "", text)  # moderngl expands #include inside comments
    # Trigraphs, block comments and template substitutions each take two adjacent marks.
    return re.sub(r"(?<=\?)(?=\?)|(?<=/)(?=\*)|(?<=\*)(?=/)|(?<=\$)(?=\{)", " ", text)


def fog_flags(fog: Fog, every_curve: bool = False) -> list[str]:
    """The command-line words that give this fog. `every_curve` keeps numbers that only other modes use."""
    words = ["--mode", fog.mode]
    for field in fields(fog)[1:]:
        value = getattr(fog, field.name)
        unused = fog.ignores(field.name) and not every_curve
        if unused or (value == field.default and field.name not in CURVE_FIELDS[fog.mode]):
            continue
        parts = {field.name: value}
        if field.name in ("height", "sun"):
            parts = {f"{field.name}_{name}": part for name, part in asdict(value).items()}
        for name, part in parts.items():
            words += [f"--{name.replace('_', '-')}", _color(part) if "color" in name else flag_value(part)]
    return words


def flag_value(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(flag_value, value))
    return value if isinstance(value, str) else repr(value + 0.0).removesuffix(".0")


def _color(color: tuple[float, ...]) -> str:
    levels = [min(round(part * 255), 255) for part in color]
    exact = tuple(level / 255 for level in levels) == color
    return f"#{bytes(levels).hex()}" if exact else flag_value(color)

"""What well-known library functions compute, for calls that the input does not define."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..legacy import d3d9
from . import limits
from .syntax import Call
from .values import Record, Single, Unknown, Unsigned, Value, array, converted, reinterpreted, scalar, single

_MATHS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in ("sqrt", "pow", "exp", "log", "fabs", "sin", "cos", "tan")},
    **{
        "abs": abs,
        "min": min,
        "max": max,
    },
    "fmin": lambda a, b: min(a, b) * 1.0,
    "fmax": lambda a, b: max(a, b) * 1.0,
}
_COLORS: dict[str, Callable[..., int]] = {
    **{name: getattr(d3d9, name) for name in dir(d3d9) if name.startswith("D3DCOLOR_")},
    "RGBA_MAKE": d3d9.D3DCOLOR_RGBA,
    "RGB_MAKE": d3d9.D3DCOLOR_XRGB,
    "RGB": lambda r, g, b: d3d9.D3DCOLOR_ARGB(0, b, g, r),  # Windows' COLORREF is blue first
    "D3DRGBA": d3d9.D3DCOLOR_COLORVALUE,
    "D3DRGB": lambda r, g, b: d3d9.D3DCOLOR_COLORVALUE(r, g, b, 1),
}
_TO_BITS = re.compile(
    r"(?i)(?:f|flt|float|single)_?(?:2|to|as)_?(?:raw)?(?:dw|dword|u?(?:int)?(?:32)?_?bits)|as_?(?:dword|uint)"
)
_FROM_BITS = re.compile(r"(?i)intBitsToFloat|Int32BitsToSingle|(?:dw|dword)(?:2|to)f(?:loat)?")
_SAME = re.compile(
    r"value_ptr|byref|tuple|list|copy|clone|data|ToArray|tolist|wrap|new(?:Direct)?FloatBuffer"
)
_VECTOR = re.compile(r"(?:D3DX(?:COLOR|VECTOR[34])|[vV]ec(?:tor)?[34]f?|Color4f?|GLfloat_[34]|floats)")
_ALLOCATE = re.compile(r"(?:create|new)(?:Direct)?(?:Float|Byte)Buffer|allocate(?:Direct)?|\w+[aA]?llocFloat")
_PROJECTION = re.compile(r"D3D(?:X|Util_Set)?(?:Matrix)?(?:(Perspective|Projection)|Ortho|Identity)\w*")
# These change none of their arguments, draw nothing, and call nothing of the program's.
_HARMLESS = re.compile(
    r"(?!\w*Get)(?:q?gl(?:u|ut)?[A-Z]\w*|\w*SetRenderState)|f?printf?|println|puts|WriteLine|len|range|sizeof|assert"
)
_BUFFER_METHODS = "put", "flip", "rewind", "clear", "position", "order", "asFloatBuffer", "limit"


def is_buffer_method(call: Call) -> bool:
    return call.name in _BUFFER_METHODS and call.parts[0].text not in ("", "this", "self")


@lru_cache(maxsize=4096)
def is_harmless(name: str, receiver: str) -> bool:
    is_pure = name.lower().removesuffix("f") in _MATHS or name in _COLORS or scalar(name)
    is_binding = re.fullmatch(r"(?i)gl\d*", receiver) and "Get" not in name
    return bool(is_pure or is_binding or _HARMLESS.fullmatch(name) or _TO_BITS.fullmatch(name))


def is_known(name: str) -> bool:
    patterns = _FROM_BITS, _SAME, _VECTOR, _ALLOCATE
    is_named = name in ("size", "array", "asarray", "getgdesc", "round")
    return is_named or is_harmless(name, "") or any(pattern.fullmatch(name) for pattern in patterns)


def projection(name: str) -> Record | None:
    """A stand-in for the matrix that D3DX's function of this name writes. Fog reads its last column."""
    found = _PROJECTION.fullmatch(name)
    return array([0] * 11 + ([1, 0, 0, 0, 0] if found[1] else [0, 0, 0, 0, 1])) if found else None


def result(name: str, args: list[Any], python: bool) -> "Value | None":
    """None where there is no telling. A method's known receiver is its first argument."""
    first = args[0] if args else None
    if len(args) == 1 and _TO_BITS.fullmatch(name):
        return reinterpreted(converted(args[0], scalar("float")), as_float=False)
    if len(args) == 1 and _FROM_BITS.fullmatch(name):
        return reinterpreted(first, as_float=True)
    if len(args) == 1 and (kind := scalar("double" if python and name == "float" else name)):
        return converted(args[0], kind)
    if isinstance(first, Record):
        if name in ("len", "size", "length", "Length"):
            count = Unsigned(len(first.items)) if name == "size" and not python else len(first.items)
            return count if first.kind in ("array", "tuple") else None
        if name in ("array", "asarray"):
            return replace(first, kind="vector")
        return first if _SAME.fullmatch(name) and len(args) == 1 else None
    if _ALLOCATE.fullmatch(name):
        return Record(kind="buffer")
    is_unit = all(0 <= one <= 1 for one in args if isinstance(one, int | float))  # a colour may take bytes
    if len(args) in (3, 4) and _VECTOR.fullmatch(name) and (is_unit or "Color" not in name):
        return converted(array(args, "vector"), None if python else scalar("float"))
    if name == "getgdesc":
        return first
    try:
        return _arithmetic(name, args, python) if all(isinstance(one, int | float) for one in args) else None
    except (ArithmeticError, TypeError, ValueError):
        return None


def _arithmetic(name: str, args: list[Any], python: bool) -> "Value | None":
    if name in _COLORS:
        return _COLORS[name](*args)
    if python and name == "range":
        return array(range(*args)) if len(range(*args)) <= limits.ARRAY_SIZE else None
    if python and name == "round" and len(args) == 1:
        return round(*args)
    if function := _MATHS.get(name.lower()):
        value, kinds = function(*args), set(map(type, args))
        is_single = Single in kinds and float not in kinds and len(args) > 1
        return single(value) if is_single and not python else value
    function = _MATHS.get(name.removesuffix("f"))
    return single(function(*args)) if function else None


def after_method(name: str, buffer: Record, args: list[Any]) -> Record | None:
    """A java.nio buffer after one of its methods."""
    match name, args:
        case "put", [int(at), value]:
            return buffer.put(at, converted(value, scalar("float")))
        case "put", [Record(kind="array") as values]:
            added = {buffer.position + at: item for at, item in enumerate(values.items.values())}
            return replace(buffer, items=buffer.items | added, position=buffer.position + len(added))
        case "put", [int() | float() | Unknown() as value]:
            return after_method(name, buffer, [array([converted(value, scalar("float"))])])
        case ("position", [int(at)]):
            return replace(buffer, position=at)
        case ("flip" | "rewind" | "clear", []):
            return replace(buffer, position=0)
    return None if name in ("put", "position") else buffer

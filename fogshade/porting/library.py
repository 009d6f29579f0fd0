"""What well-known library functions compute. Each gives None where it cannot tell."""

import math
import re
from collections.abc import Callable
from typing import Any

from ..legacy import d3d9, iris
from . import limits
from .values import (
    MAPPING,
    VECTOR,
    Record,
    Single,
    array,
    converted,
    is_number,
    reinterpreted,
    scalar,
    single,
)


def _truncated(pack: Callable[..., int]) -> Callable[..., int]:
    return lambda *levels: pack(*map(int, levels))


_MATHS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in ("sqrt", "pow", "exp", "log", "log10", "log2", "fabs", "fmod")},
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "radians")},
    "abs": abs,
    "min": min,
    "max": max,
    "fmin": min,
    "fmax": max,
    "clamp": lambda value, low, high: min(max(value, low), high),
    "floor": lambda value: float(math.floor(value)),
    "ceil": lambda value: float(math.ceil(value)),
    "ceiling": lambda value: float(math.ceil(value)),
}
_COLORS: dict[str, Callable[..., int]] = {
    "D3DCOLOR_ARGB": _truncated(d3d9.D3DCOLOR_ARGB),
    "D3DCOLOR_XRGB": _truncated(d3d9.D3DCOLOR_XRGB),
    "D3DCOLOR_RGBA": _truncated(d3d9.D3DCOLOR_RGBA),
    "RGBA_MAKE": _truncated(d3d9.D3DCOLOR_RGBA),
    "RGB_MAKE": _truncated(d3d9.D3DCOLOR_XRGB),
    "RGB": lambda r, g, b: d3d9.D3DCOLOR_ARGB(0, int(b), int(g), int(r)),  # Windows' COLORREF is blue first
    "D3DCOLOR_COLORVALUE": d3d9.D3DCOLOR_COLORVALUE,
    "D3DRGBA": d3d9.D3DCOLOR_COLORVALUE,
    "D3DRGB": lambda r, g, b: d3d9.D3DCOLOR_COLORVALUE(r, g, b, 1),
}
_TO_BITS = re.compile(
    r"(?i)(?:f|flt|float|single)_?(?:2|to|as)_?(?:raw)?(?:dw|dword|u?(?:int)?(?:32)?_?bits)|f2d|as_?(?:dword|uint)"
    r"|float_?(?:bits|as_?u?int)|getbytes"
)
_FROM_BITS = re.compile(r"(?i)intBitsToFloat|Int32BitsToSingle|(?:dw|dword)(?:2|to)f(?:loat)?")
_SAME = re.compile(
    r"value_ptr|byref|pointer|addressof|cast|tuple|list|copy|clone|data|get|ToArray|tolist|astype|ToU?Int32|valueOf"
    r"|floatValue|flip|rewind|clear|order|asFloatBuffer|wrap|newDirectFloatBuffer|newFloatBuffer|of|asList"
)
_LENGTH = re.compile(r"(?i)len|size|(?:\w*_)?(?:countof|array_?(?:size|len|length|count))")
_VECTOR = re.compile(r"(?i)(?:d3dx|l|gl|q)?(?:vec(?:tor)?[34]?[fd]?|float_?[34]|floats)")
_COLOR = re.compile(r"(?i)\w*(?:colou?r(?:value|rgba?|[34])?f?|rgba?)")
_ALLOCATE = re.compile(
    r"(?:create|newDirect|new|createDirect)(?:Float|Int|Byte)Buffer|allocate(?:Direct)?|[mc]allocFloat|memAllocFloat"
)
BUFFER = "<buffer>"  # of java.nio; its position is kept as its size

# Only the fourth column matters to fog.
_AFFINE = array((1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1))
_PERSPECTIVE = array((1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, -1, 0))


def projection(name: str) -> Record | None:
    """A stand-in for the matrix that D3DX's function of this name writes."""
    found = re.match(r"D3D(?:X|Util_Set)?(?:Matrix)?(Perspective|Projection|Ortho|Identity)", name)
    return (_AFFINE if found[1] in ("Ortho", "Identity") else _PERSPECTIVE) if found else None


def computed(name: str, receiver: Any, args: list[Any], python: bool) -> Any:
    """`receiver` is a value only where it is a known one: for Math.max it is None."""
    if isinstance(receiver, Record):
        return _method(name, receiver, args)
    first = args[0] if args else None
    if len(args) == 1 and (_TO_BITS.fullmatch(name) or _FROM_BITS.fullmatch(name)):
        to_float = bool(_FROM_BITS.fullmatch(name))
        return reinterpreted(first if to_float else converted(first, scalar("float")), to_float)
    if len(args) == 1 and (kind := scalar("double" if python and name == "float" else name)):
        return converted(first, kind)
    if _ALLOCATE.fullmatch(name) and not isinstance(first, Record):
        return Record(kind=BUFFER, size=0)
    if name in ("array", "asarray") and (tables := [arg for arg in args if isinstance(arg, Record)]):
        return array(tables[0].values, VECTOR)
    if _SAME.fullmatch(name) and (isinstance(first, Record) or (name.startswith("To") and is_number(first))):
        return first
    if isinstance(first, Record) and _LENGTH.fullmatch(name):
        return first.size or len(first.keys)
    if name == "enumerate" and isinstance(first, Record):
        return array(map(array, enumerate(first.values)))
    if name == "zip" and args and all(isinstance(arg, Record) and arg.is_array for arg in args):
        return array(map(array, zip(*(arg.values for arg in args), strict=False)))
    if name == "dict" and not args:
        return Record(kind=MAPPING)
    if len(args) in (3, 4) and _is_vector(name, args):
        return converted(array(args, VECTOR), None if python else scalar("float"))
    if name == "getgdesc" and getattr(first, "text", "") in ("GD_ZMIN", "GD_ZMAX"):
        return iris.Z_MAX if first.text == "GD_ZMAX" else -iris.Z_MAX - 1  # type: ignore[union-attr]
    try:
        return _arithmetic(name, args, python) if args and all(map(is_number, args)) else None
    except (ArithmeticError, TypeError, ValueError):
        return None


def _is_vector(name: str, args: list[Any]) -> bool:
    """A colour class may scale 0..255, so only values within 0..1 are sure to be kept as they are."""
    is_unit = all(not is_number(arg) or 0 <= arg <= 1 for arg in args)
    return bool(
        _VECTOR.fullmatch(name)
        or (name not in _COLORS and name[:2] != "gl" and is_unit and _COLOR.fullmatch(name))
    )


def _arithmetic(name: str, args: list[Any], python: bool) -> Any:
    if name in _COLORS:
        return _COLORS[name](*args)
    if name == "range" and python:
        numbers = range(*args)
        return array(numbers) if len(numbers) <= limits.ARRAY_SIZE else None
    if name == "round" and python:
        return round(*args) if all(abs(digits) < 20 for digits in args[1:]) else None
    lower = name.lower()
    is_single = lower not in _MATHS or (
        len(args) > 1 and Single in map(type, args) and float not in map(type, args)
    )
    function = _MATHS.get(lower) or _MATHS.get(lower.removesuffix("f"))
    result = function(*args) if function else None
    if python and lower in ("floor", "ceil"):
        return int(result)  # type: ignore[arg-type]
    return single(result) if result is not None and is_single else result


def _method(name: str, receiver: Record, args: list[Any]) -> Any:
    if (
        name == "[:]"
        and all(bound == "" or isinstance(bound, int) for bound in args[0])
        and 0 not in args[0][2:]
    ):
        return array(
            receiver.values[slice(*(None if bound == "" else bound for bound in args[0][:3]))], receiver.kind
        )
    if name == "get" and args:
        return receiver.get(args[0])
    if receiver.kind == MAPPING and name in ("keys", "values", "items"):
        pairs = map(array, zip(receiver.keys, receiver.values, strict=True))
        return array(pairs if name == "items" else getattr(receiver, name))
    if name in ("size", "length") and receiver.kind != BUFFER:
        return len(receiver.keys)
    return receiver if _SAME.fullmatch(name) else None


def mutated(name: str, receiver: Record, args: list[Any]) -> Record | None:
    """The buffer or list after a method that changes it."""
    if not receiver.kind and receiver.is_array:
        if name in ("append", "push_back", "add", "Add") and len(args) == 1:
            return array((*receiver.values, args[0]))
        return array(()) if name in ("clear", "Clear") else None
    if receiver.kind != BUFFER:
        return None
    position, items = receiver.size or 0, dict(zip(receiver.keys, receiver.values, strict=True))
    if name in ("put", "putFloat") and args and (len(args) != 2 or isinstance(args[0], int)):
        if len(args) == 2:
            items[args[0] // (4 if name == "putFloat" else 1)] = args[1]
        else:
            added = args[0].values if isinstance(args[0], Record) else args[:1]
            items |= enumerate(added, position)
            position += len(added)
    elif name == "position" and args and isinstance(args[0], int):
        position = args[0]
    elif name in ("flip", "rewind", "clear"):
        position = 0
    elif name not in ("order", "asFloatBuffer", "limit"):
        return None
    return converted(Record(tuple(items), tuple(items.values()), BUFFER, size=position), scalar("float"))

"""Numbers, and each language's arithmetic on them. Where a result is in doubt, it is None."""

import ctypes as c
import math
import operator
import re
from functools import lru_cache
from typing import Any


class Single(float):
    """A 32-bit float. A plain float is a double."""


class Untyped(int):
    """A whole number in a variable of unknown type, which may divide as an integer or as a float."""


class Wide(int):
    """An unsigned or a long integer. A plain int is a signed one of 32 bits."""


FLOATS = c.c_float, c.c_double
_SCALARS = {
    r"float|single|clampf|f32|float32|real|vec|d3dvalue": c.c_float,
    r"(long)?double|clampd|f64|float64|decimal": c.c_double,
    r"u(nsigned)?(char|byte|int8)|byte|u8|undefined1": c.c_uint8,
    r"(signed)?char|sbyte|int8": c.c_int8,
    r"u(nsigned)?(short(int)?|int16)|word|u16": c.c_uint16,
    r"short(int)?|int16": c.c_int16,
    r"u(nsigned)?(int|long(int)?|int32)|unsigned|dword|u32|undefined4|enum|d3dcolor": c.c_uint32,
    r"(signed)?int(32|eger)?|fixed|clampx|sizei|[is]32": c.c_int32,
    r"u?(nsigned)?(long(long)?(int)?|int64)|u64|size_t": c.c_int64,
}
_NAMED = "== eq,< lt,> gt,+ add,- sub,* mul,& and_,| or_,^ xor,>> rshift,/ truediv,// floordiv,% mod"
_BINARY = {sign: getattr(operator, name) for sign, name in map(str.split, _NAMED.split(","))}
_BINARY |= {"<<": lambda a, b: a << min(b, 64), "**": math.pow}
_UNARY: dict[str, Any] = {"-": operator.neg, "+": operator.pos, "~": operator.invert, "!": operator.not_}


@lru_cache(maxsize=1024)
def scalar(type_name: str) -> Any:
    """The ctypes type that a name such as GLfloat, uint32_t or c_float stands for, or None."""
    name = re.sub(r"^(gl|c_|_+)|(?<!size)_t$|\s", "", type_name.lower())
    kinds = (kind for pattern, kind in _SCALARS.items() if re.fullmatch(pattern, name))
    return c.c_bool if type_name in ("bool", "_Bool") else next(kinds, None)  # Windows' BOOL is an int


def cast(value: float, kind: Any) -> float | None:
    if kind in FLOATS:
        return Single(c.c_float(value).value) if kind is c.c_float else float(value)
    if isinstance(value, float) and not abs(value) < 1 << 31:  # each machine has its own answer
        return None
    whole = int(kind(value if kind is c.c_bool else int(value)).value)
    return Wide(whole) if kind in (c.c_uint32, c.c_int64) else whole


def computed(sign: str, operands: list[Any], python: bool) -> float | None:
    kinds, is_whole = set(map(type, operands)), all(isinstance(one, int) for one in operands)
    if not all(isinstance(one, int | float) for one in operands):
        return None
    try:
        result = (_UNARY if len(operands) == 1 else _BINARY)[sign](*operands)
        result = math.fmod(*operands) if sign == "%" and not python else result
    except (KeyError, ArithmeticError, TypeError, ValueError):
        return None
    if is_whole and Untyped in kinds:
        return Untyped(result) if result % 1 == 0 and abs(result) < 1 << 31 else None
    if python or not is_whole:
        result = result if python or float in kinds or isinstance(result, int) else cast(result, c.c_float)
        return None if isinstance(result, int) and abs(result) >= 1 << 64 else result
    if Wide in kinds or max(operands) >= 1 << 31:  # it may wrap around
        is_sure = 0 <= result < 1 << 32 and (min(operands) >= 0 or sign in ("+", "-", "*", "&"))
        return Wide(result) if is_sure else None
    if sign == "<<" and operands[1] < 32:  # as the alpha of a colour is
        return c.c_int32(int(result)).value
    return int(result) if -(1 << 31) <= result < 1 << 31 else None


@lru_cache(maxsize=1024)
def number_literal(text: str, language: str = "c") -> float | None:
    if character := re.fullmatch(r"'(?:\\[ux]([\da-fA-F]+)|(.))'", text):  # decompilers print numbers so
        return int(character[1], 16) if character[1] else ord(character[2])
    text = text.lower().replace("_", "").replace("'", "").strip()
    try:
        if whole := re.fullmatch(r"([-+]?(?:0x[\da-f]{1,16}|0[bo]\d{1,64}|\d{1,22}))([ul]*)", text):
            number = int(whole[1], 8 if re.fullmatch(r"[-+]?0\d+", whole[1]) else 0)
            number = c.c_int32(number).value if language == "java" and not whole[2] else number
            return None if "u" in whole[2] and number < 0 else Wide(number) if whole[2] else number
        value = float.fromhex(text.rstrip("fdlm")) if "x" in text else float(text.rstrip("fdlm"))
    except (ValueError, OverflowError):
        return None
    return cast(value, c.c_float) if text.endswith("f") and language != "python" else value

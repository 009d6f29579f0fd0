"""The values that replayed code computes with, and each language's arithmetic on them.

A value is an int, a float (a C double), a Single, a str, or one of the three classes here.
"""

import math
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

from .. import checks
from ..legacy.floats import bits_float, float_bits, rounded
from . import limits

Location = tuple[Any, ...]  # a variable, then the members and indices within it


class Single(float):
    """A 32-bit float."""


@dataclass(frozen=True, slots=True)
class Unknown:
    """A value known only at run time."""

    text: str
    choices: tuple[Any, ...] = ()  # values that it is known to take, its initial one first
    closed: bool = False  # it takes no others
    is_float: bool = False


@dataclass(frozen=True, slots=True)
class Record:
    """An array, struct, object or dictionary."""

    keys: tuple[Any, ...] = ()
    values: tuple[Any, ...] = ()
    kind: str = ""  # a class name, VECTOR or MAPPING
    fill: Any = None  # the value of the elements not listed
    size: int | None = None

    def get(self, key: Any) -> Any:
        if key not in self.keys and self.kind == VECTOR:
            key = CHANNELS.get(str(key).lower(), key)
        if key in self.keys:
            return self.values[self.keys.index(key)]
        return self.fill if self.size is None or key in range(self.size) else None

    def put(self, key: Any, value: Any) -> "Record":
        if self.kind == VECTOR:
            key = CHANNELS.get(str(key).lower(), key)
        if key not in self.keys:
            return replace(self, keys=(*self.keys, key), values=(*self.values, value))
        at = self.keys.index(key)
        return replace(self, values=(*self.values[:at], value, *self.values[at + 1 :]))

    @property
    def is_array(self) -> bool:
        return self.kind != MAPPING and (not self.keys or isinstance(self.keys[0], int))


@dataclass(frozen=True, slots=True)
class Pointer:
    location: Location
    view: str = ""  # the type that a cast makes it read, as in (DWORD *)&start


_NUMBERS = int, float
VECTOR = "<vector>"  # a library's vector or colour: arithmetic is per element, and channels have names
MAPPING = "<mapping>"  # a Python dictionary
CHANNELS = {
    name: index
    for names in ("rgba", "xyzw", ("red", "green", "blue", "alpha"))
    for index, name in enumerate(names)
}


def array(values: Iterable[Any], kind: str = "") -> Record:
    items = tuple(values)
    return Record(tuple(range(len(items))), items, kind, size=len(items))


def iterated(table: Any) -> tuple[Any, ...] | None:
    """What a loop over it meets, if that is known and short."""
    if not isinstance(table, Record) or len(table.keys) > limits.LOOP_PASSES:
        return None
    return table.keys if table.kind == MAPPING else table.values if table.is_array else None


def is_number(value: Any) -> bool:
    return isinstance(value, _NUMBERS)


def single(value: float) -> float:
    if not abs(value) <= checks.FLOAT32_MAX:
        return value if value != value else math.copysign(math.inf, value)
    return Single(rounded(value))


class Scalar(NamedTuple):
    is_float: bool
    bits: int
    signed: bool = True


_SCALARS = {
    r"float|single|clampf|f32|float32|real|vec|d3dvalue": Scalar(True, 32),
    r"(long)?double|clampd|f64|float64|decimal": Scalar(True, 64),
    r"u(nsigned)?(char|byte|int8)|byte|u8|undefined1": Scalar(False, 8, False),
    r"(signed)?char|sbyte|int8": Scalar(False, 8),
    r"u(nsigned)?(short(int)?|int16)|word|u16": Scalar(False, 16, False),
    r"short(int)?|int16": Scalar(False, 16),
    r"u(nsigned)?(int|long(int)?|int32)|unsigned|dword|u32|undefined4|enum|d3dcolor": Scalar(
        False, 32, False
    ),
    r"(signed)?int(32|eger)?|fixed|clampx|sizei|[is]32": Scalar(False, 32),
    r"long(long)?(int)?|int64": Scalar(False, 64),
}


@lru_cache(maxsize=1024)
def scalar(type_name: str) -> Scalar | None:
    """The number type that a name such as GLfloat, uint32_t or c_float stands for."""
    name = re.sub(r"^(gl|c_|_+)|_t$|\s", "", type_name.lower())
    return next((kind for pattern, kind in _SCALARS.items() if re.fullmatch(pattern, name)), None)


def wrapped(value: int, bits: int, signed: bool = True) -> int:
    value &= (1 << bits) - 1
    return value - (1 << bits) if signed and value >> bits - 1 else value


def converted(value: Any, kind: Scalar | None) -> Any:
    """As a cast or an assignment converts it. An array converts element by element."""
    if kind is None:
        return value
    if isinstance(value, Record):
        values = tuple(converted(item, kind) for item in value.values)
        return replace(value, values=values, fill=converted(value.fill, kind))
    if isinstance(value, Unknown) and kind.is_float:
        return replace(value, is_float=True)
    if not is_number(value):
        return value
    if kind.is_float:
        return single(value) if kind.bits == 32 else float(value)
    return wrapped(int(value), kind.bits, kind.signed) if math.isfinite(value) else value


def reinterpreted(value: Any, as_float: bool) -> Any:
    """The same 32 bits, read as the other kind of number."""
    if isinstance(value, Unknown):
        choices = tuple(reinterpreted(choice, as_float) for choice in value.choices)
        return replace(value, choices=choices, is_float=as_float)
    if isinstance(value, int) and as_float:
        return Single(bits_float(value))
    if isinstance(value, float) and not as_float:
        return float_bits(single(value))
    return value


COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
}
_OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    ">>": operator.rshift,
    "<<": lambda a, b: a << min(b, 64),
    "&&": lambda a, b: a and b,
    "||": lambda a, b: a or b,
}
_PYTHON_OPERATORS = _OPERATORS | {
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": lambda a, b: a**b if isinstance(a + b, int) and 0 <= b < 64 else math.pow(a, b),
}


def _quotient(a: Any, b: Any) -> Any:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if isinstance(a + b, int) else a / b


_C_OPERATORS = _OPERATORS | {
    "/": _quotient,
    "%": lambda a, b: a - b * _quotient(a, b) if isinstance(a + b, int) else math.fmod(a, b),
    ">>>": lambda a, b: wrapped(a, 32, signed=False) >> b,
}


def binary(op: str, a: Any, b: Any, python: bool = False) -> Any:
    """The result, or None where there is no knowing it. Outside Python, integers divide toward zero."""
    are_numbers = isinstance(a, _NUMBERS) and isinstance(b, _NUMBERS)
    if op in COMPARISONS and (are_numbers or (isinstance(a, str) and isinstance(b, str))):
        return int(COMPARISONS[op](a, b))
    if op == "in":
        items = iterated(b)
        is_known = items is not None and all(isinstance(item, int | float | str) for item in (a, *items))
        return int(a in (items or ())) if is_known else None
    if not are_numbers:
        return _on_arrays(op, a, b, python) if isinstance(a, Record) or isinstance(b, Record) else None
    try:
        result = (_PYTHON_OPERATORS if python else _C_OPERATORS)[op](a, b)
    except (KeyError, ArithmeticError, TypeError, ValueError):
        return None
    if isinstance(result, int):
        return result if abs(result) < 1 << 64 else None
    return result if python or float in (type(a), type(b)) else single(result)


def _on_arrays(op: str, a: Any, b: Any, python: bool) -> Record | None:
    table, other = (a, b) if isinstance(a, Record) else (b, a)
    if table.kind == VECTOR and is_number(other):
        return array((binary(op, *((x, b) if table is a else (a, x)), python) for x in table.values), VECTOR)
    if python and op == "+" and isinstance(other, Record):
        return array(a.values + b.values) if len(a.values + b.values) <= limits.ARRAY_SIZE else None
    if (
        python
        and op == "*"
        and isinstance(other, int)
        and 0 <= other * len(table.values) <= limits.ARRAY_SIZE
    ):
        return array(table.values * other if table.values else ())
    return None


def unary(op: str, value: Any) -> Any:
    if not is_number(value):
        return None
    if op == "~":
        return ~value if isinstance(value, int) else None
    return int(not value) if op == "!" else type(value)(-value) if op == "-" else value


_INTEGER = re.compile(r"([-+]?(?:0x[\da-f]{1,16}|0[bo]\d{1,64}|\d{1,22}))[ul]*")


@lru_cache(maxsize=1024)
def number_literal(text: str, python: bool = False) -> int | float | None:
    text = text.lower().replace("_", "").replace("'", "").strip()
    try:
        if whole := _INTEGER.fullmatch(text):
            return int(whole[1], 8 if re.fullmatch(r"[-+]?0\d+", whole[1]) else 0)
        digits = text.rstrip("fdlm")
        value = float.fromhex(digits) if "x" in digits else float(digits)
    except (ValueError, OverflowError):
        return None
    return single(value) if text.endswith("f") and not python else value

"""The values that replayed code computes with, and each language's arithmetic on them."""

import math
import operator
import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from .. import checks
from ..legacy.floats import bits_float, float_bits, rounded
from .syntax import Type

Value: TypeAlias = "int | float | str | Unknown | Record | Pointer"


class Single(float):
    """A 32-bit float. A plain float is a double."""


class Untyped(int):
    """A whole number in a variable of unknown type, which may divide as an integer or as a float."""


class Unsigned(int):
    """An unsigned integer of 32 bits or more. A plain int is a signed one of 32."""


class Long(int):
    """A signed integer of 64 bits."""


@dataclass(frozen=True)
class Unknown:
    """A value known only at run time."""

    text: str
    choices: tuple[int | float, ...] = ()  # numbers that it is known to take, its initial one first
    is_closed: bool = False  # it takes no others
    is_float: bool = False


@dataclass(frozen=True)
class Record:
    """An array, a struct or a dictionary. It is never changed in place."""

    items: dict[Hashable, Value] = field(default_factory=dict)
    kind: str = "array"  # or struct, tuple, vector, mapping, buffer, or seen: the members seen to be set
    position: int = 0  # of a java.nio buffer

    def put(self, key: Hashable, value: Value) -> "Record":
        return replace(self, items=self.items | {key: value})


class Pointer(NamedTuple):
    """A place in memory."""

    variable: Hashable
    keys: tuple[Hashable, ...] = ()  # the members and indices within it
    type: Type = Type()
    is_alias: bool = False  # it stands for the whole array or object, as an array's name does
    is_view: bool = False  # a cast or a union reads the bits there as `type`


def array(values: Iterable[Value], kind: str = "array") -> Record:
    return Record(dict(enumerate(values)), kind)


def blurred(value: "Value | None", text: str) -> Value:
    """The value after something unknown may have changed it. What it held stays as its initial value."""
    if isinstance(value, Record):
        items = {key: blurred(item, f"{text}[{key}]") for key, item in value.items.items()}
        return Record(items, "seen" if value.kind != "buffer" else value.kind)
    return Unknown(text, choices_of(value)[:1])


def choices_of(value: "Value | None") -> tuple[int | float, ...]:
    return value.choices if isinstance(value, Unknown) else (value,) if isinstance(value, int | float) else ()


def joined(values: list[Value], text: str, is_partial: bool = False) -> Value:
    """What is sure of something that holds any of these. Partial records each give some of its elements."""
    first = values[0]
    if all(value == first for value in values):
        return first
    if records := [value for value in values if isinstance(value, Record)]:
        items = {}
        for key in {key: None for record in records for key in record.items}:
            found = [record.items.get(key) for record in records]
            held = [
                Unknown(text) if one is None else one for one in found if one is not None or not is_partial
            ]
            items[key] = joined(held, f"{text}[{key}]", is_partial)
        whole = replace(records[0], items=items)
        return whole if len(records) == len(values) else blurred(whole, text)
    choices = tuple(dict.fromkeys(choice for value in values for choice in choices_of(value)))
    is_closed = all(isinstance(one, int | float) or getattr(one, "is_closed", False) for one in values)
    return Unknown(text, choices, is_closed)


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
    r"u(nsigned)?(longlong(int)?|int64)|u64|size_t": Scalar(False, 64, False),
}


@lru_cache(maxsize=1024)
def scalar(type_name: str) -> Scalar | None:
    """The number type that a name such as GLfloat, uint32_t or c_float stands for."""
    if type_name in ("bool", "_Bool"):  # Windows' BOOL is an int
        return Scalar(False, 1, False)
    name = re.sub(r"^(gl|c_|_+)|(?<!size)_t$|\s", "", type_name.lower())
    return next((kind for pattern, kind in _SCALARS.items() if re.fullmatch(pattern, name)), None)


def wrapped(value: int, bits: int, signed: bool = True) -> int:
    value &= (1 << bits) - 1
    return value - (1 << bits) if signed and value >> bits - 1 else value


def converted(value: Value, kind: Scalar | None) -> Value:
    """As a cast or an assignment converts it. An array converts element by element."""
    if kind and isinstance(value, Record):
        return replace(value, items={key: converted(item, kind) for key, item in value.items.items()})
    if kind and isinstance(value, Unknown):
        return replace(value, is_float=True) if kind.is_float else value
    if not kind or not isinstance(value, int | float):
        return value
    if kind.is_float:
        return single(value) if kind.bits == 32 else float(value)
    if kind.bits == 1:
        return int(bool(value))
    if isinstance(value, float) and not abs(value) < 1 << max(32, kind.bits) - kind.signed:
        return (
            Unknown(f"(int){value:g}") if math.isfinite(value) else value
        )  # each machine has its own answer
    whole = wrapped(int(value), kind.bits, kind.signed)
    if kind.bits >= 32 and not kind.signed:
        return Unsigned(whole)
    return Long(whole) if kind.bits == 64 else whole


def held_as(value: Value, kind: Type, is_c: bool) -> Value:
    """As a variable, a parameter or a result of this type holds it."""
    number = None if kind.is_pointer else scalar(kind.name)
    if isinstance(value, int) and is_c and not number and kind.name != "auto":
        return Untyped(value)
    return converted(value, number)


def reinterpreted(value: Any, as_float: bool) -> Any:
    """The same 32 bits, read as the other kind of number."""
    if isinstance(value, Unknown):
        choices = tuple(reinterpreted(choice, as_float) for choice in value.choices)
        return replace(value, choices=choices, is_float=as_float)
    if isinstance(value, int) and as_float:
        return Single(bits_float(value))
    return float_bits(single(value)) if isinstance(value, float) and not as_float else value


_NAMED = "== eq,!= ne,< lt,>= ge,> gt,<= le,+ add,- sub,* mul,& and_,| or_,^ xor,>> rshift"
_OPERATORS = {sign: getattr(operator, name) for sign, name in map(str.split, _NAMED.split(","))}
_OPERATORS["<<"] = lambda a, b: a << min(b, 64)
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
    ">>>": lambda a, b: wrapped(a, 64 if isinstance(a, Long) else 32, signed=False) >> b,
}


def computed(sign: str, operands: list[Any], python: bool = False) -> int | float | None:
    """The result, or None where there is no knowing it. Outside Python, integers divide toward zero."""
    kinds = set(map(type, operands))
    if not all(isinstance(one, int | float) for one in operands) and (kinds, sign) != ({str}, "=="):
        return None
    try:
        if len(operands) == 1:
            result = getattr(operator, {"-": "neg", "+": "pos", "~": "invert"}[sign])(*operands)
        else:
            result = (_PYTHON_OPERATORS if python else _C_OPERATORS)[sign](*operands)
    except (KeyError, ArithmeticError, TypeError, ValueError):
        return None
    if Untyped in kinds and sign == "/" and all(isinstance(one, int) for one in operands):
        return None if operands[0] % operands[1] else Untyped(result)
    if not isinstance(result, int):
        return result if python or float in kinds else single(result)
    if abs(result) >= 1 << 64:
        return None
    if Untyped in kinds:
        return Untyped(result)
    is_exact = python or not all(isinstance(one, int) for one in operands)
    return int(result) if is_exact else _fitted(result, sign, operands)


def _fitted(result: int, sign: str, operands: list[int]) -> int | None:
    """An exact result, in the type that its operands give it. None where a wrap-around would change it."""
    is_long = any(isinstance(one, Long) for one in operands)
    is_unsigned = any(isinstance(one, Unsigned) or (one >= 1 << 31 and not is_long) for one in operands)
    if is_unsigned and min(operands) < 0 and sign not in ("+", "-", "*", "&"):
        return None
    if isinstance(result, bool):
        return int(result)
    if is_unsigned:
        return Unsigned(result) if 0 <= result < 1 << 32 else None
    if is_long:
        return Long(result) if result == wrapped(result, 64) else None
    if sign == "<<" and operands[1] < 32:  # as the alpha of a colour is
        return wrapped(result, 32)
    return result if result == wrapped(result, 32) else None


def operated(sign: str, values: list[Any], python: bool) -> "Value | None":
    """As `computed`, with logic, vectors and Python's lists."""
    match sign, values:
        case "!" | "&&" | "||", _ if all(isinstance(one, int | float) for one in values):
            return int({"!": not values[0], "&&": all(values), "||": any(values)}[sign])
        case _, [Record(kind="vector") as vector, int() | float() as number]:
            results = [computed(sign, [item, number], python) for item in vector.items.values()]
            return array((Unknown("") if one is None else one for one in results), "vector")
        case "+", [Record(kind="array" | "tuple") as a, Record() as b] if python and a.kind == b.kind:
            return array([*a.items.values(), *b.items.values()], a.kind) if len(a.items) <= 16 else None
        case "*", [Record(kind="array" | "tuple") as a, int(times)] if python:
            return array([*a.items.values()] * times, a.kind) if len(a.items) * times in range(65) else None
    return computed(sign, values, python)


_INTEGER = re.compile(r"([-+]?(?:0x[\da-f]{1,16}|0[bo]\d{1,64}|\d{1,22}))[ul]*")


@lru_cache(maxsize=1024)
def number_literal(text: str, python: bool = False) -> int | float | None:
    text = text.lower().replace("_", "").replace("'", "").strip()
    try:
        if whole := _INTEGER.fullmatch(text):
            number = int(whole[1], 8 if re.fullmatch(r"[-+]?0\d+", whole[1]) else 0)
            if "u" in text and number < 0:  # it wraps around, at a width that depends on the machine
                return None
            return Unsigned(number) if "u" in text else Long(number) if "l" in text else number
        digits = text.rstrip("fdlm")
        value = float.fromhex(digits) if "x" in digits else float(digits)
    except (ValueError, OverflowError):
        return None
    return single(value) if text.endswith("f") and not python else value

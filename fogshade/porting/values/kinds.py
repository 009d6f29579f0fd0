"""The values that replayed code computes with, besides numbers."""

import ctypes
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from ...legacy.floats import bits_float, float_bits
from .. import limits
from ..syntax.nodes import Type
from .numbers import FLOATS, Single, Untyped, cast, scalar

Value: TypeAlias = "float | Unknown | Array"


@dataclass(frozen=True)
class Unknown:
    """A value known only at run time."""

    text: str
    choices: tuple[float, ...] = ()  # numbers that it is known to take, its initial one first
    is_closed: bool = False  # it takes no others
    is_float: bool = False


@dataclass(frozen=True)
class Array:
    """What an array holds, or what lies where a pointer points. It is never changed in place."""

    items: tuple[Value, ...] = ()
    is_open: bool = False  # it may have more items
    owners: frozenset[Any] = frozenset()  # the variables that may change if it does
    is_tuple: bool = False
    is_vector: bool = False  # x, y and z, or r, g and b, name its items
    position: int | None = None  # of a java.nio buffer

    def put(self, at: int, values: Iterable[Value]) -> "Array":
        before = (*self.items[:at], *[Unknown("")] * (at - len(self.items)), *values)
        return replace(self, items=before + self.items[len(before) :])


def choices_of(value: Any) -> tuple[float, ...]:
    return value.choices if isinstance(value, Unknown) else (value,) if isinstance(value, int | float) else ()


def blurred(value: Any, text: str) -> Value:
    """The value after something unknown may have changed it. What it held stays among its choices."""
    if not isinstance(value, Array):
        return Unknown(text, choices_of(value))
    items = tuple(blurred(one, f"{text}[{at}]") for at, one in enumerate(value.items))
    return replace(value, items=items, is_open=True)


def joined(values: list[Any], text: str, is_partial: bool = False) -> Value:
    """What is sure of something that holds any of these. Partial arrays each give some of its items."""
    if all(value == values[0] for value in values):
        return values[0]
    if arrays := [value for value in values if isinstance(value, Array)]:
        count = (max if is_partial else min)(len(one.items) for one in arrays)
        columns = ([one.items[at] for one in arrays if at < len(one.items)] for at in range(count))
        items = tuple(joined(column, f"{text}[{at}]") for at, column in enumerate(columns))
        owners = frozenset().union(*(one.owners for one in arrays))
        whole = replace(arrays[0], items=items, is_open=True, owners=owners)
        return whole if len(arrays) == len(values) else blurred(whole, text)
    choices = tuple(dict.fromkeys(choice for value in values for choice in choices_of(value)))
    is_closed = all(isinstance(one, int | float) or getattr(one, "is_closed", False) for one in values)
    return Unknown(text, choices[: limits.CHOICES], is_closed and len(choices) <= limits.CHOICES)


def converted(value: Any, kind: Any) -> Value:
    """As a cast to a scalar type converts it."""
    if kind and isinstance(value, int | float):
        return Unknown(f"(int){value:g}") if (number := cast(value, kind)) is None else number
    return replace(value, is_float=True) if isinstance(value, Unknown) and kind in FLOATS else value


def held(value: Any, kind: Type, name: str, is_c: bool) -> Value:
    """As a variable of this type holds it."""
    if isinstance(value, Array):
        zeros = (0,) * (kind.size - len(value.items)) if scalar(kind.name) and not value.is_open else ()
        items = tuple(held(one, Type(kind.name), "", is_c) for one in value.items + zeros)
        is_braced = name and kind.number and len(items) == 1  # float a{2}
        return items[0] if is_braced else replace(value, items=items)
    if kind.size:
        return Array(is_open=True)
    if not kind.number:
        return Untyped(value) if type(value) is int and is_c and kind.name != "auto" else value
    if isinstance(value, Unknown) and kind.number not in FLOATS and re.search(r"\d\.|\.\d", value.text):
        value = replace(value, text=name)  # its expression would not show that it is truncated
    return converted(value, kind.number)


def reinterpreted(value: Any, kind: Any) -> Any:
    """The same 32 bits, read as another scalar type."""
    if isinstance(value, Unknown):
        choices = choices_of(joined([reinterpreted(one, kind) for one in value.choices] or [None], ""))
        return replace(value, choices=choices, is_float=kind in FLOATS)
    is_half_a_double = type(value) is float and kind not in FLOATS
    if isinstance(value, Untyped) or is_half_a_double or ctypes.sizeof(kind) < 4:
        return Unknown("", is_float=is_half_a_double)
    if isinstance(value, int) and kind in FLOATS:
        return Single(bits_float(value))
    return converted(float_bits(value) if isinstance(value, Single) and kind not in FLOATS else value, kind)

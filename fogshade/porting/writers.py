"""Well-known library routines that write to an argument."""

import re
from typing import Any

from . import library, limits
from .memory import Memory, named
from .values import Location, Pointer, Record, array, binary, converted, is_number, reinterpreted, scalar

Argument = tuple[Any, Location | None, Any]  # its keyword or None, its location, its value


def target_of(argument: Argument) -> Location | None:
    """What a function could change through this argument."""
    _, location, value = argument
    return value.location if isinstance(value, Pointer) else location if isinstance(value, Record) else None


def written(memory: Memory, name: str, arguments: list[Argument], values: list[Any]) -> bool:
    """Do what the routine does. False if it is none of those known here."""
    places = [location for _, location, _ in arguments if location]
    if name == "swap" and len(places) == len(values) == 2:
        memory.write(places[0], arguments[1][2])
        memory.write(places[1], arguments[0][2])
        return True
    is_last = re.fullmatch(r"Vector4?(?:Copy|Scale)", name)  # these of Quake's macros write to their last
    target = target_of(arguments[-1 if is_last else 0]) if values else None
    if not target:
        return False
    if name in ("memcpy", "memmove", "CopyMemory") and len(values) == 3:
        _copy(memory, target, target_of(arguments[1]) or (), values[1], values[2])
        return True
    result = library.projection(name) or _vector(name, values)
    if name.startswith("Vector") and isinstance(result, Record) and result.is_array:  # alpha may stay
        for at, item in zip(result.keys, result.values, strict=True):
            memory.write((*target, at), converted(item, scalar("float")))
    elif result is not None:
        memory.write(target, result)
    return result is not None


def _vector(name: str, values: list[Any]) -> Any:
    first = values[0]
    if re.fullmatch(r"Vector4?Set", name):
        return array(values[1:])
    if re.fullmatch(r"Vector4?Copy", name) and len(values) == 2:
        return first
    if name == "VectorClear":
        return array((0, 0, 0))
    if not isinstance(first, Record) or not first.is_array:
        return None
    if re.fullmatch(r"Vector4?Scale", name) and len(values) == 3:
        scaled = [binary("*", item, values[1]) for item in first.values]
        return None if None in scaled else array(scaled)
    if name == "fill" and len(values) == 2 and is_number(values[1]):  # Java's Arrays.fill
        return Record(fill=values[1], size=first.size)
    return None


def _copy(memory: Memory, target: Location, source: Location, value: Any, size: Any) -> None:
    (into, to), (table, start) = (_element(memory, location) for location in (target, source))
    is_short = isinstance(size, int) and size <= 4 * limits.LOOP_PASSES
    if into and table and is_short:
        for at, item in enumerate([memory.read((*table, start + at)) for at in range(size // 4)]):
            memory.write((*into, to + at), item)
        return
    kind, value = memory.scalar_of(memory.type_at(target)), named(source) if value is None else value
    memory.write(target, reinterpreted(value, kind.is_float) if kind else value)


def _element(memory: Memory, location: Location) -> tuple[Location, int]:
    """The flat array of floats that this points into, and the index; no location if there is none."""
    is_element = len(location) > 1 and isinstance(location[-1], int)
    is_element = is_element and not isinstance(memory.read(location), Record)
    location, index = (location[:-1], location[-1]) if is_element else (location, 0)
    table = memory.read(location)
    is_flat = isinstance(table, Record) and table.is_array and Record not in map(type, table.values)
    return location if is_flat and memory.scalar_of(memory.type_at(location)) == scalar(
        "float"
    ) else (), index

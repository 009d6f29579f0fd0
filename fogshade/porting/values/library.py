"""What well-known library functions do, for calls that the input does not define."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..apis import direct3d
from ..syntax.nodes import Call, path_to, sign_of
from .kinds import Array, Unknown, Value, converted, reinterpreted
from .numbers import Single, scalar

if TYPE_CHECKING:
    from .evaluator import Evaluator

_FLOAT = scalar("float")
_MATHS: dict[str, Callable[..., Any]] = {"min": min, "max": max}
_MATHS |= {name: getattr(math, name) for name in ("sqrt", "pow", "exp", "log", "fabs", "sin", "cos", "tan")}
_TO_BITS = r"(?i:(?:f|flt|float|single)_?(?:2|to|as)_?(?:raw)?(?:dw|dword|u?(?:int)?(?:32)?_?bits)|as_?dword)"
_SAME = r"value_ptr|wrap|new(?:Direct)?FloatBuffer|array|tuple"
_VECTOR = r"D3DX(?:COLOR|VECTOR[34])|[vV]ec(?:tor)?[34]f?|GLfloat_[34]|floats"
_ALLOCATE = r"(?:create|new)(?:Direct)?(?:Float|Byte)Buffer|allocate(?:Direct)?|\w+[aA]?llocFloat"
_BUFFER_METHODS = "put", "flip", "rewind", "clear", "position", "order", "asFloatBuffer", "limit"
_HARMLESS = re.compile(
    rf"(?!\w*Get)q?gl[A-Zu]\w*|\w*SetRenderState|fogvertex|f?print(?:f|ln)?|len|{_TO_BITS}"
)


def is_buffer_method(node: Call) -> bool:
    return node.name in _BUFFER_METHODS and node.parts[0].text not in ("", "this", "self")


def is_harmless(node: Call) -> bool:
    """Whether it changes none of its arguments, and calls nothing of the program's."""
    name = node.name
    is_pure = name.lower().removesuffix("f") in _MATHS or name in direct3d.MACROS or scalar(name)
    is_binding = node.parts[0].text.lower() == "gl" and "Get" not in name
    return bool(is_pure or is_binding or _HARMLESS.fullmatch(name))


def call(node: Call, values: list[Any], evaluator: "Evaluator") -> "Value | None":
    """Its result; None where there is no telling. `values` are those of its receiver and its arguments."""
    named = path_to(node.parts[0 if is_buffer_method(node) or len(values) == 1 else 1])[-1:]
    target = evaluator.variable(named[0]) if named else None
    match node.name, values:
        case "memcpy", [_, _, Array(items=(value,)), _] if target and target.declared.type.number:
            return evaluator.assign(named[0], reinterpreted(value, target.declared.type.number))
        case name, _ if name.endswith("SetRenderState"):  # which succeeds
            return 0
        case "data", [Array() as vector]:
            return vector
        case name, _ if target and (matrix := direct3d.projection(name)):
            return evaluator.assign(named[0], matrix)
        case name, [Array(position=int(position)) as buffer, *given] if is_buffer_method(node):
            changed = _after_method(name, buffer, position, given)
            if target:
                evaluator.change(target, changed)
            return changed
    plain = [value for value, part in zip(values, node.parts, strict=True) if sign_of(part) != ":"]
    return _result(node.name, plain[1:], evaluator.source.language == "python")


def _result(name: str, given: list[Any], python: bool) -> "Value | None":
    is_float_color = name in ("Color4", "Color4f") and Single in map(type, given)  # it may take bytes too
    match given:
        case [value] if re.fullmatch(_TO_BITS, name):
            return reinterpreted(converted(value, _FLOAT), scalar("dword"))
        case [value] if kind := scalar("double" if python and name == "float" else name):
            return converted(value, kind)
        case [value] if re.fullmatch(_SAME if isinstance(value, Array) else "getgdesc", name):
            return value
        case [_, _, _] | [_, _, _, _] if re.fullmatch(_VECTOR, name) or is_float_color:
            return Array(tuple(converted(one, _FLOAT) for one in given), is_vector=True)
        case _ if re.fullmatch(_ALLOCATE, name):
            return Array(position=0)
    function = direct3d.MACROS.get(name) or _MATHS.get(name.lower().removesuffix("f"))
    try:
        value = function(*given) if function and all(isinstance(one, int | float) for one in given) else None
    except (ArithmeticError, TypeError, ValueError):
        return None
    kinds = set(map(type, given))
    if value is None or name in direct3d.MACROS or python or not kinds & {float, Single}:
        return value
    return converted(value, _FLOAT) if name.endswith("f") or float not in kinds else float(value)


def _after_method(name: str, buffer: Array, position: int, given: list[Any]) -> Array:
    """A java.nio buffer after one of its methods."""
    match name, given:
        case "put", [int(at), value] if 0 <= at < 16:
            return buffer.put(at, [converted(value, _FLOAT)])
        case "put", [values] if not getattr(values, "is_open", False):
            added = [converted(one, _FLOAT) for one in getattr(values, "items", [values])]
            return replace(buffer.put(position, added), position=position + len(added))
        case ("position", [0]) | ("flip" | "rewind" | "clear", []):
            return replace(buffer, position=0)
    is_lost = name in ("put", "position")
    return replace(buffer.put(0, [Unknown("")] * 16), position=16) if is_lost else buffer

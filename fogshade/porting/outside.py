"""Calls that are not followed: what a library computes, and what an unknown function may change."""

from . import library
from .evaluator import Evaluator
from .outline import Unit
from .program import SELF
from .syntax import NOTHING, Call, Keyed, Node
from .values import Pointer, Record, Value, converted, scalar


def library_call(node: Call, evaluator: Evaluator) -> "Value | None":
    """Its result; None unless it is a well-known function with enough known arguments."""
    receiver, given, memory = node.parts[0], node.arguments, evaluator.memory
    if (matrix := library.projection(node.name)) and given:
        memory.change(evaluator.followed(given[0]), matrix)
        return matrix
    if node.name == "memcpy" and len(given) == 3:
        return _copied(given, evaluator)
    is_buffer, is_known = library.is_buffer_method(node), library.is_known(node.name)
    if any(one.targets for one in given) or not (is_buffer or is_known):
        return None
    owner = evaluator.passed(receiver) if is_buffer or not given else None
    held = memory.load(owner) if isinstance(owner, Pointer) else owner
    values = [evaluator.value(one) for one in given if not isinstance(one, Keyed)]
    if node.name == "abs" and evaluator.language == "c" and not evaluator.has_references:
        values = [converted(one, scalar("int")) for one in values]  # only C++ has one for floats
    if not isinstance(held, Record):
        return library.result(node.name, values, evaluator.language == "python")
    if held.kind != "buffer":
        return library.result(node.name, [held, *values], evaluator.language == "python")
    changed = library.after_method(node.name, held, values)
    if changed and isinstance(owner, Pointer):
        memory.change(owner, changed)
        return owner
    return changed


def _copied(given: tuple[Node, ...], evaluator: Evaluator) -> "Value | None":
    """memcpy of one number's bits."""
    target, source = map(evaluator.passed, given[:2])
    if not (isinstance(target, Pointer) and isinstance(source, Pointer)):
        return None
    if target.is_alias or source.is_alias or target.keys or not scalar(target.type.name):
        return None
    source = source._replace(type=target.type, is_view=True)
    if (value := evaluator.memory.load(source)) is not None:
        evaluator.memory.change(target, value)
    return value


def unknown_call(node: Call, evaluator: Evaluator, meanings: list[Unit]) -> None:
    """It may write through any pointer that it is handed, and in C++ or as a macro to any variable."""
    if library.is_harmless(node.name, node.parts[0].text):
        for one in node.arguments:
            evaluator.passed(one if one.has_effect else NOTHING)
        return
    may_refer = evaluator.has_references or (evaluator.language == "c" and node.name.isupper())
    may_refer &= not meanings or any(one.type.is_reference for unit in meanings for one in unit.parameters)
    for one in node.arguments:
        if one.has_effect or one.names & evaluator.frame.slice.deciding:
            evaluator.escape(one.parts[1] if isinstance(one, Keyed) else one, is_by_reference=may_refer)
    unsettle_receiver(node, evaluator)


def unsettle_receiver(node: Call, evaluator: Evaluator) -> None:
    receiver = node.parts[0]
    if receiver.text not in SELF and (receiver.calls or receiver.names & evaluator.frame.slice.deciding):
        evaluator.escape(receiver, is_by_reference=evaluator.language == "c")

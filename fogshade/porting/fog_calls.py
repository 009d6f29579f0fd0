"""A fog call in the code: its arguments as the API reads them, and the site that it belongs to."""

import re
from typing import Any

from ..legacy import gl
from . import apis, library, sites
from .apis.calls import Api, Elements, Place
from .devices import Entry
from .evaluator import Evaluator, Frame
from .findings import Findings, FogCall
from .memory import Local
from .syntax import Call, Keyed, Node
from .values import Pointer, Record, Unknown

# The calls that are about fog only for some states, and which argument names the state.
_STATE_AT = {"glEnable": 0, "glDisable": 0, "glHint": 0, "SetRenderState": -2, "SetTransform": -2}
_API_CONSTANT = re.compile(r"(?:\w+\.)*(?:GL_|D3D)\w+|(?:EnableCap|RenderState)\.\w+")
_SCRATCH = Local(0, 0, "")


def is_fog_call(call: Call) -> bool:
    """Whether it is one, or may be once its arguments are known."""
    texts = [one.text for one in call.arguments]
    found = sites.recognised(call.name, call.parts[0].text, texts, is_defined=True)
    if not found:
        is_named = any(map(apis.FOG_STATE.fullmatch, texts))
        return is_named and "Get" not in call.name and not library.is_harmless(call.name, "")
    state = "".join((found[2] + texts)[_STATE_AT[found[1]] :][:1]) if found[1] in _STATE_AT else ""
    is_other = _API_CONSTANT.fullmatch(state) and apis.constant(state) is None
    return found[1] not in ("glBegin", "glEnd") and not is_other


def evaluated(
    node: Call, meant: tuple[Api, str, list[str]], evaluator: Evaluator, is_wrapper: bool
) -> FogCall:
    api, name, added = meant
    given = sorted(node.arguments, key=lambda one: isinstance(one, Keyed) and one.text.startswith("param"))
    given = [one.parts[1] if isinstance(one, Keyed) else one for one in given]
    values = [*map(int, added), *(_argument(one, evaluator) for one in given)]
    texts = [*added, *(one.text for one in given)]
    match name, values:
        case _, [pname, Elements() as listed, offset] if name.startswith("glFog"):  # JOGL
            rest = listed.values[offset:] if isinstance(offset, int) else (Unknown(listed.text),)
            values = [pname, Elements(rest, listed.text)]
        case "glFog", [_, Elements() as listed] if evaluator.language in ("java", "csharp"):  # an overload
            name += "iv" * all(isinstance(one, int) for one in listed.values)
        case "glEnable", [state, is_on] if is_wrapper:  # SetState(GL_FOG, on)
            name, values, texts = "glDisable" if is_on == 0 else name, [state], texts[1:]
        case _, [*_, Unknown(is_closed=True, choices=choices)] if set(choices) <= set(gl.MODES):
            values[-1] = evaluator.host.choose(lambda: choices)
    takes_floats = is_wrapper and name == "SetRenderState" and isinstance(values[-1], float)
    place = Place(evaluator.frame.unit.source.filename, node.line)
    is_typed = evaluator.language == "c" and not takes_floats
    return FogCall(api, name, values, texts, place, is_typed, evaluator.initial)


def _argument(node: Node, evaluator: Evaluator) -> Any:
    value, held = evaluator.passed(node), evaluator.memory.path.values
    if isinstance(value, Record):
        held[_SCRATCH], value = value, Pointer(_SCRATCH)
    if not isinstance(value, Pointer):
        return value
    items = enumerate(evaluator.memory.elements(value))
    held.pop(_SCRATCH, None)
    return Elements(
        tuple(Unknown(f"{node.text}[{at}]") if one is None else one for at, one in items), node.text
    )


def record(call: FogCall, node: Call, evaluator: Evaluator, findings: Findings, entry: Entry) -> None:
    """In an engine's own wrapper, the site is the call that names the state."""
    path, frame = evaluator.memory.path, evaluator.frame
    if call.field == "unknown":
        findings.note(call.place, "unreadable", "which parameter this sets is known only at run time.")
    is_named = any(map(apis.constant, call.texts[-2:][:1]))
    if call.field and not is_named and (outer := _naming_call(frame)):
        if call.name.startswith("glFog"):  # which is a fog call whatever it is handed
            findings.apply(call, path.device, Entry(entry.source), node)
        frame, node = outer
        texts = [one.text for one in node.arguments][-len(call.values) :]
        call = call._replace(place=Place(frame.unit.source.filename, node.line), texts=texts)
    path.device = findings.apply(call, path.device, entry, node)


def _naming_call(frame: Frame) -> tuple[Frame, Call] | None:
    while frame.caller and not any(apis.FOG_STATE.fullmatch(one.text) for one in frame.caller[1].arguments):
        frame = frame.caller[0]
    return frame.caller

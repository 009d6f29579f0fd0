"""Replays the output of `apitrace dump`: one numbered call to a line, with every value known."""

import re
from functools import lru_cache, reduce
from operator import or_
from typing import Any

from ..spelling import inert
from .apis import Apis, Devices, Elements
from .findings import Findings
from .names import constant, entry_point
from .text import COLOUR_CODE
from .values import Unknown, number_literal

_NAMED = re.compile(
    r"(?m)^[ \t]*(?:\d+ (?:@\d+ )?(?:\w+::)?\w+\(\w+ = |\w+\((?:pname|cap) = GL_|\w+::\w+\(this = )"
)
# Two patterns, because a search that begins with fixed text is many times faster.
_CALLS = (
    re.compile(r"gl(?:Fog[fix]v?(?:OES)?\(|P(?:ush|op)Attrib\(|(?:Enable|Disable|Hint)\(\w+ = GL_FOG).*"),
    re.compile(r"Set(?:RenderState\([^\n]{0,90}FOG|Transform\([^\n]{0,90}PROJECTION|FVF\(|VertexShader\().*"),
)
_HEAD = re.compile(r"[\s\d@]*(?:\w+::)?")  # so that a comment or a shader's source is no call
_DRAW = re.compile(r"(?: gl(?:Multi)?|::)(?:Draw(?!Buffer)|Begin\(|CallList|Rect|Bitmap)")
_ARGUMENT = re.compile(r"\w+ = (&?\{.*\}|[^,()]*)")
_ELEMENT = re.compile(r"[{,=]\s*([^{},=\s]+)\s*(?=[,}])")


def is_trace(text: str) -> bool:
    return bool(_NAMED.search(COLOUR_CODE.sub("", text[:20000])))


def replay_trace(text: str, findings: Findings) -> None:
    calls = Apis(findings, typed=False)
    spans = (call.span() for pattern in _CALLS for call in pattern.finditer(text))
    found = sorted(
        span for span in spans if _HEAD.fullmatch(text[max(0, span[0] - 80) : span[0]].rpartition("\n")[2])
    )
    devices: Devices = {}
    # A frame repeats the last one, so each state meets each call many times.
    known: dict[Any, Devices] = {}
    successors: dict[tuple[int, str], Devices] = {}
    line, done, drawn = 1, 0, None
    for start, end in found:
        line += text.count("\n", done, start)
        if devices is not drawn and _DRAW.search(text, done, start):
            drawn = findings.drawn(devices, surely=True)
        step = id(devices), text[start:end]
        if text.rfind("glBegin(", done, start) > text.rfind("glEnd(", done, start):
            opened = calls.replay(devices, "glBegin", [], line)
            calls.replay(opened, *_call(step[1]), line)
        else:
            if step not in successors:
                after = calls.replay(devices, *_call(step[1]), line)
                successors[step] = known.setdefault(tuple(device.key for device in after.values()), after)
            devices = successors[step]
        done = end
    if _DRAW.search(text, done):
        findings.drawn(devices, surely=True)
    findings.finish(devices.values())


def _call(text: str) -> tuple[str, list[Any]]:
    name, _, rest = text[:2000].partition("(")
    return entry_point(name) or name, [_value(value) for value in _ARGUMENT.findall(rest.partition(")")[0])]


@lru_cache(maxsize=1024)
def _value(text: str) -> Any:
    text = text.strip().removeprefix("&")
    if text.startswith("{"):
        return Elements(tuple(map(_value, _ELEMENT.findall(text))), inert(text))
    parts = [
        constant(part) if part[:1].isalpha() else number_literal(part, python=True)
        for part in text.split(" | ")
    ]
    if all(isinstance(part, int) for part in parts):
        return reduce(or_, parts)
    return Unknown(inert(text)) if len(parts) > 1 or parts[0] is None else parts[0]

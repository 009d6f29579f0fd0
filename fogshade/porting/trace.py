"""Replays the output of `apitrace dump`: one numbered call to a line, with every value known."""

import re
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any

from . import apis
from .apis.calls import FogCall, Place
from .devices import Device, Entry
from .findings import Findings
from .report import Site
from .syntax.sources import Source
from .values.kinds import Array

# Two patterns, because a search that begins with fixed text is many times faster.
_GL = r"gl(?:Fog(?:[fix]v?|FuncSGIS)(?:OES)?\(|P(?:ush|op)Attrib\(|(?:Enable|Disable|Hint)\(\w+ = GL_FOG).*"
_DIRECT3D = r"Set(?:RenderState\([^\n]{0,90}FOG|Transform\([^\n]{0,90}PROJECTION|FVF\(|VertexShader\().*"
_HEAD = re.compile(r"[\s\d@]*(?:\w+::)?")  # so that a comment or a shader's source is no call
_DRAW = re.compile(r"(?: gl(?:Multi)?|::)(?:Draw(?!Buffer)|Begin\(|CallList|Rect|Bitmap)")


def replay_trace(source: Source, findings: Findings) -> list[Site]:
    """A call that repeats an earlier one word for word is the same site."""
    text, entry, device = source.text, Entry(source, is_start=True), Device()
    spans = (call.span() for pattern in (_GL, _DIRECT3D) for call in re.finditer(pattern, text))
    successors: dict[object, Device] = {}  # a frame repeats the last one
    line, done = 1, 0
    for start, end in sorted(spans):
        if not _HEAD.fullmatch(text[max(0, start - 80) : start].rpartition("\n")[2]):
            continue
        line, written = line + text.count("\n", done, start), text[start:end]
        if _DRAW.search(text, done, start):
            entry.drawn.setdefault(device.key[0], device.slots)
        is_drawing = text.rfind("glBegin(", done, start) > text.rfind("glEnd(", done, start)
        if (step := (device.key, written, is_drawing)) not in successors or is_drawing:
            call = _call(written, Place(source.filename, line))
            before = replace(device, is_drawing=is_drawing)
            successors[step] = findings.apply(call, entry, (source, written), before)
        device, done = successors[step], end
    entry.left.append(device.slots)
    findings.entries.append(entry)
    return [site for site in findings.sites.values() if site.filename == source.filename]


def _call(text: str, place: Place) -> FogCall:
    name, _, rest = text[:2000].partition("(")
    texts = re.findall(r"\b(?!this)\w+ = (&?\{.*\}|[^,()]*)", rest.partition(")")[0])
    api = apis.opengl.API if name.startswith("gl") else apis.direct3d.API
    return FogCall(api, name.removesuffix("OES"), texts, list(map(_value, texts)), place)


def _value(text: str) -> Any:
    if "{" in text:
        return Array(tuple(map(_value, re.findall(r"[{,=]\s*([^{},=\s]+)\s*(?=[,}])", text))))
    text = text.strip("& ")
    parts: list[Any] = list(map(apis.literal, text.split(" | ")))
    return reduce(or_, parts) if all(isinstance(one, int) for one in parts) else apis.literal(text)

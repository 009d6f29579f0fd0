"""Replays the output of `apitrace dump`: one numbered call to a line, with every value known."""

import re
from dataclasses import replace
from functools import lru_cache, reduce
from operator import or_
from typing import Any

from . import apis
from .apis.calls import Elements, Place
from .devices import Device, Entry
from .findings import Findings, FogCall
from .report import Site
from .sources import Source
from .values import Unknown, number_literal

# Two patterns, because a search that begins with fixed text is many times faster.
_CALLS = (
    re.compile(
        r"gl(?:Fog(?:[fix]v?|FuncSGIS)(?:OES)?\(|P(?:ush|op)Attrib\(|(?:Enable|Disable|Hint)\(\w+ = GL_FOG).*"
    ),
    re.compile(r"Set(?:RenderState\([^\n]{0,90}FOG|Transform\([^\n]{0,90}PROJECTION|FVF\(|VertexShader\().*"),
)
_HEAD = re.compile(r"[\s\d@]*(?:\w+::)?")  # so that a comment or a shader's source is no call
_DRAW = re.compile(r"(?: gl(?:Multi)?|::)(?:Draw(?!Buffer)|Begin\(|CallList|Rect|Bitmap)")
_ARGUMENT = re.compile(r"\w+ = (&?\{.*\}|[^,()]*)")
_ELEMENT = re.compile(r"[{,=]\s*([^{},=\s]+)\s*(?=[,}])")


def replay_trace(source: Source, findings: Findings) -> list[Site]:
    """A call that repeats an earlier one word for word is the same site."""
    text, entry, device = source.text, Entry(source, is_start=True), Device()
    spans = (call.span() for pattern in _CALLS for call in pattern.finditer(text))
    # A frame repeats the last one, so each device meets each call many times.
    successors: dict[tuple[object, ...], Device] = {}
    line, done = 1, 0
    for start, end in sorted(spans):
        if not _HEAD.fullmatch(text[max(0, start - 80) : start].rpartition("\n")[2]):
            continue
        line += text.count("\n", done, start)
        if _DRAW.search(text, done, start):
            entry.drawn.setdefault(device.key[0], device.slots)  # type: ignore[arg-type]
        written = text[start:end]
        place, step, site = Place(source.filename, line), (*device.key, written), (source, written)
        if text.rfind("glBegin(", done, start) > text.rfind("glEnd(", done, start):
            findings.apply(_call(written, place), replace(device, is_drawing=True), entry, site)
        else:
            if step not in successors:
                successors[step] = findings.apply(_call(written, place), device, entry, site)
            device = successors[step]
        done = end
    entry.left.append(device.slots)
    findings.entries.append(entry)
    return [site for site in findings.sites.values() if site.filename == source.filename]


def _call(text: str, place: Place) -> FogCall:
    name, _, rest = text[:2000].partition("(")
    texts = _ARGUMENT.findall(rest.partition(")")[0])
    api, name = apis.entry_point(name) or (apis.APIS[0], name)
    return FogCall(api, name, list(map(_value, texts)), texts, place)


@lru_cache(maxsize=1024)
def _value(text: str) -> Any:
    text = text.strip().removeprefix("&")
    if text.startswith("{"):
        return Elements(tuple(map(_value, _ELEMENT.findall(text))), text)
    parts = [
        apis.constant(one) if one[:1].isalpha() else number_literal(one, True) for one in text.split(" | ")
    ]
    if all(isinstance(part, int) for part in parts):
        return reduce(or_, parts)
    return Unknown(text) if len(parts) > 1 or parts[0] is None else parts[0]

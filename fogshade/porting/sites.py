"""Lists a file's fog calls. Those that no replay has met are found by their spelling, so none is missed."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from . import apis
from .apis.calls import FogCall, Place, Setting
from .devices import Device, Entry, Slots
from .findings import Findings
from .report import Site
from .syntax.program import Program
from .syntax.sources import Source
from .syntax.text import arguments_at, without_strings

_CALL = re.compile(r"(?:\b(\w+)(?:\.|->|::))?\b([A-Za-z_]\w*+)(\s*\()")
# Basic and Haskell need no brackets, Lisp puts one first, and Euphoria writes c_proc(glFogi, {...}).
_UNREAD_CALL = r"(?i)(?:\b(\w+)[.:])?\b(\w*(?:fog[fix]?v?|able|hint|SetRenderState))\b(\s*\(|,\s*\{|[ \t]+)"
_DECLARING = re.compile(r"(?i)\b(?:def|void|procedure|function|sub|fn|func|HRESULT|\w*API\w*)[ \t*]+[\w:.]*$")
_NOTES = {
    "language_not_read": "this language is not read: its fog calls are listed, with any literal values.",
    "never_runs": "with the values in the input, no fog call runs; their literal values are read.",
    "unreadable": "the code around this call is not followed.",
}


def listed(program: Program, source: Source, parsed: set[Place], findings: Findings) -> Iterator[Site]:
    """`parsed` has the places of the calls that a replay meets if they can run."""
    found = [site for site in findings.sites.values() if site.filename == source.filename]
    replayed: Counter[object] = Counter((site.line, site.field) for site in found)
    lines, rest = {site.line for site in found}, []
    for call in _spelled(source, program.preprocessed(source).every_arm if source.is_read else source.code):
        replayed[call.place.line, call.field] -= 1
        is_resolved = call.field == "unknown" and call.place.line in lines
        if replayed[call.place.line, call.field] < 0 and not is_resolved:
            rest.append(call)
    found += _not_replayed(source, rest, parsed, findings)
    written = {(call.place.line, call.field): call.expression for call in _spelled(source, source.code)}
    counts = Counter((site.line, site.field) for site in found)
    for site in sorted(found, key=lambda site: site.line):  # with its expression before macros are expanded
        text = written.get((site.line, site.field)) if counts[site.line, site.field] == 1 else None
        function = program.outline(source).function_on(site.line) if source.is_read else ""
        yield replace(site, expression=text or site.expression, function=function)


def _not_replayed(source: Source, calls: list[FogCall], parsed: set[Place], findings: Findings) -> list[Site]:
    """Their order is not known, so a setting is sure only where all of them agree on it."""
    has_fog = any(site.field != "enabled" or site.value for site in findings.sites.values())
    apart, slots = Findings(), Slots()
    for number, call in enumerate(calls):
        changes = apart.apply(call, Entry(source), number, Device()).slots
        if (has_fog and call.place in parsed) or call.field == "unknown":  # as in a binding's own glFogf
            continue
        code = "unreadable" if source.is_read else "language_not_read"
        code = "never_runs" if call.place in parsed else code
        findings.note((call if code == "unreadable" else calls[0]).place, code, _NOTES[code])
        for key, new in changes.items():
            old = slots.setdefault(key, new)
            if key[1] == "enabled":
                slots[key] = old if old.value else new
            elif old != new:
                slots[key] = Setting(old.value, f"one of several, as at line {new.place.line}", old.place)
    findings.entries.append(Entry(source, left=[slots]))
    return list(apart.sites.values())


def _spelled(source: Source, code: str) -> Iterator[FogCall]:
    """Only literal arguments have values."""
    skeleton, line, counted = without_strings(code, source.language), 1, 0
    for found in _near_signs(skeleton) if source.is_read else re.finditer(_UNREAD_CALL, skeleton):
        rest = code[found.end() : found.end() + 200].partition("\n")[0].strip()
        unbracketed = re.split(r"\s*,\s*|\s+", rest.rstrip(")") if "(" not in rest else rest, maxsplit=1)
        texts = list(filter(None, arguments_at(code, found.end())[0] if found[3].strip() else unbracketed))
        name, words = (found[2], texts) if source.is_read else apis.opengl.respelled(found[2], texts)
        meant = apis.recognised(name, found[1] or "", texts, may_wrap=source.is_read)
        is_declared = _DECLARING.search(skeleton, max(0, found.start() - 80), found.start(2))
        if meant and not is_declared and not re.match(r"\w+(?: +\*?\w|\s*:[^:])", "".join(texts[:1])):
            line, counted = line + code.count("\n", counted, found.start()), found.start()
            if (call := meant.given(texts, list(map(apis.literal, words)))).field:
                yield call._replace(place=Place(source.filename, line))


def _near_signs(skeleton: str) -> list[re.Match[str]]:
    """The calls that begin shortly before a sign of fog. Trying every call of a large file is slow."""
    spans = ((max(0, sign.start() - 160), sign.end() + 40) for sign in apis.SIGN.finditer(skeleton))
    found = {call.start(2): call for span in spans for call in _CALL.finditer(skeleton, *span)}
    return [found[start] for start in sorted(found)]

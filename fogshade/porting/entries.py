"""Finds every fog call of a program, and replays the functions in which its fog begins."""

from collections import Counter
from dataclasses import replace

from . import apis, limits, sites
from .apis.calls import Place, Setting
from .devices import Device, Entry, Slots
from .findings import Findings, FogCall
from .fog_calls import is_fog_call
from .outline import Unit
from .program import Program
from .replay import Knowledge, Run
from .report import Site
from .sources import Source


def survey(sources: list[Source], findings: Findings) -> list[Site]:
    """Fills `findings`, and gives the sites in order."""
    program = Program(sources)
    foggy = [source for source in sources if not source.is_trace and sites.has_sign(source)]
    macros = {name for source in foggy if source.is_header for name in sites.fog_macros(source)}
    foggy = [one for one in sources if one in foggy or (one.is_read and any(map(one.mentions, macros)))]
    spelled = {
        one: list(sites.spelled(one, program.every_arm(one) if one.is_read else one.code)) for one in foggy
    }
    units = [unit for one in foggy if one.is_read for unit in _setting_fog(program, one, bool(spelled[one]))]
    known = Knowledge(program)
    for unit in _entries(known, units):
        _replay(known, unit, findings)
    reached = Counter(Place(site.filename, site.line) for site in findings.sites.values())
    missed = Counter(call.place for calls in spelled.values() for call in calls) - reached
    if missed:  # they may lie in branches that the input's own values rule out
        has_fog = any(site.field != "enabled" or site.value for site in findings.sites.values())
        spare = Findings() if has_fog else findings
        for unit in units:
            if any((unit.source.filename, call.line) in missed for call in unit.body.calls):
                _replay(known, unit, spare, every_branch=True)
        findings.sites = spare.sites | findings.sites
        if spare is findings and findings.sites:
            advice = "with the values in the input, no fog call runs; every branch is read."
            findings.note(min(missed), "never_runs", advice)
    return [site for source, calls in spelled.items() for site in _listed(program, source, calls, findings)]


def _setting_fog(program: Program, source: Source, has_calls: bool) -> list[Unit]:
    outline = program.outline(source)
    units = outline.units_with(sites.SIGN) + outline.units_with("D3DTS_PROJECTION" if has_calls else "$^")
    for alias in sites.ALIAS.findall(outline.code):
        units += program.units_in(source, alias)
    found = (
        unit if unit.name or unit.is_member else outline.script
        for unit in units
        if any(map(is_fog_call, unit.body.calls))
    )
    return [unit for unit in dict.fromkeys(found) if not apis.is_known(unit.name)]


def _entries(known: Knowledge, units: list[Unit]) -> list[Unit]:
    """Climbs from the functions that set fog to their callers. Gives those with callers still unknown."""
    program, entries = known.program, []
    known.foggy |= dict.fromkeys(units)
    for level in range(limits.CALLER_LEVELS + 1):
        above = []
        known.foggy_names = {unit.name for unit in known.foggy}
        for unit in units:
            callers, is_all = program.callers(unit) if level < limits.CALLER_LEVELS else ([], False)
            needed = known.slice(unit, frozenset(), True).needed
            if any(one.name in needed for one in unit.parameters):
                known.passing_on.add(unit.name)
            else:  # its callers add only the order
                near = [one for one in callers if one.is_short and len(callers) <= limits.CALLERS]
                callers, is_all = near, is_all and near == callers
            entries += [] if callers and is_all else [unit]
            above += [caller for caller in callers if caller not in known.foggy]
            known.foggy |= dict.fromkeys(callers)
        units = list(dict.fromkeys(above))
    known.foggy_names = {unit.name for unit in known.foggy}
    known.slice.cache_clear()
    return sorted(entries, key=lambda unit: unit.place)


def _replay(known: Knowledge, unit: Unit, findings: Findings, every_branch: bool = False) -> None:
    """One with too many steps is replayed without the fog functions that it calls, and they by themselves."""
    if (unit, every_branch) in known.replayed:
        return
    known.replayed.add((unit, every_branch))
    sets_fog = any(map(is_fog_call, unit.body.calls))
    for follows_fog, steps in (
        (True, limits.STEPS // (1 if sets_fog else 3)),
        (False, 4 * limits.STEPS * sets_fog),
    ):
        run = Run(known, Entry(unit.source, unit.name in ("", "main", "Main", "WinMain")), findings)
        run.takes_every_branch, run.follows_fog = every_branch, follows_fog
        if (paths := run.replay(unit, steps)) is not None:
            run.entry.left += [path.device.slots for path in paths]
            findings.entries.append(run.entry)
            break
    else:  # its calls are left to be found by their spelling
        findings.sites = {key: site for key, site in findings.sites.items() if key[0] not in unit.body.calls}
        called = {call.name for call in unit.body.calls}
        run.unfollowed |= {one: None for one in known.foggy if one.name in called}
        if sets_fog:
            findings.note(unit.place, "simplified", "this has too many steps to follow.")
    for callee in run.unfollowed:
        _replay(known, callee, findings, every_branch)


def _listed(program: Program, source: Source, calls: list[FogCall], findings: Findings) -> list[Site]:
    """A file's sites: those that were replayed, and the rest by their spelling."""
    found = [site for site in findings.sites.values() if site.filename == source.filename]
    replayed: Counter[tuple[int, str | None]] = Counter((site.line, site.field) for site in found)
    lines = {site.line for site in found}
    unread: dict[str, list[FogCall]] = {}  # by function, so that it matters not which file that stands in

    def function_on(line: int) -> str:
        return program.outline(source).function_on(line) if source.is_read else ""

    for call in calls:
        replayed[call.place.line, call.field] -= 1
        is_open = call.field == "unknown" and call.place.line in lines
        if replayed[call.place.line, call.field] < 0 and not is_open:
            unread.setdefault(function_on(call.place.line), []).append(call)
    found += [site for group in unread.values() for site in _unread(source, group, findings)]
    written: dict[tuple[int, str | None], list[str]] = {}
    for call in sites.spelled(source, source.code):  # before macros are expanded
        written.setdefault((call.place.line, call.field), []).append(call.expression)
    counts = Counter((site.line, site.field) for site in found)
    listed = []
    for site in sorted(found, key=lambda site: site.line):
        texts = written.get((site.line, site.field), [])
        expression = texts[0] if len(texts) == counts[site.line, site.field] == 1 else site.expression
        listed.append(replace(site, expression=expression, function=function_on(site.line)))
    return listed


def _unread(source: Source, calls: list[FogCall], findings: Findings) -> list[Site]:
    """Calls whose order is not known. A setting is sure only where all of them agree on it."""
    apart, entry = Findings(), Entry(source)
    slots: Slots = {}
    for number, call in enumerate(calls):
        if source.is_read and call.field != "unknown":
            findings.note(call.place, "unreadable", "the code around this call is not followed.")
        for key, new in apart.apply(call, Device(), Entry(source), number).slots.items():
            if call.field == "unknown":  # most often a binding's own definition of glFogf
                continue
            old = slots.setdefault(key, new)
            if key[1] == "enabled":
                slots[key] = old if old.value else new
            elif old != new and not old.unresolved:
                slots[key] = Setting(
                    old.value, f"one of several values, as at line {new.place.line}", old.place
                )
    if not source.is_read:
        advice = "this language is not read: its fog calls are listed, and only literal values are known."
        findings.note(Place(source.filename, calls[0].place.line), "language_not_read", advice)
    entry.left.append(slots)
    findings.entries.append(entry)
    return list(apart.sites.values())

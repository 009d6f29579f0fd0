"""Finds the functions that set fog, and replays them from where their fog begins."""

import re

from . import apis, limits, sites
from .apis.calls import Place
from .findings import Findings
from .report import Site
from .syntax.outline import Unit
from .syntax.program import Program
from .syntax.sources import Source
from .values.runs import Run
from .values.slices import Foggy, needed, touched
from .values.variables import Variables

_CLUES = "Fog FOG fog depthcue range 2912 b60 B60 3156 c54 C54 SetRenderState"  # quicker to find than a sign
_ALIAS = r"\b(\w++) *= *(?:\w+\.)?(?:GL_FOG|D3DRS_FOG\w+)\b"  # a program's own name for fog state


def survey(sources: list[Source], findings: Findings) -> list[Site]:
    """Fills `findings`, and gives the sites in order."""
    program, files = Program(sources), _files_with_fog(sources)
    units = [unit for one in files if one.is_read for unit in _setting_fog(program, one)]
    (entries, foggy), variables = _entries(program, units), Variables(program)
    for unit in entries:
        run = Run(program, variables.lasting, foggy, findings)
        run.replay(unit)
        entries += [one for one in dict.fromkeys(run.unfollowed) if one not in entries]
    parsed = {Place(unit.source.filename, call.line) for unit in units for call in unit.body.calls}
    return [site for source in files for site in sites.listed(program, source, parsed, findings)]


def _files_with_fog(sources: list[Source]) -> list[Source]:
    """Those with a sign of it, or with a header's macro that has one."""
    likely = (one for one in sources if any(clue in one.text for clue in _CLUES.split()))
    signed = {one for one in likely if re.search(apis.SIGN if one.is_read else "(?i)fog", one.text)}
    headers = "\n".join(one.code for one in signed if one.is_header)
    defined = re.findall(r"#\s*define\s+(\w+)((?:\\\n|.)*)", headers)
    macros = {name for name, body in defined if apis.SIGN.search(body) and not apis.is_known(name)}
    return [one for one in sources if one in signed or (one.is_read and any(map(one.mentions, macros)))]


def _setting_fog(program: Program, source: Source) -> list[Unit]:
    outline = program.outline(source)
    aliases = "".join(rf"|\b{name}\b" for name in set(re.findall(_ALIAS, outline.script.code.text)))
    units = outline.units_with(f"{apis.SIGN.pattern}|D3DTS_PROJECTION{aliases}")
    found = (one for one in units if any(map(apis.is_fog_call, one.body.calls)))
    found = (one if one.name or one.is_member else outline.script for one in found)
    return [one for one in dict.fromkeys(found) if not apis.is_known(one.name)]


def _entries(program: Program, units: list[Unit]) -> tuple[list[Unit], Foggy]:
    """Climbs from these functions to their callers. Gives those with callers still unknown, and all met."""
    foggy, entries = Foggy(set(units)), []
    for level in range(limits.CALLER_LEVELS + 1):
        above: list[Unit] = []
        for unit in units:
            callers, is_all = program.callers(unit) if level < limits.CALLER_LEVELS else ([], False)
            names = needed(foggy.handed(unit.body.calls), touched(unit.body))
            if any(parameter.text in names for parameter in unit.parameters):
                foggy.passing_on.add(unit.name)
            else:  # its callers add only the order
                near = [one for one in callers if one.is_helper and len(callers) <= limits.CALLERS]
                callers, is_all = near, is_all and near == callers
            if not (callers and is_all):
                entries.append(unit)
            above += [caller for caller in callers if caller not in foggy.units]
            foggy.units.update(callers)
        units = above
    return sorted(entries, key=lambda unit: (unit.source.filename, unit.node.start_byte)), foggy

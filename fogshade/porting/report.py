"""What the porter returns."""

from dataclasses import dataclass, field, fields
from typing import Any

from ..fog import Fog

STATES_SHOWN = 20
_USUAL = "mode", "density", "start", "end", "color", "hint", "distance"


@dataclass(frozen=True)
class Note:
    filename: str
    line: int
    code: str  # a stable name for the kind of note, such as "never_enabled"
    message: str

    def __str__(self) -> str:
        return f"{self.filename}:{self.line}: {self.message}"


@dataclass(frozen=True)
class Site:
    """One call that sets, enables or disables fog."""

    filename: str
    line: int
    function: str  # that it stands in; "" outside any
    call: str  # such as glFogf
    field: str  # of Fog, or "enabled"; "unknown" if only the running program can tell
    expression: str  # as it is written
    value: Any = None  # as Fog spells it; None unless it is certain


@dataclass(frozen=True)
class State:
    """One fog that the code can draw with."""

    fog: Fog  # a field known only at run time holds its initial value if it has one, or else the default
    api: str  # "OpenGL", "Direct3D" or "IRIS GL"
    unresolved: dict[str, str] = field(default_factory=dict)  # field: expression
    lines: dict[str, int] = field(default_factory=dict)  # field: the line that sets it
    filenames: dict[str, str] = field(default_factory=dict)  # field: the file of that line
    initial: dict[str, str] = field(default_factory=dict)  # field: what other code could change it through

    def summary(self, names_files: bool = False) -> str:
        rows = []
        for declared in fields(Fog):
            name, value = declared.name, getattr(self.fog, declared.name)
            is_used = not self.fog.ignores(name) or ("mode" in self.unresolved and name in self.lines)
            if name in self.unresolved or (is_used and (name in _USUAL or value != declared.default)):
                shown = f"at run time: {self.unresolved[name]}" if name in self.unresolved else _shown(value)
                place = "the default" * (name not in self.unresolved and value == declared.default)
                if name in self.lines:
                    place = f"{self.filenames[name]}:" * names_files or "line "
                    place += str(self.lines[name])
                if name in self.initial:
                    place += f"; the initial value of {self.initial[name]}"
                rows.append(f"  {name:<10}{shown:<30}  {place}".rstrip())
        return "\n".join(rows)


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(f"{channel:.4g}" for channel in value)
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:.7g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Ported:
    details: list[State]  # at least one
    notes: list[Note]
    sites: list[Site]

    @property
    def states(self) -> list[Fog]:
        """Each fog that the code can draw with, the main one first."""
        return [state.fog for state in self.details]

    @property
    def fog(self) -> Fog:
        return self.details[0].fog

    @property
    def unresolved(self) -> dict[str, str]:
        """The fields that any state knows only at run time. `details` has them state by state."""
        found: dict[str, str] = {}
        for state in self.details:
            found = found | state.unresolved | found
        return found

    def summary(self) -> str:
        count, names_files = len(self.details), len({site.filename for site in self.sites}) > 1
        parts = [self._sites_by_field()] + [
            f"{state.api} fog{f', state {number} of {count:,}' * (count > 1)}\n{state.summary(names_files)}\n"
            for number, state in enumerate(self.details[:STATES_SHOWN], 1)
        ]
        parts += [f"... and {count - STATES_SHOWN:,} more.\n"] * (count > STATES_SHOWN)
        return "\n".join(parts + [_header_steps()] * any(state.api == "OpenGL" for state in self.details))

    def _sites_by_field(self) -> str:
        rows = [f"{len(self.sites):,} fog call{'s' * (len(self.sites) != 1)}"]
        for name in dict.fromkeys((*_USUAL[:5], *sorted(site.field for site in self.sites))):
            sites = [site for site in self.sites if site.field == name]
            values = list(dict.fromkeys(_shown(site.value) for site in sites if site.value is not None))
            values = values[:6] + ["others"] * (len(values) > 6)
            if unknown := sum(site.value is None for site in sites):
                values.append(f"not certain in {unknown:,} place{'s' * (unknown != 1)}")
            if sites or not any(name in state.lines for state in self.details):
                rows.append(f"  {name}: {' or '.join(values) or 'never set'}")
            for site in sites:
                place = f"{site.filename}:{site.line}" + f", in {site.function}" * bool(site.function)
                shown = site.call if name == "enabled" and site.value is not None else site.expression
                is_plain = site.value is None or _shown(site.value) == shown
                rows.append(f"    {place}: {shown}" + ("" if is_plain else f" -> {_shown(site.value)}"))
        return "\n".join(rows) + "\n"


def _header_steps() -> str:
    return (
        "To keep these calls as they are in a core-profile or ES program:\n"
        "  1. Run `fogshade export c -o fogshade.h`.\n"
        "  2. Include it after your OpenGL header in each file above. In one, first define"
        " FOGSHADE_IMPLEMENTATION.\n"
        "  3. Add fogshade_vertex_glsl() and fogshade_fragment_glsl() to your shaders' source, and call\n"
        "     fog_vertex(eye) and fog_fragment(color) in them.\n"
        "  4. Call fogshade_upload(program) before you draw.\n"
    )

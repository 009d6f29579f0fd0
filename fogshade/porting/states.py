"""Puts together what each function does to the fog, and gives the states that the program can draw with."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from ..fog import Fog
from .apis import APIS, direct3d, irisgl
from .apis.calls import Api, Place, Setting, Settings
from .devices import MANY, Entry, Slots
from .findings import Findings
from .report import State

_NUMBERS = "density", "start", "end"
_UNUSED = {
    "density": ("density_unused", "density has no effect: linear mode ignores it."),
    "start": ("start_end_unused", "start has no effect: {} mode ignores start and end."),
    "end": ("start_end_unused", "end has no effect: {} mode ignores start and end."),
    "vertex mode": ("vertex_mode_unused", "the vertex mode has no effect: a table mode takes its place."),
    "vertex distance": ("range_fog_unused", "range fog has no effect: it applies only to vertex fog."),
}
_UNSET = "not set in the input"
_SEVERAL = "whichever was set last: "


@dataclass(eq=False)
class _Part:
    """One entry's settings for one API."""

    entry: Entry
    drawn: list[Settings]
    left: list[Settings]

    @cached_property
    def always(self) -> set[str]:
        """The slots that it sets on every path that sets any."""
        ends = [set(settings) for settings in self.left] or [set()]
        return set.intersection(*ends)

    @cached_property
    def slots(self) -> set[str]:
        found = [item for settings in self.drawn + self.left for item in settings.items()]
        return {slot for slot, setting in found if slot != "enabled" or setting.value}

    def importance(self) -> tuple[bool, int, int]:
        """The main fog is where the program begins, or else where the most is set."""
        return self.entry.is_start and bool(self.slots), len(self.always - {"enabled"}), len(self.slots)


def _is_whole(slots: set[str]) -> bool:
    """Whether these make a fog by themselves."""
    return (
        "enabled" in slots and any(slot.endswith("mode") for slot in slots) and not slots.isdisjoint(_NUMBERS)
    )


def states(findings: Findings) -> list[State]:
    found = [state for api in APIS for state in _States(api, findings).states()]
    if len(found) > 1:
        places = [{Place(one.filenames[name], line) for name, line in one.lines.items()} for one in found[:2]]
        place = min(places[1] - places[0] or places[1] | places[0], default=Place("", 1))
        findings.note(place, "conditional", f"the code sets {len(found):,} separate fog states.")
    used = [key[0] for entry in findings.entries for slots in entry.left for key in slots]
    return found or [State(Fog("off"), (*used, APIS[0].name)[0])]


class _States:
    """Those of one API."""

    def __init__(self, api: Api, findings: Findings) -> None:
        def own(every: Iterable[Slots]) -> list[Settings]:
            return [{key[1]: one for key, one in slots.items() if key[0] == api.name} for slots in every]

        self._api, self._findings = api, findings
        parts = [_Part(entry, own(entry.drawn.values()), own(entry.left)) for entry in findings.entries]
        parts = [part for part in parts if any(part.drawn + part.left)]
        self._parts = sorted(parts, key=_Part.importance, reverse=True)
        every = [(part, settings) for part in parts for settings in part.drawn + part.left]
        self._switches = [(part, settings["enabled"]) for part, settings in every if "enabled" in settings]
        self._in_file: dict[object, set[str]] = {}
        for part in parts:
            self._in_file.setdefault(part.entry.source, set()).update(part.slots)

    def states(self) -> list[State]:
        found = [one for part in self._parts for own in self._lit(part) for one in self._completed(own, part)]
        meant = [settings for settings in found if set(settings) - {"enabled", *direct3d.SURROUNDINGS}]
        found = meant or [settings for settings in found if settings["enabled"].value]
        found = [self._with_mode(settings) for settings in _varying(found)]
        sure = [one for one in found if not any(map(_is_vague, one.values()))]
        found = [one for one in found if one in sure or not any(_covers(other, one) for other in sure)]
        self._note_switches(found)
        self._note_unused(found)
        distinct: dict[object, State] = {}
        for state in map(self._state, found):
            first = distinct.setdefault(_key(state), state)
            for name, text in state.unresolved.items():
                is_new = first.lines.get(name) != state.lines.get(name) and text not in first.unresolved[name]
                if is_new and len(first.unresolved[name] + text) < 80:
                    first.unresolved[name] += f"; or {text}"
        for state in distinct.values():
            self._note_state(state)
        # With no mode, Direct3D has no fog of its own, so that is not the main one.
        return sorted(
            distinct.values(), key=lambda one: self._api is direct3d.API and one.fog.distance == "coord"
        )

    def _beside(self, part: _Part) -> list[_Part]:
        """The other parts of its program."""
        source = part.entry.source
        return [one for one in self._parts if one is not part and not one.entry.source.is_apart_from(source)]

    def _lit(self, part: _Part) -> Iterator[Settings]:
        """Its settings wherever fog may be on."""
        enablers = {other for other, switch in self._switches if switch.value}
        others = enablers.intersection(self._beside(part))
        for settings in part.drawn + part.left:
            if "enabled" not in settings:
                is_end = any(settings is one for one in part.left)
                is_lit = (others and (is_end or not part.entry.is_start)) or part not in enablers
            else:  # one that leaves fog off may leave it ready for another to enable
                is_ready = settings in part.left and any(not _is_whole(other.slots) for other in others)
                is_lit = settings["enabled"].value or not enablers or (is_ready and part not in enablers)
            if is_lit and set(settings) - set(direct3d.SURROUNDINGS):
                yield settings

    def _completed(self, own: Settings, part: _Part) -> Iterator[Settings]:
        """With what other functions leave in the slots that this one does not set."""
        mine, others = set(own), self._beside(part)
        has_mode = any(slot.endswith("mode") and one.value != "none" for slot, one in own.items())
        if not has_mode and any(slot.endswith("mode") for one in others for slot in one.slots):
            others.append(part)  # it adjusts a fog, and may have run before
        is_first = part.entry.is_start and "enabled" in own and not mine.isdisjoint(_NUMBERS)
        options = []
        for slot in sorted({slot for one in others for slot in one.slots} - mine - {"enabled"}):
            donors = [one for one in others if any(slot in settings for settings in one.left)]
            donors = [one for one in donors if not self._is_elsewhere(one, part)] or donors
            donors = [one for one in donors if slot in one.always] or ([] if is_first else donors)
            values = list(dict.fromkeys(left[slot] for one in donors for left in one.left if slot in left))
            is_in_doubt = slot in direct3d.SURROUNDINGS and len(values) > 1
            if not values or is_in_doubt or (has_mode and slot.endswith("mode")):
                continue
            if slot.endswith("mode"):
                options.append([(slot, value) for value in values])
            elif len(values) == 1 and not all(self._is_rival(one, part, own) for one in donors):
                options.append([(slot, values[0])])
            elif values != [Setting(getattr(Fog(), slot, None))] and slot not in direct3d.SURROUNDINGS:
                places = ", ".join(
                    dict.fromkeys(f"{one.place.filename}:{one.place.line}" for one in values[:3])
                )
                options.append([(slot, replace(values[0], unresolved=f"{_SEVERAL}{places} or another"))])
        return (own | dict(added) for added in product(*options))

    def _is_elsewhere(self, donor: _Part, part: _Part) -> bool:
        """Whether they lie in two files that each make a whole fog."""
        files = {donor.entry.source, part.entry.source}
        return len(files) == 2 and all(_is_whole(self._in_file[file]) for file in files)

    def _is_rival(self, donor: _Part, part: _Part, own: Settings) -> bool:
        """Whether each makes a whole fog, so that neither need have run before the other."""
        are_whole = self._is_elsewhere(donor, part) or (_is_whole(set(own)) and _is_whole(donor.slots))
        return are_whole and not donor.entry.is_start

    def _with_mode(self, settings: Settings) -> Settings:
        """Numbers that the default mode would ignore show that a mode is chosen outside the input."""
        is_direct3d = self._api is direct3d.API
        ignored = [settings[name] for name in _NUMBERS[not is_direct3d :] if name in settings]
        has_mode = any(slot.endswith("mode") for part in self._parts for slot in part.slots)
        # A call with a parameter that glFog does not have may be the attempt to choose it.
        if has_mode or not ignored or self._findings.rejected & {"mode", "hint", "unknown"}:
            return settings
        if is_direct3d:
            return settings | {"table mode": Setting("exp" if "density" in settings else "linear", _UNSET)}
        return settings | {"mode": Setting("exp", _UNSET)}

    def _in_force(self, settings: Settings) -> tuple[Fog, set[str]]:
        """The fog, and the slots that have no effect on it."""
        fog, idle = self._api.fog({slot: one.value for slot, one in settings.items() if slot != "enabled"})
        modes = [
            one.unresolved for slot, one in settings.items() if slot.endswith("mode") and slot not in idle
        ]
        return fog, idle | {"enabled"} | {name for name in _NUMBERS if fog.ignores(name) and not any(modes)}

    def _state(self, settings: Settings) -> State:
        fog, idle = self._in_force(settings)
        state = State(fog, self._api.name)
        for slot, setting in settings.items():
            name = slot.split()[-1]
            if setting.place.line and (slot not in idle or (slot in _NUMBERS and fog.distance != "coord")):
                state.filenames[name], state.lines[name] = setting.place
            if slot not in idle and setting.unresolved:
                state.unresolved[name] = setting.unresolved
            elif slot not in idle and setting.initial:
                state.initial[name] = setting.initial
        return state

    def _note_switches(self, found: list[Settings]) -> None:
        note = self._findings.note
        for _, switch in self._switches:
            if switch.unresolved:
                advice = f"fog is enabled only if {switch.unresolved}; it is taken as on."
                note(switch.place, "conditional", advice)
        ends = [one.get("enabled") for part, switch in self._switches if switch.value for one in part.left]
        if ends and all(end and not end.value for end in ends) and ends[0]:
            advice = "fog is disabled from here on; the states are those that it had while enabled."
            note(ends[0].place, "disabled_at_end", advice)
        if not any(switch.value for _, switch in self._switches):
            places = [one.place for settings in found for one in settings.values() if one.place.line]
            if places:
                advice = f"fog is never enabled here; this is what {self._api.enabling} would give."
                note(min(places), "never_enabled", advice)
            elif self._switches:
                advice = "fog is only disabled here, and never enabled."
                note(self._switches[0][1].place, "never_enabled", advice)

    def _note_unused(self, found: list[Settings]) -> None:
        """Settings that no state reads."""
        unused: dict[tuple[str, Place], str] = {}
        used = set()
        for settings in found if self._api is not irisgl.API else ():
            fog, idle = self._in_force(settings)
            is_assumed = settings.get("mode") == Setting("exp", _UNSET)
            for slot in _UNUSED.keys() & settings.keys():
                is_idle = slot in idle or (is_assumed and fog.ignores(slot))
                if not is_idle or settings[slot].value in ("none", "planar"):
                    used.add((slot, settings[slot].place))
                elif fog.distance != "coord" or self._api is not direct3d.API:
                    unused[slot, settings[slot].place] = (
                        f"unless another file chooses linear, {fog.mode}" if is_assumed else fog.mode
                    )
        for slot, place in sorted(unused.keys() - used):
            self._findings.note(place, _UNUSED[slot][0], _UNUSED[slot][1].format(unused[slot, place]))

    def _note_state(self, state: State) -> None:
        fog, note = state.fog, self._findings.note
        places = {name: Place(state.filenames[name], line) for name, line in state.lines.items()}
        place = places.get("end") or max(places.values(), default=None) or self._switches[0][1].place
        for name, origin in state.initial.items():
            if "." in origin:  # a class's members are there to be set from other files
                advice = f"{name} has the initial value of {origin}, which code outside the input may change."
                note(places[name], "initial_value", advice)
        if MANY in state.unresolved.values():
            note(place, "simplified", "there are too many branches to keep their settings apart.")
        is_range = fog.mode == "linear" and not {"start", "end", "mode"} & set(state.unresolved)
        is_table = self._api is direct3d.API and (fog.hint, fog.distance) == ("nicest", "planar")
        if self._api is direct3d.API and fog.distance == "coord":
            advice = "the factor comes from each vertex (specular alpha, or a shader's oFog)"
            note(place, "factor_supplied_by_vertex", f"no fog formula applies: {advice}.")
        elif is_range and fog.start > fog.end and fog.distance not in ("signed", "window_z"):
            advice = "start is beyond end: the range is reversed, so fog thins with distance."
            note(place, "reversed_range", advice)
        elif is_range and is_table and 1e-30 < fog.end <= 1:  # less is an integer read as bits
            advice = 'if the projection is affine this is Z fog, on device depth: use distance="window_z"'
            note(place, "maybe_z_fog", f"table fog within 0..1, and no projection is known; {advice}.")


def _is_vague(setting: Setting) -> bool:
    return (setting.unresolved or "").startswith(_SEVERAL)


def _covers(sure: Settings, vague: Settings) -> bool:
    return all(slot == "enabled" or _is_vague(one) or sure.get(slot) == one for slot, one in vague.items())


def _varying(found: list[Settings]) -> list[Settings]:
    """Where one call sets both known and run-time numbers, a known one is only the initial value."""
    items = [
        (slot, one) for settings in found for slot, one in settings.items() if slot in (*_NUMBERS, "color")
    ]
    texts = {
        (slot, one.place, one.written): one.unresolved
        for slot, one in reversed(items)
        if one.unresolved and not _is_vague(one)
    }
    first = {(slot, one.place, one.written): one.value for slot, one in reversed(items) if not one.unresolved}

    def varied(slot: str, one: Setting) -> Setting:
        key = slot, one.place, one.written
        if key not in texts or _is_vague(one):
            return one
        return Setting(first.get(key, one.value), texts[key], one.place)

    return [{slot: varied(slot, one) for slot, one in settings.items()} for settings in found]


def _key(state: State) -> tuple[object, ...]:
    """Equal for states that differ only in run-time values."""
    unused = () if "mode" in state.unresolved else [name for name in _NUMBERS if state.fog.ignores(name)]
    values = (value for name, value in vars(state.fog).items() if name not in (*unused, *state.unresolved))
    return *values, frozenset(state.unresolved)

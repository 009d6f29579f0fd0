"""Puts together what each function does to the fog, and gives the states that the program can draw with."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ..fog import Fog
from . import advice
from .apis import APIS, direct3d
from .apis.calls import NUMBERS, Api, Place, Setting, Settings
from .apis.direct3d import SURROUNDINGS
from .devices import Entry
from .findings import Findings
from .report import State

_SEVERAL = "whichever was set last: "


class _Part:
    """One entry's settings for one API."""

    def __init__(self, entry: Entry, api: Api) -> None:
        both = [*entry.drawn.values(), *entry.left]
        self.all = [{slot: one for (name, slot), one in slots.items() if name == api.name} for slots in both]
        self.left, self.source, self.is_start = self.all[len(entry.drawn) :], entry.source, entry.is_start
        self.always = set.intersection(*[set(settings) for settings in self.left] or [set()])
        self.in_file: set[str] = set()  # the slots that any part of its file sets
        self.slots = {slot for one in self.all for slot in one if slot != "enabled" or one[slot].value}

    def is_elsewhere(self, other: "_Part") -> bool:
        """Whether they lie in two files that each make a whole fog."""
        return self.source is not other.source and _is_whole(self.in_file) and _is_whole(other.in_file)

    def importance(self) -> tuple[int, ...]:
        """The main fog is where the program begins, or else where the most is set."""
        places = {one.place for settings in self.all for one in settings.values()}
        counts = len(self.always - {"enabled"}), len(self.slots), len(places)
        return self.is_start and bool(self.slots), *counts


def _has_mode(slots: set[str]) -> bool:
    return any(slot.endswith("mode") for slot in slots)


def _is_whole(slots: set[str]) -> bool:
    """Whether these make a fog by themselves."""
    return "enabled" in slots and _has_mode(slots) and not slots.isdisjoint(NUMBERS)


def states(findings: Findings) -> list[State]:
    found = [state for api in APIS for state in _states(api, findings)]
    if len(found) > 1:
        first, second = ({*advice.places(state).values()} for state in found[:2])
        place = min(second - first or second | first, default=Place())
        findings.note(place, "conditional", f"the code sets {len(found):,} separate fog states.")
    used = [key[0] for entry in findings.entries for slots in entry.left for key in slots]
    return found or [State(Fog("off"), (*used, APIS[0].name)[0])]


def _states(api: Api, findings: Findings) -> list[State]:
    parts = [part for entry in findings.entries if any((part := _Part(entry, api)).all)]
    in_file: dict[object, set[str]] = {}
    for part in parts:
        part.in_file = in_file.setdefault(part.source, set())
        part.in_file |= part.slots
    parts.sort(key=_Part.importance, reverse=True)
    found = [one for part in parts for own in _lit(part, parts) for one in _completed(own, part, parts)]
    meant = [settings for settings in found if set(settings) - {"enabled", *SURROUNDINGS}]
    found = _varying(meant or [settings for settings in found if settings["enabled"].value])
    if not any(_has_mode(one.slots) for one in parts) and not findings.rejected & {"mode", "hint", "unknown"}:
        found = [_with_mode(api, settings) for settings in found]
    sure = [one for one in found if not any(map(_is_vague, one.values()))]
    found = [one for one in found if one in sure or not any(_covers(other, one) for other in sure)]
    distinct = _distinct([_state(api, settings) for settings in found])
    advice.on_switches(api, [(part.all, part.left) for part in parts], findings)
    advice.on_unused(api, found, findings)
    for state in distinct:
        advice.on_state(api, state, max(one.place for one in found[0].values()), findings)
    # With no mode, Direct3D has no fog of its own, so that is not the main one.
    return sorted(distinct, key=lambda one: api is direct3d.API and one.fog.distance == "coord")


def _is_vague(setting: Setting) -> bool:
    return (setting.unresolved or "").startswith(_SEVERAL)


def _covers(sure: Settings, vague: Settings) -> bool:
    return all(slot == "enabled" or _is_vague(one) or sure.get(slot) == one for slot, one in vague.items())


def _distinct(found: list[State]) -> list[State]:
    """States that differ only in run-time values are one, with the expressions of each."""
    kept: dict[object, State] = {}
    for state in found:
        unused = [name for name in NUMBERS if state.fog.ignores(name) and "mode" not in state.unresolved]
        values = (one for name, one in vars(state.fog).items() if name not in (*unused, *state.unresolved))
        first = kept.setdefault((*values, *sorted(state.unresolved)), state)
        for name, text in state.unresolved.items():
            if text not in first.unresolved[name] and len(first.unresolved[name] + text) < 80:
                first.unresolved[name] += f"; or {text}"
    return list(kept.values())


def _lit(part: _Part, parts: list[_Part]) -> Iterator[Settings]:
    """Its settings wherever fog may be on."""
    enablers, is_passive = [one for one in parts if "enabled" in one.slots], "enabled" not in part.slots
    others = [one for one in enablers if one is not part and not one.source.is_apart_from(part.source)]
    for at, settings in enumerate(part.all):
        is_end = at >= len(part.all) - len(part.left)
        if "enabled" not in settings:
            is_lit = is_passive or (others and (is_end or not part.is_start))
        else:  # one that leaves fog off may leave it ready for another to enable
            is_ready = is_end and is_passive and any(not _is_whole(one.slots) for one in others)
            is_lit = settings["enabled"].value or is_ready or not enablers
        if is_lit and set(settings) - set(SURROUNDINGS):
            yield settings


def _completed(own: Settings, part: _Part, parts: list[_Part]) -> Iterator[Settings]:
    """With what other functions leave in the slots that this one does not set."""
    others = [one for one in parts if one is not part and not one.source.is_apart_from(part.source)]
    has_mode, options = _has_mode({slot for slot, one in own.items() if one.value != "none"}), []
    if not has_mode and any(_has_mode(one.slots) for one in others):
        others.append(part)  # it adjusts a fog, and may have run before
    is_first = part.is_start and "enabled" in own and not own.keys().isdisjoint(NUMBERS)
    for slot in sorted({slot for one in others for slot in one.slots} - {"enabled", *own}):
        donors = [one for one in others if any(slot in settings for settings in one.left)]
        donors = [one for one in donors if not one.is_elsewhere(part)] or donors
        donors = [one for one in donors if slot in one.always] or ([] if is_first else donors)
        values = list(dict.fromkeys(left[slot] for one in donors for left in one.left if slot in left))
        # Where each makes a whole fog, neither need have run before the other.
        rivals = (one.is_elsewhere(part) or (_is_whole(set(own)) and _is_whole(one.slots)) for one in donors)
        are_rivals = all(rivals) and not any(one.is_start for one in donors)
        if "mode" in slot or (len(values) == 1 and not are_rivals):
            options.append([] if has_mode and "mode" in slot else [(slot, value) for value in values])
        elif values not in ([], [Setting(getattr(Fog(), slot, None))]) and slot not in SURROUNDINGS:
            places = ", ".join(dict.fromkeys(f"{one.place.filename}:{one.place.line}" for one in values[:3]))
            vague = Setting(values[0].value, f"{_SEVERAL}{places} or another", values[0].place)
            options.append([(slot, vague)])
    return (own | dict(added) for added in product(*filter(None, options)))


def _varying(found: list[Settings]) -> list[Settings]:
    """Where one call sets both known and run-time numbers, a known one is only the initial value."""
    made: dict[tuple[str, Place, str], list[Setting]] = {}
    varied: dict[int, Setting] = {}
    for slot, one in (item for settings in found for item in settings.items()):
        if slot in (*NUMBERS, "color") and one.call:
            made.setdefault((slot, one.place, one.call.expression), []).append(one)
    for (*_, written), group in made.items():
        if texts := [one.unresolved for one in group if one.unresolved]:
            first = min(group, key=lambda one: bool(one.unresolved))
            text = written if "?" in written else texts[0]
            varied |= dict.fromkeys(map(id, group), replace(first, unresolved=text))
    return [{slot: varied.get(id(one), one) for slot, one in settings.items()} for settings in found]


def _with_mode(api: Api, own: Settings) -> Settings:
    """Numbers that the default mode would ignore show that a mode is chosen outside the input."""
    if api is direct3d.API and not own.keys().isdisjoint(NUMBERS):
        return own | {"table mode": Setting("exp" if "density" in own else "linear", advice.UNSET)}
    return own | {"mode": Setting("exp", advice.UNSET)} if own.keys() & {"start", "end"} else own


def _state(api: Api, settings: Settings) -> State:
    fog, idle = advice.in_force(api, settings)
    state = State(fog, api.name)
    for slot, setting in settings.items():
        name = slot.split()[-1]
        if setting.place.line and (slot not in idle or (slot in NUMBERS and fog.distance != "coord")):
            state.filenames[name], state.lines[name] = setting.place
        if slot not in idle and setting.unresolved:
            state.unresolved[name] = setting.unresolved
        elif slot not in idle and setting.call and setting.call.initial:
            state.initial[name] = setting.call.initial
    return state

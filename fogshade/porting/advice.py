"""The notes on mistakes that show only in a whole program's states."""

from functools import partial

from ..fog import Fog
from .apis import direct3d, irisgl
from .apis.calls import NUMBERS, Api, Place, Setting, Settings
from .devices import MANY
from .findings import Findings
from .report import State

UNSET = "not set in the input"
_UNUSED = {
    "density": ("density_unused", "density has no effect: linear mode ignores it."),
    "start": ("start_end_unused", "start has no effect: {} mode ignores start and end."),
    "end": ("start_end_unused", "end has no effect: {} mode ignores start and end."),
    "vertex mode": ("vertex_mode_unused", "the vertex mode has no effect: a table mode takes its place."),
    "vertex distance": ("range_fog_unused", "range fog has no effect: it applies only to vertex fog."),
}


def places(state: State) -> dict[str, Place]:
    return {name: Place(state.filenames[name], line) for name, line in state.lines.items()}


def in_force(api: Api, settings: Settings) -> tuple[Fog, set[str]]:
    """The fog, and the slots that have no effect on it."""
    fog, idle = api.fog({slot: one.value for slot, one in settings.items() if slot != "enabled"})
    is_open = any(one.unresolved for slot, one in settings.items() if "mode" in slot and slot not in idle)
    return fog, idle | {"enabled"} | {name for name in NUMBERS if fog.ignores(name) and not is_open}


def on_switches(api: Api, parts: list[tuple[list[Settings], list[Settings]]], findings: Findings) -> None:
    """Each part has all of one function's settings, and those that it leaves."""
    ends: list[Setting] = []  # of the functions that enable it
    for every, left in parts:
        switches = [one["enabled"] for one in every if "enabled" in one]
        for switch in (one for one in switches if one.unresolved):
            message = f"fog is enabled only if {switch.unresolved}; it is taken as on."
            findings.note(switch.place, "conditional", message)
        if any(one.value for one in switches):
            ends += [one.get("enabled", Setting(True)) for one in left] or [Setting(True)]
    if ends and not any(end.value for end in ends):
        message = "fog is disabled from here on; the states are those that it had while enabled."
        findings.note(ends[0].place, "disabled_at_end", message)
    made = [one for every, _ in parts for settings in every for one in settings.values()]
    if not ends and any(one.call and one.call.field for one in made):
        is_set = any(one.call and one.call.field not in (None, "enabled") for one in made)
        message = f"fog is never enabled here{f'; this is what {api.enabling} would give' * is_set}."
        findings.note(min(one.place for one in made), "never_enabled", message)


def on_unused(api: Api, found: list[Settings], findings: Findings) -> None:
    unused, used = {}, set()
    for settings in found if api is not irisgl.API else ():
        (fog, idle), is_assumed = in_force(api, settings), settings.get("mode") == Setting("exp", UNSET)
        for slot, one in (item for item in settings.items() if item[0] in _UNUSED):
            if not (slot in idle or (is_assumed and fog.ignores(slot))) or one.value in ("none", "planar"):
                used.add((slot, one.place))
            elif fog.distance != "coord" or api is not direct3d.API:
                unused[slot, one.place] = "unless another file chooses linear, " * is_assumed + fog.mode
    for slot, place in sorted(unused.keys() - used):
        findings.note(place, _UNUSED[slot][0], _UNUSED[slot][1].format(unused[slot, place]))


def on_state(api: Api, state: State, elsewhere: Place, findings: Findings) -> None:
    fog, at = state.fog, places(state)
    note = partial(findings.note, at.get("end") or max(at.values(), default=elsewhere))
    for name, origin in state.initial.items():
        if "." in origin:  # a class's members are there to be set from other files
            message = f"{name} has the initial value of {origin}, which code outside the input may change."
            findings.note(at[name], "initial_value", message)
    if MANY in state.unresolved.values():
        note("simplified", "there are too many branches to keep their settings apart.")
    is_range = fog.mode == "linear" and not {"start", "end", "mode"} & set(state.unresolved)
    if api is direct3d.API:
        direct3d.check_state(fog, is_range, note)
    is_own = bool({"start", "end"} & set(at)) and fog.distance not in ("signed", "window_z")
    if is_range and is_own and fog.start > fog.end:
        note("reversed_range", "start is beyond end: the range is reversed, so fog thins with distance.")

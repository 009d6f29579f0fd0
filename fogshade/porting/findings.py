"""Gathers the states that the code draws with, and notes the mistakes that show only in a whole state."""

from collections.abc import Iterable
from typing import Any

from ..errors import FogError
from ..fog import Fog
from .devices import DIRECT3D, IRIS, OPENGL, Device, effective
from .report import Notes, Ported, State

_ENABLE = {
    OPENGL: "glEnable(GL_FOG)",
    DIRECT3D: "SetRenderState(D3DRS_FOGENABLE, TRUE)",
    IRIS: "fogvertex(FG_ON) or depthcue(TRUE)",
}


class Findings:
    def __init__(self, filename: str) -> None:
        self.notes = Notes(filename)
        self.has_call = False
        self._seen: dict[Any, Device] = {}
        self._surely_drawn: set[Any] = set()
        self._last: list[Device] = []

    def record(self, device: Device) -> None:
        if device.lines or device.switched:
            self._seen.setdefault(device.key, device)

    def drawn(self, devices: dict[str, Device], surely: bool) -> dict[str, Device]:
        """The devices after a place that draws, or only may."""
        if not surely:
            return {
                api: one if one.pending and one.pending.machine is one.machine else one.awaiting()
                for api, one in devices.items()
            }
        for device in devices.values():
            self.record(device)
            self._surely_drawn.add(device.key)
        return devices

    def finish(self, devices: Iterable[Device]) -> None:
        """The code ends with these."""
        for device in devices:
            self._last.append(device)
            self.record(
                device.but(assumed_on=True) if device.pending and device.pending.assumed_on else device
            )

    def result(self) -> Ported:
        if not self.has_call:
            reason = next((f" Line {note.line}: {note.message}" for note in self.notes.in_order()), "")
            raise FogError(
                f"no fog call found: looked for glFog, Direct3D's fog states, fogvertex and depthcue.{reason}"
            )
        states = [state for api in _ENABLE for state in self._states(api)]
        states = states or [State(Fog("off"), self._last[0].api if self._last else OPENGL, {}, {})]
        self._check_unused(states)
        distinct: dict[Any, State] = {}
        for state in states:
            distinct.setdefault(effective(state), state)
        states = list(distinct.values())
        for state in states:
            self._check(state)
        if len(states) > 1:
            line = min(
                set(states[1].lines.values()) - set(states[0].lines.values()), default=_line(states[1])
            )
            reason = "by its branches or as it goes on"
            self.notes.add(
                line, "conditional", f"the code sets {len(states):,} separate fog states, {reason}."
            )
        return Ported(states, self.notes.in_order())

    def _states(self, api: str) -> list[State]:
        seen = [(device, *device.state()) for device in self._seen.values() if device.api == api]
        if not any(is_on for _, _, is_on in seen):
            if dormant := [state for device, state, _ in seen if device.lines]:
                advice = f"fog is never enabled here; this is what {_ENABLE[api]} would give."
                self.notes.add(min(dormant[0].lines.values(), default=1), "never_enabled", advice)
            elif seen:
                self.notes.add(
                    seen[0][0].switched, "never_enabled", "fog is only disabled here, and never enabled."
                )
            return dormant
        lit = [(device, state) for device, state, is_on in seen if is_on or device.assumed_on]
        ends = [device for device in self._last if device.api == api]
        if ends and all(device.switched and device.machine.fog.mode == "off" for device in ends):
            advice = "fog is disabled from here on; the states are those that it had while enabled."
            self.notes.add(ends[0].switched, "disabled_at_end", advice)
        # Fog that is enabled before anything is set counts only if it is drawn with, or is all there is.
        meant = [state for device, state in lit if device.lines or device.key in self._surely_drawn]
        return meant or [state for _, state in lit]

    def _check_unused(self, states: list[State]) -> None:
        """Settings that no state's mode reads."""
        settings = [
            (name, line, state.fog.mode, "mode" in state.unresolved or not state.fog.ignores(name))
            for state in states
            for name, line in state.lines.items()
            if name in ("density", "start", "end") and state.api != IRIS
        ]
        used = {(name, line) for name, line, _, is_used in settings if is_used}
        for name, line, mode, _ in settings:
            if (name, line) in used:
                continue
            if name == "density":
                self.notes.add(line, "density_unused", "density has no effect: linear mode ignores it.")
            else:
                advice = (
                    f"{name} has no effect: {mode} mode ignores start and end, which only linear mode uses."
                )
                self.notes.add(line, "start_end_unused", advice)

    def _check(self, state: State) -> None:
        fog, add = state.fog, self.notes.add
        line = state.lines.get("end") or _line(state)
        is_range = fog.mode == "linear" and not {"start", "end"} & set(state.unresolved)
        if state.api == DIRECT3D and fog.distance == "coord":
            advice = "the factor comes from each vertex (specular alpha, or a shader's oFog)"
            add(line, "factor_supplied_by_vertex", f"no fog formula applies: {advice}.")
        elif is_range and fog.start > fog.end and fog.distance not in ("signed", "window_z"):
            add(
                line,
                "reversed_range",
                "start is beyond end: the range is reversed, so fog thins with distance.",
            )
        elif (
            is_range
            and state.api == DIRECT3D
            and (fog.hint, fog.distance) == ("nicest", "planar")
            and 1e-30 < fog.end <= 1  # less is an integer read as bits
        ):
            advice = 'if the projection is affine this is Z fog, on device depth: use distance="window_z"'
            add(line, "maybe_z_fog", f"table fog within 0..1, and no projection is known; {advice}.")


def _line(state: State) -> int:
    return max(state.lines.values(), default=1)

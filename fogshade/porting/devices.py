"""One API's state machine on one branch of the code, with what the machine cannot know."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..errors import FogError
from ..fog import Fog
from ..legacy import d3d9, gl, iris
from .report import State

OPENGL, DIRECT3D, IRIS = "OpenGL", "Direct3D", "IRIS GL"
_MACHINES: dict[str, Callable[[], Any]] = {OPENGL: gl.GLState, DIRECT3D: d3d9.D3D9State, IRIS: iris.IrisState}


@dataclass(frozen=True, eq=False)
class Device:
    """A slot is one setting. Its last word is the Fog field that it decides, as in "vertex mode"."""

    api: str
    machine: Any
    lines: dict[str, int] = field(default_factory=dict)  # the slots that have been set
    unknown: dict[str, str] = field(default_factory=dict)  # those set to run-time expressions
    pushed: tuple[tuple[frozenset[str], dict[str, int], dict[str, str]], ...] = ()  # by glPushAttrib
    switched: int = 0  # the line that last turned fog on or off
    # The state at the last place that may have drawn. It counts if one of its settings is then replaced.
    pending: "Device | None" = None
    is_complete: bool = False  # an entry point ended with it, so even a first choice of mode replaces it
    assumed_on: bool = False  # a function left it ready for another one to enable

    @classmethod
    def new(cls, api: str) -> "Device":
        return cls(api, _MACHINES[api]())

    @cached_property
    def key(self) -> tuple[Any, ...]:
        """Equal for devices that will behave alike."""
        return repr(vars(self.machine)), frozenset(self.unknown.items()), bool(self.lines), self.assumed_on

    def but(self, **changes: Any) -> "Device":
        """As dataclasses.replace, which is too slow to call for every line of a long trace."""
        changed = object.__new__(Device)
        vars(changed).update(vars(self), **changes)
        vars(changed).pop("key", None)
        return changed

    def awaiting(self, **marks: bool) -> "Device":
        """This device, with its present state as the pending one."""
        return self.but(pending=self.but(pending=None, **marks))

    def after(self, method: str, *args: Any) -> Any:
        """The machine after one call, which may raise FogError."""
        machine = object.__new__(type(self.machine))  # copy.copy takes several times as long
        vars(machine).update(vars(self.machine))
        getattr(machine, method)(*args)
        return machine

    def state(self) -> tuple[State, bool]:
        """The fog that this draws with once it is enabled, and whether it is."""
        fog = self.machine.fog
        is_on = fog.mode != "off"
        if not is_on:
            fog = self._enabled()
        lines, unknown = (self._by_field(slots, fog) for slots in (self.lines, self.unknown))
        if "mode" not in unknown:
            unknown = {name: text for name, text in unknown.items() if not fog.ignores(name)}
        if self.api == DIRECT3D and fog.distance == "coord":
            unknown = {name: text for name, text in unknown.items() if name == "color"}
            lines = {name: line for name, line in lines.items() if name in ("color", "mode")}
        return State(fog, self.api, unknown, lines), is_on

    def _enabled(self) -> Fog:
        if self.api == DIRECT3D:
            return self.after("SetRenderState", d3d9.D3DRS_FOGENABLE, 1).fog
        if self.api == IRIS:
            is_cue = "color" not in self.lines
            return self.after(*(("depthcue", True) if is_cue else ("fogvertex", iris.FG_ON))).fog
        machine = copy(self.machine)
        try:
            machine.glEnable(gl.GL_FOG)
        except FogError:  # the code stopped between glBegin and glEnd
            machine.glEnd()
            machine.glEnable(gl.GL_FOG)
        return machine.fog

    def _by_field(self, slots: dict[str, Any], fog: Fog) -> dict[str, Any]:
        """Of the slots, those that are in force, under the names of their fields."""
        if self.api == IRIS:
            idle = [slot for slot in slots if slot.startswith("cue ") != (fog.distance == "window_z")]
        else:
            is_table = self.api == DIRECT3D and fog.hint == "nicest"
            idle = ["vertex mode", "vertex distance"] if is_table else ["table mode", "table distance"]
        return {slot.rpartition(" ")[2]: value for slot, value in slots.items() if slot not in idle}


def effective(state: State) -> tuple[Any, ...]:
    """Equal for states that draw alike."""
    unused = () if "mode" in state.unresolved else ("density", "start", "end")
    used = (
        value for name, value in vars(state.fog).items() if not (name in unused and state.fog.ignores(name))
    )
    return *used, frozenset(state.unresolved.items())

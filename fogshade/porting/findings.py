"""Applies fog calls to a device, and keeps the sites and the notes that come of them."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple

from ..errors import FogError
from ..legacy import gl
from ..spelling import inert
from .apis import opengl
from .apis.calls import Api, Place, Setting
from .devices import Device, Entry
from .report import Note, Site
from .values import Unknown

NOTES_OF_A_KIND = 20  # a trace can repeat one mistake in every frame


class FogCall(NamedTuple):
    api: Api
    name: str  # the API's own, such as glFogf for qglFogf
    values: list[Any]
    texts: list[str]  # of its arguments
    place: Place
    is_typed: bool = False  # numbers convert as in C
    initial: str = ""

    @property
    def field(self) -> str | None:
        """What it sets; None if it is no fog call."""
        slot = self.api.slot(self.name, self.values)
        return slot and slot.split()[-1]

    @property
    def expression(self) -> str:
        if self.name == "SetRenderState" or (self.api is opengl.API and self.field != "unknown"):
            return inert(self.texts[-1 if self.name == "SetRenderState" else min(1, len(self.texts) - 1)])
        return inert(", ".join(self.texts))


class Findings:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.sites: dict[tuple[Hashable, str], Site] = {}
        self.rejected: set[str] = set()  # the fields of the calls that the API rejects
        self._notes: dict[tuple[Place, str, str], Note] = {}
        self._counts: Counter[str] = Counter()

    def note(self, place: Place, code: str, message: str) -> None:
        """Each is kept once, however many branches pass its line."""
        if (place, code, message) not in self._notes and self._counts[code] < NOTES_OF_A_KIND:
            self._counts[code] += 1
            more = " Further notes of this kind are left out." * (self._counts[code] == NOTES_OF_A_KIND)
            self._notes[place, code, message] = Note(*place, code, message + more)

    @property
    def notes(self) -> list[Note]:
        return sorted(self._notes.values(), key=lambda note: (note.filename, note.line))

    def apply(self, call: FogCall, device: Device, entry: Entry, key: Hashable) -> Device:
        """The device after the call. Calls with one `key` are one site."""
        field, settings = call.field, {}
        try:
            if call.name == "glPushAttrib":
                return device.push(opengl.pushed_slots(call.values[0] if call.values else Unknown("")))
            if call.name == "glPopAttrib":
                return device.pop(entry)
            if device.is_drawing and field:
                problem = "GL_INVALID_OPERATION, it is not allowed between glBegin and glEnd"
                raise gl.GLError(f"{call.name}: {problem}.", gl.GL_INVALID_OPERATION)
            settings = call.api.settings(
                call.name, call.values, call.is_typed, lambda *a: self.note(call.place, *a)
            )
        except FogError as error:
            code = gl.NAMES[error.code][3:].lower() if isinstance(error, gl.GLError) else "bad_call"
            self.note(call.place, code, f"{inert(str(error))} The call changes nothing.")
            self.rejected.add(field or "")
        if field:
            first = next(iter(settings.values()), None)
            value = first.value if first and not first.unresolved and "range" not in call.name else None
            site = Site(*call.place, "", call.name, field, call.expression, value)
            is_steady = self.sites.setdefault((key, field), site).value == value
            self.sites[key, field] = site if is_steady else replace(site, value=None)
        changes = {
            (call.api.name, slot): Setting(
                one.value, one.unresolved and inert(one.unresolved), call.place, call.expression, call.initial
            )
            for slot, one in settings.items()
        }
        return device.set(changes, entry) if changes else device

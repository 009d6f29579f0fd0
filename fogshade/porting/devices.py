"""The fog settings on one way through the code, and those of them that may be drawn with."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from ..legacy import gl
from .apis.calls import Setting
from .sources import Source

MANY = "one of many values"  # stands for the settings of more branches than can be kept apart
Slots = dict[tuple[str, str], Setting]  # by the API's name and the slot; never changed in place


@dataclass(eq=False)
class Entry:
    """What one function does to the fog, when nothing is known of what ran before it."""

    source: Source
    is_start: bool = False  # the program begins here
    drawn: dict[frozenset[object], Slots] = field(default_factory=dict)
    left: list[Slots] = field(default_factory=list)  # at each of its ends

    def draw(self, slots: Slots) -> None:
        self.drawn.setdefault(frozenset(slots.items()), slots)


@dataclass(frozen=True)
class Device:
    slots: Slots = field(default_factory=dict)
    pushed: tuple[tuple[frozenset[str], Slots], ...] = ()  # by glPushAttrib
    # The slots at the last call that may have drawn. They count if one of them is then replaced.
    pending: Slots = field(default_factory=dict)
    is_drawing: bool = False  # between glBegin and glEnd

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for devices that will behave alike."""
        return frozenset(self.slots.items()), *(frozenset(slots.items()) for _, slots in self.pushed)

    def set(self, changes: Slots, entry: Entry) -> "Device":
        pending = self.pending
        for (api, slot), setting in changes.items():
            if slot == "enabled" and not setting.value:
                if any(key == (api, slot) and old.value for key, old in self.slots.items()):
                    entry.draw(self.slots)
                pending = {}
            numbers = {name for _, name in pending} & {"density", "start", "end"}
            is_replaced = slot != "enabled" and pending.get((api, slot), setting) != setting
            if is_replaced or (setting.value == "linear" and numbers == {"density"}):
                entry.draw(pending)
                pending = {}
        return replace(self, slots=self.slots | changes, pending=pending)

    def push(self, saved: frozenset[str]) -> "Device":
        if len(self.pushed) == gl.STACK_SIZE:
            message = f"glPushAttrib: GL_STACK_OVERFLOW, the attribute stack holds {gl.STACK_SIZE} entries."
            raise gl.GLError(message, gl.GL_STACK_OVERFLOW)
        return replace(self, pushed=(*self.pushed, (saved, self.slots)))

    def pop(self, entry: Entry) -> "Device":
        if not self.pushed:  # the push may be in code that ran before
            return self
        saved, then = self.pushed[-1]
        kept = {key: setting for key, setting in self.slots.items() if key[1] not in saved}
        restored = kept | {key: setting for key, setting in then.items() if key[1] in saved}
        if restored != self.slots:
            entry.draw(self.slots)
        return Device(restored, self.pushed[:-1])

"""The fog settings on one way through the code, and those of them that may be drawn with."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from .apis.calls import NUMBERS, Setting
from .syntax.sources import Source

MANY = "one of many values"  # stands for the settings of more branches than can be kept apart
Slots = dict[tuple[str, str], Setting]  # by the API's name and the slot; never changed in place


@dataclass(eq=False)
class Entry:
    """What one function does to the fog, when nothing is known of what ran before it."""

    source: Source
    is_start: bool = False  # the program begins here
    drawn: dict[object, Slots] = field(default_factory=dict)
    left: list[Slots] = field(default_factory=list)  # at each of its ends

    def draw(self, slots: Slots) -> None:
        key = frozenset(slots.items())
        self.drawn[key] = self.drawn.get(key) or slots


@dataclass(frozen=True)
class Device:
    slots: Slots = field(default_factory=dict)
    pushed: tuple[tuple[frozenset[str], Slots], ...] = ()  # by glPushAttrib
    pending: Slots = field(default_factory=dict)  # at a call that may draw. They count if one is replaced
    is_drawing: bool = False  # between glBegin and glEnd

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for devices that will behave alike."""
        return frozenset(self.slots.items()), *(frozenset(slots.items()) for _, slots in self.pushed)

    def merged(self, other: "Device") -> "Device":
        """The settings in which they differ are unresolved, and fog is on if it is on in either."""
        both = other.slots | self.slots | {key: one for key, one in other.slots.items() if one.value is True}
        lost = (key for key in both if self.slots.get(key) != other.slots.get(key) and key[1] != "enabled")
        return replace(self, slots=both | {key: replace(both[key], unresolved=MANY) for key in lost})

    def after_unknown_call(self, entry: Entry) -> "Device":
        entry.drawn.setdefault(self.key[0], {})  # which keeps its place in the order, should it count
        is_same = self.pending is self.slots and not self.is_drawing
        return self if is_same else Device(self.slots, self.pushed, pending=self.slots)

    def set(self, changes: Slots, entry: Entry) -> "Device":
        pending = self.pending
        for key, setting in changes.items():
            is_switch = key[1] == "enabled"
            if is_switch and not setting.value:
                if self.slots.get(key, setting).value:
                    entry.draw(self.slots)
                pending = {}
            is_replaced = not is_switch and pending.get(key, setting) != setting
            had_density_alone = {slot for _, slot in pending} & {*NUMBERS} == {"density"}
            if is_replaced or (had_density_alone and setting.value == "linear"):
                entry.draw(pending)
                pending = {}
        return replace(self, slots=self.slots | changes, pending=pending)

    def pop(self, entry: Entry) -> "Device":
        if not self.pushed:  # the push may be in code that ran before
            return self
        saved, then = self.pushed[-1]
        restored = {key: setting for key, setting in self.slots.items() if key[1] not in saved}
        restored |= {key: setting for key, setting in then.items() if key[1] in saved}
        if restored != self.slots:
            entry.draw(self.slots)
        return Device(restored, self.pushed[:-1])

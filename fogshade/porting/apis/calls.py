"""What the three APIs share: reading arguments, and keeping track of what a call has set."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...errors import FogError
from ...legacy import gl
from ...spelling import inert, shortest
from ..devices import Device
from ..findings import Findings
from ..values import Single, Unknown, is_number

Devices = dict[str, Device]  # never changed in place


class Elements(NamedTuple):
    """What a pointer or an array argument holds. An element that is not known is an Unknown."""

    values: tuple[Any, ...]
    text: str


def known(value: Any, default: float) -> Any:
    """The value; for a run-time one, its initial value or else the default."""
    if isinstance(value, Unknown):
        value = value.choices[0] if value.choices else default
    return shortest(value) if isinstance(value, Single) else value if is_number(value) else default


def known_channel(value: Any) -> float:
    """A colour channel that is the same 32-bit float as so many 255ths is taken for that."""
    number = known(value, 0.0)
    level = round(number * 255) / 255 if 0 < number < 1 else number
    return level if isinstance(value, Single) and shortest(level) == number else number


def run_time_text(value: Any, scale: str = "") -> str | None:
    """The run-time expression in an argument, if it has one."""
    if isinstance(value, Elements):
        return value.text if any(isinstance(item, Unknown) for item in value.values) else None
    if not isinstance(value, Unknown):
        return None
    return (f"({value.text})" if scale and " " in value.text else value.text) + scale


def color_text(channels: Sequence[Any], name: str) -> str | None:
    """The array's name, with what is known of its channels; None if they are all known."""
    texts = [run_time_text(channel) for channel in channels]
    if not any(texts):
        return None
    if name and all(text and text.startswith(f"{name}[") for text in texts):
        return name
    shown = ", ".join(
        text or f"{known_channel(channel):g}" for text, channel in zip(texts, channels, strict=True)
    )
    return f"{name} = " * name.isidentifier() + f"{{{shown}}}"


class Calls(ABC):
    api: str

    def __init__(self, findings: Findings, typed: bool) -> None:
        """`typed`: arguments convert as in C, not as in Python or a C# overload."""
        self._findings, self._typed = findings, typed
        self._line = 0

    def replay(self, devices: Devices, name: str, args: list[Any], line: int) -> Devices:
        device = devices.get(self.api) or Device.new(self.api)
        self._line = line
        try:
            changed = self._apply(device, name, args)
        except FogError as error:
            code = gl.NAMES[error.code][3:].lower() if isinstance(error, gl.GLError) else "bad_call"
            self._note(code, f"{inert(str(error))} The call changes nothing.")
            self._findings.has_call = True
            return devices
        return devices | {self.api: changed} if changed else devices

    @abstractmethod
    def _apply(self, device: Device, name: str, args: list[Any]) -> Device | None:
        """The device after the call, or None if the call has nothing to do with fog."""

    def _note(self, code: str, message: str) -> None:
        self._findings.notes.add(self._line, code, message)

    def _set(self, device: Device, machine: Any, slots: dict[str, str | None]) -> Device:
        """`slots` has each setting's run-time expression, or None where it is known."""
        self._findings.has_call = True
        pending = device.pending
        if pending and any(
            slot in pending.lines or (pending.is_complete and "mode" in slot) for slot in slots
        ):
            self._findings.record(pending)
            pending = None
        unknown = {slot: inert(text) for slot, text in (device.unknown | slots).items() if text is not None}
        lines = device.lines | dict.fromkeys(slots, self._line)
        return device.but(machine=machine, lines=lines, unknown=unknown, pending=pending)

    def _switch(self, device: Device, machine: Any, on: Any) -> Device:
        self._findings.has_call = True
        if isinstance(on, Unknown):
            self._note(
                "conditional", f"fog is enabled only if {on.text}, known at run time; it is taken as on."
            )
        elif not on:
            self._findings.record(device)
        return device.but(machine=machine, switched=self._line, pending=device.pending if on else None)

    def _check_color(self, numbers: list[float]) -> None:
        if not all(0 <= number <= 1 for number in numbers):
            shown = ", ".join(f"{number:g}" for number in numbers)
            self._note(
                "color_clamped", f"the colour ({shown}) is clamped to 0..1. For 0..255, divide by 255."
            )

"""What the three APIs share: a call's arguments, and the settings that it makes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...fog import Fog
from ...spelling import shortest
from ..values import Single, Unknown, choices_of

Noter = Callable[[str, str], None]  # takes a note's code and its message


class Elements(NamedTuple):
    """What a pointer or an array argument holds. An element that is not known is an Unknown."""

    values: tuple[Any, ...]
    text: str


class Place(NamedTuple):
    filename: str
    line: int


@dataclass(frozen=True)
class Setting:
    value: Any  # as Fog spells it. If it is unresolved, its initial value or else the default
    unresolved: str | None = None
    place: Place = field(default=Place("", 0), compare=False)
    written: str = field(default="", compare=False)  # its expression at that place
    initial: str = field(default="", compare=False)  # what code outside the input could change it through


# A slot is one piece of an API's state. Its last word is the field that it decides, as in "vertex mode".
Settings = dict[str, Setting]


class Api(NamedTuple):
    name: str
    enabling: str  # the call that turns fog on
    slot: Callable[[str, list[Any]], str | None]  # that a call sets first; None if it is no fog call
    # The settings that a call makes; none if it is not about fog. It raises FogError if the API rejects it.
    # Its third argument says whether numbers convert as in C, and not as in Python or a C# overload.
    settings: Callable[[str, list[Any], bool, Noter], Settings]
    fog: Callable[[dict[str, Any]], tuple[Fog, set[str]]]  # from the slots' values; and the slots it ignores


def known(value: Any, default: float) -> Any:
    """The value; for a run-time one, its initial value or else the default."""
    number = (*choices_of(value), default)[0]
    return shortest(number) if isinstance(number, Single) else number


def known_channel(value: Any) -> float:
    """A colour channel that is the same 32-bit float as so many 255ths is taken for that."""
    number = known(value, 0.0)
    level = round(number * 255) / 255 if 0 < number < 1 else number
    return level if isinstance(value, Single) and shortest(level) == number else number


def operand(text: str) -> str:
    """In brackets, unless it is a single term."""
    depth = 0
    for char in text.replace("->", ".").lstrip("-*&"):
        depth += (char in "([") - (char in ")]")
        if not depth and char in " +-*/%<>&|^?=":
            return f"({text})"
    return text


def run_time_text(value: Any, scale: str = "") -> str | None:
    """The run-time expression in an argument, if it has one."""
    if isinstance(value, int | float):
        return None
    text = value.text if isinstance(value, Unknown | Elements) else repr(value)
    text = text or "a value that is not known"
    return operand(text) + scale if scale else text


def color_text(channels: Sequence[Any], written: str) -> str | None:
    """The colour as it is written, with its channels if they say more; None if they are all known."""
    texts = [run_time_text(channel) for channel in channels]
    if not any(texts):
        return None
    if written and (not written.isidentifier() or any(f"{written}[" in (text or "") for text in texts)):
        return written
    shown = ", ".join(text or f"{known_channel(one):g}" for text, one in zip(texts, channels, strict=True))
    return f"{written} = " * bool(written) + f"{{{shown}}}"


def check_color(numbers: list[float], note: Noter) -> None:
    if not all(0 <= number <= 1 for number in numbers):
        shown = ", ".join(f"{number:g}" for number in numbers)
        note("color_clamped", f"the colour ({shown}) is clamped to 0..1. For 0..255, divide by 255.")

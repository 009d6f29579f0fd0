"""The flag of every command that draws without a window."""

from collections.abc import Callable
from typing import Any


def add_device_flag(add_argument: Callable[..., Any]) -> None:
    add_argument("--device", type=int, metavar="N", help="an OpenGL device from `fogshade doctor`")

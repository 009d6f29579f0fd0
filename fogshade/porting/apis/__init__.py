"""Evaluated calls, replayed on the three state machines."""

from typing import Any

from ..findings import Findings
from .calls import Devices as Devices
from .calls import Elements as Elements
from .direct3d import Direct3DCalls
from .irisgl import IrisCalls
from .opengl import OpenGLCalls


class Apis:
    def __init__(self, findings: Findings, typed: bool) -> None:
        self._opengl = OpenGLCalls(findings, typed)
        self._direct3d = Direct3DCalls(findings, typed)
        self._iris = IrisCalls(findings, typed)

    def replay(self, devices: Devices, name: str, args: list[Any], line: int) -> Devices:
        calls = self._opengl if name[:2] == "gl" else self._direct3d if name[:3] == "Set" else self._iris
        return calls.replay(devices, name, args, line)

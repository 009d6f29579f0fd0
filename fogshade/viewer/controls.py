"""Everything that the user can set. The panel and the keys write it, and the stage reads it."""

import math
import time
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ..errors import FogError
from ..fog import HINTS, Fog, Mode
from ..scenes import Scene, Viewpoint

T = TypeVar("T")

VIEWS = ("result", "compare", "difference", "factor")
MODE_ORDER: tuple[Mode, ...] = ("linear", "exp", "exp2", "smoothstep", "off")
GAITS = ("orbit", "fly", "walk")
MAX_GAIN = 1000
_SECONDS_ACROSS = {"fly": 3, "walk": 8}  # to go as far as the scene's own camera looks
_MAX_HASTE = 100


@dataclass
class Message:
    text: str = ""
    is_error: bool = False
    until: float = 0.0  # on the monotonic clock


@dataclass
class Controls:
    name: str  # of the scene: a built-in one, or a path
    scene: Scene
    fog: Fog
    viewpoint: Viewpoint
    gait: str = GAITS[0]
    haste: float = 1.0  # times the speed that suits the scene
    view: str = VIEWS[0]
    wireframe: bool = False
    divider: float = 0.5  # the share of the compare view that FASTEST has
    gain: float | None = None  # of the difference view; None until it has been fitted to the scene
    code: bool = False
    target: str = "opengl"
    help: bool = False
    message: Message = field(default_factory=Message)
    opening: str | None = None  # a scene to load, once a frame has said so
    tuned: dict[str, Fog] = field(default_factory=dict)  # each earlier scene's fog, as it was left
    parked: dict[str, Any] = field(default_factory=dict)  # optional fields that are switched off

    def say(self, text: str, is_error: bool = False, seconds: float = 3) -> None:
        self.message = Message(text, is_error, time.monotonic() + (10 if is_error else seconds))

    def ask_to_open(self, name: str) -> None:
        self.opening = name
        self.say(f"Opening {name}", seconds=math.inf)

    def enter(self, name: str, scene: Scene) -> None:
        self.tuned[self.name] = self.fog
        self.name, self.scene = name, scene
        self.go_home()
        self.fog, self.parked, self.gain = self.tuned.get(name, scene.fog), {}, None

    def go_home(self) -> None:
        self.viewpoint, self.gait, self.haste = self.scene.viewpoint, GAITS[0], 1.0

    def hasten(self, factor: float) -> None:
        self.haste = min(max(self.haste * factor, 1 / _MAX_HASTE), _MAX_HASTE)
        self.say(f"Speed: {self.speed:.3g} a second", seconds=1)

    def change(self, part: str | None = None, /, **fields: Any) -> None:
        """Sets fields of the fog, or of its height or sun. A value that is refused changes nothing."""
        try:
            if part:
                fields = {part: replace(getattr(self.fog, part), **fields)}
            self.fog = replace(self.fog, **fields)
        except FogError as error:
            self.say(str(error), is_error=True)

    def switch(self, part: str, first: Any) -> None:
        """Turns an optional field off, or on again as it was; the first time, as `first`."""
        if current := getattr(self.fog, part):
            self.parked[part] = current
        self.change(**{part: None if current else self.parked.get(part, first)})

    def next_mode(self) -> None:
        self.change(mode=_after(self.fog.mode, MODE_ORDER))

    def next_hint(self) -> None:
        self.change(hint=_after(self.fog.hint, HINTS))

    def next_view(self) -> None:
        self.view = _after(self.view, VIEWS)

    def next_gait(self) -> None:
        self.gait = _after(self.gait, GAITS)

    @property
    def speed(self) -> float:
        """Of flying or walking, in scene units a second."""
        home = self.scene.viewpoint
        return self.haste * min(home.distance, home.radius) / _SECONDS_ACROSS[self.gait]

    @property
    def compares(self) -> bool:
        return self.view in ("compare", "difference")

    @property
    def fogs(self) -> list[Fog]:
        """The fog that is shown; or where the view compares them, its FASTEST and then its NICEST."""
        return [replace(self.fog, hint=hint) for hint in HINTS[::-1]] if self.compares else [self.fog]

    @property
    def reach(self) -> float:
        """The distances that matter in this scene run up to about here. It sizes the sliders and the plot."""
        return 1.0 if self.fog.distance == "window_z" else self.scene.fog.end


def _after(current: T, order: tuple[T, ...]) -> T:
    return order[(order.index(current) + 1) % len(order)]

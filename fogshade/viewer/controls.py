"""Everything that the user can set. The panel and the keys write it, and the stage reads it."""

import math
import time
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from .. import plots, reference
from ..checks import Vec3
from ..declarations import Span
from ..errors import FogError
from ..fog import HINTS, Fog, Mode
from ..scenes import Scene, Viewpoint

T = TypeVar("T")
Path = tuple[str | int, ...]  # to a value inside a fog, such as ("volumes", 0, "size")

VIEWS = ("result", "compare", "difference", "factor")
MODE_ORDER: tuple[Mode, ...] = ("linear", "exp", "exp2", "smoothstep", "table", "off")
PAGES = ("air", "shapes")
GAITS = ("orbit", "fly", "walk")
MAX_GAIN = 1000
_SECONDS_ACROSS = {"fly": 3, "walk": 8}  # to go as far as the scene's own camera looks
_MAX_HASTE = 100
_TABLE_SHARES = 0, 0.1, 0.25, 0.5, 0.75, 1  # of a curve's reach: the points of a table made from it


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
    page: str = PAGES[0]  # of the panel's rows
    wireframe: bool = False
    outlines: bool = True  # of volumes and lamps
    chosen: tuple[str, int] | None = None  # the volume or lamp in hand, as its field and its number
    wind: Vec3 | None = None  # scene units a second
    dither: bool = False
    held_axis: np.ndarray | None = None  # the plot's labels, while one of its points is dragged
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
        self.fog, self.parked = self.tuned.get(name, scene.fog), {}
        self.gain = self.chosen = self.wind = None

    def go_home(self) -> None:
        self.viewpoint, self.gait, self.haste = self.scene.viewpoint, GAITS[0], 1.0

    def hasten(self, factor: float) -> None:
        self.haste = min(max(self.haste * factor, 1 / _MAX_HASTE), _MAX_HASTE)
        self.say(f"Speed: {self.speed:.3g} a second", seconds=1)

    def put(self, path: Path, value: Any) -> None:
        """Sets one value in the fog. One that is refused changes nothing."""
        try:
            self.fog = _replaced(self.fog, path, value)
        except FogError as error:
            self.say(str(error), is_error=True)

    def switched(self, name: str, current: Any, first: Any) -> Any:
        """An optional value turned off, or on again as it was; the first time, as `first`."""
        if current is None:
            return self.parked.get(name, first)
        self.parked[name] = current
        return None

    def add(self, name: str, item: Any) -> None:
        items = getattr(self.fog, name)
        self.put((name,), (*items, item))
        self.choose(name, len(items))

    def choose(self, name: str, number: int) -> None:
        self.chosen, self.page, self.outlines = (name, number), "shapes", True

    def remove_chosen(self) -> None:
        if self.chosen:
            (name, number), self.chosen = self.chosen, None
            items = getattr(self.fog, name)
            self.put((name,), items[:number] + items[number + 1 :])

    def drift(self, seconds: float) -> None:
        if self.wind and self.fog.patches and not self.fog.ignores("patches"):
            self.put(("patches", "shift"), self.fog.patches.shift + seconds * np.array(self.wind))

    def set_mode(self, mode: Any) -> None:
        """A table starts as the curve that it follows, and is put away when its mode is left."""
        table = self.fog.table
        if (mode == "table" and not table) or mode != self.fog.mode == "table":
            table = self.switched("table", table, self._traced())
        self.fog = replace(self.fog, mode=mode, table=table)

    def _traced(self) -> list[tuple[float, float]]:
        curve = replace(self.air, offset=0, max_opacity=1, height=None)
        distances = [float(f"{share * (plots.reach(curve) or self.reach):.3g}") for share in _TABLE_SHARES]
        return list(zip(distances, reference.factor(curve, distances).round(3), strict=True))

    def next_mode(self) -> None:
        self.set_mode(_after(self.fog.mode, MODE_ORDER))

    def next_hint(self) -> None:
        self.put(("hint",), _after(self.fog.hint, HINTS))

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
    def has_outlines(self) -> bool:
        return bool(self.fog.volumes or self.fog.lamps) and not self.fog.ignores("volumes")

    @property
    def compares(self) -> bool:
        return self.view in ("compare", "difference")

    @property
    def fogs(self) -> list[Fog]:
        """The fog that is shown; or where the view compares them, its FASTEST and then its NICEST."""
        return [replace(self.fog, hint=hint) for hint in HINTS[::-1]] if self.compares else [self.fog]

    @property
    def air(self) -> Fog:
        """The fog without what makes it differ from one direction to the next."""
        return replace(self.fog, patches=None, volumes=(), lamps=())

    @property
    def reach(self) -> float:
        """The distances that matter in this scene run up to about here. It sizes the sliders."""
        return 1.0 if self.fog.distance == "window_z" else self.scene.fog.end

    def scaled(self, span: Span, multiple: float) -> float:
        """So many of a span's unit, in this scene."""
        home = self.scene.viewpoint
        reach, size = self.reach, home.distance
        if span.unit == "level":
            return home.target[1] + multiple * size
        units = {"1": 1, "reach": reach, "1 / reach": 1 / reach, "size": size, "1 / size": 1 / size}
        return multiple * units[span.unit]


def _replaced(whole: Any, path: Path, value: Any) -> Any:
    if not path:
        return value
    step, rest = path[0], path[1:]
    if isinstance(step, int):
        return *whole[:step], _replaced(whole[step], rest, value), *whole[step + 1 :]
    return replace(whole, **{step: _replaced(getattr(whole, step), rest, value)})


def _after(current: T, order: tuple[T, ...]) -> T:
    return order[(order.index(current) + 1) % len(order)]

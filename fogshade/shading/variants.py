"""A fog's discrete choices select a variant: shader text that serves every fog with those choices."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any
from zlib import crc32

from .. import checks
from ..errors import FogError
from ..fog import BLENDS, FIELDS, Blend, Distance, Fog, Hint, Mode, checked_fog, needing, needs
from . import source
from .specialise import Library, Member, specialise
from .uniforms import constant_name, field_values, members

_MARK = "fog_variant_"
_SWITCHED = [field for field in FIELDS.values() if field.about.switch]
_TUNABLE = [field.name for field in _SWITCHED if field.about.tunable]

Switches = tuple[tuple[str, int], ...]  # shader conditions and counts, by name


@dataclass(frozen=True)
class Variant:
    """GLSL for your own program. Get one from `fogshade.variant`."""

    mode: Mode | None  # None: chosen at run time
    distance: Distance | None
    hint: Hint
    blend: Blend
    switches: tuple[tuple[str, Switches], ...]  # for each field that is switched away from its default
    has_sky: bool  # whether the sky is more than the plain fog colour, so that it needs `fog_sky`

    def library(
        self,
        roots: Collection[str],
        trimmed: Collection[str] = (),
        clip_z_from_zero: bool = False,
        keeps_loops: bool = True,
    ) -> Library:
        """The functions named in `roots` and all that they need, in the portable subset."""
        known: dict[str, int] = {constant_name(blend): blend == self.blend for blend in BLENDS}
        known["FOG_CLIP_Z_FROM_ZERO"] = clip_z_from_zero
        known["FOG_KEEPS_LOOPS"] = keeps_loops
        for field in _SWITCHED:
            known |= field.switches(field.default)
        for _, switches in self.switches:
            known |= switches
        fields = tuple(members(known))
        for member in fields:
            if member.choices and (chosen := getattr(self, member.name)):
                known |= {
                    f"fog.{member.name} == {each.name}": each.name == constant_name(chosen)
                    for each in member.choices
                }
        return specialise(
            Library(source.constants(), fields, source.functions(self.hint)), known, roots, trimmed
        )

    @cached_property
    def _roots(self) -> tuple[str, ...]:
        return ("fog_fragment", "fog_sky") if self.has_sky else ("fog_fragment",)

    @cached_property
    def _fields(self) -> tuple[Member, ...]:
        return self.library(("fog_vertex", *self._roots)).fields

    @cached_property
    def _mark(self) -> str:
        """The name of a uniform that no other variant has. Those of exp and exp2 are otherwise the same."""
        return f"{_MARK}{crc32(repr(self).encode()):08x}"

    def _stage(self, roots: tuple[str, ...], *files: str) -> str:
        # Both stages must declare the very same struct.
        library = replace(self.library(roots), fields=self._fields)
        return "\n".join([str(library), *(source.read(f"halves/{file}") for file in files)])

    @cached_property
    def vertex(self) -> str:
        """Declares `uniform FogParams fog` and `fog_vertex(eye)`, or `fog_vertex(eye, coord)`."""
        needs_coord = f"#define FOG_NEEDS_COORD {int(self.distance == 'coord')}\n"
        return needs_coord + self._stage(("fog_vertex",), "embedded.vert")

    @cached_property
    def fragment(self) -> str:
        """Declares `uniform FogParams fog` and `fog_fragment(color)`; and `fog_sky`, where the sky varies."""
        mark = f"#define FOG_VARIANT {self._mark}\n"
        files = ("embedded.frag", "embedded_sky.frag") if self.has_sky else ("embedded.frag",)
        return mark + self._stage(self._roots, *files)

    @property
    def includes(self) -> dict[str, str]:
        """For moderngl's `ctx.includes`."""
        return {"fogshade/vertex": self.vertex, "fogshade/fragment": self.fragment}

    def check(self, fog: Fog) -> None:
        """Raises unless this variant draws `fog` correctly."""
        own = dict(self.switches)
        needed = variant_keeping(
            checked_fog(fog), self.mode is None, self.blend, [name for name in _TUNABLE if name in own]
        )
        needed = replace(needed, distance=self.distance and (needed.distance or fog.distance))
        for name in ("mode", "distance", "hint"):
            if getattr(self, name) != getattr(needed, name):
                advice = "" if name == "hint" else ", or use switchable=True"
                raise _mismatch(f"for {name}={getattr(self, name)!r}", fog, name, advice)
        wanted = dict(needed.switches)
        for name in FIELDS:
            if own.get(name) != wanted.get(name):
                built = "without" if name not in own else "with another" if name in wanted else "with"
                raise _mismatch(f"{built} {name}", fog, name)

    def values(self, fog: Fog, view: Any = None) -> dict[str, Any]:
        """The fields of FogParams for a fog that this variant draws."""
        self.check(fog)
        if not needs(fog, "view"):
            return field_values(fog)
        if view is None:
            raise FogError(f"this fog's {needing(fog, 'view')[0]} depends on the camera: pass view=matrix.")
        return field_values(fog, view)

    def uniforms(self, fog: Fog, view: Any = None) -> dict[str, Any]:
        """Uniform names and values. Fog that follows the camera needs the `view` matrix."""
        values = self.values(fog, view)
        return {f"fog.{field.name}": values[field.name] for field in self._fields}

    def write(self, program: Any, fog: Fog, view: Any = None) -> None:
        """Sets the uniforms of a moderngl program that includes this variant."""
        values = self.uniforms(fog, view)
        # A linker drops the uniforms that are not used.
        present = {name for name in program if name.startswith(("fog.", _MARK))}
        if not present and self.mode != "off":
            raise FogError("the program has no fog uniforms. Does it call fog_vertex and fog_fragment?")
        present.discard(self._mark)
        if not present <= values.keys():
            raise FogError("the program includes another variant. Compile one with this variant's includes.")
        for name in present:
            program[name].value = values[name]


def _mismatch(built: str, fog: Fog, name: str, advice: str = "") -> FogError:
    return FogError(
        f"this variant was built {built}, and the fog has {name}={getattr(fog, name)!r}. "
        f"Compile fogshade.variant(fog) for it{advice}."
    )


_shared = lru_cache(maxsize=256)(Variant)  # so that its text is made once


def variant(fog: Fog, *, switchable: bool = False, tunable: bool = False, blend: Blend = "opaque") -> Variant:
    """The shader variant that draws `fog` on a surface with this `blend`.

    `switchable` makes mode and distance uniforms. `tunable` keeps offset and max_opacity even where they
    do nothing yet, so that no number can call for another variant.
    """
    draws_fog = checked_fog(fog).mode != "off" or switchable
    return variant_keeping(fog, switchable, blend, _TUNABLE if tunable and draws_fog else ())


def variant_keeping(fog: Fog, switchable: bool, blend: Blend, kept: Collection[str]) -> Variant:
    """As `variant`, with the switches of the fields in `kept` on whatever their values."""
    blend = "opaque" if checks.choice("blend", blend, BLENDS) == "alpha" else blend
    found: list[tuple[str, Switches]] = []
    for field in _SWITCHED:
        value = getattr(fog, field.name)
        if field.name in kept and isinstance(field.about.switch, str):
            found.append((field.name, ((field.about.switch, True),)))
        elif value != field.default and (switchable or not fog.ignores(field.name)):
            found.append((field.name, tuple(field.switches(value).items())))
    switches = tuple(found)
    if fog.mode == "off" and not switchable:
        return _shared("off", "planar", "nicest", "opaque", switches, False)
    mode, distance = (None, None) if switchable else (fog.mode, fog.distance)
    has_sky = bool(switches) and blend == "opaque" and bool(needing(fog, "sky"))
    return _shared(mode, distance, fog.hint, blend, switches, has_sky)

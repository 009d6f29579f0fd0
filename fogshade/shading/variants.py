"""A fog's discrete choices select a variant: shader text that serves every fog with those choices."""

from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from typing import Any
from zlib import crc32

from .. import checks
from ..errors import FogError
from ..fog import BLENDS, DISTANCES, MODES, Blend, Distance, Fog, Hint, Mode, Space, checked_fog
from . import source
from .specialise import Library, specialise
from .uniforms import field_values, needs_view

_MARK = "fog_variant_"


@dataclass(frozen=True)
class Variant:
    """GLSL for your own program. Get one from `fogshade.variant`."""

    mode: Mode | None  # None: chosen at run time
    distance: Distance | None
    hint: Hint = "nicest"
    space: Space = "encoded"
    offset: bool = False
    max_opacity: bool = False
    height: bool = False
    sun: bool = False
    cue_color: bool = False
    blend: Blend = "opaque"

    def library(
        self, roots: Collection[str], trimmed: Collection[str] = (), clip_z_from_zero: bool = False
    ) -> Library:
        """The functions named in `roots` and all that they need, in the portable subset."""
        known = {
            "FOG_HAS_OFFSET": self.offset,
            "FOG_HAS_MAX_OPACITY": self.max_opacity,
            "FOG_HAS_HEIGHT": self.height,
            "FOG_HAS_SUN": self.sun,
            "FOG_HAS_CUE_COLOR": self.cue_color,
            "FOG_IN_LINEAR_LIGHT": self.space == "linear",
            "FOG_CLIP_Z_FROM_ZERO": clip_z_from_zero,
            **{f"FOG_{blend.upper()}": blend == self.blend for blend in BLENDS},
        }
        for field, chosen, options in (("mode", self.mode, MODES), ("distance", self.distance, DISTANCES)):
            if chosen:
                known |= {f"fog.{field} == FOG_{option.upper()}": option == chosen for option in options}
        return specialise(source.functions(self.hint), known, roots, trimmed)

    @property
    def has_sky(self) -> bool:
        """Whether the sky is more than the plain fog colour, so that it needs `fog_sky`."""
        return (self.height or self.sun) and self.blend == "opaque"

    @cached_property
    def _fields(self) -> tuple[source.Declaration, ...]:
        return self.library(("fog_vertex", "fog_fragment")).fields

    @cached_property
    def _mark(self) -> str:
        """The name of a uniform that no other variant has. Those of exp and exp2 are otherwise the same."""
        return f"{_MARK}{crc32(repr(self).encode()):08x}"

    def _stage(self, roots: tuple[str, ...], *files: str) -> str:
        # Both stages must declare the very same struct.
        library = replace(self.library(roots), fields=self._fields)
        return "\n".join([str(library), *(source.read(f"stages/{file}") for file in files)])

    @cached_property
    def vertex(self) -> str:
        """Declares `uniform FogParams fog` and `fog_vertex(eye)`, or `fog_vertex(eye, coord)`."""
        needs_coord = f"#define FOG_NEEDS_COORD {int(self.distance == 'coord')}\n"
        return needs_coord + self._stage(("fog_vertex",), "embedded.vert")

    @cached_property
    def fragment(self) -> str:
        """Declares `uniform FogParams fog` and `fog_fragment(color)`; and `fog_sky`, with height or sun."""
        mark = f"#define FOG_VARIANT {self._mark}\n"
        if self.has_sky:
            return mark + self._stage(("fog_fragment", "fog_sky"), "embedded.frag", "embedded_sky.frag")
        return mark + self._stage(("fog_fragment",), "embedded.frag")

    @property
    def includes(self) -> dict[str, str]:
        """For moderngl's `ctx.includes`."""
        return {"fogshade/vertex": self.vertex, "fogshade/fragment": self.fragment}

    def check(self, fog: Fog) -> None:
        """Raises unless this variant draws `fog` correctly."""
        needed = variant(fog, switchable=self.mode is None, blend=self.blend)
        # An offset of 0 and an opacity of 1 do nothing, so a variant that has them draws such a fog too.
        needed = replace(
            needed,
            distance=self.distance and (needed.distance or fog.distance),
            offset=needed.offset or self.offset,
            max_opacity=needed.max_opacity or self.max_opacity,
        )
        for field in fields(self):
            have, want = getattr(self, field.name), getattr(needed, field.name)
            if have != want:
                built = f"{'with' if have else 'without'} {field.name}"
                built = built if isinstance(have, bool) else f"for {field.name}={have!r}"
                advice = ", or use switchable=True" if field.name in ("mode", "distance") else ""
                raise FogError(
                    f"this variant was built {built}, "
                    f"and the fog has {field.name}={getattr(fog, field.name)!r}. "
                    f"Compile fogshade.variant(fog) for it{advice}."
                )

    def values(self, fog: Fog, view: Any = None) -> dict[str, Any]:
        """The fields of FogParams for a fog that this variant draws."""
        self.check(fog)
        if view is None and needs_view(fog):
            raise FogError("height, sun and cylindrical fog depend on the camera: pass view=matrix.")
        return field_values(fog, view)

    def uniforms(self, fog: Fog, view: Any = None) -> dict[str, Any]:
        """Uniform names and values. Height, sun and cylindrical fog need the `view` matrix."""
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


_shared = cache(Variant)


def variant(fog: Fog, *, switchable: bool = False, tunable: bool = False, blend: Blend = "opaque") -> Variant:
    """The shader variant that draws `fog` on a surface with this `blend`.

    `switchable` makes mode and distance uniforms. `tunable` keeps offset and max_opacity even where they
    do nothing yet, so that no number can call for another variant.
    """
    checked_fog(fog)
    blend = "opaque" if checks.choice("blend", blend, BLENDS) == "alpha" else blend
    cue = fog.cue_color is not None
    if fog.mode == "off" and not switchable:
        return _shared("off", "planar", cue_color=cue)
    return _shared(
        None if switchable else fog.mode,
        None if switchable else fog.distance,
        fog.hint,
        fog.space,
        tunable or fog.offset > 0,
        tunable or fog.max_opacity < 1,
        fog.height is not None,
        fog.sun is not None,
        cue,
        blend,
    )

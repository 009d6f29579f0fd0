"""A fog as text for another program: shader code, legacy calls, engine settings or test vectors."""

from collections.abc import Mapping
from typing import Any

from .. import checks
from ..errors import FogError
from ..fog import Blend, Fog, checked_fog
from .dialects import DIALECTS
from .headers import header
from .layouts import Layout
from .programs import program
from .snippets import Snippet

SHADER_TARGETS = tuple(DIALECTS)
SETTINGS_TARGETS = ("opengl", "d3d9", "irisgl", "threejs", "babylonjs", "unity", "bevy")
TARGETS = (*SHADER_TARGETS, *SETTINGS_TARGETS, "json", "python", "vectors")

_VECTOR_OPTIONS = ("blend", "view", "format")


def export(
    fog: Fog,
    target: str,
    *,
    prefix: str = "",
    switchable: bool = False,
    complete: bool = False,
    stage: str | None = None,
    blend: Blend = "opaque",
    view: Any = None,
    depth: str | None = None,
    unresolved: Mapping[str, str] | None = None,
    format: str | None = None,
) -> str:
    """`fog` written for one of `TARGETS`. Needs no OpenGL.

    prefix: goes before every name that a shader defines.
    switchable: mode and distance are fields of FogParams, chosen at run time.
    complete: a whole vertex and fragment pair. `stage` picks one of a GLSL pair's two files.
    blend: how the fogged surface is blended: additive, multiply and premultiplied fade to other colours.
    view: the matrix to write into fog_settings(), for height, sun and cylindrical fog.
    depth: adds the conversion from this kind of depth buffer, for a post-process pass.
    unresolved: fields that stay uniforms, each with an expression to show in a comment.
    format: "json" or "csv", for test vectors.
    """
    checked_fog(fog)
    checks.choice("target", target, TARGETS)
    given = {
        "prefix": prefix,
        "switchable": switchable,
        "complete": complete,
        "stage": stage,
        "blend": blend != "opaque",
        "view": view is not None,
        "depth": depth,
        "format": format,
    }
    for option in filter(given.get, given):
        if not (
            option != "format" if target in DIALECTS else target == "vectors" and option in _VECTOR_OPTIONS
        ):
            raise FogError(f"{option} has no effect on the {target} target.")
    if target in DIALECTS:
        snippet = Snippet(fog, target, prefix, bool(switchable), blend, view, depth, unresolved)
        if complete or stage:
            return program(snippet, stage)
        return f"{header(snippet)}\n{snippet.code(snippet.dialect.loose_uniforms)}"
    if unresolved:
        raise FogError(
            f"the {target} target needs a value for {', '.join(unresolved)}, known only at run time."
        )
    if target == "json":
        return fog.to_json() + "\n"
    if target == "python":
        names = ["Fog", *["Height"] * bool(fog.height), *["Sun"] * bool(fog.sun)]
        return f"from fogshade import {', '.join(names)}\n\nfog = {fog!r}\n"
    if target == "vectors":
        from .vectors import write_vectors

        return write_vectors(fog, format or "json", blend, view)
    from ..legacy.settings import write_settings

    return write_settings(fog, target)


def uniform_layout(
    fog: Fog,
    target: str,
    *,
    switchable: bool = False,
    blend: Blend = "opaque",
    unresolved: Mapping[str, str] | None = None,
) -> Layout:
    """The offsets and size of FogParams in what `export` writes for the same arguments."""
    return Snippet(checked_fog(fog), target, "", bool(switchable), blend, unresolved=unresolved).layout

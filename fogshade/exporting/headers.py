"""The comment above an export: what it is, the command that made it, and the lines that put it to use."""

import math
import shlex
import textwrap

from ..errors import FogError
from ..opacity import opaque_distance
from ..shading.exports import Snippet
from ..shading.uniforms import checked_view, is_far_out, view_of
from ..spelling import shader_comment
from .commands import flag_value, fog_flags

_WIDTH = 105


def header(snippet: Snippet) -> str:
    return f"{title(snippet, command(snippet))}//\n{_usage(snippet)}{notes(snippet)}"


def command(snippet: Snippet, *more: str) -> str:
    """The command line that writes this snippet."""
    variant = snippet.variant
    words = ["fogshade", "export", snippet.target, *fog_flags(snippet.fog, variant.mode is None)]
    if snippet.switchable:
        words.append("--switchable")
    if snippet.dither:
        words.append("--dither")
    if snippet.prefix:
        words += ["--prefix", snippet.prefix]
    if variant.blend != "opaque":
        words += ["--blend", variant.blend]
    if snippet.depth:
        words += ["--depth", snippet.depth]
    if snippet.view is not None and snippet.view_fields:
        words += ["--view", flag_value(tuple(checked_view(snippet.view).ravel().tolist()))]
    for name, expression in snippet.expressions.items():
        words += ["--uniform", f"{name}={expression}" if expression else name]
    return shlex.join([*words, *more])


def title(snippet: Snippet, made_by: str) -> str:
    variant = snippet.variant
    distance = f" by {variant.distance} distance" if variant.distance else ""
    rate = "vertex" if variant.hint == "fastest" else "pixel"
    what = "no fog" if variant.mode == "off" else f"{variant.mode or 'switchable'} fog{distance}, per {rate}"
    first = f"// {snippet.dialect.title}: {what}. Free to use, with no notice.\n"
    return f"{first}// Made by: {shader_comment(made_by)}\n"


def notes(snippet: Snippet) -> str:
    """What the user's program must see to, beyond the two calls."""
    layout, found = snippet.layout, []
    if not snippet.expressions and (opaque := opaque_distance(snippet.fog)) < math.inf:
        found.append(f"As set here, it is opaque from a {snippet.fog.distance} distance of {opaque:.6g} on.")
    if snippet.switchable:
        found.append("Set fog.mode and fog.distance at run time, to the constants below.")
    if snippet.view_fields:
        held = "a camera at the origin, facing -z" if snippet.view is None else "the view that was given"
        names = ", ".join(f"fog.{name}" for name in snippet.view_fields)
        found.append(f"Update {names} when the camera moves: fog_settings() holds {held}.")
    height = snippet.fog.height
    if height and snippet.view_fields and (datum := height.datum(view_of(snippet.view))):
        found.append(f"Heights are measured from y = {datum!r}, so that they fit a float.")
    if "eye_position" in layout.offsets and is_far_out(snippet.fog, view := view_of(snippet.view)):
        found.append(f"Places, the camera's too, are measured from {view.position}, to fit a float.")
    if snippet.dialect.buffers:
        places = ", ".join(f"{name} at {offset}" for name, offset in layout.offsets.items())
        found.append(f"In a buffer, FogParams takes {layout.size} bytes: {places}.")
    lines = [line for note in found for line in textwrap.wrap(snippet.named(note), _WIDTH)]
    lines += [
        f"This code does not follow {name}, which is set at run time{expression and f' ({expression})'}."
        for name, expression in snippet.expressions.items()
        if name not in layout.offsets
    ]
    return "".join(f"// {line}\n" for line in lines)


def _usage(snippet: Snippet) -> str:
    dialect = snippet.dialect
    passed = [] if dialect.loose_uniforms else snippet.open_fields
    fog = f"fog_settings({', '.join(field.name for field in passed)})"
    coord = ", and coord its fog coordinate" if "coord" in snippet.parameters("fog_vertex") else ""
    sections = {
        f"Vertex stage, last. eye is the vertex in eye space{coord}:": [
            dialect.declare_out,
            snippet.vertex_line(fog),
        ],
        "Fragment stage, last, on the lit and textured colour:": [
            dialect.declare_in,
            f"color = {snippet.dithered(snippet.fragment_call(fog, 'color'))};",
        ],
    }
    if snippet.variant.has_sky:
        sections["Sky, along a ray in eye space:"] = [f"sky = fog_sky({fog}, sky, ray);"]
        if snippet.dither:
            sections["Then:"] = [f"sky = {snippet.dithered('vec4(sky, 1.0)')}.rgb;"]
    if snippet.depth:
        sections |= _post_process(snippet, fog)
    text = f"// Paste this above your own code{', in both stages' * bool(dialect.version)}.\n"
    for heading, lines in sections.items():
        text += f"// {heading}\n" + "".join(f"//     {snippet.finish(line)}\n" for line in lines if line)
    return text


def _post_process(snippet: Snippet, fog: str) -> dict[str, list[str]]:
    variant, d = snippet.variant, snippet.call(f"fog_depth_{snippet.depth}")
    heading = "Or in a post-process pass. stored is the pixel's depth value"
    if variant.distance in ("coord", "window_z", "clip_w"):
        raise FogError(
            f"depth converts to a place in eye space, which {variant.distance} fog does not go by."
        )
    if variant.distance == "planar" and not (snippet.view_fields or snippet.fog.gradient):
        fogged = f"fog_blend({fog}, color, fog_factor({fog}, {d}))"
        return {f"{heading}, in 0..1:": [f"color = {snippet.dithered(fogged)};"]}
    flat = "orthographic" in str(snippet.depth)
    place = "xy its place in eye space" if flat else "ray its direction in eye space, with z = -1"
    # Only a switchable fog takes the last two, for distances that a depth buffer does not give.
    carried = snippet.call("fog_vertex", fog=fog, clip="vec4(0.0, 0.0, 0.0, 1.0)", coord="0.0")
    fogged = snippet.call("fog_fragment", fog=fog, carried=carried, depth="stored")
    return {
        f"{heading}, and {place}:": [
            f"eye = vec3(xy.x, xy.y, -{d});" if flat else f"eye = ray * {d};",
            f"color = {snippet.dithered(fogged)};",
        ]
    }

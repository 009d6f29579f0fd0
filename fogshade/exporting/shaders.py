"""A fog as shader code: a snippet under its header, or a whole program."""

from typing import Any

from ..fog import Fog
from ..shading.exports import Snippet
from ..shading.hosts import Host, Pipeline, Up
from .headers import header
from .programs import program


def shader(
    fog: Fog,
    language: str,
    complete: bool = False,
    stage: str | None = None,
    world: bool = False,
    pipeline: Pipeline = "encoded",
    up: Up = "y",
    **fields: Any,
) -> str:
    """`fields` are those of Snippet."""
    snippet = Snippet(fog, language, host=Host(world, pipeline, up), **fields)
    if complete or stage:
        return program(snippet, stage)
    return f"{header(snippet)}\n{snippet.code(snippet.dialect.loose_uniforms)}"

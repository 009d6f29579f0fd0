"""Compiles each pass once per variant, and writes only the uniforms that changed."""

import re
from collections.abc import Mapping
from typing import Any

import moderngl
import numpy as np

from ..fog import Fog
from ..job import AMBIENT
from ..shading import source
from ..shading.uniforms import field_values, needs_view
from ..shading.variants import Variant

# Added before truncating to a level. A little over a half, so that float32 cannot tip 0.7 * 255 either way.
ROUNDING = 0.501

Defines = Mapping[str, object]

# Each pass's stages, and the files that each is made of.
_PASSES: dict[str, dict[str, tuple[str, ...]]] = {
    "mesh": {"vertex_shader": ("mesh.vert",), "fragment_shader": ("mesh.frag",)},
    "image": {"vertex_shader": ("screen.vert",), "fragment_shader": ("image.glsl", "image.frag")},
    "packed": {"source": ("image.glsl", "image.comp")},
}


class Program:
    def __init__(self, native: Any) -> None:
        self.native = native
        self._uniforms = {name: native[name] for name in native if isinstance(native[name], moderngl.Uniform)}
        self._fields = [(name, name[4:]) for name in self._uniforms if name.startswith("fog.")]
        self._written: dict[str, Any] = {}
        self._fog: tuple[Any, Any] = None, None

    def set(self, name: str, value: Any) -> None:
        """Takes a number, a tuple or bytes. A uniform that the linker dropped is passed over."""
        if self._written.get(name) != value and name in self._uniforms:
            self._written[name] = value
            uniform = self._uniforms[name]
            if isinstance(value, bytes):
                uniform.write(value[: uniform.array_length * uniform.element_size])  # linkers trim arrays too
            else:
                uniform.value = value

    def set_fog(self, fog: Fog, view: np.ndarray | None) -> None:
        view = view if needs_view(fog) else None
        if self._fog[0] is not fog or self._fog[1] is not view:
            values = field_values(fog, view)
            for name, field in self._fields:
                self.set(name, values[field])
            self._fog = fog, view


class Programs:
    def __init__(self, ctx: moderngl.Context, software: bool) -> None:
        self._ctx, self.software = ctx, software
        self._compiled: dict[tuple[Any, ...], Program] = {}

    def get(self, name: str, variant: Variant, defines: Defines) -> Program:
        key = name, variant, *defines.items()
        program = self._compiled.get(key)
        if program is None:
            build: Any = self._ctx.compute_shader if name == "packed" else self._ctx.program
            program = self._compiled[key] = Program(
                build(**_sources(name, variant, {**defines, "SOFTWARE": self.software}))
            )
        return program

    def release(self) -> None:
        while self._compiled:
            self._compiled.popitem()[1].native.release()


def _sources(name: str, variant: Variant, defines: Defines) -> dict[str, str]:
    stages = {
        stage: "\n".join(source.read(f"passes/{file}") for file in ("common.glsl", *files))
        for stage, files in _PASSES[name].items()
    }
    text = "".join(stages.values())
    sky = next(constant.line for constant in source.declarations()[0] if constant.name == "FOG_SKY")
    values = {
        **dict.fromkeys(
            re.findall(r"\b[A-Z][A-Z_]+\b", "".join(re.findall(r"(?m)^#(?:el)?if.*\n", text))), 0
        ),
        "AMBIENT": AMBIENT,
        "ROUNDING": ROUNDING,
        "SKY_DISTANCE": re.findall(r"= (.*?);", sky)[0],
        **defines,
    }
    header = f"#version {430 if name == 'packed' else 330} core\n"
    header += "".join(f"#define {key} {int(v) if isinstance(v, bool) else v}\n" for key, v in values.items())
    library = variant.library(set(re.findall(r"\b(fog_\w+)\(", text)))
    return {stage: f"{header}{library}\n{body}" for stage, body in stages.items()}


def levels(dtype: np.dtype) -> int:
    """The stored value of white, or 0 for floats."""
    return 0 if dtype.kind == "f" else (1 << 8 * dtype.itemsize) - 1


def matrix_bytes(matrices: np.ndarray) -> bytes:
    """Matrices in mathematical order, as GLSL stores them."""
    return matrices.swapaxes(-1, -2).astype(np.float32).tobytes()

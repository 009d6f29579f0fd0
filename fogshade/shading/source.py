"""Reads `shaders/`, and splits the portable files into constants, struct fields and functions."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the shaders inside the package; a checkout, beside it.
SHADERS = _PACKAGE / "shaders" if (_PACKAGE / "shaders").is_dir() else _PACKAGE.parent / "shaders"

_MATHS = ("curves", "height", "distance", "blend", "sky", "depth")
_DECLARATION = re.compile(r"^(const| {3}) (\w+) (\w+)[^;]*;.*$", re.MULTILINE)
_FUNCTION = re.compile(r"^((?://.*\n)*)(\w+) (\w+)\((.*)\) \{\n((?: {4}.*\n)+)\}$", re.MULTILINE)


@dataclass(frozen=True)
class Declaration:
    """A constant, or a field of FogParams."""

    type: str
    name: str
    line: str


@dataclass(frozen=True)
class Function:
    comment: str
    type: str
    name: str
    parameters: tuple[tuple[str, str], ...]  # (type, name)
    body: str  # indented lines, each ending in a newline

    @property
    def code(self) -> str:
        """The body without its comments."""
        return re.sub(r"//.*", "", self.body)

    def __str__(self) -> str:
        parameters = ", ".join(" ".join(parameter) for parameter in self.parameters)
        return f"{self.comment}{self.type} {self.name}({parameters}) {{\n{self.body}}}\n"


@cache
def read(name: str) -> str:
    return (SHADERS / name).read_text(encoding="ascii")


@cache
def declarations() -> tuple[tuple[Declaration, ...], tuple[Declaration, ...]]:
    """The constants, and the fields of FogParams."""
    found = [
        (m[1] == "const", Declaration(m[2], m[3], m[0]))
        for m in _DECLARATION.finditer(read("fog/params.glsl"))
    ]
    return tuple(d for constant, d in found if constant), tuple(d for constant, d in found if not constant)


def portable_files(hint: str) -> list[str]:
    """The files of functions for one hint, each after those that it calls."""
    stages = f"{hint}.vert", f"{hint}.frag", "either.frag"
    return [f"fog/{name}.glsl" for name in _MATHS] + [f"stages/{name}" for name in stages]


@cache
def functions(hint: str) -> tuple[Function, ...]:
    return tuple(
        Function(comment, returned, name, tuple(re.findall(r"(\w+) (\w+)", parameters)), body)
        for file in portable_files(hint)
        for comment, returned, name, parameters, body in _FUNCTION.findall(read(file))
    )

"""Cuts the portable shader text down to what one variant needs, keeping its names and comments.

The text is ordinary GLSL that can draw any fog. Four steps make it look written for one: fold each `if` whose
condition is known, inline what that leaves of a dispatching function, drop parameters that nothing reads,
and keep only what the roots reach.
"""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

from ..fog import DISTANCES, MODES
from .source import Declaration, Function, declarations

_IF = re.compile(r"^( +)if \((.*)\) \{\n((?:\1 .*\n)+)\1\}\n", re.MULTILINE)
_ONLY_RETURN = re.compile(r" +return ([\w.]+(?:\(.*\))?);\n")
_NAME = re.compile(r"(?<![.\w])[A-Za-z_]\w*")


@dataclass(frozen=True)
class Library:
    """Specialised shader code: the fields of FogParams, and the constants and functions around it."""

    constants: tuple[Declaration, ...]
    fields: tuple[Declaration, ...]
    functions: tuple[Function, ...]

    @property
    def types(self) -> str:
        constants = "".join(f"{constant.line}\n" for constant in self.constants)
        struct = "struct FogParams {\n" + "".join(f"{field.line}\n" for field in self.fields) + "};\n"
        return f"{constants}\n{struct}".lstrip()

    @property
    def code(self) -> str:
        return "\n".join(map(str, self.functions))

    def __str__(self) -> str:
        return f"{self.types}\n{self.code}"


def specialise(
    functions: Collection[Function],
    known: Mapping[str, bool],
    roots: Collection[str],
    trimmed: Collection[str] = (),
) -> Library:
    """`known` maps a condition to its value. Roots keep their parameters; `trimmed` ones, at least `fog`."""
    done: dict[str, Function] = {}
    rewrites: dict[str, Callable[[list[str]], str]] = {}
    for original in functions:  # callees come first
        folded = _fold(original.body, known)
        function = replace(original, body=_rewrite_calls(folded, rewrites))
        only = _ONLY_RETURN.fullmatch(function.body)
        if function.name not in roots and folded != original.body and only:
            rewrites[function.name] = _inliner(function, only[1])
            continue
        if function.name not in roots or function.name in trimmed:
            used = set(_NAME.findall(function.code)) | ({"fog"} if function.name in roots else set())
            kept = [at for at, (_, name) in enumerate(function.parameters) if name in used]
            function = replace(function, parameters=tuple(function.parameters[at] for at in kept))
            rewrites[function.name] = _caller(function.name, kept)
        done[function.name] = function
    return _reachable(done, roots)


def _fold(body: str, known: Mapping[str, bool]) -> str:
    def branch(match: re.Match[str]) -> str:
        indent, condition, inside = match.groups()
        inside = _fold(inside, known)
        if condition not in known:
            return f"{indent}if ({condition}) {{\n{inside}{indent}}}\n"
        return re.sub(r"(?m)^ {4}", "", inside) if known[condition] else ""

    folded = _IF.sub(branch, body)
    outermost = body[: len(body) - len(body.lstrip(" "))]
    last = re.search(rf"(?m)^{outermost}return .*\n", folded)
    return folded[: last.end()] if last else folded


def _inliner(function: Function, expression: str) -> Callable[[list[str]], str]:
    def inline(arguments: list[str]) -> str:
        values = {name: argument for (_, name), argument in zip(function.parameters, arguments, strict=True)}
        return _NAME.sub(lambda name: values.get(name[0], name[0]), expression)

    return inline


def _caller(name: str, kept: list[int]) -> Callable[[list[str]], str]:
    return lambda arguments: f"{name}({', '.join(arguments[at] for at in kept)})"


def _rewrite_calls(code: str, rewrites: Mapping[str, Callable[[list[str]], str]]) -> str:
    """Replaces each call by what its rewrite makes of the arguments, innermost first."""
    for call in reversed(list(re.finditer(r"\b(fog_\w+)\(", code))):
        if call[1] in rewrites:
            arguments, end = _arguments(code, call.end())
            code = code[: call.start()] + rewrites[call[1]](arguments) + code[end:]
    return code


def _arguments(code: str, start: int) -> tuple[list[str], int]:
    """The arguments that begin at `start`, and where their closing bracket ends."""
    arguments, depth = [], 0
    for mark in re.compile(r"[(),]").finditer(code, start):
        if depth == 0 and mark[0] != "(":
            arguments.append(code[start : mark.start()].strip())
            start = mark.end()
        depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
        if depth < 0:
            break
    return arguments, start


def _reachable(functions: dict[str, Function], roots: Collection[str]) -> Library:
    names, members = set(roots), {"color"}  # a struct may not be empty
    for function in reversed(functions.values()):
        if function.name in names:
            names.update(_NAME.findall(function.code))
            members.update(re.findall(r"\bfog\.(\w+)", function.code))
    constants, fields = declarations()
    # A choice made at run time brings all of its constants, for the caller to choose from.
    for field, options in (("mode", MODES), ("distance", DISTANCES)):
        if field in members:
            names.update(f"FOG_{option.upper()}" for option in options)
    return Library(
        tuple(constant for constant in constants if constant.name in names),
        tuple(field for field in fields if field.name in members),
        tuple(function for function in functions.values() if function.name in names),
    )

"""Runs a user's own GLSL fog function against the reference, and names the usual mistakes."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import moderngl
import numpy as np

from .. import checks, reference
from ..errors import FogError
from ..exporting.vectors import TOLERANCE, Samples, samples
from ..fog import Fog, checked_fog
from ..gpu.gl.context import Context
from ..shading.uniforms import field_values
from ..spelling import literal

MAX_SHADER_SIZE = 1 << 18  # characters; fog code takes a few hundred

_NUMBERS = ("density", "start", "end", "offset", "max_opacity")  # what a call may name, besides d and eye
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_VERSION = re.compile(r"#[ \t]*version[ \t]+(\d{3}).*")
_MAIN = re.compile(r"\bvoid\s+main\s*\(\s*(?:void\s*)?\)\s*\{")
_STAGE_QUALIFIERS = re.compile(
    r"\b(?:layout\s*\([^()]*\)\s*)?(?:(?:flat|smooth|noperspective|centroid)\s+){0,2}"
    r"(?:in|out|varying|attribute)\s(?=[\w\s,\[\]]{1,200};)"
)
# Mesa writes 0:12(5): error, NVIDIA 0(12) : error, and AMD and Apple ERROR: 0:12:
_DRIVER_ERROR = re.compile(r"^(?=.*error)(?:error: )?\d+[:(](\d+)(?:\(\d+)?\)? ?: (.*)", re.I | re.M)
_VERTEX_SHADER = """#version 330 core
in float place;
in vec4 point;
flat out vec4 fogshade_point;
void main() { fogshade_point = point; gl_Position = vec4(place, 0.0, 0.0, 1.0); }
"""


@dataclass(frozen=True)
class ShaderCheck:
    call: str
    count: int  # how many points were tried
    tolerance: float
    # At the worst point:
    error: float
    distance: float
    got: float
    expected: float
    mistakes: tuple[str, ...]  # together they explain every result, or there are none
    notes: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return self.error <= self.tolerance

    def __str__(self) -> str:
        verdict = "PASS: {} matches" if self.passed else "FAIL: {} differs from"
        return "\n".join(
            [
                f"{verdict.format(self.call)} the reference, over {self.count} distances.",
                f"Worst error {self.error:.2g} at d = {self.distance:.7g}: got {self.got:.7g}, "
                f"expected {self.expected:.7g}. The tolerance is {self.tolerance:g}.",
                *(f"Likely mistake: {mistake}" for mistake in self.mistakes),
            ]
        )


def check_shader(
    source: str,
    call: str | None,
    fog: Fog,
    *,
    filename: str = "shader",
    uniforms: Mapping[str, Any] | None = None,
    tolerance: float = TOLERANCE,
    device: int | None = None,
) -> ShaderCheck:
    """Compares `call`, a GLSL expression for the factor at distance `d` or point `eye`, with `fog`."""
    checked_fog(fog)
    tolerance = checks.positive("tolerance", tolerance)
    if len(source) + len(call or "") > MAX_SHADER_SIZE:
        raise FogError(f"{filename} and its call may have at most {MAX_SHADER_SIZE:,} characters.")
    code = _functions_only(source, filename)
    call = " ".join((call or _only_candidate(code, filename)).split())
    _check_plain(call, "the call")
    points = samples(fog, 1024)
    with Context(device) as context:
        program = context.call(_compile, context.ctx, code, call, fog, filename)
        notes = context.call(_set_uniforms, program, fog, uniforms or {})
        got = context.call(_run, program, points)
    if fog.mode == "exp2" and fog.density == 1:
        notes.append("A density of 1 is its own square, which can hide a mistake. Try another as well.")
    errors = _errors(got, points.factor)
    at = int(errors.argmax())
    error, distance, result, expected = (
        float(each[at]) for each in (errors, points.distance, got, points.factor)
    )
    mistakes = () if error <= tolerance else _diagnose(fog, points, got, tolerance)
    return ShaderCheck(call, len(got), tolerance, error, distance, result, expected, mistakes, tuple(notes))


def _blank(text: str) -> str:
    """Removes code, and keeps the lines after it where they were."""
    return " " + "\n" * text.count("\n")


def _functions_only(source: str, filename: str) -> str:
    """The user's text without comments and main, and with stage inputs and outputs as plain variables."""
    code = _COMMENT.sub(lambda comment: _blank(comment[0]), re.sub(r"\r\n?", "\n", source))
    for number, line in enumerate(code.split("\n"), 1):
        _check_plain(line, f"{filename}:{number}")
    while main := _MAIN.search(code):
        depth = 0
        for brace in re.compile("[{}]").finditer(code, main.end() - 1):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                break
        if depth:
            break  # the compiler will say so
        code = code[: main.start()] + _blank(code[main.start() : brace.end()]) + code[brace.end() :]
    return _STAGE_QUALIFIERS.sub(lambda qualifiers: _blank(qualifiers[0]), code)


def _check_plain(line: str, place: str) -> None:
    if stray := re.search(r"[^\t-\r -~]", line):
        raise FogError(f"{place}: GLSL must be ASCII outside comments, saved as UTF-8; got {stray[0]!a}.")
    if re.search(r"#\s*include", line):
        raise FogError(f"{place}: #include is not followed. Paste that file's text in its place.")


def _only_candidate(code: str, filename: str) -> str:
    names = set(re.findall(r"\bfloat\s+(\w+)\s*\((?:\s*\w+\s){0,3}?\s*float\s+\w+\s*\)", code))
    if len(names) != 1:
        raise FogError(f"say what to run in {filename}, as in --call 'myFog(d)'.")
    return f"{names.pop()}(d)"


def _compile(ctx: moderngl.Context, code: str, call: str, fog: Fog, filename: str) -> moderngl.Program:
    asked = _VERSION.search(code)
    version = min(max(int(asked[1]) if asked else 0, 330), ctx.version_code)
    values = field_values(fog)
    variables = re.findall(r"\b\w+\b(?! ?\()", call)  # a function may be called density too
    numbers = "".join(f"float {name} = {literal(values[name])}; " for name in _NUMBERS if name in variables)
    last_line = code.rstrip().count("\n") + 1

    def build(statements: str) -> moderngl.Program:
        fragment = (
            f"#version {version} core\n#line 1\n{_VERSION.sub('', code)}\n"
            f"flat in vec4 fogshade_point; out float fogshade_factor; void main() {{ {statements} }}\n"
        )
        return ctx.program(vertex_shader=_VERTEX_SHADER, fragment_shader=fragment)

    try:
        build("fogshade_factor = fogshade_point.w;")
    except moderngl.Error as error:
        found = [f"{filename}:{min(line, last_line)}: {text}" for line, text in _driver_errors(error)]
        raise FogError("\n".join(found[:5])) from None
    try:
        inputs = "vec3 eye = fogshade_point.xyz; float d = fogshade_point.w;"
        return build(f"{inputs} {numbers}fogshade_factor = ({call});")
    except moderngl.Error as error:
        raise FogError(
            f"the call {call} does not compile with {filename}: {_driver_errors(error)[0][1].rstrip('.')}. "
            f"It must give one float, and may use d, eye, {', '.join(_NUMBERS)}."
        ) from None


def _driver_errors(error: Exception) -> list[tuple[int, str]]:
    found = [(int(line), text.strip()) for line, text in _DRIVER_ERROR.findall(str(error))]
    return found or [(1, " ".join(str(error).split()))]


def _set_uniforms(program: moderngl.Program, fog: Fog, given: Mapping[str, Any]) -> list[str]:
    """Sets those that are given, and those named after a number of the fog, which get a note."""
    values, notes = field_values(fog), []
    aliases = {name.replace("_", ""): name for name in values if name not in ("mode", "distance")}
    aliases |= {f"fog{alias}": name for alias, name in (aliases | {"near": "start", "far": "end"}).items()}
    members = {name: program[name] for name in program if not isinstance(program[name], moderngl.Attribute)}
    if unknown := given.keys() - members.keys():
        raise FogError(
            f"the call uses no uniform named {min(unknown)}. It uses: {', '.join(members) or 'none'}."
        )
    for name, member in members.items():
        if not isinstance(member, moderngl.Uniform):
            raise FogError(f"{name} is a uniform block. Pass its numbers as arguments of the call instead.")
        plain = re.sub("[^a-z]", "", name.lower())
        field = aliases.get(plain) or aliases.get(re.sub("^[umg]", "", plain))  # u_fogDensity
        if name in given or field:
            value = given[name] if name in given else values[str(field)]
            _write(member, value)
            notes += [] if name in given else [f"Set the uniform {name} to the fog's {field}, {value}."]
        elif not any(member.read()):
            raise FogError(f"the call depends on the uniform {name}. Give it a value: --set {name}=VALUE.")
    return notes


def _write(uniform: Any, value: Any) -> None:
    parts = np.ravel(value)
    wanted = uniform.dimension * uniform.array_length
    if len(parts) != wanted:
        raise FogError(f"the uniform {uniform.name} takes {wanted} number(s); got {len(parts)}.")
    kind = {"f": np.float32, "d": np.float64}.get(uniform.fmt[-1], np.int32)
    uniform.write(
        np.array([checks.number(uniform.name, part) for part in parts.tolist()]).astype(kind).tobytes()
    )


def _run(program: moderngl.Program, points: Samples) -> np.ndarray:
    """One pixel for each point. Closing the context frees what this makes."""
    ctx, count = program.ctx, len(points.distance)
    places = (np.arange(count) + 0.5) / count * 2 - 1
    vertices = ctx.buffer(np.column_stack([places, points.eye, points.distance]).astype(np.float32).tobytes())
    target = ctx.simple_framebuffer((count, 1), 1, dtype="f4")
    target.use()
    target.clear(math.nan)  # a pixel that the shader discards must not pass for pure fog
    # A call that ignores its point leaves that attribute unused.
    inputs = ("1f 4f", "place", "point") if "point" in program else ("1f 16x", "place")
    ctx.vertex_array(program, [(vertices, *inputs)]).render(moderngl.POINTS)
    return np.frombuffer(target.read(components=1, dtype="f4"), np.float32).astype(float)


def _errors(got: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.abs(got - expected), nan=math.inf, posinf=math.inf)


def _wrong_fogs(fog: Fog) -> Iterator[tuple[tuple[str, ...], Fog]]:
    """The fog that a shader really draws after each usual mistake, or none, or two."""
    base_2 = "base 2. exp2(x) is 2 to the power x; fog uses exp(x), or exp2(1.442695 * x)."
    unsquared = "density not squared. exp2 fog is exp(-(density * d) * (density * d))."
    density, ln2 = fog.density, math.log(2)
    yield (), fog
    if fog.mode == "exp":
        yield (base_2,), replace(fog, density=density * ln2)
        yield ("the exponent is squared, which is exp2 mode.",), replace(fog, mode="exp2")
    elif fog.mode == "exp2":
        yield (base_2,), replace(fog, density=density * math.sqrt(ln2))
        yield (unsquared,), replace(fog, density=math.sqrt(density))
        yield (base_2, unsquared), replace(fog, density=math.sqrt(density * ln2))
        yield ("the exponent is not squared, which is exp mode.",), replace(fog, mode="exp")
    elif fog.mode == "linear":
        yield (
            ("smoothstep for linear. The ramp is (end - d) / (end - start).",),
            replace(fog, mode="smoothstep"),
        )
    elif fog.mode == "smoothstep":
        yield ("a straight ramp, where the fog asks for an eased one.",), replace(fog, mode="linear")
    for kind in sorted({"planar", "radial"} - {fog.distance}):
        yield (f"{kind} distance, where the fog goes by {fog.distance}.",), replace(fog, distance=kind)  # type: ignore[arg-type]


def _diagnose(fog: Fog, points: Samples, got: np.ndarray, tolerance: float) -> tuple[str, ...]:
    """The fewest mistakes that give these results."""
    inversions = {
        (): got,
        ("inverted factor. f is the share of the surface that survives: 1 is clear air.",): 1 - got,
    }
    fits = []
    for (mistakes, wrong), (inverted, values) in product(_wrong_fogs(fog), inversions.items()):
        expected = reference.factor_at(wrong, points.eye, points.distance)
        if _errors(values, expected).max() <= tolerance:
            fits.append(inverted + mistakes)
        elif _errors(values.clip(0, 1), expected).max() <= tolerance:
            fits.append(
                (*inverted, *mistakes, "missing clamp. Keep the factor in range: clamp(f, 0.0, 1.0).")
            )
    return min(fits, key=len, default=())

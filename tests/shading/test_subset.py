"""The shader text stays inside what every language reads alike, and what the specialiser understands."""

import re

import pytest

from fogshade.fog import DISTANCES, HINTS, MODES
from fogshade.shading import source

FILES = sorted({file for hint in HINTS for file in source.portable_files(hint)})
BUILT_INS = "abs|clamp|cross|dot|exp|length|max|min|mix|normalize|pow|sign|step|vec3|vec4"
# Reserved in WGSL, HLSL, Metal or GLSL, and tempting as a name.
RESERVED = (
    "active|common|constant|default|device|filter|fixed|fragment|from|half|input|line|linear|mod|output|"
    "point|precise|ref|sample|self|set|shared|smooth|static|target|texture|thread|type|vertex"
)
RULES = {
    "no ?: operator": r"\?",
    "no loops, else, preprocessor, matrices or out parameters": r"\b(for|while|else|mat\d|out|inout)\b|#",
    "an if has braces": r"(?m)\bif \(.*[^{\n]$",
    "a variable is assigned only where it is declared": r"(?m)^ +[\w.]+ [-+*/]?= ",
    "a number has a point and no suffix": r"(?<![\w.])\d+(?![\d.e])|\d\.\d*f|\d\.(?!\d)",
    "a vector is not made from one scalar": r"\bvec\d\([^,()]*\)",
    "only portable built-ins": rf"\b(?!fog_|(?:{BUILT_INS})\b)\w+\(",
    "no reserved names": rf"\b({RESERVED})\b",
}


def broken_rules(text):
    code = re.sub(r" *//.*", "", text)
    return [rule for rule, pattern in RULES.items() if re.search(pattern, code)]


@pytest.mark.parametrize("file", FILES)
def test_the_text_keeps_to_the_subset(file):
    assert broken_rules(source.read(file)) == []


@pytest.mark.parametrize(
    "line",
    [
        "return d > 0.0 ? d : 0.0;",
        "} else {",
        "if (d > 0.0) return d;",
        "d = abs(d);",
        "color.rgb *= f;",
        "float x = 1;",
        "float x = 1.0f;",
        "return vec3(0.5);",
        "return smoothstep(a, b, d);",
        "float linear = d;",
        "vec3 target = eye;",
    ],
)
def test_each_known_trap_is_refused(line):
    assert broken_rules(f"    {line}\n")


@pytest.mark.parametrize("hint", HINTS)
def test_the_parser_drops_nothing_and_callees_come_first(hint):
    functions = source.functions(hint)
    whole = "\n".join(source.read(file) for file in source.portable_files(hint))
    assert "\n".join(map(str, functions)) == whole
    defined = set()
    for function in functions:
        assert function.name not in defined, "WGSL has no overloads"
        assert set(re.findall(r"(fog_\w+)\(", function.code)) <= defined
        defined.add(function.name)


def test_the_shader_numbers_modes_and_distances_as_python_does():
    numbered = re.findall(r"const int FOG_(\w+) = (\d+);", source.read("fog/params.glsl"))
    expected = [(name.upper(), str(at)) for names in (MODES, DISTANCES) for at, name in enumerate(names)]
    assert numbered == expected

"""Random C++ programs with pointers, references, loops and callbacks. g++ runs them, and is the judge."""

import random
import subprocess
from collections import defaultdict

import pytest

from fogshade import port

GLOBALS = "float far_ = 8; int level = 2; float table[2] = {1, 2}; const float FIXED = 4; float *kept;"
LOCALS = "float a = 1, b = 2; int n = 3; float own[2] = {3, 4}; float *p = &b;"
PLACES = ["a", "a", "b", "n", "given", "far_", "level", "table[0]", "table[1]", "own[0]", "own[1]", "*p"]
HELPERS = """float half(float x) { return x / 2; }
void bump(float *x) { *x += 1; }
void twice(float &x) { x *= 2; }
float first(const float *x) { return x[0]; }
void keep(float *x) { if (x == table || x == &far_) kept = x; }
void poke() { if (kept) *kept = 7; }"""
# What the porter is not given: each value that a line passes is printed, and a sensor gives 0 to 3.
HARNESS = """#include <cstdio>
#include <cstdlib>
#define glFogf(name, value) std::printf("%d %d %.9g\\n", PROGRAM, __LINE__, (float)(value))
int sensor() { return std::rand() % 4; }
void fill(float *x) { *x = sensor(); }
"""


def value(draw):
    term = draw.choice([*PLACES, *PLACES, "FIXED", "2", "5", "0.5f", "sensor()", "first(own)", "half(a)"])
    forms = ["{}", "{}", "{}", "({} + {})", "({} * 2)", "({} > 2 ? {} : 6)", "(int)({})"]
    return draw.choice(forms).format(term, draw.choice(PLACES))


def statement(draw, number, depth=0):
    floats = [place for place in PLACES if place not in ("n", "level")]
    place, target = draw.choice(PLACES), draw.choice(floats)
    plain = [f"{place} = {value(draw)};", f"{place} += 1;", f"glFogf(GL_FOG_END, {value(draw)});"] * 4
    plain += [f"glFogf(GL_FOG_END, {place});"] * 6
    plain += [
        f"p = &{target};",
        "p = own;",
        "p = table;",
        f"bump(&{target});",
        f"twice({target});",
        "poke();",
    ]
    plain += [
        f"fill(&{target});",
        f"keep(&{target});",
        f"{{ float &r = {target}; r = 9; }}",
        "own[n & 1] = 5;",
    ]
    plain += [f"step{number + 1}({value(draw)});"] * 2 * (number < 2) + ["return;"] * (depth > 0)
    if depth == 2 or draw.random() < 0.7:
        return draw.choice(plain)
    test = draw.choice(["sensor() > 1", "sensor() > 1", f"{place} > 2", f"{place} == 2", f"{place} != 3"])
    forms = [
        f"if ({test}) {{\n@\n}}",
        f"if ({test}) {{\n@\n}} else {{\n@\n}}",
        "for (int i = 0; i < 2; i++) {\n@\n}",
        "while (sensor() > 1) {\n@\nif (sensor() == 0) break;\n@\n}",
        f"switch ((int){place}) {{ case 2:\n@\ncase 3:\n@\nbreak; default:\n@\n}}",
    ]
    head, *rest = draw.choice(forms).split("@")
    bodies = ("\n".join(statement(draw, number, depth + 1) for _ in range(draw.randint(1, 2))) for _ in rest)
    return head + "".join(body + tail for body, tail in zip(bodies, rest, strict=True))


def program(seed):
    draw, lines = random.Random(seed), [GLOBALS, HELPERS]
    for number in (2, 1, 0):
        body = "\n".join(statement(draw, number) for _ in range(draw.randint(2, 6)))
        lines.append(f"void step{number}(float given) {{\n{LOCALS}\n{body}\n}}")
    return "\n".join(lines)


def values_set(seeds, folder):
    """By the program and the line, over many runs of each."""
    code = [HARNESS]
    for seed in seeds:
        reset = "far_ = 8; level = 2; table[0] = 1; table[1] = 2; kept = 0;"
        run = f"void run() {{ {reset} for (int at = 0; at < 3; at++) step0(2); }}"
        code += [
            f"#undef PROGRAM\n#define PROGRAM {seed}\nnamespace p{seed} {{\n#line 1",
            program(seed),
            run,
            "}",
        ]
    runs = "".join(f"p{seed}::run();" for seed in seeds)
    (folder / "all.cpp").write_text(
        "\n".join([*code, f"int main() {{ for (int i = 20; i--;) {{ {runs} }} }}"])
    )
    subprocess.run(["g++", "-w", "-o", folder / "all", folder / "all.cpp"], check=True)
    found = defaultdict(set)
    for row in subprocess.run(
        [folder / "all"], capture_output=True, text=True, check=True
    ).stdout.splitlines():
        seed, line, number = row.split()
        found[int(seed), int(line)].add(float(number))
    return found


@pytest.mark.linux
def test_a_known_value_is_the_only_one_that_the_compiled_program_sets(tmp_path, seeds=range(150)):
    ran, known = values_set(seeds, tmp_path), 0
    for seed in seeds:
        code = program(seed) + "\nint main() { glEnable(GL_FOG); while (running()) step0(2); }"
        sites = [site for site in port(code, "a.cpp").sites if site.field == "end"]
        assert len(sites) == code.count("glFogf")
        for site in (site for site in sites if site.value is not None and (seed, site.line) in ran):
            assert ran[seed, site.line] == {site.value}, (seed, site)
            known += 1
    assert known > len(seeds), "too few values are known for this to show anything"

"""Random programs, written in C and in Python. Python runs them, and is the judge of what they set."""

import re
import sys
import tempfile
from contextlib import suppress
from itertools import chain, repeat
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

from fogshade import port
from fogshade.porting import port_paths

PLACES = st.sampled_from(["near_", "far_", "own", "given", "table[0]", "table[1]"])
TERMS = PLACES | st.sampled_from(["1.0", "2.0", "0.5", "8.0", "sensor()"])
VALUES = TERMS | st.builds("{} {} {}".format, TERMS, st.sampled_from("+-*"), TERMS)
TESTS = st.just("sensor() > 1.0") | st.builds(
    "{} {} {}".format, PLACES, st.sampled_from([">", "==", "!="]), TERMS
)
LINES = st.one_of(
    st.builds("{} {} {}".format, PLACES, st.sampled_from(["=", "+="]), VALUES),
    st.builds("glFogf({}, {})".format, st.sampled_from(["GL_FOG_START", "GL_FOG_END"]), VALUES),
    st.builds("glFogf(GL_FOG_END, {})".format, PLACES),
    st.builds("NEXT({})".format, TERMS),
    st.sampled_from(["glCallList(1)", "return"]),
)
# A statement is a line, or (kind, condition, statements).
STATEMENTS = st.recursive(
    LINES,
    lambda inner: st.tuples(
        st.sampled_from(["if", "for", "while"]), TESTS, st.lists(inner, min_size=1, max_size=3)
    ),
    max_leaves=4,
)
PROGRAMS = st.lists(st.lists(STATEMENTS, min_size=1, max_size=4), min_size=3, max_size=3)
C_GLOBALS = "float near_ = 2.0; float far_ = 8.0; float table[2] = {1.0, 2.0};"
C_MAIN = "int main() { glEnable(GL_FOG); glFogi(GL_FOG_MODE, GL_LINEAR); on_event(step0); step1(2.0); }"
QUICK = settings(max_examples=max(40, settings().max_examples // 3), deadline=None)


def written(statements, number, in_c, depth=1):
    """One statement to a line in both languages, so that their sites have the same numbers."""
    lines = []
    for one in statements:
        if isinstance(one, str):
            called = f"step{number + 1}" if number < 2 else "glCallList"
            lines.append("  " * depth + one.replace("NEXT", called) + ";" * in_c)
            continue
        kind, test, body = one
        heads = {
            "if": (f"if {test}:", f"if ({test}) {{"),
            "for": (f"for i{depth} in range(2):", f"for (int i{depth} = 0; i{depth} < 2; i{depth}++) {{"),
            "while": ("while sensor() > 1.0:", "while (sensor() > 1.0) {"),
        }
        lines += ["  " * depth + heads[kind][in_c], *written(body, number, in_c, depth + 1)]
        lines[-1] += " }" * in_c
    return lines


def c_functions(program):
    bodies = ("\n".join(written(body, at, in_c=True)) for at, body in enumerate(program))
    return [f"void step{at}(float given) {{\nfloat own = 0.5;\n{body} }}" for at, body in enumerate(bodies)]


def in_c(program):
    return "\n".join([C_GLOBALS, *c_functions(program), C_MAIN])


def in_python(program):
    lines = ["near_ = 2.0; far_ = 8.0; table = [1.0, 2.0]"]
    for at, body in enumerate(program):
        lines += [f"def step{at}(given):", "  global near_, far_; own = 0.5", *written(body, at, in_c=False)]
    return "\n".join(
        [*lines, "glEnable(GL_FOG); glFogi(GL_FOG_MODE, GL_LINEAR); on_event(step0); step1(2.0)"]
    )


def values_set(program, readings):
    """What each line passes to glFogf when the program runs, with events before and after its main code."""
    found, sensor, ignore = {}, chain(readings * 5, repeat(0.0)), lambda *_: None
    names = dict.fromkeys(["glEnable", "glFogi", "glCallList", "GL_FOG", "GL_FOG_MODE", "GL_LINEAR"], ignore)
    names |= {
        "GL_FOG_START": 0,
        "GL_FOG_END": 0,
        "sensor": sensor.__next__,
        "on_event": lambda step: step(3.0),
    }
    names["glFogf"] = lambda _, value: found.setdefault(sys._getframe(1).f_lineno, set()).add(value)
    with suppress(OverflowError):
        exec(in_python(program), names)
        for reading in readings:
            names["step0"](reading)
    return found


def values_of(result):
    """Without what names a variable, a file or a line."""
    states = {(state.fog, frozenset(state.unresolved)) for state in result.details}
    return states, sorted((site.function, site.field, str(site.value)) for site in result.sites)


@QUICK
@given(PROGRAMS, st.lists(st.sampled_from([0.0, 1.0, 2.0, 8.0]), min_size=2, max_size=6))
def test_every_call_is_a_site_and_a_known_value_is_the_only_one_that_it_sets(program, readings):
    ran = values_set(program, readings)
    for code, filename in ((in_c(program), "a.c"), (in_python(program), "a.py")):
        sites = [site for site in port(code, filename).sites if site.field in ("start", "end")]
        assert [site.line for site in sites] == [
            at for at, line in enumerate(code.split("\n"), 1) if "glFogf" in line
        ]
        for site in sites:
            assert site.value is None or ran.get(site.line, set()) <= {site.value}, (site, code)


@QUICK
@given(
    PROGRAMS, st.permutations(["class_", "thickness", "fog_default", "init", "getValue", "draw", "cin_", "X"])
)
def test_renaming_changes_no_value(program, names):
    renamed = dict(zip(["near_", "far_", "own", "given", "table", "sensor"], names, strict=False))
    code = in_c(program)
    other = re.sub(r"\w+", lambda word: renamed.get(word[0], word[0]), code)
    assert values_of(port(other, "a.c")) == values_of(port(code, "a.c"))


@QUICK
@given(PROGRAMS, st.integers(0, 3))
@example(  # calls that are never reached, in both files
    [
        ["return", "glFogf(GL_FOG_END, far_)"],
        ["NEXT(2.0)"],
        ["glFogf(GL_FOG_START, given)", "return", "glFogf(GL_FOG_END, 1.0 - 1.0)"],
    ],
    2,
)
def test_splitting_a_file_in_two_changes_no_value(program, cut):
    functions = c_functions(program)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.c").write_text("\n".join([C_GLOBALS, *functions[:cut]]))
        externs = "extern float near_, far_, table[2];"
        Path(folder, "b.c").write_text("\n".join([externs, *functions[cut:], C_MAIN]))
        assert values_of(port_paths(folder)) == values_of(port(in_c(program), "a.c"))

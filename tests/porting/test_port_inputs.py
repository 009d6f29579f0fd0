"""Pasted snippets, files as people save them, the limits, and the command."""

import io
import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fogshade import Fog, FogError, port
from fogshade.porting import limits, port_paths

SNIPPETS = Path(__file__).parent / "cases/snippets"
EXPECTED = json.loads((SNIPPETS / "expected.json").read_text())
CALLS = "glEnable(GL_FOG);\nglFogf(GL_FOG_DENSITY, 0.5f);\n"


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("has_suffix", [True, False])
def test_snippets_give_their_labelled_states_and_notes(name, has_suffix):
    expected = EXPECTED[name]
    result = port_paths(SNIPPETS / name) if has_suffix else port((SNIPPETS / name).read_text())
    assert len(result.states) == len(expected["states"])
    for fog, fields in zip(result.states, expected["states"], strict=True):
        for field, value in fields.items():
            # The labels have nine digits. One colour is Mesa's i / 2**31, where OpenGL 2.1 adds 2**-32.
            slack = {"rel": 1e-7, "abs": 2.4e-10 * (field == "color")}
            assert getattr(fog, field) == (value if isinstance(value, str) else pytest.approx(value, **slack))
    assert result.unresolved.keys() == expected["unresolved"].keys()
    assert all(text in result.unresolved[field] for field, text in expected["unresolved"].items())
    assert {note.code for note in result.notes} == set(expected["notes"])


@pytest.mark.parametrize(
    ("comment", "encoding"),
    [
        ("霧を表", "shift_jis"),
        ("霧の功", "big5hkscs"),
        ("névoa é", "latin-1"),
        ("yoğunluğu", "cp1254"),
        ("туман", "utf-8-sig"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_encoding_of_comments_and_strings_does_not_matter(tmp_path, comment, encoding, newline):
    """The first two end in a byte that is also a backslash."""
    text = f'/* {comment} */ // {comment}\nputs("{comment}"); {CALLS}glFogf(GL_FOG_END, 2);'
    path = tmp_path / "Névoa.C"
    path.write_bytes(text.replace("\n", newline).encode(encoding))
    result = port_paths(path)
    assert (result.states, [note.line for note in result.notes]) == ([Fog.exp(0.5, end=2)], [4])


@pytest.mark.parametrize(
    "text",
    [
        f"Here's what I have:\n\n```c\n{CALLS}```\n\nWhy is glDisable ( GL_FOG ) needed here?",
        "  1  glEnable(GL_FOG);\n  2  glFogf(GL_FOG_DENSITY, 0.5f);\n",
        "/* 441 */ GL11.glEnable(2912);\n/* 442 */ GL11.glFogf(2914, 0.5F);",
        "glEnable(GL_FOG)\nglFogf(GL_FOG_DENSITY, 0.5f)\n",
        f"  y, z);\n}}\nvoid f() {{\n...\n{CALLS}glVertex3f(1,",
        f"void WINAPI glFogf(GLenum pname, GLfloat param);\nEXPORT void APIENTRY init(void) {{\n{CALLS}}}",
        f"BEGIN_MESSAGE_MAP(View, CView)\n  ON_WM_SIZE()\nEND_MESSAGE_MAP()\nvoid View::Go() {{\n{CALLS}}}",
        f"- (void)prepareOpenGL {{\n[super prepareOpenGL];\n{CALLS}}}",
        f"int closer(void) {{ return '}}'; }}\nfloat d = 0.5f;\nvoid f() {{ {CALLS.replace('0.5f', 'd')} }}",
        "glFogf(GL_FOG_DENSITY, 0.5f);\n}\nglEnable(GL_FOG);",
        "5 glEnable(GL_FOG)\n6 glFogf(GL_FOG_DENSITY, 0.5)\n7 glFlush()",
        "float yoğunluk\xa0= 0.5f;\nglEnable(GL_FOG);\nglFogf(GL_FOG_DENSITY, yoğunluk);",
        "\x1b[0m5 \x1b[1mglEnable\x1b[0m(cap = GL_FOG)\n6 glFogf(pname = GL_FOG_DENSITY, param = 0.5)",
    ],
)
def test_code_is_found_among_prose_markup_and_damage(text):
    result = port(text)
    assert (result.states, result.unresolved) == ([Fog.exp(0.5)], {})


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The fog comes on little cat feet.",
        "glEnable(GL_DEPTH_TEST); glEnable(cap); dev->SetRenderState(D3DRS_ZENABLE, 1);",
        '// glFogf(GL_FOG_END, 1);\nputs("glEnable(GL_FOG)");\n#if 0\nglEnable(GL_FOG);\n#endif',
        "void glFogf(GLenum pname, GLfloat param);",
        "1 glClear(mask = GL_COLOR_BUFFER_BIT)",
    ],
)
def test_text_with_no_fog_call_is_bad_input(text):
    with pytest.raises(FogError, match=r"^old\.c: no fog call"):
        port(text, "old.c")


DOUBLINGS = "".join(f"#define A{n + 1} A{n} {' ' * 2000} + A{n}\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CALLS.encode("utf-16-le").decode("utf-8", "replace"), "UTF-16"),
        (CALLS + " " * limits.MAX_SOURCE_SIZE, "larger than the limit for source"),
        (CALLS + "x = " + "(" * 65 + ")" * 65, "brackets may nest 64"),
        (CALLS + "#if 1\n" * 65, "#if may nest 64"),
        (CALLS + "".join(f"#define A{n} A{n + 1}\n" for n in range(70)) + "A0;", "macros may nest 64"),
        (CALLS + DOUBLINGS + "A40;", "macros may expand"),
        (CALLS + "x = ) f(1) ( ;\n" * 1001, "end inside a bracket"),
        ("void f() {" + "if (a) " * 2000 + "glFogf(2914, 1); }", "nests too deeply"),
    ],
    ids=lambda value: value[:12].encode().hex(),
)
def test_input_past_a_limit_is_refused_by_name(text, words):
    with pytest.raises(FogError, match=words):
        port(text, "old.c")


def test_intricate_code_leaves_values_unresolved():
    chain = "".join(f"float f{n + 1}() {{ return f{n}() + f{n}(); }}" for n in range(14))
    code = f"float f0() {{ return 1; }} {chain} void g() {{ glEnable(2912); glFogf(2914, f14()); }}"
    assert list(port(code).unresolved) == ["density"]
    result = port(
        "glFogi(2917, 9729);" + "".join(f"if (a{n}) glFogf({2915 + n % 2}, {n});" for n in range(30))
    )
    assert len(result.sites) == 31 and "simplified" in [note.code for note in result.notes]


def test_a_parse_that_takes_too_long_is_cut_short(monkeypatch):
    monkeypatch.setattr(limits, "PARSE_SECONDS", -1)
    with pytest.raises(FogError, match="not code"):
        port(CALLS * 100)


def test_code_that_the_fog_does_not_depend_on_is_not_replayed():
    others = "".join(f"float f{n}(float d) {{ d += {n}; return g(d); }}\n" for n in range(2000))
    lines = "".join(f"float v{n} = d * {n};\n" for n in range(2000))
    assert port(f"{others} void f() {{ float d = 2; {lines} glFogf(2914, d); }}").states == [Fog.exp(2)]


@pytest.mark.parametrize(
    "text",
    [
        "class A { A d; public: A() {} void f(); }; void A::f() { glFogf(2914, d); }",
        "float f(float x) { return f(x) + 1; } void g() { glFogf(2914, f(1)); }",
        "float *p, *q = &p; p = &q; glFogf(2914, **p);",
        "void F(=) { GL.Fog(FogParameter.FogDensity, d); }",
        "#if (a)) f(\n#endif\nglFogf(2914, d);",
        "class A { A() :, d(e) {} void f() { glFogf(2914, d); } };",
        "glFogf(2914, 1 / 0);",
        "glFogf(2914, a" + ".b" * 5000 + ");",
        "float t[] = {" + "1," * 5000 + "}; glFogf(2914, t[4500]);",
        "import os\nglFogf(2914, 9 ** 9 ** 9 ** 9)",
        "import os\na = [1]\n" + "a = [a, a]\n" * 50 + "glFogf(2914, a)",
    ],
    ids=range(11),
)
def test_what_cannot_be_computed_is_known_only_at_run_time(text):
    assert list(port(text).unresolved) == ["density"]


def test_the_input_is_never_executed(tmp_path):
    port(f"import os\nglFogf(2914, os.mkdir({str(tmp_path / 'ran')!r}))", "a.py")
    assert not list(tmp_path.iterdir())


def test_expressions_and_file_names_stay_inert_text():
    result = port(
        'glFogf(2914, f("*/ \x1b[2J",\n #\\\n 1)); glFogf(2914, get("*/ \x1b[2J \u202e",\n 1));', "a\n*/.c"
    )
    for text in (result.unresolved["density"], str(result.notes[0])):
        assert text.isprintable() and "*/" not in text


TOKENS = [re.findall(r"[\w.]+|\s+|.", (SNIPPETS / name).read_text()) for name in EXPECTED]


@given(st.data())
def test_damaged_snippets_give_states_or_one_fog_error(data):
    tokens = list(data.draw(st.sampled_from(TOKENS)))
    for _ in range(3):
        at = data.draw(st.integers(0, len(tokens)))
        tokens[at : at + data.draw(st.integers(0, 3))] = [
            data.draw(st.sampled_from(data.draw(st.sampled_from(TOKENS))))
        ]
    try:
        assert port("".join(tokens)).summary()
    except FogError as error:
        assert str(error).startswith("<text>: ") and "\n" not in str(error)


EXPRESSIONS = st.recursive(
    st.integers(-9, 9).map(str) | st.sampled_from(["0.5", "a", "t[1]", "t[2]"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from(["+", "-", "*", "<"]), inner)
        | st.builds(
            "({} {} {})".format, inner, st.sampled_from(["/", "//", "%"]), st.sampled_from(["3", "-4", "2.5"])
        )
        | st.builds("({} if {} else {})".format, inner, inner, inner)
        | st.builds("{}({})".format, st.sampled_from(["int", "float", "half"]), inner)
    ),
    max_leaves=6,
)
STATEMENTS = st.builds(
    str.format,
    st.sampled_from(["a = {}", "a += {}", "t[1] = {}", "if {}:\n    a = 7", "t[2] -= {}"]),
    EXPRESSIONS,
)


@given(st.lists(STATEMENTS, max_size=5), EXPRESSIONS)
def test_python_is_computed_as_python_computes_it(statements, expression):
    code = "\n".join(
        ["def half(x):\n    return x / 2\na, t = 2, [1, 2, 3]", *statements, f"glFogf(2916, {expression})"]
    )
    ran = {}
    exec(code, {"glFogf": ran.__setitem__})
    # A call in a statement that the fog does not depend on is not followed, and may change any global.
    may_be_unknown = any("half" in statement for statement in statements)
    assert port(code, "a.py").sites[0].value in (ran[2916], *[None] * may_be_unknown)


def test_the_command_prints_a_summary_and_notes_apart(cli):
    status, out, err = cli("port", SNIPPETS / "gl_branches.c")
    assert status == 0 and re.search(r"state 2 of 2\n  mode +linear +line 10\n", out)
    assert err.startswith(f"{SNIPPETS / 'gl_branches.c'}:10: ")


def test_the_command_reads_standard_input_and_writes_any_target(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CALLS.encode())))
    assert Fog.from_json(cli("port", "-", "--to", "json")[1]) == Fog.exp(0.5)
    assert (
        cli("port", SNIPPETS / "gl_branches.c", "--to", "python", "--state", 2, "-o", tmp_path / "fog.py")[0]
        == 0
    )
    exec((tmp_path / "fog.py").read_text(), names := {})
    assert names["fog"] == Fog.linear(0, 400, color=(0, 0.3, 0.4))
    assert "state 1 of 2" in cli("port", SNIPPETS / "gl_branches.c", "--to", "unity")[2]


def test_a_run_time_value_stays_a_uniform_and_is_pointed_out_elsewhere(cli):
    quake = SNIPPETS / "gl_quake_runtime.c"
    assert re.search(r"uniform .*density.*r_mist->value / 64\.0f", cli("port", quake, "--to", "glsl330")[1])
    assert "density is known only at run time" in cli("port", quake, "--to", "json")[2]
    assert (
        json.loads(cli("port", quake, "--to", "report")[1])["states"][0]["unresolved"]["color"]
        == "level.mist_rgb"
    )


def test_legacy_source_works_as_a_fog_file(cli):
    status, out, err = cli("export", "json", "--fog", SNIPPETS / "gl_branches.c")
    assert (status, Fog.from_json(out).density) == (0, 0.12) and "the first of its fog states" in err


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        (["missing.c"], "cannot read missing.c"),
        ([SNIPPETS, "-"], "standard input"),
        ([SNIPPETS / "opentk.cs", "--to", "cobol"], "--to must be one of summary"),
        ([SNIPPETS / "opentk.cs", "--state", 2], "--state must be"),
        ([Path(__file__).parent / "cases/README.md"], "no fog call"),
    ],
)
def test_bad_input_exits_2_with_one_message(cli, argv, words):
    status, out, err = cli("port", *argv)
    assert (status, out, err.count("\n")) == (2, "", 1) and words in err

"""Sites, and programs of several files. The cases are small forms of what real engines do."""

# ruff: noqa: E501 (a case reads best as one line)

import json
from pathlib import Path

import pytest

from fogshade import Fog, FogError, port
from fogshade.porting import port_paths

CASES = Path(__file__).parent / "cases/programs"
ON = "glEnable(GL_FOG);"
BLUISH = 0.4, 0.5, 0.6


@pytest.fixture
def program(tmp_path):
    def ported(files, *cases):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return port_paths(tmp_path, *(CASES / case for case in cases))

    return ported


@pytest.mark.parametrize(
    ("name", "states", "unresolved"),
    [
        ("parens.c", [Fog.linear(0, 1)], {"end": "(view_far() - view_near()) / 4.0f"}),
        ("first.c", [Fog.exp2(0.02, color=BLUISH), Fog.exp2(0.02)], {}),
        ("simplified.cpp", [Fog.linear(0, 0)], {"start": "a", "end": "b"}),
        ("alias.java", [Fog.linear(0, 96), Fog.exp(0.2, end=96)], {}),
        ("explode.c", [Fog.linear(2, 30)], {"start": "lo", "end": "hi"}),
        ("colourtext.c", [Fog()], {"color": "tint()"}),
        ("this.java", [Fog(color=(0.2, 0.3, 0.4))], {}),
        ("foreign.pas", [Fog.exp2(0.08)], {"color": "@Green"}),
        ("refused.bas", [Fog.exp2(0.06)], {}),
    ],
)  # fmt: skip
def test_small_programs(name, states, unresolved):
    result = port_paths(CASES / name)
    assert (result.states, result.unresolved) == (states, unresolved)


def test_a_mode_that_another_file_chooses_is_unresolved_until_that_file_is_given(program):
    assert port_paths(CASES / "elsewhere.c").unresolved.keys() == {"mode", "start", "end"}
    startup = "void start(void) { float c[] = {.4f, .5f, .6f, 1}; glFogi(GL_FOG_MODE, GL_LINEAR); glFogfv(GL_FOG_COLOR, c); }"
    both = program({"startup.c": startup}, "elsewhere.c")
    assert (both.states, both.unresolved.keys()) == ([Fog.linear(0, 1, color=BLUISH)], {"start", "end"})
    assert (
        "mode"
        in port(
            "d->SetRenderState(D3DRS_FOGENABLE, 1); d->SetRenderState(D3DRS_FOGEND, F2DW(9.f));"
        ).unresolved
    )


@pytest.mark.parametrize(
    ("case", "end", "name", "writer"),
    [
        ("public.java", 0, "Game.java", "class Game { void tick() { air.sight = eye.range(); } }"),
        ("setter.cpp", 800, "script.cpp", "void run(Stage *stage, Args a) { stage->setSight(a.at(0), a.at(1)); }"),
    ],
)  # fmt: skip
def test_an_initial_value_is_shown_as_one_and_is_unresolved_once_its_writer_is_given(
    program, case, end, name, writer
):
    alone, both = port_paths(CASES / case), program({name: writer}, case)
    assert (alone.fog.end, alone.unresolved) == (end, {}) and "end" in alone.details[0].initial
    assert "initial value" in alone.summary() and "initial_value" in [note.code for note in alone.notes]
    assert [(state.fog.end, "end" in state.unresolved) for state in both.details] == [(end, True)]


@pytest.mark.parametrize(
    "files",
    [
        {"inc/air.h": "#define THICK (1 + 1)", "a.c": f'#include "inc/air.h"\nvoid f() {{ {ON} glFogf(2914, THICK); }}'},
        {"air.h": "#define MIST(d) glFogf(GL_FOG_DENSITY, d)", "a.c": '#include "air.h"\nvoid f() { MIST(2); }', "b.c": f"void g() {{ {ON} }}"},
        {"a.c": "const float thick = 2;", "b.c": f"extern const float thick; void f() {{ {ON} glFogf(2914, thick); }}"},
        {"a.c": "static float d = 3; void g() { d++; }", "b.c": f"static float d = 2; void f() {{ {ON} glFogf(2914, d); }}"},
        {"a.c": f"void mist(float d) {{ {ON} glFogf(2914, d); }}", "b.c": "int main() { mist(2); }"},
        {"a.h": "class A { float d; A(); void f(); };", "a.cpp": f"A::A() : d(2) {{}} void A::f() {{ {ON} glFogf(2914, d); }}"},
        {"K.java": "class K { static final float D = 2; }", "A.java": f"class A {{ void f() {{ {ON} glFogf(2914, K.D); }} }}"},
        {"air.py": "D = 1\nE = 2", "a.py": f"import air\nfrom air import D\n{ON} glFogf(2914, D * air.E)"},
        {"Névoa a.C": f"{ON}\r\nglFogf(2914, 2);".encode("utf-16"), "tune.c": b"\0\1", ".git/b.c": "glFogf(2914, 3);", "notes.md": "glFogf(2914, 3);"},
    ],
)  # fmt: skip
def test_a_value_is_followed_across_files(program, files):
    result = program(files)
    assert (result.states, result.unresolved) == ([Fog.exp(2)], {})


@pytest.mark.parametrize(
    "files",
    [
        {"a.c": f"float d = 2; void f() {{ {ON} glFogf(2914, d); }}", "b.c": "extern float d; void key() { d = 3; }"},
        {"a.c": f"void f() {{ {ON} glFogf(2914, THICK); }}", "unrelated.h": "#define THICK 2"},
        {"air.py": f"D = 2\ndef f():\n  {ON} glFogf(2914, D)", "a.py": "import air\nair.D = ask()"},
        {"A.java": f"class A {{ float d = 2; void f() {{ {ON} glFogf(2914, d); }} }}", "B.java": "class B extends A { void g() { d = 3; } }"},
        {"a.c": f"void f() {{ {ON} glFogf(2914,\n#ifdef A\n2\n#else\n3\n#endif\n); }}"},
    ],
)  # fmt: skip
def test_a_value_that_the_files_do_not_settle_is_unresolved(program, files):
    assert list(program(files).unresolved) == ["density"]


def test_programs_that_share_a_folder_lend_each_other_nothing(program):
    tinted = f"float c[] = {{1, 1, 1, 1}}; int main() {{ {ON} glFogi(2917, GL_EXP2); glFogfv(2918, c); }}"
    result = program({"a.c": tinted, "b.c": f"int main() {{ {ON} glFogf(2914, 2); }}"})
    assert set(result.states) == {Fog.exp2(1, color=(1, 1, 1)), Fog.exp(2)}


@pytest.mark.parametrize("name", ["thickness", "count", "in"])
def test_a_shift_is_no_stream_whatever_the_name(name):
    code = f"void f(int {name}) {{ int shift = 2; int level = {name} >> shift; {ON} glFogf(2914, shift); }}"
    result = port(code, "a.cpp")
    assert (result.states, result.unresolved) == ([Fog.exp(2)], {})


def test_an_unknown_name_is_never_zero():
    assert port("glFogi(GL_FOG_MODE, GL_MULTISAMPLE_BIT);").unresolved == {"mode": "GL_MULTISAMPLE_BIT"}


def test_the_mode_of_a_fog_function_is_unresolved():
    assert port("glFogi(GL_FOG_MODE, 0x812A);").unresolved == {"mode": "GL_FOG_FUNC_SGIS"}


def test_sites_give_each_call_as_it_is_written(cli, tmp_path):
    (tmp_path / "a.c").write_text(
        "#define FAR 90\nvoid mist(void) {\nglFogf(GL_FOG_END, FAR / 2);\nif (0) qglFogf(GL_FOG_START, eye->near);\n"
        "glFogFuncSGIS(2, points);\nglDisable(GL_FOG); glEnable(GL_BLEND);\n}\nvoid glFogf(GLenum p, GLfloat v);"
    )
    (tmp_path / "b.lua").write_text("-- gl.Fog(gl.GL_FOG_END, 1)\ngl.Fog(gl.GL_FOG_DENSITY, 0.5)")
    sites = json.loads(cli("port", tmp_path, "--to", "report")[1])["sites"]
    keys = "line", "function", "field", "expression"
    assert [
        (Path(site["filename"]).name, *map(site.get, keys), site.get("value", "?")) for site in sites
    ] == [
        ("a.c", 3, "mist", "end", "FAR / 2", 45),
        ("a.c", 4, "mist", "start", "eye->near", "?"),
        ("a.c", 5, "mist", "table", "points", "?"),
        ("a.c", 6, "mist", "enabled", "GL_FOG", False),
        ("b.lua", 2, "", "density", "0.5", 0.5),
    ]


def test_a_wrappers_site_is_where_the_state_is_named():
    code = "void rs(int n, DWORD v) { dev->SetRenderState(n, v); }\nvoid f() {\nrs(D3DRS_FOGTABLEMODE, 3); rs(D3DRS_ZENABLE, 1); }"
    assert [(site.line, site.field, site.value) for site in port(code, "a.cpp").sites] == [
        (3, "mode", "linear")
    ]


def test_the_summary_sums_up_each_field_and_ends_with_the_c_header():
    summary = port(f"{ON} glFogi(2917, a ? GL_LINEAR : b); glFogi(2917, GL_EXP2); glFogf(2916, e);").summary()
    assert "mode: exp2 or not certain in 1 place\n" in summary and "color: never set\n" in summary
    assert "fogshade export c" in summary.split("\n\n")[-1]
    assert "export c" not in port("d->SetRenderState(D3DRS_FOGENABLE, 1);").summary()


def test_the_output_never_replaces_a_file_of_the_folder(cli, program, tmp_path):
    program({"a.c": ON})
    assert cli("port", tmp_path, "-o", tmp_path / "a.c")[0] == 2 and (tmp_path / "a.c").read_text() == ON
    with pytest.raises(FogError, match="one or more paths"):
        port_paths([tmp_path])


def test_an_else_under_an_open_if_does_not_end_its_function():
    code = (
        f"void f() {{ if (a) {{ g(); }}\n#ifdef B\nelse if (b) {{ h(); }}\n#endif\nelse {{ i(); }}\n{ON} }}"
    )
    assert [site.function for site in port(code, "a.cpp").sites] == ["f"]


def test_a_call_to_the_base_class_is_no_recursion():
    code = f"void Driver::mist(float d) {{ Base::mist(d); {ON} glFogf(2914, 2); }}"
    assert port(code, "a.cpp").states == [Fog.exp(2)]

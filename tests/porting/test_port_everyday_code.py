"""Small forms of tutorials, samples and games, and the fog that each draws with. The main one is first."""

# ruff: noqa: E501 (a case reads best as one line)

import pytest

from fogshade import Fog, FogError, port

ON = "glEnable(GL_FOG);"
EXP2 = "glFogi(GL_FOG_MODE, GL_EXP2);"
GREY = 0.5, 0.5, 0.5
BY_MODE = "glFogi(GL_FOG_MODE, mode); if (mode == GL_LINEAR) glFogf(GL_FOG_END, 50); else glFogf(2914, 2);"
CHECKED = "if (FAILED(hr = dev->SetRenderState({}))) return hr;"
CALLBACK = "on_key([](int key) { glFogf(2914, 3); });"


@pytest.mark.parametrize(
    ("suffix", "code", "states"),
    [
        ("c", f"void mist(int mode) {{ {ON} {BY_MODE} }} void init() {{ mist(GL_EXP2); }}", [Fog.exp2(2)]),
        ("c", f"int wet = 0; void f() {{ {ON} if (wet) glFogf(2914, 3); else glFogf(2914, 2); }}", [Fog.exp(2), Fog.exp(3)]),
        ("c", f"int wet = 0; void key() {{ wet = !wet; }} int main() {{ {ON} glFogf(2914, wet ? 3 : 2); }}", [Fog.exp(2), Fog.exp(3)]),
        ("c", f"int t[] = {{GL_EXP, GL_EXP2}}, at = 1; void key() {{ at++; }} int main() {{ {ON} glFogi(2917, t[at]); }}", [Fog.exp2(1), Fog.exp(1)]),
        ("c", f"int main() {{ {ON} glFogf(2914, 2); while (run()) {{ draw(); if (key()) {EXP2} }} }}", [Fog.exp(2), Fog.exp2(2)]),
        ("c", f"#ifdef THICK\n#define D 3\n#else\n#define D 2\n#endif\nvoid f() {{ {ON} glFogf(2914, D); }}", [Fog.exp(2), Fog.exp(3)]),
        ("cpp", f"int main() {{ {CALLBACK} {ON} {EXP2} glFogf(2914, 2); loop(); }}", [Fog.exp2(2), Fog.exp2(3)]),
        ("cpp", f"int main() {{ {ON} {EXP2} glFogf(2914, 2); {CALLBACK} loop(); }}", [Fog.exp2(2), Fog.exp2(3)]),
        ("cpp", f"int f() {{ {CHECKED.format('28, 1')} {CHECKED.format('35, 3')} {CHECKED.format('37, F2DW(9)')} return 0; }}", [Fog.linear(0, 9)]),
        ("cs", f"class A {{ float Near {{ get; }} = 2; float Far => 3; void F() {{ {ON} glFogf(2914, Near * Far); }} }}", [Fog.exp(6)]),
        ("cs", f"class A {{ void F() {{ float d = 2; {ON}\n#if DEBUG\nglFogf(2914, 3);\n#else\nglFogf(2914, d);\n#endif\n}} }}", [Fog.exp(3), Fog.exp(2)]),
        ("java", f"class A {{ FloatBuffer of(float... v) {{ return FloatBuffer.wrap(v); }} void f() {{ {ON} glFog(2918, of(.5f, .5f, .5f, 1)); }} }}", [Fog(color=GREY)]),
        ("py", f"{ON} glFogf(2914, 2)\n@window.event\ndef on_key(key):\n  glFogf(2914, 3)\nrun()", [Fog.exp(2), Fog.exp(3)]),
        ("py", f"SHADER = '''\n#define D 3\n#if A'''\nD = 2\n{ON} glFogf(2914, D)", [Fog.exp(2)]),
        ("py", "for cap in (GL_DEPTH_TEST, GL_FOG): glEnable(cap)\nglFogf(2914, 2)", [Fog.exp(2)]),
        ("py", f"SKY = .5, .5, .5\ndef f():\n  r, g, b = SKY\n  {ON} glFogfv(2918, (r, g, b, 1))", [Fog(color=GREY)]),
        ("py", f"SKY = .5, .5, .5\ndef f():\n  {ON} glFogfv(2918, SKY + (1,))", [Fog(color=GREY)]),
        ("py", f"{ON} glFogfv(2918, [.5] * 4)", [Fog(color=GREY)]),
        ("py", f"def f(mode=GL_EXP2, c=(.5, .5, .5, 1)):\n  {ON} glFogi(2917, mode); glFogfv(2918, c)\nf()", [Fog.exp2(1, color=GREY)]),
    ],
    ids=range(19),
)  # fmt: skip
def test_the_states_are_those_drawn_with_and_the_initial_one_is_first(suffix, code, states):
    result = port(code, f"a.{suffix}")
    assert (result.states, result.unresolved) == (states, {})
    assert {note.code for note in result.notes} <= {"conditional", "initial_value"}
    assert len(result.sites) == code.count("glFog") + code.count("glEnable") + code.count("SetRenderState")


def test_a_key_that_steps_through_the_modes_gives_each():
    step = "if (mode == GL_EXP) mode = GL_EXP2; else if (mode == GL_EXP2) mode = GL_LINEAR;"
    code = f"""static int mode; void key() {{ {step} glFogi(GL_FOG_MODE, mode); }}
        int main() {{ mode = GL_EXP; {ON} glFogi(GL_FOG_MODE, mode); on_key(key); }}"""
    assert [state.fog.mode for state in port(code, "a.c").details if not state.unresolved] == [
        "exp",
        "exp2",
        "linear",
    ]


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        ("c", f'float d = 2; struct {{ char *name; float *p; }} options[] = {{{{"d", &d}}}}; int main() {{ {ON} glFogf(2914, d); }}'),
        ("cs", f"class A {{\n#if DEBUG\nprivate float d = 3;\n#else\nprivate float d = 2;\n#endif\nvoid F() {{ {ON} glFogf(2914, d); }} }}"),
        ("py", f"@dataclass\nclass Air:\n  d: float = 2\n  def go(self):\n    {ON} glFogf(2914, self.d)\nAir(3).go()"),
    ],
)  # fmt: skip
def test_a_default_that_something_else_replaces_is_unresolved(suffix, code):
    result = port(code, f"a.{suffix}")
    assert (list(result.unresolved), [site.value for site in result.sites]) == (["density"], [True, None])


def test_asking_whether_fog_is_enabled_is_no_site():
    with pytest.raises(FogError, match="no fog call"):
        port("int f() { return glIsEnabled(GL_FOG); }", "a.c")


@pytest.mark.parametrize(
    ("declared", "density"), [("Air *", 3), ("const Air &", 3), ("Slider *", None), ("auto ", None)]
)
def test_a_method_is_not_known_by_its_name_alone(declared, density):
    call = "it->get()" if "*" in declared else "it.get()"
    code = f"""struct Air {{ float get() const {{ return 3; }} }};
        int main() {{ {declared}it = find(); {ON} glFogf(GL_FOG_DENSITY, {call}); }}"""
    assert port(code, "a.cpp").sites[-1].value == density


@pytest.mark.parametrize(
    ("rest", "densities"),
    [("done: glFogf(GL_FOG_DENSITY, 3);", [3]), ("glFogf(GL_FOG_DENSITY, 3); done: tidy();", [2, 3])],
)
def test_a_goto_leaves_a_state_only_if_it_skips_the_rest_of_the_fog(rest, densities):
    code = f"int main(int x) {{ {ON} glFogf(GL_FOG_DENSITY, 2); if (x) goto done; {rest} }}"
    assert sorted(fog.density for fog in port(code, "a.c").states) == densities

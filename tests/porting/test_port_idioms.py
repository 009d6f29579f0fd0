"""Idioms of real programs that, read carelessly, give a wrong fog with no warning."""

# ruff: noqa: E501 (a case reads best as one line)

import pytest

from fogshade import Fog, port

ON = "glEnable(GL_FOG);"
USE = ON + " glFogf(GL_FOG_DENSITY, d);"
TINT = ON + " glFogfv(GL_FOG_COLOR, c);"
TABLE = "dev->SetRenderState(D3DRS_FOGENABLE, 1); dev->SetRenderState(D3DRS_FOGTABLEMODE, 3);"
METHOD = f"class A:\n  def __init__(self): self.d = 2\n  def draw(self): {ON} glFogf(2914, self.d)\n"


def codes(result):
    return [note.code for note in result.notes]


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        ("cpp", f"namespace a {{ float k = 2; }} namespace b {{ float k = 3; }} void f() {{ float d = a::k; {USE} }}"),
        ("cpp", f"namespace a {{ float d = 3; }} namespace b {{ float d = 2; void f() {{ {USE} }} }} float d = 4;"),
        ("cpp", f"namespace a {{ float d = 3; }} float d = 2; void f() {{ {USE} }}"),
        ("cpp", f"enum class FogMode {{ Linear, Exp }}; float t[] = {{3, 2}}, d = t[(int)FogMode::Exp]; {USE}"),
        ("c", "static const GLenum cap = GL_FOG; void f() { glEnable(cap); } void g() { glFogf(2914, 2); }"),
        ("c", "void f() { (1 ? glEnable : glDisable)(GL_FOG); glFogf(2914, 2); }"),
        ("c", f"void put(int k, float v) {{ if (last[k] != v) {{ last[k] = v; glFogf(k, v); }} }} void init() {{ {ON} put(2914, 2); }}"),
        ("c", f"void put(float d) {{ if (d == last) return; last = d; glFogf(2914, d); }} void init() {{ {ON} put(2); }}"),
        ("c", f"--- a/f.c\n+++ b/f.c\n@@ -1,2 +1,2 @@ void f()\n {ON}\n+glFogf(2914, 2);\n-glFogf(2914, 3);\n"),
        ("java", f"void f() {{ byte b = (byte) 255; float d = b + 3; {USE} }}"),
        ("py", f"from __future__ import division\nprint 'old'\nd = 5 / 2 - 0.5\n{USE}"),
        ("py", f"{ON} glFogf(param=2, pname=GL_FOG_DENSITY)"),
    ],
    ids=lambda value: value[:40],
)  # fmt: skip
def test_the_density_is_two(suffix, code):
    result = port(code, f"a.{suffix}")
    assert (result.states, result.unresolved, codes(result)) == ([Fog.exp(2)], {}, [])


@pytest.mark.parametrize(
    "change",
    ["UpdateSky(c)", "ColorAtHour(9, c)", "vec4_set(c, r, g, b, 1)", "memset(c, k, 16)", "c.at(1) = k"],
)
def test_a_colour_that_something_unknown_changes_is_known_only_at_run_time(change):
    assert list(
        port(f"void f() {{ float c[4] = {{1, 1, 1, 1}}; {change}; {TINT} }}", "a.cpp").unresolved
    ) == ["color"]


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        ("cpp", f'void f() {{ float d = 2; ini.getValue("mist", d); {USE} }}'),
        ("c", f"void f() {{ float d = 2; CLAMP(d, 0, most); {USE} }}"),
        ("c", f'float d = 2; option options[] = {{{{"-mist", &d}}}}; void draw() {{ {USE} }}'),
        ("cpp", f"struct S {{ float d = 2; }}; S s; int main() {{ LoadSettings(s); float d = s.d; {USE} }}"),
        ("cpp", f"void f() {{ float d = 2; on_key([&]() {{ d = 3; }}); {USE} }}"),
        ("cpp", f"void f() {{ float d = 2; [&] {{ d = 3; }}(); {USE} }}"),
        ("java", f"class A {{ float d = 2; void init() {{ add(new Keys() {{ void on() {{ d = 3; }} }}); }} void draw() {{ {USE} }} }}"),
        ("java", f"void f() {{ float d = 2; int n = switch (k) {{ case 1 -> {{ d = 3; yield 1; }} default -> 0; }}; {USE} }}"),
        ("java", f"class A {{ float d = 2; void init() {{ key.bind(e -> d = 3); }} void draw() {{ {USE} }} }}"),
        ("java", f"class A {{ float d = 2; void draw() {{ {USE} }} }} class K {{ A a; void key() {{ a.d += 1; }} }}"),
        ("cpp", f"void f() {{ float d = 1; try {{ load(); d = 3; }} catch (...) {{}} {USE} }}"),
        ("c", f"void f() {{ float d = 1;\n#ifdef A\nd = 2; if (a) {{\n#else\nif (b) {{\n#endif\n g(); }} {USE} }}"),
        ("java", f"class A {{ private float d; A() {{}} A(int k) {{ d = 3; }} void f() {{ {USE} }} }}"),
        ("cs", f"class A {{ private float d = 1; public float D {{ set {{ d = value; }} }} void F() {{ {USE} }} }}"),
        ("py", f"def f():\n  d = 1\n  with slider() as d: pass\n  {USE}"),
        ("py", f"d = 1\nfrom local import d\ndef f():\n  {USE}"),
        ("py", METHOD + "def key(app): app.d += 1"),
        ("py", METHOD + "app = A()\napp.d = 3\nrun(app)"),
    ],
    ids=lambda value: value[:40],
)  # fmt: skip
def test_a_number_that_may_be_changed_is_known_only_at_run_time(suffix, code):
    assert list(port(code, f"a.{suffix}").unresolved) == ["density"]


def test_a_membership_test_and_its_opposite_agree():
    code = f"{ON}\nif k in (1, 2): glFogf(2914, 2)\nelse: glFogi(2917, GL_EXP2)\nif k not in (1, 2): glFogf(2914, 3)"
    assert set(port(code, "a.py").states) == {Fog.exp(2), Fog.exp2(3)}


@pytest.mark.parametrize(
    "branch",
    [
        "if (last != k) { last = k; glFogf(2914, 3); }",
        "if (last == k) glFogf(2914, 3); else { last = k; show(k); }",
    ],
)
def test_a_branch_that_only_resembles_a_state_cache_gives_both_states(branch):
    result = port(f"void f(int k) {{ {ON} glFogf(2914, 2); {branch} }}", "a.c")
    assert set(result.states) == {Fog.exp(2), Fog.exp(3)}


def test_a_wrapper_from_another_file_is_read_with_a_note():
    result = port(
        f"{TABLE} states.SaveState(D3DRS_FOGEND, 9.0f); cache.GetState(D3DRS_FOGEND, &old);", "a.cpp"
    )
    assert (result.states, codes(result)) == ([Fog.linear(0, 9)], ["wrapper"])
    result = port("gfx_enable(GL_FOG); gfx_fog(GL_FOG_DENSITY, 2); ROW(GL_FOG_DENSITY, 3);", "a.c")
    assert (result.states, set(codes(result))) == ([Fog.exp(2)], {"wrapper"})


def test_a_call_with_one_argument_is_noted():
    assert codes(port(f"{ON} glFogf(PAIR);", "a.c")) == ["unreadable"]


def test_half_of_a_double_is_not_a_float():
    result = port(f"double end = 64; {TABLE} dev->SetRenderState(D3DRS_FOGEND, *(DWORD *)&end);", "a.cpp")
    assert (list(result.unresolved), codes(result)) == (["end"], ["not_float_bits"])


def test_an_integer_read_as_bits_does_not_also_suggest_z_fog():
    assert codes(port(f"{TABLE} dev->SetRenderState(D3DRS_FOGEND, 64);", "a.cpp")) == ["not_float_bits"]


def test_minecrafts_named_modes():
    code = "RenderSystem.enableFog(); RenderSystem.fogMode(GlStateManager.FogMode.EXP2);"
    assert port(code, "a.java").states == [Fog.exp2(1)]


def test_iris_gls_short_depth_calls():
    fog = port("setdepth(0, 1000); shaderange(16, 47, 0, 500); depthcue(1);", "a.c").fog
    assert fog == Fog.linear(0, 0.5, distance="window_z", index=-31)


def test_setting_up_a_frame_comes_after_setting_up_the_program():
    code = f"void Mist_SetupFrame() {{ {ON} glFogf(2914, 2); }} void Mist_SetupState() {{ glFogi(2917, GL_EXP2); }}"
    assert port(code, "a.c").states == [Fog.exp2(2)]


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        ("cpp", f"void f() {{ float d = 3, e = 2; std::swap(d, e); {USE} }}"),
        ("cpp", f"void f() {{ float d = 2; float e = getScaled(d); {USE} }}"),
        ("cpp", f"struct B {{ virtual float k() {{ return 3; }} void f() {{ float d = k(); {USE} }} }}; struct D : B {{ float k() {{ return 2; }} }}; int main() {{ D x; x.f(); }}"),
        ("c", f"float t[] = {{5, 6}}, d = ARRAYSIZE(t); {USE}"),
        ("java", f"void f() {{ float d = 0; o: for (int i = 0; i < 3; i++) for (int j = 0; j < 3; j++) {{ d += 2; break o; }} {USE} }}"),
        ("java", f"void f() {{ float d = 0; o: for (int i = 0; i < 2; i++) for (int j = 0; j < 3; j++) {{ d += 1; continue o; }} {USE} }}"),
        ("py", f"print 'old'\nd = 5 / 2\n{USE}"),
        ("py", f"for d in {{2: 3}}: pass\n{USE}"),
        ("py", METHOD + "label = Label()\nlabel.d = 3"),
        ("c", f"struct {{ float a, b; }} s = {{.b = 2, .a = 3}}; {ON} glFogfv(GL_FOG_DENSITY, &s.b);"),
        ("cpp", f"void f() {{ float c[4] = {{2, 2, 4, 4}}; for (auto &x : c) x /= 4; {TINT} }}"),
        ("cpp", f"std::vector<float> c(4, 0.5f); c[2] = 1; {TINT}"),
        ("cpp", f"std::vector<float> c = {{0, 0}}; c.clear(); for (float x : {{.5f, .5f, 1.f, 1.f}}) c.push_back(x); {TINT}"),
        ("c", f"void f() {{ float c[4] = {{1, 1, 1, 1}}, t[] = {{0, .5, .5, 0}}; memcpy(c, t + 1, 2 * sizeof(float)); {TINT} }}"),
        ("c", f"void f() {{ vec3_t a = {{1, 1, 2}}; vec4_t c; VectorScale(a, 0.5, c); {TINT} }}"),
        ("c", f"void f() {{ vec4_t c = {{1, 1, 1, 1}}; VectorClear(c); c[0] += .5; c[1] += .5; c[2] += 1; {TINT} }}"),
        ("java", f"float[] c = new float[4]; Arrays.fill(c, .5f); c[2] = 1; {TINT}"),
        ("py", f"c = [0, 0, 1, 1]\nc[:2] = 0.5, 0.5\n{TINT}"),
    ],
    ids=lambda value: value[:40],
)  # fmt: skip
def test_what_is_not_followed_is_unresolved(suffix, code):
    assert list(port(code, f"a.{suffix}").unresolved) == ["color" if TINT in code else "density"]


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        ("c", f"struct {{ int p; float v; }} t[] = {{{{2914, 2}}, {{0}}}}; void f() {{ for (int i = 0; t[i].p; i++) glFogf(t[i].p, t[i].v); {ON} }}"),
        ("py", f"for name, value in {{GL_FOG_DENSITY: 2}}.items(): glFogf(name, value)\n{ON}"),
        ("py", f"for name, value in zip([GL_FOG_DENSITY], [2]): glFogf(name, value)\n{ON}"),
        ("py", f"pair = GL_FOG_DENSITY, 2\n{ON} glFogf(*pair)"),
    ],
    ids=lambda value: value[:40],
)  # fmt: skip
def test_a_call_whose_parameter_is_not_known_leaves_every_number_in_doubt(suffix, code):
    result = port(code, f"a.{suffix}")
    assert "unknown" in [site.field for site in result.sites] and "unreadable" in codes(result)
    assert "density" in result.unresolved


@pytest.mark.parametrize("loop", ["each(3) c[k] += 1;", "each(3) { c[0] += 1; }", "each(3)\n{ c[0] += 1; }"])
def test_a_loop_macro_from_a_missing_header_is_not_run_once(loop):
    assert "color" in port(f"void f() {{ float c[4] = {{0, 0, 0, 1}}; {loop} {TINT} }}", "a.cpp").unresolved


def test_hundreds_of_ways_out_keep_the_states_apart():
    idle = "".join(f"if (k == {n}) return;" for n in range(300))
    code = f"void f(int k) {{ {ON} {idle} if (k < 0) {{ glFogf(2914, 2); return; }} glFogf(2914, 3); }}"
    assert set(port(code, "a.c").states) == {Fog.exp(2), Fog.exp(3)}

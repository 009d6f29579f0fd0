"""Each case is a small program and the numbers that its language gives, worked out by hand."""

# ruff: noqa: E501 (a case reads best as one line)

import math

import pytest

from fogshade import Fog, port

ON = "glEnable(GL_FOG);"


def density(code, filename):
    result = port(code, filename)
    assert len(result.states) == 1 and not result.unresolved, (result.states, result.unresolved)
    return result.fog.density


@pytest.mark.parametrize(
    ("before", "expression", "expected"),
    [
        ("", "7 / 2", 3),
        ("", "-7 / 2 + 4", 1),
        ("", "-7 % 4 + 4", 1),
        ("", "1 / 4.f", 0.25),
        ("", "010 + 0x10 + 0b11 + 1'000", 1027),
        ("", "0x1p-2f", 0.25),
        ("", "(int)2.9 + (GLint)(1.9f) + int(1.5)", 4),
        ("", "2 * (GLfloat)-1 + 3", 1),
        ("", "(GLfloat)1 / 4", 0.25),
        ("", "static_cast<float>(1) / 8", 0.125),
        ("", "(unsigned char)257", 1),
        ("", "(int)(0.29f * 100)", 29),
        ("", "(int)(0.29 * 100)", 28),
        ("", "(1 << 4 | 3) & ~1", 18),
        ("", "2 > 1 ? 0.5f : 0.25f", 0.5),
        ("", "sqrtf(16.0f) + pow(2, 3) + fabs(-1.0) + std::min(1.0f, 2.0f)", 14),
        ("int a = 5.9;", "a / 2", 2),
        ("float a = 5;", "a / 2", 2.5),
        ("typedef float metres; metres a = 5;", "a / 2", 2.5),
        ("using Count = int; Count a = 5.5;", "a", 5),
        ("float a = 1, b = 2; a += b; a *= 2; b = a--;", "a + b", 11),
        ("float a = 1; { float a = 2; }", "a", 1),
        ("float a = 1; { a = 2; }", "a", 2),
        ("float t[2][2] = {{1, 2}, {3, 4}}; int i = 1;", "t[i][0]", 3),
        ("float t[4] = {1};", "t[3]", 0),
        ("float a; switch (2) { case 1: a = 1; break; case 2: a = 2; case 3: a += 1; break; }", "a", 3),
        ("std::array<float, 2> t = {1, 2};", "t[1]", 2),
    ],
)
def test_c_arithmetic_and_variables(before, expression, expected):
    body = f"{before}\n{ON} glFogf(GL_FOG_DENSITY, {expression});"
    assert density(f"void setup() {{\n{body}\n}}", "a.cpp") == expected
    assert density(body, "fragment.cpp") == expected


@pytest.mark.parametrize(
    ("before", "expression"),
    [
        ("float t[] = {1, 2, 3}; float *p = t + 1;", "p[1] + *p"),
        ("float a = 1; float *p = &a; *p = 2;", "a"),
        ("float a = 1; float &r = a; r = 3;", "a"),
        ("struct S { float a; int b; }; struct S s = {1, 2.5};", "s.a / s.b"),
        ("struct { float a; } s; s.a = 3;", "s.a"),
        ("world.air.thick = 0.25f;", "world.air.thick"),
        ("float sum = 0; for (int i = 1; i <= 4; i++) sum += i;", "sum"),
        ("float t[] = {2, 3}, last = 1; for (float d : t) last = d;", "last"),
    ],
)
def test_writes_through_pointers_to_structs_and_in_loops_are_unresolved(before, expression):
    body = f"{before}\n{ON} glFogf(GL_FOG_DENSITY, {expression});"
    for code in (f"void setup() {{\n{body}\n}}", body):
        result = port(code, "a.cpp")
        assert (list(result.unresolved), result.sites[-1].value) == (["density"], None)


@pytest.mark.parametrize(
    ("before", "expression"),
    [
        ("float t[] = {1, 2, 3};", "sizeof(t) / sizeof(t[0])"),
        ("float a = 1; goto out; a = 2; out: ;", "a"),
        ("struct S { float a = 0.5f; }; S s;", "s.a"),
        ("static float g; void init(void) { g = 0.5f; }", "g"),
    ],
)
def test_c_that_is_not_followed_is_unresolved(before, expression):
    code = f"void draw() {{ @ {ON} glFogf(GL_FOG_DENSITY, {expression}); }}"
    code = code.replace("@", before) if "goto" in before else before + code.replace("@", "")
    assert list(port(code, "a.cpp").unresolved) == ["density"]


@pytest.mark.parametrize(
    ("filename", "code"),
    [
        ("a.cpp", "A::A() { m_d = .5f; }\nvoid A::apply() { glFogf(GL_FOG_DENSITY, this->m_d); }"),
        ("a.py", "d = 1\ndef init():\n    global d\n    d = .5\ndef draw():\n    glFogf(GL_FOG_DENSITY, d)"),
        ("a.c", "float a[] = {.25, .5, .75, 1}, c[4]; memcpy(c, a, sizeof a); glFogfv(GL_FOG_COLOR, c);"),
        ("a.c", "void get(float *d) { *d = .5f; }\nvoid f() { float d = 1; get(&d); glFogf(2914, d); }"),
        ("a.cpp", "void get(float &d) { d = .5f; }\nvoid f() { float d = 1; get(d); glFogf(2914, d); }"),
        (
            "a.c",
            "void fill(float *c) { c[0] = .5; }\nvoid f() { float c[4] = {0}; fill(c); glFogfv(2918, c); }",
        ),
        ("a.c", "float c[4] = {0}; for (int i = 0; i < 4; i++) c[i] = i / 4.0f; glFogfv(GL_FOG_COLOR, c);"),
        ("a.c", "struct C { float b, g, r, a; } c = {.25, .5, .75, 1}; glFogfv(GL_FOG_COLOR, &c.r);"),
        ("a.py", "AIR = {'thin': 0.1, 'thick': 0.5}\ndef f():\n    glFogf(GL_FOG_DENSITY, AIR['thick'])"),
        ("a.py", "glFogf(GL_FOG_DENSITY, [1, .5][-1])"),
        ("a.py", "glFogfv(GL_FOG_COLOR, np.array([1, 2, 3, 4], dtype='f') / 4)"),
        ("a.c", "vec4_t c; VectorSet(c, .25, .5, .75); qglFogfv(GL_FOG_COLOR, c);"),
        ("a.py", "glFogfv(GL_FOG_COLOR, [n / 4 for n in (1, 2, 3)] + [1])"),
        ("a.py", "Four = GLfloat * 4\nglFogfv(GL_FOG_COLOR, Four(.25, .5, .75, 1))"),
        ("a.py", "SKY = .25, .5, .75, 0\nglClearColor(*SKY)\nglFogfv(GL_FOG_COLOR, GLfloat_4(*SKY[:3], 1))"),
        (
            "a.cpp",
            "struct A { float d = 1; void go() { glFogf(GL_FOG_DENSITY, d); } };\nint main() { A a; a.d = .5f; a.go(); }",
        ),
        (
            "A.cs",
            "class S { public float D; }\nclass A { void F() { var s = new S { D = .5f }; GL.Fog(All.FogDensity, s.D); } }",
        ),
        (
            "a.py",
            "@dataclass\nclass S:\n    a: int = 0\n    d: float = 1\ns = S(1, .5)\nglFogf(GL_FOG_DENSITY, s.d)",
        ),
        (
            "a.c",
            "struct C { float r, g, b, a; } c; c.b = .75; c.r = .25; c.g = .5; glFogfv(GL_FOG_COLOR, (GLfloat *)&c);",
        ),
        (
            "A.java",
            "float[] c = new float[4]; float[] d = c; d[0] = .25f; c[1] = .5f; c[2] = .75f; glFogfv(2918, c);",
        ),
        (
            "A.cs",
            "float[] c = [.25f, .5f, .75f, 1]; fixed (float* p = c) { GL.Fog(FogParameter.FogColor, p); }",
        ),
    ],
)
def test_objects_and_arrays_that_are_not_followed_are_unresolved(filename, code):
    assert list(port(code, filename).unresolved) in (["density"], ["color"])


@pytest.mark.parametrize(
    ("before", "expression", "expected"),
    [
        ("static float half(float x) { return x / 2; }", "half(3)", 1.5),
        ("static int whole(float x) { return x; }", "whole(3.5f)", 3),
        ("float pick(int i) { if (i > 1) return 1; return 2; }", "pick(0)", 2),
        ("float scale(float x = 4) { return x; }", "scale()", 4),
        ("namespace cfg { const float THICK = 0.5f; }", "cfg::THICK", 0.5),
        ("class A { public: static const float K; }; const float A::K = 0.5f;", "A::K", 0.5),
        ("enum { LOW, MID = 4, HIGH };", "HIGH", 5),
        ("enum class Level { A, B }; float t[] = {1, 2};", "t[(int)Level::B]", 2),
        ("#if 0 && defined(A) || (3 >= 4)\n#define A 1\n#else\n#define A 2\n#endif", "A", 2),
        ("#define A 1 + 1\n#define B (A * 2)", "B", 3),
        ("#define MAX(a, b) ((a) > (b) ? (a) : (b))", "MAX(MAX(1, 3), 2)", 3),
        ("#define JOIN(a, b) a ## b\n#define FOG_2 7", "JOIN(FOG_, 2)", 7),
        ("#define N -1", "-N", 1),
        ("#define LONG 1 + \\\n 2", "LONG", 3),
        ("#define A 1\n#undef A\n#define A 2", "A", 2),
        ("#ifndef A\n#define A 4\n#endif", "A", 4),
        (
            "#define V 2\n#if V > 2\n#define A 1\n#elif V == 2 && defined(V)\n#define A 2\n#else\n#define A 3\n#endif",
            "A",
            2,
        ),
        ("float x = 2;\n#define x (x + 1)", "x", 3),
    ],
)
def test_c_functions_and_macros(before, expression, expected):
    assert (
        density(f"{before}\nvoid draw() {{ {ON} glFogf(GL_FOG_DENSITY, {expression}); }}", "a.cpp")
        == expected
    )


@pytest.mark.parametrize(
    ("filename", "code"),
    [
        (
            "a.c",
            "void set(float d) { glFogf(GL_FOG_DENSITY, d); }\nint main() { set(.5f); glEnable(GL_FOG); }",
        ),
        (
            "a.c",
            "set(d, n)\nfloat d;\nint n;\n{ glFogf(GL_FOG_DENSITY, d); }\nmain() { set(.5, 1); glEnable(GL_FOG); }",
        ),
        ("a.c", "void f() { (*qglFogf)(GL_FOG_DENSITY, .5f); }"),
        ("a.c", "void f() { gl->Fogf(GL_FOG_DENSITY, .5f); }"),
        ("a.c", "void f() { GL_CHECK(glad_glFogf(GL_FOG_DENSITY, .5f)); }"),
        ("a.c", "#define glFogf pglFogf\n#define SET(...) glFogf(__VA_ARGS__)\nvoid f() { SET(2914, .5f); }"),
        ("a.c", "void f() { glFogxOES(GL_FOG_DENSITY, (GLfixed)(0.5f * 65536.0f)); }"),
        ("a.c", "void FUN_004010(void) { glFogf(0xb62,0x3f000000); }"),
        (
            "a.cpp",
            "class A { float d; public: A() : d(.5f) {} void apply(); };\nvoid A::apply() { glFogf(GL_FOG_DENSITY, d); }",
        ),
        (
            "a.cpp",
            "BEGIN_NS\nclass SKY_API A : public B {\n  Q_OBJECT\npublic:\n  void go() { glFogf(2914, d); }\nprivate:\n  float d = .5f;\n};",
        ),
        ("a.cpp", "void f() { run([&] { glFogf(GL_FOG_DENSITY, .5f); }); }"),
        ("a.cpp", "void f() { try { ::glFogf(GL_FOG_DENSITY, .5f); } catch (...) {} }"),
        (
            "A.java",
            "class A { float d; A() { this.d = 1 / 2f; } void f(GL2 gl) { gl.glFogf(GL2ES1.GL_FOG_DENSITY, d); } }",
        ),
        (
            "A.java",
            "class K { static final float D = .5F; }\nclass A { void f() { GL11.glFogf(2914, K.D); } }",
        ),
        ("A.java", "class A { static float d; static { d = 2 / 4f; } void f() { glFogf(2914, d); } }"),
        ("a.py", "print 'Python 2'\nglFogfv(GL_FOG_DENSITY, GLfloat([1, .5][1]))"),
        ("A.java", "void f() { GL11.glFogf(2914, (float) Math.max(0.25D, 0.5D)); }"),
        ("A.java", "void f() { GL11.glFogf('\\u0b62', ('b' - 'a') / 2.0F); }"),
        ("A.java", "void f() { GlStateManager.setFogDensity(0.5F); }"),
        ("A.java", "void f() { post(new Runnable() { public void run() { gl.glFogf(2914, .5f); } }); }"),
        (
            "A.java",
            "class A { A(float d) { glFogf(2914, d); } public static void main(String[] a) { new A(.5f); } }",
        ),
        ("A.cs", "class A { const float D = .5f; void F() { GL.Fog(FogParameter.FogDensity, D); } }"),
        (
            "A.cs",
            "class A { float Half(float x) => x / 2; void F() { gl.Fog(OpenGL.GL_FOG_DENSITY, Half(1)); } }",
        ),
        ("a.py", "glFogf(GL_FOG_DENSITY, -7 // 2 % 3 / 2 ** 2)"),
        ("a.py", "a, b = 1, 2\nglFogf(GL_FOG_DENSITY, a / b)"),
        (
            "a.py",
            "class A:\n    def __init__(self):\n        self.d = .5\n    def draw(self):\n        glFogf(GL_FOG_DENSITY, self.d)",
        ),
        (
            "a.py",
            "class A:\n    D = .5\n    def draw(self):\n        glFogf(GL_FOG_DENSITY, self.D * A.D * 2)",
        ),
        ("a.py", "def f(a, d=1):\n    glFogf(GL_FOG_DENSITY, d)\nif __name__ == '__main__':\n    f(0, d=.5)"),
        ("a.py", "d = .5\ndef init():\n    d = 1\ndef draw():\n    glFogf(GL_FOG_DENSITY, d)"),
        (
            "a.py",
            "        self.d = .5\n        glFogf(GL_FOG_DENSITY, self.d)\n    def other(self):\n        pass",
        ),
    ],
)
def test_values_reach_the_call_in_every_language(filename, code):
    assert density(code, filename) == 0.5
    assert density(code, "pasted") == 0.5


@pytest.mark.parametrize(
    ("filename", "code"),
    [
        ("a.c", "c[0] = .25; c[1] = .5; c[2] = .75; c[3] = 1; glFogfv(GL_FOG_COLOR, c);"),
        ("a.c", "float c[] = {.25, .5, .75, 1}; glFogfv(GL_FOG_COLOR, (GLfloat *)&c);"),
        ("a.c", "float sky[] = {.25, .5, .75, 1};\nvoid f() { const float *c = sky; glFogfv(2918, c); }"),
        (
            "a.c",
            "void set(float *c) { glFogfv(2918, c); }\nfloat c[] = {.25, .5, .75, 1}; main() { set(c); }",
        ),
        ("a.cpp", "glm::vec4 c(0.25f, 0.5f, 0.75f, 1.0f); glFogfv(GL_FOG_COLOR, &c.x);"),
        ("a.c", "float t[][4] = {{0}, {.25, .5, .75, 1}}; glFogfv(GL_FOG_COLOR, t[1]);"),
        ("a.c", "float t[] = {0, 0, 0, 0, .25, .5, .75, 1}; glFogfv(GL_FOG_COLOR, &t[4]);"),
        (
            "a.c",
            "float c[4]; c[3] = 1; c[2] = .75; c[0] = c[1] = .25; c[1] *= 2; glFogfv(GL_FOG_COLOR, &c[0]);",
        ),
        (
            "a.c",
            "vec4_t c = {.25, .5, .75, 1}; glClearColor(c[0], c[1], c[2], 1); qglFogfv(GL_FOG_COLOR, c);",
        ),
        ("a.c", "float c[4] = {.25, .5, .75, 1}; glMaterialfv(a, b, c); glFogfv(GL_FOG_COLOR, c);"),
        (
            "a.c",
            "undefined4 c[4]; c[0] = 0x3e800000; c[1] = 0x3f000000; c[2] = 0x3f400000; glFogfv(0xb66, (GLfloat *)c);",
        ),
        ("a.cpp", "glm::vec4 c(0.25f, 0.5f, 0.75f, 1.0f); glFogfv(GL_FOG_COLOR, glm::value_ptr(c));"),
        ("a.cpp", "std::vector<float> c{.25f, .5f, .75f, 1.f}; glFogfv(GL_FOG_COLOR, c.data());"),
        ("a.cpp", "float *c = new float[4]{.25f, .5f, .75f, 1.f}; glFogfv(GL_FOG_COLOR, c);"),
        ("A.java", "float c[] = {9, .25f, .5f, .75f, 1}; gl.glFogfv(GL2.GL_FOG_COLOR, c, 1);"),
        ("A.java", "gl.glFogfv(GL10.GL_FOG_COLOR, FloatBuffer.wrap(new float[] {.25f, .5f, .75f, 1}));"),
        (
            "A.java",
            "ByteBuffer b = ByteBuffer.allocateDirect(16); b.order(ByteOrder.nativeOrder()); float[] c = {.25f, .5f, .75f, 1};\nGL11.glFog(2918, (FloatBuffer) b.asFloatBuffer().put(c).flip());",
        ),
        (
            "A.java",
            "FloatBuffer b = BufferUtils.createFloatBuffer(4); b.put(2, .75f); b.put(0, .25f); b.put(1, .5f); glFog(2918, b);",
        ),
        (
            "A.java",
            "class A { FloatBuffer h = GLAllocation.createDirectFloatBuffer(16);\nFloatBuffer a(float r, float g, float b, float a) { this.h.clear(); this.h.put(r).put(g).put(b).put(a); this.h.flip(); return this.h; }\nvoid a(int i) { GL11.glFog(2918, this.a(.25F, .5F, .75F, 1F)); } }",
        ),
        (
            "A.java",
            "try (MemoryStack stack = stackPush()) { glFogfv(GL_FOG_COLOR, stack.floats(.25f, .5f, .75f, 1f)); }",
        ),
        ("A.cs", "float[] c = { .25f, .5f, .75f, 1 }; GL.Fog(FogParameter.FogColor, c);"),
        (
            "A.cs",
            "var c = new Color4(.25f, .5f, .75f, 1f); GL.Fog(FogParameter.FogColor, new float[] { c.R, c.G, c.B, c.A });",
        ),
        ("A.cs", "var c = new Vector4(.25f, .5f, .75f, 1); GL.Fog(FogParameter.FogColor, ref c.X);"),
        (
            "a.py",
            "def vec(*args):\n    return (GLfloat * len(args))(*args)\nglFogfv(GL_FOG_COLOR, vec(.25, .5, .75, 1))",
        ),
    ],
)
def test_colours_are_read_from_every_kind_of_array(filename, code):
    result = port(code, filename)
    assert (result.states, result.unresolved) == ([Fog(color=(0.25, 0.5, 0.75))], {})


@pytest.mark.parametrize(
    ("before", "expression"),
    [
        ("float f = 0.5f;", "*(DWORD *)&f"),
        ("float f = 0.5f;", "*((DWORD*)(&f))"),
        ("float f = 0.5f;", "*(LPDWORD)&f"),
        ("float f = 0.5f;", "*(const unsigned long *)(void *)&f"),
        ("float f = 0.5f;", "((DWORD *)&f)[0]"),
        ("float f = 0.5f;", "(DWORD &)f"),
        ("float f = 0.5f;", "*reinterpret_cast<DWORD *>(&f)"),
        ("float f = 0.5f;", "reinterpret_cast<const DWORD &>(f)"),
        ("float f[] = {1, 0.5f};", "*(uint32_t *)&f[1]"),
        ("", "std::bit_cast<DWORD>(0.5f)"),
        ("", "F2DW(0.5f)"),
        ("", "FloatToDWORD(0.5)"),
        ("", "0x3F000000"),
        ("float f = 0.5f; DWORD d = *(DWORD *)&f;", "d"),
        ("inline DWORD bits(FLOAT f) { return *((DWORD *)&f); }", "bits(0.5f)"),
        ("static DWORD bits(float f) { union { float f; DWORD d; } u; u.f = f; return u.d; }", "bits(0.5f)"),
        ("DWORD bits(float f) { DWORD d; memcpy(&d, &f, sizeof d); return d; }", "bits(0.5f)"),
        ("union Pun { float f; DWORD d; }; DWORD bits() { Pun u = {0.5f}; return u.d; }", "bits()"),
        ("#define BITS(x) (*(DWORD *)&(x))\nfloat f = 0.5f;", "BITS(f)"),
    ],
)
def test_every_idiom_for_a_floats_bits(before, expression):
    code = f"""{before}
        void draw() {{
            dev->SetRenderState(D3DRS_FOGENABLE, true);
            dev->SetRenderState(D3DRS_FOGTABLEMODE, D3DFOG_EXP);
            dev->SetRenderState(D3DRS_FOGDENSITY, {expression});
        }}"""
    result = port(code, "a.cpp")
    assert (result.states, result.unresolved, result.notes) == ([Fog.exp(0.5)], {}, [])


@pytest.mark.parametrize(
    "color",
    [
        "0xFF336699",
        "0x00336699L",
        "D3DCOLOR_COLORVALUE(0.2f, 0.4f, 0.6f, 1.0f)",
        "D3DXCOLOR(0.2f, 0.4f, 0.6f, 1.0f)",
        "RGB_MAKE(51, 102, 153)",
        "RGB(153, 102, 51)",
        "(51 << 16) | (102 << 8) | 153",
    ],
)
def test_direct3d_colours(color):
    assert port(f"dev->SetRenderState(D3DRS_FOGCOLOR, {color});").fog.color == (0.2, 0.4, 0.6)


@pytest.mark.parametrize(
    "call",
    [
        "dev->lpVtbl->SetRenderState(dev, D3DRS_{}, {})",
        "IDirect3DDevice7_SetRenderState(dev, D3DRENDERSTATE_{}, {})",
        "GetDevice()->SetRenderState(D3DRENDERSTATE_{}, {})",
        "if (FAILED(hr = dev.SetRenderState(D3DRS_{}, {}))) return hr",
    ],
)
def test_direct3d_calls_in_each_spelling(call):
    states = {"FOGENABLE": 1, "FOGVERTEXMODE": 2, "FOGDENSITY": 0x3F000000, "RANGEFOGENABLE": "TRUE"}
    code = "".join(call.format(*state) + ";\n" for state in states.items())
    assert (
        Fog.exp2(0.5, hint="fastest", distance="radial") in port(f"HRESULT f() {{ {code} }}", "a.cpp").states
    )


@pytest.mark.parametrize(
    ("matrix", "distance"),
    [
        ("D3DXMatrixPerspectiveFovLH(&m, D3DX_PI / 4, 1, 1, 100);", "clip_w"),
        ("D3DXMatrixOrthoLH(&m, 4, 3, 0, 1);", "window_z"),
        ("load(&m);", "planar"),
    ],
)
def test_the_projection_decides_between_w_and_z_fog(matrix, distance):
    code = f"""void matrices() {{ D3DXMATRIX m; {matrix} dev->SetTransform(D3DTS_PROJECTION, &m); }}
        void draw() {{ matrices(); dev->SetRenderState(28, 1); dev->SetRenderState(35, D3DFOG_EXP); }}"""
    assert port(code, "a.cpp").states == [Fog(distance=distance)]


def test_an_overload_takes_an_int_array_as_glfogiv_does():
    result = port("GL.Fog(FogParameter.FogColor, new[] { 128, 128, 128, 255 });", "a.cs")
    assert max(result.fog.color) < 1e-7 and "integer_color_near_zero" in [note.code for note in result.notes]


def test_managed_direct3d_passes_floats_as_they_are():
    code = """device.SetRenderState(RenderState.FogEnable, true);
        device.SetRenderState(RenderState.FogTableMode, FogMode.Linear);
        device.SetRenderState(RenderState.FogEnd, 80f);"""
    assert port(code, "a.cs").states == [Fog.linear(0, 80)]


def test_iris_fog_and_depth_cueing():
    fog = port(
        "float p[5]; p[0] = 10; p[1] = 90; p[2] = p[3] = p[4] = .5; fogvertex(FG_PIX_LIN, p); fogvertex(1, 0);"
    )
    assert fog.states == [Fog.linear(10, 90, color=(0.5, 0.5, 0.5))]
    cue = port("""main() { long zmax = getgdesc(GD_ZMAX);
        lsetdepth(0, zmax); lRGBrange(0, 0, 51, 255, 255, 255, 0, zmax); depthcue(TRUE); }""")
    assert cue.states == [Fog.linear(0, 1, color=(0, 0, 0.2), cue_color=(1, 1, 1), distance="window_z")]
    unknown = port("fogvertex(FG_VTX_EXP, params); fogvertex(FG_ON, 0);").unresolved
    assert unknown["density"] == f"params[0] * {math.log(255):.7g}"

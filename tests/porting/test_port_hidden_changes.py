"""Programs whose value is not the one that it seems to be. The right one is worked out by hand."""

# ruff: noqa: E501 (a case reads best as one line)

import pytest

from fogshade import port, port_paths

PROGRAMS = {
    "a.c": "{}\nint main() {{\n{}\n{}\n}}",
    "a.cpp": "{}\nint main() {{\n{}\n{}\n}}",
    "A.java": "class A {{\n{}\nstatic void main(String[] args) {{\n{}\n{}\n}} }}",
    "a.cs": "class A {{\n{}\nstatic void Main(String[] args) {{\n{}\n{}\n}} }}",
    "a.py": "{}\n{}\n{}\n",
}
LINEAR = "glEnable(GL_FOG); glFogi(GL_FOG_MODE, GL_LINEAR);"
END = "float e = 1; float &end() { return e; }"


def end(filename, outside, inside, expression):
    """None if both the site and the state leave it unresolved."""
    calls = f"{LINEAR} glFogf(GL_FOG_END, {expression});"
    result = port(PROGRAMS[filename].format(outside, inside, calls), filename)
    value = result.sites[-1].value
    assert list(result.unresolved) == (["end"] if value is None else [])
    return value


@pytest.mark.parametrize(
    ("filename", "outside", "inside", "expression", "expected"),
    [
        ("a.c", "", "unsigned a = 7, b = 2;", "(a - b) / 2 + (a > b)", 3),
        ("a.c", "", "unsigned a = 7; int b = -2;", "a + b", 5),
        ("a.c", "", "unsigned char a = 1, b = 2;", "a - b", -1),
        ("a.c", "", "DWORD c = 255 << 24 | 0x33;", "(c >> 24) + (c & ~0x30 & 0xFF)", 258),
        ("a.cpp", "", "bool on = 5;", "on * 10", 10),
        ("a.cpp", "float e = 1; const float &end() { return e; }", "", "end()", 1),
        ("A.java", "", "char a = 200;", "a", 200),
        ("A.java", "", "", "0xFF000000 >> 24", -1),
        ("a.py", "e = 1\nfrom OpenGL.GL import *", "", "e", 1),
    ],
)
def test_each_type_has_its_own_arithmetic(filename, outside, inside, expression, expected):
    assert end(filename, outside, inside, expression) == expected


@pytest.mark.parametrize(
    ("filename", "outside", "inside", "expression", "right"),
    [
        ("a.c", "", "unsigned a = 1, b = 2;", "a - b", 2**32 - 1),
        ("a.c", "", "size_t a = 1, b = 2;", "a - b", 2**64 - 1),
        ("a.c", "", "unsigned a = 2; int b = -8;", "b / a", 2**31 - 4),
        ("a.c", "", "unsigned a = 65536;", "a * a + 5", 5),
        ("a.c", "", "", "~0u >> 24", 255),
        ("a.c", "", "int t[2] = {1, 2}, i = 0; t[i++]++;", "t[0] + i * 10", 12),
        ("a.c", "", "", "abs(-2.5)", 2),
        ("a.cpp", "", "", "fmin(1, 2) / 2", 0.5),
        ("a.cpp", "", "float a = 1, b = 2; (a < b ? a : b) = 5;", "a", 5),
        ("a.cpp", "", "int e = 1; ++e += 3;", "e", 5),
        ("a.c", "struct { unsigned e : 2; } s;", "s.e = 5;", "s.e", 1),
        ("a.c", "float e = 1, *p;", "p = pick(&e); e = 2; *p = 5;", "e", 5),
        ("a.c", "", "float *p = pick(), *q = pick(); p[0] = 1; q[0] = 5;", "p[0]", 5),
        ("a.cpp", "", "float e = 1; float &r = pick(e); e = 2; r = 5;", "e", 5),
        ("a.c", "", "unsigned c = 0x0201;", "((unsigned char *)&c)[1]", 2),
        ("a.py", "t = [1]\ndef key():\n  if ask(): u = t\n  u[0] = 5", "on_key(key)", "t[0]", 5),
        ("a.c", "float t[] = {1}; float *get() { return t; } void key() { get()[0] = 5; }", "on_key(key);", "t[0]", 5),
        ("A.java", "", "long a = -1;", "a >>> 60", 15),
        ("A.java", "", "", "100000L * 100000 / 1000000", 10000),
        ("a.c", "", "", "-1u", 2**32 - 1),
        ("a.c", "", "", "0xFFFFFFFF + 2", 1),
        ("a.cpp", "", "std::vector<float> t = {1, 2};", "t.size() - 3", 2**64 - 1),
        ("a.cs", "", "uint a = 1, b = 2;", "a - b", 2**32 - 1),
        ("A.java", "", "int a = 100000;", "a * a", 1410065408),
        ("A.java", "", "", "1 << 33", 2),
        ("A.java", "", "", "(int)1e20", 2**31 - 1),
        ("a.cpp", END, "end() = 5;", "e", 5),
        ("a.cpp", END, "end() = 5;", "end()", 5),
        ("a.cpp", END, "float &r = end(); e = 2; r = 5;", "e", 5),
        ("a.cpp", END + " void key() { end() = 5; }", "on_key(key);", "e", None),
        ("a.cpp", "float e = 1; auto end() -> float & { return e; }", "end()++;", "e", 2),
        ("a.cpp", "float &same(float &a) { return a; }", "float e = 1; same(e) = 5;", "e", 5),
        ("a.cpp", "struct F { float e; }; F g = {1}; F &fog() { return g; }", "fog().e = 5;", "g.e", 5),
        ("a.cpp", "struct F { float e; float &operator[](int) { return e; } };", "F f = {1}; f[0] = 5;", "f.e", 5),
        ("a.cpp", "struct F { float e; F(float x) : e(x * 2) {} };", "F f{3};", "f.e", 6),
        ("a.cpp", "struct P { float a, b; };", "P p = {1, 2}; auto &[a, b] = p; b = 5;", "p.b", 5),
        ("a.cpp", "typedef float &R;", "float e = 1; R r = e; r = 5;", "e", 5),
        ("a.cpp", "template <class T> T half(T a) { return a / 2; }", "", "half<float>(5)", 2.5),
        ("a.cs", "static float e = 1; static ref float End() { return ref e; }", "End() = 5;", "e", 5),
        ("a.cs", "", "float e = 1; ref float r = ref e; r = 5;", "e", 5),
        ("a.py", "t = [1, 2]", "del t[0]", "t[0]", 2),
        ("a.py", "r = [1]\nt = [r]", "r[0] = 5", "t[0][0]", 5),
        ("a.py", "e = 1", "from settings import *", "e", None),
        ("a.py", "e = 1", "globals().update(settings)", "e", None),
        ("a.py", "@doubled\ndef e(): return 1", "", "e()", None),
    ],
)  # fmt: skip
def test_a_value_is_right_or_unresolved(filename, outside, inside, expression, right):
    assert end(filename, outside, inside, expression) in (None, right)


DRAW = f"void draw() {{ {LINEAR} glFogf(GL_FOG_END, reach); }}"
GLOBAL = {"a.c": f"float reach = 9; {DRAW}"}


@pytest.mark.parametrize(
    "files",
    [
        GLOBAL | {"b.c": "void key() { extern float reach; reach = 3; }"},
        GLOBAL | {"b.c": '#include "b.h"\nvoid key() { FAR = 3; }', "b.h": "extern float reach;\n#define FAR reach\n"},
        GLOBAL | {"b.m": "extern float reach; void key() { reach = 3; }"},
        {"a.cpp": f"struct Sky {{ float reach = 9; {DRAW} }};", "b.cpp": "Sky sky{3};"},
        {
            "a.py": f"class Sky:\n  reach = 9\n  def draw(self):\n    {LINEAR} glFogf(GL_FOG_END, self.reach)\n",
            "b.py": "from a import Sky\nclass Night(Sky):\n  reach = 3\n",
        },
    ],
)  # fmt: skip
def test_another_file_changes_the_value(files, tmp_path):
    for name, code in files.items():
        (tmp_path / name).write_text(code)
    assert port_paths(tmp_path / next(iter(files))).sites[-1].value == 9
    assert list(port_paths(tmp_path).unresolved) == ["end"]


@pytest.mark.parametrize(
    ("inside", "expression"), [("int a = depth() / 3.0;", "a * 2"), ("", "(int)(depth() / 3.0) * 2")]
)
def test_an_unresolved_expression_keeps_its_truncation(inside, expression):
    result = port(f"void draw() {{ {inside} {LINEAR} glFogf(GL_FOG_END, {expression}); }}", "a.c")
    assert result.unresolved == {"end": expression}


@pytest.mark.parametrize(
    ("filename", "code"),
    [
        ("a.pas", "{ glFogf(GL_FOG_END, 5); }\nglEnable(GL_FOG);"),
        ("a.bas", "Rem glFogf GL_FOG_END, 5\nglEnable GL_FOG"),
    ],
)
def test_a_call_in_a_comment_is_no_site(filename, code):
    assert [(site.line, site.field) for site in port(code, filename).sites] == [(2, "enabled")]


def test_a_bit_field_does_not_hold_all_that_it_is_given():
    code = f"class A {{ unsigned e : 2; void f() {{ e = 5; {LINEAR} glFogf(GL_FOG_END, e); }} }};"
    assert port(code, "a.cpp").sites[-1].value in (None, 1)

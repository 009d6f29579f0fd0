"""The shader check reads files as engines ship them: blocks, macros, includes, and fog inside main."""

import pytest

from fogshade import Fog, FogError
from fogshade.testing.shader_check import check_shader

EXP = Fog.exp(0.05, color=(0.55, 0.6, 0.7))
RADIAL = Fog.exp(0.05, color=(0.55, 0.6, 0.7), distance="radial")
RIGHT = "float myFog(float d) { return exp(-0.05 * d); }"


@pytest.mark.parametrize(
    ("source", "call", "uniforms"),
    [
        ("layout(std140) uniform Camera { mat4 proj; };" + RIGHT, "myFog(d)", {}),
        (
            "uniform Fog {\n#if 0\n float k;\n#else\n vec2 a, k;\n#endif\n};",
            "exp(-k.y * d)",
            {"k": (0, 0.05)},
        ),
        (
            "#version 450\nlayout(set = 0, binding = 1) uniform Scene\n{\n"
            "layout(offset = 0) vec4 cameraPos; mat4 unused; float fogDensity; } scene;",
            "exp(-scene.fogDensity * distance(point, scene.cameraPos.xyz))",
            {},
        ),
        ("uniform Air { vec4 p; } air[2];", "exp(-air[1].p.w * d)", {"air[1].p": ("color", "density")}),
        ("in Data { flat vec3 at; } data;", "data.at = eye, exp(-0.05 * length(data.at))", {}),
        ("in vec3 point;", "point = eye, exp(-0.05 * length(point))", {}),
        (
            "uniform mat4 u_viewMatrix;",
            "exp(-0.05 * length(u_viewMatrix * vec4(point, 1) - vec4(0,0,0,1)))",
            {},
        ),
        ("struct L { int on; vec3 c; }; uniform L l[2];", "exp(-0.05 * d) + l[0].c.x + l[1].on", {"l": 0}),
    ],
)
def test_blocks_and_structs_get_their_values(source, call, uniforms):
    assert check_shader(source, call, RADIAL, uniforms=uniforms).passed


def test_only_the_members_that_matter_are_asked_for():
    source = "uniform Air { mat4 unused; float a, b; } air;"
    with pytest.raises(FogError, match=r"--set air.a=VALUE. It also needs air.b.$"):
        check_shader(source, "exp(-air.a * air.b * d)", EXP)


def test_the_old_built_in_state_has_the_fogs_numbers():
    call = "clamp((gl_Fog.end - gl_FogFragCoord) * gl_Fog.scale, 0.0, 1.0)"
    assert check_shader("", call, Fog.linear(10, 50)).passed


def test_an_error_after_a_block_names_its_line():
    with pytest.raises(FogError, match=r"mine:6: .*zed"):
        check_shader(
            "uniform Fog\n{\n float k;\n}\nfog;\nfloat f() { return zed; }", "f()", EXP, filename="mine"
        )


def test_fog_inside_an_old_main_is_checked():
    source = """#version 110
    #extension GL_OES_standard_derivatives : require
    uniform sampler2D albedo; varying vec2 uv;
    void main() {
        float z = gl_FragCoord.z / gl_FragCoord.w;
        gl_FragColor = texture2D(albedo, uv);
        gl_FragColor.rgb = mix(gl_Fog.color.rgb, gl_FragColor.rgb, exp(-gl_Fog.density * z));
    }"""
    assert check_shader(source, "main(), gl_FragColor", EXP).passed
    assert "planar distance" in check_shader(source, "main(), gl_FragColor", RADIAL).mistakes[0]


def test_macros_choose_the_code(cli, tmp_path):
    path = tmp_path / "mine.glsl"
    path.write_text("#version 330\n#ifdef FOG\nfloat myFog(float d) { return exp(-K * d); }\n#endif")
    words = "verify", "--shader", path, "--density", "0.05"
    assert cli(*words, "-DFOG", "-D", "K=0.05")[0] == 0
    assert cli(*words, "-DFOG", "-DK=0.06")[0] == 1
    assert cli(*words, "-DK=0.05")[0] == 2
    assert "NAME=VALUE" in cli(*words, "-D", "2 K")[2]


@pytest.fixture
def project(tmp_path):
    files = {
        "game/mine.frag": '#include "lib/névoa.glsl"\n#include <lib/rate.glsl>\n#if 0\n#include "x"\n#endif',
        "game/lib/névoa.glsl": '\ufeff#version 330\r\n#include "rate.glsl" // 1/m\r\n'
        + RIGHT.replace("0.05", "K"),
        "game/lib/rate.glsl": '#pragma once\n#include "rate.glsl"\nconst float K = 0.05;',
        "game/outside.frag": '#include "../common/fog.glsl"',
        "common/fog.glsl": RIGHT,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    return tmp_path


def test_includes_are_followed_and_errors_name_their_file(cli, project):
    words = "verify", "--shader", project / "game/mine.frag", "--density", "0.05"
    assert cli(*words)[0] == 0
    (project / "game/lib/rate.glsl").write_text("#pragma once\n\nconst float K = zed;")
    status, _, err = cli(*words)
    assert status == 2 and "rate.glsl:3: " in err and "zed" in err


def test_an_include_outside_the_folder_is_read_only_once_its_folder_is_named(cli, project):
    words = "verify", "--shader", project / "game/outside.frag", "--call", "myFog(d)", "--density", "0.05"
    status, _, err = cli(*words)
    assert status == 2 and "outside.frag:1: " in err and "-I" in err
    assert cli(*words, "-I", project / "common")[0] == 0


def test_includes_that_multiply_are_refused(tmp_path):
    for level in range(25):
        (tmp_path / f"{level}.glsl").write_text(f'#include "{level + 1}.glsl"\n' * 2 + " " * 1000)
    with pytest.raises(FogError, match="and its includes"):
        check_shader('#include "0.glsl"', "1.0", EXP, include_dirs=[tmp_path])

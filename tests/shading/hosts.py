"""A user's program in each language: it pastes snippets in, and evaluates expressions at points.

An expression gives a vec4, and may use eye, coord, clip, depth and color. Each becomes one row of pixels.
"""

import re

import numpy as np

from . import backends

_NAMES = ("place", "a", "b", "c")  # the pixel, the row and depth; eye and coord; clip; color
_VERSIONS = {"glsl120": "120", "glsl330": "330 core", "glsl450": "450", "essl100": "100", "essl300": "300 es"}
_C_PARAMETERS = "{f} row, {v}3 eye, {f} coord, {v}4 clip, {f} depth, {v}4 color"


def evaluate(target, backend, snippets, expressions, points, folder):
    """An array (expression, point, 4)."""
    width, height = len(points["eye"]), len(expressions)
    column, row = (part.ravel() for part in np.meshgrid(range(width), range(height)))
    place = (column + 0.5) / width * 2 - 1, 1 - (row + 0.5) / height * 2, row, points["depth"][column]
    data = (
        np.column_stack(place),
        np.column_stack([points["eye"], points["coord"]])[column],
        points["clip"][column],
        points["color"][column],
    )
    vector = {"hlsl": "float", "metal": "float"}.get(target, "vec")
    four = "vec4f" if target == "wgsl" else f"{vector}4"
    # Early returns would become nested branches, which llvmpipe follows only 80 deep.
    body = "".join(
        f"if (abs(row - {at}.0) < 0.5) {{ got = {text}; }}\n" for at, text in enumerate(expressions)
    )
    declared = {"wgsl": "var", "essl100": "highp vec4", "essl300": "highp vec4"}.get(target, four)
    body = f"{{\n{declared} got = color;\n{body}return got;\n}}\n".replace("vec4(", f"{four}(")
    library = "\n".join(snippets)
    if target == "metal":
        pixels = backends.cpp(_metal(library, body), np.hstack(data).astype("f4").tobytes(), folder)
        return pixels.reshape(height, width, 4)
    if backend == "slang":
        return backends.slang(_compute(library, body), np.hstack(data).astype("f4")).reshape(height, width, 4)
    if target in _VERSIONS:
        stages = _glsl(target, library, body)
    else:
        stages = [{"hlsl": _hlsl, "wgsl": _wgsl}[target](library, body)] * 2
    job = backends.Job(*stages, (width, height), dict(zip(_NAMES, data, strict=True)), points=True)
    return backends.draw([job], target, backend, folder)[0]


def _glsl(target, library, body):
    old, es = target in ("glsl120", "essl100"), target.startswith("essl")
    high = "highp " * es
    # The usual default on phones, under which a number above 65504 is infinite.
    opening = f"#version {_VERSIONS[target]}\n" + "precision mediump float;\nprecision mediump int;\n" * es

    def declare(word, prefix):
        location = "layout(location = {}) " * (target == "glsl450")
        return "".join(
            f"{location.format(at)}{word} {high}vec4 {prefix}{n};\n" for at, n in enumerate(_NAMES)
        )

    vertex = (
        f"{opening}{declare('attribute' if old else 'in', '')}{declare('varying' if old else 'out', 'v')}"
        f"void main() {{ vplace = place; va = a; vb = b; vc = c; {'gl_PointSize = 1.0;' * es}\n"
        "gl_Position = vec4(place.xy, 0.0, 1.0); }"
    )
    fragment = (
        f"{opening}{library}{declare('varying' if old else 'in', 'v')}"
        + f"layout(location = 0) out {high}vec4 pixel;\n" * (not old)
        + f"{high}vec4 probe({_C_PARAMETERS.format(f=f'{high}float', v=f'{high}vec')}) {body}"
        f"void main() {{ {'gl_FragColor' if old else 'pixel'} = "
        "probe(vplace.z, va.xyz, va.w, vb, vplace.w, vc); }"
    )
    return vertex, fragment


def _hlsl(library, body):
    members = [f"float4 {name} : TEXCOORD{at}" for at, name in enumerate(_NAMES)]
    return f"""{library}
    float4 probe({_C_PARAMETERS.format(f="float", v="float")}) {body}
    struct V {{ float4 position : SV_Position; {"; ".join(members)}; }};
    V vertex_main({", ".join(members)}) {{ V v = {{ float4(place.xy, 0, 1), place, a, b, c }}; return v; }}
    float4 fragment_main(V v) : SV_Target {{ return probe(v.place.z, v.a.xyz, v.a.w, v.b, v.place.w, v.c); }}
    """


def _compute(library, body):
    return f"""{library}
    float4 probe({_C_PARAMETERS.format(f="float", v="float")}) {body}
    StructuredBuffer<float4> given;
    RWStructuredBuffer<float4> results;
    [shader("compute")] [numthreads(1, 1, 1)] void compute_main(uint at : SV_DispatchThreadID) {{
        float4 place = given[4 * at], a = given[4 * at + 1];
        results[at] = probe(place.z, a.xyz, a.w, given[4 * at + 2], place.w, given[4 * at + 3]);
    }}
    """


def _wgsl(library, body):
    members = ", ".join(f"@location({at}) {name}: vec4f" for at, name in enumerate(_NAMES))
    return f"""{library}
    fn probe(row: f32, eye: vec3f, coord: f32, clip: vec4f, depth: f32, color: vec4f) -> vec4f {body}
    struct V {{ @builtin(position) position: vec4f, {members} }}
    @vertex fn vertex_main({members}) -> V {{ return V(vec4f(place.xy, 0, 1), place, a, b, c); }}
    @fragment fn fragment_main(v: V) -> @location(0) vec4f {{
        return probe(v.place.z, v.a.xyz, v.a.w, v.b, v.place.w, v.c);
    }}
    """


def _metal(library, body):
    body = re.sub(r"(\d\.\d+)", r"\1f", body)
    return f"""#include <metal_stdlib>
    using namespace metal;
    {library}
    float4 probe({_C_PARAMETERS.format(f="float", v="float")}) {body}
    int main() {{
        for (float4 v[4]; fread(v, sizeof v, 1, stdin);) {{
            float4 pixel = probe(v[0].z, v[1].xyz, v[1].w, v[2], v[0].w, v[3]);
            fwrite(&pixel, sizeof pixel, 1, stdout);
        }}
    }}
    """

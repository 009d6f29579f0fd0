"""Complete pairs draw a real surface, with their uniforms packed by the toolkit."""

import re
from dataclasses import replace

import numpy as np
import pytest

from fogshade import FogError, export, reference
from fogshade.shading.exports import uniform_layout

from . import backends
from .backends import RUNS, TOLERANCE, Job
from .fogs import CAMERA, EVERYTHING, WALL, classic, wall_picture

# (the fog that is exported, options, the fog that is then drawn)
CASES = [
    (classic("exp", "radial"), {"prefix": "my_"}, None),
    (classic("exp2", "planar", "fastest"), {}, None),
    (classic("linear", "window_z"), {}, None),
    (classic("linear", "window_z", "fastest"), {}, None),
    (classic("smoothstep", "coord"), {}, None),
    (classic("exp", "cylindrical"), {"view": CAMERA.view}, None),
    (EVERYTHING, {}, replace(EVERYTHING, density=0.03, color=(0.2, 0.4, 0.1), offset=1)),
    (replace(EVERYTHING, offset=0), {"world": True}, None),
    (replace(EVERYTHING, hint="fastest"), {"world": True, "prefix": "my_"}, None),
    (classic("off"), {"switchable": True}, classic("linear", "clip_w")),
    (classic("exp"), {"unresolved": {"density": "level.mist"}}, replace(classic("exp"), density=0.02)),
]
TO_ZERO_ONE = np.array([(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 0.5, 0.5), (0, 0, 0, 1)])


def layout_of(target, fog, options):
    return uniform_layout(
        fog, target, **{n: options[n] for n in ("switchable", "unresolved", "world") if n in options}
    )


def camera_bytes():
    return b"".join(m.astype("f4").tobytes("F") for m in (CAMERA.view, TO_ZERO_ONE @ CAMERA.projection))


def make_job(target, fog, options, drawn):
    text = export(fog, target, complete=True, **options)
    stages = [text, text]
    if text.startswith("#version"):
        stages = [export(fog, target, stage=stage, **options) for stage in ("vertex", "fragment")]
    job = Job(*stages, CAMERA.size, WALL)
    layout = layout_of(target, fog, options)
    if target in ("glsl450", "hlsl", "wgsl"):
        first = int(target == "hlsl")  # register 0 holds HLSL's loose uniforms
        job.buffers = {0: np.float32([drawn.density] * 4).tobytes()}
        job.buffers |= {first: camera_bytes(), first + 1: layout.pack(drawn, CAMERA.view)}
    else:
        job.uniforms = {f"fog.{name}": value for name, value in layout.values(drawn, CAMERA.view).items()}
        job.uniforms["fog_density"] = drawn.density
        job.uniforms["model_view"] = tuple(CAMERA.view.ravel("F"))
        job.uniforms["projection"] = tuple(CAMERA.projection.ravel("F"))
    return job


@pytest.mark.parametrize(("target", "backend"), RUNS)
def test_a_complete_pair_draws_what_the_reference_does(target, backend, tmp_path):
    jobs = [make_job(target, fog, options, drawn or fog) for fog, options, drawn in CASES]
    for picture, (fog, _, drawn) in zip(backends.draw(jobs, target, backend, tmp_path), CASES, strict=True):
        np.testing.assert_allclose(picture, wall_picture(drawn or fog), 0, TOLERANCE, err_msg=repr(fog))


def test_the_wall_tells_the_hints_and_the_cases_apart():
    pictures = [wall_picture(fog) for fog in {drawn or fog for fog, _, drawn in CASES} | {classic("exp2")}]
    gaps = sorted(np.abs(one - other).max() for at, one in enumerate(pictures) for other in pictures[:at])
    assert gaps[0] > 100 * TOLERANCE


@pytest.mark.linux
def test_metal_entry_points_give_the_reference_colour_at_each_vertex(tmp_path):
    source, main, data, expected = "#include <metal_stdlib>\n", "", b"", []
    eye = WALL["position"] @ CAMERA.view[:3, :3].T + CAMERA.view[:3, 3]
    clip = np.column_stack([eye, np.ones(6)]) @ (TO_ZERO_ONE @ CAMERA.projection).T
    supplied = {"coord": WALL["coord"].ravel(), "window_z": clip[:, 2] / clip[:, 3], "clip_w": clip[:, 3]}
    vertices = np.column_stack(
        [WALL["position"], np.zeros(6), WALL["color"], WALL["coord"], np.zeros((6, 3))]
    )
    for at, (fog, options, drawn) in enumerate(CASES):
        text, drawn = export(fog, "metal", complete=True, **options), drawn or fog
        bound = ", fog" * ("[[buffer(2)]]" in text)
        source += f"""namespace c{at} {{\n{text}
        void run() {{
            Camera camera; {options.get("prefix", "")}FogParams fog;
            fread(&camera, sizeof camera, 1, stdin); fread(&fog, sizeof fog, 1, stdin);
            for (int i = 0; i < 6; i++) {{
                union {{ Vertex in; float padded[12]; }} v; fread(&v, sizeof v, 1, stdin);
                Varyings out = vertex_main(v.in, camera{bound});
                out.position.z /= out.position.w;
                float4 pixel = fragment_main(out{bound}); fwrite(&pixel, sizeof pixel, 1, stdout);
            }}
        }} }}\n"""
        main += f"c{at}::run(); "
        packed = layout_of("metal", fog, options).pack(drawn, CAMERA.view)
        data += camera_bytes() + packed + vertices.astype("f4").tobytes()
        f = reference.factor_at(drawn, eye, supplied.get(drawn.distance), CAMERA.view)
        expected.append(reference.blend(drawn, WALL["color"], f, eye, CAMERA.view))
    got = backends.cpp(f"{source}int main() {{ {main}}}", data, tmp_path)
    np.testing.assert_allclose(got, np.vstack(expected), 0, TOLERANCE)


@pytest.mark.parametrize("target", ["glsl330", pytest.param("essl300", marks=pytest.mark.linux)])
def test_packed_bytes_fill_an_opengl_uniform_block(target):
    from fogshade.gpu.gl.context import Context

    job = make_job(target, EVERYTHING, {}, EVERYTHING)
    block = "layout(std140) uniform Block { FogParams fog; };"
    vertex, fragment = (text.replace("uniform FogParams fog;", block) for text in (job.vertex, job.fragment))
    layout = uniform_layout(EVERYTHING, target)

    def draw(ctx):
        program = ctx.program(vertex_shader=vertex, fragment_shader=fragment)
        ctx.buffer(layout.pack(EVERYTHING, CAMERA.view)).bind_to_uniform_block(program["Block"].binding)
        return program["Block"].size, backends.draw_in(ctx, program, job)

    with Context(profile="es" if target == "essl300" else "core") as context:
        size, picture = context.call(draw, context.ctx)
    assert size == layout.size
    np.testing.assert_allclose(picture, wall_picture(EVERYTHING), 0, TOLERANCE)


def test_a_glsl_pair_is_its_two_files_in_turn():
    both = export(classic("exp"), "essl300", complete=True)
    alone = [export(classic("exp"), "essl300", stage=stage) for stage in ("vertex", "fragment")]
    assert re.split(r"\n(?=#version)", both) == [re.sub(r" --stage \w+", "", text) for text in alone]


def test_packing_a_fog_that_needs_another_snippet_raises():
    with pytest.raises(FogError, match="built for mode='exp'"):
        uniform_layout(classic("exp"), "wgsl").pack(classic("exp2"))
    with pytest.raises(FogError, match="pass view=matrix"):
        uniform_layout(EVERYTHING, "wgsl").pack(EVERYTHING)

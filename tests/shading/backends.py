"""Real compilers and drivers. Each draws jobs, and returns float RGBA with row 0 on top."""

import subprocess
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from zlib import crc32

import browser
import moderngl
import numpy as np

from fogshade.gpu.gl.context import Context

HERE = Path(__file__).parent
# Allows for float32 and a driver's exp(); one 8-bit level is 4e-3.
TOLERANCE = 1e-5


@dataclass
class Job:
    vertex: str
    fragment: str
    size: tuple[int, int]
    attributes: dict[str, np.ndarray]  # (N, k) each, in the order of their locations
    points: bool = False
    uniforms: dict = field(default_factory=dict)  # by name; a matrix is flat, column by column
    buffers: dict[int, bytes] = field(default_factory=dict)  # by binding

    @property
    def count(self):
        return len(next(iter(self.attributes.values())))

    def picture(self, pixels):
        return np.asarray(pixels, float).reshape(*self.size[::-1], 4)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, timeout=300, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[-3000:]
    return done.stdout


def draw_in(ctx, program, job):
    for name in job.uniforms.keys() & set(program):
        program[name].value = job.uniforms[name]
    inputs = [
        (ctx.buffer(rows.astype("f4").tobytes()), f"{rows.shape[1]}f", name)
        for name, rows in job.attributes.items()
        if name in set(program)
    ]
    target = ctx.framebuffer(ctx.texture(job.size, 4, dtype="f4"))
    target.use()
    target.clear(-1, -1, -1, -1)
    ctx.vertex_array(program, inputs).render(moderngl.POINTS if job.points else moderngl.TRIANGLES)
    return job.picture(np.frombuffer(target.read(components=4, dtype="f4"), "f4"))[::-1]


def opengl(jobs, profile):
    def draw(job):
        program = context.ctx.program(vertex_shader=job.vertex, fragment_shader=job.fragment)
        return draw_in(context.ctx, program, job)

    with Context(profile=profile) as context:
        assert ("OpenGL ES" in context.driver) == (profile == "es")
        if profile != "es":
            mask = context.call(context.gl.integers, GL_CONTEXT_PROFILE_MASK)
            assert mask == [1 if profile == "core" else 2]
        return [context.call(draw, job) for job in jobs]


def webgl(jobs, api, folder):
    plain = [
        vars(job)
        | {"api": api, "count": job.count}
        | {"attributes": {name: rows.tolist() for name, rows in job.attributes.items()}}
        | {"uniforms": {name: np.ravel(value).tolist() for name, value in job.uniforms.items()}}
        for job in jobs
    ]
    results = browser.run_page(HERE / "webgl.js", plain, folder)
    return [job.picture(pixels)[::-1] for job, pixels in zip(jobs, results, strict=True)]


@cache
def _vulkan():
    import wgpu

    found = [each for each in wgpu.gpu.enumerate_adapters_sync() if each.info["backend_type"] == "Vulkan"]
    adapters = [each for each in found if each.info["adapter_type"] == "CPU"]
    assert adapters, "no lavapipe: install mesa-vulkan-drivers"
    return adapters[0].request_device_sync()


def vulkan(job, vertex, fragment, entry_points=("vertex_main", "fragment_main")):
    """Draws WGSL text or SPIR-V bytes through wgpu."""
    device, (width, height) = _vulkan(), job.size
    layouts = [
        {
            "array_stride": 4 * rows.shape[1],
            "attributes": [
                {"format": f"float32x{rows.shape[1]}".removesuffix("x1"), "offset": 0, "shader_location": at}
            ],
        }
        for at, rows in enumerate(job.attributes.values())
    ]
    group_layout = device.create_bind_group_layout(
        entries=[{"binding": at, "visibility": "VERTEX|FRAGMENT", "buffer": {}} for at in job.buffers]
    )
    modules = {code: device.create_shader_module(code=code) for code in {vertex, fragment}}
    pipeline = device.create_render_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=[group_layout]),
        vertex={"module": modules[vertex], "entry_point": entry_points[0], "buffers": layouts},
        primitive={"topology": "point-list" if job.points else "triangle-list"},
        fragment={
            "module": modules[fragment],
            "entry_point": entry_points[1],
            "targets": [{"format": "rgba32float"}],
        },
    )
    entries = [
        {"binding": at, "resource": {"buffer": device.create_buffer_with_data(data=data, usage="UNIFORM")}}
        for at, data in job.buffers.items()
    ]
    target = device.create_texture(
        size=(width, height, 1), format="rgba32float", usage="RENDER_ATTACHMENT|COPY_SRC"
    )
    encoder = device.create_command_encoder()
    drawing = encoder.begin_render_pass(
        color_attachments=[
            {"view": target.create_view(), "clear_value": (-1,) * 4, "load_op": "clear", "store_op": "store"}
        ]
    )
    drawing.set_pipeline(pipeline)
    drawing.set_bind_group(0, device.create_bind_group(layout=group_layout, entries=entries))
    for at, rows in enumerate(job.attributes.values()):
        drawing.set_vertex_buffer(
            at, device.create_buffer_with_data(data=rows.astype("f4").tobytes(), usage="VERTEX")
        )
    drawing.draw(job.count)
    drawing.end()
    device.queue.submit([encoder.finish()])
    data = device.queue.read_texture({"texture": target}, {"bytes_per_row": 16 * width}, (width, height, 1))
    return job.picture(np.frombuffer(data, "f4"))


def glslang(job, hlsl, folder):
    """Compiles Vulkan GLSL or HLSL to SPIR-V, and draws that."""
    names, binaries = ("vertex_main", "fragment_main") if hlsl else ("main", "main"), []
    for stage, text, name in zip(("vert", "frag"), (job.vertex, job.fragment), names, strict=True):
        source, binary = folder / f"shader.{stage}", folder / f"{stage}.spv"
        source.write_text(text)
        run("glslangValidator", "-V", *(["-D", "-e", name] if hlsl else []), source, "-o", binary)
        binaries.append(binary.read_bytes())
    return vulkan(job, *binaries, names)


@cache
def _slang():
    import slangpy

    return slangpy.Device(slangpy.DeviceType.cpu, enable_hot_reload=False)


def slang_module(source):
    return _slang().load_module_from_source(f"module{crc32(source.encode())}", source)


def slang(source, data):
    """Compiles HLSL with Slang, and runs its compute_main on the processor, for each row of `data`."""
    import slangpy

    device, module = _slang(), slang_module(source)
    kernel = device.create_compute_kernel(device.link_program([module], [module.entry_point("compute_main")]))
    given = device.create_buffer(data=data, usage=slangpy.BufferUsage.shader_resource)
    got = device.create_buffer(size=16 * len(data), usage=slangpy.BufferUsage.unordered_access)
    kernel.dispatch(thread_count=[len(data), 1, 1], vars={"given": given, "results": got})
    return got.to_numpy().view("f4").astype(float)


def cpp(source, data, folder):
    """Compiles Metal as C++ and runs it. It reads `data` from stdin, and writes float4s to stdout."""
    (folder / "metal.cpp").write_text(f"#include <cstdio>\n{source}")
    flags = "-std=c++14", "-Wno-attributes", "-Werror=float-conversion", "-Werror=double-promotion"
    run("g++", *flags, f"-I{HERE}", folder / "metal.cpp", "-o", folder / "metal")
    return np.frombuffer(run(folder / "metal", input=data), "f4").reshape(-1, 4).astype(float)


# Where each target runs. Metal has no rasteriser here, and goes through `cpp`.
GL_CONTEXT_PROFILE_MASK = 0x9126
RUNS = [
    ("glsl120", "compatibility"),
    ("glsl330", "core"),
    ("essl100", "es"),
    ("essl300", "es"),
    ("essl100", "webgl"),
    ("essl300", "webgl2"),
    ("glsl450", "glslang"),
    ("hlsl", "glslang"),
    ("wgsl", "wgpu"),
]


def draw(jobs, target, backend, folder):
    if backend.startswith("webgl"):
        return webgl(jobs, backend, folder)
    if backend == "glslang":
        return [glslang(job, target == "hlsl", folder) for job in jobs]
    if backend == "wgpu":
        return [vulkan(job, job.vertex, job.fragment) for job in jobs]
    return opengl(jobs, backend)

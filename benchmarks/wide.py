"""Every feature through its interface, small and large. It shows whether time grows faster than the job."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

import fogshade
from fogshade import Fog, Height, Mesh, Renderer, Sun
from fogshade.testing.comparison import compare

from . import processes, workloads
from .workloads import FOG, FULL_HD

Case = tuple[str, Callable[[], Any]]
_SIZES = {"32×32": (32, 32), "1080p": FULL_HD, "8K": (7680, 4320)}
_MIST = Fog.exp(
    0.05, distance="radial", space="linear", height=Height(0.2), sun=Sun((0, 0.1, -1), (0.5, 0.4, 0.2))
)


def _scattered(count: int) -> np.ndarray:
    transforms = np.tile(np.eye(4), (count, 1, 1))
    transforms[:, :3, 3] = np.random.default_rng(0).uniform((-30, 0, -90), (30, 10, -20), (count, 3))
    return transforms


def _in_process(renderer: Renderer) -> Iterator[Case]:
    light, (wide,) = workloads.terrain(workloads.LIGHT), workloads.cameras(FULL_HD, 1)
    for name, size in _SIZES.items():
        (camera,), (color, depth) = workloads.cameras(size, 1), workloads.photograph(size)
        yield f"render {name}", partial(renderer.render, light, camera, FOG)
        yield f"render {name}, height and sun", partial(renderer.render, light, camera, _MIST)
        yield f"apply {name}", partial(renderer.apply, color, depth, FOG)
        yield f"apply {name}, height and sun", partial(renderer.apply, color, depth, _MIST, camera)
        yield f"golden comparison {name}", partial(compare, color, color ^ 1)
    for side in (3, 501, 1583):
        mesh = workloads.terrain(side)
        yield f"render {len(mesh.elements):,} triangles", partial(renderer.render, mesh, wide, FOG)
    shape = trimesh.creation.icosahedron()
    small = partial(Mesh, shape.vertices / 4, shape.faces, normals=shape.vertices)
    for count in (500, 5000):
        meshes = [small(transform=transform) for transform in _scattered(count)]
        yield f"render {count:,} meshes", partial(renderer.render, meshes, wide, FOG)
    for count in (10_000, 100_000):
        yield (
            f"render {count:,} instances",
            partial(renderer.render, small(transform=_scattered(count)), wide, FOG),
        )
    yield "export wgsl", partial(fogshade.export, FOG, "wgsl")
    function = "float scale{0}(float x) {{\n float y = x * {0};\n if (y > 1) draw(x, y);\n return y;\n}}\n"
    for lines in (5000, 50_000):
        source = (
            "".join(map(function.format, range(lines // 5)))
            + "void fog() { glFogf(GL_FOG_DENSITY, scale2(3)); }"
        )
        yield f"port {lines:,} lines of C", partial(fogshade.port, source, "big.c")
    calls = "{0} glFogf(pname = GL_FOG_END, param = {1})\n" + "{0} glVertex3f(x = 1, y = 2, z = 3)\n" * 19
    for lines in (100_000, 1_000_000):
        dump = "".join(calls.format(number, 50 + number % 4) for number in range(lines // 20))
        yield f"port {lines:,} lines of apitrace", partial(fogshade.port, dump, "dump.txt")


def _commands(scratch: Path) -> Iterator[Case]:
    def command(line: str) -> Case:
        run = [sys.executable, "-m", "fogshade", *line.split()]
        return f"fogshade {line}", partial(subprocess.run, run, cwd=scratch, check=True, capture_output=True)

    processes.precompile()
    (scratch / "old.c").write_text("glEnable(GL_FOG); glFogf(GL_FOG_DENSITY, 0.1f);")
    yield from map(
        command, ("--version", "export glsl330", "port old.c", "doctor", "plot -o plot.png", "verify")
    )
    yield from map(command, ("render -o a.png", "render valley -o b.png", "compare a.png a.png"))
    yield command("render -o 8k.png --size 7680x4320")
    for side, label in ((225, "100k"), (708, "1M")):
        mesh = workloads.terrain(side)
        for suffix in ("obj", "glb"):
            trimesh.Trimesh(mesh.positions, mesh.elements, process=False).export(
                scratch / f"{label}.{suffix}"
            )
            yield command(f"render {label}.{suffix} -o c.png")
    for count in (100, 1000):
        processes.write_pairs(scratch / str(count), (640, 480), count)
        yield command(f"apply {count}/rgb {count}/depth -o {count}/out --depth-scale 0.001 --visibility 50")


def run(scratch: Path) -> None:
    print(f"\n{'Across sizes, ms':<92}{'first':>9}{'again':>9}")
    with Renderer() as renderer:
        for cases in (_in_process(renderer), _commands(scratch)):
            for name, case in cases:
                times = []
                # A second `apply` of a folder finds its work done, which is worth timing too.
                while len(times) < 2 or (len(times) < 6 and sum(times) < 1):
                    start = time.perf_counter()
                    case()
                    times.append(time.perf_counter() - start)
                print(f"  {name:<90}{times[0] * 1000:9.1f}{min(times[1:]) * 1000:9.1f}", flush=True)

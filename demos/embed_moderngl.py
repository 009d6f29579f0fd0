"""Fog in a plain moderngl program: one include and one call in each stage.

python demos/embed_moderngl.py floor.png
"""

import sys

import moderngl
import numpy as np

import fogshade

VERTEX = """#version 330 core
#include "fogshade/vertex"
uniform mat4 view, projection;
in vec2 corner;
out vec2 ground;
void main() {
    ground = corner;
    vec4 eye = view * vec4(corner.x, 0.0, corner.y, 1.0);
    gl_Position = projection * eye;
    fog_vertex(eye.xyz);
}
"""
FRAGMENT = """#version 330 core
#include "fogshade/fragment"
in vec2 ground;
out vec4 pixel;
void main() {
    float tile = mod(floor(ground.x) + floor(ground.y), 2.0);
    pixel = fog_fragment(vec4(vec3(0.1 + 0.8 * tile), 1.0));
}
"""
FOG = fogshade.Fog.exp2(0.08, color="#8899aa", distance="radial")
CAMERA = fogshade.Camera.perspective((640, 360), eye=(0, 2, 0), target=(0, 0, -8))


def main(output: str = "floor.png") -> None:
    ctx = moderngl.create_context(
        330, standalone=True, **({"backend": "egl"} if sys.platform == "linux" else {})
    )

    variant = fogshade.variant(FOG)
    ctx.includes.update(variant.includes)
    program = ctx.program(vertex_shader=VERTEX, fragment_shader=FRAGMENT)
    variant.write(program, FOG)  # again whenever a number changes; nothing is recompiled

    # OpenGL reads matrices column by column.
    program["view"].write(CAMERA.view.astype("f4").tobytes("F"))
    program["projection"].write(CAMERA.projection.astype("f4").tobytes("F"))
    corners = np.array([(-60, -60), (60, -60), (-60, 0), (60, 0)], "f4")
    target = ctx.simple_framebuffer(CAMERA.size)
    target.use()
    target.clear(*FOG.color, 1.0)  # fog never touches the clear colour
    ctx.vertex_array(program, ctx.buffer(corners), "corner").render(moderngl.TRIANGLE_STRIP)

    width, height = CAMERA.size
    fogshade.write_image(output, np.frombuffer(target.read(), np.uint8).reshape(height, width, 3)[::-1])


if __name__ == "__main__":
    main(*sys.argv[1:])

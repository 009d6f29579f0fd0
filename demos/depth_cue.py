"""Depth cueing as OpenGL 1.0 programs did it: linear fog to black, between the two clip planes.

python demos/depth_cue.py depth_cue.png
"""

import sys

import fogshade
from fogshade.legacy import gl
from fogshade.scenes.shapes import placed, wire_icosahedron


def main(output: str = "depth_cue.png") -> None:
    state = gl.GLState()
    state.glEnable(gl.GL_FOG)
    state.glFogi(gl.GL_FOG_MODE, gl.GL_LINEAR)
    state.glHint(gl.GL_FOG_HINT, gl.GL_NICEST)
    state.glFogf(gl.GL_FOG_START, 3.0)
    state.glFogf(gl.GL_FOG_END, 5.0)
    state.glFogfv(gl.GL_FOG_COLOR, (0.0, 0.0, 0.0, 1.0))

    camera = fogshade.Camera.perspective((400, 400), fov_y=45, near=3, far=5)
    shape = wire_icosahedron(transform=placed((0, 0, -4)))
    with fogshade.Renderer() as renderer:
        fogshade.write_image(output, renderer.render(shape, camera, state.fog))


if __name__ == "__main__":
    main(*sys.argv[1:])

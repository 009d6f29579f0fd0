"""Five red spheres, 1 to 5 units away. From the top, a row each for GL_EXP, GL_EXP2 and GL_LINEAR.

python demos/five_spheres.py five_spheres.png
"""

import sys

import numpy as np

import fogshade
from fogshade.legacy import gl
from fogshade.scenes.shapes import placed, sphere


def main(output: str = "five_spheres.png") -> None:
    state = gl.GLState()
    state.glEnable(gl.GL_FOG)
    state.glFogfv(gl.GL_FOG_COLOR, (0.5, 0.5, 0.5, 1.0))
    state.glFogf(gl.GL_FOG_DENSITY, 0.35)  # for the two exponential modes
    state.glFogf(gl.GL_FOG_START, 1.0)  # for GL_LINEAR
    state.glFogf(gl.GL_FOG_END, 5.0)

    camera = fogshade.Camera.orthographic((600, 120), height=1, near=-10, far=10)
    balls = sphere(0.4, colors=(1, 0, 0), transform=placed(*[(x, 0, -3 - x) for x in range(-2, 3)]))
    rows = []
    with fogshade.Renderer() as renderer:
        for mode in (gl.GL_EXP, gl.GL_EXP2, gl.GL_LINEAR):
            state.glFogi(gl.GL_FOG_MODE, mode)
            rows.append(renderer.render(balls, camera, state.fog, samples=4))
    fogshade.write_image(output, np.vstack(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])

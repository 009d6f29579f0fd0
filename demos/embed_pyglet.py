"""GL_FOG for pyglet 2, whose core profile no longer has it. The up and down keys change the density.

python demos/embed_pyglet.py              opens a window
python demos/embed_pyglet.py road.png     saves one frame, and exits
"""

import sys
from dataclasses import replace

import pyglet
from pyglet.graphics.shader import Shader, ShaderProgram
from pyglet.math import Mat4, Vec3
from pyglet.window import key

import fogshade

# In pyglet 1: glEnable(GL_FOG); glFogi(GL_FOG_MODE, GL_EXP); glFogf(GL_FOG_DENSITY, 0.1); ...
FOG = fogshade.Fog.exp(0.1, color=(0.5, 0.7, 1.0))
VARIANT = fogshade.variant(FOG)

VERTEX = f"""#version 330 core
{VARIANT.vertex}
uniform mat4 view, projection;
in vec3 position;
void main() {{
    vec4 eye = view * vec4(position, 1.0);
    gl_Position = projection * eye;
    fog_vertex(eye.xyz);
}}
"""
FRAGMENT = f"""#version 330 core
{VARIANT.fragment}
out vec4 pixel;
void main() {{
    pixel = fog_fragment(vec4(0.3, 0.2, 0.1, 1.0));
}}
"""


class Road(pyglet.window.Window):
    def __init__(self) -> None:
        super().__init__(640, 360, "fogshade in pyglet")
        self.fog = FOG
        self.program = ShaderProgram(Shader(VERTEX, "vertex"), Shader(FRAGMENT, "fragment"))
        self.camera = Mat4.look_at(Vec3(0, 2, 0), Vec3(0, 2, -1), Vec3(0, 1, 0))
        self.program["view"] = self.camera
        self.program["projection"] = Mat4.perspective_projection(self.aspect_ratio, 0.1, 200, fov=45)
        corners = (-3, 0, 0, 3, 0, 0, -3, 0, -100, 3, 0, -100)
        self.road = self.program.vertex_list(4, pyglet.gl.GL_TRIANGLE_STRIP, position=("f", corners))

    def on_draw(self) -> None:
        pyglet.gl.glClearColor(*self.fog.color, 1.0)  # fog never touches the clear colour
        self.clear()
        VARIANT.write(self.program, self.fog, view=self.camera)
        with self.program:
            self.road.draw(pyglet.gl.GL_TRIANGLE_STRIP)

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        change = {key.UP: 1.25, key.DOWN: 0.8}.get(symbol, 1)
        self.fog = replace(self.fog, density=self.fog.density * change)
        super().on_key_press(symbol, modifiers)


if __name__ == "__main__":
    window = Road()
    if sys.argv[1:]:
        window.dispatch_events()
        window.on_draw()
        pyglet.image.get_buffer_manager().get_color_buffer().save(sys.argv[1])
    else:
        pyglet.app.run()

"""Height fog and a sun in Panda3D, whose world has z up. No uniform needs setting.

python demos/embed_panda3d.py              opens a window
python demos/embed_panda3d.py field.png    saves one frame, and exits
"""

import sys

from direct.showbase.ShowBase import ShowBase
from panda3d.core import CardMaker, Filename, Shader, load_prc_file_data

import fogshade
from fogshade import Fog, Height, Sun

FOG = Fog.exp(0.08, color="#8899aa", height=Height(0.3), sun=Sun((0.3, 0.1, -1), (0.4, 0.3, 0.1)))

VERTEX = """#version 330
uniform mat4 p3d_ModelViewProjectionMatrix, p3d_ModelMatrix;
in vec4 p3d_Vertex;
out vec3 place;
void main() {
    place = (p3d_ModelMatrix * p3d_Vertex).xyz;
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
}
"""
FRAGMENT = f"""#version 330
{fogshade.export(FOG, "glsl330", world=True, up="z")}
uniform mat4 p3d_ViewMatrixInverse;
uniform vec4 p3d_ColorScale;
in vec3 place;
out vec4 pixel;
void main() {{
    vec3 camera = p3d_ViewMatrixInverse[3].xyz, forward = -p3d_ViewMatrixInverse[2].xyz;
    pixel = fog_apply(fog_settings(), p3d_ColorScale, camera, forward, place);
}}
"""

load_prc_file_data("", "win-size 640 360\ngl-version 3 3\naudio-library-name null")
app = ShowBase()
app.set_background_color(*FOG.color)
app.render.set_shader(Shader.make(Shader.SL_GLSL, VERTEX, FRAGMENT))
app.disable_mouse()
app.camLens.set_min_fov(45)
app.camera.set_pos(0, -10, 3)
app.camera.look_at(0, 0, 1)

card = CardMaker("field")
card.set_frame(-100, 100, -100, 100)
field = app.render.attach_new_node(card.generate())
field.set_p(-90)
field.set_color_scale(0.2, 0.4, 0.2, 1)

if sys.argv[1:]:
    app.graphics_engine.render_frame()
    app.graphics_engine.render_frame()
    app.win.save_screenshot(Filename.from_os_specific(sys.argv[1]))
else:
    app.run()

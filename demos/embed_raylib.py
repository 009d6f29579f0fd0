"""Height fog and a sun in raylib: one call in the fragment shader, and two uniforms for the camera.

python demos/embed_raylib.py              opens a window
python demos/embed_raylib.py field.png    saves one frame, and exits
"""

import sys

import pyray as ray

import fogshade
from fogshade import Fog, Height, Sun

FOG = Fog.exp(0.08, color="#8899aa", height=Height(0.3), sun=Sun((0.3, 0.1, -1), (0.4, 0.3, 0.1)))

VERTEX = """#version 330
uniform mat4 mvp, matModel;
in vec3 vertexPosition;
out vec3 place;
void main() {
    place = (matModel * vec4(vertexPosition, 1.0)).xyz;
    gl_Position = mvp * vec4(vertexPosition, 1.0);
}
"""
FRAGMENT = f"""#version 330
{fogshade.export(FOG, "glsl330", world=True)}
uniform vec4 colDiffuse;
uniform vec3 camera, target;
in vec3 place;
out vec4 pixel;
void main() {{
    pixel = fog_apply(fog_settings(), colDiffuse, camera, normalize(target - camera), place);
}}
"""

ray.init_window(640, 360, "fogshade in raylib")
camera = ray.Camera3D((0, 3, 10), (0, 1, 0), (0, 1, 0), 45, ray.CAMERA_PERSPECTIVE)
shader = ray.load_shader_from_memory(VERTEX, FRAGMENT)
field = ray.load_model_from_mesh(ray.gen_mesh_plane(200, 200, 1, 1))
field.materials[0].shader = shader

while not ray.window_should_close():
    for name, value in (("camera", camera.position), ("target", camera.target)):
        ray.set_shader_value(shader, ray.get_shader_location(shader, name), value, ray.SHADER_UNIFORM_VEC3)
    ray.begin_drawing()
    ray.clear_background((0x88, 0x99, 0xAA, 255))
    ray.begin_mode_3d(camera)
    ray.draw_model(field, (0, 0, 0), 1, (51, 102, 51, 255))
    ray.end_mode_3d()
    if sys.argv[1:]:
        ray.export_image(ray.load_image_from_screen(), sys.argv[1])
        break
    ray.end_drawing()
    ray.update_camera(camera, ray.CAMERA_ORBITAL)
ray.close_window()

"""Panda3D, offscreen and without ShowBase. It imports no fogshade, so that its start-up can be timed."""

from typing import Any

import numpy as np
from panda3d import core


class Panda:
    def __init__(
        self, positions: np.ndarray, colors: np.ndarray, triangles: np.ndarray, size: tuple[int, int]
    ) -> None:
        core.load_prc_file_data("", "notify-level fatal\ntextures-power-2 none\ncoordinate-system yup-right")
        pipe = core.GraphicsPipeSelection.get_global_ptr().make_module_pipe("p3headlessgl")
        self.engine, self.size = core.GraphicsEngine.get_global_ptr(), size
        wanted = core.FrameBufferProperties()
        wanted.set_rgba_bits(8, 8, 8, 8)
        wanted.set_depth_bits(24)
        offscreen = core.GraphicsPipe.BF_refuse_window
        self.buffer = self.engine.make_output(
            pipe, "peer", 0, wanted, core.WindowProperties.size(*size), offscreen
        )
        self.buffer.set_clear_color_active(True)
        self.buffer.set_clear_depth_active(True)
        self.texture = core.Texture()
        self.buffer.add_render_texture(self.texture, core.GraphicsOutput.RTM_copy_ram)

        layout = core.GeomVertexArrayFormat()
        layout.add_column("vertex", 3, core.Geom.NT_float32, core.Geom.C_point)
        layout.add_column("color", 3, core.Geom.NT_float32, core.Geom.C_color)
        vertices = core.GeomVertexData(
            "terrain", core.GeomVertexFormat.register_format(layout), core.Geom.UH_static
        )
        # Panda3D hands back BGRA, so red and blue are swapped on the way in.
        vertices.modify_array_handle(0).copy_data_from(
            np.hstack([positions, colors[:, ::-1]]).astype(np.float32)
        )
        faces = core.GeomTriangles(core.Geom.UH_static)
        faces.set_index_type(core.Geom.NT_uint32)
        faces.modify_vertices().modify_handle().copy_data_from(triangles)
        geom, node = core.Geom(vertices), core.GeomNode("terrain")
        geom.add_primitive(faces)
        node.add_geom(geom, core.RenderState.make(core.ColorAttrib.make_vertex()))

        self.fog, self.lens = core.Fog("fog"), core.MatrixLens()
        self.fog.mode = core.Fog.M_exponential_squared
        self.root = core.NodePath("root")
        self.root.attach_new_node(node)
        self.root.set_two_sided(True)
        self.root.set_fog(self.fog)
        self.camera = self.root.attach_new_node(core.Camera("camera", self.lens))
        self.buffer.make_display_region().camera = self.camera

    def draw(self, camera: Any, fog: Any) -> np.ndarray:
        self.lens.user_mat = core.Mat4(*(camera.projection.T * (1, -1, 1, 1)).flat)
        self.camera.set_mat(core.Mat4(*camera.inverse_view.T.flat))
        self.fog.exp_density = fog.density
        self.fog.set_color(*fog.color[::-1])
        self.buffer.clear_color = (*fog.color[::-1], 1)
        self.engine.render_frame()
        return np.frombuffer(self.texture.get_ram_image(), np.uint8).reshape(*self.size[::-1], 4)

import base64
import io
import json
import socket

import numpy as np
import pytest
import trimesh
from PIL import Image
from trimesh.transformations import compose_matrix, quaternion_matrix

from fogshade import Camera, Fog, FogError, read_meshes, reference

CORNERS = np.float32([[-1, 1, 0], [-1, -1, 0], [1, 1, 0], [1, -1, 0]])  # a strip, from the top left


def uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


class Model:
    """A square that a test changes before reading it."""

    def __init__(self, path):
        self.path, self.material = path, {}
        self.root = {"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": []}
        self.primitive = {"attributes": {"POSITION": self.accessor(CORNERS)}, "mode": 5, "material": 0}
        self.root |= {"meshes": [{"primitives": [self.primitive]}], "materials": [self.material]}
        self.root["nodes"] = [{"mesh": 0}]

    def view(self, values, **more):
        self.root["buffers"].append({"uri": uri(values.tobytes()), "byteLength": values.nbytes})
        self.root["bufferViews"].append(
            {"buffer": len(self.root["buffers"]) - 1, "byteLength": values.nbytes, **more}
        )
        return len(self.root["bufferViews"]) - 1

    def accessor(self, values, **more):
        kind = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[values.shape[1]]
        component = {"f": 5126, "B": 5121, "H": 5123}[values.dtype.char]
        entry = {
            "bufferView": self.view(values),
            "componentType": component,
            "count": len(values),
            "type": kind,
        }
        self.root["accessors"].append(entry | more)
        return len(self.root["accessors"]) - 1

    def paint(self, pixels, **use):
        Image.fromarray(np.uint8(pixels)).save(stream := io.BytesIO(), "png")
        self.root |= {"images": [{"uri": uri(stream.getvalue())}], "textures": [{"source": 0}]}
        self.material["pbrMetallicRoughness"] = {"baseColorTexture": {"index": 0, **use}}
        self.primitive["attributes"]["TEXCOORD_0"] = self.accessor(
            np.float32([[0, 0], [0, 1], [1, 0], [1, 1]])
        )

    def read(self):
        self.path.write_text(json.dumps(self.root))
        (mesh,) = read_meshes(self.path)
        return mesh


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model").mkdir()
    return Model(tmp_path / "model/a.gltf")


def test_a_scene_from_trimesh_keeps_its_transforms_and_repeats_become_instances(tmp_path):
    scene, poses = trimesh.Scene(), [compose_matrix((1, 2, n), None, (n, 1, 2), (n, 0, 5)) for n in (1, 2)]
    scene.add_geometry(trimesh.creation.box(), "parent", "box", transform=poses[0])
    scene.graph.update("child", "parent", matrix=poses[1], geometry="box")
    scene.export(tmp_path / "a.glb")
    (mesh,) = read_meshes(tmp_path / "a.glb")
    np.testing.assert_allclose(mesh.transform, [poses[0], poses[0] @ poses[1]])


def test_a_node_scales_then_turns_then_moves(model):
    model.root["nodes"][0] |= {"translation": [1, 2, 3], "rotation": [0.1, 0.7, 0.5, 0.5], "scale": [2, 3, 4]}
    expected = (
        compose_matrix(translate=(1, 2, 3)) @ quaternion_matrix([0.5, 0.1, 0.7, 0.5]) @ np.diag([2, 3, 4, 1])
    )
    np.testing.assert_allclose(model.read().transform, expected, atol=1e-12)  # float64


def test_nesting_has_no_limit_and_only_the_default_scene_is_drawn(model):
    chain = [{"children": [n + 1], "translation": [1, 0, 0]} for n in range(5000)]
    model.root |= {"nodes": [*chain, {"mesh": 0}, {"mesh": 0}], "scene": 1}
    model.root["scenes"] = [{"nodes": [5001]}, {"nodes": [0]}]
    assert model.read().transform[:, 3].tolist() == [5000, 0, 0, 1]


def test_gpu_instances_are_placed_within_their_node(model):
    attributes = {"TRANSLATION": model.accessor(CORNERS)}
    model.root["nodes"][0] |= {
        "scale": [2, 2, 2],
        "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}},
    }
    np.testing.assert_array_equal(model.read().transform[:, :3, 3], 2 * CORNERS)


def test_a_skin_follows_its_joints_and_not_its_node(model):
    inverse = model.accessor(np.float32(compose_matrix(translate=(0, -1, 0)).T.reshape(1, 16)))
    model.root["skins"] = [{"joints": [1], "inverseBindMatrices": inverse}]
    model.root["nodes"] = [{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"translation": [0, 3, 0]}]
    assert model.read().transform[:3, 3].tolist() == [0, 2, 0]


def test_factor_and_vertex_colours_multiply_as_light(model):
    model.material["pbrMetallicRoughness"] = {"baseColorFactor": [0.5, 1, 0.001, 1]}
    model.primitive["attributes"]["COLOR_0"] = model.accessor(
        np.uint16([[65535, 32768, 65535]] * 4), normalized=True
    )
    assert np.rint(model.read().colors[0] * 255).tolist() == [188, 188, 3]


def test_a_texture_is_drawn_upright(model):
    pixels = [[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (9, 9, 9)]]
    model.paint(pixels)
    model.material["extensions"] = {"KHR_materials_unlit": {}}
    picture = reference.render(model.read(), Camera.orthographic((2, 2), (0, 0, 1)), Fog("off"))
    np.testing.assert_array_equal(picture[..., :3], pixels)


def test_a_texture_transform_scales_then_turns_then_moves(model):
    moved = {"scale": [2, 3], "rotation": np.pi / 2, "offset": [0, 1]}
    model.paint([[0]], extensions={"KHR_texture_transform": moved})
    mesh = model.read()
    np.testing.assert_allclose(mesh.uvs[mesh.elements[0]], [[0, 1], [3, 1], [0, -1]], atol=1e-7)  # float32


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("OPAQUE", ("opaque", 0, 3)), ("MASK", ("opaque", 0.5, 4)), ("BLEND", ("alpha", 0, 4))],
)
def test_alpha_counts_only_where_the_material_says(model, mode, expected):
    model.paint([[(1, 2, 3, 4)]])
    model.material["alphaMode"] = mode
    mesh = model.read()
    assert (mesh.blend, mesh.alpha_cutoff, mesh.texture.shape[2]) == expected


@pytest.mark.parametrize(
    ("mode", "expected"),
    [(0, "0 1 2 3"), (1, "01 23"), (2, "01 12 23 30"), (3, "01 12 23"), (5, "012 321"), (6, "012 023")],
)
def test_every_primitive_mode(model, mode, expected):
    model.primitive["mode"] = mode
    mesh = model.read()
    np.testing.assert_array_equal(
        mesh.positions[mesh.elements], CORNERS[[list(map(int, e)) for e in expected.split()]]
    )


def test_interleaved_and_sparse_accessors(model):
    sparse = {"count": 1, "indices": {"bufferView": model.view(np.uint8([2])), "componentType": 5121}}
    sparse["values"] = {"bufferView": model.view(np.float32([7, 7, 7]))}
    view = model.view(np.hstack([CORNERS * 9, CORNERS]), byteStride=24)
    model.root["accessors"][0] |= {"bufferView": view, "byteOffset": 12, "sparse": sparse}
    model.primitive["mode"] = 0
    np.testing.assert_array_equal(model.read().positions, [*CORNERS[:2], [7, 7, 7], CORNERS[3]])


def test_a_buffer_may_lie_beside_the_model(model):
    (model.path.parent / "névoa 1.bin").write_bytes((CORNERS * 2).tobytes())
    model.root["buffers"][0]["uri"] = "n%C3%A9voa%201.bin"
    assert model.read().positions.max() == 2


@pytest.mark.parametrize(
    "name", ["../private.bin", "%2e%2e/private.bin", "..\\private.bin", "{}", "file://{}"]
)
def test_nothing_outside_the_models_folder_is_read(model, tmp_path, name):
    (tmp_path / "private.bin").write_bytes(CORNERS.tobytes())
    model.root["buffers"][0]["uri"] = name.format(tmp_path / "private.bin")
    with pytest.raises(FogError, match="not in the mesh's folder"):
        model.read()


def test_a_url_is_refused_without_a_connection(model):
    with socket.create_server(("127.0.0.1", 0)) as server:
        model.root["buffers"][0]["uri"] = f"http://127.0.0.1:{server.getsockname()[1]}/a.bin"
        with pytest.raises(FogError, match="http://"):
            model.read()
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("kind", "change", "message"),
    [
        ("accessors", {"count": 5}, "damaged"),
        ("accessors", {"count": 10**12}, "damaged"),
        ("accessors", {"byteOffset": -4}, "damaged"),
        ("bufferViews", {"byteLength": 52}, "outside its buffer"),
        ("buffers", {"uri": uri((CORNERS * np.nan).tobytes())}, "finite"),
        ("images", {"uri": uri(b"not a picture")}, r"images\[0\]"),
        ("nodes", {"mesh": -1}, r"meshes\[-1\]"),
        ("scenes", {"nodes": [0, 0]}, "tree"),
        ("nodes", {"children": [0]}, "tree"),
    ],
)
def test_a_broken_model_is_refused_with_the_reason(model, kind, change, message):
    model.paint([[0]])
    model.root["scenes"] = [{"nodes": [0]}]
    model.root[kind][0] |= change
    with pytest.raises(FogError, match=message):
        model.read()


def test_a_tiny_file_cannot_claim_a_huge_accessor(model):
    model.root["accessors"][0] = {"componentType": 5126, "type": "VEC3", "count": 10**8}
    with pytest.raises(FogError, match="may have"):
        model.read()


def test_compression_is_named(model):
    model.root["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    with pytest.raises(FogError, match="draco"):
        model.read()

"""A small glTF file for tests to change."""

import base64
import io
import json

import numpy as np
from PIL import Image

from fogshade import read_meshes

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

    def saved(self):
        self.path.write_text(json.dumps(self.root))
        return self.path

    def read(self, **options):
        (mesh,) = read_meshes(self.saved(), **options)
        return mesh

"""The scene half of glTF 2.0: nodes, primitives and materials. A mesh that several nodes use is instanced.

trimesh's reader rounds linear colours to 8 bits and passes over textures that it cannot read.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...errors import FogError
from ...mesh import Mesh, with_alpha
from ..pixels import srgb_from_linear
from .gltf_data import Document
from .sidecars import Folder
from .surfaces import lit_mesh

POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)
_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def read(data: bytes, folder: Folder) -> Iterator[Mesh]:
    document = Document(data, folder)
    worlds = _world_matrices(document)
    placements = defaultdict(list)
    for index in worlds:
        node = document.item("nodes", index)
        if "mesh" in node:
            placements[node["mesh"]].append(_placement(document, node, worlds[index], worlds))
    if not document.root.get("nodes"):  # a library of meshes, with no scene
        placements.update({index: [np.eye(4)[None]] for index in range(len(document.root.get("meshes", ())))})
    for index, matrices in placements.items():
        transform = np.concatenate(matrices)
        for primitive in document.item("meshes", index)["primitives"]:
            if "POSITION" in primitive["attributes"]:
                yield _mesh(document, primitive, transform[0] if len(transform) == 1 else transform)


def _extension(item: dict[str, Any], name: str) -> Any:
    return item.get("extensions", {}).get(name)


def _composed(translation: Any, rotation: Any, scale: Any) -> np.ndarray:
    """(K, 4, 4) from K translations, quaternions and scales; one of a kind serves for all."""
    x, y, z, w = np.transpose(rotation / np.linalg.norm(rotation, axis=-1, keepdims=True))
    turn = [
        [0.5 - y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, 0.5 - x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, 0.5 - x * x - y * y],
    ]
    matrices = np.tile(np.eye(4), (max(map(len, (translation, rotation, scale))), 1, 1))
    matrices[:, :3, :3] = 2 * np.array(turn).transpose(2, 0, 1) * np.asarray(scale)[:, None]
    matrices[:, :3, 3] = translation
    return matrices


def _world_matrices(document: Document) -> dict[int, np.ndarray]:
    """For each node of the default scene."""
    nodes = document.root.get("nodes")
    if not nodes:
        return {}
    posed = _composed(*([node.get(name, rest) for node in nodes] for name, rest in _REST.items()))
    if document.root.get("scenes"):
        roots = document.item("scenes", document.root.get("scene", 0)).get("nodes", [])
    else:
        roots = sorted(set(range(len(nodes))).difference(*(node.get("children", ()) for node in nodes)))
    worlds, queue = {}, [(index, np.eye(4)) for index in roots]
    for index, parent in queue:
        node = document.item("nodes", index)
        if index in worlds:
            raise FogError(f"nodes must form a tree; nodes[{index}] is reached twice.")
        worlds[index] = parent @ (np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else posed[index])
        queue += [(child, worlds[index]) for child in node.get("children", ())]
    return worlds


def _placement(document: Document, node: dict[str, Any], world: np.ndarray, worlds: dict) -> np.ndarray:
    """(K, 4, 4): where a node draws its mesh."""
    if "skin" in node:  # in its bind pose, a skin follows any one joint, and not its own node
        skin = document.item("skins", node["skin"])
        world = worlds.get(skin["joints"][0], world)
        if "inverseBindMatrices" in skin:
            world = world @ document.array(skin["inverseBindMatrices"])[0].reshape(4, 4).T
    if instancing := _extension(node, "EXT_mesh_gpu_instancing"):
        given = {name.lower(): document.array(index) for name, index in instancing["attributes"].items()}
        return world @ _composed(*(given.get(name, [rest]) for name, rest in _REST.items()))
    return world[None]


def _mesh(document: Document, primitive: dict[str, Any], transform: np.ndarray) -> Mesh:
    attributes, mode = primitive["attributes"], primitive.get("mode", TRIANGLES)
    positions = document.array(attributes["POSITION"])
    order = (
        document.array(primitive["indices"])[:, 0] if "indices" in primitive else np.arange(len(positions))
    )
    material = document.item("materials", primitive["material"]) if "material" in primitive else {}
    fields: dict[str, Any] = _appearance(document, material, attributes) | {"transform": transform}
    indices = _elements(mode, order)
    if mode < TRIANGLES:
        return Mesh(positions, indices, primitive="points" if mode == POINTS else "lines", **fields)
    if _extension(material, "KHR_materials_unlit") is not None:
        return Mesh(positions, indices, **fields)
    normals = document.array(attributes["NORMAL"]) if "NORMAL" in attributes else None
    return lit_mesh(positions, indices, normals=normals, **fields)


def _elements(mode: int, order: np.ndarray) -> np.ndarray:
    if mode in (POINTS, LINES, TRIANGLES):
        return order
    if mode in (LINE_LOOP, LINE_STRIP):
        return np.column_stack([order, np.roll(order, -1)])[: None if mode == LINE_LOOP else -1]
    if mode not in (TRIANGLE_STRIP, TRIANGLE_FAN):
        raise FogError(f"a primitive's mode must be from 0 to 6; got {mode}.")
    triangles = np.column_stack([order[:-2], order[1:-1], order[2:]])
    if mode == TRIANGLE_FAN:
        triangles[:, 0] = order[:1]
    else:
        triangles[1::2] = triangles[1::2, ::-1].copy()  # every other one winds backwards
    return triangles


def _appearance(document: Document, material: dict[str, Any], attributes: dict[str, int]) -> dict[str, Any]:
    """Mesh's arguments for a material's base colour."""
    glossy = _extension(material, "KHR_materials_pbrSpecularGlossiness")
    source, prefix = (
        (glossy, "diffuse") if glossy else (material.get("pbrMetallicRoughness", {}), "baseColor")
    )
    alpha_mode = material.get("alphaMode", "OPAQUE")
    alpha = alpha_mode != "OPAQUE"

    colors = np.array(source.get(f"{prefix}Factor", (1, 1, 1, 1)), np.float32)
    if "COLOR_0" in attributes:
        colors = colors * with_alpha(document.array(attributes["COLOR_0"]))
    colors[..., :3] = srgb_from_linear(colors[..., :3])
    fields = {
        "colors": colors[..., : 4 if alpha else 3],
        "blend": "alpha" if alpha_mode == "BLEND" else "opaque",
        "alpha_cutoff": min(material.get("alphaCutoff", 0.5), 1) if alpha_mode == "MASK" else 0,
    }
    if use := source.get(f"{prefix}Texture"):
        texture = document.item("textures", use["index"])
        image = (_extension(texture, "EXT_texture_webp") or texture).get("source")
        moved = _extension(use, "KHR_texture_transform") or {}
        uvs = attributes.get(f"TEXCOORD_{moved.get('texCoord', use.get('texCoord', 0))}")
        if image is not None and uvs is not None:
            cos, sin = np.cos(moved.get("rotation", 0)), np.sin(moved.get("rotation", 0))
            scaled = document.array(uvs) * moved.get("scale", (1, 1))
            fields["uvs"] = scaled @ [[cos, -sin], [sin, cos]] + moved.get("offset", 0)
            fields["texture"] = document.texture(image, alpha)
    return fields

"""Where a glTF file's nodes and vertices stand when no animation plays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...errors import FogError
from .gltf_data import Document, extension

_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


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


def world_matrices(document: Document) -> dict[int, np.ndarray]:
    """For each node, in whichever scene: a skin's joints need not be in the one that is drawn."""
    nodes = document.root.get("nodes")
    if not nodes:
        return {}
    posed = _composed(*([node.get(name, rest) for node in nodes] for name, rest in _REST.items()))
    worlds: dict[int, np.ndarray] = {}
    for index, parent in _descent(document, _roots(document)):
        node = nodes[index]
        local = np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else posed[index]
        worlds[index] = local if parent is None else worlds[parent] @ local
    return worlds


def shown_nodes(document: Document) -> list[int]:
    """Those of the default scene, but for the hidden ones."""
    if document.root.get("scenes"):
        roots = document.item("scenes", document.root.get("scene", 0)).get("nodes", [])
    else:
        roots = _roots(document)
    shown: dict[int, bool] = {}
    for index, parent in _descent(document, roots):
        visibility = extension(document.item("nodes", index), "KHR_node_visibility") or {}
        shown[index] = visibility.get("visible", True) and (parent is None or shown[parent])
    return [index for index in shown if shown[index]]


def _roots(document: Document) -> list[int]:
    nodes = document.root.get("nodes", ())
    return sorted(set(range(len(nodes))).difference(*(node.get("children", ()) for node in nodes)))


def _descent(document: Document, roots: list[int]) -> list[tuple[int, int | None]]:
    """Each node at or below `roots` with its parent, which comes before it."""
    queue: list[tuple[int, int | None]] = [(index, None) for index in roots]
    reached = set()
    for index, _ in queue:
        if index in reached:
            raise FogError(f"nodes must form a tree; nodes[{index}] is reached twice.")
        reached.add(index)
        queue += [(child, index) for child in document.item("nodes", index).get("children", ())]
    return queue


def instances(document: Document, node: dict[str, Any]) -> np.ndarray:
    """(K, 4, 4): where a node draws its mesh, in its own space."""
    if instancing := extension(node, "EXT_mesh_gpu_instancing"):
        given = {name.lower(): document.array(index) for name, index in instancing["attributes"].items()}
        return _composed(*(given.get(name, [rest]) for name, rest in _REST.items()))
    return np.eye(4)[None]


def joint_matrices(document: Document, index: int, worlds: dict[int, np.ndarray]) -> np.ndarray:
    """(J, 4, 4): where each joint of a skin takes the vertices that are bound to it."""
    skin = document.item("skins", index)
    joints = np.array([worlds[joint] for joint in skin["joints"]])
    if "inverseBindMatrices" not in skin:
        return joints
    inverses = document.array(skin["inverseBindMatrices"])[: len(joints)]
    return joints @ inverses.reshape(-1, 4, 4).swapaxes(1, 2)


def morph(
    document: Document, arrays: dict[str, np.ndarray], targets: list[dict[str, int]], weights: Sequence[float]
) -> None:
    for target, weight in zip(targets, weights, strict=False):
        for name in target.keys() & arrays.keys() if weight else ():
            arrays[name] = arrays[name] + np.float32(weight) * document.array(target[name])


def skin(arrays: dict[str, np.ndarray], joints: np.ndarray) -> None:
    """Moves positions and normals by the weighted mean of each vertex's joints."""
    count = len(arrays["POSITION"])
    matrices, total = np.zeros((count, 3, 4)), np.zeros(count)
    for name in (name for name in arrays if name.startswith("JOINTS_")):
        shares = arrays[name.replace("JOINTS", "WEIGHTS")]
        for joint, share in zip(arrays[name].T.astype(int), shares.T, strict=True):
            matrices += joints[np.where(share == 0, 0, joint), :3] * share[:, None, None]
            total += share
    matrices = np.where(total[:, None, None] > 0, matrices / total[:, None, None], joints[0, :3])
    arrays["POSITION"] = np.einsum("vij,vj->vi", matrices[..., :3], arrays["POSITION"]) + matrices[..., 3]
    if "NORMAL" in arrays:
        axes = matrices[..., :3]
        cofactors = np.cross(axes[:, [1, 2, 0]], axes[:, [2, 0, 1]])  # the inverse transpose, but for a scale
        normals = np.einsum("vij,vj->vi", cofactors, arrays["NORMAL"]) * np.sign(np.linalg.det(axes))[:, None]
        arrays["NORMAL"] = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-300)

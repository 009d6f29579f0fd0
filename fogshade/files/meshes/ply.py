"""PLY: meshes, edges and point clouds. trimesh reads the elements, without checking that all are there."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from trimesh.exchange.ply import load_ply

from ...errors import FogError
from ...mesh import Mesh
from ..pixels import as_float
from .sidecars import optional, read_texture
from .surfaces import lit_mesh


def read(data: bytes, folder: Path) -> Iterator[Mesh]:
    header, loaded = _load(data)
    if "vertices" not in loaded:
        return
    positions = loaded["vertices"]
    fields: dict[str, Any] = {}
    if loaded.get("vertex_colors") is not None:
        fields["colors"] = _colors(loaded["vertex_colors"])
    if "faces" not in loaded:
        if edges := [entity.nodes for entity in loaded.get("entities", ())]:
            yield Mesh(positions, np.concatenate(edges), primitive="lines", **fields)
        else:
            yield Mesh(positions, primitive="points", **fields)
        return

    triangles = _triangles(loaded["faces"])
    if len(loaded.get("vertex_normals", ())) == len(positions):
        fields["normals"] = loaded["vertex_normals"]
    if "visual" in loaded and (name := re.search(r"(?i)comment\s+TextureFile\s+(.*\S)", header)):
        fields["texture"] = optional(read_texture, folder, name[1])
        fields["uvs"] = loaded["visual"].uv * (1, -1) + (0, 1)
    if loaded.get("face_colors") is not None and "colors" not in fields:
        corners = triangles.ravel()
        fields |= {name: fields[name][corners] for name in ("normals", "uvs") if name in fields}
        fields["colors"] = _colors(loaded["face_colors"]).repeat(3, axis=0)
        positions, triangles = positions[corners], np.arange(len(corners))
    yield lit_mesh(positions, triangles, **fields)


def _load(data: bytes) -> tuple[str, dict[str, Any]]:
    head = re.match(rb"(?s)(.{0,100000}?end_header)[ \t]*(?:\r\n|\n|\r)", data)
    if not head:
        raise ValueError("it has no end_header line in UTF-8 text")
    header = "".join(
        f"{line}\n" for line in head[1].decode("utf-8-sig", "replace").splitlines() if line.strip()
    )
    body, text = data[head.end() :], re.search(r"format\s+ascii", header)
    if text:
        rows = [row for row in body.splitlines() if row.strip()]
        promised = sum(map(int, re.findall(r"(?m)^\s*element\s+\S+\s+(\d+)", header)))
        if len(rows) != promised:
            raise ValueError(f"the header promises {promised:,} rows, and {len(rows):,} follow")
        body = b"\n".join(rows)
    try:
        loaded = load_ply(io.BytesIO(header.encode() + body), skip_materials=True)
    except ValueError as error:
        if "unexpected length" not in str(error):
            raise
        raise FogError(
            "its length does not fit its header. It is cut short, or it is a binary file that mixes polygon "
            "sizes: save that triangulated, or as text."
        ) from None
    for name, element in loaded["metadata"]["_ply_raw"].items():
        if element["length"] and element.get("data") is None:
            raise ValueError(f"its {name} rows are missing")
    if text and "faces" in loaded and int(rows[-1].split()[0]) >= len(rows[-1].split()) and name == "face":
        raise ValueError("its last face is not whole")
    return header, loaded


def _triangles(faces: np.ndarray) -> np.ndarray:
    """Fans, in the order in which trimesh has repeated the face colours."""
    from trimesh.geometry import triangulate_quads

    return triangulate_quads(faces)


def _colors(stored: np.ndarray) -> np.ndarray:
    """Alpha is left out: scanners write 0 or 255 there, and mean nothing by it."""
    colors = stored[:, :3]
    return as_float(colors) if colors.dtype.kind == "u" or colors.max() <= 1 else colors / 255

"""STL, through trimesh, which takes a file that is cut short for one with fewer solids."""

import io
import re
from collections.abc import Iterator

from trimesh.exchange import stl

from ...mesh import Mesh
from .sidecars import Folder
from .surfaces import lit_mesh

_HEADER, _FACET = 84, 50  # bytes


def read(data: bytes, folder: Folder) -> Iterator[Mesh]:
    count = int.from_bytes(data[_HEADER - 4 : _HEADER], "little")
    size = _HEADER + _FACET * count
    if size <= len(data):  # text in the count's place would claim gigabytes
        solids = [stl.load_stl_binary(io.BytesIO(data[:size]))]
    elif b"\0" in data.rstrip(b"\0"):
        raise ValueError(
            f"it is not UTF-8 text, and {len(data):,} bytes are not the {count:,} facets it claims"
        )
    else:
        solids = _text_solids(data.decode("ascii", "ignore").lower().replace("\r", "\n"))
    for solid in solids:
        yield lit_mesh(solid["vertices"], solid["faces"])


def _text_solids(text: str) -> list[dict]:
    if not re.search(r"endsolid.*[\s\0\x1a]*\Z", text[-1000:]):
        raise ValueError("it does not end with endsolid")
    # A solid's name may hold keywords, and normals are made anew.
    loaded = stl.load_stl_ascii(io.StringIO(re.sub(r"solid.*", "solid", text).replace("normal", "")))
    solids = list(loaded["geometry"].values()) if "geometry" in loaded else [loaded]
    if sum(len(solid["vertices"]) for solid in solids) != 3 * text.count("endfacet"):
        raise ValueError("a facet does not have three whole vertices")
    return solids

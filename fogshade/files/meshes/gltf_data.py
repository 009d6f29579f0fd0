"""The storage half of glTF 2.0: its two containers, buffers, accessors and images."""

import base64
import json
import struct
from functools import cache
from typing import Any
from urllib.parse import unquote

import numpy as np

from ...errors import FogError
from .sidecars import Folder, decode_texture

MAX_UNSTORED = 1 << 22  # elements that cost the file no bytes; the rest are bounded by its size

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_UNREADABLE = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_DRAWN = ("POSITION", "NORMAL", "COLOR_0", "TEXCOORD_", "JOINTS_", "WEIGHTS_")  # how those attributes begin


def extension(item: dict[str, Any], name: str) -> Any:
    return item.get("extensions", {}).get(name)


class Document:
    def __init__(self, data: bytes, folder: Folder) -> None:
        self._folder, self.notes = folder, folder.notes
        text, self._binary = _chunks(data) if data.startswith(b"glTF") else (data, memoryview(b""))
        self.root = json.loads(text)
        if not str(version := self.root["asset"]["version"]).startswith("2"):
            raise FogError(f"the glTF version must be 2; got {version}.")
        for name in self.root.get("extensionsRequired", ()):
            if name in _UNREADABLE:
                raise FogError(f"it is compressed with {name}. Export it without compression.")
        self._buffer = cache(self._read_buffer)
        self.texture = cache(self._read_texture)

    def item(self, kind: str, index: Any) -> dict[str, Any]:
        items = self.root.get(kind, ())
        if type(index) is not int or not 0 <= index < len(items):
            raise FogError(f"it refers to {kind}[{index}], and has {len(items)} {kind}.")
        return items[index]

    def vertices(self, primitive: dict[str, Any]) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """A primitive's attributes by name, and its vertex numbers: in a row, or from Draco as triangles."""
        accessors = {
            name: index for name, index in primitive["attributes"].items() if name.startswith(_DRAWN)
        }
        arrays, order = {}, None
        if draco := extension(primitive, "KHR_draco_mesh_compression"):
            import DracoPy

            decoded = DracoPy.decode(bytes(self._view(draco["bufferView"])))
            order = getattr(decoded, "faces", None)  # a point cloud has none
            stored = {attribute["unique_id"]: attribute["data"] for attribute in decoded.attributes}
            for name in accessors.keys() & draco["attributes"]:
                values = stored[draco["attributes"][name]]
                arrays[name] = _normalised(self.item("accessors", accessors[name]), values)
        elif "indices" in primitive:
            order = self.array(primitive["indices"])[:, 0]
        arrays |= {name: self.array(index) for name, index in accessors.items() if name not in arrays}
        return arrays, np.arange(len(arrays["POSITION"])) if order is None else order

    def array(self, index: int) -> np.ndarray:
        """An accessor's values, (count, width). Normalised integers become floats."""
        accessor = self.item("accessors", index)
        dtype = np.dtype(_COMPONENTS[accessor["componentType"]])
        count, width = accessor["count"], _WIDTHS[accessor["type"]]
        stored = "bufferView" in accessor and count != 0  # optimisers leave empty primitives behind
        if count > MAX_UNSTORED and not stored:
            raise FogError(
                f"an accessor with no buffer view may have {MAX_UNSTORED:,} elements; got {count:,}."
            )
        values = self._rows(accessor, dtype, count, width) if stored else np.zeros((count, width), dtype)
        if sparse := accessor.get("sparse"):
            where = self._rows(
                sparse["indices"], _COMPONENTS[sparse["indices"]["componentType"]], sparse["count"], 1
            )
            values = values.copy()
            values[where[:, 0]] = self._rows(sparse["values"], dtype, sparse["count"], width)
        return _normalised(accessor, values)

    def _rows(self, source: dict[str, Any], dtype: Any, count: int, width: int) -> np.ndarray:
        size, view = np.dtype(dtype).itemsize, source["bufferView"]
        stride = self.item("bufferViews", view).get("byteStride") or size * width
        # numpy refuses rows that reach outside the view.
        return np.ndarray(
            (count, width), dtype, self._view(view), source.get("byteOffset", 0), (stride, size)
        )

    def _view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        buffer, start, length = self._buffer(view["buffer"]), view.get("byteOffset", 0), view["byteLength"]
        if not 0 <= start < start + length <= len(buffer):
            raise ValueError(f"bufferViews[{index}] reaches outside its buffer of {len(buffer):,} bytes")
        return buffer[start : start + length]

    def _read_buffer(self, index: int) -> memoryview:
        buffer = self.item("buffers", index)
        return memoryview(self._fetch(buffer["uri"])) if "uri" in buffer else self._binary

    def _read_texture(self, index: int, alpha: bool) -> np.ndarray:
        image = self.item("images", index)
        data = self._fetch(image["uri"]) if "uri" in image else bytes(self._view(image["bufferView"]))
        return decode_texture(data, f"images[{index}]", alpha)

    def _fetch(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return self._folder.read(unquote(uri))


def _normalised(accessor: dict[str, Any], values: np.ndarray) -> np.ndarray:
    if accessor.get("normalized") and values.dtype.kind != "f":
        return np.maximum(values / np.float32(np.iinfo(_COMPONENTS[accessor["componentType"]]).max), -1)
    return values


def _chunks(data: bytes) -> tuple[bytes, memoryview]:
    """A GLB file's JSON and its binary chunk."""
    version, length, text_length = struct.unpack_from("<III", data, 4)
    if version != 2:
        raise FogError(f"the glTF version must be 2; got {version}.")
    if length > len(data):
        raise ValueError(f"it has {len(data):,} of its {length:,} bytes")
    return data[20 : 20 + text_length].rstrip(b"\0"), memoryview(data)[28 + text_length : length]

"""The materials of an OBJ file: diffuse colour, diffuse map and opacity."""

import re
from functools import cache
from typing import Any

from ..disk import parsing
from .sidecars import Folder, optional

_MAP_OPTIONS = re.compile(r"(?:-(?:imfchan\s+\S+|[a-z_]+(?:\s+(?:on|off|[-+.\d]+)(?=\s))+)\s+)*")


class Materials:
    def __init__(self, folder: Folder, libraries: list[str]) -> None:
        self._statements: dict[str, dict[str, str]] = {}
        self._texture = cache(lambda name: optional(folder.texture, name))
        # One line may name several libraries, and a name may have spaces.
        names = (name for line in libraries for name in re.split(r"(?i)(?<=\.mtl)\s+", line))
        for library in dict.fromkeys(name.strip('"') for name in names):
            current: dict[str, str] = {}
            text = (optional(folder.read, library) or b"").decode("utf-8-sig", "replace")
            for word, rest in re.findall(r"(\w+)[ \t]+([^\r\n]*\S)|#[^\r\n]*", text):
                if word.lower() == "newmtl":
                    current = self._statements[rest] = {"library": library}
                current[word.lower()] = rest

    def fields(self, name: str) -> dict[str, Any]:
        """Arguments for Mesh. A material that no library defines gives none."""
        found = self._statements.get(name)
        if not found:
            return {}
        with parsing(found["library"], "MTL"):
            color = [float(part) for part in found.get("kd", "1").partition("#")[0].split()]
            opacity = float(found["d"].split()[-1]) if "d" in found else 1.0
        fields: dict[str, Any] = {"blend": "alpha" if opacity < 1 else "opaque"}
        if "map_kd" in found:
            texture = self._texture(_MAP_OPTIONS.sub("", found["map_kd"], count=1).strip('"'))
            if texture is not None:
                fields |= {"texture": texture, "alpha_cutoff": 0.5 * opacity * (texture.shape[2] == 4)}
                color = color if any(color) else [1.0]  # some exporters write black beside a map
        return fields | {"colors": (*(color * 3)[:3], opacity)}

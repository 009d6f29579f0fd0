"""What a call may name, and which of those values each of the shader's own uniforms gets."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import moderngl
import numpy as np

from ... import checks
from ...errors import FogError
from ...fog import Fog
from ...shading.uniforms import field_values, follows_camera
from .probes import Shot

# Those that differ from point to point, as GLSL.
POINT_INPUTS = {
    "d": "float d = fogshade_eye.w;",
    "eye": "vec3 eye = fogshade_eye.xyz;",
    "point": "vec3 point = fogshade_point;",
    "ray": "vec3 ray = normalize(fogshade_eye.xyz * mat3(fogshade_input_view));",
}
SHOT_INPUTS = ("camera", "forward", "view", "surface")

_STIRRED = 1.375  # as an int or a bool, it is 1
_OTHER_NAMES = {
    "camera": ("cameraposition", "camerapos", "campos", "viewposition", "viewpos", "eyeposition", "eyepos"),
    "view": ("viewmatrix", "matview"),
    "start": ("fognear",),
    "end": ("fogfar",),
    "color": ("fogcolour",),
}


def names_in(call: str) -> set[str]:
    """The variables that a call reads. What it assigns to, calls or takes as a member is the shader's own."""
    assigned = re.findall(r"(?<![.\w])(\w+) ?=(?!=)", call)
    return set(re.findall(r"(?<![.\w])\w+\b(?! ?\()", call)) - set(assigned)


def shot_values(fog: Fog, shot: Shot) -> dict[str, Any]:
    """The camera, the surface's colour, and each of the fog's numbers as an export's FogParams has it."""
    values = {name: value for name, value in field_values(fog, shot.view).items() if type(value) is not int}
    in_world = {
        f"world_{name}": value
        for name, value in field_values(fog).items()
        if follows_camera(name) and np.ndim(value)
    }
    camera = {"camera": shot.camera, "forward": -shot.view[2, :3], "view": shot.view.T}  # by columns
    return values | in_world | camera | {"surface": shot.surface}


def glsl_type(value: Any) -> str:
    return {1: "float", 16: "mat4"}.get(np.size(value), f"vec{np.size(value)}")


class Uniforms:
    """Each uniform has numbers, the name of an input or its own initial value, or else it is `unset`."""

    def __init__(
        self, program: moderngl.Program, inputs: Mapping[str, Any], given: Mapping[str, Any]
    ) -> None:
        self.notes: list[str] = []
        self.unset: dict[str, Any] = {}
        self._sources: list[tuple[Any, Any]] = []
        members: dict[str, Any] = {
            name: member for name in program if isinstance(member := program[name], moderngl.Uniform)
        }
        _check_given(given, [name for name in members if not name.startswith("fogshade_")], inputs)
        aliases = _aliases(inputs)
        for name, member in members.items():
            if keys := [key for key in given if _covers(key, name)]:
                source = given[max(keys, key=len)]
            elif name.startswith("fogshade_input_"):
                source = name.removeprefix("fogshade_input_")
            elif _is_sampler(member):
                self.notes.append(f"The texture {name} has the surface's colour.")
                continue
            elif source := _by_name(name, member, aliases, inputs):
                self.notes.append(f"Set the uniform {name} to {_told(source, inputs)}.")
            else:
                self.unset |= {} if any(member.read()) else {name: member}
                continue
            self._sources.append((member, source))

    def write(self, inputs: Mapping[str, Any], stirred: Collection[str] = ()) -> None:
        """Those without a value are 0, or another number if they are `stirred`."""
        for member, source in self._sources:
            _write(member, _numbers(member, source, inputs))
        for name, member in self.unset.items():
            _write(member, [_STIRRED * (name in stirred)] * _size(member))


def _check_given(given: Mapping[str, Any], used: list[str], inputs: Mapping[str, Any]) -> None:
    for key, value in given.items():
        if not any(_covers(key, name) for name in used):
            raise FogError(f"the call uses no uniform named {key}. It uses: {', '.join(used) or 'none'}.")
        for part in _parts(value):
            if isinstance(part, str):
                checks.choice(f"a name in the value of {key}", part, inputs)


def _covers(key: str, name: str) -> bool:
    """The name of a struct or of an array covers all that is in it."""
    return name == key or name.startswith((f"{key}.", f"{key}["))


def _aliases(inputs: Mapping[str, Any]) -> dict[str, str]:
    aliases = {_plain(name): name for name in inputs}
    aliases |= {f"fog{alias}": name for alias, name in aliases.items()}
    return aliases | {alias: name for name, others in _OTHER_NAMES.items() for alias in others}


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())


def _by_name(name: str, member: Any, aliases: Mapping[str, str], inputs: Mapping[str, Any]) -> str | None:
    """The input that a uniform such as u_fogDensity or scene.cameraPos is named after, if it has its size."""
    own_name = name if "[" in name else name.rpartition(".")[2]  # lights[0].color is not the fog's
    for plain in (_plain(name), _plain(own_name)):
        source = aliases.get(plain) or aliases.get(re.sub("^[umgv]", "", plain))
        if source and len(_numbers(member, source, inputs)) == _size(member):
            return source
    return None


def _told(source: str, inputs: Mapping[str, Any]) -> str:
    if source in SHOT_INPUTS:
        return f"the {source} of each trial"
    if not source.startswith("world_") and follows_camera(source):
        return f"the fog's {source}, as each camera sees it"
    return f"the fog's {source}, {inputs[source]}"


def _is_sampler(member: Any) -> bool:
    return member.gl_type == 0x8B5E  # GL_SAMPLER_2D


def _size(member: Any) -> int:
    return int(member.dimension * member.array_length)


def _parts(value: Any) -> list[Any]:
    return list(np.ravel(np.array(value, object)))


def _numbers(member: Any, source: Any, inputs: Mapping[str, Any]) -> list[Any]:
    parts = _parts(source)
    if parts == [0]:
        return parts * _size(member)
    numbers = [number for part in parts for number in _parts(inputs.get(part, part))]
    if len(parts) == 1 and {len(numbers), _size(member)} == {3, 4}:
        return [*numbers, 1.0][: _size(member)]  # a colour with or without its alpha, or a point
    return numbers


def _write(member: Any, numbers: list[Any]) -> None:
    if len(numbers) != _size(member):
        raise FogError(f"the uniform {member.name} takes {_size(member)} number(s); got {len(numbers)}.")
    kind = {"f": np.float32, "d": np.float64}.get(member.fmt[-1], np.int32)
    member.write(np.array([checks.number(member.name, each) for each in numbers]).astype(kind).tobytes())

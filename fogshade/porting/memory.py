"""The variables of replayed code: where a name lives, and reading and writing it on the current path."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import FogError
from ..spelling import inert
from . import limits
from .declarations import Layout, Variable
from .expressions import Type
from .outline import Function
from .paths import Path, run_time
from .text import Language
from .values import VECTOR, Location, Pointer, Record, Unknown, converted, reinterpreted, scalar


@dataclass
class Frame:
    """One call of a function, or the top level."""

    function: Function | None = None
    this: Location = ()  # empty where members are as good as globals, as in a method pasted without its class
    depth: int = 0
    scope: dict[str, Location] = field(default_factory=dict)
    owned: set[Any] = field(default_factory=set)  # the variables that end with the innermost block
    defining: str = ""  # the class whose body this is
    namespace: str = ""


class Memory:
    """A global is kept under its name, a local under (name, place, depth), and a class as a Record."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.path = Path({}, {}, {})
        self.frame = Frame()
        self.layouts: dict[str, Layout] = {}
        self.aliases: dict[str, Type] = {"byte": Type("sbyte")} if language == "java" else {}
        self.constants: set[Location] = set()
        self._types: dict[Location, Type] = {}
        self._globals: dict[tuple[str, str], Location] = {}  # by namespace and name
        self._owners: dict[str, str] = {}  # of each member's name, a class that declares it

    @contextmanager
    def inside(self, **changes: Any) -> Iterator[None]:
        """An inner scope, in a frame with these changes."""
        outer, self.frame = self.frame, replace(self.frame, scope=dict(self.frame.scope), **changes)
        try:
            yield
        finally:
            self.frame = outer

    def locate(self, name: str) -> Location:
        frame = self.frame
        if name in frame.scope:
            return frame.scope[name]
        if self.language == "python":
            return (name,)
        owner = frame.defining or (frame.function.owner if frame.function else "")
        member = (*(frame.this or (owner,)), name)
        if owner and ((owner, name) in self._types or self.read(member) is not None):
            return member
        if name in self.path.variables or (name,) in self._types or name in self.layouts:
            return self.global_in(name, owner or frame.namespace, frame.namespace, "")
        return (self._owners[name], name) if name in self._owners else member if owner else (name,)

    def global_in(self, name: str, *namespaces: str) -> Location:
        """The global of the first of these namespaces that declares one."""
        return next(filter(None, (self._globals.get((space, name)) for space in namespaces)), (name,))

    def declare(self, name: str, kind: Type, place: int) -> Location:
        frame = self.frame
        *scopes, name = name.split("::")
        location: Location
        if owner := scopes[-1] if scopes else frame.defining:
            location = owner, name
            self._owners[name] = owner
        elif frame.depth:
            location = ((name, place, frame.depth),)
            frame.owned.add(location[0])
        else:  # the first to declare a name has it bare
            key = f"{frame.namespace}::{name}" if (name,) in self._types else name
            location = self._globals.setdefault((frame.namespace, name), (key,))
        if len(location) == 1 or self.language == "python":
            frame.scope[name] = location
        self._types[location] = kind
        return location

    def instance(self, owner: str) -> Location:
        """The object that a method runs on when nothing says which: the last one made, or else the class."""
        return ((owner, "made"),) if (owner, "made") in self.path.variables else (owner,) if owner else ()

    def define(self, name: str, layout: Layout) -> None:
        self.layouts[name] = layout
        self._types |= {(name, part.name): part.type for part in layout.fields}
        if name not in self.path.variables:
            self.write((name,), Record(kind=name))

    def part(self, value: Any, key: Any) -> Any:
        """A member or an element, or None. An object has its class's defaults."""
        if not isinstance(value, Record):
            return None
        found = value.get(key)
        layout = self.layouts.get(value.kind)
        if found is None and layout and layout.is_union and value.values:
            kind = self.scalar_of(self._types.get((value.kind, key), Type()))
            return reinterpreted(value.values[0], kind.is_float) if kind else None
        defaults = self.path.variables.get(value.kind) if found is None else None
        return defaults.get(key) if isinstance(defaults, Record) else found

    def read(self, location: Location) -> Any:
        value = self.path.variables.get(location[0]) if location else None
        for key in location[1:]:
            value = self.part(value, key)
        return value

    def write(self, location: Location, value: Any) -> None:
        variables = self.path.variables
        if len(variables) >= limits.MAX_VARIABLES:
            raise FogError(f"the fog may depend on {limits.MAX_VARIABLES:,} variables. Port a smaller part.")
        if location and len(location) <= limits.MAX_NESTING and _weight(value) <= limits.ARRAY_SIZE * 16:
            changed = self._with(variables.get(location[0]), location[1:], value)
            self.path = Path(variables | {location[0]: changed}, self.path.facts, self.path.devices)
        elif location:
            self.forget(location[:1])

    def forget(self, location: Location) -> None:
        """From here on it is known only at run time."""
        self.write(location, named(location))

    def loosen(self, location: Location, name: str = "") -> None:
        """Something may change it at any time: what it holds now is only its initial value."""
        self.write(location, run_time(name or named(location).text, [self.read(location), None]))

    def _with(self, whole: Any, keys: Location, value: Any) -> Any:
        if not keys:
            return value
        if not isinstance(whole, Record) or len(whole.keys) > limits.ARRAY_SIZE:
            whole = Record()
        part = self._with(self.part(whole, keys[0]), keys[1:], value)
        is_union = whole.kind in self.layouts and self.layouts[whole.kind].is_union
        return (Record(kind=whole.kind) if is_union else whole).put(keys[0], part)

    def type_at(self, location: Location) -> Type:
        if len(location) < 2:
            return self._types.get(location, Type())
        if isinstance(location[-1], int):
            whole = self.resolved(self.type_at(location[:-1]))
            return whole._replace(sizes=whole.sizes[1:], pointer=whole.pointer and bool(whole.sizes))
        owner = getattr(self.read(location[:-1]), "kind", "") or location[0]
        return self._types.get((owner, location[-1]), Type())

    def resolved(self, kind: Type) -> Type:
        """With its typedef followed."""
        if not (real := self.aliases.get(kind.name)):
            return kind
        return Type(real.name, kind.pointer or real.pointer, kind.reference, kind.sizes + real.sizes)

    def scalar_of(self, kind: Type) -> Any:
        return scalar(self.resolved(kind).name)

    def shaped(self, value: Any, kind: Type) -> Any:
        """`value` as a variable of this type holds it: numbers convert, and a brace list fills a struct."""
        if not kind.name:
            return value
        kind = self.resolved(kind)
        number = scalar(kind.name)
        if not isinstance(value, Record):
            return value if kind.pointer or kind.sizes else converted(value, number)
        if value.kind:
            return value
        if kind.sizes or kind.pointer:
            element = Type(kind.name, kind.pointer and bool(kind.sizes), sizes=kind.sizes[1:])
            return replace(value, values=tuple(self.shaped(item, element) for item in value.values))
        if kind.name in self.layouts:
            return self._filled(value, kind.name, self.layouts[kind.name].fields)
        if number and len(value.values) == 1:
            return converted(value.values[0], number)
        return converted(replace(value, kind=VECTOR if value.is_array else ""), number)

    def _filled(self, value: Record, name: str, fields: tuple[Variable, ...]) -> Record:
        record = Record(kind=name)
        for key, item in zip(value.keys, value.values, strict=True):
            key = fields[key].name if key in range(len(fields)) else key
            record = record.put(key, self.shaped(item, self._types.get((name, key), Type())))
        return record

    def target(self, value: Any) -> Any:
        return self.pointed(None, value)[1] if isinstance(value, Pointer) else value

    def pointed(self, location: Location | None, value: Any) -> tuple[Location | None, Any]:
        """What a pointer leads to; anything else as it is."""
        for _ in range(limits.CALL_DEPTH):  # pointers can form a ring
            if not isinstance(value, Pointer):
                return location, value
            location, value = value.location, self.read(value.location)
        return None, None


def named(location: Location) -> Unknown:
    """Whatever is stored there."""
    root, *keys = location or ("",)
    parts = (f".{key}" if isinstance(key, str) else f"[{key}]" for key in keys)
    return Unknown(inert((root[0] if isinstance(root, tuple) else root) + "".join(parts)))


def _weight(value: Any) -> int:
    """How many values it holds. Without a limit, a = [a, a] in a row would double the work each time."""
    return 4 + sum(map(_weight, value.values)) if isinstance(value, Record) else 1

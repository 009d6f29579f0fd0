"""The files given, as one program: what a name refers to, and where it is used."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from ...errors import FogError
from .. import limits
from .macros import Macro, Preprocessor
from .nodes import Call, Name
from .outline import Outline, Unit
from .sources import Source

SELF = "", "this", "self", "cls"  # the owners that stand for the object in hand


@dataclass(frozen=True)
class Variable:
    """One that outlives a call: a global, or a member of every object of a class."""

    name: str
    scope: tuple[str, ...] = ()
    private_to: Source | None = None
    unit: Unit | None = field(compare=False, default=None)  # that declares it, if the input has one
    declared: Name = field(compare=False, default=Name(""))

    def may_be(self, other: "Variable | None") -> bool:
        """Whether it may be another of its name, or with None, some object's member of that name."""
        if not (other and other.unit and self.unit):
            return bool(other or self.scope)
        are_members = self.unit.is_member and other.unit.is_member
        return self == other or (are_members and self.unit.source.language == "python")  # it may override


class Program:
    def __init__(self, sources: list[Source]) -> None:
        self.sources, self.is_whole = sources, any(source.has_main for source in sources)
        self.is_large = sum(len(one.text) for one in sources) > limits.SMALL_PROGRAM
        self._macros: dict[Source, dict[str, Macro]] = {}
        self.outline, self.preprocessed = cache(self._outline), cache(self._preprocessed)
        self._units, self.variable = cache(self._units_naming), cache(self._variable)
        self._files = cache(lambda name: [one for one in sources if one.mentions(name)])

    def _outline(self, source: Source) -> Outline:
        try:
            return Outline(source, self.preprocessed(source).code)
        except FogError as error:
            raise FogError(f"{source.filename}: {error}") from None

    def _preprocessed(self, source: Source, defines_only: bool = False) -> Preprocessor:
        def included(name: str) -> dict[str, Macro]:
            found = [one for one in self.sources if one.name == name and one is not source]
            for header in sorted(found, key=lambda one: -len({*one.path.parents} & {*source.path.parents})):
                if header not in self._macros:
                    self._macros[header] = {}  # while it includes itself
                    self._macros[header] = self._preprocessed(header, True).macros
                return self._macros[header]
            return {}

        return Preprocessor(source, included, defines_only)

    def _units_naming(self, name: str, source: Source) -> list[Unit]:
        return self.outline(source).units_with(rf"{re.escape(name)}\b(?<!\w{re.escape(name)})")

    def units_with(self, name: str, sources: Iterable[Source]) -> list[Unit]:
        return [unit for source in sources if source.is_read for unit in self._units(name, source)]

    def files_with(self, name: str, user: Unit, hint: str = "") -> list[Source]:
        """The files that mention a name. Of too many, those that also mention `hint`, or else none."""
        found = [one for one in self._files(name) if one.language == user.source.language]
        found = [one for one in found if not one.is_apart_from(user.source)]
        if len(found) > limits.FILES and hint:
            found = [one for one in found if one.mentions(hint) or one.path.stem == hint]
        return found if len(found) <= limits.FILES else []

    def files_writing(self, name: str, home: Unit) -> list[Source]:
        """No file if a write may be hidden: in a header's macro, in Objective-C, or as in `Sky sky{3}`."""
        files = self.files_with(name, home, owner := "".join(home.scope[-1:]))
        macro = rf"#\s*define.*\b{re.escape(name)}\b"
        if any(not one.is_read or (one.is_header and re.search(macro, one.code)) for one in files):
            return []
        braces = rf"\b{re.escape(owner)}(?: \S+ ?=?)?\s*\{{[^;}}]+\}}"
        users = self._files(owner) if home.source.language == "c" and home.is_member else []
        return [] if any(re.search(braces, one.code) for one in users) else files

    def _variable(self, name: str, owner: str, user: Unit) -> Variable | None:
        """What `a`, `this.a` or `Scope.a` refers to; None for the member of any other object."""
        if owner and owner in SELF and user.source.language == "python":
            return Variable(name, user.scope, None, user)
        found = self._declaring(name, owner, user, [user.source])
        if not (found and found.scope == user.scope):
            files = self.files_with(name, user, "".join(user.scope[-1:]) if owner in SELF else owner)
            scope = rf"(?:class|struct|namespace|enum|interface) {re.escape(owner)}\b"
            files = [one for one in files if owner in (*SELF, one.path.stem) or re.search(scope, one.text)]
            found = self._declaring(name, owner, user, files) or found
        if not found:
            return Variable(name) if owner in SELF else None
        private_to = found.source if found.is_private else None
        return Variable(name, found.scope, private_to, found, found.declarations[name])

    def _declaring(self, name: str, owner: str, user: Unit, sources: list[Source]) -> Unit | None:
        def nearness(unit: Unit) -> int:
            scope = unit.scope[:-1] if unit.node.type == "enumerator_list" else unit.scope
            if owner not in SELF:
                return owner in unit.scope[-1:]
            is_imported = scope and not unit.is_member and user.source.mentions(scope[-1])
            return len(scope) + 2 if user.scope[: len(scope)] == scope else bool(is_imported)

        units = [one for one in self.units_with(name, sources) if name in one.declarations and nearness(one)]
        units = [one for one in units if one.source is user.source or not one.is_private]
        units = [one for one in units if "extern" not in one.declarations[name].words]
        return max(units, key=lambda unit: (nearness(unit), unit.source is user.source), default=None)

    def callees(self, call: Call, user: Unit) -> list[Unit]:
        """The functions that a call can mean."""
        name, owner = call.name, getattr(call.parts[0], "name", call.parts[0].text)
        found = [one for one in self.units_with(name, [user.source]) if one.name == name]
        if not found or found[0].is_member:
            others = (one for one in self.units_with(name, self.files_with(name, user)) if one.name == name)
            found += [one for one in others if one not in found and not one.is_private]
        if owner not in SELF:  # the class that it names, or else any other method
            members = [one for one in found if one.is_member and one is not user]
            members = [] if f"::{name}" in call.text else members
            found = [one for one in found if owner in one.scope] or members
        return [one for one in found if len(one.parameters) == len(call.parts) - 1] or found

    def callers(self, function: Unit) -> tuple[list[Unit], bool]:
        """The functions that surely call it, and whether it is used in no other way."""
        name, found, is_all = function.name, {}, True
        files = [function.source] if name and function.is_private else self.files_with(name, function)
        for unit in self.units_with(name, files):
            meant = [self.callees(call, unit) for call in unit.body.calls if call.name == name]
            if [function] in meant and unit is not function:
                found[unit if unit.name else self.outline(unit.source).script] = True
            is_callback = any(isinstance(one, Name) and one.name == name for one in unit.body.nodes)
            is_all &= not is_callback and all(one == [function] or function not in one for one in meant)
        return list(found), is_all

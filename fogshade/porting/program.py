"""The files given, as one program: what a name refers to, and where it is used."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property

from ..errors import FogError
from . import limits
from .macros import Macro, Preprocessor
from .outline import Outline, Unit
from .sources import Source
from .syntax import NOTHING, Call, Declare, Member, Name, Type
from .values import scalar

SELF = "this", "self", "cls"


@dataclass(frozen=True)
class Variable:
    """One that outlives a call: a global, or a member of every object of a class."""

    name: str
    scope: tuple[str, ...]
    source: Source | None  # that defines it
    unit: Unit = field(compare=False)  # where it is declared, or else where it was first met
    declaration: Declare | None = field(compare=False)

    @property
    def is_constant(self) -> bool:
        """Java's final and C#'s readonly leave an array open to change."""
        if not self.declaration or self.declaration.type.is_pointer:
            return False
        kind, words = self.declaration.type, self.declaration.words
        is_number = scalar(kind.name) and not kind.rank
        return bool(words & {"const", "constexpr"} or (is_number and words & {"final", "readonly"}))

    def may_be(self, other: "Variable") -> bool:
        """Whether a write to the other may be one to this, through inheritance or a missing header."""
        if self == other or self.name != other.name:
            return self == other
        if self.unit.source.language == "python":
            is_related = other.unit.bases - {"object"} or self.unit.bases & set(other.scope)
            is_overriding = other.unit.bases & set(self.scope)
            return self.scope == other.scope or bool(is_overriding or (is_related and not other.declaration))
        is_tentative = (
            other.declaration and other.declaration.parts[1] is NOTHING and self.scope == other.scope
        )
        return not other.declaration or bool(is_tentative and "static" not in other.declaration.words)


class Program:
    def __init__(self, sources: list[Source]) -> None:
        self.sources = [source for source in sources if source.is_read]
        self._objective_c = [one for one in sources if one.path.suffix.lower() in (".m", ".mm")]
        self.is_large = sum(len(one.text) for one in self.sources) > limits.SMALL_PROGRAM
        self._macros: dict[Source, dict[str, Macro]] = {}
        self._by_name: dict[str, list[Source]] = {}
        for source in self.sources:
            self._by_name.setdefault(source.path.name.lower(), []).append(source)
        self.outline, self.variable = cache(self._outline), cache(self._variable)
        self._preprocessed, self._is_scope = cache(self._preprocess), cache(self._names_scope)
        self.units_in, self._functions = cache(self._units_in), cache(self._functions_named)

    def _outline(self, source: Source) -> Outline:
        try:
            has_macros = source.language in ("c", "csharp")
            return Outline(source, self._preprocessed(source, False).code if has_macros else source.code)
        except FogError as error:
            raise FogError(f"{source.filename}: {error}") from None

    @cached_property
    def is_whole(self) -> bool:
        return any(source.has_main for source in self.sources)

    def every_arm(self, source: Source) -> str:
        """Its code with its macros expanded, and all that an #if may include."""
        code = self.outline(source).code
        return self._preprocessed(source, False).every_arm if source.language in ("c", "csharp") else code

    def _preprocess(self, source: Source, defines_only: bool) -> Preprocessor:
        def included(name: str) -> dict[str, Macro]:
            found = self._by_name.get(re.split(r"[/\\]", name)[-1].lower())
            if not found:
                return {}
            header = max(found, key=lambda one: len(set(one.path.parents) & set(source.path.parents)))
            if header not in self._macros:
                self._macros[header] = {}  # while it includes itself
                self._macros[header] = self._preprocessed(header, True).macros
            return self._macros[header]

        return Preprocessor(source.code, included, defines_only)

    def _units_in(self, source: Source, name: str) -> list[Unit]:
        word = re.escape(name)
        return self.outline(source).units_with(rf"{word}\b(?<!\w{word})")

    def files_with(self, name: str, near: Source, hint: str = "") -> list[Source] | None:
        """The files that mention a name. Of too many, those that also mention `hint`, or else None."""
        found = [one for one in self.sources if one.language == near.language and one.mentions(name)]
        found = [one for one in found if not one.is_apart_from(near)]
        if len(found) > limits.FILES and hint:
            found = [one for one in found if one.mentions(hint) or one.path.stem == hint]
        return found if len(found) <= limits.FILES else None

    def files_writing(self, variable: Variable) -> list[Source] | None:
        """The files that may write to it, by its name or a macro's. None if not every write can be found."""
        name, home, owner = variable.name, variable.unit, "".join(variable.scope[-1:])
        if variable.declaration and self.is_private(home, name):
            return [home.source]
        files = self.files_with(name, home.source, owner)
        if files is None or home.source.language != "c":
            return files
        if any(one.mentions(name) for one in self._objective_c) or self._is_set_by_braces(variable):
            return None
        definition = re.compile(rf"#\s*define\s+(\w+)(?:\\\n|.)*?\b{re.escape(name)}\b")
        macros = {macro for one in files if one.is_header for macro in definition.findall(one.code)}
        users = [one for one in self.sources if one not in files and any(map(one.mentions, macros))]
        return files + users if len(users) <= limits.FILES else None

    def _is_set_by_braces(self, variable: Variable) -> bool:
        """As `Sky sky{3}` sets a member without naming it."""
        if not (variable.unit.is_member and variable.declaration) or "static" in variable.declaration.words:
            return False
        owner = variable.scope[-1]
        braces = re.compile(rf"\b{re.escape(owner)}(?:\s+\w+(?:\[\w*\])?\s*=?)?\s*\{{[^;}}]+\}}")
        return any(one.mentions(owner) and braces.search(one.code) for one in self.sources)

    def units_with(self, name: str, sources: Iterable[Source]) -> list[Unit]:
        return [unit for source in sources for unit in self.units_in(source, name)]

    def _nearest(self, found: list[Unit], user: Unit, owner: str) -> list[Unit]:
        """Of the units that declare a name, those that `owner.name` or a bare name in `user` can mean."""

        def nearness(unit: Unit) -> int:
            scope = unit.scope
            if owner:
                return owner in scope[-1:]
            scope = scope[:-1] if unit.node.type == "enumerator_list" else scope
            if user.scope[: len(scope)] == scope:
                return 2 * len(scope) + 2
            return 2 * len(user.scope) + 1 if scope[-1] in user.bases else scope[-1] in user.outline.imports

        best = max(map(nearness, found), default=0)
        found = [unit for unit in found if best and nearness(unit) == best]
        return [unit for unit in found if unit.source is user.source] or found

    def _variable(self, name: str, user: Unit, owner: str = "", is_far: bool = True) -> Variable | None:
        """What a name that is not local refers to. Unless `is_far`, only its own file is searched."""

        def declaring(sources: Iterable[Source]) -> list[Unit]:
            units = (unit for unit in self.units_with(name, sources) if name in unit.declarations)
            seen = [one for one in units if one.source is user.source or not self.is_private(one, name)]
            seen = [one for one in seen if "extern" not in one.declarations[name].words] or seen
            return self._nearest(seen, user, "" if owner in SELF else owner)

        if owner in SELF and user.source.language == "python":
            return Variable(name, user.scope, None, user, None)
        found = declaring([user.source])
        is_settled = (
            found
            and "extern" not in found[0].declarations[name].words
            and (found[0].scope == user.scope or self.is_large)
        )
        if is_far and not is_settled:
            hint = owner if owner not in ("", *SELF) else "".join(user.scope[-1:])
            found = declaring(self.files_with(name, user.source, hint) or [user.source])
        if not found:
            return Variable(name, (), None, user, None) if owner in ("", *SELF) else None
        unit = max(found, key=lambda one: one.declarations[name].parts[1] is not NOTHING)
        defining = {one.source for one in found if one.declarations[name].parts[1] is not NOTHING}
        if len(defining) > 1:  # in programs or builds that cannot be told apart
            return Variable(name, unit.scope, None, user, None)
        return Variable(name, unit.scope, unit.source, unit, unit.declarations[name])

    def named(self, node: Name | Member, user: Unit, is_far: bool) -> Variable | None:
        """What `a`, `this.a` or `Scope.a` refers to; None for the member of any other object."""
        if isinstance(node, Name):
            return self.variable(node.name, user, "", is_far)
        owner = node.parts[0]
        if not isinstance(owner, Name | Member) or (
            isinstance(owner, Name) and owner.local and owner.name not in SELF
        ):
            return None
        return self.variable(node.name, user, owner.name, is_far) if self._is_scope(owner.name) else None

    def _names_scope(self, name: str) -> bool:
        found = (one for one in self.sources if one.language == "python" or one.mentions(name))
        return name in SELF or any(name in one.scopes for one in found)

    def is_exposed(self, variable: Variable) -> bool:
        """Whether code that is not in the input could change it."""
        is_hidden = variable.declaration and self.is_private(variable.unit, variable.name)
        return not (
            self.is_whole or is_hidden or variable.is_constant or variable.unit.source.language == "python"
        )

    def callers(self, function: Unit) -> tuple[list[Unit], bool]:
        """The functions that surely call it, and whether it is used in no other way."""
        name, source = function.name, function.source
        files = (
            [source] if name and self.is_private(function, name) else name and self.files_with(name, source)
        )
        found, is_all = {}, True
        for unit in self.units_with(name, files or ()):
            calls = [call for call in unit.body.calls if call.name == name and unit is not function]
            meant = [self.callees(call, unit) for call in calls]
            if [function] in meant:
                found[unit if unit.name else unit.outline.script] = True
            is_named = name in unit.body.names and name not in function.scope  # as a callback is
            is_all &= not is_named and all(one == [function] or function not in one for one in meant)
        return list(found), is_all

    def is_private(self, unit: Unit, name: str) -> bool:
        """Whether only its own file can name a function, or a variable that the unit declares."""
        words = set(unit.head.split()) if unit.name else unit.declarations[name].words
        if unit.source.language != "c":
            return "private" in words and "partial class" not in unit.source.text
        return bool({"static", "typedef"} & words) and not unit.is_member and not unit.source.is_header

    def _functions_named(self, name: str, user: Source) -> list[Unit]:
        own = [unit for unit in self.units_in(user, name) if unit.name == name]
        if own and self.is_private(own[0], name):
            return own
        others = [one for one in self.files_with(name, user) or () if one is not user]
        found = (unit for unit in self.units_with(name, others) if unit.name == name)
        return own + [unit for unit in found if not self.is_private(unit, name)]

    def callees(self, call: Call, user: Unit) -> list[Unit]:
        """The functions that a call can mean."""
        count, receiver = len(call.arguments), call.parts[0]
        found = [one for one in self._functions(call.name, user.source) if _takes(one, count)]
        if receiver is NOTHING or receiver.text in SELF:
            near = self._nearest(found, user, "")
            overriding = [one for one in found if one not in near and one.bases & set(user.scope)]
            return near + overriding or [one for one in found if one.scope[-1:] == (call.name,)]
        owner = receiver.type.name or receiver.name if isinstance(receiver, Name) else ""
        return (owner and self._nearest(found, user, owner)) or [one for one in found if one.is_member]

    def resolved(self, kind: Type, user: Unit) -> Type:
        """Through typedefs, and with a struct's fields."""
        for _ in range(4):
            is_named = kind.name.isidentifier() and kind.name != "void"
            if kind.fields or not is_named or user.source.language != "c":
                break
            variable = None if scalar(kind.name) else self.variable(kind.name, user, "", not self.is_large)
            if not (variable and variable.declaration and "typedef" in variable.declaration.words):
                break
            meant = variable.declaration.type
            kind = meant._replace(
                is_pointer=kind.is_pointer or meant.is_pointer,
                is_reference=kind.is_reference or meant.is_reference,
                rank=kind.rank + meant.rank,
            )
        return kind


def _takes(function: Unit, count: int) -> bool:
    required = sum(one.parts[1] is NOTHING and one.type.name != "..." for one in function.parameters)
    has_rest = any(one.type.name == "..." for one in function.parameters)
    return (required <= count or function.is_member) and (count <= len(function.parameters) or has_rest)

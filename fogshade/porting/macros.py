"""The C preprocessor, as far as one file without its headers allows. Lines keep their numbers."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from ..errors import FogError
from . import limits
from .expressions import folded
from .names import constant, entry_point
from .text import STRING

_DIRECTIVE = re.compile(r"(?m)^[ \t]*#[ \t]*(\w*)((?:\\\n|.)*+)")
_DEFINITION = re.compile(r"(\w+)(?:\(([^()]*)\))?(.*)")
_TOKEN = re.compile(rf"{STRING.pattern}|\w+")
_PUNCTUATION = re.compile(rf"{STRING.pattern}|[(),]")
_WORD = re.compile(r"\w+")
_PARAMETER = re.compile(r"(##?\s*)?(\w+)(?=(##)?)")
_OPENING = re.compile(r"\s*\(")
_SETTING = re.compile(r"#\s*define\s+(\w+)|\b(\w++)(?:\[[^\]\n]{0,80}\]|\.\w+)*\s*[-+*/]?=(?!=)")
_FOG_CALL = re.compile(r"(?i)fog\w*\s*[(,)]|depthcue|RGBrange|shaderange")
_ONE_NAME = re.compile(r"(!?)\s*(?:defined\s*\(?\s*([A-Za-z_]\w*)\s*\)?|([A-Za-z_]\w*))")


@dataclass
class Question:
    """An #if that the file alone cannot settle."""

    key: str  # a macro's name, or the whole condition
    line: int
    start: int
    end: int  # of the last of its arms, in the text given

    def concerns(self, text: str, names: set[str]) -> bool:
        """Whether its arms hold a fog call, or set one of `names`."""
        found = _SETTING.findall(text, self.start, self.end)
        return bool(_FOG_CALL.search(text, self.start, self.end)) or any(
            names.intersection(pair) for pair in found
        )


@dataclass
class _Group:
    """One #if with its #elif and #else arms."""

    active: bool
    done: bool  # an arm has been taken, or the whole group lies in a skipped one
    questions: list[Question] = field(default_factory=list)


class Preprocessor:
    """Reads `text` with the open conditions in `assumed` true, and the others false, as a compiler would."""

    def __init__(self, text: str, assumed: Collection[str] = ()) -> None:
        self.questions: list[Question] = []
        self.used: dict[int, set[str]] = {}  # the macros expanded on each line
        self._assumed = assumed
        self._macros: dict[str, tuple[list[str] | None, str]] = {}
        self._undefined: set[str] = set()
        self._groups: list[_Group] = []
        self._budget = limits.MAX_EXPANSION
        self._line = 1
        self._text = text
        pieces, done = [], 0
        for found in _DIRECTIVE.finditer(text):
            pieces += [self._code(text[done : found.start()]), "\n" * found[0].count("\n")]
            self._directive(found[1], found[2].replace("\\\n", " ").strip(), found)
            self._line += len(pieces[-1])
            done = found.end()
        self.code = "".join([*pieces, self._code(text[done:])])

    @property
    def _active(self) -> bool:
        return not self._groups or self._groups[-1].active

    def _code(self, text: str) -> str:
        last = self._line + text.count("\n")
        if not self._active:
            text = "\n" * (last - self._line)
        elif self._macros:
            text = self._expanded(text, frozenset(), 0)
        self._line = last
        return text

    def _directive(self, name: str, rest: str, found: re.Match[str]) -> None:
        groups = self._groups
        if name in ("if", "ifdef", "ifndef"):
            groups.append(_Group(False, not self._active))
            if len(groups) > limits.MAX_NESTING:
                raise FogError(f"line {self._line}: #if may nest {limits.MAX_NESTING} deep.")
        if name in ("if", "ifdef", "ifndef", "elif", "else") and groups:
            condition = {"ifdef": f"defined {rest}", "ifndef": f"!defined {rest}", "else": "1"}.get(
                name, rest
            )
            groups[-1].active = not groups[-1].done and self._holds(condition, found)
            groups[-1].done |= groups[-1].active
        elif name == "endif" and groups:
            for question in groups.pop().questions:
                question.end = found.start()
        elif name == "undef" and self._active:
            self._macros.pop(rest, None)
            self._undefined.add(rest)
        elif name == "define" and self._active and (parts := _DEFINITION.match(rest)):
            parameters = None if parts[2] is None else re.findall(r"\w+|\.\.\.", parts[2])
            if not entry_point(parts[1]):  # a loader's #define glFogf glad_glFogf changes nothing
                self._macros[parts[1]] = parameters, "##".join(map(str.strip, parts[3].split("##")))

    def _holds(self, condition: str, found: re.Match[str]) -> bool:
        unknown: list[str] = []

        def known(name: str) -> bool:
            if name not in self._macros and name not in self._undefined and constant(name) is None:
                unknown.append(name)
            return name in self._macros or constant(name) is not None

        text = re.sub(
            r"\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))", lambda m: str(+known(m[1] or m[2])), condition
        )
        text = self._expanded(text, frozenset(), 0)
        text = re.sub(r"\b[A-Za-z_]\w*", lambda m: str((known(m[0]) and constant(m[0])) or 0), text)
        result = text == "1" or (text != "0" and bool(folded(text)))
        simple = _ONE_NAME.fullmatch(condition)
        key = (simple[2] or simple[3]) if simple else condition
        is_default = (
            re.compile(rf"\s*#\s*define\s+{key}\b").match(self._text, found.end()) if simple else None
        )
        if not unknown or is_default:
            return result
        self.questions.append(Question(key, self._line, found.start(), len(self._text)))
        self._groups[-1].questions.append(self.questions[-1])
        return result != (key in self._assumed)

    def _expanded(self, text: str, hidden: frozenset[str], depth: int) -> str:
        if depth > limits.MAX_NESTING:
            raise FogError(f"line {self._line}: macros may nest {limits.MAX_NESTING} deep.")
        if self._macros.keys().isdisjoint(_WORD.findall(text)):
            return text
        pieces, done = [], 0
        for token in _TOKEN.finditer(text):
            name, start = token[0], token.start()
            if name not in self._macros or name in hidden or start < done:
                continue
            parameters, body = self._macros[name]
            end = token.end()
            if parameters is not None:
                arguments, end = self._arguments(text, end)
                if not arguments:
                    continue
                body = self._substituted(body, parameters, arguments, hidden, depth)
            self._spend(len(body))
            pieces.append(text[done:start])
            lines = text.count("\n", start, end)
            self._line += 0 if depth else pieces[-1].count("\n")
            self.used.setdefault(self._line, set()).add(name)
            body = self._expanded(body, hidden | {name}, depth + 1)
            # The spaces keep -X, with X defined as -1, from becoming a decrement.
            pieces.append((body if body[:1] not in "+-" else f" {body}") + "\n" * lines)
            self._line += 0 if depth else lines
            done = end
        return "".join([*pieces, text[done:]])

    def _spend(self, characters: int) -> None:
        self._budget -= characters + 16  # so that empty macros count too
        if self._budget < 0:
            raise FogError(f"line {self._line}: macros may expand to {limits.MAX_EXPANSION:,} characters.")

    def _arguments(self, text: str, at: int) -> tuple[list[str], int]:
        """A macro call's arguments and its end; no arguments if the name is not called."""
        if not (opening := _OPENING.match(text, at)):
            return [], at
        arguments, start, depth = [], opening.end(), 1
        for mark in _PUNCTUATION.finditer(text, start):
            depth += (mark[0] == "(") - (mark[0] == ")")
            if depth == 0 or (depth == 1 and mark[0] == ","):
                arguments.append(text[start : mark.start()].replace("\n", " ").strip())
                start = mark.end()
            if depth == 0:
                return arguments, start
        self._spend(len(text) - at)
        return [], at

    def _substituted(
        self, body: str, parameters: list[str], arguments: list[str], hidden: frozenset[str], depth: int
    ) -> str:
        given = dict(zip(parameters, arguments, strict=False))
        if parameters[-1:] == ["..."]:
            given["__VA_ARGS__"] = ", ".join(arguments[len(parameters) - 1 :])

        def argument(found: re.Match[str]) -> str:
            before, name, after = found[1] or "", found[2], found[3]
            if name not in given:
                return name if before.startswith("##") else found[0]
            self._spend(len(given[name]))
            if before.strip() == "#":
                return '""'
            return given[name] if before or after else self._expanded(given[name], hidden, depth + 1)

        return _PARAMETER.sub(argument, body)

"""The C preprocessor, as far as the files given allow. An #if that they cannot settle stays in the code."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...errors import FogError
from .. import apis, limits
from .sources import Source
from .text import STRING, WRITTEN, arguments_at

_DIRECTIVE = re.compile(r"(?m)^[ \t]*#[ \t]*(\w*)((?:\\\n|.)*+)")
_TOKEN = re.compile(rf"{STRING}|\w+")
_NUMERIC = re.compile(r"[-+(\s]*(?:\.?\d|GL_|D3D)[^;{}?]*")
_MEMBERS = r"\b(?:public|private|protected|internal|static|using|namespace|class|void)\b"
_CONDITIONS = {"if": "{}", "elif": "{}", "else": "1", "ifdef": "defined {}", "ifndef": "!defined {}"}


class Macro(NamedTuple):
    parameters: list[str] | None
    body: str | None  # None where its definitions disagree
    condition: str  # of the open #if that it is defined under, if any


@dataclass
class _Group:
    is_done: bool  # an arm of this #if is surely taken, or all of it lies in a skipped one
    is_active: bool = False
    condition: str = ""  # of this arm, if it is open
    marks: list[int] = field(default_factory=list)  # the pieces that are its open directives


class Preprocessor:
    """`included` gives a header's macros. With `defines_only`, the code is passed over."""

    def __init__(
        self, source: Source, included: Callable[[str], dict[str, Macro]], defines_only: bool
    ) -> None:
        self._source = source
        self.macros, self._dropped = dict[str, Macro](), dict[int, str]()
        self._groups, self._pieces, self._budget = list[_Group](), list[str](), limits.MAX_EXPANSION
        has_directives = source.language in ("c", "csharp")
        split = [*(_DIRECTIVE.split(source.code) if has_directives else [source.code]), "", ""]
        for at in range(0, len(split), 3):
            (code, name, rest), is_active = split[at : at + 3], all(one.is_active for one in self._groups)
            code = self._expanded(code) if is_active and not defines_only else "\n" * code.count("\n")
            self._pieces += [code, "\n" * rest.count("\n")]
            rest = re.sub(r"defined\s*\(\s*(\w+)\s*\)", r"defined \1", rest.replace("\\\n", " ").strip())
            if name in _CONDITIONS:
                self._groups += [_Group(not is_active)] if name.startswith("if") or not self._groups else []
                is_default = name == "ifndef" and "".join(split[at + 5 : at + 6]).split()[:1] == [rest]
                self._arm("1" if is_default and rest not in self.macros else _CONDITIONS[name].format(rest))
            elif name == "endif" and self._groups and (marks := self._groups.pop().marks):
                self._close(marks)
            elif name == "include" and is_active:
                self.macros = included(re.split(r"[/\\]", rest.strip('"<> '))[-1].lower()) | self.macros
            elif name in ("define", "undef") and is_active:
                self._define(rest, name == "undef")
        self.code = "".join(self._pieces)
        self.every_arm = "".join(self._dropped.get(at, piece) for at, piece in enumerate(self._pieces))

    def _arm(self, condition: str) -> None:
        if len(self._groups) > limits.MAX_NESTING:
            raise FogError(f"#if may nest {limits.MAX_NESTING} deep.")
        group, text = self._groups[-1], self._expanded(re.sub(r"defined\s+(\w+)", self._defined, condition))
        holds = _holds(text)
        group.is_active = holds is not False and not group.is_done
        if group.is_active and (holds is None or group.marks):
            directive = "#else" if holds else f"#elif {text}" if group.marks else f"#if {text}"
            self._pieces[-1] = directive + self._pieces[-1]
            group.condition = text
            group.marks.append(len(self._pieces) - 1)
        group.is_done |= bool(holds)

    def _defined(self, found: re.Match[str]) -> str:
        is_sure = found[1] in self.macros and not self.macros[found[1]].condition
        return "1" if is_sure else f"has_macro_{found[1]}"

    def _close(self, marks: list[int]) -> None:
        """The parser follows arms that hold whole statements. Of others, the last alone is kept."""
        pieces, spans = self._pieces, zip(marks, [*marks[1:], -1], strict=True)
        arms = [_DIRECTIVE.sub("", "".join(pieces[start + 1 : end])).strip() for start, end in spans]
        before = next((text for piece in pieces[marks[0] - 1 :: -1] if (text := piece.strip())), ";")
        are_whole = all(arm[-1:] in ";}" and arm.count("{") == arm.count("}") for arm in arms)
        are_whole &= not any(arm.startswith("else") for arm in arms)
        are_whole &= not re.search(r"(?m)^[^#\n]*(?:[=,(]|else)\Z", before[-200:])
        if are_whole and self._source.language == "c":
            pieces[-1] = "#endif" + pieces[-1]
            return
        if are_whole:  # C#'s parser follows no #if. Statements get an if, and members are all kept
            are_members = re.search(_MEMBERS, " ".join(arms))
            for at in marks:
                pieces[at] = re.sub("#(el)?if (.*)|#else", "" if are_members else _as_statement, pieces[at])
            pieces[-1] = ("" if are_members else "}") + pieces[-1]
            return
        for at in range(marks[0], marks[-1] + 1):
            pieces[at] = "\n" * self._dropped.setdefault(at, pieces[at]).count("\n")
        if before[-1] in ";{}":  # what they may set is not known
            names = {a or b for arm in arms for a, b in re.findall(WRITTEN, arm)}
            doubts = "".join(f"{name} = depends_on_if; " for name in sorted(names))
            pieces[-1 if arms[-1][-1:] in ";{}" and not arms[-1].startswith("else") else marks[0]] += doubts
        if not any(";" in arm or "{" in arm for arm in arms):  # part of an expression, whose value is lost
            pieces[marks[-1]] += " depends_on_if "

    def _define(self, text: str, is_undone: bool) -> None:
        found = re.match(r"(\w+)(?:\(([^()]*)\))?\s*(.*)", text)
        if not found or apis.is_known(found[1]):  # a loader's #define glFogf glad_glFogf changes nothing
            return
        condition = next((one.condition for one in reversed(self._groups) if one.condition), "")
        parameters = None if found[2] is None else re.findall(r"\w+|\.\.\.", found[2])
        new, old = Macro(parameters, found[3], condition), self.macros.pop(found[1], None)
        if old and condition and old.body != new.body:  # two numbers become a choice
            yes, no = (old, new) if old.condition else (new, old)
            are_numbers = parameters is None and all(_NUMERIC.fullmatch(one.body or "") for one in (old, new))
            new = new._replace(body=f"(!({yes.condition}) ? {no.body} : {yes.body})" if are_numbers else None)
        if condition or not is_undone:
            self.macros[found[1]] = new

    def _expanded(self, text: str, hidden: frozenset[str] = frozenset()) -> str:
        if len(hidden) > limits.MAX_NESTING:
            raise FogError(f"macros may nest {limits.MAX_NESTING} deep.")
        pieces, done = [], 0
        for token in _TOKEN.finditer(text) if self.macros else ():
            if token[0] not in self.macros or token[0] in hidden or token.start() < done:
                continue
            (parameters, body, _), (start, end) = self.macros[token[0]], token.span()
            if body is not None and parameters is not None:
                opening = re.match(r"\s*\(", text[end : end + 80])
                given, end = arguments_at(text, end + opening.end()) if opening else ([], end)
                given = given if "##" in body else [self._expanded(one, hidden) for one in given]
                body = _substituted(body, parameters, given) if given else None
            self._budget -= len(body or "") + 16  # so that empty macros count too
            if self._budget < 0:
                raise FogError(f"macros may expand to {limits.MAX_EXPANSION:,} characters.")
            if body is not None:  # the space keeps -X, with X defined as -1, from being a decrement
                body = " " * (body[:1] in "+-") + self._expanded(body, hidden | {token[0]})
                pieces += [text[done:start], body, "\n" * text.count("\n", start, end)]
                done = end
        return "".join([*pieces, text[done:]])


def _as_statement(directive: re.Match[str]) -> str:
    test = f"if ({directive[2]}) " if directive[2] else ""
    return ("" if directive[0].startswith("#if") else "} else ") + test + "{"


def _holds(condition: str) -> bool | None:
    """None unless its numbers settle it. Brackets around && or || are left for the replay."""
    for sign, deciding in (("||", True), ("&&", False)):
        terms = condition.split(sign)
        if len(terms) > 1 and all(term.count("(") == term.count(")") for term in terms):
            outcomes = set(map(_holds, terms))
            return deciding if deciding in outcomes else None if None in outcomes else not deciding
    found = re.fullmatch(r"(!?)\(?(\d{1,9})(?:([<>=!]=?)(\d{1,9}))?\)?", condition.replace(" ", ""))
    if not found:
        return None
    left, right = int(found[2]), int(found[4] or 0)
    signs = {"<": left < right, ">": left > right, "<=": left <= right, ">=": left >= right}
    signs["=="] = left == right
    return signs.get(found[3], left != right) != bool(found[1])


def _substituted(body: str, parameters: list[str], given: list[str]) -> str:
    named = dict(zip(parameters, given, strict=False), __VA_ARGS__=", ".join(given[len(parameters) - 1 :]))
    text = re.sub(r"\w+", lambda word: named.get(word[0], word[0]), re.sub(r"(?<!#)#\s*\w+", '""', body))
    return re.sub(r"\s*##\s*", "", text)

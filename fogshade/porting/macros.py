"""The C preprocessor, as far as the files given allow. Lines keep their numbers.

An #if that they cannot settle stays in the code, and is later read as a branch.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import FogError
from . import apis, limits
from .expressions import WRITTEN, folded
from .text import STRING

DIRECTIVE = re.compile(r"(?m)^[ \t]*#[ \t]*(\w*)((?:\\\n|.)*+)")
_DEFINITION = re.compile(r"(\w+)(?:\(([^()]*)\))?(.*)")
_TOKEN = re.compile(rf"{STRING.pattern}|\w+")
_PUNCTUATION = re.compile(rf"{STRING.pattern}|[()\[\]{{}},]")
_PARAMETER = re.compile(r"(##?\s*)?(\w+)(?=(##)?)")
_NUMERIC = re.compile(r"[-+(\s]*(?:\.?\d|GL_|D3D)[^;{}]*")


class Macro(NamedTuple):
    parameters: list[str] | None
    body: str | None  # None where its definitions disagree
    condition: str = ""  # the open #if that it is defined under


@dataclass
class _Group:
    """One #if with its #elif and #else arms."""

    is_active: bool
    is_done: bool  # an arm is surely taken, or the whole group lies in a skipped one
    condition: str = ""  # of this arm, if it is open
    marks: list[int] = field(default_factory=list)  # the pieces that are its open directives


def arguments_at(text: str, start: int) -> tuple[list[str], int]:
    """The arguments after the opening bracket that ends at `start`, and where they end."""
    found, depth = [], 1
    for mark in _PUNCTUATION.finditer(text, start, start + 20_000):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth == 0 or (depth == 1 and mark[0] == ","):
            found.append(" ".join(text[start : mark.start()].split()))
            start = mark.end()
        if depth == 0:
            return found, start
    return [], start


class Preprocessor:
    """`included` gives a header's macros. With `defines_only`, the code is passed over."""

    def __init__(self, text: str, included: Callable[[str], dict[str, Macro]], defines_only: bool) -> None:
        self.macros: dict[str, Macro] = {}
        self._included, self._defines_only = included, defines_only
        self._groups: list[_Group] = []
        self._pieces: list[str] = []
        self._dropped: dict[int, str] = {}
        self._budget = limits.MAX_EXPANSION
        done = 0
        for found in DIRECTIVE.finditer(text):
            self._add(text[done : found.start()])
            self._pieces.append("\n" * found[0].count("\n"))
            done = found.end()
            self._directive(found[1], found[2].replace("\\\n", " ").strip(), text[done : done + 200])
        self._add(text[done:])
        self.code = "".join(self._pieces)
        self.every_arm = "".join(self._dropped.get(at, piece) for at, piece in enumerate(self._pieces))

    def _add(self, code: str) -> None:
        is_read = not self._defines_only and all(group.is_active for group in self._groups)
        self._pieces.append(self._expanded(code, frozenset()) if is_read else "\n" * code.count("\n"))

    def _directive(self, name: str, rest: str, following: str) -> None:
        groups = self._groups
        is_active = not groups or groups[-1].is_active
        if name in ("if", "ifdef", "ifndef"):
            groups.append(_Group(False, not is_active))
            if len(groups) > limits.MAX_NESTING:
                raise FogError(f"#if may nest {limits.MAX_NESTING} deep.")
        if name in ("if", "ifdef", "ifndef", "elif", "else") and groups:
            condition = {"ifdef": f"defined {rest}", "ifndef": f"!defined {rest}", "else": "1"}.get(
                name, rest
            )
            self._arm(groups[-1], re.sub(r"defined\s*\(\s*(\w+)\s*\)", r"defined \1", condition), following)
        elif name == "endif" and groups:
            self._close(groups.pop().marks)
        elif name == "include" and is_active:
            self.macros = self._included(rest.strip('"<> ')) | self.macros
        elif name == "undef" and is_active and not any(group.marks for group in groups):
            self.macros.pop(rest, None)
        elif name == "define" and is_active and (parts := _DEFINITION.match(rest)):
            self._define(*parts.groups())

    def _arm(self, group: _Group, condition: str, following: str) -> None:
        defined = re.match(r"\s*#\s*define\s+(\w+)", following)
        if defined and condition == f"!defined {defined[1]}":  # an include guard, or a default
            macro = self.macros.get(defined[1])
            holds = None if macro and macro.condition else not macro
        else:
            holds = not group.is_done and self._holds(condition)
        group.is_active = holds is not False and not group.is_done
        if group.is_active and (holds is None or group.marks):
            group.condition = re.sub(r"defined\s+", "has_macro_", condition)
            word = "#else" if holds else f"#{'el' * bool(group.marks)}if {group.condition}"
            group.marks.append(len(self._pieces) - 1)
            self._pieces[-1] = word + self._pieces[-1]
        group.is_done |= bool(holds)

    def _holds(self, condition: str) -> bool | None:
        def settled(found: re.Match[str]) -> str:
            macro = self.macros.get(found[1])
            return "1" if macro and not macro.condition else "open"

        text = self._expanded(re.sub(r"defined\s+(\w+)", settled, condition), frozenset())
        value = None if re.search(r"\b[A-Za-z_]", text) else folded(text)
        return None if value is None else bool(value)

    def _close(self, marks: list[int]) -> None:
        """The parser follows arms that hold whole statements. Of others, the last alone is kept."""
        if not marks:
            return
        pieces, ends = self._pieces, [*marks[1:], len(self._pieces) - 1]
        arms = [
            DIRECTIVE.sub("", "".join(pieces[a + 1 : b])).strip() for a, b in zip(marks, ends, strict=True)
        ]
        before = next((text for piece in pieces[marks[0] - 1 :: -1] if (text := piece.strip())), ";")
        are_whole = all(arm[-1:] in ";}" and arm.count("{") == arm.count("}") for arm in arms)
        if are_whole and not re.search(r"(?m)^[^#\n]*(?:[=,(]|else)\Z", before[-200:]):
            pieces[-1] = "#endif" + pieces[-1]
            return
        for at in range(marks[0], marks[-1] + 1):
            self._dropped.setdefault(at, pieces[at])
            pieces[at] = "\n" * pieces[at].count("\n")
        if before[-1] in ";{}":  # what the others may set is not known
            names = {a or b for arm in arms[:-1] for a, b in WRITTEN.findall(arm)}
            pieces[marks[0]] += "".join(f"{name} = depends_on_if; " for name in sorted(names))
        if not any(";" in arm or "{" in arm for arm in arms):  # part of an expression, whose value is lost
            pieces[marks[-1]] += " depends_on_if "

    def _define(self, name: str, parameters: str | None, body: str) -> None:
        if apis.is_known(name):  # a loader's #define glFogf glad_glFogf changes nothing
            return
        conditions = [group.condition for group in self._groups if group.marks]
        listed = None if parameters is None else re.findall(r"\w+|\.\.\.", parameters)
        new = Macro(listed, "##".join(map(str.strip, body.split("##"))), "".join(conditions[-1:]))
        old = self.macros.get(name)
        if old and conditions and old.body != new.body and new.body:
            are_numbers = listed is None and all(_NUMERIC.fullmatch(one.body or "") for one in (old, new))
            test, yes, no = (old.condition, old, new) if old.condition else (new.condition, new, old)
            choice = f"(0 == ({test}) ? {no.body} : {yes.body})"
            new = new._replace(body=choice if are_numbers else old.body and None)
        self.macros[name] = new

    def _expanded(self, text: str, hidden: frozenset[str]) -> str:
        if len(hidden) > limits.MAX_NESTING:
            raise FogError(f"macros may nest {limits.MAX_NESTING} deep.")
        pieces, done = [], 0
        for token in _TOKEN.finditer(text) if self.macros else ():
            if token[0] not in self.macros or token[0] in hidden or token.start() < done:
                continue
            (parameters, body, _), (start, end) = self.macros[token[0]], token.span()
            if body is not None and parameters is not None:
                opening = re.match(r"\s*\(", text[end : end + 80])
                arguments, end = arguments_at(text, end + opening.end()) if opening else ([], end)
                body = self._substituted(body, parameters, arguments, hidden) if arguments else None
            self._budget -= len(body or "") + 16  # so that empty macros count too
            if self._budget < 0:
                raise FogError(f"macros may expand to {limits.MAX_EXPANSION:,} characters.")
            if body is not None:
                body = self._expanded(body, hidden | {token[0]})
                # The space keeps -X, with X defined as -1, from becoming a decrement.
                pieces += [
                    text[done:start],
                    " " * (body[:1] in "+-"),
                    body,
                    "\n" * text.count("\n", start, end),
                ]
                done = end
        return "".join([*pieces, text[done:]])

    def _substituted(self, body: str, parameters: list[str], given: list[str], hidden: frozenset[str]) -> str:
        named = dict(zip(parameters, given, strict=False))
        named["__VA_ARGS__"] = ", ".join(given[len(parameters) - 1 :])

        def argument(found: re.Match[str]) -> str:
            before, name, after = found[1] or "", found[2], found[3]
            if name not in named:
                return name if before.startswith("##") else found[0]
            if before.strip() == "#":
                return '""'
            return named[name] if before or after else self._expanded(named[name], hidden)

        return _PARAMETER.sub(argument, body)

"""Reads old code and gives the fog states that it sets. The input is parsed, and never executed.

text → macros → outline → slicer → statements → schedule → runner → apis → the state machines → findings

The runner is built in layers, each adding to the last: memory, branching, places, evaluator, callers, runner.
"""

import os
import re
from pathlib import Path
from typing import BinaryIO

from ..errors import FogError
from ..spelling import inert
from . import limits
from .findings import Findings
from .macros import Preprocessor, Question
from .outline import Outline
from .report import Note, Ported, State
from .runner import Runner
from .schedule import replay
from .slicer import Slice
from .text import Language, language_of, normalised, prepared, without_comments
from .trace import is_trace, replay_trace

__all__ = ["Note", "Ported", "State", "port", "port_file", "port_stream"]

# Whatever the spelling, a fog call has one of these in it, or in a macro of the same file.
_FOG_WORD = re.compile(r"(?i)fog|depthcue|RGBrange|shaderange|SetRenderState|able\s*\(|Hint")


def port(text: str, filename: str = "<text>") -> Ported:
    """The fog in C, C++, Java, C#, Python or an apitrace dump. `filename` names it in notes."""
    if not isinstance(text, str):
        raise FogError(f"port takes the code as text; got {type(text).__name__}. For a file, use port_file.")
    filename = os.fspath(filename)
    findings = Findings(filename)
    _check_size(len(text), filename, traced := is_trace(text))
    try:
        text = normalised(text)
        if traced:
            replay_trace(text, findings)
        elif _FOG_WORD.search(text):
            _replay_source(text, language_of(text, filename), findings)
        return findings.result()
    except FogError as error:
        raise FogError(f"{inert(filename)}: {error}") from None
    except RecursionError:
        raise FogError(f"{inert(filename)}: the code nests too deeply. Port a smaller part.") from None


def port_stream(file: BinaryIO, filename: str) -> Ported:
    """Code is ASCII, so whatever encoding its comments have does no harm."""
    data = file.read(limits.MAX_SOURCE_SIZE + 1)
    traced = is_trace(data[: 1 << 16].decode("utf-8", "replace"))
    if traced and len(data) > limits.MAX_SOURCE_SIZE:
        data += file.read(limits.MAX_TRACE_SIZE - limits.MAX_SOURCE_SIZE)
    _check_size(len(data), filename, traced)
    return port(data.decode("utf-8", "replace"), filename)


def port_file(path: str | os.PathLike[str]) -> Ported:
    try:
        with Path(path).open("rb") as file:
            return port_stream(file, os.fspath(path))
    except OSError as error:
        raise FogError(f"cannot read {inert(os.fspath(path))}: {error.strerror}.") from None


def _check_size(size: int, filename: str, traced: bool) -> None:
    kind, limit = ("a trace", limits.MAX_TRACE_SIZE) if traced else ("source", limits.MAX_SOURCE_SIZE)
    if size > limit:
        raise FogError(f"{inert(filename)} is larger than the limit for {kind}, {limit:,} bytes.")


def _replay_source(text: str, language: Language, findings: Findings) -> None:
    """Replay each combination of the #if conditions that the file leaves open and the fog depends on."""
    text = without_comments(text, language)
    waiting: list[frozenset[str]] = [frozenset()]
    asked: dict[str, Question] = {}
    allowed = min(limits.CONFIGURATIONS, max(2, limits.CONFIGURATIONS_SIZE // len(text or " ")))
    for number, assumed in enumerate(waiting):
        if number == allowed:
            advice = f"only {allowed} combinations of these conditions are read: {inert(', '.join(asked))}."
            findings.notes.add(min(one.line for one in asked.values()), "conditional", advice)
            break
        macros = Preprocessor(text, assumed) if language in ("c", "csharp") else None
        kept = Slice(Outline(*prepared(macros.code if macros else text, language), language))
        if kept.sites:
            replay(runner := Runner(kept, findings))
            allowed = min(allowed, max(2, number + 1)) if runner.is_hurried else allowed
        if kept.sites and not findings.has_call:
            replay(Runner(kept, findings, every_branch=True))
            if findings.has_call:
                advice = "with the values in this file, no fog call runs; every branch is read."
                findings.notes.add(kept.outline.line(kept.sites[0]), "never_runs", advice)
        for question in _open_questions(text, macros, kept) if macros else ():
            asked.setdefault(question.key, question)
            if len(waiting) <= allowed and assumed | {question.key} not in waiting:
                waiting.append(assumed | {question.key})


def _open_questions(text: str, macros: Preprocessor, kept: Slice) -> list[Question]:
    """The conditions around a fog call, or around a setting of something that the fog reads."""
    if not macros.questions:
        return []
    line = kept.outline.line
    lines = {number for start, end in kept.spans for number in range(line(start), line(end) + 1)}
    names = kept.names.union(*(macros.used.get(number, ()) for number in lines))
    return [question for question in macros.questions if question.concerns(text, names)]

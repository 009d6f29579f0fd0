"""Finds and reads the files of a program."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path, PurePath
from typing import BinaryIO

from ..errors import FogError
from ..spelling import inert
from . import limits
from .text import COLOUR_CODE, Language, language_of, normalised, without_comments

_HEADERS = ".h .hh .hpp .hxx .h++ .inl .ipp .tcc"
_LANGUAGES: dict[str, Language] = {".java": "java", ".cs": "csharp", ".py": "python", ".pyw": "python"}
_LANGUAGES |= dict.fromkeys(f".c .cc .cp .cpp .cxx .c++ .cu {_HEADERS}".split(), "c")
# Languages in which calls are found but nothing is followed, by the mark that begins a comment.
_UNREAD = {
    suffix: mark
    for mark, suffixes in {
        "//": ".m .mm .pas .dpr .pp .lpr .inc .d .go .rs .js .ts .kt .scala .groovy .swift .pde .fs .zig",
        "'": ".bas .vb .frm .cls .bi .bmx",
        "--": ".lua .hs .adb .ex .exw .ew .e",
        "#": ".rb .pl .pm .tcl .jl .nim .pyx .php .r",
        ";": ".lisp .scm .rkt .clj .asm .pb .bb",
        "!": ".f .for .f77 .f90 .f95",
        "(*": ".ml",
    }.items()
    for suffix in suffixes.split()
}
_SUFFIXES = {*_LANGUAGES, *_UNREAD}
_UTF_16 = b"\xff\xfe", b"\xfe\xff"
_TRACE = re.compile(
    r"(?m)^[ \t]*(?:\d+ (?:@\d+ )?(?:\w+::)?\w+\(\w+ = |\w+\((?:pname|cap) = GL_|\w+::\w+\(this = )"
)
_MAIN = re.compile(r"(?:int|void|API|ENTRY|PASCAL|\n)\s*(?:Win)?[mM]ain\s*\(|__main__")
_GAPS = bytes(byte if byte < 128 and re.match(r"\w", chr(byte)) else 32 for byte in range(256))


def _is_trace(text: str) -> bool:
    return bool(_TRACE.search(COLOUR_CODE.sub("", text[:20000])))


class Source:
    """One file. Whatever takes time is worked out when it is first needed."""

    def __init__(self, filename: str, text: str) -> None:
        self.filename, self.path = inert(filename, 4096), PurePath(filename)
        suffix = self.path.suffix.lower()
        self.is_trace = suffix not in _LANGUAGES and _is_trace(text)
        kind, limit = (
            ("a trace", limits.MAX_TRACE_SIZE) if self.is_trace else ("source", limits.MAX_SOURCE_SIZE)
        )
        if len(text) > limit:
            raise FogError(f"{self.filename} is larger than the limit for {kind}, {limit:,} bytes.")
        if "\0" in text[:256]:
            advice = "Save the source, or the output of `apitrace dump`, as UTF-8."
            raise FogError(f"{self.filename}: this is binary data, or UTF-16 with no mark. {advice}")
        self.text = normalised(text)
        self.is_header = suffix in _HEADERS.split()
        self.is_read = suffix not in _UNREAD and not self.is_trace
        self.language = _LANGUAGES.get(suffix) or (language_of(self.text) if self.is_read else "c")

    @cached_property
    def code(self) -> str:
        """Without comments."""
        if (mark := _UNREAD.get(self.path.suffix.lower())) is None:
            return without_comments(self.text, self.language)
        comments = rf"{re.escape(mark)}.*|/\*(?s:.*?)\*/"
        if mark == "'":
            comments += r"|(?i:\brem\b).*"
        elif mark == "(*":
            comments = rf"\(\*(?s:.*?)\*\)|{comments}"
        elif self.path.suffix.lower() in (".pas", ".dpr", ".pp", ".lpr"):
            comments += r"|\(\*(?s:.*?)\*\)|\{[^{}]*\}"
        return re.sub(comments, lambda found: "\n" * found[0].count("\n"), self.text)

    @cached_property
    def words(self) -> set[bytes]:
        return set(self.text.encode("ascii", "replace").translate(_GAPS).split())

    @cached_property
    def has_main(self) -> bool:
        return bool({b"main", b"Main", b"WinMain", b"__main__"} & self.words and _MAIN.search(self.text))

    @cached_property
    def scopes(self) -> set[str]:
        """The classes, namespaces and enumerations that it may define, and a Python module's own name."""
        found = re.findall(r"(?:class|struct|namespace|enum|interface)\s+(?=(\w+))", self.text)
        return {*found, self.path.stem * (self.language == "python")}

    def mentions(self, name: str) -> bool:
        return name.encode() in self.words if name.isascii() else name in self.text

    def is_apart_from(self, other: "Source") -> bool:
        """Whether they belong to different programs."""
        is_linked = self is other or (
            self.language != "c" and (self.mentions(other.path.stem) or other.mentions(self.path.stem))
        )
        return self.has_main and other.has_main and not is_linked


def read(file: BinaryIO, filename: str) -> Source:
    """Code is ASCII, so whatever encoding its comments have does no harm."""
    data = file.read(limits.MAX_SOURCE_SIZE + 1)
    encoding = "utf-16" if data[:2] in _UTF_16 else "utf-8"
    if len(data) > limits.MAX_SOURCE_SIZE and _is_trace(data[: 1 << 16].decode(encoding, "replace")):
        data += file.read(limits.MAX_TRACE_SIZE - limits.MAX_SOURCE_SIZE)
    if len(data) in (limits.MAX_SOURCE_SIZE + 1, limits.MAX_TRACE_SIZE + 1):
        encoding = "latin-1"  # so that the text is as long as the data, and is refused
    return Source(filename, data.decode(encoding, "replace"))


def _is_text(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(256)
    return b"\0" not in head or head[:2] in _UTF_16


def files_in(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Path]:
    """The files given, and the source files in the folders given, less what is hidden. The order is fixed."""

    def refuse(error: OSError) -> None:
        raise error

    for given in map(Path, paths):
        if not given.is_dir():
            yield given
            continue
        for parent, folders, names in os.walk(given, onerror=refuse):
            folders[:] = sorted(name for name in folders if name[0] != ".")
            found = (Path(parent, name) for name in sorted(names) if name[0] != ".")
            yield from (one for one in found if one.suffix.lower() in _SUFFIXES and _is_text(one))

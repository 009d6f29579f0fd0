"""Finds fog calls by their spelling alone, so that none is missed where the code cannot be followed."""

import re
from collections.abc import Iterator

from . import apis
from .apis.calls import Api, Place
from .apis.opengl import API as OPENGL
from .apis.opengl import MINECRAFT
from .findings import FogCall
from .macros import DIRECTIVE, arguments_at
from .sources import Source
from .text import without_strings
from .values import Unknown, Value, number_literal

# Whatever the binding, each fog call has one of these in it.
SIGN = re.compile(
    r"GL_FOG|D3DR\w+FOG|Fog(?:[fix]v?(?:OES|EXT)?\b|FuncSGIS|\s*[()])|fog(?:vertex|(?:Mode|Density|Start|End)\()"
    r"|Fog(?:Hint|Density\(|Start\(|End\()|RenderStates?\.\w*Fog|depthcue|RGBrange|shaderange|glFog\b"
    r"|able\s*\(\s*(?:2912|0x0*[bB]60)|Hint\s*\(\s*(?:3156|0x0*[cC]54)"
    r"|SetRenderState\s*\((?:\w+,\s*)?(?:\([\w ]+\))?\s*(?:0x[\da-fA-F]+|\d+)\s*,"
)
ALIAS = re.compile(r"\b(\w++) *= *(?:\w+\.)?(?:GL_FOG|D3DRS_FOG\w+)\b")  # a program's own name for fog state
_CLUES = "Fog FOG fog depthcue range 2912 b60 B60 3156 c54 C54 SetRenderState"  # quicker to look for
_CALL = re.compile(r"(?:\b(\w+)(?:\.|->|::))?\b([A-Za-z_]\w*+)\s*\(")
# Basic and Haskell need no brackets, Lisp puts one first, and Euphoria writes c_proc(glFogi, {...}).
_UNREAD_CALL = re.compile(
    r"(?i)(?:\b(\w+)[.:])?\b(\w*(?:fog[fix]?v?|able|hint|SetRenderState))\b(\s*\(|,\s*\{|[ \t]+)"
)
_DECLARING = re.compile(r"(?i)\b(?:def|void|procedure|function|sub|fn|func|HRESULT|\w*API\w*)[ \t*]+[\w:.]*$")
_UNREAD_STATE = re.compile(r"(?i)\w*?fog_?(mode|density|start|end|color|hint)?")


def has_sign(source: Source) -> bool:
    if not any(clue in source.text for clue in _CLUES.split()):
        return False
    return bool(SIGN.search(source.text) or (not source.is_read and re.search("(?i)gl.?fog", source.text)))


def fog_macros(source: Source) -> list[str]:
    """The macros that a file defines with fog in them."""
    defined = (re.match(r"\s*(\w+)(.*)", found[2], re.S) for found in DIRECTIVE.finditer(source.code))
    return [found[1] for found in defined if found and SIGN.search(found[2]) and not apis.is_known(found[1])]


def recognised(
    name: str, receiver: str, texts: list[str], is_defined: bool
) -> tuple[Api, str, list[str]] | None:
    """The API call that a call stands for, with the arguments that are added before its own."""
    if found := apis.entry_point(name, receiver):
        return *found, []
    if name in MINECRAFT and receiver in ("GlStateManager", "RenderSystem"):
        return OPENGL, MINECRAFT[name][0], [str(MINECRAFT[name][1])]
    found = None if is_defined or not texts else apis.wrapped_call(name, texts[0], len(texts) - 1)
    return (*found, []) if found else None


def spelled(source: Source, code: str) -> Iterator[FogCall]:
    """The fog calls in a file's code. Only literal arguments have values."""
    skeleton = without_strings(code, source.language)
    line, counted = 1, 0
    for found in _candidates(skeleton) if source.is_read else _UNREAD_CALL.finditer(skeleton):
        if source.is_read or found[3].strip():
            texts = arguments_at(code, found.end())[0]
        else:
            rest = code[found.end() : found.end() + 200].partition("\n")[0].strip()
            texts = re.split(r"\s*,\s*|\s+", rest.rstrip(")") if "(" not in rest else rest, maxsplit=1)
        texts = [text for text in texts if text]
        name = found[2] if source.is_read else _in_usual_case(found[2])
        meant = recognised(name, found[1] or "", texts, not source.is_read)
        is_declared = _DECLARING.search(skeleton, max(0, found.start() - 80), found.start(2))
        if not meant or is_declared or re.match(r"\w+(?: +\*?\w|\s*:[^:])", "".join(texts[:1])):
            continue
        line, counted = line + code.count("\n", counted, found.start()), found.start()
        texts = meant[2] + texts
        values = [_literal(text, is_state=not source.is_read and not at) for at, text in enumerate(texts)]
        call = FogCall(*meant[:2], values, texts, Place(source.filename, line), source.language == "c")
        if call.field:
            yield call


def _in_usual_case(name: str) -> str:
    """Pascal, Basic and Fortran may write glFogf as glfogf or GLFOGF."""
    found = re.fullmatch(r"(gl)?(fog[fix]?v?|enable|disable|hint)", name.lower())
    return f"{found[1] or ''}{found[2].title()}" if found else name


def _candidates(skeleton: str) -> list[re.Match[str]]:
    """The calls that begin shortly before a sign. Trying every call of a large file is slow."""
    found = {
        call.start(2): call
        for sign in SIGN.finditer(skeleton)
        for call in _CALL.finditer(skeleton, max(0, sign.start() - 160), sign.end() + 40)
        if call.start() <= sign.end()
    }
    return [found[start] for start in sorted(found)]


def _literal(text: str, is_state: bool) -> Value:
    plain = re.sub(r"^\(\w+\)\s*|[#!]$", "", text)  # a cast, and Basic's mark of a float
    if is_state and apis.constant(plain) is None and (found := _UNREAD_STATE.fullmatch(plain)):
        plain = "_".join(filter(None, ("GL_FOG", found[1]))).upper()  # a binding's own name, such as fogStart
    value = number_literal(text.rstrip("#!")) if re.match(r"[-+.\d]", text) else apis.constant(plain)
    return Unknown(text) if value is None else value

"""Makes pasted text fit to parse. Nothing here moves code to another line, so notes can name lines."""

import re
from itertools import accumulate
from typing import Literal

from ..errors import FogError
from . import limits
from .values import scalar

Language = Literal["c", "java", "csharp", "python"]

_SURELY_C = re.compile(
    r"(?m)^#\s*(?:include|define \w+[ (]+\w)|\b(?:GLfloat|GLenum|DWORD|unsigned) +[*\w]|\w->\w+\("
)
_SURELY_PYTHON = re.compile(
    r"(?m)^[ \t]*(?:def \w+\(.*:|from [\w.]+ import [\w*(]|import [\w.]+(?: as \w+)?$)"
)
_NOT_PYTHON = re.compile(r"(?m);[ \t]*(?:$|})|\) \{|->\w|\.\d*[fF]\b")
_CSHARP = re.compile(
    r"\b(?:GL|gl)\.(?:Fog|Enable|Hint)\b|\bGl\.gl|\busing [A-Z][\w.]*;|\bRenderState\.[A-Z]|\{ get;"
)
_JAVA = re.compile(
    r"\b(?:GL(?:ES)?\d+\.|GlStateManager\.|import [\w.*]+;|final \w|FloatBuffer|float\[\] \w"
    r"|gl\.gl[A-Z]|static \{|(?:public|private|protected) (?:static|void|float|int|class) )"
)

_C_STRING = (
    r"""R"(\w{0,16})\((?s:.*?)(?:\)\1"|\Z)|"{3}(?s:.*?)(?:"{3}|\Z)|@"(?:[^"]|"")*+"?"""  # raw strings
    r"""|"(?:\\(?s:.)|[^"\\\n])*+"?|'(?:\\.[0-9a-fA-F]{0,4}|[^'\\\n])'{1}"""
)
_PYTHON_STRING = "|".join(
    rf"{q}{q}{q}(?s:\\.|.)*?(?:{q}{q}{q}|\Z)|{q}(?:\\(?s:.)|[^{q}\\\n])*+{q}?" for q in "\"'"
)
STRING = re.compile(_C_STRING)
_C_LEXEME = re.compile(rf"{_C_STRING}|//(?:\\\n|.)*+|/\*(?s:.*?)(?:\*/|\Z)")
_PYTHON_LEXEME = re.compile(rf"{_PYTHON_STRING}|#.*")

COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # of a terminal
_GUTTER = re.compile(r"(?m)^[ \t]*\d+(?:[:|.](?!\d)|(?=\s))")
_HUNK = re.compile(r"(?m)^@@ -\d[\d,]* \+\d[\d,]* @@.*")
_CHANGE = re.compile(r"(?m)^(?:[+ ](?!\+\+ )|(?:-|\+\+\+ |@@ |diff |index ).*)")
_MARKUP = re.compile(r"(?m)^[ \t]*(?:```.*|(?:\.\.\.|…)[ \t]*$|>>> )")
_LOOSE_LINE = re.compile(r"(?m)^[^;{}#\n]++$")
_SENTENCE = re.compile(r"\b[^\W\d]\w*+[ \t]++[^\W\d]\w*+[ \t]++[^\W\d]|[•]|[^\W\d]\.[ \t]*$")
_CODE_WORD = re.compile(
    r"\s*(?:static|const|void|int|float|double|unsigned|long|public|private|protected|internal|final|class"
    r"|struct|typedef|enum|union|template|inline|virtual|extern|else|return|case|abstract|extends|implements"
    r"|throws|if|for|foreach|while)\b"
    r"|\s*[\w:<>*& ]+\([^()]*(?:\)[ a-z]*)?\s*$"  # a function's head
    r"|.*(?:[,=]|&&|\|\|)\s*$|\s*(?:&&|\|\|)"  # part of a long expression
)
# f(a, b) float a, b; {
_OLD_PARAMETERS = re.compile(
    r"(?m)^[\w \t*]++\([\w \t,]++\)((?:\s*+\w++[ \t*]++[\w \t,*\[\]]++;){1,32})\s*+\{"
)
# Macros from headers that derail the parser: Q_OBJECT on a line of its own, and class DLL_API Sky {
_LONE_MACRO = re.compile(r"(?m)^[ \t]*+([A-Z]*+_[A-Z\d_]++(?:\([\w ,]*+\))?)[ \t]*\n(?=\s*+\w)")
_EXPORTED = re.compile(r"class ([A-Z][A-Z\d_]++) (?!final)\w++\s*+[:{]")
_LEFT_OPEN = re.compile(r"[(\[][^()\[\]{};]*+;")  # thousands of them exhaust the parser's memory
_FOR = re.compile(r"for\s*\(")
_CAST = re.compile(r"\([ \t]*+(GL[a-z]++|[A-Z]{3,8}+\d{0,2}+|u?int\d\d?_t|uint|ulong)[ \t]*+\)")


def normalised(text: str) -> str:
    text = COLOUR_CODE.sub("", text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if _HUNK.search(text[:2000]):  # of a patch, the new side
        text = _CHANGE.sub("", text)
    if text.isascii():
        return text
    # The second byte of a Shift-JIS or Big5 character can be a backslash, which escapes nothing.
    text = re.sub(r'(?<=[^\0-\x7f])\\(?=["\n])', "", text)
    return re.sub("[\xa0\u2000-\u200b\u3000\ufeff]", " ", text).replace("\u2212", "-")


def language_of(text: str) -> Language:
    """By the look of the code."""
    text = text[: 1 << 16]
    code = without_comments(text, "c")
    if _SURELY_C.search(code) and not _SURELY_PYTHON.search(code):
        return "c"
    is_c_like = _NOT_PYTHON.search(re.sub("#.*", "", code)) or re.search(r"(?m)^[ \t]*(?://|/\*)", text)
    if _SURELY_PYTHON.search(code) or not is_c_like:
        return "python"
    return "csharp" if _CSHARP.search(code) else "java" if _JAVA.search(code) else "c"


def blank(text: str) -> str:
    return "\n".join([" " * len(line) for line in text.split("\n")])


def without_comments(text: str, language: Language) -> str:
    """Also without what a web page adds: line numbers, code fences and prompts."""
    if len(_GUTTER.findall(text[:2000])) > 0.8 * len(re.findall(r"(?m)^.*\S", text[:2000])):
        text = _GUTTER.sub("", text)
    lexeme = _PYTHON_LEXEME if language == "python" else _C_LEXEME
    return lexeme.sub(
        lambda found: blank(found[0]) if found[0][0] in "#/" else found[0], _MARKUP.sub("", text)
    )


def without_strings(code: str, language: Language) -> str:
    """Of the same length, with nothing between the quotes."""
    return (_PYTHON_LEXEME if language == "python" else STRING).sub(_hollow, code)


def prepared(code: str, language: Language) -> tuple[str, str]:
    """The code, and for searches and the parser an ASCII skeleton of the same length."""
    skeleton = without_strings(code, language)
    if language != "python":
        skeleton = _LOOSE_LINE.sub(_unless_prose, skeleton)
    if not skeleton.isascii():
        skeleton = re.sub(r"[^\0-\x7f]", lambda found: _ascii(found[0]), skeleton)
    if language == "c":
        for noise in (_OLD_PARAMETERS, _LONE_MACRO, _EXPORTED):
            skeleton = noise.sub(lambda found: found[0].replace(found[1], blank(found[1]), 1), skeleton)
        # Knowing no headers, the parser would read (GLfloat)-1 as a subtraction.
        skeleton = _CAST.sub(
            lambda found: "(int".ljust(len(found[0]) - 1) + ")" if _is_cast(found) else found[0], skeleton
        )
    before, after = _balance(skeleton, language)
    return before + code + after, before + skeleton + after


def _is_cast(found: re.Match[str]) -> bool:
    return bool(scalar(re.sub("^L?P", "", found[1])))  # LPDWORD is a pointer


def _ascii(char: str) -> str:
    return chr(ord("a") + ord(char) % 26) if char.isalnum() else " "


def _hollow(found: re.Match[str]) -> str:
    text = found[0]
    quote = "'" if text[0] == "'" and found.re is STRING else '"'
    return quote + ("x" if quote == "'" else " ") * (len(text) - 2) + quote if len(text) > 2 else text


def _unless_prose(line: re.Match[str]) -> str:
    return blank(line[0]) if _SENTENCE.search(line[0]) and not _CODE_WORD.match(line[0][:200]) else line[0]


def _balance(skeleton: str, language: Language) -> tuple[str, str]:
    """The braces that a fragment lacks at each end. Deep nesting is refused before it costs anything."""
    for opener, closer in ("()", "[]", "{}"):
        steps = re.sub(f"[^\\{opener}\\{closer}]+", "", skeleton)
        depths = [0, *accumulate(map({opener: 1, closer: -1}.__getitem__, steps))]
        if max(depths) - min(depths) > limits.MAX_NESTING:
            raise FogError(f"brackets may nest {limits.MAX_NESTING} deep; got {max(depths) - min(depths):,}.")
    if language == "python":
        return "", ""
    if len(_LEFT_OPEN.findall(skeleton)) - len(_FOR.findall(skeleton)) > limits.MAX_LEFT_OPEN:
        raise FogError(f"over {limits.MAX_LEFT_OPEN} statements end inside a bracket. Port the code alone.")
    before = ""
    ends = [brace.end() for brace in re.finditer("[{}]", skeleton)] if min(depths) else []
    for level in range(-1, min(depths) - 1, -1):
        is_branch = re.compile(r"\s*else\b").match(skeleton, ends[depths.index(level) - 1])
        before = ("if (_) {" if is_branch else "{") + before
    return before, "\n" + "}" * (depths[-1] - min(depths))

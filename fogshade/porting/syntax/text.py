"""Makes pasted text fit to parse. Nothing here moves code to another line, so notes can name lines."""

import re
from itertools import accumulate
from typing import Literal

from ...errors import FogError
from .. import limits

Language = Literal["c", "java", "csharp", "python"]

_SURELY_C = r"(?m)^#\s*(?:include|define \w+[ (]+\w)|\b(?:GLfloat|GLenum|DWORD|unsigned) +[*\w]|\w->\w+\("
_SURELY_PYTHON = r"(?m)^[ \t]*(?:def \w+\(.*:|from [\w.]+ import [\w*(]|import [\w.]+(?: as \w+)?$)"
_NOT_PYTHON = r"(?m);[ \t]*(?:$|})|\) \{|->\w|\.\d*[fF]\b|^[ \t]*/[/*]"
_CSHARP = r"\b(?:GL|gl)\.(?:Fog|Enable|Hint)\b|\bGl\.gl|\busing [A-Z][\w.]*;|\bRenderState\.[A-Z]|\{ get;"
_JAVA = r"\b(?:GL(?:ES)?\d+\.|GlStateManager\.|import [\w.*]+;|final \w|FloatBuffer|float\[\] \w|gl\.gl[A-Z]"
_JAVA += r"|static \{|(?:public|private|protected) (?:static|void|float|int|class) )"

STRING = r"""R"(\w{0,16})\((?s:.*?)(?:\)\1"|\Z)|"{3}(?s:.*?)(?:"{3}|\Z)|@"(?:[^"]|"")*+"?"""  # raw ones
STRING += r"""|"(?:\\(?s:.)|[^"\\\n])*+"?|'(?:\\.[0-9a-fA-F]{0,4}|[^'\\\n])'{1}"""
_C_LEXEME = rf"{STRING}|//(?:\\\n|.)*+|/\*(?s:.*?)(?:\*/|\Z)"
_PYTHON_LEXEME = (
    r"""("{3}|'{3})(?s:\\.|.)*?(?:\1|\Z)|"(?:\\(?s:.)|[^"\\\n])*+"?|'(?:\\(?s:.)|[^'\\\n])*+'?|#.*"""
)
WRITTEN = r"(?:&|\+\+|--)\s*(\w+)|\b(\w++)(?:\[[^\]]*+\]|(?:\.|->)\w++){0,4}\s*(?:[-+*/|&^]?=(?!=)|\+\+|--)"

COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # of a terminal
_GUTTER = re.compile(r"(?m)^[ \t]*\d+(?:[:|.](?!\d)|(?=\s))")
_MARKUP = re.compile(r"(?m)^[ \t]*(?:```.*|(?:\.\.\.|…)[ \t]*$|>>> )")
_SENTENCE = re.compile(r"\b[^\W\d]\w*+[ \t]++[^\W\d]\w*+[ \t]++[^\W\d]|[•]|[^\W\d]\.[ \t]*$")
_CODE_WORD = re.compile(
    r"\s*(?:static|const|void|int|float|double|unsigned|long|public|private|protected|internal|final|class"
    r"|struct|typedef|enum|union|template|inline|virtual|extern|else|return|case|abstract|extends|implements"
    r"|throws|if|for|foreach|while)\b|\s*[\w:<>*& ]+\([^()]*(?:\)[ a-z]*)?\s*$|.*[,=&|]\s*$|\s*(?:&&|\|\|)"
)
_NOISE = (  # that derails the parser
    r"(?m)^[\w \t*]++\([\w \t,]++\)((?:\s*+\w++[ \t*]++[\w \t,*\[\]]++;){1,32})\s*+\{",  # f(a) float a; {
    r"(?m)^[ \t]*+([A-Z]*+_[A-Z\d_]++(?:\([\w ,]*+\))?)[ \t]*\n(?=\s*+\w)",  # Q_OBJECT on a line of its own
    r"class ([A-Z][A-Z\d_]++) (?!final)\w++\s*+[:{]",  # class DLL_API Sky {
)
_CAST = r"\([ \t]*+(?:GL[a-z]++|L?P?(?:DWORD|FLOAT|UINT)|u?int\d\d?_t)[ \t]*+\)"


def normalised(text: str) -> str:
    text = COLOUR_CODE.sub("", text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if re.search(r"(?m)^@@ -\d[\d,]* \+\d[\d,]* @@", text[:2000]):  # of a patch, the new side
        text = re.sub(r"(?m)^(?:[+ ](?!\+\+ )|(?:-|\+\+\+ |@@ |diff |index ).*)", "", text)
    if text.isascii():
        return text
    # The second byte of a Shift-JIS or Big5 character can be a backslash, which escapes nothing.
    text = re.sub(r'(?<=[^\0-\x7f])\\(?=["\n])', "", text)
    return re.sub("[\xa0\u2000-\u200b\u3000\ufeff]", " ", text).replace("\u2212", "-")


def language_of(text: str) -> Language:
    """By the look of the code."""
    code = without_comments(text := text[: 1 << 16], "c")
    is_c_like = re.search(_SURELY_C, code) or re.search(_NOT_PYTHON, re.sub("#.*", "", text))
    if re.search(_SURELY_PYTHON, code) or not is_c_like:
        return "python"
    if re.search(_SURELY_C, code):
        return "c"
    return "csharp" if re.search(_CSHARP, code) else "java" if re.search(_JAVA, code) else "c"


def _blank(text: str) -> str:
    return "\n".join([" " * len(line) for line in text.split("\n")])


def without_comments(text: str, language: Language) -> str:
    """Also without what a web page adds: line numbers, code fences and prompts."""
    if len(_GUTTER.findall(text[:2000])) > 0.8 * len(re.findall(r"(?m)^.*\S", text[:2000])):
        text = _GUTTER.sub("", text)
    lexeme = _PYTHON_LEXEME if language == "python" else _C_LEXEME
    return re.sub(lexeme, lambda at: _blank(at[0]) if at[0][0] in "#/" else at[0], _MARKUP.sub("", text))


def without_strings(code: str, language: Language) -> str:
    """Of the same length, with nothing between the quotes."""

    def hollow(found: re.Match[str]) -> str:
        quote, filling = ("'", "x") if found[0][0] == "'" and language != "python" else ('"', " ")
        return quote + filling * (len(found[0]) - 2) + quote if len(found[0]) > 2 else found[0]

    return re.sub(_PYTHON_LEXEME if language == "python" else STRING, hollow, code)


def arguments_at(text: str, start: int) -> tuple[list[str], int]:
    """The arguments after the opening bracket that ends at `start`, and where they end."""
    found, depth = [], 1
    for mark in re.compile(rf"{STRING}|[()\[\]{{}},]").finditer(text, start, start + 20_000):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth == 0 or (depth == 1 and mark[0] == ","):
            found.append(" ".join(text[start : mark.start()].split()))
            start = mark.end()
        if depth == 0:
            return found, start
    return [], start


def prepared(code: str, language: Language) -> tuple[str, str]:
    """The code, and for the parser an ASCII skeleton of the same length."""
    skeleton = without_strings(code, language)
    if language != "python":
        skeleton = re.sub(r"(?m)^[^;{}#\n]++$", _unless_prose, skeleton)
    skeleton = re.sub(r"[^\0-\x7f]", lambda at: "x" if at[0].isalnum() else " ", skeleton)
    if language == "c":
        for noise in _NOISE:
            skeleton = re.sub(noise, lambda at: at[0].replace(at[1], _blank(at[1]), 1), skeleton)
        # Knowing no headers, the parser would read (GLfloat)-1 as a subtraction.
        skeleton = re.sub(_CAST, lambda at: "(int".ljust(len(at[0]) - 1) + ")", skeleton)
    before, after = _balance(skeleton)
    return (code, skeleton) if language == "python" else (before + code + after, before + skeleton + after)


def _unless_prose(line: re.Match[str]) -> str:
    return _blank(line[0]) if _SENTENCE.search(line[0]) and not _CODE_WORD.match(line[0][:200]) else line[0]


def _balance(skeleton: str) -> tuple[str, str]:
    """The braces that a fragment lacks at each end. What would exhaust the parser is refused."""
    for opener, closer in ("()", "[]", "{}"):
        steps = re.sub(f"[^\\{opener}\\{closer}]+", "", skeleton)
        depths = [0, *accumulate(map({opener: 1, closer: -1}.__getitem__, steps))]
        if max(depths) - min(depths) > limits.MAX_NESTING:
            raise FogError(f"brackets may nest {limits.MAX_NESTING} deep; got {max(depths) - min(depths):,}.")
    left_open = len(re.findall(r"[(\[][^()\[\]{};]*+;", skeleton)) - len(re.findall(r"for\s*\(", skeleton))
    if left_open > limits.MAX_LEFT_OPEN:
        raise FogError(f"over {limits.MAX_LEFT_OPEN} statements end inside a bracket. Port the code alone.")
    before, ends = "", [brace.end() for brace in re.finditer("[{}]", skeleton)] if min(depths) else []
    for level in range(-1, min(depths) - 1, -1):
        is_branch = re.compile(r"\s*else\b").match(skeleton, ends[depths.index(level) - 1])
        before = ("if (_) {" if is_branch else "{") + before
    return before, "\n" + "}" * (depths[-1] - min(depths))

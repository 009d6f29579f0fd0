"""Reads the expressions of four tree-sitter grammars into our own syntax."""

import re
import time
from collections import ChainMap
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module

import tree_sitter
from tree_sitter import Node as Parsed

from ..errors import FogError
from ..spelling import LONGEST_QUOTE
from . import limits
from .apis.calls import operand
from .syntax import (
    NOTHING,
    TRUE,
    Assign,
    Call,
    Cast,
    Index,
    Items,
    Keyed,
    Literal,
    Member,
    Name,
    Node,
    Operation,
    Type,
    lent,
)
from .text import Language
from .values import Untyped, Value, number_literal, operated, scalar, wrapped

_SPELLINGS = {"and": "&&", "or": "||", "not": "!", "is": "==", "is not": "!="}
_OWN_TYPES = {
    ("java", "byte"): "sbyte",
    ("java", "char"): "ushort",
    ("csharp", "char"): "ushort",
    ("csharp", "ulong"): "uint64",
}
_QUALIFIERS = re.compile(r"\b(?:const|static|final|readonly|volatile|struct|union|enum|class|register|ref)\b")
WRITTEN = re.compile(
    r"(?:&|\+\+|--)\s*(\w+)|\b(\w++)(?:\[[^\]]*+\]|(?:\.|->)\w++){0,4}\s*(?:[-+*/|&^]?=(?!=)|\+\+|--)"
)
_KINDS = {
    "number": r"(?:number|real|\w*integer|\w*floating_point)_literal|integer|float",
    "string": "string|string_literal",
    "character": "char(?:acter)?_literal",
    "name": r"(?:type_|namespace_|field_)?identifier|this\w*|true|false|(?:boolean|null)_literal|null\w*|none"
    "|pr(?:imitive|edefined)_type",
    "inner": "(?:parenthesized|checked|declaration|ref)_expression|(?:condition|arrow_expression)_clause"
    "|(?:collection|expression)_element|(?:constant|case)_pattern|type_descriptor|parameter_declaration"
    "|argument",
    "member": "field_expression|field_access|member_access_expression|attribute|qualified_identifier",
    "index": "subscript(?:_expression)?|array_access|element_access_expression",
    "unary": r"(?:\w*unary|pointer|update)_expression|(?:unary|not)_operator|list_splat",
    "binary": "binary_expression|(?:binary|boolean|comparison)_operator",
    "assign": "assignment_expression|(?:augmented_)?assignment|named_expression",
    "choice": "(?:conditional|ternary)_expression",
    "cast": "cast_expression",
    "call": "(?:call|invocation)_expression|method_invocation|call",
    "items": "(?:initializer|expression|pattern)_list|array_initializer|(?:initializer|collection)_expression"
    "|(?:list|tuple)(?:_pattern)?|dictionary",
    "keyed": "initializer_pair|keyword_argument|pair",
    "new": r"(?:new|compound_literal|\w*creation|stackalloc)_expression",
}


@cache
def _kind(grammar_type: str) -> str:
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, grammar_type)), "")


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    name = {"c": "cpp", "csharp": "c_sharp"}.get(language, language)
    return tree_sitter.Language(import_module(f"tree_sitter_{name}").language())


def parse(skeleton: str, language: Language) -> Parsed:
    """Recovering from some long runs of junk takes the parser quadratic time, so it is cut short."""
    data, start = skeleton.encode("ascii", "replace"), time.thread_time()

    def is_spent(at: int, _: bool) -> bool:
        return time.thread_time() - start > limits.PARSE_SECONDS + limits.PARSE_SECONDS_PER_BYTE * at

    parser = tree_sitter.Parser(_grammar(language))
    try:
        return parser.parse(lambda at, _: data[at : at + 4096], progress_callback=is_spent).root_node
    except ValueError:
        raise FogError("too much of this is not code, and parsing it takes too long.") from None


@lru_cache(maxsize=1)
def _is_python_2(code: str) -> bool:
    return bool(re.search(r"(?m)^\s*print +[^\s(=]", code)) and not re.search("__future__.*division", code)


def child(node: Parsed, *fields: str) -> Parsed | None:
    """The first of these fields that the node has."""
    return next(filter(None, map(node.child_by_field_name, fields)), None)


def size_in(text: str) -> int:
    """Of the array that `a[4]` declares; 0 if that is no literal."""
    found = re.search(r"\[\s*(\d\d?)\s*\]\s*$", text)
    return int(found[1]) if found else 0


def folded(condition: str) -> "Value | None":
    """The value of an #if condition that holds only numbers."""

    def value(node: Node) -> "Value | None":
        if not isinstance(node, Operation):
            return number_literal(node.text)
        return operated(node.operator, list(map(value, node.parts)), python=False)

    text = f"int a = ({condition});"
    found = parse(text, "c").named_descendant_for_byte_range(8, len(text) - 1)
    return value(Expressions(text, "c", lambda _: 0, lambda _: None).read(found))


class Expressions:
    """`line` gives the line at an offset in `code`. `inner` reads a lambda, and gives None for all else."""

    def __init__(
        self,
        code: str,
        language: Language,
        line: Callable[[int], int],
        inner: Callable[[Parsed], Node | None],
    ) -> None:
        self.code, self.language, self._line, self._inner_function = code, language, line, inner
        self._depth = 0
        self.scope: ChainMap[str, Name] = ChainMap()  # the local variables and types in sight

    def text(self, node: Parsed | None) -> str:
        return (
            self.code[node.start_byte : min(node.end_byte, node.start_byte + LONGEST_QUOTE)] if node else ""
        )

    def type(self, text: str) -> Type:
        if inner := re.search(r"\b(?:array|vector|List|Span)\s*<([^,>]*)", text):
            return self.type(inner[1])._replace(rank=1)
        qualified = re.split(r"[*&\[<){]", _QUALIFIERS.sub("", text).lstrip("( "))[0]
        name = re.split(r"\.|::", qualified)[-1].strip()
        if re.fullmatch(r"L?P(DWORD|FLOAT|UINT|ULONG)", name):
            return Type(name.removeprefix("L")[1:], is_pointer=True)
        name = _OWN_TYPES.get((self.language, name), name)
        kind = self.scope[name].type if name in self.scope else Type(name)
        if re.fullmatch(r"vec[34]_t", name):  # Quake's arrays
            kind = Type("float", rank=1, size=int(name[3]))
        return kind._replace(
            is_pointer="*" in text,
            is_reference="&" in text or text.startswith("ref "),
            rank=kind.rank + text.count("["),
        )

    def read(self, node: Parsed | None) -> Node:
        if node is None:
            return NOTHING
        if self._depth == limits.MAX_NESTING * 2:
            return self.garbled(node)
        self._depth += 1
        text, kind = self.text(node), _kind(node.type)
        is_garbled = node.has_error and any(part.is_error or part.is_missing for part in node.children)
        found = getattr(self, f"_{kind}")(node, text) if kind and not is_garbled else None
        found = found or self._inner_function(node)
        found = found or Node(
            text, (*self.all(node), *([self.garbled(node)] if is_garbled or node.is_error else []))
        )
        self._depth -= 1
        return found

    def garbled(self, node: Parsed) -> Node:
        """Code that cannot be read is taken to change whatever it seems to."""
        names = [self.name(a or b) for a, b in WRITTEN.findall(self.code, node.start_byte, node.end_byte)]
        steps = [(lent(one), Assign("", (one, Node(one.text)))) for one in names]
        return Node(self.text(node), tuple(part for step in steps for part in step))

    def all(self, node: Parsed | None) -> tuple[Node, ...]:
        return tuple(map(self.read, node.named_children)) if node else ()

    def name(self, text: str) -> Node:
        found = self.scope.get(text) or Name(text, name=text)
        return Operation(text, (found,), "*") if found.type.is_reference else found

    def _name(self, node: Parsed, text: str) -> Node:
        return self.name(text)

    def _number(self, node: Parsed, text: str) -> Node | None:
        value = number_literal(text, self.language == "python")
        if isinstance(value, int) and self.language == "python" and _is_python_2(self.code):
            value = Untyped(value)
        if type(value) is int and self.language == "java" and text.startswith("0"):  # 0xFFFFFFFF is -1
            value = wrapped(value, 32)
        return None if value is None else Literal(text, value=value)

    def _string(self, node: Parsed, text: str) -> Node:
        return Literal(text, value=text[1:-1])

    def _character(self, node: Parsed, text: str) -> Node | None:
        """Its code. Decompilers print 34139 as '\\u855b'."""
        if escaped := re.fullmatch(r"'\\[ux]([\da-fA-F]+)'", text):
            return Literal(text, value=int(escaped[1], 16))
        return Literal(text, value=ord(text[1])) if len(text) == 3 else None

    def _inner(self, node: Parsed, text: str) -> Node | None:
        value = self.read(node.named_children[-1]) if node.named_children else None
        if value and node.children[0].type in ("ref", "out") and node.type == "argument":
            return Operation(text, (value,), "&")
        name = child(node, "name") if node.type == "argument" else None
        return Keyed(text, (Literal("", value=self.text(name)), value)) if name and value else value

    def _member(self, node: Parsed, text: str) -> Node | None:
        first, last = node.children[0], node.children[-1]
        if last.type == "qualified_identifier":  # a::b::c nests to the right
            return self._member(last, text)
        if first.type == "::" or (node.type == "qualified_identifier" and self.text(first) in self.scope):
            return Name(text, name=self.text(last)) if first.type == "::" else self.read(last)
        return Member(text, (self.read(first),), self.text(last))

    def _index(self, node: Parsed, text: str) -> Node:
        table, *indices = node.named_children
        result = self.read(table)
        for index in indices[0].named_children if indices and "argument" in indices[0].type else indices:
            result = Index(text, (result, self.read(index)))
        return result

    def _unary(self, node: Parsed, text: str) -> Node:
        first, last = node.children[0], node.children[-1]
        sign, inner = (last.type, self.read(first)) if first.is_named else (first.type, self.read(last))
        if sign not in ("++", "--"):
            sign = "..." if node.type == "list_splat" else _SPELLINGS.get(sign, sign)
            return inner if first.is_named else Operation(text, (inner,), sign)
        stepped = Operation(f"{inner.text} {sign[0]} 1", (inner, TRUE), sign[0])
        step = Assign(text, (inner, Node(text) if inner.targets else stepped))  # a[i++]++ steps i only once
        return Operation(text, (step, TRUE), "-" if sign == "++" else "+") if first.is_named else step

    def _binary(self, node: Parsed, text: str) -> Node | None:
        if node.child_count != 3:
            return None
        sign = node.children[1].type
        if sign == "not in":
            return Operation(text, (Operation(text, self.all(node), "in"),), "!")
        return Operation(text, self.all(node), _SPELLINGS.get(sign, sign))

    def _assign(self, node: Parsed, text: str) -> Node | None:
        target, value = self.read(child(node, "left", "name")), self.read(child(node, "right", "value"))
        if sign := self.text(node.children[1]).rstrip(":="):
            value = Operation(f"{target.text} {sign} {operand(value.text)}", (target, value), sign)
            value = Node(text, value.parts[1:]) if target.targets else value  # a[i++] += 1 steps only once
        return None if value is NOTHING else Assign(text, (target, value))

    def _choice(self, node: Parsed, text: str) -> Node | None:
        parts, order = self.all(node), (1, 0, 2) if self.language == "python" else (0, 1, 2)
        return Operation(text, tuple(parts[at] for at in order), "?") if len(parts) == 3 else None

    def _cast(self, node: Parsed, text: str) -> Node:
        return Cast(text, (self.read(child(node, "value")),), self.type(text.partition(")")[0]))

    def _call(self, node: Parsed, text: str) -> Node:
        given, line = self.all(child(node, "arguments")), self._line(node.start_byte)
        if node.type == "method_invocation":
            return Call(
                text, (self.read(child(node, "object")), *given), self.text(child(node, "name")), line
            )
        function = child(node, "function")
        if len(given) == 1 and (cast := re.fullmatch(r"[\w:]*?(\w+)_cast\s*<(.*)>", self.text(function))):
            kind = self.type(cast[2].split(",")[0])
            return Cast(text, given, kind._replace(is_reference=True) if cast[1] == "bit" else kind)
        return self._called(self.read(function), given, text, line)

    def _called(self, callee: Node, given: tuple[Node, ...], text: str, line: int) -> Node:
        match callee:
            case Operation(operator="*", parts=(function,)):  # (*glFogf)(...)
                return self._called(function, given, text, line)
            case Operation(operator="*", parts=(element, _)):  # ctypes: (GLfloat * 4)(...)
                return Cast(text, (Items(text, given),), Type(element.text.rpartition(".")[2], rank=1))
            case Operation(operator="?", parts=(condition, *arms)):  # (on ? glEnable : glDisable)(...)
                return Operation(
                    text, (condition, *(self._called(arm, given, text, line) for arm in arms)), "?"
                )
            case Member(parts=(owner,)):
                return Call(text, (owner, *given), callee.name.partition("<")[0], line)
        return Call(text, (NOTHING, *given), callee.text.removeprefix("::").partition("<")[0], line)

    def _items(self, node: Parsed, text: str) -> Node:
        if node.named_child_count > limits.ARRAY_SIZE:
            return Node(text)
        kind = {"dictionary": "mapping", "tuple": "tuple", "expression_list": "tuple"}.get(node.type, "array")
        return Items(text, self.all(node), kind)

    def _keyed(self, node: Parsed, text: str) -> Node:
        first, last = node.named_children[0], node.named_children[-1]
        key = Literal("", value=self.text(first).lstrip("."))
        if first.type == "subscript_designator" or node.type == "pair":
            return Keyed(
                text, (self.read(first if node.type == "pair" else first.named_child(0)), self.read(last))
            )
        return Keyed(text, (key, self.read(last)))

    def _new(self, node: Parsed, text: str) -> Node | None:
        """new T(...), new T[n], new T[] {...}, T{...} and (T[]){...}."""
        kind, last = self.type(self.text(child(node, "type"))), node.named_children[-1]
        if last.type == "argument_list":
            return Call(text, (NOTHING, *self.all(last)), kind.name, self._line(node.start_byte))
        if "[" in text.partition("{")[0]:
            kind = kind._replace(rank=kind.rank or 1, size=size_in(text.partition("{")[0]))
        if "initializer" in last.type and (kind.rank or self.language == "c"):
            return Cast(text, (self.read(last),), kind)
        is_zeroed = kind.rank and scalar(kind.name) and self.language != "c"
        return Cast(text, (Items(text),), kind) if is_zeroed and kind.size else None

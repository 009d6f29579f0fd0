"""Turns the expressions of four tree-sitter grammars into one small form: (kind, span, *parts).

| kind | parts |
|---|---|
| const, name, opaque | a value; a name; nothing |
| member, index | the object, and a name or an expression |
| unary, binary, assign | the operator ("" for plain assignment), and the operands |
| choose | the condition and both arms |
| cast | a Type and the operand |
| call | the receiver or None, the name, the arguments |
| list | the items |
| new | a Type, the arguments, and the member assignments |
| named, spread | within arguments and lists: key=value, and *values |
| each | a comprehension's target, source and body |
| later | what a lambda of one expression assigns to |
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from tree_sitter import Node

from ..spelling import LONGEST_QUOTE
from . import limits
from .grammars import parse
from .text import Language
from .values import binary, number_literal, scalar, unary

Expression = tuple[Any, ...]

_SPELLINGS = {"and": "&&", "or": "||", "not": "!", "is": "==", "is not": "!="}
_QUALIFIERS = re.compile(r"\b(?:const|static|final|readonly|volatile|struct|union|enum|class|register)\b")


class Type(NamedTuple):
    name: str = ""
    pointer: bool = False
    reference: bool = False
    sizes: tuple[Expression | None, ...] = ()  # one for each dimension of an array


def type_of(text: str) -> Type:
    text = text[:LONGEST_QUOTE]
    if inner := re.search(r"\b(?:array|vector|List|Span)\s*<([^,>]*)", text):
        return type_of(inner[1])._replace(sizes=(None,))
    name = re.split(r"\.|::", re.split(r"[*&\[<)]", _QUALIFIERS.sub("", text).lstrip("( "))[0])[-1].strip()
    if re.fullmatch(r"vec[34]_t", name):  # Quake's arrays
        return Type("float", sizes=(None,))
    if re.fullmatch(r"L?P(DWORD|FLOAT|UINT|ULONG)", name):
        return Type(name.removeprefix("L")[1:], pointer=True)
    return Type(name, "*" in text, "&" in text, (None,) * text.count("["))


def folded(condition: str) -> Any:
    """The value of an #if condition that holds only numbers; None if it has none."""

    def value(kind: str, span: Any, *parts: Any) -> Any:
        if kind == "binary":
            return binary(parts[0], value(*parts[1]), value(*parts[2]))
        return unary(parts[0], value(*parts[1])) if kind == "unary" else parts[0] if kind == "const" else None

    return value(*Expressions(condition, "c").alone(0, len(condition)))


class Expressions:
    """Reads nodes that were parsed from a skeleton of `code`."""

    def __init__(self, code: str, language: Language, skeleton: str | None = None) -> None:
        self.code, self.language, self.skeleton = code, language, skeleton or code
        self._offset = 0
        self._depth = 0

    def span(self, node: Node) -> tuple[int, int]:
        return node.start_byte + self._offset, node.end_byte + self._offset

    def text(self, node: Node | None) -> str:
        return self.code[node.start_byte + self._offset : node.end_byte + self._offset] if node else ""

    def alone(self, start: int, end: int) -> Expression:
        """The expression in a stretch of the code, parsed without its surroundings."""
        head, tail = ("(", ")") if self.language == "python" else ("void f() { g(", "); }")
        text = self.skeleton[start:end].rstrip(";")
        node = parse(head + text + tail, self.language).named_descendant_for_byte_range(
            len(head), len(head) + len(text)
        )
        self._offset = start - len(head)
        lowered = self.lower(node) if node and not node.has_error else None
        self._offset = 0
        return lowered or ("opaque", (start, end))

    def lower(self, node: Node | None) -> Expression:
        if node is None:
            return "opaque", (0, 0)
        if (kind := node.type) == "identifier":  # half of all nodes
            return self._name(node)
        read, lowered = _READERS.get(kind), None
        if read and self._depth < 2 * limits.MAX_NESTING and not (node.has_error and _is_garbled(node)):
            self._depth += 1
            lowered = read(self, node)
            self._depth -= 1
        return lowered or ("opaque", self.span(node))

    def field(self, node: Node, *names: str) -> Expression:
        return self.lower(child(node, *names))

    def all(self, node: Node | None) -> tuple[Expression, ...]:
        return tuple(map(self.lower, node.named_children)) if node else ()

    def _number(self, node: Node) -> Expression | None:
        value = number_literal(self.text(node), self.language == "python")
        return None if value is None else ("const", self.span(node), value)

    def _string(self, node: Node) -> Expression:
        return "const", self.span(node), self.text(node).strip()[1:-1]

    def _character(self, node: Node) -> Expression | None:
        """Its code. Decompilers print 34139 as '\\u855b'."""
        text = self.text(node).partition("'")[2][:-1]
        if escaped := re.fullmatch(r"\\[ux]([\da-fA-F]+)", text):
            return "const", self.span(node), int(escaped[1], 16)
        return ("const", self.span(node), ord(text)) if len(text) == 1 else None

    def _name(self, node: Node) -> Expression:
        start, end = span = self.span(node)
        return "name", span, self.code[start:end]

    def _inner(self, node: Node) -> Expression | None:
        parts = node.named_children
        return self.lower(parts[-1]) if parts else None

    def _argument(self, node: Node) -> Expression | None:
        value = self._inner(node)
        if value and node.children[0].type in ("ref", "out"):
            return "unary", self.span(node), "&", value
        name = node.child_by_field_name("name")
        return ("named", self.span(node), self.text(name), value) if name else value

    def _member(self, node: Node) -> Expression | None:
        first, last = node.children[0], node.children[-1]
        if last.type == "qualified_identifier":  # a::b::c nests to the right
            return self._member(last)
        if first.type == "::":
            return self.lower(last)
        return "member", self.span(node), self.lower(first), self.text(last)

    def _index(self, node: Node) -> Expression:
        table, *indices = node.named_children
        if indices and indices[0].type.endswith("argument_list"):
            indices = indices[0].named_children
        result = self.lower(table)
        for index in indices:
            if index.type == "slice":
                bounds = [
                    number_literal(part) if part.strip() else "" for part in self.text(index).split(":")
                ]
                return "call", self.span(node), result, "[:]", (("const", (0, 0), tuple(bounds)),)
            result = "index", self.span(node), result, self.lower(index)
        return result

    def _unary(self, node: Node) -> Expression:
        span, (first, *_, last) = self.span(node), node.children
        is_postfix = first.is_named
        op, operand = (last.type, self.lower(first)) if is_postfix else (first.type, self.lower(last))
        if op not in ("++", "--"):
            return operand if is_postfix else ("unary", span, _SPELLINGS.get(op, op), operand)
        one = "const", (0, 0), 1
        step = "assign", span, op[0], operand, one
        return ("binary", span, "-" if op == "++" else "+", step, one) if is_postfix else step

    def _binary(self, node: Node) -> Expression | None:
        parts = node.children
        if len(parts) == 5 and node.type == "comparison_operator":  # a < b < c
            a, b, c = map(self.lower, parts[::2])
            first = "binary", (a[1][0], b[1][1]), parts[1].type, a, b
            return "binary", self.span(node), "&&", first, ("binary", (b[1][0], c[1][1]), parts[3].type, b, c)
        if len(parts) != 3:
            return None
        if (op := parts[1].type) == "not in":
            return "unary", self.span(node), "!", ("binary", self.span(node), "in", *self.all(node))
        return "binary", self.span(node), _SPELLINGS.get(op, op), self.lower(parts[0]), self.lower(parts[2])

    def _assign(self, node: Node) -> Expression | None:
        left, right = child(node, "left"), child(node, "right")
        if not (left and right):
            return None
        op = "" if node.type == "assignment" else self.text(node.children[1])[:-1]
        return "assign", self.span(node), op, self.lower(left), self.lower(right)

    def _choose(self, node: Node) -> Expression | None:
        parts = self.all(node)
        order = (1, 0, 2) if self.language == "python" else (0, 1, 2)
        return ("choose", self.span(node), *(parts[at] for at in order)) if len(parts) == 3 else None

    def _cast(self, node: Node) -> Expression:
        value = self.field(node, "value")
        start, end = self.span(node)
        head = self.code[start : min(end, start + LONGEST_QUOTE)]
        return "cast", (start, end), type_of(head.partition(")")[0]), value

    def _call(self, node: Node) -> Expression:
        span, arguments = self.span(node), child(node, "arguments")
        is_generator = arguments and arguments.type == "generator_expression"
        given = (self.lower(arguments),) if is_generator else self.all(arguments)
        if node.type == "method_invocation":
            receiver = child(node, "object")
            return "call", span, receiver and self.lower(receiver), self.text(child(node, "name")), given
        function = child(node, "function")
        head = self.text(function)[:LONGEST_QUOTE]
        if head.isidentifier():
            return "call", span, None, head, given
        if len(given) == 1 and (cast := re.fullmatch(r"[\w:]*?(\w+)_cast\s*<(.*)>", head)):
            kind = type_of(cast[2].split(",")[0])
            is_value = cast[1] in ("static", "const", "reinterpret", "numeric") or kind.pointer
            return "cast", span, kind if is_value else kind._replace(reference=True), given[0]
        callee = self.lower(function)
        if callee[0] == "unary" and callee[2] == "*":  # (*glFogf)(...)
            callee = callee[3]
        if callee[0] == "choose":  # (on ? glEnable : glDisable)(...)
            return "choose", span, callee[2], *(_called(arm, span, given, head) for arm in callee[3:])
        if callee[0] == "binary" and callee[2] == "*":  # ctypes: (GLfloat * 4)(...)
            element = type_of(self.code[slice(*callee[3][1])])
            return "new", span, element._replace(sizes=(callee[4],)), given, ()
        return _called(callee, span, given, head)

    def _lambda(self, node: Node) -> Expression | None:
        body = self.field(node, "body")
        step = body[3] if body[0] == "binary" else body  # as x++ is lowered
        return ("later", self.span(node), step[3]) if step[0] == "assign" else None

    def _list(self, node: Node) -> Expression | None:
        return (
            ("list", self.span(node), self.all(node)) if node.named_child_count <= limits.ARRAY_SIZE else None
        )

    def _named(self, node: Node) -> Expression:
        first, last = node.named_children[0], node.named_children[-1]
        key = self.text(first).strip(".[]") if node.type != "pair" else self.lower(first)
        if node.type == "initializer_pair" and first.type == "subscript_designator":
            key = self._inner(first) or key
        return "named", self.span(node), key, self.lower(last)

    def _spread(self, node: Node) -> Expression:
        return "spread", self.span(node), self._inner(node) or self.lower(None)

    def _new(self, node: Node) -> Expression:
        """new T(...), new T[n], new T[] {...}, T{...} and (T[]){...}."""
        written = child(node, "type")
        kind, arguments, members = type_of(self.text(written)), (), ()  # type: Type, Any, Any
        parts = node.named_children
        for part in (*parts, *(written.named_children if written and written.type == "array_type" else ())):
            if part.type in ("dimensions_expr", "new_declarator", "array_rank_specifier"):
                kind = kind._replace(sizes=(self._inner(part),))
            elif part.type == "dimensions":
                kind = kind._replace(sizes=kind.sizes or (None,))
            elif part.type == "argument_list":
                arguments = self.all(part)
            elif "initializer" in part.type:
                items = self.all(part)
                members = tuple(item for item in items if item[0] == "assign")
                arguments = arguments if members else items
        if "implicit_array" in node.type:
            kind = Type(sizes=(None,))
        if scalar(kind.name) and not kind.sizes and len(arguments) == 1:
            return "cast", self.span(node), kind, arguments[0]
        return "new", self.span(node), kind, arguments, members

    def _each(self, node: Node) -> Expression | None:
        if len(node.named_children) != 2:
            return None
        body, clause = node.named_children
        return (
            "each",
            self.span(node),
            self.field(clause, "left"),
            self.field(clause, "right"),
            self.lower(body),
        )

    def _sizeof(self, node: Node) -> Expression:
        return "call", self.span(node), None, "sizeof", (self._inner(node) or self.lower(None),)


def _called(
    callee: Expression, span: tuple[int, int], given: tuple[Expression, ...], head: str
) -> Expression:
    if callee[0] == "member":
        return "call", span, callee[2], callee[3].partition("<")[0], given
    return "call", span, None, callee[2] if callee[0] == "name" else head.partition("<")[0], given


def child(node: Node, *fields: str) -> Node | None:
    """The first of these fields that the node has."""
    for name in fields:
        if found := node.child_by_field_name(name):
            return found
    return None


def _is_garbled(node: Node) -> bool:
    return any(part.type == "ERROR" or part.is_missing for part in node.children)


_READERS: dict[str, Callable[[Expressions, Node], Expression | None]] = {
    kind: reader
    for reader, kinds in (
        (
            Expressions._number,
            "number_literal integer_literal real_literal integer float decimal_integer_literal"
            " hex_integer_literal octal_integer_literal binary_integer_literal decimal_floating_point_literal"
            " hex_floating_point_literal",
        ),
        (Expressions._string, "string string_literal"),
        (Expressions._character, "char_literal character_literal"),
        (
            Expressions._name,
            "type_identifier namespace_identifier field_identifier this this_expression true false"
            " boolean_literal null nullptr null_literal none primitive_type predefined_type",
        ),
        (
            Expressions._inner,
            "parenthesized_expression condition_clause checked_expression arrow_expression_clause dotted_name"
            " collection_element expression_element constant_pattern case_pattern type_descriptor"
            " parameter_declaration declaration_expression",
        ),
        (Expressions._argument, "argument"),
        (
            Expressions._member,
            "field_expression field_access member_access_expression attribute qualified_identifier",
        ),
        (Expressions._index, "subscript_expression array_access element_access_expression subscript"),
        (
            Expressions._unary,
            "unary_expression pointer_expression update_expression prefix_unary_expression"
            " postfix_unary_expression unary_operator not_operator",
        ),
        (
            Expressions._binary,
            "binary_expression binary_operator boolean_operator comparison_operator comma_expression",
        ),
        (Expressions._assign, "assignment_expression assignment augmented_assignment"),
        (Expressions._choose, "conditional_expression ternary_expression"),
        (Expressions._cast, "cast_expression"),
        (Expressions._call, "call_expression method_invocation invocation_expression call"),
        (
            Expressions._list,
            "initializer_list array_initializer initializer_expression collection_expression list tuple set"
            " dictionary expression_list pattern_list tuple_pattern list_pattern",
        ),
        (Expressions._named, "initializer_pair keyword_argument pair"),
        (Expressions._spread, "list_splat dictionary_splat"),
        (
            Expressions._new,
            "new_expression compound_literal_expression object_creation_expression array_creation_expression"
            " implicit_array_creation_expression implicit_object_creation_expression stackalloc_expression",
        ),
        (Expressions._each, "list_comprehension generator_expression"),
        (Expressions._lambda, "lambda_expression"),
        (Expressions._sizeof, "sizeof_expression"),
    )
    for kind in kinds.split()
}

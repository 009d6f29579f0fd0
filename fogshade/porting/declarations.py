"""Reads variables, parameters, structs, enums and typedefs, as expressions of these further kinds:

| kind | parts |
|---|---|
| declare | a Variable |
| define | a name and its Layout |
| within | a struct's name, and the declaration of one of its defaults |
| enumerate | an enum's name, a member's name and its value |
| alias | a name and the Type that it stands for |
"""

import re
from typing import NamedTuple

from tree_sitter import Node

from .expressions import Expression, Expressions, Type, child, type_of
from .outline import CLASSES, inner_declarator, kinds, signature

DECLARATIONS = kinds("""
    declaration field_declaration local_variable_declaration local_declaration_statement variable_declaration
    constant_declaration property_declaration type_definition alias_declaration enum_specifier
    enum_declaration""")


class Variable(NamedTuple):
    name: str
    type: Type
    value: Expression | None = None
    is_const: bool = False
    is_static: bool = False
    is_rest: bool = False  # a parameter that takes the remaining arguments


class Layout(NamedTuple):
    fields: tuple[Variable, ...]
    is_union: bool = False


def declarations(read: Expressions, node: Node) -> list[Expression]:
    span = read.span(node)
    if node.type in ("enum_specifier", "enum_declaration"):
        return _enumerators(read, node)
    if node.type == "alias_declaration":
        return [("alias", span, read.text(child(node, "name")), type_of(read.text(child(node, "type"))))]
    found: list[Expression] = []
    written = child(node, "type")
    if written and child(written, "body") and written.type == "enum_specifier":
        found += _enumerators(read, written)
    elif written and child(written, "body") and written.type in CLASSES:
        name, fields = class_name(read, written), layout(read, written)
        found.append(("define", span, name, fields))
        found += [("within", span, name, ("declare", span, part)) for part in fields.fields if part.value]
    for variable in variables(read, node):
        is_alias = node.type == "type_definition"
        found.append(
            ("alias", span, variable.name, variable.type) if is_alias else ("declare", span, variable)
        )
    return found


def class_name(read: Expressions, node: Node) -> str:
    return read.text(child(node, "name")) or f"struct at {node.start_byte}"


def layout(read: Expressions, node: Node) -> Layout:
    """The fields of a C struct or a Python dataclass, in the order that a list of values fills them."""
    body = child(node, "body")
    parts = body.named_children if body else []
    if read.language != "c":
        names = (
            re.match(r"(\w+)\s*:", read.text(part)) for part in parts if part.type == "expression_statement"
        )
        return Layout(tuple(Variable(name[1], Type()) for name in names if name))
    fields = [field for part in parts if part.type == "field_declaration" for field in variables(read, part)]
    return Layout(tuple(field for field in fields if not field.is_static), node.type == "union_specifier")


def variables(read: Expressions, node: Node) -> list[Variable]:
    holder = next((part for part in node.named_children if part.type == "variable_declaration"), node)
    written = child(holder, "type")
    head = read.code[node.start_byte : (written or node).end_byte][:200].partition("{")[0]
    is_const = bool(re.search(r"\bconst(expr)?\b", head))
    is_static = bool(re.search(r"\bstatic\b", head))
    is_defined = written and written.type in CLASSES and child(written, "body")
    kind = Type(class_name(read, written)) if written and is_defined else type_of(read.text(written))
    if node.type == "property_declaration":
        value = child(node, "value")
        return [Variable(read.text(child(node, "name")), kind, value and read.lower(value))]
    declarators = holder.children_by_field_name("declarator") or [
        part for part in holder.named_children if part.type == "variable_declarator"
    ]
    found = (_variable(read, declarator, kind) for declarator in declarators)
    return [variable._replace(is_const=is_const, is_static=is_static) for variable in found if variable]


def _variable(read: Expressions, node: Node, kind: Type) -> Variable | None:
    value = child(node, "value")
    if node.type == "variable_declarator":
        last = node.children[-1]
        value = value or (last if len(node.children) > 2 and node.children[-2].type == "=" else None)
        kind = kind._replace(sizes=kind.sizes or (None,) * read.text(child(node, "dimensions")).count("["))
        return Variable(read.text(child(node, "name") or node.children[0]), kind, value and read.lower(value))
    following = node.next_named_sibling
    if following and node.parent and following in node.parent.children_by_field_name("default_value"):
        value = following
    while inner := inner_declarator(node):
        if node.type == "function_declarator":
            # Color c(r, g, b); reads as a prototype unless the parser knows that r is no type.
            value = child(node, "parameters")
            if not value or not re.fullmatch(r"\(\w+(, *\w+)+\)", read.text(value)):
                return None
        elif node.type == "array_declarator":
            size = child(node, "size")
            kind = kind._replace(sizes=(size and read.lower(size), *kind.sizes))
        elif node.type != "init_declarator":
            kind = kind._replace(**{"reference" if "reference" in node.type else "pointer": True})  # type: ignore[arg-type]
        node = inner
    if value and value.type in ("argument_list", "parameter_list"):
        return Variable(read.text(node), kind, ("new", read.span(value), kind, read.all(value), ()))
    return Variable(read.text(node), kind, value and read.lower(value))


def _enumerators(read: Expressions, node: Node) -> list[Expression]:
    """Each is declared both bare and as a member of its enum."""
    found: list[Expression] = []
    body, name = child(node, "body"), class_name(read, node)
    value: Expression = ("const", (0, 0), 0)
    for part in body.named_children if body else ():
        if not (member := read.text(child(part, "name"))):
            continue
        span = read.span(part)
        if given := child(part, "value"):
            value = read.lower(given)
        found.append(("enumerate", span, name, member, value))
        value = "binary", span, "+", ("member", span, ("name", span, name), member), ("const", (0, 0), 1)
    return found


def parameters(read: Expressions, function: Node) -> list[Variable]:
    found = []
    listed = child(signature(function), "parameters")
    for node in listed.named_children if listed else ():
        text, kind = read.text(node), type_of(read.text(child(node, "type")))
        default = child(node, "default_value", "value")
        if read.language == "csharp" and "=" in text and node.named_children:
            default = node.named_children[-1]
        words = re.findall(r"\w+", text.partition("=")[0])
        if read.language == "c" and (declarator := child(node, "declarator")):
            variable = _variable(read, declarator, kind) or Variable("", kind)
        elif words and text != "void":
            is_python = read.language == "python"
            kind = Type() if is_python or read.language == "c" else kind
            kind = kind._replace(reference=words[0] in ("ref", "out") and not is_python)
            variable = Variable(
                words[0 if is_python else -1], kind, is_rest=text.startswith("*") or "..." in text
            )
        else:
            continue
        found.append(variable._replace(value=default and read.lower(default)))
    return found

"""The shape of a parsed file: which nodes hold statements, and where its functions are."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field

from tree_sitter import Node

from .expressions import Expressions, child
from .grammars import parse
from .text import Language


def kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


FUNCTIONS = kinds("function_definition method_declaration constructor_declaration local_function_statement")
CLASSES = kinds(
    "class_specifier struct_specifier union_specifier class_declaration struct_declaration"
    " interface_declaration class_definition"
)
LOOPS = kinds(
    "for_statement while_statement do_statement for_range_loop enhanced_for_statement foreach_statement"
)
SWITCHES = kinds("switch_statement switch_expression match_statement")
CASES = kinds("case_statement switch_section switch_block_statement_group switch_rule case_clause")
HANDLERS = kinds("catch_clause except_clause")
SCOPES = kinds("compound_statement block constructor_body")
# Runs of statements. The children of every other container are its header and its bodies.
BLOCKS = SCOPES | kinds(
    "translation_unit program compilation_unit module declaration_list field_declaration_list class_body"
    " interface_body switch_block switch_body global_statement file_scoped_namespace_declaration ERROR"
)
CONTAINERS = (BLOCKS | FUNCTIONS | CLASSES | LOOPS | SWITCHES | CASES | HANDLERS) | kinds(
    "if_statement else_clause elif_clause try_statement try_with_resources_statement finally_clause"
    " with_statement labeled_statement synchronized_statement fixed_statement unsafe_statement"
    " using_statement lock_statement checked_statement namespace_definition namespace_declaration"
    " linkage_specification template_declaration decorated_definition static_initializer"
)
_DECLARING = CLASSES | kinds(
    "variable_declarator parameter formal_parameter property_declaration enhanced_for_statement enumerator"
    " enum_constant enum_member_declaration enum_specifier enum_declaration alias_declaration"
    " default_parameter typed_default_parameter declaration_expression foreach_statement"
)


@dataclass(eq=False)
class Function:
    name: str  # a constructor has its class's name
    owner: str
    node: Node
    start: int
    end: int
    namespace: str = ""
    kept: bool = False  # it is replayed
    roles: set[str] = field(default_factory=set)  # what it, or a function it calls, does: see the slicer
    called: bool = False  # by its bare name, so that replaying the callers is sure to reach it
    mentioned: bool = False  # in any call


class Outline:
    def __init__(self, code: str, skeleton: str, language: Language) -> None:
        self.code, self.skeleton, self.language = code, skeleton, language
        self.expressions = Expressions(code, language, skeleton)
        self.root = parse(skeleton, language)
        self.functions: list[Function] = []
        self.named: dict[str, list[Function]] = {}
        self.class_names: set[str] = set()
        self._collect()
        self._starts = [function.start for function in self.functions]
        self._lines = [found.start() for found in re.finditer("\n", code)]

    def line(self, at: int) -> int:
        return bisect_right(self._lines, at - 1) + 1

    def function_at(self, at: int) -> Function | None:
        index = bisect_right(self._starts, at) - 1
        return self.functions[index] if index >= 0 and at < self.functions[index].end else None

    def function_after(self, at: int) -> Function | None:
        index = bisect_left(self._starts, at)
        return self.functions[index] if index < len(self.functions) else None

    def declares(self, at: int) -> bool:
        """Whether the word here is being declared."""
        if self.skeleton[at - 1 : at] == ".":
            return False
        node = self.root.named_descendant_for_byte_range(at, at + 1)
        parent = node and node.parent
        if not parent or parent.is_error:  # junk may have any number of children to search
            return False
        if parent.type in ("reference_declarator", "parameters", "typed_parameter", "list_splat_pattern"):
            return True
        name = child(parent, "name", "left") if parent.type in _DECLARING else None
        return node == name or node in parent.children_by_field_name("declarator")

    def _collect(self) -> None:
        waiting = [(self.root, "", "")]
        while waiting:
            node, owner, namespace = waiting.pop()
            if is_function(node):
                self._add(node, owner, namespace)
                continue
            if node.type in CLASSES:
                owner = self.expressions.text(child(node, "name"))
                self.class_names.add(owner)
            elif node.type == "namespace_definition":
                namespace = namespace_name(self.expressions, node) or namespace
            parts = reversed(node.named_children)
            waiting += [(part, owner, namespace) for part in parts if part.type in CONTAINERS]

    def _add(self, node: Node, owner: str, namespace: str) -> None:
        *scopes, name = self.expressions.text(child(signature(node), "name", "declarator")).split("::")
        owner = scopes[-1].strip() if scopes else owner
        name = owner if name == "__init__" else name
        function = Function(name, owner, node, node.start_byte, node.end_byte, namespace)
        self.functions.append(function)
        self.named.setdefault(function.name, []).append(function)


def is_function(node: Node) -> bool:
    """After a macro that it cannot know, the parser may take a whole class for a function's return type."""
    returned = child(node, "type") if node.type in FUNCTIONS else None
    return node.type in FUNCTIONS and not (returned and returned.type in CLASSES and child(returned, "body"))


def namespace_name(read: Expressions, node: Node) -> str:
    return read.text(child(node, "name")).rpartition("::")[2]


def signature(function: Node) -> Node:
    """The node that holds a function's name and parameters."""
    while not child(function, "parameters") and (inner := inner_declarator(function)):
        function = inner
    return function


def inner_declarator(node: Node) -> Node | None:
    if node.type in ("reference_declarator", "parenthesized_declarator") and node.named_children:
        return node.named_children[-1]
    return child(node, "declarator")

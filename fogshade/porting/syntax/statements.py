"""Reads the statements of four tree-sitter grammars. Every branch becomes an If."""

import re

from tree_sitter import Node as Parsed

from . import nodes
from .declarations import Declarations
from .expressions import Expressions
from .nodes import NOTHING, TRUE, Assign, Block, Call, If, Jump, Label, Name, Node, Operation, Type, sign_of
from .parsing import Code, child, declarators

CLASS = re.compile(r"(?:class|struct|union|enum|interface|record)_(?:specifier|declaration|definition)")
FUNCTION = re.compile(
    r"function_definition|(?:method|constructor|destructor|accessor|operator)_declaration"
    r"|local_function_statement|lambda(?:_expression)?|static_initializer"
)
_DECLARATION = re.compile(r"(?:field_|\w*variable_|constant_|local_|property_)?declaration(?:_statement)?")
_BLOCK = re.compile(r"\w*(?:block|body|_statement|_clause|ion_list|_unit|specification)|module|program")
_LOOP = re.compile(r"(?:for|while|do|foreach|enhanced_for)_statement|for_range_loop")
_CASE = re.compile(r"case_(?:statement|clause)|switch_(?:block_statement_group|rule|section)")
_JUMP = re.compile(r"(return|break|continue|goto|throw|raise)_statement")
_DEFINING = "decorated_definition", "namespace_definition", "template_declaration"
_NO_FALL_THROUGH = "switch_rule", "case_clause"
_OPEN = Node("")  # a condition that may or may not hold


class Statements:
    """Reads one function, or one statement outside all functions."""

    def __init__(self, code: Code) -> None:
        self._code, self._reader = code, Expressions(code, self._lambda)
        self._read, self._declarations = self._reader.read, Declarations(code, self._reader)
        self._skips_lambdas = False
        self._function = code.root  # that is being read

    def function(self, node: Parsed) -> tuple[list[Assign], Node]:
        """Its parameters and its body. Its result is a variable called return."""
        outer, self._function = self._function, node
        self._reader.scope = self._reader.scope.new_child()
        layers = declarators(child(node, "declarator", "name") or node.children[0])
        listed = next(filter(None, (child(layer, "parameters") for layer in (*layers[::-1], node))), None)
        body = child(node, "body") or node.named_children[-1]
        self._declarations.declare("return", self._declarations.typed(node, layers[0])[1])
        parameters = [self._declarations.parameter(one) for one in (listed.named_children if listed else ())]
        if self._code.language == "python":
            self._python_locals(body)
        lists = (part for part in node.named_children if part.type == "field_initializer_list")
        steps = [self._initialiser(one) for part in lists for one in part.named_children if one.children]
        steps.append(self._return([body]) if body.type == "arrow_expression_clause" else self.statement(body))
        self._reader.scope, self._function = self._reader.scope.parents, outer
        has_goto = any(one.text == "goto" for one in steps[-1].nodes)
        return parameters, Block("return", (Block("unordered" if has_goto else "", tuple(steps)),))

    def _python_locals(self, body: Parsed) -> None:
        """What a function assigns to is its own, wherever that stands."""
        code = self._code.text[body.start_byte : body.end_byte]
        outer = re.findall(r"\b(?:global|nonlocal) ([\w, ]+)", code)
        self._skips_lambdas = True
        own = {name.name for one in self.statement(body).assignments for name in one.variables}
        self._skips_lambdas = False
        for name in own - {*re.findall(r"\w+", " ".join(outer)), *self._reader.scope.maps[0]}:
            self._declarations.declare(name, Type())

    def _initialiser(self, node: Parsed) -> Node:
        name, given = self._code.quote(node.children[0]), self._reader.all(node.children[-1])
        value = given[0] if len(given) == 1 else nodes.Items(name, given)
        return Assign(name, (Name(name, name=name), value))

    def _lambda(self, node: Parsed) -> Node | None:
        if not FUNCTION.fullmatch(node.type):
            return None
        body = NOTHING if self._skips_lambdas else self.function(node)[1]
        return Node("", (Block("unordered", (body,)),))

    def _return(self, given: list[Parsed]) -> Node:
        result = self._reader.scope.get("return") or Name("return", (), "return", True)
        lent = [self._reader.garbled(one, r"\w+") for one in given if result.type.is_reference]
        return Block("", (*lent, *(Assign("", (result, self._read(one))) for one in given), Jump("return")))

    def _goto(self, node: Parsed) -> Node:
        """A jump to a label may skip anything. It is as good as a return if no fog follows the label."""
        is_final = self._code.quote(node.named_children[0]) in self._code.labels_after_fog(self._function)
        return If("goto", (_OPEN, Jump("return") if is_final else NOTHING))

    def statement(self, node: Parsed | None) -> Node:
        if node is None:
            return NOTHING
        kind, parts, garbled = node.type, node.named_children, self._reader.garbled
        is_inner = "return" in self._reader.scope
        if FUNCTION.fullmatch(kind) or CLASS.fullmatch(kind) or kind in _DEFINING:
            return self._read(node) if is_inner else NOTHING
        if _DECLARATION.fullmatch(kind):
            doubts = [garbled(node)] if node.has_error and is_inner else []  # it may be no declaration
            return Block("", (*doubts, *self._declarations.read(node)))
        if kind in ("enumerator_list", "enum_member_declaration_list"):
            return Block("", tuple(self._declarations.enumerators(node)))
        if jump := _JUMP.fullmatch(kind):
            if jump[1] in ("goto", "break", "continue"):
                return self._goto(node) if parts else Jump(jump[1])
            return self._return(parts) if jump[1] == "return" else Jump("exit")
        if kind in ("catch_clause", "except_clause") and node.parent:  # what it tried may be half done
            return If("", (_OPEN, Block("", (garbled(node.parent), self._block(parts)))))
        if kind in ("delete_statement", "with_item"):
            return Block("", (self._read(node), garbled(node, r"\b(?:del|as) (\w+)")))
        if kind == "expression_statement" and parts:
            step = self._read(parts[0] if len(parts) == 1 else node)
            step = Jump("exit") if isinstance(step, Call) and step.name in ("exit", "abort") else step
            return Block("", (step, garbled(node))) if parts[0].has_error else step
        return self._if(node) if kind in ("if_statement", "preproc_if") else self._compound(node)

    def _compound(self, node: Parsed) -> Node:
        outer, kind, parts = self._reader.scope, node.type, node.named_children
        if re.match("compound|block|for|enhanced|switch", kind) and self._code.language != "python":
            self._reader.scope = outer.new_child()
        if _LOOP.fullmatch(kind):
            found = self._loop(node)
        elif re.match("switch_[se]|match_s", kind) and (body := child(node, "body")):
            subject = self._read(child(node, "condition", "value", "subject"))
            found = self._switch(subject, body.named_children)
        elif _BLOCK.fullmatch(kind) or (node.is_error and any(_BLOCK.fullmatch(one.type) for one in parts)):
            found = self._block(parts)
        else:
            found = self._read(node)
        self._reader.scope = outer
        return found

    def _block(self, parts: list[Parsed]) -> Node:
        cases = [part for part in parts if _CASE.fullmatch(part.type)]  # a fragment of a switch
        steps, is_looped = [], False
        for part in (part for part in parts if not _CASE.fullmatch(part.type)):
            steps.append(_repeated(_OPEN, self.statement(part)) if is_looped else self.statement(part))
            # A macro from a missing header may be a loop's head, as in EACH(i) sum += i;
            is_looped = part.has_error and bool(re.fullmatch(r"\w+\(.*\)\s*", self._code.quote(part)))
        return Block("", (*steps, *([self._switch(Node("the subject"), cases)] if cases else [])))

    def _if(self, first: Parsed) -> Node:
        arms, waiting = list[Node](), [first]
        while waiting:  # a long chain of else-ifs is deep in the tree, and flat here
            node = waiting.pop()
            test, others = child(node, "condition"), node.children_by_field_name("alternative")
            if node.type == "else_clause":
                others = node.named_children[-1:]
            elif node.type in ("if_statement", "elif_clause") or node.type.startswith("preproc"):
                body = [part for part in node.named_children if part not in (test, *others)]
                arms += [self._read(test) if test else TRUE, self._block(body)]
            else:
                arms += [TRUE, self.statement(node)]
            waiting += reversed(others)
        if first.type == "preproc_if" and sign_of(arms[0]) != "!":  # the build that defines nothing is first
            arms = [Operation("", (arms[0],), "!"), If("", tuple(arms[2:])), TRUE, arms[1]]
        return If("", tuple(arms))

    def _switch(self, subject: Node, cases: list[Parsed]) -> Node:
        """A jump to each case's label."""
        same = Node(subject.text) if subject.calls or subject.assignments else subject
        end = "end of match" if self._code.language == "python" else "break"
        arms, steps, default = list[Node](), list[Node](), Jump(end)
        for case in cases:
            heads = [part for part in case.named_children if re.search("label$|pattern$", part.type)]
            labels = [one for head in heads for one in head.named_children]
            labels += case.children_by_field_name("value")
            values, jump = map(self._read, labels), Jump(f"case at {case.start_byte}")
            if tests := tuple(Operation(f"{same.text} == {one.text}", (same, one), "==") for one in values):
                arms += [Operation("", tests, "||"), jump]
            else:
                default = jump
            body = self._block([part for part in case.named_children if part not in heads + labels])
            steps += [Label(jump.text), body, Jump(end) if case.type in _NO_FALL_THROUGH else NOTHING]
        return Block(end, (subject, If("", (*arms, TRUE, default)), *steps))

    def _loop(self, node: Parsed) -> Node:
        fields = node.children_by_field_name
        starts = [self.statement(one) for one in fields("initializer") + fields("init")]
        if (source := child(node, "right", "value")) and (item := child(node, "left", "declarator", "name")):
            name, kind = self._declarations.typed(node, item)  # for each
            if self._code.language != "python":
                self._declarations.declare(name, kind)
            any_item = Operation(name, (self._read(source), _OPEN), "[]")
            starts = [self._reader.garbled(source, r"\w+")] if kind.is_reference else []
            starts.append(Assign("", (self._read(declarators(item)[-1]), any_item)))
        body, test = self.statement(child(node, "body")), self._read(child(node, "condition"))
        if node.type == "do_statement" and test.text in ("0", "false"):  # as macros have
            return Block("break", (body,))
        otherwise = If("", (_OPEN, self._block(fields("alternative"))))  # Python's else
        return Block("", (*starts, _repeated(test, body, self._block(fields("update"))), otherwise))


def _repeated(test: Node, body: Node, steps: Node = NOTHING) -> Node:
    """It stands for any one pass, or none."""
    once = Block("", (Block("continue", (body,)), steps))
    return Block("break", (Block("repeated", (test, If("", (_OPEN, once)))),))

"""Reads the statements and declarations of four tree-sitter grammars into our own syntax."""

import re
from collections.abc import Callable, Sequence
from itertools import count, pairwise

from tree_sitter import Node as Parsed

from .expressions import Expressions, child, size_in
from .syntax import (
    NOTHING,
    TRUE,
    Assign,
    Block,
    Call,
    Declare,
    If,
    Index,
    Items,
    Jump,
    Later,
    Literal,
    Loop,
    Member,
    Name,
    Node,
    Operation,
    Switch,
    Type,
    lent,
)
from .text import Language

FUNCTION = re.compile(
    r"function_definition|(?:method|constructor|destructor|accessor|operator)_declaration|local_function_statement"
    r"|lambda(?:_expression)?|static_initializer"
)
CLASS = re.compile(r"(?:class|struct|union|enum|interface|record)_(?:specifier|declaration|definition)")
_DECLARATION = re.compile(
    r"(?:field_|(?:local_)?variable_|constant_|property_)?declaration|local_declaration_statement|type_definition"
)
_BLOCK = re.compile(
    r"\w*(?:block|body|_statement|_clause|specification|declaration_list)|module|program|\w+_unit"
)
_CASE = re.compile(r"case_(?:statement|clause)|switch_(?:block_statement_group|rule|section)")
_JUMP = re.compile(r"(return|break|continue|goto|throw|raise)_statement")
_WORDS = frozenset(("static", "const", "constexpr", "final", "readonly", "private", "extern", "typedef"))


def declarators(node: Parsed) -> list[Parsed]:
    """The layers of a C declarator such as `*a[3] = ...`, from the outside in to the name."""
    layers = [node]
    while layers[-1].type.endswith("declarator") and layers[-1].named_children:
        layers.append(child(layers[-1], "declarator", "name") or layers[-1].named_children[0])
    return layers


def parameter_list(function: Parsed) -> Parsed | None:
    layers = [function, *declarators(child(function, "declarator") or function)]
    return next(filter(None, (child(layer, "parameters") for layer in reversed(layers))), None)


class Statements:
    """Reads one function, or one statement outside all functions."""

    def __init__(self, code: str, language: Language, line: Callable[[int], int]) -> None:
        self._expressions = Expressions(code, language, line, self._inner_function)
        self._read, self._text = self._expressions.read, self._expressions.text
        self._language, self._numbers, self._is_local = language, count(1), False

    def function(self, node: Parsed) -> tuple[list[Declare], Node]:
        """Its parameters and its body."""
        self._is_local = True
        listed, body = parameter_list(node), child(node, "body") or node.named_children[-1]
        parameters = [
            one for part in (listed.named_children if listed else ()) for one in self._parameter(part)
        ]
        if self._language == "python":
            self._python_locals(body)
        steps = [
            Assign("", (Member("", (Name("this", name="this"),), self._text(part.children[0])), value))
            for group in node.named_children
            if group.type == "field_initializer_list"
            for part in group.named_children
            for given in [self._expressions.all(part.children[-1])]
            for value in [given[0] if len(given) == 1 else Items("", given)]
        ]
        is_value = body.type == "arrow_expression_clause"
        steps += [Jump("return", (self._read(body),)) if is_value else self.statement(body)]  # type: ignore[list-item]
        return parameters, Block("", tuple(steps))

    def _inner_function(self, node: Parsed) -> Node | None:
        if not FUNCTION.fullmatch(node.type):
            return None
        outer, was_local = self._expressions.scope, self._is_local
        self._expressions.scope = outer.new_child()
        _, body = self.function(node)
        self._expressions.scope, self._is_local = outer, was_local
        return Later("", (body,))

    def _inner_block(self, node: Parsed) -> Node:
        """One outside any function, as in a fragment. Its variables are its own."""
        self._is_local = True
        block, self._is_local = self.statement(node), False
        return block

    def _python_locals(self, body: Parsed) -> None:
        """What a function assigns to is its own, wherever that stands."""
        code = self._expressions.code[body.start_byte : body.end_byte]
        outer = re.findall(r"\w+", " ".join(re.findall(r"\b(?:global|nonlocal) ([\w, ]+)", code)))
        for target in self.statement(body).targets:
            for name in target.parts if isinstance(target, Items) else (target,):
                if isinstance(name, Name) and name.name not in (*outer, *self._expressions.scope.maps[0]):
                    self._declare(name.name, Type(), NOTHING)

    def _declare(self, name: str, kind: Type, value: Node, words: Sequence[str] = ()) -> Declare:
        is_local = self._is_local and "extern" not in words
        target = Name(name, (), name, next(self._numbers) if is_local else 0, kind)
        if "::" in name:  # a static member, declared in its class
            *_, owner, member = name.split("::")
            return Declare(name, (Member(name, (Name(owner, name=owner),), member), value), name, kind)
        if self._is_local:
            self._expressions.scope[name] = target
        return Declare(name, (target, value), name, kind, _WORDS.intersection(words))

    def _parameter(self, node: Parsed) -> list[Declare]:
        text = self._text(node)
        words, kind = re.findall(r"\w+", text.partition("=")[0]), self._type(child(node, "type"))
        default = self._read(node.named_children[-1]) if "=" in text and node.named_children else NOTHING
        if self._language == "c" and (declarator := child(node, "declarator")):
            name, kind = self._declared(declarator, kind)
            return [self._declare(name, kind, default, words)]
        if self._language in ("c", "python"):
            name = "".join(words[:1])
            return (
                [] if text == "void" else [self._declare(name, Type("..." * text.startswith("*")), default)]
            )
        kind = kind._replace(is_reference=words[:1] in (["ref"], ["out"]), rank=text.count("["))
        return [self._declare("".join(words[-1:]), kind, default)]

    def statement(self, node: Parsed | None) -> Node:
        if node is None:
            return NOTHING
        kind, parts = node.type, node.named_children
        if FUNCTION.fullmatch(kind) or (CLASS.fullmatch(kind) and self._language != "c"):
            return self._read(node) if self._is_local else NOTHING
        if _DECLARATION.fullmatch(kind) and node.has_error and self._is_local:  # it may be no declaration
            return Block("", (self._expressions.garbled(node), *self._declarations(node)))
        if _DECLARATION.fullmatch(kind) or CLASS.fullmatch(kind):
            return Block("", tuple(self._declarations(node)))
        if jump := _JUMP.fullmatch(kind):
            if jump[1] == "return":
                return Jump("return", self._expressions.all(node))
            return Jump("exit" if jump[1] in ("throw", "raise") else "goto" if parts else jump[1])
        if kind in ("if_statement", "preproc_if"):
            test, taken, *others = (whole := self._if(node)).parts
            if kind == "if_statement" or test.text.startswith("!"):
                return whole
            # A macro that the input does not define is first taken to be undefined.
            return If("", (Operation("", (test,), "!"), If("", tuple(others)), TRUE, taken))
        if kind == "alias_declaration":
            return self._declare(self._text(parts[0]), self._type(parts[-1]), NOTHING, ["typedef"])
        if re.fullmatch(r"(?:for|while|do|foreach|enhanced_for)_statement|for_range_loop", kind):
            return self._scoped(lambda: self._loop(node))
        if re.fullmatch(r"(?:switch|match)_statement|switch_expression", kind) and (
            body := child(node, "body")
        ):
            subject = self._read(child(node, "condition", "value", "subject"))
            return self._scoped(lambda: self._switch(subject, body.named_children))
        if kind in ("catch_clause", "except_clause") and node.parent:  # what it tried may be half done
            tried = self._expressions.garbled(child(node.parent, "body") or node)
            return If(
                "", (Node(f"an exception at {node.start_byte}"), Block("", (tried, self._block(parts))))
            )
        if kind == "delete_statement":  # the items after it move up
            names = (one for one in self._read(parts[0]).nodes if isinstance(one, Name | Member))
            return Node("", tuple(map(lent, names)))
        if kind == "with_item" and " as " in self._text(node):
            name = self._expressions.name(self._text(node).rpartition(" as ")[2].strip())
            return Assign("", (name, self._read(node)))
        if kind == "expression_statement" and len(parts) == 1:
            garbled = [self._expressions.garbled(parts[0])] if parts[0].has_error else []
            step = self._expression(self._read(parts[0]))
            return Block("", (step, *garbled)) if garbled else step
        if kind == "expression_statement" and node.has_error:
            return self._read(node)
        if kind in ("compound_statement", "block") and self._language != "python" and not self._is_local:
            return self._inner_block(node)
        if _BLOCK.fullmatch(kind) or (node.is_error and any(_BLOCK.fullmatch(part.type) for part in parts)):
            return self._scoped(lambda: self._block(parts))
        return self._read(node)

    def _expression(self, node: Node) -> Node:
        if isinstance(node, Call) and node.name in ("exit", "abort"):
            return Jump("exit")
        if isinstance(node, Assign) and self._language == "python" and not self._is_local:
            target, value = node.parts
            return self._declare(target.name, Type(), value) if isinstance(target, Name) else node
        return node

    def _scoped(self, read: Callable[[], Node]) -> Node:
        outer = self._expressions.scope
        self._expressions.scope = outer if self._language == "python" else outer.new_child()
        result = read()
        self._expressions.scope = outer
        return result

    def _block(self, parts: list[Parsed]) -> Node:
        cases = [part for part in parts if _CASE.fullmatch(part.type)]  # a fragment of a switch
        steps = [self.statement(part) for part in parts if not _CASE.fullmatch(part.type)]
        for at, (head, body) in enumerate(pairwise(parts if not cases else ())):
            # A macro from a missing header may be a loop's head, as in FOR_EACH(i) total += i;
            is_attached = head.end_point.row == body.start_point.row or body.type == "compound_statement"
            if (
                is_attached
                and head.has_error
                and self._language == "c"
                and self._text(head).rstrip()[-1:] == ")"
            ):
                steps[at + 1] = Loop("", (Node(self._text(head)), steps[at + 1], NOTHING))
        return Block("", (*steps, *([self._switch(Node("the subject"), cases)] if cases else [])))

    def _if(self, first: Parsed) -> Node:
        arms: list[Node] = []
        waiting = [first]
        while waiting:  # a long chain of else-ifs is deep in the tree, and flat here
            node = waiting.pop()
            condition, others = child(node, "condition"), node.children_by_field_name("alternative")
            if node.type == "else_clause" and node.named_children:
                waiting.append(node.named_children[-1])
            elif node.type.startswith("preproc"):
                body = self._block([part for part in node.named_children if part not in (condition, *others)])
                arms += [self._read(condition) if condition else TRUE, body]
            elif node.type in ("if_statement", "elif_clause"):
                arms += [self._read(condition), self.statement(child(node, "consequence"))]
            else:
                arms += [TRUE, self.statement(node)]
                continue
            waiting += reversed(others)
        return If("", tuple(arms))

    def _switch(self, subject: Node, cases: list[Parsed]) -> Node:
        arms: list[Node] = []
        for case in cases:
            heads = [part for part in case.named_children if re.search("label$|pattern$", part.type)]
            heads = heads or case.children_by_field_name("value")
            labels = [
                one for head in heads for one in (head.named_children if "label" in head.type else [head])
            ]
            tests = [
                Operation("", (subject, self._read(one)), "==") for one in labels if self._text(one) != "_"
            ]
            body = self._block([part for part in case.named_children if part not in heads])
            arms += [Operation("", tuple(tests), "||") if tests else TRUE, body]
        return Switch("", tuple(arms), not any(case.type in ("switch_rule", "case_clause") for case in cases))

    def _loop(self, node: Parsed) -> Node:
        if source := child(node, "right", "value"):  # for each: counted like any other loop
            at = Name("", (), f"<{node.start_byte}>", next(self._numbers), Type("int"))
            table, target = self._read(source), child(node, "left", "declarator", "name") or node
            item: Node = Index(self._text(target).strip("&* "), (table, at))
            if self._language == "python":
                item = Assign("", (self._read(target), item))
            else:
                item = self._declare(*self._declared(target, self._type(child(node, "type"))), item)
            test = Operation("", (at, Call("", (NOTHING, table), "len")), "<")
            step = Assign("", (at, Operation("", (at, TRUE), "+")))
            loop = Loop("", (test, Block("", (item, self.statement(child(node, "body")))), step))
            rest = If("", (Node("no break"), self.statement(child(node, "alternative"))))
            return Block("", (Assign("", (at, Literal("0"))), loop, rest))
        starts = [
            self.statement(part)
            for name in ("initializer", "init")
            for part in node.children_by_field_name(name)
        ]
        condition, body = child(node, "condition"), self.statement(child(node, "body"))
        test = self._read(condition) if condition else TRUE  # type: ignore[assignment]
        steps = Block("", tuple(map(self._read, node.children_by_field_name("update"))))
        if node.type == "do_statement":
            return Loop("", (TRUE, body, If("", (test, NOTHING, TRUE, Jump("break")))))
        return Block("", (*starts, Loop("", (test, body, steps))))

    def _type(self, node: Parsed | None) -> Type:
        body = node and CLASS.fullmatch(node.type) and child(node, "body")
        if not (node and body):
            return self._expressions.type(self._text(node))
        if "enum" in node.type:
            return Type("int")
        apart = Statements(self._expressions.code, self._language, lambda _: 0)
        has_base = any(part.type == "base_class_clause" for part in node.children)
        is_constructed = has_base or any(map(self._is_constructor, body.named_children))
        parts = (part for part in body.named_children if part.type == "field_declaration")
        fields = tuple(
            one for part in parts for one in apart._declarations(part) if "static" not in one.words
        )
        return Type(
            self._text(child(node, "name")),
            fields=fields,
            is_union="union" in node.type,
            is_constructed=is_constructed,
        )

    def _is_constructor(self, member: Parsed) -> bool:
        is_function = member.type in ("function_definition", "declaration")
        return (
            is_function and not child(member, "type") and "~" not in self._text(child(member, "declarator"))
        )

    def _declared(self, declarator: Parsed, kind: Type) -> tuple[str, Type]:
        layers = declarators(declarator)
        kinds = [layer.type.partition("_")[0] for layer in layers]
        rank = kind.rank + kinds.count("array") + self._text(child(declarator, "dimensions")).count("[")
        kind = kind._replace(size=size_in(self._text(declarator).partition("=")[0]) or kind.size)
        is_pointer = kind.is_pointer or "pointer" in kinds
        is_reference = kind.is_reference or "reference" in kinds
        return self._text(layers[-1]), kind._replace(
            is_pointer=is_pointer, is_reference=is_reference, rank=rank
        )

    def enumerators(self, body: Parsed) -> list[Declare]:
        found, base, offset = [], Literal("0"), 0  # type: list[Declare], Node, int
        for part in body.named_children:
            if given := child(part, "value"):
                base, offset = self._read(given), 0
            elif part.type.startswith("preproc") or part.is_error:
                base = Node("depends_on_if")
            name = self._text(child(part, "name"))
            value = Operation(name, (base, Literal(str(offset), value=offset)), "+")
            found.append(self._declare(name, Type("int"), value, ["const"]))
            offset += 1
        return found

    def _declarations(self, node: Parsed) -> list[Declare]:
        holder = next((part for part in node.named_children if part.type == "variable_declaration"), node)
        written = node if CLASS.fullmatch(node.type) else child(holder, "type")
        head = self._expressions.code[node.start_byte : (written or node).start_byte]
        kind, words, found = self._type(written), re.findall(r"\w+", head + self._text(written)[:20]), []
        if written and (body := child(written, "body")):
            found += self.enumerators(body) if "enum" in written.type and self._is_local else []
            found.append(self._declare(self._text(child(written, "name")), kind, NOTHING, ["typedef"]))
        if node.type == "property_declaration":
            return [
                self._declare(self._text(child(node, "name")), kind, self._read(child(node, "value")), words)
            ]
        listed = [part for part in holder.named_children if part.type == "variable_declarator"]
        for part in holder.children_by_field_name("declarator") or listed:
            given = child(part, "value", "parameters")
            if part.child_count > 2 and part.children[-2].type == "=":
                given = part.children[-1]
            elif (following := part.next_sibling) and following.type in ("=", "initializer_list"):
                given = part.next_named_sibling  # a member's default
            name, own = self._declared(part, kind)
            if given and given.type in ("argument_list", "parameter_list"):
                if given.type == "parameter_list" and not self._is_local:
                    continue  # a prototype
                value: Node = Call(
                    name, (NOTHING, *self._expressions.all(given)), "<new>" if own.rank else own.name
                )
            else:
                value = self._read(given)
            if bindings := [one for one in declarators(part) if one.type == "structured_binding_declarator"]:
                part_of = Node(name, (lent(value),))  # auto &[a, b] = pair
                found += [
                    self._declare(self._text(one), Type(), part_of) for one in bindings[0].named_children
                ]
            else:
                found.append(self._declare(name, own, value, words))
        return found

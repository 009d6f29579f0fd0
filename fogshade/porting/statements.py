"""Turns the kept statements into one small form: (kind, line, *parts).

| kind | parts |
|---|---|
| do | an expression |
| block | statements, and whether its variables end with it |
| class | its name and its statements |
| namespace | its name and its statements |
| if | (condition, statement) pairs; the condition of an else is None |
| switch | the subject, (labels, statement) pairs, and whether cases fall through |
| loop | the condition, the body, the step, and whether the body comes first |
| each | the target, the source, the body, and whether the target is a reference |
| jump | "return", "break", "continue", "exit" or a label, and a value or None |
| label | its name |
| nested | the body of a lambda or an inner function, which may run where it stands |
| draw | whether the skipped code here surely draws, or only may |
"""

import re
from typing import Any

from tree_sitter import Node

from . import limits
from .declarations import DECLARATIONS, Variable, class_name, declarations, layout, parameters
from .expressions import Expression, Type, child, type_of
from .names import DRAW_CALL, OTHER_CALL
from .outline import (
    BLOCKS,
    CASES,
    CLASSES,
    CONTAINERS,
    HANDLERS,
    LOOPS,
    SCOPES,
    SWITCHES,
    Function,
    is_function,
    namespace_name,
)
from .report import Notes
from .slicer import Slice
from .values import scalar

Statement = tuple[Any, ...]

NOTHING: Statement = ("block", 0, (), False)
_UNKNOWN: Expression = ("opaque", (0, 0))
_JUMPS = {f"{word}_statement": word for word in ("return", "break", "continue")} | {
    "throw_statement": "exit",
    "raise_statement": "exit",
}
_EXIT = re.compile(r"(?:\w+(?:\.|::))?(?:exit|abort)\s*\(")
_CALL = re.compile(r"\w+\s*\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\))*+\)")
_ANY_CALL = re.compile(r"\b(?!(?:if|for|while|switch|return)\b)\w++\s*\(")
_RECEIVER = re.compile(r"(?:\w+(?:\.|->|::))*$")


class Statements:
    def __init__(self, kept: Slice, notes: Notes) -> None:
        self._slice, self._outline, self._notes = kept, kept.outline, notes
        self._read = kept.outline.expressions
        self._text = kept.outline.skeleton
        self._bodies: dict[Function, tuple[list[Variable], Statement]] = {}
        self._drawing: dict[str, bool] = {}
        self._lowered: dict[str, Expression] = {}
        if kept.skipped:
            self._note_skipped(kept.skipped[0])

    def _note_skipped(self, at: int) -> None:
        advice = f"past {limits.WAYS_OUT} returns or idle branches, the rest are taken to rule nothing out."
        self._notes.add_once(self._outline.line(at), "simplified", advice)

    def program(self) -> Statement:
        """Everything outside functions."""
        return self._block(self._outline.root, scoped=False)

    def function(self, function: Function) -> tuple[list[Variable], Statement]:
        if function not in self._bodies:
            self._bodies[function] = parameters(self._read, function.node), self._body(function.node)
        return self._bodies[function]

    def _body(self, function: Node) -> Statement:
        read, body, line = self._read, child(function, "body"), self._line(function)
        if body and body.type == "arrow_expression_clause":
            return "jump", line, "return", self._returned(body)
        steps = []
        for part in function.named_children:
            for member in part.named_children if part.type == "field_initializer_list" else ():
                if not member.named_children:
                    continue
                span, values = read.span(member), read.all(member.named_children[-1])
                target = "member", span, ("name", span, "this"), read.text(member.named_children[0])
                value = values[0] if len(values) == 1 else ("list", span, values)
                steps.append(("do", self._line(member), ("assign", span, "", target, value)))
        return "block", line, (*steps, self._statement(body)), False

    def _returned(self, node: Node) -> Expression:
        """The value, converted to the type that its function returns."""
        value, function = self._read.lower(node), self._outline.function_at(node.start_byte)
        kind = type_of(self._read.text(child(function.node, "type", "returns") if function else None))
        return ("cast", value[1], kind, value) if scalar(kind.name) and not kind.sizes else value

    def _line(self, node: Node) -> int:
        return self._outline.line(node.start_byte)

    def _gap(self, start: int, end: int) -> list[Statement]:
        """Whether the code that is not replayed here draws. Defining a function does not."""
        if end - start < 4:
            return []
        if following := self._outline.function_after(start):
            end = min(end, following.start)
        if DRAW_CALL.search(self._text, start, end):
            return [("draw", 0, True)]
        may_draw = any(self._may_draw(call[1]) for call in OTHER_CALL.finditer(self._text[start:end]))
        return [("draw", 0, False)] if may_draw else []

    def _may_draw(self, name: str) -> bool:
        """Any function may, but for one in this file that calls nothing."""
        if name not in self._drawing:
            bodies = [self._read.text(child(one.node, "body")) for one in self._outline.named.get(name, ())]
            self._drawing[name] = not bodies or any(map(_ANY_CALL.search, bodies))
        return self._drawing[name]

    def _block(self, node: Node, scoped: bool, skip: int = 0) -> Statement:
        """The kept children after the first `skip`, and what the code between them may draw."""
        parts = self._slice.children(node)[0]
        steps: list[Statement] = []
        cases: list[Node] = []
        done = parts[skip - 1].end_byte if skip else node.start_byte
        for index in sorted(self._slice.kept.get(node.id, ())):
            part = parts[index]
            if part.type in CASES:  # a fragment of a switch
                cases.append(part)
            elif index >= skip:
                steps += [*self._gap(done, part.start_byte), self._statement(part, node)]
            done = max(done, part.end_byte)
        if cases:
            steps.append(self._cases(_UNKNOWN, cases, self._line(cases[0])))
        steps += self._gap(done, node.end_byte)
        return "block", 0, tuple(step for step in steps if step is not NOTHING), scoped

    def _statement(self, node: Node | None, parent: Node | None = None) -> Statement:
        if node is None:
            return NOTHING
        kind = node.type
        if node.id in self._slice.kept:
            return self._container(node)
        if parent is None and (kind in CONTAINERS or node.id not in self._slice.leaves):
            return "block", 0, tuple(self._gap(node.start_byte, node.end_byte)), False
        line, read = self._line(node), self._read
        if (node.has_error or kind != "expression_statement") and (rescued := self._rescued(node, parent)):
            return rescued
        if kind in ("break_statement", "continue_statement") and node.named_child_count:
            return "jump", line, f"{_JUMPS[kind]} {read.text(node.named_child(0))}", None
        if kind in _JUMPS:
            value = node.named_children[0] if kind == "return_statement" and node.named_children else None
            return "jump", line, _JUMPS[kind], value and self._returned(value)
        if kind == "goto_statement":
            return "jump", line, read.text(child(node, "label")), None
        if kind in DECLARATIONS:
            return "block", line, tuple(("do", line, step) for step in declarations(read, node)), False
        text = read.text(node)
        if _EXIT.match(text):
            return "jump", line, "exit", None
        if text not in self._lowered:
            is_wrapped = kind == "expression_statement" and node.named_child_count
            self._lowered[text] = read.lower(node.named_child(0) if is_wrapped else node)
        return "do", line, self._lowered[text]

    def _rescued(self, node: Node, parent: Node | None) -> Statement | None:
        """The fog calls in a statement that did not parse as a call, each read alone."""
        found = self._slice.sites_within(node.start_byte, node.end_byte)
        is_sound = not (found and _has_junk(node))
        is_loose = parent and parent.type == "ERROR" and not node.type.endswith(("statement", "expression"))
        is_misread = node.type == "declaration" and not re.search("=", self._read.text(node))
        if not found or (is_sound and not is_loose and not is_misread):
            return None
        steps = []
        for at in found:
            call, line = _CALL.match(self._text, at, at + 2000), self._outline.line(at)
            before = self._text[max(0, at - 80) : at]
            start = at - len(_RECEIVER.search(before)[0])  # type: ignore[index]
            expression = self._read.alone(start, call.end()) if call else _UNKNOWN
            if expression[0] == "call":
                steps.append(("do", line, expression))
                if not is_sound or is_loose:
                    self._notes.add(
                        line, "syntax_error", "the code here does not parse, so this call is read alone."
                    )
            elif not re.search(r"\w[ \t*]+$", before):  # a prototype is no mistake
                self._notes.add(line, "unreadable", "this call does not parse, and is left out.")
        return "block", 0, tuple(steps), False

    def _container(self, node: Node) -> Statement:
        kind, read, line = node.type, self._read, self._line(node)
        if is_function(node):
            function = self._outline.function_at(node.start_byte)
            if function and function.node == node:
                return NOTHING
            unknowns = [
                ("do", line, ("declare", (0, 0), name._replace(value=None)))
                for name in parameters(read, node)
            ]
            return "nested", line, ("block", line, (*unknowns, self._body(node)), True)
        if kind in CLASSES:
            define = "do", line, ("define", read.span(node), class_name(read, node), layout(read, node))
            body = child(node, "body")
            members = self._block(body, scoped=False) if body else NOTHING
            return "class", line, class_name(read, node), ("block", line, (define, members), False)
        if kind == "namespace_definition":
            return "namespace", line, namespace_name(read, node), self._bodies_of(node)
        if kind == "if_statement":
            return self._if(node)
        if kind in LOOPS:
            return self._loop(node)
        if kind in SWITCHES:
            body = child(node, "body")
            cases = [part for part in (body.named_children if body else ()) if part.type in CASES]
            cases = [part for part in cases if self._slice.holds(part)]
            return self._cases(read.field(node, "condition", "value", "subject"), cases, line)
        if kind in HANDLERS:
            return "if", line, ((_UNKNOWN, self._bodies_of(node)),)
        if kind == "labeled_statement":
            name, inner = read.text(node.named_children[0]), self._statement(node.named_children[-1])
            return "block", line, (("label", line, name), inner, ("label", line, f"break {name}")), False
        if kind == "fixed_statement":
            return "block", line, tuple(self._statement(part, node) for part in node.named_children), True
        if kind in BLOCKS:
            return self._block(node, scoped=kind in SCOPES and read.language != "python")
        if kind == "lambda_expression":
            return "nested", line, self._bodies_of(node)
        return self._bodies_of(node)

    def _bodies_of(self, node: Node) -> Statement:
        """The statements under a wrapper, such as try, with or a namespace."""
        parts = self._slice.children(node)[0]
        kept = self._slice.kept
        is_body = (part.id in kept or part.type.endswith(("_statement", "declaration")) for part in parts)
        steps = (self._statement(part) for part, take in zip(parts, is_body, strict=True) if take)
        return "block", 0, tuple(steps), False

    def _if(self, node: Node) -> Statement:
        arms: list[tuple[Expression | None, Statement]] = []
        waiting = [node]
        while waiting:  # a long chain of else-ifs is deep in the tree, and flat here
            part = waiting.pop()
            if part.type == "else_clause" and part.named_child_count:
                waiting.append(part.named_children[-1])
            elif part.type in ("if_statement", "elif_clause") and part.id in self._slice.kept:
                body = child(part, "consequence")
                if len(arms) < limits.WAYS_OUT or (body and self._slice.holds(body)):
                    arms.append((self._read.field(part, "condition"), self._statement(body)))
                else:
                    self._note_skipped(part.start_byte)
                waiting += reversed(part.children_by_field_name("alternative"))
            elif part.type != "elif_clause":
                arms.append((None, self._statement(part)))
        return "if", self._line(node), tuple(arms)

    def _loop(self, node: Node) -> Statement:
        read, line, body = self._read, self._line(node), self._statement(child(node, "body"))
        if read.language == "java" and (label := node.prev_named_sibling) and label.type == "identifier":
            body = "block", line, (body, ("label", line, f"continue {read.text(label)}")), False
        if source := child(node, "right", "value"):
            target = child(node, "left", "declarator", "name")
            if read.language == "python":
                return "each", line, read.lower(target), read.lower(source), body, False
            name, kind = read.text(target).strip("&* "), type_of(read.text(child(node, "type")))
            declare = "do", line, ("declare", read.span(node), Variable(name, Type(kind.name)))
            item = "name", read.span(target or node), name
            each = "each", line, item, read.lower(source), body, "&" in read.text(target)
            return "block", line, (declare, each), True
        starts = [part for field in ("initializer", "init") for part in node.children_by_field_name(field)]
        steps = tuple(("do", line, read.lower(part)) for part in node.children_by_field_name("update"))
        test = child(node, "condition")
        condition = read.lower(test) if test else ("const", (0, 0), 1)
        loop = "loop", line, condition, body, ("block", line, steps, False), node.type == "do_statement"
        first = (self._statement(part, node) for part in starts if part.is_named)
        return "block", line, (*first, loop), read.language != "python"

    def _cases(self, subject: Expression, cases: list[Node], line: int) -> Statement:
        arms = []
        for case in cases:
            heads = [part for part in case.named_children if re.search("label$|pattern$", part.type)]
            heads = heads or case.children_by_field_name("value")
            labels = [label for head in heads for label in _labels(head)]
            arms.append(
                (tuple(map(self._read.lower, labels)), self._block(case, scoped=False, skip=len(heads)))
            )
        return (
            "switch",
            line,
            subject,
            tuple(arms),
            bool(cases) and cases[0].type not in ("switch_rule", "case_clause"),
        )


def _has_junk(node: Node) -> bool:
    """Whether the parser skipped part of it; a missing semicolon is harmless."""
    waiting = [node]
    while waiting and not waiting[-1].is_error:
        waiting += [part for part in waiting.pop().children if part.has_error]
    return bool(waiting)


def _labels(node: Node) -> list[Node]:
    """The values of one case; none for the default."""
    if node.type.endswith(("switch_label", "pattern")):
        return [label for part in node.named_children for label in _labels(part)]
    return [node]

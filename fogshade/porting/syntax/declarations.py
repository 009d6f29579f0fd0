"""Reads what declares a variable, a parameter or an enumerator."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node as Parsed

from .expressions import Expressions
from .nodes import NOTHING, Assign, Call, Literal, Name, Node, Operation, Type
from .parsing import Code, child, declarators


class Declarations:
    def __init__(self, code: Code, reader: Expressions) -> None:
        self._code, self._quote, self._reader = code, code.quote, reader

    def declare(self, name: str, kind: Type, value: Node = NOTHING, words: Iterable[str] = ()) -> Assign:
        if "::" in name:  # a static member, declared in its class
            *_, owner, member = name.split("::")
            return Assign(name, (Name(name, (Name(owner, name=owner),), member), value))
        is_local = len(self._reader.scope.maps) > 1 and "extern" not in words
        target = Name(name, (), name, is_local, kind, frozenset(words))
        if is_local:
            self._reader.scope[name] = target
        return Assign(name, (target, value), target)

    def typed(self, holder: Parsed, declarator: Parsed) -> tuple[str, Type]:
        """The name and the type. A reference to a constant is read as a copy."""
        written, head = self._quote(child(holder, "type", "returns")), self._quote(holder)
        marks = re.sub(r"(?s)[={].*|\(.*\)", "", self._quote(declarator))
        if head.startswith(("ref ", "out ")):
            marks += "&"
        elif re.search(r"\bconst\b", re.split("[=({]", head)[0]):
            marks = marks.replace("&", "")
        return self._quote(declarators(declarator)[-1]), self._code.type(written, marks)

    def parameter(self, node: Parsed) -> Assign:
        text, named = self._quote(node), child(node, "declarator", "name")
        default = self._reader.read(node.children[-1]) if "=" in text and node.children else NOTHING
        name, kind = self.typed(node, named) if named else (re.split(r"[:=]", text)[0], Type())
        if text.startswith("*") or "..." in text:  # it takes the rest
            return self.declare("".join(re.findall(r"\w+", name)[-1:]), Type("..."))
        return self.declare(name, kind, default)

    def enumerators(self, body: Parsed) -> Iterator[Assign]:
        base: Node = Literal("0")
        offset = 0
        for part in body.named_children:
            if child(part, "value") or not part.type.startswith("enum"):  # an #if makes the rest unknown
                base, offset = self._reader.read(child(part, "value")), 0
            value = Operation("", (base, Literal(str(offset), value=offset)), "+")
            yield self.declare(self._quote(child(part, "name")), Type("int"), value, ["const"])
            offset += 1

    def read(self, node: Parsed) -> Iterator[Node]:
        holder = next((part for part in node.named_children if part.type == "variable_declaration"), node)
        head = self._code.text[node.start_byte : (child(holder, "type") or node).start_byte]
        listed = [part for part in holder.named_children if part.type == "variable_declarator"]
        if node.type == "property_declaration" and (named := child(node, "name")):
            yield self.declare(*self.typed(node, named), self._reader.read(child(node, "value")))
        for part in holder.children_by_field_name("declarator") or listed:
            given = part.children[-1] if part.child_count > 2 and part.children[-2].type == "=" else None
            if (following := part.next_sibling) and following.type in ("=", "initializer_list"):
                given = part.next_named_sibling  # a member's default
            given, (name, kind) = given or child(part, "value", "parameters"), self.typed(holder, part)
            words = {*re.findall(r"\w+", head), following.type if following else ""}
            words -= {"const"} if self._quote(part).startswith("*") else set()  # it can point elsewhere
            if given and (kind.is_reference or name.startswith("[")):  # other names for what it is given
                yield self._reader.garbled(given, r"\w+")
            if not (given and given.type in ("argument_list", "parameter_list")):
                yield self.declare(name, kind, self._reader.read(given), words)
            elif given.type == "argument_list" or "return" in self._reader.scope:  # and so is no prototype
                made = Call(name, (NOTHING, *self._reader.all(given)), kind.name)
                yield self.declare(name, kind, made, words)

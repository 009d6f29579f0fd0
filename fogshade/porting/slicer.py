"""Finds the statements that the fog depends on, so that only those are replayed.

It starts from the fog calls. Each name that a kept statement reads leads to the statements that may set it.
Keeping too much costs only time; what is not kept reads as known only at run time.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from . import limits
from .names import FILLS, SETTINGS, WRAPPER_CLASSES, WRAPPERS, constant, entry_point, wrapped_call
from .outline import BLOCKS, CASES, CONTAINERS, FUNCTIONS, LOOPS, SCOPES, SWITCHES, Function, Outline, kinds

# A function's roles.
FOG, SETS, WRITES = "makes fog calls", "sets fog parameters", "writes variables that the fog reads"

_WORD = re.compile(r"\b[A-Za-z_]\w*")
_READ = re.compile(r"(\.|->|::)?\b([A-Za-z_]\w*)")
_OPENING = re.compile(r"\s*\)?\s*\(")
_OTHER_STATE = re.compile(
    r"\b(?:GL_|D3DRS_|D3DRENDERSTATE_|EnableCap\.|HintTarget\.|RenderState\.)(?!\w*(?i:fog))"
)
_PART = r"(?:\s*+(?:(?:\.|->)\s*+\w++|\[[^\]\n]{0,80}+\]++)){0,8}"
_ASSIGNED = re.compile(
    _PART
    + r"(?:(?:\s*+,\s*+[\w.]++){0,16}+\s*+\)?\s*+|\s*+:[\w .\[\],]++)(?:[-+*/%|&^]|<<|>>|//|\*\*)?=(?!=)"
    r"|" + _PART + r"\s*+(?:\+\+|--)"
)
_METHOD_CALLED = re.compile(_PART + r"\s*\(")
_AGGREGATE = re.compile(r"\s*(?:[\[.]|->|=\s*(?:[{\[(]|new\b|[\w.]*(?:Buffer|array)))")
_WHOLE_VALUE = re.compile(_PART + r"\s*[,);\n]")
_TAKEN = re.compile(
    r"(?:\+\+|--|[(,=)]\s*&|&\s*\w+\s*[=:]|(?:in|ile|eam|ss)\s*>>(?:[\w\s.]+>>)*|\b(?:ref|out|as|for|for\s[\w\s,(]*,))[\s(]*$"
)
_REDECLARED = re.compile(
    r"(?:\b(?!(?:return|else|new|do|case|goto|def|in|and|or|not|if|import)\b)\w++|[\]>])[ \t]+[*&]?$"
)
_OWN_MEMBER = re.compile(r"(?:(\w*)[\])]?\s*(?:\.|->))\s*$")
_TYPE_BEFORE = re.compile(r"\b(\w++)[ \t*&>]++$")
_RETURN = re.compile(r"\b(?:return|throw|raise|exit|abort|goto\s+(\w+))\b")
_BREAK = re.compile(r"\b(?:break|continue)\b")
_BREAKABLE = LOOPS | SWITCHES | CASES | {"labeled_statement"}
_REFERENCE = re.compile(r"[^(]{0,200}\([^)]{0,400}[&*\[]")
_CALLEE = re.compile(r"\b(\w++)\s*+\([^()]*+$")
_FIRST_ARGUMENT = re.compile(r"\b(\w++)\s*+\([\s\w.]*+$")
_NEVER_SET = kinds("""
    this self cls const static void new if else for while return public private protected final case default
    in not and or var auto def sizeof struct bool boolean int float double GLfloat GLint GLenum DWORD""")


class Slice:
    """`kept` maps each container node's id to the positions, among `children`, of those to replay."""

    def __init__(self, outline: Outline) -> None:
        self.outline, self._text = outline, outline.skeleton
        self.kept: dict[int, set[int]] = {}
        self.leaves: dict[int, int] = {}  # by id, a place in each kept statement that holds no others
        self.wrappers: dict[
            str, str
        ] = {}  # functions from elsewhere that are handed a setting, and their calls
        self.names: set[str] = set()  # that kept statements read
        self.spans: list[tuple[int, int]] = []  # of the kept statements and headers
        self._children: dict[int, tuple[list[Node], list[int]]] = {}
        self._places: dict[str, list[int]] = defaultdict(list)
        for word in _WORD.finditer(self._text):
            self._places[word[0]].append(word.start())
        self._marks: list[int] = []
        self._wants: list[tuple[Function | None, str]] = []
        self._wanted: set[tuple[Function | None, str]] = set()
        self._locals: dict[tuple[Function, str], bool] = {}
        self._trail = [(outline.root, 0, len(self._text))]  # the containers around the last mark
        self._put_off: list[int] = []
        self.sites = self._find_sites()  # where fog calls begin
        self._close()
        self.skipped = self._keep_nearby()  # where the ways out that are not followed begin
        self.fog_classes = {function.owner for function in outline.functions if FOG in function.roles} - {""}

    def _close(self) -> None:
        while self._marks or self._wants:
            if self._marks:
                self._keep(self._marks.pop())
            else:
                self._follow(*self._wants.pop())

    def _keep_ways_out(self, places: list[int]) -> None:
        """Jumps and idle cases only rule paths out, so of very many the later ones are put off."""
        self._marks += places[: limits.WAYS_OUT]
        self._put_off += places[limits.WAYS_OUT :]

    def _keep_nearby(self) -> list[int]:
        """Keep the ways out that were put off and lie next to kept code. Gives the rest."""
        places, self._put_off = sorted(self._put_off), []
        indices = {bisect_left(places, start) for start in self.leaves.values()} if places else ()
        near = {at for index in indices for at in places[max(0, index - 4) : index + 4]}
        self._marks += sorted(near)
        self._close()
        return [at for at in places if at not in near] + self._put_off

    def children(self, node: Node) -> tuple[list[Node], list[int]]:
        """A node's named children, and where each starts."""
        if node.id not in self._children:
            parts = node.named_children
            self._children[node.id] = parts, [part.start_byte for part in parts]
        return self._children[node.id]

    def holds(self, node: Node) -> bool:
        return node.id in self.kept or node.id in self.leaves

    def sites_within(self, start: int, end: int) -> list[int]:
        return self.sites[bisect_left(self.sites, start) : bisect_left(self.sites, end)]

    def _find_sites(self) -> list[int]:
        text, found = self._text, defaultdict(list)
        for name, places in self._places.items():
            if name not in WRAPPERS and not entry_point(name, "gl"):
                continue
            for at in places:
                opening = _OPENING.match(text, at + len(name))
                if not opening or self._is_definition(at, name):
                    continue
                before = self._before(at)
                if name in WRAPPERS:
                    call = WRAPPERS[name][0] if before[:-1].endswith(WRAPPER_CLASSES) else None
                else:
                    call = entry_point(name) or entry_point(name, before.rpartition(" ")[2])
                arguments = text[opening.end() : opening.end() + 120].partition(")")[0]
                if call in ("glEnable", "glDisable", "glHint", "SetRenderState"):
                    if _OTHER_STATE.search(arguments) and not re.search("(?i)fog", arguments):
                        continue
                    call = "switch" if call != "SetRenderState" or "ENABLE" in arguments else call
                elif call == "SetTransform" and "PROJECTION" not in arguments:
                    continue
                found[call].append(at)
        for call, at in self._find_wrapped():
            found[call].append(at)
        local = [
            at
            for call in ("glPushAttrib", "glPopAttrib", "SetFVF", "SetVertexShader")
            for at in found.pop(call, ())
        ]
        begins, ends = (sorted(found.pop(call, ())) for call in ("glBegin", "glEnd"))
        found.pop(None, None)
        for call, places in found.items():
            for at in places:
                self._mark(at, FOG, *(() if call in ("switch", "depthcue") else (SETS,)))
        sites = sorted(at for call, places in found.items() if call != "SetTransform" for at in places)
        self._marks += [at for at in local if not (owner := self.outline.function_at(at)) or owner.roles]
        for begin in begins:  # glBegin matters only where a fog call comes before its glEnd
            end = ends[index] if (index := bisect_right(ends, begin)) < len(ends) else begin
            if bisect_right(sites, begin) < bisect_right(sites, end):
                self._marks += [begin, end]
        return sites

    def _find_wrapped(self) -> Iterator[tuple[str, int]]:
        """Calls such as set_state(D3DRS_FOGEND, 9), to functions that the file does not define."""
        for setting in SETTINGS:
            for at in self._places.get(setting, ()):
                callee = _FIRST_ARGUMENT.search(before := self._before(at))
                if (
                    callee
                    and callee[1] not in self.outline.named
                    and (call := wrapped_call(callee[1], setting))
                ):
                    self.wrappers[callee[1]] = call
                    yield "switch" if setting == "GL_FOG" else call, at - len(before) + callee.start()

    def _is_definition(self, at: int, name: str) -> bool:
        function = self.outline.function_at(at)
        return bool(function and function.name == name and self._within(name, function)[0] == at)

    def _within(self, name: str, function: Function) -> list[int]:
        places = self._places.get(name, [])
        return places[bisect_left(places, function.start) : bisect_left(places, function.end)] or [-1]

    def _mark(self, at: int, *roles: str) -> None:
        """Keep the statement here. Its function takes on `roles`, and so do all that call it."""
        waiting = [at]
        while waiting:
            self._marks.append(at := waiting.pop())
            function = self.outline.function_at(at)
            if not function or function.roles.issuperset(roles):
                continue
            is_first = not any(twin.roles.issuperset(roles) for twin in self.outline.named[function.name])
            function.roles.update(roles)
            if is_first:
                waiting += self._calls(function.name)

    def _calls(self, name: str) -> list[int]:
        is_class = name in self.outline.class_names
        calls = [
            at
            for at in self._places.get(name, ())
            if _OPENING.match(self._text, at + len(name))
            and not self._is_definition(at, name)
            and not self.outline.declares(at)
        ]
        callers = [at for at in calls if getattr(self.outline.function_at(at), "name", None) != name]
        is_called = not is_class and any(self._is_own(at) for at in callers)
        for function in self.outline.named[name]:
            function.mentioned, function.called = bool(callers), is_called
        return [] if entry_point(name) else calls

    def _keep(self, at: int) -> None:
        function = self.outline.function_at(at)
        if function and not function.kept:
            self._keep_function(function)
        trail = self._trail  # marks come in runs, so the next is seldom far from the last
        while len(trail) > 1 and not trail[-1][1] <= at < trail[-1][2]:
            trail.pop()
        node = trail[-1][0]
        while True:
            parts, starts = self.children(node)
            if node.id not in self.kept:
                self.kept[node.id] = set()
                self._open(node, parts)
            index = bisect_right(starts, at) - 1
            if index < 0 or at >= parts[index].end_byte:
                return
            self.kept[node.id].add(index)
            node = parts[index]
            if node.type not in CONTAINERS and not self._holds_block(node, at):
                if node.id not in self.leaves:
                    self.leaves[node.id] = at
                    self._read(node)
                return
            trail.append((node, node.start_byte, node.end_byte))

    def _holds_block(self, node: Node, at: int) -> bool:
        """Whether `at` lies in the body of a lambda or an anonymous class within this statement."""
        if self._text.find("{", node.start_byte, at) < 0:
            return False
        inner = node.named_descendant_for_byte_range(at, at + 1)
        while inner and inner != node and inner.type not in SCOPES:
            inner = inner.parent
        return bool(inner and inner.type in SCOPES)

    def _open(self, node: Node, parts: list[Node]) -> None:
        """A container is kept: so are its header, its other cases and the jumps that leave it."""
        kind = node.type
        if kind in _BREAKABLE:
            jumps = _BREAK.finditer(self._text, node.start_byte, node.end_byte)
            self._keep_ways_out([jump.start() for jump in jumps])
        has_header = kind in CONTAINERS and kind not in BLOCKS and kind not in FUNCTIONS
        arms = []
        for part in parts:
            if (inner := part.type) in CASES or inner == "elif_clause":
                arms.append(part.start_byte)
            elif has_header and inner not in CONTAINERS and not inner.endswith("_statement"):
                self._read(part)
        if arms:
            self._keep_ways_out(arms)

    def _keep_function(self, function: Function) -> None:
        function.kept = True
        self._marks.append(function.start)
        jumps = list(_RETURN.finditer(self._text, function.start, function.end))
        self._keep_ways_out([jump.start() for jump in jumps if not jump[1]])
        for label in dict.fromkeys(jump[1] for jump in jumps if jump[1]):
            self._marks += self._within(label, function)
        body = function.node.child_by_field_name("body")
        end = body.start_byte if body and body.type != "arrow_expression_clause" else function.end
        for word in _WORD.findall(self._text, function.start, end):
            if word != function.name:
                self._want(function, word)

    def _read(self, node: Node) -> None:
        start, end = node.start_byte, node.end_byte
        self.spans.append((start, end))
        function = self.outline.function_at(start)
        for dot, name in _READ.findall(self._text, start, end):
            self._want(None if dot else function, name)

    def _want(self, function: Function | None, name: str) -> None:
        if (function, name) not in self._wanted:
            self._wanted.add((function, name))
            if name not in _NEVER_SET:
                self._wants.append((function, name))

    def _follow(self, function: Function | None, name: str) -> None:
        self.names.add(name)
        if function and self.is_local(function, name):
            places = self._within(name, function)
            self._marks += [places[0], *self._writes(name, places)]
        elif function:
            self._want(None, name)
        elif not entry_point(name):
            self._follow_global(name)

    def _follow_global(self, name: str) -> None:
        for helper in self.outline.named.get(name, ()):
            if not helper.kept and self._text.count("\n", helper.start, helper.end) <= limits.HELPER_LINES:
                self._keep_function(helper)
        outside: list[int] = []
        inside: list[int] = []
        places = self._places.get(name, [])
        for at in places if constant(name) is None else places[:1]:  # a constant is at most declared again
            (inside if self.outline.function_at(at) else outside).append(at)
        writers: dict[Function, list[int]] = defaultdict(list)
        for at in self._writes(name, inside, outside):
            function = self.outline.function_at(at)
            if function and (self._before(at)[-1:] in (".", ">") or not self.is_local(function, name)):
                writers[function].append(at)
        is_volatile = sum(FOG not in function.roles for function in writers) > limits.WRITERS
        for function, found in writers.items():
            for at in found if FOG in function.roles or not is_volatile else ():
                self._mark(at, WRITES)
        for at in self._foreign_writes(name, places)[: limits.WRITERS]:
            self._mark(at, WRITES)
        if not is_volatile:
            self._marks += self._writes(name, outside, inside)
            if (
                constant(name) is None and name not in self.outline.named
            ) or name in self.outline.class_names:
                self._marks += [at for at in outside[: limits.MENTIONS] if self.outline.declares(at)]

    def _foreign_writes(self, name: str, places: list[int]) -> list[int]:
        """Where a member of this name is assigned through what may be an object of the file's classes."""
        classes = self.outline.class_names
        found = []
        for at in places if classes else ():
            if self._is_own(at) or not _ASSIGNED.match(self._text, at + len(name)):
                continue
            receiver = _OWN_MEMBER.search(self._before(at))
            mentions = self._places.get(receiver[1], ())[:16] if receiver else ()
            types = (_TYPE_BEFORE.search(self._before(place)) for place in mentions)
            if self.outline.language == "python" or any(kind and kind[1] in classes for kind in types):
                found.append(at)
        return found

    def _before(self, at: int) -> str:
        return self._text[max(0, at - 40) : at]

    def _is_own(self, at: int) -> bool:
        """Whether the word here is a bare name or this object's member, not some other object's."""
        if self._text[at - 1 : at] not in (".", ">"):
            return True
        member = _OWN_MEMBER.search(self._before(at))
        return not member or member[1] in ("this", "self", "cls") or member[1] in self.outline.class_names

    def _writes(self, name: str, places: list[int], elsewhere: list[int] | None = None) -> list[int]:
        """The places where the variable is assigned, or handed to something that could change it."""
        text, size = self._text, len(name)
        sample = places[:64] + (elsewhere or [])[:64]
        # A name that the file never gives a value, such as GL11 or math, is no array of its own.
        is_aggregate = any(_AGGREGATE.match(text, at + size) for at in sample) or "olor" in name
        is_aggregate |= any(self._before(at).rstrip().endswith(("3_t", "4_t")) for at in sample)
        is_variable = any(
            _ASSIGNED.match(text, at + size) or _REDECLARED.search(self._before(at)) for at in sample
        )

        def may_write(at: int) -> bool:
            end, before = at + size, self._before(at)
            previous, following = before.rstrip(" \t")[-1:], text[end : end + 1]
            if _ASSIGNED.match(text, end):
                return True
            if following in (".", "-") and is_variable and _METHOD_CALLED.match(text, end):
                return True
            if previous in ("(", ",", "=") and _WHOLE_VALUE.match(text, end):
                if is_variable and (is_aggregate or self._takes_reference(before)):
                    return True
            elif following in ("(", "{") and previous in (":", ",") and self.outline.language == "c":
                node = self.outline.root.named_descendant_for_byte_range(at, end)
                return bool(node and node.type == "field_identifier")  # in a constructor's initialiser list
            elif following in ("(", "{", ";", "[") and _REDECLARED.search(before):
                return name not in self.outline.named
            return (previous in "&+-(,=>:" or previous.isalpha()) and bool(_TAKEN.search(before))

        return [at for at in places if may_write(at) and self._is_own(at)]

    def _takes_reference(self, before: str) -> bool:
        """Whether this is an argument to a function that may write through it."""
        if not (callee := _CALLEE.search(before)):
            return False
        if functions := self.outline.named.get(callee[1]):
            return any(_REFERENCE.match(self._text, function.start) for function in functions[:4])
        return self.outline.language == "c" and bool(FILLS.match(callee[1]))

    def is_local(self, function: Function, name: str) -> bool:
        if (function, name) not in self._locals:
            text = self._text
            places = (at for at in self._within(name, function) if at >= 0 and text[at - 1] not in ".>")
            first = next(places, None)
            is_local = first is not None and name != function.name and self.outline.declares(first)
            if first is not None and self.outline.language == "python" and not is_local:
                before = self._before(first)
                is_bound = re.match(
                    r"[\w\s,)]*=(?!=)|\s*:[^\n=]*=", text[first : first + 200]
                ) or _TAKEN.search(before)
                is_local = bool(is_bound) and not re.search(r"\bglobal\b[\w ,]*$", before)
            self._locals[function, name] = is_local
        return self._locals[function, name]

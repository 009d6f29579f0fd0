"""What is sure of a global or a member wherever it is read: the same value from every write in the input."""

from dataclasses import replace

from .. import limits
from ..findings import Findings
from ..syntax.nodes import NOTHING, Assign, Block, Node
from ..syntax.outline import Unit
from ..syntax.program import Program, Variable
from .kinds import Array, Unknown, Value, blurred, joined
from .runs import Run
from .slices import Foggy, touched


class Variables:
    def __init__(self, program: Program) -> None:
        self._program, self._values, self._depth = program, dict[Variable, Value](), 0

    def lasting(self, variable: Variable) -> tuple[Value, str]:
        """Its value, and its name if code outside the input could change it."""
        name, home = variable.name, variable.unit
        if not home or (variable not in self._values and self._depth == limits.VARIABLE_DEPTH):
            return Unknown(name), ""
        if variable not in self._values:
            self._values[variable] = Unknown(name)  # while it depends on itself
            self._depth += 1
            self._values[variable] = self._written(variable, home)
            self._depth -= 1
        is_hidden = variable.private_to or variable.declared.is_constant or home.source.language == "python"
        return self._values[variable], "" if is_hidden or self._program.is_whole else home.qualified(name)

    def _written(self, variable: Variable, home: Unit) -> Value:
        name, program, values = variable.name, self._program, list[Value]()
        is_fixed = variable.declared.is_constant and _sets(home.body, name)
        files = [home.source] if is_fixed or variable.private_to else program.files_writing(name, home)
        units = [home] if is_fixed else program.units_with(name, files or [home.source])
        is_sure = bool(files) and len(units) <= 4 * limits.WRITERS
        units = [one for one in units if (is_sure or not one.name) and name in touched(one.body)]
        firsts = [one for one in units if self._initialises(one, name)]
        is_sure = is_sure and bool(firsts) and len(units) <= limits.WRITERS
        for unit in dict.fromkeys(firsts + units if is_sure else (firsts + units)[:2]):
            (run := Run(program, self.lasting, Foggy(set()), Findings())).replay(unit, variable)
            values += [value for one, value in run.memory.writes if one == variable]
            seen = blurred(values[0] if values else None, name)  # each writer gives only its own items
            self._values[variable] = replace(seen, items=()) if isinstance(seen, Array) else seen
        value = joined(values or [Unknown(name)], name, is_partial=True)
        return value if is_sure else blurred(value, name)

    def _initialises(self, unit: Unit, name: str) -> bool:
        """Whether it sets a name before all else runs; of a constructor, whether every one does."""
        if (unit.name,) != unit.scope[-1:]:
            is_field = unit.is_member and unit.code.quote(unit.node).startswith(f"{name}:")  # of a dataclass
            return unit.name in ("", "static") and _sets(unit.body, name) and not is_field
        rivals = self._program.units_with(unit.name, [unit.source])
        return all(_sets(one.body, name) for one in rivals if one.name == unit.name)


def _sets(node: Node, name: str) -> bool:
    """Whether it always does."""
    if isinstance(node, Block):
        return any(_sets(part, name) for part in node.parts)
    return isinstance(node, Assign) and node.parts[1] is not NOTHING and name in node.parts[0].names

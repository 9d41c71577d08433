"""Decides what is run. All that the student wrote is; the handout's unchanged cells only where they could matter."""

import re
from dataclasses import dataclass

from ex8.parts import Task
from ex8_staff.model.work import Cell
from ex8_staff.running.messages import Job
from ex8_staff.running.statements import Statement, blocks

# Code that uses one of these can reach a name without mentioning it.
INDIRECT = {"globals", "locals", "vars", "eval", "exec", "__main__", "user_ns"}
# A call whose result is dropped may change its owner, as xs.append(1) does, or an argument, as shuffle(xs) does.
BARE_CALL = re.compile(r"^[ \t]*(\w+)((?:\[.*?]|\.\w+)*)\(", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    """Statements that an error cuts short."""

    statements: list[Statement]
    is_handout: bool


@dataclass(frozen=True, eq=False)
class _Unit:
    """What is run or skipped together in a handout's cell: one import, or all its other statements."""

    positions: list[int]  # in the cell
    sets: set[str]
    mentions: set[str]
    passes_on: set[str]  # the variables that it may hand to a bare call


class Handout:
    """Its cells are analysed once, before any child is forked."""

    def __init__(self, tasks: list[Task], given_cells: dict[str, str]) -> None:
        self.tasks = {task.id: task for task in tasks}
        self.answers = {task.name for task in tasks}
        self._cells: list[list[Statement]] = []
        variables: set[str] = set()
        for source, name in given_cells.items():
            [statements] = blocks(Cell(f"cell '{name}' of the handout", source))
            self._cells.append(statements)
            for statement in statements:
                if not statement.is_import:
                    variables |= statement.sets
        self._units = [_units(statements, variables) for statements in self._cells]

    def plan(self, job: Job) -> list[Block]:
        """What to run, in order."""
        skipped = self._skipped(job)
        planned = []
        for cell in job.cells:
            if isinstance(cell, Cell):
                for statements in blocks(cell, job.generous):
                    planned.append(Block(statements, is_handout=False))
                continue
            positions = []
            for unit in self._units[cell]:
                if unit not in skipped:
                    positions += unit.positions
            if positions:
                kept = [self._cells[cell][position] for position in sorted(positions)]
                planned.append(Block(kept, is_handout=True))
        return planned

    def _skipped(self, job: Job) -> set[_Unit]:
        """A unit is skipped unless it sets a name that the student's code, or a unit that runs, mentions."""
        written: list[Statement] = []
        skipped: set[_Unit] = set()
        for cell in job.cells:
            if isinstance(cell, Cell):
                for statements in blocks(cell, job.generous):
                    written += statements
            else:
                skipped.update(self._units[cell])

        wanted = set(self.answers)
        if any(task.is_variable for task in self.tasks.values()):
            wanted.add("grader")  # a variable counts as it is when it is registered
        wanted.update(path.removesuffix(".py") for path in job.modules)
        read_by_functions: set[str] = set()
        for statement in written:
            wanted |= statement.mentions
            if statement.is_definition:
                read_by_functions |= statement.mentions
        if wanted & INDIRECT or any(statement.text.startswith("%run -i") for statement in written):
            return set()

        while True:
            # Plots are bare calls too, and slow. So an argument counts only if a function of the student's reads it.
            needed = {unit for unit in skipped if unit.sets & wanted or unit.passes_on & read_by_functions}
            if not needed:
                return skipped
            skipped -= needed
            for unit in needed:
                wanted |= unit.mentions


def _units(statements: list[Statement], variables: set[str]) -> list[_Unit]:
    units = []
    others = []
    for position, statement in enumerate(statements):
        if statement.is_import:
            units.append(_unit(statements, [position], variables))
        else:
            others.append(position)
    units.append(_unit(statements, others, variables))
    return units


def _unit(statements: list[Statement], positions: list[int], variables: set[str]) -> _Unit:
    unit = _Unit(positions, sets=set(), mentions=set(), passes_on=set())
    for position in positions:
        statement = statements[position]
        unit.sets.update(statement.sets)
        unit.mentions.update(statement.mentions)
        if statement.is_import:  # after `from matplotlib import pyplot`, a bare `import matplotlib` has pyplot too
            unit.sets.add(statement.package)
        for owner, method in BARE_CALL.findall(statement.text):
            unit.passes_on.update(statement.mentions & variables)
            if method and owner in variables:
                unit.sets.add(owner)
    return unit

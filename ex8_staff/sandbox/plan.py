"""Decides what is run. All of the student's own code is; the handout's unchanged cells only where they could matter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ex8.parts import Task
from ex8_staff.model.work import Cell
from ex8_staff.sandbox.protocol import Job
from ex8_staff.sandbox.statements import Statement, blocks

# Code that uses one of these can reach a name without mentioning it.
INDIRECT = {"globals", "locals", "vars", "eval", "exec", "__main__", "user_ns"}
# A call whose result is dropped may change its owner, as xs.append(1) does, or an argument, as shuffle(xs) does.
BARE_CALL = re.compile(r"^[ \t]*(\w+)((?:\[.*?]|\.\w+)*)\(", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    statements: list[Statement]
    is_handout: bool


@dataclass(frozen=True, eq=False)
class _Unit:
    """What is run or skipped together: an import, or all the other statements of a cell."""

    positions: tuple[int, ...]
    sets: frozenset[str]
    mentions: frozenset[str]
    passes_on: frozenset[str]  # the data that it may hand to such a call


class Handout:
    """Its cells are analysed once, before any child is forked."""

    def __init__(self, tasks: list[Task], names: dict[str, str]) -> None:
        self.tasks = {task.name: task for task in tasks}
        cells = (Cell(f"cell '{name}' of the handout", source) for source, name in names.items())
        self._statements = [blocks(cell)[0] for cell in cells]
        everything = [statement for statements in self._statements for statement in statements]
        data = {name for s in everything if not s.is_import for name in s.sets}
        self._units = [list(_units(statements, data)) for statements in self._statements]

    def plan(self, job: Job) -> list[Block]:
        """An unchanged cell is skipped unless it sets a name that the student's code, or a cell that runs, mentions."""
        own = [s for cell in job.cells if isinstance(cell, Cell) for block in blocks(cell, job.generous) for s in block]
        wanted = {*self.tasks, *(path.removesuffix(".py") for path in job.modules)}.union(*(s.mentions for s in own))
        needs_all = not INDIRECT.isdisjoint(wanted) or any(s.text.startswith("%run -i") for s in own)
        skipped = {unit for cell in job.cells if isinstance(cell, int) for unit in self._units[cell]}
        # Plots are such calls too, and slow. So an argument counts only if one of the student's functions reads it.
        read = set().union(*(s.mentions for s in own if s.is_definition))
        while needed := {unit for unit in skipped if needs_all or unit.sets & wanted or unit.passes_on & read}:
            wanted = wanted.union(*(unit.mentions for unit in needed))
            skipped -= needed

        planned = []
        for cell in job.cells:
            if isinstance(cell, Cell):
                planned += [Block(block, False) for block in blocks(cell, job.generous)]
            elif kept := sorted(p for unit in self._units[cell] if unit not in skipped for p in unit.positions):
                planned.append(Block([self._statements[cell][position] for position in kept], True))
        return planned


def _units(statements: list[Statement], data: set[str]) -> Iterator[_Unit]:
    imports = [(position,) for position, statement in enumerate(statements) if statement.is_import]
    others = tuple(position for position, statement in enumerate(statements) if not statement.is_import)
    for positions in (*imports, others):
        members = [statements[position] for position in positions]
        sets, mentions = (name for s in members for name in s.sets), (name for s in members for name in s.mentions)
        owners = {owner for s in members for owner, method in BARE_CALL.findall(s.text) if method}
        passed = {name for s in members if BARE_CALL.search(s.text) for name in s.mentions}
        # After `from matplotlib import pyplot`, a bare `import matplotlib` has pyplot too.
        packages = {s.package for s in members if s.is_import}
        yield _Unit(
            positions, frozenset({*sets, *packages, *data & owners}), frozenset(mentions), frozenset(data & passed)
        )

"""Picks out of a notebook the statements that one function needs, as a run from top to bottom would leave it."""

import re
import threading
import warnings
from dataclasses import dataclass

from ex8.parts import TASKS
from ex8_staff.sandbox.job import Step
from ex8_staff.submissions.read import Cell
from ex8_staff.submissions.statements import ANY_NAME, Statement, statements

MAX_PASSES = 50  # each follows one more level of helpers that call helpers
REGISTRATION = re.compile(r"(?:grader\[\d\] *= *)+(\w+)")
_PARSING = threading.Lock()  # neither the parser nor the warning filters are safe across threads


@dataclass(frozen=True)
class Program:
    steps: tuple[Step, ...]
    defined: bool
    broken_latest: Step | None  # the last definition, if its cell has a syntax error
    as_defined: tuple[Step, ...]  # the steps if the notebook ended at that definition; none if they are the same
    registered: dict[int, str]  # the name that `grader[part] = name` last gave each part

    @property
    def code(self) -> str:
        return "\n".join(step.code for step in self.steps)


def extract(cells: list[Cell]) -> dict[str, Program]:
    with _PARSING, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as for an invalid escape in a student's string
        placed = [(cell, statement) for cell in cells for statement in statements(cell.source)]
    everything = [statement for _, statement in placed]
    changes = _changes(everything)
    registered = {
        int(part): match[1]
        for statement in everything
        if "grader" in statement.alters and (match := REGISTRATION.match(statement.code))
        for part in re.findall(r"\[(\d)\]", match[0])
    }

    def program(name: str) -> Program:
        needed = _needed(name, everything, changes)
        steps = tuple(_step(*placed[index]) for index in needed)
        last = next((index for index in reversed(needed) if name in everything[index].binds), None)
        if last is None:
            return Program(steps, False, None, (), registered)
        shorter = _needed(name, everything[: last + 1], changes) if needed[-1] > last else []
        broken = _step(*placed[last]) if everything[last].syntax_error else None
        return Program(steps, True, broken, tuple(_step(*placed[index]) for index in shorter), registered)

    return {name: program(name) for name in TASKS}


def _changes(everything: list[Statement]) -> list[set[str]]:
    """The names whose values each statement may change."""
    imported = {name for s in everything if s.is_import for name in s.binds}
    variables = {name for s in everything if not (s.is_import or s.is_definition) for name in s.binds}
    # Calls of the three functions are the student trying them out, or training.
    helpers = {name: s for s in everything if s.is_definition for name in s.binds if name not in TASKS}
    changes = []
    for statement in everything:
        changed = statement.binds | statement.alters | (statement.receivers - imported)
        for name in statement.reads & helpers.keys():
            changed |= helpers[name].changes_later - imported
            if helpers[name].alters_arguments:
                changed |= statement.reads & variables
        changes.append(changed)
    return changes


def _needed(function: str, everything: list[Statement], changes: list[set[str]]) -> list[int]:
    """Walk backwards, keeping each statement that changes a name which is still wanted."""
    helpers = {name for s in everything if s.is_definition for name in s.binds}
    wanted_by_calls: set[str] = set()
    for _ in range(MAX_PASSES):
        wanted, kept = {function, ANY_NAME} | wanted_by_calls, []
        for index in reversed(range(len(everything))):
            statement = everything[index]
            if not changes[index].isdisjoint(wanted):
                kept.append(index)
                if statement.cannot_fail:  # otherwise an earlier value may be the one that stands
                    wanted -= statement.binds
                wanted |= statement.reads
                if not statement.reads.isdisjoint(helpers):  # it may call one, with the values of that moment
                    wanted |= wanted_by_calls
        later = {name for index in kept for name in everything[index].reads_later}
        if later <= wanted_by_calls:
            break
        wanted_by_calls |= later
    return kept[::-1]


def _step(cell: Cell, statement: Statement) -> Step:
    offset, error = cell.first_line - 1, ""
    if statement.syntax_error:
        error = f"{cell.place}, line {statement.syntax_error[0] + offset}: {statement.syntax_error[1]}"
    shown_line = (
        statement.code.split("\n")[max(statement.syntax_error[0] - statement.line, 0) :][:1]
        if statement.syntax_error
        else []
    )
    return Step(
        cell.place,
        statement.line + offset,
        statement.code,
        tuple(sorted(statement.binds)),
        error,
        "".join(shown_line).strip(),
    )

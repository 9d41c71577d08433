"""Cuts a part's results into goals, which can be met one at a time.

An answer with two slips has no single edit that makes it right. But one edit may mend `mu`, and another `sigma2`.
"""

from dataclasses import dataclass

import numpy as np

from ex8.judging.compare import matches, objection, rules_for
from ex8.judging.key import Case, Key, Results
from ex8.parts import Array, Part
from ex8.values.generic import differences, fields_of
from ex8.values.numbers import wrong_entries
from ex8.values.whole import as_floats

MAX_FIELDS = 12


@dataclass(frozen=True)
class Goal:
    """To get one result right, or one table or field of it. For a part with a custom test, it is the whole part."""

    part: Part
    output: int | None = None
    table: str = ""  # as the exercise's `show` hook names it
    field: str = ""  # the step to it, as in ['W2']


def goals_of(key: Key, part: Part) -> list[Goal]:
    if key.custom_test(part):
        return [Goal(part)]
    goals = []
    for output in part.outputs:
        pieces = [Goal(part, output, table=table) for table in _tables_of(key, output)]
        pieces = pieces or [Goal(part, output, field=step) for step in _fields_of(key, output)]
        goals += pieces if len(pieces) > 1 else [Goal(part, output)]
    return goals


def _tables_of(key: Key, output: int) -> list[str]:
    first = key.cases[0]
    if "show" not in key.hooks or first.expected[output] is None:
        return []
    return list(_tables(key, output, first.expected[output], first))


def _fields_of(key: Key, output: int) -> list[str]:
    """Only of a dict or a tuple that has the same ones in every case."""
    results = [case.results[output] for case in key.cases]
    if not all(isinstance(result, (dict, tuple)) and len(result) <= MAX_FIELDS for result in results):
        return []
    steps = {tuple(fields_of(result)) for result in results}
    return list(steps.pop()) if len(steps) == 1 else []


def is_met(key: Key, goal: Goal, case: Case, results: Results) -> bool:
    if goal.output is None:
        return not objection(key, goal.part, case.number, results)
    got = results[goal.output]
    rules = rules_for(goal.part, case)
    if goal.field:
        found = differences(case.results[goal.output], got, rules, ())
        return all(difference.path and difference.path[0] != goal.field for difference in found)
    if not goal.table:
        return matches(got, goal.part, case, goal.output)

    numbers = as_floats(got)
    expected = case.expected[goal.output]
    if numbers is None or numbers.shape != expected.shape:
        return False
    wrong = wrong_entries(expected, numbers, rules)
    if wrong.all():  # as after most edits, and then there is no need to cut it into tables
        return False
    return not np.any(_tables(key, goal.output, wrong, case).get(goal.table, False))


def _tables(key: Key, output: int, value: Array, case: Case) -> dict[str, Array]:
    return key.shown(key.task.outputs[output], value, case.number)

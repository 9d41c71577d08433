"""Cuts a part's results into goals, which can be met one at a time.

An answer with two slips has no single edit that makes it right. But one edit may mend `mu`, and another `sigma2`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ex8.judging.compare import matches, objection, rules_for
from ex8.judging.key import Case, Key, Results
from ex8.parts import Array, Part
from ex8.values.generic import Difference, Path, differences, fields_of, items_in
from ex8.values.numbers import wrong_entries
from ex8.values.tables import Table
from ex8.values.whole import as_floats

MAX_FIELDS = 12
ANY_STEP = "[…]"


@dataclass(frozen=True)
class Goal:
    """To get one result right, or one table or field of it. For a part with a custom test, it is the whole part."""

    part: Part
    output: int | None = None
    table: str = ""  # as the exercise's `show` hook names it
    path: Path = ()  # the steps to the field

    @property
    def field(self) -> str:
        """The last step to it, as in ['W2']."""
        return self.path[-1] if self.path else ""


def goals_of(key: Key, part: Part) -> list[Goal]:
    if key.custom_test(part):
        return [Goal(part)]
    goals = []
    for output in part.outputs:
        pieces = [Goal(part, output, table=table) for table in _tables_of(key, output)]
        pieces = pieces or [Goal(part, output, path=path) for path in _fields_of(key, output)]
        goals += pieces if len(pieces) > 1 else [Goal(part, output)]
    return goals


def _tables_of(key: Key, output: int) -> list[str]:
    first = key.cases[0]
    if "show" not in key.hooks or first.expected[output] is None:
        return []
    return list(_tables(key, output, first.expected[output], first))


def _fields_of(key: Key, output: int) -> list[Path]:
    """The paths to the fields that it has in every case: a dict's, a tuple's or a table's, or those of its records."""
    results = [case.results[output] for case in key.cases]
    own = _shared_steps(results)
    if own:
        return [(step,) for step in own]
    records = [record for result in results for record in fields_of(result).values()]
    return [(ANY_STEP, step) for step in _shared_steps(records)]


def _shared_steps(values: list[Any]) -> list[str]:
    if not all(isinstance(value, (dict, tuple, Table)) for value in values):
        return []
    steps = {tuple(fields_of(value)) for value in values}
    if len(steps) != 1:
        return []
    shared = list(steps.pop())
    return shared if len(shared) <= MAX_FIELDS else []


def is_met(key: Key, goal: Goal, case: Case, results: Results) -> bool:
    if goal.output is None:
        return not objection(key, goal.part, case.number, results)
    got = results[goal.output]
    if goal.path:
        return not any(differences_in(goal, goal.output, case, got))
    if not goal.table:
        return matches(got, goal.part, case, goal.output)

    numbers = as_floats(got)
    expected = case.expected[goal.output]
    if numbers is None or numbers.shape != expected.shape:
        return False
    wrong = wrong_entries(expected, numbers, rules_for(goal.part, case))
    if wrong.all():  # as after most edits, and then there is no need to cut it into tables
        return False
    return not np.any(_tables(key, goal.output, wrong, case).get(goal.table, False))


def is_hard_to_hit(key: Key, goal: Goal) -> bool:
    """Whether its right results hold a number of many digits, which no edit gives by chance."""
    if goal.output is None:
        return True
    values = [case.results[goal.output] for case in key.ordinary]
    for step in goal.path:
        values = [inner for value in values for at, inner in fields_of(value).items() if step in (ANY_STEP, at)]
    return any(map(_has_many_digits, values))


def _has_many_digits(value: Any) -> bool:
    numbers = as_floats(value)
    if numbers is not None:
        return not np.allclose(numbers, numbers.round(2), rtol=0, equal_nan=True)
    return any(map(_has_many_digits, items_in(value) or fields_of(value).values()))


def differences_in(goal: Goal, output: int, case: Case, got: Any) -> Iterator[Difference]:
    """Those in the goal's field, and those in what holds it, such as a wrong shape."""
    for difference in differences(case.results[output], got, rules_for(goal.part, case), ()):
        if all(step in (ANY_STEP, other) for step, other in zip(goal.path, difference.path, strict=False)):
            yield difference


def _tables(key: Key, output: int, value: Array, case: Case) -> dict[str, Array]:
    return key.shown(key.task.outputs[output], value, case.number)

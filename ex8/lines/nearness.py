"""How near a wrong result is to the right one. With two slips, an edit that mends one often brings it nearer."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ex8.judging.compare import rules_for
from ex8.judging.key import Case, Key, Results
from ex8.lines.goals import Goal, differences_in, is_met
from ex8.values.generic import Label, Stage, label
from ex8.values.numbers import wrong_entries
from ex8.values.pairing import ROUGH_DIGITS
from ex8.values.tables import Table
from ex8.values.whole import as_floats

MAX_DIFFERENCES = 50
MAX_PIECES = 200


class Nearness(NamedTuple):
    """It grows as a result gets its type, shape, labels and order right, and then as more of what it holds is right."""

    stage: int
    contents: float


class Gain(NamedTuple):
    """What an edit brought, over some goals and cases. The weightiest comes first."""

    met: int = 0
    stages: int = 0
    contents: float = 0


RAISED = Nearness(0, 0)
RIGHT = Nearness(len(Stage) + 1, 0)
Standing = dict[tuple[Goal, Case], Nearness]


def nearness(key: Key, goal: Goal, case: Case, results: Results) -> Nearness:
    if is_met(key, goal, case, results):
        return RIGHT
    if goal.output is None:  # a custom test says only yes or no
        return Nearness(Stage.VALUE, 0)
    got = results[goal.output]
    found = list(islice(differences_in(goal, goal.output, case, got), MAX_DIFFERENCES))
    stage = min((difference.stage for difference in found), default=Stage.VALUE)
    if stage < Stage.VALUE:
        return Nearness(stage, _share_in_common(case.results[goal.output], got))
    numbers = as_floats(got)
    expected = case.expected[goal.output]
    if numbers is not None and expected is not None and numbers.shape == expected.shape:
        return Nearness(stage, -int(wrong_entries(expected, numbers, rules_for(goal.part, case)).sum()))
    return Nearness(stage, -len(found))


def gain(before: Standing, after: Standing) -> Gain:
    """Nothing, if anything was set back. It is easy to stop an exception, so that counts only with a right result."""
    met = 0
    stages = 0
    contents = 0.0
    for where, now in after.items():
        was = before[where]
        if now < was:
            return Gain()
        if now == was or (was == RAISED and now != RIGHT):
            continue
        if now == RIGHT:
            met += 1
        stages += now.stage - was.stage
        if now.stage == was.stage:
            contents += now.contents - was.contents
    return Gain(met, stages, contents)


def _share_in_common(expected: Any, got: Any) -> float:
    """Of the numbers, texts and labels in two values, wherever they stand."""
    wanted = Counter(islice(_pieces(expected), MAX_PIECES))
    held = Counter(islice(_pieces(got), MAX_PIECES))
    return (wanted & held).total() / max((wanted | held).total(), 1)


def _pieces(value: Any) -> Iterator[Label]:
    if isinstance(value, Table):
        value = [value.headings.all(), value.rows()]
    elif isinstance(value, dict):
        value = list(value.items())
    elif isinstance(value, np.ndarray):
        value = value.ravel().tolist()
    if isinstance(value, (list, tuple, set, frozenset)):
        for item in value:
            yield from _pieces(item)
    else:
        yield label(value, ROUGH_DIGITS)

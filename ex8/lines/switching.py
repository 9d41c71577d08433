"""Overrules one of the student's conditions, some of the times that it is tested.

If that makes every case right, the condition is at fault, even though no small edit of it would do.
"""

import ast
from collections.abc import Iterator
from typing import Any

from ex8.judging.key import Case
from ex8.lines.budget import is_counting
from ex8.lines.editable import EditableCopy
from ex8.lines.edits import Change, Edit, call_to, slots
from ex8.lines.nearness import RIGHT, Gain, Standing, gain
from ex8.lines.screening import Screening
from ex8.lines.trials import Trial

MAX_TESTS = 80  # of one condition in one case
MAX_OVERRULED = 3  # of those. With more, almost any result can be had.
MAX_RUNS = 400
MISJUDGES = "This condition sometimes comes out the wrong way."


class Switching:
    def __init__(self, code: EditableCopy, screening: Screening) -> None:
        self._code = code
        self._screening = screening
        self._overruled: set[int] = set()
        self._tests = 0  # in the latest run
        self._runs_left = MAX_RUNS
        code.names["_decide"] = self._decide

    def faulty_condition(self) -> Trial | None:
        """None if several would do, or if there were too many to try."""
        trials = [Trial(function, edit) for function in self._code.functions for edit in _conditions(function)]
        if not trials:
            return None
        failing = dict.fromkeys(case for (_, case), near in self._screening.standing().items() if near != RIGHT)
        found = []
        for trial in trials:
            with self._code.edited([trial]):
                if all(map(self._can_mend, failing)):
                    found.append(trial)
            if self._runs_left <= 0:
                return None
        return found[0] if len(found) == 1 else None

    def _can_mend(self, case: Case) -> bool:
        """Each test is overruled alone. Then those that helped are added up, the most helpful first."""
        before = self._run(case, set())
        if self._tests > MAX_TESTS:
            return False
        gains = {}
        for test in range(self._tests):
            standing = self._run(case, {test})
            if _is_right(standing):
                return True
            gains[test] = gain(before, standing)
        helpful = sorted((test for test in gains if gains[test] > Gain()), key=gains.__getitem__, reverse=True)
        for count in range(2, min(len(helpful), MAX_OVERRULED) + 1):
            if _is_right(self._run(case, set(helpful[:count]))):
                return True
        return False

    def _run(self, case: Case, overruled: set[int]) -> Standing:
        self._overruled = overruled
        self._tests = 0
        self._runs_left -= 1
        return self._screening.standing_at(case)

    def _decide(self, outcome: Any) -> bool:
        is_overruled = self._tests in self._overruled
        self._tests += 1
        return not outcome if is_overruled else bool(outcome)


def _conditions(function: ast.FunctionDef) -> Iterator[Edit]:
    """`if test:` becomes `if _decide(test):`."""
    for slot in slots(function):
        test = slot.get()
        if slot.field in ("test", "ifs") and not is_counting(test):
            yield Edit((test.lineno,), MISJUDGES, [Change(slot, call_to("_decide", test))])


def _is_right(standing: Standing) -> bool:
    return all(near == RIGHT for near in standing.values())

"""What is wrong with a function's results, cut into goals that an edit could meet one at a time.

An answer with two slips has no single edit that makes it right. But one edit may mend `mu`, and another `sigma2`.
An edit is first screened on the cases that failed first, which rules most out. Only then is it tried on every case.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ex8.judging.compare import matches, objection, rules_for
from ex8.judging.key import Case, Key, Results
from ex8.lines.budget import OutOfSteps
from ex8.lines.editable import EditableCopy
from ex8.parts import Array, Part
from ex8.values.numbers import wrong_entries
from ex8.values.others import NO_RESULT
from ex8.values.whole import as_floats

STEPS_IN_A_CALL = 15_000


@dataclass(frozen=True)
class Goal:
    """To get one table of one result right or, for a part with a custom test, the whole part."""

    part: Part
    output: int | None = None
    table: str = ""


class _Unedited(NamedTuple):
    """What the code did on a case before any edit, with its long loops thinned."""

    results: Results
    steps: int


class Goals:
    """The goals of the failed parts. `open` has those that no edit has met yet, each with its first failing case."""

    def __init__(self, code: EditableCopy, key: Key, parts: list[Part]) -> None:
        """Raises NameError if the copy lacks something that the function needs."""
        self._code = code
        self._key = key
        self._raises = False  # whether the unedited code raises on some case
        self._unedited: dict[Case, _Unedited] = {}

        unmet = self._find_unmet(parts)
        self.open = {goal: case for goal, case in unmet.items() if goal.part in parts}
        self._already_met: set[Goal] = set()  # in any part: an edit must not spoil these
        for part in key.task.parts:
            for goal in self._goals_of(part, key.cases[0]):
                if goal not in unmet:
                    self._already_met.add(goal)

    def screened(self) -> set[Goal]:
        """The open goals that the edited code may meet, by a quick try on the cases that failed first."""
        likely: set[Goal] = set()
        for case in dict.fromkeys(self.open.values()):
            likely.update(self._screened_on(case))
        return likely

    def confirmed(self, goals: set[Goal], at_least: int) -> set[Goal]:
        """Those of these goals that the edited code meets on every ordinary case.

        It gives none if they are fewer than `at_least`, or if the edit spoils what was right.
        """
        if self._raises:  # an exception hides which results were right, so only an edit that mends them all counts
            at_least = len(self.open)
        first_failures = {self.open[goal] for goal in goals}
        failures_in_order = sorted(first_failures, key=lambda case: case.number)
        for case in dict.fromkeys(failures_in_order + self._key.ordinary):
            if len(goals) < at_least:
                return set()
            try:
                unmet = self._unmet_on(case, goals | self._already_met)
            except OutOfSteps:
                if case in first_failures:
                    raise
                continue  # a long case need not confirm it
            if unmet & self._already_met and not case.edge:
                return set()
            goals = goals - unmet
        if len(goals) < at_least:
            return set()
        return goals

    def _find_unmet(self, wanted: list[Part]) -> dict[Goal, Case]:
        """The goals of any part that the unedited code misses, each with the first case that shows it."""
        unmet: dict[Goal, Case] = {}
        for case in self._key.cases:
            failed_parts = {goal.part for goal in unmet}
            goals = []
            for part in self._key.task.parts:
                if part.number not in case.parts:
                    continue
                if case.edge and (part in failed_parts or part not in wanted):
                    continue  # an edge case matters only to a wanted part that is right so far
                goals += [goal for goal in self._goals_of(part, case) if goal not in unmet]
            with suppress(OutOfSteps):
                for goal in self._unmet_unedited(goals, case):
                    unmet[goal] = case
        return unmet

    def _unmet_unedited(self, goals: list[Goal], case: Case) -> list[Goal]:
        """It also notes what the code does on a case that fails, for screening to compare with."""
        if not goals:
            return []
        results = self._call_unedited(case)
        unmet = [goal for goal in goals if not self._is_met(goal, case, results)]
        if unmet:
            steps_before = self._code.counter.steps
            thinned_results = self._call_unedited(case, thin=True)
            self._unedited[case] = _Unedited(thinned_results, self._code.counter.steps - steps_before)
        return unmet

    def _call_unedited(self, case: Case, thin: bool = False) -> Results:
        try:
            return self._code.call(case.inputs, STEPS_IN_A_CALL, thin)
        except (ArithmeticError, LookupError, TypeError, ValueError):
            self._raises = True
            return (NO_RESULT,) * len(case.results)

    def _screened_on(self, case: Case) -> list[Goal]:
        goals = [goal for goal, first_failure in self.open.items() if first_failure is case]
        unedited = self._unedited[case]
        allowed_steps = 20 * unedited.steps + 300  # a mended loop may well run for longer, but not without end
        results = self._code.call(case.inputs, allowed_steps, thin=True)
        if self._code.counter.thinned and case.number > 0:
            # Thinning may spoil a larger case. So ask only that the edit matters there, and spares the smallest.
            if str(results) == str(unedited.results):
                return []
            case = self._key.cases[0]
            results = self._code.call(case.inputs, STEPS_IN_A_CALL, thin=True)
        return [goal for goal in goals if self._is_met(goal, case, results)]

    def _unmet_on(self, case: Case, goals: set[Goal]) -> set[Goal]:
        """Call the code on a case, if any of the goals is marked on it."""
        concerned = [goal for goal in goals if goal.part.number in case.parts]
        if not concerned:
            return set()
        results = self._code.call(case.inputs, STEPS_IN_A_CALL)
        return {goal for goal in concerned if not self._is_met(goal, case, results)}

    def _goals_of(self, part: Part, case: Case) -> list[Goal]:
        if self._key.custom_test(part):
            return [Goal(part)]
        goals = []
        for output in part.outputs:
            tables = self._tables(output, case.expected[output], case) if case.expected[output] is not None else {}
            if len(tables) > 1:
                goals += [Goal(part, output, table) for table in tables]
            else:
                goals.append(Goal(part, output))
        return goals

    def _is_met(self, goal: Goal, case: Case, results: Results) -> bool:
        if goal.output is None:
            return not objection(self._key, goal.part, case.number, results)
        if not goal.table:
            return matches(results[goal.output], goal.part, case, goal.output)
        got = as_floats(results[goal.output])
        expected = case.expected[goal.output]
        if got is None or got.shape != expected.shape:
            return False
        wrong = wrong_entries(expected, got, rules_for(goal.part, case))
        if wrong.all():  # as after most edits, and then there is no need to cut it into tables
            return False
        wrong_by_table = self._tables(goal.output, wrong, case)
        return not np.any(wrong_by_table.get(goal.table, False))

    def _tables(self, output: int, value: Array, case: Case) -> dict[str, Array]:
        return self._key.shown(self._key.task.outputs[output], value, case.number)

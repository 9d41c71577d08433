"""What is wrong with a function's results, cut into things that an edit could mend one at a time."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ex8.judging.compare import allowed_error, differing, objection
from ex8.judging.key import Case, Key
from ex8.lines.bench import Bench, OutOfSteps, Results
from ex8.parts import Part

STEPS_IN_A_CALL = 15_000


@dataclass(frozen=True)
class Goal:
    """One table of one result or, for a part with its own test, the whole part."""

    part: Part
    output: int | None = None
    table: str = ""


class Goals:
    def __init__(self, bench: Bench, key: Key, parts: list[Part]) -> None:
        """Raises NameError if this copy lacks something."""
        self.open: dict[Goal, Case] = {}  # with the first case that fails
        self._bench, self._key, self._raises = bench, key, False
        self._before: dict[Case, tuple[Results, int]] = {}  # what a thinned call gave on it, and in how many steps
        for case in key.cases:
            failed = {goal.part for goal in self.open}
            marked = [p for p in key.task.parts if p.number in case.parts and not (case.edge and p in failed)]
            goals = [g for p in marked if p in parts or not case.edge for g in self._of(p, case)]
            with suppress(OutOfSteps):
                self._note_failures([goal for goal in goals if goal not in self.open], case)
        first = key.cases[0]
        self._right = {g for p in key.task.parts for g in self._of(p, first) if g not in self.open}
        self.open = {goal: case for goal, case in self.open.items() if goal.part in parts}

    def screened(self) -> set[Goal]:
        """Those that the edited code may meet, by a quick try on the cases that failed first."""
        return {goal for case in dict.fromkeys(self.open.values()) for goal in self._screened(case)}

    def met_now(self, goals: set[Goal], at_least: int) -> set[Goal]:
        """Those of them that it meets on every ordinary case. An edit that spoils what was right meets none."""
        at_least = len(self.open) if self._raises else at_least  # an exception hides which results were right
        firsts = [case for case in self._key.cases if any(self.open[goal] is case for goal in goals)]
        for case in dict.fromkeys([*firsts, *self._key.ordinary]):
            if len(goals) < at_least:
                return set()
            if concerned := {goal for goal in goals | self._right if goal.part.number in case.parts}:
                with suppress(*[OutOfSteps] * (case not in firsts)):  # a long case need not confirm it
                    results = self._bench.call(case.inputs, STEPS_IN_A_CALL)
                    unmet = {goal for goal in concerned if not self._is_met(goal, case, results)}
                    goals = set() if unmet & self._right and not case.edge else goals - unmet
        return goals if len(goals) >= at_least else set()

    def _note_failures(self, goals: list[Goal], case: Case) -> None:
        results = self._as_it_is(case) if goals else ()
        if unmet := [goal for goal in goals if not self._is_met(goal, case, results)]:
            start = self._bench.steps
            self._before[case] = self._as_it_is(case, thin=True), self._bench.steps - start
            self.open |= dict.fromkeys(unmet, case)

    def _as_it_is(self, case: Case, thin: bool = False) -> Results:
        try:
            return self._bench.call(case.inputs, STEPS_IN_A_CALL, thin)
        except (ArithmeticError, LookupError, TypeError, ValueError):
            self._raises = True
            return (None,) * len(case.expected)

    def _screened(self, case: Case) -> list[Goal]:
        goals, (before, steps) = [goal for goal, own in self.open.items() if own is case], self._before[case]
        results = self._bench.call(case.inputs, 20 * steps + 300, thin=True)
        if self._bench.thinned and case.number:
            # Thinning may spoil a larger case. So ask only that the edit matters there, and spares the smallest.
            if str(results) == str(before):
                return []
            case = self._key.cases[0]
            results = self._bench.call(case.inputs, STEPS_IN_A_CALL, thin=True)
        return [goal for goal in goals if self._is_met(goal, case, results)]

    def _of(self, part: Part, case: Case) -> list[Goal]:
        if self._key.custom_test(part):
            return [Goal(part)]
        return [Goal(part, o, table) for o in part.outputs for table in self._tables(o, case.expected[o], case)]

    def _is_met(self, goal: Goal, case: Case, results: Results) -> bool:
        if goal.output is None:
            return not objection(self._key, goal.part, case.number, results)
        got, expected = results[goal.output], case.expected[goal.output]
        if got is None or got.shape != expected.shape:
            return False
        off = differing(got, expected, allowed_error(case, goal.output))
        return not off.all() and not np.any(self._tables(goal.output, off, case).get(goal.table))

    def _tables(self, output: int, value: np.ndarray, case: Case) -> dict[str, np.ndarray]:
        return self._key.shown(self._key.task.outputs[output], value, case.number)

"""Tells which goals an edit has met.

An edit is first screened on the cases that failed first, which rules most out. Only then is it tried on every case.
"""

import pickle
from contextlib import suppress
from typing import NamedTuple

from ex8.judging.key import Case, Key, Results
from ex8.lines.budget import OutOfSteps
from ex8.lines.editable import EditableCopy
from ex8.lines.goals import Goal, goals_of, is_met
from ex8.lines.nearness import RAISED, Gain, Nearness, Standing, gain, nearness
from ex8.parts import Part
from ex8.values.others import NO_RESULT

STEPS_IN_A_CALL = 15_000


class _Unedited(NamedTuple):
    """What the code did on a case before any edit, with its long loops thinned."""

    results: Results
    steps: int


class Screening:
    """The goals of the failed parts. `open` has those that no edit has met yet, each with its first failing case."""

    def __init__(self, code: EditableCopy, name: str, key: Key, parts: list[Part]) -> None:
        """Raises NameError if the copy lacks something that the function needs."""
        self._code = code
        self.name = name
        self._key = key
        self._goals = {part: goals_of(key, part) for part in key.task.parts}
        self.raises = False  # whether the unedited code raises on some case
        self._unedited: dict[Case, _Unedited] = {}

        unmet = self._find_unmet(parts)
        self.open = {goal: case for goal, case in unmet.items() if goal.part in parts}
        self._screened: dict[Case, Results] = {}  # what the last edit gave
        self._nearness: dict[tuple[Goal, Case, bytes], Nearness] = {}  # most edits give what another has given
        results_unedited = {case: unedited.results for case, unedited in self._unedited.items()}
        self._standing_unedited = self._standing_from(results_unedited)
        self._already_met: set[Goal] = set()  # in any part: an edit must not spoil these
        for part in key.task.parts:
            for goal in self._goals[part]:
                if goal not in unmet:
                    self._already_met.add(goal)

    def screened(self) -> set[Goal]:
        """The open goals that the edited code may meet, by a quick try on the cases that failed first."""
        likely: set[Goal] = set()
        for case in dict.fromkeys(self.open.values()):
            likely.update(self._screened_on(case))
        return likely

    def screened_gain(self) -> Gain:
        """What the last screened edit brought the open goals, on the cases that failed first."""
        return gain(self._standing_unedited, self._standing_from(self._screened))

    def confirmed(self, goals: set[Goal], at_least: int) -> set[Goal]:
        """Those of these goals that the edited code meets on every ordinary case.

        It gives none if they are fewer than `at_least`, or if the edit spoils what was right.
        """
        if self.raises:  # an exception hides which results were right, so only an edit that mends them all counts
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

    def standing(self) -> Standing:
        """How near the code as it now is comes to each goal that is open or was met already, on each case."""
        standing: Standing = {}
        for case in dict.fromkeys([*self._key.ordinary, *self.open.values()]):
            standing |= self._standing_on_case(case)
        return standing

    def _standing_on_case(self, case: Case) -> Standing:
        goals = [goal for goal in [*self.open, *self._already_met] if goal.part.number in case.parts]
        try:
            results = self._code.call(self.name, self._key.task, case.inputs, STEPS_IN_A_CALL)
        except (Exception, OutOfSteps):
            return {(goal, case): RAISED for goal in goals}
        return {(goal, case): nearness(self._key, goal, case, results) for goal in goals}

    def _standing_from(self, results: dict[Case, Results]) -> Standing:
        """Of each open goal, on the first case that failed it."""
        standing = {}
        as_bytes = {case: pickle.dumps(results[case]) for case in set(self.open.values())}
        for goal, case in self.open.items():
            seen = goal, case, as_bytes[case]
            if seen not in self._nearness:
                self._nearness[seen] = nearness(self._key, goal, case, results[case])
            standing[goal, case] = self._nearness[seen]
        return standing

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
                goals += [goal for goal in self._goals[part] if goal not in unmet]
            with suppress(OutOfSteps):
                for goal in self._unmet_unedited(goals, case):
                    unmet[goal] = case
        return unmet

    def _unmet_unedited(self, goals: list[Goal], case: Case) -> list[Goal]:
        """It also notes what the code does on a case that fails, for screening to compare with."""
        if not goals:
            return []
        results = self._call_unedited(case)
        unmet = [goal for goal in goals if not is_met(self._key, goal, case, results)]
        if unmet:
            steps_before = self._code.counter.steps
            thinned_results = self._call_unedited(case, thin=True)
            self._unedited[case] = _Unedited(thinned_results, self._code.counter.steps - steps_before)
        return unmet

    def _call_unedited(self, case: Case, thin: bool = False) -> Results:
        try:
            return self._code.call(self.name, self._key.task, case.inputs, STEPS_IN_A_CALL, thin)
        except NameError:
            raise
        except Exception:
            self.raises = True
            return (NO_RESULT,) * len(case.results)

    def _screened_on(self, case: Case) -> list[Goal]:
        goals = [goal for goal, first_failure in self.open.items() if first_failure is case]
        unedited = self._unedited[case]
        allowed_steps = 20 * unedited.steps + 300  # a mended loop may well run for longer, but not without end
        results = self._code.call(self.name, self._key.task, case.inputs, allowed_steps, thin=True)
        self._screened[case] = results
        if self._code.counter.thinned and case.number > 0:
            # Thinning may spoil a larger case. So ask only that the edit matters there, and spares the smallest.
            if str(results) == str(unedited.results):
                return []
            case = self._key.cases[0]
            results = self._code.call(self.name, self._key.task, case.inputs, STEPS_IN_A_CALL, thin=True)
        return [goal for goal in goals if is_met(self._key, goal, case, results)]

    def _unmet_on(self, case: Case, goals: set[Goal]) -> set[Goal]:
        """Call the code on a case, if any of the goals is marked on it."""
        concerned = [goal for goal in goals if goal.part.number in case.parts]
        if not concerned:
            return set()
        results = self._code.call(self.name, self._key.task, case.inputs, STEPS_IN_A_CALL)
        return {goal for goal in concerned if not is_met(self._key, goal, case, results)}

"""Runs the student's code with an edit or two, within a budget, and remembers the edits that came near.

The budget is in trials and in turns of loops, so that any machine finds the same lines.
"""

import ast
import time
from functools import partial
from typing import NamedTuple

from ex8.calling.timelimit import TimeUp, call_within
from ex8.lines.budget import OutOfSteps
from ex8.lines.editable import EditableCopy
from ex8.lines.edits import Edit
from ex8.lines.goals import Goal
from ex8.lines.nearness import Gain, Standing
from ex8.lines.screening import Screening

MAX_STEPS = 120_000
# Limits on CPU time, for what steps cannot count, such as one huge product.
SCREEN_SECONDS = 0.08
TRIAL_SECONDS = 0.5
MAX_SECONDS = 3

Spot = tuple[ast.FunctionDef, tuple[int, ...]]  # a function, and some of its lines


class Trial(NamedTuple):
    """An edit, and the function that it is in."""

    function: ast.FunctionDef
    edit: Edit

    @property
    def spot(self) -> Spot:
        return self.function, self.edit.lines


class Trials:
    """Set `left` to the number that may still be run."""

    def __init__(self, code: EditableCopy, screening: Screening) -> None:
        self.left = 0
        self.remembered: list[Trial] = []
        self.gains: dict[Trial, Gain] = {}  # of those that brought the first failing cases nearer to right
        self._code = code
        self._screening = screening
        self._deadline = time.process_time() + MAX_SECONDS

    def are_over(self) -> bool:
        return (
            not self._screening.open
            or self.left <= 0
            or self._code.counter.steps > MAX_STEPS
            or time.process_time() > self._deadline
        )

    def goals_met_by(self, trials: list[Trial], at_least: int = 1, remember: bool = False) -> set[Goal]:
        """On every case, with these edits together. There are none if they would be fewer than `at_least`."""
        self.left -= 1
        if remember:
            self.remembered += trials
        with self._code.edited(trials):
            try:
                likely = call_within(SCREEN_SECONDS, self._screening.screened)
                if remember:
                    self._note_gain(trials[0])
                if not likely:
                    return set()
                return call_within(TRIAL_SECONDS, partial(self._screening.confirmed, likely, at_least))
            except (Exception, TimeUp, OutOfSteps):  # many an edit breaks the code
                return set()

    def standing_with(self, trials: list[Trial]) -> Standing:
        with self._code.edited(trials):
            return call_within(TRIAL_SECONDS, self._screening.standing)

    def _note_gain(self, trial: Trial) -> None:
        gain = self._screening.screened_gain()
        if gain > Gain():
            self.gains[trial] = gain

"""Tries edits, round by round, until each wrong result has one that mends it or the budget is spent.

The budget is in trials and in turns of loops, so that any machine finds the same lines.
"""

import ast
import time
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ex8.calling.timelimit import TimeUp, call_within
from ex8.judging.key import Key
from ex8.judging.verdict import Line
from ex8.lines.budget import OutOfSteps
from ex8.lines.editable import EditableCopy
from ex8.lines.edits import Edit
from ex8.lines.goals import Goal, Goals
from ex8.lines.rounds import rounds
from ex8.lines.source import Excerpt
from ex8.parts import Part

MAX_TRIALS = 2000
MAX_STEPS = 120_000
# Limits on CPU time, for what steps cannot count, such as one huge product.
SCREEN_SECONDS = 0.08
TRIAL_SECONDS = 0.5
MAX_SECONDS = 3


class Mended(NamedTuple):
    """The lines at which an edit meets one of a part's goals."""

    part: Part
    lines: list[Line]


class _Place(NamedTuple):
    excerpt: Excerpt
    lines: tuple[int, ...]


class _Repair(NamedTuple):
    """An edit that works."""

    place: _Place
    remark: str
    goals: set[Goal]  # those that it meets


class EditSearch:
    """One search, for the failed parts of the function `name`."""

    def __init__(self, excerpts: list[Excerpt], name: str, key: Key, parts: list[Part]) -> None:
        self._key = key
        self._code = call_within(TRIAL_SECONDS, partial(EditableCopy, excerpts, key, name))
        self._deadline = time.process_time() + MAX_SECONDS
        self._goals = call_within(MAX_SECONDS, partial(Goals, self._code, key, parts))
        self._trials = 0

    def run(self) -> Iterator[Mended]:
        """What each round mends, as that round ends. A goal that is met is not looked for in later rounds."""
        functions = self._code.functions
        rounds_by_function = [rounds(function, excerpt, self._key) for function, excerpt in functions.items()]
        for edits_by_function in zip(*rounds_by_function, strict=True):
            if self._is_over():
                return
            repairs = self._try_round(dict(zip(functions, edits_by_function, strict=True)))
            yield from self._close_goals(repairs)

    def _is_over(self) -> bool:
        return (
            not self._goals.open
            or self._trials > MAX_TRIALS
            or self._code.counter.steps > MAX_STEPS
            or time.process_time() > self._deadline
        )

    def _try_round(self, edits_of: dict[ast.FunctionDef, Iterator[Edit]]) -> list[_Repair]:
        """The best repair at each place: the first of those that meet the most goals."""
        best: dict[_Place, _Repair] = {}
        for function, edits in edits_of.items():
            excerpt = self._code.functions[function]
            for edit in edits:
                if self._is_over():
                    return list(best.values())
                place = _Place(excerpt, edit.lines)
                to_beat = len(best[place].goals) if place in best else 0
                if to_beat == len(self._goals.open):
                    continue  # nothing could do better here
                met = self._goals_met_by(function, edit, at_least=to_beat + 1)
                if met:
                    best[place] = _Repair(place, edit.remark, met)
        return list(best.values())

    def _goals_met_by(self, function: ast.FunctionDef, edit: Edit, at_least: int) -> set[Goal]:
        self._trials += 1
        with self._code.edited(function, edit):
            try:
                likely = call_within(SCREEN_SECONDS, self._goals.screened)
                if not likely:
                    return set()
                return call_within(TRIAL_SECONDS, partial(self._goals.confirmed, likely, at_least))
            except (Exception, TimeUp, OutOfSteps):  # many an edit breaks the code
                return set()

    def _close_goals(self, repairs: list[_Repair]) -> Iterator[Mended]:
        """Repairs that meet the most goals come first, since what they mend needs no other."""
        open_goals = self._goals.open
        while repairs:
            still_meets = [repair.goals.intersection(open_goals) for repair in repairs]
            most = max(still_meets, key=len)
            if not most:
                return
            equally_good = [repair for repair, goals in zip(repairs, still_meets, strict=True) if goals == most]
            for goal in list(open_goals):
                if goal in most:
                    del open_goals[goal]
                    yield Mended(goal.part, _lines_of_the_smallest(equally_good, goal))


def _lines_of_the_smallest(repairs: list[_Repair], goal: Goal) -> list[Line]:
    """A repair on one line is likelier than one on three. Among equals there is no telling, so all are shown."""
    fewest = min(len(repair.place.lines) for repair in repairs)
    lines = []
    for repair in repairs:
        if len(repair.place.lines) == fewest:
            for number in repair.place.lines:
                lines.append(repair.place.excerpt.quoted(number, repair.remark, goal.table))
    return lines

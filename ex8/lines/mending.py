"""Tries edits, round by round, until each wrong result has one that mends it or the budget is spent.

The budget is in trials and in turns of loops, so that any machine finds the same lines.
"""

import ast
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ex8.calling.timelimit import TimeUp, call_within
from ex8.judging.key import Key
from ex8.judging.verdict import Line
from ex8.lines.budget import OutOfSteps
from ex8.lines.editable import EditableCopy
from ex8.lines.edits import Edit
from ex8.lines.goals import Goal
from ex8.lines.rounds import rounds
from ex8.lines.screening import Screening
from ex8.lines.source import Excerpt
from ex8.lines.tracing import Place, Trace
from ex8.lines.vocabulary import Vocabulary

MAX_TRIALS = 1500
TRIALS_ON_TABLES = 200  # pandas is slow
LIKELY_ROUNDS = 2
MAX_PROMISING = 10
MAX_STEPS = 120_000
# Limits on CPU time, for what steps cannot count, such as one huge product.
SCREEN_SECONDS = 0.08
TRIAL_SECONDS = 0.5
MAX_SECONDS = 3


class Mended(NamedTuple):
    """The lines at which an edit meets a goal."""

    goal: Goal
    lines: list[Line]


class _Place(NamedTuple):
    excerpt: Excerpt
    lines: tuple[int, ...]


class _Repair(NamedTuple):
    """An edit that works."""

    place: _Place
    remark: str
    goals: set[Goal]  # those that it meets


class _Promising(NamedTuple):
    """An edit that meets these goals on the first case that failed."""

    function: ast.FunctionDef
    edit: Edit
    goals: set[Goal]


class EditSearch:
    """One search, for the goals that the screening has open."""

    def __init__(self, code: EditableCopy, screening: Screening, key: Key, traces: dict[Goal, Trace]) -> None:
        self._code = code
        self._goals = screening
        self._key = key
        self._traces = traces
        self._vocabulary = Vocabulary.of(key)
        self._is_a_likely_round = True
        self._promising: list[_Promising] = []
        self._deadline = time.process_time() + MAX_SECONDS
        self._trials_left = TRIALS_ON_TABLES if "tables" in self._vocabulary.kinds else MAX_TRIALS

    def run(self) -> Iterator[Mended]:
        """What each round mends, as that round ends. A goal that is met is not looked for in later rounds."""
        traces = [self._traces.get(goal) for goal in self._goals.open]
        region = {place for trace in traces if trace for place in trace.region}
        is_bounded = all(trace and trace.is_bounded for trace in traces)
        by_function = []
        for function, home in self._code.functions.items():
            lines = set(range(function.lineno, (function.end_lineno or 0) + 1))
            if is_bounded:
                lines = {place.line for place in region if place.excerpt is home.excerpt}
            by_function.append(rounds(function, home, self._key, self._vocabulary, lines))
        for number, edits in enumerate(zip(*by_function, strict=True)):
            if self._is_over():
                break
            self._is_a_likely_round = number < LIKELY_ROUNDS
            repairs = self._try_round(dict(zip(self._code.functions, edits, strict=True)))
            yield from self._close_goals(repairs)
        for goal in self._goals.open:
            yield from self._half_mended(goal)

    def _half_mended(self, goal: Goal) -> Iterator[Mended]:
        """With two slips, an edit of one may mend the cases that the other spares. It counts if none does as well."""
        promising = [trial for trial in self._promising if goal in trial.goals][:MAX_PROMISING]
        if not promising:
            return
        met_before = call_within(TRIAL_SECONDS, partial(self._goals.cases_that_meet, goal))
        by_cases_met = defaultdict(list)
        for function, edit, _ in promising:
            with self._code.edited(function, edit):
                met = call_within(TRIAL_SECONDS, partial(self._goals.cases_that_meet, goal))
            if met > met_before:
                place = _Place(self._code.functions[function].excerpt, edit.lines)
                by_cases_met[len(met)].append(_Repair(place, edit.remark, {goal}))
        best = self._likeliest(by_cases_met[max(by_cases_met, default=0)], goal)
        if len({repair.place for repair in best}) == 1:
            yield Mended(goal, _lines_of_the_smallest(best[:1], goal))

    def _is_over(self) -> bool:
        return (
            not self._goals.open
            or self._trials_left <= 0
            or self._code.counter.steps > MAX_STEPS
            or time.process_time() > self._deadline
        )

    def _try_round(self, edits_of: dict[ast.FunctionDef, Iterator[Edit]]) -> list[_Repair]:
        """The best repair at each place: the first of those that meet the most goals."""
        best: dict[_Place, _Repair] = {}
        for function, edits in edits_of.items():
            excerpt = self._code.functions[function].excerpt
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
        self._trials_left -= 1
        with self._code.edited(function, edit):
            try:
                likely = call_within(SCREEN_SECONDS, self._goals.screened)
                if not likely:
                    return set()
                if self._is_a_likely_round:
                    self._promising.append(_Promising(function, edit, likely))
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
                    yield Mended(goal, _lines_of_the_smallest(self._likeliest(equally_good, goal), goal))

    def _likeliest(self, repairs: list[_Repair], goal: Goal) -> list[_Repair]:
        """One edit can often make up for a slip on another line. So those where the values go wrong come first."""
        trace = self._traces.get(goal, Trace())
        for places in (trace.suspects, trace.region):
            inside = [repair for repair in repairs if _is_in(repair, places)]
            if inside:
                return inside
        return repairs


def _is_in(repair: _Repair, places: list[Place]) -> bool:
    return any(Place(repair.place.excerpt, line) in places for line in repair.place.lines)


def _lines_of_the_smallest(repairs: list[_Repair], goal: Goal) -> list[Line]:
    """A repair on one line is likelier than one on three. Among equals there is no telling, so all are shown."""
    fewest = min(len(repair.place.lines) for repair in repairs)
    lines = []
    for repair in repairs:
        if len(repair.place.lines) == fewest:
            for number in repair.place.lines:
                lines.append(repair.place.excerpt.quoted(number, repair.remark, goal.table))
    return lines

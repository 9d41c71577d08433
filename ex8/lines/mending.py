"""Tries edits, round by round and then in pairs, until each wrong result has one that mends it."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from ex8.judging.key import Key
from ex8.judging.verdict import Line
from ex8.lines.conditions import Conditions
from ex8.lines.editable import EditableCopy
from ex8.lines.edits import Edit
from ex8.lines.goals import Goal, is_hard_to_hit
from ex8.lines.halfway import Halfway
from ex8.lines.kinds import Kinds
from ex8.lines.repairs import Repair, likeliest, lines_of_the_smallest
from ex8.lines.rounds import LIKELY_ROUNDS, PLAUSIBLE_ROUNDS, rounds
from ex8.lines.screening import Screening
from ex8.lines.tracing import Place, Trace
from ex8.lines.trials import Spot, Trial, Trials

MAX_TRIALS = 3000
TRIALS_ON_TABLES = 600  # pandas is slow
SHARE_FOR_PAIRS = 0.25  # of that budget, in addition
MAX_FIRST_EDITS = 3  # of a pair
MAX_HALFWAY_SPOTS = 2  # with more, there is no telling which holds a slip

Round = dict[ast.FunctionDef, Iterator[Edit]]


class Mended(NamedTuple):
    """The lines at which an edit meets a goal, or else comes nearest to it."""

    goal: Goal
    lines: list[Line]


class EditSearch:
    """One search, for the goals that the screening has open."""

    def __init__(self, code: EditableCopy, screening: Screening, key: Key, traces: dict[Goal, Trace]) -> None:
        self._code = code
        self._screening = screening
        self._key = key
        self._traces = {goal: traces.get(goal, Trace()) for goal in screening.open}
        self._trials = Trials(code, screening)
        cases = list(dict.fromkeys([*screening.open.values(), key.ordinary[-1]]))
        self._kinds = {function: Kinds(code, function, screening.name, key, cases) for function in code.functions}

    def run(self) -> Iterator[Mended]:
        """What each round mends, as that round ends. A goal that is met is not looked for in later rounds."""
        has_tables = any(kinds.in_all & {"table", "series"} for kinds in self._kinds.values())
        budget = TRIALS_ON_TABLES if has_tables else MAX_TRIALS
        self._trials.left = budget
        for number, edits_of in enumerate(self._rounds()):
            repairs = self._try_round(edits_of, is_likely=number < LIKELY_ROUNDS)
            if number >= PLAUSIBLE_ROUNDS:
                repairs = list(filter(self._is_borne_out, repairs))
            yield from self._close_goals(repairs)
        self._trials.left = int(SHARE_FOR_PAIRS * budget)
        if not self._screening.open:
            return
        halfway = Halfway(self._trials, list(self._screening.open))
        yield from self._close_goals(self._try_pairs(halfway.to_build_on()[:MAX_FIRST_EDITS]))
        for goal in self._screening.open:
            yield from self._half_mended(goal, halfway)

    def _rounds(self) -> Iterator[Round]:
        if not self._screening.open:
            return
        traces = self._traces.values()
        region = {place for trace in traces for place in trace.region + trace.around}
        first_failure = min(self._screening.open.values(), key=lambda case: case.number)
        by_function = {}
        for function, home in self._code.functions.items():
            lines = set(range(function.lineno, (function.end_lineno or 0) + 1))
            if all(trace.region or trace.around for trace in traces):
                lines = {place.line for place in region if place.excerpt is home.excerpt}
            kinds = self._kinds[function]
            if not kinds.in_all and not self._screening.raises:  # it is never called
                continue
            conditions = Conditions(self._code, function, kinds, self._screening.name, self._key, first_failure)
            by_function[function] = rounds(function, home, self._key, kinds, conditions, lines)
        for edits in zip(*by_function.values(), strict=True):
            if not self._trials.are_over():
                yield dict(zip(by_function, edits, strict=True))

    def _try_round(self, edits_of: Round, is_likely: bool) -> list[Repair]:
        """The best repair at each spot: the first of those that meet the most goals."""
        best: dict[Spot, Repair] = {}
        for function, edits in edits_of.items():
            for edit in edits:
                if self._trials.are_over():
                    return list(best.values())
                trial = Trial(function, edit)
                to_beat = len(best[trial.spot].goals) if trial.spot in best else 0
                if to_beat == len(self._screening.open):
                    continue  # nothing could do better here
                met = self._trials.goals_met_by([trial], at_least=to_beat + 1, remember=is_likely)
                if met:
                    best[trial.spot] = self._repair([trial], met)
        return list(best.values())

    def _try_pairs(self, firsts: list[Trial]) -> list[Repair]:
        """For two slips: each of these edits, with each other likely edit."""
        for second in dict.fromkeys([*self._trials.gains, *self._trials.remembered]):
            for first in firsts:
                if self._trials.are_over():
                    return []
                met = self._trials.goals_met_by([first, second])
                if met:
                    return [self._repair([first, second], met)]
        return []

    def _half_mended(self, goal: Goal, halfway: Halfway) -> Iterator[Mended]:
        """Where an edit helps most. Many help by chance, so it must be where the values go wrong, if that is known."""
        trace = self._traces[goal]
        repairs = [self._repair([trial], {goal}) for trial in halfway.best_for(goal)]
        if trace.region:
            repairs = [repair for repair in repairs if repair.is_in(trace.region)]
        repairs = likeliest(repairs, trace)
        if 0 < len(repairs) <= MAX_HALFWAY_SPOTS:
            yield Mended(goal, lines_of_the_smallest(repairs, goal))

    def _repair(self, trials: list[Trial], goals: set[Goal]) -> Repair:
        remarks = {}
        for function, edit in trials:
            for line in edit.lines:
                remarks[Place(self._code.functions[function].excerpt, line)] = edit.remark
        return Repair(remarks, goals)

    def _is_whole(self, repair: Repair) -> bool:
        """Whether it alone mends all that was wrong."""
        return repair.goals >= self._traces.keys()

    def _is_borne_out(self, repair: Repair) -> bool:
        """Among hundreds of edits, one may get a label or a count right by chance. Then tracing must agree with it."""
        for goal in repair.goals:
            trace = self._traces[goal]
            if is_hard_to_hit(self._key, goal) or repair.is_in(trace.suspects):
                return True
            if self._is_whole(repair) and self._screening.raises:  # which leaves nothing to trace
                return True
            if self._is_whole(repair) and not trace.suspects and repair.is_in(trace.region):
                return True
        return False

    def _close_goals(self, repairs: list[Repair]) -> Iterator[Mended]:
        """Repairs that meet the most goals come first, since what they mend needs no other."""
        open_goals = self._screening.open
        repairs = [repair for repair in repairs if self._is_whole(repair) or self._is_borne_out(repair)]
        while repairs:
            still_meets = [repair.goals.intersection(open_goals) for repair in repairs]
            most = max(still_meets, key=len)
            if not most:
                return
            equally_good = [repair for repair, goals in zip(repairs, still_meets, strict=True) if goals == most]
            for goal in list(open_goals):
                if goal in most:
                    del open_goals[goal]
                    yield Mended(goal, lines_of_the_smallest(likeliest(equally_good, self._traces[goal]), goal))

"""Follows a wrong result back through the lines that made it, until it meets values that the solution has too.

Where the code only computes, the solution's values are also put in place of the student's, one line at a time. The
first line at which that makes the result right bounds the mistake from below.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ex8.judging.key import Case, Key
from ex8.judging.verdict import MAX_LINES
from ex8.lines.budget import OutOfSteps
from ex8.lines.goals import Goal, goals_of, is_hard_to_hit, is_met
from ex8.lines.milestones import Known, fitted
from ex8.lines.recording import USAGE, Recording
from ex8.lines.runs import (
    Run,
    all_behind,
    first_not_finite,
    is_sound,
    is_the_solutions,
    is_wrong,
    sort_out,
    sources_of,
    walk_back,
    works_out_a_wrong_value,
)
from ex8.lines.source import Excerpt
from ex8.lines.watching import RETURNED, Step
from ex8.parts import Part

MAX_TRIALS = 300  # with a stand-in


class Place(NamedTuple):
    excerpt: Excerpt
    line: int


@dataclass
class Trace:
    """Where one goal goes wrong. Each list is in the order that `walk_back` gives."""

    region: list[Place] = field(default_factory=list)  # from the last right values to the first surely wrong one
    suspects: list[Place] = field(default_factory=list)  # the likeliest of those
    is_bounded: bool = False  # whether a stand-in showed that the lines below the region are right
    unfinished: Place | None = None  # the last right line, if the result is right once that goes further
    around: list[Place] = field(default_factory=list)  # the other lines that are worth an edit
    sound: list[Place] = field(default_factory=list)  # lines whose values the solution has on lines of its own
    not_finite: Place | None = None  # the first line with NaN or infinity, if the result should have none


class Tracer:
    """Traces the failed parts of the function or class `name`. With `may_repeat`, it runs the code many times."""

    def __init__(self, recording: Recording, name: str, key: Key, may_repeat: bool) -> None:
        self.writer: Place | None = None  # the line that writes into an argument, if one does
        self.alias: Place | None = None  # the line that gave the argument the other name under which it is written
        self._recording = recording
        self._name = name
        self._key = key
        self._trials_left = MAX_TRIALS if may_repeat else 0
        self._with_stand_in: dict[tuple[Step, int, int], tuple[Any, ...] | None] = {}

    def traces(self, part: Part) -> dict[Goal, Trace]:
        """One for each goal that is missed on the first cases that fail."""
        runs = self._failing_runs(part)
        traces = {}
        for goal in goals_of(self._key, part):
            failing = [run for run in runs if goal in run.unmet]
            if failing:
                traces[goal] = self._trace(goal, failing)
        return traces

    def _failing_runs(self, part: Part) -> list[Run]:
        """The smallest case that fails and the largest, since in a tiny case a wrong value may be right by chance."""
        cases = [case for case in self._key.cases if part.number in case.parts]
        first = self._first_failing(part, cases)
        if not first or not self._trials_left:
            return first
        larger = [case for case in reversed(cases) if case.number > first[0].case.number and not case.edge]
        return first + self._first_failing(part, larger)

    def _first_failing(self, part: Part, cases: list[Case]) -> list[Run]:
        for case in cases:
            runs = self._run_if_failing(part, case)
            if runs or (self.writer and not self._trials_left):
                return runs
        return []

    def _run_if_failing(self, part: Part, case: Case) -> list[Run]:
        recording = self._recording
        task = self._key.task
        try:
            results = recording.results(self._name, task, case.inputs)
        except (Exception, OutOfSteps):  # an exception's line is shown already
            return []
        finally:
            writer = recording.changed_argument_at
            if writer and not self.writer:
                self._note_writer(writer)
        unmet = [goal for goal in goals_of(self._key, part) if not is_met(self._key, goal, case, results)]
        if not unmet:
            return []

        returns = recording.set_by[task.called if task.usage else self._name, RETURNED]
        # These reach a result by ways that are not followed.
        others = {step for step in recording.values if step.has_effects or (task.changes and step.stores)}
        ends = {}
        for output in range(len(task.outputs)):
            ends[output] = {step for step in returns if step.output in (None, output)} | others
        run = Run(case, results, Known(self._key, case), unmet, recording.values, recording.needs, ends)
        sort_out(run, recording)
        return [run]

    def _note_writer(self, writer: Step) -> None:
        if writer.excerpt.place == USAGE:
            return
        self.writer = Place(writer.excerpt, writer.line)
        for step in self._recording.values:
            is_seen_by_it = step.scope == writer.scope or step.sets_an_attribute
            if is_seen_by_it and step.replaces & writer.changes and step.shares_an_argument:
                self.alias = Place(step.excerpt, step.line)

    def _trace(self, goal: Goal, runs: list[Run]) -> Trace:
        outputs = goal.part.outputs if goal.output is None else [goal.output]
        ends = set()
        for run in runs:
            for output in outputs:
                ends |= run.ends[output]
        reached = walk_back(runs, ends, goal)
        cut = next((step for step in reached if is_wrong(step, runs) and self._is_cut(step, goal, runs)), None)
        if cut:
            reached = walk_back(runs, {cut}, goal)

        steps = [step for step in reached if self._is_the_students(step)]
        suspects = _likeliest(steps, cut, runs)
        unfinished = self._unfinished_before(reached, goal, runs)
        if unfinished:
            steps.insert(0, unfinished)
            is_telling = bool(suspects) and is_hard_to_hit(self._key, goal)
            if is_telling or not is_sound(unfinished, runs):
                suspects = [unfinished, *suspects[:1]]  # the gap is between the two
        if cut and not suspects and cut.sets_an_attribute and self._is_the_students(cut):
            suspects = [cut]
        trace = Trace(_places(steps), _places(suspects), is_bounded=bool(cut or unfinished))
        around = sources_of(steps, runs) if trace.is_bounded else all_behind(ends, runs)
        trace.around = _places(filter(self._is_the_students, around))
        trace.sound = _places(step for step in runs[0].values if is_sound(step, runs))
        if unfinished:
            [trace.unfinished] = _places([unfinished])
        not_finite = first_not_finite(runs[0], goal)
        if not_finite and self._is_the_students(not_finite):
            [trace.not_finite] = _places([not_finite])
        return trace

    def _unfinished_before(self, reached: list[Step], goal: Goal, runs: list[Run]) -> Step | None:
        """The last line whose value is right as far as it goes, if the lines below it need it to go further."""
        feeding = set()
        for step in reached:
            feeding |= runs[0].needs[step]
        for step in reversed(runs[0].values):
            is_work = self._is_the_students(step) and not step.only_passes_on
            if step in feeding and is_work and is_the_solutions(step, runs) and self._is_cut(step, goal, runs):
                return step
        return None

    def _is_the_students(self, step: Step) -> bool:
        return step.excerpt.place != USAGE and not self._key.is_given(step.excerpt.line(step.line))

    def _is_cut(self, step: Step, goal: Goal, runs: list[Run]) -> bool:
        """Whether, on each of these cases, the goal is met if the step gives some value of the solution's."""
        if step.is_scaffolding or step.excerpt.place == USAGE:
            return False
        return all(self._has_a_mending_stand_in(step, goal, run) for run in runs)

    def _has_a_mending_stand_in(self, step: Step, goal: Goal, run: Run) -> bool:
        for number, stand_in in enumerate(run.known.stand_ins):
            values = fitted(stand_in, run.values.get(step, []))
            if values:
                results = self._results_with(step, number, values, run)
                if results and is_met(self._key, goal, run.case, results):
                    return True
        return False

    def _results_with(self, step: Step, number: int, values: list[Any], run: Run) -> tuple[Any, ...] | None:
        trial = step, run.case.number, number
        if trial not in self._with_stand_in and self._trials_left:
            self._trials_left -= 1
            self._with_stand_in[trial] = None
            with suppress(Exception, OutOfSteps):  # most do not fit
                results = self._recording.results_with(step, values, self._name, self._key.task, run.case.inputs)
                self._with_stand_in[trial] = results
        return self._with_stand_in.get(trial)


def _likeliest(steps: list[Step], cut: Step | None, runs: list[Run]) -> list[Step]:
    """The first few that work out a wrong value, since the rest inherit it. In a loop, the lines that steer it too."""
    wrong = [step for step in steps if works_out_a_wrong_value(step, runs)][:MAX_LINES]
    in_a_loop = [step for step in steps if any(len(run.values.get(step, [])) > 1 for run in runs)]
    if all(step.is_scaffolding for step in in_a_loop):
        return wrong
    if cut in in_a_loop:  # the solution's values fitted its turns, so the loop takes as many as it should
        return wrong
    if len(wrong) < 2:  # such a line is mostly right, and is run too often or too seldom
        return []
    return [step for step in steps if step in wrong or step.is_a_head]


def _places(steps: Iterable[Step]) -> list[Place]:
    """The lines that these steps are on, each once."""
    return list(dict.fromkeys(Place(step.excerpt, step.line) for step in steps))

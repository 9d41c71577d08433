"""Follows a wrong result back through the lines that made it, until it meets values that the solution has too.

Where the code only computes, the solution's values are also put in place of the student's, one line at a time. The
first line at which that makes the result right bounds the mistake from below.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ex8.judging.key import Case, Key, StandIn
from ex8.lines.budget import OutOfSteps
from ex8.lines.goals import Goal, goals_of, is_met
from ex8.lines.milestones import Known, digest
from ex8.lines.recording import OPAQUE, USAGE, Recording
from ex8.lines.source import Excerpt
from ex8.lines.watching import RETURNED, Step
from ex8.parts import Part
from ex8.values.generic import numbers_in

MAX_TRIALS = 300  # with a stand-in


class Place(NamedTuple):
    excerpt: Excerpt
    line: int


@dataclass
class Trace:
    """Where one goal goes wrong. Each list is in the order in which its lines first ran."""

    region: list[Place] = field(default_factory=list)  # from the last right values to the first surely wrong one
    suspects: list[Place] = field(default_factory=list)  # the likeliest of those
    is_bounded: bool = False  # whether a stand-in showed that the lines below the region are right
    unfinished: Place | None = None  # the last right line, if the result is right once that goes further


@dataclass
class _Run:
    """What was noted on one failing case."""

    case: Case
    known: Known
    unmet: list[Goal]
    values: dict[Step, list[Any]]
    needs: dict[Step, set[Step]]
    ends: dict[int, set[Step]]  # by output, the steps that hand it over
    right: set[Step] = field(default_factory=set)
    placers: set[Step] = field(default_factory=set)  # their values are right, but they may put them in the wrong place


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

    def _failing_runs(self, part: Part) -> list[_Run]:
        """The smallest case that fails and the largest, since in a tiny case a wrong value may be right by chance."""
        cases = [case for case in self._key.cases if part.number in case.parts]
        first = self._first_failing(part, cases)
        if not first or not self._trials_left:
            return first
        larger = [case for case in reversed(cases) if case.number > first[0].case.number and not case.edge]
        return first + self._first_failing(part, larger)

    def _first_failing(self, part: Part, cases: list[Case]) -> list[_Run]:
        for case in cases:
            runs = self._run_if_failing(part, case)
            if runs or (self.writer and not self._trials_left):
                return runs
        return []

    def _run_if_failing(self, part: Part, case: Case) -> list[_Run]:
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
        run = _Run(case, Known(self._key, case), unmet, recording.values, recording.needs, ends)
        _sort_out(run, recording)
        return [run]

    def _note_writer(self, writer: Step) -> None:
        self.writer = Place(writer.excerpt, writer.line)
        for step in self._recording.values:
            is_another_name = step.text in step.arguments and step.scope == writer.scope
            if is_another_name and step.replaces & writer.adds_to:
                self.alias = Place(step.excerpt, step.line)

    def _trace(self, goal: Goal, runs: list[_Run]) -> Trace:
        outputs = goal.part.outputs if goal.output is None else [goal.output]
        ends = set()
        for run in runs:
            for output in outputs:
                ends |= run.ends[output]
        reached = _walk_back(runs, ends, goal)
        cut = next((step for step in reached if _is_wrong(step, runs) and self._is_cut(step, goal, runs)), None)
        if cut:
            reached = _walk_back(runs, {cut}, goal)

        steps = [step for step in reached if self._is_the_students(step)]
        suspects = _likeliest(steps, runs)
        unfinished = self._unfinished_before(reached, goal, runs)
        if unfinished:
            steps.insert(0, unfinished)
            if not any(_works_out_a_wrong_value(step, runs) for step in steps) and not _is_whole(unfinished, runs):
                suspects = [unfinished]
        if cut and not suspects and cut.sets_an_attribute and self._is_the_students(cut):
            suspects = [cut]
        trace = Trace(_places(steps), _places(suspects), is_bounded=bool(cut or unfinished))
        if unfinished:
            [trace.unfinished] = _places([unfinished])
        return trace

    def _unfinished_before(self, reached: list[Step], goal: Goal, runs: list[_Run]) -> Step | None:
        """The last line whose value is right as far as it goes, if the lines below it need it to go further."""
        feeding = set()
        for step in reached:
            feeding |= runs[0].needs[step]
        for step in reversed(runs[0].values):
            is_right_so_far = step in feeding and not _is_wrong(step, runs)
            is_work = self._is_the_students(step) and not step.only_passes_on
            if is_right_so_far and is_work and self._is_cut(step, goal, runs):
                return step
        return None

    def _is_the_students(self, step: Step) -> bool:
        return step.excerpt.place != USAGE and not self._key.is_given(step.excerpt.line(step.line))

    def _is_cut(self, step: Step, goal: Goal, runs: list[_Run]) -> bool:
        """Whether, on each of these cases, the goal is met if the step gives some value of the solution's."""
        if step.is_scaffolding or step.excerpt.place == USAGE:
            return False
        return all(self._has_a_mending_stand_in(step, goal, run) for run in runs)

    def _has_a_mending_stand_in(self, step: Step, goal: Goal, run: _Run) -> bool:
        for number, stand_in in enumerate(run.known.stand_ins):
            if _could_stand_for(stand_in, run.values.get(step, [])):
                results = self._results_with(step, number, run)
                if results and is_met(self._key, goal, run.case, results):
                    return True
        return False

    def _results_with(self, step: Step, number: int, run: _Run) -> tuple[Any, ...] | None:
        trial = step, run.case.number, number
        if trial not in self._with_stand_in and self._trials_left:
            self._trials_left -= 1
            self._with_stand_in[trial] = None
            values = run.known.stand_ins[number].values
            with suppress(Exception, OutOfSteps):  # most do not fit
                results = self._recording.results_with(step, values, self._name, self._key.task, run.case.inputs)
                self._with_stand_in[trial] = results
        return self._with_stand_in.get(trial)


def _sort_out(run: _Run, recording: Recording) -> None:
    """Note which steps have values that the solution has too."""
    digests = {step: digest(values) for step, values in run.values.items()}
    for step, found in digests.items():
        if not run.known.has_digest(found):
            continue
        only_rearranges = any(np.allclose(found, digests[source]) for source in run.needs[step])
        if step.adds_to - {RETURNED} or (only_rearranges and not run.known.twin_of(run.values[step])):
            run.placers.add(step)
        else:
            run.right.add(step)
    # A variable that several steps build up, such as a running total, clears them all if it ends up right.
    for variable, value in recording.final_values.items():
        if run.known.has_digest(digest([value])) and run.known.twin_of([value]):
            run.right |= recording.set_by[variable]


def _is_wrong(step: Step, runs: list[_Run]) -> bool:
    """Whether on some case it has a value that the solution never has."""
    for run in runs:
        is_judged = step in run.values and run.values[step][0] is not OPAQUE
        if is_judged and step not in run.right and step not in run.placers:
            return True
    return False


def _likeliest(steps: list[Step], runs: list[_Run]) -> list[Step]:
    """Those that work out a wrong value and, in a loop, the lines that steer it."""
    wrong = [step for step in steps if _works_out_a_wrong_value(step, runs)]
    is_in_a_loop = any(len(run.values.get(step, [])) > 1 for step in steps for run in runs if not step.is_scaffolding)
    if not is_in_a_loop:
        return wrong
    if len(wrong) < 2:  # such a line is mostly right, and is run too often or too seldom
        return []
    return [step for step in steps if step in wrong or step.is_a_head]


def _works_out_a_wrong_value(step: Step, runs: list[_Run]) -> bool:
    return not step.is_scaffolding and not step.only_passes_on and _is_wrong(step, runs)


def _is_whole(step: Step, runs: list[_Run]) -> bool:
    """Whether the solution has its value on a line to itself, and not just as a piece of one."""
    twin = runs[0].known.twin_of(runs[0].values[step])
    return bool(twin and twin.is_whole)


def _could_stand_for(stand_in: StandIn, values: list[Any]) -> bool:
    if len(stand_in.values) != len(values) or values[0] is OPAQUE:
        return False
    first = stand_in.values[0]
    if type(first) is type(values[0]) or values[0] is None:
        return True
    return numbers_in(first) is not None and numbers_in(values[0]) is not None


def _walk_back(runs: list[_Run], start: set[Step], goal: Goal) -> list[Step]:
    """These steps, those that they need, and so on, stopping at right ones. They come in the order that they ran."""
    in_order: dict[Step, None] = {}
    for run in runs:
        reached = start & run.values.keys()
        to_follow = list(reached)
        while to_follow:
            step = to_follow.pop()
            for source in step.guards if step in run.placers else run.needs[step]:
                is_for_another_field = bool(goal.field and source.field and source.field != goal.field)
                if source not in reached and source not in run.right and not (is_for_another_field and step in start):
                    reached.add(source)
                    to_follow.append(source)
        in_order |= dict.fromkeys(step for step in run.values if step in reached)
    return list(in_order)


def _places(steps: Iterable[Step]) -> list[Place]:
    """The lines that these steps are on, each once."""
    return list(dict.fromkeys(Place(step.excerpt, step.line) for step in steps))

"""What was noted as the student's code ran on a failing case, and which of its values the solution has too."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ex8.judging.key import Case, Digest, Results
from ex8.lines.goals import Goal
from ex8.lines.milestones import Known, digest, is_finite
from ex8.lines.recording import OPAQUE, Recording
from ex8.lines.watching import RETURNED, Step
from ex8.values.whole import plain


@dataclass
class Run:
    """What was noted on one failing case."""

    case: Case
    results: Results
    known: Known
    unmet: list[Goal]
    values: dict[Step, list[Any]]
    needs: dict[Step, set[Step]]
    ends: dict[int, set[Step]]  # by output, the steps that hand it over
    right: set[Step] = field(default_factory=set)
    wrong: set[Step] = field(default_factory=set)
    placers: set[Step] = field(default_factory=set)  # their values are right, but they may put them in the wrong place


def sort_out(run: Run, recording: Recording) -> None:
    """Note which steps have values that the solution has too."""
    digests = {step: digest(values) for step, values in run.values.items()}
    for step, found in digests.items():
        if not run.known.has_digest(found):
            if not _says_nothing(step, run.values[step], found):
                run.wrong.add(step)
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
    run.wrong -= run.right


def _says_nothing(step: Step, values: list[Any], found: Digest) -> bool:
    """Whether it is a value that cannot be kept, a call that is made for its effect, or nothing but zeros."""
    return values[0] is OPAQUE or (step.may_write and values[0] is None) or not any(found)


def is_wrong(step: Step, runs: list[Run]) -> bool:
    """Whether on some case it has a value that the solution never has."""
    return any(step in run.wrong for run in runs)


def works_out_a_wrong_value(step: Step, runs: list[Run]) -> bool:
    return not step.is_scaffolding and not step.only_passes_on and is_wrong(step, runs)


def is_the_solutions(step: Step, runs: list[Run]) -> bool:
    """Whether on each case the solution has its very values, in that arrangement."""
    return all(step in run.values and run.known.twin_of(run.values[step]) for run in runs)


def is_sound(step: Step, runs: list[Run]) -> bool:
    """Whether the solution has its very values on a line to itself, and not just as a piece of one."""
    twins = [run.known.twin_of(run.values[step]) for run in runs if step in run.values]
    return all(twin and twin.is_whole for twin in twins)


def first_not_finite(run: Run, goal: Goal) -> Step | None:
    """Lines that only set something up are passed over, since a best so far may well start at infinity."""
    if goal.output is None or not is_finite(run.case.results[goal.output]) or is_finite(run.results[goal.output]):
        return None
    if not is_finite([plain(value) for value in run.case.inputs.values()]):
        return None
    for step, values in run.values.items():
        if not step.is_scaffolding and not is_finite(values):
            return step
    return None


def walk_back(runs: list[Run], start: set[Step], goal: Goal) -> list[Step]:
    """These steps, those that they need, and so on, stopping at right ones.

    They come in the order that they ran, but one that is right on the first case comes last, as it is less likely.
    """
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


def sources_of(steps: Iterable[Step], runs: list[Run]) -> set[Step]:
    """The steps that these take their values from."""
    return {source for step in steps for run in runs for source in run.needs.get(step, ())}


def all_behind(steps: set[Step], runs: list[Run]) -> set[Step]:
    """These steps, their sources, theirs, and so on."""
    found = set(steps)
    while not sources_of(found, runs) <= found:
        found |= sources_of(found, runs)
    return found

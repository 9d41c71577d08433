"""Follows a wrong result back through the lines that made it, until it meets values that the solution has too.

The lines in between are the suspects. They are shown only if they are few.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ex8.judging.compare import matches, objection
from ex8.judging.key import Case, Key
from ex8.judging.verdict import MAX_LINES, Line
from ex8.lines.budget import OutOfSteps
from ex8.lines.milestones import digest, is_milestone, milestones_of
from ex8.lines.recording import Recording
from ex8.lines.source import Excerpt
from ex8.lines.watching import RETURNED, Step
from ex8.parts import Part

ON_ONE_LINE = "The numbers go wrong on this line."
ON_SEVERAL = "The numbers go wrong somewhere in these lines."
CASES_FOLLOWED = 2  # more than one, since in a tiny case a wrong value may equal some right one by chance


class _Place(NamedTuple):
    excerpt: Excerpt
    line: int


def traced_lines(recording: Recording, name: str, key: Key, part: Part) -> list[Line]:
    """The student's lines between the last right values and the wrong ones, if they are few."""
    suspects = _suspects(recording, name, key, part)
    writer = recording.changed_argument_at
    if writer:
        return [writer.excerpt.quoted(writer.line, "This line writes into an array that the caller passed in.")]

    suspects = [step for step in suspects if not key.is_given(step.excerpt.line(step.line))]
    places = _places(suspects)
    if len(places) > MAX_LINES:
        # A slip in a loop's head, a condition or a constant is of the kind that an edit would have found.
        places = _places([step for step in suspects if not step.is_scaffolding])
    if len(places) > MAX_LINES:
        return []
    remark = ON_ONE_LINE if len(places) == 1 else ON_SEVERAL
    return [place.excerpt.quoted(place.line, remark) for place in places]


def _places(steps: list[Step]) -> list[_Place]:
    """The lines that these steps are on, each once."""
    places = []
    for step in steps:
        place = _Place(step.excerpt, step.line)
        if place not in places:
            places.append(place)
    return places


def _suspects(recording: Recording, name: str, key: Key, part: Part) -> list[Step]:
    """Those of the first cases that fail."""
    suspects: list[Step] = []
    followed = 0
    with suppress(OutOfSteps):
        for case in key.cases:
            if part.number not in case.parts:
                continue
            steps = _suspects_on(case, recording, name, key, part)
            if steps:
                suspects += steps
                followed += 1
            if followed == CASES_FOLLOWED:
                break
    return suspects


def _suspects_on(case: Case, recording: Recording, name: str, key: Key, part: Part) -> list[Step]:
    """In the order in which they first ran. There are none if the case is right."""
    results = recording.results(name, key.task, case.inputs)
    if not objection(key, part, case.number, results):
        writer = recording.changed_argument_at
        return [writer] if writer else []

    wrong_outputs = []
    for output in part.outputs:
        if key.custom_test(part) or not matches(results[output], part, case, output):
            wrong_outputs.append(output)
    wrong_returns = set()
    for step in recording.set_by[name, RETURNED]:
        if step.output is None or step.output in wrong_outputs:
            wrong_returns.add(step)

    suspects = _walk_back(recording, wrong_returns, milestones_of(key, case))
    return [step for step in recording.values if step in suspects]


def _walk_back(recording: Recording, start: set[Step], known: np.ndarray) -> set[Step]:
    """These steps, those that they need, and so on, stopping at steps whose values are among the `known` ones."""
    digests = {step: digest(values) for step, values in recording.values.items()}
    needs = recording.needs
    right = _steps_of_right_variables(recording, known)
    for step, found in digests.items():
        if not is_milestone(found, known):
            continue
        only_rearranges = any(np.allclose(found, digests[source]) for source in needs[step])
        updates_a_variable = step.adds_to or step.replaces & step.reads
        if only_rearranges or updates_a_variable:
            # Its numbers are right, but it may put them in the wrong place. So only its inputs are cleared.
            needs[step] = set(step.guards)
        else:
            right.add(step)

    reached = set(start)
    to_follow = list(start)
    while to_follow:
        for source in needs[to_follow.pop()]:
            if source not in reached and source not in right:
                reached.add(source)
                to_follow.append(source)
    return reached


def _steps_of_right_variables(recording: Recording, known: np.ndarray) -> set[Step]:
    """A variable that several steps build up, such as a running total, clears them all if it ends up right."""
    right: set[Step] = set()
    for variable, value in recording.final_values.items():
        steps = recording.set_by[variable]
        if len(steps) > 1 and is_milestone(digest([value]), known):
            right |= steps
    return right

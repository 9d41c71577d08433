"""Follows a wrong result back through the lines that made it, until it meets values that the solution has too."""

from contextlib import suppress
from itertools import islice

import numpy as np

from ex8.calling.answers import condensed
from ex8.judging.compare import matches, objection
from ex8.judging.key import Case, Digest, Key
from ex8.judging.verdict import MAX_LINES, Line
from ex8.lines.bench import OutOfSteps
from ex8.lines.recording import Recording, Step, digest
from ex8.parts import Part

ON_ONE_LINE, ON_SEVERAL = "The numbers go wrong on this line.", "The numbers go wrong somewhere in these lines."


def milestones(solution: Recording, key: Key) -> list[list[Digest]]:
    """For each ordinary case, the digests of all that the solution computes. They do not tell how it does."""
    found = []
    for case in key.ordinary:
        solution.call(key.task.name, case.inputs, steps=10**6)
        series = [*solution.values.values(), *([value] for value in solution.left.values())]
        series += [own[:1] for own in series if digest(own[:1]) == digest(own[-1:])]  # a loop need not repeat it
        series += [[np.square(own[0])] for own in series if len(own) == 1]
        rounded = {tuple(float(f"{number:.7g}") + 0.0 for number in digest(own)) for own in series}
        found.append(sorted((up, down, squares) for up, down, squares in rounded if squares > 1e-18))
    return found


def traced_lines(recording: Recording, name: str, key: Key, part: Part) -> list[Line]:
    """The student's own lines between the last right values and the wrong ones, if they are few.

    Two failing cases are followed, since in a tiny one a wrong value may equal some right one by chance.
    """
    traces = (_suspects(recording, name, key, part, case) for case in key.cases if part.number in case.parts)
    steps: list[Step] = []
    with suppress(OutOfSteps):
        for trace in islice(filter(None, traces), 2):
            steps += trace
    if changer := recording.changer:
        return [changer.excerpt.quoted(changer.line, "This line writes into an array that the caller passed in.")]
    steps = [step for step in steps if not key.is_given(step.excerpt.line(step.line))]
    if len(places := dict.fromkeys((step.excerpt, step.line) for step in steps)) > MAX_LINES:
        # A slip in a loop's head, a condition or a constant is of the kind that an edit would have found.
        places = dict.fromkeys((step.excerpt, step.line) for step in steps if not step.is_frame)
    remark = ON_ONE_LINE if len(places) == 1 else ON_SEVERAL
    return [excerpt.quoted(number, remark) for excerpt, number in places] if len(places) <= MAX_LINES else []


def _suspects(recording: Recording, name: str, key: Key, part: Part, case: Case) -> list[Step]:
    """None if the case is right."""
    results = recording.call(name, case.inputs)
    results = [
        condensed(np.asarray(result, float)) for result in ([results] if len(key.task.outputs) == 1 else results)
    ]
    if not objection(key, part, case.number, results):
        return [recording.changer] if recording.changer else []
    has_own_test = key.custom_test(part) is not None
    wrong = [output for output in part.outputs if has_own_test or not matches(results[output], case, output)]
    known = np.reshape(key.milestones[case.number : case.number + 1], (-1, 3))

    def is_known(found: Digest) -> bool:
        return bool(np.isclose(found, known, rtol=1e-5, atol=1e-12).all(axis=1).any())

    digests, needs = {step: digest(values) for step, values in recording.values.items()}, recording.needs
    filled = (own for own, value in recording.left.items() if is_known(digest([value])))
    right = {step for own in filled if len(recording.set_by[own]) > 1 for step in recording.set_by[own]}
    for step in (step for step in digests if is_known(digests[step])):
        is_rearranged = any(np.allclose(digests[step], digests[other]) for other in needs[step])
        if is_rearranged or step.adds_to or step.replaces & step.reads:
            needs[step] = set(step.guards)  # the numbers are right, but may be put in the wrong place
        else:
            right.add(step)
    found = {step for step in recording.set_by[name, ""] if step.output in (None, *wrong)}
    while more := {other for step in found for other in needs[step]} - found - right:
        found |= more
    return [step for step in digests if step in found]

"""When a result counts as right. Every mark is decided here."""

import math

import numpy as np

from ex8.answers import Answer
from ex8.key import Case, Outputs
from ex8.parts import THRESHOLD, Array, Part

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-9
EDGE_TOLERANCE = 1e-5  # of each entry itself, so that a tiny one cannot hide behind a huge one
# F1 scores are simple fractions, far apart. This lets a guard such as (tp + fp + 1e-6) pass.
F1_TOLERANCE = 1e-4

Results = tuple[Array | None, Array | None]  # None where the student's result is not numbers


def results(answer: Answer) -> Results:
    return (answer.values[0].array(), answer.values[1].array()) if answer.values else (None, None)


def tolerance(expected: Array) -> float:
    return ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * max(
        filter(math.isfinite, map(abs, expected.ravel().tolist())), default=0
    )


def differing(got: Array, expected: Array, within: float | Array) -> Array:
    """Which entries differ, for two arrays of one shape."""
    return ~(np.abs(got - expected) <= within)


def close(got: Array | None, expected: Array) -> bool:
    if got is None or got.shape != expected.shape:
        return False
    within = tolerance(expected)  # in plain Python, which beats NumPy on arrays this small
    return all(abs(a - b) <= within for a, b in zip(got.ravel().tolist(), expected.ravel().tolist(), strict=True))


def allowed_error(case: Case, output: int) -> float | Array:
    expected = case.expected[output]
    return EDGE_TOLERANCE * np.abs(expected) if case.edge else tolerance(expected)


def matches(got: Array | None, case: Case, output: int) -> bool:
    expected = case.expected[output]
    if not case.edge or got is None or got.shape != expected.shape:
        return close(got, expected)
    return not differing(got, expected, allowed_error(case, output)).any()


def cuts(pval: Array, epsilon: Array) -> list[int]:
    """How many examples epsilon flags. One that equals it may go either way."""
    return [int((pval < epsilon).sum()), int((pval <= epsilon).sum())]


def threshold_fits(got: Results, pval: Array, expected: Outputs, factor: float = 1) -> bool:
    """Whether epsilon makes a cut that may be chosen, and the score returned is that cut's."""
    (epsilon, score), (scores, allowed) = got, expected
    if epsilon is None or score is None or epsilon.shape or score.shape or np.isnan(epsilon):
        return False
    return any(allowed[cut] and abs(score - factor * scores[cut]) <= F1_TOLERANCE for cut in cuts(pval, epsilon))


def right(part: Part, case: Case, got: Results) -> bool:
    if part.task is THRESHOLD:
        return threshold_fits(got, case.inputs["pval"], case.expected)
    return all(matches(got[index], case, index) for index in part.outputs)

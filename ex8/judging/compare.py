"""When a result counts as right. Every mark is decided here.

A result is right if it has the expected shape, and each entry is within a tolerance of the expected one. A part that
has several right answers brings a custom test, which decides instead.
"""

import math
from collections.abc import Sequence

import numpy as np

from ex8.judging.key import Case, Hook, Key, call_with
from ex8.parts import Array, Part

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-9
EDGE_TOLERANCE = 1e-5  # of each entry itself, so that a tiny one cannot hide behind a huge one
NOT_RIGHT = "That is not a right answer."


def tolerance(expected: Array) -> float:
    """How far any entry may be off. It grows with the largest finite entry."""
    # Most arrays here are tiny, and on those plain Python is quicker than NumPy.
    magnitudes = map(abs, expected.ravel().tolist())
    largest = max(filter(math.isfinite, magnitudes), default=0)
    return ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * largest


def differing(got: Array, expected: Array, within: float | Array) -> Array:
    """Which entries differ, for two arrays of one shape. NaN differs from everything."""
    return ~(abs(got - expected) <= within)


def close(got: Array | None, expected: Array) -> bool:
    """Whether two arrays have one shape, and agree within the usual tolerance."""
    return _is_within(got, expected, tolerance(expected))


def allowed_error(case: Case, output: int) -> float | Array:
    """The tolerance for one result of a case. In an edge case, each entry has a tolerance to itself."""
    name = ("allowed error", output)
    if name not in case.remembered:
        expected = case.expected[output]
        if case.edge:
            case.remembered[name] = EDGE_TOLERANCE * np.abs(expected)
        else:
            case.remembered[name] = tolerance(expected)
    return case.remembered[name]


def matches(got: Array | None, case: Case, output: int) -> bool:
    """Whether one result is the one that the case expects."""
    return _is_within(got, case.expected[output], allowed_error(case, output))


def objection(key: Key, part: Part, index: int, got: Sequence[Array | None]) -> str:
    """Why these results are wrong for a case, or "" if they are right."""
    case = key.cases[index]
    test = key.custom_test(part)
    if test:
        return _objection_of_test(test, part, case, got)
    for output in part.outputs:
        if not matches(got[output], case, output):
            return NOT_RIGHT
    return ""


def _is_within(got: Array | None, expected: Array, within: float | Array) -> bool:
    if got is None or got.shape != expected.shape:
        return False
    return not np.count_nonzero(differing(got, expected, within))


def _objection_of_test(test: Hook, part: Part, case: Case, got: Sequence[Array | None]) -> str:
    # An author's test may count on finite numbers of the right shape.
    for output in part.outputs:
        value = got[output]
        if value is None or value.shape != case.expected[output].shape:
            return NOT_RIGHT
        if not np.isfinite(value).all():
            return NOT_RIGHT

    answer = _marked_results(part, got)
    reference = case.facts or _marked_results(part, case.expected)
    try:
        decision = call_with(test, case.inputs, answer, reference)
        if decision is None:
            raise TypeError("it must return True, False or a sentence, and returned None")
    except Exception as error:
        raise RuntimeError(f"part {part.number}'s own test raised {error!r}") from error

    if not decision:
        return NOT_RIGHT
    if isinstance(decision, str):
        return decision
    return ""


def _marked_results(part: Part, results: Sequence[Array | None]) -> object:
    """As a custom test takes them: one result by itself, or several in a tuple."""
    if len(part.outputs) == 1:
        return results[part.outputs[0]]
    return tuple(results[output] for output in part.outputs)

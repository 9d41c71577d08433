"""When a result counts as right. Every mark is decided here."""

import math
from collections.abc import Sequence

import numpy as np

from ex8.judging.key import Case, Key, call_with
from ex8.parts import Array, Part

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-9
EDGE_TOLERANCE = 1e-5  # of each entry itself, so that a tiny one cannot hide behind a huge one
NOT_RIGHT = "That is not a right answer."


def tolerance(expected: Array) -> float:
    return ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * max(
        filter(math.isfinite, map(abs, expected.ravel().tolist())), default=0
    )


def differing(got: Array, expected: Array, within: float | Array) -> Array:
    """Which entries differ, for two arrays of one shape."""
    return ~(abs(got - expected) <= within)


def close(got: Array | None, expected: Array) -> bool:
    return _is_within(got, expected, tolerance(expected))


def allowed_error(case: Case, output: int) -> float | Array:
    if (name := ("allowed error", output)) not in case.remembered:
        expected = case.expected[output]
        case.remembered[name] = EDGE_TOLERANCE * np.abs(expected) if case.edge else tolerance(expected)
    return case.remembered[name]


def matches(got: Array | None, case: Case, output: int) -> bool:
    return _is_within(got, case.expected[output], allowed_error(case, output))


def _is_within(got: Array | None, expected: Array, within: float | Array) -> bool:
    return got is not None and got.shape == expected.shape and not np.count_nonzero(differing(got, expected, within))


def objection(key: Key, part: Part, index: int, got: Sequence[Array | None]) -> str:
    """Why these results are wrong for a case, or nothing if they are right."""
    case = key.cases[index]
    if not (test := key.own_test(part)):
        return "" if all(matches(got[output], case, output) for output in part.outputs) else NOT_RIGHT
    theirs, right = (tuple(results[output] for output in part.outputs) for results in (got, case.expected))
    for value, expected in zip(theirs, right, strict=True):
        if value is None or expected is None or value.shape != expected.shape or not np.isfinite(value).all():
            return NOT_RIGHT
    alone = len(part.outputs) == 1
    try:
        verdict = call_with(
            test, case.inputs, theirs[0] if alone else theirs, case.facts or (right[0] if alone else right)
        )
        if verdict is None:
            raise TypeError("it must return True, False or a sentence, and returned None")
    except Exception as error:
        raise RuntimeError(f"part {part.number}'s own test raised {error!r}") from error
    return verdict if isinstance(verdict, str) and verdict else "" if verdict else NOT_RIGHT

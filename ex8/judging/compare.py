"""When a function's results count as right. Every mark is decided here.

A result is right if it does not differ from the solution's: values/ says what that means for each type. A part that has
several right answers brings a custom test, which decides instead.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ex8.judging.key import Case, Hook, Key, call_with
from ex8.parts import Array, Part
from ex8.values.generic import Rules, Stage, differ, differences
from ex8.values.numbers import differing, tolerance
from ex8.values.whole import as_floats, live

NOT_RIGHT = "That is not a right answer."


def close(got: Array | None, expected: Array) -> bool:
    """Whether two arrays have one shape, and agree within the usual tolerance."""
    if got is None or got.shape != expected.shape:
        return False
    return not np.count_nonzero(differing(got, expected, tolerance(expected)))


def rules_for(part: Part, case: Case) -> Rules:
    """In an edge case, each entry has a tolerance to itself."""
    return Rules(part.tolerance, each_entry=case.edge is not None, within=part.within, any_order=part.any_order)


def matches(got: Any, part: Part, case: Case, output: int) -> bool:
    """Whether one result is the one that the case expects."""
    return not differ(case.results[output], got, rules_for(part, case))


def objection(key: Key, part: Part, index: int, results: Sequence[Any]) -> str:
    """Why these results are wrong for a case, or "" if they are right."""
    case = key.cases[index]
    test = key.custom_test(part)
    if test:
        return _objection_of_test(test, part, case, results)
    for output in part.outputs:
        if not matches(results[output], part, case, output):
            return NOT_RIGHT
    return ""


def _objection_of_test(test: Hook, part: Part, case: Case, results: Sequence[Any]) -> str:
    answer = []
    reference = []
    for output in part.outputs:
        try:
            answer.append(_for_a_test(results[output], part, case, output))
        except (TypeError, ValueError):
            return NOT_RIGHT
        if not case.facts:
            reference.append(_for_a_test(case.results[output], part, case, output))

    try:
        decision = call_with(test, case.inputs, _one_or_all(answer), case.facts or _one_or_all(reference))
        if decision is None:
            raise TypeError("it must return True, False or a sentence, and returned None")
    except Exception as error:
        raise RuntimeError(f"part {part.number}'s own test raised {error!r}") from error

    if not decision:
        return NOT_RIGHT
    if isinstance(decision, str):
        return decision
    return ""


def _for_a_test(value: Any, part: Part, case: Case, output: int) -> Any:
    """A test may count on the right type and, for numbers, on finite floats of the right shape. Otherwise it raises."""
    if tests_numbers(part, case, output):
        numbers = as_floats(value)
        if numbers is None or numbers.shape != case.expected[output].shape or not np.isfinite(numbers).all():
            raise ValueError("not numbers of the right shape")
        return numbers
    first = next(differences(case.results[output], value, Rules(), ()), None)
    if first and first.stage == Stage.TYPE and not first.path and not part.as_it_is:
        raise TypeError(first.words)
    return live(value)


def tests_numbers(part: Part, case: Case, output: int) -> bool:
    """Whether a custom test gets this result as an array of floats."""
    return not part.as_it_is and case.expected[output] is not None and not case.is_a_table(output)


def _one_or_all(results: list[Any]) -> Any:
    """As a custom test takes them: one result by itself, or several in a tuple."""
    if len(results) == 1:
        return results[0]
    return tuple(results)

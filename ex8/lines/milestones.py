"""Milestones: the values that the solution computes on the way to its results.

A key holds them, so that a student's value can be recognised as right. Each has a digest, and a small one is also kept
whole, to stand in for a student's value. They are values, and do not hold the solution's code.
"""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from ex8.judging.key import Case, Digest, Key, StandIn
from ex8.lines.goals import MAX_FIELDS
from ex8.lines.recording import OPAQUE, Recording
from ex8.values.generic import Rules, differ, fields_of, label, numbers_in
from ex8.values.limits import TooMuch
from ex8.values.tables import Table
from ex8.values.whole import size_of

SOLUTION_STEPS = 10**6
SHORT_LOOP = 6  # turns
MAX_STAND_IN = 400  # entries
MAX_STAND_INS = 60  # for one case


def digest(values: list[Any]) -> Digest:
    """The sum of the positive numbers, that of the negative ones without its sign, and that of all the squares.

    It is the same whether the numbers came one by one or as one table, in any order, and among any zeros. So a
    student's loop and the solution's matrix have one digest.
    """
    numbers = np.concatenate([[0.0], *_numbers_for(values)], axis=None).real.astype(float)
    numbers = numbers[np.isfinite(numbers)]
    positive = numbers.clip(min=0).sum()
    negative = -numbers.clip(max=0).sum()
    return positive, negative, numbers @ numbers


def is_finite(value: Any) -> bool:
    """Whether every number in it is."""
    return all(np.isfinite(numbers).all() for numbers in _numbers_for(value))


def _numbers_for(value: Any) -> Iterator[Any]:
    """All that are in it. Text, a date or the like counts as a number that is made from it."""
    numbers = numbers_in(value)
    if numbers is not None:
        yield numbers
    elif isinstance(value, Table):
        yield from _numbers_for([column.cells() for column in value.columns])
    elif isinstance(value, dict):
        yield from _numbers_for(list(value.values()))
    elif isinstance(value, (list, tuple, set, frozenset, np.ndarray)):
        for item in value:
            yield from _numbers_for(item)
    elif value is not None and value is not OPAQUE:
        yield 1 + zlib.crc32(repr(label(value)).encode()) / 2**32


def milestones(solutions: list[Recording], key: Key) -> tuple[list[list[Digest]], list[list[StandIn]]]:
    """For each ordinary case, the digests of all that the solutions compute, and the values that are kept whole."""
    digests_by_case = []
    stand_ins_by_case = []
    for case in key.ordinary:
        digests = set()
        stand_ins: dict[object, StandIn] = {}
        for solution in solutions:
            solution.results(key.task.name, key.task, case.inputs, SOLUTION_STEPS)
            for series in _series_to_recognise(solution):
                positive, negative, squares = map(_rounded, digest(series))
                if squares > 1e-18:  # zeros say nothing
                    digests.add((positive, negative, squares))
            for stand_in in _stand_ins(solution):
                stand_ins.setdefault(label(stand_in.values, 7), stand_in)
        digests_by_case.append(sorted(digests))
        stand_ins_by_case.append(list(stand_ins.values())[:MAX_STAND_INS])
    return digests_by_case, stand_ins_by_case


def _stand_ins(solution: Recording) -> Iterator[StandIn]:
    """Those of whole statements come first."""
    found = [StandIn(values, bool(step.text)) for step, values in solution.values.items()]
    found += [StandIn([value], True) for value in solution.final_values.values()]
    found += [StandIn([value], True) for value in _turns_of_short_loops(solution)]
    found += [StandIn([value], False) for value in _fields(solution)]
    for stand_in in sorted(found, key=lambda stand_in: not stand_in.is_whole):
        try:
            is_small = size_of(stand_in.values) <= MAX_STAND_IN
        except TooMuch:
            continue
        if is_small and not any(value is OPAQUE or value is None for value in stand_in.values):
            yield stand_in


class Known:
    """The milestones of one case. An edge case has none."""

    def __init__(self, key: Key, case: Case) -> None:
        self._digests = np.empty((0, 3))
        self.stand_ins: list[StandIn] = []
        if case.number < len(key.milestones):
            self._digests = np.reshape(key.milestones[case.number], (-1, 3))
        if case.number < len(key.stand_ins):
            self.stand_ins = key.stand_ins[case.number]

    def has_digest(self, found: Digest) -> bool:
        agrees = np.isclose(found, self._digests, rtol=1e-5, atol=1e-12)
        return bool(agrees.all(axis=1).any())

    def twin_of(self, values: list[Any]) -> StandIn | None:
        """The one with these very values, in this arrangement."""
        for stand_in in self.stand_ins:
            if len(stand_in.values) == len(values) and not differ(tuple(stand_in.values), values, Rules()):
                return stand_in
        return None


def fitted(stand_in: StandIn, values: list[Any]) -> list[Any]:
    """The stand-in's values, one for each turn of a step that took these values. There are none if they do not fit.

    An array is dealt out among the turns of a student's loop, and the turns of the solution's are joined into one.
    """
    if not values or values[0] is OPAQUE:
        return []
    first = stand_in.values[0]
    are_numbers = numbers_in(first) is not None and numbers_in(values[0]) is not None
    if len(stand_in.values) == len(values):
        is_alike = type(first) is type(values[0]) or values[0] is None
        return stand_in.values if is_alike or are_numbers else []
    right = numbers_in(stand_in.values)
    taken = numbers_in(values)
    if right is None or taken is None or right.size != taken.size:
        return []
    return list(right.reshape(taken.shape).copy())


def _series_to_recognise(solution: Recording) -> list[list[Any]]:
    """The values that each step took in turn, and some other forms in which a student may have them."""
    all_series = list(solution.values.values())
    for value in solution.final_values.values():
        all_series.append([value])
    for value in [*_turns_of_short_loops(solution), *_fields(solution)]:
        all_series.append([value])
    for series in list(all_series):
        if digest(series[:1]) == digest(series[-1:]):  # the same at every turn, so a student may compute it just once
            all_series.append(series[:1])
    for series in list(all_series):
        numbers = numbers_in(series[0])
        if len(series) == 1 and numbers is not None:  # a student may square a value on a line to itself
            all_series.append([np.square(numbers)])
    return all_series


def _turns_of_short_loops(solution: Recording) -> Iterator[Any]:
    """A student may write each turn on a line to itself, as for each array of a dict."""
    for step, series in solution.values.items():
        if step.text and 1 < len(series) <= SHORT_LOOP:
            yield from (value for value in series if isinstance(value, np.ndarray))


def _fields(solution: Recording) -> Iterator[Any]:
    """A student may work out each column of a table, or each entry of a dict, by itself."""
    for step, series in solution.values.items():
        if step.text and len(series) == 1 and isinstance(series[0], (Table, dict)):
            fields = fields_of(series[0])
            yield from fields.values() if len(fields) <= MAX_FIELDS else ()


def _rounded(number: float) -> float:
    return float(f"{number:.7g}") + 0.0  # adding 0.0 turns -0.0 into 0.0

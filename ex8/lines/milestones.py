"""Milestones: summaries of the values that the solution computes on the way to its results.

A key holds them, so that a student's value can be recognised as right. They do not tell how the solution works.
"""

from typing import Any

import numpy as np

from ex8.judging.key import Case, Digest, Key
from ex8.lines.recording import Recording

SOLUTION_STEPS = 10**6


def digest(values: list[Any]) -> Digest:
    """The sum of the positive numbers, that of the negative ones without its sign, and that of all the squares.

    It is the same whether the numbers came one by one or as one table, in any order, and among any zeros. So a
    student's loop and the solution's matrix have one digest.
    """
    try:
        numbers = np.concatenate(values, axis=None).astype(float)
    except (TypeError, ValueError):
        return 0, 0, 0
    numbers = numbers[np.isfinite(numbers)]
    positive = numbers.clip(min=0).sum()
    negative = -numbers.clip(max=0).sum()
    return positive, negative, numbers @ numbers


def milestones(solution: Recording, key: Key) -> list[list[Digest]]:
    """For each ordinary case, the digests of all that the solution computes."""
    by_case = []
    for case in key.ordinary:
        solution.results(key.task.name, key.task, case.inputs, SOLUTION_STEPS)
        digests = set()
        for series in _series_to_recognise(solution):
            positive, negative, squares = map(_rounded, digest(series))
            if squares > 1e-18:  # zeros say nothing
                digests.add((positive, negative, squares))
        by_case.append(sorted(digests))
    return by_case


def milestones_of(key: Key, case: Case) -> np.ndarray:
    """A case's milestones, one to a row. An edge case has none."""
    if case.number >= len(key.milestones):
        return np.empty((0, 3))
    return np.reshape(key.milestones[case.number], (-1, 3))


def is_milestone(found: Digest, known: np.ndarray) -> bool:
    """Whether a digest is one of the rows that milestones_of gave."""
    agrees = np.isclose(found, known, rtol=1e-5, atol=1e-12)
    return bool(agrees.all(axis=1).any())


def _series_to_recognise(solution: Recording) -> list[list[Any]]:
    """The values that each step took in turn, and some other forms in which a student may have them."""
    all_series = list(solution.values.values())
    for value in solution.final_values.values():
        all_series.append([value])
    for series in list(all_series):
        if digest(series[:1]) == digest(series[-1:]):  # the same at every turn, so a student may compute it just once
            all_series.append(series[:1])
    for series in list(all_series):
        if len(series) == 1:  # a student may square a value on a line to itself
            all_series.append([np.square(series[0])])
    return all_series


def _rounded(number: float) -> float:
    return float(f"{number:.7g}") + 0.0  # adding 0.0 turns -0.0 into 0.0

"""Cases of estimateGaussian."""

from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike

from ex8.parts import Array, Inputs
from ex8_exercise.cases.drawing import HUGE, LONG, TINY, positive, signed
from ex8_staff.exercise.definition import Edge

OUTLIER = Edge(
    "a feature holds an outlier",
    "The mean and the variance are over all the examples. None is dropped or moved for being far out.",
)
MANY_ROWS = Edge("X has hundreds of rows", LONG)
MIXED_SCALES = Edge(
    "the features differ widely in scale",
    "Each feature is summarised by itself. Nothing about one may reach another's mean or variance.",
)


def tables(random: RandomState) -> Iterator[Inputs]:
    """The ordinary cases, from small to large."""
    samples: list[ArrayLike] = [
        [[1], [2], [6]],
        [[1, 0], [1, 0], [3, -2], [7, 10]],  # a repeated row, a zero and a negative entry
        signed(random, 2, 5),
        signed(random, 9, 1) - 4,
        signed(random, 7, 3) / 10,  # small enough to show rounding
        signed(random, 13, 11) * np.arange(1, 12) + np.arange(-10, 45, 5),
        signed(random, 40, 2) ** 3 + 15,
    ]
    for X in samples:
        yield {"X": np.array(X, float).round(6)}


def extreme_tables(random: RandomState) -> Iterator[tuple[Edge, Inputs]]:
    """The cases that fail an answer which clips, samples or drops something."""
    with_outliers = positive(random, 60, 2)
    with_outliers[7, 0] *= 1024
    with_outliers[40, 1] *= -1024
    yield OUTLIER, {"X": with_outliers}
    yield MANY_ROWS, {"X": _widely_spread(random, 641)}
    yield MIXED_SCALES, {"X": _widely_spread(random, 4) * [1, 2**20]}
    yield TINY, {"X": _widely_spread(random, 4, exponent=-9)}
    yield HUGE, {"X": _widely_spread(random, 4, exponent=10)}


def four_examples(random: RandomState) -> Inputs:
    """A case for a check on paper, whose means are whole numbers."""
    first = random.permutation([-1, -1, 1, 1])
    second = random.permutation([-3, 0, 1, 2])
    means = random.randint(4, 10, 2)
    spread = random.randint(1, 4)
    deviations = np.column_stack([spread * first, second])
    return {"X": (means + deviations).astype(float)}


def _widely_spread(random: RandomState, rows: int, exponent: int = 0) -> Array:
    """A spread as wide as the mean, so that the mean of squares minus the squared mean is exact enough too."""
    which_third = np.arange(rows) * 3 // rows
    factors = 2 ** which_third[:, None]
    return positive(random, rows, 2, exponent=exponent) * factors

"""Cases of selectThreshold. A cut is a place between two sorted densities, where an epsilon can fall.

Each case costs a thousand turns of the student's loop, so there are few, and each catches several kinds of near miss.
Two things hold in all of them, so that any finer search passes:

- A best cut lies in a gap that is wider than the step of the stub's grid.
- Flagging every example is never the only way to pass, since a search between the densities does not try it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from ex8.parts import Inputs
from ex8_staff.exercise.definition import Edge

# Far outside float32, yet the product of two densities still fits in float64.
EXTREME_EXPONENT = 140

# In this order, no sample of every k-th example, for k below 60, holds the same side of both long cases' best cuts.
# Nor do the first 500 examples hold either side of the near tie's.
SHUFFLE_SEED = 3986

SEARCH_ALL = "Score every epsilon of the stub's grid on every example, and keep any gain, however small."
NEAR_TIE = Edge(
    "there are hundreds of examples, and the best cut is in a narrow gap after a long dip in F1",
    f"{SEARCH_ALL} Look for a coarser grid, a sample, an early stop, or a type that overflows.",
)
NEARLY_PERFECT = Edge(
    "there are hundreds of examples, and the best cut is in a narrow gap just after one with an F1 of 0.999",
    NEAR_TIE.hint,
)
CLOSE_TOGETHER = Edge(
    "all the densities lie within 1% of each other",
    "The stub's grid then starts above the largest density, and runs downwards. Its epsilons count all the same.",
)


class Stretch(NamedTuple):
    """Examples whose densities are evenly spaced, from the first to the last."""

    labels: str
    first: float
    last: float


def validation_sets(random: RandomState) -> Iterator[Inputs | tuple[Edge, Inputs]]:
    """All the cases. The seed draws only their scales."""
    tiny = 10 ** (random.uniform(0, 1) - EXTREME_EXPONENT)
    huge = 10 ** (random.uniform(0, 1) + EXTREME_EXPONENT)
    ordinary = 10 ** random.uniform(-2, -1)
    yield _last_cut_is_best()
    yield _first_cut_is_best(tiny)
    yield _two_equal_peaks(huge)
    yield CLOSE_TOGETHER, _close_together()
    yield NEAR_TIE, _near_tie(ordinary)
    yield NEARLY_PERFECT, _nearly_perfect(ordinary)


def five_densities(random: RandomState) -> Inputs:
    """A case for a check on paper."""
    yval = np.array([1, 0, 1, 0, 0], np.int64)
    pval = np.array([0.1, 0.1, 0.4, 0.7, 0.9])
    order = random.permutation(5)
    return {"yval": yval[order], "pval": pval[order]}


def _last_cut_is_best() -> Inputs:
    """F1 starts at 0, rises and dips. Parting the equal densities, from either end, would beat every real cut."""
    yval = [1, 0, 0, 1, 0, 0, 0, 0, 1]
    pval = [0.895, 0.6, 0.895, 0.3, 0.9, 0.895, 0.1, 0.895, 0.895]
    return {"yval": np.array(yval, np.int64), "pval": np.array(pval)}


def _first_cut_is_best(scale: float) -> Inputs:
    return _shuffled([Stretch("10", 1, 1.03), Stretch("000001001", 1.2, 3)], scale)


def _two_equal_peaks(scale: float) -> Inputs:
    """After a lower peak, F1 reaches 2/3 twice.

    Between the two lie equal densities. Parting those would beat both peaks, and the real cuts beside them do not.
    """
    stretches = [
        Stretch("11011", 1e-30, 0.2),  # the first of the two comes after these
        Stretch("0", 0.3, 0.3),
        Stretch("100001", 0.32, 0.32),
        Stretch("01", 0.34, 0.7),  # and the second after these
        Stretch("00", 0.8, 1),
    ]
    case = _shuffled(stretches, scale)
    # Whichever end of the equal densities a search starts from, it must meet an anomaly first.
    tied = case["pval"] == np.median(case["pval"])
    case["yval"][tied] = [1, 0, 0, 0, 0, 1]
    return case


def _close_together() -> Inputs:
    """The densest example is an anomaly, so the grid's best is the same with < and with <=."""
    return _shuffled([Stretch("11010001", 0.5, 0.5035)], scale=1)


# The two long cases have 607 examples each. Their best cuts flag 515 and 516, and lie in neighbouring gaps, each
# just wider than the stub's step. So a search that tries every k-th density or epsilon, from any start, misses one.
# The gaps are placed where no coarser grid of a round size has a point in both.


def _near_tie(scale: float) -> Inputs:
    stretches = [
        Stretch("1" * 20, 0.01, 0.02),  # an early peak
        Stretch("0" * 290, 0.025, 0.56),  # F1 falls by half, over half of the grid
        Stretch("1" * 202, 0.5612, 0.5616),  # the next cut scores only 0.0003 below the best
        Stretch("001", 0.56285, 0.56291),  # the best cut comes after these
        Stretch("0" * 50, 0.56393, 0.5644),
        Stretch("1" * 20, 0.7, 0.75),  # a broad peak, which draws a coarse search away
        Stretch("0" * 22, 0.9, 1),
    ]
    return _shuffled(stretches, scale)


def _nearly_perfect(scale: float) -> Inputs:
    stretches = [
        Stretch("1" * 515, 0.01, 0.5),
        Stretch("1", 0.56394, 0.56394),
        Stretch("0" * 91, 0.56496, 1),
    ]
    return _shuffled(stretches, scale)


def _shuffled(stretches: list[Stretch], scale: float) -> Inputs:
    labels: list[str] = []
    densities = []
    for stretch in stretches:
        labels += stretch.labels
        for density in np.linspace(stretch.first, stretch.last, len(stretch.labels)):
            densities.append(float(f"{scale * density:.7g}"))
    order = RandomState(SHUFFLE_SEED).permutation(len(labels))
    return {"yval": np.array(labels, np.int64)[order], "pval": np.array(densities)[order]}

"""Holds any right selectThreshold to the stub's thresholds, so that a whole class can discuss one experiment."""

from collections.abc import Callable

import numpy as np

from ex8.errors import Unfinished
from ex8.parts import Array

Search = Callable[[Array, Array], tuple[float, float]]


def on_the_grid(selectThreshold: Search, labels: Array, scores: Array) -> tuple[float, float]:
    """The best of the stub's 1,000 thresholds, and its F1, even if this function searches more finely."""
    grid = np.linspace(1.01 * scores.min(), scores.max(), 1000)
    # The function sees only the rank of the first threshold that flags each example, counting from 1.
    ranks = 1.0 + np.searchsorted(grid, scores, side="right")
    with np.errstate(all="ignore"):
        cut, F1 = selectThreshold(labels.copy(), ranks.copy())
    if not F1:
        raise Unfinished("selectThreshold", "it still returns 0")
    last_flagged = ranks.max(where=ranks < cut, initial=1)
    return grid[min(int(last_flagged), len(grid)) - 1], F1

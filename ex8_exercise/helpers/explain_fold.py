"""Tests foldIn, loosely enough for an optimiser's answer."""

import numpy as np

from ex8.parts import Array


def is_the_best_vector(got: Array, best: Array, r: Array) -> bool | str:
    """Part 9's test: True, or else a sentence that says what is wrong."""
    tolerance = 1e-4 + 1e-3 * np.abs(best).max()
    if np.abs(got - best).max() <= tolerance:
        return True
    if not r.any():
        return "With no rating, only the penalty is left, and theta is not where that is lowest."
    return "theta is not the vector with the lowest cost."

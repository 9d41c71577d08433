"""Tests foldIn, loosely enough for an optimiser's answer."""

import numpy as np

from ex8.parts import Array


def is_the_best_vector(got: Array, best: Array, r: Array) -> bool | str:
    if np.abs(got - best).max() <= 1e-4 + 1e-3 * np.abs(best).max():
        return True
    if not r.any():
        return "With no rating, only the penalty is left, and theta is not where that is lowest."
    return "theta is not the vector with the lowest cost."

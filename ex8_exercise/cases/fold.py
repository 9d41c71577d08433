"""Cases of foldIn."""

from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState

from ex8.parts import Inputs
from ex8_exercise.cases.drawing import MANY_FILMS, digits, signed
from ex8_staff.exercise.definition import Edge


def newcomers(random: RandomState) -> Iterator[Inputs | tuple[Edge, Inputs]]:
    """All the cases, from small to large."""
    one_feature = np.array([[1.0], [2], [2]])
    two_features = np.array([[1.0, 0], [1, 1], [0, 2]])
    r = digits("110")
    yield {"X": one_feature, "y": np.array([4.0, 5, 0]), "r": r, "lambda_": 2.0}
    yield {"X": two_features, "y": np.array([4.0, 5, 0]), "r": r, "lambda_": 2.0}
    yield {"X": two_features, "y": np.array([4.0, 5, 3]), "r": r, "lambda_": 0.5}
    yield _drawn(random, "1101011", 3, 4.0)
    yield _drawn(random, "01001", 3, 0.7)
    yield _drawn(random, "111011101111", 5, 9.0)
    yield _drawn(random, "000", 2, 1.5)
    yield MANY_FILMS, _drawn(random, "110" * 87 + "11", 2, 30.0)


def few_ratings(random: RandomState) -> Inputs:
    """A case for a check on paper."""
    X = np.array([[1.0], [2], [3]])
    y = random.randint(1, 6, 3).astype(float)
    return {"X": X, "y": y, "r": digits("110"), "lambda_": 5.0}


def _drawn(random: RandomState, mask: str, features: int, lambda_: float) -> Inputs:
    """y is large where nothing is rated, and the third rating is 0."""
    r = digits(mask)
    y = signed(random, len(r)) * np.where(r, 3, 30)
    rated = np.flatnonzero(r)
    if len(rated) >= 3:
        y[rated[2]] = 0
    X = signed(random, len(r), features)
    return {"X": X, "y": y.round(3), "r": r, "lambda_": lambda_}

"""Cases of detect."""

from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState

from ex8.parts import Array, Inputs
from ex8_exercise.cases.drawing import digits, signed
from ex8_staff.exercise.definition import Edge

MANY_FEATURES = Edge(
    "there are hundreds of features",
    "A product of that many small factors underflows to 0, and nothing that is done to it afterwards brings it "
    "back. Find a score that keeps the order of the densities, and never forms that product.",
)
NARROW_FEATURE = Edge(
    "one feature is very narrow",
    "A small constant that is added to a variance for safety can be far larger than the variance itself.",
)


def fleets(random: RandomState) -> Iterator[Inputs | tuple[Edge, Inputs]]:
    """All the cases, from small to large."""
    yield {
        "Xtrain": np.array([[9.0, 100], [11, 300], [9, 300], [11, 100]]),
        "Xval": np.array([[10.0, 400], [16, 200], [11, 200], [10, 900]]),
        "yval": np.array([0, 1, 0, 1], np.int64),
        "Xtest": np.array([[10.0, 350], [3, 200], [10, 1000]]),
    }
    yield _fleet(random, np.array([4.0]), 6, "01001", "0010001")
    yield _fleet(random, np.array([3000, 0.01, 20]), 9, "0010010001", "111011011")
    yield _fleet(random, np.array([2, 50, 0.5, 8, 1]), 12, "110101", "00000000100")
    yield _fleet(random, np.array([1.0, 30]), 7, "000100", "0000", reach=3)  # all are far out, but only some are faulty
    yield _fleet(random, np.array([5.0, 2]), 7, "0101", "01101", reach=0.25)
    yield _fleet(random, np.linspace(1, 3, 50), 4, "0111", "0110")  # an anomaly that no one feature gives away
    yield MANY_FEATURES, _fleet(random, np.linspace(9, 40, 300), 4, "0101", "1001", reach=4)
    yield NARROW_FEATURE, _fleet(random, np.array([1e-6, 1e7]), 6, "010100", "10010")


def few_servers(random: RandomState) -> Inputs:
    """A case for a check on paper."""
    mu = random.randint(3, 9)
    sigma = random.randint(1, 3)
    return {
        "Xtrain": mu + sigma * np.array([[-1.0], [1]]),
        "Xval": mu + sigma * np.array([[0.0], [6], [2]]),
        "yval": np.array([0, 1, 0], np.int64),
        "Xtest": mu + sigma * np.array([[1.0], [7]]),
    }


def _fleet(random: RandomState, scales: Array, rows: int, yval: str, flags: str, reach: float = 1) -> Inputs:
    """Examples are placed by their distance from the fitted mean, in units of each feature's spread.

    Normal ones lie within 2 units, and anomalies from 6 to 9. In the test set none is as near the gap as these are.
    """
    features = len(scales)
    ranks = np.argsort(random.rand(rows, features), axis=0)
    Xtrain = (ranks / rows * 3.5 + signed(random, features) + 5) * scales
    mu = Xtrain.mean(axis=0)
    sigma = Xtrain.std(axis=0)

    def placed(labels: Array, normal: tuple[float, float], anomalous: tuple[float, float]) -> Array:
        distances = np.empty((len(labels), 1))
        distances[labels == 0, 0] = np.linspace(*normal, np.sum(labels == 0))
        distances[labels == 1, 0] = np.linspace(*anomalous, np.sum(labels == 1))
        return mu + _directions(random, labels, scales) * sigma * reach * distances

    Xval = placed(digits(yval), normal=(2, 0.3), anomalous=(6, 9))
    Xtest = placed(digits(flags), normal=(1.8, 0.2), anomalous=(6.3, 8))
    return {"Xtrain": _rounded(Xtrain), "Xval": _rounded(Xval), "yval": digits(yval), "Xtest": _rounded(Xtest)}


def _directions(random: RandomState, labels: Array, scales: Array) -> Array:
    """Every other anomaly shows in the narrowest feature alone, and every other normal example in the widest."""
    directions = signed(random, len(labels), len(scales))
    axes = np.eye(len(scales))
    anomalies = np.flatnonzero(labels == 1)
    normals = np.flatnonzero(labels == 0)
    directions[anomalies[::2]] = axes[scales.argmin()]
    directions[normals[::2]] = axes[scales.argmax()]
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def _rounded(X: Array) -> Array:
    """To four significant digits."""
    numbers = [float(f"{number:.4g}") for number in X.flat]
    return np.reshape(numbers, X.shape)

"""Cases that catch near misses: answers that are right on small, tame inputs and on nothing else.

Each entry of a result is checked against its own size. So every sum here has terms of one sign, and right code
loses no digits to cancellation, whichever way it adds them up. Long tables have a prime number of rows, which
no block size divides.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState

from ex8.key import Edge
from ex8.parts import COFI, GAUSSIAN, Array, Inputs

EdgeCases = Iterator[tuple[Edge, Inputs]]

TINY = Edge(
    "the numbers are tiny",
    "Rounding, a lower bound, or a small constant added for safety can be far larger than the numbers themselves.",
)
HUGE = Edge("the numbers are huge", "Look for an upper bound, clipping, or a type that cannot hold such numbers.")
LONG = "Every row counts, however many there are. Look for a fixed size, a sample, or a type that overflows."


def _positive(random: RandomState, *shape: int, exponent: int = 0) -> Array:
    """From 1.5 to 2.5 times a power of ten, with few enough digits to be read."""
    digits = random.randint(1500, 2500, shape)
    return digits * 10.0 ** (exponent - 3) if exponent > 3 else digits / 10.0 ** (3 - exponent)


def gaussian_edges(random: RandomState) -> EdgeCases:
    def spread(rows: int, exponent: int = 0) -> Array:
        # A spread as wide as the mean, so that the mean of squares minus the squared mean is exact enough too.
        return _positive(random, rows, 2, exponent=exponent) * 2 ** (np.arange(rows) * 3 // rows)[:, None]

    with_outliers = _positive(random, 60, 2)
    with_outliers[[7, 40], [0, 1]] *= 1024, -1024
    hint = "The mean and the variance are over all the examples. None is dropped or moved for being far out."
    yield Edge("a feature holds an outlier", hint), {"X": with_outliers}
    yield Edge("X has hundreds of rows", LONG), {"X": spread(641)}
    hint = "Each feature is summarised by itself. Nothing about one may reach another's mean or variance."
    yield Edge("the features differ widely in scale", hint), {"X": spread(4) * [1, 2**20]}
    yield TINY, {"X": spread(4, -9)}
    yield HUGE, {"X": spread(4, 10)}


def cofi_edges(random: RandomState) -> EdgeCases:
    def problem(movies: int, users: int, features: int, exponent: int = 0) -> Inputs:
        R = np.ones((movies, users), np.int64)
        R.flat[1::5] = 0
        return {
            "params": _positive(random, (movies + users) * features, exponent=exponent),
            "Y": _positive(random, movies, users, exponent=2 * exponent) / 2 * R,  # below every prediction
            "R": R,
            "num_users": users,
            "num_movies": movies,
            "num_features": features,
            "lambda_": 2.0,
        }

    # It swamps every difference of J, and leaves the true gradient of the other rows exact.
    lopsided = problem(3, 2, 1)
    lopsided["Y"][0, 0] = 1e12
    hint = (
        "Slopes that are measured by nudging J drown in rounding here. If that is how you get the gradient, "
        "derive it from the formula instead. If not, see that a large error is neither capped nor left out."
    )
    yield Edge("there are hundreds of movies", LONG), problem(263, 2, 1)
    yield Edge("there are hundreds of users", LONG), problem(2, 263, 1)
    yield TINY, problem(3, 2, 1, exponent=-5)
    yield HUGE, problem(2, 3, 12, exponent=2)
    yield Edge("one rating is far larger than the rest", hint), lopsided


# selectThreshold's cases are costly, so its ordinary ones are extreme too.
EDGES = {GAUSSIAN.name: gaussian_edges, COFI.name: cofi_edges}

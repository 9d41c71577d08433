"""Cases of sparseCost."""

from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike

from ex8.parts import Array, Inputs
from ex8_exercise.cases.drawing import positive, signed
from ex8_staff.exercise.definition import Edge

TOO_LARGE_FOR_A_TABLE = Edge(
    "there are 100,000 movies and 100,000 users",
    "No array may have an entry for every movie and every user. Work with one error for each rating.",
)


def lists_of_ratings(random: RandomState) -> Iterator[Inputs | tuple[Edge, Inputs]]:
    """All the cases, from small to large."""
    for lambda_ in (0.0, 3.0):
        params = np.array([1.0, 2, -1, 3, 2])
        entries = [[1, 0, 3], [0, 0, 5], [2, 1, 1], [1, 1, 5]]
        yield _listed(params, entries, 3, 2, lambda_)
    yield _drawn(random, "12 00 23 10 02 21 13", 3, 4, 2, 0.0)
    yield _drawn(random, "31 02 10 30 12 32 00", 6, 4, 3, 0.4)
    yield _drawn(random, "04 11 00 13 14", 2, 5, 4, 7.0)
    yield TOO_LARGE_FOR_A_TABLE, _huge(random)


def three_ratings(random: RandomState) -> Inputs:
    """A case for a check on paper."""
    ratings = random.randint(1, 6, 3)
    entries = np.column_stack([[1, 0, 1], [0, 0, 2], ratings])
    params = random.randint(1, 4, 5).astype(float)
    return _listed(params, entries, 2, 3, 2.0)


def _listed(params: Array, entries: ArrayLike, num_movies: int, num_users: int, lambda_: float) -> Inputs:
    """Each entry is a movie, a user and a rating."""
    movies, users, ratings = np.array(entries, float).T
    return {
        "params": params,
        "movies": movies.astype(np.int64),
        "users": users.astype(np.int64),
        "ratings": ratings.copy(),
        "num_users": num_users,
        "num_movies": num_movies,
        "num_features": len(params) // (num_movies + num_users),
        "lambda_": lambda_,
    }


def _drawn(random: RandomState, pairs: str, num_movies: int, num_users: int, features: int, lambda_: float) -> Inputs:
    """Each pair is a movie's digit and a user's. The first rating is 0."""
    indices = np.array([list(pair) for pair in pairs.split()], int)
    later_ratings = 3 * signed(random, len(indices) - 1)
    ratings = np.append(0, later_ratings.round(3))
    params = signed(random, (num_movies + num_users) * features)
    return _listed(params, np.column_stack([indices, ratings]), num_movies, num_users, lambda_)


def _huge(random: RandomState) -> Inputs:
    size = 100_000
    last = size - 1
    pairs = [(0, 46_349), (7, last), (7, 0), (65_536, 65_536), (last, 7), (last, last), (46_349, 0)]
    ratings = positive(random, len(pairs)) / 2
    params = np.resize(positive(random, 13), 2 * size)
    return _listed(params, np.column_stack([pairs, ratings]), size, size, 0.01)

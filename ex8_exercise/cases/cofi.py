"""Cases of cofiCostFunc."""

from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike

from ex8.parts import Inputs
from ex8_exercise.cases.drawing import HUGE, LONG, TINY, positive, signed
from ex8_staff.exercise.definition import Edge

MANY_MOVIES = Edge("there are hundreds of movies", LONG)
MANY_USERS = Edge("there are hundreds of users", LONG)
ONE_HUGE_RATING = Edge(
    "one rating is far larger than the rest",
    "Slopes that are measured by nudging J drown in rounding here. If that is how you get the gradient, "
    "derive it from the formula instead. If not, see that a large error is neither capped nor left out.",
)


def ratings(random: RandomState) -> Iterator[Inputs]:
    """Every problem at λ = 0, then every problem again at its own λ. explain_cost.py relies on that layout."""
    problems = [
        *_paper_problems(),
        _drawn(random, "111 111", 4, 0.01, messy=False),
        _drawn(random, "10110 01011 11001", 2, 0.3, messy=True, size=0.25),
        _drawn(random, "01101 00000 11100 10101 01001 10100 00101", 3, 12, messy=True),
        _drawn(random, "1011010 0110011 1101000 0011110", 1, 100, messy=True),
        _drawn(random, "1101 0111 1010 1100 0011", 3, 2.5, messy=False),
    ]
    # A small step up and down from the last problem gives the slope of the student's own cost.
    centre = problems[-1]
    step = signed(random, len(centre["params"])) / 1000
    for params in (centre["params"] + step, centre["params"] - step):
        problems.append(centre | {"params": params.round(6)})

    for problem in problems:
        yield problem | {"lambda_": 0.0}
    yield from problems


def extreme_ratings(random: RandomState) -> Iterator[tuple[Edge, Inputs]]:
    """The cases that fail an answer which clips, samples, or measures its gradient."""
    lopsided = _all_positive(random, 3, 2, 1)
    lopsided["Y"][0, 0] = 1e12  # swamps every difference of J, and leaves the true gradient of the other rows exact
    extremes = [
        (MANY_MOVIES, _all_positive(random, 263, 2, 1)),
        (MANY_USERS, _all_positive(random, 2, 263, 1)),
        (TINY, _all_positive(random, 3, 2, 1, exponent=-5)),
        (HUGE, _all_positive(random, 2, 3, 12, exponent=2)),
        (ONE_HUGE_RATING, lopsided),
    ]
    for edge, problem in extremes:
        yield edge, problem | {"lambda_": 0.0}
        yield edge, problem


def six_entries(random: RandomState) -> Inputs:
    """A case for a check on paper."""
    X = random.randint(1, 4, (2, 1))
    Theta = random.randint(1, 4, (3, 1))
    Y = random.randint(1, 6, (2, 3))
    return _problem(X, Theta, Y, [[1, 0, 1], [0, 1, 1]], 2.0)


def _problem(X: ArrayLike, Theta: ArrayLike, Y: ArrayLike, R: ArrayLike, lambda_: float) -> Inputs:
    num_movies, num_features = np.shape(X)
    return {
        "params": np.append(X, Theta).astype(float),
        "Y": np.array(Y, float),
        "R": np.array(R, np.int64),
        "num_users": np.shape(Theta)[0],
        "num_movies": num_movies,
        "num_features": num_features,
        "lambda_": lambda_,
    }


def _paper_problems() -> list[Inputs]:
    """Each differs from the first in one way, so that a failure points at its condition."""
    X = [[1], [2], [-1]]
    Theta = [[3], [2]]
    R = [[1, 0], [1, 1], [0, 1]]
    return [
        _problem(X, Theta, [[5, 0], [3, 5], [0, 1]], R, 3.0),
        _problem(X, Theta, [[5, 4], [3, 5], [2, 1]], R, 0.5),  # numbers where nothing is rated
        _problem(X, Theta, [[5, 0], [0, 5], [0, 1]], R, 2.0),  # a rating of 0
        _problem(X, Theta, [[5, 0], [3, -1], [0, 1]], R, 1.0),  # a negative rating
        _problem(X, Theta, [[5, 0], [3, 5], [0, 0]], [[1, 0], [1, 1], [0, 0]], 4.0),  # an unrated movie
        _problem(Theta, X, [[5, 3, 0], [0, 1, 0]], [[1, 1, 0], [0, 1, 0]], 1.5),  # a user with no rating
        _problem(
            X=[[1, 2], [0, -1], [2, 1]],  # two features
            Theta=[[1, 1], [3, 0], [-1, 2], [2, -2]],
            Y=[[5, 2, 0, 1], [0, 3, 1, 0], [4, 0, 2, 5]],
            R=[[1, 1, 0, 1], [0, 1, 1, 0], [1, 0, 1, 1]],
            lambda_=2.0,
        ),
    ]


def _drawn(random: RandomState, mask: str, features: int, lambda_: float, messy: bool, size: float = 1) -> Inputs:
    """The mask has a word for each row of R. A messy Y has ratings of any sign, and numbers where nothing is rated."""
    R = np.array([list(row) for row in mask.split()], int)
    movies, users = R.shape
    Y = random.randint(1, 6, R.shape) * R * size**2
    if messy:
        Y = signed(random, movies, users) * np.where(R, 4, 40) * size**2
        first, second, third = np.flatnonzero(R)[:3]
        Y.flat[first] = 0
        Y.flat[second] = -abs(Y.flat[second])
        Y.flat[third] = 7.5 * size**2
    X = signed(random, movies, features) * size
    Theta = signed(random, users, features) * size
    lambda_ = round(lambda_ * random.uniform(1.05, 1.2), 4)
    return _problem(X.round(6), Theta.round(6), Y.round(6), R, lambda_)


def _all_positive(random: RandomState, movies: int, users: int, features: int, exponent: int = 0) -> Inputs:
    R = np.ones((movies, users), np.int64)
    R.flat[1::5] = 0
    vectors = positive(random, movies + users, features, exponent=exponent)
    Y = positive(random, movies, users, exponent=2 * exponent) / 2 * R  # below every prediction
    return _problem(vectors[:movies], vectors[movies:], Y, R, 2.0)

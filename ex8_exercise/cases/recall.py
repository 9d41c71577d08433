"""Cases of recallAtK."""

from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState

from ex8.parts import Inputs
from ex8_exercise.cases.drawing import MANY_FILMS
from ex8_staff.exercise.definition import Edge


def rankings(random: RandomState) -> Iterator[Inputs | tuple[Edge, Inputs]]:
    """All the cases, from small to large."""
    yield _ranked("r.LL L.r. .rL.", 2, RandomState(0))
    yield _ranked("rL.LL ..r.. L..r.", 2, random)
    yield _ranked("rrLL.L .L.rL. r.LLLL L....L", 3, random, lowest=-40)
    yield _ranked("L.r rLL .L. r.. LLL rr.", 1, random)
    yield _ranked("rrrLr. .L.L.L r.r.rL", 4, random, lowest=-3)
    yield _ranked("rL. ..L", 5, random)
    pattern = "r.L.." * 53
    three_users = f"{pattern[0:257]} {pattern[1:258]} {pattern[2:259]}"
    yield MANY_FILMS, _ranked(three_users, 150, random)


def few_films(random: RandomState) -> Inputs:
    """A case for a check on paper."""
    return _ranked("r.LL L.r.", 2, random)


def _ranked(users: str, k: int, random: RandomState, lowest: float = 1) -> Inputs:
    """A word for each user, with their films from the highest score down: rated (r), liked (L) or neither (.)."""
    letters = np.array([list(user) for user in users.split()]).T
    steps = random.randint(1, 4, letters.shape)
    rising = lowest + steps[::-1].cumsum(axis=0) / 2
    scores = rising[::-1]

    # Each user's films are shuffled, so that their order gives nothing away.
    order = np.argsort(RandomState(k).rand(*letters.shape), axis=0)
    letters = np.take_along_axis(letters, order, axis=0)
    return {
        "scores": np.take_along_axis(scores, order, axis=0),
        "R_train": (letters == "r").astype(np.int64),
        "liked": (letters == "L").astype(np.int64),
        "k": k,
    }

"""The ordinary inputs that functions are marked on. The extreme ones are in edges.py.

Shapes, masks and the order of labels are fixed, so every marking rule is exercised whatever the seed.
The seed draws only the values. Each list starts with cases that are small enough for paper.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.random import RandomState  # its stream never changes between NumPy versions
from numpy.typing import ArrayLike

from ex8.parts import COFI, GAUSSIAN, THRESHOLD, Array, Inputs


def _signed(random: RandomState, *shape: int) -> Array:
    """Both signs, and never near 0, where a wrong factor would not show."""
    values = random.randint(300, 1900, math.prod(shape)) / 1000
    values[::2] *= -1
    random.shuffle(values)
    return values.reshape(shape)


def gaussian_cases(random: RandomState) -> list[Inputs]:
    samples: list[ArrayLike] = [
        [[1], [2], [6]],
        [[1, 0], [1, 0], [3, -2], [7, 10]],  # a repeated row, a zero and a negative entry
        _signed(random, 2, 5),
        _signed(random, 9, 1) - 4,
        _signed(random, 7, 3) / 10,  # small enough to show rounding
        _signed(random, 13, 11) * np.arange(1, 12) + np.arange(-10, 45, 5),
        _signed(random, 40, 2) ** 3 + 15,
    ]
    return [{"X": np.array(X, float).round(6)} for X in samples]


def threshold_cases(random: RandomState) -> list[Inputs]:
    """Every search that is as fine as the stub's finds the best cut.

    Each case costs a thousand turns of the student's loop, so there are few. Their labels tell known mistakes apart.
    """

    def shuffled(labels: str, ascending: Array) -> Inputs:
        order = RandomState(1).permutation(len(labels))
        pval = [float(f"{p:.6g}") for p in ascending[order]]
        return {"yval": np.array(list(labels), np.int64)[order], "pval": np.array(pval)}

    # The best cut lies in a gap just wider than the stub's step, so any grid that is as fine has a point in it. Coarser
    # grids of a round size have none, and nor have percentiles. Beyond it is a broad peak that is nearly as high.
    low = random.randint(4, 8)
    stretches = [(1e-4, 0.05, low), (0.054, 0.05895, 144 - low), (0.05998, 0.09, 36), (0.4, 0.5, 21), (0.8, 1, 10)]
    crowded = np.concatenate([np.linspace(*stretch) for stretch in stretches]) * 10 ** random.uniform(8, 9)
    in_turn = "".join(label * count for label, (_, _, count) in zip("01010", stretches, strict=True))

    tiny = 10 ** random.uniform(-15, -14)
    return [
        # Parting the equal densities, from either end, would score higher than any epsilon can.
        {"yval": np.array([1, 1, 0, 0, 0, 0, 1], np.int64), "pval": np.array([0.1, 0.3, 0.3, 0.8, 0.3, 0.3, 0.3])},
        # F1 starts at 0, rises and dips, and the last cut is best.
        shuffled("001000110110", np.array([0.05, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.99, 1])),
        shuffled("10000001001", tiny * np.append([1, 1.03], np.linspace(1.2, 3, 9))),  # the first cut is best
        shuffled(f"11{in_turn[2:]}", crowded),
    ]


def _ratings(X: ArrayLike, Theta: ArrayLike, Y: ArrayLike, R: ArrayLike, lambda_: float) -> Inputs:
    (num_movies, num_features), num_users = np.shape(X), np.shape(Theta)[0]
    return {
        "params": np.append(X, Theta).astype(float).round(6),
        "Y": np.array(Y, float).round(6),
        "R": np.array(R, np.int64),
        "num_users": num_users,
        "num_movies": num_movies,
        "num_features": num_features,
        "lambda_": lambda_,
    }


@cache
def _paper_problems() -> list[Inputs]:
    """Each differs from the first in one way, so that a failure points at its condition."""
    X, Theta, R = [[1], [2], [-1]], [[3], [2]], [[1, 0], [1, 1], [0, 1]]
    return [
        _ratings(X, Theta, [[5, 0], [3, 5], [0, 1]], R, 3.0),
        _ratings(X, Theta, [[5, 4], [3, 5], [2, 1]], R, 0.5),
        _ratings(X, Theta, [[5, 0], [0, 5], [0, 1]], R, 2.0),
        _ratings(X, Theta, [[5, 0], [3, -1], [0, 1]], R, 1.0),
        _ratings(X, Theta, [[5, 0], [3, 5], [0, 0]], [[1, 0], [1, 1], [0, 0]], 4.0),
        _ratings(Theta, X, [[5, 3, 0], [0, 1, 0]], [[1, 1, 0], [0, 1, 0]], 1.5),
        _ratings(
            [[1, 2], [0, -1], [2, 1]], [[1, 1], [3, 0], [-1, 2], [2, -2]],
            [[5, 2, 0, 1], [0, 3, 1, 0], [4, 0, 2, 5]], [[1, 1, 0, 1], [0, 1, 1, 0], [1, 0, 1, 1]], 2.0,
        ),
    ]  # fmt: skip


def cofi_cases(random: RandomState) -> list[Inputs]:
    """Every problem at λ = 0, then every problem again at its own λ. The last three are a step apart."""

    def drawn(mask: str, features: int, lambda_: float, messy: bool, size: float = 1) -> Inputs:
        R = np.array([list(row) for row in mask.split()], int)
        Y = random.randint(1, 6, R.shape) * R * size**2
        if messy:
            Y = _signed(random, *R.shape) * np.where(R, 4, 40) * size**2
            rated = np.flatnonzero(R)
            Y.flat[rated[:3]] = 0, -abs(Y.flat[rated[1]]), 7.5 * size**2
        X, Theta = (_signed(random, count, features) * size for count in R.shape)
        return _ratings(X, Theta, Y, R, round(lambda_ * random.uniform(1.05, 1.2), 4))

    problems = [
        *_paper_problems(),
        drawn("111 111", 4, 0.01, messy=False),
        drawn("10110 01011 11001", 2, 0.3, messy=True, size=0.25),
        drawn("01101 00000 11100 10101 01001 10100 00101", 3, 12, messy=True),
        drawn("1011010 0110011 1101000 0011110", 1, 100, messy=True),
        drawn("1101 0111 1010 1100 0011", 3, 2.5, messy=False),
    ]  # fmt: skip
    centre, step = problems[-1], _signed(random, len(problems[-1]["params"])) / 1000
    problems += [centre | {"params": (centre["params"] + sign * step).round(6)} for sign in (1, -1)]
    return [problem | {"lambda_": 0.0} for problem in problems] + problems


CASES = {GAUSSIAN.name: gaussian_cases, THRESHOLD.name: threshold_cases, COFI.name: cofi_cases}

# Each completes "That happens only when ...".
TRAITS: dict[str, dict[str, Callable[[Inputs], object]]] = {
    GAUSSIAN.name: {
        "there is one feature": lambda c: c["X"].shape[1] == 1,
        "there is more than one feature": lambda c: c["X"].shape[1] > 1,
        "the number of features is not 2": lambda c: c["X"].shape[1] != 2,
        "there are more than two features": lambda c: c["X"].shape[1] > 2,
        "there are more features than examples": lambda c: c["X"].shape[1] > len(c["X"]),
        "X has a negative entry": lambda c: c["X"].min() < 0,
    },
    THRESHOLD.name: {
        "some threshold finds no true anomaly": lambda c: not c["yval"][c["pval"].argmin()],
        "there are hundreds of examples, with densities close together": lambda c: len(c["pval"]) > 200,
        "some densities are equal": lambda c: len(set(c["pval"])) < len(c["pval"]),
        "the densities are tiny": lambda c: c["pval"].max() < 1e-9,
    },
    COFI.name: {
        "a movie has no rating": lambda c: not c["R"].any(axis=1).all(),
        "a user has no rating": lambda c: not c["R"].any(axis=0).all(),
        "a movie or a user has no rating": lambda c: not (c["R"].any(axis=0).all() and c["R"].any(axis=1).all()),
        "Y holds a number where R is 0": lambda c: c["Y"][c["R"] == 0].any(),
        "a rated entry is 0": lambda c: not c["Y"][c["R"] == 1].all(),
        "a rated entry is negative": lambda c: (c["Y"] * c["R"]).min() < 0,
        "a rated entry is 0 or negative": lambda c: (c["Y"][c["R"] == 1] <= 0).any(),
        "some entries are unrated": lambda c: not c["R"].all(),
        "there is one feature": lambda c: c["num_features"] == 1,
        "there is more than one feature": lambda c: c["num_features"] > 1,
        "there are more users than movies": lambda c: c["num_users"] > c["num_movies"],
        "there are more movies than users": lambda c: c["num_users"] < c["num_movies"],
        "λ is below 1": lambda c: 0 < c["lambda_"] < 1,
    },
}

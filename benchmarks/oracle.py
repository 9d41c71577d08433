"""A second opinion: the marking rules in plain loops, on random inputs. It shares no code with the judge."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from ex8.parts import Inputs


def random_inputs(function: str, count: int, seed: int = 0) -> list[Inputs]:
    """Random cases for that function. Those of the cost come twice: without its penalty, and with it."""
    random = np.random.RandomState(seed)
    if function == "estimateGaussian":
        return [_gaussian_inputs(random) for _ in range(count)]
    if function == "selectThreshold":
        return [_threshold_inputs(random) for _ in range(count)]
    with_penalty = [_cofi_inputs(random) for _ in range(count)]
    without_penalty = [case | {"lambda_": 0.0} for case in with_penalty]
    return without_penalty + with_penalty


def _gaussian_inputs(random: np.random.RandomState) -> Inputs:
    mean = random.normal(0, 5)
    shape = random.permutation(9)[:2] + [2, 1]
    return {"X": random.normal(mean, 3, shape)}


def _threshold_inputs(random: np.random.RandomState) -> Inputs:
    size = random.randint(6, 20)
    ranks = random.permutation(size)
    spread = ranks + random.uniform(0.2, 0.6, size) + random.choice([0, 10])
    pval = spread * 10 ** random.uniform(-20, 0)
    chance_of_anomaly = 0.7 - 0.6 * ranks / size
    yval = (random.uniform(size=size) < chance_of_anomaly).astype(np.int64)
    yval[ranks == 1] = 1
    yval[ranks == size - 2] = 0
    return {"yval": yval, "pval": pval}


def _cofi_inputs(random: np.random.RandomState) -> Inputs:
    movies, users = (random.permutation(6)[:2] + 2).tolist()
    features = random.randint(1, 5)
    R = (random.uniform(size=(movies, users)) < 0.6).astype(np.int64)
    R[0, 0] = 1
    Y = random.randint(-3, 6, R.shape).astype(float)
    params = random.normal(size=(movies + users) * features)
    params[random.uniform(size=len(params)) < 0.05] = 0
    sizes = {"num_users": users, "num_movies": movies, "num_features": features}
    return {"params": params, "Y": Y, "R": R, **sizes, "lambda_": 10 ** random.uniform(-1, 1.3)}


def failing_parts(name: str, function: Callable[..., Any], cases: list[Inputs]) -> list[int]:
    """The parts that the function should lose. Raising, or changing an argument, loses all those of the case."""
    failing: set[int] = set()
    for case in cases:
        parts = _parts_of(name, case)
        given = copy.deepcopy(case)
        try:
            first, second = function(*given.values())
            for argument in case:
                assert np.allclose(given[argument], case[argument], rtol=1e-12, atol=0)
            passes = CHECKS[name](first, second, **case)
        except Exception:
            passes = [False] * len(parts)
        for part, passed in zip(parts, passes, strict=True):
            if not passed:
                failing.add(part)
    return sorted(failing)


def _parts_of(name: str, case: Inputs) -> list[int]:
    if name == "estimateGaussian":
        return [1]
    if name == "selectThreshold":
        return [2]
    return [5, 6] if case["lambda_"] else [3, 4]


def _same(got: Any, expected: Any) -> bool:
    if np.shape(got) != np.shape(expected):
        return False
    return np.allclose(np.array(got, float), expected, rtol=1e-6, atol=1e-8)


def _gaussian(mu: Any, sigma2: Any, X: Any) -> list[bool]:
    means = []
    variances = []
    for column in X.T:
        mean = sum(column) / len(X)
        means.append(mean)
        variances.append(sum((column - mean) ** 2) / len(X))
    return [_same(mu, means) and _same(sigma2, variances)]


def _threshold(epsilon: Any, score: Any, yval: Any, pval: Any) -> list[bool]:
    def f1(flagged: Any) -> Any:
        true_positives = (flagged & (yval == 1)).sum(axis=-1)
        return 2 * true_positives / (flagged.sum(axis=-1) + yval.sum())

    if np.shape(epsilon) != () or np.shape(score) != ():
        return [False]
    thresholds = np.linspace(1.01 * min(pval), max(pval), 1000)
    best = f1(pval < thresholds[:, None]).max()
    for true_score in (f1(pval < epsilon), f1(pval <= epsilon)):
        if abs(score - true_score) < 1e-4 and true_score >= best - 1e-9:
            return [True]
    return [False]


def _cofi(
    J: Any, grad: Any, params: Any, Y: Any, R: Any, num_movies: int, num_features: int, lambda_: float, **_: int
) -> list[bool]:
    rows = params.reshape(-1, num_features)
    cost = lambda_ / 2 * sum(params**2)
    slopes = lambda_ * rows
    for movie, user in zip(*np.nonzero(R), strict=True):
        user_row = num_movies + user
        error = sum(rows[movie] * rows[user_row]) - Y[movie, user]
        cost += error**2 / 2
        slopes[movie] += error * rows[user_row]
        slopes[user_row] += error * rows[movie]
    return [_same(J, cost), _same(grad, slopes.ravel())]


CHECKS: dict[str, Callable[..., list[bool]]] = {
    "estimateGaussian": _gaussian,
    "selectThreshold": _threshold,
    "cofiCostFunc": _cofi,
}

"""A second opinion: the marking rules in plain loops, on random inputs. It shares no code with the judge."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from ex8.parts import Inputs


def random_inputs(function: str, count: int, seed: int = 0) -> list[Inputs]:
    random = np.random.RandomState(seed)
    cases: list[Inputs] = []
    for _ in range(count):
        if function == "estimateGaussian":
            cases.append({"X": random.normal(random.normal(0, 5), 3, random.permutation(9)[:2] + [2, 1])})
        elif function == "selectThreshold":
            size = random.randint(6, 20)
            ranks = random.permutation(size)
            pval = (ranks + random.uniform(0.2, 0.6, size) + random.choice([0, 10])) * 10 ** random.uniform(-20, 0)
            yval = (random.uniform(size=size) < 0.7 - 0.6 * ranks / size).astype(np.int64)
            yval[ranks == 1], yval[ranks == size - 2] = 1, 0
            cases.append({"yval": yval, "pval": pval})
        else:
            movies, users = (int(size) for size in random.permutation(6)[:2] + 2)
            features, R = random.randint(1, 5), (random.uniform(size=(movies, users)) < 0.6).astype(np.int64)
            R[0, 0] = 1
            Y, params = random.randint(-3, 6, R.shape).astype(float), random.normal(size=(movies + users) * features)
            params[random.uniform(size=len(params)) < 0.05] = 0
            sizes = {"num_users": users, "num_movies": movies, "num_features": features}
            cases.append({"params": params, "Y": Y, "R": R, **sizes, "lambda_": 10 ** random.uniform(-1, 1.3)})
    return [case | {"lambda_": 0.0} for case in cases] + cases if function == "cofiCostFunc" else cases


def failing_parts(name: str, function: Callable[..., Any], cases: list[Inputs]) -> list[int]:
    failing: set[int] = set()
    for case in cases:
        parts = {"estimateGaussian": [1], "selectThreshold": [2]}.get(name) or ([5, 6] if case["lambda_"] else [3, 4])
        given = copy.deepcopy(case)
        try:
            first, second = function(*given.values())
            assert all(np.allclose(given[argument], case[argument], rtol=1e-12, atol=0) for argument in case)
            verdicts = CHECKS[name](first, second, **case)
        except Exception:
            verdicts = [False] * len(parts)
        failing |= {part for part, passed in zip(parts, verdicts, strict=True) if not passed}
    return sorted(failing)


def _same(got: Any, expected: Any) -> bool:
    return np.shape(got) == np.shape(expected) and np.allclose(np.array(got, float), expected, rtol=1e-6, atol=1e-8)


def _gaussian(mu: Any, sigma2: Any, X: Any) -> list[bool]:
    means = [sum(column) / len(X) for column in X.T]
    return [
        _same(mu, means) and _same(sigma2, [sum((c - mean) ** 2) / len(X) for c, mean in zip(X.T, means, strict=True)])
    ]


def _threshold(epsilon: Any, score: Any, yval: Any, pval: Any) -> list[bool]:
    def f1(flagged: Any) -> Any:
        return 2 * (flagged & (yval == 1)).sum(axis=-1) / (flagged.sum(axis=-1) + yval.sum())

    best = f1(pval < np.linspace(1.01 * min(pval), max(pval), 1000)[:, None]).max()
    true = [f1(pval < epsilon), f1(pval <= epsilon)]
    return [
        np.shape(epsilon) == np.shape(score) == () and any(abs(score - t) < 1e-4 and t >= best - 1e-9 for t in true)
    ]


def _cofi(
    J: Any, grad: Any, params: Any, Y: Any, R: Any, num_movies: int, num_features: int, lambda_: float, **_: int
) -> list[bool]:
    rows = params.reshape(-1, num_features)
    cost, slopes = lambda_ / 2 * sum(params**2), lambda_ * rows
    for movie, user in zip(*np.nonzero(R), strict=True):
        error = sum(rows[movie] * rows[num_movies + user]) - Y[movie, user]
        cost += error**2 / 2
        slopes[movie] += error * rows[num_movies + user]
        slopes[num_movies + user] += error * rows[movie]
    return [_same(J, cost), _same(grad, slopes.ravel())]


CHECKS: dict[str, Callable[..., list[bool]]] = {
    "estimateGaussian": _gaussian,
    "selectThreshold": _threshold,
    "cofiCostFunc": _cofi,
}

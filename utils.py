"""Helpers for the notebook. They are short on purpose: do read them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib import pyplot as plt

from ex8.config import home
from ex8.errors import Ex8Error, Unfinished
from ex8.grader import Grader as Grader
from ex8.parts import Array
from ex8_exercise.helpers.datasets import read_titles

CostFunction = Callable[..., tuple[Any, Array]]


def logMultivariateGaussian(X: Array, mu: Array, Sigma2: Array) -> Array:
    """The logarithm of the Gaussian density at each row of X.

    Sigma2 is either n variances, for independent features, or an (n, n) covariance matrix.
    """
    X, mu, Sigma2 = np.atleast_2d(X).astype(float), np.ravel(mu).astype(float), np.asarray(Sigma2, float)
    if not Sigma2.any():
        raise Unfinished("estimateGaussian", "every variance is 0")
    n = X.shape[1]
    if mu.size != n or (Sigma2.size != n and Sigma2.shape != (n, n)):
        raise Ex8Error(
            f"X has {n} features, but mu has shape {mu.shape} and Sigma2 {Sigma2.shape}. Check estimateGaussian."
        )
    variances, directions = (Sigma2.ravel(), None) if Sigma2.size == n else np.linalg.eigh(Sigma2)
    if not (variances > 0).all():
        raise Ex8Error("Every variance must be above 0. Check estimateGaussian, and that no feature is constant.")
    # Along its own axes, a full covariance matrix is again one variance per direction.
    deviations = X - mu if directions is None else (X - mu) @ directions
    return np.asarray(-0.5 * np.sum(deviations**2 / variances + np.log(2 * np.pi * variances), axis=1))


def multivariateGaussian(X: Array, mu: Array, Sigma2: Array) -> Array:
    """The Gaussian density at each row of X. Sigma2 is n variances or an (n, n) covariance matrix."""
    return np.asarray(np.exp(logMultivariateGaussian(X, mu, Sigma2)))


def visualizeFit(X: Array, mu: Array, sigma2: Array) -> None:
    """Draw two-feature examples on the current axes, with contours of the fitted density."""
    if np.shape(X)[1:] != (2,):
        raise Ex8Error(f"visualizeFit draws two features, but X has shape {np.shape(X)}.")
    margin = 0.1 * np.ptp(X, axis=0)
    across, up = np.meshgrid(*np.linspace(X.min(axis=0) - margin, X.max(axis=0) + margin, 200).T)
    heights = logMultivariateGaussian(np.column_stack([across.ravel(), up.ravel()]), mu, sigma2) / np.log(10)
    levels = np.floor(heights.max()) - np.array([20, 12, 6, 3, 1, 0])
    contours = plt.contour(
        across, up, heights.reshape(across.shape), levels, colors="grey", linewidths=0.8, linestyles="-"
    )
    plt.clabel(contours, levels[:-1], fmt=lambda power: f"$10^{{{power:.0f}}}$", fontsize=9)
    plt.plot(X[:, 0], X[:, 1], ".", markersize=5)


def computeNumericalGradient(J: CostFunction, theta: Array, e: float = 1e-4) -> Array:
    """Measure the slope of a cost along each parameter, by central differences. J returns (cost, grad)."""
    theta = np.asarray(theta, float)
    slopes = np.zeros(theta.shape)
    for index in np.ndindex(theta.shape):
        step = np.zeros(theta.shape)
        step[index] = e
        slopes[index] = (J(theta + step)[0] - J(theta - step)[0]) / (2 * e)
    return slopes


def checkCostFunction(cofiCostFunc: CostFunction, lambda_: float = 0.0) -> None:
    """Print your gradient beside the measured slope of your own cost, on a small problem."""
    random = np.random.RandomState(0)
    R = np.array([[1, 0, 1, 1], [0, 1, 1, 0], [1, 1, 0, 1]], np.int64)
    Y = random.randint(1, 6, R.shape) * R.astype(float)
    names = [
        f"{block}[{row}, {k}]" for block, rows in (("X", 3), ("Theta", 4)) for row in range(rows) for k in range(2)
    ]
    params = random.standard_normal(len(names))

    def J(theta: Array) -> tuple[Any, Array]:
        return cofiCostFunc(theta.copy(), Y.copy(), R.copy(), 4, 3, 2, lambda_)

    cost, analytic = J(params)
    requireFinished("cofiCostFunc", J=cost, grad=analytic)
    if np.ndim(cost) or np.shape(analytic) != params.shape:
        raise Ex8Error(f"cofiCostFunc should return a single number and an array of shape {params.shape} here.")
    numerical = computeNumericalGradient(J, params)
    print(f"{'':12}{'numerical':>12}{'your grad':>12}")
    for name, measured, claimed in zip(names, numerical, analytic, strict=True):
        print(f"{name:12}{measured:12.6f}{claimed:12.6f}{'' if abs(measured - claimed) < 1e-5 else '  <- differs'}")
    difference = np.linalg.norm(numerical - analytic) / (np.linalg.norm(numerical) + np.linalg.norm(analytic))
    print(f"\nRelative difference: {difference:.1e} (about 1e-9 or less when right)")
    print(
        f"Your gradient {'agrees' if difference < 1e-6 else 'does NOT agree'} with your cost at lambda_ = {lambda_:g}."
    )


def normalizeRatings(Y: Array, R: Array) -> tuple[Array, Array]:
    """Take each movie's mean rating off its rated entries. Returns Ynorm and Ymean; an unrated movie's mean is 0."""
    rated = np.asarray(R) == 1
    Ymean = np.sum(Y, axis=1, where=rated, dtype=float) / np.maximum(rated.sum(axis=1), 1)
    return np.where(rated, Y - Ymean[:, None], 0.0), Ymean


def loadMovieList() -> list[str]:
    """The titles in the order of Y's rows: the classic list if it is in Data/, the practice list if not."""
    classic = home() / "Data" / "movie_ids.txt"
    return read_titles(classic if classic.exists() else classic.parent / "practice" / classic.name)


def requireFinished(function: str, **results: Any) -> None:
    """Stop with a plain message if a result is still the stub's zeros."""
    for name, value in results.items():
        if not np.any(value):
            raise Unfinished(function, f"it still returns only zeros for {name}")

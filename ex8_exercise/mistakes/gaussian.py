"""Mistakes in estimateGaussian."""

from functools import partial

import numpy as np

from ex8.judging.key import Mistake, Outputs, Term
from ex8.parts import Array
from ex8_exercise.mistakes.worked import Sample

COLUMNS = "A row of X is an example and a column is a feature. Each feature is summarised over all m examples."
DEVIATIONS = "The variance is the average of the squared distances from that feature's own mean."


def _rounded(rounding: np.ufunc, s: Sample) -> Outputs:
    return s.outputs(mu=rounding(s.mu), sigma2=rounding(s.sigma2))


def _shrinking(s: Sample) -> Array:
    return float(s.m) ** np.arange(-s.m, 0)


MISTAKES: list[Mistake] = [
    Mistake(
        "variance-m-minus-1",
        lambda s: s.outputs(sigma2=s.sigma2 * s.m / (s.m - 1)),
        "The variance divides by m - 1, not by m.",
        "We want the plain average of the squared deviations. Some library routines divide by m - 1 by default.",
        "Dividing by m - 1 gives the unbiased estimate of statistics courses. Dividing by m gives the Gaussian under "
        "which the data are most likely, and that is the one asked for.",
    ),
    Mistake(
        "standard-deviation",
        lambda s: s.outputs(sigma2=np.sqrt(s.sigma2)),
        "sigma2 is the standard deviation, not the variance.",
        "sigma2 stands for σ squared: it is in the square of the feature's unit.",
    ),
    Mistake(
        "standard-deviation-m-minus-1",
        lambda s: s.outputs(sigma2=s.X.std(axis=0, ddof=1)),
        "sigma2 is the standard deviation, not the variance, and it divides by m - 1.",
        DEVIATIONS,
    ),
    Mistake(
        "variance-squared",
        lambda s: s.outputs(sigma2=s.sigma2**2),
        "sigma2 is the square of the variance.",
        "The variance is σ squared already.",
    ),
    Mistake(
        "one-for-the-other",
        lambda s: s.outputs(mu=s.sigma2, sigma2=s.mu),
        "The other result's numbers are returned as {where}.",
        "mu is the mean, and sigma2 is the variance.",
    ),
    Mistake(
        "wrong-axis",
        lambda s: s.outputs(mu=s.X.mean(axis=1), sigma2=s.X.var(axis=1)),
        "The averaging for {where} runs over features, not over examples.",
        COLUMNS,
        "An average along an axis removes that axis. X has shape (m, n), and n numbers should be left.",
    ),
    Mistake(
        "no-axis",
        lambda s: s.outputs(mu=s.X.mean(), sigma2=s.X.var()),
        "All the features are pooled into one number for {where}.",
        COLUMNS,
    ),
    Mistake(
        "pooled",
        lambda s: s.outputs(mu=np.full(s.n, s.X.mean()), sigma2=np.full(s.n, s.X.var())),
        "Every entry of {where} is the same, computed from all the features together.",
        COLUMNS,
    ),
    Mistake(
        "pooled-sum",
        lambda s: s.outputs(mu=np.full(s.n, s.mu.sum()), sigma2=np.full(s.n, s.sigma2.sum())),
        "The sum for {where} runs over all the features together.",
        COLUMNS,
    ),
    Mistake(
        "running-total",
        lambda s: s.outputs(mu=s.mu.cumsum(), sigma2=s.sigma2.cumsum()),
        "The total for {where} is carried over from one feature into the next.",
        "Each feature's sum starts from nothing.",
    ),
    Mistake(
        "not-averaged",
        lambda s: s.outputs(mu=s.mu * s.m, sigma2=s.sigma2 * s.m),
        "The sum for {where} is never divided by m.",
        "Both results are averages over the examples.",
    ),
    Mistake(
        "divided-by-n",
        lambda s: s.outputs(mu=s.mu * s.m / s.n, sigma2=s.sigma2 * s.m / s.n),
        "The sum for {where} is divided by the number of features, not of examples.",
        COLUMNS,
    ),
    Mistake(
        "divided-twice",
        lambda s: s.outputs(mu=s.mu / s.m, sigma2=s.sigma2 / s.m),
        "The sum for {where} is divided by m twice.",
        "A mean has the division built in.",
    ),
    Mistake(
        "multiplied-by-m",
        lambda s: s.outputs(mu=s.mu * s.m**2, sigma2=s.sigma2 * s.m**2),
        "The sum for {where} is multiplied by m, not divided by it.",
        "Both results are averages over the examples.",
    ),
    Mistake(
        "mean-m-minus-1",
        lambda s: s.outputs(mu=s.mu * s.m / (s.m - 1)),
        "The mean divides by m - 1, not by m.",
        "The mean of m equal numbers should be that number.",
    ),
    Mistake(
        "median",
        lambda s: s.outputs(mu=np.median(s.X, axis=0)),
        "mu is the median, not the mean.",
        "A Gaussian's centre is the average of the examples.",
    ),
    Mistake(
        "not-centred",
        lambda s: s.outputs(sigma2=np.mean(s.X**2, axis=0)),
        "The variance squares the values without subtracting the mean.",
        DEVIATIONS,
    ),
    Mistake(
        "mean-added",
        lambda s: s.outputs(sigma2=np.mean((s.X + s.mu) ** 2, axis=0)),
        "The variance adds the mean to each value, where it should subtract it.",
        DEVIATIONS,
    ),
    Mistake(
        "only-mean-squared",
        lambda s: s.outputs(sigma2=s.mu - s.mu**2),
        "In the variance, the square applies to the mean alone, not to the difference.",
        DEVIATIONS,
    ),
    Mistake(
        "absolute-deviation",
        lambda s: s.outputs(sigma2=np.abs(s.deviations).mean(axis=0)),
        "sigma2 averages the sizes of the deviations, not their squares.",
        DEVIATIONS,
    ),
    Mistake(
        "deviations-cancel",
        lambda s: s.outputs(sigma2=np.zeros(s.n)),
        "sigma2 is zero for every input.",
        "If you have filled it in: deviations from the mean always add up to zero, and so do their doubles. "
        "Each must be squared before they are added.",
    ),
    Mistake(
        "overall-mean",
        lambda s: s.outputs(sigma2=np.mean((s.X - s.X.mean()) ** 2, axis=0)),
        "The variance is measured from the mean of all the features together.",
        DEVIATIONS,
    ),
    Mistake(
        "unfinished-mean",
        lambda s: s.outputs(sigma2=np.mean((s.X - s.X.cumsum(axis=0) / s.m) ** 2, axis=0)),
        "The variance is measured from a mean that is still being added up.",
        "The mean is known only after the last example, and every deviation needs it.",
    ),
    Mistake(
        "all-columns-from-one-mean",
        lambda s: s.outputs(sigma2=np.sum((s.X.reshape(-1, 1) - s.mu) ** 2, axis=0) / s.m),
        "Each variance adds up the distances of all of X from that feature's mean, not just of its own column.",
        COLUMNS,
    ),
    Mistake(
        "divided-at-every-step",
        lambda s: s.outputs(mu=_shrinking(s) @ s.X, sigma2=_shrinking(s) @ s.deviations**2),
        "The running total for {where} is divided by m again after every example.",
        "The whole sum is divided once, when it is complete.",
    ),
    Mistake(
        "covariance-matrix",
        lambda s: s.outputs(sigma2=s.deviations.T @ s.deviations / s.m),
        "sigma2 is the whole covariance matrix.",
        "The features are modelled as independent, so each needs only its own variance.",
    ),
    Mistake(
        "skips-first-example",
        lambda s: s.outputs(mu=s.X[1:].sum(axis=0) / s.m, sigma2=np.sum(s.deviations[1:] ** 2, axis=0) / s.m),
        "The first example is left out of {where}.",
        "The formulas count from 1, and Python from 0.",
    ),
    Mistake(
        "skips-last-example",
        lambda s: s.outputs(mu=s.X[:-1].sum(axis=0) / s.m, sigma2=np.sum(s.deviations[:-1] ** 2, axis=0) / s.m),
        "The last example is left out of {where}.",
        "A range in Python already stops one short of its end.",
    ),
    Mistake(
        "last-example-only",
        lambda s: s.outputs(mu=s.X[-1] / s.m, sigma2=s.deviations[-1] ** 2 / s.m),
        "Only the last example counts in {where}.",
        "Each example should add to the total, not replace it.",
    ),
    Mistake(
        "skips-first-feature",
        lambda s: s.outputs(mu=np.append(0, s.mu[1:]), sigma2=np.append(0, s.sigma2[1:])),
        "The first feature is left at 0 in {where}.",
        "The formulas count from 1, and Python from 0.",
    ),
    Mistake(
        "skips-last-feature",
        lambda s: s.outputs(mu=np.append(s.mu[:-1], 0), sigma2=np.append(s.sigma2[:-1], 0)),
        "The last feature is left at 0 in {where}.",
        "A range in Python already stops one short of its end.",
    ),
    Mistake(
        "first-feature-only",
        lambda s: s.outputs(mu=s.mu * (np.arange(s.n) == 0), sigma2=s.sigma2 * (np.arange(s.n) == 0)),
        "Only the first feature is filled in, and the others are left at 0 in {where}.",
        "The results are ready only when the loop has been through every feature.",
    ),
    Mistake(
        "upside-down",
        lambda s: s.outputs(mu=1 / s.mu, sigma2=1 / s.sigma2),
        "The division for {where} is upside down.",
        "An average is a sum divided by a count.",
    ),
    *(
        Mistake(
            name,
            partial(_rounded, rounding),
            "The numbers in {where} have lost their fractions.",
            "An array of integers drops the fraction of whatever is stored in it, and so does floor division.",
        )
        for name, rounding in (("whole-numbers", np.trunc), ("floor-division", np.floor))
    ),
]

# The addends that a wrong result is fitted with when no mistake matches it.
TERMS = [
    Term("The mean", lambda s: s.outputs(sigma2=0 * s.mu)),
    Term("The variance", lambda s: s.outputs(mu=0 * s.mu)),
    Term("A constant", lambda s: s.outputs(mu=np.ones(s.n), sigma2=np.ones(s.n)), stray=True),
]

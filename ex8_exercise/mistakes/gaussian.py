"""Mistakes in estimateGaussian."""

import numpy as np

from ex8.judging.key import Mistake, Term

COLUMNS = "A row of X is an example and a column is a feature. Each feature is summarised over all m examples."
DEVIATIONS = "The variance is the average of the squared distances from that feature's own mean."
FRACTIONS_LOST = "The numbers in {where} have lost their fractions."
INTEGERS = "An array of integers drops the fraction of whatever is stored in it, and so does floor division."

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
        "covariance-matrix",
        lambda s: s.outputs(sigma2=s.deviations.T @ s.deviations / s.m),
        "sigma2 is the whole covariance matrix.",
        "The features are modelled as independent, so each needs only its own variance.",
    ),
    Mistake(
        "whole-numbers",
        lambda s: s.outputs(mu=np.trunc(s.mu), sigma2=np.trunc(s.sigma2)),
        FRACTIONS_LOST,
        INTEGERS,
    ),
    Mistake(
        "floor-division",
        lambda s: s.outputs(mu=np.floor(s.mu), sigma2=np.floor(s.sigma2)),
        FRACTIONS_LOST,
        INTEGERS,
    ),
]

# The addends that a wrong result is fitted with when no mistake matches it.
TERMS = [
    Term("The mean", lambda s: s.outputs(sigma2=0 * s.mu)),
    Term("The variance", lambda s: s.outputs(mu=0 * s.mu)),
    Term("A constant", lambda s: s.outputs(mu=np.ones(s.n), sigma2=np.ones(s.n)), stray=True),
]

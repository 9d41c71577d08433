"""Anomaly detection and recommender systems: each function's solution, parts and cases.

Shapes, masks and the order of labels are fixed, so every marking rule is exercised whatever the seed. The seed draws
only the values. Each function's first cases are small enough for paper.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike

from ex8.parts import Array, Inputs
from ex8_exercise.cases import threshold as threshold_cases
from ex8_exercise.drawing import HUGE, LONG, TINY, positive, signed
from ex8_exercise.further import further
from ex8_exercise.helpers import classic, explain_cost, explain_gaussian, explain_threshold
from ex8_exercise.helpers.explain_cost import blocks
from ex8_exercise.mistakes import cofi, gaussian, threshold
from ex8_exercise.mistakes.worked import Cuts, Ratings, Sample
from ex8_staff.exercise.definition import Edge, Exercise

HERE = Path(__file__).parent
HOME = HERE / "root" if (HERE / "root").is_dir() else HERE.parent  # a wheel has a copy of the repository's root

exercise = Exercise(
    "ex8",
    "Anomaly detection and recommender systems",
    home=HOME,
    gives={
        "utils.py": HOME / "utils.py",
        "Data/practice": HOME / "Data/practice",
        "README.md": HERE / "handout.md",
        "ex8_exercise/__init__.py": HERE / "__init__.py",
        "ex8_exercise/helpers": HERE / "helpers",
    },
    column=r"\bex(ercise)?[ _-]?0?8\b",
    fetch_data=classic.fetch,
    pure=["utils.logMultivariateGaussian", "utils.multivariateGaussian"],
)


@exercise.generates
def data_files() -> Iterator[tuple[Path, bytes]]:
    from ex8_exercise.data.figures import figures_text
    from ex8_exercise.data.practice import practice_files

    yield from ((HOME / "Data/practice" / name, content) for name, content in practice_files().items())
    yield HERE / "helpers/figures.json", figures_text(HOME / "Data").encode()


# Part 1


@exercise.function(returns=["mu", "sigma2"])
def estimateGaussian(X: Array) -> tuple[Array, Array]:
    return X.mean(axis=0), X.var(axis=0)


estimateGaussian.part(
    1,
    "Gaussian parameters",
    15,
    hint="Each column of X is one feature, and gets its own mean and its own variance.",
    deeper="Take one column on paper: average it, subtract that average from each entry, square what is left, "
    "and average again over the same m entries.",
)
estimateGaussian.catalogue(gaussian.MISTAKES, gaussian.TERMS, worked=Sample)
estimateGaussian.explain(explain_gaussian.explain)
estimateGaussian.traits = {
    "there is one feature": lambda X: X.shape[1] == 1,
    "there is more than one feature": lambda X: X.shape[1] > 1,
    "the number of features is not 2": lambda X: X.shape[1] != 2,
    "there are more than two features": lambda X: X.shape[1] > 2,
    "there are more features than examples": lambda X: X.shape[1] > len(X),
    "X has a negative entry": lambda X: X.min() < 0,
}


@estimateGaussian.cases
def tables(random: RandomState) -> Iterator[Inputs]:
    samples: list[ArrayLike] = [
        [[1], [2], [6]],
        [[1, 0], [1, 0], [3, -2], [7, 10]],  # a repeated row, a zero and a negative entry
        signed(random, 2, 5),
        signed(random, 9, 1) - 4,
        signed(random, 7, 3) / 10,  # small enough to show rounding
        signed(random, 13, 11) * np.arange(1, 12) + np.arange(-10, 45, 5),
        signed(random, 40, 2) ** 3 + 15,
    ]
    yield from ({"X": np.array(X, float).round(6)} for X in samples)


@estimateGaussian.cases
def extreme_tables(random: RandomState) -> Iterator[tuple[Edge, Inputs]]:
    def spread(rows: int, exponent: int = 0) -> Array:
        # A spread as wide as the mean, so that the mean of squares minus the squared mean is exact enough too.
        return positive(random, rows, 2, exponent=exponent) * 2 ** (np.arange(rows) * 3 // rows)[:, None]

    with_outliers = positive(random, 60, 2)
    with_outliers[[7, 40], [0, 1]] *= 1024, -1024
    hint = "The mean and the variance are over all the examples. None is dropped or moved for being far out."
    yield Edge("a feature holds an outlier", hint), {"X": with_outliers}
    yield Edge("X has hundreds of rows", LONG), {"X": spread(641)}
    hint = "Each feature is summarised by itself. Nothing about one may reach another's mean or variance."
    yield Edge("the features differ widely in scale", hint), {"X": spread(4) * [1, 2**20]}
    yield TINY, {"X": spread(4, -9)}
    yield HUGE, {"X": spread(4, 10)}


@estimateGaussian.on_paper
def four_examples(random: RandomState) -> Inputs:
    gaps = np.column_stack([random.permutation([-1, -1, 1, 1]), random.permutation([-3, 0, 1, 2])])
    return {"X": (random.randint(4, 10, 2) + gaps * [random.randint(1, 4), 1]).astype(float)}


# Part 2


@exercise.function(returns=["bestEpsilon", "bestF1"])
def selectThreshold(yval: Array, pval: Array) -> tuple[float, float]:
    cuts = Cuts({"yval": yval, "pval": pval})
    scores = cuts.f1()[cuts.grid]
    return cuts.epsilons[scores.argmax()], scores.max()


@selectThreshold.facts
def scores_of_all_cuts(yval: Array, pval: Array) -> tuple[Array, ...]:
    """So that the test, which students get, need not know how to compute F1."""
    return Cuts({"yval": yval, "pval": pval}).outputs()


selectThreshold.part(
    2,
    "Threshold",
    15,
    test=explain_threshold.is_a_best_cut,
    hint="At each epsilon, count the true positives, false positives and false negatives, then score them with F1.",
    deeper="Sort a small case by p and draw a line at one epsilon. Below it, the 1s are true positives and the 0s "
    "false positives. Above it, the 1s are false negatives. Compare those counts with your function's.",
)
selectThreshold.catalogue(threshold.MISTAKES, worked=Cuts, gives_facts=True)
selectThreshold.explain(explain_threshold.explain)
selectThreshold.traits = {
    "some threshold finds no true anomaly": lambda yval, pval: not yval[pval.argmin()],
    "the best epsilon is near the largest density": lambda yval, pval: scores_of_all_cuts(yval, pval)[1][-2],
    "there are hundreds of examples": lambda pval: len(pval) > 200,
    "the densities are tiny, and the best epsilon is near the smallest": lambda pval: pval.max() < 1e-9,
    "the densities are huge and far apart, and two separate cuts share the best F1": lambda pval: pval.max() > 1e9,
}
selectThreshold.hints = {
    "blank": "If you have written it, run its cell again, and see that your results reach the names that it returns. "
    "If they do, no threshold ever scores above 0: look at the true positives.",
    "raised-ZeroDivisionError": "With no true positive, precision and recall are both 0 and F1 is 0/0. "
    "Such a threshold scores 0.",
    "nan-bestF1": "A threshold with no true positive gives 0/0. It must score 0, or at least never be chosen.",
}
selectThreshold.cases(threshold_cases.validation_sets)
selectThreshold.on_paper(threshold_cases.five_densities)


# Parts 3 to 6


@exercise.function(returns=["J", "grad"])
def cofiCostFunc(
    params: Array, Y: Array, R: Array, num_users: int, num_movies: int, num_features: int, lambda_: float = 0.0
) -> tuple[float, Array]:
    X, Theta = blocks(params, num_movies, num_features)
    errors = (X @ Theta.T - Y) * R
    J = (np.vdot(errors, errors) + lambda_ * np.vdot(params, params)) / 2
    return J, np.append(errors @ Theta, errors.T @ X) + lambda_ * params


cofiCostFunc.part(
    3,
    "Cost",
    20,
    marks=["J"],
    when=lambda lambda_: lambda_ == 0,
    hint="The cost is half the sum of the squared errors, over the rated entries alone.",
    deeper="Write out three tables with a row per movie and a column per user: the predictions, the errors, and "
    "the errors that R keeps. Find the first one that your function gets differently.",
)
cofiCostFunc.part(
    4,
    "Gradient",
    30,
    marks=["grad"],
    when=lambda lambda_: lambda_ == 0,
    hint="A movie's gradient adds up its raters' vectors, each weighted by that rating's error. "
    "A user's gradient does the same with the vectors of the movies that they rated.",
    deeper="Pick one entry and list the ratings that it affects. Each contributes its error (prediction minus "
    "rating) times the number that the entry was multiplied by in that prediction.",
)
cofiCostFunc.part(
    5,
    "Regularised cost",
    10,
    marks=["J"],
    when=lambda lambda_: lambda_ > 0,
    hint="The penalty is λ/2 times the sum of the squares of every entry of X and of Theta.",
    deeper="Call your function twice on one input, with λ = 0 and λ = 2. The two costs should differ by exactly "
    "the sum of the squares of all the parameters.",
)
cofiCostFunc.part(
    6,
    "Regularised gradient",
    10,
    marks=["grad"],
    when=lambda lambda_: lambda_ > 0,
    hint="The penalty adds λ times a parameter to that parameter's own gradient, once, whether or not it is rated.",
    deeper="Call your function twice on one input, with λ = 0 and λ = 1. The two gradients should differ by "
    "exactly the parameters themselves.",
)
cofiCostFunc.catalogue(cofi.MISTAKES, cofi.TERMS, worked=Ratings)
cofiCostFunc.explain(explain_cost.explain)
cofiCostFunc.traits = {
    "a movie has no rating": lambda R: not R.any(axis=1).all(),
    "a user has no rating": lambda R: not R.any(axis=0).all(),
    "a movie or a user has no rating": lambda R: not (R.any(axis=0).all() and R.any(axis=1).all()),
    "Y holds a number where R is 0": lambda Y, R: Y[R == 0].any(),
    "a rated entry is 0": lambda Y, R: not Y[R == 1].all(),
    "a rated entry is negative": lambda Y, R: (Y * R).min() < 0,
    "a rated entry is 0 or negative": lambda Y, R: (Y[R == 1] <= 0).any(),
    "some entries are unrated": lambda R: not R.all(),
    "there is one feature": lambda num_features: num_features == 1,
    "there is more than one feature": lambda num_features: num_features > 1,
    "there are more users than movies": lambda R: R.shape[1] > len(R),
    "there are more movies than users": lambda R: R.shape[1] < len(R),
    "λ is below 1": lambda lambda_: 0 < lambda_ < 1,
    "λ > 0": lambda lambda_: lambda_ > 0,
}
cofiCostFunc.show(explain_cost.as_two_tables)


def problem(X: ArrayLike, Theta: ArrayLike, Y: ArrayLike, R: ArrayLike, lambda_: float) -> Inputs:
    (num_movies, num_features), num_users = np.shape(X), np.shape(Theta)[0]
    arrays = {"params": np.append(X, Theta).astype(float), "Y": np.array(Y, float), "R": np.array(R, np.int64)}
    return arrays | {"num_users": num_users, "num_movies": num_movies, "num_features": num_features, "lambda_": lambda_}


@cofiCostFunc.cases
def ratings(random: RandomState) -> Iterator[Inputs]:
    """Every problem at λ = 0, then every problem again at its own λ. explain_cost.py relies on that layout."""

    def drawn(mask: str, features: int, lambda_: float, messy: bool, size: float = 1) -> Inputs:
        R = np.array([list(row) for row in mask.split()], int)
        Y = random.randint(1, 6, R.shape) * R * size**2
        if messy:
            Y = signed(random, *R.shape) * np.where(R, 4, 40) * size**2
            rated = np.flatnonzero(R)
            Y.flat[rated[:3]] = 0, -abs(Y.flat[rated[1]]), 7.5 * size**2
        X, Theta = ((signed(random, count, features) * size).round(6) for count in R.shape)
        return problem(X, Theta, Y.round(6), R, round(lambda_ * random.uniform(1.05, 1.2), 4))

    # Each of the paper ones differs from the first in one way, so that a failure points at its condition.
    X, Theta, R = [[1], [2], [-1]], [[3], [2]], [[1, 0], [1, 1], [0, 1]]
    problems = [
        problem(X, Theta, [[5, 0], [3, 5], [0, 1]], R, 3.0),
        problem(X, Theta, [[5, 4], [3, 5], [2, 1]], R, 0.5),
        problem(X, Theta, [[5, 0], [0, 5], [0, 1]], R, 2.0),
        problem(X, Theta, [[5, 0], [3, -1], [0, 1]], R, 1.0),
        problem(X, Theta, [[5, 0], [3, 5], [0, 0]], [[1, 0], [1, 1], [0, 0]], 4.0),
        problem(Theta, X, [[5, 3, 0], [0, 1, 0]], [[1, 1, 0], [0, 1, 0]], 1.5),
        problem(
            [[1, 2], [0, -1], [2, 1]], [[1, 1], [3, 0], [-1, 2], [2, -2]],
            [[5, 2, 0, 1], [0, 3, 1, 0], [4, 0, 2, 5]], [[1, 1, 0, 1], [0, 1, 1, 0], [1, 0, 1, 1]], 2.0,
        ),
        drawn("111 111", 4, 0.01, messy=False),
        drawn("10110 01011 11001", 2, 0.3, messy=True, size=0.25),
        drawn("01101 00000 11100 10101 01001 10100 00101", 3, 12, messy=True),
        drawn("1011010 0110011 1101000 0011110", 1, 100, messy=True),
        drawn("1101 0111 1010 1100 0011", 3, 2.5, messy=False),
    ]  # fmt: skip
    centre, step = problems[-1], signed(random, len(problems[-1]["params"])) / 1000
    problems += [centre | {"params": (centre["params"] + sign * step).round(6)} for sign in (1, -1)]
    yield from (each | {"lambda_": 0.0} for each in problems)
    yield from problems


@cofiCostFunc.cases
def extreme_ratings(random: RandomState) -> Iterator[tuple[Edge, Inputs]]:
    def drawn(movies: int, users: int, features: int, exponent: int = 0) -> Inputs:
        R = np.ones((movies, users), np.int64)
        R.flat[1::5] = 0
        X, Theta = np.split(positive(random, movies + users, features, exponent=exponent), [movies])
        Y = positive(random, movies, users, exponent=2 * exponent) / 2 * R  # below every prediction
        return problem(X, Theta, Y, R, 2.0)

    lopsided = drawn(3, 2, 1)
    lopsided["Y"][0, 0] = 1e12  # swamps every difference of J, and leaves the true gradient of the other rows exact
    hint = (
        "Slopes that are measured by nudging J drown in rounding here. If that is how you get the gradient, "
        "derive it from the formula instead. If not, see that a large error is neither capped nor left out."
    )
    for edge, inputs in (
        (Edge("there are hundreds of movies", LONG), drawn(263, 2, 1)),
        (Edge("there are hundreds of users", LONG), drawn(2, 263, 1)),
        (TINY, drawn(3, 2, 1, exponent=-5)),
        (HUGE, drawn(2, 3, 12, exponent=2)),
        (Edge("one rating is far larger than the rest", hint), lopsided),
    ):
        yield from ((edge, inputs | {"lambda_": 0.0}), (edge, inputs))


@cofiCostFunc.on_paper
def six_entries(random: RandomState) -> Inputs:
    X, Theta, Y = random.randint(1, 4, (2, 1)), random.randint(1, 4, (3, 1)), random.randint(1, 6, (2, 3))
    return problem(X, Theta, Y, [[1, 0, 1], [0, 1, 1]], 2.0)


exercise.functions |= further.functions
exercise.question(
    "q1",
    "Two thresholds",
    0,
    [
        "Quotes both F1 scores and both counts of outliers from their own run.",
        "Says that the densities span many powers of ten, so an even grid has no point among the unlikely examples.",
        "Says that logs keep the order of the examples, so the model is the same and only the search improves.",
        "Says that an F1 is flattered by the set that chose the threshold, and that fresh labelled data would tell.",
    ],
)
exercise.question(
    "q2",
    "Your two top tens",
    0,
    [
        "Names a film from each of their own lists, with its number of raters.",
        "Says that the mean of a few ratings is mostly luck, and that among many films some are lucky.",
        "Says that a larger λ only shrinks the film's vector, which leaves the prediction at its lucky mean.",
        "Quotes their own training and validation errors at the smallest λ, and explains the gap as overfitting.",
    ],
)

"""Anomaly detection and recommender systems: the solutions, parts and hints of parts 1 to 6, and the questions.

Parts 7 to 10 are in further.py. Each function's inputs are in cases/, and its known mistakes in mistakes/.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ex8.parts import Array
from ex8_exercise.cases import cofi as cofi_cases
from ex8_exercise.cases import gaussian as gaussian_cases
from ex8_exercise.cases import threshold as threshold_cases
from ex8_exercise.further import further
from ex8_exercise.helpers import classic, explain_cost, explain_gaussian, explain_threshold
from ex8_exercise.helpers.explain_cost import blocks
from ex8_exercise.mistakes import cofi, gaussian, threshold
from ex8_exercise.mistakes.worked import Cuts, Ratings, Sample
from ex8_staff.exercise.definition import Exercise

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
    """What `ex8 build` writes beside the notebook and the key."""
    from ex8_exercise.data.figures import figures_text
    from ex8_exercise.data.practice import practice_files

    for name, content in practice_files().items():
        yield HOME / "Data/practice" / name, content
    yield HERE / "helpers/figures.json", figures_text(HOME / "Data").encode()


# Part 1


@exercise.function(returns=["mu", "sigma2"])
def estimateGaussian(X: Array) -> tuple[Array, Array]:
    """Each feature's mean and variance."""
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
estimateGaussian.cases(gaussian_cases.tables)
estimateGaussian.cases(gaussian_cases.extreme_tables)
estimateGaussian.on_paper(gaussian_cases.four_examples)


# Part 2


@exercise.function(returns=["bestEpsilon", "bestF1"])
def selectThreshold(yval: Array, pval: Array) -> tuple[float, float]:
    """The first epsilon of the stub's grid that has the best F1, and that F1."""
    return Cuts({"yval": yval, "pval": pval}).best_on_grid()


@selectThreshold.facts
def scores_of_all_cuts(yval: Array, pval: Array) -> tuple[Array, ...]:
    """So that the test, which students get, need not know how to compute F1."""
    return Cuts({"yval": yval, "pval": pval}).outputs()


def _last_cut_is_best(yval: Array, pval: Array) -> bool:
    _, allowed = scores_of_all_cuts(yval, pval)
    return bool(allowed[len(pval) - 1])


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
    "the best epsilon is near the largest density": _last_cut_is_best,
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
    """The regularised cost of collaborative filtering, and its gradient."""
    X, Theta = blocks(params, num_movies, num_features)
    errors = (X @ Theta.T - Y) * R
    J = (np.vdot(errors, errors) + lambda_ * np.vdot(params, params)) / 2
    grad = np.append(errors @ Theta, errors.T @ X) + lambda_ * params
    return J, grad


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
cofiCostFunc.cases(cofi_cases.ratings)
cofiCostFunc.cases(cofi_cases.extreme_ratings)
cofiCostFunc.on_paper(cofi_cases.six_entries)


# Parts 7 to 10, and the written questions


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

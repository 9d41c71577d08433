"""Parts 7 to 10, where the student works the method out. They are practice unless a config gives them points."""

import numpy as np  # noqa: F401  `ex8 build` runs the notebook's solutions with this module's names

from ex8.parts import Array
from ex8_exercise.cases import detect as detect_cases
from ex8_exercise.cases import fold as fold_cases
from ex8_exercise.cases import recall as recall_cases
from ex8_exercise.cases import sparse as sparse_cases
from ex8_exercise.helpers import explain_cost, explain_fold
from ex8_exercise.mistakes import further as mistakes
from ex8_exercise.mistakes.worked import Detection, Fold, Listed, Ranking
from ex8_staff.exercise.definition import Exercise

further = Exercise("further", "")


# Part 7


@further.function(returns="flags")
def detect(Xtrain: Array, Xval: Array, yval: Array, Xtest: Array) -> Array:
    """Flag the test examples, by Gaussians fitted on Xtrain and a threshold chosen on Xval."""
    return Detection({"Xtrain": Xtrain, "Xval": Xval, "yval": yval, "Xtest": Xtest}).outputs()[0]


detect.part(
    7,
    "A whole detector",
    0,
    hint="Each set has one job: Xtrain gives the Gaussians, Xval gives the threshold, and Xtest is only flagged.",
    deeper="Print the scores of the validation set beside their labels. Is there a gap between the two kinds, does "
    "your threshold lie in it, and are the test examples scored in just the same way?",
)
detect.catalogue(mistakes.DETECT, worked=Detection)
detect.hints = {
    "raised-ZeroDivisionError": "On scores below 0, the stub's grid starts lower than every example, so a threshold "
    "may flag nothing at all. Such a threshold scores 0.",
    "shape-flags": "There is one flag for each row of Xtest.",
    "constant-flags": "Every example gets the same flag. Print the threshold beside the scores of Xtest.",
}
detect.cases(detect_cases.fleets)
detect.on_paper(detect_cases.few_servers)


# Part 8


@further.function(returns="recall")
def recallAtK(scores: Array, R_train: Array, liked: Array, k: int) -> Array:
    """The share of a user's liked films that reach their top k, averaged over the users who like any."""
    return Ranking({"scores": scores, "R_train": R_train, "liked": liked, "k": k}).outputs()[0]


recallAtK.part(
    8,
    "A good top ten",
    0,
    hint="A user is a column. Leave out the films that they have rated, rank the rest, and see how many of their "
    "liked films reach the top k.",
    deeper="Do the small case on paper, one column at a time. Then print, for each user, which films your function "
    "puts in the top k, and what share it gives them.",
)
recallAtK.catalogue(mistakes.RECALL, worked=Ranking)
recallAtK.traits = {
    "a user likes no film": lambda liked: not liked.any(axis=0).all(),
    "k is more than the films that a user has left": lambda R_train, k: k > (1 - R_train).sum(axis=0).min(),
    "k is more than the number of films": lambda liked, k: k > len(liked),
    "some scores are negative": lambda scores: scores.min() < 0,
}
recallAtK.hints = {"nan-recall": "A user who likes nothing has no share, and is left out of the average."}
recallAtK.cases(recall_cases.rankings)
recallAtK.on_paper(recall_cases.few_films)


# Part 9


@further.function(returns="theta")
def foldIn(X: Array, y: Array, r: Array, lambda_: float) -> Array:
    """A new user's best vector, with the films' vectors held fixed."""
    return Fold({"X": X, "y": y, "r": r, "lambda_": lambda_}).outputs()[0]


foldIn.part(
    9,
    "A new user",
    0,
    test=explain_fold.is_the_best_vector,
    hint="At the lowest point of the cost, its slope along every entry of theta is 0. Part 6 gave you that slope.",
    deeper="Put your theta into the gradient for one user, with X held still. If an entry is not 0, see which term "
    "of that gradient your function treats differently: the films that count, or the weight of the penalty.",
)
foldIn.catalogue(mistakes.FOLD, worked=Fold)
foldIn.traits = {
    "the user has rated nothing": lambda r: not r.any(),
    "y holds a number where r is 0": lambda y, r: y[r == 0].any(),
    "a rated entry is 0 or negative": lambda y, r: (y[r == 1] <= 0).any(),
    "there is more than one feature": lambda X: X.shape[1] > 1,
    "there are fewer ratings than features": lambda X, r: r.sum() < X.shape[1],
}
foldIn.hints = {"raised-LinAlgError": "With λ > 0 there is always just one best theta. See where λ enters your matrix."}
foldIn.cases(fold_cases.newcomers)
foldIn.on_paper(fold_cases.few_ratings)


# Part 10


@further.function(returns=["J", "grad"])
def sparseCost(
    params: Array,
    movies: Array,
    users: Array,
    ratings: Array,
    num_users: int,
    num_movies: int,
    num_features: int,
    lambda_: float = 0.0,
) -> tuple[Array, ...]:
    """The cost and gradient of cofiCostFunc, from a list of ratings."""
    return Listed(locals()).outputs()


sparseCost.part(
    10,
    "A table too large",
    0,
    hint="Each rating has one error. It adds to J, to its movie's row of X_grad and to its user's of Theta_grad.",
    deeper="Turn the small case into Y and R, and compare with your cofiCostFunc: first J, then one row of the "
    "gradient whose movie occurs twice.",
)
sparseCost.catalogue(mistakes.SPARSE, mistakes.SPARSE_TERMS, worked=Listed)
sparseCost.show(explain_cost.as_two_tables)
sparseCost.traits = {
    "λ > 0": lambda lambda_: lambda_ > 0,
    "a rating is 0": lambda ratings: not ratings.all(),
    "the last movie or user has no rating": lambda movies, num_movies: movies.max() < num_movies - 1,
    "there is more than one feature": lambda num_features: num_features > 1,
}
sparseCost.cases(sparse_cases.lists_of_ratings)
sparseCost.on_paper(sparse_cases.three_ratings)

"""Parts 7 to 10, where the student works the method out. They are practice unless a config gives them points."""

from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState

from ex8.parts import Array, Inputs
from ex8_exercise.drawing import LONG, positive, signed
from ex8_exercise.helpers import explain_cost, explain_fold
from ex8_exercise.mistakes import further as mistakes
from ex8_exercise.mistakes.worked import Detection, Fold, Listed, Ranking
from ex8_staff.exercise.definition import Edge, Exercise

further = Exercise("further", "")


# Part 7


@further.function(returns="flags")
def detect(Xtrain: Array, Xval: Array, yval: Array, Xtest: Array) -> Array:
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


def fleet(random: RandomState, scales: Array, rows: int, yval: str, flags: str, reach: float = 1) -> Inputs:
    """Examples are placed by their distance from the fitted mean, in units of each feature's spread.

    Normal ones lie within 2 units, and anomalies from 6 to 9. In the test set none is as near the gap as these are.
    """
    n = len(scales)
    Xtrain = (np.argsort(random.rand(rows, n), axis=0) / rows * 3.5 + signed(random, n) + 5) * scales
    mu, sigma = Xtrain.mean(axis=0), Xtrain.std(axis=0)

    def placed(labels: str, normal: tuple[float, float], odd: tuple[float, float]) -> Array:
        ranges = {
            kind: iter(np.linspace(*own, labels.count(kind))) for kind, own in zip("01", (normal, odd), strict=True)
        }
        directions = signed(random, len(labels), n)
        # Anomalies take turns to show in the narrowest feature alone, and normal examples in the widest.
        for kind, feature in (("1", scales.argmin()), ("0", scales.argmax())):
            directions[[row for row, label in enumerate(labels) if label == kind][::2]] = np.eye(n)[feature]
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        return mu + directions * sigma * reach * np.array([next(ranges[label]) for label in labels])[:, None]

    arrays = Xtrain, placed(yval, (2, 0.3), (6, 9)), placed(flags, (1.8, 0.2), (6.3, 8))
    Xtrain, Xval, Xtest = (np.array([[float(f"{x:.4g}") for x in row] for row in X]) for X in arrays)
    return {"Xtrain": Xtrain, "Xval": Xval, "yval": np.array(list(yval), np.int64), "Xtest": Xtest}


@detect.cases
def fleets(random: RandomState) -> Iterator[Inputs | tuple[Edge, Inputs]]:
    yield {
        "Xtrain": np.array([[9.0, 100], [11, 300], [9, 300], [11, 100]]),
        "Xval": np.array([[10.0, 400], [16, 200], [11, 200], [10, 900]]),
        "yval": np.array([0, 1, 0, 1], np.int64),
        "Xtest": np.array([[10.0, 350], [3, 200], [10, 1000]]),
    }
    yield fleet(random, np.array([4.0]), 6, "01001", "0010001")
    yield fleet(random, np.array([3000, 0.01, 20]), 9, "0010010001", "111011011")
    yield fleet(random, np.array([2, 50, 0.5, 8, 1]), 12, "110101", "00000000100")
    yield fleet(random, np.array([1.0, 30]), 7, "000100", "0000", reach=3)  # all are far out, but only some are faulty
    yield fleet(random, np.array([5.0, 2]), 7, "0101", "01101", reach=0.25)
    yield fleet(random, np.linspace(1, 3, 50), 4, "0111", "0110")  # an anomaly that no one feature gives away
    hint = (
        "A product of that many small factors underflows to 0, and nothing that is done to it afterwards brings it "
        "back. Find a score that keeps the order of the densities, and never forms that product."
    )
    yield Edge("there are hundreds of features", hint), fleet(random, np.linspace(9, 40, 300), 4, "0101", "1001", 4)
    hint = "A small constant that is added to a variance for safety can be far larger than the variance itself."
    yield Edge("one feature is very narrow", hint), fleet(random, np.array([1e-6, 1e7]), 6, "010100", "10010")


@detect.on_paper
def few_servers(random: RandomState) -> Inputs:
    mu, sigma = random.randint(3, 9), random.randint(1, 3)
    Xtrain, Xval, Xtest = (mu + sigma * np.array(z, float)[:, None] for z in ([-1, 1], [0, 6, 2], [1, 7]))
    return {"Xtrain": Xtrain, "Xval": Xval, "yval": np.array([0, 1, 0], np.int64), "Xtest": Xtest}


# Part 8


@further.function(returns="recall")
def recallAtK(scores: Array, R_train: Array, liked: Array, k: int) -> Array:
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


def ranked(users: str, k: int, random: RandomState, lowest: float = 1) -> Inputs:
    """A word for each user, with their films from the highest score down: rated (r), liked (L) or neither (.)."""
    table = np.array([list(user) for user in users.split()]).T
    steps = random.randint(1, 4, table.shape)
    order = np.argsort(RandomState(k).rand(*table.shape), axis=0)
    tables = (
        lowest + steps[::-1].cumsum(axis=0)[::-1] / 2,
        (table == "r").astype(np.int64),
        (table == "L").astype(np.int64),
    )
    scores, R_train, liked = (np.take_along_axis(own, order, axis=0) for own in tables)
    return {"scores": scores, "R_train": R_train, "liked": liked, "k": k}


@recallAtK.cases
def rankings(random: RandomState) -> Iterator[Inputs | tuple[Edge, Inputs]]:
    yield ranked("r.LL L.r. .rL.", 2, RandomState(0))
    yield ranked("rL.LL ..r.. L..r.", 2, random)
    yield ranked("rrLL.L .L.rL. r.LLLL L....L", 3, random, lowest=-40)
    yield ranked("L.r rLL .L. r.. LLL rr.", 1, random)
    yield ranked("rrrLr. .L.L.L r.r.rL", 4, random, lowest=-3)
    yield ranked("rL. ..L", 5, random)
    many = " ".join(("r.L.." * 53)[shift : shift + 257] for shift in range(3))
    yield Edge("there are hundreds of films", LONG), ranked(many, 150, random)


@recallAtK.on_paper
def few_films(random: RandomState) -> Inputs:
    return ranked("r.LL L.r.", 2, random)


# Part 9


@further.function(returns="theta")
def foldIn(X: Array, y: Array, r: Array, lambda_: float) -> Array:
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


@foldIn.cases
def newcomers(random: RandomState) -> Iterator[Inputs | tuple[Edge, Inputs]]:
    def drawn(rated: str, features: int, lambda_: float) -> Inputs:
        r = np.array(list(rated), np.int64)
        y = signed(random, len(r)) * np.where(r, 3, 30)
        y[np.flatnonzero(r)[2:3]] = 0
        return {"X": signed(random, len(r), features), "y": y.round(3), "r": r, "lambda_": lambda_}

    X, r = np.array([[1.0, 0], [1, 1], [0, 2]]), np.array([1, 1, 0], np.int64)
    yield {"X": X[:, :1] + X[:, 1:], "y": np.array([4.0, 5, 0]), "r": r, "lambda_": 2.0}
    yield {"X": X, "y": np.array([4.0, 5, 0]), "r": r, "lambda_": 2.0}
    yield {"X": X, "y": np.array([4.0, 5, 3]), "r": r, "lambda_": 0.5}
    yield from (drawn("1101011", 3, 4.0), drawn("01001", 3, 0.7), drawn("111011101111", 5, 9.0), drawn("000", 2, 1.5))
    yield Edge("there are hundreds of films", LONG), drawn(("110" * 88)[:263], 2, 30.0)


@foldIn.on_paper
def few_ratings(random: RandomState) -> Inputs:
    y = random.randint(1, 6, 3).astype(float)
    return {"X": np.array([[1.0], [2], [3]]), "y": y, "r": np.array([1, 1, 0], np.int64), "lambda_": 5.0}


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


def listed(params: Array, entries: list[list[float]], num_movies: int, num_users: int, lambda_: float) -> Inputs:
    movies, users, ratings = np.array(entries, float).T
    arrays = {
        "params": params,
        "movies": movies.astype(np.int64),
        "users": users.astype(np.int64),
        "ratings": ratings.copy(),
    }
    sizes = {"num_users": num_users, "num_movies": num_movies, "num_features": len(params) // (num_movies + num_users)}
    return arrays | sizes | {"lambda_": lambda_}


@sparseCost.cases
def lists_of_ratings(random: RandomState) -> Iterator[Inputs | tuple[Edge, Inputs]]:
    def drawn(pairs: str, num_movies: int, num_users: int, features: int, lambda_: float) -> Inputs:
        ratings = np.append(0, (3 * signed(random, pairs.count(" "))).round(3))
        entries = [[int(pair[0]), int(pair[1]), rating] for pair, rating in zip(pairs.split(), ratings, strict=True)]
        return listed(signed(random, (num_movies + num_users) * features), entries, num_movies, num_users, lambda_)

    for lambda_ in (0.0, 3.0):
        yield listed(np.array([1.0, 2, -1, 3, 2]), [[1, 0, 3], [0, 0, 5], [2, 1, 1], [1, 1, 5]], 3, 2, lambda_)
    yield drawn("12 00 23 10 02 21 13", 3, 4, 2, 0.0)
    yield drawn("31 02 10 30 12 32 00", 6, 4, 3, 0.4)
    yield drawn("04 11 00 13 14", 2, 5, 4, 7.0)
    size = 100_000
    pairs = [(0, 46_349), (7, size - 1), (7, 0), (65_536, 65_536), (size - 1, 7), (size - 1, size - 1), (46_349, 0)]
    entries = np.column_stack([pairs, positive(random, len(pairs)) / 2]).tolist()
    hint = "No array may have an entry for every movie and every user. Work with one error for each rating."
    huge = listed(np.resize(positive(random, 13), 2 * size), entries, size, size, 0.01)
    yield Edge("there are 100,000 movies and 100,000 users", hint), huge


@sparseCost.on_paper
def three_ratings(random: RandomState) -> Inputs:
    entries = np.column_stack([[1, 0, 1], [0, 0, 2], random.randint(1, 6, 3)]).tolist()
    return listed(random.randint(1, 4, 5).astype(float), entries, 2, 3, 2.0)

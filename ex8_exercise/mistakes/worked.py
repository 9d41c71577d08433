"""Cases with their steps laid open, so that a mistake can be written as one step done differently."""

import numpy as np

from ex8.judging.key import Outputs
from ex8.parts import Array, Inputs
from ex8_exercise.helpers.explain_cost import blocks

Number = Array | float


class Sample:
    """A case of estimateGaussian."""

    def __init__(self, inputs: Inputs) -> None:
        self.X: Array = inputs["X"]
        self.m, self.n = self.X.shape
        self.mu, self.sigma2 = self.X.mean(axis=0), self.X.var(axis=0)
        self.deviations = self.X - self.mu

    def outputs(self, **changed: Number) -> Outputs:
        steps = {"mu": self.mu, "sigma2": self.sigma2} | changed
        return np.asarray(steps["mu"], float), np.asarray(steps["sigma2"], float)


class Cuts:
    """A case of selectThreshold. Entry k of each count is for the cut that flags the k least likely examples."""

    def __init__(self, inputs: Inputs) -> None:
        order = np.argsort(inputs["pval"], kind="stable")
        pval, labels = inputs["pval"][order], inputs["yval"][order]
        self.inputs = inputs
        self.m, self.anomalies = len(labels), labels.sum()
        self.flagged = np.arange(self.m + 1.0)
        self.tp = np.append(0.0, labels.cumsum())
        self.fp, self.fn = self.flagged - self.tp, self.anomalies - self.tp
        self.tn = self.m - self.flagged - self.fn
        self.epsilons = np.linspace(1.01 * pval[0], pval[-1], 1000)
        self.grid = np.searchsorted(pval, self.epsilons)  # the cut that each epsilon makes
        self.possible = np.concatenate([[True], np.diff(pval) > 0, [True]])  # no epsilon parts equal densities

    @property
    def precision(self) -> Array:
        return self.tp / self.flagged

    @property
    def recall(self) -> Array:
        return self.tp / self.anomalies

    def f1(self, **changed: Number) -> Array:
        counts = {"tp": self.tp, "fp": self.fp, "fn": self.fn} | changed
        return np.asarray(2 * counts["tp"] / (2 * counts["tp"] + counts["fp"] + counts["fn"]))

    def outputs(self, scores: Array | None = None) -> Outputs:
        """Each cut's score, and whether it is at least the grid's best."""
        scores = self.f1() if scores is None else np.where(np.isnan(scores), 0, scores)
        return scores, (self.possible & (scores >= scores[self.grid].max() - 1e-9)).astype(float)

    def choosing(self, cuts: list[int] | Array, score: float | None = None) -> Outputs:
        """Ending on one of these cuts, with its F1 or with another score."""
        scores = self.f1() if score is None else np.full(self.m + 1, score, float)
        return scores, np.isin(self.flagged, cuts).astype(float)


class Ratings:
    """A case of cofiCostFunc."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.params, self.Y, self.R, self.lambda_ = inputs["params"], inputs["Y"], inputs["R"], inputs["lambda_"]
        self.X, self.Theta = blocks(self.params, inputs["num_movies"], inputs["num_features"])
        self.prediction = self.X @ self.Theta.T
        self.E = (self.prediction - self.Y) * self.R
        self.steps = self.errors(self.E) | self.penalties(self.X, self.Theta, self.lambda_)

    def errors(self, E: Array) -> dict[str, Number]:
        return {"error": np.vdot(E, E) / 2, "X_error": E @ self.Theta, "Theta_error": E.T @ self.X}

    def penalties(self, X: Array, Theta: Array, lambda_: float) -> dict[str, Number]:
        cost = lambda_ / 2 * (np.vdot(X, X) + np.vdot(Theta, Theta))
        return {"penalty": cost, "X_penalty": lambda_ * X, "Theta_penalty": lambda_ * Theta}

    def outputs(self, **changed: Number) -> Outputs:
        steps = self.steps | changed
        grad = np.empty((len(self.X) + len(self.Theta), self.X.shape[1]))
        grad[: len(self.X)] = steps["X_error"] + steps["X_penalty"]
        grad[len(self.X) :] = steps["Theta_error"] + steps["Theta_penalty"]
        return np.asarray(steps["error"] + steps["penalty"], float), grad.ravel()

    def with_errors(self, E: Array) -> Outputs:
        return self.outputs(**self.errors(E))

    def with_penalty_on(self, X: Array, Theta: Array) -> Outputs:
        return self.outputs(**self.penalties(X, Theta, self.lambda_))

    def with_lambda(self, lambda_: float) -> Outputs:
        return self.outputs(**self.penalties(self.X, self.Theta, lambda_))

    def with_errors_scaled(self, factor: float) -> Outputs:
        return self.outputs(**{step: factor * value for step, value in self.errors(self.E).items()})

    def gradient_blocks(self) -> tuple[Array, Array]:
        return blocks(self.outputs()[1], *self.X.shape)

    def with_gradient(self, grad: Array) -> Outputs:
        return self.outputs()[0], grad


class Detection:
    """A case of detect."""

    def __init__(self, inputs: Inputs) -> None:
        self.Xtrain, self.Xval, self.yval, self.Xtest = inputs.values()
        self.mu, self.sigma2 = self.Xtrain.mean(axis=0), self.Xtrain.var(axis=0)

    def distances(self, X: Array, **changed: Number) -> Array:
        """The further, the lower the density."""
        steps = {"mu": self.mu, "sigma2": self.sigma2} | changed
        return ((X - steps["mu"]) ** 2 / steps["sigma2"]).sum(axis=1)

    def outputs(self, test_fit: dict[str, Number] | None = None, **changed: Number) -> Outputs:
        distances = self.distances(self.Xval, **changed)
        cuts = Cuts({"yval": self.yval, "pval": distances.max() + 1 - distances})
        limit = distances.max() + 1 - cuts.epsilons[cuts.f1()[cuts.grid].argmax()]
        return ((self.distances(self.Xtest, **test_fit or changed) > limit).astype(float),)


class Ranking:
    """A case of recallAtK."""

    def __init__(self, inputs: Inputs) -> None:
        self.scores, self.R_train, self.liked, self.k = inputs.values()
        self.unseen = np.where(self.R_train, -np.inf, self.scores)
        self.likes = self.liked.sum(axis=0)

    def hits(self, scores: Array | None = None, k: int | None = None) -> Array:
        top = np.argsort(-(self.unseen if scores is None else scores), axis=0, kind="stable")[
            : self.k if k is None else k
        ]
        return np.take_along_axis(self.liked, top, axis=0).sum(axis=0)

    def outputs(self, hits: Array | None = None, out_of: Number | None = None) -> Outputs:
        shares = (self.hits() if hits is None else hits) / np.maximum(self.likes if out_of is None else out_of, 1)
        return (np.asarray(shares[self.likes > 0].mean()),)


class Fold:
    """A case of foldIn."""

    def __init__(self, inputs: Inputs) -> None:
        self.X, self.y, self.r, self.lambda_ = inputs.values()
        self.n = self.X.shape[1]

    def outputs(self, **changed: Number) -> Outputs:
        steps = {"r": self.r, "y": self.y, "penalty": self.lambda_ * np.eye(self.n)} | changed
        weighted = self.X.T * steps["r"]
        return (np.linalg.lstsq(weighted @ self.X + steps["penalty"], weighted @ steps["y"], rcond=1e-12)[0],)


class Listed:
    """A case of sparseCost."""

    def __init__(self, inputs: Inputs) -> None:
        self.params, self.movies, self.users, self.ratings, _, num_movies, num_features, self.lambda_ = inputs.values()
        self.X, self.Theta = blocks(self.params, num_movies, num_features)
        self.errors = (self.X[self.movies] * self.Theta[self.users]).sum(axis=1) - self.ratings

    def outputs(self, errors: Array | None = None, lambda_: float | None = None, adds_up: bool = True) -> Outputs:
        errors, lambda_ = self.errors if errors is None else errors, self.lambda_ if lambda_ is None else lambda_
        grad = np.zeros((len(self.X) + len(self.Theta), self.X.shape[1]))
        for rows, others in ((self.movies, self.Theta[self.users]), (len(self.X) + self.users, self.X[self.movies])):
            if adds_up:
                np.add.at(grad, rows, errors[:, None] * others)
            else:
                grad[rows] += errors[:, None] * others
        return np.asarray(
            (errors @ errors + lambda_ * self.params @ self.params) / 2
        ), grad.ravel() + lambda_ * self.params

    def with_penalty_for_each_rating(self) -> Outputs:
        counts = np.bincount(np.append(self.movies, len(self.X) + self.users), minlength=len(self.X) + len(self.Theta))
        weighted, (J, grad) = self.lambda_ * np.repeat(counts, self.X.shape[1]) * self.params, self.outputs(lambda_=0)
        return J + weighted @ self.params / 2, grad + weighted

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
        self.mu = self.X.mean(axis=0)
        self.sigma2 = self.X.var(axis=0)
        self.deviations = self.X - self.mu

    def outputs(self, **changed: Number) -> Outputs:
        """mu and sigma2, with either of them replaced."""
        steps = {"mu": self.mu, "sigma2": self.sigma2} | changed
        return np.asarray(steps["mu"], float), np.asarray(steps["sigma2"], float)


class Cuts:
    """A case of selectThreshold. Entry k of each count is for the cut that flags the k least likely examples."""

    def __init__(self, inputs: Inputs) -> None:
        order = np.argsort(inputs["pval"], kind="stable")
        pval = inputs["pval"][order]
        labels = inputs["yval"][order]
        self.inputs = inputs
        self.m = len(labels)
        self.anomalies = labels.sum()
        self.flagged = np.arange(self.m + 1.0)
        self.tp = np.append(0.0, labels.cumsum())
        self.fp = self.flagged - self.tp
        self.fn = self.anomalies - self.tp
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
        """Each cut's F1, with any of tp, fp and fn replaced."""
        counts = {"tp": self.tp, "fp": self.fp, "fn": self.fn} | changed
        return np.asarray(2 * counts["tp"] / (2 * counts["tp"] + counts["fp"] + counts["fn"]))

    def best_on_grid(self) -> tuple[float, float]:
        """The first epsilon of the stub's grid that has the best F1, and that F1."""
        scores = self.f1()[self.grid]
        return self.epsilons[scores.argmax()], scores.max()

    def outputs(self, scores: Array | None = None) -> Outputs:
        """Each cut's score, and whether it is at least the grid's best."""
        if scores is None:
            scores = self.f1()
        scores = np.where(np.isnan(scores), 0, scores)  # 0/0 scores 0
        best = scores[self.grid].max()
        allowed = self.possible & (scores >= best - 1e-9)
        return scores, allowed.astype(float)

    def choosing(self, cuts: list[int] | Array, score: float | None = None) -> Outputs:
        """Ending on one of these cuts, with its F1 or with another score."""
        allowed = np.isin(self.flagged, cuts).astype(float)
        if score is None:
            return self.f1(), allowed
        return np.full(self.m + 1, score, float), allowed


class Ratings:
    """A case of cofiCostFunc."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.params = inputs["params"]
        self.Y = inputs["Y"]
        self.R = inputs["R"]
        self.lambda_ = inputs["lambda_"]
        self.X, self.Theta = blocks(self.params, inputs["num_movies"], inputs["num_features"])
        self.prediction = self.X @ self.Theta.T
        self.E = (self.prediction - self.Y) * self.R
        self.steps = self.errors(self.E) | self.penalties(self.X, self.Theta, self.lambda_)

    def errors(self, E: Array) -> dict[str, Number]:
        """The steps of the error term, for these errors."""
        return {"error": np.vdot(E, E) / 2, "X_error": E @ self.Theta, "Theta_error": E.T @ self.X}

    def penalties(self, X: Array, Theta: Array, lambda_: float) -> dict[str, Number]:
        """The steps of the penalty, on these parameters."""
        cost = lambda_ / 2 * (np.vdot(X, X) + np.vdot(Theta, Theta))
        return {"penalty": cost, "X_penalty": lambda_ * X, "Theta_penalty": lambda_ * Theta}

    def outputs(self, **changed: Number) -> Outputs:
        """J and grad, with any of the steps replaced."""
        steps = self.steps | changed
        grad = np.empty((len(self.X) + len(self.Theta), self.X.shape[1]))
        grad[: len(self.X)] = steps["X_error"] + steps["X_penalty"]
        grad[len(self.X) :] = steps["Theta_error"] + steps["Theta_penalty"]
        J = np.asarray(steps["error"] + steps["penalty"], float)
        return J, grad.ravel()

    def with_errors(self, E: Array) -> Outputs:
        """J and grad, from another table of errors."""
        return self.outputs(**self.errors(E))

    def with_penalty_on(self, X: Array, Theta: Array) -> Outputs:
        """J and grad, if the penalty sees other parameters."""
        return self.outputs(**self.penalties(X, Theta, self.lambda_))

    def with_lambda(self, lambda_: float) -> Outputs:
        """J and grad, at another λ."""
        return self.outputs(**self.penalties(self.X, self.Theta, lambda_))

    def with_errors_scaled(self, factor: float) -> Outputs:
        """J and grad, with the error term times a factor."""
        return self.outputs(**self.scaled_errors(factor))

    def scaled_errors(self, factor: float) -> dict[str, Number]:
        """The error term's steps, each times a factor."""
        return {step: factor * value for step, value in self.errors(self.E).items()}

    def gradient_blocks(self) -> tuple[Array, Array]:
        """The right X_grad and Theta_grad."""
        _, grad = self.outputs()
        return blocks(grad, *self.X.shape)

    def with_gradient(self, grad: Array) -> Outputs:
        """The right J, with another gradient."""
        J, _ = self.outputs()
        return J, grad


class Detection:
    """A case of detect."""

    def __init__(self, inputs: Inputs) -> None:
        self.Xtrain, self.Xval, self.yval, self.Xtest = inputs.values()
        self.mu = self.Xtrain.mean(axis=0)
        self.sigma2 = self.Xtrain.var(axis=0)

    def distances(self, X: Array, **changed: Number) -> Array:
        """The further, the lower the density."""
        steps = {"mu": self.mu, "sigma2": self.sigma2} | changed
        return ((X - steps["mu"]) ** 2 / steps["sigma2"]).sum(axis=1)

    def outputs(self, test_fit: dict[str, Number] | None = None, **changed: Number) -> Outputs:
        """The flags, with mu or sigma2 replaced in both sets, or with `test_fit` in the test set alone."""
        distances = self.distances(self.Xval, **changed)
        # Counting down from above the furthest example gives positive scores in the order of the densities.
        ceiling = distances.max() + 1
        epsilon, _ = Cuts({"yval": self.yval, "pval": ceiling - distances}).best_on_grid()
        test_distances = self.distances(self.Xtest, **(test_fit or changed))
        flags = test_distances > ceiling - epsilon
        return (flags.astype(float),)


class Ranking:
    """A case of recallAtK."""

    def __init__(self, inputs: Inputs) -> None:
        self.scores, self.R_train, self.liked, self.k = inputs.values()
        self.unseen = np.where(self.R_train, -np.inf, self.scores)
        self.likes = self.liked.sum(axis=0)

    def hits(self, scores: Array | None = None) -> Array:
        """How many of each user's liked films are in their top k."""
        if scores is None:
            scores = self.unseen
        top = np.argsort(-scores, axis=0, kind="stable")[: self.k]
        return np.take_along_axis(self.liked, top, axis=0).sum(axis=0)

    def outputs(self, hits: Array | None = None, out_of: Number | None = None) -> Outputs:
        """The recall, perhaps from other hits or out of another total."""
        if hits is None:
            hits = self.hits()
        if out_of is None:
            out_of = self.likes
        shares = hits / np.maximum(out_of, 1)
        return (np.asarray(shares[self.likes > 0].mean()),)


class Fold:
    """A case of foldIn."""

    def __init__(self, inputs: Inputs) -> None:
        self.X, self.y, self.r, self.lambda_ = inputs.values()
        self.n = self.X.shape[1]

    def outputs(self, **changed: Number) -> Outputs:
        """theta, with any of r, y and the penalty matrix replaced."""
        steps = {"r": self.r, "y": self.y, "penalty": self.lambda_ * np.eye(self.n)} | changed
        weighted = self.X.T * steps["r"]
        matrix = weighted @ self.X + steps["penalty"]
        theta, *_ = np.linalg.lstsq(matrix, weighted @ steps["y"], rcond=1e-12)
        return (theta,)


class Listed:
    """A case of sparseCost."""

    def __init__(self, inputs: Inputs) -> None:
        self.params = inputs["params"]
        self.movies = inputs["movies"]
        self.users = inputs["users"]
        self.ratings = inputs["ratings"]
        self.lambda_ = inputs["lambda_"]
        self.X, self.Theta = blocks(self.params, inputs["num_movies"], inputs["num_features"])
        predictions = np.sum(self.X[self.movies] * self.Theta[self.users], axis=1)
        self.errors = predictions - self.ratings

    def outputs(self, errors: Array | None = None, lambda_: float | None = None, adds_up: bool = True) -> Outputs:
        """J and grad. Without `adds_up`, a row of grad keeps only its last rating's share."""
        if errors is None:
            errors = self.errors
        if lambda_ is None:
            lambda_ = self.lambda_
        X_shares = errors[:, None] * self.Theta[self.users]
        Theta_shares = errors[:, None] * self.X[self.movies]
        X_grad = np.zeros(self.X.shape)
        Theta_grad = np.zeros(self.Theta.shape)
        if adds_up:
            np.add.at(X_grad, self.movies, X_shares)
            np.add.at(Theta_grad, self.users, Theta_shares)
        else:
            X_grad[self.movies] += X_shares
            Theta_grad[self.users] += Theta_shares
        J = (errors @ errors + lambda_ * self.params @ self.params) / 2
        grad = np.append(X_grad, Theta_grad) + lambda_ * self.params
        return np.asarray(J), grad

    def with_penalty_for_each_rating(self) -> Outputs:
        """J and grad, if a vector is penalised once for each of its ratings."""
        movie_counts = np.bincount(self.movies, minlength=len(self.X))
        user_counts = np.bincount(self.users, minlength=len(self.Theta))
        counts = np.repeat(np.append(movie_counts, user_counts), self.X.shape[1])
        slopes = self.lambda_ * counts * self.params
        J, grad = self.outputs(lambda_=0)
        return J + slopes @ self.params / 2, grad + slopes

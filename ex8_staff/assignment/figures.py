"""Computes the notebook's "you should see" values for a data set."""

import numpy as np
from scipy.stats import norm

from ex8.datasets import Dataset
from ex8.parts import COFI, THRESHOLD, Array
from ex8_staff.reference import Cuts, Ratings, Sample


def figures(data: Dataset) -> dict[str, dict[str, str]]:
    found = {}

    def add(label: str, value: float | Array, format: str, function: str = "") -> None:
        found[label] = {"value": f"{value:{format}}", "format": format, "function": function}

    for features, name, scale in (
        (2, "2 features", np.exp),
        (11, "11 features", np.exp),
        (11, "log densities", np.asarray),
    ):
        X, Xval, yval = data.servers(features)
        mu, sigma2 = Sample({"X": X}).outputs()
        p, pval = (scale(norm.logpdf(rows, mu, np.sqrt(sigma2)).sum(axis=1)) for rows in (X, Xval))
        cuts = Cuts({"yval": yval, "pval": pval})
        scores = cuts.f1()[cuts.grid]
        epsilon = cuts.epsilons[scores.argmax()]
        if scale is np.exp:
            add(f"Best epsilon, {name}", epsilon, ".4e", THRESHOLD.name)
        add(f"Best F1, {name}", scores.max(), ".6g", THRESHOLD.name)
        add(f"Outliers, {name}", np.sum(p < epsilon), "g")

    (Y, R), (X, Theta) = data.ratings(), data.pretrained()
    add("Mean rating of Toy Story", Y[0, R[0] == 1].mean(), ".6f")
    corner = {
        "params": np.append(X[:5, :3], Theta[:4, :3]),
        "Y": Y[:5, :4],
        "R": R[:5, :4],
        "num_movies": 5,
        "num_features": 3,
    }
    for lambda_ in (0, 1.5):
        add(f"Cost at lambda_ = {lambda_}", Ratings(corner | {"lambda_": lambda_}).outputs()[0], ".4f", COFI.name)
    return found

"""Computes the notebook's "you should see" values for a data set."""

import json
from pathlib import Path

import numpy as np
from scipy.stats import norm

from ex8.parts import Array
from ex8_exercise.helpers.classic import CHECKSUMS, intact
from ex8_exercise.helpers.datasets import FIGURES, Dataset
from ex8_exercise.mistakes.worked import Cuts, Ratings, Sample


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
            add(f"Best epsilon, {name}", epsilon, ".4e", "selectThreshold")
        add(f"Best F1, {name}", scores.max(), ".6g", "selectThreshold")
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
        add(f"Cost at lambda_ = {lambda_}", Ratings(corner | {"lambda_": lambda_}).outputs()[0], ".4f", "cofiCostFunc")
    return found


def figures_text(data_folder: Path) -> str:
    """Without the classic files, their figures from the last time stand."""
    known = json.loads(FIGURES.read_bytes())
    known["practice"] = figures(Dataset("practice", data_folder / "practice"))
    if all(intact(data_folder / name) for name in CHECKSUMS):
        known["classic"] = figures(Dataset("classic", data_folder))
    return json.dumps(known, indent=1) + "\n"

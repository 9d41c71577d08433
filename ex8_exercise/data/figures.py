"""Computes the notebook's "you should see" values for a data set."""

import json
from pathlib import Path

import numpy as np
from scipy.stats import norm

from ex8.parts import Array
from ex8_exercise.helpers.classic import missing
from ex8_exercise.helpers.datasets import FIGURES, Dataset
from ex8_exercise.mistakes.worked import Cuts, Ratings, Sample

Figure = dict[str, str]


def figures(data: Dataset) -> dict[str, Figure]:
    """By the labels that the notebook gives to `data.compare`."""
    return {
        **_threshold_figures(data, 2, "2 features", on_logs=False),
        **_threshold_figures(data, 11, "11 features", on_logs=False),
        **_threshold_figures(data, 11, "log densities", on_logs=True),
        **_rating_figures(data),
    }


def _figure(value: float | Array, format: str, function: str = "") -> Figure:
    """`function` is the one that is unfinished if the student's value is 0."""
    return {"value": f"{value:{format}}", "format": format, "function": function}


def _threshold_figures(data: Dataset, features: int, name: str, on_logs: bool) -> dict[str, Figure]:
    X, Xval, yval = data.servers(features)
    mu, sigma2 = Sample({"X": X}).outputs()
    p = norm.logpdf(X, mu, np.sqrt(sigma2)).sum(axis=1)
    pval = norm.logpdf(Xval, mu, np.sqrt(sigma2)).sum(axis=1)
    if not on_logs:
        p = np.exp(p)
        pval = np.exp(pval)
    epsilon, f1 = Cuts({"yval": yval, "pval": pval}).best_on_grid()

    found = {}
    if not on_logs:
        found[f"Best epsilon, {name}"] = _figure(epsilon, ".4e", "selectThreshold")
    found[f"Best F1, {name}"] = _figure(f1, ".6g", "selectThreshold")
    found[f"Outliers, {name}"] = _figure(np.sum(p < epsilon), "g")
    return found


def _rating_figures(data: Dataset) -> dict[str, Figure]:
    Y, R = data.ratings()
    X, Theta = data.pretrained()
    toy_story = Y[0, R[0] == 1]
    found = {"Mean rating of Toy Story": _figure(toy_story.mean(), ".6f")}
    corner = {
        "params": np.append(X[:5, :3], Theta[:4, :3]),
        "Y": Y[:5, :4],
        "R": R[:5, :4],
        "num_movies": 5,
        "num_features": 3,
    }
    for lambda_ in (0, 1.5):
        J, _ = Ratings(corner | {"lambda_": lambda_}).outputs()
        found[f"Cost at lambda_ = {lambda_}"] = _figure(J, ".4f", "cofiCostFunc")
    return found


def figures_text(data_folder: Path) -> str:
    """Without the classic files, their figures from the last time stand."""
    known = json.loads(FIGURES.read_bytes())
    known["practice"] = figures(Dataset("practice", data_folder / "practice"))
    if not missing(data_folder):
        known["classic"] = figures(Dataset("classic", data_folder))
    return json.dumps(known, indent=1) + "\n"

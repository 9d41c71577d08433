"""The notebook's pictures. Nothing here is needed to solve the assignment."""

import base64
import io
from collections.abc import Callable
from html import escape
from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ex8.errors import Unfinished
from ex8.parts import Array

BLUE, ORANGE, GREY = "#2b6cb0", "#dd6b20", "#718096"


class DescribedFigure(Figure):
    """A figure that a notebook shows with alt text, for those who cannot see it."""

    def __init__(self, alt: str, **options: Any) -> None:
        super().__init__(**options)
        self.alt = alt

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, Any]]:
        picture = io.BytesIO()
        self.savefig(picture, format="png", bbox_inches="tight")
        png = base64.b64encode(picture.getvalue()).decode()
        # JupyterLab takes alt text only from HTML; exporters take it from the metadata.
        html = f'<img alt="{escape(self.alt)}" src="data:image/png;base64,{png}" style="max-width: 100%">'
        return {"text/html": html, "image/png": png, "text/plain": self.alt}, {"image/png": {"alt": self.alt}}


def figure(alt: str, size: tuple[float, float]) -> Figure:
    """Start an empty figure. `alt` says what it shows."""
    return plt.figure(FigureClass=DescribedFigure, alt=alt, figsize=size, layout="constrained")


def axes(title: str, x: str, y: str, alt: str, size: tuple[float, float] = (6.4, 3.6)) -> Axes:
    """Start a labelled figure."""
    ax = figure(alt, size).subplots()
    ax.set(title=title, xlabel=x, ylabel=y)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def servers(title: str, shows: str = "") -> Axes:
    """Start a figure of latency against throughput."""
    alt = f"Servers plotted by latency and throughput. {shows or title}"
    return axes(title, "Latency (ms)", "Throughput (mb/s)", alt, (5.6, 4.2))


def circle(points: Array, label: str) -> None:
    """Ring some points on the current figure."""
    plt.scatter(points[:, 0], points[:, 1], s=150, facecolors="none", edgecolors=ORANGE, linewidths=1.8, label=label)
    plt.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), frameon=False)


def threshold_scores(labels: Array, densities: Array, epsilon: float, score: float) -> None:
    """The validation set along the axis of densities, and where the student's threshold cuts it."""
    if not epsilon:
        raise Unfinished("selectThreshold", "bestEpsilon is still 0")
    alt = (
        f"The validation servers by density. Your threshold flags those below {epsilon:.1e}, "
        f"where the labelled anomalies gather, for an F1 of {score:.3f}."
    )
    ax = axes("Too low misses anomalies; too high raises false alarms", "Density (log scale)", "", alt, (6.4, 2.6))
    heights = labels + np.random.RandomState(0).uniform(-0.25, 0.25, len(labels))  # spread out, or they would overlap
    ax.scatter(densities, heights, s=14, c=np.where(labels, ORANGE, BLUE))
    ax.set(xscale="log", ylim=(-0.5, 2))
    ax.set_yticks([0, 1], ["Labelled normal", "Labelled anomaly"])
    ax.set_xlim(ax.get_xlim())
    ax.axvspan(ax.get_xlim()[0], epsilon, color=GREY, alpha=0.2, label=f"flagged by your epsilon: F1 = {score:.3f}")
    ax.legend(loc="upper left")


def ratings(Y: Array, R: Array) -> None:
    """A corner of both matrices up close, and how unevenly the ratings are spread."""
    alt = (
        "A corner of Y, coloured by stars, and of R, black where rated: both have many gaps. Beside them, the "
        f"films' numbers of ratings fall from {R.sum(axis=1).max()} into a long tail."
    )
    left, middle, right = figure(alt, (10, 3.2)).subplots(1, 3)
    corner = np.s_[:50, :50]
    stars = np.ma.masked_where(R == 0, Y)
    image = left.imshow(stars[corner], cmap=plt.get_cmap("viridis", 5), vmin=0.5, vmax=5.5)
    plt.colorbar(image, ticks=range(1, 6), label="Stars")
    left.set(title="Y: 50 movies and users", xlabel="User", ylabel="Movie")
    middle.imshow(R[corner], cmap="Greys")
    middle.set(title="R: black where rated", xlabel="User", ylabel="Movie")
    most_rated_first = np.sort(R.sum(axis=1))[::-1]
    right.plot(most_rated_first, color=BLUE)
    right.set(title="A few hits and a long tail", xlabel="Movies, most rated first", ylabel="Ratings")


def cost_along_one_parameter(
    cost: Callable[[Array, float], Any], params: Array, lambdas: list[float], tangent: bool
) -> None:
    """Move params[0] alone, and draw the student's cost, with the slope that their gradient claims."""

    def along(values: Array, lambda_: float) -> list[float]:
        return [cost(np.append(value, params[1:]), lambda_)[0] for value in values]

    wide = np.linspace(-15, 15, 61)
    rough = along(wide, min(lambdas))
    if not np.any(rough):
        raise Unfinished("cofiCostFunc", "J is still 0")
    bottom = wide[np.argmin(rough)]
    alt = "The cost against one parameter is a parabola."
    if len(lambdas) > 1:
        alt += " The larger λ is, the steeper it is, and the nearer to 0 its lowest point lies."
    if tangent:
        alt += " A dashed line has your gradient's slope, and just touches the curve if that is right."
    ax = axes("Your cost as one parameter moves", "X[0, 0]", "J", alt)
    left = min(bottom, 0) - 3
    right = max(bottom, params[0]) + 3
    values = np.linspace(left, right, 121)
    for lambda_ in lambdas:
        costs = along(values, lambda_)
        (curve,) = ax.plot(values, costs, label=f"λ = {lambda_:g}")
        ax.plot(values[np.argmin(costs)], min(costs), "v", color=curve.get_color())
        if tangent:
            J, grad = cost(params, lambda_)
            steps = np.array([-1.5, 0, 1.5])
            heights = J + grad[0] * steps
            ax.plot(params[0] + steps, heights, "o--", markevery=[1], color=ORANGE, label="slope from grad[0]")
    ax.plot([], [], "v", color=GREY, label="lowest point")
    ax.legend()


def cost_curve(costs: list[float]) -> None:
    """The cost after each step of training."""
    alt = f"The cost goes from {costs[0]:,.0f} to {costs[-1]:,.0f} in {len(costs) - 1} steps of training."
    ax = axes("Training", "Step", "Regularised cost J", alt)
    ax.plot(costs, "o-", color=BLUE, markersize=4)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))


def errors_by_lambda(lambdas: list[float], training: list[float], validation: list[float]) -> None:
    """The training and validation errors at each λ."""
    alt = "Training and validation errors."
    for lambda_, on_training, on_validation in zip(lambdas, training, validation, strict=True):
        alt += f" At λ = {lambda_:g}: {on_training:.2f} and {on_validation:.2f}."
    ax = axes("Errors at each λ", "λ (log scale)", "RMSE (stars)", alt)
    ax.plot(lambdas, training, "s-", color=ORANGE, label="training ratings")
    ax.plot(lambdas, validation, "o-", color=BLUE, label="validation ratings")
    ax.set_xscale("log")
    ax.set_xticks(lambdas, [f"{value:g}" for value in lambdas])
    ax.minorticks_off()
    ax.grid(axis="y", alpha=0.4)
    ax.legend()


def means_by_popularity(raters: Array, plain: Array, shrunken: Array) -> None:
    """Each film's mean against its number of ratings, before and after shrinking."""
    alt = "Each film's mean rating against its number of ratings."
    for kind, means in (("plain", plain), ("shrunken", shrunken)):
        of_the_top_ten = raters[np.argsort(-means)[:10]]
        alt += f" The ten highest {kind} means have {of_the_top_ten.min()} to {of_the_top_ten.max()} ratings."
    left, right = figure(alt, (10, 3.6)).subplots(1, 2, sharey=True)
    _draw_means(left, "Plain means", raters, plain)
    _draw_means(right, "Shrunken means", raters, shrunken)
    left.set_ylabel("Stars")
    right.legend(loc="lower right")


def _draw_means(ax: Axes, title: str, raters: Array, means: Array) -> None:
    top = np.argsort(-means)[:10]
    ax.plot(raters, means, ".", color=BLUE, alpha=0.35)
    ax.plot(raters[top], means[top], "o", color=ORANGE, label="the top ten")
    ax.set(title=title, xscale="log", xlabel="Number of ratings (log scale)")

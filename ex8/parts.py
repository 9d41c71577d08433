"""The three functions that students write, and the six parts that they are marked in."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Inputs = dict[str, Any]  # a function's arguments by name, in the order of its signature


@dataclass(frozen=True)
class Task:
    name: str
    arguments: tuple[str, ...]
    outputs: tuple[str, str]


GAUSSIAN = Task("estimateGaussian", ("X",), ("mu", "sigma2"))
THRESHOLD = Task("selectThreshold", ("yval", "pval"), ("bestEpsilon", "bestF1"))
COFI = Task("cofiCostFunc", ("params", "Y", "R", "num_users", "num_movies", "num_features", "lambda_"), ("J", "grad"))
TASKS = {task.name: task for task in (GAUSSIAN, THRESHOLD, COFI)}


@dataclass(frozen=True)
class Part:
    number: int
    title: str
    task: Task
    outputs: tuple[int, ...]  # which of the two results are marked
    regularised: bool
    hint: str  # these two serve when a finding has no better ones
    deeper: str

    def covers(self, inputs: Inputs) -> bool:
        return bool(inputs.get("lambda_")) == self.regularised


PARTS = {
    part.number: part
    for part in (
        Part(
            1, "Gaussian parameters", GAUSSIAN, (0, 1), False,
            "Each column of X is one feature, and gets its own mean and its own variance.",
            "Take one column on paper: average it, subtract that average from each entry, square what is left, "
            "and average again over the same m entries.",
        ),
        Part(
            2, "Threshold", THRESHOLD, (0, 1), False,
            "At each epsilon, count the true positives, false positives and false negatives, then score them with F1.",
            "Sort a small case by p and draw a line at one epsilon. Below it, the 1s are true positives and the 0s "
            "false positives. Above it, the 1s are false negatives. Compare those counts with your function's.",
        ),
        Part(
            3, "Cost", COFI, (0,), False,
            "The cost is half the sum of the squared errors, over the rated entries alone.",
            "Write out three tables with a row per movie and a column per user: the predictions, the errors, and "
            "the errors that R keeps. Find the first one that your function gets differently.",
        ),
        Part(
            4, "Gradient", COFI, (1,), False,
            "A movie's gradient adds up its raters' vectors, each weighted by that rating's error. "
            "A user's gradient does the same with the vectors of the movies that they rated.",
            "Pick one entry and list the ratings that it affects. Each contributes its error (prediction minus "
            "rating) times the number that the entry was multiplied by in that prediction.",
        ),
        Part(
            5, "Regularised cost", COFI, (0,), True,
            "The penalty is λ/2 times the sum of the squares of every entry of X and of Theta.",
            "Call your function twice on one input, with λ = 0 and λ = 2. The two costs should differ by exactly "
            "the sum of the squares of all the parameters.",
        ),
        Part(
            6, "Regularised gradient", COFI, (1,), True,
            "The penalty adds λ times a parameter to that parameter's own gradient, once, whether or not it is rated.",
            "Call your function twice on one input, with λ = 0 and λ = 1. The two gradients should differ by "
            "exactly the parameters themselves.",
        ),
    )
}  # fmt: skip


def parts_of(task: Task) -> list[Part]:
    return [part for part in PARTS.values() if part.task is task]


def blocks(unrolled: Array, inputs: Inputs) -> tuple[Array, Array]:
    """Cut parameters, or a gradient, into the movies' rows and the users' rows."""
    rows = unrolled.reshape(-1, inputs["num_features"])
    return rows[: inputs["num_movies"]], rows[inputs["num_movies"] :]

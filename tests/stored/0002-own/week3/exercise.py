"""The functions that students write: each one's solution, parts, cases and known mistakes."""

from dataclasses import replace

import numpy as np
from helpers import predict

from ex8.diagnosis.values import explain
from ex8.judging.key import Mistake, Term
from ex8_staff.exercise.definition import Edge, Exercise

exercise = Exercise("week3", "Linear regression", gives=["helpers.py"], pure=["helpers.predict"])


@exercise.function(returns="J")
def computeCost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2


computeCost.part(1, "Cost", 40, hint="The cost is half the mean of the squared errors.")


@computeCost.mistake("The cost lacks its factor 1/2.", hint="The half cancels the 2 that differentiating brings down.")
def no_half(X, y, theta):
    return 2 * computeCost(X, y, theta)


@exercise.function(returns="grad")
def computeGradient(X, y, theta):
    return X.T @ (X @ theta - y) / len(y)


computeGradient.part(2, "Gradient", 60, hint="Each entry is the mean of the errors, weighted by one column of X.")


@computeGradient.mistake("The sum is never divided by m.", hint="The cost is a mean, so its gradient is one too.")
def not_averaged(X, y, theta):
    return X.T @ (X @ theta - y)


@computeCost.cases
@computeGradient.cases
def problems(random):
    """The smallest comes first: students are shown the first case that they fail."""
    yield {"X": np.array([[1.0, 0], [1, 1], [1, 3]]), "y": np.array([2.0, 1, 5]), "theta": np.array([1.0, 2])}
    for m, n in [(4, 1), (2, 5), (30, 3)]:
        yield {"X": random.normal(size=(m, n)), "y": random.normal(size=m), "theta": random.normal(size=n)}


def is_a_longest_row(got, lengths):
    if got not in range(len(lengths[0])):
        return "That is not the number of a row."
    return bool(np.isclose(lengths[0][int(got)], lengths[0].max())) or "Another row is longer."


@exercise.function(returns="row")
def longestRow(X):
    return np.argmax(np.linalg.norm(X, axis=1))


longestRow.part(3, "Longest row", 10, test=is_a_longest_row)
longestRow.hints = {"raised-IndexError": "Rows are numbered from 0."}


@longestRow.facts
def row_lengths(X):
    return (np.linalg.norm(X, axis=1),)


@longestRow.cases
def tables(random):
    yield {"X": np.array([[1.0, 0], [3, 4], [4, 3]])}
    yield {"X": random.normal(size=(5, 3)) * [[0.01], [1], [1], [1], [1]]}
    yield Edge("X has one row", "That row is the longest."), {"X": np.ones((1, 2))}


computeCost.traits = {"there is more than one feature": lambda X: X.shape[1] > 1}
computeCost.catalogue(
    [Mistake("cost-absolute", lambda errors: (np.mean(abs(errors)) / 2,), "The errors are not squared.")],
    [Term("the squared errors", lambda errors: (np.mean(errors**2) / 2,))],
    worked=lambda inputs: predict(inputs["X"], inputs["theta"]) - inputs["y"],
)


@computeGradient.show
def as_a_column(name, value):
    return {"slopes": np.reshape(value, (-1, 1))} if name == "grad" else None


@computeGradient.explain
def with_a_reminder(evidence, part):
    return [replace(finding, hint="Try one feature first.") for finding in explain(evidence, part)]


exercise.question("q1", "Step size", 4, ["Says that a large step overshoots", "Says that a small step is slow"])

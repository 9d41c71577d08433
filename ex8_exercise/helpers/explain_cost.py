"""Explains a wrong cofiCostFunc.

The first half of the ordinary cases are at λ = 0, and the second half repeat them with a λ. Subtracting such twins
leaves the student's penalty by itself, however they computed it. So the error term and the penalty each get a cause.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ex8.diagnosis.pieces import Piece, Source
from ex8.diagnosis.values import explain_piece, explain_result, known_mistake
from ex8.judging.compare import close
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.parts import Array, Part

RESULT_NAMES = ("the cost", "the gradient")


def blocks(unrolled: Array, num_movies: int, num_features: int) -> tuple[Array, Array]:
    """Cut parameters, or a gradient, into the movies' rows and the users' rows."""
    rows = unrolled.reshape(-1, num_features)
    return rows[:num_movies], rows[num_movies:]


def as_two_tables(name: str, value: Any, num_movies: int, num_features: int) -> dict[str, Any] | None:
    """How an argument or a result is shown: as two tables, not at all (the sizes), or as usual (None)."""
    if name == "params":
        X, Theta = blocks(value, num_movies, num_features)
        return {"X": X, "Theta": Theta}
    if name == "grad":
        X_grad, Theta_grad = blocks(value, num_movies, num_features)
        return {"X_grad": X_grad, "Theta_grad": Theta_grad}
    if name.startswith("num_"):
        return {}
    return None


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    """The findings on one of parts 3 to 6."""
    [output] = part.outputs
    cases = evidence.cases(part)
    whole = CostOrGradient(evidence, cases, output, RESULT_NAMES[output])
    if evidence.key.cases[cases[0]].inputs["lambda_"]:
        return explain_result(part, whole, _explain_regularised)
    return explain_result(part, whole, explain_piece)


class CostOrGradient(Piece):
    """One of the two results, with what only this exercise can say about it."""

    subject = "The error term"

    def vanished(self) -> Finding | None:
        """The result is all zeros at λ = 0."""
        cause = "At λ = 0, nothing is left of {where}."
        hint = "The error term should be left. Look for a factor that is 0, or a penalty that multiplies it."
        return Finding("zero-at-no-penalty", cause, hint, where=self.where, case=self.wrong()[0])

    def located(self) -> Finding:
        """Where the numbers are off, and whether the gradient fits the student's cost."""
        finding = super().located()
        return replace(finding, cause=finding.cause + self._against_their_cost())

    def which_entries(self) -> str:
        """Besides the usual patterns, notice when only the rows with no rating are wrong."""
        found = super().which_entries()
        if found or not self.table:
            return found
        if self.table == "X_grad":
            axis, rows = 1, "movies"
        else:
            axis, rows = 0, "users"
        for index in self.cases:
            rated = self.evidence.key.cases[index].inputs["R"].any(axis=axis)
            if self.errors(index)[rated].any():
                return ""
        return f", only in the rows of {rows} with no rating"

    def _against_their_cost(self) -> str:
        """The last two cases lie a small step up and down from the one before, so they give the cost's own slope."""
        here, up, down = (self.evidence.key.cases[index] for index in self.cases[-3:])
        if self.name != "grad" or up.inputs["R"].shape != down.inputs["R"].shape:
            return ""
        step = up.inputs["params"] - down.inputs["params"]
        cost, grad = self.evidence.got[here.number]
        above, _ = self.evidence.got[up.number]
        below, _ = self.evidence.got[down.number]
        if grad is None or above is None or below is None:
            return ""
        if above.shape or below.shape or not above.any() or grad.shape != step.shape:
            return ""
        mismatch = abs(above - below - grad @ step)
        tolerance = 1e-4 * np.linalg.norm(grad) * np.linalg.norm(step)
        if not mismatch <= tolerance:  # true of NaN too
            return " Your gradient disagrees with the slope of your own cost."
        if not close(cost, here.expected[0]):
            return " Your gradient does follow your own cost where we tried it, so look for a slip that both share."
        return ""


class Penalty(CostOrGradient):
    """What λ adds to a result."""

    subject = "The penalty"
    is_wrong = "The penalty term of {where} is wrong"

    def view(self, source: Source, index: int) -> Array:
        """The result on a case, less the result on its twin at λ = 0."""
        twin = index - len(self.cases)
        return super().view(source, index) - super().view(source, twin)

    def vanished(self) -> Finding | None:
        """A missing penalty has its own entry in the catalogue."""
        return None

    def located(self) -> Finding:
        """Where the penalty's numbers are off."""
        return replace(super().located(), name=f"located-penalty-{self.name}")


def _explain_regularised(whole: Piece) -> list[Finding]:
    twins = [index - len(whole.cases) for index in whole.cases]
    if not _can_be_subtracted(whole, twins):
        return explain_piece(whole)
    to_show = whole.wrong() or whole.cases
    known = known_mistake(replace(whole, cases=twins + whole.cases), to_show[0])
    if known:
        return known

    on_error_term = explain_piece(replace(whole, cases=twins))
    on_penalty = explain_piece(Penalty(whole.evidence, whole.cases, whole.output, whole.where))
    if not all(finding.named for finding in on_penalty):  # then what is wrong at λ = 0 may not be what is wrong here
        return [_with_next_step(finding, on_error_term) for finding in on_penalty]

    untouched = {finding.where for finding in on_error_term if finding.name == "blank"}
    findings = list(on_error_term)
    for finding in on_penalty:
        if finding.where not in untouched:
            findings.append(finding)
    return findings


def _can_be_subtracted(whole: Piece, twins: list[int]) -> bool:
    for twin in twins:
        got = whole.evidence.got[twin][whole.output]
        expected = whole.evidence.key.cases[twin].expected[whole.output]
        if got is None or got.shape != expected.shape or not np.isfinite(got).all():
            return False
    return True


def _with_next_step(on_penalty: Finding, on_error_term: list[Finding]) -> Finding:
    if on_error_term:
        return replace(on_penalty, hint="Put the unregularised part right first, then check again.")
    return replace(on_penalty, cause=on_penalty.cause + " At λ = 0 it is right.")

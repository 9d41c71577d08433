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


def blocks(unrolled: Array, num_movies: int, num_features: int) -> tuple[Array, Array]:
    """Cut parameters, or a gradient, into the movies' rows and the users' rows."""
    rows = unrolled.reshape(-1, num_features)
    return rows[:num_movies], rows[num_movies:]


def as_two_tables(name: str, value: Any, num_movies: int, num_features: int) -> dict[str, Any] | None:
    if labels := {"params": ("X", "Theta"), "grad": ("X_grad", "Theta_grad")}.get(name):
        return dict(zip(labels, blocks(value, num_movies, num_features), strict=True))
    return {} if name.startswith("num_") else None


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    [output], cases = part.outputs, evidence.cases(part)
    whole = Result(evidence, cases, output, ("the cost", "the gradient")[output])
    return explain_result(
        part, whole, _explain_regularised if evidence.key.cases[cases[0]].inputs["lambda_"] else explain_piece
    )


class Result(Piece):
    subject = "The error term"

    def vanished(self) -> Finding | None:
        hint = "The error term should be left. Look for a factor that is 0, or a penalty that multiplies it."
        return Finding(
            "zero-at-no-penalty", "At λ = 0, nothing is left of {where}.", hint, where=self.where, case=self.wrong()[0]
        )

    def located(self) -> Finding:
        finding = super().located()
        return replace(finding, cause=finding.cause + self._against_own_cost())

    def which_entries(self) -> str:
        if (found := super().which_entries()) or not self.table:
            return found
        axis, whose = (1, "movies") if self.table == "X_grad" else (0, "users")
        rated = {index: self.evidence.key.cases[index].inputs["R"].any(axis=axis) for index in self.cases}
        return (
            ""
            if any(self.errors(i)[rated[i]].any() for i in self.cases)
            else f", only in the rows of {whose} with no rating"
        )

    def _against_own_cost(self) -> str:
        """The last two cases lie a small step up and down from the one before, so they give the cost's own slope."""
        here, up, down = (self.evidence.key.cases[index] for index in self.cases[-3:])
        (cost, grad), (above, _), (below, _) = (self.evidence.got[case.number] for case in (here, up, down))
        step = up.inputs["params"] - down.inputs["params"] if up.inputs["R"].shape == down.inputs["R"].shape else None
        if self.name != "grad" or step is None or grad is None or above is None or below is None:
            return ""
        if above.shape or below.shape or not above.any() or grad.shape != step.shape:
            return ""
        if not abs(above - below - grad @ step) <= 1e-4 * np.linalg.norm(grad) * np.linalg.norm(step):
            return " Your gradient disagrees with the slope of your own cost."
        if not close(cost, here.expected[0]):
            return " Your gradient does follow your own cost where we tried it, so look for a slip that both share."
        return ""


class Penalty(Result):
    subject = "The penalty"
    is_wrong = "The penalty term of {where} is wrong"

    def view(self, source: Source, index: int) -> Array:
        return super().view(source, index) - super().view(source, index - len(self.cases))

    def vanished(self) -> Finding | None:
        return None

    def located(self) -> Finding:
        return replace(super().located(), name=f"located-penalty-{self.name}")


def _explain_regularised(whole: Piece) -> list[Finding]:
    evidence, twins = whole.evidence, [index - len(whole.cases) for index in whole.cases]
    for twin in twins:
        got, expected = evidence.got[twin][whole.output], evidence.key.cases[twin].expected[whole.output]
        if got is None or got.shape != expected.shape or not np.isfinite(got).all():
            return explain_piece(whole)  # there is nothing to subtract
    if found := known_mistake(replace(whole, cases=twins + whole.cases), (whole.wrong() or whole.cases)[0]):
        return found
    without_penalty = explain_piece(replace(whole, cases=twins))
    penalty = explain_piece(Penalty(evidence, whole.cases, whole.output, whole.where))
    if not all(finding.named for finding in penalty):  # then what is wrong at λ = 0 may not be what is wrong here
        if without_penalty:
            return [replace(f, hint="Put the unregularised part right first, then check again.") for f in penalty]
        return [replace(finding, cause=finding.cause + " At λ = 0 it is right.") for finding in penalty]
    untouched = {finding.where for finding in without_penalty if finding.name == "blank"}
    return without_penalty + [finding for finding in penalty if finding.where not in untouched]

"""Explains a piece as a weighted sum of terms: which are missing, scaled or should not be there.

An exercise may list the terms that add up to a right result, such as an error and a penalty, and stray terms that
wrong results tend to add. Least squares finds the weights with which those terms give the student's numbers, on all the
cases at once. In a right answer each term has the weight 1, and each stray term 0. So a weight of 0 is a missing term,
-1 a wrong sign, and 2 a half that was forgotten. Only an exact fit counts.
"""

import re
from fractions import Fraction
from functools import partial

import numpy as np

from ex8.diagnosis.pieces import Piece
from ex8.judging.key import Mistake, Term
from ex8.judging.verdict import Finding
from ex8.parts import Array

NEGLIGIBLE = 1e-5


def explain_by_terms(piece: Piece) -> list[Finding]:
    """Fit the right result as a whole; failing that, its terms; failing that, a known mistake in their place."""
    key = piece.evidence.key
    case = piece.wrong()[0]
    fit = _Fit(piece)
    terms = fit.columns(key.terms)
    right_result = fit.columns([Term(piece.subject, lambda case: case.results)])
    weights = fit.weights(right_result) or fit.weights(terms)
    if weights:
        return _findings(weights, piece.where, case)

    strays = {term: column for term, column in terms.items() if term.stray}
    for mistake in key.mistakes:
        if not _has_the_right_shape(mistake, piece):
            continue
        mistaken_result = fit.columns([Term(f"Apart from that, {piece.subject.lower()}", mistake.outputs)])
        if not mistaken_result:
            continue
        weights = fit.weights(mistaken_result | strays)
        if weights:
            return [mistake.finding(piece.where, case), *_findings(weights, piece.where, case)]
    return []


def factor(weight: float) -> str:
    """A weight as a simple fraction if it is one, such as 1/2, and otherwise as a decimal."""
    fraction = Fraction(weight).limit_denominator(12)
    if abs(fraction - weight) < NEGLIGIBLE * abs(weight):
        return str(fraction)
    return f"{weight:.6g}"


class _Fit:
    """Fits terms to a student's piece. All is in units of each case's tolerance, so an error of up to 1 is exact."""

    def __init__(self, piece: Piece) -> None:
        self._piece = piece
        self._units = piece.flattened(lambda index: np.full(piece.got(index).size, piece.tolerance(index)))
        self._target = piece.flattened(piece.got) / self._units

    def columns(self, terms: list[Term]) -> dict[Term, Array]:
        """Each term's entries on all the cases. A term that is too small to notice here is left out."""
        piece = self._piece
        columns = {}
        for term in terms:
            term_on_case = partial(piece.view, piece.evidence.key.outputs_of(term))
            column = piece.flattened(term_on_case) / self._units
            if np.abs(column).max() > 1:
                columns[term] = column
        return columns

    def weights(self, columns: dict[Term, Array]) -> dict[Term, float]:
        """The weight of each term, or nothing unless just one set of weights fits exactly."""
        if not columns:
            return {}
        matrix = np.column_stack(list(columns.values()))
        if not np.isfinite(matrix).all() or not np.isfinite(self._target).all():
            return {}
        weights, _, rank, _ = np.linalg.lstsq(matrix, self._target, rcond=1e-9)
        if rank < len(columns):
            return {}
        if np.abs(matrix @ weights - self._target).max() > 1:
            return {}
        return dict(zip(columns, weights.tolist(), strict=True))


def _has_the_right_shape(mistake: Mistake, piece: Piece) -> bool:
    outputs_on = piece.evidence.key.outputs_of(mistake)
    return all(piece.has_the_right_shape(outputs_on, index) for index in piece.cases)


def _findings(weights: dict[Term, float], where: str, case: int) -> list[Finding]:
    """One for each term whose weight is not the right one."""
    findings = []
    for term, weight in weights.items():
        right_weight = 0 if term.stray else 1
        if abs(weight - right_weight) >= NEGLIGIBLE:
            findings.append(_finding(term, weight, where, case))
    return findings


def _finding(term: Term, weight: float, where: str, case: int) -> Finding:
    hint = ""
    if term.stray:
        kind = "stray"
        how = "added to" if weight > 0 else "subtracted from"
        cause = f"{term.label} is {how} {{where}}."
        hint = "Compare your terms with the formula's, and see what each factor and bracket covers."
    elif abs(weight) < NEGLIGIBLE:
        kind = "missing"
        cause = f"{term.label} is missing from {{where}}."
    elif abs(weight + 1) < NEGLIGIBLE:
        kind = "sign"
        cause = f"{term.label} has the wrong sign in {{where}}."
    else:
        kind = "scaled"
        cause = f"{term.label} in {{where}} is {factor(weight)} times what it should be."
        hint = "Compare your constant factors with the formula's, and see that each is applied once."
    words = re.findall(r"\w+", term.label.lower())
    name = "-".join(["term", kind, *words])
    return Finding(name, cause, hint, where=where, case=case)

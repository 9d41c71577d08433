"""Explains a piece as a weighted sum of terms: which are missing, scaled or should not be there."""

import re
from fractions import Fraction

import numpy as np

from ex8.diagnosis.pieces import Piece
from ex8.judging.key import Term
from ex8.judging.verdict import Finding
from ex8.parts import Array

NEGLIGIBLE = 1e-5


def explain_by_terms(piece: Piece) -> list[Finding]:
    """Fit the right terms; failing that, a known mistake in their place. Only an exact fit counts."""
    key, case = piece.evidence.key, piece.wrong()[0]
    got = [piece.got(index) for index in piece.cases]
    # In units of each case's tolerance, an exact fit leaves no entry off by more than 1.
    scale = np.concatenate([np.full(value.size, piece.tolerance(i)) for i, value in zip(piece.cases, got, strict=True)])
    target = np.concatenate([value.ravel() for value in got]) / scale

    def columns(terms: list[Term]) -> dict[Term, Array]:
        views = {term: [piece.view(key.outputs_of(term), i).ravel() for i in piece.cases] for term in terms}
        found = {term: np.concatenate(view) / scale for term, view in views.items()}
        return {term: column for term, column in found.items() if np.abs(column).max() > 1}

    def findings(weights: dict[Term, float]) -> list[Finding]:
        return [finding for term, weight in weights.items() if (finding := _finding(term, weight, piece.where, case))]

    basis = columns(key.terms)
    as_a_whole = columns([Term(piece.subject, lambda case: case.expected)])
    if weights := _exact_fit(as_a_whole, target) or _exact_fit(basis, target):
        return findings(weights)
    strays = {term: column for term, column in basis.items() if term.stray}
    for mistake in key.mistakes:
        if any(
            key.outputs_of(mistake)(i)[piece.output].shape != key.cases[i].expected[piece.output].shape
            for i in piece.cases
        ):
            continue
        stand_in = columns([Term(f"Apart from that, {piece.subject.lower()}", mistake.outputs)])
        if stand_in and (weights := _exact_fit(stand_in | strays, target)):
            return [mistake.finding(piece.where, case), *findings(weights)]
    return []


def _exact_fit(basis: dict[Term, Array], target: Array) -> dict[Term, float]:
    if not basis:
        return {}
    matrix = np.column_stack(list(basis.values()))
    if not (np.isfinite(matrix).all() and np.isfinite(target).all()):
        return {}
    weights, _, rank, _ = np.linalg.lstsq(matrix, target, rcond=1e-9)
    if rank < len(basis) or np.abs(matrix @ weights - target).max() > 1:
        return {}
    return dict(zip(basis, weights.tolist(), strict=True))


def _finding(term: Term, weight: float, where: str, case: int) -> Finding | None:
    if abs(weight - (0 if term.stray else 1)) < NEGLIGIBLE:
        return None
    if term.stray:
        kind, hint = "stray", "Compare your terms with the formula's, and see what each factor and bracket covers."
        cause = f"{term.label} is {'added to' if weight > 0 else 'subtracted from'} {{where}}."
    elif abs(weight) < NEGLIGIBLE:
        kind, cause, hint = "missing", f"{term.label} is missing from {{where}}.", ""
    elif abs(weight + 1) < NEGLIGIBLE:
        kind, cause, hint = "sign", f"{term.label} has the wrong sign in {{where}}.", ""
    else:
        kind, cause = "scaled", f"{term.label} in {{where}} is {factor(weight)} times what it should be."
        hint = "Compare your constant factors with the formula's, and see that each is applied once."
    return Finding(
        "-".join(["term", kind, *re.findall(r"\w+", term.label.lower())]), cause, hint, where=where, case=case
    )


def factor(weight: float) -> str:
    simple = Fraction(weight).limit_denominator(12)
    return str(simple) if abs(simple - weight) < NEGLIGIBLE * abs(weight) else f"{weight:.6g}"

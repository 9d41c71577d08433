"""Tests and explains selectThreshold, from the cut that each epsilon makes and the score claimed for it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ex8.diagnosis.oddities import malformed
from ex8.diagnosis.terms import factor
from ex8.english import counted
from ex8.judging.evidence import Evidence
from ex8.judging.key import Outputs
from ex8.judging.verdict import Finding
from ex8.parts import Array, Part

# This lets a guard such as (tp + fp + 1e-6) pass.
F1_TOLERANCE = 1e-4
# By case: the score of each cut (flag the 0, 1, 2, ... least likely examples), and whether that cut may be chosen.
FactsByCase = Callable[[int], Outputs]


def is_a_best_cut(got: Outputs, facts: Outputs, pval: Array) -> bool | str:
    """Part 2's test: epsilon makes a cut that may be chosen, and the score returned is that cut's."""
    if _fits_case(got, facts, pval):
        return True
    scores, allowed = facts
    flagged = _cuts(pval, got[0])[0]
    best = int(np.argmax(allowed))
    low, high = np.sort(pval)[best - 1 : best + 1]
    return (
        f"Your epsilon flags {counted(flagged, 'example')}, for a true F1 of {scores[flagged]:.4g}. "
        f"Any epsilon between {low:.4g} and {high:.4g} gets {scores[best]:.4g}."
    )


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    """Name a known mistake if one fits every case. Otherwise say whether the epsilon or the score is off."""
    symptoms = []
    for output in part.outputs:
        symptom = malformed(evidence, part, output)
        if symptom:
            symptoms.append(symptom)
    if symptoms:
        return symptoms

    wrong = evidence.wrong(part)
    if all(got == evidence.got[0] for got in evidence.got):
        cause = "The result does not depend on the input: it is the same pair in every case."
        return [Finding("constant-threshold", cause, "Compute it from the arguments.", case=wrong[0])]

    known = _known_mistakes(evidence, wrong[0])
    if known:
        return known

    finding = _locate(evidence)
    finding.cause += _where_it_shows(evidence, wrong)
    finding.case = wrong[0]
    return [finding]


def _where_it_shows(evidence: Evidence, wrong: list[int]) -> str:
    """Each case has several traits, so none of them alone can be blamed."""
    if len(wrong) > 1:
        return ""
    traits = evidence.key.traits(evidence.key.cases[wrong[0]])
    if not traits:
        return ""
    return f" That shows in a case where {', and '.join(traits)}."


def _cuts(pval: Array, epsilon: Array) -> list[int]:
    """How many examples epsilon flags. One that equals it may go either way."""
    below = np.sum(pval < epsilon)
    at_or_below = np.sum(pval <= epsilon)
    return [int(below), int(at_or_below)]


def _fits_case(got: Any, facts: Outputs, pval: Array, scale: float = 1) -> bool:
    epsilon, score = got
    scores, allowed = facts
    is_claimed = np.abs(score - scale * scores) <= F1_TOLERANCE
    return any(allowed[cut] and is_claimed[cut] for cut in _cuts(pval, epsilon))


def _fits_every_case(evidence: Evidence, facts_of: FactsByCase, scale: float = 1) -> bool:
    for index, inputs in enumerate(evidence.key.inputs):
        if not _fits_case(evidence.got[index], facts_of(index), inputs["pval"], scale):
            return False
    return True


def _known_mistakes(evidence: Evidence, case: int) -> list[Finding]:
    """A mistake of the catalogue, a stray factor on the score, or both."""
    key = evidence.key
    for mistake in key.mistakes:
        if _fits_every_case(evidence, key.outputs_of(mistake)):
            return [mistake.finding("", case)]
    stray = _stray_factor(evidence, case)
    if stray:
        return [stray]
    # With so few cases, some mistake times some factor often fits by chance. So only a percentage is looked for.
    for mistake in key.mistakes:
        if _fits_every_case(evidence, key.outputs_of(mistake), scale=100):
            return [mistake.finding("", case), _factor_finding(100, case)]
    return []


def _stray_factor(evidence: Evidence, case: int) -> Finding | None:
    """A constant factor on the score leaves the choice of cut as it was."""

    def facts_of(index: int) -> Outputs:
        return evidence.key.cases[index].facts or ()

    best_scores = []
    for index in range(len(evidence.got)):
        scores, allowed = facts_of(index)
        best_scores.append(scores[allowed > 0].min(initial=np.inf))
    if len(set(np.round(best_scores, 4))) < 3:  # too little variety to tell a factor from a coincidence
        return None
    _, first_score = evidence.got[0]
    scale = float(np.asarray(first_score) / best_scores[0])
    if not F1_TOLERANCE * 100 < scale < np.inf:
        return None
    if not _fits_every_case(evidence, facts_of, scale):
        return None
    return _factor_finding(scale, case)


def _factor_finding(scale: float, case: int) -> Finding:
    cause = f"The score has a stray constant factor of {factor(scale)}."
    return Finding("term-scaled-f1", cause, "When precision and recall are both 1, F1 is exactly 1.", case=case)


def _locate(evidence: Evidence) -> Finding:
    cuts_are_best = True
    scores_are_best = True
    scores_are_true = True
    scores_are_in_range = True
    for (epsilon, score), case in zip(evidence.got, evidence.key.cases, strict=True):
        scores, allowed = case.facts or ()
        cuts = _cuts(case.inputs["pval"], np.asarray(epsilon))
        is_claimed = np.abs(scores - score) <= F1_TOLERANCE
        if not allowed[cuts].any():
            cuts_are_best = False
        if not is_claimed[allowed > 0].any():
            scores_are_best = False
        if not is_claimed[cuts].any():
            scores_are_true = False
        if not 0 <= np.asarray(score) <= 1 + F1_TOLERANCE:
            scores_are_in_range = False

    if scores_are_true:
        cause = (
            "The F1 returned is the true score of your epsilon, but another epsilon on the stub's grid scores higher."
        )
        hint = "Try every epsilon of the stub's grid, and keep the best one seen so far."
        return Finding("not-the-best", cause, hint, named=False)
    if scores_are_best:
        cause = "The F1 returned is the best one, but the epsilon returned does not get it."
        hint = "Keep the two together: remember epsilon whenever its F1 is a new best."
        return Finding("epsilon-mismatch", cause, hint, named=False)
    if cuts_are_best:
        cause = "The epsilon is a best one, but the F1 returned is not the F1 that it gets."
        return Finding("located-f1", cause, named=False)
    cause = "The score returned is not the F1 that your epsilon really gets."
    if not scores_are_in_range:
        hint = "Precision and recall are shares of a total, so they and F1 all lie between 0 and 1. Print all three."
        return Finding("located-score", f"{cause} It can even lie outside 0 to 1.", hint, named=False)
    return Finding("located-score", cause, named=False)

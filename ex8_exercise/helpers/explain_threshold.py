"""Tests and explains selectThreshold, from the cut that each epsilon makes and the score claimed for it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ex8.diagnosis.symptoms import malformed
from ex8.diagnosis.terms import factor
from ex8.english import counted
from ex8.judging.evidence import Evidence
from ex8.judging.key import Outputs
from ex8.judging.verdict import Finding
from ex8.parts import Array, Part

# F1 scores are simple fractions, far apart. This lets a guard such as (tp + fp + 1e-6) pass.
F1_TOLERANCE = 1e-4
# By case: the score of each cut (flag the 0, 1, 2, ... least likely examples), and whether that cut may be chosen.
FactsByCase = Callable[[int], Outputs]


def is_a_best_cut(got: Outputs, facts: Outputs, pval: Array) -> bool | str:
    """Part 2's test: epsilon makes a cut that may be chosen, and the score returned is that cut's."""
    if _fits_case(got, facts, pval):
        return True
    flagged, (scores, allowed) = _cuts(pval, got[0])[0], facts
    best = int(np.argmax(allowed))
    low, high = np.sort(pval)[best - 1 : best + 1]
    return (
        f"Your epsilon flags {counted(flagged, 'example')}, for a true F1 of {scores[flagged]:.4g}. "
        f"Any epsilon between {low:.4g} and {high:.4g} gets {scores[best]:.4g}."
    )


def _cuts(pval: Array, epsilon: Array) -> list[int]:
    """How many examples epsilon flags. One that equals it may go either way."""
    return [int((pval < epsilon).sum()), int((pval <= epsilon).sum())]


def _fits_case(got: Any, facts: Outputs, pval: Array, scale: float = 1) -> bool:
    (epsilon, score), (scores, allowed) = got, facts
    return any(allowed[cut] and abs(score - scale * scores[cut]) <= F1_TOLERANCE for cut in _cuts(pval, epsilon))


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    if symptoms := [finding for output in part.outputs if (finding := malformed(evidence, part, output))]:
        return symptoms
    key, wrong = evidence.key, evidence.wrong(part)
    if all(got == evidence.got[0] for got in evidence.got):
        cause = "The result does not depend on the input: it is the same pair in every case."
        return [Finding("constant-threshold", cause, "Compute it from the arguments.", case=wrong[0])]
    for mistake in key.mistakes:
        if _fits(evidence, key.outputs_of(mistake)):
            return [mistake.finding("", wrong[0])]
    if scaled := _scaled(evidence, lambda index: key.cases[index].facts or (), wrong[0]):
        return [scaled]
    for mistake in key.mistakes:
        if scaled := _scaled(evidence, key.outputs_of(mistake), wrong[0]):
            return [mistake.finding("", wrong[0]), scaled]
    finding = _locate(evidence)
    # That case has other traits too, which only_when() would blame. [1][-2] is whether its last cut is a best one.
    if finding.name == "not-the-best" and all((key.cases[index].facts or ())[1][-2] for index in wrong):
        finding.cause += " That happens only when the best epsilon is near the largest density."
    else:
        finding.cause += evidence.only_when(wrong, evidence.cases(part))
    finding.case = wrong[0]
    return [finding]


def _fits(evidence: Evidence, outputs: FactsByCase, scale: float = 1) -> bool:
    pairs = zip(evidence.got, evidence.key.inputs, strict=True)
    return all(_fits_case(got, outputs(index), inputs["pval"], scale) for index, (got, inputs) in enumerate(pairs))


def _scaled(evidence: Evidence, outputs: FactsByCase, case: int) -> Finding | None:
    """A constant factor on the score leaves the choice of cut as it was."""
    best = [scores[allowed > 0].min(initial=np.inf) for scores, allowed in map(outputs, range(len(evidence.got)))]
    if len(set(np.round(best, 4))) < 3:  # too little variety to tell a factor from a coincidence
        return None
    scale = float(np.asarray(evidence.got[0][1]) / best[0])
    if not (F1_TOLERANCE * 100 < scale < np.inf and _fits(evidence, outputs, scale)):
        return None
    cause = f"The score has a stray constant factor of {factor(scale)}."
    return Finding("term-scaled-f1", cause, "When precision and recall are both 1, F1 is exactly 1.", case=case)


def _locate(evidence: Evidence) -> Finding:
    good_cut, good_score, honest = [], [], []
    for (epsilon, score), case in zip(evidence.got, evidence.key.cases, strict=True):
        (scores, allowed), made = case.facts or (), _cuts(case.inputs["pval"], np.asarray(epsilon))
        claimed = np.abs(scores - score) <= F1_TOLERANCE
        good_cut.append(allowed[made].any())
        good_score.append(claimed[allowed > 0].any())
        honest.append(claimed[made].any())
    if all(honest):
        cause = (
            "The F1 returned is the true score of your epsilon, but another epsilon on the stub's grid scores higher."
        )
        return Finding(
            "not-the-best",
            cause,
            "Try every epsilon of the stub's grid, and keep the best one seen so far.",
            named=False,
        )
    if all(good_score):
        cause = "The F1 returned is the best one, but the epsilon returned does not get it."
        return Finding(
            "epsilon-mismatch",
            cause,
            "Keep the two together: remember epsilon whenever its F1 is a new best.",
            named=False,
        )
    if all(good_cut):
        return Finding(
            "located-f1", "The epsilon is a best one, but the F1 returned is not the F1 that it gets.", named=False
        )
    cause = "The score returned is not the F1 that your epsilon really gets."
    if any(not 0 <= np.asarray(score) <= 1 + F1_TOLERANCE for _, score in evidence.got):
        hint = "Precision and recall are shares of a total, so they and F1 all lie between 0 and 1. Print all three."
        return Finding("located-score", f"{cause} It can even lie outside 0 to 1.", hint, named=False)
    return Finding("located-score", cause, named=False)

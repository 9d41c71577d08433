"""Explains a wrong selectThreshold, from the cut that each epsilon makes and the score claimed for it."""

import numpy as np

from ex8.compare import F1_TOLERANCE, cuts, threshold_fits
from ex8.diagnosis.evidence import Evidence, Lead, lead_from
from ex8.diagnosis.symptoms import malformed
from ex8.diagnosis.terms import factor
from ex8.key import OutputsByCase
from ex8.parts import Part


def explain(evidence: Evidence, part: Part) -> list[Lead]:
    if symptoms := [lead for output in part.outputs if (lead := malformed(evidence, part, output))]:
        return symptoms
    key, wrong = evidence.key, evidence.wrong(part)
    if all(got == evidence.got[0] for got in evidence.got):
        cause = "The result does not depend on the input: it is the same pair in every case."
        return [Lead("constant-threshold", cause, "Compute it from the arguments.", case=wrong[0])]
    for mistake in key.mistakes:
        if _fits(evidence, mistake.outputs):
            return [lead_from(mistake, "", wrong[0])]
    if scaled := _scaled(evidence, lambda index: key.cases[index].expected, wrong[0]):
        return [scaled]
    for mistake in key.mistakes:
        if scaled := _scaled(evidence, mistake.outputs, wrong[0]):
            return [lead_from(mistake, "", wrong[0]), scaled]
    lead = _locate(evidence)
    lead.cause += evidence.only_when(wrong, evidence.cases(part))
    lead.case = wrong[0]
    return [lead]


def _fits(evidence: Evidence, outputs: OutputsByCase, scale: float = 1) -> bool:
    pairs = zip(evidence.got, evidence.key.inputs, strict=True)
    return all(threshold_fits(got, inputs["pval"], outputs(index), scale) for index, (got, inputs) in enumerate(pairs))


def _scaled(evidence: Evidence, outputs: OutputsByCase, case: int) -> Lead | None:
    """A constant factor on the score leaves the choice of cut as it was."""
    best = [scores[allowed > 0].min(initial=np.inf) for scores, allowed in map(outputs, range(len(evidence.got)))]
    if len(set(np.round(best, 4))) < 3:  # too little variety to tell a factor from a coincidence
        return None
    scale = float(np.asarray(evidence.got[0][1]) / best[0])
    if not (F1_TOLERANCE * 100 < scale < np.inf and _fits(evidence, outputs, scale)):
        return None
    cause = f"The score has a stray constant factor of {factor(scale)}."
    return Lead("term-scaled-f1", cause, "When precision and recall are both 1, F1 is exactly 1.", case=case)


def _locate(evidence: Evidence) -> Lead:
    good_cut, good_score, honest = [], [], []
    for (epsilon, score), case in zip(evidence.got, evidence.key.cases, strict=True):
        (scores, allowed), made = case.expected, cuts(case.inputs["pval"], np.asarray(epsilon))
        claimed = np.abs(scores - score) <= F1_TOLERANCE
        good_cut.append(allowed[made].any())
        good_score.append(claimed[allowed > 0].any())
        honest.append(claimed[made].any())
    if all(honest):
        cause = (
            "The F1 returned is the true score of your epsilon, but another epsilon on the stub's grid scores higher."
        )
        return Lead("not-the-best", cause, "Try every epsilon of the stub's grid, and keep the best one seen so far.")
    if all(good_score):
        cause = "The F1 returned is the best one, but the epsilon returned does not get it."
        return Lead("epsilon-mismatch", cause, "Keep the two together: remember epsilon whenever its F1 is a new best.")
    if all(good_cut):
        return Lead(
            "located-f1", "The epsilon is a best one, but the F1 returned is not the F1 that it gets.", named=False
        )
    cause = "The score returned is not the F1 that your epsilon really gets."
    if any(not 0 <= np.asarray(score) <= 1 + F1_TOLERANCE for _, score in evidence.got):
        hint = "Precision and recall are shares of a total, so they and F1 all lie between 0 and 1. Print all three."
        return Lead("located-score", f"{cause} It can even lie outside 0 to 1.", hint, named=False)
    return Lead("located-score", cause, named=False)

"""Explains wrong numbers from estimateGaussian and cofiCostFunc, one facet at a time."""

from dataclasses import replace

import numpy as np

from ex8.compare import close
from ex8.diagnosis.evidence import Evidence, Lead, lead_from
from ex8.diagnosis.facets import Facet
from ex8.diagnosis.locate import locate
from ex8.diagnosis.symptoms import STUB_CAUSE, STUB_HINT, malformed
from ex8.diagnosis.terms import explain_by_terms
from ex8.parts import GAUSSIAN, Part

PLACES = {"J": "the cost", "grad": "the gradient"}


def explain_numbers(evidence: Evidence, part: Part) -> list[Lead]:
    if part.task is not GAUSSIAN:
        return [lead for output in part.outputs for lead in _explain_output(evidence, part, output)]
    mean = _explain_output(evidence, part, 0)
    variance = [] if _variance_follows_own_mean(evidence) else _explain_output(evidence, part, 1)
    knock_on = "The variance is measured from the mean. Put mu right first, then check again."
    return mean + [replace(lead, hint=knock_on) if mean and not lead.named else lead for lead in variance]


def _variance_follows_own_mean(evidence: Evidence) -> bool:
    """Then the mean is the one thing to put right. Moving the centre by d adds d squared to a variance."""
    for (mu, sigma2), case in zip(evidence.got, evidence.key.cases, strict=True):
        if mu is None or mu.shape not in ((), case.expected[0].shape):
            return False
        if not close(sigma2, case.expected[1] + (mu - case.expected[0]) ** 2):
            return False
    return True


def _explain_output(evidence: Evidence, part: Part, output: int) -> list[Lead]:
    cases, name = evidence.cases(part), part.task.outputs[output]
    wrong = [i for i in cases if not close(evidence.got[i][output], evidence.key.cases[i].expected[output])]
    if not wrong:
        return []
    whole = Facet(evidence, cases, output, PLACES.get(name, name))
    if symptom := malformed(evidence, part, output):
        numeric = all(evidence.got[index][output] is not None for index in cases)
        return (_known(whole, wrong[0]) if numeric else []) or [symptom]
    leads = _explain_regularised(whole, wrong[0]) if part.regularised else _explain_facet(whole)
    return leads or [
        Lead(f"located-{name}", "There are wrong numbers in {where}.", "", "", whole.where, wrong[0], named=False)
    ]


def _explain_regularised(whole: Facet, case: int) -> list[Lead]:
    evidence = whole.evidence
    twins = [twin for index in whole.cases if (twin := evidence.key.cases[index].twin) is not None]
    for twin in twins:
        got = evidence.got[twin][whole.output]
        if (
            got is None
            or got.shape != evidence.key.cases[twin].expected[whole.output].shape
            or not np.isfinite(got).all()
        ):
            return _explain_facet(whole)  # nothing to subtract
    if known := _known(replace(whole, cases=twins + whole.cases), case):
        return known
    without_penalty = _explain_facet(replace(whole, cases=twins))
    penalty = _explain_facet(replace(whole, penalty=True))
    if not all(lead.named for lead in penalty):  # then what is wrong at λ = 0 may not be what is wrong here
        if without_penalty:
            return [replace(lead, hint="Put the unregularised part right first, then check again.") for lead in penalty]
        return [replace(lead, cause=lead.cause + " At λ = 0 it is right.") for lead in penalty]
    untouched = {lead.where for lead in without_penalty if lead.name == "blank"}
    return without_penalty + [lead for lead in penalty if lead.where not in untouched]


def _explain_facet(facet: Facet) -> list[Lead]:
    wrong = facet.wrong()
    if not wrong:
        return []
    if known := _known(facet, wrong[0]):
        return known
    if not facet.penalty and all(close(got, 0 * got) for got in map(facet.got, facet.cases)):
        return [_explain_zeros(facet, wrong[0])]
    if len(pieces := facet.in_blocks()) > 1:
        return [lead for piece in pieces for lead in _explain_facet(piece)]
    return explain_by_terms(facet) or [locate(facet)]


def _explain_zeros(facet: Facet, case: int) -> Lead:
    task = facet.evidence.task
    if facet.evidence.only_zeros(facet.output, facet.block):
        name = task.outputs[facet.output] if facet.block is None else facet.where
        return Lead("blank", STUB_CAUSE.format(function=task.name), STUB_HINT, where=name, case=case)
    hint = "The error term should be left. Look for a factor that is 0, or a penalty that multiplies it."
    return Lead("zero-at-no-penalty", "At λ = 0, nothing is left of {where}.", hint, where=facet.where, case=case)


def _known(facet: Facet, case: int) -> list[Lead]:
    for mistake in facet.evidence.key.mistakes:
        if facet.matches(mistake.outputs):
            lead = lead_from(mistake, facet.where, case)
            # With one block done, the other is an oversight, not work still to come.
            return [lead if facet.block is None else replace(lead, status="wrong", case=case)]
    return []

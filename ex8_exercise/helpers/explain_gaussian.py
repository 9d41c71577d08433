"""Explains a wrong estimateGaussian. The variance is measured from the mean, so a wrong mean comes first."""

from dataclasses import replace

from ex8.diagnosis.pieces import Piece
from ex8.diagnosis.values import explain_result
from ex8.judging.compare import close
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.parts import Part


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    mean = explain_result(part, Piece(evidence, evidence.cases(part), 0, "mu"))
    if _variance_follows_own_mean(evidence):
        return mean
    variance = explain_result(part, Piece(evidence, evidence.cases(part), 1, "sigma2"))
    knock_on = "The variance is measured from the mean. Put mu right first, then check again."
    return mean + [replace(finding, hint=knock_on) if mean and not finding.named else finding for finding in variance]


def _variance_follows_own_mean(evidence: Evidence) -> bool:
    """Moving the centre by d adds d squared to a variance."""
    for (mu, sigma2), case in zip(evidence.got, evidence.key.cases, strict=True):
        if mu is None or mu.shape not in ((), case.expected[0].shape):
            return False
        if not close(sigma2, case.expected[1] + (mu - case.expected[0]) ** 2):
            return False
    return True

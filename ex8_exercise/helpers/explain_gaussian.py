"""Explains a wrong estimateGaussian. The variance is measured from the mean, so a wrong mean comes first."""

from dataclasses import replace

from ex8.diagnosis.pieces import Piece
from ex8.diagnosis.values import explain_result
from ex8.judging.compare import close
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.parts import Part

MEAN_FIRST = "The variance is measured from the mean. Put mu right first, then check again."


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    """The findings on mu, then those on sigma2 that a wrong mu does not account for."""
    cases = evidence.cases(part)
    on_mean = explain_result(part, Piece(evidence, cases, 0, "mu"))
    if _variance_follows_their_mean(evidence):
        return on_mean
    findings = list(on_mean)
    for finding in explain_result(part, Piece(evidence, cases, 1, "sigma2")):
        if on_mean and not finding.named:
            finding = replace(finding, hint=MEAN_FIRST)
        findings.append(finding)
    return findings


def _variance_follows_their_mean(evidence: Evidence) -> bool:
    """Moving the centre by d adds d squared to a variance."""
    for (mu, sigma2), case in zip(evidence.got, evidence.key.cases, strict=True):
        right_mu, right_sigma2 = case.expected
        if mu is None or mu.shape not in ((), right_mu.shape):
            return False
        if not close(sigma2, right_sigma2 + (mu - right_mu) ** 2):
            return False
    return True

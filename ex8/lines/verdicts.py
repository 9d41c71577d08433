"""Which verdicts want a line, and where it goes in them. No mark changes."""

from dataclasses import replace

from ex8.judging.verdict import Finding, Line, Verdict
from ex8.lines.omissions import INCOMPLETE
from ex8.lines.tracing import ON_ONE_LINE, ON_SEVERAL

VAGUE = (INCOMPLETE, ON_ONE_LINE, ON_SEVERAL)  # remarks that say where, but not what


def wanting_lines(verdicts: list[Verdict]) -> list[int]:
    """An exception has its line already. What looks unattempted may be work that never reaches the result."""
    return [
        verdict.part
        for verdict in verdicts
        if verdict.status in ("wrong", "not attempted") and not any(finding.trace for finding in verdict.findings)
    ]


def with_lines(verdicts: list[Verdict], found: dict[int, list[Line]]) -> list[Verdict]:
    return [_pointed(v, found[v.part]) if found.get(v.part) and v.findings else v for v in verdicts]


def _pointed(verdict: Verdict, lines: list[Line]) -> Verdict:
    if verdict.status == "not attempted" and any(line.remark in VAGUE for line in lines):
        return verdict  # it is just not written yet

    def about(line: Line) -> Finding:
        return next((finding for finding in verdict.findings if finding.where == line.table), verdict.findings[0])

    findings = [
        replace(finding, lines=own, status="wrong") if (own := [x for x in lines if about(x) is finding]) else finding
        for finding in verdict.findings
    ]
    return replace(verdict, findings=findings, status="wrong")

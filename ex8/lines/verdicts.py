"""Which verdicts want a line, and where it goes in them. No mark changes."""

from dataclasses import replace

from ex8.judging.verdict import Finding, Line, Verdict
from ex8.lines.omissions import INCOMPLETE
from ex8.lines.tracing import ON_ONE_LINE, ON_SEVERAL
from ex8.parts import Task

# Errors that a slip on an earlier line can cause. The others are plain from the line that raised them.
RAISED_FURTHER_ON = ("raised-IndexError", "raised-ValueError", "raised-TypeError", "raised-ZeroDivisionError")
VAGUE = (INCOMPLETE, ON_ONE_LINE, ON_SEVERAL)  # remarks that say where, but not what


def wanting_lines(verdicts: list[Verdict]) -> list[int]:
    """What looks unattempted may be work that never reaches the result."""
    return [
        int(verdict.part)
        for verdict in verdicts
        if verdict.status in ("wrong", "not attempted")
        and not any(finding.trace and finding.name not in RAISED_FURTHER_ON for finding in verdict.findings)
    ]


def with_lines(verdicts: list[Verdict], found: dict[int, list[Line]], task: Task) -> list[Verdict]:
    """`found` has a part, if only with no lines, once the student has written something."""
    whole = [part.number for part in task.parts if len(part.outputs) == len(task.outputs)]
    return [_pointed(v, found[int(v.part)], v.part in whole) if v.part in found and v.findings else v for v in verdicts]


def _pointed(verdict: Verdict, lines: list[Line], marks_every_result: bool) -> Verdict:
    is_work = marks_every_result and all(finding.name == "blank" for finding in verdict.findings)
    if verdict.status == "not attempted" and not is_work and (not lines or any(x.remark in VAGUE for x in lines)):
        return verdict  # it is just not written yet
    lines = [line for line in lines if not any(line.text.strip() in finding.trace for finding in verdict.findings)]

    def about(line: Line) -> Finding:
        return next((finding for finding in verdict.findings if finding.where == line.table), verdict.findings[0])

    findings = [
        replace(finding, lines=own, status="wrong")
        if (own := [line for line in lines if about(line) is finding]) or is_work
        else finding
        for finding in verdict.findings
    ]
    return replace(verdict, findings=findings, status="wrong")

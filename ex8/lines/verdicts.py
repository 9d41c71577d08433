"""Which verdicts want a line, and where it goes in them. No mark changes."""

from dataclasses import replace

from ex8.judging.verdict import Finding, Line, Verdict
from ex8.lines.omissions import INCOMPLETE
from ex8.lines.search import ON_ONE_LINE, ON_SEVERAL, Clue
from ex8.parts import Task

# A slip on an earlier line can cause any other error.
PLAIN_FROM_THEIR_LINE = ("raised-NameError", "syntax-error")
INHERITED = "inherited"
VAGUE = (INCOMPLETE, ON_ONE_LINE, ON_SEVERAL)  # remarks that say where, but not what


def wanting_lines(verdicts: list[Verdict]) -> list[int]:
    """The parts to search in. One that looks unattempted is among them: it may be work that never reaches a result."""
    parts = []
    for verdict in verdicts:
        if verdict.status in ("wrong", "not attempted") and not any(map(_shows_its_line, verdict.findings)):
            parts.append(int(verdict.part))
    return parts


def with_lines(verdicts: list[Verdict], found: dict[int, Clue], task: Task) -> list[Verdict]:
    """The verdicts, with the lines that were found for each part.

    `found` has a part, if only with no lines, once the student has written something.
    """
    marking_every_result = [part.number for part in task.parts if len(part.outputs) == len(task.outputs)]
    pointed = []
    for verdict in verdicts:
        if verdict.part in found and verdict.findings:
            verdict = _pointed(verdict, found[int(verdict.part)], verdict.part in marking_every_result)
        pointed.append(verdict)
    return pointed


def _shows_its_line(finding: Finding) -> bool:
    return bool(finding.trace) and finding.name in PLAIN_FROM_THEIR_LINE


def _pointed(verdict: Verdict, clue: Clue, marks_every_result: bool) -> Verdict:
    if verdict.status == "not attempted" and clue.skips_an_argument:
        return verdict
    if clue.is_inherited:
        finding = Finding(INHERITED, clue.cause, "Put that right first, and then check this part again.")
        return replace(verdict, findings=[finding], status="wrong")
    lines = clue.lines
    # The student has written something, yet every result is as the stub left it. That is wrong, not unattempted.
    work_is_lost = marks_every_result and all(finding.name == "blank" for finding in verdict.findings)
    if verdict.status == "not attempted" and not work_is_lost and not _name_a_slip(lines):
        return verdict  # this part is just not written yet

    lines = [line for line in lines if not _is_in_a_traceback(line, verdict)]
    findings = []
    for finding in verdict.findings:
        its_lines = [line for line in lines if _finding_for(line, verdict) is finding]
        if its_lines or work_is_lost:
            finding = replace(finding, lines=its_lines, status="wrong")
        if clue.cause and not finding.named and clue.where in ("", finding.where.strip("`").partition("[")[0]):
            finding = replace(finding, cause=clue.cause)
        findings.append(finding)
    return replace(verdict, findings=findings, status="wrong")


def _name_a_slip(lines: list[Line]) -> bool:
    """Whether there are lines, and each says what to look at."""
    return bool(lines) and not any(line.remark in VAGUE for line in lines)


def _is_in_a_traceback(line: Line, verdict: Verdict) -> bool:
    return any(line.text.strip() in finding.trace for finding in verdict.findings)


def _finding_for(line: Line, verdict: Verdict) -> Finding:
    """The one about the result that the line spoils, or else the first."""
    for finding in verdict.findings:
        if finding.where == line.table:
            return finding
    return verdict.findings[0]

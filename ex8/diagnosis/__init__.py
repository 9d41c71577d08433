"""Says why parts failed. It never changes a mark, and names a cause only if every ordinary case bears it out.

It sees what a function returned, and never its code. For each failed part, the first of these with something to say
gives the findings:

failures.py   the call gave no results: an exception, a time-out, a syntax error
edges.py      only an extreme case is wrong
symptoms.py   the results are all zeros, are swapped (swaps.py), or come from the notebook
values.py     the results are wrong: a known mistake, a shape or NaN (oddities.py), a term that is missing or scaled
              (terms.py), how they stand to the right ones (relations.py for numbers, contents.py for the rest), or just
              where (places.py). It goes by pieces of a result (pieces.py).

A variable has variables.py alone, since anything more would give its answer away.

Then each finding gets its hints, and a small example (example.py).
"""

from dataclasses import replace
from typing import NamedTuple

from ex8.diagnosis import edges, failures, symptoms, values, variables
from ex8.diagnosis.example import example
from ex8.english import listed
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding, Status
from ex8.parts import Part


class Diagnosis(NamedTuple):
    """Why one part failed."""

    status: Status
    findings: list[Finding]


def diagnose(evidence: Evidence, failed: list[Part]) -> dict[int, Diagnosis]:
    """The diagnosis of each failed part, by its number.

    Findings that differ only in the result that they are about become one, which their parts share.
    """
    ordinary = evidence.ordinary()
    drafts = {}
    for part in failed:
        drafts[part] = _drafts(ordinary, part) or _drafts(evidence, part)

    finished: dict[str, Finding] = {}  # by the draft's cause
    diagnoses = {}
    for part in failed:
        findings = {}
        for draft in drafts[part]:
            if draft.cause not in finished:
                where = _results_with_cause(draft.cause, drafts)
                finished[draft.cause] = _finished(evidence, part, draft, where, _hinting_part(part, failed))
            findings[draft.cause] = finished[draft.cause]
        diagnoses[part.number] = Diagnosis(_status(drafts[part]), list(findings.values()))
    return diagnoses


def _drafts(evidence: Evidence, part: Part) -> list[Finding]:
    """Findings that still lack their example, and have `{where}` in place of a result's name."""
    return symptoms.changed_argument(evidence, part) + _why_results_are_wrong(evidence, part)


def _why_results_are_wrong(evidence: Evidence, part: Part) -> list[Finding]:
    wrong = evidence.wrong(part)
    if not wrong:
        return []
    findings = failures.explain(evidence, part)
    if findings:
        return findings
    if evidence.task.is_variable:
        return variables.explain(evidence, part)
    if evidence.key.cases[wrong[0]].edge:  # edge cases come last, so all the ordinary ones are right
        return edges.explain(evidence, part)
    findings = symptoms.explain(evidence, part)
    if findings:
        return findings
    explain_values = evidence.key.hooks.get("explain", values.explain)
    return explain_values(evidence, part)


def _results_with_cause(cause: str, drafts: dict[Part, list[Finding]]) -> str:
    """As in "the cost and the gradient"."""
    names = []
    for findings in drafts.values():
        for finding in findings:
            if finding.cause == cause and finding.where not in names:
                names.append(finding.where)
    return listed(names)


def _hinting_part(part: Part, failed: list[Part]) -> Part:
    """The first failed part on the same results. A part that builds on another needs its hints until it passes."""
    for earlier in failed:
        if earlier.outputs == part.outputs:
            return earlier
    return part


def _status(findings: list[Finding]) -> Status:
    statuses = {finding.status for finding in findings}
    if len(statuses) == 1:
        return statuses.pop()
    return "wrong"


def _finished(evidence: Evidence, part: Part, draft: Finding, where: str, hinting: Part) -> Finding:
    cause = draft.cause.replace("{where}", where)
    if cause.startswith("the "):
        cause = "The " + cause.removeprefix("the ")
    return replace(
        draft,
        cause=cause,
        hint=evidence.key.hints.get(draft.name) or draft.hint or hinting.hint,
        deeper=draft.deeper or ("" if draft.name == "syntax-error" else hinting.deeper),
        example=None if draft.case is None else example(evidence, part, draft.case),
    )

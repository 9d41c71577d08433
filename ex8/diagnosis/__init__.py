"""Says why parts failed. It never changes a mark, and names a cause only if every ordinary case bears it out."""

from dataclasses import replace

from ex8.diagnosis import edges, failures, symptoms, values
from ex8.diagnosis.example import example
from ex8.english import listed
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding, Status
from ex8.parts import Part


def diagnose(evidence: Evidence, failed: list[Part]) -> dict[int, tuple[Status, list[Finding]]]:
    """Findings that differ only in the result that they are about become one, which their parts share."""
    ordinary = evidence.ordinary()
    drafts = {part: _drafts(ordinary, part) or _drafts(evidence, part) for part in failed}
    finished: dict[str, Finding] = {}
    for part in failed:
        for draft in drafts[part]:
            if draft.cause not in finished:
                alike = [other for found in drafts.values() for other in found if other.cause == draft.cause]
                # A part that builds on an earlier one needs that one's hints until it passes.
                basic = next(other for other in failed if other.outputs == part.outputs)
                where = listed(dict.fromkeys(other.where for other in alike))
                finished[draft.cause] = _finished(evidence, part, draft, where, basic)
    return {
        part.number: (_status(found), [finished[cause] for cause in dict.fromkeys(draft.cause for draft in found)])
        for part, found in drafts.items()
    }


def _drafts(evidence: Evidence, part: Part) -> list[Finding]:
    changed = symptoms.changed_argument(evidence, part)
    if not (wrong := evidence.wrong(part)):
        return changed
    if evidence.key.cases[wrong[0]].edge:
        return changed + (failures.explain(evidence, part) or edges.explain(evidence, part))
    explain = evidence.key.hooks.get("explain", values.explain)
    return changed + (failures.explain(evidence, part) or symptoms.explain(evidence, part) or explain(evidence, part))


def _status(findings: list[Finding]) -> Status:
    statuses = {finding.status for finding in findings}
    return statuses.pop() if len(statuses) == 1 else "wrong"


def _finished(evidence: Evidence, part: Part, draft: Finding, where: str, basic: Part) -> Finding:
    cause = draft.cause.replace("{where}", where)
    return replace(
        draft,
        cause="T" + cause[1:] if cause.startswith("the ") else cause,
        hint=evidence.key.hints.get(draft.name) or draft.hint or basic.hint,
        deeper=draft.deeper or basic.deeper,
        example=None if draft.case is None else example(evidence, part, draft.case),
    )

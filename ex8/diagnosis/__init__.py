"""Says why parts failed. It never changes a mark, and names a cause only if every case bears it out."""

from dataclasses import replace

from ex8.diagnosis import edges, failures, symptoms, threshold
from ex8.diagnosis.evidence import Evidence, Lead
from ex8.diagnosis.example import example
from ex8.diagnosis.numbers import explain_numbers
from ex8.parts import THRESHOLD, Part
from ex8.verdict import Finding, Status
from ex8.words import listed


def diagnose(evidence: Evidence, failed: list[Part]) -> dict[int, tuple[Status, list[Finding]]]:
    ordinary = evidence.ordinary()
    leads = {part: _leads(ordinary, part) or _leads(evidence, part) for part in failed}
    findings: dict[str, Finding] = {}
    for part in failed:
        for lead in leads[part]:
            if lead.cause not in findings:
                alike = [other for found in leads.values() for other in found if other.cause == lead.cause]
                places = listed(dict.fromkeys(other.where for other in alike))
                findings[lead.cause] = _finding(evidence, part, replace(lead, where=places))
    return {
        part.number: (_status(found), [findings[cause] for cause in dict.fromkeys(lead.cause for lead in found)])
        for part, found in leads.items()
    }


def _leads(evidence: Evidence, part: Part) -> list[Lead]:
    changed = symptoms.changed_argument(evidence, part)
    if not evidence.wrong(part):
        return changed
    if evidence.key.cases[evidence.wrong(part)[0]].edge:
        return changed + (failures.explain(evidence, part) or edges.explain(evidence, part))
    explain = threshold.explain if part.task is THRESHOLD else explain_numbers
    return changed + (failures.explain(evidence, part) or symptoms.explain(evidence, part) or explain(evidence, part))


def _status(leads: list[Lead]) -> Status:
    statuses = {lead.status for lead in leads}
    return statuses.pop() if len(statuses) == 1 else "wrong"


def _finding(evidence: Evidence, part: Part, lead: Lead) -> Finding:
    cause = lead.cause.replace("{where}", lead.where)
    if cause.startswith("the "):
        cause = "T" + cause[1:]
    shown = None if lead.case is None else example(evidence, part, lead.case)
    return Finding(lead.name, cause, lead.hint or part.hint, lead.deeper or part.deeper, lead.named, lead.trace, shown)

"""Explains a near miss: a part that passes every ordinary case, and fails an extreme one."""

from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.parts import Part


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    wrong = evidence.wrong(part)
    edges = [edge for index in wrong if (edge := evidence.key.cases[index].edge)]
    conditions = ", and when ".join(edge.when for edge in edges)
    cause = f"{evidence.task.name} gets {{where}} right on ordinary inputs, but wrong when {conditions}."
    where = " and ".join(evidence.task.outputs[output] for output in part.outputs)
    hint = " ".join(dict.fromkeys(edge.hint for edge in edges))
    return [Finding(f"near-miss: {conditions}", cause, hint, where=where, case=wrong[0])]

"""Explains a near miss: a part that passes every ordinary case, and fails an extreme one."""

from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.parts import Part


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    """One finding, which names all the extremes that the part fails on."""
    wrong = evidence.wrong(part)
    edges = []
    for index in wrong:
        edge = evidence.key.cases[index].edge
        if edge:
            edges.append(edge)
    conditions = ", and when ".join(edge.when for edge in edges)
    cause = f"{evidence.task.name} gets {{where}} right on ordinary inputs, but wrong when {conditions}."
    where = " and ".join(evidence.task.outputs[output] for output in part.outputs)
    hints = dict.fromkeys(edge.hint for edge in edges)  # each once, in order
    hint = " ".join(hints)
    return [Finding(f"near-miss: {conditions}", cause, hint, where=where, case=wrong[0])]

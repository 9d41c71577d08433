"""Explains a near miss: a part that passes every ordinary case, and fails an extreme one."""

import numpy as np

from ex8.diagnosis import threshold
from ex8.diagnosis.evidence import Evidence, Lead
from ex8.parts import THRESHOLD, Part

MAX_SHOWN = 40  # numbers in one argument


def explain(evidence: Evidence, part: Part) -> list[Lead]:
    wrong = evidence.wrong(part)
    edges = [edge for index in wrong if (edge := evidence.key.cases[index].edge)]
    conditions = ", and when ".join(edge.when for edge in edges)
    cause = f"{part.task.name} gets {{where}} right on ordinary inputs, but wrong when {conditions}."
    if part.task is THRESHOLD and all(value is not None and not value.shape for got in evidence.got for value in got):
        cause += f" {threshold.locate(evidence).cause}"
    where = " and ".join(part.task.outputs[output] for output in part.outputs)
    hint = " ".join(dict.fromkeys(edge.hint for edge in edges))
    return [Lead(f"near-miss: {conditions}", cause, hint, where=where, case=wrong[0])]


def is_small(evidence: Evidence, case: int) -> bool:
    shown = evidence.key.cases[case]
    return not shown.edge or all(np.size(value) <= MAX_SHOWN for value in shown.inputs.values())

"""Turns a key and a function's answers into a verdict on each part.

First judging/ settles which parts fail. Then diagnosis/ says why, and nothing that it does can make a part pass.
"""

import numpy as np

from ex8.calling.answers import Run
from ex8.diagnosis import Diagnosis, diagnose
from ex8.english import listed
from ex8.judging.evidence import Evidence
from ex8.judging.key import Key
from ex8.judging.verdict import Finding, Verdict
from ex8.parts import Part, Task


def judge(key: Key, run: Run, parts: list[Part], points: dict[int, float], is_stub: bool = False) -> list[Verdict]:
    """Mark some parts of one task, and explain those that fail. A stub that is untouched needs no explaining."""
    try:
        with np.errstate(all="ignore"):
            evidence = Evidence(key, run)
            failed = [part for part in parts if evidence.failing(part)]
            diagnoses = _not_attempted(failed) if is_stub else _diagnoses(evidence, failed)
    except Exception as error:
        return grader_fault(error, parts, points)

    notes = notes_on(key.task, run, failed=bool(failed))
    verdicts = []
    for part in parts:
        verdict = Verdict(part.number, "passed", points[part.number], notes=notes, title=part.title)
        if part.number in diagnoses:
            verdict.status = diagnoses[part.number].status
            verdict.findings = diagnoses[part.number].findings
        verdicts.append(verdict)
    return verdicts


def grader_fault(error: Exception, parts: list[Part], points: dict[int, float]) -> list[Verdict]:
    """The verdicts when the grader itself has failed. They give no mark, and so never a 0."""
    cause = f"The grader itself failed ({type(error).__name__}: {error}). That is our fault, and no mark was given."
    finding = Finding("grader-fault", cause, "Please show this message to your instructor.")
    return [Verdict(part.number, "grader fault", points[part.number], [finding], title=part.title) for part in parts]


def notes_on(task: Task, run: Run, failed: bool) -> list[str]:
    """A note on the notebook variables that the function reads, if there are any."""
    names = []
    for name in run.borrowed:
        if name in run.echoed.values():
            continue  # a finding names it already
        is_constant = name.isupper() and len(name) > 1
        if failed and is_constant:
            continue  # a constant such as HALF is seldom the cause, and would mislead
        names.append(name)
    if not names:
        return []
    if failed:
        advice = "A notebook variable does not change with the arguments, so that may be what is wrong."
    else:
        advice = "That passes here, but fails on a clean run unless an earlier cell still sets it."
    return [f"{task.name} reads {listed(names)} from the notebook, not from its arguments. {advice}"]


def _not_attempted(failed: list[Part]) -> dict[int, Diagnosis]:
    diagnoses = {}
    for part in failed:
        cause = f"{part.function} is still as the handout has it."
        hint = "If you have written it, run its cell again."
        finding = Finding("blank", cause, hint, part.hint, status="not attempted")
        diagnoses[part.number] = Diagnosis("not attempted", [finding])
    return diagnoses


def _diagnoses(evidence: Evidence, failed: list[Part]) -> dict[int, Diagnosis]:
    """One for each failed part, even if explaining goes wrong: the marks are settled by now."""
    if not failed:
        return {}
    try:
        return diagnose(evidence, failed)
    except Exception as error:
        cause = f"The result is wrong. The grader failed to say why ({type(error).__name__}), which is our fault."
    diagnoses = {}
    for part in failed:
        finding = Finding("unexplained", cause, part.hint, part.deeper, named=False)
        diagnoses[part.number] = Diagnosis("wrong", [finding])
    return diagnoses

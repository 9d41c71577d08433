"""Turns a key and a function's answers into a verdict on each part."""

import numpy as np

from ex8.calling.answers import Run
from ex8.diagnosis import diagnose
from ex8.english import listed
from ex8.judging.evidence import Evidence
from ex8.judging.key import Key
from ex8.judging.verdict import Finding, Status, Verdict
from ex8.parts import Part, Task


def judge(key: Key, run: Run, parts: list[Part], points: dict[int, float]) -> list[Verdict]:
    """Mark some parts of one function."""
    try:
        with np.errstate(all="ignore"):
            evidence = Evidence(key, run)
            failed = [part for part in parts if evidence.failing(part)]
            explained = _explained(evidence, failed)
    except Exception as error:
        return grader_fault(error, parts, points)
    verdicts, notes = [], notes_on(key.task, run, bool(failed))
    for part in parts:
        status, findings = explained.get(part.number, ("passed", []))
        verdicts.append(Verdict(part.number, status, points[part.number], findings, notes, title=part.title))
    return verdicts


def grader_fault(error: Exception, parts: list[Part], points: dict[int, float]) -> list[Verdict]:
    cause = f"The grader itself failed ({type(error).__name__}: {error}). That is our fault, and no mark was given."
    finding = Finding("grader-fault", cause, "Please show this message to your instructor.")
    return [Verdict(part.number, "grader fault", points[part.number], [finding], title=part.title) for part in parts]


def _explained(evidence: Evidence, failed: list[Part]) -> dict[int, tuple[Status, list[Finding]]]:
    try:
        return diagnose(evidence, failed)
    except Exception as error:  # the marks are settled by now; only the explanation is lost
        cause = f"The result is wrong. The grader failed to say why ({type(error).__name__}), which is our fault."
        return {
            part.number: ("wrong", [Finding("unexplained", cause, part.hint, part.deeper, False)]) for part in failed
        }


def notes_on(task: Task, run: Run, failed: bool) -> list[str]:
    names = [name for name in run.borrowed if name not in run.echoed.values()]
    if failed:  # a constant such as HALF is seldom the cause, and would mislead
        names = [name for name in names if len(name) == 1 or not name.isupper()]
    if not names:
        return []
    advice = (
        "A notebook variable does not change with the arguments, so that may be what is wrong."
        if failed
        else "That passes here, but fails on a clean run unless an earlier cell still sets it."
    )
    return [f"{task.name} reads {listed(names)} from the notebook, not from its arguments. {advice}"]

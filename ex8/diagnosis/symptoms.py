"""Faults of a function's results as a whole: all zeros, swapped, taken from the notebook, or arguments changed."""

from ex8.diagnosis.swaps import swapped_results
from ex8.english import listed
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.parts import Part
from ex8.values.generic import Rules, differ
from ex8.values.whole import plain

STUB_CAUSE = "{} returns only zeros for {{where}}."
STUB_HINT = "If you have written it, run its cell again, and see that your results reach the names that it returns."


def changed_argument(evidence: Evidence, part: Part) -> list[Finding]:
    """A finding if the function wrote into an argument, whether or not its results are right."""
    changes = []
    for index in evidence.cases(part):
        changes += evidence.run.answers[index].changed
    if not changes:
        return []
    return [
        Finding(
            "changes-argument",
            f"{evidence.task.name} changes the caller's {listed(dict.fromkeys(changes))}.",
            "An update in place alters what was passed in, even through another name, a slice or a reshape of it.",
            "Operators such as -= and *=, assignment to entries or columns, and sorting in place all write into the "
            "caller's own object. Make a copy of the argument, and work on that.",
        )
    ]


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    """Symptoms of the results as a whole, which leave nothing more to say."""
    if not evidence.task.usage and _is_like_the_stub(evidence, part):
        cause = STUB_CAUSE.format(evidence.task.name)
        where = listed(evidence.task.outputs[output] for output in part.outputs)
        return [Finding("blank", cause, STUB_HINT, part.hint, where=where, status="not attempted")]
    unchanged = _left_unchanged(evidence, part)
    if unchanged:
        return [unchanged]
    swapped = swapped_results(evidence, part)
    if swapped:
        return [swapped]
    return _returned_notebook_variables(evidence, part)


def _left_unchanged(evidence: Evidence, part: Part) -> Finding | None:
    """For an argument that the function must change."""
    task = evidence.task
    for name in task.changes:
        output = task.outputs.index(name)
        if output not in part.outputs:
            continue
        cases = [evidence.key.cases[index] for index in evidence.cases(part)]
        got = [evidence.results[case.number][output] for case in cases]
        if any(differ(plain(case.inputs[name]), after, Rules()) for case, after in zip(cases, got, strict=True)):
            continue
        cause = f"{task.name} leaves `{name}` as it was, and should change it."
        hint = f"Write into `{name}` itself. Giving the name a new value, or returning one, leaves the caller's alone."
        return Finding(f"unchanged-{name}", cause, hint, case=evidence.wrong(part)[0])
    return None


def _is_like_the_stub(evidence: Evidence, part: Part) -> bool:
    for index in evidence.cases(part):
        for output in part.outputs:
            value = evidence.got[index][output]
            if value is None or value.any():
                return False
    return all(evidence.only_zeros(output) for output in part.outputs)


def _returned_notebook_variables(evidence: Evidence, part: Part) -> list[Finding]:
    findings = []
    for output in part.outputs:
        name = evidence.task.outputs[output]
        variable = evidence.run.echoed.get(name)
        if not variable:
            continue
        cause = (
            f"The {name} that is returned is the notebook's variable {variable}, not one that the function computes."
        )
        hint = (
            "A name that the function never sets is looked up in the notebook. Compare the names that you set with "
            "the names that you return."
        )
        findings.append(Finding("returns-notebook-variable", cause, hint, case=evidence.wrong(part)[0]))
    return findings

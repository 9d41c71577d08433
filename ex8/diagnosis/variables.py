"""Explains a wrong variable. There is only one case, so the right value is never shown."""

import re

from ex8.judging.compare import NOT_RIGHT, objection, rules_for
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.parts import Part
from ex8.values.generic import Difference, Stage, differ, in_words
from ex8.values.whole import some_differences, value_at

SIZE = re.compile(r" (of|with) .*")  # in "a list of 3 items"
NOT_YET_SET = ("None", "an ellipsis")
WORDS = {
    Stage.SHAPE: "does not have the right size",
    Stage.LABELS: "does not have the right labels",
    Stage.VALUE: "does not have the right value",
}


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    """One finding, with no example."""
    key = evidence.key
    name = key.task.name
    [case] = key.cases
    [got] = evidence.results[0]
    if in_words(got) in NOT_YET_SET:
        return [Finding("blank", f"`{name}` has not been given a value yet.", status="not attempted")]

    rules = rules_for(part, case)
    for mistake in key.mistakes:
        [mistaken] = key.outputs_of(mistake)(0)
        if not differ(mistaken, got, rules):
            finding = mistake.finding(f"`{name}`", 0)
            finding.case = None
            return [finding]

    if key.custom_test(part):
        reason = objection(key, part, 0, [got]).replace(NOT_RIGHT, f"`{name}` is not a right answer.")
        return [Finding(f"refused: {reason}", reason, named=False)]
    first = some_differences(case.results[0], got, rules)[0]
    return [Finding(f"located-{name}", f"{first.place(name)} {_words(first, evidence)}.", named=False)]


def _words(difference: Difference, evidence: Evidence) -> str:
    if difference.stage == Stage.ORDER:
        return difference.words
    if difference.stage == Stage.TYPE:
        got = in_words(value_at(evidence.results[0][0], difference.path))
        expected = in_words(value_at(evidence.key.cases[0].results[0], difference.path))
        return f"is {got}, not {SIZE.sub('', expected)}"
    return WORDS[difference.stage]

"""Names the first place at which a result of any type is wrong, as in "`grads['W2']` has shape (3, 4), not (4, 3)"."""

from ex8.english import listed
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.values.generic import Difference, Rules, Stage, differ
from ex8.values.whole import some_differences

MAX_ALSO_WRONG = 3
NAMES = {
    Stage.TYPE: "not-numbers",
    Stage.SHAPE: "shape",
    Stage.LABELS: "labels",
    Stage.ORDER: "order",
    Stage.VALUE: "located",
}
HINTS = {
    Stage.TYPE: "See what the notebook says that each result should be.",
    Stage.ORDER: "See what the notebook says about the order, and about ties.",
}


def most_telling(evidence: Evidence, wrong: list[int], output: int, rules: Rules) -> tuple[int, Difference]:
    """The smallest of these cases that has the earliest kind of difference, with that difference."""
    firsts = {index: _differences(evidence, index, output, rules)[0] for index in wrong}
    # Only the order differs if it does so on every case.
    telling = min(wrong, key=lambda index: (firsts[index].stage == Stage.ORDER, firsts[index].stage))
    return telling, firsts[telling]


def first_difference(evidence: Evidence, cases: list[int], index: int, output: int, rules: Rules) -> Finding:
    """A finding on one result of the case `index`, which is wrong there."""
    name = evidence.task.outputs[output]
    first, *others = _differences(evidence, index, output, rules)
    cause = f"{first.place(name)} {first.words}."

    elsewhere = [other for other in others if other.path and other.path[:1] != first.path[:1]]
    places = dict.fromkeys(other.place(name) for other in elsewhere)
    if 0 < len(places) <= MAX_ALSO_WRONG and first.path:
        cause += f" {listed(places)} {'is' if len(places) == 1 else 'are'} wrong too."
    wrong = []
    for case in cases:
        if differ(evidence.key.cases[case].results[output], evidence.results[case][output], rules):
            wrong.append(case)
    cause += evidence.only_when(wrong, cases)
    return Finding(
        f"{NAMES[first.stage]}-{name}",
        cause,
        HINTS.get(first.stage, ""),
        named=first.stage in HINTS,
        where=first.place(name),
        case=index,
    )


def _differences(evidence: Evidence, index: int, output: int, rules: Rules) -> list[Difference]:
    return some_differences(evidence.key.cases[index].results[output], evidence.results[index][output], rules)

"""The simple tests that could be added to a condition, and which of them would matter.

There are hundreds. So one run notes what each would come to, every time that it is reached. A test is worth an
edit only if it changes the first case that fails, and none of the cases before it, which pass.
"""

import ast
from collections.abc import Iterator
from itertools import combinations
from types import CodeType
from typing import Any, NamedTuple

from ex8.lines.edits import Slot, has_a_call
from ex8.lines.kinds import SIZED, Kinds

MAX_VISITS = 60  # to one place, on one case
MAX_OPERANDS = 10  # of one kind


class _Visit(NamedTuple):
    case: int
    truth: bool  # of the condition that is there already
    outcomes: dict[str, bool | None]  # by test. None stands for an exception.


class Guesses:
    """For one condition."""

    def __init__(self, slot: Slot, kinds: Kinds) -> None:
        self.slot = slot
        self._tests = {test: compile(test, "<test>", "eval") for test in _tests(slot, kinds)}
        self._visits: list[_Visit] = []

    def note(self, case: int, truth: bool, names: dict[str, Any], variables: dict[str, Any]) -> None:
        """The place is reached, on the case of that number."""
        is_seen_enough = len(self._visits) >= MAX_VISITS and self._visits[-MAX_VISITS].case == case
        if not is_seen_enough:
            outcomes = {test: _outcome(code, names, variables) for test, code in self._tests.items()}
            self._visits.append(_Visit(case, truth, outcomes))

    def worthwhile(self, truth: bool, first_failure: int) -> Iterator[str]:
        """Tests that pick out some of the visits at which the condition is `truth`. No two pick out the same ones."""
        visits = [visit for visit in self._visits if visit.truth == truth]
        seen = set()
        for test in self._tests:
            for outcome, text in ((True, test), (False, f"not ({test})")):
                picked = tuple(turn for turn, visit in enumerate(visits) if visit.outcomes[test] == outcome)
                if picked and picked not in seen and visits[picked[0]].case == first_failure:
                    seen.add(picked)
                    yield text


def _outcome(test: CodeType, names: dict[str, Any], variables: dict[str, Any]) -> bool | None:
    try:
        return bool(eval(test, names, variables))
    except Exception:
        return None


def _tests(slot: Slot, kinds: Kinds) -> Iterator[str]:
    line = slot.get().lineno
    numbers = _operands(slot, kinds, "number")
    texts = _operands(slot, kinds, "text")
    yield from kinds.variables(line, {"truth"})
    for name in kinds.variables(line, SIZED):
        yield f"len({name}) == 0"
    for name in kinds.variables(line, {"other"}):
        yield f"{name} is None"
    for number in numbers:
        yield f"{number} < 0"
        yield f"{number} > 0"
        yield f"np.isnan({number})"
    for first, second in combinations(numbers, 2):
        for sign in ("==", "<", ">"):
            yield f"{first} {sign} {second}"
    for first, second in combinations(texts, 2):
        yield f"{first} == {second}"
        yield f"len({first}) == len({second})"
    for item in numbers + texts:
        for container in kinds.variables(line, {"list", "dict", "set"}):
            yield f"{item} in {container}"
        for container in kinds.variables(line, {"dict"}):
            yield f"{item} in {container}.values()"


def _operands(slot: Slot, kinds: Kinds, kind: str) -> list[str]:
    """The variables of one kind that a place could read, and the entries and sums that are written there.

    A call may change something, so none is made again.
    """
    operands = list(kinds.variables(slot.get().lineno, {kind}))
    nearby = slot.parent if slot.field == "test" else slot.get()
    for node in ast.walk(nearby):
        if isinstance(node, (ast.Subscript, ast.BinOp)) and kinds.of(node) == {kind} and not has_a_call(node):
            operands.append(f"({ast.unparse(node)})")
    return list(dict.fromkeys(operands))[:MAX_OPERANDS]

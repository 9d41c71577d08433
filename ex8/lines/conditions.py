"""Edits that supply a test which is left out: one more in a condition, or one that guards a step.

There are hundreds of simple tests that a line could make. So one run notes what each would come to, each time that the
line is reached. A test is worth an edit only if it changes the first case that fails, and none of those that pass.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from typing import Any

from ex8.judging.key import Case, Key
from ex8.lines.budget import OutOfSteps, is_counting
from ex8.lines.editable import EditableCopy
from ex8.lines.edits import Change, Edit, Slot, call_to, copy_with, filled, has_an_effect, slots
from ex8.lines.kinds import SIZED, Kinds
from ex8.lines.screening import STEPS_IN_A_CALL

LEFT_OUT = "Look at whether this condition covers every case."
UNGUARDED = "Look at whether this should happen in every case."
MAX_VISITS = 60  # to one place, on one case
MAX_OPERANDS = 10  # of one kind


@dataclass
class _Place:
    """A condition, or a statement, which counts as a condition that is always true."""

    slot: Slot
    tests: list[str]
    visits: dict[Case, list[tuple[bool, list[bool | None]]]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        self.codes = [compile(test, "<test>", "eval") for test in self.tests]

    def worthwhile(self, truth: bool, failing: Case) -> Iterator[str]:
        """The tests that come true on some of the visits at which the condition is `truth`, one for each such set."""
        seen = set()
        for number, test in enumerate(self.tests):
            for wanted, text in ((True, test), (False, f"not ({test})")):
                hits = frozenset(
                    (case.number, turn)
                    for case, visits in self.visits.items()
                    for turn, (was, outcomes) in enumerate(visits)
                    if was == truth and outcomes[number] == wanted
                )
                if hits and hits not in seen and min(hits)[0] == failing.number:
                    seen.add(hits)
                    yield text


class Conditions:
    """Of one function. `failing` is the first case that fails."""

    def __init__(self, code: EditableCopy, function: ast.FunctionDef, name: str, key: Key, kinds: Kinds, failing: Case):
        self._code = code
        self._function = function
        self._name = name
        self._key = key
        self._kinds = kinds
        self._failing = failing

    def lacking_a_test(self) -> Iterator[Edit]:
        """`j <= i` for `j <= i and j < length`."""
        for place in self._watched([slot for slot in slots(self._function) if self._is_a_condition(slot)]):
            condition = place.slot.get()
            for truth, template in ((True, "_ and not ({})"), (False, "_ or ({})")):
                for test in place.worthwhile(truth, self._failing):
                    longer = filled(template.format(test), condition)
                    yield Edit((condition.lineno,), LEFT_OUT, [Change(place.slot, longer)])

    def unguarded_blocks(self) -> Iterator[Edit]:
        """A turn of a loop that should be skipped, or a call that should be refused."""
        starts = []
        for node in ast.walk(self._function):
            if isinstance(node, (ast.For, ast.While, ast.FunctionDef)):
                has_a_docstring = isinstance(node, ast.FunctionDef) and ast.get_docstring(node) and len(node.body) > 1
                starts.append(Slot(node, "body", 1 if has_a_docstring else 0))
        yield from self._guards_at(starts)

    def unguarded_steps(self) -> Iterator[Edit]:
        """A step that should sometimes be skipped, alone or with the rest of its block."""
        yield from self._guards_at([slot for slot in slots(self._function) if self._is_a_step(slot)])

    def _guards_at(self, statements: list[Slot]) -> Iterator[Edit]:
        for place in self._watched(statements):
            block = Slot(place.slot.parent, place.slot.field)
            body = block.get()
            index = place.slot.index or 0
            for test in place.worthwhile(True, self._failing):
                for instead, end in (("pass", index + 1), ("pass", len(body)), ("raise ValueError", len(body))):
                    [guard] = ast.parse(f"if {test}: {instead}").body
                    guarded = [*body[:index], copy_with(guard, orelse=body[index:end]), *body[end:]]
                    yield Edit((body[index].lineno,), UNGUARDED, [Change(block, guarded)])

    def _is_a_condition(self, slot: Slot) -> bool:
        node = slot.get()
        if not isinstance(node, ast.expr) or is_counting(node) or not self._kinds.has_run(node):
            return False
        if slot.field == "test":
            return True
        is_whole = isinstance(slot.parent, ast.Return) or isinstance(node, (ast.Compare, ast.BoolOp))
        return is_whole and self._kinds.of(node) == {"truth"} and not isinstance(slot.parent, ast.BoolOp)

    def _is_a_step(self, slot: Slot) -> bool:
        node = slot.get()
        return isinstance(node, ast.stmt) and (has_an_effect(node) or isinstance(node, (ast.For, ast.While)))

    def _watched(self, places_at: list[Slot]) -> list[_Place]:
        places = [_Place(slot, list(_tests(slot, self._kinds))) for slot in places_at]
        changes = []
        for number, slot in reversed(list(enumerate(places_at))):
            node = slot.get()
            if isinstance(node, ast.stmt):
                report = call_to("_reached", ast.Constant(number), ast.Constant(True), call_to("locals"))
                changes.append(Change(slot, ast.If(report, [node], [])))
            else:
                changes.append(Change(slot, call_to("_reached", ast.Constant(number), node, call_to("locals"))))
        with self._code.edited([(self._function, Edit((), "", changes))]):
            for case in dict.fromkeys([*self._key.ordinary, self._failing]):
                self._code.names["_reached"] = partial(self._reached, places, case)
                with suppress(Exception, OutOfSteps):
                    self._code.call(self._name, self._key.task, case.inputs, STEPS_IN_A_CALL, thin=True)
        return places

    def _reached(self, places: list[_Place], case: Case, number: int, value: Any, variables: dict[str, Any]) -> Any:
        place = places[number]
        if len(place.visits[case]) < MAX_VISITS:
            outcomes: list[bool | None] = []
            for code in place.codes:
                try:
                    outcomes.append(bool(eval(code, self._code.names, variables)))
                except Exception:
                    outcomes.append(None)
            place.visits[case].append((bool(value), outcomes))
        return value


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
        yield from (f"{number} < 0", f"{number} > 0", f"{number} != {number}")
    for first, second in combinations(numbers, 2):
        yield from (f"{first} {sign} {second}" for sign in ("==", "<", ">"))
    for first, second in combinations(texts, 2):
        yield from (f"{first} == {second}", f"len({first}) == len({second})")
    for item in numbers + texts:
        for container in kinds.variables(line, {"list", "dict", "set"}):
            yield f"{item} in {container}"
        for container in kinds.variables(line, {"dict"}):
            yield f"{item} in {container}.values()"


def _operands(slot: Slot, kinds: Kinds, kind: str) -> list[str]:
    """The variables of one kind that a place could read, and the entries and sums that are written there."""
    statement = slot.parent if slot.field == "test" else slot.get()
    written = []
    for node in ast.walk(statement):
        has_a_call = any(isinstance(inner, ast.Call) for inner in ast.walk(node))
        if isinstance(node, (ast.Subscript, ast.BinOp)) and kinds.of(node) == {kind} and not has_a_call:
            written.append(f"({ast.unparse(node)})")
    return list(dict.fromkeys(kinds.variables(slot.get().lineno, {kind}) + written))[:MAX_OPERANDS]

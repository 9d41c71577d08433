"""Edits that supply a test which is left out: one more in a condition, or one that guards a step."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from ex8.judging.key import Case, Key
from ex8.lines.budget import OutOfSteps, is_counting
from ex8.lines.editable import EditableCopy
from ex8.lines.edits import Change, Edit, Slot, call_to, copy_with, filled, has_an_effect, slots
from ex8.lines.guesses import Guesses
from ex8.lines.kinds import Kinds
from ex8.lines.screening import STEPS_IN_A_CALL

LEFT_OUT = "Look at whether this condition covers every case."
UNGUARDED = "Look at whether this should happen in every case."
WAYS_OUT = ("pass", "raise ValueError", "return False", "return 0")


@dataclass
class Conditions:
    """For one function, which the task `name` runs."""

    code: EditableCopy
    function: ast.FunctionDef
    kinds: Kinds
    name: str
    key: Key
    first_failure: Case

    def lacking_a_test(self) -> Iterator[Edit]:
        """`j <= i` for `j <= i and j < length`."""
        for guesses in self._guesses_at(list(filter(self._is_a_condition, slots(self.function)))):
            condition = guesses.slot.get()
            for truth, template in ((True, "_ and not ({})"), (False, "_ or ({})")):
                for test in guesses.worthwhile(truth, self.first_failure.number):
                    longer = filled(template.format(test), condition)
                    yield Edit((condition.lineno,), LEFT_OUT, [Change(guesses.slot, longer)])

    def unguarded_blocks(self) -> Iterator[Edit]:
        """A turn of a loop that should be skipped, or a call that should be refused."""
        has_a_docstring = ast.get_docstring(self.function) and len(self.function.body) > 1
        starts = [Slot(self.function, "body", 1 if has_a_docstring else 0)]
        for node in ast.walk(self.function):
            if isinstance(node, (ast.For, ast.While)):
                starts.append(Slot(node, "body", 0))
        yield from self._guards_at(starts)

    def unguarded_steps(self) -> Iterator[Edit]:
        """A step that should sometimes be skipped, alone or with the rest of its block."""
        yield from self._guards_at(list(filter(_is_a_step, slots(self.function))))

    def _guards_at(self, statements: list[Slot]) -> Iterator[Edit]:
        for guesses in self._guesses_at(statements):
            for test in guesses.worthwhile(True, self.first_failure.number):
                yield from _guarded(guesses.slot, test)

    def _is_a_condition(self, slot: Slot) -> bool:
        node = slot.get()
        if not self.kinds.has_run(node) or is_counting(node):
            return False
        if slot.field == "test":
            return True
        if self.kinds.of(node) != {"truth"} or isinstance(slot.parent, ast.BoolOp):
            return False
        return isinstance(node, (ast.Compare, ast.BoolOp)) or isinstance(slot.parent, ast.Return)

    def _guesses_at(self, places: list[Slot]) -> list[Guesses]:
        """It runs the code on each case, with these places reporting when they are reached."""
        all_guesses = [Guesses(slot, self.kinds) for slot in places]
        changes = [_reporting(slot, number) for number, slot in enumerate(places)]
        with self.code.edited([(self.function, Edit((), "", changes))]):
            for case in dict.fromkeys([*self.key.ordinary, self.first_failure]):
                self.code.names["_reached"] = partial(self._reached, all_guesses, case)
                with suppress(Exception, OutOfSteps):
                    self.code.call(self.name, self.key.task, case.inputs, STEPS_IN_A_CALL, thin=True)
        return all_guesses

    def _reached(self, all_guesses: list[Guesses], case: Case, number: int, value: Any, variables: Any) -> Any:
        all_guesses[number].note(case.number, bool(value), self.code.names, variables)
        return value


def _is_a_step(slot: Slot) -> bool:
    node = slot.get()
    return isinstance(node, (ast.For, ast.While)) or has_an_effect(node)


def _reporting(slot: Slot, number: int) -> Change:
    """`x < y` becomes `_reached(7, x < y, locals())`, and a statement goes under `if _reached(7, True, locals()):`."""
    node = slot.get()
    if isinstance(node, ast.expr):
        return Change(slot, call_to("_reached", ast.Constant(number), node, call_to("locals")))
    report = call_to("_reached", ast.Constant(number), ast.Constant(True), call_to("locals"))
    return Change(slot, ast.If(report, [node], []))


def _guarded(slot: Slot, test: str) -> Iterator[Edit]:
    """When the test is true, the statement is skipped, or the rest of its block gives way to some way out."""
    statement = slot.get()
    lines = (statement.lineno,)
    yield Edit(lines, UNGUARDED, [Change(slot, _unless(test, "pass", [statement]))])

    block = Slot(slot.parent, slot.field)
    before = block.get()[: slot.index]
    rest = block.get()[slot.index :]
    for way_out in WAYS_OUT:
        yield Edit(lines, UNGUARDED, [Change(block, [*before, _unless(test, way_out, rest)])])


def _unless(test: str, instead: str, statements: list[ast.stmt]) -> ast.If:
    [guard] = ast.parse(f"if {test}: {instead}").body
    return copy_with(guard, orelse=statements)

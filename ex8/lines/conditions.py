"""Edits that supply a test which is left out of a condition, as in `j <= i` for `j <= i and j < length`."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from ex8.judging.key import Case, Key
from ex8.lines.budget import OutOfSteps, is_counting
from ex8.lines.editable import EditableCopy
from ex8.lines.edits import Change, Edit, Slot, call_to, filled, slots
from ex8.lines.guesses import Guesses
from ex8.lines.kinds import Kinds
from ex8.lines.screening import STEPS_IN_A_CALL

LEFT_OUT = "Look at whether this condition covers every case."
LONGER = {True: "_ and not ({})", False: "_ or ({})"}  # by the truth that the test overturns


@dataclass
class Conditions:
    """Those of one function, which the task `name` runs."""

    code: EditableCopy
    function: ast.FunctionDef
    kinds: Kinds
    name: str
    key: Key
    first_failure: Case

    def lacking_a_test(self) -> Iterator[Edit]:
        for guesses in self._guesses():
            condition = guesses.slot.get()
            for truth, template in LONGER.items():
                for test in guesses.worthwhile(truth, self.first_failure.number):
                    longer = filled(template.format(test), condition)
                    yield Edit((condition.lineno,), LEFT_OUT, [Change(guesses.slot, longer)])

    def _is_a_condition(self, slot: Slot) -> bool:
        node = slot.get()
        if not self.kinds.has_run(node) or is_counting(node):
            return False
        if slot.field == "test":
            return True
        if self.kinds.of(node) != {"truth"} or isinstance(slot.parent, ast.BoolOp):
            return False
        return isinstance(node, (ast.Compare, ast.BoolOp)) or isinstance(slot.parent, ast.Return)

    def _guesses(self) -> list[Guesses]:
        """It runs the code on each case, with each `x < y` made into `_reached(7, x < y, locals())`."""
        all_guesses = []
        changes = []
        for number, slot in enumerate(filter(self._is_a_condition, slots(self.function))):
            all_guesses.append(Guesses(slot, self.kinds))
            changes.append(Change(slot, call_to("_reached", ast.Constant(number), slot.get(), call_to("locals"))))
        if not changes:
            return []
        with self.code.edited([(self.function, Edit((), "", changes))]):
            for case in dict.fromkeys([*self.key.ordinary, self.first_failure]):
                self.code.names["_reached"] = partial(self._reached, all_guesses, case)
                with suppress(Exception, OutOfSteps):
                    self.code.call(self.name, self.key.task, case.inputs, STEPS_IN_A_CALL, thin=True)
        return all_guesses

    def _reached(self, all_guesses: list[Guesses], case: Case, number: int, value: Any, variables: Any) -> Any:
        all_guesses[number].note(case.number, bool(value), self.code.names, variables)
        return value

"""Calls a copy of a function, and notes what each line computed, and from which other lines."""

import ast
import copy
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np

from ex8.calling.answers import Failure
from ex8.calling.using import copied, results_of
from ex8.lines.budget import OutOfSteps
from ex8.lines.edits import run_statement
from ex8.lines.source import Excerpt, parsed
from ex8.lines.watching import RETURNED, Step, Watcher
from ex8.parts import Inputs, Task
from ex8.values.whole import plain

MAX_SIZE = 10_000  # numbers in a value that is worth keeping
Variable = tuple[str, str]  # a function's name, and the name of a variable in it


class Recording:
    """The student's functions, rewritten to report their values. Its public attributes describe the latest call."""

    def __init__(self, excerpts: list[Excerpt], names: dict[str, Any], in_detail: bool = False) -> None:
        """`names` are the notebook's. `in_detail` notes only values, but those of each piece of a line too."""
        self.values: dict[Step, list[Any]] = defaultdict(list)  # in the order in which the steps first ran
        self.needs: dict[Step, set[Step]] = defaultdict(set)  # the steps that each one took its inputs from
        self.set_by: dict[Variable, set[Step]] = defaultdict(set)  # the steps that made each variable's value
        self.final_values: dict[Variable, Any] = {}  # each numeric variable, as its function ended
        self.changed_argument_at: Step | None = None  # the first step that wrote into an argument

        self._in_detail = in_detail
        self._globals: dict[str, Any] = names | {"_saw": self._saw, "_left": self._left, "_before": self._before}
        watcher = Watcher(in_detail)
        self._steps = watcher.steps
        for excerpt in excerpts:
            for statement in parsed(excerpt):
                if isinstance(statement, ast.FunctionDef):
                    statement.decorator_list = []
                    watcher.watch(statement, excerpt)
                with suppress(Exception):  # the function may well do without it
                    run_statement(ast.fix_missing_locations(statement), self._globals)

    def call(self, name: str, inputs: Inputs, steps: int = 50_000) -> Any:
        """Call the function `name`, and give what it returns. After that many steps it raises OutOfSteps."""
        self._start(inputs, steps)
        return self._globals[name](*self._arguments.values())

    def results(self, name: str, task: Task, inputs: Inputs, steps: int = 50_000) -> list[Any]:
        """As `call`, but it gives the task's results, as plain values."""
        self._start(inputs, steps)
        results = results_of(self._globals[name], task, self._arguments)
        if isinstance(results, Failure):
            raise ValueError("the wrong number of results")
        return [plain(result) for result in results]

    def _start(self, inputs: Inputs, steps: int) -> None:
        self.values = defaultdict(list)
        self.needs = defaultdict(set)
        self.set_by = defaultdict(set)
        self.final_values = {}
        self.changed_argument_at = None
        self._steps_left = steps
        self._latest: Step | None = None
        self._inputs = inputs
        self._arguments = copied(inputs)

    def _before(self, number: int) -> int:
        """Runs before a step computes its value. By then the step before it has stored what it computed."""
        latest = self._latest
        if latest and latest.adds_to and not self.changed_argument_at and self._an_argument_has_changed():
            self.changed_argument_at = latest
        return number

    def _saw(self, number: int, value: Any) -> Any:
        """Runs when a step has computed its value."""
        self._steps_left -= 1
        if self._steps_left < 0:
            raise OutOfSteps
        step = self._steps[number]
        if not self._in_detail:
            self._note_sources(step)
        self.values[step].append(_snapshot(value))
        return value

    def _left(self, scope: str, value: Any, variables: dict[str, Any]) -> Any:
        """Runs when a function returns."""
        for name, held in variables.items():
            if isinstance(held, (np.ndarray, np.number, float, int)):
                self.final_values[scope, name] = held
        return value

    def _an_argument_has_changed(self) -> bool:
        for name, before in self._inputs.items():
            if isinstance(before, np.ndarray) and before.tobytes() != self._arguments[name].tobytes():
                return True
        return False

    def _note_sources(self, step: Step) -> None:
        self._latest = step
        needs = self.needs[step]
        needs.update(step.guards)
        for name in step.reads:  # it is a variable of this function, or else a helper that is called
            needs |= self.set_by[step.scope, name]
            needs |= self.set_by[name, RETURNED]
        for name in step.replaces:
            self.set_by[step.scope, name] = {step}
        for name in step.adds_to:
            setters = self.set_by[step.scope, name]
            if setters or name == RETURNED:  # a name that no step has set may be a module, as in plt.plot(x)
                setters.add(step)


def _snapshot(value: Any) -> Any:
    """The value as it is now, whatever later lines do to it. NaN stands for one that is too long, or not numbers."""
    if isinstance(value, (int, float, np.generic)):
        return value
    if isinstance(value, (np.ndarray, list, tuple)) and len(value) <= MAX_SIZE:
        return copy.copy(value)
    return np.nan

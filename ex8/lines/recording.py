"""Calls a copy of the student's code, and notes what each line computed, and from which other lines."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ex8.calling.using import changed_arguments, copied, plain_results
from ex8.lines.budget import OutOfSteps
from ex8.lines.edits import as_a_def, compiled, functions_of
from ex8.lines.modules import took_over
from ex8.lines.pure import Definition
from ex8.lines.source import Excerpt, parsed
from ex8.lines.watching import ATTRIBUTE, RETURNED, Step, Watcher
from ex8.parts import Inputs, Task
from ex8.values.others import Other
from ex8.values.whole import live, plain

MAX_STEPS = 20_000  # in one call
MAX_SIZE = 10_000  # entries in a value that is worth keeping
OPAQUE = Other("no plain value")
USAGE = "the check"  # the place of a usage's lines
Variable = tuple[str, str]  # a function's name, and the name of a variable in it


class Recording:
    """The student's code, rewritten to report its values. Its public attributes describe the latest call."""

    def __init__(
        self, excerpts: list[Excerpt], names: dict[str, Any], in_detail: bool = False, unwatched: Set[str] = frozenset()
    ) -> None:
        """`names` are the notebook's. `in_detail` notes only values, but those of each piece of a line too."""
        self.values: dict[Step, list[Any]] = defaultdict(list)  # in the order in which the steps first ran
        self.needs: dict[Step, set[Step]] = defaultdict(set)  # the steps that each one took its inputs from
        self.set_by: dict[Variable, set[Step]] = defaultdict(set)  # the steps that made each variable's value
        self.final_values: dict[Variable, Any] = {}  # each variable, as its function ended
        self.changed_argument_at: Step | None = None  # the first step that wrote into an argument

        self._in_detail = in_detail
        self._task: Task | None = None
        self._forced: tuple[Step, Iterator[Any]] | None = None
        self._definitions = []
        self._globals: dict[str, Any] = names | {"_saw": self._saw, "_left": self._left, "_before": self._before}
        watcher = Watcher(in_detail)
        self._steps = watcher.steps
        for excerpt in excerpts:
            for statement in map(as_a_def, parsed(excerpt)):
                if took_over(statement, excerpts, self._globals):
                    continue
                if isinstance(statement, Definition) and statement.name not in unwatched:
                    _watch(statement, excerpt, watcher)
                with suppress(Exception):  # the function may well do without it
                    code = compiled(ast.fix_missing_locations(statement))
                    exec(code, self._globals)
                    if isinstance(statement, Definition):
                        self._definitions.append(code)

    def call(self, name: str, inputs: Inputs, steps: int = MAX_STEPS) -> Any:
        """Call the function `name`, and give what it returns. After that many steps it raises OutOfSteps."""
        self._start(inputs, steps)
        return self._globals[name](*self._arguments.values())

    def results(self, name: str, task: Task, inputs: Inputs, steps: int = MAX_STEPS) -> tuple[Any, ...]:
        """As `call`, but it gives the task's results as plain values. A usage must be among the excerpts."""
        self._task = task
        self._start(inputs, steps)
        return self._results(name, task)

    def results_with(self, step: Step, values: list[Any], name: str, task: Task, inputs: Inputs) -> tuple[Any, ...]:
        """The results if a step gave these values in turn, in place of its own. Nothing is noted."""
        self._define_afresh()
        self._steps_left = MAX_STEPS
        self._arguments = copied(inputs)
        self._forced = step, map(live, values)
        try:
            return self._results(name, task)
        finally:
            self._forced = None

    def _results(self, name: str, task: Task) -> tuple[Any, ...]:
        if task.usage:
            self._globals[task.name] = self._globals[name]
            name = task.called
        return plain_results(self._globals[name], replace(task, usage=None), self._arguments)

    def _define_afresh(self) -> None:
        """So that nothing is left in a class or a default argument from the last call."""
        for code in self._definitions:
            exec(code, self._globals)

    def _start(self, inputs: Inputs, steps: int) -> None:
        self._define_afresh()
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
        if not self._forced:
            self._look_at_the_arguments()
        return number

    def _saw(self, number: int, value: Any) -> Any:
        """Runs when a step has computed its value."""
        self._steps_left -= 1
        if self._steps_left < 0:
            raise OutOfSteps
        step = self._steps[number]
        if self._forced:
            forced_step, values = self._forced
            return next(values) if step is forced_step else value
        if step.excerpt.place == USAGE:  # a method that has no `return` has just ended
            self._look_at_the_arguments()
        if not self._in_detail:
            self._note_sources(step)
        self.values[step].append(_snapshot(value))
        return value

    def _left(self, scope: str, value: Any, variables: dict[str, Any]) -> Any:
        """Runs when a function returns."""
        if self._forced:
            return value
        self._look_at_the_arguments()
        for name, held in variables.items():
            if self._in_detail or len(self.set_by[scope, name]) > 1:
                self.final_values[scope, name] = _snapshot(held)
        return value

    def _look_at_the_arguments(self) -> None:
        latest = self._latest
        if not latest or not latest.may_write or self.changed_argument_at or not self._task:
            return
        if changed_arguments(self._task, self._inputs, self._arguments):
            self.changed_argument_at = latest

    def _note_sources(self, step: Step) -> None:
        self._latest = step
        needs = self.needs[step]
        needs.update(step.guards)
        for name in step.reads:  # it is a variable, or else a helper or a method that is called
            needs |= self.set_by[_variable(step, name)]
            needs |= self.set_by[name.removeprefix(ATTRIBUTE), RETURNED]
        for name in step.replaces:
            self.set_by[_variable(step, name)] = {step}
        for name in step.adds_to:
            setters = self.set_by[_variable(step, name)]
            if setters or step.may_start(name):  # a name that no step has set may be a module, as in plt.plot(x)
                setters.add(step)


def _watch(definition: Definition, excerpt: Excerpt, watcher: Watcher) -> None:
    if isinstance(definition, ast.FunctionDef):
        definition.decorator_list = []
    for function in functions_of(definition):
        watcher.watch(function, excerpt)


def _variable(step: Step, name: str) -> Variable:
    """An attribute outlives the call that sets it, so it belongs to no function."""
    if name.startswith(ATTRIBUTE):
        return "", name
    return step.scope, name


def _snapshot(value: Any) -> Any:
    """The value as it is now, whatever later lines do to it. OPAQUE stands for one that is too long, or not plain."""
    if isinstance(value, (int, float, np.generic)):
        return value
    if isinstance(value, np.ndarray) and value.dtype != object:
        return value.copy() if value.size <= MAX_SIZE else OPAQUE
    kept = plain(value, MAX_SIZE)
    return OPAQUE if isinstance(kept, Other) else kept

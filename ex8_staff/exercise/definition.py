"""What an exercise.py is written with. docs/authoring.md is its manual."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ex8.judging.key import Edge as Edge
from ex8.judging.key import Hook
from ex8.judging.keyfile import ExerciseKey
from ex8.parts import Part, PartId, Task, WrittenQuestion
from ex8_staff.exercise.function import Decorated, Function
from ex8_staff.exercise.tasks import Names, function_task, usage_task, variable_task

Register = Callable[[Hook], Function]


@dataclass(eq=False)
class Exercise:
    """An exercise's definition. An exercise.py starts with `exercise = Exercise("week3", "Linear regression")`."""

    name: str  # of the notebook, the handout and nbgrader's assignment
    title: str
    gives: Sequence[str] | dict[str, Path] = ()  # files and folders for the handout: beside exercise.py, or by place
    column: str = ""  # a pattern for its title in a gradebook, if that holds neither its name nor its title
    fetch_data: Hook | None = None  # what `ex8 data` runs
    home: Path | None = None  # where `ex8 build` writes, and its config lies, if not beside exercise.py
    pure: Sequence[str] = ()  # given functions that only compute, as in "utils.scale": edits may be tried near them
    uses: Sequence[str] = ()  # files and folders for a course's copy, besides those that it is seen to open
    questions: dict[str, WrittenQuestion] = field(default_factory=dict, init=False)
    rubrics: dict[str, list[str]] = field(default_factory=dict, init=False)
    functions: dict[str, Function] = field(default_factory=dict, init=False)
    generators: list[Hook] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w-]*", self.name):
            raise ValueError(f"an exercise's name is for files, so it has only letters, digits, _ and -: {self.name!r}")
        if isinstance(self.gives, str):
            self.gives = [self.gives]

    def function(self, returns: Names = (), *, may_change: Names = (), changes: Names = ()) -> Register:
        """Decorates the solution to a function that students write. `returns` names its results, one or many.

        It may alter only the arguments in `may_change` and `changes`. The final values of the second are results too.
        """
        if callable(returns):
            raise ValueError('name the results, as in @exercise.function(returns="J")')

        def register(solution: Hook) -> Function:
            return self._add(Function(function_task(solution, returns, may_change, changes), solution))

        return register

    def usage(self, answer: Any, returns: Names = (), *, may_change: Names = (), changes: Names = ()) -> Register:
        """Decorates a few lines that use `answer`, a class or a function that students write, and return plain values.

        They go to students, and run there with the student's own in its place.
        """
        if isinstance(answer, Function):
            answer = answer.solution

        def register(lines: Hook) -> Function:
            return self._add(Function(usage_task(answer, lines, returns, may_change, changes), answer, lines))

        return register

    def variable(self, name: str, value: Any) -> Function:
        """Ask for a variable of this name and value, as in `exercise.variable("total", 42).part(1, "Total", 5)`."""
        return self._add(Function(variable_task(name), value))

    def _add(self, function: Function) -> Function:
        earlier = self.functions.get(function.task.id)
        if earlier and earlier.task.parts:
            raise ValueError(f"{function.task.called} is defined twice, and its first parts would be lost")
        self.functions[function.task.id] = function
        return function

    def question(self, name: str, title: str, points: float, rubric: Sequence[str]) -> None:
        """Add a written question, named as in "q1". Each line of its rubric earns an equal share of the points."""
        has_a_name = re.fullmatch(r"q\d{1,3}", name)
        has_a_rubric = rubric and not isinstance(rubric, str)
        if not (has_a_name and has_a_rubric and points >= 0):
            raise ValueError('a question is written as in question("q1", "Overfitting", 4, ["Says why …", "Names …"])')
        self.questions[name] = WrittenQuestion(name, title, points)
        self.rubrics[name] = list(rubric)

    def generates(self, hook: Decorated) -> Decorated:
        """Decorates a generator that yields further paths, each with its bytes, for `ex8 build` to write."""
        self.generators.append(hook)
        return hook

    @property
    def tasks(self) -> dict[str, Task]:
        """What students are asked for, by id. One with no part is not asked for."""
        return {name: function.task for name, function in self.functions.items() if function.task.parts}

    @property
    def answers(self) -> list[str]:
        """The names of the functions, classes and variables that students write."""
        return list(dict.fromkeys(task.name for task in self.tasks.values()))

    @property
    def parts(self) -> dict[int, Part]:
        """The parts of all the functions, in the order of their numbers."""
        found: list[Part] = []
        for task in self.tasks.values():
            found += task.parts
        found.sort(key=lambda part: part.number)
        return {part.number: part for part in found}

    @property
    def marked(self) -> dict[PartId, Part | WrittenQuestion]:
        """All that can have points: the parts, and then the written questions."""
        return dict([*self.parts.items(), *self.questions.items()])

    def draw(self, seed: str) -> ExerciseKey:
        """A key for each task, with the cases that this seed gives."""
        keys = {name: self.functions[name].draw(seed) for name in self.tasks}
        return ExerciseKey(self.name, keys, self.fetch_data)

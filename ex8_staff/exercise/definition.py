"""What an exercise.py is written with. docs/authoring.md is its manual."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ex8.judging.key import Edge as Edge
from ex8.judging.key import Hook
from ex8.judging.keyfile import ExerciseKey
from ex8.parts import Part, PartId, Task, WrittenQuestion
from ex8_staff.exercise.function import Decorated, Function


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

    def function(self, returns: str | Sequence[str]) -> Callable[[Hook], Function]:
        """Decorates the solution to a function that students write. `returns` names its results, one or many."""
        if callable(returns):
            raise ValueError('name the results, as in @exercise.function(returns="J")')
        names = [returns] if isinstance(returns, str) else returns

        def register(solution: Hook) -> Function:
            function = Function(solution, names)
            self.functions[solution.__name__] = function
            return function

        return register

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
        """The functions that students must write, by name. One with no part is not asked for."""
        return {name: function.task for name, function in self.functions.items() if function.task.parts}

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
        """A key for each function, with the cases that this seed gives."""
        keys = {name: self.functions[name].draw(seed) for name in self.tasks}
        return ExerciseKey(self.name, keys, self.fetch_data)

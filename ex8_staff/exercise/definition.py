"""What an exercise.py is written with. docs/authoring.md is its manual."""

import hashlib
import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from traceback import extract_tb
from typing import Any, TypeVar

import numpy as np

from ex8.calling.answers import MAX_NUMBERS, condensed, copied
from ex8.english import listed
from ex8.errors import Ex8Error
from ex8.judging.key import Case, Hook, Key, Mistake, Outputs, Term, call_with
from ex8.judging.key import Edge as Edge
from ex8.judging.keyfile import ExerciseKey
from ex8.parts import Inputs, Part, PartId, Task, WrittenQuestion

Decorated = TypeVar("Decorated", bound=Hook)
LABELLED_TYPES = ("Series", "DataFrame", "DataArray")


class Function:
    """A function that students write. Calling it calls the solution."""

    def __init__(self, solution: Hook, returns: Sequence[str]) -> None:
        self.solution, self._signature = solution, inspect.signature(solution)
        self.task = Task(solution.__name__, tuple(self._signature.parameters), tuple(returns))
        self.mistakes: list[Mistake] = []
        self.traits: dict[str, Hook] = {}
        self.hints: dict[str, str] = {}
        self._terms: list[Term] = []
        self._hooks: dict[str, Hook] = {}
        self._generators: list[Hook] = []
        self._when: dict[int, Hook] = {}
        self._facts: Hook | None = None
        self._on_paper: Hook | None = None

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.solution(*arguments, **named)

    def part(
        self,
        number: int,
        title: str,
        points: float,
        *,
        marks: Sequence[str] = (),
        when: Hook = lambda: True,
        test: Hook | None = None,
        hint: str = "",
        deeper: str = "",
    ) -> None:
        names = [marks] if isinstance(marks, str) else marks or self.task.outputs
        if not (isinstance(number, int) and number > 0 and isinstance(points, (int, float)) and points >= 0):
            raise ValueError('a part has a number from 1 up, a title and its points, as in part(1, "Cost", 40)')
        if unknown := set(names) - set(self.task.outputs):
            raise ValueError(f"{self.task.name} returns {listed(self.task.outputs)}, and no {listed(unknown)}")
        part = Part(number, title, points, self.task.name, tuple(map(self.task.outputs.index, names)), hint, deeper)
        self.task, self._when[number] = replace(self.task, parts=(*self.task.parts, part)), when
        self._hooks |= {f"test {number}": test} if test else {}

    def cases(self, generator: Decorated) -> Decorated:
        self._generators.append(generator)
        return generator

    def mistake(self, cause: str, hint: str = "", deeper: str = "") -> Callable[[Decorated], Decorated]:
        def register(wrong: Decorated) -> Decorated:
            name = wrong.__name__.replace("_", "-")
            self.mistakes.append(Mistake(name, lambda case: self._results(wrong, case.inputs), cause, hint, deeper))
            return wrong

        return register

    def catalogue(
        self, mistakes: Iterable[Mistake], terms: Iterable[Term] = (), *, worked: Hook, gives_facts: bool = False
    ) -> None:
        """Many mistakes and terms at once. Their `outputs` take what `worked` makes of a case's inputs."""

        def on_a_case(outputs: Hook, case: Case) -> Outputs:
            if worked not in case.remembered:
                case.remembered[worked] = worked(case.inputs)
            return outputs(case.remembered[worked])

        self.mistakes += [replace(m, outputs=partial(on_a_case, m.outputs), gives_facts=gives_facts) for m in mistakes]
        self._terms += [replace(term, outputs=partial(on_a_case, term.outputs)) for term in terms]

    def facts(self, hook: Decorated) -> Decorated:
        self._facts = hook
        return hook

    def on_paper(self, hook: Decorated) -> Decorated:
        """The hook draws one case that is small enough for a paper check."""
        self._on_paper = hook
        return hook

    def paper_case(self, seed: str) -> Key:
        """A key with that case alone, or else with the first of the others."""
        drawn = self._on_paper(self._random(seed)) if self._on_paper else self.draw(seed).cases[0].inputs
        return Key(self.task, [Case(0, drawn, (), ())], hooks=self._hooks)

    def show(self, hook: Decorated) -> Decorated:
        self._hooks["show"] = hook
        return hook

    def explain(self, hook: Decorated) -> Decorated:
        self._hooks["explain"] = hook
        return hook

    def _random(self, seed: str) -> np.random.RandomState:
        digest = hashlib.sha256(f"{self.task.name} {seed}".encode()).digest()
        return np.random.RandomState(np.frombuffer(digest, "<u4"))  # its stream is the same in every NumPy

    def draw(self, seed: str) -> Key:
        random = self._random(seed)
        with authors_fault(f"The cases of {self.task.name} cannot be drawn"):
            return self.key([case for generator in self._generators for case in generator(random)])

    def key(self, drawn: Iterable[Inputs | tuple[Edge, Inputs]]) -> Key:
        cases: list[Case] = []
        for edge, given in sorted((c if isinstance(c, tuple) else (None, c) for c in drawn), key=lambda c: bool(c[0])):
            (bound := self._signature.bind(**given)).apply_defaults()
            inputs = {name: v.item() if isinstance(v, np.generic) else v for name, v in bound.arguments.items()}
            parts = tuple(number for number, when in self._when.items() if call_with(when, inputs))
            with authors_fault(f"The solution of {self.task.name} fails"):
                expected = self._results(self.solution, inputs, bool(edge))
            facts = self._facts and tuple(np.asarray(fact, float) for fact in call_with(self._facts, inputs))
            cases += [Case(len(cases), inputs, expected, parts, edge, facts or None)] * bool(parts)
        for part in self.task.parts:
            if not any(part.number in case.parts and not case.edge for case in cases):
                raise Ex8Error(f"Part {part.number} has no ordinary case. Add some with @{self.task.name}.cases.")
        return Key(self.task, cases, self.mistakes, self._terms, self._traits_of, self._hooks, self.hints)

    def _traits_of(self, case: Case) -> list[str]:
        if "traits" not in case.remembered:
            held = [trait for trait, holds in self.traits.items() if call_with(holds, case.inputs)]
            case.remembered["traits"] = [case.edge.when, *held] if case.edge else held
        return case.remembered["traits"]

    def _results(self, function: Hook, inputs: Inputs, is_edge: bool = False) -> Outputs:
        results = function(*copied(inputs).values())
        names = self.task.outputs
        if (len(results) if isinstance(results, tuple) else 1) != len(names):
            raise ValueError(f"{function.__name__} should return just {listed(names)}; `returns` names every result")
        if labelled := _labelled_type(results):
            code = inspect.unwrap(function).__code__
            place = f"{Path(code.co_filename).name}, line {code.co_firstlineno}"
            raise Ex8Error(
                f"{function.__name__} ({place}) returns a {labelled}. Labels are not compared, so numbers under the "
                "wrong ones would pass. Return an array, in an order that the notebook states."
            )
        arrays = tuple(np.asarray(result, float) for result in (results if isinstance(results, tuple) else [results]))
        if not is_edge and any(array.size > MAX_NUMBERS for array in arrays):
            raise ValueError(f"only an Edge case may have a result of over {MAX_NUMBERS:,} numbers")
        return tuple(map(condensed, arrays))


def _labelled_type(value: Any) -> str:
    """The type of any table in the value. It goes by name, since pandas need not be installed."""
    if isinstance(value, (tuple, list)):
        return next(filter(None, map(_labelled_type, value)), "")
    return next((kind.__name__ for kind in type(value).__mro__ if kind.__name__ in LABELLED_TYPES), "")


@dataclass(eq=False)
class Exercise:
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
        if callable(returns):
            raise ValueError('name the results, as in @exercise.function(returns="J")')

        def register(solution: Hook) -> Function:
            self.functions[solution.__name__] = Function(solution, [returns] if isinstance(returns, str) else returns)
            return self.functions[solution.__name__]

        return register

    def question(self, name: str, title: str, points: float, rubric: Sequence[str]) -> None:
        """A written question. Each line of its rubric earns an equal share of the points."""
        if not re.fullmatch(r"q\d{1,3}", name) or isinstance(rubric, str) or not rubric or not points >= 0:
            raise ValueError('a question is written as in question("q1", "Overfitting", 4, ["Says why …", "Names …"])')
        self.questions[name], self.rubrics[name] = WrittenQuestion(name, title, points), list(rubric)

    def generates(self, hook: Decorated) -> Decorated:
        """The hook yields further paths and contents for `ex8 build` to write."""
        self.generators.append(hook)
        return hook

    @property
    def tasks(self) -> dict[str, Task]:
        """A function with no part is not asked for."""
        return {name: function.task for name, function in self.functions.items() if function.task.parts}

    @property
    def parts(self) -> dict[int, Part]:
        found = [part for task in self.tasks.values() for part in task.parts]
        return {part.number: part for part in sorted(found, key=lambda part: part.number)}

    @property
    def marked(self) -> dict[PartId, Part | WrittenQuestion]:
        return dict([*self.parts.items(), *self.questions.items()])

    def draw(self, seed: str) -> ExerciseKey:
        return ExerciseKey(self.name, {name: self.functions[name].draw(seed) for name in self.tasks}, self.fetch_data)


@contextmanager
def authors_fault(what: str) -> Iterator[None]:
    """Turns an error in an exercise's code into a message with the author's own line."""
    try:
        yield
    except Ex8Error:
        raise
    except (Exception, SystemExit) as error:
        cause = error.__cause__ or error
        own = [frame for frame in extract_tb(cause.__traceback__) if Path(frame.filename).name == "exercise.py"]
        place = f" (exercise.py, line {own[-1].lineno})" if own else ""
        raise Ex8Error(f"{what}{place}: {type(cause).__name__}: {cause}") from None

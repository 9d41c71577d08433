"""One task of an exercise: its solution, parts, cases and known mistakes. docs/authoring.md is its manual."""

import hashlib
import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from types import FunctionType
from typing import Any, TypeVar

import numpy as np

from ex8.english import listed
from ex8.errors import Ex8Error
from ex8.judging.key import Case, Edge, Hook, Key, Mistake, Results, Term, call_with
from ex8.parts import Inputs, Part, Task
from ex8_staff.exercise.faults import Unbuildable, authors_fault, current_place
from ex8_staff.exercise.outputs import as_students_get_it, outputs_of
from ex8_staff.exercise.tasks import Names, as_tuple

Decorated = TypeVar("Decorated", bound=Hook)
FINEST_TOLERANCE = 1e-9  # a key's floats have ten digits
Share = float | dict[int, float]  # of each part that a mistake sinks, or by part
Drawn = Inputs | tuple[Edge, Inputs]  # what a generator of cases yields


class Function:
    """A function that students write, a usage of their class, or a variable. Calling it gives the right results."""

    def __init__(self, task: Task, solution: Any, lines: Hook | None = None) -> None:
        self.task = task
        self.solution = solution  # what stands where the student's will
        self.lines = lines  # of a usage
        self.place = current_place()
        self._signature = inspect.Signature() if task.is_variable else inspect.signature(lines or solution)
        self.mistakes: list[Mistake] = []
        self.shares: dict[Mistake, Share] = {}  # of the points, for the known mistakes that earn any
        self.traits: dict[str, Hook] = {}  # words that complete "That happens only when ...", and a test for them
        self.hints: dict[str, str] = {}  # in place of the engine's, by the name of a finding
        self._terms: list[Term] = []
        self._hooks: dict[str, Hook] = {}
        self._generators: list[Hook] = []
        self._when: dict[int, Hook] = {}  # by part: whether a case counts for it
        self._facts: Hook | None = None
        self._on_paper: Hook | None = None

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if self.task.is_variable:
            return self.solution
        return (self.lines or self.solution)(*arguments, **named)

    # What an author writes with

    def part(
        self,
        number: int,
        title: str,
        points: float,
        *,
        marks: Names = (),
        when: Hook = lambda: True,
        test: Hook | None = None,
        hint: str = "",
        deeper: str = "",
        tolerance: float | None = None,
        within: float = 0,
        any_order: bool = False,
        as_it_is: bool = False,
    ) -> None:
        """Add a part, which is won or lost whole, as in `cost.part(1, "Cost", 40)`.

        It marks every result on every case, unless `marks` names some results or `when` picks some cases.
        `test(got, expected)` is for a part with several right answers: it returns True, False or what is wrong.
        With `as_it_is`, it gets results of any type and shape, and numbers are not made into float arrays.
        `hint` is shown with a failure, and `deeper` on request.
        A float may be off by the share `tolerance`, and by the amount `within`. `any_order` frees the order of a
        list's items or a table's rows and columns.
        """
        has_a_number = isinstance(number, int) and number > 0
        has_points = isinstance(points, (int, float)) and points >= 0
        if not (has_a_number and has_points):
            raise ValueError('a part has a number from 1 up, a title and its points, as in part(1, "Cost", 40)')
        if tolerance is not None and not FINEST_TOLERANCE <= tolerance < 1:
            raise ValueError(f"a tolerance is a share of the right number, from {FINEST_TOLERANCE:g} to below 1")
        if not within >= 0:
            raise ValueError("`within` is the amount by which a number may be off")
        usage = self.task.usage.name if self.task.usage else ""
        part = Part(number, title, points, self.task.name, self._indexes_of(marks), hint, deeper, usage)
        part = replace(part, tolerance=tolerance, within=within, any_order=any_order, as_it_is=as_it_is)
        self.task = replace(self.task, parts=(*self.task.parts, part))
        self._when[number] = when
        if test:
            self._hooks[f"test {number}"] = test

    def cases(self, generator: Decorated) -> Decorated:
        """Decorates a generator that takes `random`, a NumPy RandomState, and yields each case's arguments by name.

        For an extreme case it yields `Edge("X is empty"), {...}`.
        """
        if self.task.is_variable:
            raise ValueError(f"{self.task.name} is a variable, so it has no cases")
        self._generators.append(generator)
        return generator

    def mistake(
        self, cause: str, hint: str = "", deeper: str = "", *, share: Share = 0
    ) -> Callable[[Decorated], Decorated]:
        """Decorates a wrong function or class, or a function that returns a variable's wrong value.

        A student whose results match it is told `cause`. In a part where they match on every case, they earn `share`
        of the points: a number from 0 to 1, or one for each part, as in `{3: 0.5, 5: 0.8}`.
        """
        for each in share.values() if isinstance(share, dict) else [share]:
            if not (isinstance(each, (int, float)) and 0 <= each <= 1):
                raise ValueError("a mistake's share is from 0 to 1, as in share=0.5 or share={3: 0.5}")

        def register(wrong: Decorated) -> Decorated:
            def outputs(case: Case) -> Results:
                return self.results_of(wrong() if self.task.is_variable else wrong, case.inputs)

            name = wrong.__name__.replace("_", "-")
            mistake = Mistake(name, outputs, cause, hint, deeper)
            self.mistakes.append(mistake)
            if share:
                self.shares[mistake] = share
            return wrong

        return register

    def catalogue(
        self, mistakes: Iterable[Mistake], terms: Iterable[Term] = (), *, worked: Hook, gives_facts: bool = False
    ) -> None:
        """Add many mistakes and terms at once. Their `outputs` take what `worked` makes of a case's inputs."""

        def on_a_case(outputs: Hook, case: Case) -> Results:
            if worked not in case.remembered:
                case.remembered[worked] = worked(case.inputs)
            return outputs(case.remembered[worked])

        for mistake in mistakes:
            outputs = partial(on_a_case, mistake.outputs)
            self.mistakes.append(replace(mistake, outputs=outputs, gives_facts=gives_facts))
        for term in terms:
            self._terms.append(replace(term, outputs=partial(on_a_case, term.outputs)))

    def facts(self, hook: Decorated) -> Decorated:
        """Decorates a function of a case's arguments. A part's `test` gets its results in place of the solution's."""
        self._facts = hook
        return hook

    def on_paper(self, hook: Decorated) -> Decorated:
        """Decorates a function that takes `random`, and returns one case that is small enough for a paper check."""
        self._on_paper = hook
        return hook

    def show(self, hook: Decorated) -> Decorated:
        """Decorates `hook(name, value)`, which may return an argument or a result as a dict of tables to show."""
        self._hooks["show"] = hook
        return hook

    def explain(self, hook: Decorated) -> Decorated:
        """Decorates a function that says why results are wrong, in place of the engine's diagnosis."""
        self._hooks["explain"] = hook
        return hook

    # What ex8 makes of it

    def draw(self, seed: str) -> Key:
        """A key with the cases that this seed gives."""
        random = self._random(seed)
        with authors_fault(f"The cases of {self.task.called} cannot be drawn", self.place):
            drawn: list[Drawn] = [{}] if self._needs_no_cases else []
            for generator in self._generators:
                drawn += generator(random)
            return self.key(drawn)

    def key(self, drawn: Iterable[Drawn]) -> Key:
        """A key with these cases, the ordinary ones first. One that counts for no part is left out."""
        cases: list[Case] = []
        for edge, given in _ordinary_first(drawn):
            case = self._case(len(cases), given, edge)
            if case.parts:
                cases.append(case)
        for part in self.task.parts:
            if not any(part.number in case.parts and not case.edge for case in cases):
                advice = f"Add some with @{self.task.called}.cases."
                raise Ex8Error(f"Part {part.number}{self.place} has no ordinary case. {advice}")
        self._refuse_shares_of_other_parts()
        return Key(self.task, cases, self.mistakes, self._terms, self._traits_of, self._hooks, self.hints)

    def shares_of(self, part: int) -> dict[Mistake, float]:
        """The known mistakes that earn some of this part, each with its share."""
        shares = {}
        for mistake, share in self.shares.items():
            of_this_part = share.get(part, 0) if isinstance(share, dict) else share
            if of_this_part:
                shares[mistake] = of_this_part
        return shares

    def paper_case(self, seed: str) -> Key:
        """A key with only the `on_paper` case, or else with only the first of the others."""
        inputs = self._on_paper(self._random(seed)) if self._on_paper else self.draw(seed).cases[0].inputs
        return Key(self.task, [Case(0, inputs, results=(), parts=())], hooks=self._hooks)

    @property
    def _needs_no_cases(self) -> bool:
        return not self.task.arguments and not self._generators

    def _refuse_shares_of_other_parts(self) -> None:
        for mistake, share in self.shares.items():
            if isinstance(share, dict) and not share.keys() <= self._when.keys():
                parts = f"{self.task.called}{self.place} has the parts {listed(self._when)}"
                raise Ex8Error(f"The mistake {mistake.name} has a share of another part: {parts}.")

    def results_of(self, answer: Any, inputs: Inputs) -> Results:
        """What the solution, or a wrong one, gives on these arguments."""
        if not self.lines:
            return outputs_of(answer, self.task, inputs)
        names = self.lines.__globals__ | {self.task.name: answer}
        lines = FunctionType(self.lines.__code__, names, closure=self.lines.__closure__)
        return outputs_of(lines, replace(self.task, usage=None), inputs)

    def _indexes_of(self, marks: Names) -> tuple[int, ...]:
        outputs = self.task.outputs
        marks = as_tuple(marks)
        unknown = set(marks) - set(outputs)
        if unknown:
            raise ValueError(f"{self.task.called} returns {listed(outputs)}, and no {listed(unknown)}")
        return tuple(outputs.index(name) for name in marks or outputs)

    def _random(self, seed: str) -> np.random.RandomState:
        digest = hashlib.sha256(f"{self.task.id} {seed}".encode()).digest()
        return np.random.RandomState(np.frombuffer(digest, "<u4"))  # its stream is the same in every NumPy

    def _case(self, number: int, given: Inputs, edge: Edge | None) -> Case:
        inputs = self._all_arguments(given)
        parts = tuple(part for part, when in self._when.items() if call_with(when, inputs))
        with authors_fault(f"The solution of {self.task.called} fails", self.place):
            results = self.results_of(self.solution, inputs)
        facts = None
        if self._facts:
            facts = tuple(np.asarray(fact, float) for fact in call_with(self._facts, inputs))
        return Case(number, inputs, results, parts, edge, facts or None)

    def _all_arguments(self, given: Inputs) -> Inputs:
        """In the signature's order, and with the defaults."""
        if not isinstance(given, dict):
            raise Unbuildable('each must be a dict of arguments by name, as in {"x": 1}')
        bound = self._signature.bind(**given)
        bound.apply_defaults()
        return {name: as_students_get_it(name, value) for name, value in bound.arguments.items()}

    def _traits_of(self, case: Case) -> list[str]:
        if "traits" not in case.remembered:
            traits = [trait for trait, holds in self.traits.items() if call_with(holds, case.inputs)]
            if case.edge:
                traits.insert(0, case.edge.when)
            case.remembered["traits"] = traits
        return case.remembered["traits"]


def _ordinary_first(drawn: Iterable[Drawn]) -> list[tuple[Edge | None, Inputs]]:
    """Each case's arguments, after its edge or None."""
    ordinary = []
    extreme = []
    for item in drawn:
        edge, given = item if isinstance(item, tuple) else (None, item)
        if edge:
            extreme.append((edge, given))
        else:
            ordinary.append((edge, given))
    return [*ordinary, *extreme]

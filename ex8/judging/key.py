"""A key: a function's cases, their right outputs, and the outputs of known mistakes. It holds no solution.

A case is one call: its inputs, and the outputs that the solution gave. An edge case is an extreme one, which catches
answers that are nearly right. A hook is a function that the exercise's author wrote, such as a part's custom test.
"""

import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ex8.calling.answers import inputs_to_json
from ex8.judging.stubs import bare
from ex8.judging.verdict import Finding
from ex8.parts import Array, Inputs, Part, Task
from ex8.values.tables import Table
from ex8.values.whole import as_floats, size_of

LEAST_LIMIT = 2000  # entries that a student's result may have, however small the right one is

Results = tuple[Any, ...]  # a plain value for each of a function's results
Outputs = tuple[Array, ...]  # results that are all numbers
Hook = Callable[..., Any]
Digest = tuple[float, float, float]  # a summary of some numbers: see lines/milestones.py


@dataclass(frozen=True)
class Edge:
    """What is extreme about a case."""

    when: str  # completes "wrong when ..."
    hint: str = ""


@dataclass(frozen=True, eq=False)
class Case:
    """One call of the function, and the parts that it counts for."""

    number: int  # its place in the key
    inputs: Inputs
    results: Results  # the solution's
    parts: tuple[int, ...]
    edge: Edge | None = None
    facts: Outputs | None = None  # what a part's custom test gets in place of `results`
    remembered: dict[object, Any] = field(default_factory=dict)  # a cache of what was worked out from it

    @cached_property
    def expected(self) -> Results:
        """The right results as arrays of floats, for numeric diagnosis. None stands where one is not numbers."""
        return tuple(as_floats(result) for result in self.results)

    def is_a_table(self, output: int) -> bool:
        return isinstance(self.results[output], Table)

    @cached_property
    def limit(self) -> int:
        """The entries that one of a student's results may have. It is round, so that it gives no size away."""
        largest = max(map(size_of, self.results), default=0)
        return LEAST_LIMIT * (1 + 2 * largest // LEAST_LIMIT)


@dataclass(frozen=True, eq=False)
class Mistake:
    """A known way to go wrong. An answer that gives its outputs is told its cause."""

    name: str
    outputs: Callable[[Any], Results]  # on a case
    cause: str  # one sentence, true of any code that gives these numbers. {where} stands for the result that is wrong.
    hint: str = ""  # the idea or the formula, never the code to type
    deeper: str = ""
    unattempted: bool = False  # work that is still to come, not a slip
    gives_facts: bool = False  # in place of results, for a mistake that has several outcomes

    def finding(self, where: str, case: int) -> Finding:
        """What to tell a student whose result `where` shows this mistake, first on that case."""
        finding = Finding(self.name, self.cause, self.hint, self.deeper, where=where)
        if self.unattempted:
            finding.status = "not attempted"
        else:
            finding.case = case
        return finding


@dataclass(frozen=True, eq=False)
class Term:
    """One addend of a right result or, if stray, something that wrong results tend to add."""

    label: str
    outputs: Callable[[Any], Results]
    stray: bool = False


@dataclass(frozen=True)
class StandIn:
    """The values that one step of the solution took on a case, in turn."""

    values: list[Any]
    is_whole: bool  # they are a statement's, and not just a piece's


@dataclass(frozen=True)
class Probe:
    """A case with one number changed, and its right results. It never counts for a mark."""

    case: int
    argument: str
    value: float
    results: Results


@dataclass(frozen=True)
class Key:
    """The ordinary cases come first, from small to large. Mistakes and terms have outputs for those alone."""

    task: Task
    cases: list[Case]
    mistakes: list[Mistake] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    traits: Callable[[Case], list[str]] = lambda case: []  # each completes "That happens only when ..."
    hooks: dict[str, Hook] = field(default_factory=dict)  # "show", "explain", and "test 2" for part 2's custom test
    hints: dict[str, str] = field(default_factory=dict)  # in place of the engine's, by the name of a finding
    stub: frozenset[str] = frozenset()  # the lines that the student was given, without comments or spaces
    milestones: list[list[Digest]] = field(default_factory=list)  # by ordinary case: values on the way to its results
    pure: Sequence[str] = ()  # the handout's functions that only compute, as in "utils.scale"
    stand_ins: Sequence[list[StandIn]] = ()  # by ordinary case: the milestones that are small enough to keep whole
    probes: Sequence[Probe] = ()
    given_names: Sequence[str] = ()  # of the functions and classes in the handout's own cells

    def is_given(self, line: str) -> bool:
        """Whether a line of code is the stub's, and so not the student's work."""
        return bare(line) in self.stub

    def custom_test(self, part: Part) -> Hook | None:
        """The author's test for a part with several right answers."""
        return self.hooks.get(f"test {part.number}")

    @property
    def inputs(self) -> list[Inputs]:
        return [case.inputs for case in self.cases]

    @property
    def order(self) -> list[int]:
        """Cases are called part by part, so that a loop which never ends in a later part spares the earlier ones."""
        indexes = range(len(self.cases))
        return sorted(indexes, key=lambda index: self.cases[index].parts)

    @property
    def limits(self) -> list[int]:
        return [case.limit for case in self.cases]

    @cached_property
    def calls_text(self) -> str:
        """The inputs and their order as JSON, with no right output, for the process that runs a student's code."""
        cases = [inputs_to_json(inputs) for inputs in self.inputs]
        return json.dumps({"cases": cases, "order": self.order, "limits": self.limits}, separators=(",", ":"))

    @property
    def ordinary(self) -> list[Case]:
        """The cases that are not edge cases."""
        return [case for case in self.cases if not case.edge]

    def outputs_of(self, clue: Mistake | Term) -> Callable[[int], Results]:
        """A function from a case's number to the outputs of a mistake or a term.

        They are worked out when first asked for, because most submissions need none.
        """

        def outputs(index: int) -> Results:
            case = self.cases[index]
            if clue not in case.remembered:
                with np.errstate(all="ignore"):
                    case.remembered[clue] = clue.outputs(case)
            return case.remembered[clue]

        return outputs

    def shown(self, name: str, value: Any, index: int) -> dict[str, Any]:
        """An argument or a result of a case, as the tables that a student thinks of it in."""
        if "show" in self.hooks:
            tables = call_with(self.hooks["show"], self.cases[index].inputs, name, value)
            if isinstance(tables, dict):
                return tables
        return {name: value}


def call_with(hook: Hook, inputs: Inputs, *first: Any) -> Any:
    """Call a hook with `first`, and then with those inputs of a case that its other parameters name."""
    named = {}
    for name in _parameters(hook)[len(first) :]:
        if name in inputs:
            named[name] = inputs[name]
    return hook(*first, **named)


@lru_cache(maxsize=1000)
def _parameters(hook: Hook) -> list[str]:
    return list(inspect.signature(hook).parameters)

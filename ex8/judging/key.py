"""A key: a function's cases, their right outputs, and the outputs of known mistakes. It holds no solution."""

import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ex8.calling.answers import inputs_to_json
from ex8.judging.verdict import Finding
from ex8.parts import Array, Inputs, Part, Task

Outputs = tuple[Array, ...]  # one for each of a function's results
Hook = Callable[..., Any]
Digest = tuple[float, float, float]  # of some numbers: see lines/recording.py


@dataclass(frozen=True)
class Edge:
    """What is extreme about a case."""

    when: str  # completes "wrong when ..."
    hint: str = ""


@dataclass(frozen=True, eq=False)
class Case:
    number: int  # its place in the key
    inputs: Inputs
    expected: Outputs
    parts: tuple[int, ...]
    edge: Edge | None = None
    facts: Outputs | None = None  # what a part's own test gets in place of `expected`
    remembered: dict[object, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Mistake:
    name: str
    outputs: Callable[[Any], Outputs]  # on a case
    cause: str  # one sentence, true of any code that gives these numbers. {where} stands for the result that is wrong.
    hint: str = ""  # the idea or the formula, never the code to type
    deeper: str = ""
    unattempted: bool = False  # work that is still to come, not a slip
    gives_facts: bool = False  # in place of results, for a mistake that has several outcomes

    def finding(self, where: str, case: int) -> Finding:
        found = Finding(self.name, self.cause, self.hint, self.deeper, where=where)
        return replace(found, status="not attempted") if self.unattempted else replace(found, case=case)


@dataclass(frozen=True, eq=False)
class Term:
    """One addend of a right result or, if stray, something that wrong results tend to add."""

    label: str
    outputs: Callable[[Any], Outputs]
    stray: bool = False


@dataclass(frozen=True)
class Key:
    """The ordinary cases come first, from small to large. Mistakes and terms have outputs for those alone."""

    task: Task
    cases: list[Case]
    mistakes: list[Mistake] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    traits: Callable[[Case], list[str]] = lambda case: []  # each completes "That happens only when ..."
    hooks: dict[str, Hook] = field(default_factory=dict)  # "show", "explain", and "test 2" for part 2's own test
    hints: dict[str, str] = field(default_factory=dict)  # in place of the engine's own, by the name of a finding
    stub: frozenset[str] = frozenset()  # its lines, without comments or spaces
    milestones: list[list[Digest]] = field(default_factory=list)  # by ordinary case: values on the way to its results
    pure: Sequence[str] = ()  # the handout's functions that only compute, as in "utils.scale"

    def is_given(self, line: str) -> bool:
        return bare(line) in self.stub

    def own_test(self, part: Part) -> Hook | None:
        return self.hooks.get(f"test {part.number}")

    @property
    def inputs(self) -> list[Inputs]:
        return [case.inputs for case in self.cases]

    @property
    def order(self) -> list[int]:
        """Cases are called part by part, so that a loop which never ends in a later part spares the earlier ones."""
        return sorted(range(len(self.cases)), key=lambda index: self.cases[index].parts)

    @cached_property
    def calls_text(self) -> str:
        return json.dumps({"cases": list(map(inputs_to_json, self.inputs)), "order": self.order}, separators=(",", ":"))

    @property
    def ordinary(self) -> list[Case]:
        return [case for case in self.cases if not case.edge]

    def outputs_of(self, clue: Mistake | Term) -> Callable[[int], Outputs]:
        """By case. They are worked out when first asked for, because most submissions need none."""

        def outputs(index: int) -> Outputs:
            case = self.cases[index]
            if clue not in case.remembered:
                with np.errstate(all="ignore"):
                    case.remembered[clue] = clue.outputs(case)
            return case.remembered[clue]

        return outputs

    def shown(self, name: str, value: Any, index: int) -> dict[str, Any]:
        """An argument or a result of a case, as the tables that a student thinks of it in."""
        tables = "show" in self.hooks and call_with(self.hooks["show"], self.cases[index].inputs, name, value)
        return tables if isinstance(tables, dict) else {name: value}


def bare(line: str) -> str:
    """A line of code without its comment or spaces."""
    return "".join(line.partition("#")[0].split())


def call_with(hook: Hook, inputs: Inputs, *first: Any) -> Any:
    """After `first`, a hook gets those arguments of a case that it names."""
    return hook(*first, **{name: inputs[name] for name in _parameters(hook)[len(first) :] if name in inputs})


@lru_cache(maxsize=1000)
def _parameters(hook: Hook) -> list[str]:
    return list(inspect.signature(hook).parameters)

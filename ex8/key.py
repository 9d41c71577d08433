"""A key: inputs, their right outputs, and the outputs of known mistakes. Numbers and messages only."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ex8.parts import Array, Inputs

PUBLIC_KEY = Path(__file__).with_name("key.json")
HIDDEN_KEY = "source/ex8-hidden-key.json"

# A function's two results. selectThreshold has many right ones, so for it the pair is: the score of
# each cut (flag the 0, 1, 2, ... least likely examples), and whether that cut may be chosen.
Outputs = tuple[Array, Array]
OutputsByCase = Callable[[int], Outputs]  # a call, so that a fresh key computes only what is asked for


@dataclass(frozen=True)
class Edge:
    """What is extreme about a case."""

    when: str  # completes "wrong when ..."
    hint: str


@dataclass(frozen=True)
class Case:
    inputs: Inputs
    expected: Outputs
    twin: int | None = None  # the case with the same inputs and λ = 0
    edge: Edge | None = None


@dataclass(frozen=True)
class KnownMistake:
    name: str
    cause: str  # may hold {where}: "the cost", "X_grad" and so on
    hint: str
    deeper: str
    unattempted: bool
    outputs: OutputsByCase


@dataclass(frozen=True)
class Term:
    """One addend of a right result or, if stray, something that wrong results tend to add."""

    label: str
    stray: bool
    outputs: OutputsByCase


@dataclass(frozen=True)
class Key:
    """What it takes to judge one function. The ordinary cases come first, from small to large within a part.

    Mistakes and terms have outputs for those alone.
    """

    cases: list[Case]
    mistakes: list[KnownMistake] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    traits: Callable[[int], list[str]] = lambda case: []  # each completes "That happens only when ..."
    probes: list[list[int]] = field(default_factory=list)  # a case, and its neighbours a step up and down

    @property
    def inputs(self) -> list[Inputs]:
        return [case.inputs for case in self.cases]

    @cached_property
    def inputs_text(self) -> str:
        return json.dumps(list(map(inputs_to_json, self.inputs)), separators=(",", ":"))

    @property
    def ordinary(self) -> list[Case]:
        return [case for case in self.cases if not case.edge]


def inputs_to_json(inputs: Inputs) -> dict[str, Any]:
    return {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in inputs.items()}


def inputs_from_json(raw: dict[str, Any]) -> Inputs:
    return {
        name: np.array(value, np.int64 if name in ("yval", "R") else np.float64) if isinstance(value, list) else value
        for name, value in raw.items()
    }


def key_to_json(key: Key) -> dict[str, Any]:
    def with_outputs(clue: KnownMistake | Term) -> dict[str, Any]:
        return vars(clue) | {"outputs": [_rounded(clue.outputs(index)) for index in range(len(key.ordinary))]}

    def written(case: Case) -> dict[str, Any]:
        expected = _rounded(case.expected, decimals=None if case.edge else 12)
        edge = case.edge and vars(case.edge)
        return vars(case) | {"inputs": inputs_to_json(case.inputs), "expected": expected, "edge": edge}

    return {
        "cases": [written(case) for case in key.cases],
        "mistakes": [with_outputs(mistake) for mistake in key.mistakes],
        "terms": [with_outputs(term) for term in key.terms],
        "traits": [key.traits(index) for index in range(len(key.cases))],
        "probes": key.probes,
    }


def key_from_json(raw: dict[str, Any]) -> Key:
    def with_outputs(clue: dict[str, Any]) -> dict[str, Any]:
        return clue | {"outputs": lambda index: _arrays(clue["outputs"][index])}

    return Key(
        [
            Case(inputs_from_json(c["inputs"]), _arrays(c["expected"]), c["twin"], c["edge"] and Edge(**c["edge"]))
            for c in raw["cases"]
        ],
        [KnownMistake(**with_outputs(mistake)) for mistake in raw["mistakes"]],
        [Term(**with_outputs(term)) for term in raw["terms"]],
        raw["traits"].__getitem__,
        raw["probes"],
    )


def keys_to_text(keys: dict[str, Key]) -> str:
    return json.dumps({name: key_to_json(key) for name, key in keys.items()}, separators=(",", ":")) + "\n"


@cache
def read_keys(path: Path = PUBLIC_KEY) -> dict[str, Key]:
    """By function name. The default is the self-check's."""
    return {name: key_from_json(raw) for name, raw in json.loads(path.read_bytes()).items()}


def hidden_keys() -> dict[str, Key]:
    """The keys of nbgrader's hidden tests. They lie beside the assignment's source, where nbgrader copies nothing."""
    for folder in Path.cwd().parents:
        if (folder / HIDDEN_KEY).exists():
            return read_keys(folder / HIDDEN_KEY)
    print(f"For staff: there is no {HIDDEN_KEY} above this folder, so the hidden test repeats the visible one.")
    return read_keys()


def _rounded(outputs: Outputs, decimals: int | None = 12) -> list[Any]:
    # Ten digits are far inside the tolerance, and hide the last bits, which differ between machines.
    def digits(number: float) -> float | None:
        number = round(number, decimals) if decimals else number
        return float(f"{number:.10g}") + 0.0 if np.isfinite(number) else None

    return [np.reshape([digits(float(x)) for x in np.ravel(output)], np.shape(output)).tolist() for output in outputs]


def _arrays(raw: list[Any]) -> Outputs:
    return np.array(raw[0], float), np.array(raw[1], float)

"""A key: inputs, their right outputs, and the outputs of known mistakes. Numbers and messages only."""

import base64
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ex8.parts import Array, Inputs

PUBLIC_KEY = Path(__file__).with_name("key.json")

# A function's two results. selectThreshold has many right ones, so for it the pair is: the score of
# each cut (flag the 0, 1, 2, ... least likely examples), and whether that cut may be chosen.
Outputs = tuple[Array, Array]
OutputsByCase = Callable[[int], Outputs]  # a call, so that a fresh key computes only what is asked for


@dataclass(frozen=True)
class Case:
    inputs: Inputs
    expected: Outputs
    twin: int | None = None  # the case with the same inputs and λ = 0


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
    """What it takes to judge one function. Within a part, the cases go from small to large."""

    cases: list[Case]
    mistakes: list[KnownMistake] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    traits: Callable[[int], list[str]] = lambda case: []  # each completes "That happens only when ..."
    probes: list[list[int]] = field(default_factory=list)  # a case, and its neighbours a step up and down

    @property
    def inputs(self) -> list[Inputs]:
        return [case.inputs for case in self.cases]


def inputs_to_json(inputs: Inputs) -> dict[str, Any]:
    return {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in inputs.items()}


def inputs_from_json(raw: dict[str, Any]) -> Inputs:
    return {
        name: np.array(value, np.int64 if name in ("yval", "R") else np.float64) if isinstance(value, list) else value
        for name, value in raw.items()
    }


def key_to_json(key: Key) -> dict[str, Any]:
    def with_outputs(clue: KnownMistake | Term) -> dict[str, Any]:
        return vars(clue) | {"outputs": [_rounded(clue.outputs(index)) for index in range(len(key.cases))]}

    return {
        "cases": [vars(c) | {"inputs": inputs_to_json(c.inputs), "expected": _rounded(c.expected)} for c in key.cases],
        "mistakes": [with_outputs(mistake) for mistake in key.mistakes],
        "terms": [with_outputs(term) for term in key.terms],
        "traits": [key.traits(index) for index in range(len(key.cases))],
        "probes": key.probes,
    }


def key_from_json(raw: dict[str, Any]) -> Key:
    def with_outputs(clue: dict[str, Any]) -> dict[str, Any]:
        return clue | {"outputs": lambda index: _arrays(clue["outputs"][index])}

    return Key(
        [Case(inputs_from_json(c["inputs"]), _arrays(c["expected"]), c["twin"]) for c in raw["cases"]],
        [KnownMistake(**with_outputs(mistake)) for mistake in raw["mistakes"]],
        [Term(**with_outputs(term)) for term in raw["terms"]],
        raw["traits"].__getitem__,
        raw["probes"],
    )


def pack(key: Key) -> str:
    """The cases alone, as text that is short enough for a hidden test."""
    return base64.encodebytes(zlib.compress(json.dumps(key_to_json(Key(key.cases))).encode(), 9)).decode()


def unpack(text: str) -> Key:
    return key_from_json(json.loads(zlib.decompress(base64.b64decode(text))))


@cache
def public_keys() -> dict[str, Key]:
    """The keys of the self-check, by function name."""
    return {name: key_from_json(raw) for name, raw in json.loads(PUBLIC_KEY.read_bytes()).items()}


def _rounded(outputs: Outputs) -> list[Any]:
    # Ten digits are far inside the tolerance, and hide the last bits, which differ between machines.
    def digits(number: float) -> float | None:
        return float(f"{round(number, 12):.10g}") + 0.0 if np.isfinite(number) else None

    return [np.reshape([digits(float(x)) for x in np.ravel(output)], np.shape(output)).tolist() for output in outputs]


def _arrays(raw: list[Any]) -> Outputs:
    return np.array(raw[0], float), np.array(raw[1], float)

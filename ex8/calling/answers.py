"""A function's inputs and what it did with them, as plain data. Nothing else crosses to the judge."""

import copy
import math
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ex8.english import clipped
from ex8.parts import Array, Inputs, Part, Task

MAX_NUMBERS = 1000  # in one result

FailureKind = Literal[
    "raised", "result", "signature", "timeout", "interrupted", "crashed", "syntax", "data", "undefined", "machine"
]


@dataclass
class Value:
    """One of a function's results: numbers in row order, or what was `found` in their place. A long one has both."""

    shape: list[int] = field(default_factory=list)
    numbers: str = ""  # their float64 bytes in hexadecimal, which is quick, and holds NaN too
    found: str = ""

    def __post_init__(self) -> None:
        self.found = self.found and clipped(self.found, 100)
        if len(self.shape) > 8 or (self.shape and not 0 <= min(self.shape) <= max(self.shape) <= MAX_NUMBERS):
            raise ValueError(f"a shape has at most 8 sizes, each from 0 to {MAX_NUMBERS}")
        if (self.numbers or not self.found) and not len(self.numbers) / 16 == math.prod(self.shape) <= MAX_NUMBERS:
            raise ValueError(f"the numbers must fill the shape, and be at most {MAX_NUMBERS}")

    @staticmethod
    def of(array: Array, found: str = "") -> "Value":
        return Value(list(array.shape), array.astype(float).tobytes().hex(), found)

    def array(self, may_be_long: bool = False) -> Array | None:
        if (self.found and not may_be_long) or not self.numbers:
            return None
        return np.frombuffer(bytearray.fromhex(self.numbers)).reshape(self.shape)


@dataclass
class Failure:
    """Why a call gave no results."""

    kind: FailureKind
    message: str = ""
    error: str = ""  # the exception's class
    trace: str = ""  # the student's own lines

    def __post_init__(self) -> None:
        self.message, self.error, self.trace = clipped(self.message), clipped(self.error, 60), clipped(self.trace, 1000)


@dataclass
class Answer:
    """The outcome of one call: its values, or a failure."""

    values: list[Value] = field(default_factory=list)
    failure: Failure | None = None
    changed: list[str] = field(default_factory=list)  # the arguments that the call altered

    def __post_init__(self) -> None:
        self.changed = self.changed and [clipped(name, 60) for name in self.changed[:10]]
        if bool(self.values) == bool(self.failure):
            raise ValueError("an answer has either values or a failure")


@dataclass
class Run:
    """A function's answers to all its cases, in order."""

    answers: list[Answer]
    borrowed: list[str] = field(default_factory=list)  # the notebook variables that it reads
    echoed: dict[str, str] = field(default_factory=dict)  # result name -> the notebook variable that it always equals

    def __post_init__(self) -> None:
        self.borrowed = [clipped(name, 60) for name in self.borrowed[:10]]
        self.echoed = {output: clipped(name, 60) for output, name in self.echoed.items()}


def failed_run(failure: Failure, cases: int) -> Run:
    return Run([Answer(failure=failure)] * cases)


def copied(inputs: Inputs) -> Inputs:
    """For a call that may change its arguments."""
    return {
        name: v.copy() if isinstance(v, np.ndarray) else copy.deepcopy(v) if isinstance(v, (list, dict, tuple)) else v
        for name, v in inputs.items()
    }


def condensed(result: Array) -> Array:
    """A result that is too long to send whole stands for its size and for sums of its entries, 997 apart."""
    if result.size <= MAX_NUMBERS:
        return result
    sums = np.bincount(np.arange(result.size) % 997, result.ravel().astype(float))
    return np.append([result.ndim, len(result), result.size], sums)


def inputs_to_json(inputs: Inputs) -> dict[str, Any]:
    return {
        name: {"dtype": v.dtype.str, "shape": v.shape, "array": _period(v.ravel())} if isinstance(v, np.ndarray) else v
        for name, v in inputs.items()
    }


def inputs_from_json(raw: dict[str, Any]) -> Inputs:
    return {name: _array(**v) if isinstance(v, dict) and "dtype" in v else v for name, v in raw.items()}


def _array(array: list[Any], dtype: str, shape: list[int]) -> Array:
    flat = np.array(array, dtype)
    return flat.reshape(shape) if flat.size == math.prod(shape) else np.resize(flat, shape)


def task_from_json(raw: dict[str, Any]) -> Task:
    parts = (Part(**part | {"outputs": tuple(part["outputs"])}) for part in raw["parts"])
    return Task(raw["name"], tuple(raw["arguments"]), tuple(raw["outputs"]), tuple(parts))


def _period(flat: Array) -> list[Any]:
    """A huge argument that repeats a short stretch is written as that stretch."""
    starts: Any = np.flatnonzero(flat[1:MAX_NUMBERS] == flat[0]) + 1 if flat.size > 10 * MAX_NUMBERS else []
    return flat[: next((n for n in starts if np.array_equal(flat[n:], flat[:-n])), None)].tolist()

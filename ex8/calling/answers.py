"""A function's inputs and what it did with them, as plain data. Nothing else crosses to the judge."""

import copy
import math
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ex8.english import clipped
from ex8.parts import Array, Inputs, Part, Task

MAX_NUMBERS = 1000  # in one result
MAX_DIMENSIONS = 8
MAX_NAMES = 10  # of arguments or variables that are reported
HEX_DIGITS = 16  # of one number
SUMS = 997  # in a condensed result. It is prime, so that it does not line up with an array's rows.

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
        if self.found:
            self.found = clipped(self.found, 100)
        if not _is_allowed(self.shape):
            raise ValueError(f"a shape has at most {MAX_DIMENSIONS} sizes, each from 0 to {MAX_NUMBERS}")
        if self.numbers or not self.found:
            size = math.prod(self.shape)
            if size > MAX_NUMBERS or len(self.numbers) != size * HEX_DIGITS:
                raise ValueError(f"the numbers must fill the shape, and be at most {MAX_NUMBERS}")

    @staticmethod
    def of(array: Array, found: str = "") -> "Value":
        """The value that holds this array's numbers."""
        return Value(list(array.shape), array.astype(float).tobytes().hex(), found)

    def array(self, may_be_long: bool = False) -> Array | None:
        """Its numbers, if it has any. Those of a long result are condensed, and given only if asked for."""
        if not self.numbers:
            return None
        if self.found and not may_be_long:
            return None
        return np.frombuffer(bytearray.fromhex(self.numbers)).reshape(self.shape)


def _is_allowed(shape: list[int]) -> bool:
    if not shape:
        return True
    return len(shape) <= MAX_DIMENSIONS and min(shape) >= 0 and max(shape) <= MAX_NUMBERS


@dataclass
class Failure:
    """Why a call gave no results."""

    kind: FailureKind
    message: str = ""
    error: str = ""  # the exception's class
    trace: str = ""  # the student's own lines

    def __post_init__(self) -> None:
        self.message = clipped(self.message)
        self.error = clipped(self.error, 60)
        self.trace = clipped(self.trace, 1000)


@dataclass
class Answer:
    """The outcome of one call: its values, or a failure."""

    values: list[Value] = field(default_factory=list)
    failure: Failure | None = None
    changed: list[str] = field(default_factory=list)  # the arguments that the call altered

    def __post_init__(self) -> None:
        if self.changed:
            self.changed = _clipped_names(self.changed)
        if bool(self.values) == bool(self.failure):
            raise ValueError("an answer has either values or a failure")


@dataclass
class Run:
    """A function's answers to all its cases, in order."""

    answers: list[Answer]
    borrowed: list[str] = field(default_factory=list)  # the notebook variables that it reads
    echoed: dict[str, str] = field(default_factory=dict)  # result name -> the notebook variable that it always equals

    def __post_init__(self) -> None:
        self.borrowed = _clipped_names(self.borrowed)
        self.echoed = {output: clipped(name, 60) for output, name in self.echoed.items()}


def _clipped_names(names: list[str]) -> list[str]:
    return [clipped(name, 60) for name in names[:MAX_NAMES]]


def failed_run(failure: Failure, cases: int) -> Run:
    """A run in which every case has this failure."""
    return Run([Answer(failure=failure)] * cases)


def copied(inputs: Inputs) -> Inputs:
    """A copy for a call that may change its arguments."""
    copies = dict(inputs)
    for name, value in inputs.items():
        if isinstance(value, np.ndarray):
            copies[name] = value.copy()
        elif isinstance(value, (list, dict, tuple)):
            copies[name] = copy.deepcopy(value)
    return copies


def condensed(result: Array) -> Array:
    """The result itself or, if it is too long to send whole, its sizes and some sums of its entries."""
    if result.size <= MAX_NUMBERS:
        return result
    sum_of_each_entry = np.arange(result.size) % SUMS
    sums = np.bincount(sum_of_each_entry, weights=result.ravel().astype(float))
    return np.append([result.ndim, len(result), result.size], sums)


def inputs_to_json(inputs: Inputs) -> dict[str, Any]:
    """A case's arguments, with each array as an object that JSON can hold."""
    raw = dict(inputs)
    for name, value in inputs.items():
        if isinstance(value, np.ndarray):
            entries = _without_repetition(value.ravel())
            raw[name] = {"dtype": value.dtype.str, "shape": value.shape, "array": entries.tolist()}
    return raw


def inputs_from_json(raw: dict[str, Any]) -> Inputs:
    """The reverse of `inputs_to_json`."""
    inputs = dict(raw)
    for name, value in raw.items():
        if isinstance(value, dict) and "dtype" in value:
            inputs[name] = _array_from_json(**value)
    return inputs


def _without_repetition(flat: Array) -> Array:
    """A huge argument that repeats a short stretch is written as that stretch."""
    if flat.size <= 10 * MAX_NUMBERS:
        return flat
    possible_lengths = np.flatnonzero(flat[1:MAX_NUMBERS] == flat[0]) + 1
    for length in possible_lengths:
        if np.array_equal(flat[length:], flat[:-length]):
            return flat[:length]
    return flat


def _array_from_json(array: list[Any], dtype: str, shape: list[int]) -> Array:
    flat = np.array(array, dtype)
    if flat.size == math.prod(shape):
        return flat.reshape(shape)
    return np.resize(flat, shape)  # which repeats the stretch


def task_from_json(raw: dict[str, Any]) -> Task:
    """A task from its fields, in which JSON has turned each tuple into a list."""
    parts = []
    for fields in raw["parts"]:
        outputs = tuple(fields["outputs"])
        parts.append(Part(**fields | {"outputs": outputs}))
    return Task(raw["name"], tuple(raw["arguments"]), tuple(raw["outputs"]), tuple(parts))

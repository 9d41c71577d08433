"""A function's inputs and what it did with them, as plain data. Nothing else crosses to the judge."""

from dataclasses import dataclass, field
from typing import Literal

from ex8.english import clipped
from ex8.parts import Inputs
from ex8.values.generic import Json, Reader, decode, encode
from ex8.values.limits import Budget

MAX_NAMES = 10  # of arguments or variables that are reported

FailureKind = Literal[
    "raised", "result", "signature", "timeout", "interrupted", "crashed", "syntax", "data", "undefined", "machine"
]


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

    values: list[Json] = field(default_factory=list)  # each result, encoded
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


def inputs_to_json(inputs: Inputs) -> dict[str, Json]:
    """A case's arguments, as data that JSON can hold."""
    return {name: encode(value, Budget()) for name, value in inputs.items()}


def inputs_from_json(raw: dict[str, Json]) -> Inputs:
    """The reverse of `inputs_to_json`, ready to call a function with."""
    return {name: decode(data, Reader(live=True)) for name, data in raw.items()}

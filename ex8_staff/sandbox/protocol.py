"""What the parent and the confined child say to each other, a line of JSON at a time.

A child starts with the Briefing and the cases' inputs, and is sent a Job. It then sends Messages, and the parent
answers each Attempt with a Reply.
"""

import json
from dataclasses import asdict, dataclass, field
from io import BufferedIOBase
from typing import IO, Any, Literal

from ex8.calling.answers import Failure, Run
from ex8.judging.verdict import Line
from ex8.parts import Task
from ex8_staff.model.work import Cell

READY = b"ready\n"


@dataclass
class Briefing:
    """What every child may know of the exercise."""

    tasks: list[Task]
    given_cells: dict[str, str]


@dataclass
class Job:
    cells: list[Cell | int]  # a number stands for that one of the Briefing's given cells
    modules: dict[str, str]  # the student's Python files, by their path from the notebook
    parts: list[int]  # those still to be earned
    case_seconds: float
    cell_seconds: float
    generous: bool = False  # also run what Jupyter would not, and try functions of other names
    fatal: dict[str, Failure] = field(default_factory=dict)  # the steps that ended an earlier child
    swaps_star_import: bool = False  # `from numpy import *` is as in the other major version of NumPy


@dataclass
class Search:
    """In place of a Job, once the marks are settled."""

    code: list[tuple[str, str]]  # as an Attempt has it
    name: str
    parts: list[int]
    key: str  # the handout's own, and no other


@dataclass
class Subject:
    """A function to ask about, with two cases and no right answer."""

    name: str
    code: str
    shaped: dict[str, Any]
    tiny: dict[str, Any]
    stub: list[str]
    seed: str


@dataclass
class Quiz:
    """In place of a Job."""

    subjects: list[Subject]


@dataclass
class Inspection:
    """In place of a Job: what a confined child must fail to reach."""

    file: str
    secrets: list[str]
    port: int


@dataclass
class Probe:
    kind: Literal["shape", "value", "removal"]
    line: int
    question: str
    answer: list[list[str]]


@dataclass
class Offer:
    listing: list[str]
    probes: list[Probe]


@dataclass
class Attempt:
    """What one of the student's functions does, as it stands after some cell."""

    task: str
    name: str  # its own, which need not be the task's
    parts: list[int]  # those that it stands for
    run: Run
    code: list[tuple[str, str]] = field(default_factory=list)  # each statement that it is made of, after its place
    handicap: Failure | None = None  # a statement that it depends on could not finish here
    incidental: bool = False  # no new try: the handout's cell changed it, or a later cell broke it


@dataclass
class Reply:
    lost: list[int]
    witnesses: list[int]  # cases that it got wrong. While it answers these alike, it is still wrong.


@dataclass
class Message:
    step: str = ""  # is about to be taken
    attempt: Attempt | None = None
    needs_slow_modules: bool = False  # the child has ended, and the request must go to one that has them
    finished: bool = False
    lines: dict[int, list[Line]] = field(default_factory=dict)  # what a Search found, by part
    faults: list[str] | None = None  # what an Inspection found
    offers: list[Offer] = field(default_factory=list)  # for each subject of a Quiz
    passed_over: bool = False  # there is code that a generous run would add


def encoded(message: object) -> bytes:
    return json.dumps(message, default=_fields, check_circular=False).encode() + b"\n"


def send(stream: IO[bytes] | BufferedIOBase, message: object) -> None:
    stream.write(encoded(message))
    stream.flush()


def _fields(value: Any) -> dict[str, Any]:
    return vars(value) if hasattr(value, "__dict__") else asdict(value)

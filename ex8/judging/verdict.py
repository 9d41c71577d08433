"""What the judge says about a part. Every way of grading gives these, and they travel as JSON."""

from dataclasses import dataclass, field
from typing import Literal

from ex8.parts import PartId
from ex8.values.generic import Grid

MAX_LINES = 3  # that a part points at
Status = Literal[
    "passed", "wrong", "not attempted", "could not run", "grader fault", "set by staff", "to be marked", "marked"
]


@dataclass(slots=True)
class Example:
    """The smallest case that fails."""

    call: str  # to paste into a cell, if the arguments can be typed
    inputs: list[Grid]
    expected: list[Grid]
    got: list[Grid]
    remark: str = ""
    usage: str = ""  # the check's lines that got these results from the student's class or function


@dataclass(frozen=True, slots=True)
class Line:
    """A line of the student's code to look at."""

    place: str  # a cell or a file
    number: int
    text: str
    remark: str
    table: str = ""  # the result that it spoils


@dataclass(slots=True)
class Finding:
    """One thing that is wrong. Parts that it sinks together hold equal findings."""

    name: str  # the same for every student who makes this mistake
    cause: str
    hint: str = ""
    deeper: str = ""
    named: bool = True  # False when it only says where the numbers are off
    trace: str = ""
    example: Example | None = None
    where: str = ""  # the result that it is about, which `{where}` in a cause stands for
    case: int | None = None  # the smallest that shows it
    status: Status = "wrong"
    lines: list[Line] = field(default_factory=list)


@dataclass(slots=True)
class Verdict:
    """The mark for one part, with its feedback."""

    part: PartId
    status: Status
    worth: float
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # worth knowing, whatever the mark
    code: str = ""  # the definition that this is about, if it was read from a submission
    counted: float | None = None  # the points in the gradebook, after a late penalty or an override
    title: str = ""

    @property
    def points(self) -> float | None:
        """None if the grader failed or a person has yet to mark it: that is no mark at all, never a 0."""
        if self.counted is not None:
            return self.counted
        if self.status in ("grader fault", "to be marked"):
            return None
        if self.status == "passed":
            return self.worth
        return 0

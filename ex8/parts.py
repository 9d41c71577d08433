"""What students are asked for: functions, and the parts that each is marked in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
PartId = int | str  # a part's number, or a written question's name
Inputs = dict[str, Any]  # a function's arguments by name, in the order of its signature


@dataclass(frozen=True)
class Part:
    """Some results of one function, which are won or lost together."""

    number: int
    title: str
    points: float  # unless a config says otherwise. A part with none is practice.
    function: str  # the name of what the student writes: a function, a class or a variable
    outputs: tuple[int, ...]  # which of the function's results it marks
    hint: str = ""  # these two serve when a finding has no better ones
    deeper: str = ""
    usage: str = ""  # the name of the lines through which it marks, if it does not simply call the function
    tolerance: float | None = None  # in place of the usual one
    within: float = 0  # an error that is allowed besides
    any_order: bool = False
    as_it_is: bool = False  # its custom test gets a result unchanged, whatever its type or shape

    @property
    def task(self) -> str:
        """The id of its task."""
        return task_id(self.function, self.usage)


@dataclass(frozen=True)
class WrittenQuestion:
    """A question that a person marks. Its place in the notebook is told by the gists of lines."""

    name: str
    title: str
    points: float
    heading: str = ""
    given: tuple[str, ...] = ()  # the handout's own lines under that heading
    later: tuple[str, ...] = ()  # the headings that follow
    plot_cells: tuple[str, ...] = ()  # the ids of the code cells in which it asks for a plot
    given_code: tuple[str, ...] = ()  # if it has any of those: all the handout's code cells


@dataclass(frozen=True)
class Usage:
    """A few lines of the author's that use the student's class or function, and return plain values."""

    name: str  # of the function that the source defines
    source: str = ""


@dataclass(frozen=True)
class Task:
    """Something to write, with one way of getting results from it. A class has a task for each of its usages."""

    name: str  # of the function, the class or the variable
    arguments: tuple[str, ...]
    outputs: tuple[str, ...]  # the names of its results
    parts: tuple[Part, ...] = ()
    usage: Usage | None = None  # then the arguments and the results are those of its lines
    is_variable: bool = False
    keyword_only: tuple[str, ...] = ()
    may_change: tuple[str, ...] = ()  # arguments
    changes: tuple[str, ...] = ()  # arguments whose values after the call are the last of the outputs

    @property
    def id(self) -> str:
        return task_id(self.name, self.usage.name if self.usage else "")

    @property
    def returned(self) -> tuple[str, ...]:
        """The outputs that a call returns. The others are arguments that it changes."""
        return tuple(output for output in self.outputs if output not in self.changes)

    @property
    def called(self) -> str:
        """The name of the function that gets the arguments."""
        return self.usage.name if self.usage else self.name


def task_id(name: str, usage: str) -> str:
    return f"{name}.{usage}" if usage else name


def part_id(typed: object) -> PartId:
    """A part's number or a question's name, from what someone typed."""
    text = str(typed).strip().lower()
    return int(text) if text.isdecimal() else text


def for_code(points: Mapping[PartId, float]) -> dict[int, float]:
    """The points of the parts that are code, without the written questions."""
    return {part: worth for part, worth in points.items() if isinstance(part, int)}


def column_name(part: PartId) -> str:
    """The part's name in grades.csv, and in nbgrader."""
    return f"part{part}" if isinstance(part, int) else part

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
    function: str
    outputs: tuple[int, ...]  # which of the function's results it marks
    hint: str = ""  # these two serve when a finding has no better ones
    deeper: str = ""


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
class Task:
    """A function to write."""

    name: str
    arguments: tuple[str, ...]
    outputs: tuple[str, ...]  # the names of its results
    parts: tuple[Part, ...] = ()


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

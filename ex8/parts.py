"""What students are asked for: functions, and the parts that each is marked in."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Inputs = dict[str, Any]  # a function's arguments by name, in the order of its signature


@dataclass(frozen=True)
class Part:
    number: int
    title: str
    points: float  # unless a config says otherwise. A part with none is practice.
    function: str
    outputs: tuple[int, ...]  # which of the function's results it marks
    hint: str = ""  # these two serve when a finding has no better ones
    deeper: str = ""


@dataclass(frozen=True)
class Task:
    """A function to write."""

    name: str
    arguments: tuple[str, ...]
    outputs: tuple[str, ...]  # the names of its results
    parts: tuple[Part, ...] = ()

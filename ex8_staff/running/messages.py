"""What the parent and the confined child say to each other, a line of JSON at a time.

A child starts with the Briefing and the cases' inputs, and is sent a Job or an Errand.
For a Job, it announces each Step, gets a Reply to each Attempt, and says when it has Finished.
For an Errand, it sends the Outcome. In either, it may give up with NeedsSlowModules.
"""

from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from ex8.calling.answers import Failure, Run
from ex8.parts import Task
from ex8_staff.model.work import Cell

Found = TypeVar("Found")

# From the parent


class Briefing(Struct):
    """What every child may know of its exercise."""

    tasks: list[Task]
    given_cells: dict[str, str]  # the name of each, by its source


class Job(Struct, tag=True):
    """Run these cells."""

    cells: list[Cell | int]  # a number stands for that one of the Briefing's given cells
    modules: dict[str, str]  # the student's Python files, by their path from the notebook
    parts: list[int]  # those still to be earned
    case_seconds: float
    cell_seconds: float
    result_entries: int = 0  # the most that all the results of one attempt may have
    generous: bool = False  # also run what Jupyter would not, and try functions of other names
    fatal: dict[str, Failure] = {}  # the steps that ended an earlier child
    swaps_star_import: bool = False  # `from numpy import *` is as in the other major version of NumPy


class Errand(Struct, Generic[Found], tag=True):
    """Any other work that runs student code. The child imports a subclass's module, so that must hold no secret."""

    def carry_out(self) -> Found:
        """In the child."""
        raise NotImplementedError

    def read(self, found: msgspec.Raw) -> Found:
        """In the parent: decode what carry_out() is said to have returned."""
        raise NotImplementedError


class Reply(Struct):
    """To an Attempt."""

    lost: list[int]  # the parts still to be earned
    witnesses: list[int]  # cases that it got wrong. While it answers these alike, it is still wrong.


# From the child. Student code can forge any of these.


class Step(Struct, tag=True):
    """Is about to be taken. If the child ends now, this step is to blame."""

    name: str


class Piece(Struct):
    """A statement of the student's, or one of their files."""

    place: str  # "cell 4, line 2", or the file's path
    text: str


class Attempt(Struct, tag=True):
    """What one of the student's functions does, as it stands after some cell."""

    task: str  # its id
    name: str  # the function's, which need not be the task's
    parts: list[int]  # those that it stands for
    run: Run
    code: list[Piece] = []  # all that it is made of
    handicap: Failure | None = None  # a statement that it depends on could not finish here
    incidental: bool = False  # no new try: the handout's cell changed it, or a later cell broke it

    @property
    def wanted(self) -> str:
        """The name that the task asks for."""
        return self.task.partition(".")[0]


class Finished(Struct, tag=True):
    passed_over: bool = False  # there is code that a generous run would add


class Outcome(Struct, tag=True):
    found: msgspec.Raw


class NeedsSlowModules(Struct, tag=True):
    """The child has ended, and the request must go to one that has them."""


Message = Step | Attempt | Finished | Outcome | NeedsSlowModules

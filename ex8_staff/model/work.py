"""A submission's code, as it is stored and run."""

from dataclasses import dataclass, field
from typing import Literal

from ex8.claims import Claim
from ex8.plot_answers import SavedCell

# Work is known by the hash of its JSON, so a field that it does not use must leave no trace there.
UNLESS_EMPTY = {"exclude_if": lambda value: not value}


@dataclass(frozen=True)
class Cell:
    place: str  # "cell 4", counting text cells too, or a script's name
    source: str
    kind: Literal["code", "text", "script"] = "code"
    id: str = ""
    plots: tuple[str, ...] = field(default=(), metadata=UNLESS_EMPTY)  # by id, if the exercise asks for any

    def as_saved(self) -> SavedCell:
        """In the form in which answers are looked for."""
        return SavedCell(self.id, self.source, self.kind == "code", self.plots)


@dataclass
class Work:
    """All that a submission is marked on. Files go by their paths in the student's folder, the likeliest first."""

    notebooks: dict[str, list[Cell]] = field(default_factory=dict)
    scripts: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # with files that may have held the work
    extras: list[str] = field(default_factory=list)  # such as a PDF beside the notebook
    answers: dict[str, str] | None = None  # to the written questions, if they came apart from the notebooks
    pictures: dict[str, str] = field(default_factory=dict, metadata=UNLESS_EMPTY)  # pasted or drawn, in base64 by id
    claims: list[Claim] = field(default_factory=list, metadata=UNLESS_EMPTY)  # not part of what makes it this work

"""A piece of a result that is right or wrong by itself. Two mistakes seldom share one, so each gets its own cause."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ex8.judging.compare import close, differing, tolerance
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.parts import Array

Source = Callable[[int], Sequence[Array | None]]  # results by case: the student's, the right ones, or a mistake's
ROWS = {"the first": np.s_[:1], "the last": np.s_[-1:], "all but the first": np.s_[1:], "all but the last": np.s_[:-1]}


@dataclass(frozen=True)
class Piece:
    """One result on some cases, or one of the tables that it is shown as. A subclass may cut finer ones."""

    evidence: Evidence
    cases: list[int]
    output: int
    where: str  # what messages call it
    table: str = ""

    subject: ClassVar[str] = "Every number"  # as in "Every number in mu is 2 times what it should be"
    is_wrong: ClassVar[str] = "There are wrong numbers in {where}"

    def view(self, source: Source, index: int) -> Array:
        value = np.asarray(source(index)[self.output])
        return self.evidence.key.shown(self.name, value, index)[self.table] if self.table else value

    @property
    def name(self) -> str:
        return self.evidence.task.outputs[self.output]

    def got(self, index: int) -> Array:
        return self.view(self.evidence.got.__getitem__, index)

    def expected(self, index: int) -> Array:
        return self.view(lambda i: self.evidence.key.cases[i].expected, index)

    def tolerance(self, index: int) -> float:
        """That of the student's whole result: a piece is known no more exactly than what it was cut from."""
        return tolerance(np.asarray(self.evidence.got[index][self.output]))

    def errors(self, index: int) -> Array:
        return differing(self.got(index), self.expected(index), self.tolerance(index))

    def wrong(self) -> list[int]:
        return [index for index in self.cases if self.errors(index).any()]

    def telling(self, cases: list[int]) -> int:
        """The first of these whose numbers are off, and not just their arrangement."""
        off = (i for i in cases if not close(self.got(i).ravel(), self.expected(i).ravel()))
        return next(off, cases[0])

    def matches(self, source: Source) -> bool:
        """Whether the student's piece is the source's on every case, NaN for NaN."""
        for index in self.cases:
            try:
                got, theirs = self.got(index), self.view(source, index)
            except ValueError:  # a mistake of another shape has no such table
                return False
            if got.shape != theirs.shape:
                return False
            if (differing(got, theirs, self.tolerance(index)) & (np.isfinite(got) | np.isfinite(theirs))).any():
                return False
        return True

    def tables(self) -> list["Piece"]:
        first = self.cases[0]
        names = [] if self.table else list(self.evidence.key.shown(self.name, self.expected(first), first))
        return [replace(self, where=name, table=name) for name in names] if len(names) > 1 else []

    def vanished(self) -> Finding | None:
        """Why it is 0 on all of these cases, though not on others."""
        return None

    def located(self) -> Finding:
        """For when no cause fits: what is known about where the numbers are off."""
        wrong = self.wrong()
        cause = f"{self.is_wrong}{self.which_entries()}.{self.evidence.only_when(wrong, self.cases)}"
        return Finding(f"located-{self.name}", cause, where=self.where, case=wrong[0], named=False)

    def which_entries(self) -> str:
        errors = [self.errors(index) for index in self.cases]
        for axis, noun in enumerate({1: ["entry"], 2: ["row", "column"]}.get(errors[0].ndim, [])):
            counts = [np.moveaxis(error, axis, 0).reshape(error.shape[axis], -1).sum(axis=1) for error in errors]
            for which, chosen in ROWS.items():
                if all(count.sum() == count[chosen].sum() for count in counts):
                    return (
                        f", {which.replace('all but', 'but not in') if 'but' in which else f'only in {which}'} {noun}"
                    )
        return ""

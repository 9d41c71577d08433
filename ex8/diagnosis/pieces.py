"""A piece of a result that is right or wrong by itself. Two mistakes seldom share one, so each gets its own cause."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from ex8.judging.compare import close
from ex8.judging.evidence import Evidence
from ex8.judging.key import Results
from ex8.judging.verdict import Finding
from ex8.parts import Array
from ex8.values.generic import Path
from ex8.values.numbers import differing, tolerance
from ex8.values.tables import Table
from ex8.values.whole import as_floats, value_at

Source = Callable[[int], Sequence[Any]]  # results by case: the student's, the right ones, or a mistake's
AXIS_NAMES = {1: ["entry"], 2: ["row", "column"]}  # by the number of dimensions
STRETCHES = {  # of an axis, that may hold all the errors
    "only in the first": np.s_[:1],
    "only in the last": np.s_[-1:],
    "but not in the first": np.s_[1:],
    "but not in the last": np.s_[:-1],
}


@dataclass(frozen=True)
class Piece:
    """Numbers on some cases: a result, an array inside it, or a table that it is shown as. A subclass may cut more."""

    evidence: Evidence
    cases: list[int]
    output: int
    where: str  # what messages call it
    table: str = ""
    path: Path = ()  # to the numbers, in a nested result

    subject: ClassVar[str] = "Every number"  # as in "Every number in mu is 2 times what it should be"
    is_wrong: ClassVar[str] = "There are wrong numbers in {where}"

    def view(self, source: Source, index: int) -> Array:
        """Cut this piece out of a source's results on one case."""
        value = self._whole(source, index)
        if not self.table:
            return value
        tables = self.evidence.key.shown(self.name, value, index)
        return tables[self.table]

    def _whole(self, source: Source, index: int) -> Array:
        numbers = as_floats(value_at(source(index)[self.output], self.path))
        if numbers is None:
            return np.empty(0)  # which has the shape of no right result
        return numbers

    def _students_results(self, index: int) -> Results:
        return self.evidence.results[index]

    def _right_results(self, index: int) -> Results:
        return self.evidence.key.cases[index].results

    @property
    def name(self) -> str:
        """The name of the result that it is a piece of."""
        return self.evidence.task.outputs[self.output]

    def got(self, index: int) -> Array:
        """The student's piece, on one case."""
        return self.view(self._students_results, index)

    def expected(self, index: int) -> Array:
        """The right piece, on one case."""
        return self.view(self._right_results, index)

    def is_in_a_pandas_table(self, index: int) -> bool:
        """Whether the student's piece is a Series or a DataFrame, or a column of one."""
        result = self._students_results(index)[self.output]
        on_the_way = [value_at(result, self.path[:steps]) for steps in range(len(self.path) + 1)]
        return any(isinstance(value, Table) for value in on_the_way)

    def flattened(self, value_on: Callable[[int], Array]) -> Array:
        """The entries of all its cases in one vector, as in `piece.flattened(piece.got)`."""
        return np.concatenate([value_on(index).ravel() for index in self.cases])

    def tolerance(self, index: int) -> float:
        """That of the student's whole result: a piece is known no more exactly than what it was cut from."""
        return tolerance(self._whole(self._students_results, index))

    def errors(self, index: int) -> Array:
        """True at each entry that is wrong, on one case."""
        return differing(self.got(index), self.expected(index), self.tolerance(index))

    def wrong(self) -> list[int]:
        """The cases on which it has a wrong entry."""
        return [index for index in self.cases if self.errors(index).any()]

    def has_the_right_shape(self, source: Source, index: int) -> bool:
        """Whether what it is cut from has, in a source's results on one case."""
        right = self._whole(self._right_results, index)
        return self._whole(source, index).shape == right.shape

    def has_right_numbers(self, index: int) -> bool:
        """Whether it is right on one case, if its shape is ignored."""
        return close(self.got(index).ravel(), self.expected(index).ravel())

    def telling(self, cases: list[int]) -> int:
        """The best of these cases to show: the first whose numbers are off, and not just their arrangement."""
        for index in cases:
            if not self.has_right_numbers(index):
                return index
        return cases[0]

    def matches(self, source: Source) -> bool:
        """Whether the student's piece is the source's on every case, NaN for NaN."""
        for index in self.cases:
            try:
                got = self.got(index)
                other = self.view(source, index)
            except ValueError:  # a mistake of another shape has no such table
                return False
            if got.shape != other.shape:
                return False
            either_is_finite = np.isfinite(got) | np.isfinite(other)
            differs = differing(got, other, self.tolerance(index))
            if (differs & either_is_finite).any():
                return False
        return True

    def tables(self) -> list["Piece"]:
        """A piece for each table, if this is a whole result that is shown as several."""
        if self.table or self.path:
            return []
        first = self.cases[0]
        tables = self.evidence.key.shown(self.name, self.expected(first), first)
        if len(tables) < 2:
            return []
        return [replace(self, where=label, table=label) for label in tables]

    def vanished(self) -> Finding | None:
        """Why it is 0 on all of these cases, though not on others. Only a subclass can know."""
        return None

    def located(self) -> Finding:
        """For when no cause fits: what is known about where the numbers are off."""
        wrong = self.wrong()
        cause = f"{self.is_wrong}{self.which_entries()}."
        cause += self.evidence.only_when(wrong, self.cases)
        return Finding(f"located-{self.name}", cause, where=self.where, case=wrong[0], named=False)

    def which_entries(self) -> str:
        """As in ", only in the first row", if that is so on every case."""
        errors = [self.errors(index) for index in self.cases]
        if len({wrong.ndim for wrong in errors}) > 1:
            return ""
        axis_names = AXIS_NAMES.get(errors[0].ndim, [])
        for axis, noun in enumerate(axis_names):
            for words, stretch in STRETCHES.items():
                if all(_lie_within(wrong, axis, stretch) for wrong in errors):
                    return f", {words} {noun}"
        return ""


def _lie_within(errors: Array, axis: int, stretch: slice) -> bool:
    """Whether all the errors are in that stretch of an axis."""
    inside = np.moveaxis(errors, axis, 0)[stretch]
    return bool(inside.sum() == errors.sum())

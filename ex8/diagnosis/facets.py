"""Cuts a result into facets that can each be right or wrong alone.

Every regularised case has a twin at λ = 0, so subtracting the two leaves the student's penalty by itself,
however they computed it. A gradient also falls into its two blocks. Two mistakes seldom share a facet.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ex8.compare import differing, tolerance
from ex8.diagnosis.evidence import Evidence
from ex8.parts import Array, blocks

Source = Callable[[int], Any]  # a pair of results for each case: the student's, the right ones, a mistake's


@dataclass(frozen=True)
class Facet:
    evidence: Evidence
    cases: list[int]
    output: int
    where: str
    penalty: bool = False
    block: int | None = None

    def view(self, source: Source, index: int) -> Array:
        case = self.evidence.key.cases[index]
        value: Array = source(index)[self.output]
        if self.penalty and case.twin is not None:
            value = value - source(case.twin)[self.output]
        return value if self.block is None else blocks(value, case.inputs)[self.block]

    def got(self, index: int) -> Array:
        return self.view(self.evidence.got.__getitem__, index)

    def expected(self, index: int) -> Array:
        return self.view(lambda i: self.evidence.key.cases[i].expected, index)

    def tolerance(self, index: int) -> float:
        """That of the student's whole result: a facet is known no more exactly than what it was cut from."""
        return tolerance(np.asarray(self.evidence.got[index][self.output]))

    def errors(self, index: int) -> Array:
        return differing(self.got(index), self.expected(index), self.tolerance(index))

    def wrong(self) -> list[int]:
        return [index for index in self.cases if self.errors(index).any()]

    def matches(self, source: Source) -> bool:
        """Whether the student's facet is the source's on every case, NaN for NaN."""
        for index in self.cases:
            try:
                got, theirs = self.got(index), self.view(source, index)
            except ValueError:  # a mistake of another shape has no such block
                return False
            if got.shape != theirs.shape:
                return False
            if (differing(got, theirs, self.tolerance(index)) & (np.isfinite(got) | np.isfinite(theirs))).any():
                return False
        return True

    def in_blocks(self) -> list["Facet"]:
        if self.where != "the gradient":
            return [self]
        return [replace(self, where=name, block=block) for block, name in enumerate(("X_grad", "Theta_grad"))]

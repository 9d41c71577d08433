"""Each student's marks across the term, and their total.

An assignment that a student has missed adds nothing. While a mark is still to come, there is no total.
"""

import time
from dataclasses import dataclass
from typing import Literal

from ex8_staff.gradebook.book import Gradebook
from ex8_staff.marks.rows import Row
from ex8_staff.model.lateness import DAY
from ex8_staff.model.records import Student

# Beside a row's statuses, there are the reasons why a student with no work has not missed the assignment, and
# "not shown" for a row that the reader may not see.
State = Literal["graded", "review", "unreadable", "missing", "not due", "unassigned", "unmatched", "not shown"]


@dataclass(frozen=True)
class Cell:
    """One student in one assignment."""

    state: State
    row: Row | None = None  # without a roster, only those who have work have one

    @property
    def mark(self) -> float | None:
        """None unless it is settled."""
        if self.row and self.state == "graded":
            return self.row.mark.total
        return None

    @property
    def is_to_come(self) -> bool:
        """Whether there may yet be a mark."""
        return self.state not in ("graded", "missing")


@dataclass(frozen=True)
class TermRow:
    """One student's line in the term's gradebook."""

    student: Student
    cells: dict[str, Cell]  # by assignment

    @property
    def so_far(self) -> float:
        """The sum of the settled marks."""
        return round(sum(cell.mark or 0 for cell in self.cells.values()), 4)

    @property
    def total(self) -> float | None:
        """None while a mark is still to come, and for a student who has no mark at all."""
        if any(cell.is_to_come for cell in self.cells.values()):
            return None
        if all(cell.mark is None for cell in self.cells.values()):
            return None
        return self.so_far

    def is_in(self, section: str) -> bool:
        """In any of the assignments."""
        return any(cell.row.is_in(section) for cell in self.cells.values() if cell.row)


def term_rows(books: list[Gradebook]) -> list[TermRow]:
    """For everyone who has a row in any of these, in the order of their ids."""
    columns = [_Column(book) for book in books]
    first_rows: dict[str, Row] = {}
    for column in columns:
        first_rows = column.rows | first_rows

    rows = []
    for student in sorted(first_rows, key=lambda student: (student.casefold(), student)):
        first_row = first_rows[student]
        cells = {column.name: column.cell(first_row) for column in columns}
        rows.append(TermRow(first_row.student, cells))
    return rows


class _Column:
    """One assignment's part of the term's gradebook."""

    def __init__(self, book: Gradebook) -> None:
        rows, waiting = book.everyone()
        self.name = book.assignment.name
        self.rows = {row.student.id: row for row in rows}
        self._has_unassigned_work = bool(waiting)
        self._deadline = book.policy.deadline

    def cell(self, any_row: Row) -> Cell:
        """Of the student who has that row, in this assignment or another."""
        row = self.rows.get(any_row.student.id)
        if row and row.mark.status != "missing":
            return Cell(row.mark.status, row)
        if self._has_unassigned_work:
            return Cell("unassigned", row)
        if not row and _is_known_only_by_a_moodle_number(any_row):
            return Cell("unmatched")
        deadline = row.deadline if row else self._deadline
        if deadline and time.time() <= deadline.at + deadline.grace_days * DAY:
            return Cell("not due", row)
        return Cell("missing", row)


def _is_known_only_by_a_moodle_number(row: Row) -> bool:
    """That number differs in each assignment, so their other work may be on another line."""
    if row.student.enrolled:
        return False
    return any(hand_in.submission.label.route == "moodle" for hand_in in row.hand_ins)

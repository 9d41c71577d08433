"""What the LMS's gradebook should hold, beside what it has been sent. A cell is one user's place in one column."""

from dataclasses import dataclass

from ex8.english import number
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.term import Term
from ex8_staff.lti.records import Column, LmsClass
from ex8_staff.store.history import read_roster
from ex8_staff.store.tables import lti_sendings, lti_users

NO_MARK = ""  # sending this empties a cell


@dataclass(frozen=True)
class Sending:
    """What was last sent to a cell, or tried."""

    assignment: str = ""
    mark: str = NO_MARK  # "TOTAL FULL_MARKS", so that a change in either sends it again
    error: str = ""
    tries: int = 0  # that have failed in a row
    at: float = 0

    @property
    def may_have_left_a_mark(self) -> bool:
        """After a failure, the cell may hold the new mark or the one before."""
        return bool(self.mark or self.error)


@dataclass
class Cell:
    """One of an LMS user's marks."""

    user_id: str
    student: str
    column_url: str
    column: Column
    last: Sending
    wanted: str | None = None  # a mark or NO_MARK. None leaves the cell as it is.
    why_out_of_date: str = ""  # if it is left with a mark that is no longer the student's

    @property
    def needs_sending(self) -> bool:
        """Whether the LMS lacks what is wanted."""
        if self.wanted is None:
            return False
        if self.wanted == NO_MARK:
            return self.last.may_have_left_a_mark
        is_the_same = self.wanted == self.last.mark and self.column.assignment == self.last.assignment
        return not is_the_same or bool(self.last.error)


class _Marks:
    """One assignment's, in the form in which they are sent."""

    def __init__(self, book: Gradebook) -> None:
        self.is_open = book.policy.is_open()
        self.with_work: set[str] = set()
        self.settled: dict[str, str] = {}  # by student
        self.held_back: set[str] = set()
        for row in book.everyone()[0]:
            student = row.student.id
            if row.mark.status != "missing":
                self.with_work.add(student)
            if row.mark.status == "graded":
                self.settled[student] = f"{number(row.mark.total)} {number(book.policy.full_marks)}"
            if book.policy.holds_marks and any(decision.is_a_mark for decision in row.decisions):
                self.held_back.add(student)


def read_cells(term: Term, classes: dict[str, LmsClass]) -> list[Cell]:
    """Each user's in the columns of their class that have an assignment, and any others that were sent a mark."""
    course = term.course
    users = course.read(lti_users.select().order_by(lti_users.c.student))
    withdrawn = {student.id for student in read_roster(course).students.values() if student.withdrawn}
    marks = {book.assignment.name: _Marks(book) for book in term.books()}
    sendings = {}
    for row in course.read(lti_sendings.select()):
        sendings[row.lti_user, row.column_url] = Sending(row.assignment, row.mark, row.error, row.tries, row.at)

    cells = []
    for lms_class in classes.values():
        for url, column in lms_class.columns.items():
            for user in users:
                last = sendings.get((user.id, url), Sending())
                is_in_class = user.lti_class == lms_class.id
                if not (is_in_class and column.assignment) and not last.may_have_left_a_mark:
                    continue
                cell = Cell(user.id, user.student, url, column, last)
                its_marks = marks.get(column.assignment)
                if not lms_class.is_approved:
                    _leave(cell, its_marks, "the class is not connected")
                elif user.student in withdrawn:
                    _leave(cell, its_marks, "they have been withdrawn")
                elif not is_in_class:
                    _leave(cell, its_marks, "they are now in another class")
                else:
                    _decide(cell, its_marks)
                cells.append(cell)
    return cells


def _decide(cell: Cell, marks: _Marks | None) -> None:
    """Says what the cell should hold, for a student of a connected class."""
    if not cell.column.assignment and not cell.column.is_to_be_emptied:
        _leave(cell, marks, "the column no longer gets marks")
    elif not marks:  # there is no such assignment, or no longer
        cell.wanted = NO_MARK
    elif not marks.is_open:
        _wait(cell, marks, "the assignment is hidden")
    elif cell.student not in marks.with_work:
        cell.wanted = NO_MARK
    elif cell.student not in marks.settled:
        _wait(cell, marks, "their mark is not settled")
    elif cell.student in marks.held_back:
        _wait(cell, marks, "their new mark is held back")
    else:
        cell.wanted = marks.settled[cell.student]


def _wait(cell: Cell, marks: _Marks, why: str) -> None:
    """Until there is a mark to send, the cell keeps an earlier one, unless that is another assignment's."""
    is_being_emptied = cell.last.mark == NO_MARK and bool(cell.last.error)
    if cell.last.assignment != cell.column.assignment or is_being_emptied:
        cell.wanted = NO_MARK
    else:
        _leave(cell, marks, why)


def _leave(cell: Cell, marks: _Marks | None, why: str) -> None:
    last = cell.last
    settled = marks.settled.get(cell.student) if marks else None
    is_right = last.assignment == cell.column.assignment and last.mark == settled and not last.error
    if last.may_have_left_a_mark and not is_right:
        cell.why_out_of_date = why

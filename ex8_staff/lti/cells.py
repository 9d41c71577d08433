"""What the LMS's gradebook should hold, beside what it has been sent. A cell is one user's place in one column."""

from dataclasses import dataclass, field

from ex8.english import number
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.term import Term
from ex8_staff.lti.records import Column, LmsClass
from ex8_staff.lti.sendings import NO_MARK, Sending, read_sendings
from ex8_staff.lti.times import TimeToSend, time_to_send
from ex8_staff.lti.users import LmsUser, read_users
from ex8_staff.marks.hand_ins import HandIn
from ex8_staff.marks.rows import Row
from ex8_staff.model.records import Decision


@dataclass
class Cell:
    """One of an LMS user's marks."""

    user_id: str
    student: str
    column_url: str
    column: Column
    last: Sending
    has_work: bool = False
    settled: str = NO_MARK  # the student's mark here, if they have one
    wanted: str | None = None  # a mark or NO_MARK. None leaves the cell as it is.
    why_left: str = ""
    grounds: str = ""  # of the wanted mark, as in Sending
    time: TimeToSend = field(default_factory=TimeToSend)

    @property
    def needs_sending(self) -> bool:
        """Whether the LMS lacks what is wanted."""
        if self.wanted is None:
            return False
        if self.wanted == NO_MARK:
            return self.last.may_have_left_a_mark
        return not self.has_the_mark or self.time.is_needed

    @property
    def has_the_mark(self) -> bool:
        """Whether the LMS has taken the mark that is the student's now."""
        last = self.last
        is_the_same = last.assignment == self.column.assignment and last.mark == self.settled
        return bool(self.settled) and is_the_same and not last.trouble


class _Marks:
    """One assignment's, in the form in which they are sent."""

    def __init__(self, book: Gradebook) -> None:
        self.policy = book.policy
        self.with_work = {row.student.id: row for row in book.everyone()[0] if row.mark.status != "missing"}

    def settled(self, student: str) -> str:
        row = self.with_work.get(student)
        if not row or row.mark.status != "graded":
            return NO_MARK
        return f"{number(row.mark.total)} {number(self.policy.full_marks)}"

    def is_held_back(self, row: Row) -> bool:
        return self.policy.holds_marks and any(decision.is_a_mark for decision in row.decisions)


def read_cells(term: Term, classes: dict[str, LmsClass]) -> list[Cell]:
    """Each user's in the columns of their classes that have an assignment, and any others that were sent a mark."""
    users = read_users(term.course).values()
    sendings = read_sendings(term.course)
    books = term.books()
    marks = {book.assignment.name: _Marks(book) for book in books}
    roster = books[0].roster
    active = roster.active

    cells = []
    for lms_class in classes.values():
        for url, column in lms_class.columns.items():
            its_marks = marks.get(column.assignment)
            for user in users:
                last = sendings.get((user.id, url), Sending())
                if not (lms_class.id in user.classes and column.assignment) and not last.may_have_left_a_mark:
                    continue
                cell = Cell(user.id, roster.current_id(user.student), url, column, last)
                if its_marks:
                    cell.has_work = cell.student in its_marks.with_work
                    cell.settled = its_marks.settled(cell.student)
                cell.why_left = _why_out_of_reach(user, lms_class, column, active)
                if not cell.why_left:
                    _decide(cell, its_marks)
                cells.append(cell)
    return cells


def _why_out_of_reach(user: LmsUser, lms_class: LmsClass, column: Column, active: set[str]) -> str:
    if not lms_class.is_approved:
        return "the class is not connected"
    if column.is_gone:
        return "the LMS no longer has the activity"
    if not user.classes.get(lms_class.id):
        return "the LMS no longer lists them in this class"
    if user.student not in active:
        return "they are withdrawn, or not on the roster here"
    return ""


def _decide(cell: Cell, marks: _Marks | None) -> None:
    """Says what the cell should hold, for a student of a connected class."""
    row = marks.with_work.get(cell.student) if marks else None
    if cell.column.keeps_marks:
        cell.why_left = "the column no longer gets marks"
    elif not marks or not row:  # there is no assignment, or they have no work
        cell.wanted = NO_MARK
    elif not marks.policy.is_open():
        _wait(cell, row, "the assignment is hidden")
    elif not cell.settled:
        _wait(cell, row, "their mark is not settled")
    elif marks.is_held_back(row):
        _wait(cell, row, "their new mark is held back")
    else:
        cell.wanted = cell.settled
        cell.grounds = _grounds(list(row.mark.shown.values()), row.decisions)
        cell.time = time_to_send(row, marks.policy, cell.last.handed_in)


def _wait(cell: Cell, row: Row, why: str) -> None:
    """Until there is a mark to send, the cell keeps an earlier one, unless what that rested on has been taken back."""
    cell.why_left = why
    last = cell.last
    is_being_emptied = last.mark == NO_MARK and bool(last.error)
    has_lost_its_grounds = not set(last.grounds.split()) <= set(_grounds(row.hand_ins, row.decisions).split())
    if last.assignment != cell.column.assignment or is_being_emptied or has_lost_its_grounds:
        cell.wanted = NO_MARK


def _grounds(hand_ins: list[HandIn], decisions: list[Decision]) -> str:
    grounds = {f"submission-{hand_in.submission.id}" for hand_in in hand_ins}
    grounds.update(f"decision-{decision.id}" for decision in decisions if decision.kind != "reply")
    return " ".join(sorted(grounds))

"""Which marks are in the LMS, which are not, and why."""

from collections import defaultdict
from dataclasses import dataclass, field

from ex8_staff.gradebook.policy import Policy
from ex8_staff.gradebook.term import Term
from ex8_staff.lti.cells import Cell, read_cells
from ex8_staff.lti.records import LmsClass
from ex8_staff.lti.users import read_users
from ex8_staff.marks.roster import unmatched_students
from ex8_staff.model.lateness import shown_time


@dataclass(frozen=True)
class Line:
    """What there is to say about one student's cell."""

    student: str
    text: str


@dataclass
class ColumnStatus:
    there: list[Line] = field(default_factory=list)
    on_their_way: list[Line] = field(default_factory=list)
    failed: list[Line] = field(default_factory=list)
    out_of_date: list[Line] = field(default_factory=list)  # the LMS keeps a mark that is no longer the student's
    held: list[Line] = field(default_factory=list)  # they have work, and the LMS has no mark
    without_work: int = 0

    def __str__(self) -> str:
        counts = {
            "On their way": len(self.on_their_way),
            "Failed": len(self.failed),
            "Out of date": len(self.out_of_date),
            "Not sent": len(self.held),
            "No work": self.without_work,
        }
        others = [f"{name}: {count}." for name, count in counts.items() if count]
        return " ".join([f"In the LMS: {len(self.there)}.", *others])


@dataclass
class LmsStatus:
    """The lists hold students' ids."""

    columns: dict[str, ColumnStatus]  # by their addresses
    known: int  # students, to the LMS
    unknown: list[str]  # whose marks can go nowhere
    unmatched: list[str]  # whom the LMS added, and who may have another row
    left_out: list[str]  # in the LMS, but withdrawn or taken off here


def lms_status(term: Term, classes: dict[str, LmsClass]) -> LmsStatus:
    """Of all the columns of those classes."""
    books = term.books()
    zones = {book.assignment.name: book.policy.zone for book in books}
    columns: dict[str, ColumnStatus] = defaultdict(ColumnStatus)
    for cell in read_cells(term, classes):
        _count(cell, columns[cell.column_url], zones.get(cell.column.assignment))

    roster = books[0].roster
    active = roster.active
    users = read_users(term.course).values()
    linked = {roster.current_id(user.student) for user in users}
    students: set[str] = set()
    for book in books:  # with no roster, a student may be known only by a file
        students.update(student.id for student in book.ownership.students.values() if not student.withdrawn)
    return LmsStatus(
        columns,
        known=len(linked & active),
        unknown=sorted(students - linked),
        unmatched=[student.id for student in unmatched_students(roster.students.values())],
        left_out=[user.student for user in users if user.student not in active and not user.has_left],
    )


def who_charges(policy: Policy) -> str:
    """For lateness, in sentences."""
    if policy.deadline and policy.deadline.charges:
        return (
            "Lateness is charged by ex8. The LMS is told that late work came at its due date, so it takes nothing more."
        )
    return (
        "Lateness is left to the LMS, which is told when the work came. "
        "Canvas then applies its late policy, if it has one. Moodle has none."
    )


def _count(cell: Cell, status: ColumnStatus, zone: str | None) -> None:
    last = cell.last
    if cell.needs_sending and last.error and last.tries:
        what = f"{_in_words(last.mark)} was not taken" if last.mark else "The mark was not cleared"
        outlook = "It is not tried again." if last.is_refused_for_good else "It will be tried again."
        status.failed.append(Line(cell.student, f"{what}. {last.error} {outlook}"))
    elif cell.needs_sending:
        text = _in_words(cell.wanted) if cell.wanted else "The mark is to be cleared"
        status.on_their_way.append(Line(cell.student, f"{text}."))
    elif cell.has_the_mark:
        status.there.append(Line(cell.student, f"{_in_words(last.mark)}, sent {shown_time(last.at, zone)}."))
    elif last.may_have_left_a_mark:
        has = f"It has {_in_words(last.mark)} for {last.assignment}"
        if last.error:
            has = "The last change was not taken, so it has an earlier mark or none"
        status.out_of_date.append(Line(cell.student, f"{has}, and {cell.why_left}."))
    elif cell.has_work:
        status.held.append(Line(cell.student, f"Nothing is sent, because {cell.why_left}."))
    else:
        status.without_work += 1


def _in_words(mark: str) -> str:
    return mark.replace(" ", " of ")

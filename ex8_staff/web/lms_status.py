"""How far the marks have got on their way to the LMS."""

from collections import defaultdict
from dataclasses import dataclass, field

from ex8_staff.gradebook.term import Term
from ex8_staff.lti.cells import Cell, read_cells
from ex8_staff.lti.records import LmsClass
from ex8_staff.store.history import read_roster
from ex8_staff.store.tables import lti_users


@dataclass
class ColumnStatus:
    """Counts of students, and the cells that staff should know of."""

    sent: int = 0
    due: int = 0
    nothing_to_send: int = 0
    failures: list[Cell] = field(default_factory=list)
    out_of_date: list[Cell] = field(default_factory=list)


@dataclass
class LmsStatus:
    """For the LMS page."""

    columns: dict[str, ColumnStatus]  # by their addresses
    known: int  # students, to the LMS
    unknown: int
    left: list[str]  # known to the LMS, but withdrawn or taken off the roster


def lms_status(term: Term, classes: dict[str, LmsClass]) -> LmsStatus:
    """Of all the columns of those classes."""
    columns: dict[str, ColumnStatus] = defaultdict(ColumnStatus)
    for cell in read_cells(term, classes):
        status = columns[cell.column_url]
        if cell.needs_sending:
            status.due += 1
            if cell.last.error:
                status.failures.append(cell)
        elif cell.why_out_of_date:
            status.out_of_date.append(cell)
        elif cell.last.mark:
            status.sent += 1
        else:
            status.nothing_to_send += 1

    linked = {user.student for user in term.course.read(lti_users.select())}
    active = read_roster(term.course).active
    students = set(active)
    for book in term.books():  # with no roster, a student may be known only by a file
        students.update(student.id for student in book.ownership.students.values() if not student.withdrawn)
    return LmsStatus(columns, known=len(linked), unknown=len(students - linked), left=sorted(linked - active))

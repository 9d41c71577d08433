"""How far the marks have got on their way to the LMS."""

from dataclasses import dataclass, field

from ex8_staff.gradebook.book import Gradebook
from ex8_staff.lti.marks import LmsMark, lms_marks

FAILURES_SHOWN = 50


@dataclass
class LmsStatus:
    """Counts of students."""

    known: int  # to the LMS
    unknown: int
    sent: int = 0
    due: int = 0
    unsettled: int = 0
    failures: list[LmsMark] = field(default_factory=list)  # the first few


def lms_status(book: Gradebook) -> LmsStatus:
    marks = lms_marks(book)
    status = LmsStatus(known=len(marks), unknown=len(book.ownership.students) - len(marks))
    for lms_mark in marks:
        if not lms_mark.mark:
            status.unsettled += 1
        elif lms_mark.mark == lms_mark.last.mark and not lms_mark.last.error:
            status.sent += 1
        else:
            status.due += 1
            if lms_mark.last.error and len(status.failures) < FAILURES_SHOWN:
                status.failures.append(lms_mark)
    return status

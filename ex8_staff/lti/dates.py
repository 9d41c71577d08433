"""Due dates that launches bring. An LMS tells a student's own only when they open the assignment."""

import time

from ex8_staff.gradebook.book import Gradebook
from ex8_staff.lti.records import LmsClass
from ex8_staff.model.actions import Enrolment
from ex8_staff.store import history


def class_date(classes: dict[str, LmsClass], assignment: str) -> float | None:
    """The earliest that teachers' launches have brought: 0 if they say that there is none, None if none has said."""
    dates = []
    for lms_class in classes.values():
        column = lms_class.column_for(assignment)
        if lms_class.is_approved and column and column.due is not None:
            dates.append(column.due)
    if not dates:
        return None
    return min((date for date in dates if date), default=0)


def note_students_date(book: Gradebook, student_id: str, due: float) -> None:
    """It is kept whether or not the deadline comes from the LMS, since Canvas charges by it. 0 is no date."""
    student = book.ownership.students[book.ownership.current_id(student_id)]
    has_passed = 0 < due < time.time()
    is_the_same = due == student.lms_due or (not student.lms_due and due == book.policy.lms_due)
    if not is_the_same or has_passed != student.lms_due_had_passed:
        history.add_enrolment(book.course, date_for(student_id, book.assignment.name, due, has_passed))


def date_for(student: str, assignment: str, due: float = 0, has_passed: bool = False) -> Enrolment:
    """By default, it says that the student's own date is not known."""
    return Enrolment(student, {"lms_due": due, "lms_due_had_passed": has_passed}, assignment)

"""Sends settled marks to the LMS, and tries again after a failure."""

import time
from dataclasses import asdict, dataclass
from datetime import datetime, timezone
from typing import Any, NamedTuple

from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.grade import Grade

from ex8.english import number
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.lti.records import LmsClass, read_classes
from ex8_staff.lti.tool import CALL_ERRORS, Connector, why_it_failed
from ex8_staff.marks.rows import Row
from ex8_staff.store.tables import lti_users

SCORE_SCOPE: Any = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
FIRST_RETRY_SECONDS = 5
LAST_RETRY_SECONDS = 3600
MAX_DOUBLINGS = 20


@dataclass(frozen=True)
class Sending:
    """How one student's mark last fared."""

    mark: str = ""  # what was sent or tried, as in LmsMark
    error: str = ""
    tries: int = 0  # that have failed in a row
    at: float = 0


class LmsMark(NamedTuple):
    """The mark that the LMS should have for one of its users."""

    user_id: str
    row: Row
    mark: str  # "TOTAL FULL_MARKS COLUMN_URL", so that a change in any sends it again; empty if none may be sent
    last: Sending


def lms_marks(book: Gradebook) -> list[LmsMark]:
    """One for each LMS user who is a student of the course."""
    classes = read_classes(book.course)
    rows = {row.student.id: row for row in book.everyone()[0]}
    marks = []
    for user in book.course.read(lti_users.select()):
        row = rows.get(user.student)
        if row:
            mark = _mark_to_send(book, row, classes[user.lti_class])
            marks.append(LmsMark(user.id, row, mark, Sending(**user.sending)))
    return marks


def _mark_to_send(book: Gradebook, row: Row, lms_class: LmsClass) -> str:
    if not (lms_class.is_approved and lms_class.column) or row.mark.status != "graded":
        return ""
    if book.policy.holds_marks and any(decision.is_a_mark for decision in row.decisions):
        return ""
    return f"{number(row.mark.total)} {number(book.policy.full_marks)} {lms_class.column}"


def send_marks(book: Gradebook, seconds: float = 20) -> None:
    """Those that have changed, and those that failed long enough ago. After `seconds`, the rest wait their turn."""
    stop_at = time.monotonic() + seconds
    connector = None
    for lms_mark in sorted(lms_marks(book), key=lambda lms_mark: lms_mark.last.at):
        if not _is_due(lms_mark):
            continue
        has_course_changed = book.now() is not book  # then a mark may no longer be settled
        if time.monotonic() > stop_at or has_course_changed:
            return
        if connector is None:
            connector = Connector(book.course)
        sending = _send(connector, lms_mark)
        with book.course.writing() as connection:
            connection.execute(lti_users.update().filter_by(id=lms_mark.user_id).values(sending=asdict(sending)))


def _is_due(lms_mark: LmsMark) -> bool:
    last = lms_mark.last
    if not lms_mark.mark:
        return False
    if lms_mark.mark != last.mark:
        return True
    if not last.error:
        return False
    doublings = min(last.tries - 1, MAX_DOUBLINGS)
    wait = min(FIRST_RETRY_SECONDS * 2**doublings, LAST_RETRY_SECONDS)
    return time.time() >= last.at + wait


def _send(connector: Connector, lms_mark: LmsMark) -> Sending:
    total, full_marks, column_url = lms_mark.mark.split(" ", 2)
    grade = Grade()
    grade.set_user_id(lms_mark.user_id)
    grade.set_score_given(float(total))
    grade.set_score_maximum(float(full_marks))
    grade.set_activity_progress("Completed")
    grade.set_grading_progress("FullyGraded")
    grade.set_timestamp(datetime.now(timezone.utc).isoformat(timespec="milliseconds"))
    try:
        AssignmentsGradesService(connector, {"scope": [SCORE_SCOPE], "lineitem": column_url}).put_grade(grade)
    except CALL_ERRORS as error:
        return Sending(lms_mark.mark, why_it_failed(error), tries=lms_mark.last.tries + 1, at=time.time())
    return Sending(lms_mark.mark, at=time.time())

"""Sends settled marks to the LMS, takes out those that are gone, and tries again after a failure."""

import time
from dataclasses import asdict
from datetime import datetime, timezone
from typing import Any

from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.grade import Grade

from ex8_staff.gradebook.term import Term
from ex8_staff.lti.cells import NO_MARK, Cell, Sending, read_cells
from ex8_staff.lti.records import read_classes
from ex8_staff.lti.tool import CALL_ERRORS, Connector, why_it_failed
from ex8_staff.store.history import newest_action
from ex8_staff.store.tables import lti_sendings

SCORE_SCOPE: Any = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
FIRST_RETRY_SECONDS = 5
LAST_RETRY_SECONDS = 3600
MAX_DOUBLINGS = 20


def send_marks(term: Term, seconds: float = 20) -> None:
    """Those that have changed, and those that failed long enough ago. After `seconds`, the rest wait their turn."""
    course = term.course
    stop_at = time.monotonic() + seconds
    action = newest_action(course)
    classes = read_classes(course)
    due = [cell for cell in read_cells(term, classes) if _is_due(cell)]
    if not due:
        return
    connector = Connector(course)
    for cell in sorted(due, key=lambda cell: cell.last.at):
        # After a change, a mark may no longer be settled, or a column may be another assignment's.
        has_course_changed = newest_action(course) != action or read_classes(course) != classes
        if time.monotonic() > stop_at or has_course_changed:
            return
        sending = _send(connector, cell)
        key = {"lti_user": cell.user_id, "column_url": cell.column_url}
        with course.writing() as connection:
            connection.execute(lti_sendings.delete().filter_by(**key))
            connection.execute(lti_sendings.insert().values(key | asdict(sending)))


def _is_due(cell: Cell) -> bool:
    last = cell.last
    if not cell.needs_sending:
        return False
    if cell.wanted != last.mark or not last.error:
        return True
    doublings = min(last.tries - 1, MAX_DOUBLINGS)
    wait = min(FIRST_RETRY_SECONDS * 2**doublings, LAST_RETRY_SECONDS)
    return time.time() >= last.at + wait


def _send(connector: Connector, cell: Cell) -> Sending:
    mark = cell.wanted or NO_MARK
    service = AssignmentsGradesService(connector, {"scope": [SCORE_SCOPE], "lineitem": cell.column_url})
    try:
        service.put_grade(_score(cell.user_id, mark))
    except CALL_ERRORS as error:
        return Sending(cell.column.assignment, mark, why_it_failed(error), cell.last.tries + 1, time.time())
    return Sending(cell.column.assignment, mark, at=time.time())


def _score(user_id: str, mark: str) -> Grade:
    score = Grade()
    score.set_user_id(user_id)
    score.set_timestamp(datetime.now(timezone.utc).isoformat(timespec="milliseconds"))
    if mark == NO_MARK:  # a score with no points tells the LMS to clear those that it has
        score.set_activity_progress("Initialized")
        score.set_grading_progress("NotReady")
        return score
    total, full_marks = mark.split()
    score.set_score_given(float(total))
    score.set_score_maximum(float(full_marks))
    score.set_activity_progress("Completed")
    score.set_grading_progress("FullyGraded")
    return score

"""Sends settled marks to the LMS, takes out those that are gone, and tries again after a failure."""

import time
from dataclasses import replace
from datetime import datetime, timezone
from typing import Any

from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.grade import Grade

from ex8_staff.gradebook.term import Term
from ex8_staff.lti.cells import Cell, read_cells
from ex8_staff.lti.failures import CALL_ERRORS, Failure, failure_of
from ex8_staff.lti.records import LmsClass, changing_class, is_paused, read_classes
from ex8_staff.lti.sendings import NO_MARK, Sending, put_sending
from ex8_staff.lti.tool import SCORE_SCOPE, Connector
from ex8_staff.model.actions import EX8_ITSELF, Change
from ex8_staff.store import history
from ex8_staff.store.course import Course

CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"  # other systems pass over it
FIRST_RETRY_SECONDS = 5
LAST_RETRY_SECONDS = 3600
MAX_DOUBLINGS = 20


def send_marks(term: Term, seconds: float = 20) -> None:
    """Those that have changed, and those that failed long enough ago. After `seconds`, the rest wait their turn."""
    course = term.course
    if is_paused(course):
        return
    stop_at = time.monotonic() + seconds
    action = history.newest_action(course)
    classes = read_classes(course)
    lacking = [cell for cell in read_cells(term, classes) if cell.needs_sending]
    due = [cell for cell in lacking if _is_due(cell)]
    is_asked_to_wait = any(cell.last.trouble == "busy" and not _has_waited(cell.last) for cell in lacking)
    if not due or is_asked_to_wait:
        return
    connector = Connector(course)
    for cell in sorted(due, key=lambda cell: (cell.last.trouble != "busy", cell.last.at)):
        # After a change, a mark may no longer be settled, or a column may be another assignment's.
        has_course_changed = history.newest_action(course) != action or read_classes(course) != classes
        if time.monotonic() > stop_at or has_course_changed:
            return
        sending = _send(connector, cell)
        put_sending(course, cell.user_id, cell.column_url, sending)
        if sending.trouble == "column":
            _give_up_column(course, classes, cell.column_url, sending.error)
        if sending.trouble == "busy":
            return


def _is_due(cell: Cell) -> bool:
    if cell.wanted != cell.last.mark:
        return True
    if cell.last.trouble == "attempts":  # a new due date may have made the time unimportant
        return not cell.time.is_needed and _has_waited(cell.last)
    return not cell.last.is_refused_for_good and _has_waited(cell.last)


def _has_waited(last: Sending) -> bool:
    if not last.tries:
        return True
    doublings = min(last.tries - 1, MAX_DOUBLINGS)
    wait = min(FIRST_RETRY_SECONDS * 2**doublings, LAST_RETRY_SECONDS)
    return time.time() >= last.at + wait


def _send(connector: Connector, cell: Cell) -> Sending:
    mark = cell.wanted or NO_MARK
    handed_in = cell.time.at
    failure = _post(connector, cell, mark, handed_in)
    if failure and failure.trouble == "attempts" and not cell.time.is_needed:
        handed_in = 0
        failure = _post(connector, cell, mark, handed_in)

    last = cell.last
    tried = replace(last, assignment=cell.column.assignment, mark=mark, at=time.time())
    if failure:
        return replace(tried, trouble=failure.trouble, error=failure.words, tries=last.tries + 1)
    return replace(tried, handed_in=handed_in or last.handed_in, grounds=cell.grounds, trouble="", error="", tries=0)


def _post(connector: Connector, cell: Cell, mark: str, handed_in: float) -> Failure | None:
    endpoint: Any = {"scope": [SCORE_SCOPE], "lineitem": cell.column_url}
    try:
        AssignmentsGradesService(connector, endpoint).put_grade(_score(cell.user_id, mark, handed_in))
    except CALL_ERRORS as error:
        return failure_of(error)
    return None


def _score(user_id: str, mark: str, handed_in: float) -> Grade:
    score = Grade()
    score.set_user_id(user_id)
    score.set_timestamp(_written(time.time()))
    score.set_extra_claims({CANVAS_SUBMISSION: {"new_submission": bool(handed_in)}})
    if handed_in:
        score.set_submitted_at(_written(handed_in))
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


def _written(moment: float) -> str:
    return datetime.fromtimestamp(moment, timezone.utc).isoformat(timespec="milliseconds")


def _give_up_column(course: Course, classes: dict[str, LmsClass], url: str, why: str) -> None:
    [lms_class] = [each for each in classes.values() if url in each.columns]
    with changing_class(course, lms_class.id) as stored:
        stored.columns[url].is_gone = True
    summary = f"In {lms_class.title}, nothing more is sent to {lms_class.name_of(url)}. {why}"
    with course.writing(exclusive=True) as connection:
        history.record(connection, Change("lms", summary, can_be_undone=False), EX8_ITSELF, 0)

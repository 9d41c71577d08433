"""Calls to the LMS: its roster comes here, and settled marks go there."""

import time
from dataclasses import asdict
from datetime import datetime, timezone
from typing import Any

import requests
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiException
from pylti1p3.grade import Grade
from pylti1p3.names_roles import NamesRolesProvisioningService

from ex8.english import clipped, number
from ex8.errors import Ex8Error
from ex8_staff.course.gradebook import Gradebook, Row
from ex8_staff.course.store import Course
from ex8_staff.course.tables import lti_users
from ex8_staff.lti.records import LmsClass, Person, Sending, read_classes, students_for
from ex8_staff.lti.tool import Connector

SCORE: Any = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
TROUBLE = (LtiException, requests.RequestException, LookupError, TypeError, ValueError, AttributeError)
FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 5, 3600


def fetch_roster(course: Course, lms_class: LmsClass) -> int:
    """Returns how many students it lists."""
    if not lms_class.roster_url:
        raise Ex8Error("The LMS has not offered its roster. Students are enrolled as they open the assignment.")
    service: Any = {"context_memberships_url": lms_class.roster_url}
    try:
        members: list[Any] = NamesRolesProvisioningService(Connector(course), service).get_members()
        people = [
            Person(
                clipped(str(own["user_id"])),
                own["roles"],
                *(own.get(n) or "" for n in ("name", "email", "lis_person_sourcedid")),
            )
            for own in members
            if own.get("status", "Active") == "Active"
        ]
    except TROUBLE as error:
        raise Ex8Error(f"The LMS did not give its roster: {_in_words(error)}.") from None
    return len(students_for(course, [person for person in people if person.role == "student"], lms_class.id))


def standing(book: Gradebook) -> list[tuple[Any, Row, str, Sending]]:
    """Each LMS user, their row, the mark that is due if there is one, and how the last one fared."""
    classes, rows = read_classes(book.course), {row.student.id: row for row in book.everyone()[0]}
    found = []
    for user in (user for user in book.course.read(lti_users.select()) if user.student in rows):
        row, lms_class = rows[user.student], classes[user.lti_class]
        is_held = book.policy.holds_marks and any(decision.is_a_mark for decision in row.decisions)
        is_due = lms_class.is_approved and lms_class.column and row.mark.status == "graded" and not is_held
        mark = f"{number(row.mark.total)} {number(sum(book.policy.points.values()))} {lms_class.column}"
        found.append((user, row, mark if is_due else "", Sending(**user.sending)))
    return found


def send_marks(book: Gradebook, seconds: float = 20) -> None:
    """Those that have changed, and those that failed long enough ago. After `seconds`, the rest wait their turn."""
    connector, end = None, time.monotonic() + seconds
    for user, _, mark, last in sorted(standing(book), key=lambda own: own[3].at):
        wait = min(FIRST_RETRY_SECONDS * 2 ** min(last.tries - 1, 20), LAST_RETRY_SECONDS)
        if not mark or (mark == last.mark and (not last.error or time.time() < last.at + wait)):
            continue
        if time.monotonic() > end or book.now() is not book:  # a mark may no longer be settled
            return
        connector, (total, full, column) = connector or Connector(book.course), mark.split(" ", 2)
        grade = Grade().set_user_id(user.id).set_score_given(float(total)).set_score_maximum(float(full))
        grade.set_activity_progress("Completed").set_grading_progress("FullyGraded")
        grade.set_timestamp(datetime.now(timezone.utc).isoformat(timespec="milliseconds"))
        try:
            AssignmentsGradesService(connector, {"scope": [SCORE], "lineitem": column}).put_grade(grade)
            now = Sending(mark, at=time.time())
        except TROUBLE as error:
            now = Sending(mark, _in_words(error), last.tries + 1, time.time())
        with book.course.writing() as connection:
            connection.execute(lti_users.update().filter_by(id=user.id).values(sending=asdict(now)))


def _in_words(error: Exception) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return clipped(f"it answered HTTP {response.status_code} {' '.join(response.text[:400].split())}".strip(), 200)
    return "it could not be reached" if isinstance(error, requests.RequestException) else "its reply made no sense"

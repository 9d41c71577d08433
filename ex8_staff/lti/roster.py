"""Fetches a class's roster from the LMS."""

from typing import Any, NamedTuple

from pylti1p3.names_roles import NamesRolesProvisioningService

from ex8.english import clipped
from ex8.errors import Ex8Error
from ex8_staff.lti.people import Person, students_for
from ex8_staff.lti.records import LmsClass
from ex8_staff.lti.tool import CALL_ERRORS, Connector, why_it_failed
from ex8_staff.store.course import Course
from ex8_staff.store.history import read_roster


class FetchedRoster(NamedTuple):
    listed: int  # students, by the LMS
    left_out: list[str]  # those of them whom staff here have withdrawn or taken off


def fetch_roster(course: Course, lms_class: LmsClass) -> FetchedRoster:
    """Enrols the class's active students, apart from those who have left this course."""
    if not lms_class.roster_url:
        raise Ex8Error("The LMS has not offered its roster. Students are enrolled as they open the assignment.")
    try:
        members = _active_members(course, lms_class)
    except CALL_ERRORS as error:
        raise Ex8Error(f"The LMS did not give its roster: {why_it_failed(error)}.") from None
    students = [person for person in members if person.role == "student"]
    listed = set(students_for(course, students, lms_class.id).values())
    return FetchedRoster(len(listed), sorted(listed - read_roster(course).active))


def _active_members(course: Course, lms_class: LmsClass) -> list[Person]:
    service: Any = {"context_memberships_url": lms_class.roster_url}
    members: list[Any] = NamesRolesProvisioningService(Connector(course), service).get_members()
    return [_person(member) for member in members if member.get("status", "Active") == "Active"]


def _person(member: dict[str, Any]) -> Person:
    return Person(
        id=clipped(str(member["user_id"])),
        roles=member["roles"],
        name=member.get("name") or "",
        email=member.get("email") or "",
        school_id=member.get("lis_person_sourcedid") or "",
    )

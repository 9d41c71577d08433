"""Fetches the rosters of the connected classes, and works out who has joined and who has left."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from pylti1p3.names_roles import NamesRolesProvisioningService

from ex8.errors import Ex8Error
from ex8_staff.lti.claims import CORE
from ex8_staff.lti.failures import CALL_ERRORS, failure_of
from ex8_staff.lti.people import LEFT, Linker, is_a_teacher
from ex8_staff.lti.person import Person
from ex8_staff.lti.records import LmsClass, changing_class, read_classes
from ex8_staff.lti.tool import Connector
from ex8_staff.lti.users import read_users
from ex8_staff.model.actions import Enrolment
from ex8_staff.store.course import Course


@dataclass
class RosterNews:
    """Each list holds students' ids."""

    enrolments: list[Enrolment] = field(default_factory=list)  # that would bring the course into line
    listed: set[str] = field(default_factory=set)
    joined: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # listed, but staff here have withdrawn them or taken them off
    unconfirmed: int = 0  # whom Moodle calls learners, and who may be teachers


def fetch_news(course: Course, vouched_for: Collection[str] = ()) -> RosterNews:
    """It saves who is in which class, and enrols nobody. `vouched_for` are LMS users whom staff know to be students."""
    classes = [each for each in read_classes(course).values() if each.is_approved and each.roster_url]
    if not classes:
        raise Ex8Error("No connected class has offered its roster. Students are enrolled as they open an assignment.")
    members = {lms_class.id: _members(course, lms_class) for lms_class in classes}

    news = RosterNews()
    unconfirmed = {}
    with course.writing(exclusive=True) as connection:
        linker = Linker(connection)
        for lms_class in classes:
            unconfirmed[lms_class.id] = _link_class(linker, lms_class, members[lms_class.id], vouched_for, news)
    for lms_class in classes:
        with changing_class(course, lms_class.id) as stored:
            stored.unconfirmed = unconfirmed[lms_class.id]
            for person in members[lms_class.id]:
                stored.note_if_staff(person)
        news.unconfirmed += len(unconfirmed[lms_class.id])

    active = linker.roster.active
    news.joined = sorted(each.student for each in linker.enrolments if each.student not in active)
    news.left = [student.id for student in linker.leavers()]
    news.left_out = sorted(news.listed - active - set(news.joined))
    news.enrolments = linker.enrolments + [Enrolment(student, LEFT) for student in news.left]
    return news


def _link_class(
    linker: Linker, lms_class: LmsClass, members: list[Person], vouched_for: Collection[str], news: RosterNews
) -> dict[str, str]:
    """Returns the learners who were not linked, since they may be teachers."""
    unconfirmed = {}
    students = set()
    for person in members:
        student = linker.known_student(person)
        if person.role != "student" or is_a_teacher(person, student, lms_class):
            continue
        # Moodle's roster calls a non-editing teacher a learner. Only their launch tells the two apart.
        if lms_class.product == "moodle" and not student and person.id not in vouched_for:
            unconfirmed[person.id] = person.called
            continue
        news.listed.add(linker.roster.current_id(linker.link(person, lms_class.id)))
        students.add(person.id)
    for user in linker.users.values():
        if user.classes.get(lms_class.id) and user.id not in students:
            linker.note_listing(user, lms_class.id, False)
    return unconfirmed


def _members(course: Course, lms_class: LmsClass) -> list[Person]:
    """If someone drops out while the pages are read, a classmate can fall between two. So an absence is checked."""
    members = fetch_members(course, lms_class)
    expected = {user.id for user in read_users(course).values() if user.classes.get(lms_class.id)}
    if expected - members.keys():
        members |= fetch_members(course, lms_class)
    return list(members.values())


def fetch_members(course: Course, lms_class: LmsClass) -> dict[str, Person]:
    """Those whom the class's roster lists now, by their ids in the LMS."""
    service: Any = {"context_memberships_url": lms_class.roster_url}
    # Canvas gives custom parameters only for a link. The class's own id serves as one, and leaves nobody out.
    link = lms_class.id if lms_class.product == "canvas" else None
    try:
        members: list[Any] = NamesRolesProvisioningService(Connector(course), service).get_members(link)
        people = [_person(member) for member in members if member.get("status", "Active") == "Active"]
    except CALL_ERRORS as error:
        raise Ex8Error(f"The roster of {lms_class.title} was not fetched. {failure_of(error).words}") from None
    if not people:
        raise Ex8Error(f"The LMS lists nobody in {lms_class.title}, not even a teacher, so nothing was changed.")
    return {person.id: person for person in people}


def _person(member: dict[str, Any]) -> Person:
    messages = member.get("message") or [{}]
    custom = messages[0].get(f"{CORE}custom")
    return Person.described(member["user_id"], member["roles"], member, member.get("lis_person_sourcedid"), custom)

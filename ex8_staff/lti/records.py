"""What a course keeps about its LMS: the registration, the LMS's classes, and who is who."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ex8.config import is_safe
from ex8.english import clipped
from ex8.errors import Ex8Error
from ex8_staff.course.ledger import read_students
from ex8_staff.course.matching import Directory
from ex8_staff.course.records import Student
from ex8_staff.course.store import Course
from ex8_staff.course.tables import lti_classes, lti_users, students
from ex8_staff.textfiles import hashed

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"


@dataclass(frozen=True)
class Platform:
    issuer: str
    client_id: str
    deployment_id: str
    login_url: str
    token_url: str
    keys_url: str


@dataclass
class LmsClass:
    """Any teacher on the LMS may be able to launch us, so a class counts only once staff here have approved it."""

    id: str
    title: str
    asked_by: str = ""
    is_approved: bool = False
    roster_url: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # each assignment's title, by its address for marks
    column: str = ""  # the one that gets them


@dataclass(frozen=True)
class Sending:
    """How one student's mark last fared."""

    mark: str = ""  # what was sent or tried, and where
    error: str = ""
    tries: int = 0
    at: float = 0


@dataclass(frozen=True)
class Person:
    """As the LMS vouches for them."""

    id: str
    roles: list[str]
    name: str = ""
    email: str = ""
    school_id: str = ""
    canvas_id: str = ""

    @property
    def role(self) -> str:
        """In this class. A role in the institution says nothing, and Open edX calls its forum helpers assistants."""
        own = {role.rpartition("#")[2] for role in self.roles if "/membership" in role or "/" not in role}
        if own & {"Instructor", "Administrator"} or ("TeachingAssistant" in own and "Learner" not in own):
            return "staff"
        return "student" if "Learner" in own else ""


def platform_of(course: Course) -> Platform | None:
    return Platform(**raw) if (raw := course.get("lti")) else None


def register(course: Course, platform: Platform) -> None:
    if not all(vars(platform).values()):
        raise Ex8Error("Fill in all six fields. The LMS shows them once the tool is added.")
    for url in (platform.login_url, platform.token_url, platform.keys_url):
        if not (url.startswith(("https://", "http://")) and is_safe(url)):
            raise Ex8Error(f"{url} must be an https:// address.")
    if (before := platform_of(course)) and before.issuer != platform.issuer and course.read(lti_classes.select()):
        raise Ex8Error("This course has been launched from another LMS, whose ids would mean other people in this one.")
    course.set(lti=asdict(platform))


def read_classes(course: Course) -> dict[str, LmsClass]:
    return {row.id: LmsClass(**row.details) for row in course.read(lti_classes.select().order_by(lti_classes.c.id))}


def change_class(
    course: Course, id: str, title: str = "", launched: tuple[str, str] | None = None, **changes: Any
) -> LmsClass:
    """`launched` is an assignment, by its address and title. The first gets the marks, until staff say otherwise."""
    with course.writing(exclusive=True) as connection:
        row = connection.execute(lti_classes.select().filter_by(id=id)).first()
        own = LmsClass(**row.details) if row else LmsClass(id, title or id)
        own = replace(own, **changes, columns=own.columns | dict([launched] if launched else []))
        own.column = own.column or next(iter(own.columns), "")
        if not row or row.details != asdict(own):
            connection.execute(lti_classes.delete().filter_by(id=id))
            connection.execute(lti_classes.insert().values(id=id, details=asdict(own)))
    return own


def students_for(course: Course, people: list[Person], lms_class: str) -> dict[str, str]:
    """By their LMS ids. Someone new is the one student with their ids whom nobody else is, or else is enrolled."""
    if len(people) == 1 and (known := course.read(lti_users.select().filter_by(id=people[0].id, lti_class=lms_class))):
        return {known[0].id: known[0].student}
    with course.revising() as connection:
        directory = Directory(read_students(course))
        found = {row.id: row.student for row in connection.execute(lti_users.select())}
        taken = set(found.values())
        for person in people:
            if person.id in found:  # they may have moved to another section
                connection.execute(lti_users.update().filter_by(id=person.id).values(lti_class=lms_class))
                continue
            student = _student_for(person, directory, taken)
            if student.id in directory.students:
                connection.execute(students.update().filter_by(id=student.id).values(enrolled=True))
            else:
                connection.execute(students.insert().values(asdict(student)))
            connection.execute(
                lti_users.insert().values(id=person.id, student=student.id, lti_class=lms_class, sending={})
            )
            found[person.id] = student.id
            taken.add(student.id)
    return {person.id: found[person.id] for person in people}


def _student_for(person: Person, directory: Directory, taken: set[str]) -> Student:
    typed = [clipped(own, 200) for own in (person.school_id, person.email) if own]
    alike = {*directory.by_number("canvas", person.canvas_id), *(s for own in typed for s in directory.by_id(own))}
    if len(alike) == 1 and (student := alike.pop()).id not in taken:
        return student
    free = (own for own in typed if own not in taken and not directory.by_id(own))
    is_new = not directory.by_number("canvas", person.canvas_id)
    details = clipped(person.name, 200), clipped(person.email, 200) * (not directory.by_id(person.email))
    return Student(
        next(free, f"lms-{hashed(person.id)[:8]}"), *details, person.canvas_id * is_new or None, enrolled=True
    )

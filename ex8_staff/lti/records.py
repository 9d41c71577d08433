"""What a course keeps about its LMS: the registration, and the LMS's classes that have launched it."""

from dataclasses import asdict, astuple, dataclass, field, replace
from typing import Any

from ex8.config import is_safe
from ex8.errors import Ex8Error
from ex8_staff.store.course import Course
from ex8_staff.store.tables import lti_classes


@dataclass(frozen=True)
class Platform:
    """What the LMS shows once the tool is added to it."""

    issuer: str
    client_id: str
    deployment_id: str  # or several, between commas or spaces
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
class Column:
    """One assignment's column in the LMS's gradebook."""

    url: str
    title: str


def platform_of(course: Course) -> Platform | None:
    """The LMS that the course is registered with, if any."""
    stored = course.get("lti")
    return Platform(**stored) if stored else None


def register(course: Course, platform: Platform) -> None:
    """Checks and saves the registration. The issuer cannot change once a class has launched the course."""
    if not all(astuple(platform)):
        raise Ex8Error("Fill in all six fields. The LMS shows them once the tool is added.")
    for url in (platform.login_url, platform.token_url, platform.keys_url):
        if not (url.startswith(("https://", "http://")) and is_safe(url)):
            raise Ex8Error(f"{url} must be an https:// address.")
    before = platform_of(course)
    if before and before.issuer != platform.issuer and read_classes(course):
        raise Ex8Error("This course has been launched from another LMS, whose ids would mean other people in this one.")
    course.set("lti", asdict(platform))


def read_classes(course: Course) -> dict[str, LmsClass]:
    """By their ids, approved or not."""
    rows = course.read(lti_classes.select().order_by(lti_classes.c.id))
    return {row.id: LmsClass(**row.details) for row in rows}


def change_class(course: Course, id: str, title: str = "", launched: Column | None = None, **changes: Any) -> LmsClass:
    """Sets fields of a class, which is added if it is new. The first column `launched` gets the marks, by default."""
    with course.writing(exclusive=True) as connection:
        row = connection.execute(lti_classes.select().filter_by(id=id)).first()
        before = LmsClass(**row.details) if row else LmsClass(id, title or id)
        lms_class = replace(before, **changes)
        if launched:
            lms_class.columns = lms_class.columns | {launched.url: launched.title}
        if not lms_class.column:
            lms_class.column = next(iter(lms_class.columns), "")
        if not row or lms_class != before:
            connection.execute(lti_classes.delete().filter_by(id=id))
            connection.execute(lti_classes.insert().values(id=id, details=asdict(lms_class)))
    return lms_class

"""What a course keeps about its LMS: the registration, and the LMS's classes that have launched it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, astuple, dataclass, field

from pydantic import TypeAdapter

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
class Column:
    """A column of the LMS's gradebook, which belongs to one link to us."""

    title: str
    assignment: str = ""  # whose marks it gets, if any
    named_by_link: str = ""  # the assignment that the link last named. Staff may have chosen another.
    is_to_be_emptied: bool = False  # it has no assignment, and staff want the marks that it was sent taken out


@dataclass
class LmsClass:
    """Any teacher on the LMS may be able to launch us, so a class counts only once staff here have approved it."""

    id: str
    title: str
    asked_by: str = ""
    is_approved: bool = False
    roster_url: str = ""
    columns: dict[str, Column] = field(default_factory=dict)  # by their addresses

    def column_for(self, assignment: str) -> Column | None:
        """An assignment has at most one, so that the LMS does not count its marks twice."""
        for column in self.columns.values():
            if column.assignment == assignment:
                return column
        return None

    def note_link(self, url: str, title: str, named: str, assignments: list[str]) -> None:
        """A link was opened. Its column gets the assignment that it names, or else the course's only one."""
        is_new = url not in self.columns
        column = self.columns.setdefault(url, Column(title))
        column.title = title
        if named and named != column.named_by_link:
            column.named_by_link = named
            wanted = named
        elif is_new and len(assignments) == 1:
            wanted = assignments[0]
        else:
            return
        if column.assignment != wanted:
            column.assignment = "" if self.column_for(wanted) else wanted
            column.is_to_be_emptied = False

    def give_column(self, url: str, assignment: str) -> None:
        """From now on that column, and no other, gets the assignment's marks."""
        earlier = self.column_for(assignment)
        if earlier:
            earlier.assignment = ""
        self.columns[url].assignment = assignment
        self.columns[url].is_to_be_emptied = False

    def stop_column(self, url: str, empties_it: bool) -> None:
        """From now on that column gets no marks."""
        self.columns[url].assignment = ""
        self.columns[url].is_to_be_emptied = empties_it


_STORED_CLASS = TypeAdapter(LmsClass)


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
    return {row.id: _STORED_CLASS.validate_python(row.details) for row in rows}


@contextmanager
def changing_class(course: Course, id: str, title: str = "") -> Iterator[LmsClass]:
    """Yields the class, and then saves what was done to it. One that is new is added with that title."""
    with course.writing(exclusive=True) as connection:
        row = connection.execute(lti_classes.select().filter_by(id=id)).first()
        lms_class = _STORED_CLASS.validate_python(row.details) if row else LmsClass(id, title or id)
        yield lms_class
        if not row or asdict(lms_class) != row.details:
            connection.execute(lti_classes.delete().filter_by(id=id))
            connection.execute(lti_classes.insert().values(id=id, details=asdict(lms_class)))

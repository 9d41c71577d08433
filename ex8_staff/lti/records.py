"""What a course keeps about the LMS's classes that have launched it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from pydantic import TypeAdapter

from ex8.errors import Ex8Error
from ex8_staff.lti.person import Person
from ex8_staff.store.assignments import course_wide_settings
from ex8_staff.store.backups import IS_A_COPY
from ex8_staff.store.course import Course
from ex8_staff.store.tables import lti_classes

# What a column may get in place of an assignment's marks. No assignment's name has a slash.
KEEP_ITS_MARKS = "/keep"
EMPTY_IT = "/empty"


@dataclass
class Column:
    """A column of the LMS's gradebook, which belongs to one link to us."""

    title: str
    link_is_for: str = ""  # the assignment that the link names, or else the course's only one when it was first opened
    is_gone: bool = False  # the LMS has said that it has no such column
    due: float | None = None  # by a teacher's last launch. 0 if the LMS said that there is no date.
    # This follows from the links and from staff's choices, and read_classes() fills it in.
    gets: str = EMPTY_IT  # an assignment's name, KEEP_ITS_MARKS or EMPTY_IT

    @property
    def assignment(self) -> str:
        """Whose marks it gets, if any."""
        return "" if self.gets in (KEEP_ITS_MARKS, EMPTY_IT) else self.gets

    @property
    def keeps_marks(self) -> bool:
        return self.gets == KEEP_ITS_MARKS

    def choice(self, url: str, gets: str) -> dict[str, Any]:
        """The course-wide setting by which staff choose for it. It holds until the link names another assignment."""
        return {f"column/{url}": {"gets": gets, "link_is_for": self.link_is_for}}


@dataclass
class LmsClass:
    """Any teacher on the LMS may be able to launch us, so a class counts only once staff here have approved it."""

    id: str
    title: str
    asked_by: str = ""
    is_approved: bool = False
    roster_url: str = ""
    product: str = ""  # such as "moodle" or "canvas"
    columns: dict[str, Column] = field(default_factory=dict)  # by their addresses, in the order of their links' claims
    # These two hold what people are called, by their ids in the LMS.
    staff: dict[str, str] = field(default_factory=dict)
    unconfirmed: dict[str, str] = field(default_factory=dict)  # its roster calls them learners; they may be teachers
    editing_teachers: list[str] = field(default_factory=list)  # by Moodle's roster, when a teacher last launched

    def column_for(self, assignment: str) -> Column | None:
        """An assignment has at most one, so that the LMS does not count its marks twice."""
        for column in self.columns.values():
            if column.assignment == assignment:
                return column
        return None

    def name_of(self, url: str) -> str:
        """The column's title and, where another has the same, its place among those."""
        title = self.columns[url].title
        alike = [other for other, column in self.columns.items() if column.title == title]
        if len(alike) == 1:
            return title
        return f"{title} (link {alike.index(url) + 1})"

    def note_link(self, url: str, title: str, named: str, assignments: list[str]) -> Column:
        """A link was opened. `named` is the assignment that it names, if any."""
        if url not in self.columns:
            self.columns[url] = Column(title, link_is_for=assignments[0] if len(assignments) == 1 else "")
        column = self.columns[url]
        column.title = title
        column.is_gone = False
        if named and named != column.link_is_for:
            column.link_is_for = named
            self.columns[url] = self.columns.pop(url)  # after any link that named it earlier
        return column

    def note_if_staff(self, person: Person) -> None:
        """A teacher may later come as a learner, by switching role. Canvas has a test user for that instead."""
        if person.is_staff and self.product != "canvas":
            self.staff[person.id] = person.called

    def share_out_columns(self, choices: dict[str, Any]) -> None:
        """An assignment goes to the column that staff chose for it, or else to the first whose link is for it."""
        by_their_links = []
        for url, column in self.columns.items():
            choice = choices.get(f"column/{url}")
            if column.is_gone:
                continue
            if choice and choice["link_is_for"] == column.link_is_for:
                self._give(column, choice["gets"])
            elif column.link_is_for:
                by_their_links.append(column)
        for column in by_their_links:
            self._give(column, column.link_is_for)

    def _give(self, column: Column, gets: str) -> None:
        if not self.column_for(gets):
            column.gets = gets


_STORED_CLASS = TypeAdapter(LmsClass)


def is_paused(course: Course) -> bool:
    """A course from a backup may be a second copy, or behind the LMS. It sends nothing until staff say so."""
    return bool(course.get(IS_A_COPY))


def read_classes(course: Course, new_choices: dict[str, Any] | None = None) -> dict[str, LmsClass]:
    """By their ids, approved or not. With `new_choices` for columns, as they would be if those were recorded."""
    choices = course_wide_settings(course) | (new_choices or {})
    classes = {}
    for row in course.read(lti_classes.select().order_by(lti_classes.c.id)):
        classes[row.id] = _STORED_CLASS.validate_python(row.details)
        classes[row.id].share_out_columns(choices)
    return classes


def known_class(course: Course, class_id: str) -> LmsClass:
    """With a clear error if there is none."""
    lms_class = read_classes(course).get(class_id)
    if not lms_class:
        raise Ex8Error("There is no such class.")
    return lms_class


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

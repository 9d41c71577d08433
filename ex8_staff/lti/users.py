"""Which student each of the LMS's users is, and which of its classes they are in."""

from dataclasses import asdict, dataclass, field

import sqlalchemy as sql

from ex8_staff.store.course import Course
from ex8_staff.store.tables import lti_users

_USERS = lti_users.select().order_by(lti_users.c.student)


@dataclass
class LmsUser:
    id: str
    student: str  # their row may since have been merged into another
    classes: dict[str, bool] = field(default_factory=dict)  # each that they have been in, and whether they still are

    @property
    def has_left(self) -> bool:
        """Whether no class lists them now."""
        return not any(self.classes.values())


def read_users(course: Course) -> dict[str, LmsUser]:
    """By their ids in the LMS."""
    return {row.id: LmsUser(**row._mapping) for row in course.read(_USERS)}


def read_user(course: Course, id: str) -> LmsUser | None:
    rows = course.read(_USERS.filter_by(id=id))
    return LmsUser(**rows[0]._mapping) if rows else None


def users_within(connection: sql.Connection) -> dict[str, LmsUser]:
    """As read_users(), inside a transaction."""
    return {row.id: LmsUser(**row._mapping) for row in connection.execute(_USERS)}


def put_user(connection: sql.Connection, user: LmsUser) -> None:
    """Add them, or replace what was known."""
    connection.execute(lti_users.delete().filter_by(id=user.id))
    connection.execute(lti_users.insert(), asdict(user))

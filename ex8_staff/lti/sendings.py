"""What each cell of the LMS's gradebook was last sent. A cell is one user's place in one column."""

from dataclasses import asdict, dataclass

import sqlalchemy as sql

from ex8_staff.store.course import Course
from ex8_staff.store.tables import lti_sendings

NO_MARK = ""  # sending this empties a cell
LASTING_TROUBLES = ("student", "attempts", "column")
_IS_REFUSED = lti_sendings.c.trouble.in_(LASTING_TROUBLES)
_DUE_AT_ONCE = {"trouble": "passing", "tries": 0}


@dataclass(frozen=True)
class Sending:
    """What was last sent to a cell, or tried."""

    assignment: str = ""
    mark: str = NO_MARK  # "TOTAL FULL_MARKS", so that a change in either sends it again
    at: float = 0
    handed_in: float = 0  # the time that the LMS has for their work, if it has taken one
    grounds: str = ""  # the submissions and the decisions that the LMS's mark rests on, with spaces between them
    trouble: str = ""  # a Trouble, unless the cell surely holds the mark
    error: str = ""
    tries: int = 0  # that have failed in a row

    @property
    def may_have_left_a_mark(self) -> bool:
        """After a failure, the cell may hold the new mark or the one before."""
        return bool(self.mark or self.error)

    @property
    def is_refused_for_good(self) -> bool:
        return self.trouble in LASTING_TROUBLES


def read_sendings(course: Course) -> dict[tuple[str, str], Sending]:
    """By the user's id and the column's address."""
    sendings = {}
    for row in course.read(lti_sendings.select()):
        columns = dict(row._mapping)
        cell = (columns.pop("lti_user"), columns.pop("column_url"))
        sendings[cell] = Sending(**columns)
    return sendings


def put_sending(course: Course, user_id: str, column_url: str, sending: Sending) -> None:
    cell = {"lti_user": user_id, "column_url": column_url}
    with course.writing() as connection:
        connection.execute(lti_sendings.delete().filter_by(**cell))
        connection.execute(lti_sendings.insert().values(cell | asdict(sending)))


def was_refused(course: Course, user_id: str) -> bool:
    """Whether any of their marks is no longer being tried."""
    return bool(course.read(lti_sendings.select().filter_by(lti_user=user_id).where(_IS_REFUSED)))


def try_refused_again(connection: sql.Connection, user_id: str) -> None:
    """For a user who is back in the LMS."""
    connection.execute(lti_sendings.update().filter_by(lti_user=user_id).where(_IS_REFUSED).values(_DUE_AT_ONCE))


def send_again(course: Course, column_url: str, only_failed: bool) -> None:
    """Make the column's cells due at once."""
    cells = lti_sendings.update().filter_by(column_url=column_url)
    if only_failed:
        cells = cells.where(lti_sendings.c.trouble != "")
    with course.writing() as connection:
        connection.execute(cells.values(_DUE_AT_ONCE))

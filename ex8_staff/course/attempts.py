"""Stores the endpoint's attempts. The database decides every race, so servers need no state of their own."""

import secrets
import time
from typing import Any

import sqlalchemy as sql

from ex8_staff.course.store import Course
from ex8_staff.course.tables import attempts, students

ATTEMPTS_A_MINUTE = 20

# Built once: on this path, building a statement costs as much as running it.
_OWN = attempts.c.student == sql.bindparam("who")
_THIS = attempts.c.id == sql.bindparam("attempt")
_LOCK_STUDENT = sql.select(students.c.id).where(students.c.id == sql.bindparam("who")).with_for_update(key_share=True)
_RECENT = sql.select(sql.func.count()).where(_OWN, attempts.c.issued_at > sql.bindparam("since"))
_INSERT = attempts.insert()
_FIND = attempts.select().where(_OWN, _THIS)
_ANSWER = attempts.update().where(_THIS, attempts.c.submitted_at.is_(None))
_PASSES = sql.select(attempts.c.submitted_at, attempts.c.passed).where(
    _OWN, attempts.c.submitted_at <= sql.bindparam("until")
)


def issue(course: Course, student: str) -> dict[str, Any] | None:
    """A new attempt, unless the student has had too many in the last minute."""
    row = {"id": secrets.token_hex(16), "student": student, "seed": secrets.token_hex(16), "issued_at": time.time()}
    with course.writing() as connection:
        connection.execute(_LOCK_STUDENT, {"who": student})
        if connection.execute(_RECENT, {"who": student, "since": time.time() - 60}).scalar_one() >= ATTEMPTS_A_MINUTE:
            return None
        connection.execute(_INSERT, row)
    return row


def find(course: Course, student: str, attempt: str) -> Any:
    return next(iter(course.read(_FIND, who=student, attempt=attempt)), None)


def answer(course: Course, attempt: str, **outcome: Any) -> None:
    """Only the first answer to an attempt is kept."""
    with course.writing() as connection:
        connection.execute(_ANSWER, {"attempt": attempt} | outcome)


def passes(course: Course, student: str, until: float) -> list[Any]:
    return course.read(_PASSES, who=student, until=until)


def answered(course: Course, student: str, limit: int) -> list[Any]:
    query = attempts.select().where(_OWN, attempts.c.submitted_at.is_not(None))
    return course.read(query.order_by(attempts.c.submitted_at.desc()).limit(limit), who=student)

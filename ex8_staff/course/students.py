"""Decides when a name in a file or a roster is a student whom the course already has."""

import difflib
from collections import Counter, defaultdict
from typing import Any

import sqlalchemy as sql

from ex8.errors import Ex8Error
from ex8.words import listed
from ex8_staff.course.store import Course
from ex8_staff.course.tables import students
from ex8_staff.submissions.names import Identity

LMS_IDS = ("canvas_id", "moodle_id")


def place_students(course: Course, people: list[Identity]) -> list[str]:
    with course.writing() as connection:
        return place(connection, people, roster=False)


def place(connection: sql.Connection, people: list[Identity], roster: bool) -> list[str]:
    """Each person's id in the course, adding those who are new. No two of them get the same id."""
    known: dict[str, Any] = {row.id: row for row in connection.execute(students.select())}
    by_lms = {(kind, getattr(row, kind)): row.id for row in known.values() for kind in LMS_IDS if getattr(row, kind)}
    by_case = defaultdict(list)
    for row in known.values():
        if roster or row.token_hash:  # two files that differ only in case may be two people; a roster says who exists
            by_case[row.id.casefold()].append(row.id)
    spellings = Counter(person.student.casefold() for person in people)

    placed: dict[str, None] = {}
    for person in people:
        ids = {kind: value for kind in LMS_IDS if (value := getattr(person, kind))}
        student = next((by_lms[pair] for pair in ids.items() if pair in by_lms), person.student)
        alike = by_case[student.casefold()]
        if student not in known and len(alike) == 1 and spellings[student.casefold()] == 1:
            student = alike[0]
        wanted, copy = student, 1
        while student in placed or (
            student in known and any(getattr(known[student], k) not in (None, v) for k, v in ids.items())
        ):
            copy += 1
            student = f"{wanted} ({copy})"
        placed[student] = None
        details = {kind: value for kind, value in ids.items() if (kind, value) not in by_lms} | {
            "name": person.name,
            "email": person.email,
        }
        for pair in ids.items():
            by_lms.setdefault(pair, student)
        if student not in known:
            connection.execute(students.insert(), {"id": student, **details})
        elif details := {column: value for column, value in details.items() if value}:
            connection.execute(students.update().filter_by(id=student).values(details))
    return list(placed)


def existing_student(course: Course, typed: str) -> str:
    ids = [row.id for row in course.read(sql.select(students.c.id))]
    alike = [student for student in ids if student.casefold() == typed.strip().casefold()]
    if typed in ids or len(alike) == 1:
        return typed if typed in ids else str(alike[0])
    near = alike or difflib.get_close_matches(typed, ids)
    raise Ex8Error(f"The course has no student {typed!r}. The nearest: {listed(near) or 'none'}.")

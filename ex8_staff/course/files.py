"""Stores the results of graded files."""

import time
from typing import Any

import sqlalchemy as sql

from ex8_staff.course.store import Course
from ex8_staff.course.tables import file_results


def fingerprints(course: Course) -> dict[str, str]:
    query = sql.select(file_results.c.student, file_results.c.fingerprint).order_by(file_results.c.id)
    return {row.student: row.fingerprint for row in course.read(query)}


def record_result(course: Course, student: str, fingerprint: str, **result: Any) -> None:
    passed = [verdict["part"] for verdict in result["verdicts"] if verdict["status"] == "passed"]
    row = {"student": student, "fingerprint": fingerprint, "graded_at": time.time(), "passed": passed}
    with course.writing() as connection:
        connection.execute(file_results.insert(), row | result)

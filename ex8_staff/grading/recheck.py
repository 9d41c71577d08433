"""Runs the code that was sent with endpoint attempts, to see whether it earns what its numbers did."""

import time
from collections import defaultdict

import sqlalchemy as sql

from ex8.config import Config
from ex8.parts import TASKS
from ex8.verdict import Verdict, passed_parts
from ex8_staff.course.store import Course
from ex8_staff.course.tables import attempts
from ex8_staff.grading.marker import Marker
from ex8_staff.grading.pool import run_all, sandboxes
from ex8_staff.keys import draw_keys
from ex8_staff.sandbox.runner import Sandbox
from ex8_staff.submissions.extract import extract
from ex8_staff.submissions.read import Cell


def recheck_attempts(course: Course, config: Config, confined: bool, again: bool) -> tuple[int, int, int]:
    """Counts the attempts checked, those with a pass that their code does not repeat, and those that we failed on."""
    query = sql.select(*attempts.c["id", "student", "passed", "rechecked_at"]).where(
        attempts.c.submitted_at.is_not(None)
    )
    by_student: dict[str, dict[str, list[int]]] = defaultdict(dict)
    for attempt in course.read(query):
        if attempt.passed and (again or not attempt.rechecked_at):
            by_student[attempt.student][attempt.id] = attempt.passed
    marker = Marker(draw_keys(course.get("seed")), config.points, config.time_limit_seconds)
    suspect: list[bool] = []  # for each attempt that was checked

    def check(claims: dict[str, list[int]], sandbox: Sandbox) -> dict[str, list[int]]:
        marked: dict[tuple[str, str], list[Verdict]] = {}  # most of a student's attempts repeat the same code
        unconfirmed = {}
        for attempt, passed in claims.items():
            [(code,)] = course.read(sql.select(attempts.c.code).filter_by(id=attempt))
            sources = [(name, source) for heading, source in code.items() if (name := heading.split()[0]) in TASKS]
            for name, source in set(sources) - marked.keys():
                marked[name, source] = marker.mark_function(name, extract([Cell("the source", source)])[name], sandbox)
                sandbox.reset()
            verdicts = [verdict for source in sources for verdict in marked[source]]
            if all(verdict.points is not None for verdict in verdicts):  # a fault of ours casts no doubt on a student
                earned = passed_parts(verdicts)
                unconfirmed[attempt] = [part for part in passed if part not in earned]
        return unconfirmed

    def keep(_: object, unconfirmed: dict[str, list[int]]) -> None:
        suspect.extend(map(bool, unconfirmed.values()))
        with course.writing() as connection:
            for attempt, parts in unconfirmed.items():
                connection.execute(
                    attempts.update().filter_by(id=attempt).values(unconfirmed=parts, rechecked_at=time.time())
                )

    with sandboxes(len(by_student), [course.folder], confined) as pool:
        run_all(check, list(by_student.values()), pool, keep)
    return len(suspect), sum(suspect), sum(map(len, by_student.values())) - len(suspect)

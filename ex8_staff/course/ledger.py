"""Adds submissions, results and decisions to a course, and reads them back."""

import json
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from functools import lru_cache
from typing import Any

import sqlalchemy as sql
from pydantic import TypeAdapter

from ex8.errors import Ex8Error
from ex8.judging.verdict import Verdict
from ex8.parts import part_id
from ex8_staff.course.lateness import iso_time
from ex8_staff.course.records import Decision, Label, Outcome, Question, Result, Student, Submission
from ex8_staff.course.store import Course
from ex8_staff.course.tables import decisions, results, students, submissions, works
from ex8_staff.submissions.work import Work
from ex8_staff.textfiles import hashed

SUBMISSIONS_A_MINUTE = 20
WORK, VERDICTS = TypeAdapter(Work), TypeAdapter(list[Verdict])

# Built once: at the endpoint, building a statement costs as much as running it.
_BY_KEY = submissions.select().where(submissions.c.key == sql.bindparam("key"))
_SENT = submissions.select().where(submissions.c.route == "endpoint")
_NAMES: Any = sql.bindparam("names", expanding=True)
_SENT_BY = _SENT.where(submissions.c.name.in_(_NAMES))
_LOCK_STUDENTS = (
    sql.select(students.c.id).where(students.c.id.in_(_NAMES)).order_by("id").with_for_update(key_share=True)
)
_KNOWN_KEYS = sql.select(submissions.c.key, submissions.c.id).where(
    submissions.c.key.in_(sql.bindparam("keys", expanding=True))
)
_RECENT = _SENT_BY.with_only_columns(submissions.c.name).where(submissions.c.stored_at > sql.bindparam("since"))
_UNGRADED = (
    submissions.select()
    .where(submissions.c.id > sql.bindparam("after"), submissions.c.digest != "")
    .where(~sql.exists().where(results.c.submission == submissions.c.id))
    .order_by(submissions.c.id)
)
_IDS: Any = sql.bindparam("ids", expanding=True)
_AS_TEXT = (sql.cast(column, sql.Text) for column in results.c["statuses", "questions", "notes", "answers"])
_OUTCOMES = sql.select(results.c.id, results.c.submission, *_AS_TEXT).order_by(results.c.id)
_OUTCOMES_AFTER = _OUTCOMES.where(results.c.id > sql.bindparam("after"))
_SENT_AFTER = _SENT.where(submissions.c.id > sql.bindparam("after"))
_COUNTS = sql.select(
    sql.select(sql.func.count()).where(submissions.c.route == "endpoint").scalar_subquery(),
    sql.select(sql.func.count(results.c.id)).scalar_subquery(),
)
_DECISIONS = sql.select(*(decisions.c[own.name] for own in fields(Decision))).order_by(decisions.c.id)
_OUTCOMES_OF = _OUTCOMES.where(results.c.submission.in_(_IDS))
_VERDICTS = sql.select(results.c.id, sql.cast(results.c.verdicts, sql.Text)).where(results.c.id.in_(_IDS))
_NEWEST = sql.select(sql.func.max(submissions.c.id))
_WORK = sql.select(works.c.work).where(works.c.submission == sql.bindparam("id"))
_ADD_SUBMISSIONS = submissions.insert().returning(submissions.c.key, submissions.c.id)
_ADD_WORK, _ADD_RESULT = works.insert(), results.insert()


@dataclass(frozen=True)
class Sent:
    """Work that a student sent to the server."""

    student: str
    ticket: str
    work: Work
    arrived_at: float


def add_files(course: Course, files: Iterable[tuple[Label, dict[str, str], Work]]) -> list[int]:
    """Each comes with its section, origin and several. Returns their ids; what the course has already keeps its own."""
    new = {}
    for label, details, work in files:
        text = WORK.dump_json(work).decode()
        new[hashed(repr((label, sorted(details.items()), hashed(text))))] = asdict(label) | details, text
    with course.revising() as connection:
        ids = {row.key: row.id for row in connection.execute(_KNOWN_KEYS, {"keys": list(new)})}
        ids |= _add(connection, [(key, *own) for key, own in new.items() if key not in ids], time.time())
    return list(ids.values())


def add_sent(course: Course, batch: list[Sent]) -> list[bool]:
    """Store what students sent, in one write. False for who has sent too much.

    A ticket is stored once.
    """
    keys = [hashed(f"{sent.student} {sent.ticket}") for sent in batch]
    names = sorted({sent.student for sent in batch})
    texts = [WORK.dump_json(sent.work).decode() for sent in batch]
    now = time.time()
    with course.writing() as connection:
        if connection.dialect.name == "postgresql":
            connection.execute(_LOCK_STUDENTS, {"names": names})
        known = set(connection.scalars(_KNOWN_KEYS, {"keys": keys}))
        recent = Counter(connection.scalars(_RECENT, {"names": names, "since": now - 60}))
        new = []
        for sent, key, text in zip(batch, keys, texts, strict=True):
            if key not in known and recent[sent.student] < SUBMISSIONS_A_MINUTE:
                label = Label(sent.student, "endpoint", handed_in=iso_time(sent.arrived_at))
                new.append((key, asdict(label), text))
                known.add(key)
                recent[sent.student] += 1
        _add(connection, new, now)
    return [key in known for key in keys]


def add_results(course: Course, graded: list[tuple[int, str, Result]]) -> None:
    """Each is a submission, its grader's fingerprint, and the result."""
    rows = [
        {
            "submission": submission,
            "graded_at": time.time(),
            "grader": grader,
            "statuses": {str(verdict.part): verdict.status for verdict in result.verdicts},
            "questions": [{"parts": list(map(str, own.parts)), "text": own.text} for own in result.questions],
            "notes": result.notes,
            "answers": result.answers,
            "verdicts": VERDICTS.dump_python(result.verdicts),
        }
        for submission, grader, result in graded
    ]
    if rows:
        with course.writing() as connection:
            connection.execute(_ADD_RESULT, rows)


def add_decisions(course: Course, made: list[Decision], since: int | None = None) -> None:
    """With `since`, raises if someone has decided the same thing after that decision."""
    with course.revising() as connection:
        for other in (
            [] if since is None else connection.execute(decisions.select().where(decisions.c.id > since)).all()
        ):
            if any(d.name == other.name and (None in (d.part, other.part) or str(d.part) == other.part) for d in made):
                raise Ex8Error(
                    f"{other.made_by} has decided on {other.name} since you opened that page, so yours was not saved. "
                    "Reload it to see their decision."
                )
        for decision in made:
            row = asdict(decision) | {"part": decision.part and str(decision.part), "made_at": time.time()}
            connection.execute(decisions.insert(), {name: value for name, value in row.items() if name != "id"})


def counts(course: Course) -> tuple[int, int]:
    """Of the endpoint's submissions, and of all results."""
    sent, graded = course.read(_COUNTS)[0]
    return sent, graded


def read_students(course: Course) -> list[Student]:
    return [Student(*row) for row in course.read(sql.select(*(students.c[f.name] for f in fields(Student))))]


def read_files(course: Course) -> list[Submission]:
    return [_submission(row) for row in course.read(submissions.select().where(submissions.c.route != "endpoint"))]


def read_sent(course: Course, students: list[str] | None = None, after: int = 0) -> list[Submission]:
    rows = course.each(_SENT_AFTER, after=after) if students is None else course.read(_SENT_BY, names=students)
    return list(map(_submission, rows))


def read_ticket(course: Course, student: str, ticket: str) -> Submission | None:
    return next(map(_submission, course.read(_BY_KEY, key=hashed(f"{student} {ticket}"))), None)


def read_work(course: Course, submission: int) -> Work:
    return WORK.validate_json(course.read(_WORK, id=submission)[0].work)


def read_outcomes(course: Course, of: list[int] | None = None, after: int = 0) -> dict[int, list[Outcome]]:
    """By submission, oldest first."""
    found = defaultdict(list)
    rows = course.each(_OUTCOMES_AFTER, after=after) if of is None else course.read(_OUTCOMES_OF, ids=of)
    for number, submission, *texts in rows:
        found[submission].append(Outcome(number, *_outcome(*texts)))
    return found


@lru_cache(maxsize=5000)
def _outcome(statuses: str, questions: str, notes: str, answers: str) -> tuple[Any, Any, Any, Any]:
    """Most results are alike, so they are parsed once and shared."""
    asked = [Question(list(map(int, raw["parts"])), raw["text"]) for raw in json.loads(questions)]
    by_part = {int(part): status for part, status in json.loads(statuses).items()}
    return by_part, asked, json.loads(notes), json.loads(answers)


def read_verdicts(course: Course, result_ids: Iterable[int]) -> dict[int, list[Verdict]]:
    ids = sorted(set(result_ids))
    rows = (row for start in range(0, len(ids), 500) for row in course.read(_VERDICTS, ids=ids[start : start + 500]))
    return {number: VERDICTS.validate_json(text) for number, text in rows}


def read_decisions(course: Course) -> list[Decision]:
    return [
        Decision(number, name, kind, value, part and part_id(part), tuple(seen), *rest)
        for number, name, kind, value, part, seen, *rest in course.read(_DECISIONS)
    ]


def read_queue(course: Course, after: int = 0) -> list[Submission]:
    """The submissions that have no result yet."""
    return list(map(_submission, course.read(_UNGRADED, after=after)))


def read_due(course: Course, grader: str) -> list[Submission]:
    """The queue, and the submissions whose newest result is another grader's."""
    own = results.c.submission == submissions.c.id
    newest = sql.select(results.c.grader).where(own).order_by(results.c.id.desc()).limit(1).scalar_subquery()
    query = submissions.select().where(sql.func.coalesce(newest, "") != grader, submissions.c.digest != "")
    return list(map(_submission, course.read(query.order_by(submissions.c.id))))


def newest_submission(course: Course) -> int | None:
    return course.read(_NEWEST)[0][0]


def newest_result(course: Course) -> int:
    return course.read(sql.select(sql.func.max(results.c.id)))[0][0] or 0


def _add(connection: sql.Connection, new: list[tuple[str, dict[str, str], str]], stored_at: float) -> dict[str, int]:
    """Each is a key, its details and its work. Returns their ids, by key."""
    rows = [details | {"key": key, "digest": hashed(work), "stored_at": stored_at} for key, details, work in new]
    ids = {row.key: row.id for row in connection.execute(_ADD_SUBMISSIONS, rows)} if rows else {}
    if rows:
        connection.execute(_ADD_WORK, [{"submission": ids[key], "work": work} for key, _, work in new])
    return ids


def _submission(row: Any) -> Submission:
    route: Any = sys.intern(row.route)  # a large course holds each name and route many times
    label = Label(sys.intern(row.name), route, row.lms_id, row.person, row.handed_in)
    return Submission(row.id, label, row.section, row.origin, row.digest, row.several, row.stored_at)

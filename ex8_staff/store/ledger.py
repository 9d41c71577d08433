"""Adds submissions, results and decisions to a course, and reads them back."""

import json
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from functools import lru_cache
from typing import Any

import sqlalchemy as sql
from pydantic import TypeAdapter

from ex8.errors import Ex8Error
from ex8.judging.verdict import Verdict
from ex8.parts import part_id
from ex8_staff.model.lateness import iso_time
from ex8_staff.model.records import (
    FILE_ROUTES,
    Decision,
    GraderDoubt,
    Label,
    Result,
    ResultSummary,
    Student,
    Submission,
)
from ex8_staff.model.work import Work
from ex8_staff.store.course import Course
from ex8_staff.store.tables import decisions, results, students, submissions, works
from ex8_staff.textfiles import hashed

SUBMISSIONS_A_MINUTE = 20
WORK, VERDICTS = TypeAdapter(Work), TypeAdapter(list[Verdict])

# Built once: at the endpoint, building a statement costs as much as running it.
_BY_KEY = submissions.select().where(submissions.c.key == sql.bindparam("key"))
_SENT = submissions.select().where(submissions.c.route == "endpoint")
_NAMES: Any = sql.bindparam("names", expanding=True)
_SENT_BY = _SENT.where(submissions.c.name.in_(_NAMES))
_FILED_UNDER = submissions.select().where(submissions.c.route.in_(FILE_ROUTES), submissions.c.name.in_(_NAMES))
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


@dataclass(frozen=True)
class Filed:
    """Work that staff gave the course, in files."""

    label: Label
    work: Work
    section: str = ""
    origin: str = ""
    names_inside: str = ""


@dataclass
class Stored:
    """The ids of some submissions, by whether they are new to the course."""

    new: list[int]
    already_here: list[int]


def add_files(course: Course, files: Iterable[Filed]) -> Stored:
    """The same work under the same label is one submission, wherever its files lay this time."""
    rows: dict[str, _NewRow] = {}
    for filed in files:
        details = asdict(filed.label) | {
            "section": filed.section,
            "origin": filed.origin,
            "names_inside": filed.names_inside,
        }
        row = _new_row("", details, filed.work)
        row.columns["key"] = _key_of_a_file(row.columns)
        rows.setdefault(row.columns["key"], row)
    names = [row.columns["name"] for row in rows.values()]
    with course.revising() as connection:
        namesakes = connection.execute(_FILED_UNDER, {"names": names}).mappings()
        known = {_key_of_a_file(row): row["id"] for row in namesakes}
        new = _add(connection, [row for key, row in rows.items() if key not in known], time.time())
    return Stored(new, [known[key] for key in rows if key in known])


def add_sent(course: Course, batch: list[Sent]) -> list[bool]:
    """Store what students sent, in one write. False for who has sent too much.

    A ticket is stored once.
    """
    keys = [hashed(f"{sent.student} {sent.ticket}") for sent in batch]
    names = sorted({sent.student for sent in batch})
    rows = []
    for sent, key in zip(batch, keys, strict=True):
        label = Label(sent.student, "endpoint", handed_in=iso_time(sent.arrived_at))
        rows.append(_new_row(key, asdict(label), sent.work))
    now = time.time()
    with course.writing() as connection:
        if connection.dialect.name == "postgresql":
            connection.execute(_LOCK_STUDENTS, {"names": names})
        known = set(connection.scalars(_KNOWN_KEYS, {"keys": keys}))
        recent = Counter(connection.scalars(_RECENT, {"names": names, "since": now - 60}))
        new = []
        for sent, key, row in zip(batch, keys, rows, strict=True):
            if key not in known and recent[sent.student] < SUBMISSIONS_A_MINUTE:
                new.append(row)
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
            "questions": [{"parts": list(map(str, own.parts)), "text": own.text} for own in result.doubts],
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


def read_results(course: Course, of: list[int] | None = None, after: int = 0) -> dict[int, list[ResultSummary]]:
    """By submission, oldest first."""
    found = defaultdict(list)
    rows = course.each(_OUTCOMES_AFTER, after=after) if of is None else course.read(_OUTCOMES_OF, ids=of)
    for number, submission, *texts in rows:
        found[submission].append(ResultSummary(number, *_outcome(*texts)))
    return found


@lru_cache(maxsize=5000)
def _outcome(statuses: str, questions: str, notes: str, answers: str) -> tuple[Any, Any, Any, Any]:
    """Most results are alike, so they are parsed once and shared."""
    asked = [GraderDoubt(list(map(int, raw["parts"])), raw["text"]) for raw in json.loads(questions)]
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


@dataclass
class _NewRow:
    columns: dict[str, str]  # of the submission
    work: str  # as JSON


def _new_row(key: str, details: dict[str, str], work: Work) -> _NewRow:
    text = WORK.dump_json(work).decode()
    digest = hashed(WORK.dump_json(work, exclude={"claims"}).decode())  # running a check again makes no new work
    return _NewRow(details | {"key": key, "digest": digest, "code_digests": _code_digests(work)}, text)


def _code_digests(work: Work) -> str:
    """They leave out all that is not code: the files' names, text cells and where the cells lie."""
    texts = list(work.scripts.values())
    for cells in work.notebooks.values():
        texts.append("\n".join(cell.source for cell in cells if cell.kind == "code"))
    return " ".join(sorted({hashed(text)[:16] for text in texts if text}))


def _key_of_a_file(columns: Mapping[Any, Any]) -> str:
    return hashed(repr([columns[name] for name in ("name", "route", "handed_in", "section", "digest")]))


def _add(connection: sql.Connection, new: list[_NewRow], stored_at: float) -> list[int]:
    """Returns their ids."""
    if not new:
        return []
    added = connection.execute(_ADD_SUBMISSIONS, [row.columns | {"stored_at": stored_at} for row in new])
    ids = {row.key: row.id for row in added}
    connection.execute(_ADD_WORK, [{"submission": ids[row.columns["key"]], "work": row.work} for row in new])
    return list(ids.values())


def _submission(row: Any) -> Submission:
    route: Any = sys.intern(row.route)  # a large course holds each name and route many times
    label = Label(sys.intern(row.name), route, row.lms_id, row.person, row.handed_in)
    return Submission(
        row.id, label, row.section, row.origin, row.digest, row.names_inside, row.stored_at, row.code_digests
    )

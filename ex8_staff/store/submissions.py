"""Stores submissions with their work, and reads them back."""

import sys
import time
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sql
from pydantic import TypeAdapter

from ex8_staff.model.lateness import iso_time
from ex8_staff.model.records import FILE_ROUTES, Label, Submission
from ex8_staff.model.work import Work
from ex8_staff.store.assignments import Assignment, revise
from ex8_staff.store.course import Course
from ex8_staff.store.tables import actions, repeats, submissions, tokens, works
from ex8_staff.textfiles import hashed

SUBMISSIONS_A_MINUTE = 20
WORK = TypeAdapter(Work)

# Built once: at the endpoint, building a statement costs as much as running it.
_NAMES: Any = sql.bindparam("names", expanding=True)
_KEYS: Any = sql.bindparam("keys", expanding=True)
IN_ASSIGNMENT = submissions.c.assignment == sql.bindparam("assignment")
_IS_UNDONE = sql.exists().where(actions.c.id == submissions.c.action, ~actions.c.stands)
_CAME_AGAIN = sql.exists().where(
    repeats.c.submission == submissions.c.id, actions.c.id == repeats.c.action, actions.c.stands
)
NOT_UNDONE = ~_IS_UNDONE | _CAME_AGAIN
_REPEATS = repeats.select().join(submissions, submissions.c.id == repeats.c.submission).where(IN_ASSIGNMENT)
_IS_SENT = submissions.c.route == "endpoint"
_FILES = submissions.select().where(IN_ASSIGNMENT, submissions.c.route.in_(FILE_ROUTES)).order_by(submissions.c.id)
_FILED_UNDER = _FILES.where(submissions.c.name.in_(_NAMES), NOT_UNDONE)
_SENT_AFTER = submissions.select().where(IN_ASSIGNMENT, _IS_SENT, submissions.c.id > sql.bindparam("after"))
_SENT_BY = submissions.select().where(_IS_SENT, submissions.c.name.in_(_NAMES))
_RECENT = _SENT_BY.with_only_columns(submissions.c.name).where(submissions.c.stored_at > sql.bindparam("since"))
_BY_KEY = submissions.select().where(submissions.c.key == sql.bindparam("key"))
_KNOWN_KEYS = sql.select(submissions.c.key).where(submissions.c.key.in_(_KEYS))
_LOCK_STUDENTS = (
    sql.select(tokens.c.student).where(tokens.c.student.in_(_NAMES)).order_by("student").with_for_update(key_share=True)
)
_COUNT_SENT = sql.select(sql.func.count()).where(IN_ASSIGNMENT, _IS_SENT)
_SENDERS = sql.select(submissions.c.name).distinct().where(IN_ASSIGNMENT, _IS_SENT)
_NEWEST = sql.select(sql.func.max(submissions.c.id))
_WORK = sql.select(works.c.work).where(works.c.submission == sql.bindparam("id"))
_ADD_SUBMISSIONS = submissions.insert().returning(submissions.c.key, submissions.c.id)
_ADD_WORK = works.insert()


@dataclass(frozen=True)
class Sent:
    """Work that a student sent to the server."""

    assignment: str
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
class NewRow:
    """A submission that is ready to be stored."""

    columns: dict[str, Any]
    work: str  # as JSON


@dataclass
class Sorted:
    """Some files, by whether the assignment has them."""

    new: list[NewRow]
    already_here: list[int]  # their ids


def rows_for(assignment: Assignment, files: list[Filed]) -> list[NewRow]:
    """The slow part of storing files, which needs no transaction."""
    rows = []
    for filed in files:
        details = {"section": filed.section, "origin": filed.origin, "names_inside": filed.names_inside}
        rows.append(_new_row(assignment.name, asdict(filed.label) | details, filed.work))
    return rows


def sort_files(connection: sql.Connection, assignment: Assignment, rows: list[NewRow]) -> Sorted:
    """The same work under the same label is one submission, wherever its files lay this time."""
    by_identity: dict[str, NewRow] = {}
    for row in rows:
        by_identity.setdefault(_identity(row.columns), row)
    names = [row.columns["name"] for row in rows]
    namesakes = connection.execute(_FILED_UNDER, {"assignment": assignment.name, "names": names}).mappings()
    known = {_identity(stored): stored["id"] for stored in namesakes}
    result = Sorted([], [])
    for identity, row in by_identity.items():
        if identity in known:
            result.already_here.append(known[identity])
        else:
            result.new.append(row)
    return result


def add_files(connection: sql.Connection, assignment: Assignment, upload: int, rows: list[NewRow]) -> list[int]:
    """Store new files as part of that action. Returns their ids."""
    for row in rows:
        row.columns["action"] = upload
        row.columns["key"] = hashed(f"{upload} {_identity(row.columns)}")
    revise(connection, assignment.name)
    return _add(connection, rows, time.time())


def add_repeats(connection: sql.Connection, assignment: Assignment, upload: int, ids: set[int]) -> None:
    """Record that the upload held these stored files too."""
    if ids:
        connection.execute(repeats.insert(), [{"submission": number, "action": upload} for number in ids])
        revise(connection, assignment.name)


def read_repeats(assignment: Assignment) -> dict[int, list[int]]:
    """By submission, the later uploads that held it too, from old to new."""
    found: dict[int, list[int]] = {}
    for row in assignment.course.read(_REPEATS.order_by(repeats.c.action), assignment=assignment.name):
        found.setdefault(row.submission, []).append(row.action)
    return found


def add_sent(course: Course, batch: list[Sent]) -> list[bool]:
    """Store what students sent, in one write. False for who has sent too much. A ticket is stored once."""
    rows = []
    for sent in batch:
        label = Label(sent.student, "endpoint", handed_in=iso_time(sent.arrived_at))
        details = asdict(label) | {"key": _key_of_ticket(sent.student, sent.ticket)}
        rows.append(_new_row(sent.assignment, details, sent.work))
    keys = [row.columns["key"] for row in rows]
    names = sorted({sent.student for sent in batch})
    now = time.time()
    with course.writing() as connection:
        if course.is_on_postgres:
            connection.execute(_LOCK_STUDENTS, {"names": names})
        stored = set(connection.scalars(_KNOWN_KEYS, {"keys": keys}))
        recent = Counter(connection.scalars(_RECENT, {"names": names, "since": now - 60}))
        new = []
        for sent, key, row in zip(batch, keys, rows, strict=True):
            if key not in stored and recent[sent.student] < SUBMISSIONS_A_MINUTE:
                new.append(row)
                stored.add(key)
                recent[sent.student] += 1
        _add(connection, new, now)
    return [key in stored for key in keys]


def read_files(assignment: Assignment) -> list[Submission]:
    """All that staff have uploaded, even where they have undone that."""
    return [submission_from(row) for row in assignment.course.read(_FILES, assignment=assignment.name)]


def read_sent(assignment: Assignment, after: int = 0) -> list[Submission]:
    """What students have sent, from the one after that id."""
    rows = assignment.course.each(_SENT_AFTER, assignment=assignment.name, after=after)
    return [submission_from(row) for row in rows]


def read_senders(assignment: Assignment) -> set[str]:
    """The students who have sent work for it."""
    return {name for (name,) in assignment.course.read(_SENDERS, assignment=assignment.name)}


def read_sent_by(course: Course, students: list[str]) -> list[Submission]:
    """For any assignment."""
    return [submission_from(row) for row in course.read(_SENT_BY, names=students)]


def read_submissions(course: Course, ids: list[int]) -> list[Submission]:
    """Those with these ids, of any route."""
    if not ids:
        return []
    return [submission_from(row) for row in course.read(submissions.select().where(submissions.c.id.in_(ids)))]


def read_ticket(course: Course, student: str, ticket: str) -> Submission | None:
    """The submission that the student sent under that ticket, if there is one."""
    rows = course.read(_BY_KEY, key=_key_of_ticket(student, ticket))
    return submission_from(rows[0]) if rows else None


def read_work(course: Course, submission: int) -> Work:
    """The submission must have a digest: the first release kept no work."""
    [row] = course.read(_WORK, id=submission)
    return WORK.validate_json(row.work)


def count_sent(assignment: Assignment) -> int:
    """How many submissions students have sent for it."""
    [(count,)] = assignment.course.read(_COUNT_SENT, assignment=assignment.name)
    return count


def newest_submission(course: Course) -> int:
    """Its id, or 0 if there is none."""
    [(newest,)] = course.read(_NEWEST)
    return newest or 0


def submission_from(row: Any) -> Submission:
    """From a row of its table."""
    route: Any = sys.intern(row.route)  # a large course holds each name and route many times
    return Submission(
        row.id,
        Label(sys.intern(row.name), route, row.lms_id, row.person, row.handed_in),
        section=row.section,
        origin=row.origin,
        digest=row.digest,
        names_inside=row.names_inside,
        stored_at=row.stored_at,
        code_digests=row.code_digests,
        assignment=sys.intern(row.assignment),
        action=row.action,
    )


def _new_row(assignment: str, details: dict[str, Any], work: Work) -> NewRow:
    # Saved outputs come and go, so what they claim is no part of what makes two works the same.
    without_claims = WORK.dump_json(work, exclude={"claims"}).decode()
    text = WORK.dump_json(work).decode() if work.claims else without_claims
    digests = {"digest": hashed(without_claims), "code_digests": _code_digests(work)}
    return NewRow(details | digests | {"assignment": assignment}, text)


def _code_digests(work: Work) -> str:
    """They leave out all that is not code: the files' names, text cells and where the cells lie."""
    texts = list(work.scripts.values())
    for cells in work.notebooks.values():
        texts.append("\n".join(cell.source for cell in cells if cell.kind == "code"))
    return " ".join(sorted({hashed(text)[:16] for text in texts if text}))


def _identity(columns: Any) -> str:
    return repr([columns[name] for name in ("name", "route", "handed_in", "section", "digest")])


def _key_of_ticket(student: str, ticket: str) -> str:
    return hashed(f"{student} {ticket}")


def _add(connection: sql.Connection, new: list[NewRow], stored_at: float) -> list[int]:
    if not new:
        return []
    added = connection.execute(_ADD_SUBMISSIONS, [row.columns | {"stored_at": stored_at} for row in new])
    ids = {row.key: row.id for row in added}
    connection.execute(_ADD_WORK, [{"submission": ids[row.columns["key"]], "work": row.work} for row in new])
    return list(ids.values())

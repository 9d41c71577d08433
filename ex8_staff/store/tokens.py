"""Students' tokens. They are long and random, and the database has only their hashes."""

import secrets
from pathlib import Path

import sqlalchemy as sql

from ex8.submitting.credentials import TOKEN
from ex8_staff.decoding import decode
from ex8_staff.marks.roster import Roster
from ex8_staff.store.accounts import end_sign_ins
from ex8_staff.store.course import Course
from ex8_staff.store.history import roster_within
from ex8_staff.store.tables import sign_ins, tokens
from ex8_staff.textfiles import csv_bytes, hashed, restored_on_error, write_privately

TOKENS_FILE = "tokens.csv"
STOPPED_FILE = ".stopped-tokens"  # of students who have left, so that an undo can put them back in tokens.csv
PREFIX = "ex8_"
_BY_HASH = sql.select(tokens.c.token_hash, tokens.c.student).where(
    tokens.c.token_hash.in_(sql.bindparam("hashes", expanding=True)), tokens.c.works
)


def students_with_tokens(course: Course, given: list[str]) -> list[str | None]:
    """Whose each token is, or None if it does not work."""
    hashes = [hashed(token) for token in given]
    holders = dict(course.read(_BY_HASH, hashes=hashes))
    return [holders.get(token_hash) for token_hash in hashes]


def holders_of_tokens(connection: sql.Connection) -> set[str]:
    """The students who have one that works."""
    return set(connection.scalars(sql.select(tokens.c.student).where(tokens.c.works)))


def stored_hash(connection: sql.Connection, student: str) -> str:
    """Of the student's token, or empty if they never had one."""
    return connection.scalar(sql.select(tokens.c.token_hash).filter_by(student=student)) or ""


def delete_tokens(connection: sql.Connection, students: list[str]) -> None:
    """No undo brings them back."""
    connection.execute(tokens.delete().where(tokens.c.student.in_(students)))


def follow_roster(connection: sql.Connection, roster: Roster) -> None:
    """Only the students who are on it, and have not withdrawn, may submit or stay signed in."""
    active = roster.active
    for row in connection.execute(tokens.select()).all():
        if row.works != (row.student in active):
            connection.execute(tokens.update().filter_by(student=row.student).values(works=not row.works))
    signed_in = connection.scalars(sql.select(sign_ins.c.name).filter_by(role="student"))
    end_sign_ins(connection, "student", list(set(signed_in) - active))


def issue_tokens(connection: sql.Connection, folder: Path, roster: Roster, students: list[str]) -> dict[str, str]:
    """As put_tokens(), with a random one for each of these students."""
    return put_tokens(connection, folder, roster, {student: PREFIX + secrets.token_hex(16) for student in students})


def put_tokens(connection: sql.Connection, folder: Path, roster: Roster, new: dict[str, str]) -> dict[str, str]:
    """Give students these tokens, and rewrite tokens.csv. Returns all that work, or "" where the file has lost one.

    It commits the transaction, so that the files and the database change together or not at all. Call it last.
    """
    for student, token in new.items():
        connection.execute(tokens.delete().filter_by(student=student))
        connection.execute(tokens.insert().values(student=student, token_hash=hashed(token), works=True))
    left_behind = _left_by_a_kill(folder)
    known = list(new.values())
    for path in (folder / TOKENS_FILE, folder / STOPPED_FILE, *left_behind):
        known += _tokens_in(path)
    by_hash = {hashed(token): token for token in known}
    working = {}
    stopped = []
    for row in connection.execute(tokens.select()):
        token = by_hash.get(row.token_hash, "")
        if row.works:
            working[row.student] = token
        else:
            stopped.append(token)

    lines = [["student", "token", "name", "email"]]
    for student in sorted(working):
        details = roster.students[roster.current_id(student)]
        lines.append([student, working[student], details.name, details.email])
    with restored_on_error(folder / TOKENS_FILE), restored_on_error(folder / STOPPED_FILE):
        write_privately(folder / TOKENS_FILE, csv_bytes(lines))
        write_privately(folder / STOPPED_FILE, "\n".join(stopped).encode())
        connection.commit()
    for path in left_behind:
        path.unlink(missing_ok=True)
    return working


def mend_tokens_file(course: Course) -> None:
    """If a process was killed between writing tokens.csv and committing, put back the tokens that work."""
    if _left_by_a_kill(course.folder):
        with course.writing(exclusive=True) as connection:
            put_tokens(connection, course.folder, roster_within(connection), {})


def _left_by_a_kill(folder: Path) -> list[Path]:
    """The copies that restored_on_error() makes of our two files. Each ends in eight random characters."""
    copies: list[Path] = []
    for name in (TOKENS_FILE, STOPPED_FILE):
        copies += folder.glob(f".{name}.????????")
    return copies


def _tokens_in(path: Path) -> list[str]:
    try:
        return TOKEN.findall(decode(path.read_bytes()).text)
    except FileNotFoundError:
        return []

"""Students' tokens. They are long and random, and the database has only their hashes."""

import secrets
from pathlib import Path

import sqlalchemy as sql

from ex8.submitting.credentials import TOKEN
from ex8_staff.decoding import decode
from ex8_staff.marks.roster import Roster
from ex8_staff.store.course import Course
from ex8_staff.store.tables import sign_ins, tokens
from ex8_staff.textfiles import csv_bytes, hashed, restored_on_error, write_privately

TOKENS_FILE = "tokens.csv"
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


def follow_roster(connection: sql.Connection, roster: Roster) -> None:
    """Only the students who are on it, and have not withdrawn, may submit or stay signed in."""
    active = roster.active
    for row in connection.execute(tokens.select()).all():
        if row.works != (row.student in active):
            connection.execute(tokens.update().filter_by(student=row.student).values(works=not row.works))
    signed_in = connection.scalars(sql.select(sign_ins.c.name).filter_by(role="student"))
    end_sign_ins(connection, list(set(signed_in) - active))


def end_sign_ins(connection: sql.Connection, students: list[str], apart_from: str = "") -> None:
    """`apart_from` is the secret of one sign-in that goes on."""
    theirs = sign_ins.delete().where(sign_ins.c.role == "student", sign_ins.c.name.in_(students))
    connection.execute(theirs.where(sign_ins.c.token_hash != hashed(apart_from)))


def issue_tokens(connection: sql.Connection, folder: Path, roster: Roster, students: list[str]) -> dict[str, str]:
    """Give these students new tokens, and rewrite tokens.csv. Returns all that work, or "" where the file has lost one.

    It commits the transaction, so that the file and the database change together or not at all. Call it last.
    """
    path = folder / TOKENS_FILE
    known = TOKEN.findall(decode(path.read_bytes()).text) if path.exists() else []
    for student in students:
        token = f"ex8_{secrets.token_hex(16)}"
        known.append(token)
        connection.execute(tokens.delete().filter_by(student=student))
        connection.execute(tokens.insert().values(student=student, token_hash=hashed(token), works=True))
    by_hash = {hashed(token): token for token in known}
    working = {}
    for row in connection.execute(tokens.select().where(tokens.c.works)):
        working[row.student] = by_hash.get(row.token_hash, "")

    lines = [["student", "token", "name", "email"]]
    for student in sorted(working):
        details = roster.students[student]
        lines.append([student, working[student], details.name, details.email])
    with restored_on_error(path):
        write_privately(path, csv_bytes(lines))
        connection.commit()
    return working

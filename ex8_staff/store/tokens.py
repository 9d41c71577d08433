"""Students' tokens. They are long and random, and the database has only their hashes."""

import secrets
from pathlib import Path

import sqlalchemy as sql

from ex8.submitting.credentials import TOKEN
from ex8_staff.decoding import decode
from ex8_staff.store.course import Course
from ex8_staff.store.tables import sign_ins, students
from ex8_staff.textfiles import csv_bytes, hashed, restored_on_error, write_privately

TOKENS_FILE = "tokens.csv"
_BY_TOKEN = sql.select(*students.c["token_hash", "id"]).where(
    students.c.token_hash.in_(sql.bindparam("hashes", expanding=True))
)


def students_with_tokens(course: Course, tokens: list[str]) -> list[str | None]:
    hashes = list(map(hashed, tokens))
    return list(map(dict(course.read(_BY_TOKEN, hashes=hashes)).get, hashes))


def issue_tokens(connection: sql.Connection, folder: Path, ids: list[str]) -> dict[str, str]:
    """Give these students new tokens, and rewrite tokens.csv. Returns everyone's, or "" where that file has lost it.

    It commits the transaction, so that the file and the database change together or not at all. Call it last.
    """
    path = folder / TOKENS_FILE
    tokens = TOKEN.findall(decode(path.read_bytes()).text) if path.exists() else []
    for student in ids:
        tokens.append(f"ex8_{secrets.token_hex(16)}")
        secret = {"token_hash": hashed(tokens[-1])}
        if not connection.execute(students.update().filter_by(id=student).values(secret)).rowcount:
            connection.execute(students.insert().values(id=student, **secret))  # until now, only a file had named them
    by_hash = {hashed(token): token for token in tokens}
    enrolled = connection.execute(students.select().where(students.c.token_hash.is_not(None)))
    rows = sorted([row.id, by_hash.get(row.token_hash, ""), row.name, row.email] for row in enrolled)
    with restored_on_error(path):
        write_privately(path, csv_bytes([["student", "token", "name", "email"], *rows]))
        connection.commit()
    return {row[0]: row[1] for row in rows}


def reissue(course: Course, ids: list[str], ends_sign_ins: bool = True) -> dict[str, str]:
    """The old tokens stop working. Returns the new ones, by student."""
    with course.revising() as connection:
        if ends_sign_ins:
            connection.execute(sign_ins.delete().where(sign_ins.c.role == "student", sign_ins.c.name.in_(ids)))
        known = issue_tokens(connection, course.folder, ids)
    return {student: known[student] for student in ids}

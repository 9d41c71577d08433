"""Students' tokens and the instructor's password. They are long and random, and the database has only their hashes."""

import hashlib
import hmac
import re
import secrets
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from ex8_staff.course.store import Course
from ex8_staff.course.tables import students
from ex8_staff.textfiles import csv_bytes, decode, write_privately

TOKENS_FILE = "tokens.csv"
PASSWORD_FILE = "instructor-password.txt"
_BY_TOKEN = students.select().where(students.c.token_hash == sql.bindparam("hash"))


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def student_with_token(course: Course, token: str) -> Any:
    return next(iter(course.read(_BY_TOKEN, hash=hashed(token))), None)


def issue_tokens(connection: sql.Connection, folder: Path, ids: list[str]) -> int:
    """Give these students new tokens, and rewrite tokens.csv. Returns how many of the others' it no longer has."""
    path = folder / TOKENS_FILE
    tokens = re.findall(r"ex8_[0-9a-f]{32}", decode(path.read_bytes())) if path.exists() else []
    for student in ids:
        tokens.append(f"ex8_{secrets.token_hex(16)}")
        connection.execute(students.update().filter_by(id=student).values(token_hash=hashed(tokens[-1])))
    by_hash = {hashed(token): token for token in tokens}
    enrolled = connection.execute(students.select().where(students.c.token_hash.is_not(None)))
    rows = sorted([row.id, by_hash.get(row.token_hash, ""), row.name, row.email] for row in enrolled)
    # Before the transaction ends: if the file cannot be written, nobody is left with a token that no one knows.
    write_privately(path, csv_bytes([["student", "token", "name", "email"], *rows]))
    return sum(not row[1] for row in rows)


def ensure_password(course: Course, renew: bool) -> None:
    password = secrets.token_urlsafe(24)
    if course.set("password_hash", hashed(password), replace=renew):
        write_privately(course.folder / PASSWORD_FILE, f"{password}\n".encode())


def is_password(course: Course, typed: str) -> bool:
    return hmac.compare_digest(hashed(typed), course.get("password_hash") or "")

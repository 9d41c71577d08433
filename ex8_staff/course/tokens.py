"""Students' tokens and the instructor's password. They are long and random, and the database has only their hashes."""

import hashlib
import hmac
import secrets
import time
from pathlib import Path

import sqlalchemy as sql

from ex8.submitting.credentials import TOKEN
from ex8_staff.course.store import Course
from ex8_staff.course.tables import sign_ins, students
from ex8_staff.textfiles import csv_bytes, decode, write_privately

TOKENS_FILE = "tokens.csv"
PASSWORD_FILE = "instructor-password.txt"
SIGN_IN_SECONDS = 12 * 3600
_BY_TOKEN = sql.select(students.c.id).where(students.c.token_hash == sql.bindparam("hash"))


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def student_with_token(course: Course, token: str) -> str | None:
    return next((row.id for row in course.read(_BY_TOKEN, hash=hashed(token))), None)


def issue_tokens(connection: sql.Connection, folder: Path, ids: list[str]) -> int:
    """Give these students new tokens, and rewrite tokens.csv. Returns how many of the others' it no longer has."""
    path = folder / TOKENS_FILE
    tokens = TOKEN.findall(decode(path.read_bytes())) if path.exists() else []
    for student in ids:
        tokens.append(f"ex8_{secrets.token_hex(16)}")
        secret = {"token_hash": hashed(tokens[-1])}
        if not connection.execute(students.update().filter_by(id=student).values(secret)).rowcount:
            connection.execute(students.insert().values(id=student, **secret))  # until now, only a file had named them
    by_hash = {hashed(token): token for token in tokens}
    enrolled = connection.execute(students.select().where(students.c.token_hash.is_not(None)))
    rows = sorted([row.id, by_hash.get(row.token_hash, ""), row.name, row.email] for row in enrolled)
    # Before the transaction ends: if the file cannot be written, nobody is left with a token that no one knows.
    write_privately(path, csv_bytes([["student", "token", "name", "email"], *rows]))
    return sum(not row[1] for row in rows)


def ensure_password(course: Course, renew: bool) -> None:
    password = secrets.token_urlsafe(24)
    if renew:
        course.set(password_hash=hashed(password))
        with course.writing() as connection:
            connection.execute(sign_ins.delete())
    if renew or course.set_once("password_hash", hashed(password)):
        write_privately(course.folder / PASSWORD_FILE, f"{password}\n".encode())


def sign_in(course: Course, password: str) -> str | None:
    """A secret for the browser to keep, if the password is right."""
    if not hmac.compare_digest(hashed(password), course.get("password_hash") or ""):
        return None
    secret = secrets.token_urlsafe(24)
    with course.writing() as connection:
        connection.execute(sign_ins.delete().where(sign_ins.c.ends_at < time.time()))
        connection.execute(sign_ins.insert().values(token_hash=hashed(secret), ends_at=time.time() + SIGN_IN_SECONDS))
    return secret


def is_signed_in(course: Course, secret: str) -> bool:
    return any(row.ends_at > time.time() for row in course.read(sign_ins.select().filter_by(token_hash=hashed(secret))))


def sign_out(course: Course, secret: str) -> None:
    with course.writing() as connection:
        connection.execute(sign_ins.delete().filter_by(token_hash=hashed(secret)))

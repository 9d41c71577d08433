"""Staff accounts, and the sign-ins of staff and students. The database has only hashes."""

import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from itsdangerous import TimestampSigner

from ex8.errors import Ex8Error
from ex8_staff.store.course import Course
from ex8_staff.store.tables import accounts, sign_ins
from ex8_staff.textfiles import hashed, write_privately

FIRST_ACCOUNT, PASSWORD_FILE = "instructor", "instructor-password.txt"
FROM_THE_LMS = " (LMS)"  # ends the name of a teacher who has no account here
ASSISTANT_FROM_THE_LMS = f", assistant{FROM_THE_LMS}"
SIGN_IN_SECONDS = 12 * 3600
HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)  # the passwords are long and random
Role = Literal["staff", "student"]


@dataclass(frozen=True)
class Visitor:
    role: Role
    name: str
    is_assistant: bool = False  # they mark and review, and nothing else
    sections: tuple[str, ...] = ()  # an assistant's, if they are kept to some

    @property
    def is_instructor(self) -> bool:
        return self.role == "staff" and not self.is_assistant


def staff_names(course: Course) -> list[str]:
    return sorted(row.name for row in course.read(accounts.select()))


def reset_account(course: Course, typed: str) -> str:
    """Make the account, or end its sign-ins. Returns its new password."""
    name, password = typed.strip().lower(), secrets.token_urlsafe(18)
    if not name or len(name) > 60 or not name.isprintable() or "(" in name:
        raise Ex8Error("An account's name is plain text of up to 60 characters, with no brackets.")
    # Schema 0001 kept this inner hash alone, so its password still works once that is wrapped.
    remove_account(course, name, HASHER.hash(hashed(password)))
    return password


def remove_account(course: Course, name: str, new_hash: str = "") -> None:
    with course.writing() as connection:
        connection.execute(sign_ins.delete().filter_by(role="staff", name=name))
        connection.execute(accounts.delete().filter_by(name=name))
        if new_hash:
            connection.execute(accounts.insert().values(name=name, password_hash=new_hash))
    if name == FIRST_ACCOUNT:
        (course.folder / PASSWORD_FILE).unlink(missing_ok=True)


def ensure_an_account(course: Course, renew: bool) -> None:
    if renew or not staff_names(course):
        write_privately(course.folder / PASSWORD_FILE, f"{reset_account(course, FIRST_ACCOUNT)}\n".encode())


def is_password(course: Course, name: str, password: str) -> bool:
    known = [row.password_hash for row in course.read(accounts.select().filter_by(name=name))]
    with suppress(VerificationError):  # an unknown name takes as long as a known one
        return HASHER.verify(known[0] if known else HASHER.hash(secrets.token_hex()), hashed(password))
    return False


def sign_in(course: Course, visitor: Visitor) -> str:
    """Returns a secret for the browser to keep."""
    secret = _signer(course.get("seed")).sign(secrets.token_urlsafe(24)).decode()
    now = time.time()
    with course.writing() as connection:
        connection.execute(sign_ins.delete().where(sign_ins.c.ends_at < now))
        row = {"token_hash": hashed(secret), "role": visitor.role, "name": visitor.name}
        connection.execute(sign_ins.insert().values(**row, ends_at=now + SIGN_IN_SECONDS))
    return secret


def was_issued(seed: str, secret: str) -> bool:
    """Whether the course with this seed gave out the secret lately. It needs no database, and admits nobody."""
    return _signer(seed).validate(secret, max_age=SIGN_IN_SECONDS)


def _signer(seed: str) -> TimestampSigner:
    return TimestampSigner(seed, salt="sign-in")


def signed_in(course: Course, secret: str) -> Visitor | None:
    """Whose sign-in it is, with the rights that their account has now."""
    rows = course.read(sign_ins.select().filter_by(token_hash=hashed(secret)))
    if not rows or rows[0].ends_at <= time.time():
        return None
    name = rows[0].name
    if rows[0].role == "student":
        return Visitor("student", name)
    if name.endswith(FROM_THE_LMS):
        return Visitor("staff", name, is_assistant=name.endswith(ASSISTANT_FROM_THE_LMS))
    for account in course.read(accounts.select().filter_by(name=name)):
        return Visitor("staff", name, account.is_assistant, tuple(account.sections or ()))
    return None


def sign_out(course: Course, secret: str) -> None:
    with course.writing() as connection:
        connection.execute(sign_ins.delete().filter_by(token_hash=hashed(secret)))


def end_sign_ins_from_the_lms(course: Course) -> None:
    with course.writing() as connection:
        connection.execute(sign_ins.delete().where(sign_ins.c.role == "staff", sign_ins.c.name.endswith(FROM_THE_LMS)))

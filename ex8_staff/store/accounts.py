"""Staff accounts, and the sign-ins of staff and students. The database has only hashes."""

import secrets
import time
from dataclasses import asdict, dataclass
from typing import Any, Literal

import sqlalchemy as sql
from itsdangerous import TimestampSigner

from ex8_staff.store.course import Course
from ex8_staff.store.tables import accounts, sign_ins
from ex8_staff.textfiles import hashed

FIRST_ACCOUNT = "instructor"
PASSWORD_FILE = "instructor-password.txt"
FROM_THE_LMS = " (LMS)"  # ends the name of a teacher who has no account here
ASSISTANT_FROM_THE_LMS = f", assistant{FROM_THE_LMS}"
# Each of these starts the name of a setting that holds such a teacher's Rights.
GIVEN_BY_THE_LMS = "lms_rights/"
CHOSEN_HERE = "chosen_rights/"
SIGN_IN_SECONDS = 12 * 3600
Role = Literal["staff", "student"]

_ACCOUNTS = accounts.select().order_by(accounts.c.name)


@dataclass(frozen=True)
class Rights:
    """What a member of staff may do. By default, everything."""

    is_assistant: bool = False  # they mark and review, and nothing else
    sections: tuple[str, ...] = ()  # an assistant's, if they are kept to some


@dataclass(frozen=True)
class Account:
    """A member of staff who signs in with a password."""

    name: str
    password_hash: str
    rights: Rights

    def has_password(self, password: str) -> bool:
        """It takes a moment, by design."""
        from argon2 import PasswordHasher  # slow to import, and most commands need no password
        from argon2.exceptions import VerificationError

        try:
            return PasswordHasher().verify(self.password_hash, hashed(password))  # the hash holds its own costs
        except VerificationError:
            return False


@dataclass(frozen=True)
class Visitor:
    """Whoever is signed in. An assistant's two fields are those of their Rights."""

    role: Role
    name: str
    is_assistant: bool = False
    sections: tuple[str, ...] = ()

    @property
    def is_instructor(self) -> bool:
        """Whether they may do everything."""
        return self.role == "staff" and not self.is_assistant


def hash_password(password: str) -> str:
    """Schema 0001 kept the inner hash alone, so its password still works once that is wrapped."""
    from argon2 import PasswordHasher

    hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)  # the passwords are long and random
    return hasher.hash(hashed(password))


def read_accounts(course: Course) -> dict[str, Account]:
    """By name, in order."""
    return {row.name: _account(row) for row in course.read(_ACCOUNTS)}


def accounts_within(connection: sql.Connection) -> dict[str, Account]:
    """As read_accounts(), inside a transaction."""
    return {row.name: _account(row) for row in connection.execute(_ACCOUNTS)}


def put_account(connection: sql.Connection, account: Account) -> None:
    """Add it, or replace the one with its name."""
    connection.execute(accounts.delete().filter_by(name=account.name))
    columns = {
        "name": account.name,
        "password_hash": account.password_hash,
        "is_assistant": account.rights.is_assistant,
        "sections": list(account.rights.sections),
    }
    connection.execute(accounts.insert(), columns)


def delete_account(connection: sql.Connection, name: str) -> None:
    """Its sign-ins end too."""
    connection.execute(accounts.delete().filter_by(name=name))
    end_sign_ins(connection, "staff", [name])


def is_password(course: Course, name: str, password: str) -> bool:
    """An unknown name takes as long as a known one, so that the time does not tell which names there are."""
    account = read_accounts(course).get(name)
    if not account:
        hash_password(password)
        return False
    return account.has_password(password)


def sign_in(course: Course, visitor: Visitor) -> str:
    """Returns a secret for the browser to keep."""
    signer = _signer(course.get("seed"))
    secret = signer.sign(secrets.token_urlsafe(24)).decode()
    now = time.time()
    columns = {
        "token_hash": hashed(secret),
        "role": visitor.role,
        "name": visitor.name,
        "ends_at": now + SIGN_IN_SECONDS,
    }
    with course.writing() as connection:
        connection.execute(sign_ins.delete().where(sign_ins.c.ends_at < now))
        connection.execute(sign_ins.insert(), columns)
    return secret


def was_issued(seed: str, secret: str) -> bool:
    """Whether the course with this seed gave out the secret lately. It needs no database, and admits nobody."""
    return _signer(seed).validate(secret, max_age=SIGN_IN_SECONDS)


def signed_in(course: Course, secret: str) -> Visitor | None:
    """Whose sign-in it is, with the rights that their account has now."""
    rows = course.read(sign_ins.select().filter_by(token_hash=hashed(secret)))
    if not rows:
        return None
    [row] = rows
    if row.ends_at <= time.time():
        return None
    if row.role == "student":
        return Visitor("student", row.name)
    if row.name.endswith(FROM_THE_LMS):
        by_name = Rights(is_assistant=row.name.endswith(ASSISTANT_FROM_THE_LMS))
        rights = read_lms_staff(course).get(row.name, by_name)
        return Visitor("staff", row.name, rights.is_assistant, rights.sections)
    account = read_accounts(course).get(row.name)
    if not account:
        return None
    return Visitor("staff", account.name, account.rights.is_assistant, account.rights.sections)


def sign_out(course: Course, secret: str) -> None:
    """End that one sign-in."""
    with course.writing() as connection:
        connection.execute(sign_ins.delete().filter_by(token_hash=hashed(secret)))


def end_sign_ins(connection: sql.Connection, role: Role, names: list[str], apart_from: str = "") -> None:
    """End all that these people have. `apart_from` is the secret of one that goes on."""
    theirs = sign_ins.delete().where(sign_ins.c.role == role, sign_ins.c.name.in_(names))
    connection.execute(theirs.where(sign_ins.c.token_hash != hashed(apart_from)))


def end_sign_ins_from_the_lms(course: Course) -> None:
    """Those of teachers who have no account here."""
    is_from_the_lms = sign_ins.c.name.endswith(FROM_THE_LMS)
    with course.writing() as connection:
        connection.execute(sign_ins.delete().where(sign_ins.c.role == "staff", is_from_the_lms))


def read_lms_staff(course: Course) -> dict[str, Rights]:
    """Those who have come from the LMS, by name. What an instructor here chose for them overrules what it gave."""
    settings = course.settings()
    staff = {}
    for setting in sorted(settings):
        if setting.startswith(GIVEN_BY_THE_LMS):
            name = setting.removeprefix(GIVEN_BY_THE_LMS)
            stored = settings.get(CHOSEN_HERE + name) or settings[setting]
            staff[name] = Rights(stored["is_assistant"], tuple(stored["sections"]))
    return staff


def put_lms_rights(course: Course, name: str, rights: Rights, is_chosen_here: bool = False) -> None:
    """They hold from that person's next request."""
    prefix = CHOSEN_HERE if is_chosen_here else GIVEN_BY_THE_LMS
    course.set(prefix + name, asdict(rights))


def _account(row: Any) -> Account:
    rights = Rights(row.is_assistant, tuple(row.sections or ()))
    return Account(row.name, row.password_hash, rights)


def _signer(seed: str) -> TimestampSigner:
    return TimestampSigner(seed, salt="sign-in")

"""The key in the address by which an LMS registers itself. An instructor makes it, and it works once."""

import secrets
import time
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sql

from ex8.config import is_safe
from ex8.errors import Ex8Error
from ex8_staff.model.lateness import DAY
from ex8_staff.store.backups import INVITATION
from ex8_staff.store.course import Course, put_setting
from ex8_staff.store.tables import settings

INVITATION_DAYS = 3
NOT_VALID = "This address has been used, or has expired. Ask the course's instructor for a new one."


@dataclass(frozen=True)
class Invitation:
    """Lets whoever has its key register one LMS."""

    key: str
    made_by: str
    ends_at: float


def current_invitation(course: Course) -> Invitation | None:
    """The one that has been neither used nor outlived."""
    return _if_current(course.get(INVITATION))


def invite(course: Course, address: str, made_by: str) -> None:
    """Make one, unless there is one already."""
    if not is_safe(address):
        raise Ex8Error("An LMS needs this server at an https:// address. Save that on the Course page first.")
    if not current_invitation(course):
        invitation = Invitation(secrets.token_hex(16), made_by, time.time() + INVITATION_DAYS * DAY)
        keep_invitation(course, invitation)


def cancel_invitation(course: Course) -> None:
    course.set(INVITATION, None)


def take_invitation(course: Course, key: str) -> Invitation:
    """Use it up. Raises Ex8Error unless that is its key."""
    with course.writing(exclusive=True) as connection:
        invitation = _if_current(connection.scalar(sql.select(settings.c.value).filter_by(name=INVITATION)))
        if not invitation or not secrets.compare_digest(invitation.key.encode(), key.encode()):
            raise Ex8Error(NOT_VALID)
        put_setting(connection, INVITATION, None)
    return invitation


def keep_invitation(course: Course, invitation: Invitation) -> None:
    course.set(INVITATION, asdict(invitation))


def _if_current(stored: dict[str, Any] | None) -> Invitation | None:
    if not stored or stored["ends_at"] < time.time():
        return None
    return Invitation(**stored)

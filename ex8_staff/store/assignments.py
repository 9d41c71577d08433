"""A course's assignments. Each is a name, and the settings that actions have given it."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from ex8_staff.model.actions import WHOLE_COURSE
from ex8_staff.store.course import Course, put_setting
from ex8_staff.store.tables import actions, assignment_settings

FOLDERS = "assignments"  # in the course's folder, once it has more than one

_STANDING = (
    sql.select(assignment_settings)
    .join(actions, actions.c.id == assignment_settings.c.action)
    .where(actions.c.stands)
    .order_by(assignment_settings.c.id)
)
_SETTINGS = _STANDING.where(assignment_settings.c.assignment == sql.bindparam("assignment"))
_ADDED = _STANDING.where(assignment_settings.c.name == "seed")  # only the action that adds one gives it a seed
_FOR_ZONES = _STANDING.where(assignment_settings.c.name.in_(["seed", "deadline", "zone"]))


@dataclass(frozen=True)
class Assignment:
    """An exercise as it is set in a course. Its settings are described in gradebook/policy.py."""

    course: Course
    name: str

    def settings(self) -> dict[str, Any]:
        """The values that are in force."""
        return {row.name: row.value for row in self.course.read(_SETTINGS, assignment=self.name)}

    @property
    def folder(self) -> Path:
        """Where its grades.csv, its report and its feedback pages are written."""
        if len(assignments_of(self.course)) == 1:
            return self.course.folder
        return self.course.folder / FOLDERS / self.name

    def revision(self) -> tuple[str | None, str | None]:
        """It changes with anything that staff do to this assignment, or to the roster."""
        settings = self.course.settings()
        return settings.get(f"revision/{WHOLE_COURSE}"), settings.get(f"revision/{self.name}")

    def note(self, name: str) -> Any:
        """Something that ex8 remembers about it. A note is no action, and undoing leaves it alone."""
        return self.course.get(f"{name}/{self.name}")

    def set_note(self, name: str, value: Any) -> None:
        """Replace what note() gives."""
        self.course.set(f"{name}/{self.name}", value)


def assignments_of(course: Course) -> list[Assignment]:
    """In the order in which they were added."""
    names = dict.fromkeys(row.assignment for row in course.read(_ADDED))
    return [Assignment(course, name) for name in names]


def course_wide_settings(course: Course) -> dict[str, Any]:
    """Those that actions have given the whole course, and that are in force."""
    return Assignment(course, WHOLE_COURSE).settings()


def zone_of(course: Course, settings: dict[str, Any]) -> str | None:
    """In which the assignment with these settings shows and reads times. Without one of its own, the course's first."""
    if settings.get("deadline"):
        return _own_zone(settings)  # even if it has none: marks go by this, so no other assignment may change it
    return _own_zone(settings) or _first_zone(course.read(_FOR_ZONES))


def first_zone(connection: sql.Connection) -> str | None:
    """That of the first assignment that has one, as the transaction sees it."""
    return _first_zone(connection.execute(_FOR_ZONES))


def _first_zone(rows: Iterable[Any]) -> str | None:
    by_assignment: dict[str, dict[str, Any]] = {}  # in the order in which they were added
    for row in rows:
        by_assignment.setdefault(row.assignment, {})[row.name] = row.value
    for settings in by_assignment.values():
        if "seed" in settings and _own_zone(settings):
            return _own_zone(settings)
    return None


def _own_zone(settings: dict[str, Any]) -> str | None:
    if settings.get("deadline"):
        return settings["deadline"].get("zone")
    return settings.get("zone")


def has_assignments(connection: sql.Connection) -> bool:
    """As the transaction sees it."""
    return connection.execute(_ADDED).first() is not None


def revise(connection: sql.Connection, assignment: str) -> None:
    """Tell every process to read that assignment afresh, or all of them for WHOLE_COURSE."""
    put_setting(connection, f"revision/{assignment}", secrets.token_hex(8))

"""What staff set for a whole assignment: its deadline, its points, and what students see."""

from dataclasses import asdict
from typing import Any

from ex8.config import Config
from ex8.english import listed, number
from ex8.errors import Ex8Error
from ex8_staff.actions.typed_times import means_none, typed_moment, zone_named
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.policy import points_in
from ex8_staff.model.actions import Change
from ex8_staff.model.lateness import Deadline, shown_time

FROM_THE_LMS = "lms"


def set_deadline(book: Gradebook, when: str, zone: str | None, late_per_day: float | None, grace_days: float) -> Change:
    """Set the deadline and the late policy; "none" removes both, and FROM_THE_LMS takes the date from there."""
    if not (0 <= (late_per_day or 0) <= 100 and 0 <= grace_days <= 365):
        raise Ex8Error("The late penalty is from 0 to 100 percent a day, and the grace from 0 to 365 days.")
    if means_none(when):
        return _change(book, "deadline", "There is no deadline.", {"deadline": None})
    before = book.policy.deadline
    zone = _zone(book, zone)
    is_from_lms = when.strip().lower() == FROM_THE_LMS
    moment = _due_in_the_lms(book) if is_from_lms else typed_moment(when, zone)
    deadline = Deadline(moment, zone, late_per_day, grace_days, is_from_lms)
    summary = str(deadline)
    if before and before.policy() != deadline.policy():
        summary += f" That replaces the earlier policy: {before.policy()}"
    return _change(book, "deadline", summary, {"deadline": asdict(deadline)})


def set_points(book: Gradebook, config: Config) -> Change:
    """With the time limit, in place of a config file's. They hold until that file is edited."""
    values = settings_from(config, book.policy.folder)
    given = listed(f"{part}: {number(worth)}" for part, worth in values["points"].items())
    summary = f"The points are {given}. The time limit is {config.time_limit_seconds:g} s."
    return _change(book, "points", summary, values)


def hold_marks(book: Gradebook, holds: bool) -> Change:
    """Keep the marks that a person gave from students and the LMS, or show them."""
    summary = f"Marks that a person gave are {'held back from' if holds else 'shown to'} students."
    return _change(book, "showing", summary, {"holds_marks": holds})


def set_opening(book: Gradebook, when: str, zone: str | None = None) -> Change:
    """Let students see the assignment "now", from a date, or "never"."""
    name = book.assignment.name
    word = when.strip().lower()
    if word == "now":
        return _change(book, "opening", f"{name} is open to students.", {"opens_at": 0})
    if word == "never":
        return _change(book, "opening", f"{name} is hidden from students.", {"opens_at": None})
    in_zone = _zone(book, zone)
    moment = typed_moment(when, in_zone, is_a_start=True)
    values: dict[str, Any] = {"opens_at": moment}
    if zone:
        values["zone"] = in_zone
    return _change(book, "opening", f"{name} opens at {shown_time(moment, in_zone)}.", values)


def settings_from(config: Config, folder: ExerciseFolder) -> dict[str, Any]:
    """An assignment's settings, as far as a config gives them."""
    points = {str(part): worth for part, worth in points_in(config, folder).items()}
    return {"points": points, "seconds": config.time_limit_seconds, "fetch_data": config.fetch_data}


def _due_in_the_lms(book: Gradebook) -> float:
    if not book.policy.lms_due:
        raise Ex8Error(
            f"The LMS has given no due date for {book.assignment.name}. In Canvas, set one and open the assignment "
            "there as its teacher. Moodle's external tools have no due date."
        )
    return book.policy.lms_due


def _zone(book: Gradebook, typed: str | None) -> str | None:
    if typed:
        return zone_named(typed)
    return book.policy.zone


def _change(book: Gradebook, kind: str, summary: str, values: dict[str, Any]) -> Change:
    """It holds only what differs, so that undoing an earlier action still takes back what that one changed."""
    current = {"holds_marks": False} | book.assignment.settings()
    changed = {name: value for name, value in values.items() if value != current.get(name)}
    return Change(kind, summary, book.assignment.name, settings=changed)

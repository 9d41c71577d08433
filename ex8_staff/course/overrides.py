"""Records an instructor's own decisions, which no regrading touches."""

import time

from ex8.errors import Ex8Error
from ex8.parts import PARTS
from ex8.words import clipped
from ex8_staff.course.store import Course
from ex8_staff.course.tables import overrides


def record_override(course: Course, student: str, marks: list[str], reason: str) -> None:
    """Each mark is PART=POINTS, or PART=auto to withdraw one. With none, the marks were reviewed and stand."""
    if not reason.strip():
        raise Ex8Error("Give a reason. It is kept with the mark, and the student sees it in their feedback.")
    worth = course.points()
    decisions = [_parsed(mark, worth) for mark in marks] or [(None, None)]
    row = {"student": student, "reason": clipped(reason.strip(), 1000), "made_at": time.time()}
    with course.writing() as connection:
        connection.execute(overrides.insert(), [row | {"part": part, "points": points} for part, points in decisions])


def _parsed(mark: str, worth: dict[int, float]) -> tuple[int | None, float | None]:
    part, _, points = mark.lower().removeprefix("part").partition("=")
    try:
        number, value = PARTS[int(part)].number, None if points == "auto" else float(points.replace(",", "."))
    except (KeyError, ValueError):
        raise Ex8Error(
            f"{mark!r} should be a part from 1 to {len(PARTS)} and its points, such as 3=20, or 3=auto."
        ) from None
    if value is not None and not 0 <= value <= worth[number]:
        raise Ex8Error(f"Part {number} is worth from 0 to {worth[number]:g} points, not {points}.")
    return number, value

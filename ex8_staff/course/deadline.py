"""Deadlines. Lateness is worked out when marks are read, so an extension can be granted after the event."""

from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from ex8.errors import Ex8Error
from ex8_staff.course.store import Course
from ex8_staff.course.tables import students

Deadline = dict[str, Any] | None  # "at", in seconds since 1970, and the "zone" that times are read and shown in, if any


def is_late(submitted_at: float, deadline: Deadline, extension: float | None) -> bool:
    return deadline is not None and submitted_at > max(deadline["at"], extension or 0)


def shown_time(moment: float, deadline: Deadline) -> str:
    zone = (deadline and deadline["zone"]) or "UTC"
    return f"{datetime.fromtimestamp(moment, ZoneInfo(zone)):%Y-%m-%d %H:%M:%S} {zone}"


def set_deadline(course: Course, when: str, zone: str | None, student: str | None) -> str:
    """Set the class's deadline or a student's extension; "none" removes it. Returns what now holds."""
    deadline = course.get("deadline")
    zone = _zone(zone) if zone else deadline and deadline["zone"]
    moment = None if when.strip().lower() == "none" else _moment(when, zone)
    if student is None:
        deadline = {"at": moment, "zone": zone} if moment else None
        course.set("deadline", deadline)
        return f"The deadline is {shown_time(moment, deadline)}." if moment else "There is no deadline."
    if moment and (not deadline or moment <= deadline["at"]):
        raise Ex8Error(
            f"An extension must be later than the class's deadline{'.' if deadline else ', and none is set.'}"
        )
    with course.writing() as connection:
        connection.execute(students.update().filter_by(id=student).values(extension=moment))
    return f"{student} has until {shown_time(moment, deadline)}." if moment else f"{student} has no extension."


def _zone(typed: str) -> str:
    for name in available_timezones():
        if name.lower() == typed.strip().lower().replace(" ", "_"):
            return name
    raise Ex8Error(f"{typed!r} is not a time zone. Use a name such as Europe/Berlin, America/New_York or UTC.")


def _moment(typed: str, zone: str | None) -> float:
    text = typed.strip().upper().replace("Z", "+00:00")
    try:
        moment = (
            datetime.combine(date.fromisoformat(text), time(23, 59))
            if len(text) <= 10
            else datetime.fromisoformat(text)
        )
        if not 2000 <= moment.year <= 2200:
            raise ValueError
    except ValueError:
        raise Ex8Error(
            f'Write {typed!r} year first, as in "2027-03-15 23:59", so that day and month cannot be confused.'
        ) from None
    if moment.tzinfo is None:
        if not zone:
            raise Ex8Error("Say which time zone that is in, such as --zone Europe/Berlin.")
        moment = moment.replace(tzinfo=ZoneInfo(zone))
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise Ex8Error(
                f"The clocks change at {typed} in {zone}. Choose another time, or add its offset, as in +01:00."
            )
    # Students take 23:59 to include that minute.
    return moment.timestamp() + (59.999 if moment.minute == 59 and not moment.second else 0)

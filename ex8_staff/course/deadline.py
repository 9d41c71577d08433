"""Deadlines as people type them."""

from dataclasses import asdict
from datetime import date, datetime, time
from zoneinfo import ZoneInfo, available_timezones

from ex8.errors import Ex8Error
from ex8_staff.course.lateness import Deadline
from ex8_staff.course.store import Course


def set_deadline(course: Course, when: str, zone: str | None, late_per_day: float | None, grace_days: float) -> str:
    """Set the deadline and the late policy; "none" removes both. Returns what now holds."""
    if not (0 <= (late_per_day or 0) <= 100 and 0 <= grace_days <= 365):
        raise Ex8Error("The late penalty is from 0 to 100 percent a day, and the grace from 0 to 365 days.")
    if when.strip().lower() == "none":
        course.set(deadline=None)
        return "There is no deadline."
    before = Deadline(**course.get("deadline")) if course.get("deadline") else None
    zone = _zone(zone) if zone else before.zone if before else None
    deadline = Deadline(typed_moment(when, zone), zone, late_per_day, grace_days)
    course.set(deadline=asdict(deadline))
    has_changed = before and before.policy() != deadline.policy()
    return (
        f"{deadline}\nThat replaces the earlier policy: {before.policy()}" if before and has_changed else str(deadline)
    )


def _zone(typed: str) -> str:
    for name in available_timezones():
        if name.lower() == typed.strip().lower().replace(" ", "_"):
            return name
    raise Ex8Error(f"{typed!r} is not a time zone. Use a name such as Europe/Berlin, America/New_York or UTC.")


def typed_moment(typed: str, zone: str | None) -> float:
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
            raise Ex8Error("Say which time zone that is in, such as Europe/Berlin (--zone, in a command).")
        moment = moment.replace(tzinfo=ZoneInfo(_zone(zone)))
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise Ex8Error(
                f"The clocks change at {typed} in {zone}. Choose another time, or add its offset, as in +01:00."
            )
    # Students take 23:59 to include that minute.
    return moment.timestamp() + (59.999 if moment.minute == 59 and not moment.second else 0)

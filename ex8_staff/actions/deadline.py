"""Deadlines as people type them."""

import re
from dataclasses import asdict
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

from ex8.errors import Ex8Error
from ex8_staff.model.lateness import UNKNOWN, Deadline, read_time
from ex8_staff.store.course import Course

MIDNIGHT_AT_THE_END = re.compile(r"(?<![\d:+-])24:00(:00)?(?![\d:])")
WHOLE_HOUR = re.compile(r"(?<![\d:.])(\d\d?) *(?=[AP]M\b)")  # as in 5 PM
DATE_ALONE = re.compile(r"(\d+\W+){2}\d+|\d{8}|\D*\d+\D+\d+\D*")  # all in figures, or with the month's name


def set_deadline(course: Course, when: str, zone: str | None, late_per_day: float | None, grace_days: float) -> str:
    """Set the deadline and the late policy; "none" removes both. Returns what now holds."""
    if not (0 <= (late_per_day or 0) <= 100 and 0 <= grace_days <= 365):
        raise Ex8Error("The late penalty is from 0 to 100 percent a day, and the grace from 0 to 365 days.")
    if means_none(when):
        course.set(deadline=None)
        return "There is no deadline."
    stored = course.get("deadline")
    before = Deadline(**stored) if stored else None
    if zone:
        zone = _zone_named(zone)
    elif before:
        zone = before.zone
    deadline = Deadline(typed_moment(when, zone), zone, late_per_day, grace_days)
    course.set(deadline=asdict(deadline))
    if before and before.policy() != deadline.policy():
        return f"{deadline}\nThat replaces the earlier policy: {before.policy()}"
    return str(deadline)


def means_none(typed: str) -> bool:
    return typed.strip().lower() == "none"


def typed_moment(typed: str, zone: str | None) -> float:
    """In seconds since 1970. A date alone means the end of that day, and 23:59 includes that minute."""
    moment = _date_and_time(typed)
    if moment.tzinfo is None:
        moment = _in_zone(moment, typed, zone)
    if moment.minute == 59 and not moment.second:
        return moment.timestamp() + 59.999
    return moment.timestamp()


def _date_and_time(typed: str) -> datetime:
    text = typed.strip().upper().replace(".M.", "M")
    text = WHOLE_HOUR.sub(r"\1:00 ", text)
    text, is_next_day = MIDNIGHT_AT_THE_END.subn("00:00", text)
    if DATE_ALONE.fullmatch(text):
        text += " 23:59"
    time = read_time(text)
    if time == UNKNOWN or not "2000" < time < "2201":
        raise Ex8Error(
            f'Write {typed!r} year first, as in "2027-03-15 23:59", so that day and month cannot be confused.'
        )
    moment = datetime.fromisoformat(time)
    if is_next_day:
        moment += timedelta(days=1)
    return moment


def _in_zone(moment: datetime, typed: str, zone: str | None) -> datetime:
    if not zone:
        raise Ex8Error("Say which time zone that is in, such as Europe/Berlin (--zone, in a command).")
    moment = moment.replace(tzinfo=ZoneInfo(_zone_named(zone)))
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise Ex8Error(f"The clocks change at {typed} in {zone}. Choose another time, or add its offset, as in +01:00.")
    return moment


def _zone_named(typed: str) -> str:
    wanted = typed.strip().lower().replace(" ", "_")
    for name in available_timezones():
        if name.lower() == wanted:
            return name
    raise Ex8Error(f"{typed!r} is not a time zone. Use a name such as Europe/Berlin, America/New_York or UTC.")

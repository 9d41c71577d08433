"""Dates and times as people type them."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

from ex8.errors import Ex8Error
from ex8_staff.model.lateness import UNKNOWN, read_time

MIDNIGHT_AT_THE_END = re.compile(r"(?<![\d:+-])24:00(:00)?(?![\d:])")
WHOLE_HOUR = re.compile(r"(?<![\d:.])(\d\d?) *(?=[AP]M\b)")  # as in 5 PM
DATE_ALONE = re.compile(r"(\d+\W+){2}\d+|\d{8}|\D*\d+\D+\d+\D*")  # all in figures, or with the month's name


def means_none(typed: str) -> bool:
    """Whether it takes a deadline or an extension away."""
    return typed.strip().lower() == "none"


def typed_moment(typed: str, zone: str | None, is_a_start: bool = False) -> float:
    """In seconds since 1970. For an end, a date alone means the end of that day, and 23:59 includes that minute."""
    moment = _date_and_time(typed, "00:00" if is_a_start else "23:59")
    if moment.tzinfo is None:
        moment = _in_zone(moment, typed, zone)
    if moment.minute == 59 and not moment.second and not is_a_start:
        return moment.timestamp() + 59.999
    return moment.timestamp()


def _date_and_time(typed: str, usual_time: str) -> datetime:
    text = typed.strip().upper().replace(".M.", "M")
    text = WHOLE_HOUR.sub(r"\1:00 ", text)
    text, is_next_day = MIDNIGHT_AT_THE_END.subn("00:00", text)
    if DATE_ALONE.fullmatch(text):
        text += f" {usual_time}"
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
        raise Ex8Error("Say which time zone that is in, such as Europe/Berlin.")
    moment = moment.replace(tzinfo=ZoneInfo(zone_named(zone)))
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise Ex8Error(f"The clocks change at {typed} in {zone}. Choose another time, or add its offset, as in +01:00.")
    return moment


def zone_named(typed: str) -> str:
    """The zone's proper name, whatever the letter case."""
    wanted = typed.strip().lower().replace(" ", "_")
    for name in available_timezones():
        if name.lower() == wanted:
            return name
    raise Ex8Error(f"{typed!r} is not a time zone. Use a name such as Europe/Berlin, America/New_York or UTC.")

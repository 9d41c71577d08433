"""How much of its points a submission keeps, for every route alike."""

import math
import re
import warnings
from dataclasses import dataclass
from datetime import datetime, timezone
from zoneinfo import ZoneInfo

from ex8.english import counted

LATE, UNKNOWN = "late", "unknown"  # in place of a time: late by an unknown amount, and no word on it at all
DAY = 24 * 3600


@dataclass(frozen=True)
class Deadline:
    at: float  # seconds since 1970
    zone: str | None = None  # that times without one are in
    late_per_day: float | None = None  # in percent. Without it, late work does not count.
    grace_days: float = 0

    def share(self, moment: float) -> float:
        overdue = moment - self.at - self.grace_days * DAY
        if overdue <= 0 or self.late_per_day == 0:
            return 1
        if self.late_per_day is None or overdue == math.inf:
            return 0
        return max(0, 1 - self.late_per_day * math.ceil(overdue / DAY) / 100)

    def shown(self, moment: float) -> str:
        return shown_time(moment, self.zone)

    def policy(self) -> str:
        grace = f"After {counted(self.grace_days, 'day')} of grace, late" if self.grace_days else "Late"
        cost = "does not count" if self.late_per_day is None else f"loses {self.late_per_day:g}% for each day begun"
        return f"{grace} work {cost}."

    def __str__(self) -> str:
        return f"The deadline is {self.shown(self.at)}. {self.policy()}"


@dataclass(frozen=True, slots=True)
class Timing:
    """The least and the most that it may keep. They differ when its time is not known well enough."""

    least: float = 1
    most: float = 1
    note: str = ""
    due: float = 0  # the deadline that leaves it in doubt


ON_TIME = Timing()


def timing(times: list[str], deadline: Deadline | None) -> Timing:
    """For work that was handed in at one of these times."""
    if not deadline:
        return Timing(note="Canvas marks it late.") if LATE in times else ON_TIME
    moments = [moment for time in times for moment in _moments(time, deadline.zone)]
    least, most = deadline.share(max(moments)), deadline.share(min(moments))
    if least == most:
        return (
            ON_TIME if least == 1 else Timing(least, most, f"It was handed in late, at {deadline.shown(max(moments))}.")
        )
    if LATE in times:
        doubt = "Canvas marks it late, but does not say how late."
    elif UNKNOWN in times:
        doubt = "The time at which it was handed in is not known."
    elif len(times) > 1:
        doubt = f"It was handed in at one of these times: {', '.join(sorted(times)).replace('T', ' ')}."
    else:
        doubt = f"It was handed in at {times[0].replace('T', ' ')}, in no known time zone: give ex8 deadline a --zone."
    return Timing(least, most, doubt, deadline.at)


def _moments(time: str, zone: str | None) -> list[float]:
    """The earliest and the latest that it can mean."""
    if time in ("", LATE, UNKNOWN):
        return [-math.inf, math.inf if time else -math.inf]
    moment = datetime.fromisoformat(time)
    if moment.tzinfo:
        return [moment.timestamp()]
    if zone:  # an hour comes twice when the clocks go back
        return [moment.replace(tzinfo=ZoneInfo(zone), fold=fold).timestamp() for fold in (0, 1)]
    return [moment.replace(tzinfo=timezone.utc).timestamp() + hours * 3600 for hours in (-14, 12)]


def read_time(text: str) -> str:
    """A system's own spelling of a time, in ISO form. One whose day, month or zone is unclear is UNKNOWN."""
    from dateutil import parser

    if not re.search(r"\d{4}", text) or not re.search(r"\d:\d\d", text):
        return UNKNOWN
    readings = set()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", parser.UnknownTimezoneWarning)
            for day, day_first in ((1, False), (2, not re.match(r"\s*\d{4}", text))):
                readings.add(parser.parse(text, default=datetime(2000, day, day), dayfirst=day_first).isoformat())
    except (ValueError, OverflowError, Warning):
        return UNKNOWN
    return readings.pop() if len(readings) == 1 and "1971" < min(readings) < "9000" else UNKNOWN


def iso_time(moment: float) -> str:
    return datetime.fromtimestamp(moment, timezone.utc).isoformat()


def shown_time(moment: float, zone: str | None) -> str:
    return f"{datetime.fromtimestamp(moment, ZoneInfo(zone or 'UTC')):%Y-%m-%d %H:%M:%S} {zone or 'UTC'}"

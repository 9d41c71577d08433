"""How much of its points a submission keeps, for every route alike."""

import math
import re
import warnings
from dataclasses import dataclass
from datetime import datetime, timezone
from zoneinfo import ZoneInfo

from ex8.english import counted

# These two stand in place of a time.
LATE = "late"  # by an unknown amount
UNKNOWN = "unknown"  # there is no word on it at all

HOUR = 3600
DAY = 24 * HOUR
EASTMOST_ZONE = 14 * HOUR
WESTMOST_ZONE = -12 * HOUR


@dataclass(frozen=True)
class Deadline:
    at: float  # seconds since 1970
    zone: str | None = None  # that times without one are in
    late_per_day: float | None = None  # in percent. Without it, late work does not count.
    grace_days: float = 0
    is_from_lms: bool = False  # then `at` follows the LMS's due date, and a student's own date there counts

    @property
    def charges(self) -> bool:
        """Whether late work loses anything here."""
        return self.late_per_day != 0

    def share(self, moment: float) -> float:
        """Of its points, from 0 to 1, that work keeps if it is handed in then."""
        overdue = moment - self.at - self.grace_days * DAY
        if overdue <= 0 or self.late_per_day == 0:
            return 1
        if self.late_per_day is None or overdue == math.inf:
            return 0
        days_begun = math.ceil(overdue / DAY)
        return max(0, 1 - self.late_per_day * days_begun / 100)

    def has_passed(self, moment: float) -> bool:
        """Whether it has by then, with its days of grace."""
        return moment > self.at + self.grace_days * DAY

    def shown(self, moment: float) -> str:
        """A moment, in the course's zone."""
        return shown_time(moment, self.zone)

    def policy(self) -> str:
        """What lateness costs, in a sentence."""
        subject = "Late work"
        if self.grace_days:
            subject = f"After {counted(self.grace_days, 'day')} of grace, late work"
        if self.late_per_day is None:
            return f"{subject} does not count."
        return f"{subject} loses {self.late_per_day:g}% for each day begun."

    def __str__(self) -> str:
        source = ", from the LMS" if self.is_from_lms else ""
        return f"The deadline is {self.shown(self.at)}{source}. {self.policy()}"


@dataclass(frozen=True, slots=True)
class Timing:
    """The least and the most of its points that a submission may keep. Where they differ, a person is asked."""

    least: float = 1
    most: float = 1
    note: str = ""
    due: float = 0  # the deadline that leaves it in doubt
    remedy: str = "Give the time at which it was handed in, or accept the lower mark."
    at: float | None = None  # when it was handed in, if that is known

    @property
    def is_in_doubt(self) -> bool:
        return self.least < self.most


ON_TIME = Timing()


@dataclass(frozen=True)
class Span:
    """The earliest and the latest moment that a time can mean."""

    earliest: float
    latest: float


def timing(times: list[str], deadline: Deadline | None) -> Timing:
    """For work that was handed in at one of these times."""
    spans = [span_of(time, deadline.zone if deadline else None) for time in times]
    earliest = min(span.earliest for span in spans)
    latest = max(span.latest for span in spans)
    at = latest if earliest == latest and math.isfinite(latest) else None
    if not deadline:
        return Timing(note="Canvas marks it late." if LATE in times else "", at=at)
    least = deadline.share(latest)
    most = deadline.share(earliest)
    if least < most:
        return Timing(least, most, _why_in_doubt(times), deadline.at)
    if least < 1:
        return Timing(least, most, f"It was handed in late, at {deadline.shown(latest)}.", at=at)
    return Timing(at=at)


def span_of(time: str, zone: str | None) -> Span:
    """For an ISO time, LATE, UNKNOWN, or nothing, which counts as on time."""
    if not time:
        return Span(-math.inf, -math.inf)
    if time in (LATE, UNKNOWN):
        return Span(-math.inf, math.inf)
    moment = datetime.fromisoformat(time)
    if moment.tzinfo:
        return Span(moment.timestamp(), moment.timestamp())
    if zone:  # an hour comes twice when the clocks go back
        first = moment.replace(tzinfo=ZoneInfo(zone), fold=0).timestamp()
        second = moment.replace(tzinfo=ZoneInfo(zone), fold=1).timestamp()
        return Span(min(first, second), max(first, second))
    as_utc = moment.replace(tzinfo=timezone.utc).timestamp()
    return Span(as_utc - EASTMOST_ZONE, as_utc - WESTMOST_ZONE)


def _why_in_doubt(times: list[str]) -> str:
    if LATE in times:
        return "Canvas marks it late, but does not say how late."
    if UNKNOWN in times:
        return "The time at which it was handed in is not known."
    shown = ", ".join(sorted(times)).replace("T", " ")
    if len(times) > 1:
        return f"It was handed in at one of these times: {shown}."
    return f"It was handed in at {shown}, in no known time zone: give the deadline a zone."


def read_time(text: str) -> str:
    """A date and time as a system or a person spells it, in ISO form. If its day, month or zone is unclear, UNKNOWN."""
    from dateutil import parser  # slow to import

    if not re.search(r"\d{4}", text) or not re.search(r"\d:\d\d", text):
        return UNKNOWN
    text = re.sub(r"(?i)\b(UTC|GMT)(?=[+-]\d)", "", text)  # dateutil would take UTC+2 for two hours behind
    starts_with_year = bool(re.match(r"\s*\d{4}", text))
    # It is read in two ways that differ in all that the text could leave open. They must agree.
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", parser.UnknownTimezoneWarning)
            one = parser.parse(text, default=datetime(2000, 1, 1)).isoformat()
            other = parser.parse(text, default=datetime(2000, 2, 2), dayfirst=not starts_with_year).isoformat()
    except (ValueError, OverflowError, Warning):
        return UNKNOWN
    if one != other or not "1971" < one < "9000":
        return UNKNOWN
    return one


def iso_time(moment: float) -> str:
    return datetime.fromtimestamp(moment, timezone.utc).isoformat()


def shown_time(moment: float, zone: str | None) -> str:
    zone = zone or "UTC"
    return f"{datetime.fromtimestamp(moment, ZoneInfo(zone)):%Y-%m-%d %H:%M:%S} {zone}"

"""What Moodle's grading worksheet says about lateness.

Its times are in the zone of whoever downloaded it, which may not be the course's. Its status, such as "2 mins 39 secs
late", holds in any zone. So the two are checked against each other.
"""

import re
from dataclasses import dataclass, replace

from ex8_staff.model.lateness import DAY, HOUR, UNKNOWN, Deadline, Timing, read_time, span_of, timing
from ex8_staff.model.records import WorksheetLine

SECONDS_IN = {"year": 365 * DAY, "day": DAY, "hour": HOUR, "min": 60, "sec": 1}
AMOUNT = re.compile(r"(\d+) (year|day|hour|min|sec)s? ")
LATE_BY = re.compile(rf"({AMOUNT.pattern})+late\b")
EXTENSION = re.compile(r"extension granted until: (.+?)(?= - | -$|$)")
ANY_DATE = re.compile(r"\d{4}.*\d:\d\d")
SUBMITTED = "submitted for grading"
ROUNDING = 120  # the worksheet's times have no seconds, and nor have most deadlines


@dataclass(frozen=True)
class _LateBy:
    seconds: float
    rounding: float  # Moodle gives only the two largest units


def extension_in(line: WorksheetLine, zone: str | None) -> float | None:
    """The moment until which Moodle has given the student an extension."""
    found = EXTENSION.search(line.status.lower())
    if not found:
        return None
    time = read_time(found[1])
    if time == UNKNOWN:
        return None
    return span_of(time, zone or "UTC").latest + 59.999  # that minute is included, as with a deadline


def worksheet_timing(lines: list[WorksheetLine], deadline: Deadline, class_deadline: Deadline) -> Timing:
    """For work that was handed in at the time of one of these lines. `deadline` has the student's extension."""
    result = timing([line.time for line in lines], deadline)
    for line in lines:
        extension = extension_in(line, deadline.zone)
        if not extension and ANY_DATE.search(line.status) and result.least < 1:
            note = f'Moodle\'s status for it, "{line.status.strip(" -")}", may be an extension.'
            remedy = "Give the extension here, or accept the lower mark."
            return Timing(result.least, 1, note, deadline.at, remedy)
        moment = _moment_by_status(line, extension or class_deadline.at, deadline.zone)
        if moment is not None:
            result = _widened(result, deadline.share(moment), line, deadline)
    return result


def _moment_by_status(line: WorksheetLine, due: float, zone: str | None) -> float | None:
    """When it was handed in going by its status, if that is not the line's time in the course's zone."""
    if line.time == UNKNOWN or not zone:
        return None
    by_clock = span_of(line.time, zone).earliest
    late_by = _late_by(line.status.lower())
    if late_by:
        moment = due + late_by.seconds
        agrees = moment - ROUNDING <= by_clock <= moment + late_by.rounding + ROUNDING
    elif line.status.lower().startswith(SUBMITTED):
        moment = due  # or earlier
        agrees = by_clock <= due
    else:
        return None
    # If no zone could explain the difference, Moodle has another due date, and its status says nothing about ours.
    in_any_zone = span_of(line.time, None)
    if agrees or not in_any_zone.earliest <= moment <= in_any_zone.latest:
        return None
    return moment


def _late_by(status: str) -> _LateBy | None:
    found = LATE_BY.search(status)
    if not found:
        return None
    amounts = AMOUNT.findall(found[0])
    seconds = sum(int(count) * SECONDS_IN[unit] for count, unit in amounts)
    units = list(SECONDS_IN)
    second_largest = units[min(units.index(amounts[0][1]) + 1, len(units) - 1)]
    return _LateBy(seconds, SECONDS_IN[second_largest])


def _widened(result: Timing, share: float, line: WorksheetLine, deadline: Deadline) -> Timing:
    if result.least <= share <= result.most:
        return result
    time = line.time.replace("T", " ")
    note = (
        f'Moodle\'s worksheet has it handed in at {time}, and says "{line.status.strip(" -")}". '
        f"These disagree about the deadline in {deadline.zone}, so the worksheet may be in another time zone."
    )
    return replace(result, least=min(result.least, share), most=max(result.most, share), note=note, due=deadline.at)

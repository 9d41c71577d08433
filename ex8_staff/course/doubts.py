"""Why a part of the code may deserve more points than it surely has. Each reason is a question for staff."""

from collections.abc import Iterator

from ex8_staff.course.answers import UNGRADED
from ex8_staff.course.entries import Doubt, Entry, points_given
from ex8_staff.course.records import Decision

LOWERED = "It passed before, but not when it was graded again. Should the lower mark stand?"
BLANK = "No part is attempted, so this may be the untouched handout. Ask for the right file, or accept the 0."
BETTER_SINCE_ACCEPTED = "Work that came after the row was accepted earns more. To count it, accept the row again."


def could_be_more(entries: list[Entry], part: int, worth: float) -> list[Doubt]:
    """The doubts of those submissions that could beat the best one that has none."""
    certain = [entry.earns(part, worth) for entry in entries if entry.results and not _grader_doubts(entry, part)]
    best_certain = max(certain, default=-1)
    doubts: list[Doubt] = []
    for entry in entries:
        is_too_late = entry.results and not entry.timing.most
        if entry.could_earn(worth) > best_certain and not is_too_late:
            doubts += _doubts_of(entry, part)
    return doubts


def against_override(entries: list[Entry], override: Decision, part: int, worth: float) -> Iterator[Doubt]:
    """An override was given without sight of the work that came after it."""
    points = points_given(override, worth)
    for entry in entries:
        if entry.submission.id in override.seen or entry.could_earn(worth) <= points:
            continue
        yield from _doubts_of(entry, part)
        if entry.earns(part, worth) > points:
            text = f"Work that came after the override earns more. Take it with {part}=auto, or accept the override."
            yield Doubt(text, f"override:{override.id}:{entry.submission.id}", part)


def against_acceptance(entries: list[Entry], acceptance: Decision, part: int, worth: float) -> Iterator[Doubt]:
    """Staff accepted a mark, and should see it before it rises."""
    seen = [entry for entry in entries if entry.submission.id in acceptance.seen]
    accepted = max((entry.earns(part, worth) for entry in seen), default=0)
    if any(entry.earns(part, worth) > accepted for entry in entries):
        yield Doubt(BETTER_SINCE_ACCEPTED, f"after:{acceptance.id}", part)


def about_blank_files(entries: list[Entry]) -> Iterator[Doubt]:
    """Someone whose only file is the untouched handout has probably picked the wrong one."""
    came_as_files = any(entry.submission.label.route != "endpoint" for entry in entries)
    if came_as_files and all(entry.is_blank for entry in entries):
        yield Doubt(BLANK, "blank")


def _doubts_of(entry: Entry, part: int) -> Iterator[Doubt]:
    """Each reason why the part may be worth more in this submission than it surely is."""
    if not entry.status(part) and not entry.is_unreadable:
        yield Doubt(UNGRADED, part=part)
        return
    place = f"{entry.submission.id}:{part}"
    for text in _grader_doubts(entry, part):
        yield Doubt(text, f"result:{place}", part)
    if entry.status(part) == "passed":
        if entry.timing.is_in_doubt:
            yield entry.doubt_about_time(part)
    elif any(result.statuses.get(part) == "passed" for result in entry.results):
        yield Doubt(LOWERED, f"lowered:{place}", part)


def _grader_doubts(entry: Entry, part: int) -> list[str]:
    return [question.text for question in entry.results[-1].questions if part in question.parts]

"""Records what staff decide, with the work that they decided it on."""

import difflib
import getpass
import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ex8.english import clipped, listed, named_parts
from ex8.errors import Ex8Error
from ex8.parts import PartId, part_id
from ex8_staff.actions.deadline import typed_moment
from ex8_staff.gradebook.book import Gradebook, Row
from ex8_staff.model.lateness import iso_time
from ex8_staff.model.records import Decision
from ex8_staff.store.course import Course
from ex8_staff.store.ledger import add_decisions


@dataclass(frozen=True)
class Author:
    """Who decides and, from a page that may since have grown old, the newest decision and result that it showed."""

    name: str = field(default_factory=lambda: _user())
    decision: int | None = None
    result: float = math.inf


def override(
    book: Gradebook, students: list[str], marks: list[str], handed_in: list[str], reason: str, by: Author, **more: Any
) -> None:
    """Each mark is PART=POINTS, or PART=auto to withdraw one. With none and no time, the rows are accepted as they are.

    `more` is kept with each mark, such as the lines of a rubric that were ticked.
    """
    parsed = [_parsed(mark, book.policy.points) for mark in marks]
    if not reason.strip() and (handed_in or not parsed or any(isinstance(part, int) for part, _ in parsed)):
        raise Ex8Error("Give a reason. It is kept with the mark, and the student sees it in their feedback.")
    made = []
    for row in map(book.row, students):
        seen = tuple(
            hand_in.submission.id for hand_in in row.hand_ins if hand_in.results and hand_in.results[0].id <= by.result
        )
        base = Decision(
            0,
            row.student.id,
            "accept",
            seen=seen,
            reason=clipped(reason.strip().replace("\r", ""), 1000),
            made_by=by.name,
        )
        for part, value in parsed:
            details = value and value | more
            if details and isinstance(part, str):  # so that it is asked about again if an extension makes one count
                details["too_late"] = [hand_in.submission.id for hand_in in row.hand_ins if not hand_in.timing.most]
            made.append(replace(base, kind="override", part=part, value=details))
        for submission, time in _paired_with_times(row, handed_in) if handed_in else []:
            made.append(replace(base, kind="time", value=time, seen=(submission,)))
        if not (parsed or handed_in):
            if any(outcome.id > by.result for hand_in in row.hand_ins for outcome in hand_in.results):
                raise Ex8Error(
                    f"{row.student.id} has new work since you opened that page, so nothing was saved. Reload it."
                )
            made.append(replace(base, value=sorted({doubt.key for doubt in row.mark.doubts} - {""})))
    add_decisions(book.course, made, by.decision)


def reopen(book: Gradebook, students: list[str], by: Author) -> None:
    """Withdraw the acceptances, so that their questions are asked again."""
    add_decisions(book.course, [Decision(0, student, "accept", made_by=by.name) for student in students], by.decision)


def record_setting(course: Course, what: str, by: Author) -> None:
    add_decisions(course, [Decision(0, "", "setting", reason=what, made_by=by.name)])


def extend(book: Gradebook, student: str, when: str, zone: str | None, by: Author) -> str:
    deadline = book.policy.deadline
    moment = (
        None if when.strip().lower() == "none" else typed_moment(when, zone or (deadline and deadline.zone) or None)
    )
    if moment and (not deadline or moment <= deadline.at):
        raise Ex8Error(
            f"An extension must be later than the class's deadline{'.' if deadline else ', and none is set.'}"
        )
    add_decisions(book.course, [Decision(0, student, "extension", moment, made_by=by.name)])
    return f"{student} has until {deadline.shown(moment)}." if moment and deadline else f"{student} has no extension."


def assign(book: Gradebook, typed: str, students: list[str] | None, by: Author) -> str:
    """Give the work filed under a name to these students, who may be none. None undoes an assignment."""
    ownership = book.ownership
    names = [*ownership.owners, *ownership.directory.students]
    alike = {name for name in names if name.casefold() == typed.strip().casefold()}
    if typed not in names and len(alike) != 1:
        near = listed(difflib.get_close_matches(typed, set(names))) or "none"
        raise Ex8Error(f"No work is filed under {typed!r}. The nearest: {near}.")
    name = typed if typed in names else alike.pop()
    if students and ownership.has_roster:
        students = [student for typed in students for student in book.students_called(typed)]
    elif students and not all(student.strip() and student.isprintable() for student in students):
        raise Ex8Error("A student's id must be plain text.")
    if students is None and not ownership.placements.has(name):
        raise Ex8Error(f"The work filed under {name} has not been assigned.")
    filed = [file.id for file in ownership.filed.get(name, [])]
    seen = tuple(number for number in filed if number in ownership.unplaced) or tuple(filed)  # what waits comes first
    value = students and list(dict.fromkeys(students))
    add_decisions(book.course, [Decision(0, name, "assign", value, seen=seen, made_by=by.name)], by.decision)
    if students is None:
        return f"The work filed under {name} is no longer assigned."
    return f"The work filed under {name} goes to {listed(dict.fromkeys(students)) or 'nobody'}."


def assign_by_name(book: Gradebook, by: Author) -> list[str]:
    """Give waiting work to the one student who bears the full name that it came with."""
    labels = [work.label for work in book.ownership.unplaced.values()]
    found = {label.name: book.ownership.directory.by_name(label.person) for label in labels}
    claimed = [student for students in found.values() for student in students]
    unique = {name: own[0].id for name, own in found.items() if len(own) == 1 and claimed.count(own[0]) == 1}
    return [assign(book, name, [student], by) for name, student in unique.items()]


def _paired_with_times(row: Row, typed: list[str]) -> list[tuple[int, str]]:
    """The submissions whose times are in doubt or, if there are none, those that were given a time before."""
    timed = {submission for decision in row.decisions if decision.kind == "time" for submission in decision.seen}
    hand_ins = sorted(row.hand_ins, key=lambda hand_in: hand_in.submission.id)
    untimed = [e for e in hand_ins if e.timing.least < e.timing.most] or [
        e for e in hand_ins if e.submission.id in timed
    ]
    if not (row.deadline and untimed):
        raise Ex8Error(f"No submission of {row.student.id} lacks a time that matters.")
    if len(typed) != len(untimed):
        right = (
            listed(part for part in row.mark.shown if hand_in.status(part) == "passed") or "none" for hand_in in untimed
        )
        raise Ex8Error(
            f"Give one time for each submission, in this order. Their right parts are: {'; then '.join(right)}."
        )
    times = (iso_time(typed_moment(time, row.deadline.zone)) for time in typed)
    return [(hand_in.submission.id, time) for hand_in, time in zip(untimed, times, strict=True)]


def _parsed(mark: str, worth: dict[PartId, float]) -> tuple[PartId, dict[str, Any] | None]:
    typed, _, points = mark.lower().removeprefix("part").partition("=")
    part = part_id(typed)
    try:
        full, value = worth[part], None if points == "auto" else float(points.replace(",", "."))
    except (KeyError, ValueError):
        raise Ex8Error(
            f"{mark!r} should be a part ({listed(worth)}) and its points, such as 3=20, or 3=auto."
        ) from None
    if value is not None and not 0 <= value <= full:
        raise Ex8Error(f"{named_parts([part])} is worth from 0 to {full:g} points, not {points}.")
    return part, None if value is None else {"points": value, "worth": full}


def _user() -> str:
    with suppress(OSError, KeyError):
        return clipped(getpass.getuser(), 100)
    return ""

"""What staff decide about one student's mark: overrides, acceptances, hand-in times and extensions."""

from dataclasses import dataclass, replace
from typing import Any

from ex8.english import clipped, counted, listed, named_parts
from ex8.errors import Ex8Error
from ex8.parts import PartId, part_id
from ex8_staff.actions.performing import Author
from ex8_staff.actions.typed_times import means_none, typed_moment
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.marks.hand_ins import HandIn
from ex8_staff.marks.rows import Row
from ex8_staff.model.actions import Change
from ex8_staff.model.lateness import iso_time
from ex8_staff.model.records import Decision

MAX_REASON = 1000
MAX_NAMED = 3  # students in a line of the history


@dataclass(frozen=True)
class TypedMark:
    part: PartId
    points: float | None  # None withdraws the mark
    worth: float


def override(
    book: Gradebook, students: list[str], marks: list[str], handed_in: list[str], reason: str, by: Author, **more: Any
) -> Change:
    """Each mark is PART=POINTS, or PART=auto to withdraw one. `handed_in` are times for work whose time is in doubt.

    `more` is kept with each mark, such as the lines of a rubric that were ticked.
    """
    typed_marks = parsed_marks(book, marks, by)
    only_written = not handed_in and all(isinstance(mark.part, str) for mark in typed_marks)
    reason = checked_reason(reason, is_needed=not only_written)
    decisions = []
    for student in students:
        row = book.row(student)
        base = Decision(0, student, "override", seen=_seen(row, by), reason=reason)
        for mark in typed_marks:
            decisions.append(replace(base, part=mark.part, value=_value(mark, row, more)))
        if handed_in:
            decisions += _times(row, handed_in, reason)
    what = listed([*marks, *(f"handed in at {time}" for time in handed_in)])
    summary = f"For {who(students)}: {what}."
    return Change("override", summary, book.assignment.name, decisions=decisions)


def accept(book: Gradebook, students: list[str], reason: str, by: Author) -> Change:
    """Settle the rows as they stand, which answers each doubt that they have now."""
    reason = checked_reason(reason, is_needed=True)
    decisions = []
    for student in students:
        row = book.row(student)
        if any(hand_in.results and hand_in.results[-1].id > by.result for hand_in in row.hand_ins):
            raise Ex8Error(f"{student} has new work since you opened that page. Nothing was saved: open it again.")
        keys = sorted({doubt.key for doubt in row.mark.doubts if doubt.key})
        decisions.append(Decision(0, student, "accept", keys, seen=_seen(row, by), reason=reason))
    return Change("accept", f"Accepted {who(students)}.", book.assignment.name, decisions=decisions)


def reopen(book: Gradebook, students: list[str]) -> Change:
    """Withdraw the acceptances, so that their doubts are raised again."""
    decisions = [Decision(0, student, "accept") for student in students]
    return Change("accept", f"No longer accepted: {who(students)}.", book.assignment.name, decisions=decisions)


def extend(book: Gradebook, students: list[str], when: str, zone: str | None = None) -> Change:
    """Give the students a deadline of their own, or take it away with "none"."""
    deadline = book.policy.deadline
    if means_none(when):
        moment = None
        summary = f"{who(students)} has no extension."
    elif not deadline:
        raise Ex8Error("An extension must be later than the class's deadline, and none is set.")
    else:
        moment = typed_moment(when, zone or deadline.zone)
        if moment <= deadline.at:
            raise Ex8Error("An extension must be later than the class's deadline.")
        summary = f"{who(students)} has until {deadline.shown(moment)}."
    current = {}
    for decision in book.decisions:
        if decision.kind == "extension":
            current[book.ownership.current_id(decision.name)] = decision.value
    decisions = []
    for student in students:
        if student not in current or current[student] != moment:
            decisions.append(Decision(0, student, "extension", moment))
    return Change("extension", summary, book.assignment.name, decisions=decisions)


def parsed_marks(book: Gradebook, marks: list[str], by: Author) -> list[TypedMark]:
    """Each is PART=POINTS or PART=auto. It refuses any that was typed for other points than the parts have now."""
    if marks and by.points and by.points != book.policy.points_digest:
        raise Ex8Error("The points have changed since you opened that page. Nothing was saved: open it again.")
    return [_parsed(mark, book.policy.points) for mark in marks]


def who(students: list[str]) -> str:
    """For a line of the history."""
    return listed(students) if len(students) <= MAX_NAMED else counted(len(students), "student")


def checked_reason(typed: str, is_needed: bool) -> str:
    """As it is stored, and shown to the student."""
    if is_needed and not typed.strip():
        raise Ex8Error("Give a reason. It is kept with the mark, and the student sees it in their feedback.")
    return clipped(typed.strip().replace("\r", ""), MAX_REASON)


def _seen(row: Row, by: Author) -> tuple[int, ...]:
    """The submissions that had been graded when the author's page was made."""
    seen = []
    for hand_in in row.hand_ins:
        if hand_in.results and hand_in.results[0].id <= by.result:
            seen.append(hand_in.submission.id)
    return tuple(seen)


def _value(mark: TypedMark, row: Row, more: dict[str, Any]) -> dict[str, Any] | None:
    if mark.points is None:
        return None
    value = {"points": mark.points, "worth": mark.worth} | more
    if isinstance(mark.part, str):  # so that it is asked about again if an extension makes one of these count
        value["too_late"] = [hand_in.submission.id for hand_in in row.hand_ins if not hand_in.timing.most]
    return value


def _times(row: Row, typed_times: list[str], reason: str) -> list[Decision]:
    untimed = _in_need_of_a_time(row)
    if not (row.deadline and untimed):
        raise Ex8Error(f"No submission of {row.student.id} lacks a time that matters.")
    if len(typed_times) != len(untimed):
        right_parts = "; then ".join(_right_parts(row, hand_in) for hand_in in untimed)
        raise Ex8Error(f"Give one time for each submission, in this order. Their right parts are: {right_parts}.")
    decisions = []
    for hand_in, typed in zip(untimed, typed_times, strict=True):
        time = iso_time(typed_moment(typed, row.deadline.zone))
        decisions.append(Decision(0, row.student.id, "time", time, seen=(hand_in.submission.id,), reason=reason))
    return decisions


def _in_need_of_a_time(row: Row) -> list[HandIn]:
    """Those whose times are in doubt or, if there are none, those that were given a time before."""
    hand_ins = sorted(row.hand_ins, key=lambda hand_in: hand_in.submission.id)
    in_doubt = [hand_in for hand_in in hand_ins if hand_in.timing.is_in_doubt]
    if in_doubt:
        return in_doubt
    timed: set[int] = set()
    for decision in row.decisions:
        if decision.kind == "time":
            timed.update(decision.seen)
    return [hand_in for hand_in in hand_ins if hand_in.submission.id in timed]


def _right_parts(row: Row, hand_in: HandIn) -> str:
    return listed(part for part in row.mark.shown if hand_in.status(part) == "passed") or "none"


def _parsed(mark: str, worth: dict[PartId, float]) -> TypedMark:
    typed_part, equals_sign, typed_points = mark.lower().removeprefix("part").partition("=")
    part = part_id(typed_part)
    if part not in worth or not equals_sign:
        raise Ex8Error(f"{mark!r} should be a part ({listed(worth)}) and its points, such as 3=20, or 3=auto.")
    if typed_points == "auto":
        return TypedMark(part, None, worth[part])
    try:
        points = float(typed_points.replace(",", "."))
    except ValueError:
        typed = clipped(typed_points, 30)
        raise Ex8Error(f"{named_parts([part])} needs a number from 0 to {worth[part]:g}, not {typed!r}.") from None
    if not 0 <= points <= worth[part]:
        raise Ex8Error(f"{named_parts([part])} is worth from 0 to {worth[part]:g} points, not {typed_points}.")
    return TypedMark(part, points, worth[part])

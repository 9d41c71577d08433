"""What the marking page needs to know about a student's answer to one written question."""

import zlib
from dataclasses import dataclass

from ex8_staff.marks import answers
from ex8_staff.marks.hand_ins import HandIn, points_given
from ex8_staff.marks.rows import Row
from ex8_staff.model.records import Decision


@dataclass(frozen=True)
class Answer:
    """One student's answer to one question, as a marker sees it."""

    versions: list[HandIn]  # of those that count, the newest first
    too_late: list[HandIn]
    is_rewritten_late: bool
    is_being_graded: bool
    last_mark: Decision | None
    last_points: float | None
    last_ticks: list[int]  # the lines of the rubric, counted from 0; none if the mark was typed
    also_for: list[str]  # the other members of their group whom a mark reaches
    marked_apart: list[str]  # and those whom it leaves alone


def answer_of(row: Row, question: str, worth: float, everyone: list[Row]) -> Answer:
    """Gathers what the marking page shows about this student."""
    last_mark = standing_mark(row, question)
    last_ticks = []
    if last_mark and not last_mark.value.get("is_typed", True):
        last_ticks = last_mark.value["ticks"]
    also_for = sharing_the_mark(row, question, everyone)
    group = [member.student.id for member in group_of(row, question, everyone)]
    return Answer(
        versions=answers.versions(row.hand_ins, question),
        too_late=too_late(row, question),
        is_rewritten_late=answers.is_rewritten_late(row.hand_ins, question),
        is_being_graded=any(not hand_in.results for hand_in in row.hand_ins),
        last_mark=last_mark,
        last_points=points_given(last_mark, worth) if last_mark else None,
        last_ticks=last_ticks,
        also_for=also_for,
        marked_apart=[member for member in group if member not in also_for],
    )


def next_due(rows: list[Row], question: str, after: str, marker: str) -> str:
    """The first student after that one, going round, whose answer waits for a marker. There must be one."""
    students = [row.student.id for row in rows]
    # Each marker starts at a different place, so that two seldom have one answer open.
    start = zlib.crc32(marker.encode()) % len(students)
    if after in students:
        start = students.index(after) + 1
    due = [row for row in rows[start:] + rows[:start] if is_due(row, question)]
    return due[0].student.id


def unmarked_blanks(rows: list[Row], question: str) -> list[str]:
    """The students among these who have neither an answer nor a mark for it."""
    unmarked = [row for row in rows if row.mark.points[question] is None]
    return [row.student.id for row in unmarked if is_blank(row, question)]


def is_due(row: Row, question: str) -> bool:
    """Whether it waits for a marker."""
    return any(doubt.part == question and doubt.text != answers.UNGRADED for doubt in row.mark.doubts)


def is_blank(row: Row, question: str) -> bool:
    """Whether all their work has been read, late work too, and none of it holds an answer."""
    for hand_in in row.hand_ins:
        was_read = hand_in.results and hand_in.results[-1].statuses
        if not was_read or hand_in.answer(question):
            return False
    return True


def too_late(row: Row, question: str) -> list[HandIn]:
    """For each different answer that came too late to count, one submission that holds it. The newest comes first."""
    texts = {hand_in.answer(question) for hand_in in answers.versions(row.hand_ins, question)}
    found = []
    for hand_in in sorted(row.hand_ins, key=lambda hand_in: hand_in.submission.id, reverse=True):
        text = hand_in.answer(question)
        if text and text not in texts:
            texts.add(text)
            found.append(hand_in)
    return found


def standing_mark(row: Row, question: str) -> Decision | None:
    """The mark that a person gave last, unless it was withdrawn."""
    for decision in reversed(row.decisions):
        if decision.kind == "override" and decision.part == question:
            return decision if decision.value else None
    return None


def sharing_the_mark(row: Row, question: str, everyone: list[Row]) -> list[str]:
    """The other students whom a mark for this answer reaches."""
    group = group_of(row, question, everyone)
    return [member.student.id for member in group if not keeps_their_mark(member, row, question)]


def group_of(row: Row, question: str, everyone: list[Row]) -> list[Row]:
    """The other students whose answer is in the very same submissions."""
    submissions = _holding_the_answer(row, question)
    if not submissions:
        return []
    others = [other for other in everyone if other.student.id != row.student.id]
    return [other for other in others if _holding_the_answer(other, question) == submissions]


def keeps_their_mark(member: Row, marked: Row, question: str) -> bool:
    """Whether this member was given another mark on purpose, which a mark for the group must leave alone."""
    theirs = standing_mark(member, question)
    if not theirs:
        return False
    if "is_alone" in theirs.value:
        return theirs.value["is_alone"]
    # It was not given on this page, so it is the group's only if the two marks agree.
    group_mark = standing_mark(marked, question)
    return not group_mark or group_mark.value["points"] != theirs.value["points"]


def _holding_the_answer(row: Row, question: str) -> set[tuple[int, bool]]:
    """Each submission, and whether it may count for them. With no answer, all of their submissions."""
    hand_ins = [hand_in for hand_in in row.hand_ins if hand_in.answer(question)] or row.hand_ins
    return {(hand_in.submission.id, hand_in.timing.most > 0) for hand_in in hand_ins}

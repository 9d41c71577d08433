"""What the marking page needs to know about a student's answer to one written question."""

from ex8_staff.gradebook.book import Row
from ex8_staff.marks import answers
from ex8_staff.marks.hand_ins import HandIn
from ex8_staff.model.records import Decision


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
    groups = standing_mark(marked, question)
    return not groups or groups.value["points"] != theirs.value["points"]


def _holding_the_answer(row: Row, question: str) -> set[tuple[int, bool]]:
    """Each submission, and whether it may count for them. With no answer, all of their submissions."""
    hand_ins = [hand_in for hand_in in row.hand_ins if hand_in.answer(question)] or row.hand_ins
    return {(hand_in.submission.id, hand_in.timing.most > 0) for hand_in in hand_ins}

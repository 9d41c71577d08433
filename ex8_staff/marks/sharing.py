"""Whom a person's mark reaches when the work is a group's."""

from dataclasses import dataclass

from ex8.parts import PartId
from ex8_staff.marks.answers import standing_mark
from ex8_staff.marks.rows import Row


@dataclass(frozen=True)
class Sharing:
    """The other members of a student's group, for one part."""

    also_for: list[str]  # those whom a mark reaches
    marked_apart: list[str]  # and those whom it leaves alone

    @property
    def size(self) -> int:
        """Of the whole group. It is 1 for someone who worked alone."""
        return 1 + len(self.also_for) + len(self.marked_apart)


class Groups:
    """The students whose work on one part is in the very same submissions."""

    def __init__(self, whole_class: list[Row], part: PartId) -> None:
        self._part = part
        self._by_work: dict[frozenset[object], list[Row]] = {}
        for row in whole_class:
            work = _work_on(row, part)
            if work:
                self._by_work.setdefault(work, []).append(row)

    def members(self, row: Row) -> list[Row]:
        """The student's group, themselves included, in the order of the class."""
        return self._by_work.get(_work_on(row, self._part), [row])

    def sharing(self, row: Row) -> Sharing:
        """What a mark for this student does to the others."""
        sharing = Sharing([], [])
        for member in self.members(row):
            if member.student.id == row.student.id:
                continue
            if _keeps_their_mark(member, row, self._part):
                sharing.marked_apart.append(member.student.id)
            else:
                sharing.also_for.append(member.student.id)
        return sharing


def _work_on(row: Row, part: PartId) -> frozenset[object]:
    """The submissions that a mark for the part is about, each with whether it may count for this student."""
    if isinstance(part, str):
        hand_ins = [hand_in for hand_in in row.hand_ins if hand_in.answer(part)] or row.hand_ins
    elif part in row.mark.shown:
        hand_ins = [row.mark.shown[part]]
    else:
        hand_ins = row.hand_ins
    return frozenset((hand_in.submission.id, hand_in.timing.most > 0) for hand_in in hand_ins)


def _keeps_their_mark(member: Row, marked: Row, part: PartId) -> bool:
    """Whether this member was given another mark on purpose, which a mark for the group must leave alone."""
    theirs = standing_mark(member.decisions, part)
    if not theirs:
        return False
    if "is_alone" in theirs.value:
        return theirs.value["is_alone"]
    # Its author was not asked, so it is the group's only if the two marks agree.
    group_mark = standing_mark(marked.decisions, part)
    return not group_mark or group_mark.value["points"] != theirs.value["points"]

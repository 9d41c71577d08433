"""One written question as a marker meets it: whose answers wait, in what order, and what is shown of each."""

import hmac
from dataclasses import dataclass

from fastapi import HTTPException

from ex8_staff.marks import answers
from ex8_staff.marks.hand_ins import HandIn, points_given
from ex8_staff.marks.rows import Row
from ex8_staff.marks.sharing import Groups, Sharing
from ex8_staff.model.records import Decision
from ex8_staff.store.open_answers import lease_first_free
from ex8_staff.web.views import View

HANDLE_LENGTH = 12


@dataclass(frozen=True)
class Answer:
    """One answer to one question, as a marker sees it."""

    handle: str
    versions: list[HandIn]  # of those that count, the newest first
    too_late: list[HandIn]
    is_rewritten_late: bool
    is_being_graded: bool
    last_mark: Decision | None
    last_points: float | None
    last_ticks: list[int]  # the lines of the rubric, counted from 0; none if it was typed, or the rubric has changed
    sharing: Sharing
    reaches_other_sections: bool


class Pile:
    """The answers to one question that one marker may see. The pages know each by a handle that names nobody."""

    def __init__(self, view: View, question: str) -> None:
        self.question = question
        self.rubric = view.book.policy.folder.exercise.rubrics[question]
        self._view = view
        self._groups = Groups(view.book.everyone()[0], question)
        visible, _ = view.everyone()
        self._visible = {row.student.id for row in visible}
        self._by_handle = {self.handle(row): row for row in visible}
        self.rows = [row for row in visible if row.mark.shown or row.mark.overridden]
        self.due = [row for row in self.rows if is_due(row, question)]
        self.theirs_to_mark = [row for row in self.due if not self.reaches_other_sections(row)]

    def handle(self, row: Row) -> str:
        """It differs from one question to the next, and so does the order of the handles."""
        subject = f"handle {self.question} {row.student.id}"
        return hmac.digest(self._view.book.policy.seed.encode(), subject.encode(), "sha256").hex()[:HANDLE_LENGTH]

    def row(self, handle: str) -> Row:
        """The row that has this handle, or a 404."""
        if handle not in self._by_handle:
            raise HTTPException(404, "There is no such answer among those that you can see.")
        return self._by_handle[handle]

    def sharing(self, row: Row) -> Sharing:
        """The rest of their group, in any section."""
        return self._groups.sharing(row)

    def reaches_other_sections(self, row: Row) -> bool:
        """Whether the group's mark would go to someone whom this marker may not mark."""
        return not self._visible.issuperset(self.sharing(row).also_for)

    def blanks(self) -> list[Row]:
        """Those that have neither an answer nor a mark, in the order of their handles."""
        unmarked = [row for row in self.theirs_to_mark if row.mark.points[self.question] is None]
        return sorted((row for row in unmarked if is_blank(row, self.question)), key=self.handle)

    def take_next(self, after: str) -> Row | None:
        """The first answer after that handle, going round, that waits and that no other marker has open."""
        in_order = sorted(self.theirs_to_mark, key=self.handle)
        later = [row for row in in_order if self.handle(row) > after]
        earlier = [row for row in in_order if self.handle(row) <= after]
        return self.take_first_free(later + earlier)

    def take_first_free(self, rows: list[Row]) -> Row | None:
        """Keep it from other markers for a while. A group's answer is kept under its first member."""
        by_first_member: dict[str, Row] = {}
        for row in rows:
            by_first_member.setdefault(self._groups.members(row)[0].student.id, row)
        if not by_first_member:
            return None
        marker = self._view.visitor.name
        taken = lease_first_free(self._view.book.assignment, self.question, list(by_first_member), marker)
        return by_first_member[taken] if taken else None

    def answer(self, row: Row) -> Answer:
        """Gathers what the marking page shows."""
        last_mark = answers.standing_mark(row.decisions, self.question)
        last_points = None
        last_ticks = []
        if last_mark:
            last_points = points_given(last_mark, self._view.book.policy.points[self.question])
            if last_mark.value.get("rubric") == self.rubric:
                last_ticks = last_mark.value["ticks"]
        return Answer(
            handle=self.handle(row),
            versions=answers.versions(row.hand_ins, self.question),
            too_late=too_late(row, self.question),
            is_rewritten_late=answers.is_rewritten_late(row.hand_ins, self.question),
            is_being_graded=any(not hand_in.results for hand_in in row.hand_ins),
            last_mark=last_mark,
            last_points=last_points,
            last_ticks=last_ticks,
            sharing=self.sharing(row),
            reaches_other_sections=self.reaches_other_sections(row),
        )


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

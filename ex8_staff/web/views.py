"""As much of a gradebook as one visitor may see. Pages that assistants or students open read rows only through this."""

from dataclasses import dataclass, replace

from fastapi import HTTPException

from ex8.errors import Ex8Error
from ex8_staff.gradebook.book import Gradebook, may_be_theirs
from ex8_staff.marks.ownership import Waiting
from ex8_staff.marks.rows import Row
from ex8_staff.model.records import Student
from ex8_staff.store.accounts import Visitor


@dataclass(frozen=True)
class View:
    book: Gradebook
    visitor: Visitor

    def everyone(self) -> tuple[list[Row], list[Waiting]]:
        """For staff: the rows in their sections, and the work there that counts for nobody yet."""
        rows, waiting = self.book.everyone()
        if not self.visitor.sections:
            return rows, waiting
        their_rows = [row for row in rows if self._is_in_their_sections(row)]
        theirs = {row.student.id for row in their_rows}
        their_waiting = []
        hidden_hints = set()
        for work in waiting:
            if self.may_place(work.label.name):
                may_suggest = theirs.issuperset(work.likeliest)
                their_waiting.append(work if may_suggest else replace(work, likeliest=[]))
            else:
                hidden_hints.add(may_be_theirs(work))
        return [_without_hints(row, hidden_hints) for row in their_rows], their_waiting

    def students(self) -> list[Student]:
        """For staff: those to whom they can give work."""
        if not self.visitor.sections:
            return list(self.book.ownership.students.values())
        return [row.student for row in self.everyone()[0]]

    def row(self, asked_for: str) -> Row:
        """Staff get the row that they ask for, or a 404. A student gets theirs, whatever they ask for."""
        if self.visitor.role == "student":
            return self.book.row(self.visitor.name, for_student=True)
        if not self.may_see(asked_for):
            raise HTTPException(404, "There is no such student among those whom you can see.")
        return self.book.row(asked_for)

    def may_see(self, student: str) -> bool:
        """For staff."""
        if student not in self.book.ownership.students:
            return False
        return not self.visitor.sections or self._is_in_their_sections(self.book.row(student))

    def may_place(self, name: str) -> bool:
        """Whether this member of staff may decide about a student of that name, or the work that is filed under it."""
        if not self.visitor.sections:
            return True
        owners = self.book.ownership.students_named(name)
        if owners:
            return all(self.may_see(student) for student in owners)
        filed = self.book.ownership.filed.get(name, [])
        theirs = {section.casefold() for section in self.visitor.sections}
        return bool(filed) and all(submission.section.casefold() in theirs for submission in filed)

    def typed_owners(self, typed: str) -> list[str]:
        """The names in this text, which has commas between them."""
        if typed in self.book.ownership.students:  # an id may hold a comma
            owners = [typed]
        else:
            owners = [piece.strip() for piece in typed.split(",") if piece.strip()]
        if not owners:
            raise Ex8Error("Give the student's id or, for a group, the members' ids with commas between them.")
        if self.visitor.sections:  # a refusal would otherwise name the nearest students of any section
            return [self.row(owner).student.id for owner in owners]
        return owners

    def as_of(self, rows: list[Row]) -> dict[str, object]:
        """The newest action and result that a page knows of, and its points. Its forms send them back."""
        newest_result = 0
        for row in rows:
            for hand_in in row.hand_ins:
                if hand_in.results:
                    newest_result = max(newest_result, hand_in.results[-1].id)
        return {"seen": self.book.newest_action, "result": newest_result, "scale": self.book.policy.points_digest}

    def _is_in_their_sections(self, row: Row) -> bool:
        return any(row.is_surely_in(section) for section in self.visitor.sections)


def _without_hints(row: Row, hidden: set[str]) -> Row:
    if hidden.isdisjoint(row.hints):
        return row
    return replace(row, hints=[hint for hint in row.hints if hint not in hidden])

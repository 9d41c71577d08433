"""Finds the row that a request names, and notes how much of it a page has shown."""

from fastapi import HTTPException

from ex8_staff.gradebook.book import Gradebook, Row
from ex8_staff.store.accounts import Visitor


def known_row(book: Gradebook, student: str) -> Row:
    """The student's row, or else a 404."""
    if student not in book.ownership.students:
        raise HTTPException(404, "There is no such student.")
    return book.row(student)


def row_for_visitor(book: Gradebook, visitor: Visitor, asked_for: str) -> Row:
    """Staff get the row that they ask for. A student gets theirs, whatever they ask for."""
    if visitor.role == "staff":
        return known_row(book, asked_for)
    return known_row(book, visitor.name)


def as_of(book: Gradebook, rows: list[Row]) -> dict[str, int]:
    """The newest decision and result that a page shows. Its forms send them back, so nothing unseen is decided."""
    newest_decision = book.decisions[-1].id if book.decisions else 0
    newest_result = 0
    for row in rows:
        for hand_in in row.hand_ins:
            if hand_in.results:
                newest_result = max(newest_result, hand_in.results[-1].id)
    return {"decision": newest_decision, "result": newest_result}

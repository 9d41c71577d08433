"""The pages about all the assignments: staff's overview, a student's list, and the term's gradebook."""

from dataclasses import dataclass
from statistics import fmean

from fastapi import Response

from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.term import Term
from ex8_staff.gradebook.totals import Cell, TermRow, term_rows
from ex8_staff.marks.answers import UNMARKED
from ex8_staff.marks.rows import Row
from ex8_staff.store.accounts import Visitor
from ex8_staff.web import class_list, review_queue
from ex8_staff.web.dependencies import ChosenRows, CurrentTerm, CurrentVisitor, Render
from ex8_staff.web.fields import QueryWholeNumber
from ex8_staff.web.guards import StaffPage, guarded_router
from ex8_staff.web.views import View

for_staff = guarded_router(StaffPage)


@dataclass(frozen=True)
class Progress:
    """How far one assignment has come, among the students whom the visitor may see."""

    book: Gradebook
    students: int
    handed_in: int
    settled: int
    to_review: int
    to_mark: int  # written answers
    mean: float | None  # of the settled marks


@dataclass(frozen=True)
class OpenAssignment:
    """As one student sees it."""

    book: Gradebook
    row: Row


def staffs_overview(term: Term, visitor: Visitor, render: Render) -> Response:
    """Every assignment, open or not."""
    assignments = [_progress(View(book, visitor)) for book in term.books()]
    return render("term.html", assignments=assignments, is_about_the_term=True)


def students_overview(term: Term, visitor: Visitor, render: Render) -> Response:
    """Only what is open."""
    assignments = []
    for book in term.books():
        if book.policy.is_open():
            row = View(book, visitor).row(visitor.name)
            assignments.append(OpenAssignment(book, row))
    return render("term-mine.html", assignments=assignments, is_about_the_term=True)


@for_staff.get("/gradebook")
def term_gradebook(
    term: CurrentTerm,
    visitor: CurrentVisitor,
    render: Render,
    choice: ChosenRows,
    page: QueryWholeNumber = 1,
) -> Response:
    """A line for each student, and a column for each assignment."""
    books = term.books()
    rows = [row for row in _rows_in_view(books, visitor) if _is_chosen(row, choice)]
    if choice.column:
        rows.sort(key=lambda row: _sort_key(row, choice.column), reverse=choice.is_reversed)
    return render(
        "gradebook.html",
        books=books,
        choice=choice,
        listing=class_list.paged(rows, page),
        is_about_the_term=True,
    )


def _progress(view: View) -> Progress:
    rows, _ = view.everyone()
    settled = [row.mark.total or 0 for row in rows if row.mark.status == "graded"]
    to_mark = 0
    for row in rows:
        to_mark += sum(doubt.text == UNMARKED for doubt in row.mark.doubts)
    return Progress(
        view.book,
        students=len(rows),
        handed_in=sum(bool(row.hand_ins) for row in rows),
        settled=len(settled),
        to_review=len(review_queue.queue(view)),
        to_mark=to_mark,
        mean=round(fmean(settled), 1) if settled else None,
    )


def _rows_in_view(books: list[Gradebook], visitor: Visitor) -> list[TermRow]:
    """Work can be graded with a section, so an assistant may see a student in one assignment and not in another."""
    in_view = {}
    for book in books:
        rows, _ = View(book, visitor).everyone()
        in_view[book.assignment.name] = {row.student.id for row in rows}
    in_any_view = set().union(*in_view.values())

    shown = []
    for row in term_rows(books):
        if row.student.id not in in_any_view:
            continue
        cells = dict(row.cells)
        for name, cell in row.cells.items():
            if cell.row and row.student.id not in in_view[name]:
                cells[name] = Cell("not shown")
        shown.append(TermRow(row.student, cells))
    return shown


def _is_chosen(row: TermRow, choice: class_list.Choice) -> bool:
    if choice.status and not any(cell.state == choice.status for cell in row.cells.values()):
        return False
    return choice.finds(row.student, row.student.section)


def _sort_key(row: TermRow, column: str) -> str | float:
    if column == "student":
        return row.student.id.casefold()
    if column == "total":
        return row.so_far
    cell = row.cells.get(column.removeprefix("a/"))
    if not cell or cell.mark is None:
        return class_list.NO_MARK
    return cell.mark

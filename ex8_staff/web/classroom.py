"""The first page, the class as a report, one student in full, and one submission."""

from collections import Counter
from typing import Annotated
from urllib.parse import urlencode

from fastapi import HTTPException, Query, Request, Response

from ex8_staff.actions import decisions
from ex8_staff.marks.hand_ins import HandIn
from ex8_staff.reports.figures import class_figures
from ex8_staff.store import ledger
from ex8_staff.web import class_list, history
from ex8_staff.web.dependencies import CurrentBook, CurrentVisitor, FormAuthor, Render
from ex8_staff.web.fields import FormText, QueryText, QueryWholeNumber, Text, WholeNumber
from ex8_staff.web.guards import SignedInPage, guarded_router
from ex8_staff.web.responses import redirect
from ex8_staff.web.rows import as_of, known_row, row_for_visitor
from ex8_staff.web.students import students_first_page

for_staff = guarded_router()
for_signed_in = guarded_router(SignedInPage)


@for_signed_in.get("/")
def first_page(
    book: CurrentBook,
    visitor: CurrentVisitor,
    render: Render,
    search: QueryText = "",
    status: QueryText = "",
    sort: QueryText = "",
    page: QueryWholeNumber = 1,
) -> Response:
    """Staff see the class as a list. A student sees their mark."""
    if visitor.role != "staff":
        return students_first_page(book, visitor.name, render)
    everyone, waiting = book.everyone()
    choice = class_list.Choice(search, status, sort)
    return render(
        "class.html",
        choice=choice,
        listing=class_list.listing(everyone, choice, page),
        waiting=waiting,
        statuses=Counter(row.mark.status for row in everyone),
    )


@for_staff.get("/report")
def report(book: CurrentBook, render: Render) -> Response:
    rows, _ = book.everyone()
    return render("overview.html", figures=class_figures(book, rows), link=_link_to_student)


def _link_to_student(student: str) -> str:
    return f"student?{urlencode({'id': student})}"


@for_staff.get("/student")
def one_student(book: CurrentBook, render: Render, student: Annotated[Text, Query(alias="id")] = "") -> Response:
    row = known_row(book, student)
    return render(
        "student.html",
        row=row,
        verdicts=book.feedback([row])[student],
        history=history.about_student(book, row),
        as_of=as_of(book, [row]),
    )


@for_signed_in.get("/submission")
def one_submission(
    book: CurrentBook,
    visitor: CurrentVisitor,
    render: Render,
    student: QueryText = "",
    submission: Annotated[WholeNumber, Query(alias="id")] = 0,
) -> Response:
    """A student sees only a submission that is surely theirs."""
    row = row_for_visitor(book, visitor, student)
    visible = row.hand_ins if visitor.role == "staff" else row.surely_theirs
    hand_in = _hand_in_of(submission, visible)
    verdicts = []
    if hand_in.results:
        result = hand_in.results[-1]
        stored = ledger.read_verdicts(book.course, [result.id])
        verdicts = book.as_things_stand(stored[result.id])
    files = book.own_code(hand_in.submission)
    return render("submission.html", row=row, hand_in=hand_in, verdicts=verdicts, files=files)


def _hand_in_of(submission: int, hand_ins: list[HandIn]) -> HandIn:
    for hand_in in hand_ins:
        if hand_in.submission.id == submission:
            return hand_in
    raise HTTPException(404, "There is no such submission.")


@for_staff.post("/extension")
def give_extension(
    request: Request, book: CurrentBook, author: FormAuthor, student: FormText = "", when: FormText = ""
) -> Response:
    """With no time, the student has the class's deadline again."""
    row = known_row(book, student)
    said = decisions.extend(book, row.student.id, when or "none", None, author)
    return redirect(request, "student", said, id=row.student.id)

"""The class as a list and as a report, one student in full, and one submission."""

from collections import Counter
from typing import Annotated

from fastapi import HTTPException, Query, Response

from ex8_staff.actions import decisions, enrolling, placing
from ex8_staff.gradebook.feedback import feedback_on_hand_in, feedback_on_row, students_code
from ex8_staff.marks.hand_ins import HandIn
from ex8_staff.reports.figures import class_figures
from ex8_staff.web import class_list, history
from ex8_staff.web.acting import Act
from ex8_staff.web.dependencies import CurrentTerm, CurrentView, Render
from ex8_staff.web.fields import FormText, FormWholeNumber, QueryText, Text, WholeNumber
from ex8_staff.web.guards import SignedInPage, StaffPage, guarded_router
from ex8_staff.web.responses import link
from ex8_staff.web.review import typed_owners
from ex8_staff.web.views import View

for_instructors = guarded_router()
for_staff = guarded_router(StaffPage)
for_signed_in = guarded_router(SignedInPage)


def class_page(view: View, render: Render, choice: class_list.Choice, page: int) -> Response:
    """One page of the list."""
    everyone, waiting = view.everyone()
    return render(
        "class.html",
        choice=choice,
        listing=class_list.listing(everyone, choice, page),
        waiting=waiting,
        statuses=Counter(row.mark.status for row in everyone),
    )


@for_staff.get("/report")
def report(view: CurrentView, render: Render) -> Response:
    rows, _ = view.everyone()
    return render("overview.html", figures=class_figures(view.book, rows), link=_link_to_student)


def _link_to_student(student: str) -> str:
    return link("student", id=student)


@for_staff.get("/student")
def one_student(view: CurrentView, render: Render, student: Annotated[Text, Query(alias="id")] = "") -> Response:
    row = view.row(student)
    return render(
        "student.html",
        row=row,
        verdicts=feedback_on_row(view.book, row),
        history=history.actions_about(view.book, row),
        as_of=view.as_of([row]),
    )


@for_signed_in.get("/submission")
def one_submission(
    view: CurrentView,
    render: Render,
    student: QueryText = "",
    submission: Annotated[WholeNumber, Query(alias="id")] = 0,
) -> Response:
    """A student sees only a submission that is surely theirs."""
    row = view.row(student)
    is_for_staff = view.visitor.role == "staff"
    hand_in = _hand_in_of(submission, row.hand_ins if is_for_staff else row.surely_theirs)
    return render(
        "submission.html",
        row=row,
        hand_in=hand_in,
        verdicts=feedback_on_hand_in(view.book, hand_in),
        files=students_code(view.book, hand_in.submission),
        students=view.students() if is_for_staff else [],
        as_of=view.as_of([row]) if is_for_staff else {},
    )


def _hand_in_of(submission: int, hand_ins: list[HandIn]) -> HandIn:
    for hand_in in hand_ins:
        if hand_in.submission.id == submission:
            return hand_in
    raise HTTPException(404, "There is no such submission.")


@for_staff.post("/move")
def move_submission(
    view: CurrentView,
    act: Act,
    submission: FormWholeNumber,
    student: FormText = "",
    owners: FormText = "",
    action: FormText = "",
) -> Response:
    """Give one of the student's submissions to someone else, or to nobody."""
    row = view.row(student)
    new_owners = [] if action == "nobody" else typed_owners(view, owners)
    return act.do(placing.move(view.book, submission, new_owners), _link_to_student(row.student.id))


@for_instructors.post("/extension")
def give_extension(view: CurrentView, act: Act, student: FormText = "", when: FormText = "") -> Response:
    """With no time, the student has the class's deadline again."""
    row = view.row(student)
    return act.do(decisions.extend(view.book, [row.student.id], when or "none"), _link_to_student(student))


@for_instructors.post("/withdraw")
def withdraw(term: CurrentTerm, view: CurrentView, act: Act, student: FormText = "") -> Response:
    row = view.row(student)
    return act.do(enrolling.withdraw(term, row.student.id), _link_to_student(student), always_ask=True)

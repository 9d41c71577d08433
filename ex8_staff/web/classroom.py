"""The class as a list and as a report, one student in full, and one submission."""

from collections import Counter
from dataclasses import replace
from typing import Annotated

from fastapi import HTTPException, Query, Response

from ex8.english import percent_off
from ex8.judging.verdict import Verdict
from ex8_staff.actions import decisions, enrolling, placing
from ex8_staff.gradebook.feedback import feedback_on_hand_in, feedback_on_row, students_code
from ex8_staff.gradebook.queries import exchanges
from ex8_staff.marks.hand_ins import HandIn, share_of
from ex8_staff.model.records import Submission
from ex8_staff.reports.figures import class_figures
from ex8_staff.web import class_list, history
from ex8_staff.web.acting import Act
from ex8_staff.web.dependencies import CurrentTerm, CurrentView, Render
from ex8_staff.web.fields import FormText, FormWholeNumber, QueryText, Text, WholeNumber
from ex8_staff.web.guards import SignedInPage, StaffPage, guarded_router
from ex8_staff.web.responses import link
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
        exchanges=exchanges(view.book, row.student.id),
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
        verdicts=_after_penalty(feedback_on_hand_in(view.book, hand_in), hand_in),
        penalty=percent_off(hand_in.timing.least),
        files=students_code(view.book, hand_in.submission),
        students=view.students() if is_for_staff else [],
        as_of=view.as_of([row]) if is_for_staff else {},
    )


def _after_penalty(verdicts: list[Verdict], hand_in: HandIn) -> list[Verdict]:
    counted = []
    for verdict in verdicts:
        if verdict.points:
            verdict = replace(verdict, counted=share_of(verdict.points, hand_in.timing.least))
        counted.append(verdict)
    return counted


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
    """Give one submission to someone else, or to nobody. `student` is whose page the form was on, if anyone's."""
    if not _may_move(view, placing.submission_numbered(view.book, submission)):
        raise HTTPException(404, "There is no such submission among those that you can see.")
    new_owners = [] if action == "nobody" else view.typed_owners(owners)
    if student in view.book.roster.students:
        back_to = _link_to_student(student)
    elif student and new_owners:  # with no roster, a student's page goes with their last submission
        back_to = "./"
    else:
        back_to = "set-aside"
    return act.do(placing.move(view.book, submission, new_owners), back_to)


@for_staff.get("/set-aside")
def set_aside(view: CurrentView, render: Render, number: Annotated[WholeNumber, Query(alias="id")] = 0) -> Response:
    """What staff have said is nobody's, with the one that is asked for in full."""
    submissions = [each for each in view.book.ownership.set_aside if _may_move(view, each)]
    submissions.sort(key=lambda submission: submission.id, reverse=True)
    opened = next((each for each in submissions if each.id == number), None)
    return render(
        "set-aside.html",
        submissions=submissions,
        opened=opened,
        files=students_code(view.book, opened) if opened else [],
        students=view.students() if opened else [],
    )


def _may_move(view: View, submission: Submission) -> bool:
    """It goes by whose the submission is now or, if it is nobody's, by the name that it came under."""
    owners = view.book.ownership.owners_of(submission)
    if owners:
        return all(view.may_see(owner) for owner in owners)
    return view.may_place(submission.label.name)


@for_instructors.post("/extension")
def give_extension(view: CurrentView, act: Act, student: FormText = "", when: FormText = "") -> Response:
    """With no time, the student has the class's deadline again."""
    row = view.row(student)
    return act.do(decisions.extend(view.book, [row.student.id], when or "none"), _link_to_student(student))


@for_instructors.post("/withdraw")
def withdraw(term: CurrentTerm, view: CurrentView, act: Act, student: FormText = "") -> Response:
    row = view.row(student)
    return act.do(enrolling.withdraw(term, row.student.id), _link_to_student(student), always_ask=True)

"""Marking one written question across the class."""

from typing import Annotated

from fastapi import Form, HTTPException, Request, Response

from ex8.english import counted, listed, number
from ex8.errors import Ex8Error
from ex8_staff.actions import decisions
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.web import written
from ex8_staff.web.acting import Act
from ex8_staff.web.dependencies import CurrentView, Render
from ex8_staff.web.fields import FormText, FormWholeNumber, QueryText, Text, TickedStudents, WholeNumber
from ex8_staff.web.guards import StaffPage, guarded_router
from ex8_staff.web.responses import redirect

for_staff = guarded_router(StaffPage)
NO_ANSWER = "No answer was found."


@for_staff.get("/mark")
def show_answer(
    request: Request,
    view: CurrentView,
    render: Render,
    question: QueryText = "",
    student: QueryText = "",
    after: QueryText = "",
    before: QueryText = "",
) -> Response:
    """Shows a student only under an address that names them, so that Back and Reload show the same one."""
    book = view.book
    question = _known_question(book, question)
    everyone, _ = view.everyone()
    rows = [row for row in everyone if row.mark.shown or row.mark.overridden]
    due = [row for row in rows if written.is_due(row, question)]
    if due and not student:
        query = {"question": question, "student": written.next_due(rows, question, after, view.visitor.name)}
        if before:
            query["before"] = before
        return redirect(request, "mark", **query)

    row = None
    answer = None
    shown_rows = rows
    if student:
        row = view.row(student)
        answer = written.answer_of(row, question, book.policy.points[question], everyone)
        shown_rows = [*rows, row]
    return render(
        "mark.html",
        question=question,
        row=row,
        answer=answer,
        before=before,
        done=len(rows) - len(due),
        count=len(rows),
        blanks=written.unmarked_blanks(due, question),
        as_of=view.as_of(shown_rows),
    )


@for_staff.post("/mark")
def mark_answer(
    request: Request,
    view: CurrentView,
    act: Act,
    question: FormText = "",
    student: FormText = "",
    tick: Annotated[tuple[WholeNumber, ...], Form()] = (),
    points: FormText = "",
    was_typed: Annotated[Text, Form(alias="was-typed")] = "",
    reason: FormText = "",
    answer: FormWholeNumber = 0,
    alone: FormText = "",
) -> Response:
    """Mark by the rubric's ticks, or by typed points. `answer` is the submission, if there is a choice."""
    book = view.book
    question = _known_question(book, question)
    row = view.row(student)
    students = [student]
    if not alone:
        everyone, _ = view.everyone()
        students += written.sharing_the_mark(row, question, everyone)

    lines = len(book.policy.folder.exercise.rubrics[question])
    ticks = [line for line in range(lines) if line in tick]
    # A typed mark is reopened with no ticks. So a tick beside the old number is newer than that number.
    if ticks and points in ("", was_typed):
        points = number(book.policy.points[question] * len(ticks) / lines)
    elif points:
        ticks = []
    else:
        raise Ex8Error("Tick a line of the rubric, or type the points, even if they are 0.")

    details = {"ticks": ticks, "is_typed": not ticks, "answer": answer, "is_alone": bool(alone)}
    act.do_at_once(decisions.override(book, students, [f"{question}={points}"], [], reason, act.author, **details))
    said = f"Gave {listed(students)} {points}."
    return redirect(request, "mark", said, question=question, after=student, before=student)


@for_staff.post("/mark-blanks")
def mark_blanks(
    request: Request, view: CurrentView, act: Act, question: FormText = "", students: TickedStudents = ()
) -> Response:
    """Give 0 to those whom the page listed, if they still have no answer."""
    book = view.book
    question = _known_question(book, question)
    blank = []
    answered = []
    for student in dict.fromkeys(students):
        if written.is_blank(view.row(student), question):
            blank.append(student)
        else:
            answered.append(student)
    if blank:
        act.do_at_once(decisions.override(book, blank, [f"{question}=0"], [], NO_ANSWER, act.author, is_alone=False))
    said = [f"Gave {counted(len(blank), 'student')} 0."]
    if answered:
        said.append(f"Left unmarked, since new work has come: {listed(answered)}.")
    return redirect(request, "mark", *said, question=question)


def _known_question(book: Gradebook, asked_for: str) -> str:
    """That question or, if none is asked for, the first."""
    questions = [part for part in book.policy.points if isinstance(part, str)]
    if questions and not asked_for:
        return questions[0]
    if asked_for not in questions:
        raise HTTPException(404, "No such written question has points. You can give it some under Settings.")
    return asked_for

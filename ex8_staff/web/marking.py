"""Marking one written question across the class. No page, address, form or notice here names a student."""

from typing import Annotated

from fastapi import Form, HTTPException, Request, Response

from ex8.english import counted, number
from ex8.errors import Ex8Error
from ex8_staff.actions import decisions
from ex8_staff.actions.performing import Overtaken
from ex8_staff.marks.rows import Row
from ex8_staff.model.actions import Change
from ex8_staff.store.open_answers import LEASE_MINUTES
from ex8_staff.textfiles import hashed
from ex8_staff.web.acting import Act, Acting
from ex8_staff.web.dependencies import CurrentView, Render
from ex8_staff.web.fields import FormText, FormWholeNumber, QueryText, Text, TickedStudents, WholeNumber
from ex8_staff.web.guards import StaffPage, guarded_router
from ex8_staff.web.responses import redirect
from ex8_staff.web.views import View
from ex8_staff.web.written import Pile, is_blank, is_due

for_staff = guarded_router(StaffPage)
NO_ANSWER = "No answer was found."
BEYOND_SECTIONS = "That group has members outside your sections, so nothing was saved. An instructor can mark it."


@for_staff.get("/mark")
def show_answer(
    request: Request,
    view: CurrentView,
    render: Render,
    question: QueryText = "",
    handle: QueryText = "",
    student: QueryText = "",
    chosen: QueryText = "",
    after: QueryText = "",
    before: QueryText = "",
) -> Response:
    """Shows an answer only under an address with its handle, so that Back and Reload show the same one.

    `chosen` says that the marker came from one student's page. Only then can they mean one member of a group.
    """
    pile = _pile(view, question)
    question = pile.question
    if student:
        return redirect(request, "mark", question=question, handle=pile.handle(view.row(student)), chosen="yes")
    if handle:
        return _marking_page(view, render, pile, pile.row(handle), before, is_chosen=bool(chosen))

    row = pile.take_next(after)
    if not row:
        return _marking_page(view, render, pile, None, before)
    query = {"question": question, "handle": pile.handle(row)}
    if not is_due(view.book.now().row(row.student.id), question):  # a colleague has marked it this very moment
        query = {"question": question, "after": pile.handle(row)}
    if before:
        query["before"] = before
    return redirect(request, "mark", **query)


def _marking_page(
    view: View, render: Render, pile: Pile, row: Row | None, before: str, is_chosen: bool = False
) -> Response:
    answer = None
    is_open_elsewhere = False
    if row:
        answer = pile.answer(row)
        if is_due(row, pile.question) and not answer.reaches_other_sections:
            is_open_elsewhere = not pile.take_first_free([row])
    return render(
        "mark.html",
        question=pile.question,
        wording=view.book.policy.folder.notebook.wording(pile.question),
        rubric=pile.rubric,
        rubric_digest=_digest(pile.rubric),
        answer=answer,
        is_open_elsewhere=is_open_elsewhere,
        is_chosen=is_chosen,
        lease_minutes=LEASE_MINUTES,
        before=before,
        done=len(pile.rows) - len(pile.due),
        count=len(pile.rows),
        still_to_mark=len(pile.theirs_to_mark),
        for_an_instructor=len(pile.due) - len(pile.theirs_to_mark),
        blanks=len(pile.blanks()),
        as_of=view.as_of([*pile.rows, row] if row else []),
    )


@for_staff.post("/mark")
def mark_answer(
    request: Request,
    view: CurrentView,
    act: Act,
    question: FormText = "",
    handle: FormText = "",
    student: FormText = "",
    rubric: FormText = "",
    tick: Annotated[tuple[WholeNumber, ...], Form()] = (),
    points: FormText = "",
    was_typed: Annotated[Text, Form(alias="was-typed")] = "",
    reason: FormText = "",
    answer: FormWholeNumber = 0,
    alone: FormText = "",
) -> Response:
    """Mark by the rubric's ticks, or by typed points. `answer` is the submission, if there is a choice."""
    pile = _pile(view, question)
    question = pile.question
    row = pile.row(handle) if handle else view.row(student)
    students = [row.student.id]
    if not alone:
        if pile.reaches_other_sections(row):
            raise HTTPException(403, BEYOND_SECTIONS)
        students += pile.sharing(row).also_for
    if tick and rubric not in ("", _digest(pile.rubric)):
        raise Ex8Error("The rubric has changed since you opened that page. Nothing was saved: open it again.")

    details: dict[str, object] = {"answer": answer, "is_alone": bool(alone)}
    ticks = [line for line in range(len(pile.rubric)) if line in tick]
    # A typed mark is reopened with no ticks. So a tick beside the old number is newer than that number.
    if ticks and points in ("", was_typed):
        points = number(view.book.policy.points[question] * len(ticks) / len(pile.rubric))
        details |= {"ticks": ticks, "rubric": pile.rubric}  # its words too, since it may be edited later
    elif not points:
        raise Ex8Error("Tick a line of the rubric, or type the points, even if they are 0.")

    _save(act, decisions.override(view.book, students, [f"{question}={points}"], [], reason, act.author, **details))
    said = f"Gave that answer {points}."
    if len(students) > 1:
        said = f"Gave that answer {points}, for {len(students)} members of its group."
    return redirect(request, "mark", said, question=question, after=pile.handle(row), before=pile.handle(row))


@for_staff.get("/mark-blanks")
def show_blanks(view: CurrentView, render: Render, question: QueryText = "") -> Response:
    """Says how many marks would change, before any does."""
    pile = _pile(view, question)
    blanks = pile.blanks()
    handles = [pile.handle(row) for row in blanks]
    return render("mark-blanks.html", question=pile.question, handles=handles, as_of=view.as_of(blanks))


@for_staff.post("/mark-blanks")
def mark_blanks(
    request: Request,
    view: CurrentView,
    act: Act,
    question: FormText = "",
    handles: Annotated[tuple[str, ...], Form(alias="handle")] = (),
    students: TickedStudents = (),
) -> Response:
    """Give 0 to those whom the page counted, if they still have no answer."""
    pile = _pile(view, question)
    question = pile.question
    rows = [pile.row(handle) for handle in dict.fromkeys(handles)]
    rows += [view.row(student) for student in dict.fromkeys(students)]
    if any(pile.reaches_other_sections(row) for row in rows):
        raise HTTPException(403, BEYOND_SECTIONS)

    blank = [row.student.id for row in rows if is_blank(row, question)]
    if blank:
        _save(act, decisions.override(view.book, blank, [f"{question}=0"], [], NO_ANSWER, act.author, is_alone=False))
    said = [f"Gave {counted(len(blank), 'student')} 0."]
    if len(blank) < len(rows):
        said.append(f"Left {len(rows) - len(blank)} unmarked, since new work has come.")
    return redirect(request, "mark", *said, question=question)


def _save(act: Acting, change: Change) -> None:
    try:
        act.do_at_once(change)
    except Overtaken as refusal:  # its own words name the student
        raise Ex8Error(
            f"{refusal.by} has decided on that work since you opened the page, so your mark was not saved. "
            "Open it again to see their decision."
        ) from None


def _digest(rubric: list[str]) -> str:
    return hashed(repr(rubric))


def _pile(view: View, asked_for: str) -> Pile:
    """Of that question or, if none is asked for, of the first."""
    questions = [part for part in view.book.policy.points if isinstance(part, str)]
    if questions and not asked_for:
        return Pile(view, questions[0])
    if asked_for not in questions:
        raise HTTPException(404, "No such written question has points. An instructor can give it some under Settings.")
    return Pile(view, asked_for)

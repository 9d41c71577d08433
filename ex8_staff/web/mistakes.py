"""The class's mistakes: a list of them, and a page on which each is given its points."""

from typing import Annotated

from fastapi import Form, Query, Request, Response

from ex8_staff.actions.mistakes import give_points_together, take_out
from ex8_staff.gradebook.mistakes import class_mistakes, count_ungrouped, unmatched_points
from ex8_staff.reports.mistakes import described
from ex8_staff.web.acting import Act
from ex8_staff.web.dependencies import CurrentView, Render
from ex8_staff.web.fields import FormText, FormWholeNumber, SentForm, Text, text_field
from ex8_staff.web.guards import StaffPage, guarded_router
from ex8_staff.web.responses import link, redirect

for_staff = guarded_router(StaffPage)
Callers = Annotated[tuple[Text, ...], Form(alias="caller")]


@for_staff.get("/mistakes")
def list_mistakes(view: CurrentView, render: Render) -> Response:
    """An assistant sees those of their sections."""
    rows, _ = view.everyone()
    return render(
        "mistakes.html",
        mistakes=described(view.book, class_mistakes(view.book, rows)),
        ungrouped=count_ungrouped(rows),
        unmatched={} if view.visitor.sections else unmatched_points(view.book),
        as_of=view.as_of([]),
    )


@for_staff.get("/mistake")
def show_mistake(
    request: Request, view: CurrentView, render: Render, mistake_id: Annotated[Text, Query(alias="id")] = ""
) -> Response:
    rows, _ = view.everyone()
    mistakes = class_mistakes(view.book, rows)
    ids = [mistake.id for mistake in mistakes]
    places: dict[str, int] = {}  # a caller is on its root's page
    for place, mistake in enumerate(mistakes):
        places |= {each.id: place for each in mistake.with_callers}
    if mistake_id not in places:
        return redirect(request, "mistakes", "Nobody whom you can see has that mistake now.")
    place = places[mistake_id]
    [shown] = described(view.book, [mistakes[place]])
    return render("mistake.html", described=shown, ids=ids, place=place, as_of=view.as_of(rows))


@for_staff.post("/mistake")
def mark_mistake(
    view: CurrentView, act: Act, form: SentForm, mistake: FormText = "", reason: FormText = "", callers: Callers = ()
) -> Response:
    """And its callers, whose fields bear their ids."""
    marks = {mistake: _typed_marks(view, form, prefix="")}
    for caller in callers:
        marks[caller] = _typed_marks(view, form, prefix=f"{caller}-")
    back_to = "mistakes" if text_field(form, "from") == "list" else link("mistake", id=mistake)
    return act.do(give_points_together(view.book, marks, reason, act.author), back_to)


@for_staff.post("/mistake-member")
def take_member_out(
    view: CurrentView,
    act: Act,
    mistake: FormText = "",
    student: FormText = "",
    submission: FormWholeNumber = 0,
    action: FormText = "",
) -> Response:
    """Or put them back. If the submission is a group's, that goes for all its members."""
    row = view.row(student)
    students = [row.student.id]
    for hand_in in row.hand_ins:
        if hand_in.submission.id == submission:
            students = view.book.ownership.owners_of(hand_in.submission)
    change = take_out(view.book, mistake, students, is_out=action != "back")
    return act.do(change, link("mistake", id=mistake))


def _typed_marks(view: CurrentView, form: SentForm, prefix: str) -> list[str]:
    """A part that the page showed with points, and that is now left empty, loses them."""
    marks = []
    for part in view.book.policy.points:
        typed = text_field(form, f"points-{prefix}{part}")
        if typed:
            marks.append(f"{part}={typed}")
        elif f"{prefix}{part}" in form.getlist("had-points"):
            marks.append(f"{part}=auto")
    return marks

"""The forms by which a student asks about a part, and staff reply."""

from fastapi import Request, Response

from ex8_staff.actions import querying
from ex8_staff.web import review_queue
from ex8_staff.web.acting import Act
from ex8_staff.web.dependencies import CurrentView
from ex8_staff.web.fields import FormText, FormWholeNumber
from ex8_staff.web.guards import StaffPage, StudentPage, guarded_router
from ex8_staff.web.origins import Origin
from ex8_staff.web.responses import redirect

for_students = guarded_router(StudentPage)
for_staff = guarded_router(StaffPage)


@for_students.post("/ask")
def ask(request: Request, view: CurrentView, part: FormText = "", text: FormText = "") -> Response:
    parts = {str(each): each for each in view.book.policy.points}
    querying.ask(view.book, view.visitor.name, parts.get(part, ""), text)
    return redirect(request, "./", "Your question has gone to staff. The reply will appear on this page.")


@for_staff.post("/reply")
def reply(
    view: CurrentView,
    act: Act,
    origin: Origin,
    query: FormWholeNumber,
    text: FormText = "",
    points: FormText = "",
    alone: FormText = "",
) -> Response:
    """With points, it changes the mark in the same action."""
    exchange = review_queue.exchange_numbered(view, query)
    return act.do(querying.reply(view.book, exchange, text, act.author, points, bool(alone)), origin.address())

"""The review pages: one doubt at a time, or many rows at once."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Form, HTTPException, Request, Response

from ex8.errors import Ex8Error
from ex8_staff.actions import decisions, placing, querying
from ex8_staff.actions.merging import Unmatched
from ex8_staff.marks.ownership import Waiting
from ex8_staff.model.records import Query
from ex8_staff.web import review_queue
from ex8_staff.web.acting import Act
from ex8_staff.web.dependencies import CurrentView, Render
from ex8_staff.web.fields import (
    FormText,
    QueryText,
    QueryWholeNumber,
    SentForm,
    TickedStudents,
    text_field,
)
from ex8_staff.web.guards import StaffPage, guarded_router
from ex8_staff.web.origins import Origin
from ex8_staff.web.responses import redirect
from ex8_staff.web.views import View

for_staff = guarded_router(StaffPage)
ROWS_AT_ONCE = 300


@dataclass(frozen=True)
class Position:
    """Where an item stands in the queue, and the parameters of its neighbours' addresses."""

    at: int  # counted from 0
    count: int
    previous: dict[str, str]
    following: dict[str, str]


@for_staff.get("/review")
def review_one(
    request: Request,
    view: CurrentView,
    render: Render,
    student: QueryText = "",
    name: QueryText = "",
    newcomer: QueryText = "",
    query: QueryWholeNumber = 0,
    at: QueryWholeNumber = 0,
) -> Response:
    """Shows an item only under an address that names it, so that Back and Reload never show another."""
    items = review_queue.queue(view)
    addresses = [_address_of(item) for item in items]
    if query:
        wanted = {"query": str(query)}
    elif student:
        wanted = {"student": student}
    elif name:
        wanted = {"name": name}
    elif newcomer:
        wanted = {"newcomer": newcomer}
    elif items:
        return redirect(request, "review", **addresses[at % len(items)])
    else:
        return redirect(request, "review-all")

    if wanted not in addresses:
        if newcomer:
            return redirect(request, "review", "That question has been answered.")
        exchange = review_queue.exchange_numbered(view, query) if query else None
        if exchange:
            student = exchange.query.student
        row = view.row(student) if student else None
        return render("review-done.html", row=row, name=name, exchange=exchange)

    at = addresses.index(wanted)
    position = Position(at, len(items), previous=addresses[at - 1], following=addresses[(at + 1) % len(items)])
    return _page_for(items[at], position, view, render)


def _page_for(item: review_queue.Item, position: Position, view: View, render: Render) -> Response:
    book = view.book
    if isinstance(item, Query):
        asked = review_queue.asked_about(book, item)
        return render(
            "review-query.html",
            query=item,
            asked=asked,
            position=position,
            longest_reply=querying.MAX_TEXT,
            as_of=view.as_of([asked.row]),
        )
    if isinstance(item, Unmatched):
        return render("review-who.html", newcomer=item, likeliest=item.likeliest(), position=position)
    students = view.students()
    if isinstance(item, Waiting):
        code = review_queue.unplaced_code(book, item)
        seen = view.as_of([])
        return render("review-whose.html", work=item, code=code, position=position, students=students, as_of=seen)
    in_doubt = review_queue.row_in_doubt(book, item)
    seen = view.as_of([item])
    return render("review.html", row=item, in_doubt=in_doubt, position=position, students=students, as_of=seen)


def _address_of(item: review_queue.Item) -> dict[str, str]:
    if isinstance(item, Query):
        return {"query": str(item.id)}
    if isinstance(item, Unmatched):
        return {"newcomer": item.student.id}
    if isinstance(item, Waiting):
        return {"name": item.label.name}
    return {"student": item.student.id}


@for_staff.get("/review-all")
def review_all(view: CurrentView, render: Render) -> Response:
    everyone, waiting = view.everyone()
    rows = [row for row in everyone if review_queue.needs_a_decision(row)]
    return render(
        "review-all.html",
        groups=review_queue.grouped_by_doubt(rows[:ROWS_AT_ONCE]),
        unlisted=rows[ROWS_AT_ONCE:],
        waiting=waiting,
        unmatched=review_queue.unmatched(view),
        queries=review_queue.waiting_queries(view),
        only_waiting=[row for row in everyone if review_queue.only_waits(row)],
        as_of=view.as_of(rows),
    )


@for_staff.post("/decide")
def decide(
    view: CurrentView,
    act: Act,
    origin: Origin,
    form: SentForm,
    ticked: TickedStudents = (),
    action: Annotated[Literal["override", "accept", "reopen"], Form()] = "override",
    handed_in: Annotated[tuple[str, ...], Form(alias="handed-in")] = (),
    reason: FormText = "",
) -> Response:
    """Accept, override or reopen, for one student or for many."""
    book = view.book
    rows = [view.row(student) for student in dict.fromkeys(ticked)]
    if not rows:
        raise Ex8Error("Tick at least one row.")
    students = [row.student.id for row in rows]
    back_to = origin.address(students[0])
    if action == "reopen":
        return act.do(decisions.reopen(book, students), back_to)

    marks = []
    for part in book.policy.points:
        typed = text_field(form, f"points-{part}")
        if typed:
            marks.append(f"{part}={typed}")
    times = [time for time in handed_in if time.strip()]
    if action == "accept":
        if marks or times:
            raise Ex8Error("To accept, leave the points empty.")
        change = decisions.accept(book, students, reason or "Accepted as it stands.", act.author)
        gives_a_zero = any(row.mark.total is None for row in rows)
        return act.do(change, back_to, always_ask=gives_a_zero)

    if not marks and not times:
        raise Ex8Error("Fill in the points to give.")
    return act.do(decisions.override(book, students, marks, times, reason, act.author), back_to)


@for_staff.post("/assign")
def place_work(
    view: CurrentView,
    act: Act,
    origin: Origin,
    action: Annotated[Literal["assign", "nobody", "by-name"], Form()] = "assign",
    name: FormText = "",
    owners: FormText = "",
) -> Response:
    """Say whose the work is that is filed under a name."""
    if action == "by-name":
        return act.do(placing.assign_by_name(view.book), origin.address())
    if not view.may_place(name):
        raise HTTPException(404, "No work that you can see is filed under that name.")
    students = [] if action == "nobody" else view.typed_owners(owners)
    return act.do(placing.assign(view.book, name, students), origin.address())

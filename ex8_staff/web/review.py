"""The review pages: one doubt at a time, or many rows at once."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Depends, Form, Request, Response

from ex8.english import counted, listed
from ex8.errors import Ex8Error
from ex8_staff.actions import decisions
from ex8_staff.gradebook.book import Row
from ex8_staff.marks.ownership import Waiting
from ex8_staff.web import deciding, review_queue
from ex8_staff.web.dependencies import CurrentBook, FormAuthor, Render
from ex8_staff.web.fields import (
    FormText,
    FormWholeNumber,
    QueryText,
    QueryWholeNumber,
    SentForm,
    Text,
    TickedStudents,
    text_field,
)
from ex8_staff.web.guards import guarded_router
from ex8_staff.web.responses import redirect
from ex8_staff.web.rows import as_of, known_row

for_staff = guarded_router()
ROWS_AT_ONCE = 300


@dataclass(frozen=True)
class Position:
    """Where an item stands in the queue, and the queries of its neighbours' addresses."""

    at: int  # counted from 0
    count: int
    previous: dict[str, str]
    following: dict[str, str]


class FormOrigin:
    """The page that a form was on."""

    def __init__(
        self, request: Request, page: Annotated[Text, Form(alias="from")] = "", at: FormWholeNumber = 0
    ) -> None:
        self.request = request
        self.page = page
        self.at = at

    def go_back(self, said: str, student: str = "") -> Response:
        """Return to that page or, in the queue, to what now stands in its place."""
        if self.page == "student" and student:
            return redirect(self.request, "student", said, id=student)
        if self.page == "review":
            return redirect(self.request, "review", said, at=self.at)
        return redirect(self.request, "review-all", said)


Origin = Annotated[FormOrigin, Depends()]


@for_staff.get("/review")
def review_one(
    request: Request,
    book: CurrentBook,
    render: Render,
    student: QueryText = "",
    name: QueryText = "",
    at: QueryWholeNumber = 0,
) -> Response:
    """Shows an item only under an address that names it, so that Back and Reload never show another."""
    items = review_queue.queue(book)
    queries = [_query_for(item) for item in items]
    if not student and not name:
        if not items:
            return redirect(request, "review-all")
        return redirect(request, "review", **queries[at % len(items)])

    wanted = {"student": student} if student else {"name": name}
    if wanted not in queries:
        row = known_row(book, student) if student else None
        return render("review-done.html", row=row, name=name)

    at = queries.index(wanted)
    item = items[at]
    position = Position(at, len(items), previous=queries[at - 1], following=queries[(at + 1) % len(items)])
    students = list(book.ownership.students.values())
    if isinstance(item, Waiting):
        code = review_queue.unplaced_code(book, item)
        seen = as_of(book, [])
        return render("review-whose.html", work=item, code=code, position=position, students=students, as_of=seen)
    in_doubt = review_queue.row_in_doubt(book, item)
    seen = as_of(book, [item])
    return render("review.html", row=item, in_doubt=in_doubt, position=position, students=students, as_of=seen)


def _query_for(item: Waiting | Row) -> dict[str, str]:
    if isinstance(item, Waiting):
        return {"name": item.label.name}
    return {"student": item.student.id}


@for_staff.get("/review-all")
def review_all(book: CurrentBook, render: Render) -> Response:
    everyone, waiting = book.everyone()
    rows = [row for row in everyone if review_queue.needs_a_decision(row)]
    return render(
        "review-all.html",
        groups=review_queue.grouped_by_doubt(rows[:ROWS_AT_ONCE]),
        unlisted=len(rows[ROWS_AT_ONCE:]),
        waiting=waiting,
        only_waiting=[row for row in everyone if review_queue.only_waits(row)],
        as_of=as_of(book, rows),
    )


@for_staff.post("/decide")
def decide(
    book: CurrentBook,
    author: FormAuthor,
    origin: Origin,
    form: SentForm,
    ticked: TickedStudents = (),
    action: Annotated[Literal["override", "accept", "reopen"], Form()] = "override",
    handed_in: Annotated[tuple[str, ...], Form(alias="handed-in")] = (),
    reason: FormText = "",
) -> Response:
    """Accept, override or reopen, for one student or for many."""
    students = [known_row(book, student).student.id for student in ticked]
    if not students:
        raise Ex8Error("Tick at least one row.")
    if action == "reopen":
        deciding.reopen(book, author, students)
        return origin.go_back("The row is no longer accepted.", students[0])

    points = {}
    for part in book.policy.points:
        typed = text_field(form, f"points-{part}")
        if typed:
            points[part] = typed
    times = [time for time in handed_in if time.strip()]
    who = students[0] if len(students) == 1 else counted(len(students), "row")
    if action == "accept":
        if points or times:
            raise Ex8Error("To accept, leave the points empty.")
        deciding.accept(book, author, students, reason or "Accepted as it stands.")
        return origin.go_back(f"Accepted {who}.", students[0])

    if not points and not times:
        raise Ex8Error("Fill in the points to give.")
    deciding.override(book, author, students, points, times, reason)
    return origin.go_back(f"Saved for {who}.", students[0])


@for_staff.post("/assign")
def place_work(
    book: CurrentBook,
    author: FormAuthor,
    origin: Origin,
    action: Annotated[Literal["assign", "nobody", "undo", "by-name"], Form()] = "assign",
    name: FormText = "",
    owners: FormText = "",
) -> Response:
    """Say whose the work is that is filed under a name."""
    if action == "by-name":
        placed = decisions.assign_by_name(book, author)
        return origin.go_back(f"{counted(len(placed), 'name')} assigned.")
    if action == "undo":
        deciding.place(book, author, name, None)
        return origin.go_back(f"The work filed under {name} is no longer assigned.")
    students = []
    if action == "assign":
        students = deciding.typed_owners(book, owners)
    deciding.place(book, author, name, students)
    return origin.go_back(f"The work filed under {name} goes to {listed(students) or 'nobody'}.")

"""The class as a list and as a report, and one student in full."""

from collections import Counter
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.responses import Response

from ex8.parts import part_id
from ex8_staff.actions import decisions
from ex8_staff.gradebook.book import Gradebook, Row
from ex8_staff.reports.pages import class_figures
from ex8_staff.store import ledger, tokens
from ex8_staff.web.visit import Pages, Visit

pages = Pages()
ROWS_ON_A_PAGE = 50


def as_of(book: Gradebook, rows: list[Row]) -> dict[str, int]:
    """The newest decision and result that a page shows. Its forms send them back, so nothing unseen is decided."""
    results = (hand_in.results[-1].id for row in rows for hand_in in row.hand_ins if hand_in.results)
    return {"decision": book.decisions[-1].id if book.decisions else 0, "result": max(results, default=0)}


def known_row(book: Gradebook, student: str) -> Row:
    if student not in book.ownership.students:
        raise HTTPException(404, "There is no such student.")
    return book.row(student)


def class_list(visit: Visit) -> Response:
    book = visit.site.book()
    everyone, waiting = book.everyone()
    words = visit["search"].casefold().split()

    def is_found(row: Row) -> bool:
        text = " ".join([row.student.id, row.student.name, row.student.email, row.student.group, row.note]).casefold()
        return all(word in text for word in words)

    rows = [row for row in everyone if visit["status"] in ("", row.mark.status) and (not words or is_found(row))]
    rows.sort(key=_order(visit["sort"].lstrip("-")), reverse=visit["sort"].startswith("-"))
    last = max(1, -(-len(rows) // ROWS_ON_A_PAGE))
    number = min(max(visit.whole("page"), 1), last)
    chosen = {name: visit[name] for name in ("search", "status", "sort")}
    return visit.page(
        "class.html",
        rows=rows[(number - 1) * ROWS_ON_A_PAGE : number * ROWS_ON_A_PAGE],
        found=len(rows),
        waiting=waiting,
        statuses=Counter(row.mark.status for row in everyone),
        chosen=chosen,
        paging=(number, last),
        link=lambda **changes: f"./?{urlencode({name: own for name, own in (chosen | changes).items() if own})}",
    )


def _order(column: str) -> Callable[[Row], Any]:
    def mark(row: Row) -> float:
        found = row.mark.total if column == "total" else row.mark.points.get(part_id(column))
        return -1 if found is None else found

    by_text: dict[str, Callable[[Row], str]] = {
        "": lambda row: "",
        "student": lambda row: row.student.id.casefold(),
        "name": lambda row: row.student.name.casefold(),
        "status": lambda row: row.mark.status,
    }
    return by_text.get(column, mark)


@pages.get("report")
def report(visit: Visit) -> Response:
    book = visit.site.book()
    rows = book.everyone()[0]
    return visit.page("overview.html", **class_figures(book, rows), link=lambda s: f"student?{urlencode({'id': s})}")


@pages.get("student")
def student(visit: Visit) -> Response:
    row = known_row(book := visit.site.book(), visit["id"])
    names = {row.student.id, *(hand_in.submission.label.name for hand_in in row.hand_ins)}
    history = [d for d in book.decisions if d in row.decisions or (d.kind == "assign" and d.name in names)]
    verdicts = book.feedback([row])[row.student.id]
    return visit.page("student.html", row=row, verdicts=verdicts, history=history[::-1], as_of=as_of(book, [row]))


@pages.get("submission", "signed in")
def submission(visit: Visit) -> Response:
    book, is_staff = visit.site.book(), bool(visit.visitor and visit.visitor.role == "staff")
    row = known_row(book, visit["student"] if is_staff else visit.name)
    for hand_in in (
        hand_in
        for hand_in in (row.hand_ins if is_staff else row.surely_theirs)
        if hand_in.submission.id == visit.whole("id")
    ):
        stored = ledger.read_verdicts(book.course, [result.id for result in hand_in.results[-1:]])
        verdicts = book.as_things_stand(next(iter(stored.values()), []))
        return visit.page(
            "submission.html", row=row, hand_in=hand_in, verdicts=verdicts, files=book.own_code(hand_in.submission)
        )
    raise HTTPException(404, "There is no such submission.")


@pages.post("extension")
def extension(visit: Visit) -> Response:
    book = visit.site.book()
    student = known_row(book, visit["student"]).student.id
    return visit.go("student", decisions.extend(book, student, visit["when"] or "none", None, visit.author), id=student)


@pages.post("token", "signed in")
def token(visit: Visit) -> Response:
    is_staff = bool(visit.visitor and visit.visitor.role == "staff")
    student = known_row(visit.site.book(), visit["student"] if is_staff else visit.name).student.id
    secret = tokens.reissue(visit.course, [student], ends_sign_ins=is_staff)[student]
    return visit.page("secret.html", what=f"The new token of {student}", secret=secret, back="./")

"""The review queue: one question at a time, or many rows at once."""

from collections import defaultdict
from typing import Any

from starlette.responses import Response

from ex8.english import counted
from ex8.errors import Ex8Error
from ex8_staff.course import decisions
from ex8_staff.course.answers import UNGRADED, UNMARKED
from ex8_staff.course.entries import Entry
from ex8_staff.course.gradebook import Gradebook, Row
from ex8_staff.course.identity import Waiting
from ex8_staff.course.whose import NEWER_WAITS
from ex8_staff.web.classroom import as_of, known_row
from ex8_staff.web.visit import Pages, Visit

pages = Pages()
SUBMISSIONS_SHOWN, ROWS_AT_ONCE = 4, 300


def queue(book: Gradebook) -> list[Waiting | Row]:
    """Written answers have a page of their own, and ungraded work needs only patience."""
    rows, waiting = book.everyone()
    asks = (
        row
        for row in rows
        if row.mark.status == "unreadable" or {d.text for d in row.mark.doubts} - {UNMARKED, UNGRADED, NEWER_WAITS}
    )
    return [*waiting, *asks]


@pages.get("review")
def one(visit: Visit) -> Response:
    items = queue(book := visit.site.book())
    if not items:
        return visit.page("review-all.html", groups={}, waiting=[], count=0, as_of=as_of(book, []))
    at = visit.whole("at") % len(items)
    place: dict[str, Any] = {"at": at, "count": len(items), "students": list(book.identities.students.values())}
    if isinstance(item := items[at], Waiting):
        filed = [own for own in book.identities.filed[item.label.name] if own.id in book.identities.unplaced]
        code = [(own, book.own_code(own)) for own in filed[-SUBMISSIONS_SHOWN:]]
        return visit.page("review-whose.html", work=item, code=code, as_of=as_of(book, []), **place)
    parts = {doubt.part for doubt in item.mark.doubts if doubt.text != UNMARKED}
    verdicts = [v for v in book.feedback([item])[item.student.id] if v.part in parts or None in parts]
    code = [(entry.submission, book.own_code(entry.submission)) for entry in _in_question(item)]
    return visit.page(
        "review.html", row=item, parts=parts, verdicts=verdicts, code=code, as_of=as_of(book, [item]), **place
    )


def _in_question(row: Row) -> list[Entry]:
    """Those that raised a question first, and then the newest."""

    def order(entry: Entry) -> tuple[bool, float]:
        return any(result.questions for result in entry.results[-1:]), entry.submission.stored_at

    return sorted(row.entries, key=order, reverse=True)[:SUBMISSIONS_SHOWN]


@pages.get("review-all")
def many(visit: Visit) -> Response:
    items = queue(book := visit.site.book())
    rows = [item for item in items if isinstance(item, Row)]
    groups: dict[str, list[tuple[int, Row]]] = defaultdict(list)
    for at, row in enumerate(rows[:ROWS_AT_ONCE], len(items) - len(rows)):
        groups[" ".join(q for q in row.mark.questions if UNMARKED not in q) or row.note].append((at, row))
    by_size = dict(sorted(groups.items(), key=lambda group: -len(group[1])))
    waiting = [item for item in items if isinstance(item, Waiting)]
    return visit.page("review-all.html", groups=by_size, waiting=waiting, count=len(items), as_of=as_of(book, rows))


@pages.post("decide")
def decide(visit: Visit) -> Response:
    """Accept or override, for one student or for many."""
    book = visit.site.book()
    if not (students := [known_row(book, student).student.id for student in visit.all("student")]):
        raise Ex8Error("Tick at least one row.")
    if visit["action"] == "reopen":
        decisions.reopen(book, students, visit.author)
        return _back(visit, "The row is no longer accepted.")
    marks = [f"{part}={visit[f'points-{part}']}" for part in book.policy.points if visit[f"points-{part}"]]
    times = [time for time in visit.all("handed-in") if time.strip()]
    if (visit["action"] == "accept") == bool(marks or times):
        raise Ex8Error("To accept, leave the points empty." if marks or times else "Fill in the points to give.")
    reason = visit["reason"] or ("" if marks or times else "Accepted as it stands.")
    decisions.override(book, students, marks, times, reason, visit.author)
    who = students[0] if len(students) == 1 else counted(len(students), "row")
    return _back(visit, f"{'Accepted' if visit['action'] == 'accept' else 'Saved for'} {who}.")


@pages.post("assign")
def assign(visit: Visit) -> Response:
    book, owners = visit.site.book(), [own.strip() for own in visit["owners"].split(",") if own.strip()]
    if visit["action"] == "by-name":
        return _back(visit, f"{counted(len(decisions.assign_by_name(book, visit.author)), 'name')} assigned.")
    if visit["action"] == "assign" and not owners:
        raise Ex8Error("Give the student's id or, for a group, the members' ids with commas between them.")
    owners = [visit["owners"]] if visit["owners"] in book.identities.students else owners  # an id may hold a comma
    chosen = {"undo": None, "nobody": []}.get(visit["action"], owners)
    return _back(visit, decisions.assign(book, visit["name"], chosen, visit.author))


def _back(visit: Visit, said: str) -> Response:
    if visit["from"] == "student" and visit["student"] in visit.site.book().identities.students:
        return visit.go("student", said, id=visit["student"])
    return visit.go("review", said, at=visit.whole("at")) if visit["from"] == "review" else visit.go("review-all", said)

"""The review queue: one question at a time, or many rows at once."""

from collections import defaultdict
from typing import Any

from starlette.responses import Response

from ex8.english import counted, listed
from ex8.errors import Ex8Error
from ex8.parts import PartId
from ex8_staff.actions import decisions
from ex8_staff.actions.deadline import typed_moment
from ex8_staff.gradebook.book import Gradebook, Row
from ex8_staff.marks.answers import UNGRADED, UNMARKED
from ex8_staff.marks.hand_ins import HandIn
from ex8_staff.marks.ownership import Waiting
from ex8_staff.marks.ownership_doubts import NEWER_WAITS
from ex8_staff.model.lateness import iso_time
from ex8_staff.web.classroom import as_of, known_row
from ex8_staff.web.repeats import Wish, points_typed, save_once
from ex8_staff.web.visit import Pages, Visit

pages = Pages()
SUBMISSIONS_SHOWN, ROWS_AT_ONCE = 4, 300


def queue(book: Gradebook) -> list[Waiting | Row]:
    """The work whose owner is unknown, and then the rows that wait for a decision."""
    rows, waiting = book.everyone()
    return [*waiting, *filter(_needs_a_decision, rows)]


def _needs_a_decision(row: Row) -> bool:
    """Written answers have a page of their own, and some rows only wait for something else to be done."""
    if row.mark.status == "unreadable":
        return True
    if row.mark.status == "review" and not row.mark.doubts:
        return True
    return any(doubt.text not in (UNMARKED, UNGRADED, NEWER_WAITS) for doubt in row.mark.doubts)


def _only_waits(row: Row) -> bool:
    """Whether it will be settled once its work is graded or assigned."""
    waits = any(doubt.text in (UNGRADED, NEWER_WAITS) for doubt in row.mark.doubts)
    return waits and not _needs_a_decision(row)


def _naming(item: Waiting | Row) -> dict[str, str]:
    """The query of its own page's address."""
    if isinstance(item, Waiting):
        return {"name": item.label.name}
    return {"student": item.student.id}


@pages.get("review")
def one(visit: Visit) -> Response:
    """Shows a question only under an address that names it, so that Back and Reload never show another."""
    book = visit.site.book()
    items = queue(book)
    names = [_naming(item) for item in items]
    wanted = {field: visit[field] for field in ("student", "name") if visit[field]}
    if not wanted and not items:
        return visit.go("review-all")
    if not wanted:
        return visit.go("review", **names[visit.whole("at") % len(items)])
    if wanted not in names:
        row = known_row(book, visit["student"]) if visit["student"] else None
        return visit.page("review-done.html", row=row, name=visit["name"])

    at = names.index(wanted)
    item = items[at]
    place: dict[str, Any] = {
        "at": at,
        "count": len(items),
        "previous": names[at - 1],
        "following": names[(at + 1) % len(items)],
        "students": list(book.ownership.students.values()),
    }
    if isinstance(item, Waiting):
        filed = [file for file in book.ownership.filed[item.label.name] if file.id in book.ownership.unplaced]
        code = [(file, book.own_code(file)) for file in filed[-SUBMISSIONS_SHOWN:]]
        return visit.page("review-whose.html", work=item, code=code, as_of=as_of(book, []), **place)
    parts = {doubt.part for doubt in item.mark.doubts if doubt.text != UNMARKED}
    verdicts = [v for v in book.feedback([item])[item.student.id] if v.part in parts or None in parts]
    code = [(hand_in.submission, book.own_code(hand_in.submission)) for hand_in in _in_question(item)]
    return visit.page(
        "review.html", row=item, parts=parts, verdicts=verdicts, code=code, as_of=as_of(book, [item]), **place
    )


def _in_question(row: Row) -> list[HandIn]:
    """Those that raised a question first, and then the newest."""

    def order(hand_in: HandIn) -> tuple[bool, float]:
        return any(result.doubts for result in hand_in.results[-1:]), hand_in.submission.stored_at

    return sorted(row.hand_ins, key=order, reverse=True)[:SUBMISSIONS_SHOWN]


@pages.get("review-all")
def many(visit: Visit) -> Response:
    book = visit.site.book()
    everyone, waiting = book.everyone()
    rows = list(filter(_needs_a_decision, everyone))
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows[:ROWS_AT_ONCE]:
        questions = [question for question in row.mark.doubt_sentences if UNMARKED not in question]
        groups[" ".join(questions) or row.note].append(row)
    return visit.page(
        "review-all.html",
        groups=dict(sorted(groups.items(), key=lambda group: -len(group[1]))),
        waiting=waiting,
        only_waiting=list(filter(_only_waits, everyone)),
        count=len(waiting) + len(rows),
        as_of=as_of(book, rows),
    )


@pages.post("decide")
def decide(visit: Visit) -> Response:
    """Accept or override, for one student or for many."""
    book = visit.site.book()
    students = [known_row(book, student).student.id for student in visit.all("student")]
    if not students:
        raise Ex8Error("Tick at least one row.")
    if visit["action"] == "reopen":
        wishes = [Wish(student, "accept") for student in students]
        save_once(visit, wishes, lambda: decisions.reopen(book, students, visit.author))
        return _back(visit, "The row is no longer accepted.")

    points = {part: visit[f"points-{part}"] for part in book.policy.points if visit[f"points-{part}"]}
    times = [time for time in visit.all("handed-in") if time.strip()]
    is_acceptance = visit["action"] == "accept"
    if is_acceptance and (points or times):
        raise Ex8Error("To accept, leave the points empty.")
    if not (is_acceptance or points or times):
        raise Ex8Error("Fill in the points to give.")
    reason = visit["reason"] or ("Accepted as it stands." if is_acceptance else "")

    wishes = []
    for student in students:
        wishes += _wishes(book, student, points, times, reason)
    marks = [f"{part}={typed}" for part, typed in points.items()]
    save_once(visit, wishes, lambda: decisions.override(book, students, marks, times, reason, visit.author))
    who = students[0] if len(students) == 1 else counted(len(students), "row")
    return _back(visit, f"Accepted {who}." if is_acceptance else f"Saved for {who}.")


def _wishes(book: Gradebook, student: str, points: dict[PartId, str], times: list[str], reason: str) -> list[Wish]:
    """The decisions that the form asks for. With no points and no times, it accepts the row."""
    wishes = []
    for part, typed in points.items():
        value = None if typed.lower() == "auto" else {"points": points_typed(typed)}
        wishes.append(Wish(student, "override", value, part, reason))
    for time in times:
        zone = book.policy.deadline.zone if book.policy.deadline else None
        wishes.append(Wish(student, "time", iso_time(typed_moment(time, zone)), reason=reason))
    return wishes or [Wish(student, "accept", True, reason=reason)]


@pages.post("assign")
def assign(visit: Visit) -> Response:
    book = visit.site.book()
    if visit["action"] == "by-name":
        return _back(visit, f"{counted(len(decisions.assign_by_name(book, visit.author)), 'name')} assigned.")
    name = visit["name"]
    owners = _owners(visit, book)
    save_once(visit, [Wish(name, "assign", owners)], lambda: decisions.assign(book, name, owners, visit.author))
    if owners is None:
        return _back(visit, f"The work filed under {name} is no longer assigned.")
    return _back(visit, f"The work filed under {name} goes to {listed(owners) or 'nobody'}.")


def _owners(visit: Visit, book: Gradebook) -> list[str] | None:
    """The students whom the form gives the work to. None undoes an assignment."""
    if visit["action"] == "undo":
        return None
    if visit["action"] == "nobody":
        return []
    if visit["owners"] in book.ownership.students:  # an id may hold a comma
        return [visit["owners"]]
    owners = []
    for typed in filter(None, map(str.strip, visit["owners"].split(","))):
        owners += book.students_called(typed) if book.ownership.has_roster else [typed]
    if not owners:
        raise Ex8Error("Give the student's id or, for a group, the members' ids with commas between them.")
    return list(dict.fromkeys(owners))


def _back(visit: Visit, said: str) -> Response:
    if visit["from"] == "student" and visit["student"] in visit.site.book().ownership.students:
        return visit.go("student", said, id=visit["student"])
    return visit.go("review", said, at=visit.whole("at")) if visit["from"] == "review" else visit.go("review-all", said)

"""Marking one written question across the class."""

import zlib

from starlette.exceptions import HTTPException
from starlette.responses import Response

from ex8.english import counted, number
from ex8.errors import Ex8Error
from ex8_staff.course import answers, decisions
from ex8_staff.course.gradebook import Gradebook, Row
from ex8_staff.course.records import Submission
from ex8_staff.web.classroom import as_of, known_row
from ex8_staff.web.visit import Pages, Visit

pages = Pages()


def _question(visit: Visit, book: Gradebook) -> str:
    names = [part for part in book.policy.points if isinstance(part, str)]
    if not (name := visit["question"] or next(iter(names), "")) or name not in names:
        raise HTTPException(404, "No such written question has points. You can give it some under Settings.")
    return name


def _is_due(row: Row, name: str) -> bool:
    return any(doubt.part == name and doubt.text != answers.UNGRADED for doubt in row.mark.doubts)


def _with_their_group(book: Gradebook, row: Row, name: str) -> list[str]:
    """Members who handed in the very same answers share the mark, unless they have one already."""

    def work(member: Row) -> list[Submission]:
        return [entry.submission for entry in answers.versions(member.entries, name)]

    marked = work(row)
    members = {student for own in marked for student in book.identities.owners.get(own.label.name, [])}
    alike = (other for other in map(book.row, sorted(members)) if work(other) == marked and _is_due(other, name))
    return [row.student.id, *(other.student.id for other in alike)]


@pages.get("mark")
def answer(visit: Visit) -> Response:
    name = _question(visit, book := visit.site.book())
    rows = [row for row in book.everyone()[0] if row.mark.shown]
    ids, due = [row.student.id for row in rows], [row for row in rows if _is_due(row, name)]
    # Each marker starts at a place of their own, so that two seldom have one answer open.
    start = (
        ids.index(visit["after"]) + 1 if visit["after"] in ids else zlib.crc32(visit.name.encode()) % (len(ids) or 1)
    )
    following = (row for row in rows[start:] + rows[:start] if _is_due(row, name))
    row = known_row(book, visit["student"]) if visit["student"] else next(following, None)
    return visit.page(
        "mark.html",
        name=name,
        row=row,
        versions=answers.versions(row.entries, name) if row else [],
        is_rewritten_late=row and answers.is_rewritten_late(row.entries, name),
        last=row and next((d for d in reversed(row.decisions) if d.part == name), None),
        before=visit["before"],
        done=len(rows) - len(due),
        count=len(rows),
        blanks=[row.student.id for row in due if not answers.versions(row.entries, name)],
        as_of=as_of(book, [*rows, row] if row else rows),
    )


@pages.post("mark")
def mark(visit: Visit) -> Response:
    name = _question(visit, book := visit.site.book())
    rows = [known_row(book, student) for student in visit.all("student")]
    if not (students := list(dict.fromkeys(own for row in rows for own in _with_their_group(book, row, name)))):
        raise Ex8Error("There is nobody to mark.")
    rubric = book.policy.folder.exercise.rubrics[name]
    ticks = [line for line in range(len(rubric)) if str(line) in visit.all("tick")]
    if not (ticks or visit["points"]):
        raise Ex8Error("Tick a line of the rubric, or type the points, even if they are 0.")
    points = visit["points"] or number(book.policy.points[name] * len(ticks) / len(rubric))
    more = {"ticks": ticks, "is_typed": bool(visit["points"]), "answer": visit.whole("answer")}
    decisions.override(book, students, [f"{name}={points}"], [], visit["reason"], visit.author, **more)
    last = rows[-1].student.id
    who = students[0] if len(students) == 1 else counted(len(students), "student")
    return visit.go("mark", f"Gave {who} {points}.", question=name, after=last, before=last)

"""Marking one written question across the class."""

import zlib
from dataclasses import replace
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from ex8.english import counted, listed, number
from ex8.errors import Ex8Error
from ex8_staff.actions import decisions
from ex8_staff.actions.decisions import Author
from ex8_staff.gradebook.book import Gradebook, Row
from ex8_staff.marks import answers
from ex8_staff.marks.hand_ins import points_given
from ex8_staff.web import written
from ex8_staff.web.classroom import as_of, known_row
from ex8_staff.web.repeats import Wish, decided_since, points_typed, save_once
from ex8_staff.web.visit import Pages, Visit

pages = Pages()
NO_ANSWER = "No answer was found."


@pages.get("mark")
def answer(visit: Visit) -> Response:
    """Shows a student only under an address that names them, so that Back and Reload show the same one."""
    book = visit.site.book()
    question = _question(visit, book)
    everyone = book.everyone()[0]
    rows = [row for row in everyone if row.mark.shown or row.mark.overridden]
    due = [row for row in rows if written.is_due(row, question)]
    if due and not visit["student"]:
        query = {"question": question, "student": _next_due(visit, rows, question)}
        if visit["before"]:
            query["before"] = visit["before"]
        return visit.go("mark", **query)

    row = known_row(book, visit["student"]) if visit["student"] else None
    unmarked = [each for each in due if each.mark.points[question] is None]
    return visit.page(
        "mark.html",
        name=question,
        row=row,
        before=visit["before"],
        done=len(rows) - len(due),
        count=len(rows),
        blanks=[each.student.id for each in unmarked if written.is_blank(each, question)],
        as_of=as_of(book, [*rows, row] if row else rows),
        **(_about_the_answer(book, row, question, everyone) if row else {}),
    )


@pages.post("mark")
def mark(visit: Visit) -> Response:
    book = visit.site.book()
    question = _question(visit, book)
    row = known_row(book, visit["student"])
    is_alone = bool(visit["alone"])
    students = [row.student.id]
    if not is_alone:
        for member in written.group_of(row, question, book.everyone()[0]):
            if not written.keeps_their_mark(member, row, question):
                students.append(member.student.id)

    lines = len(book.policy.folder.exercise.rubrics[question])
    ticks = [line for line in range(lines) if str(line) in visit.all("tick")]
    # A typed mark is reopened with no ticks. So a tick beside the old number is newer than that number.
    if ticks and visit["points"] in ("", visit["was-typed"]):
        points = number(book.policy.points[question] * len(ticks) / lines)
    elif visit["points"]:
        points = visit["points"]
        ticks = []
    else:
        raise Ex8Error("Tick a line of the rubric, or type the points, even if they are 0.")

    details = {"ticks": ticks, "is_typed": not ticks, "answer": visit.whole("answer"), "is_alone": is_alone}
    author = _past_their_own_marks(visit, students, question)
    _give(visit, students, question, points, visit["reason"], author, details)
    said = f"Gave {listed(students)} {points}."
    return visit.go("mark", said, question=question, after=row.student.id, before=row.student.id)


@pages.post("mark-blanks")
def mark_blanks(visit: Visit) -> Response:
    """Give 0 to those whom the page listed, if they still have no answer."""
    book = visit.site.book()
    question = _question(visit, book)
    blank = []
    left = []
    for student in dict.fromkeys(visit.all("student")):
        if written.is_blank(known_row(book, student), question):
            blank.append(student)
        else:
            left.append(student)
    if blank:
        _give(visit, blank, question, "0", NO_ANSWER, visit.author, {"is_alone": False})
    said = [f"Gave {counted(len(blank), 'student')} 0."]
    if left:
        said.append(f"Left unmarked, since new work has come: {listed(left)}.")
    return visit.go("mark", *said, question=question)


def _question(visit: Visit, book: Gradebook) -> str:
    questions = [part for part in book.policy.points if isinstance(part, str)]
    question = visit["question"] or next(iter(questions), "")
    if question not in questions:
        raise HTTPException(404, "No such written question has points. You can give it some under Settings.")
    return question


def _next_due(visit: Visit, rows: list[Row], question: str) -> str:
    students = [row.student.id for row in rows]
    if visit["after"] in students:
        start = students.index(visit["after"]) + 1
    else:  # each marker starts at a place of their own, so that two seldom have one answer open
        start = zlib.crc32(visit.name.encode()) % len(students)
    return next(row.student.id for row in rows[start:] + rows[:start] if written.is_due(row, question))


def _about_the_answer(book: Gradebook, row: Row, question: str, everyone: list[Row]) -> dict[str, Any]:
    last = written.standing_mark(row, question)
    group = written.group_of(row, question, everyone)
    return {
        "versions": answers.versions(row.hand_ins, question),
        "too_late": written.too_late(row, question),
        "is_rewritten_late": answers.is_rewritten_late(row.hand_ins, question),
        "is_being_graded": any(not hand_in.results for hand_in in row.hand_ins),
        "last": last,
        "last_points": points_given(last, book.policy.points[question]) if last else None,
        "group": [member.student.id for member in group],
        "apart": [member.student.id for member in group if written.keeps_their_mark(member, row, question)],
    }


def _past_their_own_marks(visit: Visit, students: list[str], question: str) -> Author:
    """A marker who goes back to an old page and saves again means to replace their own mark."""
    author = visit.author
    for decision in decided_since(visit, set(students)):
        is_their_mark = decision.made_by == author.name and decision.part == question
        if is_their_mark:
            author = replace(author, decision=decision.id)
        elif decision.part in (None, question):
            break
    return author


def _give(
    visit: Visit, students: list[str], question: str, points: str, reason: str, author: Author, details: dict[str, Any]
) -> None:
    def save() -> None:
        decisions.override(visit.site.book(), students, [f"{question}={points}"], [], reason, author, **details)

    value = details | {"points": points_typed(points)}
    save_once(visit, [Wish(student, "override", value, question, reason) for student in students], save)

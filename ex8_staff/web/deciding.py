"""Saves what staff decide on the review and marking pages, once however often the form is sent."""

from dataclasses import replace
from typing import Any

from ex8.errors import Ex8Error
from ex8.parts import PartId
from ex8_staff.actions import decisions
from ex8_staff.actions.deadline import typed_moment
from ex8_staff.actions.decisions import Author
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.model.lateness import iso_time
from ex8_staff.web.repeats import Wish, decided_since, points_typed, save_once

NO_ANSWER = "No answer was found."


def accept(book: Gradebook, author: Author, students: list[str], reason: str) -> None:
    """Settle these rows as they stand."""
    wishes = [Wish(student, "accept", True, reason=reason) for student in students]
    save_once(book, author, wishes, lambda: decisions.override(book, students, [], [], reason, author))


def reopen(book: Gradebook, author: Author, students: list[str]) -> None:
    """Take back the acceptance of these rows."""
    wishes = [Wish(student, "accept") for student in students]
    save_once(book, author, wishes, lambda: decisions.reopen(book, students, author))


def override(
    book: Gradebook, author: Author, students: list[str], points: dict[PartId, str], times: list[str], reason: str
) -> None:
    """Give these students the points and the hand-in times, both as they were typed."""
    zone = book.policy.deadline.zone if book.policy.deadline else None
    wishes = []
    for student in students:
        for part, typed in points.items():
            value = None if typed.lower() == "auto" else {"points": points_typed(typed)}
            wishes.append(Wish(student, "override", value, part, reason))
        for time in times:
            moment = typed_moment(time, zone)
            wishes.append(Wish(student, "time", iso_time(moment), reason=reason))
    marks = [f"{part}={typed}" for part, typed in points.items()]
    save_once(book, author, wishes, lambda: decisions.override(book, students, marks, times, reason, author))


def place(book: Gradebook, author: Author, name: str, owners: list[str] | None) -> None:
    """Give the work that is filed under this name to these students. None takes an earlier placement back."""
    wishes = [Wish(name, "assign", owners)]
    save_once(book, author, wishes, lambda: decisions.assign(book, name, owners, author))


def typed_owners(book: Gradebook, typed: str) -> list[str]:
    """The students whom this text names, with commas between them."""
    if typed in book.ownership.students:  # an id may hold a comma
        return [typed]
    owners = []
    for piece in typed.split(","):
        name = piece.strip()
        if not name:
            continue
        if book.ownership.has_roster:
            owners += book.students_called(name)
        else:
            owners.append(name)
    if not owners:
        raise Ex8Error("Give the student's id or, for a group, the members' ids with commas between them.")
    return list(dict.fromkeys(owners))


def mark_answer(
    book: Gradebook,
    author: Author,
    students: list[str],
    question: str,
    points: str,
    reason: str,
    details: dict[str, Any],
) -> None:
    """Mark these students' answer. The details, such as the ticks, are kept with the mark."""
    marker = _past_their_marks(book, author, students, question)
    marks = [f"{question}={points}"]
    value = details | {"points": points_typed(points)}
    wishes = [Wish(student, "override", value, question, reason) for student in students]

    def save() -> None:
        decisions.override(book.now(), students, marks, [], reason, marker, **details)

    save_once(book, author, wishes, save)


def mark_blanks(book: Gradebook, author: Author, students: list[str], question: str) -> None:
    """Give 0 for want of an answer. It never replaces a mark that was given since the page was opened."""
    value = {"is_alone": False, "points": 0}
    wishes = [Wish(student, "override", value, question, NO_ANSWER) for student in students]

    def save() -> None:
        decisions.override(book.now(), students, [f"{question}=0"], [], NO_ANSWER, author, is_alone=False)

    save_once(book, author, wishes, save)


def _past_their_marks(book: Gradebook, author: Author, students: list[str], question: str) -> Author:
    """A marker who goes back to an old page and saves again means to replace the mark that they gave."""
    for decision in decided_since(book, author, set(students)):
        is_their_mark = decision.made_by == author.name and decision.part == question
        if is_their_mark:
            author = replace(author, decision=decision.id)
        elif decision.part in (None, question):
            break
    return author

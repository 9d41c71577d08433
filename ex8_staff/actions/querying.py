"""A student asks about a part, and staff reply. Only the reply is an action."""

from ex8.english import named_parts
from ex8.errors import Ex8Error
from ex8.parts import PartId
from ex8_staff.actions import decisions
from ex8_staff.actions.performing import Author
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.queries import Exchange, exchanges_for_student
from ex8_staff.marks.answers import standing_mark
from ex8_staff.marks.sharing import Groups
from ex8_staff.model.actions import Change
from ex8_staff.model.records import Decision, Query
from ex8_staff.store.queries import add_query

MAX_TEXT = 1000  # characters, of a query and of a reply
# The whole group reads a mark's reason, so it says nothing of who asked or what.
REASON = "Staff looked at it again."


def ask(book: Gradebook, student: str, part: PartId, typed: str) -> None:
    """Store the student's query. They may have one open for each part."""
    text = _checked(typed, "question")
    if part not in book.policy.points:
        raise Ex8Error("Choose the part that your question is about.")
    row = book.row(student, for_student=True)
    if not row.hand_ins and row.mark.total is None:
        raise Ex8Error("You can ask about a part once you have handed something in.")
    answered = {exchange.query.id for exchange in exchanges_for_student(book, student) if exchange.reply}
    if not add_query(book.assignment, student, part, text, answered):
        raise Ex8Error(f"{named_parts([part])} has a question of yours already. You can ask again after the reply.")


def reply(book: Gradebook, exchange: Exchange, typed: str, by: Author, points: str = "", alone: bool = False) -> Change:
    """With `points`, it sets the part's mark too: for the whole group whose work it is, unless `alone`."""
    query = exchange.query
    text = decisions.checked_reason(_checked(typed, "reply"), is_needed=True)
    summary = f"Replied to question {query.id}, from {query.student}."
    change = Change("reply", summary, book.assignment.name)
    if points:
        mark = _new_mark(book, query, points, alone, by)
        change.summary += f" {mark.summary}"
        change.decisions += mark.decisions
    change.decisions.append(Decision(0, query.student, "reply", query.id, query.part, reason=text))

    if not exchange.reply:
        return change
    if _is_sent_again(book, change, exchange.reply, by):
        return Change("reply", change.summary, book.assignment.name)
    raise Ex8Error(
        f"{exchange.reply.made_by} has replied to that question already, so nothing was saved. "
        f"To reply afresh, first undo action {exchange.reply.action}."
    )


def _checked(typed: str, what: str) -> str:
    text = typed.replace("\r\n", "\n").strip()
    if not text:
        raise Ex8Error(f"Write your {what} first.")
    if len(text) > MAX_TEXT:
        raise Ex8Error(f"A {what} may have {MAX_TEXT:,} characters, and yours has {len(text):,}. Shorten it.")
    return text


def _new_mark(book: Gradebook, query: Query, points: str, alone: bool, by: Author) -> Change:
    if query.part not in book.policy.points:
        raise Ex8Error(f"{named_parts([query.part])} no longer has points. Reply without them.")
    row = book.row(query.student)
    students = [query.student]
    if not alone:
        students += Groups(book.everyone()[0], query.part).sharing(row).also_for
    details: dict[str, object] = {"is_alone": alone}
    last = standing_mark(row.decisions, query.part)
    if last and "answer" in last.value:  # of those that differ in lateness, it is still for the same one
        details["answer"] = last.value["answer"]
    return decisions.override(book, students, [f"{query.part}={points}"], [], REASON, by, **details)


def _is_sent_again(book: Gradebook, change: Change, standing: Decision, by: Author) -> bool:
    """Whether the reply that stands is this very one, as after a double click."""
    saved = [decision for decision in book.decisions if decision.action == standing.action]
    return standing.made_by == by.name and _what_they_say(saved) == _what_they_say(change.decisions)


def _what_they_say(made: list[Decision]) -> list[tuple[object, ...]]:
    return [(decision.name, decision.value, decision.reason) for decision in made]

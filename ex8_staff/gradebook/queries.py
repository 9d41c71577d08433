"""Students' queries, each with the reply that stands. No row depends on them, so asking unsettles no mark."""

from dataclasses import dataclass, replace

from ex8_staff.gradebook.book import Gradebook
from ex8_staff.model.records import Decision, Query
from ex8_staff.store.queries import read_queries


@dataclass(frozen=True)
class Exchange:
    """A query, and the reply to it if there is one."""

    query: Query
    reply: Decision | None


def exchanges(book: Gradebook, student: str | None = None) -> list[Exchange]:
    """For staff: the whole class's, or that student's, from old to new."""
    replies = {decision.value: decision for decision in book.decisions if decision.kind == "reply"}
    found = []
    their_ids = None if student is None else book.ownership.all_ids(student)
    for query in read_queries(book.assignment, their_ids):
        asker = book.ownership.current_id(query.student)
        if asker in book.ownership.students:
            found.append(Exchange(replace(query, student=asker), replies.get(query.id)))
    return found


def exchanges_for_student(book: Gradebook, student: str) -> list[Exchange]:
    """While marks are held back, so are replies, since any of them may tell a mark."""
    theirs = exchanges(book, student)
    if book.policy.holds_marks:
        return [Exchange(exchange.query, None) for exchange in theirs]
    return theirs


def open_queries(book: Gradebook) -> list[Query]:
    """Those that wait for a reply, the oldest first."""
    return [exchange.query for exchange in exchanges(book) if not exchange.reply]

"""What waits for a person's decision, and what they need to see in order to make it."""

from collections import defaultdict
from dataclasses import dataclass

from fastapi import HTTPException

from ex8.judging.verdict import Verdict
from ex8.parts import PartId
from ex8_staff.actions.merging import Unmatched, unmatched_in
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.feedback import Piece, feedback_on_row, students_code
from ex8_staff.gradebook.queries import Exchange, exchanges, open_queries
from ex8_staff.marks.answers import UNGRADED, UNMARKED
from ex8_staff.marks.hand_ins import HandIn
from ex8_staff.marks.ownership import Waiting
from ex8_staff.marks.ownership_doubts import NEWER_WAITS, UNMATCHED
from ex8_staff.marks.rows import Row
from ex8_staff.marks.sharing import Groups, Sharing
from ex8_staff.model.records import Query, Submission
from ex8_staff.web.views import View

SUBMISSIONS_SHOWN = 4
Item = Unmatched | Waiting | Row | Query
SETTLED_ELSEWHERE = (UNGRADED, NEWER_WAITS, UNMATCHED)


@dataclass(frozen=True)
class ShownCode:
    submission: Submission
    files: list[Piece]


@dataclass(frozen=True)
class RowInDoubt:
    """What a reviewer sees of one row."""

    doubts: list[str]
    parts: list[PartId]  # that the doubts name
    verdicts: list[Verdict]
    names: list[str]  # under which work is filed that could go to someone else
    code: list[ShownCode]


@dataclass(frozen=True)
class AskedAbout:
    """What a reviewer sees beside a student's query."""

    row: Row
    verdicts: list[Verdict]  # on that part
    code: list[ShownCode]  # of the submission that counts for it
    sharing: Sharing
    earlier: list[Exchange]  # on the same part


def queue(view: View) -> list[Item]:
    """The people and the work that match no row, then the rows that wait for a decision, then students' queries."""
    rows, waiting = view.everyone()
    return [*unmatched(view), *waiting, *filter(needs_a_decision, rows), *waiting_queries(view)]


def unmatched(view: View) -> list[Unmatched]:
    """Only an instructor can say who they are."""
    return unmatched_in(view.book.roster) if view.visitor.is_instructor else []


def waiting_queries(view: View) -> list[Query]:
    """Those of the visitor's sections that have no reply, the oldest first."""
    students = {student.id for student in view.students()}
    return [query for query in open_queries(view.book) if query.student in students]


def exchange_numbered(view: View, number: int) -> Exchange:
    """That query with its reply, or a 404."""
    for exchange in exchanges(view.book):
        if exchange.query.id == number and view.may_see(exchange.query.student):
            return exchange
    raise HTTPException(404, "There is no such question among those that you can see.")


def asked_about(book: Gradebook, query: Query) -> AskedAbout:
    """Gathers what a reply should rest on."""
    row = book.row(query.student)
    counting = [hand_in.submission for part, hand_in in row.mark.shown.items() if part == query.part]
    earlier = []
    for exchange in exchanges(book, query.student):
        if exchange.query.part == query.part and exchange.query.id < query.id:
            earlier.append(exchange)
    return AskedAbout(
        row=row,
        verdicts=[verdict for verdict in feedback_on_row(book, row) if verdict.part == query.part],
        code=_with_code(book, counting),
        sharing=Groups(book.everyone()[0], query.part).sharing(row),
        earlier=earlier,
    )


def needs_a_decision(row: Row) -> bool:
    """Written answers have a separate page, and some rows only wait for something else to be done."""
    if row.mark.status == "unreadable":
        return True
    if row.mark.status == "review" and not row.mark.doubts:
        return True
    return any(doubt.text not in (UNMARKED, *SETTLED_ELSEWHERE) for doubt in row.mark.doubts)


def only_waits(row: Row) -> bool:
    """Whether it will be settled once its work is graded or placed, or its student is matched."""
    waits = any(doubt.text in SETTLED_ELSEWHERE for doubt in row.mark.doubts)
    return waits and not needs_a_decision(row)


def grouped_by_doubt(rows: list[Row]) -> dict[str, list[Row]]:
    """The rows that have the same doubts, under those doubts. The largest group comes first."""
    groups = defaultdict(list)
    for row in rows:
        heading = " ".join(_doubt_sentences(row)) or row.note
        groups[heading].append(row)
    headings = sorted(groups, key=lambda heading: len(groups[heading]), reverse=True)
    return {heading: groups[heading] for heading in headings}


def unplaced_code(book: Gradebook, work: Waiting) -> list[ShownCode]:
    """The newest submissions under that name that count for nobody yet."""
    filed = book.ownership.filed[work.label.name]
    unplaced = [submission for submission in filed if submission.id in book.ownership.unplaced]
    return _with_code(book, unplaced[-SUBMISSIONS_SHOWN:])


def row_in_doubt(book: Gradebook, row: Row) -> RowInDoubt:
    """Where a doubt is about the whole row, all of its feedback is shown, and its work can be placed elsewhere."""
    doubted = {doubt.part for doubt in row.mark.doubts if doubt.text != UNMARKED}
    verdicts = feedback_on_row(book, row)
    names = []
    if None in doubted:
        names = _filed_names(row)
    else:
        verdicts = [verdict for verdict in verdicts if verdict.part in doubted]
    hand_ins = sorted(row.hand_ins, key=_interest, reverse=True)[:SUBMISSIONS_SHOWN]
    return RowInDoubt(
        doubts=_doubt_sentences(row),
        parts=[part for part in book.policy.points if part in doubted],
        verdicts=verdicts,
        names=names,
        code=_with_code(book, [hand_in.submission for hand_in in hand_ins]),
    )


def _doubt_sentences(row: Row) -> list[str]:
    return [sentence for sentence in row.mark.doubt_sentences if UNMARKED not in sentence]


def _filed_names(row: Row) -> list[str]:
    names = []
    for hand_in in row.hand_ins:
        label = hand_in.submission.label
        if label.route != "endpoint" and label.name not in names:
            names.append(label.name)
    return names


def _interest(hand_in: HandIn) -> tuple[bool, float]:
    """Highest for those that raised a doubt, and then for the newest."""
    raised_a_doubt = bool(hand_in.results and hand_in.results[-1].doubts)
    return raised_a_doubt, hand_in.submission.stored_at


def _with_code(book: Gradebook, submissions: list[Submission]) -> list[ShownCode]:
    return [ShownCode(submission, students_code(book, submission)) for submission in submissions]

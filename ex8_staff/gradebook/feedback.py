"""The feedback and the code that go with a gradebook's rows. They are large, and are read only on demand."""

from dataclasses import dataclass, replace

from ex8.english import clipped
from ex8.judging.verdict import Status, Verdict
from ex8.parts import for_code
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.policy import Policy
from ex8_staff.marks import answers
from ex8_staff.marks.hand_ins import HandIn
from ex8_staff.marks.mistakes import notes_on_credit
from ex8_staff.marks.rows import Row
from ex8_staff.model.records import Submission
from ex8_staff.store.results import read_verdicts
from ex8_staff.store.submissions import read_work

MAX_PIECES = 200  # of code on one page
MAX_PIECE = 20_000  # characters


@dataclass(frozen=True)
class Piece:
    """A cell or a script."""

    place: str
    text: str


def feedback_on_rows(book: Gradebook, rows: list[Row]) -> dict[str, list[Verdict]]:
    """By student: for each part, the verdict on the work that counts, bearing the points that count."""
    unread = [row for row in rows if not row.verdicts]
    result_ids = []
    for row in unread:
        result_ids += [hand_in.results[-1].id for hand_in in row.mark.shown.values()]
    stored = read_verdicts(book.course, result_ids)
    for row in unread:
        row.verdicts[:] = _verdicts(row, book.policy, stored)
    return {row.student.id: row.verdicts for row in rows}


def feedback_on_row(book: Gradebook, row: Row) -> list[Verdict]:
    """As feedback_on_rows(), for one."""
    return feedback_on_rows(book, [row])[row.student.id]


def feedback_on_hand_in(book: Gradebook, hand_in: HandIn) -> list[Verdict]:
    """Its verdicts, with today's points and titles, and before any late penalty. Dropped parts are left out."""
    if not hand_in.results:
        return []
    [stored] = read_verdicts(book.course, [hand_in.results[-1].id]).values()
    points = book.policy.points
    titles = book.policy.folder.titles
    notes = notes_on_credit(hand_in, for_code(points))
    verdicts = []
    for verdict in stored:
        if verdict.part not in points:
            continue
        verdict = replace(verdict, worth=points[verdict.part], title=titles[verdict.part])
        if verdict.part in hand_in.credits:
            verdict.counted = hand_in.before_penalty(int(verdict.part), verdict.worth)
            verdict.notes = verdict.notes + notes
        verdicts.append(verdict)
    return verdicts


def students_code(book: Gradebook, submission: Submission) -> list[Piece]:
    """Each cell and script, less what the handout gave, and as much as a page can hold."""
    if not submission.digest:
        return []
    work = read_work(book.course, submission.id)
    folder = book.policy.folder
    pieces = []
    for name, cells in work.notebooks.items():
        for cell in cells:
            if cell.kind == "code" and cell.source not in folder.notebook.given_cells:
                pieces.append(Piece(f"{name}, {cell.place}", clipped(cell.source, MAX_PIECE)))
            elif cell.kind == "text" and folder.notebook.added_to(cell.source):
                pieces.append(Piece(f"{name}, {cell.place} (text)", clipped(cell.source, MAX_PIECE)))
    for name, text in work.scripts.items():
        if text not in folder.given_scripts.values():
            pieces.append(Piece(name, clipped(text, MAX_PIECE)))
    return pieces[-MAX_PIECES:]


def _verdicts(row: Row, policy: Policy, stored: dict[int, list[Verdict]]) -> list[Verdict]:
    verdicts = []
    for part, points in row.mark.points.items():
        if isinstance(part, str):
            if row.mark.total is not None:
                verdicts.append(_on_an_answer(row, part, policy))
        elif part in row.mark.shown or points is not None:
            verdicts.append(_on_code(row, part, policy, stored))
    return verdicts


def _on_code(row: Row, part: int, policy: Policy, stored: dict[int, list[Verdict]]) -> Verdict:
    worth = policy.points[part]
    points = row.mark.points[part]
    verdict = Verdict(part, "not attempted", worth)
    if part in row.mark.shown:
        result = row.mark.shown[part].results[-1]
        verdict = next((each for each in stored[result.id] if each.part == part), verdict)
    verdict = replace(verdict, worth=worth, counted=points, title=policy.folder.titles[part])
    if part in row.mark.overridden:
        is_still_wrong = verdict.status == "wrong" and points != worth
        return replace(verdict, status="set by staff", findings=verdict.findings if is_still_wrong else [])
    return verdict


def _on_an_answer(row: Row, question: str, policy: Policy) -> Verdict:
    points = row.mark.points[question]
    versions = answers.versions(row.hand_ins, question)
    text = versions[0].answer(question) if versions else ""
    status: Status = "to be marked" if points is None else "marked"
    title = policy.folder.titles[question]
    return Verdict(question, status, policy.points[question], code=text, counted=points, title=title)

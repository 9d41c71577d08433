"""What a student sees first, and how they hand in a file."""

import secrets
import time
from dataclasses import dataclass
from pathlib import Path

from fastapi import HTTPException, Request, Response, UploadFile

from ex8.english import named_parts
from ex8.errors import Ex8Error
from ex8_staff.actions import querying
from ex8_staff.formats.submissions.contents import files_by_path, with_supplied_marked
from ex8_staff.formats.submissions.files import MAX_INNER_ZIP
from ex8_staff.formats.submissions.read import read_work
from ex8_staff.formats.submissions.walking import list_student_file
from ex8_staff.formats.submissions.wrong_files import why_it_is_not_work
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.catalogue import either, meant_for_others
from ex8_staff.gradebook.feedback import feedback_on_row
from ex8_staff.gradebook.queries import exchanges_for_student
from ex8_staff.marks.hand_ins import HandIn
from ex8_staff.marks.rows import Row
from ex8_staff.model.work import Work
from ex8_staff.store.submissions import SUBMISSIONS_A_MINUTE, Sent, add_sent
from ex8_staff.textfiles import hashed
from ex8_staff.web.arrival import arrived_at
from ex8_staff.web.dependencies import CurrentBook, CurrentVisitor, Render
from ex8_staff.web.fields import FormText
from ex8_staff.web.guards import HandInPage, body_limit, guarded_router
from ex8_staff.web.responses import redirect
from ex8_staff.web.uploads import saved_upload
from ex8_staff.web.views import View

for_students = guarded_router(HandInPage)


@dataclass
class EarlierWork:
    """Some parts whose code and feedback are not from the student's latest submission."""

    hand_in: HandIn
    parts: str  # as in "Parts 1 and 2"


def students_page(view: View, render: Render) -> Response:
    """While it is open whose code it is, they see none of it."""
    row = view.row(view.visitor.name)
    verdicts = []
    earlier = []
    if not row.may_be_others:
        verdicts = feedback_on_row(view.book, row)
        earlier = _earlier_work(row)
    return render(
        "mine.html",
        row=row,
        verdicts=verdicts,
        exchanges=exchanges_for_student(view.book, row.student.id),
        longest_query=querying.MAX_TEXT,
        earlier=earlier,
        form_id=secrets.token_hex(16),
    )


def _earlier_work(row: Row) -> list[EarlierWork]:
    oldest_first = sorted(row.hand_ins, key=lambda hand_in: (hand_in.moment, hand_in.submission.id))
    earlier = []
    for hand_in in oldest_first[:-1]:
        parts = [part for part, shown in row.mark.shown.items() if shown is hand_in]
        is_the_same_work = hand_in.submission.digest == oldest_first[-1].submission.digest
        if parts and not is_the_same_work:
            earlier.append(EarlierWork(hand_in, named_parts(parts)))
    return earlier


@for_students.post("/hand-in")
@body_limit(MAX_INNER_ZIP)
def hand_in(
    request: Request, book: CurrentBook, visitor: CurrentVisitor, file: UploadFile, form_id: FormText = ""
) -> Response:
    """It counts just as if the notebook had sent it. What cannot be read is refused, while there is time to mend it."""
    with saved_upload(file, book.course) as path:
        work = _work_in(path, book)
    # The same work from the same form, as after a double click, has the same ticket and is stored once.
    ticket = hashed(repr((book.assignment.name, form_id or secrets.token_hex(16), work)))
    sent = Sent(book.assignment.name, visitor.name, ticket, work, arrived_at(request))
    [is_stored] = add_sent(book.course, [sent])
    if not is_stored:
        raise HTTPException(429, f"the limit is {SUBMISSIONS_A_MINUTE} a minute. Wait a little.")
    return redirect(request, "./", f"Submitted {path.name}.")


def _work_in(path: Path, book: Gradebook) -> Work:
    folder = book.policy.folder
    files = with_supplied_marked(list_student_file(path), folder)
    work = read_work(files_by_path(files, 0), folder.exercise.name, folder.written)
    reason = why_it_is_not_work(work, path.name, folder)
    if reason:
        raise Ex8Error(f"{reason}.")
    others = meant_for_others(work, folder, book.course)
    open_ones = [entry for entry in others if entry.is_open(time.time())]
    if open_ones:
        raise Ex8Error(f"{path.name} is work for {either(open_ones)}. Hand it in on that assignment's page.")
    if others:
        raise Ex8Error(f"{path.name} has none of the functions of {book.assignment.name}. Is it the wrong file?")
    return work

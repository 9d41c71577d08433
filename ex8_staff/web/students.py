"""What a student sees first, and how they hand in a file."""

import secrets
from pathlib import Path

from fastapi import HTTPException, Request, Response, UploadFile

from ex8.errors import Ex8Error
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.formats.submissions.contents import files_by_path, with_supplied_marked
from ex8_staff.formats.submissions.files import MAX_INNER_ZIP
from ex8_staff.formats.submissions.read import read_work
from ex8_staff.formats.submissions.walking import list_student_file
from ex8_staff.formats.submissions.wrong_files import why_it_is_not_work
from ex8_staff.gradebook.feedback import feedback_on_row
from ex8_staff.model.work import Work
from ex8_staff.store.submissions import SUBMISSIONS_A_MINUTE, Sent, add_sent
from ex8_staff.web.arrival import arrived_at
from ex8_staff.web.dependencies import CurrentBook, CurrentVisitor, Render
from ex8_staff.web.guards import HandInPage, body_limit, guarded_router
from ex8_staff.web.responses import redirect
from ex8_staff.web.uploads import saved_upload
from ex8_staff.web.views import View

for_students = guarded_router(HandInPage)


def students_page(view: View, render: Render) -> Response:
    """While it is open whose code it is, they see none of it."""
    row = view.row(view.visitor.name)
    verdicts = []
    if not row.may_be_others:
        verdicts = feedback_on_row(view.book, row)
    return render("mine.html", row=row, verdicts=verdicts)


@for_students.post("/hand-in")
@body_limit(MAX_INNER_ZIP)
def hand_in(request: Request, book: CurrentBook, visitor: CurrentVisitor, file: UploadFile) -> Response:
    """It counts just as if the notebook had sent it. What cannot be read is refused, while there is time to mend it."""
    with saved_upload(file, book.course) as path:
        work = _work_in(path, book.policy.folder)
    ticket = secrets.token_hex(16)
    sent = Sent(book.assignment.name, visitor.name, ticket, work, arrived_at(request))
    [is_stored] = add_sent(book.course, [sent])
    if not is_stored:
        raise HTTPException(429, f"the limit is {SUBMISSIONS_A_MINUTE} a minute. Wait a little.")
    return redirect(request, "./", f"Submitted {path.name}.")


def _work_in(path: Path, folder: ExerciseFolder) -> Work:
    files = with_supplied_marked(list_student_file(path), folder)
    work = read_work(files_by_path(files, 0), folder.exercise.name)
    reason = why_it_is_not_work(work, path.name, folder)
    if reason:
        raise Ex8Error(f"{reason}.")
    return work

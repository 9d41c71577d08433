"""A class's work, as an upload, and how far its grading has got."""

from fastapi import Request, Response, UploadFile

from ex8.english import counted
from ex8_staff.actions.decisions import record_setting
from ex8_staff.formats.submissions.files import MAX_CLASS_EXPANSION
from ex8_staff.queue.due import Grading
from ex8_staff.store import ledger
from ex8_staff.web import uploaded_work
from ex8_staff.web.dependencies import CurrentBook, FormAuthor, Render
from ex8_staff.web.fields import FormText, QueryWholeNumber
from ex8_staff.web.guards import body_limit, guarded_router
from ex8_staff.web.responses import redirect
from ex8_staff.web.uploads import saved_upload

for_staff = guarded_router()


@for_staff.get("/add")
def upload_forms(render: Render) -> Response:
    return render("add.html")


@for_staff.post("/work")
@body_limit(MAX_CLASS_EXPANSION)
def upload_work(
    request: Request,
    book: CurrentBook,
    author: FormAuthor,
    file: UploadFile,
    section: FormText = "",
    student: FormText = "",
) -> Response:
    with saved_upload(file, book.course) as path:
        counts = uploaded_work.store(book, path, section, student)
    if not counts.new:
        return redirect(request, "progress", f"Already here: all the work in {path.name}. Nothing has changed.")
    said = f"{counted(counts.new, 'new submission')} in {path.name}."
    if counts.already_here:
        said += f" Already here: {counts.already_here} more."
    record_setting(book.course, said, author)
    return redirect(request, "progress", said, of=counts.new)


@for_staff.post("/again")
def grade_again(request: Request, book: CurrentBook) -> Response:
    """Run once more the work that may now fare better."""
    book.course.set(again_up_to=ledger.newest_result(book.course))
    due = Grading(book.course).behind()
    return redirect(request, "progress", of=len(due))


@for_staff.get("/progress")
def progress(book: CurrentBook, render: Render, of: QueryWholeNumber = 0) -> Response:
    """`of` is how many submissions there were to grade at the start."""
    queued = ledger.read_queue(book.course)
    due_again = Grading(book.course).behind()
    left = len(queued) + len(due_again)
    return render("progress.html", left=left, count=max(left, of))

"""A class's work, as an upload, and how far its grading has got."""

from fastapi import Request, Response, UploadFile

from ex8.english import counted
from ex8_staff.actions import taking_in
from ex8_staff.formats.submissions.files import MAX_CLASS_EXPANSION
from ex8_staff.queue.again import grade_again
from ex8_staff.queue.due import Grading
from ex8_staff.store.results import read_ungraded
from ex8_staff.web import review_queue, uploaded_work
from ex8_staff.web.dependencies import CurrentBook, CurrentView, FormAuthor, Render
from ex8_staff.web.fields import FormText, QueryWholeNumber
from ex8_staff.web.guards import body_limit, guarded_router
from ex8_staff.web.responses import redirect
from ex8_staff.web.uploads import saved_upload

for_instructors = guarded_router()


@for_instructors.get("/add")
def upload_forms(render: Render) -> Response:
    return render("add.html")


@for_instructors.post("/work")
@body_limit(MAX_CLASS_EXPANSION)
def upload_work(
    request: Request,
    book: CurrentBook,
    author: FormAuthor,
    file: UploadFile,
    section: FormText = "",
    student: FormText = "",
    when: FormText = "",
) -> Response:
    with saved_upload(file, book.course) as path:
        upload = uploaded_work.store(book, path, section, student, author, when)
    remarks = taking_in.remarks_on_moved(book, upload)
    if not upload.new:
        said = f"Already here: all the work in {path.name}. Nothing has changed."
        return redirect(request, "progress", said, *remarks)
    said = f"{counted(len(upload.new), 'new submission')} in {path.name}."
    if upload.already_here:
        said += f" Already here: {len(upload.already_here)} more."
    return redirect(request, "progress", said, *remarks, of=len(upload.new))


@for_instructors.post("/again")
def run_again(request: Request, book: CurrentBook) -> Response:
    """Run once more the work that may now fare better."""
    grade_again(book.assignment)
    due = Grading(book.assignment).behind()
    return redirect(request, "progress", of=len(due))


@for_instructors.get("/progress")
def progress(view: CurrentView, render: Render, of: QueryWholeNumber = 0) -> Response:
    """`of` is how many submissions there were to grade at the start."""
    book = view.book
    queued = [each for each in read_ungraded(book.course) if each.assignment == book.assignment.name]
    due_again = Grading(book.assignment).behind()
    left = len(queued) + len(due_again)
    return render(
        "progress.html",
        left=left,
        count=max(left, of),
        to_review=len(review_queue.queue(view)),
        for_others=book.work_for_others(),
    )

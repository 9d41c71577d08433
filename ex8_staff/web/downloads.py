"""Every export, the handout and the paper checks."""

import base64
import tempfile
from functools import lru_cache
from pathlib import Path

from anyio import CapacityLimiter, to_thread
from fastapi import HTTPException, Request, Response, UploadFile
from fastapi.responses import HTMLResponse

from ex8.config import Config, is_safe
from ex8.errors import Ex8Error
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.exports import writing
from ex8_staff.exports.tally import Assurances, Exported
from ex8_staff.exports.term_csv import term_csv
from ex8_staff.exports.term_upload import fill_columns
from ex8_staff.formats.lms.systems import GRADEBOOK_FORMATS
from ex8_staff.formats.rosters import checked_section
from ex8_staff.formats.submissions.files import MAX_FILE
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradescope.build import build_autograder
from ex8_staff.web import paper_checks
from ex8_staff.web.dependencies import CurrentBook, CurrentTerm, Render, ServerAddress, is_about_the_term
from ex8_staff.web.fields import FormText, QueryText, SentForm, text_field
from ex8_staff.web.guards import SignedInPage, body_limit, guarded_router
from ex8_staff.web.responses import download, redirect
from ex8_staff.web.uploads import saved_upload

for_instructors = guarded_router()
for_signed_in = guarded_router(SignedInPage)
SYSTEMS = ["canvas", "moodle", "blackboard", "brightspace", "nbgrader"]
# A zip takes seconds to build. Those who want one queue for a thread apart, and leave the pages' threads free.
HANDOUT_THREAD = CapacityLimiter(1)
STAFF_ZIP_THREAD = CapacityLimiter(1)


@for_instructors.get("/downloads")
def list_downloads(request: Request, term: CurrentTerm, book: CurrentBook, render: Render) -> Response:
    if is_about_the_term(request):
        return render("term-downloads.html", systems=GRADEBOOK_FORMATS, names=term.names(), is_about_the_term=True)
    return render(
        "downloads.html",
        systems=SYSTEMS,
        papers_made=paper_checks.written_at(book),
        is_writing=paper_checks.is_writing(book),
    )


@for_instructors.get("/grades.csv")
def grades(book: CurrentBook) -> Response:
    return _exported(book, "csv")


@for_instructors.get("/term.csv")
def term_marks(term: CurrentTerm, section: QueryText = "") -> Response:
    exported = term_csv(term.books(), checked_section(section))
    return download(exported.file_name, exported.content)


@for_instructors.get("/term-export")
def term_marks_with_remarks(term: CurrentTerm, render: Render, section: QueryText = "") -> Response:
    """Offer term.csv, with the list of its empty cells."""
    exported = term_csv(term.books(), checked_section(section))
    return _offer(render, exported, is_for_the_term=True)


@for_instructors.get("/results.json")
def results(book: CurrentBook) -> Response:
    return _exported(book, "json")


@for_instructors.get("/feedback.zip")
async def feedback(book: CurrentBook) -> Response:
    return await to_thread.run_sync(_exported, book, "feedback", limiter=STAFF_ZIP_THREAD)


@for_instructors.get("/moodle-feedback.zip")
async def moodle_feedback(book: CurrentBook) -> Response:
    return await to_thread.run_sync(_exported, book, "moodle-feedback", limiter=STAFF_ZIP_THREAD)


def _exported(book: Gradebook, to: str) -> Response:
    exported = writing.export(book, to)
    return download(exported.file_name, exported.content)


@for_instructors.post("/export")
@body_limit(MAX_FILE)
def fill_in_gradebook(
    request: Request,
    term: CurrentTerm,
    form: SentForm,
    book: CurrentBook,
    render: Render,
    file: UploadFile,
    to: FormText = "",
    column: FormText = "",
    section: FormText = "",
) -> Response:
    """Put the settled marks into a file from an LMS, and offer it back."""
    if to not in SYSTEMS:
        raise Ex8Error("Choose the system that the file is from.")
    section = checked_section(section)
    assurances = Assurances(bool(text_field(form, "no-late-policy")), bool(text_field(form, "current")))
    is_for_the_term = is_about_the_term(request)
    if is_for_the_term and to not in GRADEBOOK_FORMATS:
        raise Ex8Error("That file is for one assignment. Choose which under Downloads, and give the file there.")
    with saved_upload(file, book.course) as path:
        if is_for_the_term:
            columns = {name: text_field(form, f"column-{name}") for name in term.names()}
            exported = fill_columns(term.books(), to, path, columns, section, assurances)
        else:
            exported = writing.export(book, to, path, column or None, section, assurances)
        if to == "nbgrader":  # its database is changed where it lies
            exported.content = path.read_bytes()
    return _offer(render, exported, is_for_the_term)


def _offer(render: Render, exported: Exported, is_for_the_term: bool) -> Response:
    files = {}
    for path, content in exported.files(Path(exported.file_name)).items():
        files[path.name] = base64.b64encode(content).decode()
    return render("exported.html", exported=exported, files=files, is_about_the_term=is_for_the_term)


@for_signed_in.get("/handout.zip")
async def handout(book: CurrentBook, address: ServerAddress) -> Response:
    return await to_thread.run_sync(_handout, book, address, limiter=HANDOUT_THREAD)


def _handout(book: Gradebook, address: str) -> Response:
    folder = book.policy.folder
    config = book.policy.config(address if is_safe(address) else None)
    content = _handout_zip(folder, config.model_dump_json())
    return download(f"{folder.exercise.name}.zip", content)


@lru_cache(maxsize=16)
def _handout_zip(folder: ExerciseFolder, config: str) -> bytes:
    from ex8_staff.authoring.release import handout_zip  # slow to import

    return handout_zip(folder, Config.model_validate_json(config))


@for_instructors.get("/autograder.zip")
async def autograder(book: CurrentBook) -> Response:
    return await to_thread.run_sync(_autograder, book, limiter=STAFF_ZIP_THREAD)


def _autograder(book: Gradebook) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "autograder.zip")
        build_autograder(path, book.policy)
        return download(path.name, path.read_bytes())


@for_instructors.post("/quiz")
def write_paper_checks(request: Request, book: CurrentBook) -> Response:
    paper_checks.start_writing(book)
    return redirect(request, "downloads")


@for_instructors.get("/quiz")
def show_paper_checks(book: CurrentBook, answers: QueryText = "") -> Response:
    path = paper_checks.answers_path(book) if answers else paper_checks.papers_path(book)
    if not path.exists():
        raise HTTPException(404, "The paper checks have not been written yet.")
    return HTMLResponse(path.read_bytes())

"""Every export, the handout and the paper checks."""

import base64
import logging
import tempfile
import threading
import time
from functools import lru_cache
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response

from ex8.config import Config, is_safe
from ex8.errors import Ex8Error
from ex8_staff.actions.roster import checked_section
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.exports import writing
from ex8_staff.formats.lms.systems import GRADEBOOK_READERS
from ex8_staff.formats.submissions.files import MAX_FILE
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradescope.build import build_autograder
from ex8_staff.grading.pool import Pool
from ex8_staff.quiz.papers import write_quiz
from ex8_staff.store.tokens import TOKENS_FILE
from ex8_staff.web.visit import Pages, Visit, download

pages = Pages()
QUIZ_SECONDS = 900  # after which a server that was writing the papers is taken to have stopped
_one_handout = threading.Lock()


@pages.get("downloads")
def everything(visit: Visit) -> Response:
    papers = visit.course.folder / "quiz/papers.html"
    made = papers.stat().st_mtime if papers.exists() else None
    return visit.page(
        "downloads.html", papers_made=made, is_writing=_is_writing(visit), systems=[*GRADEBOOK_READERS, "nbgrader"]
    )


def _offer(to: str, name: str) -> None:
    @pages.get(name)
    def file(visit: Visit) -> Response:
        return download(
            name, writing.export(visit.site.book(), to)[1], "text/csv" if to == "csv" else "application/octet-stream"
        )


for _export in writing.FILE_NAMES.items():
    _offer(*_export)


@pages.post("export", body_limit=MAX_FILE)
def export(visit: Visit) -> Response:
    if (to := visit["to"]) not in (*GRADEBOOK_READERS, "nbgrader"):
        raise Ex8Error("Choose the system that the file is from.")
    with visit.upload() as path:
        name, content, said = writing.export(
            visit.site.book(), to, path, visit["column"] or None, checked_section(visit["section"])
        )
        content = content or path.read_bytes()
    return visit.page("exported.html", name=name, content=base64.b64encode(content).decode(), said=said)


@pages.get(TOKENS_FILE)
def tokens(visit: Visit) -> Response:
    if not (path := visit.course.folder / TOKENS_FILE).exists():
        raise HTTPException(404, "This server holds no tokens. Import a roster, or make a new one on a student's page.")
    return download(TOKENS_FILE, path.read_bytes(), "text/csv")


@pages.get("handout.zip", "signed in")
def handout(visit: Visit) -> Response:
    policy = visit.site.book().policy
    config = policy.config(visit.address if is_safe(visit.address) else None)
    with _one_handout:
        return download(f"{policy.folder.exercise.name}.zip", _handout(policy.folder, config.model_dump_json()))


@lru_cache(maxsize=2)
def _handout(folder: ExerciseFolder, config: str) -> bytes:
    from ex8_staff.authoring.release import handout_zip  # slow to import

    return handout_zip(folder, Config.model_validate_json(config))


@pages.get("autograder.zip")
def autograder(visit: Visit) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        build_autograder(out := Path(folder, "autograder.zip"), visit.site.book().policy)
        return download(out.name, out.read_bytes())


@pages.post("quiz")
def start_quiz(visit: Visit) -> Response:
    def write(book: Gradebook, sign: Path) -> None:
        try:
            with Pool([book.course.folder], confined=True) as pool:
                write_quiz(book, pool)
        except (Ex8Error, OSError) as error:
            logging.error("The paper checks could not be written: %s", error)
        finally:
            sign.unlink(missing_ok=True)

    visit.site.book().policy.folder.require_checked()
    if not _is_writing(visit):
        (sign := visit.course.folder / ".writing-quiz").touch()
        threading.Thread(target=write, args=[visit.site.book(), sign], daemon=True).start()
    return visit.go("downloads")


@pages.get("quiz")
def quiz(visit: Visit) -> Response:
    if not (path := visit.course.folder / "quiz" / ("answers.html" if visit["answers"] else "papers.html")).exists():
        raise HTTPException(404, "The paper checks have not been written yet.")
    return HTMLResponse(path.read_bytes())


def _is_writing(visit: Visit) -> bool:
    return any(time.time() < sign.stat().st_mtime + QUIZ_SECONDS for sign in visit.course.folder.glob(".writing-quiz"))

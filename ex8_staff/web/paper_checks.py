"""Writes the paper checks in the background. A file in the course folder tells every server process that it goes on."""

import logging
import threading
import time
from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.grading.pool import Pool
from ex8_staff.quiz.papers import write_quiz
from ex8_staff.quiz.questions import inputs_for_shape_questions

MAX_SECONDS = 900  # after which a server that was writing the papers is taken to have stopped


def papers_path(book: Gradebook) -> Path:
    return book.assignment.folder / "quiz/papers.html"


def answers_path(book: Gradebook) -> Path:
    return book.assignment.folder / "quiz/answers.html"


def written_at(book: Gradebook) -> float | None:
    """When the papers were last written, if ever."""
    return _changed_at(papers_path(book))


def is_writing(book: Gradebook) -> bool:
    began_at = _changed_at(_busy_file(book))
    return began_at is not None and time.time() < began_at + MAX_SECONDS


def start_writing(book: Gradebook) -> None:
    """Returns at once. It does nothing if they are being written already."""
    book.policy.folder.require_checked()
    inputs_for_shape_questions(book.policy.folder)  # it refuses here, where the page can say why
    if is_writing(book):
        return
    _busy_file(book).touch()
    threading.Thread(target=_write, args=[book], daemon=True).start()


def _write(book: Gradebook) -> None:
    try:
        with Pool([book.course.folder], confined=True) as pool:
            write_quiz(book, pool)
    except (Ex8Error, OSError) as error:
        logging.error("The paper checks could not be written: %s", error)
    finally:
        _busy_file(book).unlink(missing_ok=True)


def _busy_file(book: Gradebook) -> Path:
    return book.course.folder / f".writing-quiz-{book.assignment.name}"


def _changed_at(path: Path) -> float | None:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return None

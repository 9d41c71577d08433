"""Each export, as the command and the pages both write it."""

import io
import zipfile
from pathlib import Path

from ex8.english import counted
from ex8.errors import Ex8Error
from ex8_staff.exports.moodle_feedback import moodle_pages
from ex8_staff.exports.tally import Tally
from ex8_staff.exports.upload import fill
from ex8_staff.formats.lms.systems import GRADEBOOK_READERS
from ex8_staff.gradebook.book import Gradebook, Row
from ex8_staff.reports.folder import grades_csv, page_names, results_json
from ex8_staff.reports.pages import feedback_page

FILE_NAMES = {
    "csv": "grades.csv",
    "json": "results.json",
    "feedback": "feedback.zip",
    "moodle-feedback": "moodle-feedback.zip",
}


def export(
    book: Gradebook, to: str, file: Path | None = None, column: str | None = None, section: str = ""
) -> tuple[str, bytes, list[str]]:
    """A name for the file, its content, and an account of it. nbgrader's own file is changed where it lies."""
    rows, waiting = book.everyone()
    points, tally = book.policy.points, Tally()
    if section and not (rows := [row for row in rows if row.is_in(section)]):
        raise Ex8Error(f"The course has no section {section!r}.")
    name = FILE_NAMES.get(to, f"{to}-upload.csv")
    if to in ("csv", "json"):
        return name, grades_csv(rows, points) if to == "csv" else results_json(book, rows), [counted(len(rows), "row")]
    if file is None:
        pages = moodle_pages(book, rows, waiting, tally) if to == "moodle-feedback" else _pages(book, rows)
        if not pages and tally.remarks:
            raise Ex8Error(" ".join(["There is no page to send.", *tally.remarks[:3]]))
        return name, _zipped(pages), [counted(len(pages), "page"), *tally.remarks]
    if to == "nbgrader":
        from ex8_staff.exports.nbgrader import write_gradebook  # slow to import

        tally = write_gradebook(file, rows, book.policy, section)
        return "gradebook.db", b"", [counted(tally.written, "mark"), *tally.remarks]
    target = GRADEBOOK_READERS[to](file, column, book.policy.folder.column)
    content, tally = fill(target, rows, sum(points.values()), section)
    marks = f'{counted(tally.written, "mark")} in column "{target.sheet.header[target.column]}"'
    return name, content, [marks, *tally.remarks]


def _pages(book: Gradebook, rows: list[Row]) -> dict[str, str]:
    """Of each student who has work, by file name."""
    rows = [row for row in rows if row.hand_ins]
    names = page_names([row.student.id for row in rows])
    feedback = book.feedback(rows)
    return {names[row.student.id]: feedback_page(book, row, feedback[row.student.id]) for row in rows}


def _zipped(pages: dict[str, str]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in pages.items():
            archive.writestr(name, page)
    return buffer.getvalue()

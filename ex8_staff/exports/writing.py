"""Each export of one assignment, as the command and the pages both write it."""

import io
import zipfile
from pathlib import Path

from ex8.english import counted
from ex8.errors import Ex8Error
from ex8_staff.exports.moodle_feedback import moodle_pages
from ex8_staff.exports.moodle_worksheets import note_worksheet
from ex8_staff.exports.tally import NO_ASSURANCES, Assurances, Exported, Tally
from ex8_staff.exports.upload import Upload
from ex8_staff.formats.lms import moodle
from ex8_staff.formats.lms.systems import GRADEBOOK_FORMATS
from ex8_staff.formats.sheets.columns import column_for_one, headings_in
from ex8_staff.formats.sheets.gradebook import GradebookFile
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.feedback import feedback_on_rows
from ex8_staff.marks.rows import Row
from ex8_staff.reports.folder import grades_csv, page_names, results_json
from ex8_staff.reports.pages import feedback_page

FILE_NAMES = {
    "csv": "grades.csv",
    "json": "results.json",
    "feedback": "feedback.zip",
    "moodle-feedback": "moodle-feedback.zip",
}


def export(
    book: Gradebook,
    to: str,
    file: Path | None = None,
    column: str | None = None,
    section: str = "",
    assurances: Assurances = NO_ASSURANCES,
) -> Exported:
    """`file` is the other system's gradebook, for those that need one. nbgrader's is changed where it lies."""
    rows, waiting = book.everyone()
    if section:
        rows = [row for row in rows if row.is_in(section)]
        if not rows:
            raise Ex8Error(f"The course has no section {section!r}.")
    if file and to == "nbgrader":
        return _into_nbgrader(book, rows, file, section)
    if file:
        return _into_a_gradebook(book, rows, to, file, column, section, assurances)
    if to == "csv":
        return Exported(FILE_NAMES[to], grades_csv(rows, book.policy.points), counted(len(rows), "row"))
    if to == "json":
        return Exported(FILE_NAMES[to], results_json(book, rows), counted(len(rows), "row"))

    tally = Tally()
    pages = moodle_pages(book, rows, waiting, tally) if to == "moodle-feedback" else _pages(book, rows)
    if not pages and tally.remarks:
        raise Ex8Error(" ".join(["There is no page to send.", *tally.remarks[:3]]))
    return Exported(FILE_NAMES[to], _zipped(pages), counted(len(pages), "page"), tally.remarks)


def _into_nbgrader(book: Gradebook, rows: list[Row], file: Path, section: str) -> Exported:
    from ex8_staff.exports.nbgrader import write_gradebook  # slow to import

    tally = write_gradebook(file, rows, book.policy, section)
    return Exported("gradebook.db", b"", counted(tally.written, "mark"), tally.remarks)


def _into_a_gradebook(
    book: Gradebook, rows: list[Row], system: str, file: Path, column: str | None, section: str, assurances: Assurances
) -> Exported:
    gradebook = _places_for_marks(book, system, file, column)
    upload = Upload(assurances.has_no_late_policy)
    tally = upload.fill(gradebook, rows, book.policy.full_marks, section)
    if system == "moodle":
        note_worksheet(book, file, upload.marks, assurances.is_current)
    summary = f'{counted(tally.written, "mark")} in column "{gradebook.sheet.header[gradebook.column]}"'
    return Exported(f"{system}-upload.csv", upload.to_bytes(), summary, tally.remarks)


def _places_for_marks(book: Gradebook, system: str, file: Path, column: str | None) -> GradebookFile:
    if system == "moodle":
        return moodle.read_worksheet(file, column)
    gradebook_format = GRADEBOOK_FORMATS[system]
    sheet = gradebook_format.read(file)
    headings = headings_in(sheet, gradebook_format.assignment_header)
    heading = column_for_one(sheet, headings, column, book.policy.folder.column)
    return gradebook_format.places(sheet, heading.column)


def _pages(book: Gradebook, rows: list[Row]) -> dict[str, str]:
    """Of each student who has work, by file name."""
    rows = [row for row in rows if row.hand_ins]
    names = page_names([row.student.id for row in rows])
    feedback = feedback_on_rows(book, rows)
    pages = {}
    for row in rows:
        pages[names[row.student.id]] = feedback_page(book, row, feedback[row.student.id])
    return pages


def _zipped(pages: dict[str, str]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in pages.items():
            archive.writestr(name, page)
    return buffer.getvalue()

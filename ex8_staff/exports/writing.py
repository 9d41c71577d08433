"""Each export, as the command and the pages both write it."""

import io
import re
import zipfile
from pathlib import Path

from ex8.english import counted
from ex8.errors import Ex8Error
from ex8_staff.course.gradebook import Gradebook, Row
from ex8_staff.exports.gradebooks import READERS
from ex8_staff.exports.tally import Tally
from ex8_staff.exports.upload import fill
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
    rows, points, tally = book.everyone()[0], book.policy.points, Tally()
    if section and not (rows := [row for row in rows if row.is_in(section)]):
        raise Ex8Error(f"The course has no section {section!r}.")
    name = FILE_NAMES.get(to, f"{to}-upload.csv")
    if to in ("csv", "json"):
        return name, grades_csv(rows, points) if to == "csv" else results_json(book, rows), [counted(len(rows), "row")]
    if file is None:
        content = _zipped_pages(book, rows, tally, to == "moodle-feedback")
        if not tally.written and tally.remarks:
            raise Ex8Error(" ".join(["There is no page to send.", *tally.remarks[:3]]))
        return name, content, [counted(tally.written, "page"), *tally.remarks]
    if to == "nbgrader":
        from ex8_staff.exports.nbgrader import write_gradebook  # slow to import

        tally = write_gradebook(file, rows, book.policy, section)
        return "gradebook.db", b"", [counted(tally.written, "mark"), *tally.remarks]
    target = READERS[to](file, column, book.policy.folder.column)
    content, tally = fill(target, rows, sum(points.values()), section)
    marks = f'{counted(tally.written, "mark")} in column "{target.sheet.header[target.column]}"'
    return name, content, [marks, *tally.remarks]


def _zipped_pages(book: Gradebook, rows: list[Row], tally: Tally, for_moodle: bool) -> bytes:
    rows = [row for row in rows if row.entries and not (for_moodle and tally.holds_back(row))]
    names, feedback = page_names([row.student.id for row in rows]), book.feedback(rows)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for row, student in ((row, row.student) for row in rows):
            if for_moodle and not student.moodle_id:  # a number in a download may be a group's
                tally.remarks.append(f"Left out: {student.id} is not on this assignment's grading worksheet.")
                continue
            person = re.sub(r"[\W_]+", " ", student.name).strip() or "Participant"
            in_moodle = f"{person}_{student.moodle_id}_assignsubmission_file/feedback.html"
            archive.writestr(
                in_moodle if for_moodle else names[student.id], feedback_page(book, row, feedback[student.id])
            )
            tally.written += 1
    return buffer.getvalue()

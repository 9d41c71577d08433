"""Writes the marks into an nbgrader gradebook.db, as if nbgrader had given them."""

import sqlite3
import warnings
from contextlib import closing
from pathlib import Path

from nbgrader.api import Gradebook, SubmittedAssignment
from sqlalchemy.exc import SAWarning

from ex8.errors import Ex8Error
from ex8.parts import column_name, part_id
from ex8_staff.exports.tally import Tally
from ex8_staff.gradebook.policy import Policy
from ex8_staff.marks.rows import Row

ROUNDING = 1e-6


def write_gradebook(path: Path, rows: list[Row], policy: Policy, section: str) -> Tally:
    """`path` is the database, or the nbgrader course's folder. It is changed where it lies."""
    if path.is_dir():
        path = path / "gradebook.db"
    assignment = policy.folder.exercise.name
    course_id = _course_id(path, assignment)

    tally = Tally()
    with warnings.catch_warnings(), Gradebook(f"sqlite:///{path.resolve()}", course_id) as book:
        warnings.simplefilter("ignore", SAWarning)  # about nbgrader's own use of SQLAlchemy
        our_points = {column_name(part): worth for part, worth in policy.points.items()}
        if _points_by_cell(book, assignment) != our_points:
            raise Ex8Error(
                f"The parts or points in {path} are not this course's. Release again with the same grader_config.json."
            )
        for row in rows:
            if tally.holds_back(row):
                continue
            submission = _write_marks(book, assignment, row, section)
            tally.written += 1
            our_total = row.mark.total or 0
            if abs(submission.score - our_total) > ROUNDING:
                remark = f"{row.student.id} has a manual grade in nbgrader, so its total is {submission.score:g}."
                tally.remarks.append(remark)
    return tally


def _points_by_cell(book: Gradebook, assignment: str) -> dict[str, float]:
    points = {}
    for notebook in book.find_assignment(assignment).notebooks:
        for cell in notebook.grade_cells:
            if cell.max_score:
                points[cell.name] = cell.max_score
    return points


def _write_marks(book: Gradebook, assignment: str, row: Row, section: str) -> SubmittedAssignment:
    student = row.id_within(section)
    if row.student.email:
        book.update_or_create_student(student, email=row.student.email)
    else:
        book.update_or_create_student(student)

    submission = book.update_or_create_submission(assignment, student)
    for notebook in submission.notebooks:
        for grade in notebook.grades:
            part = part_id(grade.name.removeprefix("part"))
            grade.auto_score = row.mark.points.get(part, 0)
            grade.needs_manual_grade = False
    book.db.commit()
    return submission


def _course_id(path: Path, assignment: str) -> str:
    """Looked up first, because nbgrader would add its tables to any file that it is given."""
    read_only = f"{path.resolve().as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(read_only, uri=True)) as database:
            found = database.execute("SELECT course_id FROM assignment WHERE name = ?", [assignment]).fetchone()
    except sqlite3.Error:
        found = None
    if not found:
        raise Ex8Error(
            f"{path} is not an nbgrader gradebook with the assignment {assignment}. "
            "A release of the exercise has one, in its nbgrader folder."
        )
    return str(found[0])

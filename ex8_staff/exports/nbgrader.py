"""Writes the marks into an nbgrader gradebook.db, as if nbgrader had given them."""

import sqlite3
import warnings
from contextlib import closing
from pathlib import Path

from nbgrader.api import Gradebook
from sqlalchemy.exc import SAWarning

from ex8.errors import Ex8Error
from ex8.parts import column_name, part_id
from ex8_staff.exports.tally import Tally
from ex8_staff.gradebook.policy import Policy
from ex8_staff.marks.rows import Row


def write_gradebook(path: Path, rows: list[Row], policy: Policy, section: str) -> Tally:
    path, tally = path / "gradebook.db" if path.is_dir() else path, Tally()
    name = policy.folder.exercise.name
    with warnings.catch_warnings(), Gradebook(f"sqlite:///{path.resolve()}", _course_id(path, name)) as book:
        warnings.simplefilter("ignore", SAWarning)  # about nbgrader's own use of SQLAlchemy
        worth = {
            cell.name: cell.max_score
            for notebook in book.find_assignment(name).notebooks
            for cell in notebook.grade_cells
            if cell.max_score
        }
        if worth != {column_name(part): value for part, value in policy.points.items()}:
            raise Ex8Error(
                f"The parts or points in {path} are not this course's. Release again with the same grader_config.json."
            )
        for row in rows:
            if tally.holds_back(row):
                continue
            student = row.id_within(section)
            book.update_or_create_student(student, **({"email": row.student.email} if row.student.email else {}))
            submission = book.update_or_create_submission(name, student)
            for grade in (grade for notebook in submission.notebooks for grade in notebook.grades):
                grade.auto_score, grade.needs_manual_grade = (
                    row.mark.points.get(part_id(grade.name.removeprefix("part")), 0),
                    False,
                )
            book.db.commit()
            tally.written += 1
            if abs(submission.score - (row.mark.total or 0)) > 1e-6:
                tally.remarks.append(
                    f"{row.student.id} has a manual grade in nbgrader, so its total is {submission.score:g}."
                )
    return tally


def _course_id(path: Path, name: str) -> str:
    """Looked up first, because nbgrader would add its tables to any file that it is given."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            [(course_id,)] = database.execute("SELECT course_id FROM assignment WHERE name = ?", [name]).fetchall()
    except (sqlite3.Error, ValueError):
        raise Ex8Error(
            f"{path} is not an nbgrader gradebook with the assignment {name}. ex8 release writes one."
        ) from None
    return str(course_id)

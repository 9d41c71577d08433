"""Writes grades.csv, report.html and the feedback pages into the assignment's folder."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ex8.english import number
from ex8.judging.verdict import MAX_LINES, Line, Verdict
from ex8.parts import PartId, column_name
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.feedback import feedback_on_rows
from ex8_staff.marks.ownership import Waiting
from ex8_staff.marks.rows import Row
from ex8_staff.reports.mistakes import raised_at
from ex8_staff.reports.pages import answers_page, class_report, feedback_page
from ex8_staff.store.assignments import FOLDERS, assignments_of
from ex8_staff.store.course import Course
from ex8_staff.textfiles import csv_bytes, hashed, write_privately

WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
MAX_PAGE_NAME = 50


def grades_csv(rows: list[Row], parts: Iterable[PartId]) -> bytes:
    """A line for each student, with a column for each part."""
    columns = [column_name(part) for part in parts]
    lines = [["student", *columns, "total", "status", "note"]]
    for row in rows:
        points = [number(earned) for earned in row.mark.points.values()]
        lines.append([row.student.id, *points, number(row.mark.total), row.mark.status, row.note])
    return csv_bytes(lines)


def results_json(book: Gradebook, rows: list[Row]) -> bytes:
    """The rows of grades.csv, each with its feedback."""
    feedback = feedback_on_rows(book, rows)
    students = {}
    for row in rows:
        parts = {verdict.part: _part_as_json(verdict, row) for verdict in feedback[row.student.id]}
        students[row.student.id] = {
            "total": row.mark.total,
            "status": row.mark.status,
            "note": row.note,
            "parts": parts,
        }
    return json.dumps({"students": students}, indent=1).encode()


def _part_as_json(verdict: Verdict, row: Row) -> dict[str, object]:
    lines = []
    for finding in verdict.findings:
        lines += finding.lines + raised_at(finding.trace)
    as_json: dict[str, object] = {
        "points": verdict.counted,
        "title": verdict.title,
        "status": verdict.status,
        "worth": verdict.worth,
        "cause": _each_once(finding.cause for finding in verdict.findings),
        "hint": _each_once(finding.hint for finding in verdict.findings),
        "lines": [_line_as_json(line) for line in lines[:MAX_LINES]],
    }
    if isinstance(verdict.part, int) and verdict.part in row.mark.shown and verdict.status != "set by staff":
        wrong = row.mark.shown[verdict.part].results[-1].wrong_parts.get(verdict.part)
        if wrong:
            as_json["mistake"] = wrong.mistake
    return as_json


def _each_once(sentences: Iterable[str]) -> str:
    return " ".join(sentence for sentence in dict.fromkeys(sentences) if sentence)


def _line_as_json(line: Line) -> dict[str, object]:
    where_in_it = {"line": line.number, "text": line.text, "remark": line.remark}
    cell = re.fullmatch(r"cell \[?(\d+)]?", line.place)
    if cell:
        return {"cell": int(cell[1]), **where_in_it}
    return {"cell": None, "file": line.place, **where_in_it}


def write_reports(book: Gradebook, written: dict[str, object] | None = None) -> tuple[list[Row], list[Waiting]]:
    """Bring the assignment's files up to date. `written` is a server's record of the mark that each page shows."""
    if written is None:
        written = {}
    folder = book.assignment.folder
    _remove_old_reports(book.course)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    rows, waiting = book.everyone()
    names = page_names([row.student.id for row in rows])
    write_privately(folder / "grades.csv", grades_csv(rows, book.policy.points))
    _write_feedback_pages(folder / "feedback", book, rows, names, written)
    report = class_report(book, rows, waiting, lambda student: f"feedback/{names[student]}")
    write_privately(folder / "report.html", report.encode())
    answers = answers_page(book, rows)
    if answers:
        write_privately(folder / "answers.html", answers.encode())

    # A server and a command may both be writing, and the older marks must not land last.
    latest = book.now()
    if latest is not book:
        return write_reports(latest, written)
    return rows, waiting


def _remove_old_reports(course: Course) -> None:
    """Those from when the course had other assignments, which would pass for current marks."""
    folders = {course.folder}
    for gradebook in course.folder.glob(f"{FOLDERS}/*/grades.csv"):
        folders.add(gradebook.parent)
    in_use = {assignment.folder for assignment in assignments_of(course)}
    for folder in folders - in_use:
        _remove_reports(folder)


def _remove_reports(folder: Path) -> None:
    for name in ("grades.csv", "report.html", "answers.html"):
        (folder / name).unlink(missing_ok=True)
    for page in folder.glob("feedback/*.html"):
        page.unlink(missing_ok=True)
    with suppress(OSError):  # it is gone already, or holds someone's own files
        (folder / "feedback").rmdir()


def _write_feedback_pages(
    folder: Path, book: Gradebook, rows: list[Row], names: dict[str, str], written: dict[str, object]
) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    on_disk = {path.name for path in folder.glob("*.html")}
    for name in on_disk - set(names.values()):  # of rows that are gone
        (folder / name).unlink(missing_ok=True)
        written.pop(name, None)
    out_of_date = []
    for row in rows:
        name = names[row.student.id]
        if written.get(name) is not row.mark or name not in on_disk:
            out_of_date.append(row)
    feedback = feedback_on_rows(book, out_of_date)
    for row in out_of_date:
        name = names[row.student.id]
        page = feedback_page(book, row, feedback[row.student.id])
        (folder / name).write_bytes(page.encode())
        written[name] = row.mark


def page_names(students: list[str]) -> dict[str, str]:
    """File names that are safe and distinct on every system, even one that ignores case."""
    encoding = sys.getfilesystemencoding()
    spellings = Counter(student.casefold() for student in students)
    names = {}
    for student in students:
        storable = student.encode(encoding, "replace").decode(encoding)
        safe = re.sub(r"^\.|[^\w @.()-]", "_", storable)[:MAX_PAGE_NAME]
        may_clash = safe != student or spellings[student.casefold()] > 1
        if may_clash or WINDOWS_DEVICES.fullmatch(safe):
            safe = f"{safe.replace('.', '_')}-{hashed(student)[:8]}"
        names[student] = f"{safe}.html"
    return names

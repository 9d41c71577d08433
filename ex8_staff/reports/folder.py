"""Writes grades.csv, report.html and the feedback pages into the course folder."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable

from ex8.english import number
from ex8.judging.verdict import MAX_LINES, Line, Verdict
from ex8.parts import PartId, column_name
from ex8_staff.gradebook.book import Gradebook, Row
from ex8_staff.marks.ownership import Waiting
from ex8_staff.reports.pages import answers_page, class_report, feedback_page, raised_at
from ex8_staff.textfiles import csv_bytes, hashed, write_privately

WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def grades_csv(rows: list[Row], parts: Iterable[PartId]) -> bytes:
    header = ["student", *(column_name(part) for part in parts), "total", "status", "note"]
    lines = ([r.student.id, *map(number, [*r.mark.points.values(), r.mark.total]), r.mark.status, r.note] for r in rows)
    return csv_bytes([header, *lines])


def results_json(book: Gradebook, rows: list[Row]) -> bytes:
    """The rows of grades.csv, each with its feedback."""
    feedback = book.feedback(rows)

    def line(own: Line) -> dict[str, object]:
        cell = re.fullmatch(r"cell \[?(\d+)]?", own.place)
        place = {"cell": int(cell[1])} if cell else {"cell": None, "file": own.place}
        return place | {"line": own.number, "text": own.text, "remark": own.remark}

    def part(verdict: Verdict) -> dict[str, object]:
        told = {
            name: " ".join(dict.fromkeys(filter(None, (getattr(finding, name) for finding in verdict.findings))))
            for name in ("cause", "hint")
        }
        lines = [line(own) for finding in verdict.findings for own in finding.lines + raised_at(finding.trace)]
        plain = {name: getattr(verdict, name) for name in ("title", "status", "worth")}
        return {"points": verdict.counted} | plain | told | {"lines": lines[:MAX_LINES]}

    students = {
        row.student.id: {"total": row.mark.total, "status": row.mark.status, "note": row.note}
        | {"parts": {verdict.part: part(verdict) for verdict in feedback[row.student.id]}}
        for row in rows
    }
    return json.dumps({"students": students}, indent=1).encode()


def write_reports(book: Gradebook, written: dict[str, object] | None = None) -> tuple[list[Row], list[Waiting]]:
    """`written` is a server's record of the rows whose pages it has written."""
    course, written = book.course, {} if written is None else written
    rows, waiting = book.everyone()
    write_privately(course.folder / "grades.csv", grades_csv(rows, book.policy.points))
    feedback, pages = book.feedback(rows), page_names([row.student.id for row in rows])
    (folder := course.folder / "feedback").mkdir(mode=0o700, exist_ok=True)
    for name in {path.name for path in folder.glob("*.html")} - set(pages.values()):  # of rows that are gone
        (folder / name).unlink(missing_ok=True)
        written.pop(name, None)
    for row in (row for row in rows if written.get(pages[row.student.id]) is not row.mark):
        (folder / pages[row.student.id]).write_bytes(feedback_page(book, row, feedback[row.student.id]).encode())
        written[pages[row.student.id]] = row.mark
    report = class_report(book, rows, waiting, lambda student: f"feedback/{pages[student]}")
    write_privately(course.folder / "report.html", report.encode())
    if page := answers_page(book, rows):
        write_privately(course.folder / "answers.html", page.encode())
    # A server and a command may both be writing, and the older marks must not land last.
    return (rows, waiting) if (latest := book.now()) is book else write_reports(latest, written)


def page_names(students: list[str]) -> dict[str, str]:
    """File names that are safe and distinct on every system, even one that ignores case."""
    spellings = Counter(student.casefold() for student in students)
    names = {}
    for student in students:
        storable = student.encode(encoding := sys.getfilesystemencoding(), "replace").decode(encoding)
        safe = re.sub(r"^\.|[^\w @.()-]", "_", storable)[:50]
        if safe != student or spellings[student.casefold()] > 1 or WINDOWS_DEVICES.fullmatch(safe):
            safe = f"{safe.replace('.', '_')}-{hashed(student)[:8]}"
        names[student] = f"{safe}.html"
    return names

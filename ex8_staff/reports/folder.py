"""Writes grades.csv, report.html and the feedback pages into the course folder."""

import hashlib
import re
from collections import Counter

from ex8.parts import PARTS
from ex8_staff.course.gradebook import Row, gradebook
from ex8_staff.course.store import Course
from ex8_staff.reports.pages import class_report, number, render
from ex8_staff.textfiles import csv_bytes, write_privately

WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def grades_csv(rows: list[Row]) -> bytes:
    header = ["student", *(f"part{part}" for part in PARTS), "total", "status", "note"]
    return csv_bytes(
        [header, *([r.student.id, *map(number, [*r.marks.values(), r.total]), r.status, r.note] for r in rows)]
    )


def write_reports(course: Course) -> list[Row]:
    rows, points = gradebook(course), course.points()
    pages = _page_names([row.student.id for row in rows])
    (course.folder / "feedback").mkdir(mode=0o700, exist_ok=True)
    for row in rows:
        page = render("feedback.html", row=row, full=sum(points.values()))
        (course.folder / "feedback" / pages[row.student.id]).write_bytes(page.encode())
    write_privately(
        course.folder / "report.html", class_report(rows, points, lambda s: f"feedback/{pages[s]}").encode()
    )
    write_privately(course.folder / "grades.csv", grades_csv(rows))
    return rows


def _page_names(students: list[str]) -> dict[str, str]:
    """File names that are safe and distinct on every system, even one that ignores case."""
    spellings = Counter(student.casefold() for student in students)
    names = {}
    for student in students:
        safe = re.sub(r"^\.|[^\w @.()-]", "_", student)[:50]
        if safe != student or spellings[student.casefold()] > 1 or WINDOWS_DEVICES.fullmatch(safe):
            safe = f"{safe.replace('.', '_')}-{hashlib.sha256(student.encode()).hexdigest()[:8]}"
        names[student] = f"{safe}.html"
    return names

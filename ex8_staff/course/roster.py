"""Reads a roster, and enrols the students in it."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.course.store import Course
from ex8_staff.course.students import place
from ex8_staff.course.tables import students
from ex8_staff.course.tokens import issue_tokens
from ex8_staff.lms import canvas_number, is_canvas_header, is_worksheet_header, participant
from ex8_staff.sheets import Line, Sheet, label, read_sheet
from ex8_staff.submissions.names import Identity

ID_COLUMNS = ("student", "student id", "username")
EMAIL_COLUMNS = ("email address", "email")
MAX_ID = 200


def read_roster(path: Path) -> list[Identity]:
    def is_header(line: Line, following: Line) -> bool:
        known = any(label(name) in line.labels for name in (*ID_COLUMNS, *EMAIL_COLUMNS))
        return known or is_canvas_header(line, following) or is_worksheet_header(line, following)

    sheet = read_sheet(path, is_header, "a column called student, and is not a Canvas or Moodle export")
    people: dict[str, tuple[int, Identity]] = {}
    for line, person in _people(sheet):
        place_in_file = f"{path}, line {line.number}"
        if not person.student:
            raise Ex8Error(f"{place_in_file}: the student's id is empty.")
        if len(person.student) > MAX_ID or not person.student.isprintable():
            raise Ex8Error(f"{place_in_file}: the student's id is too long or spans lines. Is a quote left open?")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.student):
            raise Ex8Error(
                f"{place_in_file}: a spreadsheet has rounded the id to {person.student}. Format that column as text."
            )
        first_line, first = people.setdefault(person.student.casefold(), (line.number, person))
        if first != person:
            raise Ex8Error(f"{place_in_file}: {person.student} is also on line {first_line}, with other details.")
    if not people:
        raise Ex8Error(f"{path} lists no students.")
    return [person for _, person in people.values()]


def enrol(course: Course, people: list[Identity]) -> tuple[int, int]:
    """Returns how many tokens were issued, and how many earlier ones tokens.csv no longer has."""
    with course.writing() as connection:
        ids = place(connection, people, roster=True)
        have_tokens = {row.id for row in connection.execute(students.select()) if row.token_hash}
        new = [student for student in ids if student not in have_tokens]
        return len(new), issue_tokens(connection, course.folder, new)


def _people(sheet: Sheet) -> Iterator[tuple[Line, Identity]]:
    rows = sheet.rows
    is_canvas = is_canvas_header(sheet.header, sheet.header)
    is_worksheet = bool(rows) and sheet.column(*ID_COLUMNS) is None and is_worksheet_header(sheet.header, rows[0])
    columns = {
        "id": sheet.column("id") if is_canvas else sheet.column(*ID_COLUMNS),
        "login": sheet.column("sis login id", "sis user id"),
        "email": sheet.column(*EMAIL_COLUMNS),
        "name": sheet.column("student" if is_canvas else "full name", "name"),
        "first": sheet.column("first name"),
        "last": sheet.column("last name", "surname"),
        "identifier": sheet.column("identifier") or 0,
    }
    for line in rows:
        cells = {name: _tidy(line[column]) for name, column in columns.items()}
        name, email = cells["name"] or f"{cells['first']} {cells['last']}".strip(), cells["email"]
        if is_canvas:
            user_id = canvas_number(cells["id"])
            if user_id and name not in ("Student, Test", "Test Student"):  # "Points Possible" has no id
                yield line, Identity(cells["login"] or user_id, name, email, canvas_id=user_id)
        elif is_worksheet:
            email = email or next((cell for cell in line.cells[:5] if "@" in cell), "")
            name, number = name or _tidy(line[1]), participant(cells["identifier"])
            yield line, Identity(email or (f"{name}_{number}" if number else ""), name, email, moodle_id=number)
        else:
            yield line, Identity(email if columns["id"] is None else cells["id"], name, email)


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", re.sub(r"[\u200b\ufeff\0]", "", cell).replace("\xa0", " ")).strip()

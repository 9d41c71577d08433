"""Reads who is on each line of a sheet. The same reading serves for enrolling and for exporting."""

import re
from typing import NamedTuple

from ex8_staff.formats.sheets.sheet import Line, Sheet
from ex8_staff.model.records import Student

EMAIL_COLUMNS = ("email address", "email")
ID_COLUMNS = ("student", "student id", "username", *EMAIL_COLUMNS, "id")  # best first
GROUP_COLUMNS = ("group", "team", "gruppe", "groupe", "grupo", "gruppo", "groep")
NOT_CALCULATED = "#NOT CALCULATED"  # stands for a formula that was saved without its value


class StudentLine(NamedTuple):
    line: Line
    student: Student


def is_plain_header(line: Line) -> bool:
    """Whether it names a column that can serve as the students' ids."""
    return any(line.has(name) for name in ID_COLUMNS)


def plain_people(sheet: Sheet) -> list[StudentLine]:
    """The people in a roster that an instructor made by hand."""
    id_columns = [name for name in ID_COLUMNS if sheet.column(name) is not None]
    other_id_columns = [name for name in id_columns[1:] if name not in EMAIL_COLUMNS]
    people = []
    for line in sheet.rows:
        student_id = sheet.cell(line, *id_columns)
        other_id = sheet.cell(line, *other_id_columns, "id number")
        people.append(StudentLine(line, student_on(sheet, line, student_id, other_id)))
    return people


def people_by_username(sheet: Sheet) -> list[StudentLine]:
    """The people in Blackboard's or Brightspace's export. Brightspace puts a # before each id."""
    people = []
    for line in sheet.rows:
        username = sheet.cell(line, "username").removeprefix("#")
        number = sheet.cell(line, "orgdefinedid", "student id").removeprefix("#")
        people.append(StudentLine(line, student_on(sheet, line, username or number, number)))
    return people


def student_on(sheet: Sheet, line: Line, student_id: str, other_id: str, name: str | None = None) -> Student:
    """The student with these ids, and the details that any sheet may have. `name` replaces its column of names."""
    full_name = sheet.cell(line, "full name", "name")
    first_name = sheet.cell(line, "first name")
    last_name = sheet.cell(line, "last name", "surname")
    if name is None:
        name = full_name
    return Student(
        id=student_id,
        name=name or f"{first_name} {last_name}".strip(),
        email=sheet.cell(line, *EMAIL_COLUMNS),
        other_id=without_decimals(other_id),
        group=sheet.cell(line, *GROUP_COLUMNS),
        section=sheet.cell(line, "section"),
        enrolled=True,
    )


def has_groups(sheet: Sheet) -> bool:
    """Whether it has a column for the students' groups."""
    return sheet.column(*GROUP_COLUMNS) is not None


def without_decimals(number: str) -> str:
    """A column of ids may have gaps, and data tools then save 101 as 101.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", number)

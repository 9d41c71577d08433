"""Canvas's download of submissions, and its gradebook."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.formats.lms.names import Download, matching
from ex8_staff.formats.sheets.gradebook import (
    GradebookFile,
    Slot,
    columns_to_upload,
    read_maximum,
)
from ex8_staff.formats.sheets.people import StudentLine, student_on, without_decimals
from ex8_staff.formats.sheets.reading import read_sheet
from ex8_staff.formats.sheets.sheet import Line, Sheet
from ex8_staff.model.lateness import LATE
from ex8_staff.model.records import Label

FILE_OR_TEXT = r"(?:(?P<file_number>\d+)_(?P<file>.+)|(?:text|link)\.html)"
# student01_LATE_101_9001_ex8.ipynb
NAMED = re.compile(r"(?P<person>.*?)(?P<late>_LATE)?_(?P<user_id>\d+)_" + FILE_OR_TEXT)
# LATE_anon_a1b2c_9001_ex8.ipynb
ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<person>anon_(?:[^\W_]{5}|\d+))_" + FILE_OR_TEXT)
YEAR_AND_MONTH = re.compile(r"_20\d\d_[01]\d_")
# Canvas calls a second helper.py helper-1.py, which the notebook could no longer import.
REPEAT_SUFFIX = re.compile(r"-(\d+|[0-9a-f-]{36})(?=\.py$)")

ASSIGNMENT_HEADER = re.compile(r"(.*\S)\s*\((\d+)\)")  # Exercise 8 (1234)
TEST_STUDENT = ("Student, Test", "Test Student")
LOCKS = {"EX": "is excused", "N/A": "is not assigned this work"}
ID_COLUMNS = (
    "student",
    "last name",
    "first name",
    "id",
    "sis user id",
    "sis login id",
    "integration id",
    "root account",
    "section",
)


def read_names(names: Collection[str]) -> dict[str, Download]:
    """The names that Canvas wrote. If any shows that they only look like Canvas's, there are none."""
    matches = {}
    for name, match in matching(NAMED, names).items():
        if not re.search("[A-Z]", match["person"]):  # Canvas writes people's names in lower case
            matches[name] = match
    matches.update(matching(ANONYMOUS, names))
    if _are_lookalikes(list(matches.values())):
        return {}

    late = {_label(match) for match in matches.values() if match["late"]}
    downloads = {}
    for name, match in matches.items():
        label = _label(match)
        if label in late:
            label = replace(label, handed_in=LATE)
        downloads[name] = Download(label, REPEAT_SUFFIX.sub("", match["file"] or name))
    return downloads


def _label(match: re.Match[str]) -> Label:
    person = match["person"]
    user_id = match.groupdict().get("user_id", "")
    name = f"{person}_{user_id}" if user_id else person
    return Label(name, "canvas", lms_id=user_id, person=person)


def _are_lookalikes(matches: list[re.Match[str]]) -> bool:
    """Canvas never repeats a file's number or one student's file name. In lab_2026_08_x, the numbers are a date."""
    files = [match for match in matches if match["file_number"]]
    numbers = {match["file_number"] for match in files}
    students_files = {(_label(match), match["file"]) for match in files}
    if len(numbers) < len(files) or len(students_files) < len(files):
        return True
    return any(YEAR_AND_MONTH.search(match.string, endpos=match.start("file")) for match in files)


def is_header(line: Line, following: Line) -> bool:
    """Whether this is the header of a Canvas gradebook."""
    if not line.has("id"):
        return False
    return line.has("sis login id") or line.has("sis user id") or line.has("student", "section")


def people_in(sheet: Sheet) -> list[StudentLine]:
    """The real students: not the test student, nor "Points Possible", which has no id."""
    people = []
    for line in sheet.rows:
        user_id = without_decimals(sheet.cell(line, "id"))
        login = sheet.cell(line, "sis login id", "sis user id")
        other_id = sheet.cell(line, "sis user id", "integration id")
        student = student_on(sheet, line, login or user_id, other_id, name=sheet.cell(line, "student"))
        if user_id and student.name not in TEST_STUDENT:
            people.append(StudentLine(line, replace(student, canvas_id=user_id)))
    return people


def read_gradebook(path: Path) -> Sheet:
    """It is refused if it lacks the columns that say who is on each line."""
    return read_sheet(path, is_header, "the ID and SIS Login ID columns of a Canvas gradebook")


def places_for_marks(sheet: Sheet, column: int) -> GradebookFile:
    """Where each mark goes in that assignment's column."""
    points_possible = _points_possible(sheet, column)
    maximum = read_maximum(sheet, column, points_possible[column])
    slots = []
    for line, student in people_in(sheet):
        who = f"{student.name} (ID {student.canvas_id})"
        locked = LOCKS.get(line[column].upper(), "")
        slots.append(Slot(line, student, who, maximum, locked))
    upload_columns = columns_to_upload(sheet, ID_COLUMNS, column)
    return GradebookFile(sheet, column, slots, upload_columns, extra_lines=[points_possible], may_charge_lateness=True)


def _points_possible(sheet: Sheet, column: int) -> Line:
    """Its name may be translated, so it is found as the one row with a number but no student."""
    id_column = sheet.column("id")
    rows = [row for row in sheet.rows if not row[id_column] and re.search(r"\d", row[column])]
    if len(rows) != 1:
        raise Ex8Error(f"{sheet.path} needs one Points Possible row, with a number for {sheet.header[column]}.")
    return rows[0]

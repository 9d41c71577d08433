"""Moodle's download of submissions, and its grading worksheet.

Moodle translates the worksheet's headers. Where the English one is missing, a column is found by its place.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from ex8.english import listed
from ex8_staff.formats.lms.names import Download, matching
from ex8_staff.formats.sheets.columns import UnclearColumn
from ex8_staff.formats.sheets.gradebook import GradebookFile, Slot, read_maximum
from ex8_staff.formats.sheets.people import EMAIL_COLUMNS, StudentLine, student_on
from ex8_staff.formats.sheets.reading import read_sheet
from ex8_staff.formats.sheets.sheet import NUMBER, Line, Sheet, tidy
from ex8_staff.model.lateness import UNKNOWN, read_time
from ex8_staff.model.records import Label, Student

# Student 01_7_assignsubmission_file_ex8.ipynb, or a folder without the last part
NAME = re.compile(r"(?P<person>.*?)_(?:(?P<number>\d*)_)?assignsubmission_(?:file|onlinetext)(?:_(?P<file>.*))?")
PARTICIPANT = re.compile(r"(?P<word>[^\W\d][^\d@]*?)\s*(?P<number>\d+)")  # "Participant 7", in any language
MIN_COLUMNS = 5
IDENTITY_COLUMNS = 5  # who a line is about stands in the first few


def read_names(names: Collection[str]) -> dict[str, Download]:
    """The names that Moodle wrote. They do not say when the work came; the worksheet does."""
    downloads = {}
    for name, match in matching(NAME, names).items():
        person = match["person"]
        number = match["number"] or ""
        filed_under = f"{person}_{number}" if number else person
        label = Label(filed_under, "moodle", lms_id=number, person=person, handed_in=UNKNOWN)
        downloads[name] = Download(label, match["file"] or "")
    return downloads


def is_header(line: Line, following: Line) -> bool:
    """Whether this is the header of a grading worksheet, in any language."""
    if line.has("identifier"):
        return True
    if line.filled_cells < MIN_COLUMNS or re.search(r"\d", "".join(line.cells)):
        return False
    if not PARTICIPANT.fullmatch(following[0]):
        return False
    has_a_maximum = any(NUMBER.fullmatch(cell) for cell in following.cells)
    return has_a_maximum and _translated_time_column(line) is not None


def people_in(sheet: Sheet) -> list[StudentLine]:
    """The participants. Each one's id is their email address, or else what a download would call them."""
    name_column = _name_column(sheet)
    return [StudentLine(line, _participant_on(sheet, line, name_column)) for line in sheet.rows]


def _participant_on(sheet: Sheet, line: Line, name_column: int | None) -> Student:
    identifier = tidy(line[sheet.column("identifier") or 0])
    participant = PARTICIPANT.fullmatch(identifier)
    name = tidy(line[name_column])
    email = sheet.cell(line, *EMAIL_COLUMNS) or _email_among_first_cells(line)
    other_id = sheet.cell(line, "username", "id number")

    number = None
    name_in_downloads = ""
    if participant:
        number = participant["number"]
        if name.startswith(participant["word"]) and name.endswith(number):  # marking is blind
            name = ""
        name_in_downloads = f"{name or participant['word'].strip()}_{number}"
    student = student_on(sheet, line, email or name_in_downloads, other_id, name=name)
    return replace(student, email=email, moodle_id=number)


def _name_column(sheet: Sheet) -> int | None:
    column = sheet.column("full name", "name")
    if column is not None or sheet.column("identifier") is not None:
        return column
    # In translation, names are second. A blind worksheet has the status there, and is known by having no emails.
    has_emails = any(_email_among_first_cells(line) for line in sheet.rows)
    return 1 if has_emails else None


def _email_among_first_cells(line: Line) -> str:
    for cell in line.cells[:IDENTITY_COLUMNS]:
        if "@" in cell:
            return tidy(cell)
    return ""


def moodle_times(sheet: Sheet) -> dict[int, str]:
    """When each line's work was last changed, by line number. A line with no work has none."""
    column = sheet.column("last modified (submission)")
    if column is None:
        column = _translated_time_column(sheet.header)
    times = {}
    for line in sheet.rows:
        if re.search(r"\d", line[column]):
            times[line.number] = read_time(line[column])
    return times


def _translated_time_column(header: Line) -> int | None:
    """Two headers differ only in their brackets: "Last modified (submission)", and then "Last modified (grade)"."""
    columns_by_start: dict[str, list[int]] = {}
    for column, cell in enumerate(header.cells):
        start, bracket, _ = cell.partition("(")
        if bracket:
            columns_by_start.setdefault(start, []).append(column)
    for columns in columns_by_start.values():
        if len(columns) == 2:
            return columns[0]
    return None


def moodle_status(sheet: Sheet, line: Line) -> str:
    """What the worksheet says about a line's lateness and extension. Nothing if its headers are not in English."""
    status = line[sheet.column("status")]
    return " ".join(status.split())


def read_worksheet(path: Path, wanted_column: str | None) -> GradebookFile:
    """Where each mark goes in a grading worksheet. It is for one assignment."""
    sheet = read_sheet(path, is_header, "the Identifier column of a Moodle grading worksheet")
    column = _grade_column(sheet, wanted_column)
    maximum_column = sheet.column("maximum grade") or column + 1
    changeable_column = sheet.column("grade can be changed")
    times = moodle_times(sheet)

    slots = []
    for line, student in people_in(sheet):
        who = f"Participant {student.moodle_id}"
        if student.name:
            who = f"{student.name} ({who})"
        maximum = read_maximum(sheet, column, line[maximum_column], has_thousands=False)
        slot = Slot(line, student, who, maximum, handed_in=times.get(line.number, ""))
        if line[changeable_column].lower() == "no":
            slot.locked = "has a grade that Moodle has locked"
        slots.append(slot)
    return GradebookFile(sheet, column, slots)


def _grade_column(sheet: Sheet, wanted: str | None) -> int:
    column = sheet.column(wanted or "grade")
    if column is None and not wanted:
        column = _translated_grade_column(sheet)
    if column is None:
        headers = listed(sheet.header.cells)
        raise UnclearColumn(f"Name the column of {sheet.path} that holds the grade. It has {headers}.")
    return column


def _translated_grade_column(sheet: Sheet) -> int | None:
    """The grade stands just before the maximum, which is the same number on every line."""
    constant_columns = []
    for column in range(1, len(sheet.header.raw)):
        values = {row[column] for row in sheet.rows}
        if len(values) == 1 and NUMBER.fullmatch(values.pop()):
            constant_columns.append(column)
    if not constant_columns:
        return None
    maximum_column = constant_columns[-1]
    grade_column = maximum_column - 1
    # The grades may all be alike too. A constant column anywhere else leaves it unclear.
    return grade_column if constant_columns[0] >= grade_column else None

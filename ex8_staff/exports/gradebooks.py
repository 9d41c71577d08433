"""Reads the gradebook that an instructor has exported from their system: our column, and a place for each mark."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ex8.english import listed
from ex8.errors import Ex8Error
from ex8_staff.course.records import Student
from ex8_staff.sheets import people
from ex8_staff.sheets.reading import Line, Sheet, label, read_sheet

Pattern = re.Pattern[str]
CANVAS_ITEM = re.compile(r"(.*\S)\s*\((\d+)\)")
BRIGHTSPACE_ITEM = re.compile(r"(.*\S)\s+Points Grade\b(?:.*?Max\W*Points\W*([\d.,]+))?.*", re.IGNORECASE)
NUMBER = re.compile(r"\d+([.,]\d+)?")
CANVAS_IDENTITY = (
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


@dataclass
class Slot:
    """One student's line in the file."""

    line: Line
    student: Student
    who: str
    maximum: float | None  # None if the file does not say
    locked: str = ""  # why the cell must stay as it is
    handed_in: str = ""  # Moodle says when


@dataclass
class Target:
    sheet: Sheet
    column: int
    slots: list[Slot]
    # A system that takes every cell of an upload as a change gets only these columns, and these lines with the marked.
    columns: list[int] | None = None
    lines: list[Line] = field(default_factory=list)


def canvas(path: Path, wanted: str | None, ours: Pattern) -> Target:
    sheet = read_sheet(path, people.is_canvas, "the ID and SIS Login ID columns of a Canvas gradebook")
    column, own_id = _our_column(sheet, CANVAS_ITEM, wanted, ours), sheet.column("id")
    maxima = [row for row in sheet.rows if not row[own_id] and re.search(r"\d", row[column])]
    if len(maxima) != 1:
        raise Ex8Error(f"{path} needs one Points Possible row, with a number for {sheet.header[column]}.")
    maximum, locks = _maximum(sheet, maxima[0][column]), {"EX": "is excused", "N/A": "is not assigned this work"}
    slots = [
        Slot(line, student, f"{student.name} (ID {student.canvas_id})", maximum, locks.get(line[column].upper(), ""))
        for line, student in people.canvas_people(sheet)
    ]
    return Target(sheet, column, slots, _with_columns(sheet, column, *CANVAS_IDENTITY), maxima)


def moodle(path: Path, wanted: str | None, ours: Pattern) -> Target:
    sheet = read_sheet(path, people.is_moodle, "the Identifier column of a Moodle grading worksheet")
    rows, column = sheet.rows, sheet.column(wanted or "grade")
    if column is None and not wanted:
        # In another language, the grade is found just before the maximum, which is all one number.
        width = len(sheet.header.raw)
        constant = [i for i in range(1, width) if len({row[i] for row in rows}) == 1 and NUMBER.fullmatch(rows[0][i])]
        column = constant[-1] - 1 if constant and constant[-1] - constant[0] <= 1 else None
    if column is None:
        raise Ex8Error(
            f"Say with --column which column of {path} holds the grade. It has {listed(sheet.header.cells)}."
        )
    maximum, changeable = sheet.column("maximum grade") or column + 1, sheet.column("grade can be changed")
    times = people.moodle_times(sheet)
    slots = [
        Slot(
            line,
            student,
            f"{student.name} (Participant {student.moodle_id})" if student.name else f"Participant {student.moodle_id}",
            _maximum(sheet, line[maximum], has_thousands=False),
            "has a grade that Moodle has locked" if line[changeable].lower() == "no" else "",
            times.get(line.number, ""),
        )
        for line, student in people.moodle_people(sheet)
    ]
    return Target(sheet, column, slots)


def blackboard(path: Path, wanted: str | None, ours: Pattern) -> Target:
    sheet = read_sheet(path, people.is_blackboard, "the Username column of a Blackboard Grade Center download")
    return _by_username(
        sheet, people.BLACKBOARD_ITEM, wanted, ours, "last name", "first name", "username", "student id"
    )


def brightspace(path: Path, wanted: str | None, ours: Pattern) -> Target:
    sheet = read_sheet(path, people.is_brightspace, "the OrgDefinedId or Username column of a Brightspace export")
    target = _by_username(sheet, BRIGHTSPACE_ITEM, wanted, ours, "orgdefinedid", "username")
    last = len(sheet.header.raw) if (found := sheet.column("end-of-line indicator")) is None else found
    for line in (sheet.header, *sheet.rows):
        sheet.set(line, last, "End-of-Line Indicator" if line is sheet.header else "#")
    target.columns = [*(target.columns or []), last]
    return target


READERS: dict[str, Callable[[Path, str | None, Pattern], Target]] = {
    f.__name__: f for f in (canvas, moodle, blackboard, brightspace)
}


def _by_username(sheet: Sheet, item: Pattern, wanted: str | None, ours: Pattern, *identity: str) -> Target:
    column = _our_column(sheet, item, wanted, ours)
    stated = item.sub(r"\2", sheet.header[column], count=1)
    maximum = _maximum(sheet, stated) if stated else None
    slots = [Slot(line, student, student.id, maximum) for line, student in people.username_people(sheet)]
    return Target(sheet, column, slots, _with_columns(sheet, column, *identity))


def _our_column(sheet: Sheet, item: Pattern, wanted: str | None, ours: Pattern) -> int:
    titles = {index: match for index, cell in enumerate(sheet.header.cells) if (match := item.fullmatch(cell))}
    if wanted:
        columns = [i for i, m in titles.items() if label(wanted) in map(label, (m[0], m[1], m[item.groups] or m[1]))]
    else:
        columns = [index for index, match in titles.items() if ours.search(match[1])]
    if len(columns) != 1:
        choices = listed(f'"{match[0]}"' for match in titles.values()) or "none; create the assignment there first"
        raise Ex8Error(f"Say with --column which assignment of {sheet.path} this is. It has {choices}.")
    return columns[0]


def _with_columns(sheet: Sheet, column: int, *names: str) -> list[int]:
    return [*sorted(index for name in names if (index := sheet.column(name)) is not None), column]


def _maximum(sheet: Sheet, text: str, has_thousands: bool = True) -> float:
    """Where thousands are marked off, "1,000" could be one or a thousand."""
    decimals = r"\d{1,2}|\d{4,}" if has_thousands else r"\d+"
    match = re.fullmatch(rf"(\d+|\d{{1,3}}(?:[., ]\d{{3}})+(?=[.,]))(?:[.,]({decimals}))?", text)
    value = float(f"{re.sub(r'[., ]', '', match[1])}.{match[2] or 0}") if match else 0
    if re.fullmatch(r"\d([.,]\d+)?E\+0\d", text):  # a spreadsheet's scientific format
        value = float(text.replace(",", "."))
    if not value:
        raise Ex8Error(f"{sheet.path}: the maximum is {text!r}, which is not clearly a number above 0.")
    return value

"""A gradebook that an instructor has exported from their LMS: the assignment's column, and a place for each mark."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.formats.sheets.columns import Pattern
from ex8_staff.formats.sheets.people import people_by_username
from ex8_staff.formats.sheets.sheet import Line, Sheet
from ex8_staff.model.records import Student

SCIENTIFIC = re.compile(r"\d([.,]\d+)?E\+0\d")  # as a spreadsheet may save a number


@dataclass
class Slot:
    """Where one student's mark goes."""

    line: Line
    student: Student
    who: str  # what to call them in a message
    maximum: float | None  # None if the file does not say
    locked: str = ""  # why the cell must stay as it is
    handed_in: str = ""  # Moodle says when


@dataclass
class GradebookFile:
    """The places for one assignment's marks."""

    sheet: Sheet
    column: int  # that gets the marks
    slots: list[Slot]
    # Some systems take every cell of an upload as a change, so their upload holds only what it must.
    upload_columns: list[int] | None = None  # None for the whole file
    extra_lines: list[Line] = field(default_factory=list)  # that it needs besides the header and the marks
    may_charge_lateness: bool = False  # whether the system can apply a late policy of its own to imported marks


@dataclass(frozen=True)
class GradebookFormat:
    """How to read one system's gradebook, which has a column for each assignment."""

    read: Callable[[Path], Sheet]
    assignment_header: Pattern
    places: Callable[[Sheet, int], GradebookFile]  # for the marks of one column


def columns_to_upload(sheet: Sheet, id_columns: tuple[str, ...], mark_column: int) -> list[int]:
    """Those of the `id_columns` that the sheet has, in its order, and then the marks."""
    columns = []
    for name in id_columns:
        column = sheet.column(name)
        if column is not None:
            columns.append(column)
    return [*sorted(columns), mark_column]


def slots_by_username(sheet: Sheet, column: int, header_form: Pattern) -> list[Slot]:
    """For Blackboard and Brightspace, whose header may state the maximum: the second group of `header_form`."""
    stated = header_form.sub(r"\2", sheet.header[column], count=1)
    maximum = read_maximum(sheet, column, stated) if stated else None
    return [Slot(line, student, student.id, maximum) for line, student in people_by_username(sheet)]


def read_maximum(sheet: Sheet, column: int, text: str, has_thousands: bool = True) -> float:
    """That column's full marks. Where thousands are marked off, "1,000" could be 1 or 1000, and is refused."""
    whole_part = r"\d+|\d{1,3}(?:[., ]\d{3})+(?=[.,])"
    decimals = r"\d{1,2}|\d{4,}" if has_thousands else r"\d+"
    number = re.fullmatch(f"(?P<whole>{whole_part})(?:[.,](?P<decimals>{decimals}))?", text)

    maximum = 0.0
    if SCIENTIFIC.fullmatch(text):
        maximum = float(text.replace(",", "."))
    elif number:
        digits = re.sub(r"[., ]", "", number["whole"])
        maximum = float(f"{digits}.{number['decimals'] or 0}")
    if not maximum:
        header = sheet.header[column]
        raise Ex8Error(f"{sheet.path}: the maximum for {header} is {text!r}, which is not clearly a number above 0.")
    return maximum

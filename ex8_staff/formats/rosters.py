"""Reads a roster's file."""

import re
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path

from ex8.english import clipped
from ex8.errors import Ex8Error
from ex8_staff.formats.lms.moodle import moodle_status, moodle_times
from ex8_staff.formats.lms.systems import is_roster, people_in
from ex8_staff.formats.sheets.people import NOT_CALCULATED, has_groups
from ex8_staff.formats.sheets.reading import read_sheet_or_workbook
from ex8_staff.model.records import Student, WorksheetLine

MAX_ID = 200
ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")
FORMULA_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!")


@dataclass
class RosterFile:
    """What a roster's file says."""

    people: list[Student]
    worksheet: dict[Student, WorksheetLine] = field(default_factory=dict)  # if it is Moodle's grading worksheet
    has_groups: bool = False  # whether it has a column for them, so that a blank means "in no group"

    @property
    def is_for_one_assignment(self) -> bool:
        """Groups, and Moodle's numbers and times, differ from one assignment to the next."""
        return self.has_groups or bool(self.worksheet)


def checked_section(typed: str) -> str:
    """As it is put before an id."""
    if not typed.isprintable() or len(typed) > 100:
        raise Ex8Error("A section must have a short, plain name.")
    return typed.strip(" /")


def read_roster_file(path: Path, section: str = "") -> RosterFile:
    """A `section` is put before each id."""
    sheet = read_sheet_or_workbook(path, is_roster, "a column called student, and is not a gradebook that we know")
    by_line = {line.number: person for line, person in people_in(sheet)}
    _check(path, by_line)
    if section:
        for number, person in by_line.items():
            by_line[number] = replace(person, id=f"{section}/{person.id}", section=section)

    roster = RosterFile(list(dict.fromkeys(by_line.values())), has_groups=has_groups(sheet))
    if any(person.moodle_id for person in roster.people):
        times = moodle_times(sheet)
        for line in sheet.rows:
            student = by_line[line.number]
            if student.moodle_id:
                time = times.get(line.number, "")
                status = clipped(moodle_status(sheet, line))
                roster.worksheet[student] = WorksheetLine(student.id, student.moodle_id, time, status)
    return roster


def _check(path: Path, by_line: dict[int, Student]) -> None:
    if not by_line:
        raise Ex8Error(f"{path} lists no students.")
    first_lines: dict[str, int] = {}  # by each id and number
    for number, person in by_line.items():
        place = f"{path}, line {number}"
        if not person.id:
            raise Ex8Error(f"{place}: the student's id is empty.")
        if len(person.id) > MAX_ID or not person.id.isprintable():
            raise Ex8Error(f"{place}: the student's id is too long or spans lines. Is a quote left open?")
        if ROUNDED_NUMBER.fullmatch(person.id):
            raise Ex8Error(f"{place}: a spreadsheet has rounded the id to {person.id}. Format that column as text.")
        _check_formulas(place, person)
        for key in _ids_and_numbers(person):
            first_line = first_lines.setdefault(key.casefold(), number)
            if by_line[first_line] != person:
                raise Ex8Error(f"{place}: {key} is also on line {first_line}, with other details.")


def _check_formulas(place: str, person: Student) -> None:
    """Everyone whose lookup failed would otherwise be in one group, called #N/A."""
    if NOT_CALCULATED in astuple(person):
        raise Ex8Error(f"{place}: a formula has no saved value. Open the file in a spreadsheet, and save it again.")
    for what, cell in (("id", person.id), ("group", person.group), ("section", person.section)):
        if cell in FORMULA_ERRORS:
            raise Ex8Error(f"{place}: the student's {what} is {cell}, from a formula that failed.")


def _ids_and_numbers(person: Student) -> list[str]:
    keys = [person.id]
    if person.canvas_id:
        keys.append(f"Canvas id {person.canvas_id}")
    if person.moodle_id:
        keys.append(f"participant {person.moodle_id}")
    return keys

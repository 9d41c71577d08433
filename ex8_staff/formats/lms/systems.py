"""Tells which LMS a file came from, and hands it to that system's module."""

from collections.abc import Callable, Collection

from ex8_staff.formats.lms import blackboard, brightspace, canvas, moodle
from ex8_staff.formats.lms.names import Download
from ex8_staff.formats.sheets.gradebook import GradebookFormat
from ex8_staff.formats.sheets.people import StudentLine, is_plain_header, people_by_username, plain_people
from ex8_staff.formats.sheets.sheet import Line, Sheet

# Moodle is not among them: its worksheet is for one assignment.
GRADEBOOK_FORMATS = {
    "canvas": GradebookFormat(canvas.read_gradebook, canvas.ASSIGNMENT_HEADER, canvas.places_for_marks),
    "blackboard": GradebookFormat(blackboard.read_gradebook, blackboard.ASSIGNMENT_HEADER, blackboard.places_for_marks),
    "brightspace": GradebookFormat(
        brightspace.read_gradebook, brightspace.ASSIGNMENT_HEADER, brightspace.places_for_marks
    ),
}


def read_names(names: Collection[str], load: Callable[[str], bytes]) -> dict[str, Download]:
    """Those of one folder's names that an LMS wrote. `load` gives a file's content by its name."""
    readings = [
        moodle.read_names(names),
        blackboard.read_names(names, load),
        brightspace.read_names(names),
        canvas.read_names(names),
    ]
    # A student chooses the end of a name, and can make it fit two systems. The system that fits most names wins.
    downloads: dict[str, Download] = {}
    for reading in sorted(readings, key=len, reverse=True):
        downloads = reading | downloads
    return downloads


def is_roster(line: Line, following: Line) -> bool:
    """Whether this is the header of any list of students. Blackboard's passes as a plain one."""
    return (
        is_plain_header(line)
        or canvas.is_header(line, following)
        or moodle.is_header(line, following)
        or brightspace.is_header(line, following)
    )


def people_in(sheet: Sheet) -> list[StudentLine]:
    """The students in a roster or in any system's gradebook."""
    header = sheet.header
    first_row = sheet.rows[0] if sheet.rows else header
    if canvas.is_header(header, first_row):
        return canvas.people_in(sheet)
    if blackboard.is_header(header, first_row) or brightspace.is_header(header, first_row):
        return people_by_username(sheet)
    if sheet.column("student", "student id") is None and moodle.is_header(header, first_row):
        return moodle.people_in(sheet)
    return plain_people(sheet)

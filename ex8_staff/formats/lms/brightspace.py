"""Brightspace's download of submissions, and its export of grades."""

import re
from collections.abc import Collection
from pathlib import Path

from ex8_staff.formats.lms.names import Download, matching
from ex8_staff.formats.sheets.gradebook import (
    GradebookFile,
    columns_to_upload,
    slots_by_username,
)
from ex8_staff.formats.sheets.reading import read_sheet
from ex8_staff.formats.sheets.sheet import Line, Sheet, label
from ex8_staff.model.lateness import read_time
from ex8_staff.model.records import Label

# 101-55 - Student 01 - Mar 1, 2026 930 AM - ex8.ipynb, or a folder without the last part
NAME = re.compile(
    r"(?P<user_id>\d+)-\d+ - (?P<person>.+?) - (?P<day>[^-]*\d{4}[^-]*?) (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)"
    r"(?P<am_or_pm> ?[AP]M)?(?: - (?P<file>.+))?"
)
# Exercise 8 Points Grade <Numeric MaxPoints:100>
ASSIGNMENT_HEADER = re.compile(r"(.*\S)\s+Points Grade\b(?:.*?Max\W*Points\W*([\d.,]+))?.*", re.IGNORECASE)
ID_COLUMNS = ("orgdefinedid", "username")
END_OF_LINE = "End-of-Line Indicator"


def read_names(names: Collection[str]) -> dict[str, Download]:
    """The names that Brightspace wrote."""
    downloads = {}
    for name, match in matching(NAME, names).items():
        person = match["person"]
        user_id = match["user_id"]
        time = read_time(f"{match['day']} {match['hour']}:{match['minute']}{match['am_or_pm'] or ''}")
        label = Label(f"{person}_{user_id}", "brightspace", lms_id=user_id, person=person, handed_in=time)
        downloads[name] = Download(label, match["file"] or "")
    return downloads


def is_header(line: Line, following: Line) -> bool:
    """Whether this is the header of an export of grades."""
    return line.has("orgdefinedid") or line.has("username", END_OF_LINE)


def read_gradebook(path: Path) -> Sheet:
    """It is refused if it lacks the columns that say who is on each line."""
    return read_sheet(path, is_header, "the OrgDefinedId or Username column of a Brightspace export")


def places_for_marks(sheet: Sheet, column: int) -> GradebookFile:
    """Where each mark goes in that assignment's column."""
    slots = slots_by_username(sheet, column, ASSIGNMENT_HEADER)
    upload_columns = columns_to_upload(sheet, ID_COLUMNS, column)
    upload_columns.append(_fill_end_of_line_column(sheet))
    return GradebookFile(sheet, column, slots, upload_columns)


def _fill_end_of_line_column(sheet: Sheet) -> int:
    """Brightspace needs this column in an upload, so it is added if it is missing."""
    column = len(sheet.header.raw)
    if sheet.header.has(END_OF_LINE):
        column = sheet.header.labels.index(label(END_OF_LINE))
    for line in sheet.rows:
        sheet.set(line, column, "#")
    sheet.set(sheet.header, column, END_OF_LINE)
    return column

"""Blackboard's download of submissions, and its Grade Center."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

from ex8_staff.decoding import decode
from ex8_staff.formats.lms.names import Download, matching
from ex8_staff.formats.sheets.gradebook import (
    GradebookFile,
    columns_to_upload,
    slots_by_username,
)
from ex8_staff.formats.sheets.reading import read_sheet
from ex8_staff.formats.sheets.sheet import Line, Sheet
from ex8_staff.model.lateness import read_time
from ex8_staff.model.records import Label
from ex8_staff.textfiles import shown

# Exercise 8_student-01_attempt_2026-03-01-09-30-00_ex8.ipynb. The attempt's receipt ends in .txt after the time.
NAME = re.compile(
    r"(?P<title_and_username>.+?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<time>\d\d-\d\d-\d\d)(?:\.txt|_(?P<file>.+))"
)
# A receipt starts "Name: Student 01 (student-01)".
RECEIPT = re.compile(r"[^:\n]+: *(?P<person>.*?) *\((?P<username>[^()\n]+)\)\s*$", re.MULTILINE)
RECEIPT_BYTES = 2000
MAX_NAME = 200

# Exercise 8 [Total Pts: 100 Score] |1234
ASSIGNMENT_HEADER = re.compile(r"(.*?)\s*(?:\[[^\]]*?:\D*([\d.,]+)[^\]]*\])?\s*\|(\d+)")
ID_COLUMNS = ("last name", "first name", "username", "student id")


def read_names(names: Collection[str], load: Callable[[str], bytes]) -> dict[str, Download]:
    """The names that Blackboard wrote. A title and a username may both hold underscores; receipts tell them apart."""
    matches = matching(NAME, names)
    people_by_username = {}
    titles = set()  # each with the underscore that follows it
    for name, match in matches.items():
        if match["file"]:
            continue
        receipt = RECEIPT.match(decode(load(name)[:RECEIPT_BYTES]).text)
        if receipt and match["title_and_username"].endswith(f"_{receipt['username']}"):
            people_by_username[receipt["username"]] = shown(receipt["person"][:MAX_NAME])
            titles.add(match["title_and_username"].removesuffix(receipt["username"]))

    downloads = {}
    for name, match in matches.items():
        username = _username(match["title_and_username"], titles)
        person = people_by_username.get(username, "")
        time = read_time(f"{match['day']} {match['time'].replace('-', ':')}")
        label = Label(username, "blackboard", lms_id=username, person=person, handed_in=time)
        downloads[name] = Download(label, match["file"])
    return downloads


def _username(title_and_username: str, titles: set[str]) -> str:
    """If it is unclear where the title ends, both together serve as the username."""
    fitting = [title for title in titles if title_and_username.startswith(title)]
    if fitting:
        return title_and_username.removeprefix(max(fitting, key=len))
    if title_and_username.count("_") == 1:
        return title_and_username.partition("_")[2]
    return title_and_username


def is_header(line: Line, following: Line) -> bool:
    """Whether this is the header of a Grade Center download."""
    has_assignments = any(ASSIGNMENT_HEADER.fullmatch(cell) for cell in line.cells)
    return line.has("username") and (has_assignments or line.has("last access", "availability"))


def read_gradebook(path: Path) -> Sheet:
    """It is refused if it lacks the columns that say who is on each line."""
    return read_sheet(path, is_header, "the Username column of a Blackboard Grade Center download")


def places_for_marks(sheet: Sheet, column: int) -> GradebookFile:
    """Where each mark goes in that assignment's column."""
    slots = slots_by_username(sheet, column, ASSIGNMENT_HEADER)
    return GradebookFile(sheet, column, slots, columns_to_upload(sheet, ID_COLUMNS, column))

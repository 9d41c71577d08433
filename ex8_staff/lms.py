"""Recognises Canvas gradebooks and Moodle worksheets, which serve both as rosters and as places for marks."""

import re

from ex8_staff.sheets import Line

# Moodle translates the word, and the headers. An identifier is the word and a number.
PARTICIPANT = re.compile(r"[^\W\d][^\d@]*?(\d+)")
MIN_WORKSHEET_COLUMNS = 7


def is_canvas_header(line: Line, following: Line) -> bool:
    labels = set(line.labels)
    return "id" in labels and bool(labels & {"sisloginid", "sisuserid"} or {"student", "section"} <= labels)


def is_worksheet_header(line: Line, following: Line) -> bool:
    if "identifier" in line.labels:
        return True
    cells = following.cells
    has_maximum = any(re.fullmatch(r"\d+[.,]\d\d", cell) for cell in cells)
    wide = sum(map(bool, line.cells)) >= MIN_WORKSHEET_COLUMNS
    return wide and has_maximum and participant(following[0]) is not None and not re.search(r"\d", "".join(line.cells))


def participant(identifier: str) -> str | None:
    match = PARTICIPANT.fullmatch(identifier)
    return match[1] if match else None


def canvas_number(cell: str) -> str:
    """The ID column has gaps, so data tools often save 101 as 101.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)

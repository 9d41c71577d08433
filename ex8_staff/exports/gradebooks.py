"""Fills in a Canvas gradebook or a Moodle worksheet that the instructor has exported."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from ex8.errors import Ex8Error
from ex8.words import listed
from ex8_staff.course.gradebook import Row
from ex8_staff.exports.outcome import Outcome
from ex8_staff.lms import canvas_number, is_canvas_header, is_worksheet_header, participant
from ex8_staff.sheets import Line, Sheet, label, read_sheet

ASSIGNMENT = re.compile(r"(.*\S)\s*\((\d+)\)")
OUR_TITLE = re.compile(r"\bex(ercise)?[ _-]?0?8\b", re.IGNORECASE)
NUMBER = re.compile(r"\d+([.,]\d+)?")


@dataclass
class Slot:
    """One student's line in the file."""

    line: Line
    who: str
    lms_id: str | None
    other_ids: set[str]
    maximum: str
    locked: str = ""  # why the cell must stay as it is


@dataclass
class Target:
    sheet: Sheet
    column: int
    id_kind: str
    slots: list[Slot]


def canvas_gradebook(path: Path, wanted: str | None) -> Target:
    sheet = read_sheet(path, is_canvas_header, "the ID and SIS Login ID columns of a Canvas gradebook")
    titles = {index: match for index, cell in enumerate(sheet.header.cells) if (match := ASSIGNMENT.fullmatch(cell))}
    if wanted:
        columns = [index for index, match in titles.items() if label(wanted) in map(label, (match[0], *match.groups()))]
    else:
        columns = [index for index, match in titles.items() if OUR_TITLE.search(match[1]) or len(titles) == 1]
    if len(columns) != 1:
        choices = listed(f'"{match[0]}"' for match in titles.values()) or "none; create the assignment in Canvas first"
        raise Ex8Error(f"Say with --column which assignment of {path} this is. It has {choices}.")
    column, own_id = columns[0], sheet.column("id")
    other_ids = [own_id, *(sheet.column(name) for name in ("sis user id", "sis login id", "integration id"))]
    maxima = [row[column] for row in sheet.rows if not row[own_id] and re.search(r"\d", row[column])]
    if len(maxima) != 1:
        raise Ex8Error(f"{path} needs one Points Possible row, with a number for {sheet.header[column]}.")
    locks = {"EX": "is excused", "N/A": "is not assigned this work"}
    slots = [
        Slot(
            row,
            f"{row[0]} (ID {row[own_id]})",
            canvas_number(row[own_id]),
            {row[i] for i in other_ids},
            maxima[0],
            locks.get(row[column].upper(), ""),
        )
        for row in sheet.rows
        if row[own_id]
    ]
    return Target(sheet, column, "canvas_id", slots)


def moodle_worksheet(path: Path, wanted: str | None) -> Target:
    sheet = read_sheet(path, is_worksheet_header, "the Identifier column of a Moodle grading worksheet")
    rows = sheet.rows
    column = sheet.column(wanted or "grade")
    if column is None and not wanted:
        # In another language, the grade is found just before the maximum, which is all one number.
        constant = [
            i
            for i in range(1, len(sheet.header.raw))
            if len({row[i] for row in rows}) == 1 and NUMBER.fullmatch(rows[0][i])
        ]
        column = constant[-1] - 1 if constant and constant[-1] - constant[0] <= 1 else None
    if column is None:
        raise Ex8Error(
            f"Say with --column which column of {path} holds the grade. It has {listed(sheet.header.cells)}."
        )
    maximum, changeable = sheet.column("maximum grade") or column + 1, sheet.column("grade can be changed")
    identifier, other_ids = (
        sheet.column("identifier") or 0,
        [sheet.column(name) for name in ("email address", "id number", "username")],
    )
    slots = [
        Slot(
            row,
            f"{row[identifier + 1]} ({row[identifier]})",
            participant(row[identifier]),
            {row[i] for i in other_ids} | {cell for cell in row.cells[:5] if "@" in cell},
            row[maximum],
            "has a grade that Moodle has locked" if row[changeable].lower() == "no" else "",
        )
        for row in rows
    ]
    return Target(sheet, column, "moodle_id", slots)


def fill(target: Target, rows: list[Row], full_marks: float) -> Outcome:
    sheet, column, outcome = target.sheet, target.column, Outcome()
    matches = _matches(target, rows)
    claims = Counter(index for found in matches for index in found)
    contested = {index for found in matches if len(found) > 1 for index in found} | {
        i for i, n in claims.items() if n > 1
    }
    numbers = [
        cell for slot in target.slots for cell in (slot.maximum, *slot.line.cells[column:]) if NUMBER.fullmatch(cell)
    ]
    decimal = next((mark for cell in numbers for mark in ",." if mark in cell), "," if sheet.separator == ";" else ".")

    for row, found in zip(rows, matches, strict=True):
        slots = [target.slots[index] for index in sorted(found)]
        if not found:
            outcome.remarks.append(f"Not in the file: {row.student.id}.")
        elif found & contested:
            outcome.remarks.append(
                f"Ambiguous, so left as it was: {row.student.id} and the line of {listed(s.who for s in slots)}."
            )
        elif slots[0].locked:
            outcome.remarks.append(f"Left as it was: {row.student.id} {slots[0].locked}.")
        elif not outcome.holds_back(row):
            [slot] = slots
            mark = f"{(row.total or 0) / full_marks * _maximum(sheet, slot):.2f}"
            if (before := slot.line[column]) and not (
                NUMBER.fullmatch(before) and float(before.replace(",", ".")) == float(mark)
            ):
                outcome.remarks.append(f"Replaced: {row.student.id} had {before}, and now has {mark}.")
            sheet.set(slot.line, column, mark.replace(".", decimal))
            outcome.written += 1
    outcome.remarks += [
        f"Not in the course: {slot.who}." for index, slot in enumerate(target.slots) if not claims[index]
    ]
    return outcome


def _matches(target: Target, rows: list[Row]) -> list[set[int]]:
    """For each student, the lines that carry one of their ids. Names are never compared."""
    by_lms_id, by_other_id = defaultdict(set), defaultdict(set)
    for index, slot in enumerate(target.slots):
        by_lms_id[slot.lms_id].add(index)
        for other in slot.other_ids - {""}:
            by_other_id[other.casefold()].add(index)
    return [
        by_lms_id[lms_id]
        if (lms_id := getattr(row.student, target.id_kind))
        else by_other_id[row.student.id.casefold()] | by_other_id[row.student.email.casefold()]
        for row in rows
    ]


def _maximum(sheet: Sheet, slot: Slot) -> float:
    # Both systems write two decimals. "1,000" alone could be one or a thousand.
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[., ]\d{3})+(?=[.,]))(?:[.,](\d{1,2}|\d{4,}))?", slot.maximum)
    value = float(f"{re.sub(r'[., ]', '', match[1])}.{match[2] or 0}") if match else 0
    if not value:
        raise Ex8Error(
            f"{sheet.path}: the maximum for {slot.who} is {slot.maximum!r}, which is not clearly a number above 0."
        )
    return value

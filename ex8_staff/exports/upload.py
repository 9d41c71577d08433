"""Puts each settled mark on its student's line of a gradebook."""

from collections import Counter
from dataclasses import replace

from ex8.english import listed
from ex8_staff.course.gradebook import Row
from ex8_staff.course.matching import Directory
from ex8_staff.course.records import Label, Student
from ex8_staff.exports.gradebooks import NUMBER, Slot, Target
from ex8_staff.exports.tally import Tally


def fill(target: Target, rows: list[Row], full_marks: float, section: str) -> tuple[bytes, Tally]:
    sheet, column, tally = target.sheet, target.column, Tally()
    slots: dict[Student, list[Slot]] = {}
    for slot in target.slots:
        slots.setdefault(slot.student, []).append(slot)
    directory = Directory(slots)
    matches = [_lines_of(row, directory, section) for row in rows]
    claims = Counter(student for found, _ in matches for student in found)
    cells = [cell for line in (*target.lines, *(s.line for s in target.slots)) for cell in line.cells[column:]]
    marks = (mark for cell in filter(NUMBER.fullmatch, cells) for mark in ",." if mark in cell)
    decimal, marked = next(marks, "," if sheet.separator == ";" else "."), []

    for row, (found, is_group) in zip(rows, matches, strict=True):
        own = [slot for student in found for slot in slots[student]]
        if not own:
            tally.remarks.append(f"Not in the file: {row.student.id}.")
        elif any(claims[student] > 1 for student in found) or (len(own) > 1 and not is_group):
            lines = listed(slot.who for slot in own)
            tally.remarks.append(f"Ambiguous, so left as it was: {row.student.id} and the line of {lines}.")
        elif not tally.holds_back(row):
            for slot in own:
                if why := slot.locked or _out_of_date(row, slot):
                    tally.remarks.append(f"Left as it was: {row.student.id} {why}.")
                    continue
                before, mark = (
                    slot.line[column],
                    f"{(row.mark.total or 0) / full_marks * (slot.maximum or full_marks):.2f}",
                )
                if NUMBER.fullmatch(before) and float(before.replace(",", ".")) != float(mark):
                    tally.remarks.append(f"Replaced: {row.student.id} had {before}, and now has {mark}.")
                sheet.set(slot.line, column, mark.replace(".", decimal))
                marked.append(slot.line)
    tally.written = len(marked)
    tally.remarks += [f"Not in the course: {slot.who}." for slot in target.slots if not claims[slot.student]]
    if not claims:
        tally.remarks.append("No id matched. Run ex8 roster on this file, or name its section with --section.")
    if any(slot.maximum is None for slot in target.slots):
        tally.remarks.append(f"The file gives no maximum, so the marks are out of {full_marks:g}.")
    if target.columns is None:
        return sheet.to_bytes(), tally
    return sheet.to_bytes(
        [sheet.header, *target.lines, *sorted(marked, key=lambda line: line.number)], target.columns
    ), tally


def _out_of_date(row: Row, slot: Slot) -> str:
    """Whether this worksheet says something else than the one that the row's Moodle work was marked with."""
    labels = [entry.submission.label for entry in row.entries if entry.submission.label.route == "moodle"]
    if not (labels and row.student.enrolled and slot.student.moodle_id):
        return ""
    is_another = row.student.moodle_id not in (None, slot.student.moodle_id)
    is_newer = row.deadline and slot.handed_in and row.worksheet_times and slot.handed_in not in row.worksheet_times
    return "has another number or time in this worksheet; run ex8 roster on it first" if is_another or is_newer else ""


def _lines_of(row: Row, directory: Directory, section: str) -> tuple[list[Student], bool]:
    """Those that carry one of the student's ids, and whether the row is a whole group's."""
    student = replace(row.student, id=row.id_within(section))
    has = directory.systems
    if student.canvas_id and "canvas" in has:
        return directory.by_number("canvas", student.canvas_id), False
    labels = [entry.submission.label for entry in row.entries if entry.submission.label.name == row.student.id]
    if numbered := [
        label for label in labels if label.route in (*has, "brightspace") and label.lms_id and not student.enrolled
    ]:
        return directory.owners(replace(numbered[0], person=numbered[0].person or student.name)), True
    found = [other for name in (student.id, student.email) if name for other in directory.by_any_id(name)]
    found = found or (directory.by_any_id(student.other_id) if student.other_id else [])
    if not found and student.moodle_id:
        return directory.owners(Label(student.id, "moodle", student.moodle_id, student.name)), not student.enrolled
    return list(dict.fromkeys(found)), False

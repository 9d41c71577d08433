"""Puts each settled mark on its student's line of a gradebook."""

from collections import Counter
from dataclasses import dataclass, replace

from ex8.english import listed
from ex8_staff.exports.tally import Tally
from ex8_staff.formats.sheets.gradebook import GradebookFile, Slot
from ex8_staff.formats.sheets.sheet import NUMBER, Line
from ex8_staff.marks.matching import Directory
from ex8_staff.marks.rows import Row
from ex8_staff.model.records import Label, Student


@dataclass
class _Match:
    """The people in the file whom one row of the course belongs to."""

    row: Row
    people: list[Student]
    may_be_a_group: bool = False


def fill(gradebook: GradebookFile, rows: list[Row], full_marks: float, section: str) -> tuple[bytes, Tally]:
    """The file to upload, and an account of the marks that were written and left out."""
    tally = Tally()
    slots_by_person: dict[Student, list[Slot]] = {}
    for slot in gradebook.slots:
        slots_by_person.setdefault(slot.student, []).append(slot)
    directory = Directory(slots_by_person)
    matches = [_match(row, directory, section) for row in rows]
    rows_per_person: Counter[Student] = Counter()
    for match in matches:
        rows_per_person.update(match.people)

    writer = _MarkWriter(gradebook, full_marks, tally)
    for match in matches:
        student = match.row.student.id
        slots = []
        for person in match.people:
            slots += slots_by_person[person]
        shares_a_line = any(rows_per_person[person] > 1 for person in match.people)
        if not slots:
            tally.remarks.append(f"Not in the file: {student}.")
        elif shares_a_line or (len(slots) > 1 and not match.may_be_a_group):
            lines = listed(slot.who for slot in slots)
            tally.remarks.append(f"Ambiguous, so left as it was: {student} and the line of {lines}.")
        elif not tally.holds_back(match.row):
            for slot in slots:
                writer.write(match.row, slot)

    tally.remarks += _remarks_on_the_file(gradebook, set(rows_per_person), full_marks)
    return writer.upload(), tally


class _MarkWriter:
    """Writes marks on the gradebook's scale, and in its style of numbers."""

    def __init__(self, gradebook: GradebookFile, full_marks: float, tally: Tally) -> None:
        self._gradebook = gradebook
        self._full_marks = full_marks
        self._tally = tally
        self._decimal_sign = _decimal_sign(gradebook)
        self._marked_lines: list[Line] = []

    def write(self, row: Row, slot: Slot) -> None:
        """Sets one cell, or says why it must stay as it is."""
        student = row.student.id
        why_not = slot.locked
        if not why_not and _is_another_worksheet(row, slot):
            why_not = "has another number or time in this worksheet; run ex8 roster on it first"
        if why_not:
            self._tally.remarks.append(f"Left as it was: {student} {why_not}.")
            return

        share = (row.mark.total or 0) / self._full_marks
        mark = f"{share * (slot.maximum or self._full_marks):.2f}"
        column = self._gradebook.column
        before = slot.line[column]
        if NUMBER.fullmatch(before) and float(before.replace(",", ".")) != float(mark):
            self._tally.remarks.append(f"Replaced: {student} had {before}, and now has {mark}.")
        self._gradebook.sheet.set(slot.line, column, mark.replace(".", self._decimal_sign))
        self._marked_lines.append(slot.line)
        self._tally.written += 1

    def upload(self) -> bytes:
        """The file, with the marks written so far."""
        sheet = self._gradebook.sheet
        if self._gradebook.upload_columns is None:
            return sheet.to_bytes()
        marked = sorted(self._marked_lines, key=lambda line: line.number)
        lines = [sheet.header, *self._gradebook.extra_lines, *marked]
        return sheet.extract(lines, self._gradebook.upload_columns)


def _decimal_sign(gradebook: GradebookFile) -> str:
    """The one that the file's marks use. If none has any, semicolons between cells mean a decimal comma."""
    student_lines = [slot.line for slot in gradebook.slots]
    for line in gradebook.extra_lines + student_lines:
        for cell in line.cells[gradebook.column :]:
            if NUMBER.fullmatch(cell) and not cell.isdecimal():
                return "," if "," in cell else "."
    return "," if gradebook.sheet.separator == ";" else "."


def _remarks_on_the_file(gradebook: GradebookFile, matched: set[Student], full_marks: float) -> list[str]:
    remarks = []
    for slot in gradebook.slots:
        if slot.student not in matched:
            remarks.append(f"Not in the course: {slot.who}.")
    if not matched:
        remarks.append("No id matched. Run ex8 roster on this file, or name its section with --section.")
    if any(slot.maximum is None for slot in gradebook.slots):
        remarks.append(f"The file gives no maximum, so the marks are out of {full_marks:g}.")
    return remarks


def _is_another_worksheet(row: Row, slot: Slot) -> bool:
    """Whether this worksheet disagrees with the one that the row's Moodle work was marked with."""
    has_moodle_work = any(hand_in.submission.label.route == "moodle" for hand_in in row.hand_ins)
    if not (has_moodle_work and row.student.enrolled and slot.student.moodle_id):
        return False
    if row.student.moodle_id not in (None, slot.student.moodle_id):
        return True
    if row.deadline and slot.handed_in and row.worksheet_times:
        return slot.handed_in not in row.worksheet_times
    return False


def _match(row: Row, directory: Directory, section: str) -> _Match:
    """Looks for the student in the file by each of their ids, the surest first."""
    student = replace(row.student, id=row.id_within(section))
    if student.canvas_id and "canvas" in directory.systems:
        return _Match(row, directory.by_number("canvas", student.canvas_id))

    label = _label_from_a_download(row, directory)
    if label and not student.enrolled:
        label = replace(label, person=label.person or student.name)
        return _Match(row, directory.owners(label), may_be_a_group=True)

    people = _by_typed_ids(student, directory)
    if not people and student.moodle_id:
        label = Label(student.id, "moodle", lms_id=student.moodle_id, person=student.name)
        return _Match(row, directory.owners(label), may_be_a_group=not student.enrolled)
    return _Match(row, people)


def _label_from_a_download(row: Row, directory: Directory) -> Label | None:
    """The label that gave the row its name, if it has an LMS id that can be looked up in this file."""
    routes = (*directory.systems, "brightspace")
    for hand_in in row.hand_ins:
        label = hand_in.submission.label
        if label.name == row.student.id and label.route in routes and label.lms_id:
            return label
    return None


def _by_typed_ids(student: Student, directory: Directory) -> list[Student]:
    people = []
    for typed_id in (student.id, student.email):
        if typed_id:
            people += directory.by_any_id(typed_id)
    if not people and student.other_id:
        people = directory.by_any_id(student.other_id)
    return list(dict.fromkeys(people))

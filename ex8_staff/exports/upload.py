"""Puts each settled mark on its student's line of a gradebook."""

from collections import Counter
from dataclasses import dataclass, replace

from ex8.english import listed
from ex8_staff.exports.tally import Tally
from ex8_staff.formats.sheets.gradebook import GradebookFile, Slot
from ex8_staff.formats.sheets.sheet import NUMBER, Line
from ex8_staff.marks.matching import Directory
from ex8_staff.marks.rows import Row
from ex8_staff.model.lateness import LATE
from ex8_staff.model.records import Label, Student

CHARGED_TWICE = (
    "Canvas's late policy would charge those students again. If your Canvas course has one, set the penalty here to 0. "
    "If it has none, say so when you export."
)


@dataclass
class _Match:
    """The people in the file whom one row of the course belongs to."""

    row: Row
    people: list[Student]
    may_be_a_group: bool = False


class Upload:
    """The file for an LMS, as one or more columns of its sheet are filled."""

    def __init__(self, has_no_late_policy: bool = False) -> None:
        """Staff may have said that their Canvas course takes nothing off for lateness."""
        self._has_no_late_policy = has_no_late_policy
        self._writers: list[_MarkWriter] = []

    def fill(self, gradebook: GradebookFile, rows: list[Row], full_marks: float, section: str) -> Tally:
        """Write one assignment's marks. Returns an account of those that were written and left out."""
        # One file has one style of numbers.
        decimal_sign = self._writers[0].decimal_sign if self._writers else _decimal_sign(gradebook)
        may_charge = gradebook.may_charge_lateness and not self._has_no_late_policy
        writer = _MarkWriter(gradebook, full_marks, decimal_sign, may_charge)
        self._writers.append(writer)
        matched = _write_rows(writer, rows, section)
        writer.tally.remarks += _remarks_on_the_file(gradebook, matched, full_marks)
        if writer.would_charge_twice:
            writer.tally.remarks.append(CHARGED_TWICE)
        return writer.tally

    def split(self) -> "list[Upload]":
        """Into uploads that hold no cell but our marks. Columns share one if they have marks on the same lines.

        A column that the LMS has in full already is left out, so long as one remains.
        """
        with_marks = [writer for writer in self._writers if writer.marked_lines]
        writers = [writer for writer in with_marks if writer.has_news] or with_marks[:1]
        uploads: dict[frozenset[int], Upload] = {}
        for writer in writers:
            lines = frozenset(line.number for line in writer.marked_lines)
            uploads.setdefault(lines, Upload())._writers.append(writer)
        return list(uploads.values())

    @property
    def columns(self) -> list[int]:
        """Those that it has a mark in."""
        return sorted(writer.gradebook.column for writer in self._writers if writer.marked_lines)

    @property
    def marks(self) -> dict[str, str]:
        """By whom they are for, in the first column that was filled."""
        return self._writers[0].marks

    @property
    def repeated_cells(self) -> int:
        """How many cells the upload holds as they were exported, since their line has a mark in another column."""
        cells = len(self._marked_lines()) * len(self.columns)
        return cells - sum(writer.tally.written for writer in self._writers)

    def to_bytes(self) -> bytes:
        """The file, with the marks written so far."""
        first = self._writers[0].gradebook
        if first.upload_columns is None:
            return first.sheet.to_bytes()
        place = first.upload_columns.index(first.column)
        before = first.upload_columns[:place]
        after = first.upload_columns[place + 1 :]
        marks = self.columns or [first.column]
        lines = [first.sheet.header, *first.extra_lines, *self._marked_lines()]
        return first.sheet.extract(lines, before + marks + after)

    def _marked_lines(self) -> list[Line]:
        lines = {}
        for writer in self._writers:
            for line in writer.marked_lines:
                lines[line.number] = line
        return [lines[number] for number in sorted(lines)]


def _write_rows(writer: "_MarkWriter", rows: list[Row], section: str) -> set[Student]:
    """Returns the people in the file whom the rows belong to."""
    gradebook = writer.gradebook
    tally = writer.tally
    slots_by_person: dict[Student, list[Slot]] = {}
    for slot in gradebook.slots:
        slots_by_person.setdefault(slot.student, []).append(slot)
    directory = Directory(slots_by_person)
    matches = [_match(row, directory, section) for row in rows]
    rows_per_person: Counter[Student] = Counter()
    for match in matches:
        rows_per_person.update(match.people)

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
    return set(rows_per_person)


class _MarkWriter:
    """Writes marks on the gradebook's scale, and in its style of numbers."""

    def __init__(self, gradebook: GradebookFile, full_marks: float, decimal_sign: str, may_charge: bool) -> None:
        self.gradebook = gradebook
        self.decimal_sign = decimal_sign
        self.tally = Tally()
        self.marked_lines: list[Line] = []
        self.marks: dict[str, str] = {}  # by whom they are for
        self.has_news = False  # whether any differs from the cell that it replaced
        self.would_charge_twice = False
        self._full_marks = full_marks
        self._may_charge = may_charge

    def write(self, row: Row, slot: Slot) -> None:
        """Sets one cell, or says why it must stay as it is."""
        student = row.student.id
        why_not = slot.locked
        if not why_not and _is_another_worksheet(row, slot):
            why_not = "has another number or time in this worksheet; enrol from it as a roster first"
        if not why_not and self._may_charge and _is_charged_here_and_late_in_canvas(row):
            why_not = "has a late penalty here, and is late in Canvas too"
            self.would_charge_twice = True
        if why_not:
            self.tally.leave(row, why_not)
            return

        share = (row.mark.total or 0) / self._full_marks
        mark = f"{share * (slot.maximum or self._full_marks):.2f}"
        column = self.gradebook.column
        before = slot.line[column]
        if not NUMBER.fullmatch(before):
            self.has_news = True
        elif float(before.replace(",", ".")) != float(mark):
            self.has_news = True
            self.tally.remarks.append(f"Replaced: {student} had {before}, and now has {mark}.")
        self.marks[slot.who] = mark
        self.gradebook.sheet.set(slot.line, column, mark.replace(".", self.decimal_sign))
        self.marked_lines.append(slot.line)
        self.tally.written += 1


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
        remarks.append("No id matched. Enrol from this file as a roster, or name its section.")
    if any(slot.maximum is None for slot in gradebook.slots):
        remarks.append(f"The file gives no maximum, so the marks are out of {full_marks:g}.")
    return remarks


def _is_charged_here_and_late_in_canvas(row: Row) -> bool:
    """Canvas applies its own late policy to an imported mark, and its gradebook does not say whether it has one."""
    is_late_in_canvas = any(hand_in.submission.label.handed_in == LATE for hand_in in row.hand_ins)
    is_charged_here = any(hand_in.timing.least < 1 for hand_in in row.hand_ins)
    return is_late_in_canvas and is_charged_here and bool(row.mark.total)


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

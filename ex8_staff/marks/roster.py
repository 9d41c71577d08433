"""The roster as it stands, from the enrolments that have been made."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from ex8_staff.model.actions import WHOLE_COURSE, Enrolment
from ex8_staff.model.records import Student, WorksheetLine

FILLED_BY_A_MERGE = ("name", "email", "canvas_id", "other_id", "lms_sections")  # if the row that stays has none
ASSIGNMENT_FIELDS = ("group", "lms_due", "lms_due_had_passed")


@dataclass
class Roster:
    students: dict[str, Student] = field(default_factory=dict)  # by id
    worksheet_lines: list[WorksheetLine] = field(default_factory=list)
    merged_into: dict[str, str] = field(default_factory=dict)  # by the id of a row that is gone
    removed: set[str] = field(default_factory=set, compare=False)  # whom staff have ever taken off

    @property
    def active(self) -> set[str]:
        """The ids under which someone may sign in and submit.

        A merged row's id is among them. What is sent under it stays apart, in case the merge is undone.
        """
        ids = set()
        for student in self.students.values():
            if not student.withdrawn:
                ids.update(student.all_ids)
        return ids

    def current_id(self, student: str) -> str:
        """That of the row which theirs was merged into, if it was."""
        return self.merged_into.get(student, student)

    def find(self, student: str) -> Student | None:
        """By any id that their row has had."""
        return self.students.get(self.current_id(student))


def roster_from(enrolments: list[Enrolment], assignment: str = WHOLE_COURSE) -> Roster:
    """The enrolments go from old to new. With an assignment, the students have their groups and numbers for it."""
    roster = Roster()
    for enrolment in enrolments:
        if enrolment.assignment != WHOLE_COURSE:
            continue
        student = _on_the_roster(roster, enrolment.student)
        if enrolment.details.get("removed"):
            _remove(roster, student)
        elif "merged_into" in enrolment.details:
            _merge(roster, student, _on_the_roster(roster, enrolment.details["merged_into"]), enrolment.action)
        else:
            roster.students[student.id] = replace(student, **enrolment.details)
    if assignment != WHOLE_COURSE:
        for_it = _for_assignment(roster, enrolments, assignment)
        _add_assignment_fields(roster, for_it)
        _add_moodles_details(roster, for_it)
    return roster


def unmatched_students(students: Collection[Student]) -> list[Student]:
    """Those whom the LMS added, so long as any of them could be a student of the roster's under another id."""
    if not unlinked_students(students):
        return []
    return [student for student in students if student.lms == "added" and not student.withdrawn]


def unlinked_students(students: Collection[Student]) -> list[Student]:
    """Those of the roster whom no LMS user is known to be."""
    return [student for student in students if student.enrolled and not student.lms and not student.withdrawn]


def _on_the_roster(roster: Roster, student: str) -> Student:
    return roster.find(student) or Student(student)


def _remove(roster: Roster, student: Student) -> None:
    roster.students.pop(student.id, None)
    roster.removed.update(student.all_ids)
    for former in student.merged:
        del roster.merged_into[former.id]


def _merge(roster: Roster, gone: Student, kept: Student, action: int) -> None:
    if gone.id == kept.id:
        return
    details: dict[str, Any] = {name: getattr(kept, name) or getattr(gone, name) for name in FILLED_BY_A_MERGE}
    details["enrolled"] = kept.enrolled or gone.enrolled
    details["withdrawn"] = kept.withdrawn and gone.withdrawn
    details["has_left_lms"] = kept.has_left_lms and gone.has_left_lms
    if kept.lms != gone.lms:
        details["lms"] = "matched"
    # A group belongs to its section, so a roster's section comes before the LMS's.
    if gone.section and (not kept.section or (kept.lms == "added" and gone.lms != "added")):
        details["section"] = gone.section
    merged = (*kept.merged, replace(gone, merged=(), merged_at=action), *gone.merged)
    roster.students[kept.id] = replace(kept, merged=merged, **details)
    roster.students.pop(gone.id, None)
    for former in gone.all_ids:
        roster.merged_into[former] = kept.id


def _for_assignment(roster: Roster, enrolments: list[Enrolment], assignment: str) -> list[Enrolment]:
    found = []
    for enrolment in enrolments:
        if enrolment.assignment != assignment:
            continue
        if enrolment.student in roster.merged_into:
            found.append(replace(enrolment, student=roster.current_id(enrolment.student)))
        elif enrolment.student in roster.students:
            found.append(enrolment)
    return found


def _add_assignment_fields(roster: Roster, enrolments: list[Enrolment]) -> None:
    for enrolment in enrolments:
        details = {name: enrolment.details[name] for name in ASSIGNMENT_FIELDS if name in enrolment.details}
        if details:
            roster.students[enrolment.student] = replace(roster.students[enrolment.student], **details)


def _add_moodles_details(roster: Roster, enrolments: list[Enrolment]) -> None:
    numbers: dict[str, str] = {}  # by student
    holders: dict[str, str] = {}  # by number: the newest worksheet says whose it is
    lines: dict[tuple[str, str, str], WorksheetLine] = {}  # a later worksheet may have a new status for an upload
    for enrolment in enrolments:
        number = enrolment.details.get("moodle_id")
        if not number:
            continue
        numbers[enrolment.student] = number
        holders[number] = enrolment.student
        line = WorksheetLine(enrolment.student, number, enrolment.details["time"], enrolment.details["status"])
        lines[line.student, number, line.time] = line
    for student, number in numbers.items():
        if holders[number] == student:
            roster.students[student] = replace(roster.students[student], moodle_id=number)
    roster.worksheet_lines = list(lines.values())

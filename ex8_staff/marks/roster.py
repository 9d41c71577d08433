"""The roster as it stands, from the enrolments that have been made."""

from dataclasses import dataclass, field, replace

from ex8_staff.model.actions import WHOLE_COURSE, Enrolment
from ex8_staff.model.records import Student, WorksheetLine


@dataclass
class Roster:
    students: dict[str, Student] = field(default_factory=dict)  # by id
    worksheet_lines: list[WorksheetLine] = field(default_factory=list)

    @property
    def active(self) -> set[str]:
        """The ids of those who may sign in and submit."""
        return {student.id for student in self.students.values() if not student.withdrawn}


def roster_from(enrolments: list[Enrolment], assignment: str = WHOLE_COURSE) -> Roster:
    """The enrolments go from old to new. With an assignment, the students have their groups and numbers for it."""
    students: dict[str, Student] = {}
    for enrolment in enrolments:
        if enrolment.assignment != WHOLE_COURSE:
            continue
        if enrolment.details.get("removed"):
            students.pop(enrolment.student, None)
        else:
            before = students.get(enrolment.student) or Student(enrolment.student)
            students[enrolment.student] = replace(before, **enrolment.details)
    roster = Roster(students)
    if assignment != WHOLE_COURSE:
        for_it = [each for each in enrolments if each.assignment == assignment and each.student in students]
        _add_groups(roster, for_it)
        _add_moodles_details(roster, for_it)
    return roster


def _add_groups(roster: Roster, enrolments: list[Enrolment]) -> None:
    for enrolment in enrolments:
        if "group" in enrolment.details:
            student = roster.students[enrolment.student]
            roster.students[student.id] = replace(student, group=enrolment.details["group"])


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

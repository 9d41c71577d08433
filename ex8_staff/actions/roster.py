"""Reads a roster, and enrols the students in it."""

import re
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import sqlalchemy as sql

from ex8.english import clipped, counted, listed
from ex8.errors import Ex8Error
from ex8_staff.formats.lms.moodle import moodle_status, moodle_times
from ex8_staff.formats.lms.systems import is_roster, people_in
from ex8_staff.formats.sheets.people import has_groups
from ex8_staff.formats.sheets.reading import read_sheet
from ex8_staff.marks.matching import Directory, names_agree
from ex8_staff.model.records import Student, WorksheetLine
from ex8_staff.store.course import Course
from ex8_staff.store.ledger import read_sent, read_students
from ex8_staff.store.tables import lti_users, sign_ins, students, worksheet_times
from ex8_staff.store.tokens import issue_tokens

MAX_ID = 200
ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")


@dataclass
class Roster:
    """What a roster's file says."""

    people: list[Student]
    worksheet: dict[Student, WorksheetLine] = field(default_factory=dict)  # if it is Moodle's grading worksheet
    has_groups: bool = False  # whether it has a column for them, so that a blank means "in no group"


def checked_section(typed: str) -> str:
    if not typed.isprintable() or len(typed) > 100:
        raise Ex8Error("A section must have a short, plain name.")
    return typed.strip(" /")


def read_roster(path: Path, section: str = "") -> Roster:
    """A `section` is put before each id."""
    sheet = read_sheet(path, is_roster, "a column called student, and is not a gradebook that we know")
    by_line = {line.number: person for line, person in people_in(sheet)}
    _check(path, by_line)
    if section:
        for number, person in by_line.items():
            by_line[number] = replace(person, id=f"{section}/{person.id}", section=section)

    roster = Roster(list(dict.fromkeys(by_line.values())), has_groups=has_groups(sheet))
    if any(person.moodle_id for person in roster.people):
        times = moodle_times(sheet)
        for line in sheet.rows:
            student = by_line[line.number]
            if student.moodle_id:
                time = times.get(line.number, "")
                status = clipped(moodle_status(sheet, line))
                roster.worksheet[student] = WorksheetLine(student.id, student.moodle_id, time, status)
    return roster


def enrol(course: Course, roster: Roster) -> tuple[int, int]:
    """Returns how many tokens were issued, and how many earlier ones tokens.csv no longer has."""
    with course.revising() as connection:
        known = Directory(read_students(course))
        ids = _ids_in_course(known, roster.people)
        for student, person in zip(ids, roster.people, strict=True):
            _save_student(connection, replace(person, id=student), student in known.students, roster.has_groups)
            if person in roster.worksheet:
                _save_worksheet_line(connection, replace(roster.worksheet[person], student=student))
        have_tokens = {row.id for row in connection.execute(students.select()) if row.token_hash}
        new = [student for student in ids if student not in have_tokens]
        tokens = issue_tokens(connection, course.folder, new)
    return len(new), list(tokens.values()).count("")


def remove(course: Course, roster: Roster) -> str:
    """Undo a roster. Whoever has submitted to the server stays, so that no work is lost; files wait to be assigned."""
    with course.revising() as connection:
        known = Directory(read_students(course))
        ids = {_id_in_course(known, person, True) for person in roster.people} & known.students.keys()
        kept = {submission.label.name for submission in read_sent(course, list(ids))}
        gone = list(ids - kept)
        connection.execute(students.delete().where(students.c.id.in_(gone)))
        connection.execute(sign_ins.delete().where(sign_ins.c.role == "student", sign_ins.c.name.in_(gone)))
        for table in (lti_users, worksheet_times):
            connection.execute(table.delete().where(table.c.student.in_(gone)))
        issue_tokens(connection, course.folder, [])
    said = f"{counted(len(gone), 'student')} taken off."
    if kept:
        said += f" Kept, since they have submitted: {clipped(listed(sorted(kept)), 150)}."
    return said


def _check(path: Path, by_line: dict[int, Student]) -> None:
    if not by_line:
        raise Ex8Error(f"{path} lists no students.")
    first_lines: dict[str, int] = {}  # by each id and number
    for number, person in by_line.items():
        place = f"{path}, line {number}"
        if not person.id:
            raise Ex8Error(f"{place}: the student's id is empty.")
        if len(person.id) > MAX_ID or not person.id.isprintable():
            raise Ex8Error(f"{place}: the student's id is too long or spans lines. Is a quote left open?")
        if ROUNDED_NUMBER.fullmatch(person.id):
            raise Ex8Error(f"{place}: a spreadsheet has rounded the id to {person.id}. Format that column as text.")
        for key in _ids_and_numbers(person):
            first_line = first_lines.setdefault(key.casefold(), number)
            if by_line[first_line] != person:
                raise Ex8Error(f"{place}: {key} is also on line {first_line}, with other details.")


def _ids_and_numbers(person: Student) -> list[str]:
    keys = [person.id]
    if person.canvas_id:
        keys.append(f"Canvas id {person.canvas_id}")
    if person.moodle_id:
        keys.append(f"participant {person.moodle_id}")
    return keys


def _save_student(connection: sql.Connection, student: Student, is_known: bool, has_groups: bool) -> None:
    """What the roster leaves blank stays as it was, apart from a group that they have left."""
    details = {column: value for column, value in asdict(student).items() if value}
    if has_groups:
        details["group"] = student.group
    if student.moodle_id:  # a number belongs to one assignment, and the newest worksheet says whose it is
        connection.execute(students.update().filter_by(moodle_id=student.moodle_id).values(moodle_id=None))
    if is_known:
        connection.execute(students.update().filter_by(id=student.id).values(details))
    else:
        connection.execute(students.insert().values(details))


def _save_worksheet_line(connection: sql.Connection, line: WorksheetLine) -> None:
    """A later worksheet may have a new status for the same upload, such as an extension."""
    connection.execute(
        worksheet_times.delete().filter_by(student=line.student, moodle_id=line.moodle_id, time=line.time)
    )
    connection.execute(worksheet_times.insert().values(asdict(line)))


def _ids_in_course(known: Directory, people: list[Student]) -> list[str]:
    email_counts = Counter(person.email.casefold() for person in people)
    ids = [_id_in_course(known, person, email_counts[person.email.casefold()] == 1) for person in people]
    for student, count in Counter(ids).items():
        if count > 1:
            raise Ex8Error(f"Two lines of the roster are both {student} in this course, by their ids or emails.")
    return ids


def _id_in_course(known: Directory, person: Student, has_unique_email: bool) -> str:
    """Their id from an earlier roster, or else the one that they come with."""
    found = known.by_number("canvas", person.canvas_id or "") or known.by_own_id(person.id)
    if not found and person.email and has_unique_email:
        found = _known_by_email(known, person)
    if not found:
        found = _known_by_moodle_number(known, person)
    if len(found) != 1:
        return person.id
    [student] = found
    if person.canvas_id and student.canvas_id not in (None, person.canvas_id):
        raise Ex8Error(
            f"{person.id} has the Canvas id {student.canvas_id} in this course, but {person.canvas_id} in that file."
        )
    return student.id


def _known_by_email(known: Directory, person: Student) -> list[Student]:
    """One list knows them by an id, and the other by their email address alone."""
    email = person.email.casefold()
    return [student for student in known.by_id(email) if email in (person.id.casefold(), student.id.casefold())]


def _known_by_moodle_number(known: Directory, person: Student) -> list[Student]:
    """For a blind worksheet, which has no email addresses."""
    found = []
    for student in known.by_number("moodle", person.moodle_id or ""):
        both_have_emails = student.email and person.email
        if not both_have_emails and names_agree(student.name, person.name):
            found.append(student)
    return found

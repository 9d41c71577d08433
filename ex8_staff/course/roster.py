"""Reads a roster, and enrols the students in it."""

import re
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ex8.english import clipped, counted, listed
from ex8.errors import Ex8Error
from ex8_staff.course.ledger import read_sent, read_students
from ex8_staff.course.matching import Directory, names_agree
from ex8_staff.course.records import Student
from ex8_staff.course.store import Course
from ex8_staff.course.tables import lti_users, sign_ins, students, worksheet_times
from ex8_staff.course.tokens import issue_tokens
from ex8_staff.sheets.people import is_roster, moodle_times, people_in
from ex8_staff.sheets.reading import read_sheet

MAX_ID = 200


@dataclass
class Roster:
    people: list[Student]
    times: dict[Student, str]  # when they handed in, if it is a Moodle worksheet


def checked_section(typed: str) -> str:
    if not typed.isprintable() or len(typed) > 100:
        raise Ex8Error("A section must have a short, plain name.")
    return typed.strip(" /")


def read_roster(path: Path, section: str = "") -> Roster:
    sheet = read_sheet(path, is_roster, "a column called student, and is not a gradebook that we know")
    lines, people = people_in(sheet), dict[str, tuple[int, Student]]()
    for line, person in lines:
        place_in_file = f"{path}, line {line.number}"
        if not person.id:
            raise Ex8Error(f"{place_in_file}: the student's id is empty.")
        if len(person.id) > MAX_ID or not person.id.isprintable():
            raise Ex8Error(f"{place_in_file}: the student's id is too long or spans lines. Is a quote left open?")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id):
            raise Ex8Error(
                f"{place_in_file}: a spreadsheet has rounded the id to {person.id}. Format that column as text."
            )
        for kind, key in (("", person.id), ("Canvas id ", person.canvas_id), ("participant ", person.moodle_id)):
            first_line, first = people.setdefault(f"{kind}{key or person.id}".casefold(), (line.number, person))
            if first != person:
                raise Ex8Error(f"{place_in_file}: {kind}{key} is also on line {first_line}, with other details.")
    if not people:
        raise Ex8Error(f"{path} lists no students.")
    times = moodle_times(sheet) if any(person.moodle_id for _, person in lines) else {}
    lines = [(line, replace(person, id=f"{section}/{person.id}") if section else person) for line, person in lines]
    handed_in = {person: times[line.number] for line, person in lines if person.moodle_id and line.number in times}
    return Roster(list(dict.fromkeys(person for _, person in lines)), handed_in)


def enrol(course: Course, roster: Roster) -> tuple[int, int]:
    """Returns how many tokens were issued, and how many earlier ones tokens.csv no longer has."""
    with course.revising() as connection:
        known = Directory(read_students(course))
        shared = {email for email, count in Counter(p.email.casefold() for p in roster.people).items() if count > 1}
        ids = [_id_in_course(known, person, person.email.casefold() not in shared) for person in roster.people]
        for student, count in Counter(ids).items():
            if count > 1:
                raise Ex8Error(f"Two lines of the roster are both {student} in this course, by their ids or emails.")
        for student, person in zip(ids, roster.people, strict=True):
            details = {column: value for column, value in asdict(person).items() if value} | {"id": student}
            if person.moodle_id:  # a number belongs to one assignment, and the newest worksheet says whose it is
                connection.execute(students.update().filter_by(moodle_id=person.moodle_id).values(moodle_id=None))
            change = students.update().filter_by(id=student) if student in known.students else students.insert()
            connection.execute(change.values(details))
        times = {
            (s, p.moodle_id, roster.times[p]) for s, p in zip(ids, roster.people, strict=True) if p in roster.times
        }
        for new_time in times - {tuple(row) for row in connection.execute(worksheet_times.select())}:
            connection.execute(worksheet_times.insert().values(new_time))
        have_tokens = {row.id for row in connection.execute(students.select()) if row.token_hash}
        new = [student for student in ids if student not in have_tokens]
        return len(new), list(issue_tokens(connection, course.folder, new).values()).count("")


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
    staying = f" Kept, since they have submitted: {clipped(listed(sorted(kept)), 150)}." if kept else ""
    return f"{counted(len(gone), 'student')} taken off.{staying}"


def _id_in_course(known: Directory, person: Student, has_own_email: bool) -> str:
    """Their id from an earlier roster, or else the one that they come with."""
    found = known.by_number("canvas", person.canvas_id or "") or known.by_own_id(person.id)
    if not found and has_own_email:  # one list knows them by an id, and the other by their email address alone
        by_email = known.by_id(person.email) if person.email else []
        found = [s for s in by_email if person.email.casefold() in (person.id.casefold(), s.id.casefold())]
    by_number = known.by_number("moodle", person.moodle_id or "")
    found = found or [s for s in by_number if not (s.email and person.email) and names_agree(s.name, person.name)]
    if len(found) != 1:
        return person.id
    if person.canvas_id and found[0].canvas_id not in (None, person.canvas_id):
        raise Ex8Error(
            f"{person.id} has the Canvas id {found[0].canvas_id} in this course, but {person.canvas_id} in that file."
        )
    return found[0].id

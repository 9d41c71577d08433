"""Who is in the course: rosters, withdrawals and tokens."""

import secrets
from collections import Counter

from ex8.english import clipped, counted, listed
from ex8.errors import Ex8Error
from ex8_staff.actions.performing import Author
from ex8_staff.actions.renewing import Renewal, fingerprint
from ex8_staff.formats.rosters import RosterFile
from ex8_staff.gradebook.term import Term
from ex8_staff.marks.matching import Directory, id_before_merging, names_agree
from ex8_staff.marks.roster import Roster, roster_from
from ex8_staff.model.actions import WHOLE_COURSE, Change, Enrolment
from ex8_staff.model.records import Student
from ex8_staff.store import accounts, history, tokens
from ex8_staff.textfiles import hashed

DETAILS = ("name", "email", "canvas_id", "other_id", "section")  # that hold for the whole course
WITHDRAWN_BY_STAFF = {"withdrawn": True, "has_left_lms": False}  # so the LMS does not bring them back
MAX_LISTED = 150  # characters of ids in a line of the history


def enrol(term: Term, file: RosterFile, file_name: str, assignment: str = WHOLE_COURSE) -> Change:
    """Add the file's students, and update their details. Its groups and Moodle's numbers are for `assignment`."""
    before = history.read_roster(term.course, assignment)
    ids = _ids_in_course(Directory(before.students.values()), file.people)
    enrolments = []
    for student, person in zip(ids, file.people, strict=True):
        known = before.students.get(student)
        row = id_before_merging(known, [person.id, person.email], person.canvas_id or "") if known else student
        enrolments.append(Enrolment(row, _course_details(person, known)))
        details = _assignment_details(person, file)
        if details:
            enrolments.append(Enrolment(row, details, assignment))
    new = sum(student not in before.active or not before.students[student].enrolled for student in ids)
    summary = f"{counted(len(ids), 'student')} in {file_name}: {new} new, and {len(ids) - new} who keep their tokens."
    back = [student for student in ids if student in before.students and student not in before.active]
    if back:
        summary += f" No longer withdrawn: {some_of(back)}."
    if roster_from(history.read_enrolments(term.course, assignment) + enrolments, assignment) == before:
        enrolments = []
    return Change("roster", summary, enrolments=enrolments)


def take_off(term: Term, file: RosterFile) -> Change:
    """Take the file's students off the roster. Those who have work are withdrawn instead, so that it is kept."""
    roster = history.read_roster(term.course, term.names()[0])
    known = Directory(roster.students.values())
    listed_ids = {_id_in_course(known, person, has_unique_email=True) for person in file.people}
    leaving = listed_ids & roster.active
    with_work = set()
    for book in term.books():
        with_work |= {row.student.id for row in book.everyone()[0] if row.mark.status != "missing"}
    withdrawn = sorted(leaving & with_work)
    removed = sorted(leaving - with_work)

    enrolments = [Enrolment(student, {"removed": True}) for student in removed]
    enrolments += [Enrolment(student, WITHDRAWN_BY_STAFF) for student in withdrawn]
    summary = f"{counted(len(removed), 'student')} taken off."
    if withdrawn:
        summary += f" Withdrawn, with their work kept: {some_of(withdrawn)}."
    return Change("roster", summary, enrolments=enrolments)


def withdraw(term: Term, typed: str) -> Change:
    """The student's token stops, and their work is kept. A roster that lists them brings them back."""
    students = students_called(term, typed)
    roster = history.read_roster(term.course)
    enrolments = []
    for student in students:
        if student in roster.active or student not in roster.students:
            enrolments.append(Enrolment(student, WITHDRAWN_BY_STAFF))
    return Change("withdraw", f"Withdrew {listed(students)}.", enrolments=enrolments)


def token_fingerprint(term: Term, student: str) -> str:
    """For the page that asks before a new token is made."""
    with term.course.writing() as connection:
        _require_not_withdrawn(history.roster_within(connection), student)
        return fingerprint(tokens.stored_hash(connection, student))


def reissue_tokens(term: Term, typed: str, by: Author, renewal: Renewal | None = None) -> dict[str, str]:
    """Returns the new token, or a group's, by student. The old one stops, and so do their other sign-ins."""
    is_a_merged_id = typed in history.read_roster(term.course).merged_into
    students = [typed] if is_a_merged_id else students_called(term, typed)
    new = {}
    for student in students:
        secret = renewal.secret_for(f"student {student}") if renewal else secrets.token_hex(16)
        new[student] = tokens.PREFIX + secret

    with term.course.writing(exclusive=True) as connection:
        roster = history.roster_within(connection)
        for student in students:
            _require_not_withdrawn(roster, student)
        if renewal:
            [student] = students
            current = tokens.stored_hash(connection, student)
            if current == hashed(new[student]):
                return new
            renewal.require_current(fingerprint(current))
        # Until now, only a file has named these.
        unlisted = [Enrolment(student, {}) for student in students if not roster.find(student)]
        change = Change("token", f"A new token for {listed(students)}.", enrolments=unlisted, can_be_undone=False)
        history.record(connection, change, by.name, marks_changed=0)
        roster = history.roster_within(connection)
        for student in students:
            their_ids = roster.students[roster.current_id(student)].all_ids
            accounts.end_sign_ins(connection, "student", their_ids, apart_from=renewal.sign_in if renewal else "")
            tokens.delete_tokens(connection, their_ids)
        tokens.put_tokens(connection, term.course.folder, roster, new)
    return new


def _require_not_withdrawn(roster: Roster, student: str) -> None:
    if roster.find(student) and student not in roster.active:
        raise Ex8Error(f"{student} has been withdrawn. Undo that, or enrol them again.")


def students_called(term: Term, typed: str) -> list[str]:
    """As Gradebook.students_called(). With no roster, a student may be known to one assignment only."""
    books = term.books()
    for book in books:
        if typed in book.ownership.students:
            return [typed]
    return books[0].students_called(typed)


def some_of(students: list[str]) -> str:
    """As many of their ids as suit a line of the history."""
    return clipped(listed(students), MAX_LISTED)


def _course_details(person: Student, known: Student | None) -> dict[str, object]:
    """What a roster leaves blank stays as it was."""
    details: dict[str, object] = {"enrolled": True, "withdrawn": False}
    if known and known.lms == "added":
        details["lms"] = "matched"
    for name in DETAILS:
        if getattr(person, name):
            details[name] = getattr(person, name)
    return details


def _assignment_details(person: Student, file: RosterFile) -> dict[str, object]:
    details: dict[str, object] = {}
    if file.has_groups:  # then a blank means that they have left theirs
        details["group"] = person.group
    line = file.worksheet.get(person)
    if line:
        details |= {"moodle_id": line.moodle_id, "time": line.time, "status": line.status}
    return details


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
    has_another_number = student.canvas_id and student not in known.by_number("canvas", person.canvas_id or "")
    if person.canvas_id and has_another_number:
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

"""One person, one row: merging two rows, and saying that someone whom the LMS added has no other."""

from dataclasses import dataclass

from ex8.english import listed
from ex8.errors import Ex8Error
from ex8_staff.actions.enrolling import some_of, students_called
from ex8_staff.gradebook.term import Term
from ex8_staff.lti.users import read_users
from ex8_staff.marks.matching import Directory
from ex8_staff.marks.roster import Roster, unlinked_students, unmatched_students
from ex8_staff.model.actions import Change, Enrolment
from ex8_staff.model.records import Label, Student
from ex8_staff.store.history import read_roster


@dataclass(frozen=True)
class Unmatched:
    """Someone whom the LMS added, and the students of the roster whom they could be."""

    student: Student
    candidates: list[Student]

    def likeliest(self) -> Student | None:
        """A suggestion, which decides nothing."""
        directory = Directory(self.candidates)
        same_email = directory.by_id(self.student.email)
        if len(same_email) == 1:
            return same_email[0]
        mailbox = self.student.email.partition("@")[0]
        for text in (self.student.name, mailbox, self.student.id):
            found = directory.likeliest(Label(text), with_work=set()) if text else None
            if found:
                return found
        return None


def unmatched_in(roster: Roster) -> list[Unmatched]:
    """Each is a question for an instructor."""
    candidates = unlinked_students(roster.students.values())
    return [Unmatched(student, candidates) for student in unmatched_students(roster.students.values())]


def merge(term: Term, typed_gone: str, typed_kept: str) -> Change:
    """All that is the first row's becomes the second's, in every assignment. Both tokens go on working."""
    roster = read_roster(term.course)
    gone = _one_student(term, roster, typed_gone)
    kept = _one_student(term, roster, typed_kept)
    if gone.id == kept.id:
        if typed_gone in roster.merged_into:  # as after a double click
            return Change("merge", f"Merged {typed_gone} into {kept.id}.")
        raise Ex8Error(f"Both of those are {kept.id}. Name two different rows.")
    _require_one_person(term, gone, kept)
    summary = f"Merged {described(gone)} into {described(kept)}, who has the work of both."
    return Change("merge", summary, enrolments=[Enrolment(gone.id, {"merged_into": kept.id})])


def keep_as_new(term: Term, typed_students: list[str]) -> Change:
    """These students, whom the LMS added, are nobody else on the roster."""
    roster = read_roster(term.course)
    students = [_one_student(term, roster, typed) for typed in typed_students]
    enrolments = [Enrolment(student.id, {"lms": "matched"}) for student in students if student.lms == "added"]
    names = some_of([student.id for student in students])
    return Change("merge", f"New to the course, with no other row: {names}.", enrolments=enrolments)


def described(student: Student) -> str:
    """Their id, with all else by which staff may know them."""
    details = [detail for detail in (student.name, student.email) if detail and detail != student.id]
    if not details:
        return student.id
    return f"{student.id} ({', '.join(details)})"


def _one_student(term: Term, roster: Roster, typed: str) -> Student:
    students = students_called(term, typed)
    if len(students) > 1:
        raise Ex8Error(f"{typed} is a group: {listed(students)}. Name one student.")
    return roster.find(students[0]) or Student(students[0])


def _require_one_person(term: Term, one: Student, other: Student) -> None:
    if one.withdrawn or other.withdrawn:
        return
    have_two_numbers = one.canvas_id and other.canvas_id and one.canvas_id != other.canvas_id
    in_the_lms = {user.student for user in read_users(term.course).values()}
    have_two_users = in_the_lms.intersection(one.all_ids) and in_the_lms.intersection(other.all_ids)
    if have_two_numbers or have_two_users:
        raise Ex8Error(
            f"The LMS has {described(one)} and {described(other)} as two people. "
            "If one of the two accounts is no longer used, withdraw that row first."
        )

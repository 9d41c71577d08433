"""Who the LMS's users are in this course."""

from typing import Any

import sqlalchemy as sql

from ex8.errors import Ex8Error
from ex8_staff.lti.person import Person
from ex8_staff.lti.records import LmsClass
from ex8_staff.lti.sendings import try_refused_again, was_refused
from ex8_staff.lti.users import LmsUser, put_user, read_user, users_within
from ex8_staff.marks.matching import Directory, id_before_merging
from ex8_staff.model.actions import EX8_ITSELF, Change, Enrolment
from ex8_staff.model.records import Student
from ex8_staff.model.sections import as_a_cell
from ex8_staff.store import history, tokens
from ex8_staff.store.course import Course
from ex8_staff.textfiles import hashed

LEFT = {"withdrawn": True, "has_left_lms": True}
BACK = {"withdrawn": False, "has_left_lms": False}
IS_A_TEACHER = (
    "You teach this class, so you get no student's page here. Return to your normal role, and open it again. "
    "If you are a student of it now, ask its staff to say so on their LMS page."
)


class Linker:
    """Links people to students, in an exclusive transaction. It gathers the enrolments, and records none."""

    def __init__(self, connection: sql.Connection) -> None:
        self._connection = connection
        self.roster = history.roster_within(connection)
        self.users = users_within(connection)
        self.enrolments: list[Enrolment] = []
        self._directory = Directory(self.roster.students.values())
        self._holders = {self.roster.current_id(user.student): user.id for user in self.users.values()}
        self._seen: set[str] = set()

    def known_student(self, person: Person) -> Student | None:
        """The one whom they are linked to, or else whom their ids match. That student may have left."""
        user = self.users.get(person.id)
        if user and (linked := self.roster.find(user.student)):
            return linked
        if user and user.student in self.roster.removed:
            return Student(user.student, withdrawn=True)
        if user and person.id in self._seen:  # another class has just added them
            return Student(user.student, lms="added")
        return self._matching_student(person)

    def link(self, person: Person, class_id: str) -> str:
        """They are a student of that class, and a new one here if they match nobody. Returns their id here."""
        student = self.known_student(person)
        if student:
            details = news_about(student, person)
        else:
            student = self._new_student(person)
            details = {"enrolled": True, "lms": "added", "section": student.section}
            details |= {"lms_sections": _several_sections(person)}
            details |= {"name": student.name, "email": student.email, "canvas_id": student.canvas_id}

        user = self.users.get(person.id)
        if not user or self.roster.current_id(user.student) != student.id:
            user = LmsUser(person.id, id_before_merging(student, _roster_ids(person), person.canvas_id))
            self.users[person.id] = user
            self._holders[student.id] = person.id
        if details and person.id not in self._seen:
            self.enrolments.append(Enrolment(user.student, details))
        self._seen.add(person.id)
        self.note_listing(user, class_id, True)
        return user.student

    def note_listing(self, user: LmsUser, class_id: str, is_listed: bool) -> None:
        """Whether that class has them now."""
        if user.classes.get(class_id) == is_listed:
            return
        user.classes[class_id] = is_listed
        put_user(self._connection, user)
        if is_listed:
            try_refused_again(self._connection, user.id)

    def leavers(self) -> list[Student]:
        """The students whom no class lists any more, under any of their accounts."""
        gone = set()
        staying = set()
        for user in self.users.values():
            student = self.roster.current_id(user.student)
            if user.has_left:
                gone.add(student)
            else:
                staying.add(student)
        students = [self.roster.students[student] for student in sorted((gone - staying) & self.roster.active)]
        # Someone who has left once, and is here all the same, was brought back by staff.
        return [student for student in students if not student.has_left_lms]

    def _matching_student(self, person: Person) -> Student | None:
        """The only student with any of this person's ids, unless another LMS user is that student already."""
        matches = set(self._directory.by_number("canvas", person.canvas_id))
        if not matches:
            for roster_id in _roster_ids(person):
                matches.update(self._directory.by_id(roster_id))
            if person.canvas_id:  # whoever has another is somebody else
                matches = {student for student in matches if not student.canvas_id}
        if len(matches) != 1:
            return None
        student = matches.pop()
        return student if self._is_free_for(student.id, person) else None

    def _new_student(self, person: Person) -> Student:
        """It gets no id or email address that another student has, or work could match the wrong one."""
        student_id = f"lms-{hashed(person.id)[:8]}"
        for roster_id in _roster_ids(person):
            if self._is_free_for(roster_id, person) and not self._directory.by_id(roster_id):
                student_id = roster_id
                break
        if person.id in self.users:  # their enrolment was undone, and they may have work under this id
            student_id = self.users[person.id].student
        email = "" if self._directory.by_id(person.email) else person.email
        canvas_id = None
        if person.canvas_id and not self._directory.by_number("canvas", person.canvas_id):
            canvas_id = person.canvas_id
        return Student(student_id, person.name, email, canvas_id, section=as_a_cell(person.sections))

    def _is_free_for(self, student_id: str, person: Person) -> bool:
        return self._holders.get(student_id, person.id) == person.id


def news_about(student: Student, person: Person) -> dict[str, Any]:
    """What changes for a student whom the LMS lists. It brings back nobody whom staff have withdrawn."""
    if student.withdrawn and not student.has_left_lms:
        return {}
    details: dict[str, Any] = {}
    if not student.lms:
        details |= {"enrolled": True, "lms": "matched"}
    if student.has_left_lms:
        details |= BACK
    # A roster's own sections stay, since its groups belong to them.
    if student.lms == "added" and person.sections and student.section != as_a_cell(person.sections):
        details["section"] = as_a_cell(person.sections)
    if person.sections and student.lms_sections != _several_sections(person):
        details["lms_sections"] = _several_sections(person)
    return details


def is_a_teacher(person: Person, student: Student | None, lms_class: LmsClass) -> bool:
    """Whether someone whom the LMS calls a learner is of the class's staff. A roster from a file overrules that."""
    return person.id in lms_class.staff and (not student or student.lms == "added")


def student_to_admit(course: Course, person: Person, lms_class: LmsClass) -> str:
    """The id of the student who is launching. Raises Ex8Error if they are staff, or staff have taken them out."""
    user = read_user(course, person.id)
    roster = history.read_roster(course)
    student = roster.find(user.student) if user else None
    is_as_known = user and student and user.classes.get(lms_class.id) and not news_about(student, person)
    if user and is_as_known and not was_refused(course, user.id):
        student_id = user.student
    else:
        student_id = _link_at_launch(course, person, lms_class)
        roster = history.read_roster(course)
    if student_id not in roster.active:
        raise Ex8Error("You are no longer on this course's roster. If that is a mistake, ask its staff to enrol you.")
    return student_id


def take_out_teacher(course: Course, person: Person, lms_class: LmsClass) -> None:
    """Someone who launches as staff loses the row that the LMS made when it called them a learner of that class."""
    known = read_user(course, person.id)
    if not (known and known.classes.get(lms_class.id)):
        return
    with course.writing(exclusive=True) as connection:
        linker = Linker(connection)
        student = linker.known_student(person)
        if not student or student.lms != "added":
            return
        linker.note_listing(linker.users[person.id], lms_class.id, False)
        if student in linker.leavers():
            _record(connection, f"Withdrew {student.id}, who teaches {lms_class.title}.", [Enrolment(student.id, LEFT)])


def _link_at_launch(course: Course, person: Person, lms_class: LmsClass) -> str:
    with course.writing(exclusive=True) as connection:
        linker = Linker(connection)
        if is_a_teacher(person, linker.known_student(person), lms_class):
            raise Ex8Error(IS_A_TEACHER)
        student_id = linker.link(person, lms_class.id)
        try_refused_again(connection, person.id)
        if linker.enrolments:
            _record(connection, f"{student_id} came from the LMS.", linker.enrolments)
    return student_id


def _record(connection: sql.Connection, summary: str, enrolments: list[Enrolment]) -> None:
    """The next launch would only do it again, so it cannot be undone. Withdrawing takes a student out."""
    history.record(connection, Change("roster", summary, enrolments=enrolments, can_be_undone=False), EX8_ITSELF, 0)
    tokens.follow_roster(connection, history.roster_within(connection))


def _roster_ids(person: Person) -> list[str]:
    """What a roster may call them, best first."""
    return [text for text in (person.school_id, person.email) if text]


def _several_sections(person: Person) -> str:
    """As Student.lms_sections has them."""
    return "\n".join(person.sections) if len(person.sections) > 1 else ""

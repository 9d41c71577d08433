"""Who the LMS's users are in this course."""

from dataclasses import dataclass

from ex8.english import clipped, counted
from ex8.errors import Ex8Error
from ex8_staff.marks.matching import Directory
from ex8_staff.model.actions import EX8_ITSELF, Change, Enrolment
from ex8_staff.model.records import Student
from ex8_staff.store import history
from ex8_staff.store.course import Course
from ex8_staff.store.tables import lti_users
from ex8_staff.textfiles import hashed

MAX_DETAIL = 200  # characters of a name, an email address or an id


@dataclass(frozen=True)
class Person:
    """As the LMS vouches for them."""

    id: str
    roles: list[str]
    name: str = ""
    email: str = ""
    school_id: str = ""
    canvas_id: str = ""

    @property
    def role(self) -> str:
        """In this class: "instructor", "assistant", "student" or nothing."""
        # The others are roles in the whole institution.
        in_class = [role for role in self.roles if "/membership" in role or "/" not in role]
        names = {role.rpartition("#")[2] for role in in_class}
        is_assistant = any("TeachingAssistant" in role for role in in_class)
        if "Administrator" in names:
            return "instructor"
        if "Instructor" in names and not is_assistant:  # TeachingAssistant is a kind of Instructor, so both may come
            return "instructor"
        if "Learner" in names:  # even beside TeachingAssistant, which Open edX calls students who help in its forum
            return "student"
        if is_assistant:
            return "assistant"
        return ""


def student_to_admit(course: Course, person: Person, lms_class: str) -> str:
    """The id of the student who is launching. Raises Ex8Error if staff have withdrawn them or taken them off."""
    student = students_for(course, [person], lms_class)[person.id]
    if student not in history.read_roster(course).active:
        raise Ex8Error("You are no longer on this course's roster. If that is a mistake, ask its staff to enrol you.")
    return student


def students_for(course: Course, people: list[Person], lms_class: str) -> dict[str, str]:
    """Each person's student id, by their LMS id. Someone new is matched with a student, or else enrolled as one.

    Nobody who has left is brought back, so an id may be that of a student who is withdrawn, or off the roster.
    """
    if len(people) == 1:  # a launch by someone we know needs no writing
        known = course.read(lti_users.select().filter_by(id=people[0].id, lti_class=lms_class))
        if known:
            return {known[0].id: known[0].student}

    with course.writing(exclusive=True) as connection:
        directory = Directory(history.roster_within(connection).students.values())
        enrolments = []
        student_ids = {user.id: user.student for user in connection.execute(lti_users.select())}
        taken = set(student_ids.values())
        for person in people:
            if person.id in student_ids:  # they may have moved to another section
                connection.execute(lti_users.update().filter_by(id=person.id).values(lti_class=lms_class))
                continue
            student = _matching_student(person, directory, taken) or _new_student(person, directory, taken)
            if not student.withdrawn:
                enrolments.append(_enrolment(student, directory))
            link = lti_users.insert().values(id=person.id, student=student.id, lti_class=lms_class)
            connection.execute(link)
            student_ids[person.id] = student.id
            taken.add(student.id)
        if enrolments:
            # The link to the LMS's user would outlive an undo. Withdrawing takes a student out.
            summary = f"The LMS enrolled {counted(len(enrolments), 'student')}."
            history.record(
                connection, Change("roster", summary, enrolments=enrolments, can_be_undone=False), EX8_ITSELF
            )
    return {person.id: student_ids[person.id] for person in people}


def _enrolment(student: Student, directory: Directory) -> Enrolment:
    if student.id in directory.students:
        return Enrolment(student.id, {"enrolled": True})
    details = {"enrolled": True, "name": student.name, "email": student.email, "canvas_id": student.canvas_id}
    return Enrolment(student.id, details)


def _matching_student(person: Person, directory: Directory, taken: set[str]) -> Student | None:
    """The only student with any of this person's ids, unless another LMS user is that student already."""
    matches = set(directory.by_number("canvas", person.canvas_id))
    for roster_id in _roster_ids(person):
        matches.update(directory.by_id(roster_id))
    if len(matches) != 1:
        return None
    student = matches.pop()
    return None if student.id in taken else student


def _new_student(person: Person, directory: Directory, taken: set[str]) -> Student:
    """It gets no id or email address that another student has, or work could match the wrong one."""
    student_id = f"lms-{hashed(person.id)[:8]}"
    for roster_id in _roster_ids(person):
        if roster_id not in taken and not directory.by_id(roster_id):
            student_id = roster_id
            break
    email = ""
    if not directory.by_id(person.email):
        email = clipped(person.email, MAX_DETAIL)
    canvas_id = None
    if person.canvas_id and not directory.by_number("canvas", person.canvas_id):
        canvas_id = person.canvas_id
    return Student(student_id, clipped(person.name, MAX_DETAIL), email, canvas_id, enrolled=True)


def _roster_ids(person: Person) -> list[str]:
    """What a roster may call them, best first."""
    return [clipped(text, MAX_DETAIL) for text in (person.school_id, person.email) if text]

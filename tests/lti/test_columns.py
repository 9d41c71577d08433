"""Which of the LMS's columns gets which marks, in a course of two assignments."""

import shutil

import pytest

pytest.importorskip("tomllib", reason="Open edX needs Python 3.11")
from ex8_staff.actions import enrolling, placing, settings, undoing
from ex8_staff.actions.performing import Author, perform
from ex8_staff.gradebook.term import Term
from ex8_staff.lti.marks import send_marks
from ex8_staff.model.actions import Change, Enrolment
from ex8_staff.store.course import Course
from tests.lms import LEARNER, Link, lms
from tests.lti.launching import launch
from tests.servers import serving_without_grading
from tests.support import COST, EIGHTY, SOLVED, ex8, save
from tests.visitors import staff

INSTRUCTOR = LEARNER.replace("Learner", "Instructor")
ASSISTANT = LEARNER.replace("#Learner", "/Instructor#TeachingAssistant")


@pytest.fixture(scope="module")
def graded_course(tmp_path_factory):
    """student-01 has 80 for ex8 and a mark for week3. student-02 has 100 for ex8 alone."""
    top = tmp_path_factory.mktemp("term")
    course = top / "course"
    (top / "roster.csv").write_text("student,email\n" + "".join(f"student-0{n},{n}@example.edu\n" for n in (1, 2, 3)))
    save(top / "first/student-01.ipynb", EIGHTY)
    save(top / "first/student-02.ipynb", SOLVED)
    save(top / "second/student-01.ipynb", ["import numpy as np", COST])
    ex8("roster", top / "roster.csv", "--course", course)
    ex8("grade", top / "first", "--course", course)
    ex8("new", top / "week3")
    ex8("add", top / "week3", "--course", course)
    ex8("grade", top / "second", "--assignment", "week3", "--course", course)
    with Course(course) as opened:
        term = Term(opened)
        points = term.book("week3").policy.points
        marks = [f"{part}={1 if part == 1 else 0}" for part in points]
    ex8("override", "student-01", *marks, "--reason", "Seen", "--assignment", "week3", "--course", course)
    return course


class Connected:
    """The course, served, with an LMS whose class-1 is approved and whose users u1 to u3 are its students."""

    def __init__(self, term, platform, instructor):
        self.term = term
        self.platform = platform
        self.instructor = instructor

    def do(self, change):
        return perform(self.term, change, Author("instructor")).action

    def open_link(self, column, assignment="", user="teacher", role="instructor"):
        self.platform.opened = Link(column, assignment)
        return launch(self.platform, user, role=role).reply

    def choose(self, column, gets):
        url = f"{self.platform.url}/items/{column}"
        return self.instructor.fill("lms-column", id="class-1", column=url, gets=gets)

    def fetch_roster(self):
        return self.instructor.fill("lms-roster", action="follow").text

    def hide(self, assignment):
        self.do(Change("opening", "Hidden.", assignment, settings={"opens_at": None}))

    def gradebook(self):
        """The LMS's, once all that is due has been sent."""
        send_marks(self.term)
        return self.platform.gradebook

    def page(self):
        return self.instructor.open("lms").text


@pytest.fixture
def course(graded_course, tmp_path):
    folder = shutil.copytree(graded_course, tmp_path / "course")
    with serving_without_grading(folder) as url, lms(url) as platform, Course(folder) as opened:
        course = Connected(Term(opened), platform, staff(url, folder))
        course.do(Change("opening", "Open.", "week3", settings={"opens_at": 0}))
        course.instructor.fill("lms", **platform.registration).raise_for_status()
        course.open_link(1, "ex8")
        course.instructor.fill("lms-class", id="class-1", action="approve").raise_for_status()
        platform.members = [{"user_id": f"u{n}", "email": f"{n}@example.edu", "roles": [LEARNER]} for n in (1, 2, 3)]
        course.fetch_roster()
        yield course


FIRST_COLUMN = {(1, "u1"): 80, (1, "u2"): 100}


def test_each_column_gets_the_marks_of_the_assignment_that_its_link_names_and_only_once(course):
    course.open_link(2, "week3")
    assert course.gradebook() == FIRST_COLUMN | {(2, "u1"): 1}
    course.gradebook()
    assert len(course.platform.scores) == 3


def test_a_link_that_names_no_assignment_gets_no_marks_until_staff_choose(course):
    assert "names no assignment" in course.open_link(2).text
    assert course.gradebook() == FIRST_COLUMN
    assert course.choose(2, "week4").status_code == 400
    course.choose(2, "week3")
    assert course.gradebook() == FIRST_COLUMN | {(2, "u1"): 1}
    assert course.open_link(2, user="u1", role="student").url.endswith("/a/week3/")


def test_a_copied_link_and_a_link_to_an_unknown_assignment_get_no_marks(course):
    course.open_link(2, "ex8")
    assert "does not have" in course.open_link(3, "week4").text
    assert course.gradebook() == FIRST_COLUMN
    assert "week4, which this course does not have" in course.page()


def test_a_column_that_staff_give_another_assignment_keeps_no_mark_of_the_first(course):
    course.gradebook()
    course.choose(1, "week3")
    course.open_link(1, "ex8")
    assert course.gradebook() == {(1, "u1"): 1}


def test_a_column_follows_its_link_when_a_teacher_chooses_again(course):
    course.gradebook()
    course.hide("week3")
    course.open_link(1, "week3")
    assert course.gradebook() == {}


def test_a_column_that_is_stopped_lists_its_marks_until_it_is_emptied(course):
    course.gradebook()
    course.choose(1, "/keep")
    assert course.gradebook() == FIRST_COLUMN
    assert "It has 80 of 100 for ex8" in course.page()
    course.choose(1, "/empty")
    assert course.gradebook() == {}
    assert "Out of date" not in course.page()


def test_a_hidden_assignment_sends_nothing_and_shows_a_student_nothing(course):
    course.hide("week3")
    reply = course.open_link(2, "week3", user="u1", role="student")
    assert "not open" in reply.text
    assert "week3" not in reply.text + reply.url
    assert course.gradebook() == FIRST_COLUMN
    assert course.open_link(2, "week3").url.endswith("/a/week3/")


def test_a_mark_that_is_moved_leaves_the_lms_and_comes_back_with_an_undo(course):
    course.gradebook()
    book = course.term.book("ex8")
    moved = course.do(placing.move(book, book.row("student-01").hand_ins[0].submission.id, ["student-03"]))
    assert course.gradebook() == {(1, "u3"): 80, (1, "u2"): 100}
    course.do(undoing.undo(course.term, moved))
    assert course.gradebook() == FIRST_COLUMN


def test_a_failure_to_clear_a_mark_is_listed(course):
    course.gradebook()
    book = course.term.book("ex8")
    course.do(placing.move(book, book.row("student-01").hand_ins[0].submission.id, []))
    course.platform.is_down = True
    assert course.gradebook() == FIRST_COLUMN
    assert "The mark was not cleared" in course.page()


def test_a_mark_that_the_lms_keeps_while_the_new_one_is_held_back_is_listed(course):
    course.gradebook()
    course.do(settings.hold_marks(course.term.book("ex8"), True))
    course.instructor.fill("decide", student="student-02", action="override", reason="Seen", **{"points-1": "7"})
    assert course.gradebook() == FIRST_COLUMN
    assert "It has 100 of 100 for ex8, and their new mark is held back" in course.page()


def test_a_withdrawn_student_is_sent_no_mark_and_is_not_brought_back(course):
    course.do(enrolling.withdraw(course.term, "student-01"))
    assert "not brought back: student-01" in course.fetch_roster()
    assert "no longer on this course" in course.open_link(1, "ex8", user="u1", role="student").text
    assert course.gradebook() == {(1, "u2"): 100}


def test_a_student_who_was_withdrawn_before_their_first_launch_is_refused(course):
    details = {"enrolled": True, "email": "4@example.edu", "withdrawn": True}
    course.do(Change("roster", "Gone.", enrolments=[Enrolment("student-04", details)]))
    person, reply = launch(course.platform, "u4", email="4@example.edu")
    assert "no longer on this course" in reply.text
    assert person.open().url.endswith("sign-in")


def test_a_student_who_was_taken_off_is_refused_until_that_is_undone(course):
    removal = course.do(Change("roster", "Off.", enrolments=[Enrolment("student-03", {"removed": True})]))
    assert "not brought back: student-03" in course.fetch_roster()
    assert course.open_link(1, "ex8", user="u3", role="student").status_code == 400
    assert course.gradebook() == FIRST_COLUMN
    assert "sent no marks: student-03" in course.page()
    course.do(undoing.undo(course.term, removal))
    assert "student-03" in course.open_link(1, "ex8", user="u3", role="student").text


def test_a_student_whom_the_lms_has_enrolled_stays_when_their_roster_is_undone(course):
    added = course.do(Change("roster", "One.", enrolments=[Enrolment("student-04", {"email": "4@example.edu"})]))
    launch(course.platform, "u4", email="4@example.edu")
    course.do(undoing.undo(course.term, added))
    assert "student-04" in course.open_link(1, "ex8", user="u4", role="student").text


def test_a_teaching_assistant_is_an_assistant_even_with_the_instructor_role(course):
    for roles in ([ASSISTANT], [INSTRUCTOR, ASSISTANT]):
        assistant = launch(course.platform, "helper", roles=roles).person
        assert assistant.open("review").status_code == 200
        assert assistant.open("lms").status_code == 403
    assert launch(course.platform, "teacher", roles=[INSTRUCTOR]).person.open("lms").status_code == 200


def test_a_teacher_chooses_the_assignment_for_a_link(course, page):
    page.goto(f"{course.platform.url}/course?user=teacher&role=instructor&choosing=yes")
    frame = page.frame_locator("iframe")
    frame.locator("form", has_text="week3").get_by_text("Add this assignment").click()
    frame.get_by_text("Added").wait_for()
    [link] = course.platform.links
    assert link["custom"] == {"ex8_assignment": "week3"}
    assert link["lineItem"]["scoreMaximum"] == course.term.book("week3").policy.full_marks


def test_a_teacher_of_a_class_that_is_not_approved_is_offered_no_hidden_assignment(course):
    course.hide("week3")
    offered = launch(course.platform, "stranger", role="instructor", context="class-2", choosing="yes").reply.text
    assert offered.count("Add this assignment") == 1
    assert "week3" not in offered

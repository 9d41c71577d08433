"""One person, one row: who is enrolled, matched and withdrawn."""

import re

import pytest

from ex8_staff.actions.enrolling import withdraw
from ex8_staff.actions.performing import Author, perform
from ex8_staff.actions.settings import hold_marks
from ex8_staff.store.history import newest_action
from tests.lti.stand_in import CLASS, Activity, Reply, User

THREE = ["student-01", "student-02", "student-03"]
ONE, TWO, _ = THREE
STRANGER = "other@example.org"


def test_canvass_roster_matches_a_student_with_no_sis_id_by_their_canvas_id(canvas, tmp_path):
    (tmp_path / "canvas.csv").write_text("Student,ID,SIS Login ID\nStudent 04,104,student-04\n")
    canvas.run("roster", tmp_path / "canvas.csv")
    canvas.lms.users["u4"] = User(email=STRANGER, number=104)
    canvas.follow_roster()
    assert canvas.students() == [*THREE, "student-04"]


def test_a_school_id_that_is_a_classmates_canvas_id_does_not_make_them_that_classmate(canvas, tmp_path):
    (tmp_path / "canvas.csv").write_text("Student,ID,SIS Login ID\nStudent 04,104,student-04\n")
    canvas.run("roster", tmp_path / "canvas.csv")
    canvas.lms.users["u5"] = User(school_id="104", email=STRANGER, number=105)
    assert "student-04" not in canvas.open("u5").reply.text


def test_a_variable_that_canvas_did_not_fill_is_nobodys_id(canvas):
    canvas.lms.users["u4"] = User(email=STRANGER, number=104)
    canvas.open("u4")
    assert canvas.students() == [STRANGER, *THREE]


def test_canvass_test_student_is_never_enrolled(canvas):
    canvas.lms.users["test"] = User("test student", "Test Student", number=9)
    assert "test student gets no page" in canvas.open("test").reply.text
    canvas.follow_roster()
    assert canvas.students() == THREE


def test_moodles_non_editing_teacher_is_never_enrolled(moodle):
    moodle.lms.users["helper"] = User("assistant", "Assistant 01", "assistant-01@example.edu")
    assert "not yet enrolled: 1" in moodle.follow_roster()
    assert moodle.open("helper").person.open("review").ok
    assert "not yet enrolled" not in moodle.follow_roster()
    assert moodle.students() == THREE


def test_staff_can_vouch_for_a_student_whom_moodle_lists(moodle):
    moodle.lms.users["u4"] = User(email=STRANGER)
    moodle.follow_roster(student=["u4"])
    assert moodle.students() == [STRANGER, *THREE]


def test_a_teacher_who_switched_role_is_no_student_unless_staff_say_so(moodle):
    assert "You teach this class" in moodle.open("teacher", switched_role=True).reply.text
    assert moodle.students() == THREE
    moodle.instructor.fill("lms-learner", id=CLASS, user="teacher")
    assert moodle.open("teacher", switched_role=True).reply.ok


def test_a_teacher_who_first_came_in_a_students_role_loses_that_row(moodle):
    moodle.lms.users["second"] = User("teacher", email=STRANGER)
    moodle.open("second", switched_role=True)
    moodle.open("second")
    assert moodle.open("second", switched_role=True).reply.status_code == 400
    assert moodle.students() == THREE


@pytest.fixture
def stranger(either):
    """u2 has come under another email address, and handed in part 4. student-02 has part 1."""
    either.lms.users["u2"].email = STRANGER
    assert "Hand in" in either.open("u2").reply.text
    either.send(STRANGER, [4])
    either.send(TWO, [1])
    return either


def test_someone_who_matches_nobody_is_a_question_with_the_likeliest_student_suggested(stranger):
    assert stranger.mark(STRANGER).status == "review"
    assert stranger.gradebook() == {}
    question = stranger.page("review")
    assert "Who is this?" in question
    assert f'value="{TWO}" autocomplete' in question


def test_the_lms_gets_the_merged_mark_and_loses_it_with_an_undo(stranger):
    stranger.instructor.fill("merge", student=STRANGER, into=TWO)
    assert stranger.gradebook() == {(1, "u2"): 45}
    assert "Student 02" in stranger.open("u2").reply.text
    stranger.run("undo")
    assert stranger.gradebook() == {}
    assert stranger.mark(TWO).total == 15


def test_someone_who_first_comes_while_their_row_is_merged_has_it_back_with_an_undo(either):
    either.send(ONE, [1])
    either.send(TWO, [4])
    either.run("merge", TWO, ONE)
    either.open("u2")
    assert either.gradebook() == {(1, "u2"): 45}
    either.run("undo")
    assert either.gradebook() == {(1, "u2"): 30}
    assert "Student 01" not in either.open("u2").reply.text


@pytest.fixture(params=["merge", "move", "assign"])
def lent(either, request):
    """The LMS has 100 for student-01, from work of student-02's. Returns the number of the action that gave it them."""
    either.open("u1")
    either.send(TWO)
    [hand_in] = either.term.book("ex8").row(TWO).hand_ins
    commands = {"merge": [TWO, ONE], "move": [hand_in.submission.id, ONE], "assign": [TWO, TWO, ONE]}
    either.run(request.param, *commands[request.param])
    assert either.gradebook() == {(1, "u1"): 100}
    return newest_action(either.term.course)


def test_a_mark_is_cleared_with_its_work_even_while_marks_are_held_back(either, lent):
    either.send(ONE, [1])
    perform(either.term, hold_marks(either.term.book("ex8"), True), Author("teacher"))
    either.run("override", ONE, "2=5", "--reason", "Seen")
    either.run("undo", lent)
    assert either.gradebook() == {}


def test_a_mark_is_cleared_when_its_student_is_left_with_no_work(either, lent):
    either.run("undo", lent)
    assert "The mark is to be cleared" in either.page()
    assert either.gradebook() == {}


def test_a_mark_that_cannot_be_cleared_since_its_student_has_left_is_listed(either, lent):
    either.run("undo", lent)
    perform(either.term, withdraw(either.term, ONE), Author("teacher"))
    assert either.gradebook() == {(1, "u1"): 100}
    for said in (either.page(), either.run("lms", "status")):
        assert "It has 100 of 100 for ex8, and they are withdrawn" in said


def test_their_mark_goes_once_staff_say_that_they_are_new(stranger):
    stranger.instructor.fill("keep-new", student=STRANGER)
    assert stranger.gradebook() == {(1, "u2"): 30}


def test_two_of_the_lmss_students_cannot_be_merged(canvas):
    canvas.follow_roster()
    assert "as two people" in canvas.run("merge", ONE, TWO, succeeds=False)


def test_nobody_is_asked_about_once_all_the_rosters_students_are_known(canvas):
    canvas.lms.users["u4"] = User(email=STRANGER, number=104, sections=("C",))
    canvas.follow_roster()
    canvas.send(STRANGER)
    assert canvas.gradebook() == {(1, "u4"): 100}
    assert canvas.term.book("ex8").row(STRANGER).is_in("C")


def test_who_leaves_is_withdrawn_after_a_preview_and_is_back_when_they_return(either):
    either.follow_roster()
    either.send(ONE)
    either.lms.users["u1"].classes = ()
    assert "Nothing has been changed yet" in either.instructor.send_form("lms-roster", action="follow").text
    assert either.students() == THREE
    assert f"work kept: {ONE}" in either.follow_roster()
    assert either.students() == THREE[1:]
    either.lms.users["u1"].classes = (CLASS,)
    assert either.open("u1").reply.ok
    assert either.gradebook() == {(1, "u1"): 100}


def test_the_roster_is_followed_every_hour_only_once_staff_have_asked(canvas):
    canvas.lms.users["u4"] = User(email=STRANGER, number=104)
    canvas.an_hour_passes()
    assert canvas.students() == THREE
    canvas.run("lms", "roster")
    canvas.lms.users["u1"].classes = ()
    canvas.an_hour_passes()
    assert canvas.students() == [STRANGER, *THREE[1:]]


def test_a_withdrawal_that_staff_undo_is_not_made_again(canvas):
    canvas.follow_roster()
    canvas.lms.users["u1"].classes = ()
    canvas.run("lms", "roster")
    canvas.run("undo")
    canvas.an_hour_passes()
    assert canvas.students() == THREE


def test_a_student_whose_enrolment_was_undone_finds_their_work_when_they_come_again(canvas):
    canvas.lms.users["u4"] = User(email=STRANGER, number=104)
    canvas.follow_roster()
    canvas.send(STRANGER)
    canvas.run("undo")
    assert canvas.students() == THREE
    assert "as two people" in canvas.run("merge", ONE, TWO, succeeds=False)
    assert "100 of 100" in canvas.open("u4").reply.text


def test_many_who_vanish_at_once_are_not_withdrawn_unasked(canvas):
    canvas.lms.users["u4"] = User(email=STRANGER, number=104)
    canvas.follow_roster()
    for n in (1, 2, 3, 4):
        canvas.lms.users[f"u{n}"].classes = ()
    canvas.an_hour_passes()
    assert len(canvas.students()) == 4
    assert "none was withdrawn" in canvas.page()


def test_an_empty_roster_changes_nothing(canvas):
    canvas.follow_roster()
    canvas.lms.users.clear()
    assert "lists nobody" in canvas.follow_roster()
    assert canvas.students() == THREE


def test_a_student_whom_the_lms_never_knew_is_not_withdrawn(canvas):
    del canvas.lms.users["u3"]
    assert "their marks are not sent: 1" in canvas.follow_roster()
    assert canvas.students() == THREE


def test_a_student_who_falls_between_two_pages_is_not_withdrawn(canvas):
    canvas.lms.page_size = 2
    assert "lists 3 students" in canvas.follow_roster()
    canvas.lms.after_a_page = lambda: canvas.lms.users.pop("u1", None)
    canvas.an_hour_passes()
    assert TWO in canvas.students()


def second_class(course, **details):
    activity = course.lms.add(Activity("Elsewhere", {"ex8_assignment": "ex8"}, "class-2", **details))
    course.open("teacher", activity)
    course.approve("class-2")
    return activity


def test_a_student_who_moves_to_another_connected_class_stays_and_their_mark_follows(canvas):
    second_class(canvas)
    canvas.lms.users["teacher"].classes += ("class-2",)
    canvas.follow_roster()
    canvas.lms.users["u1"].classes = ("class-2",)
    canvas.send(ONE)
    canvas.an_hour_passes()
    assert canvas.students() == THREE
    assert canvas.gradebook() == {(2, "u1"): 100}


def test_a_mark_is_sent_though_the_last_launch_was_from_a_class_with_no_column(either):
    either.open("u1")
    either.open("u1", second_class(either, is_graded=False))
    either.send(ONE)
    assert either.gradebook() == {(1, "u1"): 100}


def test_an_assistant_whom_canvas_keeps_to_a_section_sees_only_that(canvas):
    canvas.lms.users["helper"] = User("assistant", "Assistant 01", sections=("B",), is_kept_to_sections=True)
    seen = canvas.open("helper").reply.text
    assert [student in seen for student in THREE] == [False, False, True]


def test_canvas_itself_says_whether_a_name_with_and_is_one_section_or_two(canvas):
    canvas.lms.users["u4"] = User(email="one@example.org", number=104, sections=("Lecture and Lab",))
    canvas.lms.users["u5"] = User(email="two@example.org", number=105, sections=("Lecture", "Lab"))
    canvas.lms.users["helper"] = User("assistant", "Assistant 01", sections=("Lab",), is_kept_to_sections=True)
    canvas.follow_roster()
    helper = canvas.open("helper").person
    assert set(re.findall(r"(one|two)@example.org", helper.open().text)) == {"two"}
    canvas.lms.users["u5"].sections = ("Lecture and Lab",)
    canvas.follow_roster()
    assert "@example.org" not in helper.open().text


def test_an_assistant_whom_canvas_keeps_to_sections_that_it_does_not_name_is_not_given_all(canvas):
    canvas.lms.users["helper"] = User("assistant", "Assistant 01", sections=(), is_kept_to_sections=True)
    assert "does not say which" in canvas.open("helper").reply.text


def test_moodles_non_editing_teacher_is_an_assistant(moodle):
    moodle.lms.users["helper"] = User("assistant", "Assistant 01")
    assert moodle.open("helper").person.open("lms").status_code == 403
    assert moodle.open("teacher").person.open("lms").ok
    moodle.lms.users["helper"].kind = "teacher"
    assert moodle.open("helper").person.open("lms").ok


def test_while_moodle_gives_no_roster_only_the_teachers_that_it_last_listed_are_instructors(moodle, monkeypatch):
    moodle.open("teacher")
    moodle.lms.users["second"] = User("teacher", "Teacher 02")
    monkeypatch.setattr(moodle.lms, "members", lambda *_: Reply("", 503))
    assert moodle.open("second").person.open("lms").status_code == 403
    assert moodle.open("teacher").person.open("lms").ok


def test_an_instructor_gives_sections_to_someone_from_the_lms_and_that_outlasts_their_launches(moodle):
    moodle.lms.users["helper"] = User("assistant", "Assistant 01")
    helper = moodle.open("helper").person
    name = "Assistant 01, assistant (LMS)"
    moodle.instructor.fill("lms-role", name=name, role="assistant", section="A").raise_for_status()
    assert helper.open("lms").status_code == 403
    seen = moodle.open("helper").reply.text
    assert [student in seen for student in THREE] == [True, True, False]


def test_an_old_page_does_not_give_rights_back_to_someone_from_the_lms(moodle):
    teacher = moodle.open("teacher").person
    name, was = re.search(r"<b>(.*\(LMS\))</b> is (.*)\.", moodle.page()).groups()
    moodle.instructor.fill("lms-role", name=name, role="assistant").raise_for_status()
    assert "has changed since" in moodle.instructor.fill("lms-role", name=name, role="instructor", was=was).text
    assert teacher.open("lms").status_code == 403

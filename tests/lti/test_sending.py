"""What the LMS refuses, and what its page here then says."""

import time

import pytest

from ex8_staff.actions.connecting import keep_in_step
from ex8_staff.gradebook.term import Term
from ex8_staff.lti import marks
from ex8_staff.store.backups import IS_A_COPY
from ex8_staff.store.course import Course
from tests.lti.stand_in import CLASS, Activity, Reply
from tests.support import ex8

ONE = "student-01"
CELL = (1, "u1")


@pytest.fixture
def no_waiting(monkeypatch):
    monkeypatch.setattr(marks, "FIRST_RETRY_SECONDS", 0)


def choose(course, number, gets):
    return {"id": CLASS, "column": course.lms.column_url(number), "gets": gets}


def test_a_student_who_dropped_the_class_is_tried_once_and_again_when_they_are_back(either, no_waiting):
    either.open("u1")
    either.lms.users["u1"].classes = ()
    either.send(ONE)
    for _ in range(3):
        either.gradebook()
    assert len(either.lms.scores) == 1
    page = either.page()
    assert page.count("does not have them as a student") == 1
    assert "(HTTP 400: Incorrect score received)" in page or "(HTTP 422: User not found in course" in page
    either.lms.users["u1"].classes = (CLASS,)
    either.open("u1")
    assert either.gradebook() == {CELL: 100}


def test_a_deleted_activity_is_tried_once_and_its_replacement_gets_the_marks(either, no_waiting):
    either.follow_roster()
    either.open("teacher", either.lms.add(Activity("Week 8 again", {"ex8_assignment": "ex8"})))
    del either.lms.activities[1]
    either.send(ONE)
    either.send("student-02")
    for _ in range(3):
        either.gradebook()
    assert either.gradebook() == {(2, "u1"): 100, (2, "u2"): 100}
    assert len(either.lms.scores) == 3
    assert either.page().count("no longer has this activity") == 1
    assert either.run("history").count("no longer has this activity") == 1


def test_a_proxys_404_does_not_end_a_column(canvas, no_waiting):
    canvas.open("u1")
    canvas.send(ONE)
    canvas.lms.replies["/items/1/scores"] = Reply("<h1>Back soon</h1>", 404)
    assert canvas.gradebook() == {}
    assert "HTTP 404: Back soon" in canvas.page()
    canvas.lms.replies.clear()
    assert canvas.gradebook() == {CELL: 100}


def test_an_unpublished_assignment_is_tried_until_it_is_published(canvas, no_waiting):
    canvas.open("u1")
    canvas.send(ONE)
    canvas.lms.activities[1].is_published = False
    canvas.gradebook()
    assert "not published in the LMS" in canvas.run("lms", "status")
    canvas.lms.activities[1].is_published = True
    assert canvas.gradebook() == {CELL: 100}


def test_when_canvas_asks_for_a_pause_nothing_is_sent_until_it_is_over(canvas, monkeypatch):
    canvas.follow_roster()
    for number in (1, 2, 3):
        canvas.send(f"student-0{number}")
    monkeypatch.setattr(marks, "FIRST_RETRY_SECONDS", 3600)
    canvas.lms.scores_before_a_pause = 1
    canvas.gradebook()
    canvas.lms.scores_before_a_pause = 9
    assert len(canvas.gradebook()) == 1
    assert "In the LMS: 1. On their way: 1. Failed: 1." in canvas.page()
    monkeypatch.setattr(marks, "FIRST_RETRY_SECONDS", 0)
    assert len(canvas.gradebook()) == 3


def test_two_activities_with_one_name_can_be_told_apart_and_take_their_new_names(moodle):
    moodle.open("teacher", moodle.lms.add(Activity("Week 8")))
    assert "Week 8 (link 1)" in moodle.page()
    assert "Week 8 (link 2)" in moodle.page()
    moodle.lms.activities[2].title = "Resit"
    moodle.open("teacher", 2)
    assert "<h3>Week 8</h3>" in moodle.page()
    assert "<h3>Resit</h3>" in moodle.page()


def test_choosing_a_column_is_shown_first_and_its_undo_leaves_no_mark_behind(moodle):
    moodle.open("u1")
    moodle.send(ONE)
    moodle.open("teacher", moodle.lms.add(Activity("Another")))
    assert moodle.gradebook() == {CELL: 100}
    preview = moodle.instructor.send_form("lms-column", **choose(moodle, 2, "ex8")).text
    assert "sends 1 mark to the LMS, and clears 1 there" in preview
    assert moodle.gradebook() == {CELL: 100}
    moodle.run("lms", "column", 2, "ex8")
    assert moodle.gradebook() == {(2, "u1"): 100}
    moodle.run("undo")
    assert moodle.gradebook() == {CELL: 100}


def test_all_marks_can_be_sent_again_without_a_new_attempt(canvas):
    canvas.open("u1")
    canvas.send(ONE, at=time.time() - 60)
    canvas.gradebook()
    canvas.lms.submissions[CELL].score = 5
    assert canvas.gradebook() == {CELL: 5}
    canvas.instructor.fill("lms-again", id=CLASS, column=canvas.lms.column_url(1), which="all")
    assert canvas.gradebook() == {CELL: 100}
    assert canvas.lms.submissions[CELL].attempts == 1


def test_the_page_asks_before_a_restored_course_sends(moodle):
    moodle.open("u1")
    moodle.send(ONE)
    moodle.term.course.set(IS_A_COPY, True)
    assert "restored from a backup" in moodle.page()
    assert "sends 1 mark" in moodle.instructor.send_form("lms-resume").text
    assert moodle.gradebook() == {}
    moodle.instructor.fill("lms-resume")
    assert moodle.gradebook() == {CELL: 100}


def test_a_course_from_a_backup_calls_the_lms_only_once_staff_say_so(moodle, tmp_path):
    moodle.follow_roster()
    moodle.send(ONE, [1])
    moodle.run("backup", tmp_path / "backup.zip")
    moodle.send(ONE)
    assert moodle.gradebook() == {CELL: 100}

    assert "sends nothing" in ex8("restore", tmp_path / "backup.zip", "--course", tmp_path / "copy")
    with Course(tmp_path / "copy") as copy:
        calls = len(moodle.lms.calls)
        keep_in_step(Term(copy))
        assert len(moodle.lms.calls) == calls
        assert "sends 1 mark" in ex8("lms", "resume", "--course", copy.folder)
        keep_in_step(Term(copy))
    assert moodle.lms.gradebook == {CELL: 15}

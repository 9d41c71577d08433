"""Lateness is charged exactly once. Here Canvas's late policy takes 10 points a day."""

import time

import pytest

from ex8_staff.model.lateness import DAY, HOUR
from tests.marks.test_mistakes import Marking

DUE = time.time() // DAY * DAY - 10 * DAY
ONE = "student-01"
CELL = (1, "u1")


@pytest.fixture
def course(canvas):
    canvas.lms.late_per_day = 10
    canvas.lms.activities[1].due = DUE
    canvas.open("teacher")
    canvas.follow_roster()
    return canvas


def typed(moment):
    return time.strftime("%Y-%m-%d %H:%M", time.gmtime(moment))


def charge_here(course, when=None, percent=25):
    course.run("deadline", when or typed(DUE), "--zone", "UTC", "--late-per-day", percent)


def test_work_that_was_on_time_is_not_late_however_long_after_its_mark_is_sent(course):
    course.send(ONE, at=DUE - HOUR)
    assert course.gradebook() == {CELL: 100}
    assert course.lms.submissions[CELL].submitted_at == DUE - HOUR


def test_with_no_penalty_here_canvas_charges(course):
    course.send(ONE, at=DUE + HOUR)
    assert course.gradebook() == {CELL: 90}
    assert "Lateness is left to the LMS" in course.page()


def test_with_a_penalty_here_canvas_charges_nothing_more(course):
    charge_here(course)
    course.send(ONE, at=DUE + HOUR)
    assert course.gradebook() == {CELL: 75}
    assert "Lateness is charged by ex8" in course.page()
    assert "Lateness is charged by ex8" in course.page("settings")


def test_it_is_still_once_when_the_one_who_charges_changes_and_changes_back(course):
    course.send(ONE, at=DUE + HOUR)
    assert course.gradebook() == {CELL: 90}
    charge_here(course)
    assert course.gradebook() == {CELL: 75}
    course.run("undo")
    assert course.gradebook() == {CELL: 90}


def test_canvas_does_not_charge_where_a_later_deadline_or_an_extension_here_forgives(course):
    course.send(ONE, at=DUE + HOUR)
    course.gradebook()
    charge_here(course, typed(DUE + DAY))
    assert course.gradebook() == {CELL: 100}


def test_late_work_that_adds_nothing_does_not_make_the_mark_late(course):
    course.send(ONE, [1, 2], at=DUE - HOUR)
    course.send(ONE, [1, 2], at=DUE + HOUR)
    assert course.gradebook() == {CELL: 30}
    course.send(ONE, [3], at=DUE + 2 * HOUR)
    assert course.gradebook() == {CELL: 40}


def test_late_work_that_earns_points_for_its_mistake_makes_the_mark_late(course):
    course.send(ONE, [1, 2, 4, 6], at=DUE - HOUR)
    assert course.gradebook() == {CELL: 70}
    Marking(course.term.course).send(ONE, "cost", at=DUE + HOUR, share=0.5)
    assert course.gradebook() == {CELL: 75}


@pytest.mark.parametrize("due", [DUE, None])
def test_neither_an_override_nor_better_work_on_time_needs_another_attempt(course, due):
    course.lms.activities[1].attempts = 1
    course.lms.activities[1].due = due
    course.open("teacher")
    course.send(ONE, [1], at=DUE - 2 * HOUR)
    assert course.gradebook() == {CELL: 15}
    course.run("override", ONE, "2=5", "--reason", "Seen")
    assert course.gradebook() == {CELL: 20}
    course.send(ONE, [1, 3], at=DUE - HOUR)
    course.run("override", ONE, "--reason", "Seen")
    assert course.gradebook() == {CELL: 40}
    assert course.lms.submissions[CELL].attempts == 1


def test_late_work_is_not_sent_as_on_time_for_want_of_an_attempt(course):
    course.lms.activities[1].attempts = 1
    course.send(ONE, [1], at=DUE - HOUR)
    course.gradebook()
    course.send(ONE, at=DUE + HOUR)
    assert course.gradebook() == {CELL: 15}
    assert "needs a further attempt" in course.page()
    course.lms.activities[1].attempts = None
    course.instructor.fill("lms-again", id="class-1", column=course.lms.column_url(1), which="failed")
    assert course.gradebook() == {CELL: 90}


def test_the_deadline_comes_from_the_lms_only_once_staff_choose_so_and_then_follows_it(course):
    assert not course.term.book("ex8").policy.deadline
    course.instructor.fill("deadline", **{"from-lms": "on", "late-per-day": 25})
    assert course.term.book("ex8").policy.deadline.at == DUE
    course.lms.activities[1].due = DUE + DAY
    course.open("teacher")
    assert course.term.book("ex8").policy.deadline.at == DUE + DAY
    course.run("undo")
    assert not course.term.book("ex8").policy.deadline


def test_a_students_own_date_counts_for_them_alone(course):
    charge_here(course, "lms")
    course.lms.activities[1].own_dates["u1"] = DUE + 2 * DAY
    for number in (1, 2):
        course.send(f"student-0{number}", at=DUE + HOUR)
        course.open(f"u{number}")
    assert course.gradebook() == {CELL: 100, (1, "u2"): 75}


def test_late_work_waits_until_the_students_own_date_is_known(course):
    charge_here(course, "lms")
    course.send(ONE, at=DUE + HOUR)
    course.send("student-02", at=DUE - HOUR)
    assert course.gradebook() == {(1, "u2"): 100}
    assert "unless the LMS has given them longer" in course.mark(ONE).doubt_sentences[0]
    course.open("u1")
    assert course.gradebook()[CELL] == 75


def test_a_mark_leaves_the_lms_when_the_decision_that_settled_it_is_undone(course):
    charge_here(course, "lms")
    course.send(ONE, at=DUE + HOUR)
    course.run("override", ONE, "--reason", "No extension")
    assert course.gradebook() == {CELL: 75}
    course.run("undo")
    assert course.gradebook() == {}


def test_when_the_class_date_is_moved_earlier_no_student_keeps_the_old_one(course):
    charge_here(course, "lms")
    course.send(ONE, at=DUE - HOUR)
    course.open("u1")
    course.lms.activities[1].due = DUE - DAY
    course.open("teacher")
    assert course.mark(ONE).status == "review"
    course.open("u1")
    assert course.gradebook() == {CELL: 75}


def test_when_the_lms_drops_its_due_date_nothing_is_late(course):
    charge_here(course, "lms")
    course.send(ONE, at=DUE + HOUR)
    course.lms.activities[1].due = None
    course.open("teacher")
    assert course.gradebook() == {CELL: 100}


def test_moodle_has_no_date_to_take(moodle):
    assert "no due date" in moodle.run("deadline", "lms", succeeds=False)

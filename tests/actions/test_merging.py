"""Two rows that are one person."""

import pytest

from ex8_staff.actions import merging
from ex8_staff.actions.performing import Author, effect_of, perform
from ex8_staff.gradebook.term import Term
from ex8_staff.store.course import Course
from ex8_staff.store.history import read_roster
from ex8_staff.web.settings import standing_extensions
from tests.sent import grade_as, send
from tests.servers import serving_without_grading
from tests.support import ex8, notebook, outcomes, table
from tests.visitors import Person, Student, enrolled, staff

ONE, TWO, THREE = "student-01", "student-02", "student-03"


@pytest.fixture
def tokens(folder):
    return enrolled(folder, 3)


@pytest.fixture
def course(folder, tokens):
    """student-01 has passed part 1, for 15, and student-02 part 4, for 30."""
    with Course(folder) as course:
        send(course, ONE, [1])
        send(course, TWO, [4])
        yield course


def totals(course, *command):
    ex8(*command, "--course", course.folder)
    return {student: total for student, (total, _) in outcomes(table(course.folder / "grades.csv")).items()}


def test_a_merged_row_has_the_work_of_both_until_that_is_undone(course):
    assert totals(course, "merge", TWO, ONE) == {ONE: "45", THREE: ""}
    assert totals(course, "undo") == {ONE: "15", TWO: "30", THREE: ""}


def test_a_row_can_be_merged_onwards_and_each_merge_undone_alone(course):
    totals(course, "merge", TWO, ONE)
    assert totals(course, "merge", ONE, THREE) == {THREE: "45"}
    [first, _] = [
        line.split()[0] for line in ex8("history", "--course", course.folder).splitlines() if "Merged" in line
    ]
    assert totals(course, "undo", first) == {TWO: "30", THREE: "15"}


def test_overrides_and_extensions_go_with_the_row(course):
    totals(course, "deadline", "2020-01-01 12:00", "--zone", "UTC")
    totals(course, "deadline", "2199-01-01 12:00", "--student", TWO)
    totals(course, "override", TWO, "2=5", "--reason", "Seen")
    assert totals(course, "merge", TWO, ONE)[ONE] == "50"


def test_work_sent_with_the_merged_rows_token_counts_and_goes_back_with_an_undo(course, tokens):
    totals(course, "merge", TWO, ONE)
    with serving_without_grading(course.folder) as url:
        student = Student(url, tokens[1])
        ticket = student.send()
        grade_as(course, [3])
        assert student.get(ticket).json()["verdicts"]
    assert totals(course, "export", "--to", "csv")[ONE] == "65"
    assert totals(course, "undo") == {ONE: "15", TWO: "50", THREE: ""}


def test_a_new_token_stops_those_of_both_rows(course, tokens):
    totals(course, "merge", TWO, ONE)
    ex8("token", ONE, "--course", course.folder)
    with serving_without_grading(course.folder) as url:
        assert [Student(url, token).put(json={"cells": ["x = 1"]}).status_code for token in tokens[:2]] == [401, 401]


def test_someone_signed_in_under_the_merged_row_keeps_their_page_and_questions(course, tokens):
    with serving_without_grading(course.folder) as url:
        student = Person(url, token=tokens[1])
        student.fill("ask", part=1, text="Why this mark?")
        totals(course, "merge", TWO, ONE)
        assert "Why this mark?" in student.open().text
        assert "ex8_" in student.fill("token").text
        assert "Why this mark?" in staff(url, course.folder).open("review-all").text


def test_files_and_later_rosters_that_name_the_merged_row_reach_the_one_that_stays(course, tmp_path):
    totals(course, "merge", TWO, ONE)
    with serving_without_grading(course.folder) as url:
        staff(url, course.folder).fill("work", {"file": (f"{TWO}.ipynb", notebook(["x = 1"]))})
    grade_as(course, [2])
    (tmp_path / "later.csv").write_text(f"student\n{TWO}\n")
    assert totals(course, "roster", tmp_path / "later.csv") == {ONE: "60", THREE: ""}


def test_two_people_of_canvas_cannot_be_merged_unless_one_has_left(course, tmp_path):
    (tmp_path / "canvas.csv").write_text(f"Student,ID,SIS Login ID\nA,1,{ONE}\nB,2,{TWO}\n")
    totals(course, "roster", tmp_path / "canvas.csv")
    assert "as two people" in ex8("merge", TWO, ONE, "--course", course.folder, succeeds=False)
    totals(course, "withdraw", TWO)
    assert totals(course, "merge", TWO, ONE)[ONE] == "45"


def test_the_page_asks_first_even_when_no_mark_moves(course):
    with serving_without_grading(course.folder) as url:
        instructor = staff(url, course.folder)
        assert "Nothing has been changed yet" in instructor.send_form("merge", student=THREE, into=ONE).text
        assert THREE in instructor.open("grades.csv").text
        instructor.fill("merge", student=THREE, into=ONE)
        assert THREE not in instructor.open("grades.csv").text


def test_assigning_work_that_a_student_sent_says_how_to_move_it(course):
    assert "merge them" in ex8("assign", TWO, ONE, "--course", course.folder, succeeds=False)


def test_an_extension_that_came_with_the_merged_row_can_be_taken_away(course):
    totals(course, "deadline", "2020-01-01 12:00", "--zone", "UTC")
    totals(course, "deadline", "2199-01-01 12:00", "--student", TWO)
    totals(course, "merge", TWO, ONE)
    assert totals(course, "deadline", "none", "--student", ONE)[ONE] == "0"
    assert not standing_extensions(Term(course).book("ex8"))


def mark_of(course, student):
    mark = Term(course).book("ex8").row(student).mark
    return mark.total, mark.status


@pytest.mark.parametrize("later", [["2=1"], ["2=7", "2=auto"]])
def test_rows_whose_overrides_disagree_are_asked_about_until_staff_give_another(course, later):
    totals(course, "override", ONE, "2=10", "--reason", "Seen")
    for mark in later:
        totals(course, "override", TWO, mark, "--reason", "Seen")
    term = Term(course)
    assert "(review)" in effect_of(term, merging.merge(term, TWO, ONE)).marks[0].after
    totals(course, "merge", TWO, ONE)
    assert mark_of(course, ONE)[1] == "review"
    totals(course, "override", ONE, "2=9", "--reason", "Both seen")
    assert mark_of(course, ONE) == (54, "graded")


def test_rows_whose_overrides_agree_are_not_asked_about(course):
    for student in (ONE, TWO):
        totals(course, "override", student, "2=10", "--reason", "Seen")
    totals(course, "merge", TWO, ONE)
    assert mark_of(course, ONE) == (55, "graded")


def test_a_shorter_extension_of_the_other_row_does_not_make_work_late_unasked(course):
    totals(course, "deadline", "2020-01-01 12:00", "--zone", "UTC")
    totals(course, "deadline", "2199-01-01 12:00", "--student", ONE)
    totals(course, "deadline", "2020-02-01 12:00", "--student", TWO)
    totals(course, "merge", TWO, ONE)
    assert mark_of(course, ONE)[1] == "review"
    totals(course, "deadline", "2199-01-01 12:00", "--student", ONE)
    assert mark_of(course, ONE) == (45, "graded")


def test_what_a_later_roster_says_of_the_merged_row_goes_back_to_it_with_an_undo(course, tmp_path):
    merge = perform(Term(course), merging.merge(Term(course), TWO, ONE), Author("teacher")).action
    (tmp_path / "canvas.csv").write_text(f"Student,ID,SIS Login ID\nB,2,{TWO}\n")
    totals(course, "roster", tmp_path / "canvas.csv")
    assert read_roster(course).students[ONE].canvas_id == "2"
    totals(course, "undo", merge)
    assert [read_roster(course).students[student].canvas_id for student in (ONE, TWO)] == [None, "2"]


def test_a_merge_does_not_split_a_group_from_its_section(course, tmp_path):
    (tmp_path / "groups.csv").write_text(f"student,section,group\n{TWO},A,Red\n{THREE},A,Red\n")
    totals(course, "roster", tmp_path / "groups.csv")
    with serving_without_grading(course.folder) as url:
        staff(url, course.folder).fill("work", {"file": ("Red.ipynb", notebook(["x = 1"]))})
    grade_as(course, [2])
    assert totals(course, "merge", TWO, ONE) == {ONE: "60", THREE: "15"}

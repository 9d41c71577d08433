"""Which students a group's work, or a file that is named by a number, goes to."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ex8_staff.marks.matching import Directory
from ex8_staff.model.records import Label, Student
from tests.support import EIGHTY, SOLVED, starting_with

pytestmark = pytest.mark.usefixtures("sandbox")
FULL, PARTLY, MISSING = ("100", "graded"), ("80", "graded"), ("", "missing")
OF_MONDAY = [*SOLVED[:3], starting_with(SOLVED[3], "of_monday = 0")]


def roster(*lines):
    Path("roster.csv").write_text("\n".join(lines), encoding="utf-8")
    return "roster.csv"


def test_a_group_belongs_to_the_section_that_it_was_enrolled_with(run, hand_in, folder):
    run("roster", roster("student,group", "a,Team 1", "b,Team 1"), "--section", "mon")
    run("roster", roster("student,group", "c,Team 1"), "--section", "fri")
    rows = run("grade", hand_in("monday", {"Team 1.ipynb": OF_MONDAY}), "--section", "mon")
    assert rows == {"mon/a": FULL, "mon/b": FULL, "fri/c": MISSING}
    assert run("grade", hand_in("friday", {"team 1.ipynb": EIGHTY}), "--section", "fri")["fri/c"] == PARTLY
    assert sum("of_monday" in page.read_text(encoding="utf-8") for page in (folder / "feedback").iterdir()) == 2


def test_a_group_belongs_to_the_section_in_its_rosters_column(run, hand_in):
    run("roster", roster("student,section,group", "a,Mon,Team 1", "c,Fri,Team 1"))
    assert run("grade", hand_in("loose", {"Team 1.ipynb": SOLVED})) == {"a": MISSING, "c": MISSING}
    assert "Team 1 of Mon or Team 1 of Fri" in run.said
    assert run("grade", "loose", "--section", "mon") == {"a": FULL, "c": MISSING} and "nobody" not in run.said


def test_one_group_name_from_two_folders_or_with_two_moodle_numbers_waits(run, hand_in):
    run("roster", roster("student,group", "a,Team 1", "b,Team 2"))
    run("grade", hand_in("all", {"mon/Team 1.ipynb": SOLVED, "fri/Team 1.ipynb": EIGHTY}))
    download = {f"Team 2_{number}_assignsubmission_file/ex8.ipynb": SOLVED for number in (5, 9)}
    assert run("grade", hand_in("moodle.zip", download)) == {"a": MISSING, "b": MISSING}
    assert run.said.count("has a namesake") == 4


@pytest.mark.parametrize(
    "names",
    [
        ("Team 1.1.ipynb", "TEAM 11.ipynb"),
        ("Team 1.1_7_assignsubmission_file/ex8.ipynb", "Team 11_8_assignsubmission_file/ex8.ipynb"),
        ("team11_101_1_ex8.ipynb", "team11_103_2_ex8.ipynb"),
    ],
    ids=["files", "moodle", "canvas"],
)
def test_groups_whose_names_differ_only_in_punctuation_are_two(names, run, hand_in):
    run("roster", roster("Student,ID,SIS Login ID,Group", "A,101,a,Team 1.1", "B,102,b,Team 1.1", "C,103,c,Team 11"))
    rows = run("grade", hand_in("class.zip", dict(zip(names, (SOLVED, EIGHTY), strict=True))))
    assert rows == {"a": FULL, "b": FULL, "c": PARTLY}


@pytest.mark.parametrize(
    ("group", "in_download"),
    [("R&D", "Ramp;D"), ("Lab 1/2", "Lab 12"), ("team_a: 'B'", "team a B"), ("Équipe", "Équipe")],
)
def test_a_group_is_found_under_the_name_that_moodle_makes_of_it(group, in_download):
    member = Student("student-01", group=group, enrolled=True)
    assert Directory([member]).owners(Label(f"{in_download}_7", "moodle", "7", in_download)) == [member]


@given(st.sets(st.text("ab1.- é", min_size=1, max_size=4).map(str.strip).filter(bool), min_size=2, max_size=6))
def test_a_file_goes_to_the_group_of_its_very_name_and_no_other(names):
    members = [Student(f"student-{number}", group=name, enrolled=True) for number, name in enumerate(sorted(names))]
    for member in members:
        assert Directory(members).owners(Label(member.group.upper())) == [member]


def test_a_section_is_not_taken_for_a_students_id(run, hand_in):
    run("roster", roster("student", "1", "2", "3"))
    rows = run("grade", hand_in("class", {"homework.ipynb": SOLVED, "3.ipynb": EIGHTY}), "--section", "2")
    assert rows == {"1": MISSING, "2": MISSING, "3": PARTLY} and "2/homework matches no id" in run.said


def test_a_blank_group_in_a_later_roster_means_that_they_have_left_it(run, hand_in):
    run("roster", roster("student,group", "a,Red", "b,Red"))
    run("grade", hand_in("class", {"Red.ipynb": SOLVED}))
    assert run("roster", roster("student,name", "a,A", "b,B")) == {"a": FULL, "b": FULL}
    assert run("roster", roster("student,group", "a,Red", "b,")) == {"a": FULL, "b": MISSING}


@pytest.fixture
def late_group(run, hand_in):
    run("roster", roster("student,group", "a,Red", "b,Red"))
    run("deadline", "2027-03-15", "--zone", "UTC")
    run("grade", hand_in("submitted", {"Red/ex8/ex8.ipynb": SOLVED, "Red/ex8/timestamp.txt": "2027-03-17 10:00 UTC"}))


def test_one_members_extension_is_a_question_about_the_others(late_group, run):
    assert run("deadline", "2027-03-20", "--student", "a") == {"a": FULL, "b": ("0", "review")}
    assert "another member of the group has an extension" in run.rows["b"]["note"]
    assert run("deadline", "2027-03-20", "--student", "b") == {"a": FULL, "b": FULL}


def test_staff_may_say_that_an_extension_is_one_members_alone(late_group, run):
    run("deadline", "2027-03-20", "--student", "a")
    assert run("override", "b", "--reason", "It was for one") == {"a": FULL, "b": ("0", "graded")}


def test_a_time_that_staff_give_holds_for_the_whole_group(run, hand_in):
    run("roster", roster("Student,ID,SIS Login ID,Group", "A,101,a,Red", "B,102,b,Red"))
    run("deadline", "2027-03-15", "--zone", "UTC", "--late-per-day", 10)
    run("grade", hand_in("canvas.zip", {"red_LATE_101_1_ex8.ipynb": SOLVED}))
    rows = run("override", "a", "--handed-in", "2027-03-16 08:00", "--reason", "From Canvas")
    assert rows == dict.fromkeys("ab", ("90", "graded"))


@pytest.mark.parametrize("name", ["Red.ipynb", "red_101_1_ex8.ipynb"], ids=["file", "canvas"])
def test_a_member_who_is_in_a_further_section_is_still_in_the_group(name, run, hand_in):
    run("roster", roster("Student,ID,SIS Login ID,Section,Group", "A,101,a,Mon,Red", "B,102,b,Honours and Mon,Red"))
    assert run("grade", hand_in("class.zip", {name: SOLVED})) == {"a": FULL, "b": FULL}


def test_a_lecture_that_two_labs_share_does_not_join_their_groups():
    cells = {"a": "Lecture and Mon", "b": "Lecture and Fri", "c": "Lecture"}
    students = [Student(name, group="Red", section=cell, enrolled=True) for name, cell in cells.items()]
    assert Directory(students).owners(Label("Red")) == []
    assert Directory(students).owners(Label("mon/Red"), "mon") == students[:1]


def test_canvas_work_of_a_group_that_may_span_sections_is_asked_about(run, hand_in):
    run("roster", roster("Student,ID,SIS Login ID,Section,Group", "A,101,a,Mon,Red", "B,102,b,Fri,Red"))
    assert run("grade", hand_in("class.zip", {"red_101_1_ex8.ipynb": SOLVED})) == {"a": FULL, "b": ("", "review")}
    assert "one group" in run.rows["b"]["note"]
    assert run("assign", "red_101", "a", "b") == {"a": FULL, "b": FULL}
    run("undo")
    assert run("grade", hand_in("more.zip", {"red_102_2_ex8.ipynb": EIGHTY})) == {"a": FULL, "b": PARTLY}

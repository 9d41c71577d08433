"""One upload that fills several columns."""

from pathlib import Path

import pytest

from ex8_staff.formats.sheets.columns import Heading, Wanted
from tests.support import ex8

CANVAS = """Student,ID,SIS Login ID,Section,Week 10 (12),Quiz (13),Week 1 (11),Current Score
    Points Possible,,,,20.00,5.00,10.00,(read only)
One,101,student-01,A,,4.00,,80
Two,102,student-02,A,7.00,3.00,,60
Three,103,student-03,B,,,EX,
Four,104,=1+1,B,1.00,,2.00,
"""


def upload(to, text, *options):
    Path("in.csv").write_text(text)
    said = ex8("export", "in.csv", "--to", to, "--out", "out.csv", *options)
    return said, Path("out.csv").read_text().splitlines()


def refusal(to, text, *options):
    Path("in.csv").write_text(text)
    return ex8("export", "in.csv", "--to", to, *options, succeeds=False)


def test_no_file_holds_a_cell_that_is_not_our_mark(term):
    said, lines = upload("canvas", CANVAS)
    assert lines[2:] == ["One,101,student-01,A,10.00", "Two,102,student-02,A,4.00"]
    other = Path("out-week10.csv").read_text().splitlines()
    assert other[2:] == ["One,101,student-01,A,2.10", "Three,103,student-03,B,12.00"]
    assert "to out.csv and out-week10.csv" in said


def test_a_column_that_the_lms_has_already_needs_no_file(term):
    said, lines = upload("canvas", CANVAS.replace("4.00,,80", "4.00,10,80").replace("3.00,,60", "3.00,4,60"))
    assert lines[0].endswith("Section,Week 10 (12)")
    assert "has all its marks already: week1" in said
    assert not list(Path().glob("out-*"))


def test_a_current_export_gives_one_file_in_which_other_cells_stay_as_they_were(term):
    said, lines = upload("canvas", CANVAS, "--current")
    assert lines == [
        "Student,ID,SIS Login ID,Section,Week 10 (12),Week 1 (11)",
        "    Points Possible,,,,20.00,10.00",
        "One,101,student-01,A,2.10,10.00",
        "Two,102,student-02,A,7.00,4.00",
        "Three,103,student-03,B,12.00,EX",
    ]
    assert "4 marks in 2 columns" in said
    assert "week1: Left as it was: student-03 is under review." in said


def test_blackboard(term):
    header = "Username,Week 1 [Total Pts: 50 Score] |1,Week 10 [Total Pts: 200 Score] |2"
    assert upload("blackboard", f"{header}\nstudent-01,,\n")[1] == [header, "student-01,50.00,21.00"]


def test_brightspace_gets_one_end_of_line_column(term):
    header = "OrgDefinedId,Week 1 Points Grade <Numeric MaxPoints:50>,Week 10 Points Grade <Numeric MaxPoints:200>"
    lines = upload("brightspace", f"{header}\n#student-01,,\n")[1]
    assert lines == [f"{header},End-of-Line Indicator", "#student-01,50.00,21.00,#"]


def test_an_assignment_with_no_column_is_named_and_takes_no_others(term):
    said, lines = upload("canvas", CANVAS.replace("Week 1 (", "Homework ("))
    assert lines[0].endswith("Section,Week 10 (12)")
    assert "No column is clearly for week1," in said
    assert "--column NAME=COLUMN" in said


def test_a_column_that_fits_two_assignments_goes_to_neither(term):
    shared_title = CANVAS.replace("Week 10", "Linear regression").replace("Week 1 ", "Homework ")
    assert "none in in.csv is clearly theirs" in refusal("canvas", shared_title)


def test_an_assignment_that_fits_two_columns_gets_neither(term):
    said, _ = upload("canvas", CANVAS.replace("Quiz", "Week 1: Quiz"))
    assert "No column is clearly for week1," in said


def test_columns_can_be_named(term):
    lines = upload("canvas", CANVAS, "--column", "week1=quiz", "--column", "week10=11", "--current")[1]
    assert lines[0].endswith("Section,Quiz (13),Week 1 (11)")
    assert lines[2] == "One,101,student-01,A,5.00,1.05"


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (["week1=quiz", "week10=13"], "cannot both go"),
        (["week1=exam"], 'no column called "exam"'),
        (["quiz"], "should be NAME=COLUMN"),
        (["week2=quiz"], "The course has week1 and week10"),
        (["week1=quiz", "week1=11"], "twice"),
    ],
)
def test_columns_that_are_named_wrongly_are_refused(term, columns, message):
    assert message in refusal("canvas", CANVAS, *[f"--column={column}" for column in columns])


def test_one_assignment_can_still_be_exported_alone(term):
    assert upload("canvas", CANVAS, "--assignment", "week1")[1][0].endswith("Section,Week 1 (11)")


def test_moodles_worksheet_needs_its_assignment(term):
    assert "Say which assignment" in refusal("moodle", "Identifier,Grade,Maximum Grade\nParticipant 1,,10\n")


@pytest.mark.parametrize("title", ["week1", "WEEK 01", "Week-1: Lines", "Homework 3 - Means", "Means (week 1)"])
def test_a_title_that_says_the_assignment_fits(title):
    assert Wanted("week1", "Means").fits(Heading(0, title, title, ""))


@pytest.mark.parametrize("title", ["Week 10", "Week 11", "Week 1.5", "Week 1-2", "Week 1b", "Week 1 quiz", "K-means"])
def test_a_title_that_says_more_does_not_fit(title):
    assert not Wanted("week1", "Means").fits(Heading(0, title, title, ""))

"""Filling in Canvas and Moodle files."""

import pytest

from tests.support import EIGHTY, GAUSSIAN, SOLVED, ex8, notebook, starting_with, zipped

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (1),Exercise 8 (2),Current Score
,,,,,Manual Posting,Manual Posting,
    Points Possible,,,,,10.00,12.50,(read only)
"Sáme, Name",101,0001,a,A,"9.00",{},90.00
"Sáme, Name",102,0002,b,A,,{},
Excused,103,0003,c,A,,EX,
Unreadable,104,0004,d,A,,,
Review,105,0005,e,A,,3.00,
By login,106,0006,Flat,A,,{},
Twin,107,twin,f,A,,,
Twin,108,0008,twin,A,,,
Absent,109,0009,g,A,,,
"""
MOODLE = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 501","Sáme Name",a@example.edu,Submitted,{},20.00,Yes,"Monday, 1 March",-,"two
lines, ""quoted\"\""
"Participant 502","Sáme Name",b@example.edu,Submitted,,20.00,Yes,-,-,
"Participant 503",Locked,c@example.edu,Submitted,,20.00,No,-,-,
"Participant 504","By email",mail@example.edu,Submitted,{},20.00,Yes,-,-,
"""
GERMAN = {"Identifier": "ID", "Participant ": "Teilnehmer/in", "Grade": "Bewertung", "Email address": "E-Mail-Adresse"}


@pytest.fixture(scope="module")
def course(tmp_path_factory, sandbox):
    folder = tmp_path_factory.mktemp("exports")
    full, eighty = notebook(SOLVED), notebook(EIGHTY)
    files = {
        "same_101_1_ex8.ipynb": full,
        "same_102_2_ex8.ipynb": eighty,
        "excused_103_3_ex8.ipynb": full,
        "unreadable_104_4_ex8.ipynb": "",
        "review_105_5_ex8.ipynb": notebook([SOLVED[0], *SOLVED[2:], starting_with(GAUSSIAN, "import absent")]),
        "flat.ipynb": eighty,
        "twin.ipynb": full,
        "Absent.ipynb": full,
        "mail@example.edu.ipynb": full,
        "Sáme Name_501_assignsubmission_file/ex8.ipynb": eighty,
        "Sáme Name_502_assignsubmission_file/ex8.pdf": "%PDF",
        "Locked_503_assignsubmission_file/ex8.ipynb": full,
    }
    (folder / "class.zip").write_bytes(zipped(files))
    ex8("grade", folder / "class.zip", "--course", folder / "course")
    return folder / "course"


def exported(course, tmp_path, to, content, *options, succeeds=True):
    (tmp_path / "in.csv").write_bytes(content)
    said = ex8(
        "export",
        tmp_path / "in.csv",
        "--to",
        to,
        "--course",
        course,
        "--out",
        tmp_path / "out.csv",
        *options,
        succeeds=succeeds,
    )
    assert (tmp_path / "in.csv").read_bytes() == content and (tmp_path / "out.csv").exists() == succeeds
    return said, (tmp_path / "out.csv").read_bytes() if succeeds else None


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace(",", ";").replace(".", ",").encode("cp1252"),
        lambda text: ("Spring term\n\n" + text.replace(",", "\t")).rstrip("\n").encode("utf-16"),
    ],
)
def test_canvas_changes_only_the_settled_marks(saved, course, tmp_path):
    said, out = exported(course, tmp_path, "canvas", saved(CANVAS.format("", "1.00", "")))
    assert out == saved(CANVAS.format("12.50", "10.00", "10.00"))
    for remark in (
        "excused_103 is excused",
        "unreadable_104 handed in",
        "review_105 is under review",
        "as it was: twin",
        "Not in the file: Absent",
        "Not in the course: Absent (ID 109)",
        "Replaced: same_102 had 1",
    ):
        assert remark in said


@pytest.mark.parametrize("words", [{}, GERMAN], ids=["English", "German"])
def test_moodle_in_any_language(words, course, tmp_path):
    def saved(text):
        for english, other in words.items():
            text = text.replace(english, other)
        return text.encode()

    text = MOODLE.replace(",,20.00,No", ",20.00,20.00,No") if words else MOODLE
    said, out = exported(course, tmp_path, "moodle", saved(text.format("", "")))
    assert out == saved(text.format("16.00", "20.00")) and "Sáme Name_502 handed in" in said


def test_what_is_unclear_is_asked_not_guessed(course, tmp_path):
    blank = CANVAS.format("", "", "")
    unnamed = blank.replace("Exercise 8", "Homework").encode()
    assert '"Quiz (1)" and "Homework (2)"' in exported(course, tmp_path, "canvas", unnamed, succeeds=False)[0]
    assert (
        "not clearly a number"
        in exported(course, tmp_path, "canvas", blank.replace("12.50", "1.000").encode(), succeeds=False)[0]
    )
    assert "Moodle grading worksheet" in exported(course, tmp_path, "moodle", unnamed, succeeds=False)[0]
    assert "not an nbgrader gradebook" in ex8(
        "export", tmp_path / "in.csv", "--to", "nbgrader", "--course", course, succeeds=False
    )
    unnamed = unnamed.replace(b",101,", b",101.0,")
    assert b'"9.00",12.50,' in exported(course, tmp_path, "canvas", unnamed, "--column", "homework")[1]

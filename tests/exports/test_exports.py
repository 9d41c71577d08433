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
UPLOAD = """Student,ID,SIS User ID,SIS Login ID,Section,Exercise 8 (2)
    Points Possible,,,,,12.50
"Sáme, Name",101,0001,a,A,12.50
"Sáme, Name",102,0002,b,A,10.00
By login,106,0006,Flat,A,10.00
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
        "Team Red_504_assignsubmission_file/ex8.ipynb": eighty,
        "Participant_507_assignsubmission_file/ex8.ipynb": eighty,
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
        lambda text, title=True: text.encode(),
        lambda text, title=True: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text, title=True: text.replace(",", ";").replace(".", ",").encode("cp1252"),
        lambda text, title=True: ("Spring term\n\n" * title + text.replace(",", "\t")).rstrip("\n").encode("utf-16"),
    ],
)
def test_canvas_gets_our_column_and_the_settled_marks_only(saved, course, tmp_path):
    said, out = exported(course, tmp_path, "canvas", saved(CANVAS.format("", "1.00", "")))
    assert out.rstrip(b"\n\0") == saved(UPLOAD, title=False).rstrip(b"\n\0")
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


def test_a_moodle_number_counts_only_with_its_own_name_or_group(course, tmp_path):
    sheet = "Identifier,Full name,Status,Group,Grade,Maximum Grade\n" + "".join(
        f"Participant {number},{name},Submitted,{group},{{}},20.000\n"
        for number, name, group in (
            (501, "Someone Else", ""),
            (504, "A", "Team Blue"),
            (5, "B", "Team Red"),
            (6, "C", "Team Red"),
        )
    )
    said, out = exported(course, tmp_path, "moodle", sheet.format(*[""] * 4).encode())
    assert out.decode() == sheet.format("", "", "16.00", "16.00") and "Not in the file: Sáme Name_501" in said
    blind = "Identifier,Status,Grade,Maximum Grade\nParticipant 507,Submitted,{},10\nParticipant 508,Submitted,,10\n"
    said, out = exported(course, tmp_path, "moodle", blind.format("").encode())
    assert (
        out.decode() == blind.format("8.00")
        and "Not in the course: Participant 508." in said
        and "Submitted" not in said
    )


def test_blackboard_and_brightspace_uploads(course, tmp_path):
    ours = '"Exercise 8 [Total Pts: 50 Score] |1344236"'
    sheet = f'"Last Name"\t"Username"\t"Last Access"\t"Quiz [Total Pts: 5 Score] |7"\t{ours}\r\n'
    sheet += '"A"\t"flat"\t"today"\t"4"\t"Needs Grading"\r\n"B"\t"nobody"\t""\t"5"\t""\r\n'
    out = exported(course, tmp_path, "blackboard", sheet.encode("utf-16"))[1]
    assert out.decode("utf-16") == f'"Last Name"\t"Username"\t{ours}\r\n"A"\t"flat"\t"40.00"\r\n'
    ours = "Ex 8 Points Grade <Numeric MaxPoints:20 Weight:5>"
    sheet = f"OrgDefinedId,Username,Email,{ours},Quiz Points Grade,End-of-Line Indicator\n#1,#flat,,,3,#\n#2,#b,,,3,#\n"
    out = exported(course, tmp_path, "brightspace", sheet.encode())[1]
    assert out.decode() == f"OrgDefinedId,Username,{ours},End-of-Line Indicator\n#1,#flat,16.00,#\n"
    said, out = exported(
        course, tmp_path, "brightspace", b"OrgDefinedId,Quiz Points Grade\ntwin,\n", "--column", "quiz"
    )
    assert out == b"OrgDefinedId,Quiz Points Grade,End-of-Line Indicator\ntwin,100.00,#\n" and "out of 100" in said


def test_what_is_unclear_is_asked_not_guessed(course, tmp_path):
    blank = CANVAS.format("", "", "")
    unnamed = blank.replace("Exercise 8", "Homework").encode()
    midterm = b"Student,ID,Section,Midterm (3)\nPoints Possible,,,10\nA,101,A,9\n"
    assert "--column" in exported(course, tmp_path, "canvas", midterm, succeeds=False)[0]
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
    assert b",A,12.50\n" in exported(course, tmp_path, "canvas", unnamed, "--column", "homework")[1]

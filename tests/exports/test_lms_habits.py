"""What Canvas and Moodle do with an uploaded file, beyond taking its marks."""

import shutil
from pathlib import Path

import pytest

from tests.support import SOLVED, ex8, notebook, zipped

CANVAS = """Student,ID,SIS Login ID,Section,ex8 (11)
    Points Possible,,,,100.00
One,101,student-01,A,
Two,102,student-02,A,
"""
WORKSHEET = """Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (grade)
Participant 1,One,1@example.edu,,100.00,-
Participant 2,Two,2@example.edu,,100.00,-
"""


@pytest.fixture(scope="module")
def course_to_copy(tmp_path_factory, sandbox):
    """Both have full marks, but student-01 is a day late, in Canvas and here, and loses 25%."""
    top = tmp_path_factory.mktemp("late")
    (top / "canvas.csv").write_text(CANVAS)
    (top / "emails.csv").write_text("student,email\nstudent-01,1@example.edu\nstudent-02,2@example.edu\n")
    files = {"one_LATE_101_9001_ex8.ipynb": notebook(SOLVED), "two_102_9002_ex8.ipynb": notebook(SOLVED)}
    (top / "submissions.zip").write_bytes(zipped(files))
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("EX8_DATABASE_URL", raising=False)
        patch.chdir(top)
        ex8("roster", "canvas.csv")
        ex8("roster", "emails.csv")
        ex8("grade", "submissions.zip")
        ex8("deadline", "2020-01-01 12:00", "--zone", "UTC", "--late-per-day", 25)
        ex8("override", "student-01", "--handed-in", "2020-01-01 13:00", "--reason", "As in Canvas")
    return top / "course"


@pytest.fixture(autouse=True)
def course(course_to_copy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(course_to_copy, "course")


def export(to, text, *options, succeeds=True):
    Path("in.csv").write_text(text)
    return ex8("export", "in.csv", "--to", to, "--out", "out.csv", *options, succeeds=succeeds)


def uploaded():
    return Path("out.csv").read_text().splitlines()


def test_a_mark_that_canvas_could_charge_again_is_left_out_until_staff_say_that_it_will_not():
    assert "would charge those students again" in export("canvas", CANVAS)
    assert uploaded()[2:] == ["Two,102,student-02,A,100.00"]
    export("canvas", CANVAS, "--no-late-policy")
    assert "One,101,student-01,A,75.00" in uploaded()


def test_with_no_penalty_here_canvas_gets_the_whole_mark_to_charge():
    ex8("deadline", "2020-01-01 12:00", "--late-per-day", 0)
    export("canvas", CANVAS)
    assert "One,101,student-01,A,100.00" in uploaded()


def test_a_changed_mark_needs_a_fresh_moodle_worksheet():
    export("moodle", WORKSHEET)
    export("moodle", WORKSHEET)
    ex8("override", "student-02", "1=5", "--reason", "Seen")
    assert "Download a fresh worksheet" in export("moodle", WORKSHEET, succeeds=False)
    export("moodle", WORKSHEET.replace(",-", ",2 January 2020 1:52 PM"))
    assert ",90.00," in uploaded()[2]


def test_a_worksheet_that_was_never_uploaded_can_be_filled_again():
    export("moodle", WORKSHEET)
    ex8("override", "student-02", "1=5", "--reason", "Seen")
    export("moodle", WORKSHEET, "--current")
    assert ",90.00," in uploaded()[2]

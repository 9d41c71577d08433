import shutil

import pytest

from tests.assignments import add_exercise
from tests.support import ex8

ROSTER = """student,name,section
student-01,Élève Ørsted,A
student-02,Student 02,A
student-03,Student 03,B
=1+1,<b>Student 04</b>,B
"""


@pytest.fixture(scope="package")
def term_to_copy(tmp_path_factory, sandbox):
    course = tmp_path_factory.mktemp("term") / "course"
    course.with_name("roster.csv").write_text(ROSTER, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("EX8_DATABASE_URL", raising=False)
        add_exercise(course, "week1")
        add_exercise(course, "week10", opened=False)
        ex8("roster", course.with_name("roster.csv"), "--course", course)
        for assignment, student, *points in [
            ("week1", "student-01", "1=40", "2=60"),
            ("week10", "student-01", "1=10", "2=0.5"),
            ("week1", "student-02", "1=40", "2=0"),
            ("week1", "student-03", "1=40"),
            ("week10", "student-03", "1=0", "2=60"),
        ]:
            ex8("override", student, *points, "--reason", "On paper.", "--assignment", assignment, "--course", course)
    return course


@pytest.fixture
def term(term_to_copy, tmp_path, monkeypatch):
    """The folder of this course, in which week10 is hidden.

    student      week1    week10
    student-01   100      10.5
    student-02   40       missing
    student-03   review   60
    =1+1         missing  missing
    """
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(term_to_copy, tmp_path / "course")

"""Work that comes twice, and files that are not work."""

import json
import shutil
from pathlib import Path

import nbformat
import pytest

from ex8_staff.paths import ROOT
from ex8_staff.store.course import Course
from tests.courses import files_in
from tests.support import EIGHTY, NEEDS_A_PACKAGE, SOLVED, ex8, handout, notebook, serving, zipped
from tests.visitors import Person, enrolled, staff

pytestmark = pytest.mark.usefixtures("sandbox")
LATE_ATTEMPT = "ex8_student-01_attempt_2027-03-17-09-00-00_ex8.ipynb"


def stored_files(folder):
    with Course(folder) as course:
        return len(files_in(course))


@pytest.mark.parametrize("plain_first", [False, True])
def test_the_same_code_keeps_its_known_time(plain_first, run, hand_in):
    run("deadline", "2027-03-15", "--zone", "UTC", "--late-per-day", 10)
    zips = [hand_in("download.zip", {LATE_ATTEMPT: SOLVED}), hand_in("plain.zip", {"student-01.ipynb": SOLVED})]
    for each in reversed(zips) if plain_first else zips:
        rows = run("grade", each)
    assert rows == {"student-01": ("80", "graded")}


def test_other_code_in_a_plain_file_is_on_time(run, hand_in):
    run("deadline", "2027-03-15", "--zone", "UTC")
    run("grade", hand_in("download.zip", {LATE_ATTEMPT: SOLVED}))
    assert run("grade", hand_in("plain.zip", {"student-01.ipynb": EIGHTY})) == {"student-01": ("80", "graded")}


def test_the_same_zip_under_another_name_changes_nothing(run, hand_in, folder):
    run("grade", hand_in("class.zip", {"a.ipynb": NEEDS_A_PACKAGE, "b.ipynb": "%PDF", "c.ipynb": SOLVED}))
    run("override", "a", "--reason", "No packages")
    before = run("override", "b", "--reason", "No notebook")
    assert run("grade", shutil.copy("class.zip", "class (1).zip")) == before
    assert "Already here" in run.said
    assert {status for _, status in before.values()} == {"graded"} and stored_files(folder) == 3


def test_the_pages_say_when_an_upload_is_already_here(folder):
    enrolled(folder, 2)
    content = zipped({"student-01.ipynb": notebook(SOLVED), "student-02.ipynb": notebook(EIGHTY)})
    with serving(folder) as (url, _):
        assistant = staff(url, folder)
        assert "2 new submissions" in assistant.fill("work", {"file": ("class.zip", content)}).text
        assert "Already here" in assistant.fill("work", {"file": ("class (1).zip", content)}).text
    assert stored_files(folder) == 2


WRONG_FILES = {
    "handout.zip": (zipped({f"ex8/{n}": (ROOT / n).read_bytes() for n in ("ex8.ipynb", "utils.py")}), "is the handout"),
    "ex8.ipynb": ((ROOT / "ex8.ipynb").read_bytes(), "is the handout"),
    "roster.csv": (b"student\nstudent-01\n", "such as a roster"),
    "syllabus.pdf": (b"%PDF-1.7", "is a PDF"),
}


@pytest.mark.parametrize("name", WRONG_FILES)
def test_a_file_that_is_not_work_is_named_and_not_stored(name, run, folder):
    content, what = WRONG_FILES[name]
    Path(name).write_bytes(content)
    assert what in ex8("grade", name, "--course", folder, succeeds=False)
    assert stored_files(folder) == 0


def test_the_pages_refuse_what_is_not_work_from_staff_and_from_students(folder):
    [token] = enrolled(folder, 1)
    with serving(folder) as (url, _):
        assistant = staff(url, folder)
        for name, (content, what) in WRONG_FILES.items():
            assert what in assistant.fill("work", {"file": (name, content)}, student="student-01").text
            said = Person(url, token=token).fill("hand-in", {"file": (name, content)}).text
            assert "NOT submitted" in said and what in said
    assert stored_files(folder) == 0


def test_a_handout_with_only_a_written_answer_is_work(run):
    blank = nbformat.read(ROOT / "ex8.ipynb", 4)
    next(cell for cell in blank.cells if cell.id == "q1").source = "Because."
    nbformat.write(blank, "student-01.ipynb")
    assert list(run("grade", "student-01.ipynb")) == ["student-01"]


def test_a_written_mark_scales_with_its_questions_points(run):
    nbformat.write(handout(q1="Because."), "student-01.ipynb")
    Path("grader_config.json").write_text(json.dumps({"points": {"1": 94, "q1": 6}}))
    run("grade", "student-01.ipynb")
    run("override", "student-01", "q1=5")
    Path("grader_config.json").write_text(json.dumps({"points": {"1": 96, "q1": 4}}))
    assert run("grade") == {"student-01": ("99.33", "graded")}


def test_a_0_for_a_late_answer_is_asked_about_after_an_extension(run, hand_in):
    Path("grader_config.json").write_text(json.dumps({"points": {"1": 94, "q1": 6}}))
    run("deadline", "2027-03-15", "--zone", "UTC")
    run("grade", hand_in("download.zip", {LATE_ATTEMPT: nbformat.writes(handout(q1="Because."))}))
    assert run("override", "student-01", "q1=0") == {"student-01": ("0", "graded")}
    assert run("deadline", "2027-03-20", "--student", "student-01") == {"student-01": ("94", "review")}
    assert run("override", "student-01", "q1=5") == {"student-01": ("99", "graded")}


def test_one_override_for_a_student_with_no_work_asks_about_the_other_parts(run, folder):
    enrolled(folder, 1)
    assert run("override", "student-01", "1=15", "--reason", "On paper") == {"student-01": ("", "review")}
    assert "Parts 2, 3, 4, 5 and 6: There is no work" in run.rows["student-01"]["note"]
    assert run("override", "student-01", "--reason", "Nothing more") == {"student-01": ("15", "graded")}

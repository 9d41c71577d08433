"""A file for another assignment is recognised, and is not given 0."""

import nbformat
import pytest

from ex8_staff.formats.submissions.functions import foreign_names
from ex8_staff.model.work import Cell, Work
from ex8_staff.paths import ROOT
from ex8_staff.store.assignments import assignments_of
from ex8_staff.store.course import Course
from ex8_staff.store.submissions import newest_submission
from tests.assignments import add_exercise
from tests.servers import serving_without_grading
from tests.support import COST, FOLDER, GAUSSIAN, SOLVED, ex8, notebook, save, table
from tests.visitors import Person, enrolled, staff

WEEK3 = ["from ex8.grader import Grader\ngrader = Grader()", COST, "grader[1] = computeCost"]
HANDOUT = nbformat.read(ROOT / "ex8.ipynb", 4)
STUBS = [cell.source for cell in HANDOUT.cells if cell.id in FOLDER.exercise.tasks]


def names_in(cells):
    return foreign_names(Work({"a": [Cell("cell", source) for source in cells]}), FOLDER)


def is_empty(folder):
    with Course(folder) as course:
        return not newest_submission(course)


def note_of(folder, student):
    with Course(folder) as course:
        row = table(assignments_of(course)[0].folder / "grades.csv")[student]
    return row["status"], row["note"]


@pytest.fixture
def token(folder):
    [token] = enrolled(folder, 1)
    ex8("add", "--course", folder)
    return token


def test_stubs_do_not_make_work_this_exercises_but_one_written_function_does():
    assert names_in(STUBS) == set()
    assert names_in([*STUBS, COST]) == {"computeCost"}
    assert names_in([*STUBS, COST, GAUSSIAN]) == set()


def test_a_lone_file_is_refused_with_every_assignment_that_it_may_be_for(folder, token, tmp_path):
    add_exercise(folder, "week3")
    add_exercise(folder, "resit", opened=False)
    file = save(tmp_path / "student-01.ipynb", WEEK3)
    assert "work for week3 or resit" in ex8("grade", file, "--course", folder, "--assignment", "ex8", succeeds=False)
    with serving_without_grading(folder) as url:
        reply = staff(url, folder).fill("a/ex8/work", {"file": (file.name, file.read_text())})
    assert "work for week3 or resit" in reply.text and is_empty(folder)


def test_a_student_is_told_the_assignment_only_once_it_is_open(folder, token):
    add_exercise(folder, "week3", opened=False)
    with serving_without_grading(folder) as url:
        student = Person(url, token=token)
        upload = {"file": ("mine.ipynb", notebook(WEEK3))}
        said = student.fill("a/ex8/hand-in", upload).text
        assert "NOT submitted" in said and "week3" not in said
        ex8("open", "--assignment", "week3", "--course", folder)
        assert "is work for week3" in student.fill("a/ex8/hand-in", upload).text
    assert is_empty(folder)


@pytest.mark.usefixtures("sandbox")
def test_among_a_class_it_goes_to_review_and_is_named_once_its_assignment_is_added(folder, run, hand_in):
    files = {"a.ipynb": SOLVED, "b.ipynb": WEEK3, "c.ipynb": [COST], "d.ipynb": [*STUBS, COST]}
    rows = run("grade", hand_in("class.zip", files))
    assert [status for _, status in rows.values()] == ["graded", "review", "review", "review"]
    add_exercise(folder, "week3")
    for student in "bcd":
        status, note = note_of(folder, student)
        assert status == "review" and "looks like work for week3" in note


@pytest.mark.usefixtures("sandbox")
def test_the_upload_page_says_that_a_class_was_for_another_assignment(folder, run, hand_in):
    run("grade", hand_in("class.zip", {"a.ipynb": WEEK3, "b.ipynb": WEEK3}))
    add_exercise(folder, "week3")
    with serving_without_grading(folder) as url:
        page = staff(url, folder).open("a/ex8/progress").text
    assert "not everything is settled" in page
    assert "2 submissions here look like work for week3, not ex8" in page

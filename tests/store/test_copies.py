"""A course goes by its own copy of the last version of its exercise that passed the checks."""

import io
import shutil
import zipfile
from pathlib import Path

import pytest

from ex8.errors import Ex8Error
from ex8_staff.authoring import checks
from ex8_staff.authoring.new import new_exercise
from ex8_staff.exercise import snapshot
from ex8_staff.exercise.folder import load
from ex8_staff.gradebook.policy import exercise_of
from ex8_staff.gradescope.run import EXERCISE
from ex8_staff.queue.due import Grading
from ex8_staff.store import tables
from ex8_staff.store.course import Course
from ex8_staff.store.results import Graded, newest_result
from tests.authoring.editing import GRADIENT, change
from tests.courses import files_in, only_assignment
from tests.support import COST, edited, ex8, outcomes, save, serving, table, wait_until
from tests.visitors import Student, enrolled, score, staff

SLIP = ("** 2) / 2", "** 2) / 3")
SYNTAX_ERROR = ("def computeCost(X, y, theta):", "def computeCost(X, y, theta)")
ONLY_FOR_FEW_ROWS = edited(GRADIENT, "/ len(y)", "/ min(len(y), 50)")
MANY_ROWS = ("(30, 3)]", "(30, 3), (60, 2)]")
READS_ITS_SHAPES = (
    *("import numpy as np", "from pathlib import Path\n\nimport helpers\nimport numpy as np"),
    *("[(4, 1), (2, 5), (30, 3)]", 'helpers.shapes(Path(__file__).parent / "data/shapes.txt")'),
)


@pytest.fixture(autouse=True)
def week3(tmp_path, monkeypatch):
    new_exercise(tmp_path / "week3")
    monkeypatch.chdir(tmp_path / "week3")
    return tmp_path / "week3"


@pytest.fixture
def hand_in(tmp_path, sandbox):
    return lambda student, *cells: save(tmp_path / "class" / f"{student}.ipynb", cells)


def marks(folder):
    return outcomes(table(folder / "grades.csv"))


def read_shapes_from_a_file():
    change("exercise.py", *READS_ITS_SHAPES)
    Path("helpers.py").write_text("import numpy as np\n\ndef shapes(path):\n    return np.loadtxt(path, int)\n")
    Path("data").mkdir()
    Path("data/shapes.txt").write_text("4 1\n30 3\n")


def forget_the_copy(folder):
    """Leave it as a course that only names its exercise's folder."""
    with Course(folder) as course:
        record = only_assignment(course).settings()["exercise"]
        del record["copy"]
        with course.writing() as connection:
            connection.execute(tables.assignment_settings.update().filter_by(name="exercise").values(value=record))
            connection.execute(tables.exercise_copies.delete())
    shutil.rmtree(folder / ".exercises")


@pytest.mark.parametrize(("slip", "why"), [(SLIP, "does not earn its points"), (SYNTAX_ERROR, "SyntaxError")])
def test_after_a_slip_the_last_good_version_grades_and_the_command_fails(folder, hand_in, slip, why):
    ex8("grade", hand_in("student-01", COST, GRADIENT), "--course", folder)
    change("exercise.py", *slip)
    Path("grader_config.json").write_text('{"points": {"1": 1, "2": 1}}')
    said = ex8("grade", hand_in("student-02", COST, GRADIENT), "--course", folder, succeeds=False)
    assert why in said and "NOT in force" in said
    assert marks(folder) == {"student-01": ("100", "graded"), "student-02": ("100", "graded")}


def test_an_exercise_that_has_never_passed_marks_nobody(folder, hand_in):
    change("exercise.py", *SLIP)
    work = hand_in("student-01", COST, GRADIENT)
    for command in (["grade", work], ["serve"], ["gradescope"]):
        assert "Nothing is marked until" in ex8(*command, "--course", folder, succeeds=False)
    assert "no checked copy" in ex8("quiz", "--course", folder, succeeds=False)
    change("exercise.py", *SLIP[::-1])
    assert "1 new" in ex8("grade", work, "--course", folder)
    assert marks(folder) == {"student-01": ("100", "graded")}


def test_a_server_outlives_slips_and_the_loss_of_the_authors_folder(folder, week3, monkeypatch, sandbox):
    tokens = enrolled(folder, 2)
    with serving(folder) as (url, _):
        change("exercise.py", *SLIP)
        assert score(Student(url, tokens[0]).submit([COST, GRADIENT])) == 100
        change("exercise.py", *SYNTAX_ERROR)
        assert staff(url, folder).open().ok
    with serving(folder) as (url, _):  # it starts in the broken folder too
        monkeypatch.chdir(week3.parent)
        for name in ("exercise.py", "source.ipynb"):
            (week3 / name).unlink()
        shutil.rmtree(folder / ".exercises")
        assert score(Student(url, tokens[1]).submit([COST, GRADIENT])) == 100
        person = staff(url, folder)
        assert "week3/week3.ipynb" in zipfile.ZipFile(io.BytesIO(person.open("handout.zip").content)).namelist()
        autograder = zipfile.ZipFile(io.BytesIO(person.open("autograder.zip").content))
        assert b"** 2) / 2" in autograder.read(f"{EXERCISE}/exercise.py")


def test_a_running_server_takes_up_a_new_copy_and_marks_stored_work_again(folder, sandbox):
    [token] = enrolled(folder, 1)
    with serving(folder) as (url, _), Course(folder) as course:
        student = Student(url, token)
        ticket = student.send([COST, ONLY_FOR_FEW_ROWS])
        assert score(student.receipt(ticket)) == 100
        change("exercise.py", *MANY_ROWS)
        assert "marked again" in ex8("gradescope", "--course", folder)  # which itself marks nothing
        wait_until(lambda: newest_result(course) > 1)
        assert score(student.receipt(ticket)) == 40


def test_a_result_that_the_older_copy_was_still_working_on_is_marked_again(folder, hand_in, sandbox):
    ex8("grade", hand_in("student-01", COST, ONLY_FOR_FEW_ROWS), "--course", folder)
    with Course(folder) as course:
        [submission], older = files_in(course), Grading(only_assignment(course))
        result = older.result(submission, sandbox)
        change("exercise.py", *MANY_ROWS)
        ex8("grade", "--course", folder)
        assert not Grading(only_assignment(course)).behind()
        older.keep([Graded(submission, result)])
        assert Grading(only_assignment(course)).behind() == [submission]


def test_the_copy_has_the_modules_and_data_and_follows_an_edit_of_the_data(folder, week3, hand_in, monkeypatch):
    read_shapes_from_a_file()
    ex8("grade", hand_in("student-01", COST, ONLY_FOR_FEW_ROWS), "--course", folder)
    assert marks(folder)["student-01"][0] == "100"
    Path("data/shapes.txt").write_text("4 1\n60 3\n")
    assert "1 regraded" in ex8("grade", "--course", folder)
    monkeypatch.chdir(week3.parent)
    shutil.rmtree(week3)
    shutil.rmtree(folder / ".exercises")
    ex8("grade", hand_in("student-02", COST, GRADIENT), "--course", folder)
    assert [total for total, _ in marks(folder).values()] == ["40", "100"]


def test_an_unchanged_exercise_is_not_checked_again_and_each_version_is_stored_once(folder, hand_in, monkeypatch):
    ex8("grade", hand_in("student-01", COST), "--course", folder)
    for changes in (MANY_ROWS, MANY_ROWS[::-1]):
        change("exercise.py", *changes)
        ex8("grade", "--course", folder)
    Path("notes.txt").write_text("No part of the exercise")
    monkeypatch.setattr(checks, "checked_copy", None)
    assert "up to date" in ex8("grade", "--course", folder)
    with Course(folder) as course:
        assert len(course.read(tables.exercise_copies.select())) == 2


def test_student_code_cannot_read_the_copy(folder, hand_in):
    ex8("grade", hand_in("student-01", COST), "--course", folder)
    [definition] = folder.glob(".exercises/*/exercise.py")
    reads_it = edited(COST, "    return", f"    open({str(definition)!r})\n    return")
    ex8("grade", hand_in("student-02", reads_it), "--course", folder)
    assert "PermissionError" in (folder / "feedback/student-02.html").read_text()
    assert (folder / ".exercises").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("slip", [SLIP, SYNTAX_ERROR, ("computeGradient.part(", "print(")])
def test_a_course_with_no_copy_keeps_its_marks_until_its_folder_passes(folder, week3, hand_in, monkeypatch, slip):
    ex8("grade", hand_in("student-01", COST, GRADIENT), "--course", folder)
    forget_the_copy(folder)
    change("exercise.py", *slip)
    monkeypatch.chdir(week3.parent)
    (folder / "grades.csv").unlink()
    assert "Nothing is marked" in ex8("grade", "--again", "--course", folder, succeeds=False)
    for kind in ("csv", "json", "feedback"):
        ex8("export", "--to", kind, "--course", folder)
    assert marks(folder) == {"student-01": ("100", "graded")}
    with Course(folder) as course:
        with pytest.raises(Ex8Error, match="no checked copy"):
            Grading(only_assignment(course))
        change(week3 / "exercise.py", *slip[::-1])
        ex8("grade", "--course", folder)
        assert exercise_of(course, only_assignment(course).settings()).digest


def test_another_exercises_folder_is_added_beside_the_first(tmp_path, hand_in, monkeypatch):
    ex8("grade", hand_in("student-01", COST), "--course", tmp_path / "course")
    new_exercise(tmp_path / "week4")
    monkeypatch.chdir(tmp_path / "week4")
    assert "Added week4" in ex8("grade", "--course", tmp_path / "course")
    assert marks(tmp_path / "course/assignments/week3") == {"student-01": ("40", "graded")}


def test_two_exercises_each_have_their_own_helpers(tmp_path):
    loaded = []
    for name, rows in (("week4", 4), ("week5", 5)):
        new_exercise(path := tmp_path / name)
        (path / "helpers.py").write_text(f"ROWS = {rows}\n")
        change(path / "exercise.py", "import numpy", "import helpers\nimport numpy", "(4, 1)", "(helpers.ROWS, 1)")
        loaded.append(load(path).exercise.functions["computeCost"])
    assert [len(function.draw("seed").cases[1].inputs["y"]) for function in loaded] == [4, 5]


def test_a_parts_test_may_use_a_module_only_if_students_are_given_it():
    Path("helpers.py").write_text("def is_near(a, b):\n    return bool(abs(a - b) < 1e-6)\n")
    test = "from helpers import is_near\n\ndef agrees(got, right):\n    return is_near(got, right)\n\nexercise ="
    change("exercise.py", "exercise =", test, "40, hint", "40, test=agrees, hint")
    assert "Add its file to `gives`" in ex8("build", succeeds=False)
    change("exercise.py", 'regression")', 'regression", gives=["helpers.py"])')
    ex8("build")


def test_data_that_is_read_from_the_current_folder_is_refused():
    read_shapes_from_a_file()
    change("exercise.py", 'Path(__file__).parent / "data', '"data')
    assert 'Write Path(__file__).parent / "data/shapes.txt"' in ex8("build", succeeds=False)


def test_the_copy_has_what_is_declared_or_given_from_elsewhere(week3):
    (week3.parent / "shared.py").write_text("SHARED = 1\n")
    Path("table.h5").write_text("opened by a library, without Python's help")
    more = 'regression", uses=["table.h5"], gives={"lib.py": Path(__file__).parent.parent / "shared.py"})'
    change("exercise.py", "import numpy", "from pathlib import Path\nimport numpy", 'regression")', more)
    with checks.checked_copy(snapshot.take_snapshot(week3), week3) as copy:
        (week3.parent / "shared.py").unlink()
        assert copy.given_scripts == {"lib.py": "SHARED = 1"} and (copy.path / "table.h5").exists()


def test_an_exercise_past_the_size_limit_is_refused():
    read_shapes_from_a_file()
    with Path("data/large.bin").open("wb") as file:
        file.truncate(snapshot.MAX_MEGABYTES * 2**20)
    assert "the largest is data/large.bin" in ex8("build", succeeds=False)


def test_no_autograder_is_written_from_a_slip(tmp_path):
    ex8("deadline", "none", "--course", tmp_path / "course")
    ex8("gradescope", "--out", tmp_path / "good.zip", "--course", tmp_path / "course")
    change("exercise.py", *SLIP)
    for course in ("course", "no-course"):
        assert "does not earn its points" in ex8("gradescope", "--course", tmp_path / course, succeeds=False)
    assert not Path("autograder.zip").exists()

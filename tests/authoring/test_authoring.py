"""An exercise of one's own: from ex8 new to a gradebook, its changes in mid-term, and its author's mistakes."""

import re
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from ex8_staff.authoring.build import generated_files
from ex8_staff.exercise.folder import load
from ex8_staff.paths import STAFF, STUDENT, files_of
from tests.authoring.editing import GRADIENT, change
from tests.support import COST, TASKS, edited, ex8, outcomes, save, serving, table
from tests.visitors import Student, enrolled, score

SUMMARY = "def summary(X):\n    return X.min(), X.max(0), X[:, 0].argmax() if len(X) > 3 else LAST"
SUMMARY_DEFINITION = """
SLACK = 1e-9


def is_a_top_row(got, expected, X):
    return bool(got in range(len(X)) and X[int(got), 0] > X[int(expected), 0] - SLACK) or "Another row is higher."


@exercise.function(returns=["least", "greatest", "row"])
def summary(X):
    return X.min(), X.max(axis=0), X[:, 0].argmax()


summary.part(3, "Range", 10, marks=["least", "greatest"])
summary.part(7, "Top row", 5, marks=["row"], test=is_a_top_row)


@summary.cases
def tables(random):
    yield {"X": np.array([[4.0, 2], [1, 0], [4, 3]])}
    yield {"X": random.normal(size=(9, 3)) + 100 * np.eye(9, 3, -4)}
"""
SUMMARY_CELLS = [
    "def summary(X):\n    found = 0, 0 * X[0], 0\n    ### BEGIN SOLUTION\n"
    "    found = X.min(), X.max(0), X[:, 0].argmax()\n    ### END SOLUTION\n    return found",
    "grader[3] = summary\ngrader.check(3)",
    "grader[7] = summary\ngrader.check(7)",
]


@pytest.fixture(autouse=True)
def week3(tmp_path, monkeypatch):
    ex8("new", tmp_path / "week3")
    monkeypatch.chdir(tmp_path / "week3")


def add_cells(*sources, **metadata):
    notebook = nbformat.read("source.ipynb", 4)
    notebook.cells += [nbformat.v4.new_code_cell(source, metadata=metadata) for source in sources]
    nbformat.write(notebook, "source.ipynb")


def add_summary():
    Path("exercise.py").write_text(Path("exercise.py").read_text() + SUMMARY_DEFINITION)
    add_cells(*SUMMARY_CELLS)


def printed_in_the_handout(tmp_path, *cells):
    ex8("release")
    with zipfile.ZipFile("release/week3.zip") as archive:
        archive.extractall(tmp_path / "home")
        assert not [name for name in archive.namelist() if b"X @ theta - y" in archive.read(name)]
    notebook = nbformat.read(tmp_path / "home/week3/week3.ipynb", 4)
    notebook.cells[2:] = map(nbformat.v4.new_code_cell, cells)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "home/week3"}}).execute()
    return "".join(output["data"]["text/plain"] for cell in notebook.cells[2:] for output in cell.outputs)


def test_the_engine_names_none_of_the_bundled_functions():
    for name, path in (files_of(STUDENT) | files_of(STAFF)).items():
        is_a_migration = "migrations" in path.parts  # it describes old data, and must not import the live exercise
        assert is_a_migration or not re.search("|".join(TASKS).encode(), path.read_bytes()), name


def test_the_template_is_short():
    assert len(Path("exercise.py").read_text().splitlines()) < 60


def test_the_template_is_never_written_over_other_files():
    assert "is not empty" in ex8("new", ".", succeeds=False)


def test_a_build_writes_the_config_that_its_notebook_needs_if_there_is_none():
    config = Path("grader_config.json").read_text()
    Path("grader_config.json").unlink()
    assert (Path.cwd() / "grader_config.json", config.encode()) in generated_files(load(Path.cwd()))


def test_its_handout_checks_and_diagnoses_in_a_real_kernel(tmp_path):
    add_summary()
    printed = printed_in_the_handout(
        tmp_path,
        edited(COST, " / 2", ""),
        GRADIENT,
        edited(SUMMARY, "LAST", "2"),
        "grader[1], grader[2], grader[3], grader[7] = computeCost, computeGradient, summary, summary\ngrader.grade()",
    )
    assert "lacks its factor 1/2" in printed and "75 / 115" in printed


def test_files_and_the_endpoint_meet_in_one_gradebook(tmp_path, monkeypatch, sandbox):
    course = tmp_path / "week3/course"
    [token, _] = enrolled(course, 2)
    save(tmp_path / "class/student-01.ipynb", [COST])
    save(tmp_path / "class/student-02.ipynb", [COST, edited(GRADIENT, "/ len(y)", "* 3 / len(y)")])
    ex8("grade", tmp_path / "class")
    assert "3 times" in (course / "feedback/student-02.html").read_text()
    monkeypatch.chdir(tmp_path)  # the course remembers its exercise
    with serving(course) as (url, _):
        assert score(Student(url, token).submit([GRADIENT])) == 60
    Path("canvas.csv").write_text(
        "Student,ID,SIS User ID,SIS Login ID,Section,ex8 (7),Week 3 (8)\n"
        "    Points Possible,,,,,100,10\nA,1,,student-01,s,,\nB,2,,student-02,s,,\n"
    )
    ex8("export", "canvas.csv", "--to", "canvas", "--out", "upload.csv", "--course", course)
    rows = [line.split(",") for line in Path("upload.csv").read_text().splitlines()]
    assert [row[-1] for row in (rows[0], *rows[-2:])] == ["Week 3 (8)", "10.00", "4.00"]


def test_parts_change_in_mid_term_and_stored_work_follows(tmp_path, monkeypatch, sandbox):
    def totals():
        ex8("grade")
        rows = table(Path("course/grades.csv"))
        assert {status for _, status in outcomes(rows).values()} == {"graded"}
        return [name for name in rows["a"] if name.startswith("part")], [row["total"] for row in rows.values()]

    save(tmp_path / "class/a.ipynb", [COST, edited(SUMMARY, "LAST", "2")])
    save(tmp_path / "class/b.ipynb", [GRADIENT, edited(SUMMARY, "LAST", "1")])
    ex8("grade", tmp_path / "class")
    (tmp_path / "class").rename(tmp_path / "gone")
    assert totals() == (["part1", "part2"], ["40", "60"])
    add_summary()
    assert totals() == (["part1", "part2", "part3", "part7"], ["55", "70"])
    assert "Another row is higher" in Path("course/feedback/b.html").read_text()
    monkeypatch.chdir(Path.cwd().rename(tmp_path / "moved"))
    change("exercise.py", '"Cost", 40', '"Cost", 2.5', '"Range", 10', '"Range", 0')
    assert totals() == (["part1", "part2", "part7"], ["7.5", "60"])
    whole = Path("source.ipynb").read_text()
    change("exercise.py", "computeGradient.part(", "(lambda *_, **__: 0)(")
    notebook = nbformat.reads(whole, 4)
    notebook.cells = [cell for cell in notebook.cells if "computeGradient" not in cell.source]
    nbformat.write(notebook, "source.ipynb")
    assert totals() == (["part1", "part7"], ["7.5", "0"])
    change("exercise.py", "(lambda *_, **__: 0)(", "computeGradient.part(")
    Path("source.ipynb").write_text(whole)
    assert totals() == (["part1", "part2", "part7"], ["7.5", "60"])


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("exercise.py", ("np.mean(", "np.maen("), "The solution of computeCost fails (exercise.py, line 12)"),
        ("exercise.py", ("part(2,", "part(1,"), "more than one part 1"),
        ("exercise.py", ('returns="J"', 'returns=["J", "K"]'), "but `returns` names J and K"),
        ("exercise.py", ("2 * computeCost", "1 * computeCost"), "catches the mistake no-half"),
        ("exercise.py", ("@computeCost.cases\n", ""), "Part 1 (exercise.py, line 10) has no ordinary case"),
        ("exercise.py", ('regression")', 'regression", gives=["exercise.py"])'), "hold the solutions"),
        ("exercise.py", ("40, hint", "40, test=lambda got, right: True, hint"), "top-level `def`"),
        ("exercise.py", ("random.normal(size=m)", "np.random.normal(size=m)"), "differ from run to run"),
        ("source.ipynb", ("### END SOLUTION", ""), "cell 4 needs one ### END SOLUTION"),
        ("source.ipynb", ("np.ones(20)", "np.load('ones.npy')"), "only the files that the exercise `gives`"),
        ("source.ipynb", (" @ X / len(y)", " @ X"), "Part 2: the solution in source.ipynb does not earn"),
        ("source.ipynb", ("J = 0.0", "J = np.mean((X @ theta - y) ** 2) / 2"), "Part 1: the stub passes"),
        ("source.ipynb", ("computeCost(X, y, theta):", "computeCost(X, theta, y):"), "has computeCost(X, theta, y)"),
        ("source.ipynb", ("grader.check(2)", "grader.check(9)"), "checks part 9, which exercise.py does not have"),
        ("source.ipynb", ("grader.check(2)", "grader.check(2)\\nassert 1"), "we would ignore the rest"),
    ],
)
def test_an_authors_mistake_stops_the_release_and_is_named(name, changes, message):
    change(name, *changes)
    assert message in ex8("release", succeeds=False)
    assert not list(Path().glob("release/*"))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (("got in range(len(X)) and ", ""), r"Part 7's test must cope with any numbers.*line \d+\): IndexError"),
        (("return bool(", "bool("), "Part 7's test fails on the solution's own results.*returned None"),
        (("X[int(expected), 0]", "X[int(summary(X)[2]), 0]"), "cannot call the solution"),
    ],
)
def test_a_faulty_test_of_a_parts_own_is_named(changes, message):
    add_summary()
    change("exercise.py", *changes)
    assert re.search(message, ex8("build", succeeds=False))


def test_each_sentence_of_a_test_is_its_own_mistake_and_mixed_up_results_are_named(tmp_path, sandbox):
    add_summary()
    change("exercise.py", "    return bool(", '    return "No such row." if got < 0 else bool(')
    for name, last in {"a": "1", "b": "1", "c": "-1"}.items():
        save(tmp_path / f"class/{name}.ipynb", [edited(SUMMARY, "LAST", last)])
    save(tmp_path / "class/d.ipynb", ["def summary(X):\n    return X.max(0), X.min(), X[:, 0].argmax()"])
    ex8("grade", tmp_path / "class")
    report = Path("course/report.html").read_text()
    assert all(cause in report for cause in ("Another row is higher", "No such row", "returns (greatest, least, row)"))


def test_a_marked_cell_that_we_would_ignore_stops_the_release():
    add_cells("assert computeCost", nbgrader={"grade": True, "grade_id": "extra", "points": 5})
    assert "is marked for grading, but we would ignore it" in ex8("release", succeeds=False)

"""The example term: its two exercises give a right and a wrong notebook the same marks by every route."""

import json
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.api import Gradebook

from ex8_staff.paths import ROOT
from tests.support import ex8, serving, table

EXAMPLES = ROOT / "examples"
NAMES = ["bikes", "network"]
MARKS = {  # on parts 1 to 5
    "bikes": {"student-01": [15, 25, 25, 15, 5], "student-02": [15, 0, 0, 15, 5], "student-03": [15, 25, 0, 0, 0]},
    "network": {
        "student-01": [15, 25, 30, 10, 20],
        "student-02": [15, 25, 0, 10, 0],
        "student-03": [15, 25, 30, 10, 0],
    },
}
RIGHT_AND_WRONG = ["student-01", "student-02"]
SENDERS = {"student-01": "student-04", "student-02": "student-05"}  # who have handed in no file
PARTS = range(1, 6)


@pytest.fixture(scope="module")
def term(tmp_path_factory, sandbox):
    """The two further assignments of docs/first-term.md, with their classes graded."""
    course = tmp_path_factory.mktemp("term") / "course"
    for name in NAMES:
        ex8("add", EXAMPLES / name, "--course", course)
    ex8("roster", EXAMPLES / "roster.csv", "--course", course)
    for name in NAMES:
        ex8("grade", EXAMPLES / f"{name}-class", "--assignment", name, "--course", course)
    return course


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    out = tmp_path_factory.mktemp("releases")
    with pytest.MonkeyPatch.context() as patch:
        for name in NAMES:
            patch.chdir(EXAMPLES / name)
            ex8("release", "--out", out / name)
    return out


def filled_in(handout, name, student):
    """The whole handout, with the code of an example submission in its cells."""
    submission = nbformat.read(EXAMPLES / f"{name}-class/{student}.ipynb", 4)
    written = {cell.id: cell.source for cell in submission.cells if cell.cell_type == "code"}
    notebook = nbformat.read(handout / f"{name}.ipynb", 4)
    for cell in notebook.cells:
        cell.source = written.get(cell.id, cell.source)
    return notebook


def marks_in(course, name, student):
    row = table(course / f"assignments/{name}/grades.csv")[student]
    return [int(row[f"part{part}"]) for part in PARTS]


@pytest.mark.parametrize("name", NAMES)
def test_from_files(term, name):
    assert {student: marks_in(term, name, student) for student in MARKS[name]} == MARKS[name]


def test_the_class_reports_name_the_mistakes_and_show_the_plot(term):
    assert "counts only the trips that have a rating" in (term / "assignments/bikes/report.html").read_text()
    assert "b1" in (term / "assignments/network/report.html").read_text()
    answers = (term / "assignments/bikes/answers.html").read_text()
    assert answers.count("data:image/png") == len(MARKS["bikes"]) and "No answer was found" not in answers


def checked(releases, name, **cells):
    """What each cell of the right notebook shows or raises, once these cells are put in place of its own."""
    handout = releases / name / name
    notebook = filled_in(handout, name, "student-01")
    for cell in notebook.cells:
        cell.source = cells.get(cell.id, cell.source)
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": handout}}).execute()
    shown = {}
    for cell in notebook.cells:
        texts = [out.get("evalue") or out.get("data", {}).get("text/plain", "") for out in cell.get("outputs", [])]
        shown[cell.id] = " ".join(" ".join(texts).split())
    return shown


def test_a_check_sends_the_student_to_the_part_whose_function_fails(releases):
    shown = checked(releases, "network", step="def step(params, grads, rate):\n    params['W1'] += rate * grads['W1']")
    assert shown["check4"].startswith("Not passed yet: Part 4: One step. Work on it next.")
    assert "Mend step, run that cell" in shown["check4"]
    assert shown["check5"].startswith("Not passed yet: Part 4: One step. Work on it next, since part 5 needs it.")
    assert "Mend step in part 4, run that cell" in shown["check5"]


@pytest.mark.parametrize(
    ("by_hour", "hint"),
    [
        ("trips.groupby(trips['start'].dt.hour).size().reindex(range(24))", "where a label finds no match"),
        ("trips['start'].hour.value_counts()", "through `.dt.hour`"),
    ],
)
def test_slips_with_pandas_get_hints_about_pandas(releases, by_hour, hint):
    tidy_names = "def tidy_names(names):\n    return names.lower()"
    shown = checked(releases, "bikes", tidy_names=tidy_names, by_hour=f"def by_hour(trips):\n    return {by_hour}")
    assert "through `.str.lower`" in shown["check1"]
    assert hint in shown["check4"] and "division by zero" not in shown["check4"]


@pytest.mark.parametrize("name", NAMES)
def test_a_paper_check_says_that_there_is_no_function_of_numbers(term, name):
    assert "functions of numbers" in ex8("quiz", "--assignment", name, "--course", term, succeeds=False)


@pytest.fixture(scope="module")
def url(term):
    for name in NAMES:
        ex8("open", "now", "--assignment", name, "--course", term)
    with serving(term) as (url, _):
        yield url


@pytest.mark.parametrize("student", RIGHT_AND_WRONG)
@pytest.mark.parametrize("name", NAMES)
def test_a_kernel_checks_the_released_zip_and_then_submits(releases, term, url, name, student, tmp_path, monkeypatch):
    sender = SENDERS[student]
    with zipfile.ZipFile(releases / name / f"{name}.zip") as archive:
        archive.extractall(tmp_path)
    handout = tmp_path / name
    notebook = filled_in(handout, name, student)
    nbformat.write(notebook, handout / f"{name}.ipynb")
    monkeypatch.setenv("EX8_TOKEN", table(term / "tokens.csv")[sender]["token"])
    monkeypatch.delenv("PYTHONPATH", raising=False)
    scores = "print(list(grader.scores.values()))"
    submit = f"import os\nos.environ['EX8_ENDPOINT'] = {url!r}\ngrader.grade()"
    notebook.cells += map(nbformat.v4.new_code_cell, [scores, submit, scores])
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": handout}}).execute()

    [checked], [receipt], [on_the_server] = (cell.outputs for cell in notebook.cells[-3:])
    assert json.loads(checked.text) == json.loads(on_the_server.text) == MARKS[name][student]
    assert receipt.data["text/plain"].startswith(f"Submitted as {sender}")
    raising = {cell.id for cell in notebook.cells if any("ename" in output for output in cell.get("outputs", []))}
    assert raising == {f"check{part}" for part in PARTS if not MARKS[name][student][part - 1]}
    ex8("export", "--to", "csv", "--assignment", name, "--course", term)
    assert marks_in(term, name, sender) == MARKS[name][student]


@pytest.mark.parametrize("name", NAMES)
def test_under_nbgrader(releases, name, tmp_path):
    course = shutil.copytree(releases / name / "nbgrader", tmp_path / "nbgrader")
    for student in RIGHT_AND_WRONG:
        submitted = course / "submitted" / student / name
        submitted.mkdir(parents=True)
        nbformat.write(filled_in(releases / name / name, name, student), submitted / f"{name}.ipynb")
    subprocess.run([sys.executable, "-m", "nbgrader", "autograde", name], cwd=course, check=True, capture_output=True)
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", name) as book:
        for student in RIGHT_AND_WRONG:
            assert [book.find_grade(f"part{part}", name, name, student).score for part in PARTS] == MARKS[name][student]


@pytest.mark.parametrize("name", NAMES)
def test_on_gradescope(term, name, tmp_path, monkeypatch):
    ex8("gradescope", "--assignment", name, "--course", term, "--out", tmp_path / "autograder.zip")
    root = tmp_path / "autograder"
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        archive.extractall(root / "source")
    (root / "results").mkdir()
    (root / "submission").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(shutil.copytree(root / "source/student", tmp_path / "site-packages")))
    # As the user who runs the tests, since pytest's folders are closed to others.
    code = "import sys; from ex8_staff.gradescope import run; run.NOBODY = None; run.main(run.Path(sys.argv[1]))"
    for student in RIGHT_AND_WRONG:
        shutil.copy(EXAMPLES / f"{name}-class/{student}.ipynb", root / f"submission/{name}.ipynb")
        subprocess.run([sys.executable, "-B", "-c", code, root], cwd=root / "source", check=True)
        results = json.loads((root / "results/results.json").read_text())
        assert [test["score"] for test in results["tests"]] == MARKS[name][student]

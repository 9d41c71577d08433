"""Parts 7 to 10, the written questions and the paper check."""

import html
import json
import re
import shutil

import nbformat
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbclient import NotebookClient

from ex8.calling.answers import inputs_from_json, inputs_to_json
from ex8.plot_answers import SavedCell
from ex8.written import answers_in
from ex8_staff.paths import ROOT
from tests.support import (
    FOLDER,
    PUBLIC_KEYS,
    RIGHT,
    SOLVED,
    answers,
    asked,
    draw_keys,
    ex8,
    failed,
    handout,
    mark,
    mark_files,
    save,
    serving,
    table,
)  # fmt: skip
from tests.visitors import Student, enrolled

STYLES, SLIPS = answers("further-right.txt"), answers("further-slips.txt")
PARTS = {"detect": 7, "recall": 8, "fold": 9, "sparse": 10}


@pytest.mark.parametrize("name", STYLES | SLIPS)
def test_each_answer_gets_its_mark_in_the_notebook_and_in_class(name, sandbox):
    code, part = (STYLES | SLIPS)[name], PARTS[name.partition("-")[0]]
    result = mark_files({"ex8.ipynb": [SOLVED[0], code]}, sandbox, further=True)
    assert (part in failed(result.verdicts)) == (name in SLIPS) and part not in asked(result)[0]
    if name != "sparse-full-prediction-table":  # unconfined, it would ask this machine for 80 GB
        assert failed(mark(code, PUBLIC_KEYS)) == [part] * (name in SLIPS)


@given(st.text(max_size=8))
def test_any_draw_has_a_clear_gap_for_detect_and_no_pair_twice_for_sparse_cost(seed):
    keys = draw_keys(seed)
    for case in keys["detect"].cases:
        Xtrain, Xval, yval, Xtest = case.inputs.values()
        val, test = ((((X - Xtrain.mean(0)) / Xtrain.std(0)) ** 2).sum(1) for X in (Xval, Xtest))
        low, high = val[yval == 0].max(), val[yval == 1].min()
        assert high - low > np.ptp(val) / 4 and not ((test > 0.99 * low) & (test < 1.01 * high)).any()
        assert (case.expected[0] == (test > high)).all()
    for inputs in keys["sparseCost"].inputs:
        assert len(set(zip(inputs["movies"], inputs["users"], strict=True))) == len(inputs["ratings"])


@given(st.lists(st.integers(0, 3), min_size=1, max_size=9), st.integers(0, 12_000))
def test_a_huge_argument_comes_back_whole(stretch, odd_one):
    array = np.resize(stretch, 11_000)
    array[odd_one : odd_one + 1] = 7
    assert (inputs_from_json(inputs_to_json({"A": array}))["A"] == array).all()


def test_an_answer_is_found_wherever_it_is_put_under_its_heading():
    cells = [(cell.id, cell.source) for cell in handout().cells]
    at = [name for name, _ in cells].index("q1")
    without_ids = [("", source) for _, source in cells]
    assert answers_in([SavedCell(*cell) for cell in cells], FOLDER.written) == {}
    for edited_cells in (
        [*without_ids[:at], ("", "## Mine\nBecause."), *without_ids[at + 1 :]],
        [*without_ids[: at + 1], ("", "## Mine\nBecause."), *without_ids[at + 1 :]],
        [*without_ids[: at - 1], ("", cells[at - 1][1] + "\n## Mine\nBecause."), *without_ids[at:]],
        [*cells[: at - 1], ("q1", "YOUR ANSWER HERE\n## Mine\nBecause."), *cells[at + 1 :]],
    ):
        saved = [SavedCell(*cell) for cell in edited_cells]
        assert answers_in(saved, FOLDER.written) == {"q1": "## Mine\nBecause."}


@pytest.fixture
def course(tmp_path, monkeypatch, sandbox):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grader_config.json").write_text(json.dumps({"points": {"1": 90, "q1": 6, "Q2": 4}}))
    return tmp_path / "course"


def row(course):
    found = table(course / "grades.csv")["student-01"]
    return found["q1"], found["q2"], found["total"], found["status"]


def test_a_row_waits_for_a_person_and_asks_again_when_an_answer_changes(course):
    nbformat.write(handout(q1="First <b>thoughts</b>"), "student-01.ipynb")
    ex8("grade", "student-01.ipynb")
    assert row(course) == ("", "", "90", "review") and "First <b>thoughts</b>" in (course / "answers.html").read_text()
    ex8("override", "student-01", "--reason", "Looks fine")
    assert "from 0 to 6" in ex8("override", "student-01", "q1=7", succeeds=False) and row(course)[-1] == "review"
    ex8("override", "student-01", "q1=4", "q2=0")
    nbformat.write(handout(q1="First <b>thoughts</b>", finish="# more"), "student-01.ipynb")
    ex8("grade", "student-01.ipynb")
    assert row(course) == ("4", "0", "94", "graded")
    assert "94 / 100" in (course / "feedback/student-01.html").read_text()
    nbformat.write(handout(q1="Second thoughts"), "student-01.ipynb")
    assert "Question q1: The answer has changed" in ex8("grade", "student-01.ipynb")
    ex8("override", "student-01", "q1=6")
    assert row(course) == ("6", "0", "96", "graded")


def test_a_late_answer_loses_what_late_code_does(course):
    [token] = enrolled(course, 1)
    ex8("deadline", "2001-01-01", "--zone", "UTC", "--late-per-day", "0.001")
    with serving(course) as (url, _):
        share = Student(url, token).submit(answers={"q1": "Late"})["share"]
    ex8("override", "student-01", "q1=6", "q2=0")
    assert share < 1 and row(course)[::3] == (f"{round(6 * share, 2):g}", "graded")


def test_a_kernel_submits_the_answers_of_its_own_saved_notebook(course, tmp_path, monkeypatch):
    [token] = enrolled(course, 1)
    shutil.copy(ROOT / "utils.py", tmp_path)
    notebook = handout(q2="Three whole words")
    notebook.cells = [
        c for c in notebook.cells if c.cell_type != "code" or c.id in ("setup", "estimateGaussian", "grade")
    ]
    nbformat.write(notebook, "mine.ipynb")
    nbformat.write(handout(q2="Someone else's", estimateGaussian=""), "ex8.ipynb")
    with serving(course) as (url, _):
        monkeypatch.setenv("EX8_TOKEN", token)
        monkeypatch.setenv("EX8_ENDPOINT", url)
        NotebookClient(notebook).execute()
    said = " ".join(next(cell for cell in notebook.cells if cell.id == "grade").outputs[0].data["text/plain"].split())
    assert "In mine.ipynb as it was last saved, q1 has 0 words and q2 has 3 words" in said and "90 / 100" in said
    assert "Three whole words" in (course / "answers.html").read_text()


def test_the_example_config_gives_every_part_a_column_and_nbgrader_two_cells_to_mark(tmp_path, monkeypatch, sandbox):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples/all-parts.json", "grader_config.json")
    ex8("release")
    cells = nbformat.read("release/nbgrader/release/ex8/ex8.ipynb", 4).cells
    manual = [c for c in cells if c.metadata.get("nbgrader", {}).get("grade") and c.metadata.nbgrader.solution]
    assert [(c.id, c.source, c.metadata.nbgrader.points) for c in manual] == [
        (q, "YOUR ANSWER HERE", 4) for q in ("q1", "q2")
    ]
    assert "Quotes both" not in (tmp_path / "release/ex8/ex8_key.json").read_text()
    shutil.copy("release/nbgrader/source/ex8/ex8.ipynb", "student-01.ipynb")
    ex8("grade", "student-01.ipynb")
    ex8("override", "student-01", "q1=4", "q2=3.5")
    assert row(tmp_path / "course") == ("4", "3.5", "99.5", "graded")
    assert "Wrote 1 mark" in (said := ex8("export", "release/nbgrader", "--to", "nbgrader")) and "total is" not in said


def test_a_paper_check_asks_about_the_students_own_code_and_its_answers_are_that_codes(tmp_path, sandbox):
    code = "def estimateGaussian(X):\n    # <mine>\n    gaps = X - X.max(axis=0)  # <i>\n"
    code += "    return X.mean(0), (gaps**2).sum(axis=0) / 4"
    for name, cells in {
        "unusual": [code],
        "blank": ["x = 1"],
        "loops": [RIGHT[f"{f}-loops"] for f in ("gaussian", "cofi")],
    }.items():
        save(tmp_path / f"in/{name}.ipynb", [SOLVED[0], *cells])
    ex8("grade", tmp_path / "in", "--course", course := tmp_path / "course")
    assert "Wrote 2 papers" in ex8("quiz", "--course", course)
    papers, sheet = ((course / f"quiz/{name}.html").read_text() for name in ("papers", "answers"))
    assert papers.count('class="question"') == 6 and "<i>" not in papers and "mine" not in papers and "blank" in sheet
    paper = html.unescape((course / "quiz/students/unusual.html").read_text())
    X = np.reshape(re.findall(r"<td>(-?\d+)</td>", paper), (4, 2)).astype(float)
    names = {"X": X, "np": np, "gaps": X - X.max(axis=0)}
    changed = re.search(r"read <code>(.*?)</code>", paper)[1]
    shown = re.findall(r"<table.*?</table>", sheet.partition("<td>unusual")[2])
    value = eval(re.search(r"What is <code>(.*?)</code>", paper)[1], names)
    assert [float(x) for x in re.findall(r"<td>(.*?)</td>", shown[0])] == value.tolist() and changed not in code

"""A part that passed the student's own self-check, and fails when it is marked."""

import copy
import json
import platform

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from ex8.judging.verdict import Verdict
from ex8.report import Report
from ex8_staff.paths import ROOT
from ex8_staff.store.course import Course
from ex8_staff.store.submissions import newest_submission, read_sent_by, read_work
from tests.courses import files_in
from tests.support import (
    GAUSSIAN,
    SOLVED,
    asked,
    edited,
    ex8,
    failed,
    mark_files,
    notebook,
    serving,
    starting_with,
    table,
)
from tests.visitors import enrolled

# Right in a kernel and wrong in the sandbox, with no error, as a difference between two versions might be.
RIGHT_AT_HOME = starting_with(GAUSSIAN, "X = X + ('AT_HOME' not in os.environ)")
WRONG, RAISES = starting_with(GAUSSIAN, "X = X + 1"), starting_with(GAUSSIAN, "X = X + undefined")
BLANK = "def estimateGaussian(X):\n    raise NotImplementedError"
SETUP = "import os, utils, numpy as np\ngrader = utils.Grader()"
CHECK = "grader[1] = estimateGaussian\ngrader.check(1)"
OURS = f"Python {platform.python_version()} and NumPy {np.__version__}"


def run_at_home(*cells):
    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in (SETUP, *SOLVED[2:], *cells)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AT_HOME", "1")
        NotebookClient(book, resources={"metadata": {"path": str(ROOT)}}).execute()
    return book


@pytest.fixture(scope="module")
def checked():
    return run_at_home(RIGHT_AT_HOME, CHECK, "print('an out' + 'put')")


def with_code(book, code):
    """Edited since it was run, so that its outputs are stale."""
    book = copy.deepcopy(book)
    book.cells[3].source = code
    return nbformat.writes(book)


def first_handouts(code, *statuses):
    """A notebook with reports that name no versions and no code. Each is a part 1's status, and the first ran last."""
    book = json.loads(notebook([SOLVED[0], *SOLVED[2:], code, *["grader.check(1)"] * len(statuses)]))
    book["metadata"] = {"language_info": {"version": "3.12.7"}}
    for place, (cell, status) in enumerate(zip(book["cells"][4:], statuses, strict=True)):
        report = Report([Verdict(1, status, 15, title="Gaussian parameters")])
        data = {"text/html": report.html(), "text/plain": report.text()}
        cell.update(execution_count=9 - place, outputs=[{"output_type": "display_data", "data": data, "metadata": {}}])
    return json.dumps(book)


def test_a_saved_pass_asks_with_both_versions_and_earns_nothing(checked, folder, tmp_path, sandbox):
    assert f"Checked here with {OURS}." in checked.cells[4].outputs[0].data["text/html"]
    text = nbformat.writes(checked).replace(f'"numpy": "{np.__version__}"', '"numpy": "1.26.4"')
    (tmp_path / "student-01.ipynb").write_text(text)
    ex8("grade", tmp_path / "student-01.ipynb", "--course", folder)
    row = table(folder / "grades.csv")["student-01"]
    assert (row["total"], row["status"]) == ("85", "review")
    assert f"and NumPy 1.26.4, but fails here, with {OURS}" in row["note"]
    with Course(folder) as course:
        stored = repr(read_work(course, newest_submission(course)))
    assert "an output" not in stored and "Checked here" not in stored


def test_the_same_code_with_other_outputs_is_the_same_submission(checked, folder, tmp_path, sandbox):
    cleared = copy.deepcopy(checked)
    cleared.cells[4].outputs = []
    for book in (checked, cleared):
        nbformat.write(book, tmp_path / "student-01.ipynb")
        ex8("grade", tmp_path / "student-01.ipynb", "--course", folder)
    with Course(folder) as course:
        assert len(files_in(course)) == 1


@pytest.mark.parametrize("code", [WRONG, RAISES, BLANK, "x = 1"], ids=["wrong", "raises", "blank", "gone"])
def test_a_pass_of_other_code_asks_nothing(code, checked, sandbox):
    result = mark_files({"ex8.ipynb": with_code(checked, code)}, sandbox)
    assert failed(result.verdicts) == [1] and not result.doubts


def test_a_new_comment_does_not_make_it_other_code(checked, sandbox):
    code = edited(RIGHT_AT_HOME, "environ)", "environ)  # at home\n# and a whole line")
    assert asked(mark_files({"ex8.ipynb": with_code(checked, code)}, sandbox))[0] == [1]


@pytest.mark.parametrize(
    ("code", "statuses", "is_asked"),
    [
        (RAISES, ["passed"], True),
        (starting_with(GAUSSIAN, "X = )"), ["passed"], True),
        (RAISES, ["passed", "wrong"], True),
        (RAISES, ["wrong", "passed"], False),
        (WRONG, ["passed"], False),
        (BLANK, ["passed"], False),
        (GAUSSIAN, ["passed"], False),
    ],
    ids=["error", "syntax", "passed last", "failed last", "wrong result", "blank", "right"],
)
def test_a_report_that_names_no_code_asks_only_about_an_error(code, statuses, is_asked, sandbox):
    _, questions = asked(mark_files({"ex8.ipynb": first_handouts(code, *statuses)}, sandbox))
    assert ("self-check, with Python 3.12.7 and an unknown NumPy" in questions) == is_asked


@pytest.mark.parametrize("claims", [7, [7], [{"part": "x"}], {"part": 1}, [{"part": 1, "code": 3}]], ids=str)
def test_a_damaged_claim_costs_nothing(claims, checked, sandbox):
    book = copy.deepcopy(checked)
    book.cells[4].outputs[0].metadata = {"ex8_claims": claims}
    result = mark_files({"ex8.ipynb": with_code(book, GAUSSIAN)}, sandbox)
    assert len(result.verdicts) == 6 and not failed(result.verdicts) and not result.doubts


@pytest.mark.parametrize(("before", "submissions"), [(CHECK, 1), ("", 2)], ids=["checked first", "not checked"])
def test_a_kernel_sends_its_claim(before, submissions, folder, monkeypatch, sandbox):
    [token] = enrolled(folder, 1)
    with serving(folder) as (url, _):
        monkeypatch.setenv("EX8_TOKEN", token)
        monkeypatch.setenv("EX8_ENDPOINT", url)
        book = run_at_home(RIGHT_AT_HOME, before, "grader.grade()")
    assert "That may still change" in book.cells[-1].outputs[0].data["text/plain"]
    row = table(folder / "grades.csv")["student-01"]
    assert (row["total"], row["status"]) == ("85", "review") and row["note"].count(OURS) == 2
    with Course(folder) as course:
        assert len(read_sent_by(course, ["student-01"])) == submissions
